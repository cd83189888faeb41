"""The files of a bank of problems, and those of a problem set in a course's folder."""

import keyword
import re
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..exercises.problems import Variant

OWN_TEXT = "own-text"  # the tag of a cell that differs from one student to the next
FILE_NAME = re.compile(r"(\d+)_([A-Za-z]\w*)", re.ASCII)
POINTS = {"routine": 5, "standard": 10, "hard": 15}


class Places(NamedTuple):
    """Where the files of the problem set `name` lie. `student` is the name of their folder."""

    course: Path
    name: str

    @property
    def key(self) -> Path:
        return self.course / "private" / "key.txt"

    @property
    def problems(self) -> Path:
        """A copy of those that were set, so that later edits to the bank change no marks."""
        return self.course / "private" / self.name / "problems"

    @property
    def records(self) -> Path:
        return self.course / "private" / self.name / "students"

    @property
    def source(self) -> Path:
        return self.course / "source" / self.name / f"{self.name}.ipynb"

    def record(self, student: str) -> Path:
        return self.records / f"{student}.json"

    def paper(self, student: str) -> Path:
        return self.course / "papers" / student / self.name / f"{self.name}.ipynb"

    def solutions(self, student: str) -> Path:
        return self.course / "solutions" / student / f"{self.name}.html"


class Problem(NamedTuple):
    """The file 03_ladder.py is for lesson 03, and has students write the function `ladder`."""

    path: Path
    lesson: str
    name: str
    title: str
    level: str
    points: int
    draw: Callable[[Random], "Variant"]

    def variant(self, seed: int) -> "Variant":
        return self.draw(Random(seed))


def lesson_and_name(path: Path) -> tuple[str, str]:
    match = FILE_NAME.fullmatch(path.stem)
    if not match or keyword.iskeyword(match[2]):
        raise ValueError(f"Name {path} like 03_ladder.py: a lesson's number, then a function's.")
    return match[1], match[2]


def choose(bank: Path, words: list[str]) -> list[Path]:
    """The files that these lesson numbers and names mean, or with no words all of them."""
    files = {path: lesson_and_name(path) for path in sorted(bank.glob("[!._]*.py"))}
    if not files:
        raise ValueError(f"There are no problems in {bank}. Ours are in the checkout's problems/.")
    chosen = set() if words else set(files)
    for word in words:
        found = {
            path
            for path, (lesson, name) in files.items()
            if word in (name, path.stem, path.name) or word.zfill(2) == lesson.zfill(2)
        }
        if not found:
            choices = ", ".join(path.stem for path in files)
            raise ValueError(f"{bank} has no problem or lesson {word!r}. It has {choices}.")
        chosen |= found
    names = [files[path][1] for path in chosen]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"Two problems in {bank} have the name {twice[0]}. Rename one.")
    return sorted(chosen)


def load(path: Path) -> Problem:
    lesson, name = lesson_and_name(path)
    module = types.ModuleType(path.stem)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        raise ValueError(described(error, path)) from None
    level = getattr(module, "LEVEL", None)
    if not module.__doc__ or level not in POINTS or not hasattr(module, "variant"):
        raise ValueError(
            f"{path} needs a docstring, which is its title; a function variant(rng); and "
            f"a LEVEL, which is one of {', '.join(map(repr, POINTS))}."
        )
    title = module.__doc__.strip().splitlines()[0].removesuffix(".")
    points = getattr(module, "POINTS", POINTS[level])
    return Problem(path, lesson, name, title, level, points, module.variant)


def described(error: Exception, path: Path) -> str:
    """An error that came out of a problem's file, with the line of that file."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
    return f"{path}{lines[-1] if lines else ''}: {type(error).__name__}: {error}"
