"""`stillwatch locate`, `eval boxes` and `demo`, mostly on the rendered yard and without a network."""

import csv
import json
import math
import os
import pty
import shutil
import signal
import statistics
import subprocess

import pytest

NO_NETWORK = ("--detector", "none")
H264 = ("-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p")


@pytest.fixture(scope="module")
def demo(stillwatch, tmp_path_factory):
    """The demo's folder, and what it printed. Its detector is the default one."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, stillwatch.run("demo", "--output", folder).stdout


@pytest.fixture(scope="module")
def yard(demo):
    return demo[0] / "yard/video.mp4"


@pytest.fixture(scope="module")
def results(stillwatch, yard):
    return stillwatch.records("locate", yard, *NO_NETWORK)


def probe(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", path]
    return json.loads(subprocess.check_output(command))["streams"][0]


def test_demo_finds_each_unnamed_object_as_one_track(demo):
    folder, printed = demo
    assert int(printed.split("ground truth: ")[1].split()[0]) >= 90
    objects = [o for line in (folder / "objects.jsonl").read_text().splitlines() for o in json.loads(line)["objects"]]
    assert len({o["track"] for o in objects}) == 5
    video = probe(folder / "annotated.mp4")
    assert (video["codec_name"], video["pix_fmt"], video["nb_read_frames"]) == ("h264", "yuv420p", "100")


def test_a_line_for_each_second(results, yard):
    assert [(r["frame"], r["time"]) for r in results] == [(10 * n, n) for n in range(20)]
    assert {(r["input"], r["width"], r["height"]) for r in results} == {(str(yard), 960, 540)}
    assert list(results[5]["objects"][0]) == ["box", "source", "label", "score", "track"]
    assert {(o["source"], o["label"]) for r in results for o in r["objects"]} == {("motion", None)}


def test_start_and_end_keep_the_files_numbering(stillwatch, yard):
    records = stillwatch.records(
        "locate", yard, *NO_NETWORK, "--method", "paper", "--start", 2.3, "--end", 4, "--rate", 2
    )
    assert [r["frame"] for r in records] == [25, 30, 35]
    assert {o["track"] for r in records for o in r["objects"]} == {None}


def test_results_do_not_depend_on_threads(stillwatch, yard):
    one, two = (stillwatch.run("locate", yard, "--end", 5, "--threads", n).stdout for n in (1, 2))
    assert one == two


def test_the_rate_only_chooses_what_is_reported(stillwatch, yard):
    slow, usual, fast = (stillwatch.records("locate", yard, "--end", 8, "--rate", rate) for rate in (1, 5, 10))
    assert slow == usual[::5]
    assert usual == fast[::2]
    # A frame between two looks has its boxes between theirs, and not where the earlier look left them.
    lefts = [{o["track"]: o["box"][0] for o in record["objects"]} for record in fast]
    lags = [
        (between[track] - before[track]) / (after[track] - before[track])
        for before, between, after in zip(lefts[::2], lefts[1::2], lefts[2::2], strict=False)
        for track in before.keys() & between.keys() & after.keys()
        if abs(after[track] - before[track]) > 10
    ]
    assert statistics.median(lags) == pytest.approx(0.5, abs=0.1)


def test_the_debug_log_gives_the_reason_for_each_change_of_state(stillwatch, yard):
    log = stillwatch.run("locate", yard, *NO_NETWORK, env={"SPDLOG_LEVEL": "debug"}).stderr
    assert "candidate to moving: it travels" in log
    assert "moving to parked: it has stood still" in log


@pytest.mark.parametrize(("clip", "place"), [("station", (328, 212)), ("hall", (119, 137))])
def test_what_is_put_down_and_left_is_an_object(stillwatch, data, clip, place):
    last = stillwatch.records("locate", data / "boxes" / clip / "video.mp4", "--rate", 5)[-1]
    centres = [(left + width / 2, top + height / 2) for left, top, width, height in (o["box"] for o in last["objects"])]
    assert min(math.dist(centre, place) for centre in centres) < 15


def test_every_format_holds_the_same_boxes(stillwatch, yard, results, tmp_path):
    video = shutil.copy(yard, tmp_path / '=a, "b".mp4')
    names = ["o.jsonl", "o.CSV", "o.txt", "o.json", "o.png"]
    outputs = [word for name in names for word in ("--output", f"new/{name}")]
    stillwatch.run("locate", video.name, *NO_NETWORK, *outputs, cwd=tmp_path)
    lines, table, mot, coco, picture = (tmp_path / "new" / name for name in names)

    expected = [(r["frame"], o["box"]) for r in results for o in r["objects"]]
    assert [(r["frame"], o["box"]) for r in map(json.loads, lines.open()) for o in r["objects"]] == expected
    rows = list(csv.DictReader(table.open()))
    assert [(int(r["frame"]), [float(r[k]) for k in ("left", "top", "width", "height")]) for r in rows] == expected
    assert rows[0]["input"] == "'" + video.name
    assert [(int(r[0]) - 1, [float(v) for v in r[2:6]]) for r in csv.reader(mot.open())] == expected
    dataset = json.loads(coco.read_text())
    frames = {image["id"]: image["frame"] for image in dataset["images"]}
    assert [(frames[a["image_id"]], a["bbox"]) for a in dataset["annotations"]] == expected
    assert dataset["categories"] == [{"id": 1, "name": "unnamed"}]
    assert probe(picture)["width"] == 960


def test_masks_sizes_and_classes_narrow_the_report(stillwatch, yard):
    def boxes(*options):
        return [o["box"] for r in stillwatch.records("locate", yard, *NO_NETWORK, *options) for o in r["objects"]]

    lower_half = boxes("--mask", "0,0,1,0.5", "--classes", "unnamed")
    assert lower_half
    assert all(top + height / 2 >= 270 for _, top, _, height in lower_half)
    assert min(max(box[2:]) for box in boxes("--min-size", 80)) >= 80
    assert '"persn"' in stillwatch.error("locate", yard, *NO_NETWORK, "--classes", "persn", status=2)


def test_a_folder_is_reported_in_order_and_a_bad_file_stops_nothing(stillwatch, ffmpeg, yard, tmp_path):
    (tmp_path / "in").mkdir()
    ffmpeg("-i", yard, "-frames:v", 12, "-s", "64x36", tmp_path / "in/f%d.jpg")
    (tmp_path / "in/f5.jpg").write_bytes(b"")
    done = stillwatch.run("locate", "./in", *NO_NETWORK, "--threads", 2, status=1, cwd=tmp_path)
    assert [json.loads(line)["input"] for line in done.stdout.splitlines()] == [
        f"./in/f{n}.jpg" for n in range(1, 13) if n != 5
    ]
    assert done.stderr == "stillwatch: ./in/f5.jpg: the file is empty\n"


@pytest.mark.parametrize("content", [None, b"", b"not a video\n" * 100])
def test_a_bad_input_is_named_and_keeps_the_old_output(stillwatch, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/old.csv").write_text("precious")
    assert "bad.mp4: " in stillwatch.error("locate", "bad.mp4", *NO_NETWORK, "--output", "out/old.csv", cwd=tmp_path)
    assert {p.name: p.read_text() for p in (tmp_path / "out").iterdir()} == {"old.csv": "precious"}


def test_ctrl_c_keeps_the_old_output(stillwatch, yard, tmp_path):
    (tmp_path / "old.csv").write_text("precious")
    command = [stillwatch.path, "locate", *[yard] * 50, *NO_NETWORK, "--output", tmp_path / "old.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.stdout.read()
    assert process.returncode == 1
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"old.csv": "precious"}


@pytest.mark.parametrize(
    "options",
    [("--rate", 0), ("--rate", "nan"), ("--start", 5, "--end", 2), ("--output", "a.xyz"), ("--mask", "0,0,9,9")],
)
def test_bad_usage_exits_with_2(stillwatch, yard, options):
    assert stillwatch.error("locate", yard, *NO_NETWORK, *options, status=2)


def test_the_output_may_not_be_the_input(stillwatch, yard):
    assert "replace an input" in stillwatch.error("locate", yard, *NO_NETWORK, "--output", yard, status=2)


def test_a_terminal_gets_a_summary(stillwatch, yard):
    ours, theirs = pty.openpty()
    subprocess.run([stillwatch.path, "locate", yard, *NO_NETWORK], stdout=theirs, check=True)
    assert os.read(ours, 4096).startswith(b"Reported 20 frames")


BARS = "smptebars=s=320x240:r=10:d=8"
NOTHING_THERE = {
    "night switch": f"{BARS},hue=s=0:enable='gte(t,4)',eq=brightness=0.25:enable='gte(t,4)'",
    "dark noise": "color=0x101010:s=320x240:r=10:d=8,noise=alls=12:allf=t",
    "burnt-in clock": f"{BARS},drawtext=text='%{{pts\\:hms}}':x=4:y=4:fontsize=20:fontcolor=white:box=1:boxcolor=black",
}


@pytest.mark.parametrize("name", NOTHING_THERE)
def test_no_objects_where_there_are_none(stillwatch, ffmpeg, tmp_path, name):
    ffmpeg("-f", "lavfi", "-i", NOTHING_THERE[name], *H264, tmp_path / "empty.mp4")
    records = stillwatch.records("locate", tmp_path / "empty.mp4", "--rate", 5)
    assert len(records) == 40
    assert [o for r in records for o in r["objects"]] == []


def test_every_sample_format_is_read(stillwatch, data):
    records = stillwatch.records("locate", data / "formats", *NO_NETWORK)
    assert {r["input"] for r in records} == {str(path) for path in (data / "formats").iterdir()}
    assert all(r["width"] > r["height"] for r in records if "Landscape" in r["input"])


def test_motion_alone_follows_the_highway(stillwatch, data):
    (score,) = stillwatch.records("eval", "boxes", data / "boxes/highway", *NO_NETWORK)
    assert score["f1"] >= 75


def test_the_published_method_scores_as_published_code_does(stillwatch, data):
    clip = data / "boxes/london-b"
    (score,) = stillwatch.records("eval", "boxes", clip, "--method", "paper", "--precision", "fp32")
    assert (score["frames"], score["objects"]) == (10, 127)
    assert [score[key] for key in ("corloc", "strict", "f1")] == pytest.approx([73.2, 72.4, 43.8], abs=4)
    assert sum(kind["objects"] for kind in score["classes"].values()) == 127


@pytest.mark.slow
def test_the_default_method_meets_its_targets(stillwatch, data):
    *clips, mean = stillwatch.records("eval", "boxes", *sorted((data / "boxes").iterdir()))
    assert mean["strict"] >= 78
    assert mean["f1"] >= 78
    assert next(c for c in clips if c["clip"].endswith("distant-1080p"))["strict"] >= 80
    assert stillwatch.records("eval", "boxes", data / "boxes/campus", "--rate", 5)[0]["idf1"] >= 70
