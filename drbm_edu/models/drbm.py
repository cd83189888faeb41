"""The Discriminative RBM, for any set of hidden states (paper A)."""

import math
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from .. import formulas, units
from .._checks import Seed, as_parameters, check_count, check_probabilities, generator
from ..units.base import Capped, has_cap, verified
from . import defaults, diagnosis, fast_drbm
from .base import Classifier, log_loss
from .own_gradient import Gradient, OwnGradient, advice
from .rows import (
    Matrix,
    by_content,
    by_weight,
    chunks,
    dense,
    dropout_mask,
    in_chunks,
    some,
    values,
)
from .training import Progress, train

ADVICE = (
    "Scale the inputs (StandardScaler or MinMaxScaler), raise max_epochs, or try "
    'learning_rate="auto" or a rate ten times higher or lower.'
)
HYBRID = "Set generative_weight above 0, as in DRBM(200, generative_weight=1, persistent=True)"


@dataclass(eq=False, repr=False)
class DRBM(Classifier):
    """A restricted Boltzmann machine trained on the exact gradient of log P(y|x).

    With α_yj = x·W_j + U_yj + c_j, P(y|x) is the softmax over y of d_y + Σ_j A(α_yj). That is
    A.15, `formulas.drbm.conditional`. Its gradient, A.11, is `formulas.drbm.gradient`. Both are
    worked out by a quicker twin, unless you hand `fit` a gradient.

    Parameters
    ----------
    n_hidden
        The number of hidden units.
    unit
        A unit from `drbm_edu.units`, its name, or your own. If its sum diverges for some α, as
        `RectifiedLinear`'s does, c starts at `unit.start` and α is held at `unit.cap`.
    learning_rate
        Multiplies the mean gradient of a batch. "auto" suits it to the unit's steepness and the
        number of hidden units, and stores it in `learning_rate_`.
    centre
        Start and step as if the inputs and the hidden states were centred, and the inputs of a
        standard size: `formulas.drbm.centred`. None does so if the rate is "auto".
    batch_size, max_epochs
        The rows in one update, and the most passes over the data. "auto" is 50 epochs, and more
        on a small table.
    warm_up_epochs
        Spend this many epochs on batches of one, at the same rate for each row. The first steps
        of many steep units overshoot badly when a whole batch of them is added up.
    dropout
        The chance that an input is hidden in one training step.
    generative_weight
        The weight of log P(x, y) in hybrid training. Above 0, inputs must lie in [0, 1].
        With `RectifiedLinear`, keep it near 0.01 or less: more drives the units to their cap.
    persistent, sparsity
        For hybrid training: let the dreams run on from step to step, which `generate` needs to
        draw well; and the share of Bernoulli hidden units that should be on.
    class_weight
        "balanced", or a dict of weights by label. It multiplies `fit`'s `sample_weight`. A row of
        weight 2 is met twice in each epoch. Early stopping weighs the classes too.
    decay
        Lower the rate along a straight line towards 0 at `max_epochs`. None does so unless
        early stopping is in charge of the rate.
    patience
        With validation data: after this many epochs without gain, go back to the best
        parameters and scale the rate by 1/2, then 1/3, …; stop the fifth time. None turns it off.
    random_state, verbose
        The seed, and whether to show a progress bar.

    Attributes
    ----------
    W_, U_, c_, d_
        Shapes (inputs, hidden), (classes, hidden), (hidden,) and (classes,). They are float32
        if X is, and float64 otherwise.
    b_
        The input biases. They cancel in P(y|x), so only hybrid training moves them.
    history_
        A dict for each epoch: phase, epoch, learning_rate, loss and, if known, val_error.
    """

    n_hidden: int = 100
    unit: units.Unit | str = "bernoulli"
    _: KW_ONLY
    learning_rate: float | str = "auto"
    batch_size: int = 10
    max_epochs: int | str = "auto"
    warm_up_epochs: int = 0
    dropout: float = 0.0
    generative_weight: float = 0.0
    persistent: bool = False
    sparsity: float | None = None
    class_weight: dict[Any, float] | str | None = None
    centre: bool | None = None
    decay: bool | None = None
    patience: int | None = 10
    random_state: Seed = None
    verbose: bool = False

    @classmethod
    def from_parameters(
        cls, W: ArrayLike, U: ArrayLike, c: ArrayLike, d: ArrayLike,
        unit: units.Unit | str = "bernoulli", *, b: ArrayLike | None = None,
    ) -> Self:  # fmt: skip
        """A model that is ready to predict the classes 0 to len(d) − 1. With b, it can draw too."""
        W, U, c, d = as_parameters(
            W=(W, "inputs hidden"), U=(U, "classes hidden"), c=(c, "hidden"), d=(d, "classes")
        )
        model = cls(len(c), unit, generative_weight=float(b is not None))
        _, b = as_parameters(W=(W, "inputs hidden"), b=(0 * W[:, 0] if b is None else b, "inputs"))
        model.classes_, model.n_features_in_, model.history_ = np.arange(len(d)), len(W), []
        model._adopt(W, U, c, d, b.astype(W.dtype))
        return model

    def fit(
        self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, X_unlabelled: Any = None,
        *, sample_weight: Any = None, start: Any = None, gradient: Gradient | None = None,
    ) -> Self:  # fmt: skip
        """Train from scratch, or from a copy of the parameters of the DRBM `start`.

        Validation data turns on early stopping. Hybrid training also learns from `X_unlabelled`.
        `gradient` is a function of your own, to take the place of `formulas.drbm.gradient`.
        A fit that ends at chance warns.
        """
        data = X, y, X_val, y_val, X_unlabelled, sample_weight
        return self._drain(self._begin(self._steps(*data, start, gradient, warn=True)))

    def fit_steps(
        self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, X_unlabelled: Any = None,
        *, sample_weight: Any = None, start: Any = None, gradient: Gradient | None = None,
    ) -> Iterator[Progress]:  # fmt: skip
        """`fit`, as a generator of small steps. The model can predict between any two."""
        data = X, y, X_val, y_val, X_unlabelled, sample_weight
        return self._begin(self._steps(*data, start, gradient))

    def generate(
        self, label: Any, n_samples: int = 1, random_state: Seed = None, *, n_steps: int = 200
    ) -> np.ndarray:
        """Rows of 0s and 1s drawn from P(x|y), each by `n_steps` of Gibbs sampling."""
        joint = self._joint("generate")
        check_count("n_samples", n_samples)
        check_count("n_steps", n_steps)
        classes = self.classes_.tolist()
        if np.ndim(label) or label not in classes:
            raise ValueError(f"The label must be one of the classes {classes}, not {label!r}.")
        rng = self._noise(random_state)
        return formulas.drbm.generate(classes.index(label), n_samples, *joint, n_steps, rng)

    @property
    def score_samples(self) -> Callable[[Any], np.ndarray]:
        """`score_samples(X)` is log P(x) up to a constant. It is low for rows unlike the data."""
        # A property, since scikit-learn calls this method on any model that seems to have it.
        joint = self._joint("score_samples")

        def score_samples(X: Any) -> np.ndarray:
            check_probabilities("X", X := self._rows(X))
            return in_chunks(lambda rows: formulas.drbm.log_marginal(rows, *joint), X)

        return score_samples

    def hidden_means(self, X: Any) -> np.ndarray:
        """Each hidden unit's mean state given x, averaged over P(y|x). Shape (rows, hidden)."""
        chances, X, means = self.predict_proba(X), self._rows(X), []
        for rows in chunks(len(chances)):
            alpha = self.unit_.cap(formulas.drbm.alphas(X[rows], self.W_, self.U_, self.c_))
            means.append((chances[rows, :, None] * self.unit_.mean(alpha)).sum(axis=1))
        return np.concatenate(means)

    def gradient(self, X: Any, y: Any) -> dict[str, np.ndarray]:
        """The gradient of the mean log P(y|x), under the keys "W", "U", "c" and "d"."""
        X, y = self._known_rows(X, y)
        total: dict[str, Any] = dict.fromkeys("WUcd", 0)
        for rows in chunks(len(y)):
            parts = formulas.drbm.gradient(X[rows], y[rows], *self._machine())
            for name, part in zip(total, parts, strict=True):
                total[name] += part * (len(y[rows]) / len(y))
        return total

    def _machine(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, units.Unit]:
        unit = Capped(self.unit_) if has_cap(self.unit_) else self.unit_
        return self.W_, self.U_, self.c_, self.d_, unit

    def _joint(self, call: str) -> tuple[Any, Any, Any, Any, Any, units.Unit]:
        check_is_fitted(self)
        if not getattr(self, "is_hybrid_", self.generative_weight):  # older files do not say
            raise NotFittedError(f"{call} needs a model of the inputs. {HYBRID}, and fit again.")
        W, U, c, d, unit = self._machine()
        return W, U, self.b_, c, d, unit

    def _scores(self, X: Matrix) -> np.ndarray:
        return fast_drbm.class_scores(X, *self._machine())

    def _steps(
        self, X: Any, y: Any, X_val: Any, y_val: Any, unlabelled: Any, sample_weight: Any,
        start: Any, own: Any, warn: bool = False,
    ) -> Iterator[Progress]:  # fmt: skip
        defaults.check_settings(self, DRBM)
        unit, rng = self._checked_unit(unlabelled), generator(self.random_state)
        start = copy(start)  # it may be this very model, whose classes and history are now reset
        X, y = self._labelled_rows(X, y)
        weights, per_class = self._weights(y, sample_weight)
        is_centred = defaults.is_auto(self.learning_rate) if self.centre is None else self.centre
        # A weight then equals repeats in any order. Plain fits keep the order that they always had.
        order = by_content(X, y) if is_centred else np.arange(len(y))
        weighed = order[by_weight(weights[order])]
        typical = weighed[some(len(weighed), 1000)]
        centring = defaults.Centring(X[typical], unit) if is_centred else None
        self._initialise(X.dtype, unit, rng, start, centring)
        validate = self._validator(X, X_val, y_val, per_class)
        if unlabelled is not None:
            unlabelled = self._rows(unlabelled, "X_unlabelled")
        schedule = defaults.drbm_schedule(self, X, len(weighed), centring, validate is not None)
        self.learning_rate_, first = schedule.learning_rate, slice(schedule.batch_size)
        climb_generative = self.generative_weight and self._generative_term(len(y), unlabelled, rng)
        W, U, c, d, unit = machine = self._machine()
        if own is not None:
            trial = dense(X[first]), y[first], *machine
            gradient = OwnGradient(own, "X, y, W, U, c, d, unit", trial, W=W, U=U, c=c, d=d)
        yield Progress("training", 0, schedule.max_epochs)

        def learn(rows: np.ndarray, rate: float) -> float:
            inputs, labels = X[order[rows]], y[order[rows]]
            if climb_generative:
                climb_generative(dense(inputs), labels, self.generative_weight * rate, centring)
            if self.dropout:
                kept = values(inputs)
                kept *= dropout_mask(kept.shape, self.dropout, rng, X.dtype)
            if own is None:  # the twin of the lines below
                return fast_drbm.climb(inputs, labels, *machine, rate, centring)
            loss = log_loss(self._scores(inputs), labels)
            steps: Any = gradient(dense(inputs), labels, *machine)
            if centring:
                steps = formulas.drbm.centred(steps, centring.centre, centring.gain, centring.rest)
                rate = centring.shortened(rate, steps[1])
            for parameter, slope in zip((W, U, c, d), steps, strict=True):
                parameter += rate * slope
            return loss

        yield from train(
            [W, U, c, d, self.b_], learn, weights[order], schedule, rng, self.history_,
            validate=validate, advice=f" The hidden unit is {self.unit_}.{advice(own)}",
        )  # fmt: skip
        if warn and schedule.max_epochs:
            diagnosis.if_at_chance(self._error_rate, X[typical], y[typical], ADVICE + advice(own))

    def _generative_term(self, n_rows: int, unlabelled: Any, rng: Any) -> Callable[..., None]:
        """One step up log P(x, y), with dreams that start at the data or at the last dreams."""
        W, U, b, c, d, unit = self._joint("fit")
        dreams: Any = None

        def climb(X: np.ndarray, y: np.ndarray, rate: float, centring: Any) -> None:
            nonlocal dreams
            if unlabelled is not None:
                # Up to two batches of them, and labelled rows in no more than their true share.
                ratio = unlabelled.shape[0] / n_rows
                n_more = math.ceil(len(y) * min(ratio, 2))
                n_own = math.ceil(n_more / ratio)
                more = dense(unlabelled[rng.integers(unlabelled.shape[0], size=n_more)])
                # With a label drawn from P(y|x), this is on average a step up log P(x).
                guesses = formulas.drbm.draw_class(self._scores(more), rng)
                X, y = np.vstack([X[:n_own], more]), np.concatenate([y[:n_own], guesses])
            X_start, y_start = dreams if dreams and self.persistent else (X, y)
            dreams = formulas.drbm.dream(X_start @ W + U[y_start] + c, W, U, b, d, unit, rng)
            fast_drbm.climb_generative(X, y, W, U, b, c, d, unit, dreams, rate, centring)
            if self.sparsity:
                c[:] += rate * (self.sparsity - unit.mean(X @ W + U[y] + c).mean(axis=0))

        return climb

    def _checked_unit(self, unlabelled: Any) -> units.Unit:
        needs = {"persistent": self.persistent, "sparsity": self.sparsity}
        for name, is_set in (needs | {"X_unlabelled": unlabelled is not None}).items():
            if is_set and not self.generative_weight:
                raise ValueError(f"{name} acts only on the generative term. {HYBRID}.")
        return verified(units.get(self.unit), samples=bool(self.generative_weight))

    def _initialise(
        self, dtype: Any, unit: Any, rng: np.random.Generator, start: Any, centring: Any
    ) -> None:
        arrays = defaults.drbm_start(self, unit, centring, rng)
        W, U = arrays[:2]
        if start is not None:
            if not isinstance(start, DRBM):
                raise ValueError(f"start must be a fitted DRBM, not {type(start).__name__}.")
            check_is_fitted(start)
            if (start.W_.shape, start.U_.shape) != (W.shape, U.shape):
                raise ValueError(
                    f"start has W of shape {start.W_.shape} and U of shape {start.U_.shape}, but "
                    f"these data and n_hidden={self.n_hidden} need {W.shape} and {U.shape}."
                )
            if start.history_ and (known := start.classes_.tolist()) != self.classes_.tolist():
                raise ValueError(f"start learned other classes than y has: {known}.")
            arrays = [start.W_, start.U_, start.c_, start.d_, start.b_]
        self._adopt(*(array.astype(dtype) for array in arrays))

    def _adopt(self, W: Any, U: Any, c: Any, d: Any, b: Any) -> None:
        self.unit_, self.is_hybrid_ = units.get(self.unit), bool(self.generative_weight)
        self.W_, self.U_, self.c_, self.d_, self.b_ = W, U, c, d, b

    def _check_range(self, name: str, X: Matrix) -> None:
        if self.generative_weight:
            super()._check_range(name, X)
