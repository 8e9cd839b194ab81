"""Fixtures for the tests of the web page. They use the rig of the service's tests."""

import contextlib
import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "serve"))

from browsing import TOKEN, Page, start_chromium
from rig import Service, render


@pytest.fixture(scope="session")
def browser():
    chromium = start_chromium()
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Debian's chromium and chromium-driver")
    yield chromium
    chromium.quit()


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stillwatch, tmp_path, cleanup):
    """Starts the service with the token on and no detector. `config` is the text of site.toml."""

    def start(config="", listen="127.0.0.1:0"):
        (tmp_path / "site.toml").write_text(config)
        options = {"listen": listen, "token": TOKEN, "env": {"STILLWATCH_TOKEN": TOKEN}}
        return cleanup.enter_context(Service(stillwatch.path, tmp_path, "site.toml", "--detector", "none", **options))

    return start


@pytest.fixture
def visit(browser, start):
    """Starts the service, and signs in to a view of its page."""
    pages = []

    def visit(view, config="", sign_in=True):
        page = Page(browser, start(config))
        pages.append(page)
        page.open(view)
        if sign_in:
            page.sign_in()
        return page

    yield visit
    browser.get("about:blank")
    browser.execute_cdp_cmd("Network.clearBrowserCookies", {})
    assert [error for page in pages for error in page.script_errors()] == []


@pytest.fixture(scope="session")
def crossing(tmp_path_factory):
    """In each 4 seconds a thing crosses from left to right."""
    return render(tmp_path_factory.mktemp("clips") / "crossing.mp4", 4, mover="x=(t-1)*140-40:y=80")


@pytest.fixture
def jpegs_of(ffmpeg):
    def jpegs_of(clip):
        ffmpeg("-i", clip, "-q:v", 4, f"{clip}-%03d.jpg")
        return [path.read_bytes() for path in sorted(clip.parent.glob(f"{clip.name}-*.jpg"))]

    return jpegs_of
