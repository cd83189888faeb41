"""Draws from an RBM by parallel tempering (lesson 18).

A ladder has a chain on each rung of `formulas.path`. The chain at β = 0 forgets its past at every
step, and swaps carry that freshness up to the chain at β = 1, whose states are the draws. Arrays
here hold the first rung of every ladder, then the second rung of every ladder, and so on.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator
from scipy.special import softmax

from .annealing import anneal
from .path import Path, State, betas

STEPS_BETWEEN_DRAWS = 10
ANNEALING_STEPS = 200
N_SCOUTS = 64


class Draws(NamedTuple):
    v: Array
    have_mixed: bool


def swap_chances(state: State, beta: Array, lower: Array, upper: Array) -> Array:
    """Metropolis's rule for letting the chains `lower` change places with the chains `upper`."""
    other_beta = beta.copy()
    other_beta[lower] = beta[upper]
    other_beta[upper] = beta[lower]
    gain = state.log_weight(other_beta) - state.log_weight(beta)
    return np.exp(np.minimum(gain[lower] + gain[upper], 0))


def even_rungs(path: Path, n_rungs: int, rng: Generator) -> Array:
    """The β at which all swaps are refused about equally often (Syed and others, 2022).

    A swap is refused as far as two chains differ in what they gain by the change of β.
    """
    steps = betas(ANNEALING_STEPS)
    state = path.first_state(N_SCOUTS, rng)
    barrier = [0.0]
    for gap in pairwise(steps):
        gains, state = anneal(path, state, np.array(gap), rng)
        barrier.append(barrier[-1] + gains.std() + 1e-6)
    return np.interp(np.linspace(0, barrier[-1], n_rungs), barrier, steps)


def first_states(path: Path, rungs: Array, n_ladders: int, rng: Generator) -> State:
    """Nearly fair draws for every rung: chains of AIS as they pass it, picked by their weights.

    The valleys' shares differ from rung to rung, and swaps would take very long to put them right.
    """
    n_chains = len(rungs) * n_ladders
    state = path.first_state(n_chains, rng)
    log_weights = np.zeros(n_chains)
    picked = [state.rows(np.arange(n_ladders))]
    for low, high in pairwise(rungs):
        steps = np.linspace(low, high, 2 + ANNEALING_STEPS // len(rungs))
        gains, state = anneal(path, state, steps, rng)
        log_weights += gains
        picked.append(state.rows(rng.choice(n_chains, n_ladders, p=softmax(log_weights))))
    return State(*map(np.concatenate, zip(*picked, strict=True)))


class Ladders:
    def __init__(self, path: Path, rungs: Array, state: State, rng: Generator) -> None:
        n_chains = len(state.v)
        self.path = path
        self.rng = rng
        self.rungs = rungs
        self.state = state
        self.places = np.arange(n_chains).reshape(len(rungs), -1)
        self.steps = 0
        # Whether each chain has been at β = 0 at all, and whether since it was last at β = 1.
        self.has_been_hot = np.zeros(n_chains, bool)
        self.is_fresh = np.zeros(n_chains, bool)
        self.trips = 0
        self.renewed = 0.0

    def step(self) -> None:
        """A Gibbs sweep on every rung, then an offer to swap for every other pair of rungs."""
        beta = self.rungs.repeat(self.places.shape[1])
        self.state = self.path.gibbs(self.state, beta, self.rng)
        # Even and odd pairs take turns, so that a chain keeps moving the way that it was going.
        first = self.steps % 2
        lower = self.places[first:-1:2]
        upper = self.places[first + 1 :: 2]
        chances = swap_chances(self.state, beta, lower.ravel(), upper.ravel()).reshape(lower.shape)
        swaps = self.rng.random(chances.shape) < chances
        order = np.arange(self.places.size)
        order[lower[swaps]] = upper[swaps]
        order[upper[swaps]] = lower[swaps]
        self.state = self.state.rows(order)
        self._count_trips(order)
        self.steps += 1

    def top(self) -> Array:
        return self.state.v[self.places[-1]]

    def have_mixed(self) -> bool:
        """Whether the average chain has climbed once, and few draws come from one that has not."""
        return self.trips >= self.places.size and self.renewed > 0.9

    def _count_trips(self, order: Array) -> None:
        bottom, top = self.places[[0, -1]]
        self.has_been_hot = self.has_been_hot[order]
        self.has_been_hot[bottom] = True
        self.is_fresh = self.is_fresh[order]
        self.trips += int(self.is_fresh[top].sum())
        self.is_fresh[top] = False
        self.is_fresh[bottom] = True
        self.renewed += (self.has_been_hot[top].mean() - self.renewed) / 20  # a running mean


def draws(path: Path, n_samples: int, n_rungs: int, max_steps: int, rng: Generator) -> Draws:
    """Run the ladders until they have mixed, or for `max_steps`, and then draw from their tops."""
    n_ladders = int(np.clip(n_samples // 10, 4, 100))
    rungs = even_rungs(path, n_rungs, rng)
    ladders = Ladders(path, rungs, first_states(path, rungs, n_ladders, rng), rng)
    while ladders.steps < max_steps and not ladders.have_mixed():
        ladders.step()
    have_mixed = ladders.have_mixed()
    tops = []
    for _ in range(math.ceil(n_samples / n_ladders)):
        for _ in range(STEPS_BETWEEN_DRAWS):
            ladders.step()
        tops.append(ladders.top())
    return Draws(np.concatenate(tops)[:n_samples], have_mixed)
