"""Warnings for the ways in which a fit can fail without an error."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import row_norms

from .rows import Matrix, dense, some

# Two sizes whose ratio is above this are on different scales.
SCALE_RATIO = 3.0
DEAD_SPREAD = 0.002


def if_at_chance(
    error_rate: Callable[[Matrix, np.ndarray], float], X: Matrix, y: np.ndarray, advice: str
) -> None:
    """Chance is what always answering the commonest class scores, on these training rows."""
    error, chance = error_rate(X, y), 1 - np.bincount(y).max() / len(y)
    if error < 0.97 * chance or not chance:
        return
    warnings.warn(
        f"The model ended at chance: it gets {error:.0%} of its own training rows wrong, and "
        f"always answering the commonest class gets {chance:.0%}. {advice}",
        ConvergenceWarning,
        stacklevel=5,
    )


def if_features_are_dead(
    features: Callable[[Matrix], np.ndarray], X: Matrix, advice: str = ""
) -> None:
    rows = X[some(X.shape[0])]
    if (spread := features(rows).std(axis=0).max()) < DEAD_SPREAD < dense(rows).std(axis=0).max():
        warnings.warn(
            f"The hidden units ended nearly the same for every row (their spread is at most "
            f"{spread:.1g}), so they say nothing about it. Raise max_epochs, try another "
            f"learning_rate, and scale each input to fill [0, 1].{advice}",
            ConvergenceWarning,
            stacklevel=5,
        )


def if_scales_differ(X: Matrix, X_val: Matrix) -> None:
    """Compare the size of a typical row, and where the rows' centre lies."""
    train, val = (rows[some(rows.shape[0])] for rows in (X, X_val))
    size, size_val = np.median(row_norms(train)), np.median(row_norms(val))
    centre, centre_val = (np.asarray(rows.mean(axis=0), float).ravel() for rows in (train, val))
    radius = np.sqrt(max(row_norms(train, squared=True).mean() - centre @ centre, 0))
    resized = min(size, size_val) > 0 and not 1 / SCALE_RATIO < size_val / size < SCALE_RATIO
    moved = np.linalg.norm(centre_val - centre) > SCALE_RATIO * radius
    if val.shape[0] >= 5 and (resized or moved):
        warnings.warn(
            f"X_val is on another scale than X: X runs from {train.min():.3g} to "
            f"{train.max():.3g}, and X_val from {val.min():.3g} to {val.max():.3g}. Early stopping "
            "will keep the wrong model. A Pipeline passes X_val on untransformed, so scale it "
            "yourself first, with the scaler that was fitted to X.",
            UserWarning,
            stacklevel=6,
        )
