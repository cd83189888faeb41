"""The coordinates in which a DRBM takes its steps, so that the inputs' units make no difference."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from ..units import Unit
from ..units.base import has_cap
from .rows import Matrix, dense, some

# The summed variance that a centred DRBM sees in its inputs, whatever their scale.
STANDARD_VARIANCE = 25.0
# Numbers that are non-zero less often than this are rare, as words and border pixels are.
RARE = 0.1
# A column that fills less of [0, 1] than this is in small units, unless it is rare.
NARROW = 0.25


@dataclass(frozen=True)
class Centring:
    """The arguments of `formulas.drbm.centred`, and the furthest that U may move in one step."""

    centre: np.ndarray
    gain: np.ndarray
    rest: float
    reach: float

    @classmethod
    def measure(cls, X: Matrix, rows: np.ndarray, unit: Unit) -> Self:
        """The centring for these rows of X."""
        typical = X[rows[some(len(rows), 1000)]]
        mean, variance = _mean_and_variance(typical)
        share_non_zero = np.ravel((typical != 0).sum(axis=0)) / typical.shape[0]
        met = np.flatnonzero(np.bincount(rows))
        low, high = _ends(X if len(met) == X.shape[0] else X[met])
        size = _sizes(low, high, share_non_zero)
        total_variance = max((variance / size**2).sum(), 0.01)
        gain = STANDARD_VARIANCE / total_variance / size**2
        # Rows that are nearly all zeros are near enough to centred, and can stay sparse.
        if share_non_zero.mean() <= RARE:
            mean = np.where((low > 0) | (high < 0), mean, 0)
        # Next to the edge of its domain a unit is so steep that one full step wrecks the model.
        reach = 0.07 if has_cap(unit) else 1.0
        return cls(mean.astype(X.dtype), gain.astype(X.dtype), float(unit.mean(unit.start)), reach)

    def shortened(self, rate: float, step_U: np.ndarray) -> float:
        """The rate, or a lower one that keeps U within reach."""
        length = math.sqrt(np.vdot(step_U, step_U))
        return rate / max(1, rate * length / self.reach)

    def standardised(self, W: np.ndarray, c: np.ndarray) -> list[np.ndarray]:
        """The W and c that would give the same α for centred inputs of the standard size."""
        return [W / np.sqrt(self.gain)[:, None], c + self.centre @ W]


def _sizes(low: np.ndarray, high: np.ndarray, share_non_zero: np.ndarray) -> np.ndarray:
    """Each column's range, as a scaler would have it, but 1 for a column that needs no scaler.

    A pixel that is seldom lit, and then faintly, must not be stretched to look like a bright one.
    """
    ranges = high - low
    is_constant = ranges <= 1e-12 * np.abs(high)
    is_within_0_and_1 = (low >= 0) & (high <= 1 + 1e-6)
    is_scaled = is_within_0_and_1 & ((ranges >= NARROW) | (share_non_zero < RARE))
    sizes = np.where(is_scaled, 1, ranges)
    return np.where(is_constant, np.maximum(np.abs(high), 1), sizes)


def _mean_and_variance(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    if sparse.issparse(X):
        return mean_variance_axis(X.astype(float), axis=0)
    distances = X.astype(float)
    mean = distances.mean(axis=0)
    distances -= mean
    return mean, np.einsum("ri,ri->i", distances, distances) / len(X)


def _ends(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    low = dense(X.min(axis=0)).ravel()
    high = dense(X.max(axis=0)).ravel()
    return low.astype(float), high.astype(float)
