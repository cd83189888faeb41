"""Small jobs on rows of data: chunks, orders and masks."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

# SciPy and pandas ship no types, so these two say what is meant.
#: A NumPy array or a SciPy CSR matrix, already checked.
Matrix: TypeAlias = Any
#: What a user may pass as rows: an array, a list of lists, a DataFrame or a sparse matrix.
Rows: TypeAlias = Any

CHUNK_ROWS = 512
# The largest array that one chunk of rows may need, in numbers.
CHUNK_NUMBERS = 2**17
MOST_REPEATS = 10


def chunks(n_rows: int, numbers_per_row: int = 1) -> list[slice]:
    """Slices of a few hundred rows, and of fewer if each row needs a large array."""
    size = min(max(CHUNK_NUMBERS // numbers_per_row, 1), CHUNK_ROWS)
    return [slice(first, first + size) for first in range(0, n_rows, size)]


def in_chunks(
    function: Callable[[Matrix], np.ndarray], X: Matrix, numbers_per_row: int = 1
) -> np.ndarray:
    """Apply a row-wise function to one chunk of rows at a time, to bound its memory."""
    first, *others = chunks(X.shape[0], numbers_per_row)
    start = function(X[first])
    result = np.empty((X.shape[0], *start.shape[1:]), start.dtype)
    result[first] = start
    for rows in others:
        result[rows] = function(X[rows])
    return result


def some(n_rows: int, most: int = 300) -> np.ndarray:
    """A few rows that stand for the rest. The choice is fixed, and takes nothing from the seed."""
    return np.random.default_rng(0).choice(n_rows, min(n_rows, most), replace=False)


def by_content(X: Matrix, y: np.ndarray) -> np.ndarray:
    """An order of the rows that does not depend on the order in which they came."""
    direction = np.random.default_rng(0).random(X.shape[1]).astype(X.dtype)
    return np.lexsort([X @ direction, y])


def by_weight(weights: np.ndarray, epoch: int = 0) -> np.ndarray:
    """The rows of one epoch, each as often as its weight says. Fractions even out over epochs."""
    ends = weights.cumsum()
    n_rows = np.count_nonzero(weights)
    # Tiny or huge weights keep their ratios, but do not get to set the length of an epoch.
    length = round(np.clip(ends[-1], n_rows, MOST_REPEATS * n_rows))
    shift = (0.5 + 0.618034 * epoch) % 1  # steps of the golden ratio fill a circle evenly
    marks = (np.arange(length) + shift) * ends[-1] / length
    return np.searchsorted(ends[:-1], marks, "right")


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def values(X: Matrix) -> np.ndarray:
    """The numbers that X stores, as a view."""
    return X.data if sparse.issparse(X) else X


def dropout_mask(X: np.ndarray, dropout: float, rng: np.random.Generator) -> np.ndarray:
    """Zeros at the rate `dropout`, and elsewhere the factor that keeps each input's mean."""
    is_kept = rng.random(X.shape, dtype=np.float32) >= dropout
    return is_kept * X.dtype.type(1 / (1 - dropout))


def dropped_out(X: Matrix, dropout: float, rng: np.random.Generator) -> Matrix:
    """A copy of X with some inputs hidden. Sparse rows stay sparse."""
    X = X.copy()
    stored = values(X)
    stored *= dropout_mask(stored, dropout, rng)
    return X
