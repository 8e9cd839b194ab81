"""Watches many RTSP cameras, some busy and the rest quiet, and measures looks, delay, memory and CPU time.

The cameras are H.264 at 720p15 and 2 Mbit/s with a keyframe every two seconds, looped through a real mediamtx. The
benchmark sends the busy ones' frames itself, so it knows when each left. An arrival's delay runs from the sending of
the first frame that shows any of the thing to the coming of its event over the API's stream.
"""

import contextlib
import json
import re
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from serve_rig import parser_for, rig, usage_of

RATE = 15
LOOP_SECONDS = 12
# Each thing enters from the left at this second of the loop, in this lane, and crosses in eight seconds.
ARRIVALS = [(0.0, 40), (2.6, 215), (5.8, 390), (8.7, 565)]
SIDE = 110
SPEED = (1280 + SIDE) / 8


def encode(folder: Path, name: str, ground: Path | None, busy: bool) -> Path:
    """Rendered once for each folder, since it takes longer than a short run."""
    path = folder / name
    if path.exists():
        return path
    source = ["-i", str(ground)] if ground else ["-f", "lavfi", "-i", "color=gray:s=160x90,noise=c0s=60"]
    graph = f"[0]trim=end_frame=1,scale=1280:720,setsar=1,format=yuv420p,loop=-1:1,setpts=N/{RATE}/TB,fps={RATE}[v]"
    for second, lane in ARRIVALS if busy else []:
        graph += f";color=0xe04020:s=10x10:r={RATE},noise=c0s=90,scale={SIDE}:{SIDE}[thing]"
        graph += f";[v][thing]overlay=x='mod(t-{second},{LOOP_SECONDS})*{SPEED}-{SIDE}':y={lane}[v]"
    encoder = f"-c:v libx264 -preset veryfast -b:v 2M -g {2 * RATE} -sc_threshold 0 -bf 0 -x264-params aud=1".split()
    output = ["-filter_complex", graph + ";[v]noise=c0s=6:c0f=t", "-t", str(LOOP_SECONDS), *encoder, str(path)]
    subprocess.run([rig.tool("ffmpeg"), "-v", "error", *source, *output], check=True)
    return path


class BusyCamera(threading.Thread):
    """Sends a raw H.264 loop frame by frame, on time."""

    def __init__(self, video: Path, url: str, done: threading.Event) -> None:
        super().__init__(daemon=True)
        self.frames = re.split(b"(?=\0\0\0\1\x09)", video.read_bytes())[1:]
        self.url, self.done, self.started = url, done, time.monotonic()
        self.start()

    def run(self) -> None:
        source = f"-v error -probesize 32 -analyzeduration 0 -r {RATE} -f h264 -i -".split()
        target = ["-c", "copy", "-bsf:v", f"setts=ts=N/{RATE}/TB", "-f", "rtsp", "-rtsp_transport", "tcp", self.url]
        with subprocess.Popen([rig.tool("ffmpeg"), *source, *target], stdin=subprocess.PIPE, bufsize=0) as ffmpeg:
            assert ffmpeg.stdin
            sent = 0
            while not self.done.wait(self.started + sent / RATE - time.monotonic()):
                ffmpeg.stdin.write(self.frames[sent % len(self.frames)])
                sent += 1

    def arrivals(self, since: float, until: float) -> list[tuple[float, int]]:
        loops = range(int((until - self.started) / LOOP_SECONDS) + 1)
        every = [(self.started + loop * LOOP_SECONDS + second, lane) for loop in loops for second, lane in ARRIVALS]
        return [(moment, lane) for moment, lane in every if since <= moment < until]


def listen(service: Any, heard: list[tuple[float, Any]], until: float) -> None:
    with service.open("GET", "/api/stream") as stream:
        while time.monotonic() < until:
            line = stream.readline()
            if line.startswith(b"data: ") and (event := json.loads(line[6:]))["kind"] == "appeared":
                heard.append((time.monotonic(), event))


def is_thing(event: Any) -> bool:
    """The detector may also announce what stands in the scene, which says nothing of delay."""
    _, top, _, height = event["box"]
    return height > SIDE / 2 and any(abs(lane + SIDE / 2 - top - height / 2) < SIDE / 4 for _, lane in ARRIVALS)


def delay_of(name: str, moment: float, lane: int, heard: list[tuple[float, Any]]) -> float:
    """Infinite for one that was not announced while it crossed."""
    for when, event in heard:
        _, top, _, height = event["box"]
        if event["camera"] == name and moment <= when < moment + 8 and lane <= top + height / 2 <= lane + SIDE:
            return when - moment
    return float("inf")


def age_of(camera: BusyCamera, when: float, event: Any) -> float:
    """How long ago the frame of an event was sent, going by where its thing had come to."""
    left, top, width, height = event["box"]
    entered, _ = min(ARRIVALS, key=lambda arrival: abs(arrival[1] + SIDE / 2 - top - height / 2))
    return float((when - camera.started - entered - (left + width) / SPEED + 1) % LOOP_SECONDS - 1)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--cameras", type=int, default=16, help="in all")
    parser.add_argument("--busy", type=int, default=2, help="of them")
    parser.add_argument("--seconds", type=float, default=60, help="measured, after the warming up")
    parser.add_argument("--warm-up", type=float, default=20, help="seconds")
    parser.add_argument("--threads", type=int, default=2, help="as for serve")
    parser.add_argument("--detector", default="detr-resnet-50", help="as for serve")
    parser.add_argument("--ground", type=Path, help="a picture or video whose first frame is the scene")
    parser.add_argument("--footage", type=Path, help="a folder that keeps the rendered footage for the next run")
    arguments = parser.parse_args()

    with contextlib.ExitStack() as stack:
        running = stack.enter_context
        folder = Path(running(tempfile.TemporaryDirectory()))
        footage = (arguments.footage or folder).resolve()
        footage.mkdir(parents=True, exist_ok=True)
        quiet = encode(footage, "quiet.mp4", arguments.ground, busy=False)
        traffic = encode(footage, "busy.h264", arguments.ground, busy=True)
        server = running(rig.RtspServer(folder))
        done = threading.Event()
        stack.callback(done.set)
        names = [f"camera-{number}" for number in range(arguments.cameras)]
        busy = {name: BusyCamera(traffic, server.url(name), done) for name in names[: arguments.busy]}
        for name in names[arguments.busy :]:
            running(server.publish(quiet, name))
        (folder / "site.toml").write_text(
            rig.toml(detector=arguments.detector, threads=arguments.threads)
            + "".join(rig.camera(name=name, url=server.url(name)) for name in names)
        )
        service = running(rig.Service(arguments.program.resolve(), folder, "site.toml"))
        for name in names:
            service.wait_for(name, "online")
        time.sleep(arguments.warm_up)

        heard: list[tuple[float, Any]] = []
        since, before, used_before = time.monotonic(), service.get("/api/cameras"), usage_of(service.process.pid)
        listen(service, heard, since + arguments.seconds)
        until, after, used = time.monotonic(), service.get("/api/cameras"), usage_of(service.process.pid)
        stopping = time.monotonic()
        service.stop()
        stop_seconds = time.monotonic() - stopping

    announced, heard = len(heard), [(when, event) for when, event in heard if is_thing(event)]
    pairs = list(zip(before, after, strict=True))
    looks = [(b["looks"] - a["looks"]) / max(b["time"] - a["time"], until - since - 1) for a, b in pairs]
    delays = sorted(delay_of(name, *one, heard) for name in busy for one in busy[name].arrivals(since, until - 3))
    ages = [age_of(busy[event["camera"]], when, event) for when, event in heard if event["camera"] in busy]
    stages: dict[str, float] = {}
    for a, b in pairs:
        for stage, cost in b["stages"].items():
            spent = cost["cpu_seconds"] - a["stages"].get(stage, {}).get("cpu_seconds", 0)
            stages[stage] = stages.get(stage, 0) + spent / (until - since)
    result = {
        "least_looks_per_second": round(min(looks), 2),
        "dropped_frames": sum(b["dropped"] - a["dropped"] for a, b in pairs),
        "arrivals": len(delays),
        "announcements": len(heard),
        "announcements_of_scenery": announced - len(heard),
        "percent_within_1.5_s": round(100 * sum(delay <= 1.5 for delay in delays) / len(delays), 1),
        "median_delay": round(min(statistics.median(delays), 8), 2),
        "longest_delay": round(min(delays[-1], 8), 2),
        "median_frame_age": round(statistics.median(ages), 2) if ages else None,
        "peak_megabytes": used["peak_megabytes"],
        "cores": round((used["cpu_seconds"] - used_before["cpu_seconds"]) / (until - since), 2),
        "cores_by_stage": {stage: round(cores, 3) for stage, cores in stages.items()},
        "seconds_to_stop": round(stop_seconds, 2),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
