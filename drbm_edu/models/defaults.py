"""What each setting may be, what "auto" stands for, and where training starts.

Each "auto" gives the customary setting on images, and departs from it for a table of measurements,
which has few rows, few columns and little spread.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logit
from sklearn.utils.extmath import row_norms
from sklearn.utils.sparsefuncs import mean_variance_axis

from .._checks import check_choice, check_count, check_flag, check_number
from ..inference import NAMES as INFERENCES
from ..units import Bernoulli, Categorical, Gaussian, RateCoded, TruncatedGaussian, Unit, get
from ..units.base import gain, has_cap
from .rows import Matrix, dense, some
from .training import Schedule

# For each job: the usual epochs, and the updates that it needs however few rows there are.
EFFORT = {"DRBM": (50, 2500), "RBM": (20, 1400), "pre-training": (10, 350), "DBN": (25, 875)}
EFFORT |= {"centred DRBM": (50, 4000), "centred DRBM with a cap": (50, 10_000)}
# The summed variance of the inputs, under which CD cannot grow weights from near zero: their
# signal is then lost in the noise of the sampled states.
FAINT_VARIANCE = 2.0
# The summed variance that a centred DRBM sees in its inputs, whatever their scale.
CENTRED_VARIANCE = 25.0


def check_widths(name: str, widths: Any) -> None:
    if not isinstance(widths, Sequence | np.ndarray) or not len(widths):
        raise ValueError(f"{name} must list each layer's width, as in (200, 100), not {widths!r}.")
    for width in widths:
        check_count(f"Each width in {name}", width)


# A setting has one meaning, and so one check, in every model that has it.
CHECKS: dict[Callable[[str, Any], None], list[str]] = {
    check_widths: ["hidden_layers"],
    check_count: ["n_hidden", "k", "n_iterations", "batch_size", "patience"],
    partial(check_count, least=0): ["max_epochs", "pretrain_epochs", "warm_up_epochs"],
    check_number: ["generative_weight", "weight_decay"],
    partial(check_number, zero=False): ["learning_rate", "pretrain_learning_rate"],
    partial(check_number, below=1): ["dropout", "momentum"],
    partial(check_number, below=1, zero=False): ["sparsity"],
    check_flag: ["persistent", "centre", "decay"],
    partial(check_choice, choices=["softmax", "sigmoid"]): ["output"],
    partial(check_choice, choices=INFERENCES): [
        stage + "inference" for stage in ("", "pretrain_", "finetune_", "predict_")
    ],
}


def check_settings(model: Any, kind: Any) -> None:
    """Check the settings of `kind`, our class: a user's subclass may have others of its own."""
    for field in fields(kind):
        name, value = field.name, getattr(model, field.name)
        if value is None and (field.default is None or name in ("patience", "decay")):
            continue
        if is_auto(value) and (is_auto(field.default) or name == "pretrain_learning_rate"):
            continue
        for check, names in CHECKS.items():
            if name in names:
                check(name, value)
    if getattr(model, "sparsity", None) and (unit := get(model.unit)) != Bernoulli():
        raise ValueError(
            f"sparsity is the share of units that are on, which needs Bernoulli units, not {unit}."
        )


def is_auto(setting: Any) -> bool:
    return isinstance(setting, str) and setting == "auto"


def epochs(setting: Any, job: str, n_rows: int, batch_size: int) -> Any:
    usual, updates = EFFORT[job]
    needed = math.ceil(updates / max(1, n_rows / batch_size))
    return max(usual, needed) if is_auto(setting) else setting


def dropout(setting: Any, n_inputs: int, is_possible: bool) -> float:
    """A pixel's neighbours can stand in for it, but a table has few columns and needs each."""
    if is_auto(setting):
        return 0.2 if is_possible and n_inputs > 100 else 0.0
    if setting and not is_possible:
        raise ValueError(
            f"dropout={setting:g} cannot be honoured with gradient=: under the Gaussian "
            "inference dropout's mask enters ρ², and your function is not handed the mask. Set "
            'dropout=0, or use inference="conventional".'
        )
    return float(setting)


class Centring:
    """The arguments of `formulas.drbm.centred`, and the furthest that U may move in one step."""

    def __init__(self, rows: Matrix, unit: Unit) -> None:
        mean, variance = (
            mean_variance_axis(rows, 0) if sparse.issparse(rows) else (rows.mean(0), rows.var(0))
        )
        # Rows that are nearly all zeros are near enough to centred, and can stay sparse.
        self.centre = mean * ((rows != 0).mean() > 0.1)
        self.gain = float(CENTRED_VARIANCE / max(variance.sum(), 0.01))
        self.rest = float(unit.mean(unit.start))
        # Next to the edge of its domain a unit is so steep that one full step wrecks the model.
        self.reach = 0.07 if has_cap(unit) else 1.0

    def shortened(self, rate: float, step_U: np.ndarray) -> float:
        return rate / max(1, rate * float(np.linalg.norm(step_U)) / self.reach)


def drbm_schedule(drbm: Any, X: Matrix, n_rows: int, centring: Any, validating: bool) -> Schedule:
    rate, unit = drbm.learning_rate, drbm.unit_
    if is_auto(rate) and centring:  # the data no longer matter
        rate = min(1, (2.1 if has_cap(unit) else 1.4) / unit.steepness)
        rate /= max(1, drbm.n_hidden / 200)
        # The generative term's own rate is then no more than an RBM's.
        most = (4 if has_cap(unit) else 1) / (14 * unit.steepness)
        rate = float(f"{rate / max(1, rate * drbm.generative_weight / most):.2g}")
    elif is_auto(rate):
        # 0.5 for 100 Bernoulli units on digits, and less where one step moves the scores more.
        row_size, steepness = row_norms(X, squared=True).mean(), unit.steepness
        if has_cap(unit) and row_size < 10:
            steepness /= 4  # such small rows cannot throw α past its cap in one step
        # The generative gradient grows with the weights, the faster the steeper the unit.
        steepness += 10 * drbm.generative_weight * steepness * (min(steepness, 5) - 1)
        rate = float(f"{0.5 / (steepness * max(1, row_size / 100, drbm.n_hidden / 500)):.2g}")
    job = "centred DRBM" if centring else "DRBM"
    if centring and has_cap(unit):  # its steps are short, so it needs more of them
        job = "centred DRBM with a cap"
    max_epochs = epochs(drbm.max_epochs, job, n_rows, drbm.batch_size)
    decay = not (validating and drbm.patience) if drbm.decay is None else drbm.decay
    return Schedule(rate, drbm.batch_size, max_epochs, decay, drbm.patience, drbm.warm_up_epochs)


def drbm_start(drbm: Any, unit: Unit, centring: Any, rng: np.random.Generator) -> list[np.ndarray]:
    """W, U, c, d and b. Paper A's authors start W and U uniform in ±1/√max(fan-in, fan-out)."""
    n_inputs, n_classes, n_hidden = drbm.n_features_in_, len(drbm.classes_), drbm.n_hidden
    W = rng.uniform(-1, 1, (n_inputs, n_hidden)) / max(n_inputs, n_hidden) ** 0.5
    U = rng.uniform(-1, 1, (n_classes, n_hidden)) / max(n_classes, n_hidden) ** 0.5
    if not centring:
        return [W, U, np.full(n_hidden, unit.start), np.zeros(n_classes), np.zeros(n_inputs)]
    # Near zero every unit is linear, and blind to inputs that act in pairs. So α starts with a
    # spread of about 1. Many inputs get less, or that noise would last.
    spread = min(1, (30 / n_inputs) ** 0.5) * (0.3 if has_cap(unit) else 1)
    if isinstance(unit, RateCoded | TruncatedGaussian):  # for their size, these bend gently
        spread = max(spread, min(3, 30 / n_inputs))
    W = rng.normal(0, spread * (centring.gain / CENTRED_VARIANCE) ** 0.5, W.shape)
    c = rng.normal(unit.start, spread, n_hidden) - centring.centre @ W
    # In hybrid training each input starts at its mean.
    b = logit(centring.centre.clip(0.003, 0.997)) if drbm.generative_weight else np.zeros(n_inputs)
    return [W, U, c, -centring.rest * U.sum(axis=1), b]


def dbn_start(dbn: Any, dtype: np.dtype, rng: np.random.Generator) -> tuple[list[Any], list[Any]]:
    """Glorot's scale for sigmoids, so that a network without pre-training gets a fair start."""
    shapes = list(pairwise([dbn.n_features_in_, *dbn.hidden_layers, len(dbn.classes_)]))
    starts = [rng.uniform(-4, 4, shape) * np.sqrt(6 / sum(shape)) for shape in shapes]
    weights = [W.astype(dtype) / gain(dbn.unit_) for W in starts]
    weights[-1] /= 10
    biases = [np.zeros(width, dtype) for _, width in shapes]
    if dbn.unit_ != Bernoulli():  # states far from 0 would saturate the layer above
        for W, b in zip(weights[1:], biases[1:], strict=True):
            b -= dbn.unit_.mean(0.0) * W.sum(axis=0)
    if dbn.output == "sigmoid":
        biases[-1] -= np.log(len(dbn.classes_) - 1)
    return weights, biases


def rbm_schedule(rbm: Any, n_rows: int) -> tuple[Schedule, float]:
    """The schedule of an RBM, and its momentum."""
    rate, batch_size = rbm.learning_rate, rbm.batch_size
    momentum = (0.5 if rbm.persistent else 0.9) if rbm.momentum is None else rbm.momentum
    if is_auto(rate):
        rate = 0.1 if rbm.persistent else 0.05  # persistent chains have less momentum behind them
        rate /= rbm.unit_.steepness if rbm.unit_ != Bernoulli() else 1  # keeps its rate round
        if isinstance(rbm.visible_, Gaussian):
            rate /= 4  # nothing bounds a Gaussian dream
    if is_auto(batch_size):
        batch_size = min(max(n_rows // 70, 10), 50)
    max_epochs = epochs(rbm.max_epochs, "RBM", n_rows, batch_size)
    return Schedule(rate, batch_size, max_epochs, rbm.decay), momentum


def rbm_start(rbm: Any, X: Matrix, rng: np.random.Generator) -> list[np.ndarray]:
    """W, b and c. Each visible unit starts at its mean, so that the weights need not learn it."""
    unit, mean, rows = rbm.unit_, np.asarray(X.mean(axis=0)).ravel(), dense(X[some(X.shape[0])])
    W = rng.normal(0, 0.01, (X.shape[1], rbm.n_hidden))
    if isinstance(rbm.visible_, Categorical):
        b = np.log(np.maximum(mean, 0.02 / rbm.visible_.n))
    else:
        b = mean if isinstance(rbm.visible_, Gaussian) else logit(np.clip(mean, 0.01, 0.99))
    # Binary units that start mostly off specialise sooner.
    c = np.full(rbm.n_hidden, -2.0 if unit == Bernoulli() else unit.start)
    variance = rows.var(axis=0).sum()
    if variance < FAINT_VARIANCE:
        # Start with hidden inputs that are centred, and differ by about 0.5 between rows.
        W *= 50 / (max(variance, 0.05) * unit.steepness) ** 0.5
        c = unit.start - mean @ W
        b = b - W @ unit.mean(rows @ W + c).mean(axis=0)
    return [array.astype(X.dtype) for array in (W, b, c)]
