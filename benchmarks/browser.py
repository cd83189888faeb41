"""Time every lesson and explorer in real JupyterLab, and save a screenshot of each lesson.

Usage: python benchmarks/browser.py FOLDER [LESSON...]   (needs the test extra and Chromium)
"""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from jupyter_lab import jupyter_lab

# Timed inside the page, so that the automation's own delays are left out.
SLIDER_TO_PICTURE = """([explorer, key]) => new Promise(done => {
    const start = performance.now(), handle = explorer.querySelector(
        ".noUi-target:not([disabled]) .noUi-handle"
    );
    explorer.querySelector("img.drbm-picture").onload = () => done(performance.now() - start);
    for (const type of ["keydown", "keyup"]) handle.dispatchEvent(new KeyboardEvent(type, {key}));
    setTimeout(() => done(null), 3000);
})"""
CLICK_TO_PAUSED = """explorer => new Promise(done => {
    const start = performance.now(), status = explorer.querySelector(".drbm-status");
    explorer.querySelector(".drbm-pause").click();
    const stopped = () => /Paused|Finished/.test(status.textContent);
    setInterval(() => stopped() && done(performance.now() - start));
})"""


def main(folder: Path, lessons: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home, jupyter_lab(Path(home), height=720) as lab:
        for number in lessons or [f"{n:02}" for n in range(11)]:
            lab.open(number)
            print(f"lesson {number}: {lab.seconds:.1f} s")
            lab.explorer("explorer")
            for explorer in lab.page.locator(".drbm-explorer").all():
                explorer.scroll_into_view_if_needed()
                name, handle = (
                    explorer.get_attribute("class").split("drbm-")[-1],
                    explorer.element_handle(),
                )
                report = f"  {name.split()[0]}:"
                if explorer.locator(".noUi-handle").count():
                    keys = ["ArrowRight", "ArrowLeft"] * 3
                    times = [lab.page.evaluate(SLIDER_TO_PICTURE, [handle, key]) for key in keys]
                    report += f" slider {statistics.median(filter(None, times)):.0f} ms"
                if explorer.locator(".drbm-run").count():
                    explorer.locator(".drbm-run").click()
                    lab.page.wait_for_timeout(1200)
                    report += f" pause {lab.page.evaluate(CLICK_TO_PAUSED, handle):.0f} ms"
                print(report, flush=True)
            height = lab.page.evaluate(
                "document.querySelector('.jp-Notebook .jp-WindowedPanel-viewport').scrollHeight"
            )
            lab.page.set_viewport_size({"width": 1280, "height": height + 200})
            lab.page.locator(".jp-Notebook h1").first.scroll_into_view_if_needed()
            lab.page.wait_for_timeout(1000)
            lab.page.screenshot(path=folder / f"{number}.png")
            lab.page.set_viewport_size({"width": 1280, "height": 720})


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
