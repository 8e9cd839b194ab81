"""Restarts, damaged files, a folder that cannot be written, and clients that hog connections."""

import contextlib
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from rig import camera, eventually, table

RELEASED = Path(__file__).parents[1] / "released/0.1.0"
YARD = table("[camera.zone]", name="yard", points=[0, 0, 1, 1]) + table(
    "[camera.line]", name="kerb", points=[0.5, 0, 0.5, 1]
)


def test_ids_and_counts_go_on_and_each_entry_gets_its_exit(serve, passing):
    service = serve(config=camera(name="gate", url=passing) + YARD + camera(name="removed", url=passing) + YARD)
    eventually(lambda: len(service.announced(kind="crossed")) >= 2)
    service.kill()
    service = serve(config=camera(name="gate", url=passing) + YARD)
    assert service.camera("gate")["lines"]["kerb"]["right"] >= 1
    eventually(lambda: service.announced(kind="appeared"))
    for name in "gate", "removed":
        eventually(lambda name=name: service.announced(camera=name, kind="left", track=1))
        assert service.announced(camera=name, kind="exited", track=1)
    arrivals = [event["track"] for event in service.get("/api/events?camera=gate&kind=appeared")["events"]]
    assert len(set(arrivals)) == len(arrivals) > 1


def test_a_camera_that_was_offline_raises_no_second_alarm(serve):
    config = camera(url="absent.mp4") + table("[rule]", name="down", events="offline")
    for alarms in ["down"], []:
        with serve(config=config) as service:
            assert eventually(service.announced)[0]["alarms"] == alarms


@pytest.mark.parametrize(
    "name",
    [
        "events.sqlite",
        "cameras.json",
        "token",
        "names/groups.json",
        "names/names.model",
        "names/views/0000001.views",
        "scenes/Tor_S_d_63bd4269.model",
        "teaching/Tor_S_d_63bd4269/course.json",
        "teaching/Tor_S_d_63bd4269/2.frame",
        "teaching/Tor_S_d_63bd4269/31.model",
    ],
)
def test_a_damaged_file_is_set_aside_and_the_watching_goes_on(serve, tmp_path, quiet, name):
    data = shutil.copytree(RELEASED / "stillwatch-data", tmp_path / "stillwatch-data")
    settings = (data / "cameras.json").read_text(encoding="utf-8")
    (data / "cameras.json").write_text(settings.replace("33835", "1"), encoding="utf-8")
    whole = (data / name).read_bytes()
    damaged = bytes(16) + whole[16 : len(whole) // 2]
    (data / name).write_bytes(damaged)

    service = serve(quiet, config='hosts = ["site.example"]')
    eventually(lambda: service.announced(camera="quiet", kind="online"))
    assert service.announced()[0]["id"] > 0
    eventually(lambda: "a damaged file has been set aside" in service.get("/healthz")["problems"])
    assert Path(name).name in service.log and "set aside as" in service.log
    assert damaged in [path.read_bytes() for path in data.rglob("*") if ".damaged-" in str(path) and path.is_file()]


def test_a_damaged_store_keeps_the_events_that_can_be_read(serve, tmp_path, passing):
    service = serve(passing)
    eventually(lambda: service.announced(kind="left"))
    service.stop()
    before = service.announced()
    store = tmp_path / "stillwatch-data/events.sqlite"
    os.truncate(store, store.stat().st_size - 4096)
    service = serve(passing)
    assert eventually(service.announced)[0]["id"] > before[-1]["id"]
    assert before[0] | {"snapshot": None} in service.get("/api/events")["events"]


@pytest.fixture
def small_disk(tmp_path):
    """Gives a function that mounts it again with other options."""
    (tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path / "disk"], check=False).returncode:
        pytest.skip("needs the right to mount")
    yield lambda options: subprocess.run(["mount", "-o", f"remount,{options}", tmp_path / "disk"], check=True)
    subprocess.run(["umount", "--lazy", tmp_path / "disk"], check=True)


def test_a_store_that_fills_its_disk_gives_up_pictures_and_no_event(small_disk, serve, passing):
    service = serve("--data", "disk/data", config="".join(camera(name=f"c{n}", url=passing) for n in range(10)))
    eventually(lambda: "for want of room" in service.log, 90)
    count = len(service.announced())
    eventually(lambda: len(service.announced()) > count + 10)
    announced = [event["id"] for event in service.announced()]
    assert set(announced) <= {event["id"] for event in service.get("/api/events?limit=1000")["events"]}
    reach = service.get("/api/status")["store"]["reach"]
    assert reach["events"] < reach["pictures"]


def test_a_read_only_folder_stops_nothing_but_storing(small_disk, serve, passing):
    with serve(passing, "--data", "disk/data") as service:
        (first, *_) = eventually(service.announced)
    small_disk("ro")
    service = serve(passing, "--data", "disk/data")
    eventually(lambda: service.announced(kind="appeared", id=None))
    assert first in service.get("/api/events")["events"]
    small_disk("rw")
    eventually(lambda: service.announced()[-1]["id"])


def test_a_folder_that_cannot_be_made_stops_nothing_but_storing(serve, passing):
    service = serve(passing, "--data", passing / "data")
    eventually(lambda: service.announced(kind="appeared", id=None))
    assert service.get("/api/events")["events"] == [] and service.get("/api/cameras/passing/picture.jpg")


def test_healthz_answers_beside_500_clients_that_never_finish(serve):
    service = serve()
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection(("127.0.0.1", service.port))) for _ in range(500)]
        for client in clients:
            client.send(b"GET /healthz HTTP/1.1\r\nX: ")
        assert service.get("/healthz")["status"] == "ok"
        clients[0].send(b"y\r\n\r\n")  # It was not kept waiting until the first had been thrown out.
        assert clients[0].recv(100).startswith(b"HTTP/1.1 200")
