"""The HTTP API, and who may use it."""

import csv
import io
import json
import stat
from urllib.parse import quote

import pytest
from rig import AWKWARD_NAME, PASSWORD, WebServer, camera, eventually, grey_of, send_mjpeg, table, toml

LINE = {"name": "=gate'; DROP TABLE events", "points": [[0.5, 0], [0.5, 1]]}
ZONE = {"name": AWKWARD_NAME, "points": [[0.3, 0], [0.7, 0], [0.7, 1], [0.3, 1]]}


def messages_of(stream):
    while True:
        fields = dict(line.decode().rstrip("\n").split(": ", 1) for line in iter(stream.readline, b"\n"))
        if "data" in fields:
            yield fields.get("event"), fields.get("id"), json.loads(fields["data"])


def assert_fits(value, schema, schemas):
    """Checks types, required fields, and that no field is undescribed."""
    schema = schemas[schema["$ref"].split("/")[-1]] if "$ref" in schema else schema
    names = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}
    name = names.get(type(value), "null")
    assert name in schema["type"] or (name == "integer" and "number" in schema["type"]), (value, schema)
    assert value in schema.get("enum", [value])
    if isinstance(value, dict):
        assert set(schema.get("required", [])) <= set(value)
        for key, part in value.items():
            assert_fits(part, schema.get("additionalProperties") or schema["properties"][key], schemas)
    elif isinstance(value, list):
        for part in value:
            assert_fits(part, schema["items"], schemas)


def test_a_passing_thing_from_events_to_history(serve, passing):
    service = serve(
        config=camera(name=AWKWARD_NAME, url=passing)
        + table("[camera.zone]", **ZONE)
        + table("[camera.line]", **LINE)
        + table("[rule]", name="through", line=LINE["name"], direction="right")
    )
    with service.open("GET", "/api/stream?after=0&cameras=true") as stream:
        followed, seen = [], []
        for name, number, data in messages_of(stream):
            if name == "cameras":
                seen += data[0]["objects"]
                continue
            followed.append(data)
            assert int(number) == data["id"] == len(followed)
            if data["kind"] == "left":
                break
    story = [event for event in followed if event.get("track") == seen[0]["track"]]
    assert [event["kind"] for event in story] == ["appeared", "entered", "crossed", "exited", "left"]
    assert [event["alarms"] for event in story] == [[], [], ["through"], [], []]
    assert 0.4 <= story[3]["dwell"] <= 1.2
    assert all(service.get(event["snapshot"]).startswith(b"\xff\xd8") for event in followed)
    with service.open("GET", "/api/stream", headers={"Last-Event-ID": "2"}) as stream:
        assert next(messages_of(stream))[2] == followed[2]

    until = f"until={followed[-1]['time'] + 0.001}"
    paged, before = [], ""
    while before is not None:
        page = service.get(f"/api/events?limit=2&{until}&before={before}")
        paged, before = paged + page["events"], page["next"]
    assert paged[::-1][: len(followed)] == followed
    crossing = service.get(f"/api/events?line={quote(LINE['name'])}&alarm=true&camera={quote(AWKWARD_NAME)}")
    assert crossing["events"][-1] == story[2]
    assert service.get("/api/events?label=person")["events"] == []
    assert '"camera"' in service.get("/api/events?camra=x", status=400)["error"]
    rows = list(csv.DictReader(io.StringIO(service.get("/api/events.csv?kind=crossed").decode("utf-8-sig"))))
    assert (rows[-1]["camera"], rows[-1]["line"]) == (AWKWARD_NAME, "'" + LINE["name"])
    assert all(
        row.keys() - {"mean_dwell"} == {"start", "count", "kind"} for row in service.get("/api/events/counts?by=kind")
    )
    assert "camera" in service.get("/api/events/counts?by=camra", status=400)["error"]
    counts = service.get(f"/api/events/counts?kind=exited&until={story[3]['time'] + 0.5}")
    assert [(row["zone"], row["count"], row["mean_dwell"]) for row in counts] == [(AWKWARD_NAME, 1, story[3]["dwell"])]
    metrics = service.get("/metrics").decode()
    escaped = AWKWARD_NAME.replace('"', '\\"')
    assert f'stillwatch_camera_status{{camera="{escaped}",status="online"}} 1' in metrics
    assert f'stillwatch_stage_cpu_seconds_total{{camera="{escaped}",stage="decode"}}' in metrics

    description = service.get("/api/openapi.json")
    for path, methods in description["paths"].items():
        answer = methods.get("get", {}).get("responses", {}).get("200", {}).get("content", {}).get("application/json")
        if answer and path != "/api/openapi.json":
            value = service.get(path.replace("{camera}", quote(AWKWARD_NAME, safe="")))
            assert_fits(value, answer["schema"], description["components"]["schemas"])


def test_layouts_apply_at_once_and_outlast_a_restart(serve, tmp_path, passing):
    config = camera(url=passing, privacy=[0, 0, 0.2, 0.2])
    service = serve(config=config)
    looks = service.wait_for("passing", "online")["looks"]
    layout = {"lines": [LINE | {"directions": ["in", "out"]}], "privacy": [[0.1, 0.1, 0.3, 0.2]]}
    saved = service.ask("PUT", "/api/cameras/passing/layout", layout)
    picture = grey_of(service.get("/api/cameras/passing/picture.jpg?boxes=1"))
    (crossing, *_) = eventually(lambda: service.announced(kind="crossed", direction="in"))
    for pixels in picture, grey_of(service.get(crossing["snapshot"])):
        assert max(pixels[:19, :19].max(), pixels[11:29, 11:39].max()) < 20 < 80 < pixels[70:].mean()
    assert service.camera("passing")["looks"] > looks
    for wrong in {"zone": []}, {"zones": [{"name": "a", "points": [[0, 0], [640, 0], [0, 480]]}]}, [], {"masks": [[]]}:
        service.ask("PUT", "/api/cameras/passing/layout", wrong, status=400)
    service.stop()

    assert (tmp_path / "site.toml").read_text() == config
    service = serve("site.toml")
    assert service.get("/api/cameras/passing/layout") == saved
    assert service.ask("PUT", "/api/cameras/passing/layout", saved) == saved
    cleared = service.ask("DELETE", "/api/cameras/passing/layout")
    assert (cleared["lines"], cleared["privacy"], len(cleared["fixed_privacy"])) == ([], [], 1)


@pytest.mark.slow
def test_a_gathered_thumbnail_is_black_under_a_privacy_mask(serve, passing):
    service = serve(config=camera(url=passing, privacy=[0, 0.47, 1, 0.04]))  # A stripe across the thing's upper half.
    service.ask("PUT", "/api/groups/gathering", {"on": True}, status=204)
    (group, *_) = eventually(lambda: service.get("/api/groups")["groups"], 60)
    rows = grey_of(service.get(f"/api/tracks/{group['tracks'][0]['id']}/thumbnail.jpg")).max(axis=1)
    assert rows[10:50].min() < 20 < 80 < rows[50:90].min()


def test_cameras_are_added_by_url_and_removed(serve, running, tmp_path, jpegs, quiet):
    url = running(WebServer(lambda handler: send_mjpeg(handler, jpegs * 100))).url("/video", f"admin:{PASSWORD}@")
    service = serve(quiet)
    added = service.ask("POST", "/api/cameras", {"url": url, "name": AWKWARD_NAME}, status=201)
    assert PASSWORD not in added["url"]
    for wrong in (
        {"url": url, "name": AWKWARD_NAME},
        {"url": str(quiet)},
        {"url": f"file://{quiet}"},
        {"url": url, "password_env": "HOME"},
        {"url": url, "classes": ["unicorn"]},
    ):
        service.ask("POST", "/api/cameras", wrong, status=400)
    service.ask("DELETE", "/api/cameras/quiet", status=409)
    service.stop()

    assert stat.S_IMODE((tmp_path / "stillwatch-data/cameras.json").stat().st_mode) == 0o600
    service = serve(quiet)
    service.wait_for(AWKWARD_NAME, "online")
    service.ask("DELETE", f"/api/cameras/{added['id']}", status=204)
    assert [state["name"] for state in service.get("/api/cameras")] == ["quiet"]


def test_other_web_sites_and_oversized_requests_are_refused(serve, quiet):
    service = serve(quiet)
    own = f"127.0.0.1:{service.port}"
    service.ask("POST", "/api/reload", headers={"Origin": f"http://{own}", "Sec-Fetch-Site": "same-origin"})
    service.get("/api/cameras", headers={"Host": f"localhost:{service.port}"})
    for headers in (
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ):
        service.get("/api/cameras", headers=headers, status=403)
        service.ask("POST", "/api/reload", headers=headers, status=403)

    path, as_json = "/api/cameras/quiet/layout", {"Content-Type": "application/json"}
    service.ask("PUT", path, b"{}", {"Content-Type": "text/plain"}, status=415)
    service.ask("PUT", path, b"{", as_json, status=400)
    service.ask("PUT", path, b"[" * 100_000 + b"]" * 100_000, as_json, status=400)
    service.ask("PUT", path, b" " * 300_000, as_json, status=413)
    assert "more than 10000 keys" in service.ask("PUT", path, dict.fromkeys(range(10_001), 0), status=400)["error"]
    service.ask("PUT", path, {"zones": [{}] * 60_000}, status=400)
    service.get("/healthz", headers={"Cookie": "a" * 9000}, status=400)
    service.get("/healthz", headers={f"X-{n}": "a" for n in range(101)}, status=400)
    service.get("/" + "a" * 5000, status=414)
    service.ask("PATCH", path, {}, status=405)


def test_streams_are_limited_and_leave_room_for_requests(serve):
    service = serve()
    streams = [service.open("GET", "/api/stream") for _ in range(25)]
    assert [stream.status for stream in streams] == [200] * 24 + [503]
    assert service.get("/healthz")["status"] == "ok"
    for stream in streams[1:]:
        stream.close()
    eventually(lambda: service.open("GET", "/api/stream").status == 200)
    service.stop()


def test_a_token_is_made_when_others_can_reach_it_and_a_browser_trades_it_for_a_cookie(serve, tmp_path, quiet):
    service = serve(quiet, config=toml(hosts=["cameras.example"]))
    token_file = tmp_path / "stillwatch-data/token"
    token = token_file.read_text().strip()
    assert len(token) >= 32 and token not in service.log and stat.S_IMODE(token_file.stat().st_mode) == 0o600

    service.get("/healthz", headers={"Host": "cameras.example"})
    for path, methods in service.get("/api/openapi.json")["paths"].items():
        for method, operation in methods.items():
            if method != "parameters" and operation.get("security") != []:
                headers = {"Authorization": "Bearer wrong"}
                service.ask(method.upper(), path.format(camera="quiet", id=1), headers=headers, status=401)
    service.ask("POST", "/api/session", {"token": "wrong"}, status=401)
    cookie = service.open("POST", "/api/session", {"token": token}).getheader("Set-Cookie")
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and token not in cookie
    service.get("/api/cameras", headers={"Cookie": "other=1; " + cookie.split(";")[0]})
    service.stop()

    serve("site.toml", token=token).get("/metrics")


def test_a_port_or_a_data_folder_serves_one_service(serve, stillwatch, tmp_path):
    taken = f"127.0.0.1:{serve().port}"
    assert "already in use" in stillwatch.error("serve", "--listen", taken, "--detector", "none", cwd=tmp_path)
    assert "--data" in stillwatch.error("serve", "--listen", "127.0.0.1:0", "--detector", "none", cwd=tmp_path)
