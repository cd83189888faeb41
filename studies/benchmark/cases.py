"""What a case is: our job and a peer's, on the same inputs, at any size."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

Job = Callable[[], object]


class Jobs(NamedTuple):
    """Each must bear repeating. They run in a temporary folder."""

    ours: Job
    peer: Job


class Seconds(NamedTuple):
    """What a case that holds its own stopwatch gives, in place of `Jobs`."""

    ours: float
    peer: float


Prepare = Callable[..., Jobs | Seconds]


@dataclass(frozen=True)
class Case:
    table: str
    name: str
    peer: str
    #: Given a size, if the case has one, it makes the inputs. That is not timed.
    prepare: Prepare
    #: The usual size. The case also runs at ten times this.
    size: int | None = None
    counted: str = "rows"
    #: The size that warms the case up, and at which the tests run it.
    tiny: int = 30
    threads: int = 1
    needs: tuple[str, ...] = ()

    @property
    def lacks(self) -> list[str]:
        return [module for module in self.needs if not find_spec(module)]

    def fits(self, name: str) -> bool:
        return name == self.table or name in self.name

    def at(self, size: int | None) -> Jobs | Seconds:
        return self.prepare(size) if self.size else self.prepare()


@dataclass
class Table:
    name: str
    cases: list[Case] = field(default_factory=list)

    def add(self, name: str, peer: str, prepare: Prepare, **options: object) -> Prepare:
        self.cases.append(Case(self.name, name, peer, prepare, **options))
        return prepare

    def case(self, name: str, peer: str, **options: object) -> Callable[[Prepare], Prepare]:
        """`add`, as a decorator."""
        return partial(self.add, name, peer, **options)
