"""What the estimators share: input checks, `fit` with its progress bar, and saving."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from os import PathLike
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm.auto import tqdm

from .._checks import Seed, check_count, check_probabilities, generator
from ._saving import save_model
from ._training import Progress

Matrix = Any  # a NumPy array or a SciPy CSR matrix
CHUNK_ROWS = 512


class Model(BaseEstimator):
    random_state: Seed
    verbose: bool
    history_: list[dict[str, Any]]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to exactly this path, for `load_model`."""
        check_is_fitted(self)
        save_model(self, path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "history_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        if tags.transformer_tags:
            tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _begin(self, steps: Iterator[Progress]) -> Iterator[Progress]:
        """Run a training generator up to its first `yield`, where its checks and set-up end.

        Refused input then fails at the call, and leaves an earlier fit as it was.
        """
        before = dict(vars(self))
        try:
            next(steps)
        except BaseException:
            self.__dict__ = before
            raise
        return steps

    def _drain(self, steps: Iterator[Progress]) -> Self:
        if not self.verbose:
            for _ in steps:
                pass
            return self
        layout = "{l_bar}{bar}| epoch {n:.1f}/{total} [{elapsed}<{remaining}]"
        with tqdm(total=1, bar_format=layout) as bar:
            for phase, epoch, max_epochs in steps:
                if phase != bar.desc:
                    bar.set_description_str(phase, refresh=False)
                    bar.reset(max_epochs)
                bar.update(epoch - bar.n)
        return self

    def _needs_probabilities(self) -> bool:
        return True

    def _training_rows(self, X: Any, y: Any = "no_validation") -> Any:
        checked = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32])
        if self._needs_probabilities():
            check_probabilities("X", checked[0] if isinstance(checked, tuple) else checked)
        return checked

    def _rows(self, X: Any, dtype: Any, name: str = "X") -> Matrix:
        X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=dtype)
        if self._needs_probabilities():
            check_probabilities(name, X)
        return X

    def _noise(self, random_state: Seed) -> np.random.Generator:
        """The given seed's generator, or else the model's own, which moves on with each call."""
        if random_state is not None:
            return generator(random_state)
        if not hasattr(self, "_own_generator"):
            self._own_generator = generator(self.random_state)
        return self._own_generator

    def _start_history(self) -> None:
        self.__dict__.pop("_own_generator", None)
        self.history_ = []


class Classifier(ClassifierMixin, Model):
    classes_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """P(y|x), with a column for each class in `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """log P(y|x), with a column for each class in `classes_`."""
        check_is_fitted(self)
        with np.errstate(over="ignore", invalid="ignore"):
            scores = in_chunks(self._scores, self._rows(X, self._dtype()))
        if not np.isfinite(scores).all():
            raise ValueError("X is so large that the scores overflow. Scale it as in training.")
        return log_softmax(scores, axis=1)

    def _scores(self, X: Matrix) -> np.ndarray:
        raise NotImplementedError

    def _dtype(self) -> np.dtype:
        raise NotImplementedError

    def _labelled_rows(self, X: Any, y: Any) -> tuple[Matrix, np.ndarray]:
        """The checked inputs, and each label's position in `classes_`."""
        X, y = self._training_rows(X, y)
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"y has one class ({y[0]}). A classifier needs rows of two or more.")
        return X, positions

    def _validator(self, X_val: Any, y_val: Any, dtype: Any) -> Callable[[], float] | None:
        if X_val is None and y_val is None:
            return None
        if X_val is None or y_val is None:
            raise ValueError("Give both X_val and y_val, or neither.")
        X_val, y_val = self._rows(X_val, dtype, "X_val"), np.ravel(y_val)
        if len(y_val) != X_val.shape[0]:
            raise ValueError(f"X_val has {X_val.shape[0]} rows, but y_val has {len(y_val)} labels.")
        if unknown := set(y_val.tolist()) - set(self.classes_.tolist()):
            raise ValueError(
                f"y_val has labels that y lacks: {sorted(unknown, key=str)}. The classes are "
                f"{self.classes_.tolist()}; split so that training sees each of them."
            )
        return partial(self._error_rate, X_val, y_val)

    def _error_rate(self, X: Matrix, y: np.ndarray) -> float:
        return float(np.mean(self.classes_[in_chunks(self._scores, X).argmax(axis=1)] != y))


def in_chunks(function: Callable[[Matrix], np.ndarray], X: Matrix) -> np.ndarray:
    """Apply a row-wise function to a few hundred rows at a time, to bound its memory."""
    starts = range(0, X.shape[0], CHUNK_ROWS)
    return np.concatenate([function(X[start : start + CHUNK_ROWS]) for start in starts])


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def check_layers(hidden_layers: Any) -> None:
    if not isinstance(hidden_layers, Sequence | np.ndarray) or not len(hidden_layers):
        raise ValueError(
            f"hidden_layers must list each layer's width, as in (200, 100), not {hidden_layers!r}."
        )
    for width in hidden_layers:
        check_count("Each width in hidden_layers", width)


def checked_mask(missing: Any, X: np.ndarray) -> np.ndarray:
    missing = np.asarray(missing)
    if missing.shape not in (X.shape, X.shape[1:]) or not np.isin(missing, (0, 1)).all():
        raise ValueError(f"missing must be True or False, of shape {X.shape[1:]} or {X.shape}.")
    return missing.astype(bool)


def dropout_mask(shape: Any, dropout: float, rng: np.random.Generator, dtype: Any) -> np.ndarray:
    """Zeros at the rate `dropout`, and elsewhere the factor that keeps each input's mean."""
    return (rng.random(shape, dtype=np.float32) >= dropout) * dtype.type(1 / (1 - dropout))
