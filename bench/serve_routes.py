"""Times every route of the API on a small and a large site, each against its floor.

A floor is the time that a bare socket takes to give the same answer, plus the work that no server could leave out, as
C libraries do it: writing the JSON, reading the rows, scaling and encoding the picture, or saving the file.
It needs `make build TARGET=discover_bench`, and 4 GB of disk for the large site.
"""

import contextlib
import http.client
import json
import os
import re
import socket
import sqlite3
import subprocess
import tempfile
import threading
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

from serve_history import DAY
from serve_rig import parser_for, rig
from serve_sites import SCALES, Scale, layout_of, start

CAMERA = "/api/cameras/camera-0"


def least_seconds(action: Callable[[], object], undo: Callable[[], object] = lambda: None) -> float:
    """Of three tries or more, up to half a second's worth."""
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 0.5 and len(times) < 50):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
        undo()
    return min(times)


def seconds_to_send(headers: list[tuple[str, str]], body: bytes) -> float:
    others = "".join(
        f"{name}: {value}\r\n" for name, value in headers if not re.match("Content-Len|Transfer|Conn", name)
    )
    answer = f"HTTP/1.1 200 OK\r\n{others}Content-Length: {len(body)}\r\n\r\n".encode() + body
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = http.client.HTTPConnection(*listener.getsockname())

        def repeat() -> None:
            with listener.accept()[0] as peer:
                while peer.recv(4096):
                    peer.sendall(answer)

        def ask() -> None:
            client.request("GET", "/")
            client.getresponse().read()

        threading.Thread(target=repeat).start()
        with contextlib.closing(client):
            return least_seconds(ask)


class Timer:
    def __init__(self, site: str, service: Any, folder: Path, only: str) -> None:
        self.site, self.service, self.folder, self.only = site, service, folder, only
        self.database = sqlite3.connect(f"file:{folder}/data/events.sqlite?mode=ro", uri=True)

    def route(self, request: str, floor: Callable[[], float] = float, body: Any = None, undo: Any = float) -> None:
        """`undo` prepares for the next try. With None, there is only one."""
        if not re.search(self.only, request):
            return
        method, path = request.split(" ")
        client = http.client.HTTPConnection("127.0.0.1", self.service.port)
        sent = b"" if body is None else json.dumps(body).encode()
        answer = b""
        headers: list[tuple[str, str]] = []

        def ask() -> None:
            nonlocal answer, headers
            client.request(
                method, path, None if method == "GET" else sent, {"Content-Type": "application/json"} if sent else {}
            )
            response = client.getresponse()
            assert response.status < 300, (request, response.read())
            if path.startswith("/api/stream"):
                answer = b""
                while answer.count(b"\n\n") < (1001 if "after" in path else 2):
                    answer += response.read1()
                client.close()
            else:
                answer = response.read()
            headers = response.getheaders()

        def after() -> None:
            undo()
            if path.startswith("/api/stream"):
                time.sleep(0.1)  # Only so many may be open.

        seconds = least_seconds(ask, after) if undo else timeit.timeit(ask, number=1)
        client.close()
        least = seconds_to_send(headers, answer) + floor()
        written = ("Content-Type", "application/json") in headers
        if written and not re.match(r"/api/(events(\?|$)|openapi)", path):  # Those are stored as JSON.
            value = json.loads(answer)
            least += least_seconds(lambda: json.dumps(value))
        times = {"ms": round(1000 * seconds, 2), "floor_ms": round(1000 * least, 2), "ratio": round(seconds / least, 1)}
        print(json.dumps({"site": self.site, "request": request, "bytes": len(answer)} | times), flush=True)

    def reading(self, *queries: str) -> Callable[[], float]:
        return lambda: least_seconds(lambda: [self.database.execute(query).fetchall() for query in queries])

    def saving(self, *files: str) -> Callable[[], float]:
        def save() -> None:
            for name in files:
                with open(self.folder / "floor.part", "wb", buffering=0) as file:
                    file.write((self.folder / name).read_bytes())
                    os.fsync(file.fileno())
                os.rename(self.folder / "floor.part", self.folder / "floor")

        return lambda: least_seconds(save)

    def parsing(self, file: str) -> Callable[[], float]:
        return lambda: least_seconds(lambda: json.loads((self.folder / file).read_bytes()))

    def encoding(self, side: int) -> Callable[[], float]:
        """FFmpeg's time to scale and encode the camera's frame, which it decodes once."""

        def seconds(frames: int) -> float:
            graph = f"loop={frames}:1,scale='min({side},iw)':-2:flags=area"
            command = [rig.tool("ffmpeg"), "-v", "error", "-i", self.folder / "17.jpg", "-filter_threads", "1"]
            command += ["-vf", graph, "-threads", "1", "-c:v", "mjpeg", "-q:v", "4", "-f", "null", "-"]
            return least_seconds(lambda: subprocess.run(command, check=True))

        return lambda: (seconds(100) - seconds(0)) / 100


def both(*floors: Callable[[], float]) -> Callable[[], float]:
    return lambda: sum(floor() for floor in floors)


def time_cameras(timer: Timer, scale: Scale) -> None:
    service, saving = timer.service, timer.saving("data/cameras.json")
    for path in ("/healthz", "/", "/api/openapi.json", "/api/status", "/api/cameras", CAMERA, CAMERA + "/layout"):
        timer.route(f"GET {path}")
    cameras = service.get("/api/cameras")
    timer.route("GET /api/stream?cameras=true", lambda: least_seconds(lambda: json.dumps(cameras)))
    samples = [line.rsplit(" ", 1) for line in service.get("/metrics").decode().splitlines()]
    timer.route("GET /metrics", lambda: least_seconds(lambda: "\n".join(f"{name} {0.1234}" for name, _ in samples)))
    for side, options in (640, ""), (1280, "&boxes=true"), (3840, ""):
        timer.route(f"GET {CAMERA}/picture.jpg?size={side}{options}", timer.encoding(side))
    timer.route("POST /api/session", body={"token": "any"})
    timer.route("DELETE /api/session")
    timer.route("POST /api/reload", lambda: least_seconds(lambda: json.loads(json.dumps(cameras))))
    timer.route(f"PUT {CAMERA}/layout", saving, layout_of(scale))
    timer.route(f"DELETE {CAMERA}/layout", saving)
    added = {"name": "added", "url": "rtsp://127.0.0.1:1/absent"}
    timer.route("POST /api/cameras", saving, added, lambda: service.ask("DELETE", "/api/cameras/added", status=204))
    service.ask("POST", "/api/cameras", added, status=201)
    timer.route(
        "DELETE /api/cameras/added", saving, undo=lambda: service.ask("POST", "/api/cameras", added, status=201)
    )


def time_events(timer: Timer, scale: Scale) -> None:
    now = int((timer.folder / "ready").stat().st_mtime)

    def rows(where: str = "1", since: int = 0) -> str:
        return f"FROM events WHERE series IN (SELECT id FROM series WHERE {where}) AND milliseconds >= {since}000"

    def page(count: int) -> Callable[[], float]:
        return timer.reading(f"SELECT group_concat(record) FROM events WHERE id <= {count}")

    timer.route("GET /api/events", page(100))
    timer.route("GET /api/events?limit=1000", page(1000))
    timer.route(f"GET /api/events?until={now - scale.days * DAY // 2}", page(100))
    timer.route("GET /api/events?kind=crossed", page(100))
    timer.route("GET /api/events?camera=camera-3&label=truck", page(100))
    timer.route("GET /api/events?camera=camera-0&kind=appeared&label=person", page(1))
    timer.route(f"GET /api/stream?after={scale.events - 1000}", page(1000))
    timer.route("GET /api/events/facets", timer.reading("SELECT group_concat(camera || kind || label) FROM series"))
    timer.route("GET " + timer.service.get("/api/events?kind=appeared&limit=1")["events"][0]["snapshot"], page(1))
    count = "SELECT count(*), avg(dwell) "
    for days, interval, by in (1, 3600, ""), (1, 3600, "&by=label"), (scale.days, 7 * DAY, ""), (90, DAY, "&by=label"):
        since = now - days * DAY
        floor = timer.reading(count + rows("kind = 'crossed'", since))
        timer.route(f"GET /api/events/counts?kind=crossed&interval={interval}&since={since}{by}", floor)
    timer.route(f"GET /api/events/counts?interval={1000 * DAY}", timer.reading(count + rows()))
    fields = "SELECT group_concat(json_extract(record, '$.time', '$.track', '$.label', '$.dwell', '$.alarms')) "
    timer.route("GET /api/events.csv?camera=camera-3", timer.reading(fields + rows("camera = 'camera-3'")))
    timer.route(f"GET /api/events.csv?since={now - DAY}", timer.reading(fields + rows("1", now - DAY)))


def time_teaching(timer: Timer, scale: Scale) -> None:
    service, path, course = timer.service, CAMERA + "/teaching", "data/teaching/camera-0/course.json"
    for number in range(scale.labelled_frames if re.search(timer.only, path) else 6):
        state = service.ask("POST", path + "/frames", {"state": ["empty", "full"][number % 2]})
    frame, saving = f"{path}/frames/{state['labelled'][0]['id']}", timer.saving(course)
    timer.route(f"GET {path}")
    timer.route(f"GET {frame}/picture.jpg?size=320", timer.encoding(320))
    timer.route(f"PUT {frame}", saving, {"state": "full"})
    timer.route(f"PUT {path}", saving, {"states": ["empty", "full"]})
    timer.route(f"POST {path}/frames", both(timer.encoding(1920), saving, saving), {"state": "full"})
    timer.route(f"DELETE {frame}", saving, undo=None)

    # Training goes on after its answer.
    timer.route(f"POST {path}/train", undo=None)
    if service.get(path)["job"]:
        rig.eventually(lambda: service.get(path)["job"]["outcome"], 600)
        model = f"data/teaching/camera-0/{next((timer.folder / course).parent.rglob('*.model')).name}"
        timer.route(f"POST {path}/switch", timer.saving(course, model), undo=None)
        timer.route(f"POST {path}/restore", timer.saving(course, model))
    timer.route(f"DELETE {path}", saving, undo=None)


def time_naming(timer: Timer, scale: Scale) -> None:
    groups = timer.service.get("/api/groups")["groups"]
    first, track, file = groups[0]["id"], groups[0]["tracks"][0]["id"], "names/groups.json"
    timer.route("GET /api/groups")
    timer.route(f"GET /api/tracks/{track}/thumbnail.jpg")
    timer.route("PUT /api/groups/gathering", body={"on": False})
    changing = both(timer.parsing(file), timer.saving(file, "names/index.html", "names/names.model"))
    timer.route(f"PUT /api/groups/{first}/name", changing, {"name": "cart"})
    timer.route(f"POST /api/tracks/{track}/move", changing, {"into": groups[1]["id"]})
    timer.route(f"POST /api/groups/{groups[2]['id']}/merge", changing, {"into": first}, undo=None)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sites", nargs="+", choices=SCALES, default=list(SCALES), help="which")
    parser.add_argument("--only", default="", help="a regular expression for the requests")
    parser.add_argument("--folder", type=Path, help="keeps the made-up sites for the next run")
    arguments = parser.parse_args()
    for site in arguments.sites:
        with contextlib.ExitStack() as stack:
            folder = (arguments.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve() / site
            service = start(stack, arguments.program.resolve(), folder, SCALES[site])
            print(json.dumps({"site": site, "objects": len(service.camera("camera-0")["objects"])}))
            for part in time_cameras, time_events, time_teaching, time_naming:
                part(Timer(site, service, folder, arguments.only), SCALES[site])


if __name__ == "__main__":
    main()
