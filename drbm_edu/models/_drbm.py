"""The Discriminative RBM, for any set of hidden states (paper A)."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted

from .. import units
from .._checks import Seed, as_parameters, check_count, check_number, generator
from .._layer import flip, sigmoid
from ._base import Classifier, Matrix, dense, dropout_mask
from ._conditional import capped, class_scores, loss_and_gradient
from ._training import Progress, Schedule, add_product, train

RECTIFIED_START = -2.0


class DRBM(Classifier):
    """A restricted Boltzmann machine trained on the exact gradient of log P(y|x).

    Parameters
    ----------
    n_hidden
        The number of hidden units.
    unit
        A unit from `drbm_edu.units`, or its name. For `RectifiedLinear`, c starts at −2 and
        α is capped at −0.05, because that unit's sum diverges at 0.
    learning_rate
        Multiplies the mean gradient of a batch. "auto" suits it to the unit's steepness, the
        number of hidden units and the size of the inputs, and stores it in `learning_rate_`.
    batch_size, max_epochs
        The rows in one update, and the most passes over the data.
    warm_up_epochs
        Spend this many epochs on batches of one, at the same rate for each row. The first steps
        of many steep units overshoot badly when a whole batch of them is added up.
    dropout
        The chance that an input is hidden in one training step.
    generative_weight
        The weight of log P(x, y) in hybrid training. Above 0, inputs must lie in [0, 1].
        With `RectifiedLinear`, keep it near 0.01 or less: more drives the units to their cap.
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

    def __init__(
        self,
        n_hidden: int = 100,
        unit: units.Unit | str = "bernoulli",
        *,
        learning_rate: float | str = "auto",
        batch_size: int = 10,
        max_epochs: int = 50,
        warm_up_epochs: int = 0,
        dropout: float = 0.0,
        generative_weight: float = 0.0,
        decay: bool | None = None,
        patience: int | None = 10,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_hidden = n_hidden
        self.unit = unit
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.warm_up_epochs = warm_up_epochs
        self.dropout = dropout
        self.generative_weight = generative_weight
        self.decay = decay
        self.patience = patience
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def from_parameters(
        cls,
        W: ArrayLike,
        U: ArrayLike,
        c: ArrayLike,
        d: ArrayLike,
        unit: units.Unit | str = "bernoulli",
    ) -> Self:
        """A model that is ready to predict the classes 0 to len(d) − 1."""
        W, U, c, d = as_parameters(
            W=(W, "inputs hidden"), U=(U, "classes hidden"), c=(c, "hidden"), d=(d, "classes")
        )
        model = cls(len(c), unit)
        model.classes_, model.n_features_in_ = np.arange(len(d)), len(W)
        model._adopt(W, U, c, d)
        return model

    def fit(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None) -> Self:
        """Train from scratch. Validation data turns on early stopping."""
        return self._drain(self.fit_steps(X, y, X_val, y_val))

    def fit_steps(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None) -> Iterator[Progress]:
        """`fit`, as a generator of small steps. The model can predict between any two."""
        return self._begin(self._steps(X, y, X_val, y_val))

    def hidden_means(self, X: Any) -> np.ndarray:
        """Each hidden unit's mean state given x, averaged over P(y|x). Shape (rows, hidden)."""
        chances = self.predict_proba(X)
        drive = self._rows(X, self._dtype()) @ self.W_ + self.c_
        means = (self.unit_.mean(capped(self.unit_, drive + weights)) for weights in self.U_)
        return np.asarray(sum(p[:, None] * h for p, h in zip(chances.T, means, strict=True)))

    def gradient(self, X: Any, y: Any) -> dict[str, np.ndarray]:
        """The gradient of the mean log P(y|x), under the keys "W", "U", "c" and "d"."""
        check_is_fitted(self)
        X, y = self._rows(X, self._dtype()), np.ravel(y)
        if len(y) != X.shape[0] or not np.isin(y, self.classes_).all():
            raise ValueError(f"y needs one label for each row, from {self.classes_.tolist()}.")
        _, active, drive, U, d = loss_and_gradient(
            self.unit_, X @ self.W_ + self.c_, self.U_, self.d_, np.searchsorted(self.classes_, y)
        )
        sums = {"W": X[active].T @ drive, "U": U, "c": drive.sum(axis=0), "d": d}
        return {name: total / len(y) for name, total in sums.items()}

    def _steps(self, X: Any, y: Any, X_val: Any, y_val: Any) -> Iterator[Progress]:
        check_count("n_hidden", self.n_hidden)
        check_number("dropout", self.dropout, below=1)
        check_number("generative_weight", self.generative_weight)
        X, y = self._labelled_rows(X, y)
        validate, rng = self._validator(X_val, y_val, X.dtype), generator(self.random_state)
        self._initialise(X.dtype, rng)
        rate: Any = self._suitable_rate(X) if self.learning_rate == "auto" else self.learning_rate
        decay = not (validate and self.patience) if self.decay is None else self.decay
        schedule = Schedule(
            rate, self.batch_size, self.max_epochs, decay, self.patience, self.warm_up_epochs
        )
        self.learning_rate_ = rate
        yield Progress("training", 0, self.max_epochs)

        def learn(rows: np.ndarray, step_size: float) -> float:
            inputs, labels = X[rows], y[rows]
            if self.generative_weight:
                self._generative_step(inputs, labels, step_size * self.generative_weight, rng)
            return self._discriminative_step(inputs, labels, step_size, rng)

        parameters = [self.W_, self.U_, self.c_, self.d_, self.b_]
        yield from train(parameters, learn, len(y), schedule, rng, self.history_, validate=validate)

    def _initialise(self, dtype: np.dtype, rng: np.random.Generator) -> None:
        """The authors' start: weights uniform in ±1/√max(fan-in, fan-out), biases at 0."""
        W, U = (
            (rng.uniform(-1, 1, (n, self.n_hidden)) / max(n, self.n_hidden) ** 0.5).astype(dtype)
            for n in (self.n_features_in_, len(self.classes_))
        )
        start = RECTIFIED_START if isinstance(units.get(self.unit), units.RectifiedLinear) else 0
        self._adopt(W, U, np.full(self.n_hidden, start, dtype), np.zeros(len(U), dtype))

    def _adopt(self, W: np.ndarray, U: np.ndarray, c: np.ndarray, d: np.ndarray) -> None:
        self.unit_ = units.get(self.unit)
        self.W_, self.U_, self.c_, self.d_, self.b_ = W, U, c, d, np.zeros(len(W), W.dtype)
        self._start_history()

    def _suitable_rate(self, X: Matrix) -> float:
        """0.5 for 100 Bernoulli units on digits, and less where one step moves the scores more."""
        low, high = self.unit_.mean(capped(self.unit_, np.array([-1.0, 1.0])))
        steepness = np.clip((high - low) / 0.46, 1, None)
        size = max(1, row_norms(X, squared=True).mean() / 100, self.n_hidden / 500)
        # The generative gradient grows with the weights, the faster the steeper the unit.
        steepness += 10 * self.generative_weight * steepness * (min(steepness, 5) - 1)
        if isinstance(self.unit_, units.RectifiedLinear):
            steepness = 25  # a unit that is pushed past the cap gets no more gradient
        return float(f"{0.5 / (steepness * size):.2g}")

    def _discriminative_step(
        self, X: Matrix, y: np.ndarray, step_size: float, rng: np.random.Generator
    ) -> float:
        """One step up Σ log P(y|x). X is this batch's own copy."""
        is_sparse = sparse.issparse(X)
        if self.dropout:
            values = X.data if is_sparse else X
            values *= dropout_mask(values.shape, self.dropout, rng, X.dtype)
        loss, active, grad_drive, grad_U, grad_d = loss_and_gradient(
            self.unit_, X @ self.W_ + self.c_, self.U_, self.d_, y
        )
        if not len(grad_drive):
            return loss
        grad_drive *= step_size
        if not active.all():
            X = X[active]
        if is_sparse:
            present, columns = np.unique(X.indices, return_inverse=True)
            transposed = sparse.csc_array((X.data, columns, X.indptr), (len(present), X.shape[0]))
            self.W_[present] += transposed @ grad_drive
        else:
            add_product(self.W_, X, grad_drive)
        self.U_ += step_size * grad_U
        self.c_ += grad_drive.sum(axis=0)
        self.d_ += step_size * grad_d
        return loss

    def _generative_step(
        self, X: Matrix, y: np.ndarray, step_size: float, rng: np.random.Generator
    ) -> None:
        """One CD-1 step up Σ log P(x, y), after Larochelle and Bengio (2008)."""
        unit, W, U, c, d = self.unit_, self.W_, self.U_, self.c_, self.d_
        alpha = capped(unit, X @ W + U[y] + c)
        h = unit.sample(alpha, rng)
        X_dreamed = flip(sigmoid((W @ h.T).T + self.b_), rng)
        y_dreamed = (h @ U.T + d + rng.gumbel(size=(len(y), len(d)))).argmax(axis=1)
        alpha_dreamed = capped(unit, X_dreamed @ W + U[y_dreamed] + c)
        # Rows of data push up and dreamed rows push down.
        signs = np.repeat([step_size, -step_size], len(y)).astype(W.dtype)
        inputs = np.vstack([dense(X), X_dreamed])
        labels = np.eye(len(d), dtype=W.dtype)[np.concatenate([y, y_dreamed])]
        means = signs[:, None] * unit.mean(np.vstack([alpha, alpha_dreamed]))
        add_product(W, inputs, means)
        add_product(U, labels, means)
        c += means.sum(axis=0)
        d += signs @ labels
        self.b_ += signs @ inputs

    def _scores(self, X: Matrix) -> np.ndarray:
        return class_scores(self.unit_, X @ self.W_ + self.c_, self.U_, self.d_)

    def _dtype(self) -> np.dtype:
        return self.W_.dtype

    def _needs_probabilities(self) -> bool:
        return bool(self.generative_weight)
