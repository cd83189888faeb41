"""Noticing an answer that has the package do its work. Only work for marks is watched."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

from .verdict import Wrong

# The parts of the package that know the course's mathematics.
KNOWING = tuple(
    f"drbm_edu.{part}"
    for part in ("exact", "experiments", "formulas", "inference", "models", "symbolic", "units")
)
ALWAYS_ALLOWED = {"sigmoid"}
_allowed: ContextVar[Collection[str] | None] = ContextVar("allowed", default=None)


@contextmanager
def own_work_only() -> Iterator[None]:
    """An answer that is tried in this block may not call the package."""
    token = _allowed.set(ALWAYS_ALLOWED)
    try:
        yield
    finally:
        _allowed.reset(token)


@contextmanager
def watched() -> Iterator[None]:
    """Goes round one call of an answer, and raises `Wrong` if that borrowed what it may not."""
    allowed = _allowed.get()
    if allowed is None:
        yield
        return
    borrowed: list[str] = []

    def notice(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and _is_knowing(frame) and not _is_knowing(frame.f_back):
            name = frame.f_code.co_qualname
            if not name.startswith("<") and name.partition(".")[0] not in allowed:
                borrowed.append(f"{frame.f_globals['__name__']}.{name}")

    profiler = sys.getprofile()
    sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(profiler)
    if borrowed:
        raise Wrong(f"Your answer calls {borrowed[0]}. For marks, write that step yourself.")


def _is_knowing(frame: FrameType | None) -> bool:
    return frame is not None and str(frame.f_globals.get("__name__")).startswith(KNOWING)
