"""Privacy masks and secrets."""

import shutil
import stat
from pathlib import Path

import pytest
from rig import PASSWORD, camera, eventually, grey_of, table, toml

RELEASED = Path(__file__).parents[1] / "released/0.1.0"
TOP = {"privacy": [[0, 0, 1, 0.5]]}


def is_black_on_top(jpeg):
    pixels = grey_of(jpeg)
    assert pixels[60:].mean() > 40
    return pixels[:45].max() < 20


@pytest.mark.parametrize("address_too", [False, True])
def test_a_mask_follows_a_renamed_camera(serve, tmp_path, quiet, passing, address_too):
    service = serve(config=camera(name="gate", url=quiet) + camera(name="other", url=passing))
    service.ask("PUT", "/api/cameras/gate/layout", TOP)
    service.stop()
    url = shutil.copy(quiet, tmp_path / "moved.mp4") if address_too else quiet
    service = serve(config=camera(name="Front gate", url=url) + camera(name="other", url=passing))
    for name, masked in ("Front gate", True), ("other", False):
        key = service.wait_for(name, "online")["id"]
        assert is_black_on_top(service.get(f"/api/cameras/{key}/picture.jpg")) == masked


def test_a_new_mask_hides_what_is_stored_and_can_be_wiped_from_the_files(serve, tmp_path, quiet):
    data = shutil.copytree(RELEASED / "stillwatch-data", tmp_path / "stillwatch-data")
    (data / "cameras.json").unlink()
    (data / "learned").mkdir()
    student = Path(shutil.copy(RELEASED / "yard.student", data / "learned"))
    service = serve(config=toml(max_days=36500) + camera(name="yard", url=quiet) + camera(name="Tor Süd", url=quiet))
    keys = [service.wait_for(name, "online")["id"] for name in ("yard", "Tor Süd")]
    track = service.get("/api/groups")["groups"][0]["tracks"][0]["id"]
    pictures = [
        service.get("/api/events?camera=yard")["events"][-1]["snapshot"],
        f"/api/tracks/{track}/thumbnail.jpg",
        f"/api/cameras/{keys[1]}/teaching/frames/2/picture.jpg",
    ]
    originals = [service.get(path) for path in pictures]

    def set_masks(masks):
        for key in keys:
            service.ask("PUT", f"/api/cameras/{key}/layout", {"privacy": masks})
        return [grey_of(service.get(path)).max() for path in pictures]

    assert max(set_masks([[0, 0, 1, 1]])) < 20 < min(set_masks([]))
    set_masks([[0, 0, 1, 1]])
    service.ask("POST", "/api/privacy/wipe", status=202)
    assert eventually(lambda: not (wipe := service.get("/api/privacy/wipe"))["running"] and wipe)["error"] is None
    assert max(set_masks([])) < 20
    assert student.read_bytes() != (RELEASED / "yard.student").read_bytes()
    files = [path for path in data.rglob("*") if path.is_file()]
    for jpeg in originals[:2]:
        assert not any(jpeg[-300:-200] in path.read_bytes() for path in files)
    with_pictures = [path for path in files if path.suffix in (".sqlite", ".frame", ".views", ".student", ".html")]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in with_pictures} == {0}


def test_no_picture_is_shown_or_stored_while_the_masks_cannot_be_read(serve, tmp_path, passing):
    config = camera(url=passing)
    service = serve(config=config)
    service.ask("PUT", "/api/cameras/passing/layout", TOP | {"zones": [{"name": "drawn", "points": [0, 0, 1, 1]}]})
    old = eventually(service.announced)[0]["snapshot"]
    service.stop()
    settings = tmp_path / "stillwatch-data/cameras.json"
    whole = settings.read_text()
    settings.write_text(whole[:-20])

    serve(config=config + table("[rule]", name="in", zone="drawn")).stop()
    service = serve("site.toml")
    assert eventually(lambda: service.announced(kind="appeared"))[0]["snapshot"] is None
    for path in old, "/api/cameras/passing/picture.jpg":
        service.get(path, status=503)
    (aside,) = settings.parent.glob("cameras.json.damaged-*")
    aside.write_text(whole)
    aside.rename(settings)
    service.ask("POST", "/api/reload")
    service.wait_for("passing", "online")
    assert is_black_on_top(service.get("/api/cameras/passing/picture.jpg"))


def test_the_process_title_and_the_api_show_no_secret(serve):
    service = serve(f"rtsp://admin:{PASSWORD}@127.0.0.1:1/a", "http://127.0.0.1:1/b?u=admin&p=hunter2")
    shown = Path(f"/proc/{service.process.pid}/cmdline").read_text() + str(service.get("/api/cameras")) + service.log
    assert "127.0.0.1:1/b" in shown and PASSWORD not in shown and "hunter2" not in shown


def test_a_token_is_taken_letter_for_letter(serve):
    service = serve(config=toml(token="a%41b"), token="a%41b")
    service.get("/api/cameras")
    service.get("/api/cameras", headers={"Authorization": "Bearer aAb"}, status=401)
