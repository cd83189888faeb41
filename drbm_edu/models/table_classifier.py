"""A classifier for raw tables: it encodes, fills and scales them for the model inside it."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._checks import as_weights
from ..datasets.tables import inputs
from ..datasets.tables.findings import rows_named
from .base import Model
from .drbm import DRBM
from .training import Progress


def _if_the_model_has(method: str) -> Any:
    return available_if(lambda self: hasattr(getattr(self, "model_", self._inner()), method))


class TableClassifier(ClassifierMixin, Model):
    """A model together with the preparation of its inputs, so that it takes raw rows.

    A column of numbers has its gaps filled with the training median, and is scaled so that the
    training rows span [0, 1]. Any other column holds categories, and becomes one input of 0 or 1
    for each. There a gap is a category too, and one that training never saw turns none of them on.
    New rows' columns are matched by name, and extra ones are passed over.

    Parameters
    ----------
    model
        A `DRBM` (the default) or a `DBN`. Any other classifier works too, but cannot be saved.
    class_weight
        "balanced", or a weight for each label. If given, it replaces that of `model`.

    Attributes
    ----------
    model_
        The fitted copy of `model`.
    categories_
        For each column, its categories, or None if it holds numbers.
    quantiles_
        Three rows: the least, the median and the greatest value of each column of numbers.
    rules_
        The `encoding` and `missing` of the training table. `missing` holds for new rows too.
    """

    class_weight: Any = None  # older pickles have none
    model_: Any
    classes_: np.ndarray
    categories_: inputs.Categories
    quantiles_: np.ndarray
    n_features_in_: int
    feature_names_in_: np.ndarray
    rules_: Mapping[str, Any] = MappingProxyType({})  # older model files have none

    def __init__(self, model: Any = None, class_weight: Any = None) -> None:
        self.model = model
        self.class_weight = class_weight

    def set_params(self, **settings: Any) -> Self:
        """As in scikit-learn. A setting such as `model__n_hidden` reaches the default DRBM too."""
        if settings.get("model", self.model) is None and any("__" in name for name in settings):
            settings["model"] = DRBM()
        return super().set_params(**settings)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the preparation from the DataFrame X, and train the model on the result.

        A row with a `sample_weight` of 2 counts as two rows, in the medians too.
        """
        self._begin(self._steps(X, y, sample_weight, at_once=True))
        return self

    def fit_steps(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[Progress]:
        """As `fit`, but a step at a time, for a model that has `fit_steps`."""
        return self._begin(self._steps(X, y, sample_weight, at_once=False))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        encoded = self.encode(X)
        return self.model_.predict(encoded)

    @_if_the_model_has("predict_proba")
    def predict_proba(self, X: Any) -> np.ndarray:
        """P(y|x), with a column for each class in `classes_`."""
        encoded = self.encode(X)
        return self.model_.predict_proba(encoded)

    @_if_the_model_has("decision_function")
    def decision_function(self, X: Any) -> np.ndarray:
        """The model's scores for each row."""
        encoded = self.encode(X)
        return self.model_.decision_function(encoded)

    def encode(self, X: Any) -> np.ndarray:
        """The inputs that the model sees: first the numbers, and then the categories."""
        encoded, _ = inputs.one_hot(self._as_in_training(X), self.categories_)
        low, median, high = self.quantiles_
        numbers = encoded[:, : len(low)]
        filled = np.where(np.isnan(numbers), median, numbers)
        numbers[:] = np.clip((filled - low) / np.where(high > low, high - low, 1), 0, 1)
        return encoded

    def notes(self, X: Any) -> list[str]:
        """What to know before trusting the predictions for X: gaps, and values new to the model."""
        frame, ranges, notes = self._as_in_training(X), iter(self.quantiles_.T), []
        for (name, values), known in zip(frame.items(), self.categories_, strict=True):
            if known is None:
                low, median, high = next(ranges)
                found = {
                    f"empty, so taken as {median:g}": values.isna(),
                    f"below the training rows, so taken as {low:g}": values < low,
                    f"above the training rows, so taken as {high:g}": values > high,
                }
            else:
                new = ~values.isin([*known, ""])
                found = {
                    "empty, so not used": (values == "") & ("" not in known),
                    f"new to the model, as {list(values[new].unique()[:5])}, so not used": new,
                }
            for what, at in found.items():
                if at.any():
                    notes.append(f"{name!r} is {what}: {rows_named(frame.index[at])}.")
        return notes

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _inner(self) -> Any:
        return DRBM() if self.model is None else self.model

    def _steps(self, X: Any, y: Any, sample_weight: Any, at_once: bool) -> Iterator[Progress]:
        frame = inputs.as_frame(X)
        self.model_, self.n_features_in_ = clone(self._inner()), frame.shape[1]
        if self.class_weight is not None:
            self.model_.set_params(class_weight=self.class_weight)
        self.__dict__.pop("feature_names_in_", None)
        if _has_names(frame):
            self.feature_names_in_ = frame.columns.to_numpy(dtype=object)
        self.rules_ = frame.attrs.get("rules", {})
        weights = as_weights("sample_weight", sample_weight, len(frame))
        self.categories_ = [inputs.categories_of(c) for _, c in frame[weights > 0].items()]
        inputs.check_width(frame, self.categories_)
        numbers = self._as_in_training(frame).select_dtypes(float).to_numpy()
        self.quantiles_ = np.reshape([_quantiles(c, weights) for c in numbers.T], (-1, 3)).T
        train = self.model_.fit if at_once else self.model_.fit_steps
        given = {} if sample_weight is None else {"sample_weight": weights}
        steps = train(self.encode(frame), y, **given)
        self.classes_ = self.model_.classes_
        yield Progress("", 0, 0)
        yield from steps  # `fit` never gets this far

    def _as_in_training(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        frame = inputs.as_frame(X)
        if hasattr(self, "feature_names_in_") and _has_names(frame):
            frame = inputs.select(frame, list(self.feature_names_in_))
        elif frame.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {frame.shape[1]} features, but TableClassifier is expecting "
                f"{self.n_features_in_} features as input. Give the columns of training."
            )
        return inputs.as_in_training(frame, self.categories_, self.rules_.get("missing", []))


def _quantiles(values: np.ndarray, weights: np.ndarray) -> list[float]:
    counted = (weights > 0) & ~np.isnan(values)
    if not counted.any():
        return [0, 0, 0]
    values, options = values[counted], {"weights": weights[counted], "method": "inverted_cdf"}
    # With weights, NumPy gives the lower of two middle values. Negating them gives the upper.
    median = (np.quantile(values, 0.5, **options) - np.quantile(-values, 0.5, **options)) / 2
    return [values.min(), median, values.max()]


def _has_names(frame: pd.DataFrame) -> bool:
    return any(isinstance(name, str) for name in frame)
