"""A camera's own detector, in the service."""

import pytest
from rig import camera, eventually


def test_a_camera_that_has_no_teacher_learns_nothing(serve, quiet):
    assert serve(quiet).wait_for("quiet", "online")["own_detector"] is None


@pytest.mark.slow
def test_what_a_camera_has_learned_survives_a_restart(serve, data, tmp_path):
    config = camera(name="gate/1", url=str(data / "boxes/campus/video.mp4"))
    first = serve(config=config, detector="detr-resnet-50")
    assert first.wait_for("gate/1", "online")["own_detector"] == "learning"
    eventually(lambda: first.camera("gate/1")["own_detector"] == "active", 400)
    first.stop()
    assert len(list((tmp_path / "stillwatch-data/learned").iterdir())) == 1

    second = serve(config=config, detector="detr-resnet-50")
    eventually(lambda: second.camera("gate/1")["own_detector"] == "active", 60)
    assert "fitting" not in second.log
    assert second.camera("gate/1")["agreement"] > 0.7
