"""Finding a function's exercise, and giving the verdict."""

import io
import logging
import random
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar

import numpy as np

from .._checks import check_choice, check_count
from ..symbolic.layout import Row, show_marked
from .lessons import EXERCISES
from .paper import PaperExercise
from .verdict import Function, Task, Unfinished, Verdict, Wrong

Which = Task | str | None
being_judged: ContextVar[Task | None] = ContextVar("being_judged", default=None)


def find(function: Function, exercise: Which) -> tuple[str, Task]:
    """What to call the function in a message, and its exercise."""
    if not callable(function):
        raise ValueError("Pass the function itself, without calling it: check(my_function).")
    called = getattr(function, "__name__", "")
    if isinstance(exercise, Task):
        return called if called.isidentifier() else "your function", exercise
    name = exercise or called
    check_choice("exercise", name, EXERCISES)
    return name, EXERCISES[name]


def grade(function: Function, exercise: Which = None, *, seed: int = 0) -> Verdict:
    """Try a student's function on many inputs. Its own errors become part of the verdict.

    `exercise` is an `Exercise`, a `PaperExercise` or one of `NAMES`, by default the function's own
    name. `seed` chooses the inputs.
    """
    return _grade(function, exercise, seed, [])


def _grade(function: Function, exercise: Which, seed: int, sheet: list[Row]) -> Verdict:
    """`sheet` receives the lines of a paper exercise, as they were read."""
    name, task = find(function, exercise)
    check_count("seed", seed, least=0)
    praise = None
    token = being_judged.set(task)
    try:
        if isinstance(task, PaperExercise):
            task.mark_lines(name, function, seed, sheet)
        else:
            praise = task.judge(name, function, seed)
    except Unfinished:
        return Verdict("unfinished", f"○ {name} is waiting for you: replace the three dots.")
    except Wrong as advice:
        return Verdict("wrong", f"✗ Not yet. {advice}")
    finally:
        being_judged.reset(token)
    return Verdict("right", praise or f"✓ {name} is right.")


def check(function: Function, exercise: Which = None) -> None:
    """Print the verdict. A wrong or unfinished answer never stops the notebook.

    The lines of a paper exercise are first shown as they were read, each with its mark.
    """
    sheet: list[Row] = []
    verdict = _grade(function, exercise, 0, sheet)
    if sheet:
        show_marked(sheet)
    print(verdict.message)


class _NoMarks(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would be all the checker's."""
        return str(self).splitlines()


def mark(function: Function, exercise: Which = None, *, seed: int = 1) -> None:
    """Raise `AssertionError` unless the function is right. This is for nbgrader's test cells.

    The inputs are those of `check` only if `seed` is 0. What the function prints is not shown.
    """
    sheet: list[Row] = []
    with quietly():
        verdict = _grade(function, exercise, seed, sheet)
    # A test cell marks an answer with several seeds, and its lines need showing only once.
    if sheet and (seed == 0 or verdict.status != "right"):
        show_marked(sheet)
    if verdict.status != "right":
        raise _NoMarks(verdict.message)
    print(verdict.message)


@contextmanager
def quietly() -> Iterator[None]:
    """Hide what an answer prints or logs, and give one that is unseeded the same mark each time."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    logging_level = logging.root.manager.disable
    handlers = list(logging.root.handlers)
    logging.disable()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(logging_level)
        # logging.info adds a handler for the stream of the moment, which nobody will read.
        logging.root.handlers[:] = handlers
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
