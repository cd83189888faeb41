"""How long and how fast to train: what "auto" stands for.

Each "auto" gives the customary setting on images, and departs from it for a table of measurements,
which has few rows and so would get few updates.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from ..units import Bernoulli, Bipolar, Gaussian, Unit
from ..units.base import gain, has_cap
from .settings import is_auto

LAST_STALL = 5


class Schedule(NamedTuple):
    learning_rate: float
    batch_size: int
    max_epochs: int
    decay: bool = False
    patience: int | None = None
    max_stalls: int = LAST_STALL
    warm_up_epochs: int = 0
    #: A fit whose loss is still above this half way has not begun to learn, and gets longer.
    plateau: float = np.inf
    #: Whether a decaying rate falls after each batch, and not only after each epoch.
    is_smooth: bool = False


class Effort(NamedTuple):
    """The usual epochs for a job, and the updates that it needs however few rows there are."""

    epochs: int
    updates: int

    def epochs_for(self, setting: int | str, n_rows: int, batch_size: int) -> int:
        if not is_auto(setting):
            return int(setting)
        updates_per_epoch = max(1, n_rows / batch_size)
        return max(self.epochs, math.ceil(self.updates / updates_per_epoch))


PLAIN_DRBM = Effort(50, 2500)
CENTRED_DRBM = Effort(50, 4000)
CAPPED_DRBM = Effort(50, 10_000)  # its steps are short, so it needs more of them
PLAIN_RBM = Effort(20, 1400)
CENTRED_RBM = Effort(20, 4000)
PRE_TRAINING = Effort(10, 350)


def fine_tuning(n_classes: int) -> Effort:
    """Each class has its own boundary to learn, from its own small share of each batch."""
    return Effort(25, 875 * max(1, n_classes // 5 - 1))


def drbm_rate(unit: Unit, n_hidden: int, generative_weight: float) -> float:
    """The rate for centred steps, which see inputs of a standard size."""
    rate = min(1, (2.1 if has_cap(unit) else 1.4) / unit.steepness)
    rate /= max(1, n_hidden / 200)
    # The generative term's own rate is then no more than an RBM's.
    most_generative = (4 if has_cap(unit) else 1) / (14 * unit.steepness)
    rate /= max(1, rate * generative_weight / most_generative)
    return two_digits(rate)


def plateau(y: np.ndarray) -> float:
    """A little under the loss of a model that knows only how common each class is."""
    return 0.95 * float(entr(np.bincount(y) / len(y)).sum())


def rbm_rate(unit: Unit, visible: Unit, is_persistent: bool) -> float:
    rate = 0.1 if is_persistent else 0.05  # persistent chains have less momentum behind them
    if unit != Bernoulli():
        rate /= unit.steepness
    if isinstance(visible, Gaussian):
        rate /= 4  # nothing bounds a Gaussian dream
    if isinstance(visible, Bipolar):
        rate /= 4  # ±1 varies four times as much as a bit does
    return rate


def rbm_batch_size(setting: int | str, n_rows: int) -> int:
    return int(np.clip(n_rows // 70, 10, 50)) if is_auto(setting) else int(setting)


def stack_rate(setting: float | str, unit: Unit, for_bits: float) -> float:
    """One step moves a layer's input further if the means below are steep, or far from 0."""
    if not is_auto(setting):
        return float(setting)
    return for_bits / max(gain(unit), unit.steepness / 2, float(unit.mean(0.0)) ** 2)


def two_digits(rate: float) -> float:
    """A rate that can be read out and typed back in."""
    return float(f"{rate:.2g}")
