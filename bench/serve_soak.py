"""Runs the service for long while its cameras and its broker drop out and return, and shows whether it grows.

Each round takes one camera away for a few seconds, by ending or by stalling it, and uses the API as a page would.
Memory, threads and descriptors are read at the end of each round, when every camera is back.
"""

import contextlib
import itertools
import json
import signal
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from serve_rig import parser_for, rig, usage_of


def use_the_api(service: Any, name: str) -> None:
    with service.open("GET", "/api/stream?cameras=true") as stream:
        stream.readline()
    for path in f"/api/cameras/{name}/picture.jpg", "/api/events", "/api/events/counts", "/metrics":
        service.get(path)
    service.ask("PUT", f"/api/cameras/{name}/layout", {"lines": [{"name": "line", "points": [0.5, 0, 0.5, 1]}]})
    service.ask("POST", "/api/reload")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="how long")
    parser.add_argument("--cameras", type=int, default=4, help="each is 320x180 at 10 frames a second")
    parser.add_argument("--detector", default="none", help="as for serve")
    arguments = parser.parse_args()
    names = [f"camera-{number}" for number in range(arguments.cameras)]

    with contextlib.ExitStack() as stack:
        running = stack.enter_context
        folder = Path(running(tempfile.TemporaryDirectory()))
        video = rig.render(folder / "yard.mp4", 8, mover="x=(t-1)*140-40:y=80")
        server, broker = running(rig.RtspServer(folder)), running(rig.Broker(folder))
        web = running(rig.WebServer(lambda handler: handler.reply(204)))
        publishers = {name: running(server.publish(video, name)) for name in names}
        (folder / "site.toml").write_text(
            rig.toml(detector=arguments.detector, max_megabytes=2)
            + rig.table("mqtt", host="127.0.0.1", port=broker.port)
            + rig.table("[webhook]", url=web.url("/"))
            + "".join(rig.camera(name=name, url=server.url(name), timeout=3) for name in names)
        )
        service = running(rig.Service(arguments.program.resolve(), folder, "site.toml"))

        samples = []
        started = time.monotonic()
        for number, name in enumerate(itertools.cycle(names)):
            if time.monotonic() > started + 60 * arguments.minutes:
                break
            service.wait_for(name, "online", 60)
            publishers[name].process.send_signal(signal.SIGSTOP if number % 3 == 0 else signal.SIGKILL)
            service.wait_for(name, "offline", 60)
            publishers[name].kill()
            publishers[name] = running(server.publish(video, name))
            if number % 5 == 0:
                broker.kill()
                broker = running(rig.Broker(folder, broker.port))
            service.wait_for(name, "online", 60)
            use_the_api(service, name)
            time.sleep(8)
            samples.append(usage_of(service.process.pid))

        seconds = time.monotonic() - started
        fifths = [samples[i * len(samples) // 5 : (i + 1) * len(samples) // 5] for i in range(5)]
        result = {
            "minutes": round(seconds / 60, 1),
            "cameras": len(names),
            "outages": len(samples),
            "events": len(service.lines),
            "cores": round(samples[-1]["cpu_seconds"] / seconds, 3),
            "median_of_each_fifth": {
                key: [statistics.median_high(sample[key] for sample in fifth) for fifth in fifths if fifth]
                for key in ("megabytes", "threads", "descriptors")
            },
        }
        print(json.dumps(result))


if __name__ == "__main__":
    main()
