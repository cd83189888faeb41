"""Exercises for paper and pencil: the student types in their lines, or just their result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ..symbolic.derivation import as_conditions, as_formula, is_pair, tidied
from ..symbolic.instances import CHECKED, FALSE, PROVED, UNDECIDED
from ..symbolic.referee import Referee, name_of, named_in
from .checker import Function, Unfinished, Wrong, try_out

TRUE = PROVED, CHECKED
OPERATIONS = {sp.Derivative: "a derivative", sp.Integral: "an integral"}
OPERATIONS |= {sp.Sum: "a sum", sp.Product: "a product"}


@dataclass(repr=False)
class PaperExercise:
    """A derivation to do by hand. The student's function returns a list of lines, or the last one.

    Parameters
    ----------
    symbols
        The function's arguments, in order: sympy symbols, indexed symbols or undefined functions.
    question, answer
        The formula to start from, and one finished form of it.
    goal
        A sentence that says what a finished result looks like, for a student who stops short.
    finished
        `finished(result)` says whether a right result has that form. Besides, a result may not
        hold the question, or a Σ, Π, integral, derivative or defined name that `answer` is rid of.
    mistakes
        Maps advice to a wrong formula. It is given if the first wrong line equals that formula.
    given
        Conditions and definitions, as for `symbolic.steps`.
    """

    symbols: Sequence[Any]
    question: Any
    answer: Any
    _: KW_ONLY
    goal: str
    finished: Callable[[Any], bool] = lambda result: True
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    given: Any = None
    n_cases = 1

    def __post_init__(self) -> None:
        self.question = tidied(as_formula(self.question, "question"))
        self.answer = tidied(as_formula(self.answer, "answer"))
        self.mistakes = {a: tidied(as_formula(f, "A mistake")) for a, f in self.mistakes.items()}
        self.given = as_conditions(self.given)

    def _judge(self, name: str, function: Function, seed: int) -> None:
        if self._rule(self.question, self.answer)[0] not in TRUE:
            raise ValueError("answer must equal question. Try the two in symbolic.steps.")
        if self._left_to_do(self.answer) or not self._left_to_do(self.question):
            raise ValueError("finished must accept the answer, and refuse the question.")
        lines = _lines(try_out(name, function, {str(symbol): symbol for symbol in self.symbols}))
        for number, line in enumerate(lines, start=1):
            before = f"line {number - 1}" if number > 1 else "the question"
            this = f"line {number}" if len(lines) > 1 else "your result"
            # Every earlier line equals the answer, so the answer can stand in for the line before.
            status, evidence = self._rule(self.answer, line, (before, this))
            if status == UNDECIDED:
                raise Wrong(f"The check cannot tell whether {this} is true. Write it more simply.")
            if status == FALSE:
                head = f"Line {number} is the first wrong line:" if lines[1:] else "Your result is"
                evidence *= bool(self.answer.free_symbols)  # or else the value would be the answer
                said = [head, f"  {line}", f"It does not equal {before}. {evidence}".rstrip()]
                known = [a for a, f in self.mistakes.items() if self._rule(f, line)[0] in TRUE]
                raise Wrong("\n".join(said + known[:1]))
        forms = map(sp.expand_power_exp, (self.question, lines[-1], self.answer))
        question, theirs, ours = (form.as_content_primitive()[1] for form in forms)  # 2x hides no x
        is_restated = theirs.has(question) and not ours.has(question)
        if left_to_do := "still holds the question" * is_restated or self._left_to_do(lines[-1]):
            raise Wrong(f"All that you wrote is true, but your result {left_to_do}.\n{self.goal}")

    def _rule(self, ours: Any, line: Any, names: Sequence[str] = ("", "")) -> tuple[str, str]:
        return Referee([self.question, self.answer, ours, line], self.given).rule(ours, line, names)

    def _left_to_do(self, result: Any) -> str | None:
        if extra := self._undone(result) - self._undone(self.answer):
            return f"still holds {min(extra)}"
        return None if self.finished(result) else "is not finished"

    def _undone(self, formula: Any) -> set[str]:
        """The defined names in a formula, and the operations that are yet to be carried out."""
        defined = Referee([], self.given).definitions
        undone = {str(defined[n].lhs) for n in map(name_of, named_in(formula)) if n in defined}
        for part in formula.atoms(*OPERATIONS):
            is_call = part.is_Derivative and isinstance(part.expr, AppliedUndef)
            if not (is_call and {*part.variables} <= {*part.expr.args}):  # A′ can go no further
                undone.add(OPERATIONS[part.func])
        return undone


def _lines(result: Any) -> list[Any]:
    """A line may come with its reason, as in `symbolic.steps`."""
    is_several = isinstance(result, list | tuple) and result and not is_pair(result)
    lines = [line[0] if is_pair(line) else line for line in (result if is_several else [result])]
    if any(line is ... for line in lines):
        raise Unfinished
    try:
        return [tidied(as_formula(line, "Each line")) for line in lines]
    except ValueError as error:
        raise Wrong(str(error)) from None
