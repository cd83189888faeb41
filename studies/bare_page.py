"""A Chromium page that nothing listens in on, with the few methods of Playwright's that we need.

Playwright has every kernel message and every picture copied to two more processes. On two cores
that adds to each move of a slider, and no student's browser does it.
"""

import base64
import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

from jupyter_lab import QUIET, chromium
from websocket import create_connection


class BarePage:
    def __init__(self, address, seconds):
        self.socket = create_connection(address, timeout=seconds, suppress_origin=True)
        self.seconds = seconds

    def send(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while "id" not in (reply := json.loads(self.socket.recv())):
            pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            raise RuntimeError(reply)
        return reply["result"]

    def goto(self, url):
        self.send("Page.navigate", url=url)

    def evaluate(self, script, argument=None):
        script = script if argument is None else f"({script})({json.dumps(argument)})"
        reply = self.send(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        return reply["result"].get("value")

    def wait_for_function(self, script):
        wait_for(lambda: self.evaluate(script), self.seconds)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The browser was not ready after {seconds} s.")
        time.sleep(0.1)
    return result


@contextmanager
def bare_page(width, height, timeout):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [
            chromium(),
            *QUIET,
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--remote-debugging-port=0",
            f"--user-data-dir={profile}",
            "about:blank",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # or it refuses to start
        browser, seconds = subprocess.Popen(command, stderr=subprocess.DEVNULL), timeout / 1000
        try:
            file = Path(profile, "DevToolsActivePort")
            port, _ = wait_for(lambda: file.exists() and file.read_text().split(), seconds)
            tabs = f"http://127.0.0.1:{port}/json"
            [tab] = wait_for(
                lambda: [tab for tab in json.load(urlopen(tabs)) if tab["type"] == "page"], seconds
            )
            page = BarePage(tab["webSocketDebuggerUrl"], seconds)
            # JupyterLab has no current notebook in a window that lacks the focus.
            page.send("Emulation.setFocusEmulationEnabled", enabled=True)
            page.resize(width, height)
            yield page
        finally:
            browser.terminate()
            browser.wait()
