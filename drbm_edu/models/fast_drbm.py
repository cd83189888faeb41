"""Twins of `class_scores`, `gradient`, `centred` and `generative_gradient` in `formulas.drbm`.

They are the package's only twins, and tests/test_fast_drbm.py holds them to the formulas.
`drive` is xW + c, of shape (rows, hidden), so that α[row, y, j] = drive[row, j] + U[y, j].
"""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import get_blas_funcs

from ..units import Bernoulli, Binomial, Bipolar, RateCoded, Unit
from .defaults import Centring
from .rows import chunks, dense
from .threads import has_threads

# This many (row, class, hidden) entries fit in a processor's cache.
BLOCK = 2**18
SAFE_EXPONENT = 80.0
LARGEST_GROUP = 5

# Σ_j A(α_yj), of shape (rows, classes) and up to a constant in each row; and a function that gives
# the slopes for some of those rows as (S, gain, offset), where A′(α_yj) = gain * S + offset.
Sums = tuple[np.ndarray, Callable[[Any], tuple[np.ndarray, float, float]]]


def plain_sums(drive: np.ndarray, U: np.ndarray, unit: Unit) -> Sums:
    """Straight from the unit's formulas."""
    alpha = drive[:, None, :] + U
    return unit.log_partition(alpha).sum(axis=2), lambda rows: (unit.mean(alpha[rows]), 1.0, 0.0)


def factored_sums(
    drive: np.ndarray, U: Any, exp_U: Any, bits: int, copies: int, scale: int, shift: int
) -> Sums:
    """The same sums, faster, for a unit that is a bundle of `bits` Bernoulli units.

    There A(α) = copies · Σ_i log(1 + t^(2^i)) + shift · α, with t = exp(scale · α). Because
    t = exp(scale · drive) · exp(scale · U), no exponential is taken over all three axes.
    """
    factors = [np.exp(scale * drive)[:, None, :] * exp_U]
    for _ in range(1, bits):
        factors.append(np.square(factors[-1]))
    for factor in factors:
        factor += 1

    def slopes(rows: np.ndarray | slice) -> tuple[np.ndarray, float, float]:
        # Each sigmoid is 1 − 1/(1 + t^(2^i)). This overwrites the factors.
        first, *others = (factor[rows] for factor in factors)
        np.divide(1, first, out=first)
        for i, factor in enumerate(others, start=1):
            first += np.divide(2**i, factor, out=factor)
        return first, -copies * scale, copies * scale * (2**bits - 1) + shift

    linear = shift * U.sum(axis=1) if shift else 0
    return copies * _log_of_product(reduce(np.multiply, factors)) + linear, slopes


def _log_of_product(factors: np.ndarray) -> np.ndarray:
    """Σ log over the last axis. Logs are slow, so first multiply as many as cannot overflow."""
    *leading, width = factors.shape
    largest = math.log(factors.max())
    sizes = range(LARGEST_GROUP, 1, -1)
    group = next((n for n in sizes if width % n == 0 and n * largest < SAFE_EXPONENT), 1)
    if group > 1:
        factors = factors.reshape(*leading, group, -1).prod(axis=-2)
    # A matrix product is quicker than sum.
    logs = np.log(factors).reshape(-1, width // group)
    return (logs @ np.ones(width // group, logs.dtype)).reshape(leading)


def _as_bundle(unit: Unit) -> tuple[int, int, int, int] | None:
    """(bits, copies, scale, shift) for `factored_sums`. A subclass may have other formulas."""
    if type(unit) is Bernoulli:
        return 1, 1, 1, 0
    if type(unit) is Bipolar:
        return 1, 1, 2, -1
    if type(unit) is RateCoded:
        return 1, int(unit.n_copies), 1, 0
    if type(unit) is Binomial and unit.n_bins & (unit.n_bins - 1) == 0:
        return int(unit.n_bins).bit_length() - 1, 1, 1, 0
    return None


def _blocks(unit: Unit, drive: np.ndarray, U: np.ndarray) -> Iterator[tuple[slice, Sums]]:
    """Cut the rows into blocks, each with the fastest sums that cannot overflow on it."""
    limit = -np.inf
    if bundle := _as_bundle(unit):
        bits, _, scale, _ = bundle
        highest = max(float(U.max()), 0.0)
        if highest * scale < SAFE_EXPONENT / 2:
            exp_U, limit = np.exp(scale * U), SAFE_EXPONENT / (scale * (2**bits - 1)) - highest
    for block in chunks(len(drive), max(1, BLOCK // U.size)):
        if bundle and drive[block].max() < limit:
            yield block, factored_sums(drive[block], U, exp_U, *bundle)
        else:
            yield block, plain_sums(drive[block], U, unit)


def class_scores(
    X: Any, W: np.ndarray, U: np.ndarray, c: np.ndarray, d: np.ndarray, unit: Unit
) -> np.ndarray:
    """d_y + Σ_j A(α_yj), up to a constant in each row."""
    return d + np.concatenate([totals for _, (totals, _) in _blocks(unit, X @ W + c, U)])


def climb(
    X: Any, y: np.ndarray, W: np.ndarray, U: np.ndarray, c: np.ndarray, d: np.ndarray,
    unit: Unit, rate: float, centring: Centring | None = None,
) -> float:  # fmt: skip
    """Add `rate` times the gradient to the parameters, and return the mean of −log P(y|x)."""
    loss, active, grad_drive, grad_U, grad_d = _loss_and_gradient(unit, X @ W + c, U, d, y)
    if len(grad_drive):
        X, gain = X if active.all() else X[active], 1.0
        if centring:
            grad_U -= centring.rest * grad_d[:, None]
            grad_d -= centring.rest * grad_U.sum(axis=1)
            rate, gain = centring.shortened(rate, grad_U / len(y)), centring.gain
        step = rate / len(y)
        c += step * grad_drive.sum(axis=0)
        grad_drive *= step * gain
        _move_weights(W, c, X, grad_drive, centring)
        U += step * grad_U
        d += step * grad_d
    return loss / len(y)


def climb_generative(
    X: np.ndarray, y: np.ndarray, W: np.ndarray, U: np.ndarray, b: np.ndarray, c: np.ndarray,
    d: np.ndarray, unit: Unit, dreams: tuple[np.ndarray, np.ndarray], rate: float,
    centring: Centring | None = None,
) -> None:  # fmt: skip
    """Add `rate` times the generative gradient to the parameters."""
    (X_dream, y_dream), one_hot = dreams, np.eye(len(d), dtype=W.dtype)
    # The dreams go under the data, and count negatively.
    signs = np.repeat(
        np.array([rate / len(y), -rate / len(y_dream)], W.dtype), [len(y), len(y_dream)]
    )
    inputs, labels = np.concatenate([X, X_dream]), one_hot[np.concatenate([y, y_dream])]
    h = signs[:, None] * unit.mean(inputs @ W + labels @ U + c)
    U += labels.T @ h
    b += signs @ inputs
    c += h.sum(axis=0)
    _move_weights(W, c, inputs, h, centring)  # with no gain: dreams are bits, whatever the data are
    d += signs @ labels


def _move_weights(W: np.ndarray, c: np.ndarray, X: Any, steps: np.ndarray, centring: Any) -> None:
    """W += Xᵀsteps. That plain line was tried: on a small batch its second pass over W is dear.

    SciPy's BLAS has threads of its own, which fight NumPy's, so it serves only on one core.
    """
    if centring and centring.centre.any():
        X = dense(X) - centring.centre
        c -= X @ centring.centre @ steps
    if sparse.issparse(X):
        # Only the weights of the words in this batch move.
        present, columns = np.unique(X.indices, return_inverse=True)
        transposed = sparse.csc_array((X.data, columns, X.indptr), (len(present), X.shape[0]))
        W[present] += transposed @ steps
    elif W.flags.c_contiguous and not has_threads():
        gemm = get_blas_funcs("gemm", dtype=W.dtype)  # BLAS sees transposes
        gemm(1.0, steps.T, X.T, beta=1.0, c=W.T, trans_b=True, overwrite_c=True)
    else:
        W += X.T @ steps


def _loss_and_gradient(
    unit: Unit, drive: np.ndarray, U: np.ndarray, d: np.ndarray, y: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return −Σ log P(y|x), the rows that have a gradient, and ∂ Σ log P / ∂ (drive, U, d).

    Rows that are right to within rounding error are left out of the gradient. That saves most
    of the backward pass late in training, and keeps slow denormal numbers out of it.
    """
    negligible = 8 * np.finfo(drive.dtype).eps
    loss, active = 0.0, np.zeros(len(y), bool)
    grad_drive, grad_U, grad_d = np.empty_like(drive), np.zeros_like(U), np.zeros_like(d)
    for block, (totals, slopes_of) in _blocks(unit, drive, U):
        scores = totals + d
        scores -= scores.max(axis=1, keepdims=True)
        delta = np.exp(np.maximum(scores, -40))
        total = delta.sum(axis=1, keepdims=True)
        truth = np.arange(len(scores)), y[block]
        losses = np.log(total[:, 0]) - scores[truth]
        loss += float(losses.sum())
        delta /= -total
        delta[truth] += 1  # now [y is the label] − P(y|x)
        active[block] = keep = losses > negligible
        rows = slice(None) if keep.all() else keep
        delta = delta[rows]
        if len(delta):
            slopes, gain, offset = slopes_of(rows)
            weights, per_class = gain * delta, delta.sum(axis=0)
            # The offset drops out for the drive, because each row of `delta` sums to 0.
            grad_drive[block][rows] = (weights[:, None, :] @ slopes)[:, 0]
            grad_U += (weights.T[:, None, :] @ slopes.swapaxes(0, 1))[:, 0]
            grad_U += offset * per_class[:, None]
            grad_d += per_class
    return loss, active, grad_drive[active], grad_U, grad_d
