"""Choosing where `formulas.path` starts: near the RBM's own valleys (lesson 18).

A chain seldom crosses from one valley to another, and a valley that no chain visits is simply left
out of Z (Salakhutdinov and Murray, 2008). A loaded or hand-made model comes with no data to show
where they are. So scouts look for them, and the start is a mixture with a part for each deep one.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator
from scipy.special import logit, softmax

from ..units import Bipolar, Categorical, Gaussian, Unit
from ..units.base import is_endless
from .path import Mixture, Path, betas

FIRST_SCOUTS = 400
FIRST_HOPS = 120
# In a large model of digits, scouts fall first into a blank valley, and take this long to leave it.
FIRST_STEPS = 300
LATER_ROUNDS = 2
LATER_SCOUTS = 150
LATER_STEPS = 60
SETTLING_STEPS = 6
# Mean field's depths are rough, so they count for this many times less than they claim.
CAUTION = 1.5


class Floors(NamedTuple):
    """The lowest point of each scout's valley: both layers' means and inputs, and its depth."""

    v: Array
    h: Array
    from_h: Array
    alpha: Array
    #: Mean field's bound on log Z, which is about the log of this valley's part of Z.
    depth: Array


def find_path(
    W: Array, b: Array, c: Array, unit: Unit, visible: Unit, n_parts: int, rng: Generator
) -> Path:
    """The first scouts start anywhere. Later ones anneal from what has been found so far."""
    path = Path(Mixture(b[None], c[None], np.zeros(1)), W, b, c, unit, visible)
    latest = settle(path, first_scouts(path, rng))
    found = latest
    for _ in range(LATER_ROUNDS):
        path = path._replace(start=mixture(path, found, latest, n_parts=1))
        state = path.first_state(LATER_SCOUTS, rng)
        for beta in betas(LATER_STEPS):
            state = path.gibbs(state, beta, rng)
        latest = settle(path, state.v)
        found = Floors(*map(np.concatenate, zip(found, latest, strict=True)))
    return path._replace(start=mixture(path, found, latest, n_parts))


def first_scouts(path: Path, rng: Generator) -> Array:
    """The ends of chains from starts of every kind, from nearly all off to nearly all on."""
    _, W, b, c, unit, visible = path
    tilt = rng.uniform(-4, 4, (FIRST_SCOUTS, 1))
    h = unit.sample((tilt / 2 + rng.normal(size=(FIRST_SCOUTS, len(c)))).astype(W.dtype), rng)
    from_h = h @ W.T + b
    for _ in range(FIRST_HOPS):
        h, from_h = path.hop(h, from_h, c[None], np.ones((1, 1), W.dtype), rng)
    v = visible.sample(from_h, rng)
    noise = visible.sample((tilt + rng.normal(size=v.shape)).astype(W.dtype), rng)
    v[::4] = noise[::4]
    for _ in range(FIRST_STEPS):
        h = unit.sample(v @ W + c, rng)
        v = visible.sample(h @ W.T + b, rng)
    return v


def settle(path: Path, v: Array) -> Floors:
    """Mean field slides each scout to the floor of its valley."""
    _, W, b, c, unit, visible = path
    for _ in range(SETTLING_STEPS):
        alpha = v @ W + c
        h = unit.mean(alpha)
        from_h = h @ W.T + b
        v = visible.mean(from_h)
    depth = visible.log_partition(from_h).sum(axis=1) + unit.log_partition(alpha).sum(axis=1)
    depth -= ((alpha - c) * h).sum(axis=1)
    return Floors(v, h, from_h, alpha, depth.astype(float))


def mixture(path: Path, found: Floors, latest: Floors, n_parts: int) -> Mixture:
    """Half of the parts sit in the deepest valleys. The rest are broad, with the model's means."""
    _, W, _, c, unit, visible = path
    _, distinct = np.unique(np.round(2 * found.h) + 0.0, axis=0, return_index=True)
    shares = softmax(found.depth[distinct] / CAUTION)
    n_narrow = n_parts // 2
    marks = (np.arange(n_narrow) + 0.5) / max(n_narrow, 1)
    narrow = distinct[shares.cumsum()[:-1].searchsorted(marks)]

    # Two guesses at the means: by the valleys' depths, and by where the last scouts went.
    v_mean = (shares @ found.v[distinct] + latest.v.mean(axis=0)) / 2
    h_mean = (shares @ found.h[distinct] + latest.h.mean(axis=0)) / 2
    broad_b = bias_for(v_mean, visible)
    if is_endless(unit):
        broad_c = v_mean @ W + c
    else:
        inputs = np.linspace(-4, 4, 81)
        broad_c = np.interp(h_mean, unit.mean(inputs), inputs)

    n_broad = n_parts - n_narrow
    parts_b = np.vstack([found.from_h[narrow], np.tile(broad_b, (n_broad, 1))]).astype(W.dtype)
    parts_c = np.vstack([found.alpha[narrow], np.tile(broad_c, (n_broad, 1))]).astype(W.dtype)
    log_Z = visible.log_partition(parts_b).sum(axis=1) + unit.log_partition(parts_c).sum(axis=1)
    return Mixture(parts_b, parts_c, log_Z)


def bias_for(mean: Array, visible: Unit) -> Array:
    """The bias that gives a visible unit this mean, kept a little way from the very ends."""
    if isinstance(visible, Gaussian):
        return mean
    if isinstance(visible, Categorical):
        return np.log(np.maximum(mean, 0.02 / visible.n))
    if isinstance(visible, Bipolar):
        return np.arctanh(np.clip(mean, -0.98, 0.98))
    return logit(np.clip(mean, 0.01, 0.99))
