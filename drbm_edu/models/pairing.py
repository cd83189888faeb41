"""Which pairings of visible and hidden units an RBM can have, and which rows suit each."""

import warnings
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from .._checks import check_probabilities
from ..inference import unit_for_a_stack
from ..units import Bernoulli, Categorical, Gaussian, Unit
from .rows import Matrix, dense, in_chunks, values


def checked_units(rbm: Any) -> tuple[Unit, Any]:
    """The RBM's hidden and visible units, if its other settings apply to them."""
    unit, visible = unit_for_a_stack(rbm.unit, samples=True), rbm.visible
    if isinstance(visible, str):
        visible = {"bernoulli": Bernoulli(), "gaussian": Gaussian()}.get(visible, visible)
    if not isinstance(visible, Bernoulli | Gaussian | Categorical):
        raise ValueError(
            "visible must be units.Bernoulli(), units.Gaussian() or units.Categorical(n), not "
            f"{visible!r}. Other units are for the hidden layer."
        )
    if rbm.inference == "gaussian" and (rbm.persistent or visible != Bernoulli()):
        raise ValueError(
            "The Gaussian inference passes probabilities of bits, without sampling. Persistent "
            'chains, and a visible layer that is not Bernoulli, need inference="conventional".'
        )
    return unit, visible


def check_rows(name: str, X: Matrix, visible: Unit) -> None:
    if isinstance(visible, Gaussian):
        return
    if isinstance(visible, Categorical):
        fix = f"Turn letters numbered from 0 into rows by np.eye({visible.n})[letters]"
        fix += ".reshape(len(letters), -1)."
        if X.shape[1] % visible.n:
            raise ValueError(f"{name} has {X.shape[1]} columns, not groups of {visible.n}. {fix}")
        totals = in_chunks(lambda rows: visible._groups(dense(rows)).sum(axis=2), X)
        if len(wrong := np.argwhere(np.abs(totals - 1) > 1e-3)):
            row, group = wrong[0]
            raise ValueError(
                f"{name} must be one-hot in groups of {visible.n} columns, but group {group} of "
                f"row {row} adds up to {totals[row, group]:g}. {fix}"
            )
    check_probabilities(name, X)


def holds_states(X: Matrix, visible: Unit) -> bool:
    """Whether the rows are states of the visible units, and not probabilities of states."""
    if isinstance(visible, Gaussian):
        return True
    # The first rows settle it for grey pixels.
    return all(((part == 0) | (part == 1)).all() for part in (values(X)[:100], values(X)))


def stretch(rbm: Any) -> float:
    """The most that a pass up and down can stretch a very large v. Z is finite if it is below 1.

    Far from 0 the noise is nothing, and A′ is a line on each side. So this is the power method,
    from many starts, on v → A′(vW)Wᵀ.
    """
    if not isinstance(rbm.visible_, Gaussian) or rbm.unit_._log_states() is not None:
        return 0.0
    W, slopes = rbm.W_.astype(float), np.diff(rbm.unit_.mean([-200, -100, -50, 50, 100, 200]))
    if not (slopes[[0, -1]] <= 2.2 * slopes[[1, -2]] + 1e-6).all():
        return np.inf if W.any() else 0.0  # A′ outgrows every line, as e^α does
    v = np.vstack([np.linalg.svd(W, full_matrices=False)[0].T[:10], W.T[:100]])
    v = np.vstack([v, -v])
    for _ in range(30):
        alpha = normalize(v) @ W
        v = alpha * np.where(alpha > 0, slopes[-1], slopes[0]) / 100 @ W.T
    return round(float(np.linalg.norm(v, axis=1).max()), 3)


def check_normalisable(rbm: Any, mend: bool = False) -> None:
    """Refuse a model with no Z. CD never looks far from the data, so its weights may be mended."""
    if (factor := stretch(rbm)) < 1:
        return
    cause = (
        f"With Gaussian visible units and {rbm.unit_} hidden ones, Z is infinite unless a pass up "
        f"and down shrinks every large v, and this W stretches one by {factor:.3g}."
    )
    remedy = 'bounded hidden units, such as "rate_coded".'
    if not mend or factor == np.inf:
        raise ValueError(f"{cause} Use smaller weights, or {remedy}")
    rbm.W_ *= (0.9 / factor) ** 0.5
    warnings.warn(f"{cause} So W was scaled down. Scale X down, or use {remedy}", stacklevel=5)
