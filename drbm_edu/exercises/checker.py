"""Holding a student's function against the right answer and against the usual mistakes."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np

from .._checks import check_count, check_number
from .cases import Case, CaseMaker
from .equal import equal, is_sequence, is_symbolic, numbers

Function = Callable[..., Any]


class Verdict(NamedTuple):
    """`status` is "right", "wrong" or "unfinished"."""

    status: str
    message: str


class Wrong(Exception):
    """Raise this in an exercise's `observe`, with a sentence for the student."""


class Unfinished(Exception):
    """The student has yet to replace the three dots."""


def _as_returned(function: Function, case: Case) -> Any:
    return function(*case.values())


@dataclass(repr=False)
class Exercise:
    """A task that `check(function, exercise)` and `mark(function, exercise)` can judge.

    Parameters
    ----------
    case
        `case(rng, size)` returns a dict of the function's arguments, in order. `size` grows from 2
        to 5, so that the first failure is small enough to work by hand. See `random_arrays`.
    answer
        A right function. It may return numbers, a sympy formula, condition or set, or a tuple of
        those. Any equal form passes. With None, `observe` alone judges, by raising `Wrong`.
    mistakes
        Maps advice to a wrong function. The advice is given only to a student whose function
        agrees with that one on every case.
    observe
        `observe(function, case)` calls the function and returns what to compare, for a task with
        many right results. By default that is the result itself.
    observed
        The words that introduce that value in a message.
    parts
        Names for the values of a result that is a tuple.
    tolerance
        The absolute error allowed, beyond rounding.
    n_cases
        How many cases to try.
    """

    case: CaseMaker
    answer: Function | None
    mistakes: dict[str, Function] = field(default_factory=dict)
    observe: Callable[[Function, Case], Any] = _as_returned
    observed: str = "it returned"
    _: KW_ONLY
    parts: tuple[str, ...] = ()
    tolerance: float = 1e-6
    n_cases: int = 20

    def __post_init__(self) -> None:
        if not callable(self.case):
            raise ValueError("case must be a function (rng, size) that returns the arguments.")
        if not callable(self.answer) and (self.answer is not None or self.observe is _as_returned):
            raise ValueError("answer must be a right function, or None if observe is the judge.")
        if not isinstance(self.mistakes, dict) or not all(map(callable, self.mistakes.values())):
            raise ValueError('mistakes must be a dict like {"Some advice.": wrong_function}.')
        check_number("tolerance", self.tolerance)
        check_count("n_cases", self.n_cases)

    def _judge(self, name: str, function: Function, seed: int) -> None:
        rng = np.random.default_rng(seed)
        cases = [self.case(rng, 2 + 4 * index // self.n_cases) for index in range(self.n_cases)]
        if not all(isinstance(case, dict) for case in cases):
            raise ValueError('case must return a dict of arguments, like {"x": rng.random(size)}.')

        @cache
        def got(index: int) -> Any:
            return try_out(name, function, cases[index], self.observe)

        for index, case in enumerate(cases):
            # Ours comes first: an error in our own answer is not the student's.
            expected = self._reference(self.answer, case) if self.answer else None
            result = got(index)
            if self.answer and not self._agree(result, expected):
                lines = self._difference(result, expected, self._advice(got, cases))
                raise _failure(name, case, *lines)

    def _reference(self, function: Function, case: Case) -> Any:
        """What we observe of one of the exercise's own functions."""
        with np.errstate(all="ignore"):
            return self.observe(lambda *arguments: function(*deepcopy(arguments)), deepcopy(case))

    def _agree(self, got: Any, expected: Any) -> bool:
        return equal(got, expected, self.tolerance)

    def _advice(self, got: Callable[[int], Any], cases: list[Case]) -> str | None:
        for advice, mistake in self.mistakes.items():
            slips = (self._reference(mistake, case) for case in cases)
            with suppress(Unfinished, Wrong):  # on a later case, it fails in another way
                if all(self._agree(got(index), slip) for index, slip in enumerate(slips)):
                    return advice
        return None

    def _difference(self, got: Any, expected: Any, advice: str | None) -> list[str]:
        observed = self.observed
        if self.parts:
            if not is_sequence(got, len(self.parts)):
                wanted = f"Return {len(self.parts)} separate values: {', '.join(self.parts)}."
                return [f"{observed} {_shown(got)}", wanted]
            if self._agree(got[::-1], expected):
                advice = f"The values are swapped. Return the {self.parts[0]} first."
            first = list(map(self._agree, got, expected)).index(False)
            observed, got, expected = f"your {self.parts[first]} was", got[first], expected[first]
        advice = advice or _general_advice(got, expected)
        if is_symbolic(expected):  # to show this answer would be to solve the exercise
            return [f"{observed} {_shown(got)}", "which does not equal the answer.", advice]
        return [f"{observed} {_shown(got)}", f"but the answer is {_shown(expected)}", advice]


class RandomExercise(Exercise):
    """For a function that samples. `observe` returns a row of statistics for each draw.

    The cases hold an `rng`. The student's averages may differ from ours by chance, so the limit is
    in standard errors, and a right function exceeds it about once in a million checks.
    """

    def _reference(self, function: Function, case: Case) -> Any:
        # Ours are fast, so they draw more, and nearly all the noise is the student's.
        cases = [case | {"rng": np.random.default_rng([1, repeat])} for repeat in range(8)]
        return np.vstack([Exercise._reference(self, function, case) for case in cases])

    def _agree(self, got: Any, expected: Any) -> bool:
        error = expected.std(axis=0) * np.sqrt(1 / len(got) + 1 / len(expected))
        gap = np.abs(got.mean(axis=0) - expected.mean(axis=0))
        # The second term is for rare events, whose counts are far from Gaussian.
        return bool((gap <= 5.5 * error + 6 / len(got)).all())

    def _difference(self, got: Any, expected: Any, advice: str | None) -> list[str]:
        means = got.mean(axis=0).round(2), expected.mean(axis=0).round(2)
        return super()._difference(*means, advice)


def try_out(name: str, function: Function, case: Case, observe: Function = _as_returned) -> Any:
    """What we observe of the student's function. It raises `Wrong` or `Unfinished`."""
    results = []

    def attempt(*arguments: Any) -> Any:
        # Copies, since the function may write into them. A generator must move on, though.
        copies = [a if isinstance(a, np.random.Generator) else deepcopy(a) for a in arguments]
        try:
            result = function(*copies)
        except (Exception, SystemExit) as error:
            if isinstance(error, NotImplementedError) and not str(error):
                raise Unfinished from None
            raise _failure(name, case, _crash(error, name, case)) from None
        if result is ... or (isinstance(result, tuple) and any(p is ... for p in result)):
            raise Unfinished
        if result is None:
            raise _failure(name, case, "it returned nothing. Is a `return` missing?")
        results.append(result)
        return result

    try:
        with np.errstate(all="ignore"):
            return observe(attempt, deepcopy(case))
    except (Unfinished, Wrong):
        raise
    except Exception as error:
        if not results:
            raise
        problem = "which is not in the form that the exercise asks for."
        raise _failure(name, case, f"it returned {_shown(results[-1])},", problem) from error


def _general_advice(got: Any, expected: Any) -> str:
    theirs, ours = numbers(got), numbers(expected)
    if isinstance(got, list) and getattr(expected, "is_scalar", False):
        return "You returned a list. sp.solve lists its solutions: take one out, with [0]."
    if ours is not None and not is_symbolic(expected):
        wanted = f"has shape {ours.shape}" if ours.ndim else "is one number"
        if theirs is None:
            return f"Your result is not made of real numbers. The answer {wanted}."
        if theirs.shape != ours.shape and (ours.ndim or theirs.size != 1):
            found = f"has shape {theirs.shape}" if theirs.ndim else "is one number"
            return f"Your result {found}, and the answer {wanted}."
        if (np.isfinite(ours) & ~np.isfinite(theirs)).any():
            return (
                "nan and inf can come from dividing by 0, or from an overflow: exp is inf past 709,"
                " and inf/inf is nan. Find the step at which yours arises here, and rewrite it."
            )
    return "This is no mistake that the check knows. Follow this case through your code."


def _failure(name: str, case: Case, *lines: str) -> Wrong:
    """What went wrong, after those inputs that are worth showing."""
    given = [
        f"  {key} = {_shown(value)}"
        for key, value in case.items()
        if not (callable(value) or isinstance(value, np.random.Generator) or str(value) == key)
    ]
    return Wrong("\n".join(["With" if given else f"When {name} was called,", *given, *lines]))


def _shown(value: Any) -> str:
    # In the legacy style, a NumPy number prints as 2, and not as np.int64(2).
    with np.printoptions(formatter={"float_kind": "{:.6g}".format}, legacy="1.25"):
        text = f"{value:.7g}" if isinstance(value, float) else repr(value)
    return shorten(text, 600, placeholder=" …")


def _crash(error: BaseException, name: str, case: Case) -> str:
    """Describe an error that came out of the student's function."""
    frames = traceback.extract_tb(error.__traceback__)[1:]  # the first is our own call
    lines = [f"it raised {type(error).__name__}: {shorten(str(error), 300, placeholder=' …')}"]
    if not frames and isinstance(error, TypeError):
        return f"{lines[0]}\nKeep the arguments of {name} as the exercise gave them."
    theirs = [frame.line for frame in frames if frame.filename == frames[0].filename]
    lines += [f"in the line: {line}" for line in theirs[-1:] if line]
    is_product = "matmul" in str(error) and "mismatch" in str(error)
    if is_product:  # NumPy's own words speak of gufuncs and core dimensions
        lines[0] = "it raised ValueError: in a @ b, the last size of a must be the first size of b"
    wants_numbers = any(words in str(error) for words in ("ufunc", "expression to float"))
    if wants_numbers and any(map(is_symbolic, case.values())):
        lines[0] = "it gave a symbol to NumPy or math. Use sp.exp, symbolic.sigmoid and the like"
    shapes = [f"{key} {value.shape}" for key, value in case.items() if getattr(value, "ndim", 0)]
    if shapes and (is_product or "shape" in str(error)):
        lines.append(f"The shapes are {', '.join(shapes)}.")
    return "\n".join(lines)
