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
