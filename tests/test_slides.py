"""A slide show in real JupyterLab, at 1280×720 and with no network."""

from importlib.util import find_spec

import nbformat
import pytest
from helpers import skip_or_fail
from jupyter_lab import chromium, jupyter_lab
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

pytestmark = pytest.mark.slow

SETUP = """\
from drbm_edu import DRBM, datasets, widgets

runs = globals().get("runs", 0) + 1
digits = datasets.load("mnist-5k")
model = DRBM(5, max_epochs=1, random_state=0).fit(digits.X_train[::9], digits.y_train[::9])"""
LONG = "\n\n".join(f"Line {number} of the solution." for number in range(1, 31))
CELLS = [
    ("slide", new_markdown_cell("# A lesson\n\n$$\\sum_h e^h$$")),
    ("skip", new_code_cell(SETUP)),
    ("slide", new_markdown_cell("How often has the skipped cell run?")),
    ("-", new_code_cell("print('runs:', runs)")),
    ("-", new_markdown_cell(f"<details><summary>Solution</summary>\n\n{LONG}\n\n</details>")),
    ("subslide", new_code_cell("widgets.Playground()")),
    ("slide", new_code_cell("widgets.DrawingPad(model)")),
]
BUTTON = '[data-jp-item-name="deck"]'


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    if not (chromium() and find_spec("playwright") and find_spec("jupyterlab_slideshow")):
        skip_or_fail("needs jupyterlab-slideshow, Playwright, and Chromium")
    for slide_type, cell in CELLS:
        cell.metadata.slideshow = {"slide_type": slide_type}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = new_notebook(cells=[cell for _, cell in CELLS], metadata=kernel)
    with jupyter_lab(tmp_path_factory.mktemp("slides"), 1280, 720) as lab:
        nbformat.write(notebook, lab.folder / "99_talk.ipynb")
        lab.open("99", run=False)
        lab.page.click(BUTTON)
        lab.page.wait_for_selector(".drbm-running")
        lab.page.wait_for_selector(".drbm-running", state="detached")
        yield lab


def go_to(show, number):
    """Press the keys of a presenter's clicker, and return the cells on the screen."""
    for key in ["PageUp"] * 3 + ["PageDown"] * (number - 1):
        show.page.keyboard.press(key)
    show.page.wait_for_selector(f'[data-slide="{number} / 4"]')
    return show.page.locator(".jp-deck-mod-visible")


def test_mathematics_is_typeset_and_imports_are_skipped(show):
    slide = go_to(show, 1)
    slide.locator("mjx-container").first.wait_for()
    assert slide.count() == 1


def test_a_slide_runs_and_a_second_show_keeps_the_kernels_state(show):
    show.page.keyboard.press("Escape")
    show.page.click(BUTTON)
    show.page.wait_for_selector(".jp-Deck .jp-deck-mod-visible")
    slide = go_to(show, 2)
    show.page.keyboard.press("Control+Enter")
    slide.get_by_text("[5]:").wait_for(state="attached")  # the lesson has four cells of code
    assert slide.locator(".jp-OutputArea-output").inner_text().strip() == "runs: 1"


def test_a_long_solution_scrolls(show):
    slide = go_to(show, 2)
    slide.get_by_text("Solution", exact=True).click()
    show.page.mouse.wheel(0, 5000)
    last = slide.get_by_text("Line 30 of").last.element_handle()
    show.page.wait_for_function("line => line.getBoundingClientRect().bottom < 720", arg=last)
    assert go_to(show, 2).first.bounding_box()["y"] >= 0


def test_sliders_and_run_are_live(show):
    explorer = go_to(show, 3).locator(".drbm-explorer")
    with show.redrawing(explorer):
        explorer.locator(".widget-slider", has_text="seed").get_by_role("slider").press(
            "ArrowRight"
        )
    with show.redrawing(explorer):
        explorer.get_by_role("button", name="Run", exact=True).click()
    explorer.get_by_role("button", name="Pause").click()
    assert show.page.get_attribute(".jp-Deck", "data-slide") == "3 / 4"


def test_the_pad_takes_a_stroke(show):
    explorer = go_to(show, 4).locator(".drbm-explorer")
    with show.redrawing(explorer):
        pad = explorer.locator("canvas")
        pad.drag_to(pad, source_position={"x": 40, "y": 30}, target_position={"x": 90, "y": 140})
