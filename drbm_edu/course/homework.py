"""Turning lessons into an nbgrader course. nbgrader does the marking."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode as Cell
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from . import lab

POINTS = 10
CONFIG = (lab.TEMPLATES / "nbgrader_config.txt").read_text("utf-8")
INSTRUCTIONS = (lab.TEMPLATES / "instructions.md").read_text("utf-8")
TEST = """\
from drbm_edu.exercises import mark

mark({name}, "{name}", seed=0)
### BEGIN HIDDEN TESTS
mark({name}, "{name}", seed=1)
### END HIDDEN TESTS"""
CHECK = re.compile(r"^check\((\w+)\)", re.MULTILINE)
LOCAL_LINK = re.compile(r"\[([^\[\]]*)\]\([\w./]+\.(?:ipynb|md)[^)]*\)")  # only its words stay
# What there is to try in an explorer, up to the next heading; and paragraphs about its buttons.
TOUR = re.compile(r"^\*\*Try this\b(?s:.*?)(?=^#|\Z)|^.*(\*\*Run\b|[Pp]ress \*\*).*", re.MULTILINE)


def write_course(folder: Path, lessons: list[Path]) -> None:
    """Write whatever the folder lacks, and tell the instructor what to do next."""
    files = {"nbgrader_config.py": CONFIG}
    for lesson in lessons:
        files[f"source/hw{lesson.name[:2]}/{lesson.name}"] = nbformat.writes(_assignment(lesson))
    for name, content in files.items():
        is_new = lab.write_new(folder / name, content)
        print(f"Wrote {name}." if is_new else f"Kept {name}. To get it afresh, delete it.")
    print('If you lack nbgrader, run this in the checkout: pip install ".[homework]"')
    print(f"Next, in {folder}, run: nbgrader generate_assignment hw{lessons[0].name[:2]}")


def _assignment(lesson: Path) -> nbformat.NotebookNode:
    """The lesson as far as its last exercise, less the cells that are tagged "spoiler"."""
    notebook, sheet = nbformat.read(lesson, 4), []
    solutions = [cell for cell in notebook.cells if lab.is_solution(cell)]
    for cell in notebook.cells[: notebook.cells.index(solutions[-1])]:
        is_shown = not {"solution", "spoiler"} & set(cell.metadata.get("tags", ()))
        if cell.cell_type != "code":
            if is_shown and (text := TOUR.sub("", cell.source).strip()):
                sheet.append(new_markdown_cell(LOCAL_LINK.sub(r"\1", text)))
        elif asked := CHECK.search(cell.source):
            solution = re.findall(r"(?s)```python\n(.*?)```", solutions.pop(0).source)[0]
            sheet += _exercise(asked[1], CHECK.sub("", cell.source), solution)
        else:
            sheet += _for_reading(cell, is_shown)
    sheet.insert(1, new_markdown_cell(INSTRUCTIONS))
    for index, cell in enumerate(sheet):
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", f"cell-{index}")
    metadata = {key: notebook.metadata[key] for key in ("kernelspec", "language_info")}
    return new_notebook(cells=sheet, metadata=metadata)


def _exercise(name: str, stub: str, solution: str) -> list[Cell]:
    """The stub with the solution for its body, and the cell that carries the points."""
    blank, solved = (
        next(node for node in ast.parse(source).body if getattr(node, "name", "") == name)
        for source in (stub, solution)
    )
    assert isinstance(blank, ast.FunctionDef) and isinstance(solved, ast.FunctionDef)
    given, lines = stub.rstrip().splitlines(), solution.rstrip().splitlines()
    # The solution's own imports and helpers move into the function, to be hidden with it.
    helpers = [f"    {line}" for line in lines[: solved.lineno - 1] if line]
    body = lines[solved.body[0].lineno - 1 : solved.end_lineno]
    hidden = ["    ### BEGIN SOLUTION", *helpers, *body, "    ### END SOLUTION"]
    answer = [*given[: blank.body[-1].lineno - 1], *hidden, *given[blank.end_lineno :]]
    test = _code(TEST.format(name=name), f"{name}-test", grade=True, points=POINTS)
    test.metadata["tags"] = ["raises-exception"]  # so that Run All Cells goes on past it
    return [_code("\n".join(answer), name, solution=True, locked=False), test]


def _for_reading(cell: Cell, is_shown: bool) -> Iterator[Cell]:
    """Imports and functions, which an answer may use, as code; the rest as text, with outputs."""
    tags, run, listed = cell.metadata.get("tags", ()), "", ""
    lines, start = f"{cell.source}\n".splitlines(keepends=True), 0
    for node in ast.parse(cell.source).body:
        source, start = "".join(lines[start : node.end_lineno]), node.end_lineno or start
        is_helper = is_shown and isinstance(node, ast.FunctionDef) and not node.decorator_list
        if is_helper or isinstance(node, ast.Import | ast.ImportFrom):
            run += source
        else:
            listed += source
    if run:
        yield _code(run.strip(), f"given-{cell.id}"[:64])
    if not (listed and is_shown) or cell.metadata.get("slideshow") == {"slide_type": "skip"}:
        return
    parts, attachments = [f"```python\n{listed.strip()}\n```"] * ("hide-input" not in tags), {}
    for output in cell.outputs:
        data = output.get("data", {})
        text = data.get("text/plain", output.get("text", ""))
        if "image/png" in data:
            attachments[file := f"{len(parts)}.png"] = {"image/png": data["image/png"]}
            parts.append(f"![{re.sub(r'[][$]', '', text)}](attachment:{file})")
        else:
            parts.append(data.get("text/latex", f"```text\n{text.rstrip()}\n```"))
    if parts:
        yield new_markdown_cell("\n\n".join(parts), attachments=attachments)


def _code(source: str, grade_id: str, **role: Any) -> Cell:
    given = {"grade": False, "solution": False, "locked": True, "task": False, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": given | {"grade_id": grade_id} | role})
