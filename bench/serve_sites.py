"""A usual site and one with ten times as much of everything, running, for serve_routes.py."""

import contextlib
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from serve_history import fill
from serve_rig import rig


@dataclass
class Scale:
    cameras: int
    events: int
    days: int
    width: int
    objects: int
    zones: int
    labelled_frames: int
    tracks: int


SCALES = {
    "small": Scale(4, 10_000, 7, 1280, 5, 2, 12, 100),
    "large": Scale(160, 10_000_000, 365, 3840, 500, 30, 300, 10_000),
}


def layout_of(scale: Scale) -> dict[str, Any]:
    zones = [{"name": f"zone {n}", "points": [n / scale.zones, 0.5, 0.01, 0.4]} for n in range(scale.zones)]
    return {"zones": zones, "lines": [{"name": "kerb", "points": [0.5, 0, 0.5, 1]}]}


def render_crowd(folder: Path, scale: Scale) -> None:
    """JPEGs of an empty yard, and then of things in a grid that all go one way."""
    chance = numpy.random.default_rng(1)
    width, height, cell = scale.width, scale.width * 9 // 16, scale.width // 32
    ground = numpy.kron(chance.integers(90, 130, (height // 8, width // 8, 1)), numpy.ones((8, 8, 3))).astype("u1")
    thing = numpy.kron(chance.integers(170, 255, (5, 5, 3)), numpy.ones((cell // 14, cell // 14, 1)))
    source = f"-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -i - -pix_fmt yuvj420p -q:v 4".split()
    with subprocess.Popen([rig.tool("ffmpeg"), *source, folder / "%02d.jpg"], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        for step in range(-5, 12):
            frame = ground.copy()
            for number in range(scale.objects if step >= 0 else 0):
                top, left = number // 29 * cell + cell // 4, number % 29 * cell + step * cell // 10
                frame[top : top + len(thing), left : left + len(thing)] = thing
            ffmpeg.stdin.write(frame.tobytes())


def prepare(program: Path, folder: Path, scale: Scale) -> None:
    """What takes minutes, and is kept for the next run."""
    if (folder / "ready").exists():
        return
    folder.mkdir(parents=True)
    render_crowd(folder, scale)
    with rig.Service(program, folder, "--detector", "none", "--data", "data"):
        pass
    fill(folder / "data/events.sqlite", scale.events, time.time(), scale.cameras, scale.days)
    discover: list[str | Path] = [program.with_name("discover_bench"), folder / "discovered", "none", str(scale.tracks)]
    subprocess.run(discover, check=True, stdout=subprocess.DEVNULL)
    (folder / "ready").touch()


def start(stack: contextlib.ExitStack, program: Path, folder: Path, scale: Scale) -> Any:
    """The service, idle: its cameras send a few frames and then hold their breath. The first one sees the crowd."""
    prepare(program, folder, scale)
    for changed in ("names", "data/teaching", "data/scenes"):
        shutil.rmtree(folder / changed, ignore_errors=True)
    (folder / "data/cameras.json").unlink(missing_ok=True)
    shutil.copytree(folder / "discovered/many", folder / "names")
    crowd = [path.read_bytes() for path in sorted(folder.glob("*.jpg"))]
    small = folder / "small.jpeg"
    subprocess.run(
        [rig.tool("ffmpeg"), "-v", "error", "-y", "-i", folder / "01.jpg", "-s", "320x180", small], check=True
    )

    def answer(handler: Any) -> None:
        rig.send_mjpeg(handler, crowd if handler.path == "/0" else [small.read_bytes()] * 4, rate=2)
        handler.server.closed.wait()

    server = stack.enter_context(rig.WebServer(answer))
    config = rig.toml(detector="none", data="data", names="names", max_days=1000, max_megabytes=100_000)
    for number in range(scale.cameras):
        config += rig.camera(name=f"camera-{number}", url=server.url(f"/{number}"), timeout=600, frozen_after=0)
        config += "".join(rig.table("[camera.zone]", **zone) for zone in layout_of(scale)["zones"][:3])
    (folder / "site.toml").write_text(config)
    service = stack.enter_context(rig.Service(program, folder, "site.toml"))
    service.ask("PUT", "/api/cameras/camera-0/teaching", {"states": ["empty", "full"]})
    time.sleep(len(crowd) / 2 + 3)
    return service
