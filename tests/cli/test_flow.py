"""`stillwatch flow` and `stillwatch bench flow`."""

import json

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

TEXTURE = np.clip(128 + 250 * gaussian_filter(np.random.default_rng(1).normal(size=(200, 260)), 2), 0, 255)


def write_still(path, left, top, width=160, height=120):
    path.parent.mkdir(exist_ok=True)
    pixels = TEXTURE[top : top + height, left : left + width].astype(np.uint8)
    path.write_bytes(f"P5 {width} {height} 255\n".encode() + pixels.tobytes())


def read_flo(path):
    assert np.fromfile(path, "<f4", 1)[0] == 202021.25
    width, height = np.fromfile(path, "<i4", 2, offset=4)
    return np.fromfile(path, "<f4", offset=12).reshape(height, width, 2)


@pytest.fixture(scope="module")
def stills(tmp_path_factory, ffmpeg):
    """Eleven frames whose content moves 2 px right and 1 px up from each to the next."""
    raw, folder = tmp_path_factory.mktemp("raw"), tmp_path_factory.mktemp("stills")
    for i in range(11):
        write_still(raw / f"{i + 1}.pgm", 40 - 2 * i, 10 + i)
    ffmpeg("-i", raw / "%d.pgm", folder / "frame%d.png")
    return folder


@pytest.fixture(scope="module")
def video(tmp_path_factory, ffmpeg, stills):
    path = tmp_path_factory.mktemp("video") / "pan.mkv"
    ffmpeg("-framerate", 10, "-i", stills / "frame%d.png", "-c:v", "ffv1", path)
    return path


def test_each_pair_gets_a_line_and_a_middlebury_file(stillwatch, video, tmp_path):
    records = stillwatch.records("flow", video, "--output", tmp_path / "new/flow")
    assert [(r["pair"], r["frame"], r["time"]) for r in records] == [(i, i, i / 10) for i in range(1, 11)]
    files = sorted((tmp_path / "new/flow").iterdir())
    assert [file.name for file in files] == [f"{i:06}.flo" for i in range(1, 11)]
    for record, file in zip(records, files, strict=True):
        field = read_flo(file)
        assert field.shape == (record["height"], record["width"], 2) == (120, 160, 2)
        assert np.abs(field[20:-20, 20:-20] - (2, -1)).max() < 0.05
        speed = np.linalg.norm(field, axis=2)
        expected = [*field.mean(axis=(0, 1), dtype=float), speed.mean(), speed.max(), 1]
        keys = ["mean_u", "mean_v", "mean_speed", "max_speed", "moving"]
        assert [record[key] for key in keys] == pytest.approx(expected, abs=1e-4)


def test_a_folder_of_stills_is_a_sequence_in_natural_order(stillwatch, stills, video):
    from_stills, from_video = stillwatch.records("flow", stills), stillwatch.records("flow", video)
    assert [(r["frame"], r["mean_u"]) for r in from_stills] == [(r["frame"], r["mean_u"]) for r in from_video]
    assert from_stills[-1]["input"] == str(stills / "frame11.png")


def test_no_pair_spans_two_videos(stillwatch, video):
    assert [r["frame"] for r in stillwatch.records("flow", video, video)] == [*range(1, 11)] * 2


def test_a_new_size_restarts_flow(stillwatch, stills, ffmpeg, tmp_path):
    for i in (3, 4):
        ffmpeg("-i", stills / f"frame{i}.png", "-vf", "crop=91:67", tmp_path / f"{i}.png")
    records = stillwatch.records("flow", stills / "frame1.png", stills / "frame2.png", tmp_path)
    assert [(r["pair"], r["frame"], r["width"]) for r in records] == [(1, 1, 160), (2, 3, 91)]


def test_rate_and_settings_apply(stillwatch, video):
    sampled = ["flow", video, "--rate", 5, "--end", 0.3]
    (usual,) = stillwatch.records(*sampled)
    assert usual["frame"] == 2
    assert usual["mean_u"] == pytest.approx(4, abs=0.3)
    settings = {"pyr-scale": 0.7, "levels": 0, "winsize": 9, "iterations": 1, "poly-n": 3, "poly-sigma": 1.5}
    results = {stillwatch.records(*sampled, f"--{name}", value)[0]["mean_u"] for name, value in settings.items()}
    assert len(results | {usual["mean_u"]}) == 7


def test_a_failed_run_keeps_earlier_files(stillwatch, stills, tmp_path):
    output = tmp_path / "flow"
    output.mkdir()
    (output / "000001.flo").write_text("earlier")
    (tmp_path / "broken.png").write_text("no picture")
    assert "broken.png" in stillwatch.error("flow", stills, tmp_path / "broken.png", "--output", output)
    assert {file.name: file.read_text() for file in output.iterdir()} == {"000001.flo": "earlier"}


def test_a_bad_still_ends_one_sequence_and_not_the_run(stillwatch, stills, tmp_path):
    for name in "1.png", "2.png", "4.png", "5.png":
        (tmp_path / name).symlink_to(stills / "frame1.png")
    (tmp_path / "3.png").touch()
    done = stillwatch.run("flow", tmp_path, status=1)
    assert [json.loads(line)["frame"] for line in done.stdout.splitlines()] == [1, 4]
    assert done.stderr == f"stillwatch: {tmp_path}/3.png: the file is empty\n"


def test_bad_input_gets_one_line(stillwatch, stills, video, tmp_path):
    assert "two frames" in stillwatch.error("flow", stills / "frame1.png")
    assert "absent.mp4" in stillwatch.error("flow", tmp_path / "absent.mp4")
    assert "cannot write" in stillwatch.error("flow", video, "--output", video)
    assert "cannot use mmx" in stillwatch.error("flow", video, "--simd", "mmx")
    assert "--pyr-scale" in stillwatch.error("flow", video, "--pyr-scale", 1, status=2)
    assert "WIDTHxHEIGHT" in stillwatch.error("bench", "flow", "--size", "720", status=2)


def check_agreement(records):
    assert {record["settings"] for record in records} == {"usual", "paper"}
    for record in records:
        assert record["endpoint_error"] <= 0.02
        assert record["same_mask"] >= 0.995


def test_the_benchmark_needs_no_input(stillwatch, tmp_path):
    records = stillwatch.records("bench", "flow", "--size", "160x90", "--rounds", 2, "--output", tmp_path / "b.json")
    check_agreement(records)
    assert json.loads((tmp_path / "b.json").read_text()) == records
    assert all(record[key] > 0 for record in records for key in record if key.endswith("ms"))


@pytest.mark.parametrize("clip", ["boxes/mall-1080p/video.mp4", "boxes/campus/video.mp4", "clips/motorway-720p.mp4"])
def test_flow_agrees_with_opencv_on_real_frames(stillwatch, data, clip):
    check_agreement(stillwatch.records("bench", "flow", data / clip, "--size", "720x405", "--rounds", 3))
