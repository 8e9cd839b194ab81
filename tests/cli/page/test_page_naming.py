"""Naming what the cameras have gathered."""

from browsing import NAME
from rig import camera, eventually
from selenium.webdriver import Keys


def test_gather_move_merge_name_and_ignore(visit, start, crossing):
    config = "".join(camera(name=name, url=crossing) for name in (NAME, "second", "third"))
    page = visit("names", config)
    service = page.service

    def groups():
        return {group["id"]: group for group in service.get("/api/groups")["groups"]}

    page.click("Start gathering")
    page.find(".notice", "Gathering tracks")
    eventually(lambda: service.get("/api/groups")["total_tracks"] >= 3, 180)
    page.click("Stop gathering")
    page.find("button", "Start gathering")
    # A restart leaves no track on its way into the groups.
    service.stop()
    page.service = service = start(config, listen=f"127.0.0.1:{service.port}")
    page.browser.refresh()
    page.find(".group")
    eventually(lambda: page.script("document.querySelector('.group img').naturalWidth"))

    before = groups()
    stray = next(iter(before.values()))["tracks"][0]["id"]
    page.click(f"Move track {stray}")
    page.choose("into", "A group of its own")
    page.look("names-move")
    page.click("Move", "dialog")
    (own,) = eventually(lambda: groups().keys() - before.keys())
    assert [track["id"] for track in groups()[own]["tracks"]] == [stray]
    page.type("[name=name]", NAME + Keys.ENTER, f"[data-group='{own}']")
    page.find(".group h2", NAME)
    page.look("names")
    for group in sorted(groups().keys() - {own}):
        page.click("Merge", f"[data-group='{group}']")
        page.choose("into", f"{NAME} ({groups()[own]['size']})")
        page.click("Merge", "dialog")
        page.gone("dialog *")
        page.gone(f"[data-group='{group}']")
    assert [group["name"] for group in groups().values()] == [NAME]

    page.click("Cameras", "nav")
    page.find(".box .tag", NAME)
    page.click("Names", "nav")
    page.click("Ignore")
    page.find(".group h2", "Ignored")
    assert groups()[own]["name"] == "ignore"
    page.click("Stop ignoring")
    page.find(".group h2", f"Group {own}")
    service.ask("POST", "/api/groups/999/merge", {"into": own}, status=400)
    service.ask("PUT", f"/api/groups/{own}/name", {"name": "two\nlines"}, status=400)
    service.get("/api/tracks/999/thumbnail.jpg", status=404)
