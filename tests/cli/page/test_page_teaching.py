"""Teaching scene states."""

import itertools
import json

import pytest
from browsing import NAME
from rig import WebServer, camera, eventually, render, send_mjpeg
from selenium.webdriver import Keys

FRAME = ".shown [data-frame]"
BARS = "".join(f"drawbox={x}:50:10:90:red:fill," for x in range(105, 220, 20)) + "drawbox=100:85:120:20:red:fill"
LOOKS = {"open": "null", "closed": BARS, "chained": "drawbox=100:88:120:12:blue:fill"}


class Gate:
    """An MJPEG camera that shows what it is told to."""

    def __init__(self, frames):
        self.frames, self.look = frames, "open"

    def __call__(self, request):
        send_mjpeg(request, (self.frames[self.look][i] for i in itertools.cycle(range(10))))


@pytest.fixture
def gate(tmp_path, jpegs_of, cleanup):
    gate = Gate({look: jpegs_of(render(tmp_path / f"{look}.mp4", 1, filters=drawn)) for look, drawn in LOOKS.items()})
    # A picture that repeats each second could pass for a frozen one.
    gate.config = camera(name=NAME, url=cleanup.enter_context(WebServer(gate)).url("/video"), frozen_after=86400)
    return gate


def teaching_path(service):
    return f"/api/cameras/{service.camera(NAME)['id']}/teaching"


def look_in_view(page):
    """As a person would tell."""
    red, green, blue = page.colour(FRAME, 0.5, 0.52)
    return "closed" if red > green + 80 else "chained" if blue > green + 80 else "open"


def answer(page, act):
    frame = page.find(FRAME).get_attribute("data-frame")
    act()
    page.gone(f"[data-frame='{frame}']")


def test_from_nothing_to_a_model_a_correction_and_back(visit, gate, start):
    page = visit("teach", gate.config)
    service = page.service
    path = teaching_path(service)
    page.find(".picture.shown")
    page.click("Mark a region")
    page.draw((0.25, 0.2), (0.75, 0.2), (0.75, 0.85), (0.25, 0.85), (0.25, 0.2))
    page.type("[name=state]", "open" + Keys.ENTER)
    page.find("[role=alert]", "from 2 to 9 states")
    page.press(Keys.TAB, NAME)
    page.look("teach-set-up")
    page.click("Start gathering frames")

    page.find(FRAME)
    answer(page, lambda: page.press("2"))
    page.find("h3", "1 frame")
    page.press("z")
    page.gone("h3", "1 frame")
    labels = {"open": 0, "closed": 0}
    while min(labels.values()) < 4:
        gate.look = "open" if labels["open"] < 4 else "closed"
        look = look_in_view(page)
        answer(page, lambda look=look: page.press("1" if look == "open" else "2"))
        labels[look] += 1
    page.find("[aria-label=Model]", f"{sum(labels.values())} frames labelled")
    page.click("Train")
    page.find(".confusion", NAME, seconds=180)
    assert [cell.text for cell in page.all(".confusion .right")] == [str(labels["closed"]), str(labels["open"])]
    assert service.camera(NAME)["scene"] is None
    page.look("teach-trained")
    page.click("Switch to this model")
    page.find("[aria-label=Now] .scene", NAME)
    gate.look = "open"
    page.find("[aria-label=Now] .scene", "open")
    first = service.get(path)["current"]

    gate.look = "chained"
    page.find(".answer", "The model says")
    while look_in_view(page) != "chained" or not page.all(".answer", "The model says"):
        answer(page, lambda: page.press("s"))
    sureness = [frame["confidence"] for frame in service.get(path)["waiting"] if frame["answer"]]
    assert all(one <= later + 0.011 for one, later in itertools.pairwise(sureness))
    page.look("teach-correct")
    # A chained gate is new to the model, and may count as either state. The right one is that which it does not say.
    right = "open" if page.all(".answer", NAME) else NAME
    answer(page, lambda: page.click(right, "[aria-label='Label frames']"))
    page.find(".note", "has learned from your correction")
    assert service.get(path)["previous"] == first
    page.find("[aria-label=Now] .scene", right)
    page.click("Restore the previous model")
    eventually(lambda: service.get(path)["current"] == first)

    page.click("History", "nav")
    page.find("[aria-label='Scene state'] .legend", "open")
    page.look("history-states")
    labelled = [(frame["id"], frame["state"]) for frame in service.get(path)["labelled"]]
    service.kill()
    gate.look = "closed"
    service = start(gate.config)
    assert [(frame["id"], frame["state"]) for frame in service.get(path)["labelled"]] == labelled
    eventually(lambda: service.camera(NAME)["scene"]["label"] == NAME)
    service.ask("DELETE", path)
    eventually(lambda: service.camera(NAME)["scene"] is None)


def test_labels_follow_renamed_states_and_bad_requests_change_nothing(start, gate, tmp_path, ffmpeg):
    service = start(gate.config + "privacy = [0, 0, 0.5, 1]\n")
    path = teaching_path(service)
    for states in ["one"], ["a", "a"], ["a", "unknown"], ["a", " "], list("abcdefghij"):
        service.ask("PUT", path, {"states": states}, status=400)
    for region in [[0, 0], [2, 0], [0, 2]], [[0, 0], [1, 1]], [[0, 0], [0, 0], [0, 0]], "all":
        service.ask("PUT", path, {"states": ["a", "b"], "region": region}, status=400)
    service.ask("PUT", path, {"states": ["a", "b"]})
    frame = eventually(lambda: service.get(path)["waiting"])[0]["id"]
    service.ask("PUT", f"{path}/frames/{frame}", {"state": "a"})
    service.ask("PUT", f"{path}/frames/{frame}", {"state": "c"}, status=400)
    service.ask("POST", f"{path}/frames", {"state": "b"})
    for action, reason in ("train", "at least 3"), ("switch", "train a model first"), ("restore", "no previous"):
        assert reason in service.ask("POST", f"{path}/{action}", {}, status=400)["error"]
    renamed = service.ask("PUT", path, {"states": [NAME, "c"], "renamed": [{"from": "a", "to": NAME}]})
    assert [(one["id"], one["state"]) for one in renamed["labelled"]] == [(frame, NAME)]

    (folder,) = (tmp_path / "stillwatch-data/teaching").iterdir()
    service.stop()
    service = start(gate.config)
    (tmp_path / "frame.jpg").write_bytes(service.get(f"{path}/frames/{frame}/picture.jpg"))
    ffmpeg("-i", tmp_path / "frame.jpg", "-vf", "scale=10:1:flags=area,format=gray", "-f", "rawvideo", tmp_path / "row")
    row = (tmp_path / "row").read_bytes()
    assert max(row[:4]) < 20 < min(row[6:]), "the frame was stored with what the privacy mask hid"

    service.stop()
    (folder / "course.json").write_text(json.dumps({"version": 2}))
    service = start(gate.config)
    assert "newer Stillwatch" in service.get(path, status=500)["error"]
    service.wait_for(NAME, "online")
