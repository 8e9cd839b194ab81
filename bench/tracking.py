#!/usr/bin/env python3
"""Scores `stillwatch locate` on labelled clips and on altered copies of them, beside a stored baseline.

Tracking is chaotic, so a change is judged by the means over clips and variants. Options after -- go to `locate`.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from clip_variants import VARIANTS, Box, box_of, variant_of

ROOT = Path(__file__).parents[1]
PROGRAM = os.environ.get("STILLWATCH_PROGRAM", str(ROOT / "build/bin/stillwatch"))
BASELINE = ROOT / "bench/tracking-baseline.csv"
QUICK_CLIPS = ["london-b", "pavement", "hall", "apron-tug"]
QUICK_VARIANTS = ["plain", "mirrored"]
SCORES = ["f1", "idf1", "found"]
ERRORS = ["absent", "loose", "duplicate", "invented", "id_switches"]

type Figures = dict[str, float]
type Results = dict[tuple[str, str], Figures]


def records_of(*arguments: str | Path) -> list[dict[str, Any]]:
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def iou(a: Box, b: Box) -> float:
    width, height = (max(min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]), 0) for i in (0, 1))
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def score_finds(clip: Path, options: list[str]) -> Figures:
    """The share of the rows of find.csv, in the reported frames, that any box covers."""
    records = records_of("locate", clip / "video.mp4", *options)
    boxes = {record["frame"]: [found["box"] for found in record["objects"]] for record in records}
    with (clip / "find.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if int(row["frame"]) in boxes]
    hits = [any(iou(box, box_of(row)) >= float(row["least_iou"]) for box in boxes[int(row["frame"])]) for row in rows]
    return {"found": 100 * statistics.mean(hits)} if hits else {}


def score_boxes(clip: Path, options: list[str]) -> Figures:
    """Errors are for each hundred labelled objects, so that clips weigh alike."""
    (score,) = records_of("eval", "boxes", clip, *options)
    figures = {key: score[key] for key in ("f1", "idf1") if score[key] is not None}
    return figures | {kind: 100 * count / max(score["objects"], 1) for kind, count in score["errors"].items()}


def measure(clip: Path, variant: str, cache: Path, extra: list[str]) -> Figures:
    altered = variant_of(clip, variant, cache)
    options = ["--threads", "1", *VARIANTS[variant].options, *extra]
    return (score_finds if (clip / "find.csv").exists() else score_boxes)(altered, options)


def read_baseline() -> Results:
    with BASELINE.open() as table:
        return {
            (row["clip"], row["variant"]): {key: float(row[key]) for key in SCORES + ERRORS if row[key]}
            for row in csv.DictReader(table)
        }


def write_baseline(results: Results) -> None:
    with BASELINE.open("w") as table:
        writer = csv.DictWriter(table, ["clip", "variant", *SCORES, *ERRORS], lineterminator="\n")
        writer.writeheader()
        for (clip, variant), figures in sorted(results.items()):
            writer.writerow({"clip": clip, "variant": variant} | {key: f"{x:.1f}" for key, x in figures.items()})


def summary(runs: Iterable[tuple[str, str]], results: Results, baseline: Results) -> dict[str, Figures]:
    """For each figure, its mean and the mean change over the runs that the baseline has too."""
    runs = list(runs)
    means: dict[str, Figures] = {}
    for key in SCORES + ERRORS:
        have = [run for run in runs if key in results[run]]
        changes = [results[run][key] - baseline[run][key] for run in have if key in baseline.get(run, {})]
        if have:
            means[key] = {"mean": statistics.mean(results[run][key] for run in have)}
        if changes:
            means[key]["change"] = statistics.mean(changes)
    return means


def print_table(title: str, rows: dict[str, dict[str, Figures]]) -> None:
    def cell(figures: Figures) -> str:
        change = f"{round(figures['change'], 1) + 0:+.1f}" if "change" in figures else ""
        return f"{figures['mean']:7.1f} {change:5}" if figures else " " * 13

    print(f"{title:18}" + "".join(f"{key:>11}  " for key in SCORES + ERRORS))
    for name, means in rows.items():
        print(f"{name:18}" + "".join(cell(means.get(key, {})) for key in SCORES + ERRORS).rstrip())
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with boxes/CLIP and find/CLIP")
    parser.add_argument("options", nargs="*", help="for locate, after --")
    parser.add_argument("--clips", nargs="+", help="only these")
    parser.add_argument("--variants", nargs="+", choices=list(VARIANTS), help="only these")
    parser.add_argument("--quick", action="store_true", help="a few short clips, in two variants")
    parser.add_argument("--save", action="store_true", help="put these runs into the baseline")
    parser.add_argument("--json", action="store_true", help="print only the overall means")
    parser.add_argument("--cache", type=Path, default=ROOT / "build/clip-variants", help="keeps the altered clips")
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count())
    given = parser.parse_intermixed_args()

    clips = {path.name: path for kind in ("boxes", "find") for path in sorted((given.data / kind).glob("*/"))}
    names = given.clips or (QUICK_CLIPS if given.quick else list(clips))
    variants = given.variants or (QUICK_VARIANTS if given.quick else list(VARIANTS))
    if missing := set(names) - set(clips) or (None if clips else {"any clip"}):
        parser.error(f"{given.data} does not have {', '.join(sorted(missing))}")
    if given.save and given.options:
        parser.error("the baseline is of the default options")

    runs = [(name, variant) for variant in variants for name in names]
    with ThreadPoolExecutor(given.jobs) as pool:
        measured = pool.map(lambda run: measure(clips[run[0]], run[1], given.cache, given.options), runs)
        results = dict(zip(runs, measured, strict=True))
    baseline = read_baseline()
    overall = summary(runs, results, baseline)
    if given.json:
        print(json.dumps(overall))
    else:
        print_table("clip", {n: summary(((n, v) for v in variants), results, baseline) for n in names})
        by_variant = {v: summary(((n, v) for n in names), results, baseline) for v in variants}
        print_table("variant", by_variant | {"all": overall})
        print("Each figure is a mean, then its change from the baseline. Errors are for each hundred labelled objects.")
    if given.save:
        write_baseline(baseline | results)


if __name__ == "__main__":
    main()
