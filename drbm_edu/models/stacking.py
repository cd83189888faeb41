"""Greedy pre-training, which the DBN and the DBM share."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..formulas import flip, sigmoid
from ..units import Bernoulli, Unit
from . import defaults
from .rbm import RBM
from .rows import Matrix
from .training import Progress


def pretrain(stack: Any, rbms: Any, X: Matrix, rng: np.random.Generator) -> Iterator[Progress]:
    """Each RBM models the hidden means of the one below, as probabilities.

    After every epoch, the DBN or DBM adopts the RBMs that have begun to learn.
    """
    epochs = defaults.epochs(stack.pretrain_epochs, "pre-training", X.shape[0], stack.batch_size)
    for depth, rbm in enumerate(rbms, start=1):
        seed = int(rng.integers(2**31))
        rbm.batch_size, rbm.max_epochs, rbm.random_state = stack.batch_size, epochs, seed
        for progress in rbm._steps(X, phase=f"pre-training layer {depth}"):
            if progress.epoch == len(rbm.history_):
                stack.history_.extend(rbm.history_[-1:])
                stack._adopt(rbms[:depth])
            yield progress
        if rbm is not rbms[-1]:
            X = as_probabilities(rbm._features(X), rbm.unit_)


def span(unit: Unit) -> tuple[float, float]:
    """The unit's lowest state and its range. An endless unit's are its means for α from −2 to 2."""
    listed = unit._log_states()
    states = unit.mean([-2, 2]) if listed is None else listed[0]
    return float(states.min()), float(np.ptp(states))


def as_probabilities(means: np.ndarray, unit: Unit) -> np.ndarray:
    """Rescale means in place for the binary layer above. Two endless layers might have no Z."""
    low, width = span(unit)
    means -= low
    means /= width
    return np.clip(means, 0, 1, out=means)


class HalfLayer(RBM):
    """An RBM whose inputs are doubled wherever the DBM will add a second neighbour's."""

    doubles_up = doubles_down = False

    def _machine(self) -> dict[str, Any]:
        # σ(2vW + c) is a doubled unit's mean at the input vW + c/2.
        machine = super()._machine()
        if self.doubles_up:
            machine |= {"unit": _Doubled(), "c": self.c_ / 2}
        if self.doubles_down:
            machine |= {"visible": _Doubled(), "b": self.b_ / 2}
        return machine


class _Doubled(Bernoulli):
    def mean(self, alpha: Any) -> np.ndarray:
        return sigmoid(2 * alpha)

    def sample(self, alpha: Any, random_state: Any = None) -> np.ndarray:
        return flip(sigmoid(2 * alpha), random_state)


def check_stack(rbms: Any, widths: Sequence[int], unit: Unit) -> None:
    """Require fitted RBMs of this unit that join layers of these widths, the inputs' first."""
    if not isinstance(rbms, Sequence) or not all(isinstance(rbm, RBM) for rbm in rbms):
        raise ValueError("rbms must be a list of fitted RBMs, from the bottom layer up.")
    for rbm in rbms:
        check_is_fitted(rbm)
        if (rbm.unit_, rbm.visible_) != (unit, Bernoulli()):
            raise ValueError(
                f"Each RBM needs binary inputs and the DBN's unit, {unit}, unlike {rbm}."
            )
    shapes = [rbm.W_.shape for rbm in rbms]
    if shapes != (needed := list(zip(widths, map(int, widths[1:]), strict=False))):
        raise ValueError(
            f"The weights of rbms have the shapes {shapes}, but X and hidden_layers need {needed}. "
            "Set hidden_layers to the RBMs' widths, and list them from the bottom layer up."
        )
