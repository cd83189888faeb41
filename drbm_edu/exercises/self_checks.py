"""The checks in a student's paper of a problem set. Neither of them knows the answer."""

from collections.abc import Sequence
from typing import Any

from . import paper
from .borrowing import own_work_only
from .cases import Case
from .checker import Exercise
from .grading import check, grade
from .verdict import Function

LEAST_LINES = 3


def derivation_task(
    *,
    symbols: str,
    question: str,
    goal: str,
    given: Sequence[str] = (),
    shorthands: Sequence[str] = (),
    without: str = "",
    separate: tuple[str, str] = ("", ""),
) -> paper.PaperExercise:
    """The arguments are those of `DerivationProblem`."""
    tests = [paper.without(without), paper.in_separate_factors(*separate)]
    return paper.PaperExercise(
        symbols,
        question,
        None,
        goal=goal,
        finished=lambda result: all(test(result) for test in tests),
        given=given,
        shorthands=shorthands,
        least_lines=LEAST_LINES,
    )


def check_lines(function: Function, **task: Any) -> None:
    """Check a derivation just as the marker will."""
    with own_work_only():
        check(function, derivation_task(**task))


def check_example(function: Function, arguments: Case, result: Any) -> None:
    """Try a function on one example, whose result is given to seven digits."""
    example = Exercise(lambda rng, size: arguments, lambda *_: result, n_cases=1)
    with own_work_only():
        verdict = grade(function, example)
    passed = "✓ That is right for this example. Marking tries other inputs, and larger ones."
    print(passed if verdict.status == "right" else verdict.message)
