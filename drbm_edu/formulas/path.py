"""A path of models from one with no weights, at β = 0, to an RBM, at β = 1 (lesson 18).

AIS walks along it, and parallel tempering keeps a chain at each of several points of it. Its start
is a mixture of models with no weights, which `formulas.valleys` chooses.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from ..units import Unit


class Mixture(NamedTuple):
    """Models with no weights, a row for each: their biases, and their log Z."""

    b: Array
    c: Array
    log_Z: Array


class State(NamedTuple):
    """Where some chains stand, a row for each, with all that their weights depend on."""

    #: The hidden inputs vW + c.
    alpha: Array
    v: Array
    #: −E(v, h) under the RBM.
    minus_energy: Array
    #: log P(v, h) under each part of the start, but for the states' own weights, which all share.
    by_part: Array

    def rows(self, chosen: Array) -> "State":
        return State(*(array[chosen] for array in self))

    def log_weight(self, beta: Array | float) -> Array:
        """The log of exp(−βE) · mean over the parts of P_part^(1 − β), for one β or one a row."""
        faded = np.reshape(1 - beta, (-1, 1)) * self.by_part
        largest = faded.max(axis=1)
        mean = np.exp(faded - largest[:, None]).mean(axis=1)
        return beta * self.minus_energy + largest + np.log(mean)


class Path(NamedTuple):
    start: Mixture
    W: Array
    b: Array
    c: Array
    unit: Unit
    visible: Unit

    def state(self, v: Array, h: Array) -> State:
        alpha = v @ self.W + self.c
        minus_energy = v @ self.b + (alpha * h).sum(axis=1)
        by_part = v @ self.start.b.T + h @ self.start.c.T - self.start.log_Z
        return State(alpha, v, minus_energy.astype(float), by_part.astype(float))

    def state_at(self, v: Array, rng: Generator) -> State:
        """The state with these v, and with h drawn by the RBM."""
        return self.state(v, self.unit.sample(v @ self.W + self.c, rng))

    def first_state(self, n_chains: int, rng: Generator) -> State:
        """Exact draws from the start, with the parts taken in turn."""
        n_parts = len(self.start.b)
        part = rng.permutation(n_parts)[np.arange(n_chains) % n_parts]
        v = self.visible.sample(self.start.b[part], rng)
        h = self.unit.sample(self.start.c[part], rng)
        return self.state(v, h)

    def gibbs(self, state: State, beta: Array | float, rng: Generator) -> State:
        """One Gibbs sweep at β, with a hop half way. The part is a latent variable like h."""
        beta = np.reshape(beta, (-1, 1)).astype(self.W.dtype)
        noise = rng.gumbel(size=state.by_part.shape)
        part = ((1 - beta) * state.by_part + noise).argmax(axis=1)
        h = self.unit.sample(beta * state.alpha + (1 - beta) * self.start.c[part], rng)
        from_h = beta * (h @ self.W.T + self.b) + (1 - beta) * self.start.b[part]
        c = beta * self.c + (1 - beta) * self.start.c[part]
        h, from_h = self.hop(h, from_h, c, beta, rng)
        return self.state(self.visible.sample(from_h, rng), h)

    def hop(
        self, h: Array, from_h: Array, c: Array, beta: Array, rng: Generator
    ) -> tuple[Array, Array]:
        """Offer one hidden unit a new state, by Metropolis's rule with v summed out.

        Given v, a unit with large weights can hardly change, so this is the way between valleys.
        """
        j = rng.integers(h.shape[1])
        change = self.unit.sample(np.zeros_like(h[:, j]), rng) - h[:, j]
        rows = np.flatnonzero(change)
        offered = from_h[rows] + (beta * change[:, None])[rows] * self.W[:, j]
        gains = self.visible.log_partition(offered) - self.visible.log_partition(from_h[rows])
        log_ratio = gains.sum(axis=1) + (change * c[:, j])[rows]
        accepted = -rng.exponential(size=len(rows)) < log_ratio
        h[rows[accepted], j] += change[rows[accepted]]
        from_h[rows[accepted]] = offered[accepted]
        return h, from_h


def betas(n_steps: int) -> Array:
    """From 0 to 1, in steps that are short at both ends, where the models change fastest."""
    return (1 - np.cos(np.linspace(0, np.pi, n_steps + 1))) / 2
