"""train, refeed, classify and eval scene, on a rendered gate that is open or shut."""

import csv
import json
import shutil

import numpy as np
import pytest

FAST = ("--backbone", "mobilenetv3")
HEIGHT, WIDTH = 120, 160
# A board that draws 10 W at 45 °C.
SENSORS = {"class/hwmon/hwmon0/power1_input": 10_000_000, "class/thermal/thermal_zone0/temp": 45_000}


def wall(site):
    """Bricks of one site's own size and colour."""
    random = np.random.default_rng(site)
    side = 8 + 14 * site
    bricks = random.uniform(60, 200, (HEIGHT // side + 1, WIDTH // side + 1, 1)) * random.uniform(0.6, 1.2, 3)
    return bricks.repeat(side, 0).repeat(side, 1)[:HEIGHT, :WIDTH]


def picture(state, seed, site=0):
    """The gate is on the left; something passes on the right."""
    random = np.random.default_rng(seed)
    pixels = wall(site)
    pixels[30:100, 10:70] = 30
    if state == "shut":
        pixels[30:100, 10:70][:, np.arange(60) % 10 < 4] = (230, 230, 60)
    top, left = random.integers(0, 90), random.integers(85, 135)
    pixels[top : top + 30, left : left + 25] = random.uniform(0, 255, 3)
    return pixels * random.uniform(0.7, 1.1) + random.normal(0, 2, pixels.shape)


def ppm(pixels):
    return f"P6 {WIDTH} {HEIGHT} 255\n".encode() + pixels.clip(0, 255).astype(np.uint8).tobytes()


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(ppm(pixels))
    return path


def save_video(ffmpeg, path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    raw = path.with_suffix(".raw")
    raw.write_bytes(b"".join(map(ppm, frames)))
    ffmpeg("-f", "image2pipe", "-c:v", "ppm", "-framerate", 10, "-i", raw, "-q:v", 2, "-c:v", "mpeg4", path)
    raw.unlink()
    return path


def make_data(folder, count=10, seed=0, site=0, names=("open", "shut")):
    for number, (state, name) in enumerate(zip(("open", "shut"), names, strict=True)):
        for i in range(count):
            save(folder / name / f"{i}.ppm", picture(state, seed + 2 * i + number, site))
    return folder


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    return make_data(tmp_path_factory.mktemp("gate"))


@pytest.fixture(scope="module")
def trained(stillwatch, gate, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "new folder" / "gate"
    (report,) = stillwatch.records("train", gate, "--output", path)
    return path, report


@pytest.fixture
def model(trained, tmp_path):
    return shutil.copy(trained[0], tmp_path / "copy.bin")


def labels(records, key="label"):
    return [record[key] for record in records]


def test_training_reports_held_out_figures_and_stops_at_a_backbone_that_is_right(trained):
    report = trained[1]
    assert report["confusion"] == {"open": {"open": 10, "shut": 0}, "shut": {"open": 0, "shut": 10}}
    assert (report["backbone"], report["tried"], report["meets_quality"]) == ("mobilenetv3", [], True)


def test_the_same_data_gives_the_same_file_with_any_number_of_threads(stillwatch, gate, model, tmp_path):
    stillwatch.run("train", gate, "--output", tmp_path / "again", "--threads", 1)
    assert (tmp_path / "again").read_bytes() == model.read_bytes()


def test_stills_are_judged_alone_unless_they_are_a_sequence(stillwatch, model, tmp_path):
    states = ["open"] * 6 + ["shut", "open", "open"] + ["shut"] * 6
    for i, state in enumerate(states):
        save(tmp_path / "frames" / f"{i}.ppm", picture(state, 100 + i))
    assert labels(stillwatch.records("classify", tmp_path / "frames", "--model", model)) == states
    sequence = stillwatch.records("classify", tmp_path / "frames", "--model", model, "--sequence")
    assert labels(sequence, "frame_label") == states
    assert labels(sequence)[:10] == ["open"] * 10
    assert sequence[-1]["label"] == "shut"
    assert sum(sequence[-1]["probabilities"].values()) == pytest.approx(1, abs=1e-4)


def test_a_covered_lens_is_unknown(stillwatch, model, tmp_path):
    noise = np.random.default_rng(0).normal(0, 1, (HEIGHT, WIDTH, 3))
    finger = np.array([200, 120, 100])
    covers = [noise * 0, noise * 4 + 15, noise + finger, noise + np.linspace(40, 160, WIDTH)[:, None]]
    paths = [save(tmp_path / f"{i}.ppm", cover) for i, cover in enumerate(covers)]
    dusk = save(tmp_path / "dusk.ppm", picture("open", 99) * 0.5)
    assert labels(stillwatch.records("classify", *paths, dusk, "--model", model)) == ["unknown"] * 4 + ["open"]


def test_the_published_method_folds_one_frame_in_eight(stillwatch, ffmpeg, gate, tmp_path):
    (report,) = stillwatch.records("train", gate, "--output", tmp_path / "m", "--method", "paper", *FAST)
    video = save_video(ffmpeg, tmp_path / "v.avi", [picture("shut", i) for i in range(20)])
    records = stillwatch.records("classify", video, "--model", tmp_path / "m", "--method", "paper", "--window", 2)
    assert labels(records, "frame") == [0, 8, 16]
    product = records[1]["frame_probabilities"]["shut"] * records[2]["frame_probabilities"]["shut"]
    assert np.exp(records[2]["log_fold"]["shut"]) == pytest.approx(product / (product + report["accuracy"]), abs=1e-4)


def test_states_that_differ_only_in_speed_are_learned_and_a_still_is_still_answered(stillwatch, ffmpeg, tmp_path):
    for state, speed in ("slow", 1), ("fast", 3):
        for clip in range(6):
            frames = [np.roll(picture("open", clip), 25 * clip + speed * i, 1) for i in range(20)]
            save_video(ffmpeg, tmp_path / ("data" if clip else "unseen") / state / f"{clip}.avi", frames)
    (report,) = stillwatch.records("train", tmp_path / "data", "--output", tmp_path / "m", *FAST)
    assert report["motion"]
    assert stillwatch.records("eval", "scene", tmp_path / "unseen", "--model", tmp_path / "m")[0]["accuracy"] == 1
    still = save(tmp_path / "still.ppm", picture("open", 1))
    assert stillwatch.records("classify", still, "--model", tmp_path / "m")[0]["label"] in ("slow", "fast")


def test_a_region_hides_the_rest_and_a_poor_model_is_called_so(stillwatch, gate, tmp_path):
    done = stillwatch.run("train", gate, "--output", tmp_path / "m", "--region", "0.5,0,0.5,1", "--quality", 0.9, *FAST)
    report = json.loads(done.stdout)
    assert not report["meets_quality"]
    assert "under Q" in done.stderr
    assert report["mistakes"][0]["path"].startswith(str(gate))


def test_bad_images_are_skipped_and_named(stillwatch, tmp_path):
    data = make_data(tmp_path / "data", 3)
    (data / "open" / "empty.jpg").touch()
    (data / "open" / ".DS_Store").write_text("x")
    done = stillwatch.run("train", data, "--output", tmp_path / "m", *FAST)
    assert "empty.jpg" in done.stderr
    assert json.loads(done.stdout)["inputs"] == 6


def test_a_spreadsheet_gives_labels_and_folds(stillwatch, tmp_path):
    make_data(tmp_path, 4)
    rows = [f"{s}\\{i}.ppm;{s.title() if i else s};day {i % 2}" for s in ("open", "shut") for i in range(4)]
    (tmp_path / "list.csv").write_text("\r\n".join(["\ufeffGate 3", "Path;Label;Day", *rows]))
    (report,) = stillwatch.records("eval", "scene", tmp_path / "list.csv", "--folds", "day", *FAST)
    assert [(fold["fold"], fold["inputs"]) for fold in report["folds"]] == [("day 0", 4), ("day 1", 4)]
    assert report["recall"] == {"open": 1, "shut": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,class\na.jpg,open\n", "one path and one label"),
        ("path,label\na.jpg,\n", "line 2: the label is missing"),
        ("path,label\na.jpg,open\na.jpg,shut\n", "line 3: a.jpg was already labelled"),
        ("path,label\na.jpg,open\n", "at least two states"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(stillwatch, tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    assert cause in stillwatch.error("train", tmp_path / "list.csv", "--output", tmp_path / "m")
    assert not (tmp_path / "m").exists()


def test_a_damaged_model_is_refused(stillwatch, gate, model):
    model.write_bytes(model.read_bytes()[:50_000])
    assert model.name in stillwatch.error("classify", gate, "--model", model)


def test_results_go_to_a_spreadsheet_and_a_bad_input_loses_none(stillwatch, gate, model, tmp_path):
    output = tmp_path / "out" / "states.csv"
    stillwatch.run("classify", gate / "shut" / "0.ppm", "--model", model, "--output", output)
    stillwatch.run("classify", "absent.mp4", gate / "open", "--model", model, "--output", output, status=1)
    assert labels(csv.DictReader(output.read_text().splitlines())) == ["shut"]
    assert labels(csv.DictReader(output.with_suffix(".partial.csv").read_text().splitlines())) == ["open"] * 10


def test_refeed_leaves_a_model_that_is_good_enough(stillwatch, model, tmp_path):
    before = model.read_bytes()
    (report,) = stillwatch.records("refeed", make_data(tmp_path / "new", 3, seed=100), "--model", model)
    assert (report["outcome"], model.read_bytes()) == ("not_needed", before)


def test_refeed_keeps_the_old_model_when_new_labels_contradict_it(stillwatch, model, tmp_path):
    before = model.read_bytes()
    done = stillwatch.run("refeed", make_data(tmp_path / "new", seed=100, names=("shut", "open")), "--model", model)
    assert (json.loads(done.stdout)["outcome"], model.read_bytes()) == ("kept", before)
    assert "kept the old model" in done.stderr


def test_refeed_learns_another_site_and_remembers_the_first(stillwatch, gate, model, tmp_path):
    new = make_data(tmp_path / "new", seed=100, site=2, names=("ajar", "shut"))
    (report,) = stillwatch.records("refeed", new, "--model", model)
    assert report["outcome"] == "replaced"
    unseen = make_data(tmp_path / "unseen", 3, seed=200, site=2, names=("ajar", "shut"))
    for data in unseen, gate:
        assert stillwatch.records("eval", "scene", data, "--model", model)[0]["accuracy"] == 1


def test_the_published_refeed_learns_its_mistakes(stillwatch, gate, tmp_path):
    stillwatch.run("train", gate, "--output", tmp_path / "m", "--method", "paper", *FAST)
    new = make_data(tmp_path / "new", seed=100, names=("shut", "open"))
    (report,) = stillwatch.records("refeed", new, "--model", tmp_path / "m", "--method", "paper")
    assert (report["new"]["before"], report["new"]["after"]) == (0, 1)
    assert report["earlier"]["after"] == 0


def test_a_model_carries_the_users_own_backbone(stillwatch, gate, tmp_path):
    stillwatch.run("models", "export", "mobilenetv3", "--output", tmp_path / "own.onnx")
    stillwatch.run("train", gate, "--output", tmp_path / "m", "--backbone", tmp_path / "own.onnx")
    (tmp_path / "own.onnx").unlink()
    assert labels(stillwatch.records("classify", gate / "shut", "--model", tmp_path / "m")) == ["shut"] * 10


def test_bench_gives_energy_per_image_only_where_a_sensor_measured_it(stillwatch, tmp_path):
    data = make_data(tmp_path / "data", 3)
    sysfs = tmp_path / "sys"
    sysfs.mkdir()
    (bare,) = stillwatch.records("bench", "train", data, "--backbone", "resnet18,mobilenetv3", "--sysfs", sysfs)
    assert [(run["ecti"], run["lifespan"]) for run in bare["runs"]] == [(None, None)] * 2
    assert bare["paper_choice"] == "mobilenetv3"

    for name, text in SENSORS.items():
        (sysfs / name).parent.mkdir(parents=True, exist_ok=True)
        (sysfs / name).write_text(f"{text}\n")
    page = tmp_path / "report.html"
    (run,) = stillwatch.records("bench", "train", data, *FAST, "--sysfs", sysfs, "--output", page)[0]["runs"]
    assert run["ecti"] == pytest.approx(10 / 1000 * run["seconds"] / 3600 / 6, rel=0.02)
    assert run["lifespan"][0] == {"halving_celsius": 10, "rule": 1, "paper": 0}
    assert "<svg" in page.read_text()
