"""Fixtures for the tests that run the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ.get("STILLWATCH_PROGRAM", Path(__file__).parents[2] / "build/bin/stillwatch")).resolve()
FOOTAGE = ("boxes", "clips", "formats", "traffic-stills")


class Program:
    path = PROGRAM

    def run(self, *arguments, status=0, env=None, cwd=None):
        """Runs the program, and checks its exit status."""
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), cwd=cwd)
        assert done.returncode == status, done.stderr
        return done

    def records(self, *arguments, **options):
        """The JSON Lines that a successful run prints."""
        return [json.loads(line) for line in self.run(*arguments, **options).stdout.splitlines()]

    def error(self, *arguments, status=1, **options):
        """The one line that a failed run prints."""
        (line,) = self.run(*arguments, status=status, **options).stderr.splitlines()
        return line


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """Keeps the tests out of the user's own."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
    return Path(os.environ["XDG_STATE_HOME"], "stillwatch")


@pytest.fixture(scope="session")
def stillwatch():
    return Program()


@pytest.fixture(scope="session")
def ffmpeg():
    return lambda *arguments: subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


@pytest.fixture(scope="session")
def data():
    """The folder of labelled public footage."""
    if not os.environ.get("STILLWATCH_DATA"):
        pytest.skip("needs labelled footage: make test DATA=FOLDER")
    folder = Path(os.environ["STILLWATCH_DATA"])
    missing = [name for name in FOOTAGE if not any((folder / name).glob("*"))]
    if missing:
        pytest.fail(f"{folder} was named as the data folder, and has nothing in {', '.join(missing)}")
    return folder
