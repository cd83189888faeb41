"""From a lesson's exercise and its printed solution to nbgrader's answer cell and test cell."""

import ast
import re
import textwrap
from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from .blanks import functions_of
from .definitions import Definition, Statement, joined, needed, statements, used_by
from .lessons import has_tag

POINTS = 10
TEST = """\
from drbm_edu.exercises import mark

mark({name}, {exercise}, seed=0)
### BEGIN HIDDEN TESTS
mark({name}, {exercise}, seed=1)
### END HIDDEN TESTS"""
# An `Exercise` that is written in the lesson holds its answer, so students get no test of it.
# It is built in a function, where its names can neither replace a student's nor be replaced.
HIDDEN_TEST = """\
### BEGIN HIDDEN TESTS
from drbm_edu.exercises import mark


def _exercise():
{body}


mark({name}, _exercise(), seed=0)
mark({name}, _exercise(), seed=1)
### END HIDDEN TESTS"""


class Question(NamedTuple):
    """An exercise's cell and its solution, taken apart."""

    name: str
    exercise: str  # the code for the second argument of `check`
    given: list[Statement]  # the stub, and whatever else students get in its cell
    secret: list[Statement]  # what builds an `Exercise` in that cell
    solution: list[Statement]
    is_slow: bool


def builds_an_exercise(code: str) -> bool:
    return re.search(r"\b(Paper|Random)?Exercise\(", code) is not None


def question(stub: NotebookNode, solution: str) -> Question:
    code = statements(stub.source)
    call = [call for statement in code if (call := _check_call(statement.node))][-1]
    function, *others = [*call.args, *(keyword.value for keyword in call.keywords)]
    name = ast.unparse(function)
    exercise = ast.unparse(others[0]) if others else f'"{name}"'
    solved = _without_trials(name, statements(solution))

    code = [statement for statement in code if not _check_call(statement.node)]
    builders = [each for each in code if builds_an_exercise(each.text) or exercise in each.binds]
    # A function that only the exercise calls is its answer, or one of its mistakes.
    for_exercise = needed(used_by(builders + statements(exercise)), code)
    for_answer = needed({name} | used_by(solved), code)
    functions = [each for each in for_exercise if isinstance(each.node, ast.FunctionDef)]
    hidden = set(builders) | (set(functions) - set(for_answer))
    given = [statement for statement in code if statement not in hidden]
    secret = [statement for statement in code if statement in hidden]
    return Question(name, exercise, given, secret, solved, has_tag(stub, "slow"))


def answer_cell(asked: Question, borrowed: list[Statement]) -> NotebookNode:
    """`borrowed` is the code of spoilers and earlier solutions that this solution needs."""
    return nbgrader_cell(_solved(asked, borrowed), asked.name, solution=True, locked=False)


def test_cell(asked: Question, secrets: list[Statement]) -> NotebookNode:
    """`secrets` is the code that the exercise needs, and that students must not see."""
    if secrets or builds_an_exercise(asked.exercise):
        body = _indented(f"{joined(secrets)}\nreturn {asked.exercise}".strip(), 4)
        code = HIDDEN_TEST.format(name=asked.name, body=body)
    else:
        code = TEST.format(name=asked.name, exercise=asked.exercise)
    test = nbgrader_cell(code, f"{asked.name}-test", grade=True, points=POINTS)
    test.metadata.tags = ["raises-exception"]  # so that Run All Cells goes on past it
    if asked.is_slow:
        test.metadata.tags.append("slow")
    return test


def nbgrader_cell(source: str, grade_id: str, **role: bool | int) -> NotebookNode:
    usual = {"grade": False, "solution": False, "locked": True, "task": False, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": usual | {"grade_id": grade_id} | role})


def _check_call(node: ast.stmt) -> ast.Call | None:
    match node:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Name(), *_]) as call):
            return call
    return None


def _without_trials(name: str, solution: list[Statement]) -> list[Statement]:
    """The definition and what it needs, less the lines that try it out, such as check(f)."""
    uses = _definition(name, solution).uses
    helpers = needed(uses - {name}, solution)
    return [each for each in solution if each in helpers or each.is_import or _defines(each, name)]


def _solved(asked: Question, borrowed: list[Statement]) -> str:
    """The stub, with the solution's lines in place of each `return ...`."""
    stub = joined(asked.given)
    source = _definition(asked.name, asked.solution).text
    # Each is read again, so that its nodes count their lines from the top of its own text.
    blank, solved = (_node(asked.name, text) for text in (stub, source))
    # The solution's own imports and helpers move into the function, to be hidden with it.
    helpers = joined(each for each in borrowed + asked.solution if not _defines(each, asked.name))
    bodies = {each.name: _body(each, source) for each in functions_of(solved)}
    lines = stub.splitlines()
    for function in reversed(functions_of(blank)):
        last = function.body[-1]
        if isinstance(blank, ast.ClassDef) and not ast.unparse(last).endswith("..."):
            continue  # a method that the exercise gives
        if function.name not in bodies:
            raise ValueError(f"The solution of {asked.name} does not define {function.name}.")
        hidden = f"{helpers}\n{bodies[function.name]}".strip()
        region = f"### BEGIN SOLUTION\n{hidden}\n### END SOLUTION"
        lines[last.lineno - 1 : last.end_lineno] = [_indented(region, last.col_offset)]
    return "\n".join(lines)


def _indented(code: str, width: int) -> str:
    return textwrap.indent(code, " " * width)


def _defines(statement: Statement, name: str) -> bool:
    return isinstance(statement.node, Definition) and statement.node.name == name


def _definition(name: str, among: list[Statement]) -> Statement:
    for statement in among:
        if _defines(statement, name):
            return statement
    raise ValueError(f"The solution that follows check({name}) does not define {name}.")


def _node(name: str, source: str) -> Definition:
    node = _definition(name, statements(source)).node
    assert isinstance(node, Definition)
    return node


def _body(function: ast.FunctionDef, source: str) -> str:
    lines = source.splitlines()[function.body[0].lineno - 1 : function.end_lineno]
    return textwrap.dedent("\n".join(lines))
