"""Marking an assignment's own solutions, as nbgrader would, before anyone is given it."""

from copy import deepcopy
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from .lessons import has_tag, of_the_course
from .running import error_in, last_run, run
from .writing import template, write_new

UNKNOWN = (
    "If you renamed one of the course's exercises, give its first name too, as in "
    'check({name}, "first_name").'
)
WRONG = (
    "Mend the solution or the exercise. One of the course's own exercises keeps its symbols and "
    "its answer, whatever the lesson says: to change those, write an exercise of your own."
)


class Assignment(NamedTuple):
    lesson: Path
    sheet: NotebookNode
    files: dict[str, bytes]  # the data and modules that go with it


class FailedRehearsal(ValueError):
    def __init__(self, lesson: Path, reason: str) -> None:
        super().__init__(reason)
        self.lesson = lesson


def rehearse(assignments: list[Assignment]) -> None:
    """Raise `FailedRehearsal` unless each solution earns its points, with only its own files."""
    if not assignments:
        return
    # They share a kernel, since starting one and importing take longer than the marking.
    notebook = new_notebook()
    lesson_of_cell: list[Path] = []
    with TemporaryDirectory(ignore_cleanup_errors=True) as root:
        for number, assignment in enumerate(assignments):
            cells = _prepared(assignment, Path(root, str(number)))
            notebook.cells += cells
            lesson_of_cell += [assignment.lesson] * len(cells)
        try:
            run(notebook, Path(root), timeout_func=_seconds_allowed, force_raise_errors=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            index = last_run(notebook)
            reason = _reason(notebook.cells[index], error)
            raise FailedRehearsal(lesson_of_cell[index], reason) from None


def _prepared(assignment: Assignment, folder: Path) -> list[NotebookNode]:
    folder.mkdir()
    for name, content in assignment.files.items():
        write_new(folder / name, content)
    start = Template(template("rehearsal.txt")).substitute(folder=repr(str(folder)))
    code = [deepcopy(cell) for cell in assignment.sheet.cells if cell.cell_type == "code"]
    if assignment.lesson in of_the_course():
        # These train models, and would double the wait. The project's own tests run them.
        code = [cell for cell in code if not has_tag(cell, "slow")]
    return [new_code_cell(start), *code]


def _seconds_allowed(cell: NotebookNode) -> int:
    """As in the course's nbgrader_config.py."""
    return 600 if has_tag(cell, "slow") else 60


def _reason(cell: NotebookNode, error: Exception) -> str:
    role = cell.metadata.get("nbgrader", {})
    name = role.get("grade_id", "").removesuffix("-test")
    if role.get("grade"):
        what = f"The test of {name}"
    else:
        what = f"The code that begins\n    {cell.source.splitlines()[0]}\nwhich students get,"
    if isinstance(error, DeadKernelError):
        return f"{what} ended Python."
    if isinstance(error, CellTimeoutError):
        advice = 'Give an exercise that needs longer the tag "slow".'
        return f"{what} ran for over {_seconds_allowed(cell)} seconds. {advice}"
    raised = error_in(cell)
    if raised.ename == "_NoMarks":
        return f"The solution of {name} does not pass its own test:\n{raised.evalue}\n{WRONG}"
    if raised.evalue.startswith("Unknown exercise"):
        return f"{what} cannot find its exercise. {UNKNOWN.format(name=name)}"
    return f"{what} fails with {raised.ename}: {raised.evalue}"
