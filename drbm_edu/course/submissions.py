"""Mending what students hand in. The course's nbgrader_config.py calls these before marking."""

import logging
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from .lessons import has_tag
from .problem_files import OWN_TEXT, Places

log = logging.getLogger(__name__)
# nbgrader ends an endless loop with an interrupt. If one of these clauses swallowed it, the later
# answers would never run. Raising it again from a trace function works too, but is far less plain.
SWALLOWS = re.compile(r"(?m)^([ \t]*)except\b(?= *:| .*\b(BaseException|KeyboardInterrupt)\b)")
DELETED = "**The answer cell for `{name}` was deleted, and no other cell defines it.**"
# Each given cell that was handed in, by its name, with the student's own cells that follow it.
Groups = dict[str, list[NotebookNode]]
Cells = dict[str, NotebookNode]  # by name
Resources = dict[str, Any]


def restore_name(notebooks: list[str], **asked: str) -> None:
    """nbgrader marks a file only under its first name, and a browser adds " (1)" to that."""
    _stop_at_strangers(Path(notebooks[0]).parent, asked.get("student", "*"))
    for path in map(Path, notebooks):
        student, assignment = path.parts[-3:-1]
        expected = [given.name for given in Path("release", assignment).glob("*.ipynb")]
        if path.name in expected:
            continue
        if len(notebooks) == len(expected) == 1:
            notebooks[0] = str(path.rename(path.with_name(expected[0])))
            log.warning(f"{student}: renamed {path.name} to {expected[0]}.")
        else:
            log.warning(
                f"{student}: {path.name} is NOT marked. If it holds their work, rename it to "
                f"{' or '.join(expected)}, and mark again with --force."
            )


def restore_cells(notebook: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
    """Put the given cells back in order, once each. A student's own cell stays where it was."""
    paper = resources["nbgrader"]
    student = paper["student"]
    places = Places(Path(), paper["assignment"])
    file = Path(paper["assignment"], f"{paper['notebook']}.ipynb")
    if places.problems.is_dir():
        given = _cells_by_name(places.paper(student))
        _restore_own_text(notebook, given, student)
    else:
        given = _cells_by_name("release" / file)
    if ("source" / file).is_file():
        _put_in_hidden_tests(notebook, given, _cells_by_name("source" / file))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = SWALLOWS.sub(r"\1except KeyboardInterrupt: raise\n\g<0>", cell.source)

    groups = _grouped(notebook.cells, given, student)
    cells = list(groups[""])
    for name, cell in given.items():
        if name in groups:
            cells += groups[name]
        elif _role(cell).get("grade") or _role(cell).get("locked") or has_tag(cell, OWN_TEXT):
            log.warning(f"{student}: put back the cell {name}.")
            cells.append(cell)
        elif _role(cell).get("solution") and not _answers(cell, notebook.cells):
            log.warning(f"{student}: deleted the answer {name}.")
            cells += [new_markdown_cell(DELETED.format(name=name)), cell]
    notebook.cells = _with_tests_below_answers(cells, list(given.values()), student)
    return notebook, resources


def _cells_by_name(path: Path) -> Cells:
    return {_name(cell): cell for cell in nbformat.read(path, 4).cells}


def _stop_at_strangers(submission: Path, pattern: str) -> None:
    """Stop before nbgrader enters a misnamed folder in the marks, as a student of its own."""
    places = Places(Path(), submission.name)
    if not places.problems.is_dir():
        return  # homework has no list of the class
    papers = sorted(submission.parents[1].glob(f"{pattern}/{places.name}/*.ipynb"))
    students = dict.fromkeys(path.parts[-3] for path in papers)
    strangers = [student for student in students if not places.paper(student).is_file()]
    if not strangers:
        return
    known = [path.name for path in Path("papers").glob("*") if places.paper(path.name).is_file()]
    lines = ["Marking has stopped, and no mark is changed."]
    for student in strangers:
        guess = "".join(f" Is it {name}?" for name in get_close_matches(student, known, n=1))
        lines.append(f"{student}: NOT marked, since there is no {places.paper(student)}.{guess}")
    lines.append(
        "Give each folder in submitted/ the name that the student has in papers/, or add the "
        "student with drbm-edu problems. Then mark again."
    )
    raise SystemExit("\n".join(lines))  # nbgrader would swallow any ordinary error of a hook's


def _restore_own_text(notebook: NotebookNode, given: Cells, student: str) -> None:
    """nbgrader restores only what is the same for everyone, which a student's variant is not."""
    changed = []
    for cell in notebook.cells:
        original = given.get(_name(cell))
        if original and has_tag(original, OWN_TEXT) and cell.source != original.source:
            cell.source = original.source
            changed.append(_name(cell))
    if changed:
        log.warning(f"{student}: not the text that they were given, in {', '.join(changed)}.")


def _put_in_hidden_tests(notebook: NotebookNode, given: Cells, source: Cells) -> None:
    """nbgrader would do this itself, but with a warning for each test of each student."""
    tests = {name: cell.source for name, cell in source.items() if _is_test(cell)}
    for cell in [*notebook.cells, *given.values()]:
        cell.source = tests.get(_name(cell), cell.source)


def _grouped(cells: list[NotebookNode], given: Cells, student: str) -> Groups:
    group: list[NotebookNode] = []
    groups = {"": group}
    for cell in cells:
        name = _name(cell)
        if name in given and name not in groups:
            cell.metadata = given[name].metadata
            group = groups[name] = []
        elif cell.metadata.pop("nbgrader", None):
            log.warning(f"{student}: a copy of {name} is run as a cell of their own.")
        group.append(cell)
    return groups


def _with_tests_below_answers(
    cells: list[NotebookNode], given: list[NotebookNode], student: str
) -> list[NotebookNode]:
    """If an exercise is answered only below its test, that test and the later ones run last."""
    tests = [index for index, cell in enumerate(cells) if _is_test(cell)]
    blanks_by_test = _blanks_by_test(given)
    for test in tests:
        for blank in blanks_by_test[_name(cells[test])]:
            if not _answers(blank, cells[:test]) and _answers(blank, cells[test:]):
                log.warning(f"{student}: the answer to {_name(blank)} is in a later cell.")
                moved = [index for index in tests if index >= test]
                others = [cell for index, cell in enumerate(cells) if index not in moved]
                return others + [cells[index] for index in moved]
    return cells


def _blanks_by_test(given: list[NotebookNode]) -> Groups:
    found = {}
    blanks: list[NotebookNode] = []
    for cell in given:
        if _is_test(cell):
            found[_name(cell)] = blanks
            blanks = []
        elif _role(cell).get("solution"):
            blanks.append(cell)
    return found


def _answers(blank: NotebookNode, cells: list[NotebookNode]) -> bool:
    """Whether one of the cells defines what a blank answer cell does, and is not that blank."""
    names = re.findall(r"(?m)^(?:def|class) (\w+)", blank.source) or [_name(blank)]
    name = re.escape(names[-1])
    defines = re.compile(rf"(?m)^((def|class) +{name}\b|{name} *=)")
    return any(
        defines.search(cell.source) and _without_remarks(cell) != _without_remarks(blank)
        for cell in cells
        if cell.cell_type == "code"
    )


def _without_remarks(cell: NotebookNode) -> list[str]:
    return re.sub(r"#.*", "", cell.source).split()


def _is_test(cell: NotebookNode) -> bool:
    return bool(_role(cell).get("grade")) and not _role(cell).get("solution")


def _role(cell: NotebookNode) -> dict[str, Any]:
    return cell.metadata.get("nbgrader", {})


def _name(cell: NotebookNode) -> str:
    return _role(cell).get("grade_id") or cell.get("id", "")
