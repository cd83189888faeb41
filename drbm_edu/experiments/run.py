"""One training run: what it is, and how it becomes a row of results."""

import json
import time
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from .. import inference, units
from .._version import __version__
from ..datasets import Dataset, load
from ..models import DBN, DRBM, DivergenceError, one_thread

Row = dict[str, Any]
Fit = Callable[["Run", Dataset], Row]  # trains a model, and returns what it measures
QUICK_DATA = "mnist-5k"
UNITS = {
    "Bernoulli": units.Bernoulli(),
    "Bipolar": units.Bipolar(),
    "Binomial(4)": units.Binomial(4),
    "Binomial(8)": units.Binomial(8),
    "RectifiedLinear": units.RectifiedLinear(),
    "RateCoded(4)": units.RateCoded(4),
    "TruncatedGaussian": units.TruncatedGaussian(),
}


@dataclass(frozen=True)
class Run:
    """Everything that decides a result. With `validation` off, those rows are trained on too."""

    dataset: str
    model: str
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    split: int = 0
    validation: bool = True

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(**{name: row[name] for name in cls.__dataclass_fields__})

    @property
    def key(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    def shrunk(self) -> Self:
        """A version that takes a moment and needs no download, to try the machinery."""
        small: Row = {"n_hidden": 8, "max_epochs": 2, "pretrain_epochs": 1, "batch_size": 100}
        settings = {name: small.get(name, value) for name, value in self.settings.items()}
        settings.pop("warm_up_epochs", None)
        if "hidden_layers" in settings:
            settings["hidden_layers"] = [width // 100 for width in settings["hidden_layers"]]
        return replace(self, dataset=QUICK_DATA, settings=settings, seed=min(self.seed, 1))


def _train_and_measure(run: Run, data: Dataset) -> Row:
    """A run of the named experiments, whose settings say how to build its model."""
    X, y = (data.X_train, data.y_train) if run.validation else data.train_and_val()
    val = (data.X_val, data.y_val) if run.validation else ()
    model, row = _TRAINERS[run.model](dict(run.settings), run.seed, X, y, val)
    parts = {"train": (X, y), "val": val, "test": (data.X_test, data.y_test)}
    for part, rows in parts.items():
        if rows:
            row |= {f"{part}_{k}": v for k, v in _measures(model, *rows).items()}
    if run.model == "DBN" and "unit" not in run.settings:
        n_samples = 100 if run.dataset == QUICK_DATA else 5000
        row["distances"] = _distances(model, data.X_test[:10], n_samples)
    return row


def perform(
    run: Run, train: Fit = _train_and_measure, data: Dataset | None = None, may_fail: bool = False
) -> Row:
    """Train and measure, by default on the data that the run names. Divergence is a result too."""
    data, started = data or _load(run.dataset, run.split), time.thread_time()
    try:
        with one_thread(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            row = train(run, data) | {"status": "finished"}
        if caught:  # a worker's warnings would not reach the notebook
            row["warning"] = str(caught[0].message)
    except DivergenceError as error:
        row = {"status": "diverged", "message": str(error)}
    except Exception as error:
        if may_fail:
            row = {"status": "failed", "failure": f"failed with {error!r}"}
        elif isinstance(error, ValueError):
            raise ValueError(f"{run.model}, with seed {run.seed}: {error}") from error
        else:
            raise
    seconds = round(time.thread_time() - started, 1)
    return asdict(run) | row | {"seconds": seconds, "version": __version__}


_load = lru_cache(maxsize=1)(load)


def _measures(model: Any, X: Any, y: np.ndarray) -> Row:
    if not isinstance(model, DBN):
        return {"error": round(float(np.mean(model.predict(X) != y)), 6)}
    # The network's own outputs: ten sigmoids do not sum to 1, and Table II leaves them so.
    blocks = np.array_split(X, 1 + len(X) // 5000)
    outputs = np.vstack([model.activations(rows)[-1] for rows in blocks]).astype(float)
    target = model.classes_ == y[:, None]
    wrong = int((model.classes_[outputs.argmax(axis=1)] != y).sum())
    measures = {
        "error": round(wrong / len(y), 6),
        "misclassified": wrong,
        "rmse": round(float(np.sqrt(np.mean((target - outputs) ** 2))), 5),
    }
    if model.output == "softmax":
        measures["cross_entropy"] = round(-100 * float(np.log(outputs[target] + 1e-30).mean()), 3)
    return measures


def _distances(model: DBN, p: np.ndarray, n_samples: int) -> list[Row]:
    """For each hidden layer, each inference's mean distance from the sampled expectation."""
    distances = []
    for W, b, above in zip(model.weights_, model.biases_, model.activations(p)[:-1], strict=False):
        first, second = (inference.sampled(p, W, b, n_samples, seed) for seed in (0, 1))
        gaps = {
            "conventional": inference.conventional(p, W, b) - (first + second) / 2,
            "gaussian": inference.gaussian(p, W, b) - (first + second) / 2,
            "sampling_noise": (first - second) / 2,
        }
        distances.append({name: round(float(np.abs(gap).mean()), 5) for name, gap in gaps.items()})
        p = above
    return distances


def _train_drbm(settings: Row, seed: int, X: Any, y: np.ndarray, val: Any) -> tuple[Any, Row]:
    bipolar_start = settings.pop("bipolar_start", False)
    model = DRBM(unit=UNITS[settings.pop("unit")], centre=False, random_state=seed, **settings)
    start = None
    if bipolar_start:
        # Start from the very function that a bipolar model with this seed starts from.
        m = clone(model).set_params(max_epochs=0).fit(X, y)
        start = DRBM.from_parameters(2 * m.W_, 2 * m.U_, 2 * m.c_, m.d_ - m.U_.sum(axis=1))
    model.fit(X, y, *val, start=start)
    row: Row = {"epochs": len(model.history_)}
    if val:
        row["val_mistakes"] = [round(epoch["val_error"] * len(val[1])) for epoch in model.history_]
    return model, row


def _train_dbn(settings: Row, seed: int, X: Any, y: np.ndarray, val: Any) -> tuple[Any, Row]:
    settings["unit"] = UNITS[settings.get("unit", "Bernoulli")]
    model = DBN(random_state=seed, **settings).fit(X, y)
    return model, {"epochs": len(model.history_)}


def logistic_regression(C: float, max_iter: int) -> LogisticRegression:
    """scikit-learn 1.10 replaces C by its reciprocal, alpha."""
    model = LogisticRegression(max_iter=max_iter)
    return model.set_params(**{"alpha": 1 / C} if hasattr(model, "alpha") else {"C": C})


def _train_logistic(settings: Row, seed: int, X: Any, y: np.ndarray, val: Any) -> tuple[Any, Row]:
    fits = {C: logistic_regression(C, settings["max_epochs"]).fit(X, y) for C in (0.01, 0.1, 1, 10)}
    C = max(fits, key=lambda C: fits[C].score(*val))
    return fits[C], {"epochs": int(np.max(fits[C].n_iter_)), "chosen_C": C}


def _train_mlp(settings: Row, seed: int, X: Any, y: np.ndarray, val: Any) -> tuple[Any, Row]:
    """scikit-learn's defaults, kept at the epoch that does best on our validation rows."""
    model = MLPClassifier([settings["n_hidden"]], random_state=np.random.RandomState(seed))
    best_score, best_epoch, best = -1.0, 0, None
    for epoch in range(1, settings["max_epochs"] + 1):
        score = model.partial_fit(X, y, classes=np.unique(y)).score(*val)
        if score > best_score:
            best_score, best_epoch, best = score, epoch, deepcopy(model)
        if epoch - best_epoch == 10:
            break
    return best, {"epochs": epoch}


_TRAINERS = {
    "DRBM": _train_drbm,
    "DBN": _train_dbn,
    "logistic regression": _train_logistic,
    "MLP": _train_mlp,
}
