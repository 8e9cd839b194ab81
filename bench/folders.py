#!/usr/bin/env python3
"""Times `locate` and `classify` on a folder of 10,000 small stills and on one of videos, beside decoding alone.

usage: folders.py VIDEO SCENE_MODEL

The stills are VIDEO's frames at 320x240. Cores are CPU time over wall time, and need an idle machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from locate_against_decoding import FFMPEG, PROGRAM, cpu_seconds

STILLS = 10_000


def report(name: str, *command: object) -> None:
    started = time.perf_counter()
    cpu = cpu_seconds(list(map(str, command)))
    wall = time.perf_counter() - started
    print(f"{name}: {cpu:.2f} CPU s, {wall:.2f} s, {cpu / wall:.2f} cores", flush=True)


def main(video: str, model: str, folder: Path) -> None:
    stills, videos = folder / "stills", folder / "videos"
    stills.mkdir()
    small = ["-frames", str(STILLS), "-s", "320x240", "-q:v", "4", f"{stills}/%d.jpg"]
    subprocess.run([*FFMPEG, "-stream_loop", "-1", "-i", video, *small], check=True)
    videos.mkdir()
    for number in range(len(os.sched_getaffinity(0))):
        (videos / f"{number}.mp4").symlink_to(Path(video).resolve())

    locate, classify = [PROGRAM, "locate", "--detector", "none"], [PROGRAM, "classify", "--model", model]
    report("stills, decoding alone", *FFMPEG, "-threads", 1, "-i", stills / "%d.jpg", "-f", "null", "-")
    report("stills, locate --detector none", *locate, stills)
    report("the same into a folder", *locate, stills, "--output", folder / "located")
    report("the same again, all done", *locate, stills, "--output", folder / "located")
    report("stills, classify into a folder", *classify, stills, "--output", folder / "classified")
    report("a video for each core, locate --detector none", *locate, videos)
    report("a video for each core, classify", *classify, videos)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], Path(scratch))
