"""Time the lessons and their explorers in real JupyterLab, and store the result in browser.json.

It needs the test extra, Chromium and an idle machine. Each figure is saved as soon as it is
measured, and what is not timed keeps its stored figure.
"""

import argparse
import json
import os
import platform
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median

from bare_page import bare_page
from jupyter_lab import NO_NEWS, Lab, jupyter_lab

ROOT = Path(__file__).resolve().parents[1]
STORED = Path(__file__).with_suffix(".json")
WIDTH, HEIGHT = 1280, 720
PART_HEIGHT = 4000
SLIDERS, MOVES = 2, 4  # for each explorer, and for each slider
# JupyterLab draws distant cells only when it has time, so these are read from the notebook's model.
OUTPUTS = """jupyterapp.shell.currentWidget.content.widgets.flatMap((cell, index) =>
    (cell.model.outputs?.toJSON() ?? []).map(output =>
        [index, output.output_type, output.metadata?.drbm_edu?.explorer ?? null]))"""
SCROLL_TO = """async ([cell, selector]) => {
    const sleep = ms => new Promise(done => setTimeout(done, ms));
    await jupyterapp.shell.currentWidget.content.scrollToItem(cell);
    while (!document.querySelector(`${selector} img`)?.naturalWidth) await sleep(100);
    const explorer = document.querySelector(selector);
    // A cell gets its true height only when it comes into view, which moves those below it.
    for (let times = 0; times < 3; times++) {
        explorer.scrollIntoView();
        await sleep(300);
    }
    return explorer.offsetHeight;
}"""
# Timed inside the page, so that the automation's own delays are left out.
SLIDER_TO_PICTURE = """async ([selector, sliders, moves]) => {
    const explorer = document.querySelector(selector);
    const image = explorer.querySelector("img.drbm-picture");
    const status = explorer.querySelector(".drbm-status");
    const step = explorer.querySelector("button.drbm-step");
    const sleep = ms => new Promise(done => setTimeout(done, ms));
    // The time until a new picture has loaded or, if the picture stays the same, a new status.
    async function answer(act) {
        let pictured, said;
        image.onload = () => pictured ??= performance.now();
        const watcher = new MutationObserver(() => said ??= performance.now());
        watcher.observe(status, {subtree: true, childList: true});
        const start = performance.now();
        act();
        const isLate = () => performance.now() > (said ? said + 150 : start + 3000);
        while (!pictured && !isLate()) await sleep(5);
        watcher.disconnect();
        await sleep(60);
        return (pictured ?? said) - start;
    }
    // Each kind of control, with how to move it to the next position and then back.
    const kinds = {
        ".noUi-target:not([disabled]) .noUi-handle": handle => {
            const isAtTop = handle.ariaValueNow === handle.ariaValueMax;
            return isBack => {
                const key = isBack == isAtTop ? "ArrowRight" : "ArrowLeft";
                for (const type of ["keydown", "keyup"])
                    handle.dispatchEvent(new KeyboardEvent(type, {key}));
            };
        },
        "input[type=checkbox]": box => () => box.click(),
        "select": menu => isBack => {
            const next = menu.selectedIndex + (isBack ? -1 : 1);
            menu.selectedIndex = (next + menu.length) % menu.length;
            menu.dispatchEvent(new Event("change", {bubbles: true}));
        },
    };
    const kind = Object.keys(kinds).find(each => explorer.querySelector(each)), times = {};
    for (const control of [...explorer.querySelectorAll(kind)].slice(0, sliders)) {
        const classes = control.closest(".drbm-controls > *").className;
        const name = classes.match(/drbm-(?!ladder)(\\w+)/)[1], move = kinds[kind](control);
        for (let count = 0; count < moves; count++) {
            // Untrained models all look alike, so give the move something to undo.
            if (step) await answer(() => step.click());
            const time = await answer(() => move(count % 2 == 1));
            if (time) (times[name] ??= []).push(time);
        }
    }
    return times;
}"""
RUN_AND_PAUSE = """async ([selector, seconds]) => {
    const explorer = document.querySelector(selector);
    const status = explorer.querySelector(".drbm-status"), frames = [];
    const sleep = ms => new Promise(done => setTimeout(done, ms));
    const says = words => words.test(status.textContent);
    explorer.querySelector("img.drbm-picture").onload = () => frames.push(performance.now());
    explorer.querySelector(".drbm-run").click();
    while (!says(/Running|Finished|Failed/)) await sleep(5);
    await sleep(1000 * seconds);
    const rate = 1000 * (frames.length - 1) / (frames.at(-1) - frames[0]);
    const wasRunning = says(/Running/), start = performance.now();
    explorer.querySelector(".drbm-pause").click();
    while (says(/Running/)) await sleep(1);
    return [rate || 0, wasRunning ? performance.now() - start : null];
}"""


def time_explorer(lab: Lab, name: str, cell: int) -> dict:
    explorer, page = f".drbm-{name}", lab.page
    height = page.evaluate(SCROLL_TO, [cell, explorer])
    times = page.evaluate(SLIDER_TO_PICTURE, [explorer, SLIDERS, MOVES])
    sliders = {slider: round(median(each)) for slider, each in times.items()}
    result = {
        "slider_ms": round(median(sliders.values())),
        "slowest_ms": round(max(map(max, times.values()))),
        "each_slider_ms": sliders,
        "height_px": height,
    }
    if page.evaluate(f"!!document.querySelector('{explorer} .drbm-run')"):
        seconds = 2.5 if name == "Playground" else 0.5
        rate, pause = page.evaluate(RUN_AND_PAUSE, [explorer, seconds])
        if pause is not None:
            result["pause_ms"] = round(pause)
        if name == "Playground":
            result["frames_a_second"] = round(rate, 1)
    return result


def screenshots(lab: Lab, folder: Path, number: str) -> None:
    """The whole lesson, in parts, since Chromium leaves a very tall page blank."""
    page = "document.querySelector('.jp-Notebook .jp-WindowedPanel-outer')"
    lab.page.resize(WIDTH, PART_HEIGHT)
    for part in count():
        top = part * (PART_HEIGHT - 200)  # the toolbars cover some
        # Cells are drawn, and get their true heights, as they come into view.
        if top >= lab.page.evaluate(f"{page}.scrollHeight"):
            break
        lab.page.evaluate(f"{page}.scrollTop = {top}")
        time.sleep(2)
        lab.page.screenshot(folder / f"{number}_{part + 1}.png")
    lab.page.resize(WIDTH, HEIGHT)


@contextmanager
def new_lab() -> Iterator[Lab]:
    with (
        tempfile.TemporaryDirectory() as home,
        jupyter_lab(Path(home), WIDTH, HEIGHT, ROOT, bare_page, settings=NO_NEWS) as lab,
    ):
        yield lab


def options() -> argparse.Namespace:
    lessons = sorted(path.name[:2] for path in (ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb"))
    parser = argparse.ArgumentParser(description=__doc__)
    add, some = parser.add_argument, {"nargs": "*", "choices": lessons, "metavar": "NN"}
    add("--lessons", **some, help="time only Run All Cells, in all lessons or those named")
    add("--explorers", **some, help="time that, and then the lesson's explorers (the default)")
    add("--screenshots", type=Path, metavar="FOLDER", help="save each lesson and explorer as PNGs")
    add("--output", type=Path, default=STORED, help="default: studies/browser.json")
    given = parser.parse_args()
    if given.lessons is None and given.explorers is None:
        given.explorers = []
    given.lessons = [] if given.lessons is None else given.lessons or lessons
    given.explorers = [] if given.explorers is None else given.explorers or lessons
    return given


def main() -> None:
    given = options()
    if given.screenshots:
        given.screenshots.mkdir(parents=True, exist_ok=True)
    results = json.loads((given.output if given.output.exists() else STORED).read_text("utf-8"))
    results["machine"] = f"{platform.machine()}, {os.cpu_count()} cores"

    def save(table: str, name: str, result: object) -> None:
        print(f"  {name}: {result}", flush=True)
        results[table][name] = result
        # By lesson, and within one in the order in which its explorers were first timed.
        results[table] = dict(sorted(results[table].items(), key=lambda item: item[0][:2]))
        given.output.write_text(json.dumps(results, indent=1) + "\n", "utf-8")

    broken = []
    with new_lab() as lab:
        for number in sorted({*given.lessons, *given.explorers}):
            lab.open(number)
            if given.screenshots:
                screenshots(lab, given.screenshots, number)
            outputs = lab.page.evaluate(OUTPUTS)
            if any(kind == "error" for _, kind, _ in outputs):
                broken.append(number)
                continue
            save("lesson_seconds", number, round(lab.seconds, 1))
            # Of two explorers of one name in a lesson, the first is timed.
            cells = {name: cell for cell, _, name in reversed(outputs) if name}
            for name in sorted(cells, key=cells.get) if number in given.explorers else []:
                save("explorers", f"{number} {name}", time_explorer(lab, name, cells[name]))
                if given.screenshots:
                    lab.page.screenshot(given.screenshots / f"{number}_{name}.png")
    if broken:
        raise SystemExit(f"These lessons showed an error, and were not timed: {', '.join(broken)}.")


if __name__ == "__main__":
    main()
