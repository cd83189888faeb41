"""The answer and the usual mistakes of each exercise in the lessons.

Every module in this folder has a dict named `EXERCISES`, and is found without being listed.
"""

from collections.abc import Iterator, Mapping
from importlib import import_module
from pkgutil import iter_modules

from ..verdict import Task

MODULES = sorted(module.name for module in iter_modules(__path__))


def _set_in(module: str) -> dict[str, Task]:
    return import_module(f"{__name__}.{module}").EXERCISES


class _Exercises(Mapping[str, Task]):
    """Lessons are opened in order and no further than needed, since late ones import much."""

    def __getitem__(self, name: str) -> Task:
        for exercises in map(_set_in, MODULES):
            if name in exercises:
                return exercises[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        seen = set()
        for module in MODULES:
            for name in _set_in(module):
                if name in seen:
                    raise ValueError(f"{module} sets {name}, and so does an earlier lesson.")
                seen.add(name)
                yield name

    def __len__(self) -> int:
        return sum(len(_set_in(module)) for module in MODULES)


EXERCISES = _Exercises()
