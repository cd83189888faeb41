"""The restricted Boltzmann machine (paper B, section II, and lesson 06).

Shapes: v (rows, visible), h (rows, hidden), W (visible, hidden), b (visible,) and c (hidden,).
`unit` is the kind of hidden unit and `visible` the kind of visible one. With both Bernoulli,
A(α) = log(1 + e^α) and A′ is the sigmoid, as in the paper.
"""

from collections.abc import Iterator

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator
from scipy.special import logsumexp

from ..exact import configurations
from ..units import Bernoulli, Categorical, Gaussian, Unit

_Visible = Bernoulli | Gaussian | Categorical
_Gradient = tuple[Array, Array, Array]
_BITS = Bernoulli()
BLOCK_ROWS = 1024


def energy(v: Array, h: Array, W: Array, b: Array, c: Array) -> Array:
    """B.1 and A.4: E(v, h) for each pair of rows."""
    return -v @ b - h @ c - (v @ W * h).sum(axis=1)


def hidden_means(v: Array, W: Array, c: Array, unit: Unit = _BITS) -> Array:
    """B.2: the mean of h given v, which for a binary unit is P(h_j = 1 | v)."""
    return unit.mean(v @ W + c)


def visible_means(h: Array, W: Array, b: Array, visible: _Visible = _BITS) -> Array:
    """B.3: the mean of v given h."""
    return visible.mean(h @ W.T + b)


def gibbs_step(
    v: Array, W: Array, b: Array, c: Array, rng: Generator,
    unit: Unit = _BITS, visible: _Visible = _BITS,
) -> Array:  # fmt: skip
    """One step of the Markov chain: draw h given v, then v given h."""
    h = unit.sample(v @ W + c, rng)
    return visible.sample(h @ W.T + b, rng)


def dream(
    alpha: Array, W: Array, b: Array, c: Array, k: int, rng: Generator,
    unit: Unit = _BITS, visible: _Visible = _BITS, sample_last: bool = True,
) -> tuple[Array, Array]:  # fmt: skip
    """CD-k's chain: k Gibbs steps from the hidden inputs α. It returns the last v and its α.

    CD starts at the data's α = vW + c, and persistent CD at the last dream's. Data that are
    probabilities vary less than bits do, and need a last v that is left as probabilities too.
    """
    for step in range(1, k + 1):
        beta = unit.sample(alpha, rng) @ W.T + b
        v = visible.sample(beta, rng) if sample_last or step < k else visible.mean(beta)
        alpha = v @ W + c
    return v, alpha


def cd_gradient(v: Array, h: Array, v_dream: Array, h_dream: Array) -> _Gradient:
    """B.6, with its sign corrected: data minus dreams, for W, b and c. Each h is A′ of its α."""
    # vᵀh / rows − v_dreamᵀh_dream / dreams. Stacked, the two make a single product.
    grad_W = np.concatenate([v, v_dream]).T @ np.concatenate([h / len(h), -h_dream / len(h_dream)])
    grad_b = v.mean(axis=0) - v_dream.mean(axis=0)
    grad_c = h.mean(axis=0) - h_dream.mean(axis=0)
    return grad_W, grad_b, grad_c


def free_energy(
    v: Array, W: Array, b: Array, c: Array, unit: Unit = _BITS, visible: _Visible = _BITS
) -> Array:
    """B.4 and A.7: F(v) for each row. Only Gaussian visible units have a weight, exp(−v²/2)."""
    bowl = (v**2).sum(axis=1) / 2 if isinstance(visible, Gaussian) else 0
    return bowl - v @ b - unit.log_partition(v @ W + c).sum(axis=1)


def log_likelihood(
    v: Array, W: Array, b: Array, c: Array, unit: Unit = _BITS, visible: _Visible = _BITS
) -> Array:
    """A.6: log P(v) for each row. Its mean is A.5."""
    return -free_energy(v, W, b, c, unit, visible) - log_partition(W, b, c, unit, visible)


def exact_gradient(
    v: Array, W: Array, b: Array, c: Array, unit: Unit = _BITS, visible: _Visible = _BITS
) -> _Gradient:
    """B.5 and A.8: data minus the model's own expectation, which takes a sum over every state."""
    h, log_Z = hidden_means(v, W, c, unit), log_partition(W, b, c, unit, visible)
    grad_W, grad_b, grad_c = v.T @ h / len(v), v.mean(axis=0), h.mean(axis=0)
    for log_weights, v_model, h_model in every_state(W, b, c, unit, visible):
        chances = np.exp(log_weights - log_Z)
        grad_W = grad_W - (v_model.T * chances) @ h_model
        grad_b, grad_c = grad_b - chances @ v_model, grad_c - chances @ h_model
    return grad_W, grad_b, grad_c


def log_partition(
    W: Array, b: Array, c: Array, unit: Unit = _BITS, visible: _Visible = _BITS
) -> float:
    """A.2: log Z, by listing the states of one layer and summing the other in closed form."""
    blocks = every_state(W, b, c, unit, visible)
    return float(logsumexp([logsumexp(log_weights) for log_weights, _, _ in blocks]))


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


def annealed_log_partition(
    W: Array, b: Array, c: Array, n_chains: int, n_temperatures: int, rng: Generator,
    unit: Unit = _BITS, visible: _Visible = _BITS,
) -> float:  # fmt: skip
    """log Z by AIS: fade W in from 0, where Z is known, and track how each chain's weight grows."""
    v = visible.sample(np.tile(b, (n_chains, 1)), rng)
    A = unit.log_partition
    log_weights = np.full(n_chains, float(visible.log_partition(b).sum() + A(c).sum()))
    for step in range(n_temperatures):
        old, new, drive = step / n_temperatures, (step + 1) / n_temperatures, v @ W
        log_weights += (A(new * drive + c) - A(old * drive + c)).sum(axis=1)
        h = unit.sample(new * drive + c, rng)
        v = visible.sample(new * h @ W.T + b, rng)
    return float(logsumexp(log_weights) - np.log(n_chains))
