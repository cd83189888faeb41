"""A move by which a chain can jump to another valley (lesson 18).

A persistent chain seldom leaves its valley, so the dreams cannot tell the gradient how deep each
valley has become. But the data lie in every valley that matters. So each chain is offered the h of
a row of data, and takes it by Hastings's rule, which keeps the model's own P stationary.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from ..units import Unit


class Neighbour(NamedTuple):
    """A layer that is linked to h, whose inputs are hWᵀ + b. An RBM has one: its visible layer."""

    W: Array
    #: One vector for all the chains, or a row for each.
    b: Array
    unit: Unit


class Landing(NamedTuple):
    """Where the chains stand after the move."""

    h: Array
    neighbours: list[Array]
    n_jumps: int


def jump(
    alpha: Array,
    alpha_data: Array,
    c: Array,
    unit: Unit,
    neighbours: Sequence[Neighbour],
    rng: Generator,
) -> Landing:
    """Draw each chain's h from its inputs α, offer it another, and then draw its neighbours."""
    n_chains = len(alpha)
    rows = rng.integers(len(alpha_data), size=n_chains)
    h = unit.sample(np.concatenate([alpha, alpha_data[rows]]), rng)  # their own, then the offers

    log_f = h @ c  # f(h) is Z·P(h), with every neighbour summed out
    inputs = []
    for W, b, kind in neighbours:
        beta = (h @ W.T).reshape(2, n_chains, -1) + b
        beta = beta.reshape(len(h), -1)
        log_f += kind.log_partition(beta).sum(axis=1)
        inputs.append(beta)

    # A chain jumps with the chance min(1, f/g of the offer over f/g of its own h).
    own, offered = (log_f - log_offer(h, alpha_data, unit)).reshape(2, n_chains)
    log_uniform = -rng.exponential(size=n_chains)
    jumps = log_uniform < offered - own
    chosen = np.arange(n_chains) + n_chains * jumps
    states = [
        neighbour.unit.sample(beta[chosen], rng)
        for neighbour, beta in zip(neighbours, inputs, strict=True)
    ]
    return Landing(h[chosen], states, int(jumps.sum()))


def log_offer(h: Array, alpha_data: Array, unit: Unit) -> Array:
    """log g(h), the chance of being offered h: the mean over the data of P(h | v).

    The states' own weights are left out, here and in f, since they cancel.
    """
    by_row = h @ alpha_data.T - unit.log_partition(alpha_data).sum(axis=1)
    largest = by_row.max(axis=1)
    return largest + np.log(np.exp(by_row - largest[:, None]).mean(axis=1))
