#!/usr/bin/env python3
"""The CPU time of `stillwatch locate` beside that of decoding alone, on one thread.

usage: locate_against_decoding.py VIDEO

VIDEO is busy 1080p footage. Its first frame, with sensor noise, also makes two quiet minutes.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = os.environ.get("STILLWATCH_PROGRAM", str(Path(__file__).parents[1] / "build/bin/stillwatch"))
FFMPEG = ["ffmpeg", "-v", "error", "-y"]
ROUNDS = 2


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(name: str, video: str, *options: str) -> None:
    decode = [*FFMPEG, "-threads", "1", "-i", video, "-f", "null", "-"]
    locate = [PROGRAM, "locate", video, "--threads", "1", *options]
    rounds = [(cpu_seconds(decode), cpu_seconds(locate)) for _ in range(ROUNDS)]
    decoding, ours = (min(times) for times in zip(*rounds, strict=True))
    print(f"{name}: {ours:.2f} s against {decoding:.2f} s, {ours / decoding:.2f}x")


def write_quiet(video: str, folder: str) -> str:
    """Four seconds at 15 frames a second, repeated without encoding them again."""
    still = "trim=end_frame=1,loop=-1:1,setpts=N/15/TB,noise=alls=4:allf=t"
    encode = ["-r", "15", "-t", "4", "-an", "-c:v", "libx264", "-preset", "veryfast", "-bf", "0", "-g", "30"]
    subprocess.run([*FFMPEG, "-i", video, "-vf", still, *encode, f"{folder}/part.mp4"], check=True)
    repeat = ["-stream_loop", "29", "-i", f"{folder}/part.mp4", "-c", "copy"]
    subprocess.run([*FFMPEG, *repeat, f"{folder}/quiet.mp4"], check=True)
    return f"{folder}/quiet.mp4"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    compare("busy, --method paper --detector none", sys.argv[1], "--method", "paper", "--detector", "none")
    with tempfile.TemporaryDirectory() as scratch:
        compare("quiet, default", write_quiet(sys.argv[1], scratch))
