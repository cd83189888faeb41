"""What the estimators share: checking rows and labels, predicting from scores, and saving."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import Seed, as_weights, check_labels_present, check_probabilities, generator
from . import diagnosis
from .rows import Matrix, Rows, dense, in_chunks
from .saving import save_model
from .training import History

FLOATS = [np.float64, np.float32]

ClassWeight: TypeAlias = dict[Any, float] | str | None


@contextmanager
def unchanged_on_error(model: BaseEstimator) -> Iterator[None]:
    """If a new fit's input is refused in here, the earlier fit stays as it was."""
    before = dict(vars(model))
    try:
        yield
    except BaseException:
        model.__dict__ = before
        raise


class Model(BaseEstimator):
    random_state: Seed
    verbose: bool
    history_: History
    _own_generator: np.random.Generator | None = None

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to exactly this path, for `load_model`."""
        check_is_fitted(self)
        save_model(self, path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "history_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        if tags.transformer_tags:
            tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _check_range(self, name: str, X: Matrix) -> None:
        check_probabilities(name, X)

    def _dtype(self) -> np.dtype:
        """The type of float that the fitted parameters have."""
        raise NotImplementedError

    def _forget(self) -> None:
        """A new fit starts a new history and new noise."""
        self.history_ = []
        self._own_generator = None

    def _training_rows(self, X: Rows) -> Matrix:
        """The checked rows of a new fit."""
        self._forget()
        _refuse_a_mask(X)
        X = validate_data(self, X, accept_sparse="csr", dtype=FLOATS)
        self._check_range("X", X)
        return X

    def _as_in_training(self, X: Rows, is_finite: bool | str = True) -> Matrix:
        """X with the width and the dtype of the training rows."""
        check_is_fitted(self)
        _refuse_a_mask(X)
        return validate_data(
            self,
            X,
            reset=False,
            accept_sparse="csr",
            dtype=self._dtype(),
            ensure_all_finite=is_finite,
        )

    def _rows(self, X: Rows, name: str = "X") -> Matrix:
        """X, checked against the rows of training."""
        X = self._as_in_training(X)
        self._check_range(name, X)
        return X

    def _rows_with_gaps(self, X: Rows, missing: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """X with zeros where it is `missing`, whatever stood there, and a mask of X's shape."""
        X = dense(self._as_in_training(X, is_finite=False))
        mask = np.asarray(missing)
        if mask.shape not in (X.shape, X.shape[1:]) or not np.isin(mask, (0, 1)).all():
            raise ValueError(f"missing must be True or False, of shape {X.shape[1:]} or {X.shape}.")
        mask = np.broadcast_to(mask.astype(bool), X.shape)
        X = np.where(mask, 0, X)
        if not np.isfinite(X).all():
            row, column = np.argwhere(~np.isfinite(X))[0]
            raise ValueError(
                f"X[{row}, {column}] is {X[row, column]}, but `missing` is False there. To fill in "
                "every NaN, pass missing=np.isnan(X)."
            )
        return X, mask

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
    class_weight: ClassWeight

    def predict(self, X: Rows) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Rows) -> np.ndarray:
        """P(y|x), with a column for each class in `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Rows) -> np.ndarray:
        """log P(y|x), with a column for each class in `classes_`."""
        return log_chances(self._scores_of_new_rows, X)

    def _scores(self, X: Matrix) -> np.ndarray:
        """A score for each class, whose softmax is P(y|x)."""
        raise NotImplementedError

    def _scores_of_new_rows(self, X: Rows) -> np.ndarray:
        return in_chunks(self._scores, self._rows(X))

    def _labelled_rows(self, X: Rows, y: ArrayLike) -> tuple[Matrix, np.ndarray]:
        """The checked inputs of a new fit, and each label's position in `classes_`."""
        self._forget()
        _refuse_a_mask(X)
        check_labels_present("y", y)
        X, labels = validate_data(self, X, y, accept_sparse="csr", dtype=FLOATS)
        self._check_range("X", X)
        check_classification_targets(labels)
        self.classes_, positions = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(
                f"y has one class ({labels[0]}). A classifier needs rows of two or more."
            )
        return X, positions

    def _known_rows(self, X: Rows, y: ArrayLike, suffix: str = "") -> tuple[Matrix, np.ndarray]:
        """As `_labelled_rows`, for further rows of the classes that the model already has."""
        check_labels_present(f"y{suffix}", y)
        X = self._rows(X, f"X{suffix}")
        labels = np.ravel(y)
        if len(labels) != X.shape[0]:
            raise ValueError(
                f"X{suffix} has {X.shape[0]} rows, but y{suffix} has {len(labels)} labels. Give "
                "one label for each row."
            )
        unknown = set(labels.tolist()) - set(self.classes_.tolist())
        if unknown:
            raise ValueError(
                f"y{suffix} has labels that training lacks: {sorted(unknown, key=str)}. The "
                f"classes are {self.classes_.tolist()}; split so that training sees each of them."
            )
        return X, np.searchsorted(self.classes_, labels)

    def _weights(
        self, y: np.ndarray, sample_weight: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weight of each row, and the part of it that is due to each class."""
        given = as_weights("sample_weight", sample_weight, len(y))
        per_class = self._class_weights(totals=np.bincount(y, given))
        both = as_weights("class_weight times sample_weight", given * per_class[y], len(y))
        return both * (given.sum() / both.sum()), per_class

    def _class_weights(self, totals: np.ndarray) -> np.ndarray:
        setting = self.class_weight
        classes = self.classes_.tolist()
        if setting is None:
            return np.ones(len(classes))
        if isinstance(setting, str) and setting == "balanced":
            # scikit-learn's function divides by zero where a class's rows all weigh nothing.
            return 1 / np.where(totals > 0, totals, np.inf)
        if isinstance(setting, dict) and set(setting) <= set(classes):
            listed = [setting.get(label, 1) for label in classes]
            return as_weights("class_weight", listed, len(classes))
        raise ValueError(
            f'class_weight must be "balanced", or a dict of weights for some of the classes '
            f"{classes}, not {setting!r}."
        )

    def _validator(
        self, X: Matrix, X_val: Rows | None, y_val: ArrayLike | None, per_class: np.ndarray
    ) -> Callable[[], dict[str, float]] | None:
        """The function that measures the model after each epoch, if there are rows to do it on."""
        if X_val is None and y_val is None:
            return None
        if X_val is None or y_val is None:
            raise ValueError("Give both X_val and y_val, or neither.")
        rows, labels = self._known_rows(X_val, y_val, "_val")
        if not per_class[labels].any():
            raise ValueError(
                "Every class in y_val has the weight 0, so there is nothing to validate on. Add "
                "rows of the other classes to X_val and y_val."
            )
        diagnosis.if_scales_differ(X, rows)
        return lambda: {"val_error": self._error_rate(rows, labels, per_class[labels])}

    def _error_rate(self, X: Matrix, y: np.ndarray, weights: np.ndarray | None = None) -> float:
        guesses = in_chunks(self._scores, X).argmax(axis=1)
        return float(np.average(guesses != y, weights=weights))


def log_chances(scores_of: Callable[[Rows], np.ndarray], X: Rows) -> np.ndarray:
    """log P(y|x), from a function that scores each class."""
    with np.errstate(over="ignore", invalid="ignore"):
        scores = scores_of(X)
    if not np.isfinite(scores).all():
        raise ValueError("X is so large that the scores overflow. Scale it as in training.")
    return log_softmax(scores, axis=1)


def log_loss(scores: np.ndarray, y: np.ndarray) -> float:
    """The mean of −log P(y|x), where P is the softmax of the scores."""
    scores = scores - scores.max(axis=1, keepdims=True)  # so that nothing overflows
    losses = np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(y)), y]
    return float(losses.mean())


def _refuse_a_mask(X: Rows) -> None:
    """scikit-learn would drop the mask, and read whatever numbers lie under it."""
    if np.ma.isMaskedArray(X) and np.ma.is_masked(X):
        raise ValueError(
            "X is a masked array, and the numbers under its mask would be read as data. Fill them "
            "in first, or pass X.filled(np.nan) to a method that takes missing inputs."
        )
