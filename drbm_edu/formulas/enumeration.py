"""A sum over all states of an RBM, in which only one layer's states need listing."""

from collections.abc import Iterator

import numpy as np
from numpy import ndarray as Array

from ..exact import configurations
from ..units import Unit

BLOCK_ROWS = 1024


def every_state(
    W: Array, b: Array, c: Array, unit: Unit, visible: Unit
) -> Iterator[tuple[Array, Array, Array]]:
    """Blocks of (log Z·P, v, h): each state of the layer with fewer, and the other's means."""
    if n_bits(unit, len(c)) < n_bits(visible, len(b)):
        # The energy treats the two layers alike.
        for log_weights, h, v in every_state(W.T, c, b, visible, unit):
            yield log_weights, v, h
        return
    if (listed := visible._log_states()) is None:
        raise ValueError(
            "The exact sum lists the states of one layer, and here both have endlessly many. "
            "Use estimate_log_partition, or give one layer a unit with a finite set of states."
        )
    states, state_log_weights = listed
    choices = configurations(len(b) // states[0].size, range(len(states)))
    for block in np.array_split(choices, 1 + len(choices) // BLOCK_ROWS):
        v, log_weights = states[block].reshape(len(block), -1), state_log_weights[block].sum(axis=1)
        alpha = v @ W + c
        yield log_weights + v @ b + unit.log_partition(alpha).sum(axis=1), v, unit.mean(alpha)


def n_bits(unit: Unit, width: int) -> float:
    """log₂ of the number of states of a layer that is this wide. A state may fill many columns."""
    listed = unit._log_states()
    return np.inf if listed is None else width // listed[0][0].size * np.log2(len(listed[0]))
