"""Σ_j A(α_yj) and A′(α_yj) for the fast twin, with as few exponentials as possible."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from ..units import Bernoulli, Binomial, Bipolar, RateCoded, Unit

# This many (row, class, hidden) entries fit in a processor's cache.
BLOCK = 2**17
# With fewer entries than this, the cost lies in the number of NumPy calls and not in their work.
FEW = 2**16
SAFE_EXPONENT = 80.0
LARGEST_GROUP = 5


class Sums(NamedTuple):
    #: Σ_j A(α_yj), of shape (rows, classes), up to a constant in each row.
    totals: np.ndarray
    #: A′(α_yj) for some of those rows. It may be called once.
    means: Callable[[np.ndarray | slice], np.ndarray]


class Bundle(NamedTuple):
    """A unit made of bits: A(α) = copies · Σ_i log(1 + t^(2^i)) + shift · α, t = exp(scale · α)."""

    bits: int = 1
    copies: int = 1
    scale: int = 1
    shift: int = 0


def sums_in_blocks(unit: Unit, drive: np.ndarray, U: np.ndarray) -> Iterator[tuple[slice, Sums]]:
    """Cut the rows into blocks, each with the fastest sums that cannot overflow on it."""
    bundle = _as_bundle(unit)
    safe_drive = -np.inf
    if bundle:
        highest_U = max(float(U.max()), 0.0)
        if highest_U * bundle.scale < SAFE_EXPONENT / 2:
            exp_U = np.exp(_times(bundle.scale, U))
            safe_drive = SAFE_EXPONENT / (bundle.scale * (2**bundle.bits - 1)) - highest_U
    n_rows = max(1, BLOCK // U.size)
    for first in range(0, len(drive), n_rows):
        block = slice(first, first + n_rows)
        if bundle and drive[block].max() < safe_drive:
            yield block, factored_sums(drive[block], U, exp_U, bundle)
        else:
            yield block, plain_sums(drive[block], U, unit)


def plain_sums(drive: np.ndarray, U: np.ndarray, unit: Unit) -> Sums:
    """Straight from the unit's formulas."""
    alpha = drive[:, None, :] + U

    def means(rows: np.ndarray | slice) -> np.ndarray:
        chosen = alpha[rows]
        return unit.mean(chosen) if len(chosen) else chosen

    return Sums(unit.log_partition(alpha).sum(axis=2), means)


def factored_sums(drive: np.ndarray, U: np.ndarray, exp_U: np.ndarray, bundle: Bundle) -> Sums:
    """t = exp(scale · drive) · exp(scale · U), so no exponential is taken over all three axes."""
    bits, copies, scale, shift = bundle
    powers = [np.exp(_times(scale, drive))[:, None, :] * exp_U]
    for _ in range(1, bits):
        powers.append(np.square(powers[-1]))
    factors = [power + 1 for power in powers]

    def means(rows: np.ndarray | slice) -> np.ndarray:
        # Bit i is on with probability t^(2^i) / (1 + t^(2^i)). This overwrites the powers.
        count = powers[0][rows]
        count /= factors[0][rows]
        for i in range(1, bits):
            count += 2**i * (powers[i][rows] / factors[i][rows])
        mean = _times(copies * scale, count)
        return mean + shift if shift else mean

    totals = _times(copies, _log_of_product(reduce(np.multiply, factors)))
    if shift:
        totals += shift * row_sums(U)
    return Sums(totals, means)


def _log_of_product(factors: np.ndarray) -> np.ndarray:
    """Σ log over the last axis. Logs are slow, so first multiply as many as cannot overflow."""
    if factors.size > FEW:
        *leading, width = factors.shape
        largest = math.log(factors.max())
        sizes = range(LARGEST_GROUP, 1, -1)
        group = next((n for n in sizes if width % n == 0 and n * largest < SAFE_EXPONENT), 1)
        factors = factors.reshape(*leading, group, -1).prod(axis=-2)
    return row_sums(np.log(factors))


def row_sums(array: np.ndarray) -> np.ndarray:
    """`array.sum(axis=-1)`, as a product, which is quicker."""
    return array @ ones(array.shape[-1], array.dtype)


@lru_cache
def ones(n: int, dtype: np.dtype) -> np.ndarray:
    """Shared between the steps, so not to be changed."""
    return np.ones(n, dtype)


def _times(factor: int, array: np.ndarray) -> np.ndarray:
    return array if factor == 1 else factor * array


def _as_bundle(unit: Unit) -> Bundle | None:
    """Only these very classes count, since a subclass may have other formulas."""
    if type(unit) is Bernoulli:
        return Bundle()
    if type(unit) is Bipolar:
        return Bundle(scale=2, shift=-1)
    if type(unit) is RateCoded:
        return Bundle(copies=int(unit.n_copies))
    if type(unit) is Binomial and int(unit.n_bins).bit_count() == 1:  # a power of two
        return Bundle(bits=int(unit.n_bins).bit_length() - 1)
    return None
