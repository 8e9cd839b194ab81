#!/usr/bin/env python3
"""Remakes tests/unit/nets/expected/: what each built-in network's reference implementation gives on a made-up picture.

usage: make_network_references.py

Needs torch, transformers and timm, which Stillwatch itself does not. A file has a line for each output: its name, the
picture's width and height, the output's number of elements, a step, and every step-th element.
"""

from pathlib import Path

import numpy as np
import timm
import torch
import transformers

FOLDER = Path(__file__).parents[1] / "tests/unit/nets/expected"
TIMM = {
    "mobilenetv3": "mobilenetv3_large_100.ra_in1k",
    "resnet18": "resnet18.a1_in1k",
    "resnet50": "resnet50.a1_in1k",
    "vgg16": "vgg16.tv_in1k",
}


def picture(width: int, height: int) -> torch.Tensor:
    """The same as made_up_picture in tests/unit/nets/fixtures.h, normalised."""
    y, x, c = np.indices((height, width, 3))
    levels = 40 + 30 * c + 90 * y // height + (x * 7 + y * 13 + x * y) % 11
    ball = (3 * x - width) ** 2 + (3 * y - 3 * height // 2) ** 2 < (3 * height // 4) ** 2
    levels = np.where(ball, 240 - 105 * c, levels)
    box = (10 * x > 6 * width) & (10 * x < 9 * width) & (10 * y > 2 * height) & (10 * y < 7 * height)
    levels = np.where(box, 20 + 200 * ((y // 6 + c // 2) % 2), levels)
    normalised = (levels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.tensor(normalised.transpose(2, 0, 1)[None], dtype=torch.float32)


def line(name: str, size: tuple[int, int], output: torch.Tensor) -> str:
    values = output.flatten().tolist()
    step = next(step for step in range(len(values) // 200 + 1, len(values)) if np.gcd(step, len(values)) == 1)
    return " ".join([name, *map(str, [*size, len(values), step]), *(f"{value:.5g}" for value in values[::step])])


def detr() -> list[str]:
    model = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()
    outputs = {size: model(pixel_values=picture(*size)) for size in [(320, 192), (160, 224)]}
    return [line(name, size, output[name]) for size, output in outputs.items() for name in ["logits", "pred_boxes"]]


def dinov2() -> list[str]:
    size = (168, 112)
    tokens = transformers.Dinov2Model.from_pretrained("facebook/dinov2-small").eval()(picture(*size)).last_hidden_state
    return [line("stride14", size, tokens[0, 1:].T), line("pooled", size, tokens[0, 0])]


def convolutional(name: str) -> list[str]:
    size = (160, 96)
    model = timm.create_model(name, pretrained=True, features_only=True).eval()
    maps = zip(model.feature_info.reduction(), model(picture(*size)), strict=True)
    return [line(f"stride{stride}", size, values) for stride, values in maps if stride >= 4]


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with torch.no_grad():
        files = {"detr-resnet-50": detr(), "dinov2": dinov2()} | {key: convolutional(TIMM[key]) for key in TIMM}
    for name, lines in files.items():
        (FOLDER / f"{name}.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
