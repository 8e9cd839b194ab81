"""For tests that build other projects against Stillwatch."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def with_package(prefix):
    """Options for CMake, to find the package at `prefix` and the libraries of this environment."""
    return [f"-DCMAKE_PREFIX_PATH={prefix};{sys.prefix}", f"-DCMAKE_CXX_COMPILER={sys.prefix}/bin/c++"]
