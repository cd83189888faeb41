"""Turning lessons into an nbgrader course. nbgrader does the marking."""

import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from . import blanks, lessons, reading
from .answer_cells import answer_cell, builds_an_exercise, nbgrader_cell, question, test_cell
from .blanks import is_exercise, is_set
from .definitions import Statement, joined, statements
from .lessons import has_tag, is_solution
from .refresh import KERNEL
from .rehearsal import Assignment, FailedRehearsal, rehearse
from .sorting import LessonCode
from .unsolved import LEFT_OUT
from .writing import differs, is_taken, template, write_new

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
    new: list[Assignment] = []
    for lesson in dict.fromkeys(chosen):
        made = assignment(lesson, part)
        name = _free_name(lesson, part, folder, names)
        names.append(name)
        files[f"source/{name}/{lesson.name}"] = lessons.to_json(made.sheet)
        files |= {f"source/{name}/{file}": content for file, content in made.files.items()}
        if not is_taken(folder / "source" / name / lesson.name):
            new.append(made)
    try:
        rehearse(new)
    except FailedRehearsal as error:
        raise _refusal(error.lesson, error) from None
    for file, content in files.items():
        if write_new(folder / file, content):
            print(f"Wrote {file}.")
        elif isinstance(content, bytes) and differs(folder / file, content):
            print(f"Kept {file}, which DIFFERS from the lesson's. To get that one, delete it.")
        else:
            print(f"Kept {file}. To get it afresh, delete it.")
    return names


def assignment(lesson: Path, part: int | None = None) -> Assignment:
    cells = lessons.read(lesson).cells
    blanks.refuse_typed_answers(lesson, cells)
    try:
        sheet = _sheet(_cells_to_set(cells, part))
    except (ValueError, SyntaxError) as error:
        raise _refusal(lesson, error) from None
    return Assignment(lesson, sheet, lessons.companions(lesson, sheet.cells))


def mark_solutions(lesson: Path) -> None:
    """Raise if one of the lesson's solutions fails its check. A run of the lesson tries none."""
    try:
        made = assignment(lesson)
    except ValueError:
        return  # a lesson need not be fit for homework
    if any(re.search(r"(?m)^%run", cell.source) for cell in lessons.read(lesson).cells):
        return  # homework leaves that line out, and a sound solution may need it
    try:
        rehearse([made])
    except FailedRehearsal as error:
        raise ValueError(f"{lesson.name} is saved, but has a fault. {error}") from None


def has_exercises(lesson: Path) -> bool:
    return any(map(is_exercise, lessons.read(lesson).cells))


def _refusal(lesson: Path, cause: Exception) -> ValueError:
    return ValueError(f"{lesson.name} cannot be set as homework. {cause}")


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
    exercises = [index for index, cell in enumerate(cells) if is_set(cell)]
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
    return waits and not any(map(is_set, section))


def _solution_after(exercise: int, cells: list[NotebookNode]) -> int:
    index = blanks.solution_after(exercise, cells)
    if index is None:
        call = re.findall(r"(?m)^check\(.*", cells[exercise].source)[-1]
        raise ValueError(f'No cell with the tag "solution" follows {call}.')
    return index


def _sheet(cells: list[NotebookNode]) -> NotebookNode:
    # What a cell must run depends on the exercises below it, so those are made first.
    code = LessonCode()
    exercises: dict[int, list[NotebookNode]] = {}
    code_in_cell: dict[int, list[Statement]] = {}
    for index, cell in enumerate(cells):
        if is_set(cell):
            asked = question(cell, _code_in(cells[_solution_after(index, cells)]))
            for_solution, for_test = code.add_question(asked)
            exercises[index] = [answer_cell(asked, for_solution), test_cell(asked, for_test)]
        elif cell.cell_type == "code" and not is_solution(cell):
            code_in_cell[index] = statements(cell.source)
            code.add_code(code_in_cell[index], _is_secret(cell))
        elif not is_solution(cell) and not _is_secret(cell):
            code.add_text(reading.prose(cell))

    sheet: list[NotebookNode] = []
    for index, cell in enumerate(cells):
        if is_solution(cell):
            continue
        if index in exercises:
            sheet += exercises[index]
            continue
        if has_tag(cell, "spoiler") and not builds_an_exercise(cell.source):
            sheet += _note_of_the_gap(sheet)
        if cell.cell_type == "code":
            sheet += _to_run_and_to_read(cell, index, code_in_cell[index], code.to_run)
        elif not _is_secret(cell) and (text := _reworded(reading.prose(cell))):
            sheet.append(new_markdown_cell(text, attachments=cell.get("attachments", {})))
    sheet.insert(1, new_markdown_cell(INSTRUCTIONS))
    for index, cell in enumerate(sheet):
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", f"cell-{index}")
    return new_notebook(cells=sheet, metadata=KERNEL)


def _is_secret(cell: NotebookNode) -> bool:
    holds_an_answer = cell.cell_type == "code" and builds_an_exercise(cell.source)
    return holds_an_answer or has_tag(cell, "spoiler")


def _reworded(text: str) -> str:
    for pattern, words in REWORDED.items():
        text = re.sub(pattern, words, text)
    return text


def _code_in(solution: NotebookNode) -> str:
    blocks = re.findall(r"(?s)```python\n(.*?)```", solution.source)
    if solution.cell_type != "code" and not blocks:
        raise ValueError("A solution must have its code in a ```python block.")
    return solution.source if solution.cell_type == "code" else blocks[0]


def _note_of_the_gap(sheet: list[NotebookNode]) -> Iterator[NotebookNode]:
    """One note serves for several spoilers in a row."""
    last_text = [each.source for each in sheet if each.cell_type == "markdown"][-1:]
    if last_text != [LEFT_OUT]:
        yield new_markdown_cell(LEFT_OUT)


def _to_run_and_to_read(
    cell: NotebookNode, index: int, code: list[Statement], to_run: set[Statement]
) -> Iterator[NotebookNode]:
    """What an answer or a test may need, as code; the rest as text, with the cell's outputs."""
    if given := joined(statement for statement in code if statement in to_run):
        yield nbgrader_cell(given, f"given-{index}")
    to_read = joined(statement for statement in code if statement not in to_run)
    if to_read and not _is_secret(cell):
        listing = reading.listing(to_read)
        is_folded = has_tag(cell, "hide-input")
        paragraphs, pictures = reading.outputs(cell)
        text = "\n\n".join([FOLDED.format(listing) if is_folded else listing, *paragraphs])
        yield new_markdown_cell(text, attachments=pictures)
