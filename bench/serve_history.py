"""Times the API's queries on a store of a million events from sixteen cameras over thirty days."""

import contextlib
import itertools
import json
import random
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from serve_rig import parser_for, rig

DAY = 86400


def fill(file: Path, count: int, now: float) -> None:
    kinds = ["appeared", "left", "entered", "exited", "crossed"]
    series = list(itertools.product([f"camera-{n}" for n in range(16)], kinds, ["person", "car", "truck", "unnamed"]))
    chance = random.Random(1)

    def events() -> Iterator[tuple[int, int, float, str]]:
        for number in range(count):
            # The first event is the only one of its series, and the hardest to find.
            index = chance.randrange(1, len(series)) if number else 0
            moment = now - 29.9 * DAY * (1 - number / count)
            record = dict(zip(("camera", "kind", "label"), series[index], strict=True))
            rest = {"box": [612, 340.5, 88, 41], "score": 0.9, "track": number, "alarms": [], "snapshot": None}
            yield index + 1, int(moment * 1000), 5, json.dumps({"id": number + 1, "time": moment} | record | rest)

    with contextlib.closing(sqlite3.connect(file)) as database, database:
        database.execute("PRAGMA cache_size = -200000")
        database.executemany("INSERT INTO series VALUES (NULL, ?, ?, ?, '', '', '', '', 0)", series)
        database.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, NULL, ?)", events())


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--events", type=int, default=1_000_000, help="in the store")
    arguments = parser.parse_args()
    now = time.time()
    queries = {
        "newest page": "/api/events",
        "page from two weeks ago": f"/api/events?until={now - 14 * DAY}",
        "one camera and label": "/api/events?camera=camera-3&label=truck",
        "the one oldest event": "/api/events?camera=camera-0&kind=appeared&label=person",
        "facets": "/api/events/facets",
        "a day's crossings by the hour": f"/api/events/counts?kind=crossed&interval=3600&since={now - DAY}",
        "everything by the day": f"/api/events/counts?interval={DAY}",
        "one camera's CSV": "/api/events.csv?camera=camera-3",
    }
    with tempfile.TemporaryDirectory() as folder:
        command = arguments.program.resolve(), folder, "--detector", "none"
        with rig.Service(*command):
            pass
        fill(Path(folder, "stillwatch-data/events.sqlite"), arguments.events, now)
        with rig.Service(*command) as service:
            for name, path in queries.items():
                times = []
                for _ in range(3):
                    started = time.perf_counter()
                    with service.open("GET", path) as response:
                        size = len(response.read())
                    assert response.status == 200
                    times.append(time.perf_counter() - started)
                print(json.dumps({"query": name, "ms": round(1000 * min(times), 1), "bytes": size}))


if __name__ == "__main__":
    main()
