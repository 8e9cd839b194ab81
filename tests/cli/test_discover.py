"""discover, name and locate --names, on a yard whose kinds differ in shape alone or in colour alone."""

import json
import shutil
import subprocess
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import pytest

FAST = ("--detector", "none", "--threads", "1")
WIDTH, HEIGHT, RATE, LANES = 480, 270, 5, 3
RED, BLUE, GREEN = (200, 60, 50), (50, 90, 200), (60, 170, 80)
# A colour, and the lobes of the outline. The last is only in the later footage.
KINDS = [(RED, 0), (RED, 3), (BLUE, 3), (BLUE, 2), (GREEN, 4), (RED, 4), (BLUE, 4)]
NAMES = ["tug", "belt loader", '<b>Tor "3" & Café</b>', "a=b", "dolly", "rare"]


class Clip(NamedTuple):
    path: object
    truth: list  # For each frame, the kind and box of each object.

    def kind_at(self, frame, box):
        return kind_at(self.truth[frame], box)


def iou(a, b):
    shared = max(min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]), 0)
    shared *= max(min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]), 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)


def kind_at(labelled, box):
    best = max(labelled, key=lambda item: iou(item[1], box), default=None)
    return best[0] if best and iou(best[1], box) >= 0.5 else None


def commonest(values):
    return Counter(values).most_common(1)[0][0]


def sprite(lobes, random):
    y, x = np.mgrid[-40:40, -40:40]
    swell = 0.33 * np.cos(lobes * (np.arctan2(y, x) + random.uniform(0, 7))) if lobes else 0
    mask = np.hypot(x, y) < random.uniform(14, 25) * (1 + swell)
    return mask[mask.any(1)][:, mask.any(0)]


def render(path, counts, seed):
    random = np.random.default_rng(seed)
    ground = random.normal(120, 6, (HEIGHT // 3, WIDTH // 3 + 100, 1)).repeat(3, 0).repeat(3, 1).repeat(3, 2)
    ground[140:143] = (190, 175, 110)
    free_at, actors = [1.0] * LANES, []
    for kind in random.permutation(np.repeat(range(len(counts)), counts)):
        lane = int(np.argmin(free_at))
        colour = np.minimum(np.multiply(KINDS[kind][0], random.uniform(0.7, 1.2)), 255)
        actors.append((int(kind), sprite(KINDS[kind][1], random), colour, lane, free_at[lane]))
        free_at[lane] += random.uniform(1.8, 2.4)
    raw = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {RATE} -i - -preset ultrafast -pix_fmt yuv420p"
    truth = []
    with subprocess.Popen(["ffmpeg", "-v", "error", *raw.split(), path], stdin=subprocess.PIPE) as encoder:
        for frame in range(int(max(free_at) + 4) * RATE):
            pixels = ground.astype(np.uint8)
            truth.append([])
            for kind, mask, colour, lane, start in actors:
                left, top = 80 + int((frame / RATE - start) * 110), 45 + 90 * lane - len(mask) // 2
                if 80 <= left < WIDTH + 150:
                    pixels[top : top + mask.shape[0], left : left + mask.shape[1]][mask] = colour
                    truth[-1].append((kind, (left - 150, top, *mask.shape[::-1])))
            encoder.stdin.write(pixels[:, 150:-150].tobytes())
    return Clip(path, truth)


def groups_in(folder):
    return json.loads((folder / "groups.json").read_text())["groups"]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return render(tmp_path_factory.mktemp("yard") / "first.mp4", [30, 24, 18, 15, 10, 3], 1)


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    return render(tmp_path_factory.mktemp("yard") / "later.mp4", [5] * 7, 2)


@pytest.fixture(scope="module")
def found(stillwatch, first, tmp_path_factory):
    folder = tmp_path_factory.mktemp("found") / "new" / "folder"
    printed = stillwatch.records("discover", first.path, "--output", folder, *FAST)
    assert [(line["id"], line["tracks"]) for line in printed] == [
        (g["id"], len(g["tracks"])) for g in groups_in(folder)
    ]
    return folder


@pytest.fixture
def named(stillwatch, first, found, tmp_path):
    """A copy, in which the largest group of each kind has its name."""
    folder = shutil.copytree(found, tmp_path / "named")
    ids = {
        commonest(first.kind_at(t["frame"], t["box"]) for t in g["tracks"]): g["id"] for g in groups_in(folder)[::-1]
    }
    stillwatch.run("name", folder, *(f"{ids[kind]}={name}" for kind, name in enumerate(NAMES)))
    return folder


def labels_of_tracks(stillwatch, clip, *arguments):
    """The kind and the usual label of each track."""
    labels = defaultdict(list)
    for line in stillwatch.records("locate", clip.path, *arguments, *FAST):
        for thing in line["objects"]:
            if (kind := clip.kind_at(line["frame"], thing["box"])) is not None:
                labels[kind, thing["track"]].append(thing["label"])
    return [(kind, commonest(seen[::-1])) for (kind, _), seen in labels.items()]


def test_every_kind_gets_a_group(first, found):
    groups = groups_in(found)
    kinds = [[first.kind_at(t["frame"], t["box"]) for t in group["tracks"]] for group in groups[:6]]
    assert [set(group) for group in kinds] == [{kind} for kind in range(6)]
    assert sum(map(len, kinds)) >= 95
    assert {(g["name"], t["input"]) for g in groups for t in g["tracks"]} == {(None, str(first.path))}


def test_names_label_new_footage_and_a_seventh_kind_stays_unnamed(stillwatch, named, later):
    tracks = labels_of_tracks(stillwatch, later, "--names", named)
    known = [label == NAMES[kind] for kind, label in tracks if kind < 6]
    assert len(known) >= 29 and np.mean(known) >= 0.95
    assert {label for kind, label in tracks if kind == 6} == {None}


def test_classes_take_the_names_and_the_ignored_are_dropped(stillwatch, named, later):
    chosen = labels_of_tracks(stillwatch, later, "--names", named, "--classes", "belt loader")
    assert set(chosen) == {(1, "belt loader")}
    mistyped = ("--names", named, "--classes", "belt-loader")
    assert "belt loader" in stillwatch.error("locate", later.path, *FAST, *mistyped, status=2)
    stillwatch.run("name", named, "1=ignore")
    assert {kind for kind, _ in labels_of_tracks(stillwatch, later, "--names", named)} == set(range(1, 7))


def test_more_footage_keeps_every_name_and_known_footage_is_not_counted_twice(stillwatch, named, first, later):
    before = {t["id"]: g["name"] for g in groups_in(named) for t in g["tracks"] if g["name"]}
    stillwatch.run("discover", first.path, later.path, "--output", named, *FAST)
    tracks = [(t, g["name"]) for g in groups_in(named) for t in g["tracks"]]
    assert before.items() <= {t["id"]: name for t, name in tracks}.items()
    assert len({(t["input"], t["track"]) for t, _ in tracks}) == len(tracks)
    new = {(later.kind_at(t["frame"], t["box"]), name) for t, name in tracks if t["input"] == str(later.path)}
    assert new == set(enumerate([*NAMES, None]))


def test_files_side_by_side_give_the_same_groups(stillwatch, tmp_path):
    clips = [render(tmp_path / f"{seed}.mp4", [2, 2], seed).path for seed in range(3)]
    for threads in ("1", "3"):
        stillwatch.run("discover", *clips, "--detector", "none", "--threads", threads, "--output", tmp_path / threads)
    assert groups_in(tmp_path / "1") == groups_in(tmp_path / "3") != []


def test_results_made_with_other_names_are_not_taken_for_done(stillwatch, named, later, tmp_path):
    locate = ("locate", later.path, *FAST, "--end", 1, "--names", named, "--output", tmp_path / "results")
    assert stillwatch.records(*locate) != [] == stillwatch.records(*locate)
    stillwatch.run("name", named, f"{groups_in(named)[0]['id']}=cart")
    assert "other options" in stillwatch.error(*locate, status=2)


def test_a_stray_moves(stillwatch, named):
    stray = groups_in(named)[0]["tracks"][0]["id"]
    stillwatch.run("name", named, "--move", f"{stray}=2")
    stillwatch.run("discover", "--output", named)
    assert [g["id"] for g in groups_in(named) if stray in (t["id"] for t in g["tracks"])] == [2]


def test_the_sheet_holds_its_pictures_and_names_stay_text(named):
    page = (named / "index.html").read_text()
    assert page.count('src="data:image/jpeg;base64,/9j/') == page.count("src=") >= 95
    assert "Café" in page and "<b>Tor" not in page


def test_data_sets_are_split_by_track(stillwatch, named, first, tmp_path):
    yolo, coco = tmp_path / "yolo", tmp_path / "coco"
    stillwatch.run("discover", "--output", named, "--yolo", yolo, "--coco", coco)
    classes = [json.loads(line.split(": ", 1)[1]) for line in (yolo / "data.yaml").read_text().splitlines()[4:]]
    assert classes == sorted(NAMES)
    tracks, right = [], []
    for split in "train", "val":
        data = json.loads((coco / f"annotations/instances_{split}.json").read_text())
        assert {box["category_id"] for box in data["annotations"]} == set(range(1, 7))
        tracks.append({box["track_id"] for box in data["annotations"]})
        labels = sorted((yolo / "labels" / split).iterdir())
        assert [image["file_name"] for image in data["images"]] == [path.stem + ".jpg" for path in labels]
        for path in labels:
            assert (yolo / "images" / split / f"{path.stem}.jpg").exists()
            for number, x, y, w, h in np.loadtxt(path, ndmin=2) * (1, WIDTH, HEIGHT, WIDTH, HEIGHT):
                kind = first.kind_at(int(path.stem.split("_")[1]), (x - w / 2, y - h / 2, w, h))
                right += [] if kind is None else [NAMES[kind] == classes[int(number)]]
    assert not tracks[0] & tracks[1] and len(right) > 300 and all(right)
    assert "not empty" in stillwatch.error("discover", "--output", named, "--yolo", yolo)


def test_mistakes_get_one_line_and_change_nothing(stillwatch, named, first, tmp_path):
    before = (named / "groups.json").read_bytes()
    assert "no group 99" in stillwatch.error("name", named, "1=new", "99=x")
    assert "no track 999" in stillwatch.error("name", named, "--move", "999=1")
    assert "quotes" in stillwatch.error("name", named, "1=belt", "loader", status=2)
    assert "two names" in stillwatch.error("name", named, "1=a", "1=b", status=2)
    assert "missing.mp4" in stillwatch.error("discover", "missing.mp4", "--output", named, *FAST)
    assert (named / "groups.json").read_bytes() == before
    for command in ("name", tmp_path / "none", "1=a"), ("locate", first.path, "--names", tmp_path / "none", *FAST):
        assert "no groups.json" in stillwatch.error(*command)
    assert not (tmp_path / "none").exists()
    (tmp_path / "index.html").write_text("mine")
    assert "index.html" in stillwatch.error("discover", first.path, "--output", tmp_path, *FAST)
    (named / "groups.json").write_bytes(before[:500])
    assert "groups.json" in stillwatch.error("discover", first.path, "--output", named, *FAST)
    assert (named / "groups.json").read_bytes() == before[:500]


@pytest.mark.slow
def test_twelve_names_cover_real_footage(stillwatch, data, tmp_path):
    truth = defaultdict(list)
    clips = [data / "boxes" / name for name in ("campus", "mall-1080p", "london-a", "london-b")]
    for clip in clips:
        labels = (clip / "gt/labels.txt").read_text().splitlines()
        for row in np.loadtxt(clip / "gt/gt.txt", delimiter=","):
            truth[str(clip / "video.mp4"), row[0] - 1].append((labels[int(row[7]) - 1], row[2:6]))
    stillwatch.run("discover", *(clip / "video.mp4" for clip in clips), "--output", tmp_path)
    groups = [
        Counter(kind_at(truth[t["input"], t["frame"]], t["box"]) for t in g["tracks"]) for g in groups_in(tmp_path)
    ]
    for kinds in groups:
        del kinds[None]
    right = [max(kinds.values(), default=0) for kinds in groups]
    matched = sum(kinds.total() for kinds in groups)
    largest, best = sum(right[:12]), sum(sorted(right)[-12:])
    print(f"of {matched} tracks, the 12 largest groups get {largest} right, and the best 12 get {best}")
    assert best >= 0.92 * matched
