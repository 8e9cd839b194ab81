"""`stillwatch learn`, and `locate` with what it writes."""

import json

import pytest


@pytest.fixture(scope="module")
def highway(data):
    return data / "boxes/highway/video.mp4"


@pytest.fixture(scope="module")
def learned(stillwatch, highway, tmp_path_factory):
    """The file learned from the highway's first 20 seconds, and the report."""
    path = tmp_path_factory.mktemp("learn") / "new folder/highway"
    (report,) = stillwatch.records("learn", highway, "--end", 20, "--output", path)
    return path, report


@pytest.fixture(scope="module")
def empty(ffmpeg, tmp_path_factory):
    path = tmp_path_factory.mktemp("learn") / "empty.mp4"
    ffmpeg("-f", "lavfi", "-i", "color=gray:size=160x120:rate=5:duration=3", path)
    return path


def score(stillwatch, clip, start, *options):
    return stillwatch.records("eval", "boxes", clip, "--start", start, "--rate", 5, *options)[0]


def test_the_report_gives_agreement_on_later_footage(learned):
    report = learned[1]
    assert report["passes"] and report["agreement"] > 0.8
    assert 0 < report["held_out_frames"] < report["frames"] / 2
    assert max(report["boxes"], key=report["boxes"].get) == "car"


def test_the_student_takes_over_names_things_and_says_so(stillwatch, highway, learned):
    before = learned[0].read_bytes()
    done = stillwatch.run("locate", highway, "--start", 20, "--end", 30, "--detector", learned[0])
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert (records[0]["answering"], records[-1]["answering"]) == ("teacher", "student")
    assert "the student takes over" in done.stderr
    assert "car" in {found["label"] for found in records[-1]["objects"]}
    assert learned[0].read_bytes() == before


def test_a_still_is_left_to_the_teacher(stillwatch, ffmpeg, highway, learned, tmp_path):
    ffmpeg("-ss", 25, "-i", highway, "-frames:v", 1, tmp_path / "still.png")
    (plain,) = stillwatch.records("locate", tmp_path / "still.png")
    assert plain["objects"] and "answering" not in plain
    with_file = stillwatch.records("locate", tmp_path / "still.png", "--detector", learned[0])
    assert with_file == [plain | {"answering": "teacher"}]


@pytest.mark.slow
def test_every_video_of_a_folder_teaches_and_a_bad_one_is_skipped(stillwatch, highway, tmp_path):
    def learn(*names):
        for name in names:
            (tmp_path / name).symlink_to(highway)
        done = stillwatch.run("learn", tmp_path, "--start", 10, "--end", 14, "--output", tmp_path / "learned")
        return json.loads(done.stdout)["frames"], done.stderr

    alone, _ = learn("a.mp4")
    (tmp_path / "b.mp4").touch()
    both, log = learn("c.mp4")
    assert both == pytest.approx(2 * alone, abs=2)
    assert "b.mp4: the file is empty" in log


def test_a_cut_or_newer_file_is_refused(stillwatch, empty, learned, tmp_path):
    content = learned[0].read_bytes()
    (tmp_path / "cut").write_bytes(content[: len(content) // 2])
    assert "cut" in stillwatch.error("locate", empty, "--detector", tmp_path / "cut")
    (tmp_path / "next").write_bytes(content.replace(b'version":"1"', b'version":"2"', 1))
    assert "newer" in stillwatch.error("locate", empty, "--detector", tmp_path / "next")


def test_footage_with_nothing_in_it_keeps_the_old_file(stillwatch, empty, tmp_path):
    (tmp_path / "old").write_text("old")
    assert "too little to learn from" in stillwatch.error("learn", empty, "--output", tmp_path / "old")
    assert "old" in stillwatch.error("locate", empty, "--learned", tmp_path / "old")
    assert (tmp_path / "old").read_text() == "old"


def test_bad_usage_exits_with_2(stillwatch, empty, tmp_path):
    stillwatch.error("learn", empty, "--output", empty, status=2)
    stillwatch.error("learn", empty, "--output", tmp_path / "file", "--detector", "none", status=2)
    for options in ("--method", "paper"), ("--detector", "none"), ("--no-learn",), ("--quality", 70):
        stillwatch.error("locate", empty, "--learn", *options, status=2)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "split"), [("campus", 60), ("highway", 20), ("distant-1080p", 15)])
def test_the_student_is_within_three_points_of_the_default(stillwatch, data, tmp_path, name, split):
    clip = data / "boxes" / name
    stillwatch.run("learn", clip / "video.mp4", "--end", split, "--output", tmp_path / name)
    default = score(stillwatch, clip, split)
    student = score(stillwatch, clip, split, "--detector", tmp_path / name)
    assert student["f1"] >= default["f1"] - 3
    if name == "campus":
        assert student["idf1"] >= default["idf1"] - 3
        highway = data / "boxes/highway"
        wrong_file = score(stillwatch, highway, 20, "--detector", tmp_path / name)
        assert wrong_file["f1"] >= score(stillwatch, highway, 20)["f1"] - 3
