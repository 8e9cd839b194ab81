"""A made-up history of events, for the benchmarks of the API and the page."""

import contextlib
import itertools
import sqlite3
from pathlib import Path

DAY = 86400
KINDS = ["appeared", "left", "entered", "exited", "crossed"]
LABELS = ["person", "car", "truck", "unnamed"]


def fill(file: Path, count: int, now: float, cameras: int = 16, days: float = 29.9) -> None:
    """Fills an empty store. The first event is the only one of its series, and the hardest to find."""
    series = list(itertools.product([f"camera-{n}" for n in range(cameras)], KINDS, LABELS))
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        database.executescript("PRAGMA cache_size = -1000000; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        database.executemany("INSERT INTO series VALUES (NULL, ?, ?, ?, '', '', '', '', 0)", series)
        database.execute(
            """WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT :count),
            made AS (
              SELECT n, CAST(1000 * (:now - :seconds + :seconds * n / :count) AS INTEGER) AS milliseconds,
                iif(n = 0, 1, 2 + n * 48271 % 2147483647 % (:series - 1)) AS own FROM numbers)
            INSERT INTO events
            SELECT n + 1, own, milliseconds, 5, NULL, json_object(
              'id', n + 1, 'time', milliseconds / 1000.0, 'camera', camera, 'kind', kind,
              'box', json_array(612.0, 340.5, 88.0, 41.0), 'source', 'network', 'label', label, 'score', 0.9,
              'track', n, 'width', 1920, 'height', 1080, 'dwell', 5.0, 'alarms', json_array(), 'snapshot', NULL)
            FROM made CROSS JOIN series ON series.id = own""",
            {"count": count, "now": now, "seconds": float(days * DAY), "series": len(series)},
        )
