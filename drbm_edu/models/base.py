"""What the estimators share: checking rows, `fit` with its progress bar, and saving."""

from collections.abc import Callable, Iterator
from functools import partial
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm.auto import tqdm

from .._checks import Seed, as_weights, check_probabilities, generator
from ..datasets.dataset import check_labels_present
from . import diagnosis
from .rows import Matrix, dense, in_chunks
from .saving import save_model
from .training import Progress


class Model(BaseEstimator):
    random_state: Seed
    verbose: bool
    history_: list[dict[str, Any]]
    _own_generator: np.random.Generator | None = None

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
        layout = "{l_bar}{bar}| epoch {n:.1f}/{total} [{elapsed}<{remaining}]"
        if self.verbose:
            with tqdm(total=1, bar_format=layout) as bar:
                for phase, epoch, max_epochs in steps:
                    if phase != bar.desc:
                        bar.set_description_str(phase, refresh=False)
                        bar.reset(max_epochs)
                    bar.update(epoch - bar.n)
        else:
            for _ in steps:
                pass
        return self

    def _check_range(self, name: str, X: Matrix) -> None:
        check_probabilities(name, X)

    def _training_rows(self, X: Any, y: Any = "no_validation") -> Any:
        """The checked rows of a new fit, which starts a new history and new noise."""
        self.history_, self._own_generator = [], None
        checked = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32])
        self._check_range("X", checked[0] if isinstance(checked, tuple) else checked)
        return checked

    def _validated(self, X: Any, **options: Any) -> Matrix:
        check_is_fitted(self)
        W = vars(self)["W_"] if hasattr(self, "W_") else vars(self)["weights_"][0]
        return validate_data(self, X, reset=False, accept_sparse="csr", dtype=W.dtype, **options)

    def _rows(self, X: Any, name: str = "X") -> Matrix:
        """X, checked against the rows of training."""
        X = self._validated(X)
        self._check_range(name, X)
        return X

    def _rows_with_gaps(self, X: Any, missing: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """X with zeros where it is `missing`, whatever stood there, and the mask."""
        X, missing = dense(self._validated(X, ensure_all_finite=False)), np.asarray(missing)
        if missing.shape not in (X.shape, X.shape[1:]) or not np.isin(missing, (0, 1)).all():
            raise ValueError(f"missing must be True or False, of shape {X.shape[1:]} or {X.shape}.")
        X = np.where(missing, 0, X)
        if not np.isfinite(X).all():
            row, column = np.argwhere(~np.isfinite(X))[0]
            raise ValueError(
                f"X[{row}, {column}] is {X[row, column]}, but `missing` is False there. To fill in "
                "every NaN, pass missing=np.isnan(X)."
            )
        self._check_range("X", X)
        return X, missing.astype(bool)

    def _noise(self, random_state: Seed) -> np.random.Generator:
        """The given seed's generator, or else the model's own, which moves on with each call."""
        if random_state is not None:
            return generator(random_state)
        if self._own_generator is None:
            self._own_generator = generator(self.random_state)
        return self._own_generator


class Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Model):
    """A model that learns features without labels."""


class Classifier(ClassifierMixin, Model):
    classes_: np.ndarray
    class_weight: Any

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """P(y|x), with a column for each class in `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """log P(y|x), with a column for each class in `classes_`."""
        with np.errstate(over="ignore", invalid="ignore"):
            scores = in_chunks(self._scores, self._rows(X))
        if not np.isfinite(scores).all():
            raise ValueError("X is so large that the scores overflow. Scale it as in training.")
        return log_softmax(scores, axis=1)

    def _scores(self, X: Matrix) -> np.ndarray:
        raise NotImplementedError

    def _labelled_rows(self, X: Any, y: Any) -> tuple[Matrix, np.ndarray]:
        """The checked inputs, and each label's position in `classes_`."""
        check_labels_present("y", y)
        X, y = self._training_rows(X, y)
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"y has one class ({y[0]}). A classifier needs rows of two or more.")
        return X, positions

    def _known_rows(self, X: Any, y: Any, suffix: str = "") -> tuple[Any, Any]:
        """As `_labelled_rows`, for further rows of the classes that the model already has."""
        check_labels_present(f"y{suffix}", y)
        X, y = self._rows(X, f"X{suffix}"), np.ravel(y)
        if len(y) != X.shape[0]:
            raise ValueError(
                f"X{suffix} has {X.shape[0]} rows, but y{suffix} has {len(y)} labels. Give one "
                "label for each row."
            )
        if unknown := set(y.tolist()) - set(self.classes_.tolist()):
            raise ValueError(
                f"y{suffix} has labels that training lacks: {sorted(unknown, key=str)}. The "
                f"classes are {self.classes_.tolist()}; split so that training sees each of them."
            )
        return X, np.searchsorted(self.classes_, y)

    def _weights(self, y: np.ndarray, sample_weight: Any) -> tuple[np.ndarray, np.ndarray]:
        """The weight of each row, and the part of it that is due to each class."""
        weights = as_weights("sample_weight", sample_weight, len(y))
        totals, given = np.bincount(y, weights), self.class_weight
        if isinstance(given, dict) and set(given) <= set(self.classes_.tolist()):
            given = [given.get(label, 1) for label in self.classes_.tolist()]
        elif isinstance(given, str) and given == "balanced":
            given = 1 / np.where(totals > 0, totals, np.inf)
        elif given is not None:
            raise ValueError(
                f'class_weight must be "balanced", or a dict of weights for some of the classes '
                f"{self.classes_.tolist()}, not {given!r}."
            )
        per_class = as_weights("class_weight", given, len(totals))
        weighed = as_weights("class_weight times sample_weight", weights * per_class[y], len(y))
        return weighed * (weights.sum() / weighed.sum()), per_class

    def _validator(
        self, X: Matrix, X_val: Any, y_val: Any, per_class: np.ndarray
    ) -> Callable[[], float] | None:
        if X_val is None and y_val is None:
            return None
        if X_val is None or y_val is None:
            raise ValueError("Give both X_val and y_val, or neither.")
        X_val, y_val = self._known_rows(X_val, y_val, "_val")
        diagnosis.if_scales_differ(X, X_val)
        return partial(self._error_rate, X_val, y_val, per_class[y_val])

    def _error_rate(self, X: Matrix, y: np.ndarray, weights: np.ndarray | None = None) -> float:
        return float(np.average(in_chunks(self._scores, X).argmax(axis=1) != y, weights=weights))


def log_loss(scores: np.ndarray, y: np.ndarray) -> float:
    """The mean of −log P(y|x), where P is the softmax of the scores."""
    return float(-log_softmax(scores, axis=1)[np.arange(len(y)), y].mean())
