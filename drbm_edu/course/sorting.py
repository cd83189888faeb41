"""Sorting a lesson's code for homework: what students run, only read, or never see."""

import ast
import builtins
import re

from .answer_cells import Question
from .definitions import Statement, needed, statements, used_by

# A call to one of these neither trains nor draws.
LIGHT = {"np", "numpy", "math", *dir(builtins)} - {"print", "input", "display"}


class LessonCode:
    """Takes a lesson's cells in order. `to_run` is whole once the last question has been added."""

    def __init__(self) -> None:
        self.to_run: set[Statement] = set()
        self._all: list[Statement] = []
        self._secret: set[Statement] = set()
        self._stubs: set[Statement] = set()
        self._answers: set[str] = set()  # the names that students are to define
        self._helpers: list[Statement] = []
        self._named: set[str] = set()  # in the text since the last heading

    def add_text(self, text: str) -> None:
        if text.startswith("#"):
            self._named = set()
        for code in re.findall(r"`([^`\n]+)`", text):
            self._named.update(re.findall(r"\w+", code))

    def add_code(self, code: list[Statement], is_secret: bool) -> None:
        self._all += code
        self.to_run.update(statement for statement in code if statement.is_import)
        if is_secret:
            self._secret.update(statement for statement in code if not statement.is_import)
        else:
            self._helpers += filter(_is_helper, code)
            self.to_run.update(self._helpers, filter(_is_seed, code))

    def add_question(self, asked: Question) -> tuple[list[Statement], list[Statement]]:
        """Return the secret code that its solution needs, and that which its test needs."""
        self._all += asked.given + asked.secret
        self._secret.update(asked.secret)
        self._answers.add(asked.name)
        self._stubs.update(each for each in asked.given if asked.name in each.binds)

        for_solution = self._give_what_an_answer_needs(asked)
        for_test = self._give_what_the_test_needs(asked)
        self._give_what_is_light(used_by(self._helpers) | (self._named - _arguments(asked)))

        # What a solution defines for itself, such as `np`, replaces nothing that students have.
        theirs = _bound_by([each for each in self._all if each not in self._secret]) - {asked.name}
        new = [statement for statement in asked.solution if not statement.binds & theirs]
        self._all += new
        self._secret.update(new)
        return for_solution, for_test

    def _give_what_an_answer_needs(self, asked: Question) -> list[Statement]:
        offered = [helper for helper in self._helpers if helper.binds & self._named]
        for_solution = used_by(asked.solution) - _bound_by(asked.solution)
        code = self._for_students(used_by(asked.given + offered) | for_solution)
        secret = [statement for statement in code if statement in self._secret]
        public = [each for each in asked.given + offered + code if each not in secret]
        if withheld := _bound_by(secret) & (used_by(public) | (self._named & for_solution)):
            name = min(withheld)
            raise ValueError(
                f"To answer {asked.name}, students need {name}, which they do not get. Define "
                f"{name} in a cell that is no spoiler or solution, and that builds no Exercise."
            )
        self.to_run.update(public)
        return secret

    def _give_what_the_test_needs(self, asked: Question) -> list[Statement]:
        # The test must lean on the solution of an earlier exercise, and not on a student's answer.
        solved = [statement for statement in self._all if statement not in self._stubs]
        code = needed(used_by(statements(asked.exercise)), solved)
        hidden = [
            statement
            for statement in code
            if not self._secret.isdisjoint([statement, *needed(statement.uses, code)])
        ]
        self.to_run.update(set(code) - set(hidden))
        return hidden

    def _give_what_is_light(self, names: set[str]) -> None:
        """The solution shows only one way. Another may use any constant or helper in sight."""
        for name in names:
            code = self._for_students({name})
            if self._secret.isdisjoint(code) and all(map(self._is_light, code)):
                self.to_run.update(code)

    def _for_students(self, names: set[str]) -> list[Statement]:
        """What these names need in a student's notebook, where the answers are their own."""
        theirs = [each for each in self._all if not each.binds & self._answers]
        return needed(names, theirs)

    def _is_light(self, statement: Statement) -> bool:
        if statement in self.to_run:
            return True
        if not isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.ClassDef):
            return False
        calls = [part.func for part in ast.walk(statement.node) if isinstance(part, ast.Call)]
        return all(ast.unparse(call).partition(".")[0] in LIGHT for call in calls)


def _bound_by(code: list[Statement]) -> set[str]:
    return {name for statement in code for name in statement.binds}


def _arguments(asked: Question) -> set[str]:
    parts = (part for statement in asked.given for part in ast.walk(statement.node))
    return {part.arg for part in parts if isinstance(part, ast.arg)}


def _is_helper(statement: Statement) -> bool:
    return isinstance(statement.node, ast.FunctionDef) and not statement.node.decorator_list


def _is_seed(statement: Statement) -> bool:
    return re.fullmatch(r"[\w.]*random\.seed\(\d+\)", ast.unparse(statement.node)) is not None
