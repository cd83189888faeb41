"""A real JupyterLab, started by `drbm-edu lab`, and a Chromium to look at it."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import nbformat

NO_NEWS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}
# A test can then find any cell's output, and its place, without scrolling to it.
SETTINGS = NO_NEWS | {"@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"}}
QUIET = ["--disable-background-networking", "--disable-component-update"]
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


def chromium():
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


class Lab:
    def __init__(self, page, address, token, folder):
        self.page, self.address, self.token, self.folder = page, address, token, folder

    def open(self, number, run=True):
        """Open a copy of a lesson. Its outputs are cleared, lest they satisfy a wait."""
        notebook = nbformat.read(next(self.folder.glob(f"{number}_*.ipynb")), as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "code" and run:
                cell.outputs, cell.execution_count = [], None
        self._open_new(notebook)
        if run:
            self.run_all()

    def open_cells(self, *sources):
        """Open a notebook of these code cells, and run it."""
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        self._open_new(nbformat.v4.new_notebook(cells=cells, metadata=kernel))
        self.run_all()

    def _open_new(self, notebook):
        self.name = f"{uuid4().hex[:6]}.ipynb"
        nbformat.write(notebook, self.folder / self.name)
        self.reopen()

    def reopen(self):
        """Shut the kernel down, and open the notebook as it was last saved."""
        self.page.evaluate(f"{KERNEL}?.shutdown()")
        place = f"workspaces/{uuid4().hex[:6]}/tree/{self.name}"
        self.page.goto(f"{self.address}/lab/{place}?token={self.token}")
        self.wait_until_idle()

    def run_cell(self, index):
        self.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {index}")
        self.command("notebook:run-cell")

    def rewrite_cell(self, index, source):
        """Replace a cell's code, and run it."""
        cell = f"jupyterapp.shell.currentWidget.content.widgets[{index}].model.sharedModel"
        self.page.evaluate(f"source => {cell}.setSource(source)", source)
        self.run_cell(index)

    def wait_until_idle(self):
        ready = f"{KERNEL}?.status === 'idle' && {KERNEL}.connectionStatus === 'connected'"
        self.page.wait_for_function(ready)

    def command(self, name, **arguments):
        self.page.evaluate(
            "([n, a]) => jupyterapp.commands.execute(n, a).then(() => 0)", [name, arguments]
        )

    def run_all(self):
        started = time.monotonic()
        self.command("notebook:run-all-cells")
        self.wait_until_idle()
        self.seconds = time.monotonic() - started

    def explorer(self, name):
        found = self.page.locator(f".drbm-{name}").first
        found.scroll_into_view_if_needed()
        return found

    @contextmanager
    def redrawing(self, explorer):
        """Wait, after the block, until the explorer shows another picture."""
        image = explorer.locator("img.drbm-picture").element_handle()
        before = image.get_attribute("src")
        yield
        changed = "([image, old]) => image.src !== old && image.complete && image.naturalWidth > 0"
        self.page.wait_for_function(changed, arg=[image, before])


@contextmanager
def playwright_page(width, height, timeout):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=QUIET)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(timeout)
        page.on("dialog", lambda dialog: dialog.accept())
        page.route(lambda url: "//127.0.0.1" not in url, lambda route: route.abort())
        yield page


def page_for(server, log, width, height, timeout, browser=playwright_page):
    """Wait for a Jupyter server, then open a Chromium page that can reach only this machine."""
    while "is running at" not in log.read_text():
        assert server.poll() is None, log.read_text()
        time.sleep(0.2)
    return browser(width, height, timeout)


@contextmanager
def jupyter_lab(
    home, width=1280, height=1000, tree=None, browser=playwright_page, settings=SETTINGS
):
    """`tree` is a checkout to run in place of the installed package."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], uuid4().hex
    for plugin, values in settings.items():
        path = home / "settings" / (plugin.replace(":", "/") + ".jupyterlab-settings")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    private = ["JUPYTERLAB_WORKSPACES_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"]
    environment = os.environ | {name: str(home / name) for name in private}
    environment |= {"PYTHONPATH": str(tree)} if tree else {}
    command = [
        Path(sys.executable).with_name("drbm-edu"),
        "lab",
        home / "lessons",
        "--no-browser",
        "--ip=127.0.0.1",
        *("--port", str(port)),
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        f"--LabApp.user_settings_dir={home / 'settings'}",
    ]
    with open(home / "server.log", "wb") as log:
        server = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
    try:
        with page_for(server, home / "server.log", width, height, 90_000, browser) as page:
            yield Lab(page, f"http://127.0.0.1:{port}", token, home / "lessons")
    finally:
        server.terminate()
        try:
            server.wait(10)
        except subprocess.TimeoutExpired:
            server.kill()
