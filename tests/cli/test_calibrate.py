"""`stillwatch calibrate`."""

import json

import pytest


@pytest.fixture(scope="module")
def video(ffmpeg, tmp_path_factory):
    path = tmp_path_factory.mktemp("calibrate") / "grey.mp4"
    ffmpeg("-f", "lavfi", "-i", "color=gray:s=160x120:r=5:d=2", path)
    return path


def test_a_calibration_is_checked_on_other_frames_and_serves_as_the_detector(stillwatch, data, tmp_path):
    campus, output = data / "boxes/campus/video.mp4", tmp_path / "any name"
    done = stillwatch.run("calibrate", campus, "--frames", 3, "--end", 20, "--output", output)
    (report,) = map(json.loads, done.stdout.splitlines())
    assert (report["calibration_frames"], report["held_out_frames"]) == (2, 1)
    assert report["calibrated"]["fp32_boxes"] == report["built_in"]["fp32_boxes"] >= 3
    assert report["calibrated"]["agreement"] > 70
    assert report["built_in_is_better"] == ("built-in ranges do better" in done.stderr)

    (record,) = stillwatch.records("locate", campus, "--method", "paper", "--end", 0.5, "--detector", output)
    assert sum(found["label"] == "person" for found in record["objects"]) >= 3


@pytest.mark.slow
def test_footage_with_nothing_in_it_is_called_unchecked(stillwatch, video, tmp_path):
    done = stillwatch.run("calibrate", video, "--frames", 2, "--output", tmp_path / "grey")
    assert "unchecked" in done.stderr
    stillwatch.run("models", "export", tmp_path / "grey", "--output", tmp_path / "grey.onnx")


def test_bad_requests_lose_nothing(stillwatch, video, tmp_path):
    output = tmp_path / "earlier"
    output.write_text("kept")

    def error(*arguments, status=1):
        return stillwatch.error("calibrate", *arguments, "--output", output, status=status)

    assert "missing.mp4" in error(tmp_path / "missing.mp4")
    assert "one to measure and another to check" in error(video, "--start", 1.7)
    assert "--frames" in error(video, "--frames", 0, status=2)
    assert "only int8" in error(video, "--precision", "fp16", status=2)
    assert "not a detector" in error(video, "--detector", "resnet18", status=2)
    assert "not an ONNX model" in error(video, "--detector", video)
    assert "overwrite" in error(output, status=2)
    assert output.read_text() == "kept"
    assert list(tmp_path.iterdir()) == [output]
