"""Times the web page's history in Chromium, until its events and charts are drawn, on a store of a million events."""

import importlib
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from serve_history import DAY, fill
from serve_rig import ROOT, parser_for, rig

sys.path.append(str(ROOT / "tests/cli/page"))
browsing: Any = importlib.import_module("browsing")


def seconds_to_show(page: Any, filters: str) -> float:
    page.open("cameras")
    page.find(".notice", "No cameras")
    started = time.perf_counter()
    page.open(f"history?{filters}")
    page.find(".event")
    page.gone(".loading")
    return time.perf_counter() - started


def main() -> None:
    program = parser_for(__doc__).parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as folder, browsing.start_chromium() as browser:
        command = program, folder, "--detector", "none"
        with rig.Service(*command):
            pass
        fill(Path(folder, "stillwatch-data/events.sqlite"), 1_000_000, time.time())
        with rig.Service(*command) as service:
            page = browsing.Page(browser, service)
            for filters in f"range={DAY}", f"range={30 * DAY}", f"range={30 * DAY}&camera=camera-3&label=truck":
                seconds = min(seconds_to_show(page, filters) for _ in range(3))
                print(json.dumps({"filters": filters, "seconds": round(seconds, 2)}))


if __name__ == "__main__":
    main()
