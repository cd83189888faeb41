"""Turning lessons into an nbgrader course. nbgrader does the marking."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from . import lessons, reading
from .answer_cells import (
    answer_and_test,
    builds_an_exercise,
    is_exercise,
    nbgrader_cell,
    statements,
)
from .lessons import has_tag, is_solution
from .refresh import KERNEL
from .unsolved import LEFT_OUT
from .writing import template, write_new

INSTRUCTIONS = template("instructions.md")
FOLDED = "<details><summary>The folded cell</summary>\n\n{}\n\n</details>"
# Homework has a test cell in place of `check`, and lends nothing.
REWORDED = {
    r"`yours_or_ours` .*?\.(?=[\s)]|$)": "Here the course's function stands in for yours.",
    r"(?m)(?:^|(?<=^- )|(?<=[.?!] ))`check`": "The test cell",
    r"`check`": "the test cell",
}


def write_course(folder: Path, chosen: list[Path], part: int | None = None) -> list[str]:
    """Write whatever the folder lacks, and return the names of the assignments."""
    files: dict[str, str | bytes] = {"nbgrader_config.py": template("nbgrader_config.txt")}
    names: list[str] = []
    for lesson in dict.fromkeys(chosen):
        try:
            cells = _cells_to_set(lessons.read(lesson).cells, part)
            sheet = _assignment(cells)
        except (ValueError, SyntaxError) as error:
            raise ValueError(f"{lesson.name} cannot be set as homework. {error}") from None
        name = _free_name(lesson, part, folder, names)
        names.append(name)
        files[f"source/{name}/{lesson.name}"] = lessons.to_json(sheet)
        for file, content in lessons.companions(lesson, sheet.cells).items():
            files[f"source/{name}/{file}"] = content
    for file, text in files.items():
        is_new = write_new(folder / file, text)
        print(f"Wrote {file}." if is_new else f"Kept {file}. To get it afresh, delete it.")
    return names


def has_exercises(lesson: Path) -> bool:
    return any(map(is_exercise, lessons.read(lesson).cells))


def _free_name(lesson: Path, part: int | None, folder: Path, taken: list[str]) -> str:
    """hw03, unless that is another notebook's assignment."""
    ending = "" if part is None else f"-part{part}"
    for start in (lessons.number(lesson), lesson.stem):
        name = re.sub(r"[^\w-]+", "_", f"hw{start}{ending}")
        there = {path.name for path in (folder / "source" / name).glob("*.ipynb")}
        if name not in taken and (not there or lesson.name in there):
            return name
    raise ValueError(f"Two of the notebooks would be the assignment {name}. Rename one.")


def _cells_to_set(cells: list[NotebookNode], part: int | None) -> list[NotebookNode]:
    """The lesson, or its opening and one part, as far as the solution of the last exercise."""
    if part is not None:
        starts = [index for index, cell in enumerate(cells) if has_tag(cell, "part")]
        if not 1 <= part <= len(starts):
            raise ValueError(f"It has {len(starts) or 'no'} parts, so there is no part {part}.")
        ends = [*starts[1:], len(cells)]
        cells = cells[: starts[0]] + cells[starts[part - 1] : ends[part - 1]]
    exercises = [index for index, cell in enumerate(cells) if _is_set(cell)]
    if not exercises:
        whole = "It" if part is None else f"Part {part}"
        raise ValueError(f"{whole} has no exercise: a cell that defines f, then calls check(f).")
    sections = _sections(cells[: _solution_after(exercises[-1], cells) + 1])
    return [cell for section in sections if not _only_runs_a_build(section) for cell in section]


def _sections(cells: list[NotebookNode]) -> list[list[NotebookNode]]:
    sections: list[list[NotebookNode]] = [[]]
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("#"):
            sections.append([])
        sections[-1].append(cell)
    return sections


def _only_runs_a_build(section: list[NotebookNode]) -> bool:
    """Such code waits for `passed`, so it has no saved output for the text to speak of."""
    code = [cell.source for cell in section if cell.cell_type == "code"]
    waits = any(re.search(r"(?m)^if .*\bpassed\(", source) for source in code)
    return waits and not any(map(_is_set, section))


def _is_set(cell: NotebookNode) -> bool:
    return is_exercise(cell) and not has_tag(cell, "spoiler") and not is_solution(cell)


def _solution_after(exercise: int, cells: list[NotebookNode]) -> int:
    for index in range(exercise + 1, len(cells)):
        if is_solution(cells[index]):
            return index
        if _is_set(cells[index]):
            break
    call = re.findall(r"(?m)^check\(.*", cells[exercise].source)[-1]
    raise ValueError(f'No cell with the tag "solution" follows {call}.')


def _assignment(cells: list[NotebookNode]) -> NotebookNode:
    sheet: list[NotebookNode] = []
    secrets = ""
    for index, cell in enumerate(cells):
        if is_solution(cell):
            continue
        if _is_set(cell):
            sheet += answer_and_test(cell, _code_in(cells[_solution_after(index, cells)]), secrets)
        elif cell.cell_type == "code" and builds_an_exercise(cell.source):
            secrets += f"\n\n{cell.source}"
        elif has_tag(cell, "spoiler"):
            sheet += _in_place_of_spoiler(cell, index, sheet)
        elif cell.cell_type == "code":
            sheet += _for_reading(cell, index)
        elif text := _reworded(reading.prose(cell)):
            sheet.append(new_markdown_cell(text, attachments=cell.get("attachments", {})))
    sheet.insert(1, new_markdown_cell(INSTRUCTIONS))
    for index, cell in enumerate(sheet):
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", f"cell-{index}")
    return new_notebook(cells=sheet, metadata=KERNEL)


def _reworded(text: str) -> str:
    for pattern, words in REWORDED.items():
        text = re.sub(pattern, words, text)
    return text


def _code_in(solution: NotebookNode) -> str:
    blocks = re.findall(r"(?s)```python\n(.*?)```", solution.source)
    if solution.cell_type != "code" and not blocks:
        raise ValueError("A solution must have its code in a ```python block.")
    return solution.source if solution.cell_type == "code" else blocks[0]


def _in_place_of_spoiler(
    cell: NotebookNode, index: int, sheet: list[NotebookNode]
) -> Iterator[NotebookNode]:
    """A note of the gap, once, and any imports, which an answer may need."""
    last_text = [each.source for each in sheet if each.cell_type == "markdown"][-1:]
    if last_text != [LEFT_OUT]:
        yield new_markdown_cell(LEFT_OUT)
    if cell.cell_type == "code":
        imports = "".join(text for node, text in statements(cell.source) if _is_import(node))
        if imports:
            yield nbgrader_cell(imports.strip(), f"given-{index}")


def _for_reading(cell: NotebookNode, index: int) -> Iterator[NotebookNode]:
    """Imports and functions, which an answer may use, as code; the rest as text, with outputs."""
    to_run, to_read = "", ""
    for node, text in statements(cell.source):
        is_helper = isinstance(node, ast.FunctionDef) and not node.decorator_list
        if is_helper or _is_import(node):
            to_run += text
        else:
            to_read += text
    if to_run:
        yield nbgrader_cell(to_run.strip(), f"given-{index}")
    if to_read:
        code = reading.listing(to_read)
        is_folded = has_tag(cell, "hide-input")
        paragraphs, pictures = reading.outputs(cell)
        text = "\n\n".join([FOLDED.format(code) if is_folded else code, *paragraphs])
        yield new_markdown_cell(text, attachments=pictures)


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)
