"""A lesson with its solutions taken out, and with nothing in sight that gives one away."""

import base64
import hashlib
import re
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from .blanks import is_set
from .lessons import has_tag, is_solution, read
from .writing import is_taken, write_new

LEFT_OUT = "*A part of the lesson is left out here, since it would give an answer away.*"
RUN_UNSEEN = """\
%%capture
# Run this all the same: later cells may need what it defines.
%run -i {file}"""
SPOILER_FILE = re.compile(r"%run -i (\.spoilers/\w+\.py)")
SPARE = "spare-copy"  # the key, in the metadata of the cell that runs a file, of that file's code


def unsolved(cells: list[NotebookNode]) -> tuple[list[NotebookNode], dict[str, str]]:
    """The cells that are left, and the hidden files from which they run the spoilers' code."""
    kept: list[NotebookNode] = []
    files = {}
    without_solutions = [cell for cell in cells if not is_solution(cell)]
    for is_spoiler, group in groupby(without_solutions, lambda cell: has_tag(cell, "spoiler")):
        passage = list(group)
        if not is_spoiler:
            kept += map(_without_verdict, passage)
            continue
        kept.append(_in_place_of(passage[0], new_markdown_cell(LEFT_OUT)))
        code_cells = [cell for cell in passage if cell.cell_type == "code"]
        if code_cells:
            code = "\n\n".join(cell.source for cell in code_cells)
            file = _file_for(code)
            files[file] = f"{code}\n"
            runner = new_code_cell(RUN_UNSEEN.format(file=file))
            runner.execution_count = code_cells[-1].execution_count
            runner.metadata.slideshow = {"slide_type": "skip"}
            runner.metadata[SPARE] = base64.b64encode(code.encode()).decode()
            kept.append(runner)
    return kept, files


def restore_spoilers(copy: Path) -> list[str]:
    """Write the hidden files that a student's notebook runs. Return those that are still lost."""
    named = SPOILER_FILE.findall(copy.read_text("utf-8", errors="replace"))
    lost = [file for file in named if not is_taken(copy.parent / file)]
    if lost:
        for code in _spare_copies(copy):
            write_new(copy.parent / _file_for(code), f"{code}\n")
    return [file for file in lost if not is_taken(copy.parent / file)]


def _spare_copies(copy: Path) -> list[str]:
    try:
        packed = [cell.metadata[SPARE] for cell in read(copy).cells if SPARE in cell.metadata]
        return [base64.b64decode(each).decode() for each in packed]
    except ValueError:  # a student's file may no longer be a notebook
        return []


def _file_for(code: str) -> str:
    """Named for its contents, so that copies of a lesson from different days keep their own."""
    return f".spoilers/{hashlib.sha256(code.encode()).hexdigest()[:10]}.py"


def _without_verdict(cell: NotebookNode) -> NotebookNode:
    """`check` shows the lines of an answer, and that output outlives the answer in the cell."""
    if is_set(cell) and re.search("[✓✗]", str(cell.outputs)):
        cell.outputs = []
    return cell


def _in_place_of(old: NotebookNode, new: NotebookNode) -> NotebookNode:
    if "slideshow" in old.metadata:
        new.metadata.slideshow = old.metadata.slideshow
    return new
