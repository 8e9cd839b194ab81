#!/usr/bin/env python3
"""Fits the weights of track/confidence_model.h to labelled clips, and checks them with whole scenes left out.

The tracker's decisions shape the examples, so fit, rebuild and fit again until the weights settle.
"""

import argparse
import csv
import json
import os
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from clip_variants import Box, variant_of
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from tracking import PROGRAM, ROOT, iou

type Floats = NDArray[np.float64]

VEHICLES = {"bicycle", "bus", "car", "motorcycle", "truck"}
# Clips of one place must be left out together.
SAME_SCENE = {"distant-1080p": "campus"}
MEAN_MARGIN, FILL = 2, 7  # Places in `enum Feature`.
RIDGE = 2e-3


@dataclass
class Sighting:
    box: Box
    has_moved: bool
    features: list[float]
    label: str


@dataclass
class Examples:
    scene: str
    features: Floats
    right: Floats


def read_truth(clip: Path) -> dict[int, list[Box]]:
    truth = defaultdict(list)
    with (clip / "gt/gt.txt").open() as table:
        for row in filter(None, csv.reader(table)):
            truth[int(row[0]) - 1].append([float(value) for value in row[2:6]])
    return truth


def sightings_of(clip: Path) -> dict[int, list[Sighting]]:
    """Every track that the detector has seen, also those that are not reported, by frame."""
    command = [PROGRAM, "locate", str(clip / "video.mp4"), "--rate", "5"]
    done = subprocess.run(command, env=os.environ | {"SPDLOG_LEVEL": "trace"}, capture_output=True, check=True)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    sightings = defaultdict(list)
    for line in done.stderr.decode().splitlines():
        if line.startswith("stillwatch: features "):
            time, *box, moved, features, label = line.split(" ", 9)[2:]
            record = min(records, key=lambda record: abs(record["time"] - float(time)))
            pixels = [float(value) * record["height" if i % 2 else "width"] for i, value in enumerate(box)]
            sightings[record["frame"]].append(Sighting(pixels, moved == "1", [*map(float, features.split(","))], label))
    return sightings


def examples_of(scene: str, clip: Path, sightings: dict[int, list[Sighting]]) -> Examples:
    """Leaves out the boxes that the clip's labels cannot judge, much as `eval boxes` does."""
    truth = read_truth(clip)
    kinds = set((clip / "gt/labels.txt").read_text().split())
    only_movers = not kinds & (VEHICLES | {"person"})
    least_area = 0.64 * np.percentile([box[2] * box[3] for boxes in truth.values() for box in boxes], 5)
    rows = []
    for frame, seen in sightings.items():
        free = list(truth[frame])
        for one in sorted(seen, key=lambda one: -one.features[MEAN_MARGIN]):
            if not only_movers and one.label not in (kinds if kinds == {"person"} else VEHICLES):
                continue
            best = max(free, key=lambda box: iou(box, one.box), default=None)
            right = best is not None and iou(best, one.box) >= 0.5
            if best and right:
                free.remove(best)
            # Chosen without looking at the answer, or the fit would be biased.
            is_judged = not only_movers or one.has_moved or one.features[FILL] > 0.15
            if is_judged and one.box[2] * one.box[3] >= least_area:
                rows.append([*one.features, right])
    table = np.array(rows or np.empty((0, 1)), dtype=float)
    return Examples(scene, table[:, :-1], table[:, -1])


def fit(clips: list[Examples]) -> Floats:
    """Logistic regression. A long clip weighs only a little more than a short one."""
    features = np.vstack([clip.features for clip in clips])
    right = np.concatenate([clip.right for clip in clips])
    shares = np.concatenate([np.full(len(clip.right), len(clip.right) ** -0.7) for clip in clips])
    shares /= shares.sum()

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = features @ weights
        gradient = features.T @ (shares * (expit(odds) - right)) + 2 * RIDGE * weights
        return float(shares @ (np.logaddexp(0, odds) - right * odds) + RIDGE * weights @ weights), gradient

    return np.array(minimize(loss, np.zeros(features.shape[1]), jac=True).x)


def report(clips: list[Examples]) -> Floats:
    clips = [clip for clip in clips if len(clip.right) >= 20]
    weights = fit(clips)
    print(f"{'scene':16} examples  judged right, %: fitted  left out")
    for scene in sorted({clip.scene for clip in clips}):
        own = [clip for clip in clips if clip.scene == scene]
        features, right = np.vstack([c.features for c in own]), np.concatenate([c.right for c in own])
        without = fit([clip for clip in clips if clip.scene != scene])
        shares = [100 * np.mean((features @ tried > 0) == right) for tried in (weights, without)]
        print(f"{scene:16} {len(right):8} {shares[0]:24.1f} {shares[1]:9.1f}")
    print("{" + ", ".join(f"{weight:.2f}F" for weight in weights) + "}")
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with boxes/CLIP")
    copies = [
        (SAME_SCENE.get(clip.name, clip.name), variant_of(clip, variant, ROOT / "build/clip-variants"))
        for clip in sorted((parser.parse_args().data / "boxes").glob("*/"))
        for variant in ("plain", "mirrored")
    ]
    report([examples_of(scene, clip, sightings_of(clip)) for scene, clip in copies])
