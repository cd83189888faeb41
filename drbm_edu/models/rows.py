"""Small jobs on rows of data: chunks, weights and masks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

Matrix = Any  # a NumPy array or a SciPy CSR matrix
CHUNK_ROWS = 512
MOST_REPEATS = 10


def chunks(n_rows: int, size: int = CHUNK_ROWS) -> list[slice]:
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def in_chunks(function: Callable[[Matrix], np.ndarray], X: Matrix) -> np.ndarray:
    """Apply a row-wise function to a few hundred rows at a time, to bound its memory."""
    return np.concatenate([function(X[rows]) for rows in chunks(X.shape[0])])


def some(n_rows: int, most: int = 300) -> np.ndarray:
    """A few rows that stand for the rest. The choice is fixed, and takes nothing from the seed."""
    return np.random.default_rng(0).choice(n_rows, min(n_rows, most), replace=False)


def by_content(X: Matrix, y: np.ndarray) -> np.ndarray:
    """An order of the rows that does not depend on the order in which they came."""
    return np.lexsort([X @ np.random.default_rng(0).random(X.shape[1]).astype(X.dtype), y])


def by_weight(weights: np.ndarray, epoch: int = 0) -> np.ndarray:
    """The rows of one epoch, each as often as its weight says. Fractions even out over epochs."""
    ends, n_rows = weights.cumsum(), np.count_nonzero(weights)
    # Tiny or huge weights keep their ratios, but do not get to set the length of an epoch.
    length = round(np.clip(ends[-1], n_rows, MOST_REPEATS * n_rows))
    shift = (0.5 + 0.618034 * epoch) % 1  # steps of the golden ratio fill a circle evenly
    return np.searchsorted(ends[:-1], (np.arange(length) + shift) * ends[-1] / length, "right")


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def values(X: Matrix) -> np.ndarray:
    """The numbers that X stores, as a view."""
    return X.data if sparse.issparse(X) else X


def dropout_mask(shape: Any, dropout: float, rng: np.random.Generator, dtype: Any) -> np.ndarray:
    """Zeros at the rate `dropout`, and elsewhere the factor that keeps each input's mean."""
    return (rng.random(shape, dtype=np.float32) >= dropout) * dtype.type(1 / (1 - dropout))
