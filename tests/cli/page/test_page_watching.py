"""Signing in, cameras, zones, history and cost."""

import csv
import io
import itertools
import re
import signal

import pytest
from browsing import NAME, TOKEN
from rig import PASSWORD, WebServer, camera, eventually, free_port, send_mjpeg, table
from selenium.webdriver import Keys

PICTURES = "performance.getEntriesByType('resource').filter((entry) => entry.name.includes('picture.jpg')).length"


def test_signing_in_empty_views_and_a_service_that_goes_away(visit, start):
    page = visit("", sign_in=False)
    page.sign_in("wrong")
    page.find("[role=alert]", "That is not the token")
    page.look("sign-in")
    page.sign_in()
    empties = {"Zones": "No cameras", "History": "No events", "Teach": "No cameras", "Names": "No groups"}
    for view, text in (empties | {"Cost": "No cameras", "Cameras": "No cameras"}).items():
        page.click(view, "nav")
        page.find("[aria-current]", view)
        page.find(".notice", text)
        page.look(f"empty-{view.lower()}")
    assert TOKEN not in page.script("JSON.stringify([localStorage, document.cookie, location])")
    loaded = page.script("performance.getEntriesByType('resource').map((entry) => new URL(entry.name).host)")
    assert set(loaded) == {f"127.0.0.1:{page.service.port}"}

    page.service.process.send_signal(signal.SIGSTOP)
    page.click("Names", "nav")
    page.find(".loading")
    page.look("loading")
    page.service.process.send_signal(signal.SIGCONT)
    page.find(".notice", "No groups")

    page.service.stop()
    page.find(".banner", "does not answer")
    page.click("History", "nav")
    page.find(".failed", "does not answer")
    page.look("failing")
    start(listen=f"127.0.0.1:{page.service.port}")
    page.gone(".banner")
    page.click("Try again")
    page.find(".notice", "No events")
    page.click("Sign out")
    page.find("[name=token]")


def test_the_page_needs_no_token_and_allows_nothing_from_elsewhere(start):
    service = start()
    with service.open("GET", "/", headers={"Authorization": ""}) as response:
        policy, tag, text = response.getheader("Content-Security-Policy"), response.getheader("ETag"), response.read()
    assert b"<title>Stillwatch</title>" in text
    assert set(re.findall(r" ([^;]+)", policy.replace("; ", ";"))) == {"'none'", "'self'", "'script'"}
    assert service.get("/", headers={"If-None-Match": tag}, status=304) == b""
    service.get("/tsconfig.json", status=404)


def test_adding_a_camera_shows_the_reason_or_the_picture(visit, cleanup, crossing, jpegs_of):
    frames = jpegs_of(crossing)
    mock = cleanup.enter_context(WebServer(lambda request: send_mjpeg(request, itertools.cycle(frames))))
    page = visit("cameras")
    page.click("Add a camera")
    page.type("[name=name]", NAME)
    page.type("[name=url]", "camera.mp4" + Keys.ENTER)
    page.find("[role=alert]", "must start with rtsp://")
    page.look("add-camera")
    page.type("[name=url]", f"rtsp://127.0.0.1:{free_port()}/stream" + Keys.ENTER)
    page.find(".cover", "refused")
    page.look("add-camera-failing")

    page.click("Change the address")
    page.type("[name=username]", "admin")
    page.type("[name=password]", PASSWORD)
    page.type("[name=url]", mock.url("/video") + Keys.ENTER)
    page.find(".picture.shown")
    page.click("Done")
    page.find(".tile h2", NAME)
    page.find(".tile .online")
    page.find(".tile .box")
    eventually(lambda: page.script("document.querySelector('.trail')?.points.length >= 3"))
    page.look("cameras")
    assert len(page.all(".tile")) == 1 and PASSWORD not in page.browser.page_source

    page.click("Cost", "nav")
    page.find("h2", NAME)
    page.find(".costs tr", "Decoding")
    eventually(lambda: re.search(r"[\d.]+ cores", page.script("document.body.innerText")))
    page.look("cost")
    page.script("performance.clearResourceTimings()")
    looks = page.service.camera(NAME)["looks"]
    eventually(lambda: page.service.camera(NAME)["looks"] > looks + 5)
    assert page.script(PICTURES) == 0, "pictures are encoded though nobody watches"

    page.click("Cameras", "nav")
    page.click("Remove")
    page.click("Remove", "dialog")
    page.find(".notice", "No cameras")


def test_drawing_by_pointer_and_by_keyboard(visit, tmp_path, crossing):
    config = camera(name=NAME, url=crossing, privacy=[0.9, 0, 0.1, 0.1])
    page = visit("zones", config)

    def saved(kind, holds):
        return eventually(lambda: (shapes := page.service.camera(NAME)["layout"][kind]) and holds(shapes[0]) and shapes)

    page.find(".picture.shown")
    page.click("Draw a zone")
    page.draw((0.1, 0.3), (0.4, 0.3), (0.4, 0.9), (0.1, 0.9), (0.1, 0.3))
    page.press(NAME, Keys.ENTER)
    (zone,) = saved("zones", lambda zone: zone["name"] == NAME)
    assert [*itertools.chain(*zone["points"])] == pytest.approx([0.1, 0.3, 0.4, 0.3, 0.4, 0.9, 0.1, 0.9], abs=0.01)
    page.pointer_at(0.45, 0.2, page.pointer_at(0.4, 0.3).click_and_hold()).release().perform()
    saved("zones", lambda zone: zone["points"][1] == pytest.approx([0.45, 0.2], abs=0.01))

    page.find("button", "Draw a line").send_keys(Keys.ENTER)
    page.press(Keys.ENTER)
    page.press("kerb", Keys.TAB, "in", Keys.TAB, "out", Keys.TAB)
    page.find(".corner").send_keys(Keys.RIGHT, Keys.RIGHT)
    line = {"name": "kerb", "points": [[0.52, 0.2], [0.5, 0.8]], "directions": ["in", "out"]}
    saved("lines", line.__eq__)
    page.type("[name=name]", NAME + Keys.ENTER)
    page.find(".toast.error", "another zone or line")
    page.find(".shapes button", "kerb")

    page.click("Draw a privacy mask")
    page.draw((0.6, 0.05), (0.85, 0.05), (0.85, 0.35), (0.6, 0.35))
    page.click("Done")
    saved("privacy", bool)
    eventually(lambda: max(page.colour(".picture img", 0.7, 0.2)) < 20 < min(page.colour(".picture img", 0.7, 0.9)))
    page.click("Wipe from stored pictures")
    page.click("Wipe", "dialog")
    page.find(".toast", "Wiped")
    assert page.service.get("/api/privacy/wipe")["checked"] > 0
    eventually(lambda: page.service.announced(kind="entered", zone=NAME))
    eventually(lambda: page.service.announced(kind="crossed", direction="in"))

    page.browser.refresh()
    page.click("kerb", ".shapes")
    page.look("zones")
    page.click("Delete kerb")
    eventually(lambda: not page.service.camera(NAME)["layout"]["lines"])
    page.click("Discard all changes")
    page.click("Discard", "dialog")
    page.gone(".shapes button", NAME)
    assert len(page.service.camera(NAME)["layout"]["fixed_privacy"]) == 1
    assert (tmp_path / "site.toml").read_text() == config


def test_history_filters_charts_pages_and_exports(visit, crossing):
    zone = table("[camera.zone]", name=NAME, points=[0.3, 0, 0.4, 1])
    others = "".join(camera(name=f"other {number}", url=crossing) for number in range(5))
    page = visit("cameras", camera(name=NAME, url=crossing) + zone + others)
    eventually(lambda: page.service.announced(kind="left", camera=NAME) and len(page.service.lines) > 24, 90)
    eventually(lambda: page.service.announced(kind="exited"))
    page.look("grid")
    page.click("History", "nav")
    page.find("[aria-label=Counts] .legend", "unnamed")
    page.find("[aria-label='Dwell time'] .plot span")
    eventually(lambda: len(page.all(".event")) == 24)
    page.look("history")
    page.click("Show older events")
    eventually(lambda: len(page.all(".event")) > 24)

    page.choose("camera", NAME)
    page.choose("label", "unnamed")
    page.choose("zone", NAME)
    page.browser.refresh()
    page.find("[aria-label=Counts]", "entered")
    page.find(".event", f"Something left {NAME} after")
    assert len(page.all(".event .what", NAME)) == len(page.all(".event"))
    link = page.find("a", "Export CSV")
    rows = list(
        csv.DictReader(io.StringIO(page.browser.execute_script("return (await fetch(arguments[0].href)).text()", link)))
    )
    # The video loops, so the export may have events that came after the list.
    assert len(rows) >= len(page.all(".event"))
    assert {(row["camera"], row["zone"]) for row in rows} == {(NAME, NAME)}
    page.click("", ".event")
    eventually(lambda: page.script("document.querySelector('dialog img').naturalWidth") == 320)
    page.look("snapshot")

    page.open("history?range=custom&from=2001-01-01T00:00&to=2001-01-02T00:00")
    page.find(".notice", "No events")
