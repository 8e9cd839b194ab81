"""Zones, lines and rules on recordings."""

import csv
import json
import subprocess

import pytest
from rig import camera, render, table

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
