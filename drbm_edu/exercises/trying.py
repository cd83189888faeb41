"""Calling a student's function, which may do anything."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from .borrowing import watched
from .cases import Case
from .messages import crash, failure, shown
from .verdict import Function, Unfinished, Wrong

Observer = Callable[[Function, Case], Any]


def as_returned(function: Function, case: Case) -> Any:
    return function(*case.values())


def try_out(name: str, function: Function, case: Case, observe: Observer = as_returned) -> Any:
    """What we observe of the student's function. It raises `Wrong` or `Unfinished`."""
    results = []

    def attempt(*arguments: Any) -> Any:
        # Copies, since the function may write into them. A generator must move on, though.
        copies = [a if isinstance(a, np.random.Generator) else deepcopy(a) for a in arguments]
        try:
            with watched():
                result = function(*copies)
        except Wrong:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, NotImplementedError) and not str(error):
                raise Unfinished from None
            raise failure(name, case, crash(error, name, case)) from None
        if result is ... or (isinstance(result, tuple) and any(part is ... for part in result)):
            raise Unfinished
        if result is None:
            raise failure(name, case, "it returned nothing. Is a `return` missing?")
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
        raise failure(name, case, f"it returned {shown(results[-1])},", problem) from error
