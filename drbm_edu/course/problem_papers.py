"""A problem set as nbgrader's one notebook, as a student's paper, and as worked solutions."""

import html
from string import Template

from nbconvert.filters.markdown import markdown2html_mistune
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from ..exercises.problems import IMPORTS, Variant
from ..exercises.self_checks import LEAST_LINES
from . import reading
from .answer_cells import nbgrader_cell
from .problem_files import OWN_TEXT, Problem
from .refresh import KERNEL
from .typesetting import typesetter
from .writing import template

Variants = list[tuple[Problem, Variant]]
STUB = "def {name}({arguments}):\n    return ...  # YOUR CODE HERE"
# nbgrader puts this in place of the student's own check when it marks. It is the same for all.
HIDDEN_TEST = """\
### BEGIN HIDDEN TESTS
from drbm_edu.course.problem_variants import mark_problem

mark_problem({name}, "{file}")
### END HIDDEN TESTS"""
NOT_A_PAPER = """\
# {name}

This notebook only tells nbgrader the cells and their points. Hand out those in `papers/`."""
FIXED = {"deletable": False, "editable": False}


def source(name: str, problems: list[Problem]) -> NotebookNode:
    cells = [new_markdown_cell(NOT_A_PAPER.format(name=name), id="title"), _imports()]
    for problem in problems:
        stub = STUB.format(name=problem.name, arguments="")
        test = HIDDEN_TEST.format(name=problem.name, file=problem.path.name)
        cells += _answer_and_test(problem, stub, test)
    return new_notebook(cells=cells, metadata=KERNEL)


def paper(name: str, student: str, variants: Variants) -> NotebookNode:
    instructions = Template(template("paper.md")).substitute(
        total=sum(problem.points for problem, _ in variants), least_lines=LEAST_LINES
    )
    cells = [_own_text(f"# {name}, for {_as_text(student)}\n\n{instructions}", "title"), _imports()]
    for number, (problem, variant) in enumerate(variants, start=1):
        stub = STUB.format(name=problem.name, arguments=", ".join(variant.arguments))
        cells.append(_own_text(_statement(number, problem, variant), f"{problem.name}-text"))
        cells += _answer_and_test(problem, stub, variant.self_check(problem.name))
    return new_notebook(cells=cells, metadata=KERNEL)


def solutions(name: str, student: str, variants: Variants) -> str:
    """A page of HTML that needs no network."""
    parts = [f"# {name}: worked solutions for {_as_text(student)}"]
    for number, (problem, variant) in enumerate(variants, start=1):
        parts += [_statement(number, problem, variant), "### Solution", variant.working()]
        parts.append(reading.listing(variant.solution_code(problem.name)))
    body = "\n".join(map(markdown2html_mistune, parts)) + typesetter()
    return Template(template("handout.html")).substitute(title=html.escape(name), body=body)


def _statement(number: int, problem: Problem, variant: Variant) -> str:
    about = f"*Lesson {problem.lesson} · {problem.level} · {problem.points} points*"
    return f"## Problem {number}: {problem.title}\n\n{about}\n\n{variant.statement()}"


def _as_text(student: str) -> str:
    """Inside a code span, neither Markdown, HTML nor mathematics is read."""
    fence = "`" * (student.count("`") + 1)
    return f"{fence} {student} {fence}"


def _own_text(text: str, cell_id: str) -> NotebookNode:
    return new_markdown_cell(text.strip(), id=cell_id, metadata=FIXED | {"tags": [OWN_TEXT]})


def _imports() -> NotebookNode:
    return _named(nbgrader_cell(IMPORTS, "given-imports"), FIXED)


def _answer_and_test(problem: Problem, stub: str, test: str) -> list[NotebookNode]:
    answer = nbgrader_cell(stub, problem.name, solution=True, locked=False)
    marks = nbgrader_cell(test, f"{problem.name}-test", grade=True, points=problem.points)
    return [_named(answer, {"deletable": False}), _named(marks, FIXED)]


def _named(cell: NotebookNode, metadata: dict[str, bool]) -> NotebookNode:
    cell.id = cell.metadata.nbgrader.grade_id
    cell.metadata.update(metadata)
    return cell
