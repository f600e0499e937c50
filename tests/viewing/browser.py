"""Headless Chromium on the page of a watched flight, used as a person would use it."""

import os
import re
import shutil
import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

import viser
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from websockets.sync.client import connect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
MISSING = (
    None if CHROMIUM and DRIVER else "needs Chromium and its driver: apt install chromium chromium-driver"
)
DEADLINE_S = 120
# Without a graphics card, drawing as often as it can would take the browser every core.
_FEW_FRAMES = """
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 400);
window.cancelAnimationFrame = clearTimeout;
"""


def address_in(output):
    """The page's address, once the flight's output has given it."""
    printed = ""
    for line in output:
        printed += line
        if found := re.search(r"http://\S+", line):
            return found[0]
    raise AssertionError(printed)


def bare_tab(address):
    """The page's websocket without a browser. Unless it is read, it stalls as a frozen tab does."""
    own = socket.create_connection(("127.0.0.1", urlsplit(address).port))
    protocols = [f"viser-v{viser.__version__}"]
    url = address.replace("http", "ws")
    passive = {"max_queue": 1, "max_size": None, "ping_interval": None, "close_timeout": 0}
    return connect(url, sock=own, subprotocols=protocols, **passive)


@contextmanager
def chromium(width, height, scale=1.0):
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in (
        "--headless",
        "--enable-unsafe-swiftshader",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        size = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _FEW_FRAMES})
        yield Tab(driver)


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def until(self, condition):
        waiting = WebDriverWait(self.driver, DEADLINE_S, 0.2, [WebDriverException])
        return waiting.until(lambda _: condition())

    def text(self):
        return self.driver.execute_script("return document.body.innerText")

    def shows(self, pattern):
        """The first match in the page's text, once there is one."""
        try:
            return self.until(lambda: re.search(pattern, self.text()))
        except WebDriverException:
            raise AssertionError(f"no {pattern!r} in {self.text()!r}") from None

    def click(self, label):
        path = f"//*[self::button or @role='option' or @role='tab'][normalize-space()='{label}']"
        self.until(lambda: self._shown(path).click() or True)
        self._move_on()

    def choose(self, label, option):
        self.until(lambda: self._field(label).click() or True)
        self.click(option)

    def fill(self, label, text):
        self.until(lambda: self._field(label)).send_keys(Keys.CONTROL, "a", Keys.NULL, text)
        self._move_on()

    def dismiss_notifications(self):
        self.driver.execute_script("document.querySelectorAll('[role=alert] button').forEach(b => b.click())")
        self.until(lambda: not self.driver.find_elements(By.CSS_SELECTOR, "[role=alert]"))

    def _move_on(self):
        """Take the time that a hand takes: of two events within 50 ms, viser may drop the first."""
        self.driver.execute_async_script("setTimeout(arguments[0], 200)")

    def _field(self, label):
        return self._shown(f"//label[normalize-space()='{label}']/following::input[not(@type='hidden')][1]")

    def _shown(self, path):
        for element in self.driver.find_elements(By.XPATH, path):
            if element.is_displayed():
                return element
        raise WebDriverException(f"nothing shows at {path}")
