"""Holding a student's function against the right answer and against the usual mistakes."""

import traceback
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

Function = Callable[..., Any]
Case = dict[str, Any]


class Verdict(NamedTuple):
    """`status` is "right", "wrong" or "unfinished"."""

    status: str
    message: str


class Wrong(Exception):
    """Raised by an exercise's `observe`, with advice for the student."""


def _as_returned(function: Function, case: Case) -> Any:
    return function(*case.values())


@dataclass
class Exercise:
    """`case(rng, size)` makes arguments, and `mistakes` maps advice to a function that earns it.

    What is compared is `observe(function, case)`: by default the result, but for a random
    function some averages. With no `answer`, `observe` alone judges, by raising `Wrong`.
    `parts` names the values of a result that is a tuple.
    """

    case: Callable[[np.random.Generator, int], Case]
    answer: Function | None
    mistakes: dict[str, Function] = field(default_factory=dict)
    observe: Callable[[Function, Case], Any] = _as_returned
    observed: str = "it returned"
    parts: tuple[str, ...] = ()
    fallback: str = "Work this case by hand, and see where your code departs from it."
    tolerance: float = 1e-6
    n_cases: int = 20

    def grade(self, name: str, function: Function) -> Verdict:
        for case in self._cases():
            try:
                got = self._run(function, case)
            except NotImplementedError:
                return Verdict(
                    "unfinished", f"○ {name} is waiting for you: replace the three dots."
                )
            except Wrong as advice:
                return Verdict("wrong", f"✗ Not yet. {advice}")
            except Exception as error:
                return _failure(case, _crash(error, name, case))
            if self.answer and not self._close(got, expected := self._run(self.answer, case)):
                return _failure(case, *self._difference(function, got, expected))
        tried = f" on all {self.n_cases} inputs" if self.n_cases > 1 else ""
        return Verdict("right", f"✓ {name} is right{tried}.")

    def _cases(self) -> Iterator[Case]:
        """Small cases come first, so that the one shown can be worked by hand."""
        rng = np.random.default_rng(0)
        return (self.case(rng, 2 + index // 5) for index in range(self.n_cases))

    def _run(self, function: Function, case: Case) -> Any:
        def attempt(*arguments: Any) -> Any:
            result = function(*arguments)
            if result is ...:
                raise NotImplementedError
            if result is None:
                raise Wrong("The function returned nothing. Is its `return` missing?")
            return result

        with np.errstate(all="ignore"):
            return self.observe(attempt, deepcopy(case))

    def _close(self, got: Any, expected: Any) -> bool:
        if isinstance(expected, tuple):
            fits = isinstance(got, tuple | list) and len(got) == len(expected)
            return fits and all(map(self._close, got, expected))
        try:
            got = np.asarray(got, dtype=float)
        except (TypeError, ValueError):
            return False
        return got.shape == np.shape(expected) and np.allclose(
            got, expected, rtol=1e-6, atol=self.tolerance, equal_nan=True
        )

    def _difference(self, function: Function, got: Any, expected: Any) -> list[str]:
        observed = self.observed
        if self.parts:
            if not isinstance(got, tuple | list) or len(got) != len(self.parts):
                return [f"Return {len(self.parts)} separate values: {', '.join(self.parts)}."]
            first = list(map(self._close, got, expected)).index(False)
            observed, got, expected = f"your {self.parts[first]} was", got[first], expected[first]
        advice = self._advice(function, got, expected)
        return [f"{observed}{_shown(got)}", f"but the answer is{_shown(expected)}", advice]

    def _advice(self, function: Function, got: Any, expected: Any) -> str:
        for advice, mistake in self.mistakes.items():
            try:
                if all(
                    self._close(self._run(function, case), self._run(mistake, case))
                    for case in self._cases()
                ):
                    return advice
            except Exception:  # it fails in some other way on a later case
                break
        if (shape := getattr(got, "shape", None)) not in (None, np.shape(expected)):
            return f"Your result has shape {shape}, and the answer has {np.shape(expected)}."
        return self.fallback


def _failure(case: Case, *lines: str) -> Verdict:
    given = [f"  {name} ={_shown(value)}" for name, value in case.items() if _showable(value)]
    return Verdict("wrong", "\n".join(["✗ Not yet." + " With" * bool(given), *given, *lines]))


def _showable(value: Any) -> bool:
    return not callable(value) and not isinstance(value, np.random.Generator)


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray):
        text = np.array2string(value, precision=4, suppress_small=True, separator=", ")
        return " " + " ".join(text.split())
    return f" {value:.7g}" if isinstance(value, float) else f" {value!r}"


def _crash(error: Exception, name: str, case: Case) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == name]
    line = f"\nin the line: {frames[-1].line}" if frames and frames[-1].line else ""
    shapes = [f"{key} {value.shape}" for key, value in case.items() if np.ndim(value)]
    if not shapes or ("matmul" not in str(error) and "broadcast" not in str(error)):
        return f"it raised {type(error).__name__}: {error}{line}"
    return (
        f"two shapes did not fit{line}\nThe shapes are {', '.join(shapes)}. In a @ b, the last "
        "size of a must be the first size of b, and .T does nothing to a vector."
    )


def random_arrays(**shapes: str) -> Callable[[np.random.Generator, int], Case]:
    """Cases of short decimals, from shapes like W="ih". No two axes are equally long.

    A shape that begins with "p" holds probabilities, and one that begins with "b" holds bits.
    """

    def case(rng: np.random.Generator, size: int) -> Case:
        lengths = {"i": size, "h": size + 1, "c": size + 2, "r": size - 1}
        arrays = {}
        for name, axes in shapes.items():
            shape = [lengths[axis] for axis in axes.lstrip("pb")]
            if axes[0] == "b":
                arrays[name] = rng.integers(2, size=shape).astype(float)
            else:
                low, high = (0.1, 0.9) if axes[0] == "p" else (-2.0, 2.0)
                arrays[name] = rng.uniform(low, high, shape).round(1)
        return arrays

    return case
