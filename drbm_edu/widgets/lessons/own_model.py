"""Lesson 17: a student's own model, for the pad to ask and the playground to train."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from ... import units
from ...datasets import Dataset
from ...models import DivergenceError, Progress
from ..engine import Run, Value
from ..engine.base import message

Train = Callable[..., Iterator[object]]
LOSS_ROWS = 1000
MAX_STATES = 256
HOW_TO_TRAIN = (
    "own must be a function train(X, y, ...) that yields a model after each epoch: anything with "
    "predict_proba, or that function itself."
)


def probabilities(model: object, X: np.ndarray) -> np.ndarray:
    """P(y|x) from anything with `predict_proba`, or from that function itself."""
    read = getattr(model, "predict_proba", model)
    if not callable(read):
        raise ValueError(f"A model needs predict_proba, or must be that function, not {model!r}.")
    answer = read(X.copy())
    chances = np.asarray(answer)
    if chances.ndim != 2 or len(chances) != len(X) or chances.dtype.kind not in "biuf":
        found = f"an array of shape {chances.shape}" if chances.ndim else repr(answer)
        raise ValueError(
            f"Given X of shape {X.shape}, the model must return numbers of shape "
            f"({len(X)}, classes), but it returned {found}."
        )
    if not np.isfinite(chances).all():
        raise DivergenceError(
            "The model must return probabilities, but it returned NaN or infinity. Look for an exp "
            "that overflows, or else try a lower learning rate."
        )
    is_wrong = (chances < 0).any(axis=1) | (np.abs(chances.sum(axis=1) - 1) > 1e-3)
    if is_wrong.any():
        raise ValueError(
            "The model must return probabilities, which add up to 1 in each row, but it returned "
            f"{np.round(chances[is_wrong][0], 3).tolist()}."
        )
    return chances


def states_of(unit: units.Unit) -> np.ndarray:
    """A plain list of the unit's states. One that counts twice is in it twice."""
    listed = unit.finite_states()
    if listed is None or (np.asarray(listed[1]) % 1).any() or sum(listed[1]) > MAX_STATES:
        raise ValueError(
            f"Your model takes a list of up to {MAX_STATES} states, and {unit} has no such list. "
            "Choose a unit such as bernoulli, bipolar or binomial."
        )
    return np.repeat(np.asarray(listed[0], dtype=float), np.asarray(listed[1], dtype=int))


class OwnModel:
    """Runs a student's training loop, and keeps its history as the course's models do."""

    def __init__(self, train: Train, data: Dataset) -> None:
        if not isinstance(data.X_train, np.ndarray):
            raise ValueError(
                f"Your model takes arrays, but {data.name} is sparse. Choose other data."
            )
        self._train = train
        self._data = data
        self._latest: object = None
        self.classes_ = np.unique(data.y_train)
        self.history_: list[dict[str, Value]] = []

    def fit_steps(self, unit: units.Unit, settings: Mapping[str, Value]) -> Run:
        """The function gets those of the `settings` that it has an argument for."""
        data = self._data
        wanted = list(inspect.signature(self._train).parameters.values())[2:]
        on_offer = {
            "X_val": np.array(data.X_val, dtype=float),
            "y_val": np.searchsorted(self.classes_, data.y_val),
            "states": states_of(unit) if "states" in [one.name for one in wanted] else None,
            # A stream of its own, or else a model like ours would hide our curve under its own.
            "rng": np.random.default_rng(settings["seed"]).spawn(1)[0],
            **settings,
        }
        given = {one.name: on_offer[one.name] for one in wanted if one.name in on_offer}
        X = np.array(data.X_train, dtype=float)
        y = np.searchsorted(self.classes_, data.y_train)
        try:
            models = self._train(X, y, **given)
        except TypeError as error:
            raise ValueError(f"{error}. After X and y, it may ask for {[*on_offer]}.") from error
        return self._epochs(models, settings["max_epochs"])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Before its first epoch, it knows nothing."""
        rows = np.asarray(X, dtype=float)
        if self._latest is None:
            return np.full((len(rows), len(self.classes_)), 1 / len(self.classes_))
        chances = probabilities(self._latest, rows)
        if chances.shape[1] != len(self.classes_):
            raise ValueError(
                f"The model returned {chances.shape[1]} probabilities for each row, but these data "
                f"have {len(self.classes_)} classes."
            )
        return chances

    def score(self, X: ArrayLike, y: np.ndarray) -> float:
        return float(np.mean(self.classes_[self.predict_proba(X).argmax(axis=1)] == y))

    def _epochs(self, models: Iterator[object], max_epochs: int) -> Run:
        name = self._train.__name__
        try:
            for epoch, model in enumerate(islice(models, max_epochs), start=1):
                if model is None:
                    raise ValueError("It yielded None, where a model belongs.")
                self._latest = model
                self.history_.append({"phase": "training", "epoch": epoch, **self._measures()})
                yield Progress("training", epoch, max_epochs)
        except DivergenceError as error:
            self._latest = None  # it has no picture now
            raise DivergenceError(f"Your function {name} diverged. {error}") from error
        except Exception as error:
            self._latest = None
            raise ValueError(f"Your model stopped. {message(error)}") from error
        if not self.history_:
            raise ValueError(f"Your function {name} yielded nothing. {HOW_TO_TRAIN}")

    def _measures(self) -> dict[str, float]:
        data = self._data
        some = slice(None, None, max(1, len(data.y_train) // LOSS_ROWS))
        chances = self.predict_proba(data.X_train[some])
        of_the_truth = chances[self.classes_ == data.y_train[some, None]]
        return {
            "loss": float(-np.log(of_the_truth.clip(np.finfo(float).eps)).mean()),
            "val_error": 1 - self.score(data.X_val, data.y_val),
        }
