"""The restricted Boltzmann machine (paper B, section II, and lesson 06).

Shapes: v (rows, visible), h (rows, hidden), W (visible, hidden), b (visible,) and c (hidden,).
`unit` is the kind of hidden unit and `visible` the kind of visible one. With both Bernoulli,
A(α) = log(1 + e^α) and A′ is the sigmoid, as in the paper.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator
from scipy.special import logsumexp

from ..exact import configurations
from ..units import Gaussian, Unit
from ..units.built_in import BITS
from .annealing import annealed_log_partition as annealed_log_partition

BLOCK_ROWS = 256


class Slopes(NamedTuple):
    """A gradient: one array for each parameter, of that parameter's shape."""

    W: Array
    b: Array
    c: Array


def energy(v: Array, h: Array, W: Array, b: Array, c: Array) -> Array:
    """B.1 and A.4: E(v, h) for each pair of rows."""
    return -v @ b - h @ c - (v @ W * h).sum(axis=1)


def hidden_means(v: Array, W: Array, c: Array, unit: Unit = BITS) -> Array:
    """B.2: the mean of h given v, which for a binary unit is P(h_j = 1 | v)."""
    return unit.mean(v @ W + c)


def visible_means(h: Array, W: Array, b: Array, visible: Unit = BITS) -> Array:
    """B.3: the mean of v given h."""
    return visible.mean(h @ W.T + b)


def gibbs_step(
    v: Array,
    W: Array,
    b: Array,
    c: Array,
    rng: Generator,
    unit: Unit = BITS,
    visible: Unit = BITS,
) -> Array:
    """One step of the Markov chain: draw h given v, then v given h."""
    h = unit.sample(v @ W + c, rng)
    return visible.sample(h @ W.T + b, rng)


def dream(
    alpha: Array,
    W: Array,
    b: Array,
    c: Array,
    k: int,
    rng: Generator,
    unit: Unit = BITS,
    visible: Unit = BITS,
    sample_last: bool = True,
) -> tuple[Array, Array]:
    """CD-k's chain: k Gibbs steps from the hidden inputs α. It returns the last v and its α.

    CD starts at the data's α = vW + c, and persistent CD at the last dream's. Data that are
    probabilities vary less than bits do, and need a last v that is left as probabilities too.
    """
    for step in range(1, k + 1):
        beta = unit.sample(alpha, rng) @ W.T + b
        v = visible.sample(beta, rng) if sample_last or step < k else visible.mean(beta)
        alpha = v @ W + c
    return v, alpha


def cd_gradient(v: Array, h: Array, v_dream: Array, h_dream: Array) -> Slopes:
    """B.6, with its sign corrected: data minus dreams, for W, b and c. Each h is A′ of its α."""
    # vᵀh / rows − v_dreamᵀh_dream / dreams. Stacked, the two make a single product.
    both_v = np.concatenate([v, v_dream])
    both_h = np.concatenate([h / len(h), -h_dream / len(h_dream)])
    grad_W = both_v.T @ both_h
    grad_b = v.mean(axis=0) - v_dream.mean(axis=0)
    grad_c = h.mean(axis=0) - h_dream.mean(axis=0)
    return Slopes(grad_W, grad_b, grad_c)


def centred(slopes: Slopes, v_mean: Array, h_mean: Array) -> Slopes:
    """The step that the gradient would make if v were v − v_mean, and h were h − h_mean.

    That is the same model in other coordinates (Melchior, Fischer and Wiskott, 2016). There the
    weights learn only how units vary together, and leave the means to the biases.
    """
    # Two outer products, as one matrix product: grad_b with h_mean, and v_mean with grad_c.
    means_part = np.stack([slopes.b, v_mean], axis=1) @ np.stack([h_mean, slopes.c])
    step_W = slopes.W - means_part
    return Slopes(step_W, slopes.b - step_W @ h_mean, slopes.c - v_mean @ step_W)


def fill_in(
    v: Array,
    missing: Array,
    W: Array,
    b: Array,
    c: Array,
    n_iterations: int,
    unit: Unit = BITS,
    visible: Unit = BITS,
) -> Array:
    """Mean field for the missing inputs: pass means up and down, and keep what is known."""
    filled = np.where(missing, visible.mean(b), v)
    for _ in range(n_iterations):
        h = hidden_means(filled, W, c, unit)
        filled = np.where(missing, visible_means(h, W, b, visible), v)
    return filled


def free_energy(
    v: Array, W: Array, b: Array, c: Array, unit: Unit = BITS, visible: Unit = BITS
) -> Array:
    """B.4 and A.7: F(v) for each row. Only Gaussian visible units have a weight, exp(−v²/2)."""
    bowl = (v**2).sum(axis=1) / 2 if isinstance(visible, Gaussian) else 0
    return bowl - v @ b - unit.log_partition(v @ W + c).sum(axis=1)


def log_likelihood(
    v: Array, W: Array, b: Array, c: Array, unit: Unit = BITS, visible: Unit = BITS
) -> Array:
    """A.6: log P(v) for each row. Its mean is A.5."""
    return -free_energy(v, W, b, c, unit, visible) - log_partition(W, b, c, unit, visible)


def exact_gradient(
    v: Array, W: Array, b: Array, c: Array, unit: Unit = BITS, visible: Unit = BITS
) -> Slopes:
    """B.5 and A.8: data minus the model's own expectation, which takes a sum over every state."""
    h = hidden_means(v, W, c, unit)
    grad_W = v.T @ h / len(v)
    grad_b = v.mean(axis=0)
    grad_c = h.mean(axis=0)
    log_Z = log_partition(W, b, c, unit, visible)
    for log_weights, v_model, h_model in every_state(W, b, c, unit, visible):
        chances = np.exp(log_weights - log_Z)
        grad_W = grad_W - (v_model.T * chances) @ h_model
        grad_b = grad_b - chances @ v_model
        grad_c = grad_c - chances @ h_model
    return Slopes(grad_W, grad_b, grad_c)


def log_partition(W: Array, b: Array, c: Array, unit: Unit = BITS, visible: Unit = BITS) -> float:
    """A.2: log Z, by listing the states of one layer and summing the other in closed form."""
    if n_bits(unit, len(c)) < n_bits(visible, len(b)):
        return log_partition(W.T, c, b, visible, unit)  # the energy treats the two layers alike
    blocks = [log_weights for log_weights, _ in every_v(W, b, c, unit, visible)]
    return float(logsumexp(np.concatenate(blocks)))


def every_state(
    W: Array, b: Array, c: Array, unit: Unit, visible: Unit
) -> Iterator[tuple[Array, Array, Array]]:
    """Blocks of (log Z·P, v, h): each state of the layer with fewer, and the other's means."""
    if n_bits(unit, len(c)) < n_bits(visible, len(b)):
        for log_weights, h in every_v(W.T, c, b, visible, unit):
            yield log_weights, visible_means(h, W, b, visible), h
    else:
        for log_weights, v in every_v(W, b, c, unit, visible):
            yield log_weights, v, hidden_means(v, W, c, unit)


def every_v(
    W: Array, b: Array, c: Array, unit: Unit, visible: Unit
) -> Iterator[tuple[Array, Array]]:
    """Blocks of (log Z·P(v), v), with h summed out in closed form."""
    listed = visible.log_states()
    if listed is None:
        raise ValueError(
            "The exact sum lists the states of one layer, and here both have endlessly many. "
            "Use estimate_log_partition, or give one layer a unit with a finite set of states."
        )
    states, state_log_weights = listed
    choices = configurations(len(b) // states[0].size, range(len(states)))
    for block in np.array_split(choices, 1 + len(choices) // BLOCK_ROWS):
        v = states[block].reshape(len(block), -1).astype(W.dtype)
        alpha = v @ W + c
        own_weights = state_log_weights[block].sum(axis=1)
        log_weights = own_weights + v @ b + unit.log_partition(alpha).sum(axis=1)
        yield log_weights, v


def n_bits(unit: Unit, width: int) -> float:
    """log₂ of the number of states of a layer that is this wide. A state may fill many columns."""
    listed = unit.log_states()
    if listed is None:
        return np.inf
    states, _ = listed
    n_units = width // states[0].size
    return n_units * np.log2(len(states))
