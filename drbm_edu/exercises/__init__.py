"""Checks for exercises: the lessons' own, which go by the function's name, and an instructor's."""

from .cases import random_arrays
from .checker import Exercise
from .grading import check, grade, mark
from .lending import yours_or_ours
from .lessons import EXERCISES as _EXERCISES
from .paper import PaperExercise, in_separate_factors, without
from .problems import CodeProblem, DerivationProblem
from .self_checks import check_example, check_lines
from .verdict import Unfinished, Verdict, Wrong


def __getattr__(name: str) -> tuple[str, ...]:
    """`NAMES` is listed on demand, since that imports every lesson's exercises."""
    if name == "NAMES":
        return tuple(_EXERCISES)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), "NAMES"]
