"""The accuracy of scene states on labelled public footage."""

import pytest

FAST = ("--backbone", "mobilenetv3")


def score(stillwatch, *arguments):
    return stillwatch.records("eval", "scene", *arguments)[0]


def test_traffic_stills_with_the_small_backbone(stillwatch, data):
    assert score(stillwatch, data / "traffic-stills", *FAST)["accuracy"] >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize(("name", "target"), [("traffic-stills", 0.92), ("person-stills", 0.93)])
def test_stills_with_default_settings(stillwatch, data, name, target):
    assert score(stillwatch, data / name)["accuracy"] >= target


@pytest.mark.slow
@pytest.mark.parametrize(("options", "target"), [((), 0.976), (("--folds", "date"), 0.955), (("--no-motion",), 0.965)])
def test_motorway_clips(stillwatch, data, options, target):
    report = score(stillwatch, data / "ucsd-traffic", *options, *FAST)
    assert report["accuracy"] >= target
    assert report["frames_unknown"] < 0.01 * report["frames"]
    assert 5 * report["joined"]["filtered"]["false_changes"] <= report["joined"]["single_frames"]["false_changes"]


def test_a_space_in_a_trees_shadow_is_familiar_and_a_covered_lens_is_not(stillwatch, ffmpeg, data, tmp_path):
    report = score(stillwatch, data / "parking", *FAST)
    assert report["frames_unknown"] == 0 and report["accuracy"] >= 0.98
    stillwatch.run("train", data / "parking/train", "--output", tmp_path / "model", *FAST)
    covers = ["black", "gray", "white", "0xb05040"]
    for colour in covers:
        ffmpeg(
            "-f", "lavfi", "-i", f"color={colour}:s=96x154,noise=alls=12", "-frames:v", 1, tmp_path / f"{colour}.jpg"
        )
    records = stillwatch.records("classify", *tmp_path.glob("*.jpg"), "--model", tmp_path / "model")
    assert [record["label"] for record in records] == ["unknown"] * len(covers)
