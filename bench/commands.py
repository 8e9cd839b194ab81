#!/usr/bin/env python3
"""Times every command on small and large inputs, each beside its floor, on one thread. It needs `perf`.

usage: commands.py VIDEO STILLS WORK_FOLDER [WORD]

VIDEO is busy 1080p footage, and STILLS a folder of class folders. The inputs are made from them in WORK_FOLDER, and
kept for the next run. With WORD, only the rows that have it are run.

A floor is what `ffmpeg` takes to decode the input, plus the time that `perf` finds in networks and dense flow.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
from locate_against_decoding import FFMPEG, PROGRAM, cpu_seconds

KERNELS = re.compile(r"onnxruntime|stillwatch::(nets::int8|flow|fit)::")
H264 = "-an -c:v libx264 -preset veryfast -pix_fmt yuv420p -g 30"


def ffmpeg(source: str | Path, options: str, output: str, before: str = "") -> None:
    if not Path(output).exists():
        subprocess.run([*FFMPEG, *before.split(), "-i", str(source), *options.split(), output], check=True)


def write_crowd(output: str) -> None:
    """Twenty seconds in which 500 patterned squares drift across the picture, each row at its own speed."""
    chance = numpy.random.default_rng(1)
    ground = chance.integers(90, 130, (135, 240, 1), "u1").repeat(8, 0).repeat(8, 1).repeat(3, 2)
    things = chance.integers(160, 255, (500, 4, 4, 3), "u1").repeat(6, 1).repeat(6, 2)
    command = f"-f rawvideo -pix_fmt rgb24 -s 1920x1080 -r 15 -i - {H264} {output}"
    with subprocess.Popen([*FFMPEG, *command.split()], stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for step in range(300):
            frame = ground.copy()
            for number, thing in enumerate(things if step >= 15 else []):
                row, column = divmod(number, 30)
                top, left = 40 + 60 * row, (63 * column + step * (2 + row % 3)) % 1890
                frame[top : top + 24, left : left + 24] = thing
            encoder.stdin.write(frame.tobytes())


def make_inputs(video: Path, stills: Path) -> None:
    ffmpeg(video, f"-t 10 -s 3840x2160 {H264}", "4k.mp4")
    ffmpeg(video, "-t 10 -an -c:v libx265 -preset ultrafast -x265-params log-level=error", "hevc.mp4")
    ffmpeg(video, f"-r 15 -s 640x360 {H264}", "small.mp4")
    ffmpeg("small.mp4", "-t 3600 -c copy", "hour.mp4", before="-stream_loop -1")
    ffmpeg(video, "-frames 1 -s 8000x4500 -q:v 3", "36mp.jpg")
    if not Path("crowd.mp4").exists():
        write_crowd("crowd.mp4")
    for name, copies in (("stills", 1), ("stills-x10", 10)):
        for number, still in enumerate([] if Path(name).exists() else sorted(stills.glob("*/*.jpg")) * copies):
            (Path(name) / still.parent.name).mkdir(parents=True, exist_ok=True)
            # With a byte or two of its own after the picture, or it would be known for a copy.
            (Path(name) / still.parent.name / f"{number}.jpg").write_bytes(still.read_bytes() + b"%d" % number)


def rows() -> list[str]:
    videos = ["small.mp4", "4k.mp4", "hevc.mp4", "crowd.mp4"]
    train = "--backbone mobilenetv3 --output"
    return [
        f"train stills {train} states",
        f"train stills-x10 {train} out",
        "refeed stills --model states --quality 1 --output out",
        *(f"classify {source} --model states" for source in [*videos, "hour.mp4"]),
        *(f"locate {source}" for source in [*videos, "36mp.jpg"]),
        *(f"locate {source} --detector none" for source in [*videos, "hour.mp4"]),
        *(f"locate {source} --method paper" for source in ["small.mp4", "4k.mp4"]),
        "locate hour.mp4 --learn",
        "locate 4k.mp4 --output out.mp4",
        *(f"flow {source}" for source in ["small.mp4", "hevc.mp4"]),
        *(f"learn {source} --output out" for source in ["small.mp4", "4k.mp4"]),
        *(f"calibrate {source} --output out" for source in ["small.mp4", "4k.mp4"]),
        *(f"discover {source} --output found" for source in ["small.mp4", "4k.mp4"]),
        *(f"discover {source} --detector none --output found" for source in ["crowd.mp4", "hour.mp4"]),
    ]


def decoding_seconds(source: str) -> float:
    pattern = ["-pattern_type", "glob", "-i", f"{source}/*/*.jpg"] if Path(source).is_dir() else ["-i", source]
    return cpu_seconds([*FFMPEG, "-threads", "1", *pattern, "-f", "null", "-"])


def share_in_kernels() -> float:
    report = subprocess.check_output(["perf", "report", "--stdio", "--quiet", "-n", "--sort", "dso,sym"], text=True)
    samples = [(int(line.split()[1]), KERNELS.search(line)) for line in report.splitlines() if line.strip()]
    return sum(count for count, in_kernel in samples if in_kernel) / sum(count for count, _ in samples)


def main(word: str) -> None:
    print("| Command | CPU seconds | Decoding | Networks and flow | Ratio |\n| --- | ---: | ---: | ---: | ---: |")
    decoding: dict[str, float] = {}
    for row in [row for row in rows() if word in row]:
        shutil.rmtree("found", ignore_errors=True)
        source = row.split()[1]
        if source not in decoding:
            decoding[source] = decoding_seconds(source)
        ours = cpu_seconds(["perf", "record", "--quiet", "-F", "499", "--", PROGRAM, *row.split(), "--threads", "1"])
        kernels = ours * share_in_kernels()
        ratio = ours / (decoding[source] + kernels)
        print(f"| `{row}` | {ours:.1f} | {decoding[source]:.1f} | {kernels:.1f} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    video, stills, work = (Path(argument).resolve() for argument in sys.argv[1:4])
    work.mkdir(parents=True, exist_ok=True)
    os.chdir(work)
    make_inputs(video, stills)
    main("".join(sys.argv[4:]))
