"""Exercises for paper and pencil: the student types in their lines, or just their result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ..symbolic.instances import FALSE
from ..symbolic.layout import CROSS, DOUBT, TICK, Row
from ..symbolic.lines import as_conditions, as_formula, listed, open_vocabulary
from ..symbolic.names import Formula, is_definition, name_of, named_in, parts_of
from ..symbolic.referee import Referee, Ruling, definitions_in, names_behind
from ..symbolic.spelling import plain, standard
from ..symbolic.tidying import tidied
from ..symbolic.vocabulary import Vocabulary
from .trying import try_out
from .verdict import Function, Wrong
from .working import Working, lines_in

OPERATIONS = {
    sp.Derivative: "a derivative",
    sp.Integral: "an integral",
    sp.Limit: "a limit",
    sp.Product: "a product",
    sp.Sum: "a sum",
}


@dataclass(repr=False)
class PaperExercise:
    """A derivation to do by hand. The student's function returns a list of lines, or the last one.

    Each formula, the student's or the instructor's, is text or a sympy expression.

    Parameters
    ----------
    symbols
        The function's arguments, in order: names, as in `"v W alpha_0"`, or else sympy symbols,
        indexed symbols and undefined functions.
    question, answer
        The formula to start from, and one finished form of it. With None for `answer`, the
        exercise holds no secret, and a result may have no Σ, Π, integral or derivative at all.
    goal
        A sentence that says what a finished result looks like, for a student who stops short.
    finished
        `finished(result)` says whether a right result has that form. Besides, a result may not
        hold the question, or a Σ, Π, integral, derivative or defined name that `answer` is rid of.
    mistakes
        Maps advice to a wrong formula. It is given if the first wrong line equals that formula.
    given
        Conditions and definitions, as for `symbolic.steps`.
    shorthands
        Definitions such as `"r = e^α"`, for the names that the lesson uses. Unlike those of
        `given`, they may stand in a finished result.
    least_lines
        How many different lines the student must write, besides those that name a piece.
    """

    symbols: Any
    question: Formula
    answer: Formula
    _: KW_ONLY
    goal: str
    finished: Callable[[Formula], bool] = lambda result: True
    mistakes: Mapping[str, Formula] = field(default_factory=dict)
    given: Any = None
    shorthands: Any = None
    least_lines: int = 1

    def __post_init__(self) -> None:
        self._has_answer = self.answer is not None
        if not self._has_answer:
            self.answer = self.question  # which every true line equals just as well
        names = self.symbols.split() if isinstance(self.symbols, str) else list(self.symbols)
        sources = [self.question, self.answer, *listed(self.given), *listed(self.shorthands)]
        vocabulary = open_vocabulary(names, sources)
        self.symbols = [vocabulary.declare(n) if isinstance(n, str) else n for n in names]
        self.shorthands = as_conditions(self.shorthands, vocabulary)
        if not all(map(is_definition, self.shorthands)):
            raise ValueError('shorthands takes only definitions, such as "r = e^α".')
        self.given = as_conditions(self.given, vocabulary)
        self._vocabulary = vocabulary
        self.question = self.in_full(self.question, "question")
        self.answer = self.in_full(self.answer, "answer")
        self.mistakes = {why: self.in_full(f, "A mistake") for why, f in self.mistakes.items()}

    def in_full(self, source: Formula, which: str = "A line") -> Formula:
        """One of the instructor's formulas, read, and with the shorthands put in."""
        return _put_in(self.shorthands, tidied(as_formula(source, which, self._vocabulary)))

    def judge(self, name: str, function: Function, seed: int) -> None:
        """Raise `Wrong` or `Unfinished`, unless every line is true and the last is finished."""
        self.mark_lines(name, function, seed, [])

    def mark_lines(self, name: str, function: Function, seed: int, sheet: list[Row]) -> None:
        """As `judge`, and add to `sheet` each line as it was read, up to the first wrong one."""
        if self._our_own_fault:
            raise ValueError(self._our_own_fault)
        lines = lines_in(try_out(name, function, {str(symbol): symbol for symbol in self.symbols}))
        working = self._new_working()
        before = "the question"
        for number, line in enumerate(lines, start=1):
            this = f"line {number}" if len(lines) > 1 else "your result"
            piece, written = working.read(line, this.capitalize())
            shown = written if piece is None else sp.Eq(piece, written, evaluate=False)
            row = Row(shown, from_text=isinstance(line, str))
            if piece is not None and number < len(lines):
                sheet.append(row)
                continue
            # Every earlier line equals the answer, so the answer can stand in for the line before.
            ruling = self._rule(self.answer, written, working, seed, (before, this))
            mark = TICK if ruling.holds else CROSS if ruling.status == FALSE else DOUBT
            sheet.append(row._replace(mark=mark))
            if mark == DOUBT:
                raise Wrong(f"The check cannot tell whether {this} is true. Write it more simply.")
            if mark == CROSS:
                head = f"Line {number} is the first wrong line:" if lines[1:] else "Your result is"
                said = [head, f"  {line}", f"It does not equal {before}."]
                # With nothing to vary, the value would be the answer.
                if self.answer.free_symbols or self.answer.has(sp.Derivative):
                    said[-1] += f" {ruling.evidence}"
                raise Wrong("\n".join([*said, *self._advice(written, working)]))
            before = this
        self._check_finished(tidied(written), working)
        if len({str(row.formula) for row in sheet if row.mark == TICK}) < self.least_lines:
            wanted = f"at least {self.least_lines} different lines that equal the question"
            raise Wrong(f"Your result is right. Now show your working, in {wanted}.")

    @cached_property
    def _our_own_fault(self) -> str | None:
        if not self._has_answer:
            return None if self._left_to_do(self.question) else "finished must refuse the question."
        if not self._rule(self.question, self.answer, self._new_working()).holds:
            return "answer must equal question. Try the two in symbolic.steps."
        if self._left_to_do(self.answer) or not self._left_to_do(self.question):
            return "finished must accept the answer, and refuse the question."
        return None

    def _new_working(self) -> Working:
        facts = [*self.given, *self.shorthands]
        definitions = definitions_in(facts)
        vocabulary = Vocabulary([*self.symbols, self.question, self.answer, *map(_outward, facts)])
        conditions = [fact for fact in self.given if not is_definition(fact)]
        fixed = names_behind(sp.Tuple(self.answer, *conditions), definitions)
        fixed -= {str(blank) for fact in facts for blank in _blanks(fact)}
        fixed |= {str(symbol) for symbol in vocabulary.names.values()} - set(definitions)
        return Working(vocabulary, definitions, fixed)

    def _rule(
        self,
        ours: Formula,
        line: Formula,
        working: Working,
        seed: int = 0,
        names: Sequence[str] = ("", ""),
    ) -> Ruling:
        conditions = [fact for fact in self.given if not is_definition(fact)]
        given = [*conditions, *working.definitions.values()]
        line = tidied(line)
        referee = Referee([self.question, self.answer, ours, line], given, seed)
        return referee.rule(ours, line, names)

    def _advice(self, line: Formula, working: Working) -> list[str]:
        for advice, mistake in self.mistakes.items():
            if self._rule(mistake, line, working).holds:
                return [advice]
        return []

    def _check_finished(self, result: Formula, working: Working) -> None:
        abbreviations = [
            definition
            for definition in working.definitions.values()
            if definition in self.shorthands or standard(str(definition.lhs)) in working.pieces
        ]
        result = _put_in(abbreviations, result)
        # A factor in front, as in 2x, does not hide the question.
        question, theirs, ours = (
            sp.expand_power_exp(form).as_content_primitive()[1]
            for form in (self.question, result, self.answer)
        )
        if theirs.has(question) and not ours.has(question):
            left_to_do: str | None = "still holds the question"
        else:
            left_to_do = self._left_to_do(result)
        if left_to_do:
            raise Wrong(f"All that you wrote is true, but your result {left_to_do}.\n{self.goal}")

    def _left_to_do(self, result: Formula) -> str | None:
        may_stay = self._undone(self.answer) if self._has_answer else set()
        if extra := self._undone(result) - may_stay:
            return f"still holds {min(extra)}"
        return None if self.finished(result) else "is not finished"

    def _undone(self, formula: Formula) -> set[str]:
        """The defined names in a formula, and the operations that are yet to be carried out."""
        defined = definitions_in(self.given)
        undone = {str(defined[n].lhs) for n in map(name_of, named_in(formula)) if n in defined}
        for part in formula.atoms(*OPERATIONS):
            is_call = part.is_Derivative and isinstance(part.expr, AppliedUndef)
            if not (is_call and {*part.variables} <= {*part.expr.args}):  # A′ can go no further
                undone.add(OPERATIONS[part.func])
        return undone


def without(names: str) -> Callable[[Formula], bool]:
    """A test for `finished`: none of these symbols is left."""
    unwanted = set(map(standard, map(plain, names.split())))
    return lambda result: not unwanted & {standard(str(s)) for s in result.free_symbols}


def in_separate_factors(names: str, others: str) -> Callable[[Formula], bool]:
    """A test for `finished`: no factor holds a symbol from each of the two groups."""
    lacks_first, lacks_second = without(names), without(others)

    def is_separated(result: Formula) -> bool:
        factors = sp.Mul.make_args(sp.expand_power_exp(result))
        return all(lacks_first(factor) or lacks_second(factor) for factor in factors)

    return is_separated


def _blanks(fact: Formula) -> Sequence[Formula]:
    """The t of a definition such as A(t) = t², which means nothing outside it."""
    return parts_of(fact.lhs) if is_definition(fact) else ()


def _outward(fact: Formula) -> Formula:
    return sp.Tuple(*fact.args).xreplace(dict.fromkeys(_blanks(fact), sp.S.One))


def _put_in(definitions: Iterable[Formula], formula: Formula) -> Formula:
    """The formula with each of these names replaced by what it stands for."""
    by_name = {name_of(definition.lhs): definition for definition in definitions}

    def expanded(part: Formula) -> Formula:
        if isinstance(part, sp.Derivative):  # its variable must stay a name
            return sp.Derivative(expanded(part.expr), *part.variable_count)
        parts = [expanded(each) for each in parts_of(part)]
        if isinstance(part, sp.Symbol | sp.Indexed | AppliedUndef) and name_of(part) in by_name:
            left, right = by_name[name_of(part)].args
            return expanded(right).xreplace(dict(zip(parts_of(left), parts, strict=True)))
        if part.is_Indexed:
            return part.base[tuple(parts)]
        return part.func(*parts) if parts else part

    return expanded(formula)
