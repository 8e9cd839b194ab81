"""Altered copies of a labelled clip. What was fitted to the clip itself does worse on them."""

import csv
import hashlib
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

type Box = list[float]

SIDES = ("left", "top", "width", "height")


@dataclass(frozen=True)
class Variant:
    options: tuple[str, ...] = ("--rate", "5")
    mirrored: bool = False
    scale: float = 1
    filters: str = ""


VARIANTS = {
    "plain": Variant(),
    "mirrored": Variant(mirrored=True),
    "rescaled": Variant(scale=0.75),
    # Half the light, and half the colour.
    "darkened": Variant(filters="lutyuv=y='8+val/2':u='64+val/2':v='64+val/2'"),
    "slower": Variant(("--rate", "2.5", "--looks", "2.5")),
    "later": Variant(("--rate", "5", "--start", "1")),
}


def box_of(row: dict[str, str]) -> Box:
    return [float(row[side]) for side in SIDES]


def size_of(video: Path) -> list[int]:
    probe = ["ffprobe", "-v", "error", "-select_streams", "v", "-show_entries", "stream=width,height", "-of", "csv=p=0"]
    return [int(side) for side in subprocess.check_output([*probe, video], text=True).split(",")[:2]]


def write_variant(clip: Path, variant: Variant, folder: Path) -> None:
    before = size_of(clip / "video.mp4")
    after = [2 * round(side * variant.scale / 2) for side in before]
    filters = [f"scale={after[0]}:{after[1]}:flags=area,setsar=1", "hflip" * variant.mirrored, variant.filters]
    # Every frame keeps its number and time, which the labels go by.
    encode = ["-an", "-fps_mode", "passthrough", "-c:v", "libx264", "-preset", "ultrafast", "-qp", "12"]
    source = ["-i", str(clip / "video.mp4"), "-vf", ",".join(filter(None, filters))]
    subprocess.run(["ffmpeg", "-v", "error", *source, *encode, "-threads", "1", folder / "video.mp4"], check=True)

    def moved(box: Box) -> list[str]:
        left, top, width, height = (value * after[i % 2] / before[i % 2] for i, value in enumerate(box))
        return [f"{x:.2f}" for x in (after[0] - left - width if variant.mirrored else left, top, width, height)]

    if (clip / "find.csv").exists():
        with (clip / "find.csv").open() as table, (folder / "find.csv").open("w") as copy:
            reader = csv.DictReader(table)
            writer = csv.DictWriter(copy, reader.fieldnames or [])
            writer.writeheader()
            writer.writerows(row | dict(zip(SIDES, moved(box_of(row)), strict=True)) for row in reader)
        return
    (folder / "gt").mkdir()
    shutil.copyfile(clip / "gt/labels.txt", folder / "gt/labels.txt")
    with (clip / "gt/gt.txt").open() as table, (folder / "gt/gt.txt").open("w") as copy:
        rows = filter(None, csv.reader(table))
        csv.writer(copy).writerows([*row[:2], *moved([float(x) for x in row[2:6]]), *row[6:]] for row in rows)


def variant_of(clip: Path, name: str, cache: Path) -> Path:
    """The clip's folder, or that of an altered copy, which is made only once."""
    variant = VARIANTS[name]
    if variant == Variant(variant.options):
        return clip
    files = [(path, path.stat().st_size, path.stat().st_mtime) for path in sorted(clip.resolve().rglob("*.*"))]
    folder = cache / f"{clip.name}-{name}-{hashlib.sha256(repr((variant, files)).encode()).hexdigest()[:8]}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            (draft := Path(scratch, "clip")).mkdir()
            write_variant(clip, variant, draft)
            draft.rename(folder)
    return folder
