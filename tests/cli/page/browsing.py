"""Drives the page in headless Chromium, by what a person sees on it."""

import os
import shutil
from pathlib import Path

from rig import eventually
from selenium import webdriver
from selenium.common.exceptions import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

NAME = '<b>Tor "3" & Café</b>'
TOKEN = "a-token-for-the-page-tests"
DESKTOP, PHONE = (1280, 860), (375, 740)

FIND = """
const [selector, text, within] = arguments;
const root = document.querySelector("dialog[open]") ?? document;
const says = (element) => element.getAttribute("aria-label") === text || element.textContent.includes(text);
return [...root.querySelectorAll(selector)].filter((element) =>
  element.checkVisibility() && !element.disabled && says(element) && (!within || element.closest(within)));
"""
COLOUR = """
const [image, x, y] = arguments;
const canvas = new OffscreenCanvas(100, 100).getContext("2d");
canvas.drawImage(image, 0, 0, 100, 100);
return [...canvas.getImageData(x * 100, y * 100, 1, 1).data];
"""


def start_chromium():
    """None where it is not installed. It can reach nothing but this machine."""
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        return None
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = ["headless", "disable-background-networking", "disable-component-update", "no-proxy-server", "lang=en-US"]
    flags += [
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "disable-gpu",
        "hide-scrollbars",
        "disable-dev-shm-usage",
    ]
    # Chromium does not start its sandbox for root, as which containers run the tests.
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Page:
    """Every step waits for what it needs."""

    def __init__(self, browser, service):
        self.browser, self.service = browser, service
        self.resize(DESKTOP)

    def resize(self, size, scheme="light"):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open(self, view=""):
        self.browser.get(f"http://127.0.0.1:{self.service.port}/#/{view}")

    def sign_in(self, token=TOKEN):
        self.type("[name=token]", token + Keys.ENTER)

    def all(self, selector, text="", within=""):
        """What is visible and enabled now. An open dialog hides the rest."""
        return self.browser.execute_script(FIND, selector, text, within)

    def find(self, selector, text="", within="", seconds=60):
        try:
            return eventually(lambda: self.all(selector, text, within), seconds)[0]
        except AssertionError:
            raise AssertionError(f"no {selector} with {text!r} in:\n{self.script('document.body.innerText')}") from None

    def gone(self, selector, text=""):
        eventually(lambda: not self.all(selector, text))

    def use(self, action, *wanted):
        """Tries again if the page draws the element anew, or moves it, just then."""

        def attempt():
            try:
                return [action(self.find(*wanted))]
            except (StaleElementReferenceException, ElementClickInterceptedException):
                return None

        return eventually(attempt, 60)[0]

    def click(self, text, within="", selector="button, a"):
        self.use(lambda element: element.click(), selector, text, within)

    def type(self, selector, text, within=""):
        self.use(lambda element: element.send_keys(Keys.CONTROL, "a", Keys.NULL, text), selector, "", within)

    def choose(self, name, text):
        self.use(lambda element: Select(element).select_by_visible_text(text), f"select[name={name}]", text)

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def pointer_at(self, x, y, actions=None):
        """Moves to a point of the picture that is drawn on, in fractions of it."""
        surface = self.find(".drawing")
        offset = round((x - 0.5) * surface.rect["width"]), round((y - 0.5) * surface.rect["height"])
        return (actions or ActionChains(self.browser, duration=0)).move_to_element_with_offset(surface, *offset)

    def draw(self, *points):
        for point in points:
            self.pointer_at(*point).click().perform()

    def colour(self, selector, x, y):
        """Red, green and blue at a point of an image."""
        return self.use(lambda image: self.browser.execute_script(COLOUR, image, x, y), selector)[:3]

    def script(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def look(self, name):
        """Checks the view on a phone and on a desktop. With $STILLWATCH_SCREENSHOTS, saves both in that folder."""
        folder = os.environ.get("STILLWATCH_SCREENSHOTS")
        for device, size, scheme in ("phone", PHONE, "dark"), ("desktop", DESKTOP, "light"):
            self.resize(size, scheme)
            if folder:
                self.script("document.querySelector('.loading')?.getAnimations()[0]?.finish()")
                self.browser.save_screenshot(Path(folder, f"{name}-{device}.png"))
            assert self.script("document.documentElement.scrollWidth") <= size[0], f"{name} is too wide for a {device}"
        assert not self.browser.find_elements(By.TAG_NAME, "b"), "a name has become markup"

    def script_errors(self):
        """Exceptions and breaches of the page's policy. A refused request is neither."""
        return [entry["message"] for entry in self.browser.get_log("browser") if entry["source"] != "network"]
