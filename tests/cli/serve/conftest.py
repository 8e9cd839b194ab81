"""Fixtures for the tests of `stillwatch serve`."""

import contextlib
import itertools

import pytest
from rig import Service, render


@pytest.fixture
def running():
    """running(part) keeps a part of the rig until the test ends."""
    with contextlib.ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def serve(stillwatch, tmp_path, running):
    """Starts the service with no detector. `config` is the text of site.toml."""
    numbers = itertools.count()

    def start(*arguments, config=None, detector="none", **options):
        if config is not None:
            (tmp_path / "site.toml").write_text(config)
            arguments = ("site.toml", *arguments)
        name = f"serve-{next(numbers)}"
        return running(Service(stillwatch.path, tmp_path, *arguments, "--detector", detector, name=name, **options))

    return start


@pytest.fixture(scope="session")
def passing(tmp_path_factory):
    """In each 4 seconds a thing crosses from left to right, from second 1 to second 3.6."""
    return render(tmp_path_factory.mktemp("clips") / "passing.mp4", 4, mover="x=(t-1)*140-40:y=80")


@pytest.fixture(scope="session")
def quiet(tmp_path_factory):
    return render(tmp_path_factory.mktemp("clips") / "quiet.mp4", 4)


@pytest.fixture(scope="session")
def jpegs(passing, ffmpeg):
    """The frames of `passing`."""
    ffmpeg("-i", passing, "-q:v", 4, passing.parent / "%03d.jpg")
    return [path.read_bytes() for path in sorted(passing.parent.glob("*.jpg"))]
