"""Rerunning a lesson in a fresh kernel, and saving it clean, so that nbval can check it."""

import re
import time
from datetime import datetime
from pathlib import Path

from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from .._files import write_atomically
from . import lessons
from .running import error_in, last_run, run

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
KERNEL = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
# What a run or an editor leaves in a cell's metadata, and what `clean` works out anew.
PASSING_STATE = ("execution", "collapsed", "scrolled", "trusted", "jupyter", "mystnb")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
MARKED_LINE = re.compile(r"^-*> *\d+ (.*)", re.MULTILINE)


def refresh(path: Path) -> str:
    """Rerun and save one lesson, and say how long it took. After an error the file is as it was."""
    before = path.read_bytes()
    notebook = lessons.read(path)
    started = time.monotonic()
    try:
        run(notebook, path.parent)
    except CellExecutionError:
        raise ValueError(f"{path.name} is left as it was. {_failure(notebook)}") from None
    except DeadKernelError:
        place = lessons.place_of(notebook.cells, last_run(notebook))
        raise ValueError(f"{path.name} is left as it was. {place}ended Python.") from None
    slowest = max(map(_seconds, notebook.cells), default=0)
    clean(notebook)
    if path.read_bytes() != before:
        raise ValueError(f"{path.name} was edited while it ran, so it is left as it is. Try again.")
    with write_atomically(path) as file:
        file.write(lessons.to_json(notebook).encode())
    return f"{path.name}: {time.monotonic() - started:.1f} s, slowest cell {slowest:.1f} s"


def clean(notebook: NotebookNode) -> None:
    """Keep each explorer's picture and drop its widget, which would open as "model not found"."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(KERNEL)
    for cell in notebook.cells:
        for key in PASSING_STATE:
            cell.metadata.pop(key, None)
        if cell.cell_type == "code" and lessons.has_tag(cell, "hide-input"):
            cell.metadata["jupyter"] = {"source_hidden": True}
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                cell.metadata["mystnb"] = {"image": {"alt": alt}}


def _seconds(cell: NotebookNode) -> float:
    stamps = cell.metadata.get("execution")
    if not stamps:
        return 0.0
    start = datetime.fromisoformat(stamps["iopub.status.busy"])
    end = datetime.fromisoformat(stamps["iopub.status.idle"])
    return (end - start).total_seconds()


def _failure(notebook: NotebookNode) -> str:
    index = last_run(notebook)
    error = error_in(notebook.cells[index])
    message = f"{lessons.place_of(notebook.cells, index)}failed"
    if line := MARKED_LINE.search(COLOUR_CODE.sub("", "\n".join(error.traceback))):
        message += f" at the line\n    {line[1].strip()}\n"
    else:
        message += " "
    if error.ename == "AssertionError" and not error.evalue:
        return (
            f"{message}That line checks a claim of the lesson's, which no longer holds. If your "
            "edit was meant to change it, change the line and the text beside it too."
        )
    return f"{message}with {error.ename}: {error.evalue}"
