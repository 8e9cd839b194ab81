"""What the service's benchmarks share: the tests' rig of cameras on loopback, and a process's use of the machine."""

import argparse
import importlib
import os
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests/cli/serve"))
rig: Any = importlib.import_module("rig")


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/stillwatch", help="the built program")
    return parser


def usage_of(pid: int) -> dict[str, float]:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    ticks = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
    return {
        "megabytes": round(int(status["VmRSS"].split()[0]) * 1024 / 1e6, 1),
        "peak_megabytes": round(int(status["VmHWM"].split()[0]) * 1024 / 1e6, 1),
        "threads": int(status["Threads"]),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "cpu_seconds": sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"),
    }
