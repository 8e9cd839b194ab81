"""Measures accuracy against CPU time for the three ways to locate, and redraws the picture of it.

usage: python bench/accuracy_against_cpu.py CLIP_FOLDER [--split SECONDS] [--output FILE.svg]

The student learns from the clip up to the split, and everything is scored on the rest, on one thread.
"""

import argparse
import json
import math
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

ROOT = Path(__file__).parents[1]
WIDTH, HEIGHT = 720, 440
LEFT, RIGHT, TOP, BOTTOM = 60, 690, 70, 385
CPU_TICKS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2]


@dataclass
class Point:
    note: str
    cpu: float  # seconds for a second of video
    f1: float


@dataclass
class Curve:
    name: str
    colour: str
    points: list[Point]


def run(program: Path, *arguments: object) -> Any:
    command = [str(program), *map(str, arguments), "--threads", "1", "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def measure(program: Path, clip: Path, split: float) -> list[Curve]:
    def point(note: str, *options: object, rate: float = 5) -> Point:
        score = run(program, "eval", "boxes", clip, "--start", split, "--rate", rate, *options)
        result = Point(note, score["cpu_seconds"] * rate / score["frames"], score["f1"])
        print(*options, f"--rate {rate}: F1 {result.f1:.1f} for {result.cpu:.3f} CPU seconds a second", flush=True)
        return result

    with tempfile.TemporaryDirectory() as folder:
        student = Path(folder) / "student"
        print(run(program, "learn", clip / "video.mp4", "--end", split, "--output", student), flush=True)
        learned = [point(f"budget {b}", "--detector", student, "--budget", b) for b in (0.02, 0.3)]
    default = [point("no detector", "--detector", "none")]
    default += [point(f"budget {b}", "--budget", b) for b in (0.05, 0.1, 0.3)]
    paper = [point(f"{rate} a second", "--method", "paper", "--precision", "fp32", rate=rate) for rate in (1, 2)]
    return [
        Curve("Learned detector", "#009e73", learned),
        Curve("Default method", "#0072b2", default),
        Curve("Published method", "#d55e00", paper),
    ]


def x_of(cpu: float) -> float:
    return LEFT + (RIGHT - LEFT) * math.log(cpu / CPU_TICKS[0]) / math.log(CPU_TICKS[-1] / CPU_TICKS[0])


def y_of(f1: float) -> float:
    return BOTTOM - (BOTTOM - TOP) * f1 / 100


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#333", size: int = 13) -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}" font-size="{size}">{escape(words)}</text>'


def draw(curves: list[Curve], title: str) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif">',
        f'<title>{escape(title)}</title><rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        text(LEFT, 26, title, "start", size=15),
        text((LEFT + RIGHT) / 2, HEIGHT - 14, "CPU seconds for each second of video (logarithmic)"),
        text(LEFT - 8, TOP - 18, "F1", "end"),
    ]
    for cpu in CPU_TICKS:
        parts += [f'<path d="M{x_of(cpu):.0f} {TOP}V{BOTTOM}" stroke="#ddd"/>', text(x_of(cpu), BOTTOM + 18, str(cpu))]
    for f1 in range(0, 101, 20):
        parts.append(f'<path d="M{LEFT} {y_of(f1):.0f}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y_of(f1) + 4, str(f1), "end"))
    for row, curve in enumerate(curves):
        places = [(x_of(point.cpu), y_of(point.f1)) for point in curve.points]
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{curve.colour}" stroke-width="2"/>')
        for (x, y), point in zip(places, curve.points, strict=True):
            parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{curve.colour}"/>')
            if point is curve.points[0]:
                parts.append(text(x - 8, y + 4, point.note, "end", curve.colour, 11))
            else:
                parts.append(text(x + 6, y + (-8 if row == 0 else 16), point.note, "start", curve.colour, 11))
        parts.append(text(LEFT + 20 + 170 * row, TOP - 18, f"● {curve.name}", "start", curve.colour))
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Redraws the picture of accuracy against CPU time.")
    parser.add_argument("clip", type=Path, help="a folder with video.mp4 and gt/")
    parser.add_argument("--split", type=float, default=60, help="seconds to learn from")
    parser.add_argument("--output", type=Path, default=ROOT / "docs/accuracy-against-cpu.svg")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/stillwatch")
    options = parser.parse_args()
    curves = measure(options.program, options.clip, options.split)
    title = f"Accuracy against CPU time on {options.clip.resolve().name}, from {options.split:g} s on"
    options.output.write_text(draw(curves, title), encoding="utf-8")


if __name__ == "__main__":
    main()
