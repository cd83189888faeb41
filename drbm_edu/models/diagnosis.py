"""Warnings for the ways in which a fit can fail without an error."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import row_norms

from .rows import Matrix, dense, some
from .training import Training

# Two sizes whose ratio is above this are on different scales.
SCALE_RATIO = 3.0
DEAD_SPREAD = 0.002


def if_at_chance(
    error_rate: Callable[[Matrix, np.ndarray], float],
    X: Matrix,
    y: np.ndarray,
    training: Training,
    advice: str,
) -> None:
    """Chance is what always answering the commonest class scores, on the training rows."""
    if not training.epoch:
        return
    rows = training.rows()[some(training.n_rows, 1000)]
    chance = 1 - np.bincount(y[rows]).max() / len(rows)
    few = rows[:100]  # enough to clear most models
    if not chance or (chance > 0.3 and error_rate(X[few], y[few]) < chance / 3):
        return
    error = error_rate(X[rows], y[rows])
    if error < 0.97 * chance:
        return
    warnings.warn(
        f"The model ended at chance: it gets {error:.0%} of its own training rows wrong, and "
        f"always answering the commonest class gets {chance:.0%}. {advice}",
        ConvergenceWarning,
        stacklevel=3,
    )


def if_features_are_dead(
    features: Callable[[Matrix], np.ndarray], X: Matrix, advice: str = ""
) -> None:
    rows = X[some(X.shape[0])]
    spread = features(rows).std(axis=0).max()
    inputs_vary = dense(rows).std(axis=0).max() > DEAD_SPREAD
    if inputs_vary and spread < DEAD_SPREAD:
        warnings.warn(
            f"The hidden units ended nearly the same for every row (their spread is at most "
            f"{spread:.1g}), so they say nothing about it. Raise max_epochs, try another "
            f"learning_rate, and scale each input to fill [0, 1].{advice}",
            ConvergenceWarning,
            stacklevel=3,
        )


def unmixed(max_steps: int) -> None:
    warnings.warn(
        f"The chains have not mixed: in {max_steps} steps, too few of them travelled between the "
        "hottest model and this one. The draws may be alike, and some modes may be drawn too "
        "often. Raise max_steps or n_temperatures.",
        ConvergenceWarning,
        stacklevel=3,
    )


def unmixed_bracket() -> None:
    warnings.warn(
        "The chains that start the reverse estimate have not mixed, so the true log Z may lie "
        "above both estimates. Try several seeds, and trust the highest of the first estimates.",
        ConvergenceWarning,
        stacklevel=3,
    )


def if_scales_differ(X: Matrix, X_val: Matrix) -> None:
    """Compare the size of a typical row, and where the rows' centre lies."""
    train = X[some(X.shape[0])]
    val = X_val[some(X_val.shape[0])]
    size = np.median(row_norms(train))
    size_val = np.median(row_norms(val))
    centre = np.asarray(train.mean(axis=0), float).ravel()
    centre_val = np.asarray(val.mean(axis=0), float).ravel()
    radius = np.sqrt(max(row_norms(train, squared=True).mean() - centre @ centre, 0))
    resized = min(size, size_val) > 0 and not 1 / SCALE_RATIO < size_val / size < SCALE_RATIO
    moved = np.linalg.norm(centre_val - centre) > SCALE_RATIO * radius
    if val.shape[0] >= 5 and (resized or moved):
        warnings.warn(
            f"X_val is on another scale than X: X runs from {train.min():.3g} to "
            f"{train.max():.3g}, and X_val from {val.min():.3g} to {val.max():.3g}. Early stopping "
            "will keep the wrong model. Scale X_val with the scaler that was fitted to X. A "
            "Pipeline does so only from scikit-learn 1.10 on.",
            UserWarning,
            stacklevel=5,
        )
