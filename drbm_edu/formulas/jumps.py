"""A Gibbs step in which a chain may jump to another valley (lesson 18).

A persistent chain seldom leaves its valley, so the dreams cannot tell the gradient how deep each
valley has become. But the data lie in every valley that matters. So each chain is offered the h of
a row of data, and takes it by Hastings's rule, which keeps the model's own P stationary.
"""

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from ..units import Unit


def jumping_step(
    alpha: Array,
    alpha_data: Array,
    W: Array,
    b: Array,
    c: Array,
    unit: Unit,
    visible: Unit,
    rng: Generator,
) -> tuple[Array, Array]:
    """One step from the chains' hidden inputs α. Like `rbm.dream`, it returns the new v and α."""
    n_chains = len(alpha)
    rows = rng.integers(len(alpha_data), size=n_chains)
    # The chains' own h come first, and under them the offers.
    h = unit.sample(np.concatenate([alpha, alpha_data[rows]]), rng)
    beta = h @ W.T + b
    log_f = h @ c + visible.log_partition(beta).sum(axis=1)  # Z·P(h), with v summed out
    own, offered = np.split(log_f - log_offer(h, alpha_data, unit), 2)
    accepted = -rng.exponential(size=n_chains) < offered - own
    chosen = np.arange(n_chains) + n_chains * accepted
    v = visible.sample(beta[chosen], rng)
    return v, v @ W + c


def log_offer(h: Array, alpha_data: Array, unit: Unit) -> Array:
    """log g(h), the chance of being offered h: the mean over the data of P(h | v).

    The states' own weights are left out, here and in log f, since they cancel.
    """
    by_row = h @ alpha_data.T - unit.log_partition(alpha_data).sum(axis=1)
    largest = by_row.max(axis=1)
    return largest + np.log(np.exp(by_row - largest[:, None]).mean(axis=1))
