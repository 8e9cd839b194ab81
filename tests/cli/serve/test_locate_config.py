"""Zones, lines and rules on recordings."""

import csv
import json
import subprocess

import pytest
from rig import camera, render, table, toml

SITE = (
    camera(name="=road", password_env="NOT_SET_ANYWHERE", privacy=[0, 0, 1, 0.2])
    + table("[camera.line]", name="kerb", points=[[0.5, 0], [0.5, 1]], directions=["east", "west"])
    + table("[camera.zone]", name="bay", points=[0.3, 0, 0.4, 1])
    + table("[rule]", name="late", line="kerb", hours="07:45-09:00")
)


@pytest.fixture
def locate(stillwatch, tmp_path):
    def run(*arguments, config=SITE, **options):
        (tmp_path / "site.toml").write_text(config)
        command = ["locate", *arguments, "--detector", "none", "--config", "site.toml"]
        return stillwatch.run(*command, cwd=tmp_path, env={"TZ": "NPT-5:45"}, **options)

    return run


def test_counts_for_each_quarter_of_an_hour(locate, tmp_path, passing):
    back = render(tmp_path / "back.mp4", 4, mover="x=320-(t-1)*140:y=80")
    files = ["--counts", "out/counts.csv", "--events", "out/events.jsonl"]
    done = locate(passing, passing, back, "--start-time", "2026-03-01 07:44:56", *files)

    assert len(done.stdout.splitlines()) == 12
    rows = list(csv.DictReader((tmp_path / "out/counts.csv").open()))
    assert [(row["start"][11:], row["seconds"], row["direction"], row["count"]) for row in rows] == [
        ("07:30:00", "4", "east", "1"),
        ("07:30:00", "4", "west", "0"),
        ("07:30:00", "4", "entered", "1"),
        ("07:45:00", "8", "east", "1"),
        ("07:45:00", "8", "west", "1"),
        ("07:45:00", "8", "entered", "2"),
    ]
    assert {(row["camera"], row["class"]) for row in rows} == {("'=road", "unnamed")}
    events = [json.loads(line) for line in (tmp_path / "out/events.jsonl").open()]
    assert [event["alarms"] for event in events if event["kind"] == "crossed"] == [[], ["late"], ["late"]]


def test_privacy_masks_are_blanked_in_written_pictures(locate, tmp_path, passing):
    locate(passing, "--output", "out.png")
    command = ["ffmpeg", "-v", "error", "-i", tmp_path / "out.png", "-pix_fmt", "gray", "-f", "rawvideo", "-"]
    pixels = subprocess.run(command, capture_output=True, check=True).stdout
    assert max(pixels[: 320 * 36]) == 0 < min(pixels[320 * 40 :])


def test_a_bad_input_leaves_earlier_counts_alone(locate, tmp_path, passing):
    (tmp_path / "counts.csv").write_text("earlier")
    locate(passing, "absent.mp4", "--counts", "counts.csv", status=1)
    assert (tmp_path / "counts.csv").read_text() == "earlier"
    assert "00:00:00,00:15:00,4,'=road,kerb,east,unnamed,1" in (tmp_path / "counts.partial.csv").read_text()


def test_what_is_ambiguous_is_refused(locate, passing):
    assert "--start-time must" in locate(passing, "--events", "e.jsonl", status=2).stderr
    assert "--start-time takes" in locate(passing, "--start-time", "01/03/2026 07:30", status=2).stderr
    assert "--camera" in locate(passing, config=SITE + camera(name="other"), status=2).stderr


def test_a_flag_wins_over_the_file_also_where_it_is_the_default(locate, passing):
    def objects(*flags, **keys):
        lines = locate(passing, *flags, config=camera(name="a", **keys)).stdout.splitlines()
        return [json.loads(line)["objects"] for line in lines]

    usual = objects()
    assert any(usual)
    assert not any(objects(min_size=500))
    assert objects("--min-size", 0, min_size=500) == usual
    assert objects(looks=1) == objects("--looks", 1) != usual
    assert objects("--looks", 5, looks=1) == usual


def test_the_files_device_decoder_and_precision_count(stillwatch, passing, tmp_path):
    def run(config, *flags, **options):
        (tmp_path / "site.toml").write_text(config)
        return stillwatch.run("locate", passing, "--end", 0.1, "--config", "site.toml", *flags, cwd=tmp_path, **options)

    on_dla = toml(detector="none", device="dla") + camera(name="a")
    assert "dla" in run(on_dla, status=1).stderr
    run(on_dla, "--device", "cpu")
    absent_decoder = toml(detector="none") + camera(name="a", hwaccel="videotoolbox")
    assert "videotoolbox" in run(absent_decoder, status=1).stderr
    run(absent_decoder, "--hwaccel", "")

    run(toml(detector="none", precision="fp32") + camera(name="a"), "--output", "out/")
    refusal = run(toml(detector="none") + camera(name="a"), "--output", "out/", status=2)
    assert "(--precision fp32, not auto)" in refusal.stderr
    assert run(camera(name="a"), "--detector", "none", "--precision", "fp32", "--output", "out/").stdout == ""


def test_the_file_says_whether_to_learn(stillwatch, passing, tmp_path):
    def learns(*flags, **keys):
        (tmp_path / "site.toml").write_text(camera(name="a", **keys))
        (record,) = stillwatch.records("locate", passing, "--end", 0.1, "--config", tmp_path / "site.toml", *flags)
        return "answering" in record

    assert learns(learn=True)
    assert not learns("--no-learn", learn=True)
    assert not learns("--detector", "none", learn=True)
    assert learns("--endless")
    assert not learns("--endless", learn=False)
    assert learns("--learn", learn=False)


@pytest.mark.parametrize(
    ("key", "value", "status"),
    [("looks", 100, 0), ("looks", 1001, 2), ("looks", 0, 2), ("timeout", 0.2, 0), ("confidence", 1.5, 2)],
)
def test_a_key_and_its_flag_have_one_range(locate, passing, key, value, status):
    by_flag = locate(passing, f"--{key}", value, "--end", 0.5, config=camera(name="a"), status=status)
    by_key = locate(passing, "--end", 0.5, config=camera(name="a", **{key: value}), status=status)
    assert by_flag.stdout == by_key.stdout
    if status:
        assert f"--{key} must be" in by_flag.stderr
        assert f'site.toml:3: "{key}" must be' in by_key.stderr


def test_a_recording_has_scene_states_and_health(stillwatch, locate, ffmpeg, tmp_path):
    for state, seed in (("gravel", 1), ("sand", 2)):
        (tmp_path / "states" / state).mkdir(parents=True)
        video = render(tmp_path / f"{state}.mp4", 2, seed=seed, filters=f"hue=b={seed - 1}")
        ffmpeg("-i", video, "-r", 4, tmp_path / "states" / state / "%d.jpg")
    stillwatch.run("train", tmp_path / "states", "--backbone", "mobilenetv3", "--output", tmp_path / "yard.model")
    covered = render(tmp_path / "covered.mp4", 9, filters="drawbox=c=black:t=fill:enable='gte(t,4)'")

    locate(covered, "--events", "e.jsonl", config=camera(name="a", scene_model="yard.model"))
    events = [json.loads(line) for line in (tmp_path / "e.jsonl").open()]
    assert [event.get("state", event["kind"]) for event in events if event["kind"] in ("state", "blind")] in (
        ["gravel", "unknown", "blind"],
        ["gravel", "blind", "unknown"],
    )
    elsewhere = locate(covered, "--events", "e.jsonl", config=camera(name="a", scene_model="absent.model"))
    assert "no scene states" in elsewhere.stderr
