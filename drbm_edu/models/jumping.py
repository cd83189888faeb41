"""When persistent chains are offered a jump, by `formulas.jumps`."""

from dataclasses import dataclass

from .settings import is_on

REST = 9


@dataclass
class Jumping:
    """An offer at every step, but a rest after one that no chain took.

    A large model of digits refuses nearly every offer, and so spends little time on them.
    """

    is_allowed: bool = False
    steps_to_rest: int = 0

    def is_due(self) -> bool:
        """Ask once in each step."""
        self.steps_to_rest -= 1
        return self.is_allowed and self.steps_to_rest < 0

    def record(self, n_jumps: int) -> None:
        self.steps_to_rest = 0 if n_jumps else REST


def jumping_for(setting: bool | None, by_default: bool, is_persistent: bool) -> Jumping:
    if setting and not is_persistent:
        raise ValueError("Only persistent chains can jump. Add persistent=True, or drop jumps.")
    return Jumping(is_on(setting, by_default and is_persistent))
