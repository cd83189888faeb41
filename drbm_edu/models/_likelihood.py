"""The RBM's partition function and exact gradient, as pure functions of (W, b, c)."""

from collections.abc import Iterator

import numpy as np
from scipy.special import logsumexp

from .._layer import flip, sigmoid
from ..exact import configurations

Statistics = tuple[np.ndarray, np.ndarray, np.ndarray]


def softplus(x: np.ndarray) -> np.ndarray:
    """log(1 + eˣ), several times as fast as np.logaddexp(0, x)."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def free_energy(v: np.ndarray, W: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """Paper B, Eq. 4."""
    return -(v @ b) - softplus(v @ W + c).sum(axis=1)


def statistics(
    v: np.ndarray, W: np.ndarray, c: np.ndarray, weights: np.ndarray | None = None
) -> Statistics:
    """The weighted means of v hᵀ, v and h over the rows v, with h summed out."""
    weights = np.full(len(v), 1 / len(v), W.dtype) if weights is None else weights
    h = weights[:, None] * sigmoid(v @ W + c)
    return v.T @ h, weights @ v, h.sum(axis=0)


def log_partition(W: np.ndarray, b: np.ndarray, c: np.ndarray) -> float:
    """The energy treats the two layers alike, so enumerate the smaller one."""
    if len(c) < len(b):
        return log_partition(W.T, c, b)
    return float(logsumexp([logsumexp(-free_energy(v, W, b, c)) for v in _all_rows(W)]))


def model_statistics(W: np.ndarray, b: np.ndarray, c: np.ndarray) -> Statistics:
    """`statistics` under the model's own distribution: the costly half of Eq. 5."""
    if len(c) < len(b):
        hv, h, v = model_statistics(W.T, c, b)
        return hv.T, v, h
    log_Z = log_partition(W, b, c)
    totals = np.zeros(W.shape), np.zeros(len(b)), np.zeros(len(c))
    for rows in _all_rows(W):
        chances = np.exp(-free_energy(rows, W, b, c) - log_Z)
        for total, part in zip(totals, statistics(rows, W, c, chances), strict=True):
            total += part
    return totals


def annealed_log_partition(
    W: np.ndarray,
    b: np.ndarray,
    c: np.ndarray,
    n_chains: int,
    n_temperatures: int,
    rng: np.random.Generator,
) -> float:
    """Fade W in from 0, where Z is known, and track how much each chain's weight grows."""
    v = flip(np.tile(sigmoid(b), (n_chains, 1)), rng)
    log_weights = np.full(n_chains, float(softplus(b).sum() + softplus(c).sum()))
    for step in range(n_temperatures):
        old, new, drive = step / n_temperatures, (step + 1) / n_temperatures, v @ W
        log_weights += (softplus(new * drive + c) - softplus(old * drive + c)).sum(axis=1)
        h = flip(sigmoid(new * drive + c), rng)
        v = flip(sigmoid(new * h @ W.T + b), rng)
    return float(logsumexp(log_weights) - np.log(n_chains))


def _all_rows(W: np.ndarray) -> Iterator[np.ndarray]:
    rows = configurations(len(W))
    for block in np.array_split(rows, 1 + len(rows) // 1024):
        yield block.astype(np.float64)
