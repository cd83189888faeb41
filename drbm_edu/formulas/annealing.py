"""log Z by annealed importance sampling, AIS (Neal, 2001; lessons 06 and 18).

Chains start in a model whose Z is known, and the RBM fades in round them, along `formulas.path`.
"""

from itertools import pairwise

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator
from scipy.special import logsumexp

from ..units import Unit
from ..units.built_in import BITS
from .path import Path, State, betas
from .valleys import find_path

MOST_PARTS = 100


def anneal(path: Path, state: State, steps: Array, rng: Generator) -> tuple[Array, State]:
    """Each chain's log-weight and state after these β. The mean weight is about Z_last/Z_first."""
    log_weights = np.zeros(len(state.v))
    for old, new in pairwise(steps):
        log_weights += state.log_weight(new) - state.log_weight(old)
        state = path.gibbs(state, new, rng)
    return log_weights, state


def forwards(path: Path, n_chains: int, n_temperatures: int, rng: Generator) -> float:
    """log Z, by walking from the start, whose Z is 1, to the RBM. It tends to fall low."""
    log_weights, _ = anneal(path, path.first_state(n_chains, rng), betas(n_temperatures), rng)
    return float(logsumexp(log_weights) - np.log(n_chains))


def backwards(path: Path, v: Array, n_temperatures: int, rng: Generator) -> float:
    """log Z, by walking back from the RBM's own draws v (Burda, Grosse and Salakhutdinov, 2015).

    The weights now estimate 1/Z, and so this log Z tends to fall high.
    """
    log_weights, _ = anneal(path, path.state_at(v, rng), betas(n_temperatures)[::-1], rng)
    return float(np.log(len(v)) - logsumexp(log_weights))


def annealed_log_partition(
    W: Array,
    b: Array,
    c: Array,
    n_chains: int,
    n_temperatures: int,
    rng: Generator,
    unit: Unit = BITS,
    visible: Unit = BITS,
) -> float:
    """log Z by AIS, from a start that sits in the RBM's own valleys."""
    path = find_path(W, b, c, unit, visible, min(n_chains, MOST_PARTS), rng)
    return forwards(path, n_chains, n_temperatures, rng)
