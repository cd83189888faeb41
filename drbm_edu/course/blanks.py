"""Finding a lesson's exercises, and making sure that they go out with no answer in them."""

import ast
import re
from pathlib import Path

from nbformat import NotebookNode

from .definitions import Definition, statements
from .lessons import has_tag, is_solution, place_of


def is_exercise(cell: NotebookNode) -> bool:
    """Whether the cell defines something, and then checks it."""
    return bool(_checked_in(cell))


def is_set(cell: NotebookNode) -> bool:
    """Whether it is an exercise that students are given."""
    return is_exercise(cell) and not has_tag(cell, "spoiler") and not is_solution(cell)


def solution_after(exercise: int, cells: list[NotebookNode]) -> int | None:
    for index in range(exercise + 1, len(cells)):
        if is_solution(cells[index]):
            return index
        if is_set(cells[index]):
            break
    return None


def functions_of(definition: Definition) -> list[ast.FunctionDef]:
    """A function itself, or the methods of a class."""
    if isinstance(definition, ast.FunctionDef):
        return [definition]
    return [node for node in definition.body if isinstance(node, ast.FunctionDef)]


def is_blank(function: ast.FunctionDef) -> bool:
    *earlier, last = function.body
    if any(isinstance(node, ast.Return) for node in earlier):
        return False  # an answer, typed above the three dots
    if isinstance(last, ast.Pass) or ast.unparse(last).startswith("raise NotImplementedError"):
        return True
    subscripts = [part for part in ast.walk(function) if isinstance(part, ast.Subscript)]
    indices = {inner for part in subscripts for inner in ast.walk(part.slice)}
    return any(_is_dots(part) and part not in indices for part in ast.walk(function))


def refuse_typed_answers(lesson: Path, cells: list[NotebookNode]) -> None:
    """Only the author can tell an answer and its helpers from the code that students start with."""
    for index, cell in enumerate(cells):
        if not is_set(cell) or has_tag(cell, "as-is"):
            continue
        solution = solution_after(index, cells)
        if names := _answered(cell, "" if solution is None else cells[solution].source):
            raise ValueError(
                f"{lesson.name} would give an answer away. {place_of(cells, index)}has code in "
                f"place of the three dots of {', '.join(names)}. Put `return ...` back. If "
                'students are meant to get that code, give the cell the tag "as-is".'
            )


def _checked_in(cell: NotebookNode) -> list[str]:
    if cell.cell_type != "code":
        return []
    checked = re.findall(r"(?m)^check\(\s*(\w+)", cell.source)
    return [name for name in checked if re.search(rf"(?m)^(def|class) {name}\b", cell.source)]


def _answered(cell: NotebookNode, solution: str) -> list[str]:
    checked = _checked_in(cell)
    try:
        nodes = [statement.node for statement in statements(cell.source)]
    except SyntaxError:  # such as an answer that is half typed
        return [] if "..." in cell.source else checked
    definitions = [node for node in nodes if isinstance(node, Definition) and node.name in checked]
    return [name for definition in definitions for name in _filled_in(definition, solution)]


def _filled_in(definition: Definition, solution: str) -> list[str]:
    functions = functions_of(definition)
    filled = [function.name for function in functions if not is_blank(function)]
    if len(filled) == len(functions):
        return [definition.name]
    # A class may give some of its methods. Those that its solution holds are to be written.
    return [name for name in filled if name != "__init__" and f"def {name}(" in solution]


def _is_dots(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...
