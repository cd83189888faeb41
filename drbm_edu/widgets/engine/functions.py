"""A function that an explorer was given: whose it is, and whether it has been edited since."""

import inspect
import linecache
import traceback
from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]


def _package(function: Function) -> str:
    return str(getattr(function, "__module__", "")).partition(".")[0]


def is_ours(function: Function) -> bool:
    """Whether it is the course's, as is the stand-in that `yours_or_ours` lends."""
    return _package(function) == "drbm_edu"


def function_name(function: Function) -> str:
    owners = {"drbm_edu": "the course's ", "__main__": "this notebook's "}
    return owners.get(_package(function), "") + getattr(function, "__name__", "function")


def place_of(error: BaseException) -> str:
    """The notebook's line at which this error arose, unless it was raised on purpose."""
    frames = list(traceback.walk_tb(error.__traceback__))
    in_notebook = [pair for pair in frames if pair[0].f_globals.get("__name__") == "__main__"]
    if not in_notebook:
        return ""
    frame, number = in_notebook[-1]
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    raiser = frames[-1][0].f_globals.get("__name__", "")
    if line.startswith("raise ") or raiser.startswith("drbm_edu."):
        return ""
    return f" (in {frame.f_code.co_name}, at the line: {line})"


class Followed:
    """Running a cell again makes a new function under the old name. This finds the new one."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self._name = getattr(function, "__name__", "")
        # `yours_or_ours` wraps a student's function, as a decorator would.
        self._original = inspect.unwrap(function)
        self._names = getattr(self._original, "__globals__", {})
        if self._now_named() is None or self.newest() is not function:
            self._names = {}  # its name is not its own, so nothing under that name is an edit of it

    def newest(self) -> Function:
        found = self._now_named()
        if found is None or inspect.unwrap(found) is self._original:
            return self.function
        return found

    def _now_named(self) -> Function | None:
        found = self._names.get(self._name)
        # `gradient = something_else` gives the name another meaning, and is no edit.
        return found if getattr(found, "__name__", None) == self._name else None
