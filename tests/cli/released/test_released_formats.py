"""What release 0.1.0 stored opens whole. 0.1.0/README.md says what the examples are."""

import base64
import hashlib
import itertools
import json
import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from rig import PASSWORD, Process, Service, WebServer, camera, eventually, send_mjpeg, toml

EXAMPLES = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((EXAMPLES / "expected.json").read_text(encoding="utf-8"))
TEACHER = ("--detector", "teacher.onnx", "--detector-family", "yolov10", "--labels", "teacher.names")
MASKS = ("--mask", "0,0,0.1,0.1", "--mask", "0.9,0,0.1,0.1")
RESULTS = {
    "locate": ("locate",),
    "locate-options": ("locate", "--rate", 2, "--detector", "none", *MASKS),
    "locate-names": ("locate", "--detector", "none", "--names", "groups"),
    "classify": ("classify", "--model", "bay.model"),
    "classify-options": ("classify", "--model", "paper.model", "--method", "paper", "--rate", 2, "--window", 3),
}
SCENE_MODELS = {"bay.model": "auto", "paper.model": "paper"}
ADDED = "Tor Süd"
TEACHING = f"/api/cameras/{quote(ADDED)}/teaching"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "copy"))


def holds(found, wanted):
    """Asserts that all of `wanted` is in `found`. A later release may add keys."""
    if isinstance(wanted, dict):
        for key, value in wanted.items():
            holds(found[key], value)
    elif isinstance(wanted, list):
        for pair in zip(found, wanted, strict=True):
            holds(*pair)
    else:
        assert found == (pytest.approx(wanted, abs=1e-3) if isinstance(wanted, float) else wanted)


def replace_in(path, old, new):
    content = Path(path).read_bytes()
    assert old.encode() in content
    Path(path).write_bytes(content.replace(old.encode(), new.encode()))


def digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def colours(jpeg):
    """Mean colours on a grid of 4 by 3, which outlast encoding again."""
    command = ["ffmpeg", "-v", "error", "-i", "-", "-vf", "format=rgb24,scale=4:3:flags=area", "-f", "rawvideo", "-"]
    return list(subprocess.run(command, input=jpeg, capture_output=True, check=True).stdout)


def labels_in(records):
    return {found["label"] for record in records for found in record["objects"]}


def answered_by_student(records):
    return [record for record in records if record["answering"] == "student"]


# Scene models


@pytest.mark.parametrize(("model", "method"), SCENE_MODELS.items())
def test_a_scene_model_gives_the_same_verdicts(stillwatch, model, method):
    records = stillwatch.records("classify", "yard.mp4", "--model", model, "--method", method, "--rate", 0.5)
    for record, then in zip(records, EXPECTED["verdicts"][model], strict=True):
        assert record["frame_label"] == then["frame_label"]
        assert record["frame_probabilities"] == pytest.approx(then["frame_probabilities"], abs=0.05)


def test_a_scene_model_still_knows_what_is_unfamiliar(stillwatch, ffmpeg):
    ffmpeg("-f", "lavfi", "-i", "color=black:s=320x180", "-frames:v", 1, "covered.png")
    (record,) = stillwatch.records("classify", "covered.png", "--model", "bay.model")
    assert record["label"] == "unknown"


def refeed(stillwatch, ffmpeg, model, method):
    folder = Path(method, "night" if method == "auto" else "parked")  # The published method cannot add a state.
    folder.mkdir(parents=True)
    ffmpeg("-i", "yard.mp4", "-vf", "fps=0.25" + (",negate" if method == "auto" else ""), folder / "%d.png")
    return stillwatch.records("refeed", method, "--model", model, "--method", method, "--quality", 1)[0]


@pytest.mark.parametrize(("model", "method"), SCENE_MODELS.items())
def test_a_scene_model_is_refed_with_all_its_examples(stillwatch, ffmpeg, model, method):
    report = refeed(stillwatch, ffmpeg, model, method)
    holds(report["earlier"], EXPECTED["examples"][model])
    records = stillwatch.records("classify", "yard.mp4", "--model", model, "--method", method, "--rate", 0.1)
    assert records[0]["probabilities"].keys() >= {"free", "parked", "passing"}
    if method == "auto":  # The published method may forget.
        assert [record["frame_label"] for record in records] == ["free", "parked"]


# Detectors


def test_a_student_takes_over_from_the_teacher_that_it_remembers(stillwatch):
    options = ("--end", 8, "--rate", 5, "--budget", 1, "--quality", 0.5)
    records = stillwatch.records("locate", "yard.mp4", "--detector", "yard.student", *options)
    assert labels_in(answered_by_student(records)) >= {"cart", "drum", "wedge"}


def test_a_student_brings_its_frames_to_the_next_fit(stillwatch, ffmpeg):
    ffmpeg("-stream_loop", 1, "-i", "yard.mp4", "-vf", "vflip", "-preset", "ultrafast", "later.mp4")

    def frames_fitted(*options):
        log = stillwatch.run("locate", "later.mp4", *TEACHER, "--budget", 1, "--quality", 1, *options).stderr
        return int(log.split("fitting a student to ")[1].split()[0])

    # A student on trial changes a little which of the new frames are kept.
    assert frames_fitted("--learned", "yard.student") - frames_fitted("--learn") == pytest.approx(20, abs=5)


def test_a_live_camera_finds_its_student_and_takes_it_out_of_the_models_folder(stillwatch, ffmpeg, state_folder):
    ffmpeg("-i", "yard.mp4", "-t", 6, "-q:v", 3, "%02d.jpg")
    jpegs = [path.read_bytes() for path in sorted(Path().glob("*.jpg"))]
    with WebServer(lambda handler: send_mjpeg(handler, itertools.cycle(jpegs))) as server:
        url = server.url("/video?channel=2")
        Path("models/learned").mkdir(parents=True)
        shutil.copy("yard.student", f"models/learned/{digest(url.encode())}.student")
        # At this quality the first score is logged, however good it is.
        command = (stillwatch.path, "locate", url, *TEACHER, "--budget", 1, "--quality", 1, "--models", "models")
        with Process(".", "locate", *command) as locate:
            eventually(lambda: "agrees with" in locate.log, 120)
    assert "fitting" not in locate.log.split("agrees with")[0]
    assert not Path("models/learned").exists()
    assert (state_folder / f"learned/{digest(url.encode())}.student").stat().st_mode & 0o077 == 0


def test_a_camera_of_the_service_finds_its_student_in_the_data_folder(stillwatch):
    Path("own/learned").mkdir(parents=True)
    shutil.copy("yard.student", "own/learned/yard.student")
    detector = toml(detector="teacher.onnx", detector_family="yolov10", labels="teacher.names", data="own")
    Path("own.toml").write_text(detector + camera(url="yard.mp4", budget=1))
    with Service(stillwatch.path, ".", "own.toml") as service:
        eventually(lambda: service.camera("yard")["agreement"], 120)
    assert "fitting" not in service.log.split("agrees with")[0]


def test_a_student_of_real_footage_takes_over(stillwatch, data):
    video, student = data / "boxes/highway/video.mp4", data / "highway-85d62d0.student"
    records = stillwatch.records("locate", video, "--start", 4, "--end", 10, "--detector", student)
    assert "car" in labels_in(answered_by_student(records))


def test_a_calibration_replaces_the_built_in_ranges(stillwatch):
    def objects(detector):
        options = ("--detector", detector, "--precision", "int8", "--confidence", 0.05)
        return stillwatch.records("locate", "clips/later/still.jpg", *options)[0]["objects"]

    calibrated, then = objects("yard.calibration"), EXPECTED["calibrated"]
    assert calibrated != objects("detr-resnet-50")
    # INT8 rounds differently on other CPUs.
    (same,) = [found for found in calibrated if found["label"] == then["label"]]
    assert same["box"] == pytest.approx(then["box"], abs=4)
    assert same["score"] == pytest.approx(then["score"], abs=0.15)


# The discovery folder


def groups_of(service):
    answer = service.get("/api/groups?tracks=100")
    for track in (track for group in answer["groups"] for track in group["tracks"]):
        track["thumbnail"] = digest(service.get(f"/api/tracks/{track['id']}/thumbnail.jpg"))
    return answer


def sizes_of(groups):
    return {group["id"]: (group["name"], group["tracks"]) for group in groups}


def test_every_group_name_track_and_picture_is_there(stillwatch):
    holds(stillwatch.records("name", "groups"), EXPECTED["listed"])
    with Service(stillwatch.path, ".", "yard.mp4", "--detector", "none", "--names", "groups", "--data", "new") as site:
        holds(groups_of(site), EXPECTED["groups"])


def test_known_footage_is_skipped_and_corrections_outlast_grouping_again(stillwatch):
    done = stillwatch.run("discover", "yard.mp4", "--detector", "none", "--output", "groups")
    assert "had already" in done.stderr
    assert sizes_of(stillwatch.records("name", "groups")) == sizes_of(EXPECTED["listed"])


def test_a_merge_can_be_undone(stillwatch):
    sizes = sizes_of(stillwatch.records("name", "groups", "4=wedge"))
    assert (sizes[1], sizes[4]) == (("cart", 4), ("wedge", 2))


@pytest.mark.parametrize("learned_again", [False, True])
def test_the_names_label_footage(stillwatch, learned_again):
    if learned_again:
        Path("groups/names.model").unlink()
    records = stillwatch.records("locate", "yard.mp4", "--end", 8, "--detector", "none", "--names", "groups")
    assert labels_in(records) - {None} == {"cart", 'Faß "blau"'}


def exported_views(stillwatch):
    # The folder knows its footage by its full path.
    replace_in("groups/groups.json", '"/tmp/yard/yard.mp4"', json.dumps(str(Path("yard.mp4").resolve())))
    stillwatch.run("discover", "--output", "groups", "--coco", "coco")
    views = []
    for path in Path("coco/annotations").iterdir():
        split = json.loads(path.read_text(encoding="utf-8"))
        names = {category["id"]: category["name"] for category in split["categories"]}
        views += [[box["track_id"], names[box["category_id"]], box["bbox"]] for box in split["annotations"]]
    return sorted(views)


def test_the_kept_views_make_the_same_data_set(stillwatch):
    holds(exported_views(stillwatch), EXPECTED["views"])


# Results folders


def results_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.jsonl")}


@pytest.mark.parametrize("name", RESULTS)
def test_a_results_folder_resumes(stillwatch, name):
    folder = Path("results", name)
    before = results_in(folder)
    assert len(before) == 2
    shutil.copy("clips/later/still.jpg", "clips/new.jpg")
    records = stillwatch.records(*RESULTS[name], "clips", "--output", folder)
    assert [record["input"] for record in records] == ["clips/new.jpg"]
    assert before.items() < results_in(folder).items()
    assert stillwatch.records(*RESULTS[name], "clips", "--output", folder) == []


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("locate", ("locate", "--detector", "none")),
        ("locate-options", ("locate", "--rate", 3, "--detector", "none", *MASKS)),
        ("locate-options", ("locate", "--rate", 2, "--detector", "none")),
        ("locate-names", ("locate", "--detector", "none")),
        ("classify", ("classify", "--model", "paper.model")),
        ("classify-options", ("classify", "--model", "paper.model", "--method", "paper", "--rate", 2)),
    ],
)
def test_results_of_other_options_are_neither_taken_for_done_nor_replaced(stillwatch, name, command):
    folder = Path("results", name)
    before = results_in(folder)
    assert "other options" in stillwatch.error(*command, "clips", "--output", folder, status=2)
    assert results_in(folder) == before


def test_a_spoilt_result_is_done_again(stillwatch):
    Path("results/locate-options/arrival.mp4.jsonl").write_text("")
    records = stillwatch.records(*RESULTS["locate-options"], "clips", "--output", "results/locate-options")
    assert {record["input"] for record in records} == {"clips/arrival.mp4"}


# The service's data folder


@pytest.fixture
def shown():
    """The added camera sends the last of these JPEGs."""
    return [(EXAMPLES / "clips/later/still.jpg").read_bytes()]


@pytest.fixture
def site(stillwatch, ffmpeg, shown):
    """The service, on the stored configuration and data folder."""

    def answer(handler):
        if handler.headers["Authorization"] == "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode():
            send_mjpeg(handler, iter(lambda: shown[-1], None))
        else:
            handler.reply(401, headers={"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": 0})

    # Nothing moves in the yard now, so no new tracks join the stored ones.
    parked = "trim=end_frame=1,tpad=stop=19:stop_mode=clone,noise=c0s=5:c0f=t"
    ffmpeg("-ss", 9, "-i", EXAMPLES / "yard.mp4", "-vf", parked, "-preset", "ultrafast", "yard.mp4")
    token = Path("stillwatch-data/token").read_text().strip()
    with WebServer(answer) as server:
        replace_in("stillwatch-data/cameras.json", "http://127.0.0.1:33835/video", server.url("/video"))
        with Service(stillwatch.path, ".", "site.toml", token=token) as service:
            yield service


def stored_events(site, query=""):
    events = site.get(f"/api/events?limit=1000&{query}")["events"]
    return [event for event in events if event["id"] <= len(EXPECTED["events"])]


def stored_counts(site):
    times = [event["time"] for event in EXPECTED["events"]]
    return site.get(f"/api/events/counts?interval=3600&by=kind&since={min(times) - 1}&until={max(times) + 1}")


def test_every_event_alarm_and_snapshot_is_there(site):
    events = stored_events(site)
    holds(events, EXPECTED["events"])
    assert [digest(site.get(event["snapshot"])) for event in events] == EXPECTED["snapshots"]
    assert eventually(site.announced)[0]["id"] > len(events)


def test_stored_events_are_filtered_and_counted(site):
    def ids(events):
        return [event["id"] for event in events]

    then = EXPECTED["events"]
    assert ids(stored_events(site, "alarm=true")) == ids(event for event in then if event["alarms"]) != []
    for key in "camera", "kind", "zone", "line", "direction", "state":
        for value in {event[key] for event in then if key in event}:
            assert ids(stored_events(site, f"{key}={quote(value)}")) == ids(e for e in then if e.get(key) == value)
    holds(stored_counts(site), EXPECTED["counts"])


def test_the_cameras_keep_their_layouts_password_and_scene_model(site):
    holds(site.get("/api/cameras"), EXPECTED["cameras"])
    site.wait_for(ADDED, "online")
    eventually(lambda: site.camera("yard")["scene"]["label"] == "parked")


def test_the_token_still_guards_the_site(site):
    site.get("/api/cameras")
    site.get("/api/cameras", headers={"Authorization": "Bearer another"}, status=401)


def test_the_tracks_that_the_service_gathered_keep_their_names(site):
    holds(groups_of(site), EXPECTED["gathered"])


def test_every_taught_state_frame_and_model_is_there(site):
    teaching = site.get(TEACHING)
    holds(teaching, EXPECTED["teaching"])
    assert {frame["id"] for frame in teaching["waiting"]} >= set(EXPECTED["waiting"])
    for frame, then in EXPECTED["frames"].items():
        assert colours(site.get(f"{TEACHING}/frames/{frame}/picture.jpg")) == pytest.approx(then, abs=3)


def test_the_taught_model_answers(site, shown):
    frames = {frame["state"]: frame["id"] for frame in EXPECTED["teaching"]["labelled"]}
    for state, frame in frames.items():
        shown.append(site.get(f"{TEACHING}/frames/{frame}/picture.jpg"))
        eventually(lambda state=state: site.camera(ADDED)["scene"]["label"] == state)


def test_teaching_goes_on_from_the_stored_frames_and_can_return_to_the_stored_model(site):
    then = EXPECTED["teaching"]["current"]
    site.ask("POST", f"{TEACHING}/train")
    holds(eventually(lambda: site.get(TEACHING)["candidate"], 120)["confusion"], then["confusion"])
    holds(site.ask("POST", f"{TEACHING}/switch")["previous"], then)
    holds(site.ask("POST", f"{TEACHING}/restore")["current"], then)
