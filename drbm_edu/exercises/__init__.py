"""Checks for the lessons' exercises. `check(my_function)` goes by the function's name."""

from collections.abc import Callable
from typing import Any

from .._checks import check_choice
from . import _drbm, _stacks
from ._checker import Verdict

__all__ = ["NAMES", "Verdict", "check", "grade"]

_EXERCISES = _drbm.EXERCISES | _stacks.EXERCISES
NAMES = tuple(_EXERCISES)


def grade(function: Callable[..., Any], name: str | None = None) -> Verdict:
    """Try a student's function on many inputs. Its own errors become part of the verdict."""
    if not callable(function):
        raise ValueError("Pass the function itself, without calling it: check(my_function).")
    name = name or getattr(function, "__name__", "")
    check_choice("exercise", name, NAMES)
    return _EXERCISES[name].grade(name, function)


def check(function: Callable[..., Any], name: str | None = None) -> None:
    """Print the verdict. A wrong or unfinished answer never stops the notebook."""
    print(grade(function, name).message)
