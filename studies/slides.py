"""Shows lessons as slides in real JupyterLab at 1280×720, and reports each slide that is at fault.

Usage: python studies/slides.py [--screenshots FOLDER] [LESSON...]   (default: all of them)
"""

import argparse
import sys
import tempfile
from pathlib import Path

from jupyter_lab import NO_NEWS, jupyter_lab

WIDTH, HEIGHT = 1280, 720
BUTTON = '[data-jp-item-name="deck"]'
SHOWN = ".jp-deck-mod-visible"
LONGEST_RUN_MS = 600_000

MEASURE = """async cells => {
    await Promise.all([...document.images].map(image => image.decode().catch(() => {})));
    const all = selector => cells
        .flatMap(cell => [...cell.querySelectorAll(selector)])
        .filter(node => node.checkVisibility() && !node.closest('mjx-assistive-mml'));
    const blocks = all('.cm-scroller, .jp-RenderedHTMLCommon, .jp-OutputArea-output');
    const code = all('.cm-line').map(line => line.textContent).join('\\n');
    const text = cells.map(cell => cell.innerText).join(' ').trim().replace(/\\s+/g, ' ');
    return {
        begins: text.slice(0, 60) || '(a picture)',
        bottom: Math.round(cells.at(-1).getBoundingClientRect().bottom),
        cut_off: Math.max(0, ...blocks.map(node => node.scrollWidth - node.clientWidth)),
        imports: /^(from \\S+ )?import /m.test(code),
        plotting: code.includes('plots.figure('),
        bad_maths: all('mjx-merror').length > 0,
        error: all('[data-mime-type="application/vnd.jupyter.stderr"]').length > 0,
    };
}"""


def start_show(lab):
    """Press Slides in a lesson that has not been run, and wait while it runs."""
    lab.page.click(BUTTON)
    wait_for_the_run(lab)


def wait_for_the_run(lab):
    lab.page.wait_for_selector(".drbm-running")
    lab.page.wait_for_selector(".drbm-running", state="detached", timeout=LONGEST_RUN_MS)


def each_slide(lab):
    """Step through a show from its first slide, and yield each one's number and cells."""
    total = int(lab.page.get_attribute(".jp-Deck", "data-slide").split("/")[1])
    for number in range(1, total + 1):
        lab.page.wait_for_selector(f'[data-slide="{number} / {total}"]')
        lab.page.wait_for_selector(f"{SHOWN}.jp-mod-active", state="attached")
        yield number, lab.page.locator(SHOWN)
        lab.page.keyboard.press("Space")


def faults(slide):
    found = {
        f"is {slide['bottom'] - HEIGHT} px too tall": slide["bottom"] > HEIGHT,
        f"is {slide['cut_off']} px too wide": slide["cut_off"] > 2,
        "shows imports (give them the slide type skip)": slide["imports"],
        "shows plotting code (tag it hide-input)": slide["plotting"],
        "has a formula that is not typeset": slide["bad_maths"],
        "shows an error or a warning": slide["error"],
    }
    return [fault for fault, is_so in found.items() if is_so]


def report(lab, lesson, screenshots=None):
    """A line for each slide of the running show that is at fault."""
    lines = []
    for number, cells in each_slide(lab):
        slide = cells.evaluate_all(MEASURE)
        if found := faults(slide):
            lines.append(f"{lesson}, slide {number} {' and '.join(found)}: {slide['begins']}")
        if screenshots:
            lab.page.screenshot(path=screenshots / f"{lesson}-{number:02}.png")
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lessons", nargs="*", metavar="LESSON", help="such as 04")
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER", help="save each slide there")
    arguments = parser.parse_args()
    all_fit = True
    with (
        tempfile.TemporaryDirectory() as home,
        jupyter_lab(Path(home), WIDTH, HEIGHT, settings=NO_NEWS) as lab,
    ):
        every = sorted(path.name[:2] for path in lab.folder.glob("*.ipynb"))
        for lesson in arguments.lessons or every:
            lab.open(lesson, run=False)
            start_show(lab)
            lines = report(lab, lesson, arguments.screenshots)
            print("\n".join(lines) or f"{lesson}: every slide fits", flush=True)
            all_fit &= not lines
            lab.page.keyboard.press("Escape")
    return 0 if all_fit else 1


if __name__ == "__main__":
    sys.exit(main())
