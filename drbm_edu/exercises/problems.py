"""One student's variant of a problem. The problems themselves are kept outside the package."""

import hashlib
import inspect
import random
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from ..symbolic.layout import Row, as_equation
from ..symbolic.lines import as_formula, as_written, open_vocabulary
from ..symbolic.names import Formula, is_definition
from ..symbolic.printing import Printer
from ..symbolic.tidying import tidied
from ..symbolic.vocabulary import Vocabulary
from .cases import CaseMaker
from .checker import Exercise
from .paper import PaperExercise
from .self_checks import derivation_task
from .verdict import Function

IMPORTS = """\
import itertools

import numpy as np
from scipy.special import expit, logsumexp, softmax"""


@dataclass(repr=False)
class DerivationProblem:
    """A derivation for marks. The student sees all of it but `steps`. Each formula is text.

    Parameters
    ----------
    text
        The problem in Markdown. The definitions, the question and the goal are set below it.
    symbols, question, goal, given, shorthands
        As for `PaperExercise`. A result may hold no Σ, Π, integral, derivative, limit or name that
        `given` defines. `goal` is plain text, since the check prints it too.
    steps
        The worked solution: three or more pairs `(line, "why")`, as for `symbolic.steps`.
    without
        Symbols that the result may not hold, as in `"Z b"`.
    separate
        Two groups of symbols that no factor of the result may mix.
    """

    text: str
    _: KW_ONLY
    symbols: str
    question: str
    goal: str
    steps: Sequence[tuple[str, str]]
    given: Sequence[str] = ()
    shorthands: Sequence[str] = ()
    without: str = ""
    separate: tuple[str, str] = ("", "")

    @cached_property
    def exercise(self) -> PaperExercise:
        return derivation_task(**self._task())

    @property
    def arguments(self) -> list[str]:
        return [str(symbol) for symbol in self.exercise.symbols]

    def statement(self) -> str:
        parts = [inspect.cleandoc(self.text)]
        conditions = []
        for fact in [*self.shorthands, *self.given]:
            if is_definition(formula := self._read(fact)):
                parts.append(_equation(f"{Printer().doprint(formula.lhs)} = {{}}", formula.rhs))
            else:
                conditions.append(f"`{fact}`")
        opening = f"Given that {' and '.join(conditions)}, start" if conditions else "Start"
        parts += [f"{opening} from", _equation("", self._read(self.question)), self.goal]
        return "\n\n".join(parts)

    def self_check(self, name: str) -> str:
        settings = [f"{key}={value!r}" for key, value in self._task().items()]
        return _call("check_lines", [name, *settings])

    def solution_code(self, name: str) -> str:
        lines = "".join(f'        "{line}",\n' for line, _ in self.steps)
        return f"def {name}({', '.join(self.arguments)}):\n    return [\n{lines}    ]"

    def working(self) -> str:
        steps = [f"{why}\n\n{_equation('= {}', self._read(line))}" for line, why in self.steps]
        return "\n\n".join(steps)

    def fingerprint(self) -> str:
        """The same for two variants whose results are equal, whatever their form.

        A shorthand counts as a name, since copied lines would be read with the copier's own.
        """
        result = tidied(as_formula(self.steps[-1][0], "The last step", self._vocabulary()))
        values = {symbol: _any_value(symbol) for symbol in result.free_symbols}
        value = result.xreplace(values).evalf(60)
        return _digest([f"{value:.40e}" if value.is_Float else str(result)])

    def _task(self) -> dict[str, Any]:
        """What the student's own check needs, less the settings that are at their defaults."""
        defaults = {each.name: each.default for each in fields(self)}
        return {
            name: getattr(self, name)
            for name, default in defaults.items()
            if name not in ("text", "steps")
            and (default is MISSING or getattr(self, name) != default)
        }

    def _vocabulary(self) -> Vocabulary:
        return open_vocabulary(self.symbols, [*self.given, *self.shorthands])

    def _read(self, line: str) -> Formula:
        return as_written(line, "A line", self._vocabulary())


@dataclass(repr=False)
class CodeProblem:
    """A function to write, which is marked on hidden inputs.

    Parameters
    ----------
    text
        The problem in Markdown, with this student's numbers in it.
    case
        As for `Exercise`, and the same for every variant. One small case is the paper's example.
    solution
        A right function of the case's arguments, which returns a number or one array. It is
        defined inside `variant`, and the worked solution lists it with the values that it takes
        from there. It may use `itertools`, `np`, `expit`, `logsumexp` and `softmax`, and must
        import anything else itself.
    why
        The worked solution's reasoning, in Markdown.
    mistakes
        As for `Exercise`. Only the feedback shows the advice.
    """

    text: str
    _: KW_ONLY
    case: CaseMaker
    solution: Function
    why: str
    mistakes: dict[str, Function] = field(default_factory=dict)

    @cached_property
    def exercise(self) -> Exercise:
        return Exercise(self.case, self.solution, self.mistakes)

    @property
    def arguments(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)

    def statement(self) -> str:
        return inspect.cleandoc(self.text)

    def self_check(self, name: str) -> str:
        example = self.case(np.random.default_rng(0), 2)
        result = np.vectorize(lambda x: float(f"{x:.7g}"))(self.solution(*example.values()))
        arguments = [f"{key}={_as_code(value)}" for key, value in example.items()]
        return _call(
            "check_example", [name, f"dict({_lines(arguments)})", f"result={_as_code(result)}"]
        )

    def solution_code(self, name: str) -> str:
        source = textwrap.dedent(inspect.getsource(self.solution))
        head, _, body = source.partition(":\n")
        numbers = inspect.getclosurevars(self.solution).nonlocals
        settings = "".join(f"    {key} = {_as_code(value)}\n" for key, value in numbers.items())
        return re.sub(r"def \w+", f"def {name}", head) + f":\n{settings}{body.rstrip()}"

    def working(self) -> str:
        return inspect.cleandoc(self.why)

    def fingerprint(self) -> str:
        """The same for two variants whose results agree on a fixed list of cases."""
        results = [self.solution(*case.values()) for case in self.exercise.cases(0)]
        numbers = np.concatenate([np.ravel(result) for result in results])
        return _digest(f"{x:.3e}" for x in numbers.round(7) + 0.0)  # adding 0 turns −0 into 0


Variant = DerivationProblem | CodeProblem


def _equation(left: str, formula: Formula) -> str:
    return as_equation(left, Row(formula, from_text=True))


def _any_value(symbol: sp.Symbol) -> sp.Rational:
    rng = random.Random(str(symbol))
    return sp.Integer(rng.randint(3, 9)) if symbol.is_integer else sp.Rational(rng.random())


def _digest(words: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]


def _as_code(value: object) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return f"np.array({value.tolist()})"
    return repr(value.item() if isinstance(value, np.ndarray | np.generic) else value)


def _lines(arguments: list[str]) -> str:
    return "\n" + textwrap.indent("".join(f"{each},\n" for each in arguments), "    ")


def _call(check: str, arguments: list[str]) -> str:
    return f"from drbm_edu.exercises import {check}\n\n{check}({_lines(arguments)})"
