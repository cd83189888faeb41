"""The deep belief network: stacked RBMs, fine-tuned as a classifier (paper B, section III)."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import log_expit
from sklearn.utils.validation import check_is_fitted

from .._checks import Seed, check_count, generator
from ..formulas import flip, sigmoid, stack
from ..inference import unit_for_a_stack
from ..units import Bernoulli, Unit
from ..units.base import gain
from . import defaults, diagnosis
from .base import Classifier, log_loss
from .own_gradient import Gradient, OwnGradient, advice
from .rbm import RBM
from .rows import Matrix, by_weight, dense, dropout_mask, in_chunks, some
from .stacking import as_probabilities, check_stack, pretrain, span
from .training import Momentum, Progress, Schedule, train

ADVICE = (
    "Raise max_epochs, use fewer layers, try pretrain_epochs=0 and dropout=0, or try a "
    "learning_rate three times higher or lower."
)


@dataclass(eq=False, repr=False)
class DBN(Classifier):
    """Greedy pre-training without labels, then back-propagation with them.

    Each layer is pre-trained as an `RBM`. The network is then `formulas.stack.forward`, and
    fine-tuning climbs `formulas.stack.gradient`.

    Parameters
    ----------
    hidden_layers
        The width of each hidden layer, from the bottom up.
    inference
        "conventional" (B.9) or "gaussian" (B.11 to B.14), in all three stages.
    unit
        The kind of hidden unit, as in `RBM`. An RBM above the first reads the means below it
        rescaled to [0, 1], and the network takes that scale into its weights.
    pretrain_inference, finetune_inference, predict_inference
        Override `inference` in one stage. The last can be changed after `fit`.
    pretrain_epochs, pretrain_learning_rate
        CD-1 for each layer. With 0 epochs the network starts from random weights. "auto" is 10
        epochs, and more on a small table, at a rate of 0.1, and less for a steeper unit.
    sparsity
        As in `RBM`, for every layer in pre-training.
    persistent
        Train the top RBM with persistent chains instead, for better samples from `generate`.
    learning_rate, batch_size, max_epochs, dropout, decay, patience, random_state, verbose
        As in `DRBM`, for fine-tuning. "auto" is a rate of 0.2, and less for a steeper unit; 25
        epochs, and more on a small table; and dropout of 0.2 with over 100 inputs, or else 0.
    class_weight
        As in `DRBM`. Pre-training also meets the rows as often as their weights say.
    momentum, weight_decay
        As in `RBM`, for fine-tuning.
    output
        "softmax" with cross-entropy, or "sigmoid" with squared error (Table II).

    Attributes
    ----------
    weights_, biases_
        One array for each hidden layer, and last the output layer's.
    rbms_
        The RBMs as pre-training left them. `generate` and `complete` use these.
    history_
        A dict for each epoch of each phase.
    """

    hidden_layers: Sequence[int] = (200, 200)
    inference: str = "conventional"
    _: KW_ONLY
    unit: Unit | str = "bernoulli"
    pretrain_inference: str | None = None
    finetune_inference: str | None = None
    predict_inference: str | None = None
    pretrain_epochs: int | str = "auto"
    pretrain_learning_rate: float | str = "auto"
    sparsity: float | None = None
    persistent: bool = False
    learning_rate: float | str = "auto"
    batch_size: int = 100
    max_epochs: int | str = "auto"
    momentum: float = 0.9
    weight_decay: float = 1e-5
    dropout: float | str = "auto"
    class_weight: dict[Any, float] | str | None = None
    decay: bool = True
    patience: int | None = None
    output: str = "softmax"
    random_state: Seed = None
    verbose: bool = False

    unit_ = cast(Unit, Bernoulli())  # for the files and pickles of releases that had no other

    def fit(
        self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, X_unlabelled: Any = None,
        *, sample_weight: Any = None, rbms: Any = None, gradient: Gradient | None = None,
    ) -> Self:  # fmt: skip
        """Pre-train on X and X_unlabelled together, then fine-tune on X and y.

        Given `rbms`, one fitted RBM for each hidden layer, it starts from copies of those and
        does no pre-training. A fit that ends at chance warns.

        `gradient` is a function of your own, to take the place of `formulas.stack.gradient` in
        fine-tuning. It is handed the unit too, unless that is Bernoulli. Under the Gaussian
        inference it cannot have dropout, and "auto" is then 0.
        """
        data = X, y, X_val, y_val, X_unlabelled, sample_weight
        return self._drain(self._begin(self._steps(*data, rbms, gradient, warn=True)))

    def fit_steps(
        self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, X_unlabelled: Any = None,
        *, sample_weight: Any = None, rbms: Any = None, gradient: Gradient | None = None,
    ) -> Iterator[Progress]:  # fmt: skip
        """`fit`, as a generator of small steps. The model can predict between any two."""
        data = X, y, X_val, y_val, X_unlabelled, sample_weight
        return self._begin(self._steps(*data, rbms, gradient))

    def activations(self, X: Any) -> list[np.ndarray]:
        """The means of every hidden layer, and last the raw outputs."""
        X, network = self._rows(X), self._network(self.predict_inference)
        side_by_side = in_chunks(lambda v: np.hstack(stack.forward(dense(v), *network)[1:]), X)
        return np.split(side_by_side, np.cumsum([len(b) for b in self.biases_[:-1]]), axis=1)

    def generate(
        self, n_samples: int = 10, n_steps: int = 200, random_state: Seed = None
    ) -> np.ndarray:
        """Dream inputs: a Gibbs chain in the top RBM, then one pass down through the others."""
        check_count("n_samples", n_samples)
        *lower, top = self._whole_stack()
        rng = self._noise(random_state)
        start = flip(np.tile(sigmoid(top.b_), (n_samples, 1)), rng)
        on = top.gibbs(start, n_steps, rng, probabilities=True)
        return self._way_down(lower, on)

    def complete(self, X: Any, missing: ArrayLike) -> np.ndarray:
        """X with its `missing` inputs filled in by one pass up the RBMs and one pass down.

        X's values are not used where it is missing, and may be NaN there.
        """
        rbms, (X, missing) = self._whole_stack(), self._rows_with_gaps(X, missing)
        on = np.where(missing, sigmoid(rbms[0].b_), X)
        for rbm in rbms:
            on = as_probabilities(rbm._features(on), self.unit_)
        return np.where(missing, self._way_down(rbms, on), X)

    def _way_down(self, rbms: list[RBM], on: np.ndarray) -> np.ndarray:
        low, width = span(self.unit_)
        for rbm in reversed(rbms):
            on = rbm._down(low + width * on)
        return on

    def _whole_stack(self) -> list[RBM]:
        check_is_fitted(self)
        if len(self.rbms_) < len(self.weights_) - 1:
            raise ValueError("This needs a pre-trained DBN: fit with pretrain_epochs above 0.")
        return self.rbms_

    def _steps(
        self, X: Any, y: Any, X_val: Any, y_val: Any, X_unlabelled: Any, sample_weight: Any,
        rbms: Any, own: Any, warn: bool = False,
    ) -> Iterator[Progress]:  # fmt: skip
        defaults.check_settings(self, DBN)
        pretrains = bool(self.pretrain_epochs) and rbms is None
        self.unit_ = unit_for_a_stack(self.unit, samples=pretrains)
        X, y = self._labelled_rows(X, y)
        weights, per_class = self._weights(y, sample_weight)
        weighed, rate = by_weight(weights), self._rate(self.learning_rate, 0.2)
        epochs = defaults.epochs(self.max_epochs, "DBN", len(weighed), self.batch_size)
        schedule = Schedule(rate, self.batch_size, epochs, self.decay, self.patience)
        rng = generator(self.random_state)
        self.weights_, self.biases_ = defaults.dbn_start(self, X.dtype, rng)
        self.rbms_: list[RBM] = []
        validate = self._validator(X, X_val, y_val, per_class)
        if X_unlabelled is not None:
            if rbms is not None:
                raise ValueError("X_unlabelled is for pre-training, which rbms replaces. Give one.")
            X_unlabelled = self._rows(X_unlabelled, "X_unlabelled")
        if rbms is not None:
            check_stack(rbms, [X.shape[1], *self.hidden_layers], self.unit_)
            self._adopt(deepcopy(list(rbms)))
        learn = self._fine_tuning_step(X, y, own, rng)
        yield Progress("starting", 0, epochs)
        if pretrains:
            yield from self._pretrain(X if (weights == 1).all() else X[weighed], X_unlabelled, rng)
        yield from train(
            self.weights_ + self.biases_, learn, weights, schedule, rng, self.history_,
            "fine-tuning", validate, advice(own),
        )  # fmt: skip
        if warn and epochs:
            typical = weighed[some(len(weighed), 1000)]
            diagnosis.if_at_chance(self._error_rate, X[typical], y[typical], ADVICE + advice(own))

    def _fine_tuning_step(self, X: Matrix, y: np.ndarray, own: Any, rng: Any) -> Any:
        """The function that `train` calls for each batch."""
        network = self._network(self.finetune_inference)
        can_drop = own is None or (self.finetune_inference or self.inference) != "gaussian"
        dropout = defaults.dropout(self.dropout, self.n_features_in_, can_drop)
        ascent = Momentum(self.weights_ + self.biases_, self.momentum, self.weight_decay)
        # Nothing bounds an endless unit's gradient, so the automatic rate takes at most length 1.
        is_guarded = defaults.is_auto(self.learning_rate) and self.unit_._log_states() is None
        if own is not None:
            is_binary = self.unit_ == Bernoulli()
            handed: Any = network[:-1] if is_binary else network
            names = "X, y, weights, biases, inference, output" + ("" if is_binary else ", unit")
            trial = dense(X[: self.batch_size]), y[: self.batch_size], *handed
            gradient = OwnGradient(own, names, trial, weights=self.weights_, biases=self.biases_)

        def learn(rows: np.ndarray, rate: float) -> float:
            inputs, labels = dense(X[rows]), y[rows]
            mask = dropout_mask(inputs.shape, dropout, rng, X.dtype) if dropout else 1
            layers = stack.way_up(inputs, *network, mask)
            if own is None:
                grad_weights, grad_biases = stack.gradient(inputs, labels, *network, known=layers)
            else:
                grad_weights, grad_biases = gradient(mask * inputs, labels, *handed)
            if is_guarded:
                rate /= max(1.0, math.hypot(*map(np.linalg.norm, grad_weights)))
            ascent.step(grad_weights + grad_biases, rate)
            if self.output == "softmax":
                return log_loss(layers[-1].mu, labels)
            errors = np.eye(len(self.classes_))[labels] - layers[-1].q
            return float((errors**2).sum(axis=1).mean() / 2)

        return learn

    def _pretrain(self, X: Matrix, unlabelled: Any, rng: np.random.Generator) -> Iterator[Progress]:
        if unlabelled is not None:
            both = [X, unlabelled]
            X = (sparse.vstack if any(map(sparse.issparse, both)) else np.vstack)(both)
        rate = self._rate(self.pretrain_learning_rate, 0.1)
        inference = self.pretrain_inference or self.inference
        rbm = RBM(unit=self.unit, learning_rate=rate, sparsity=self.sparsity, inference=inference)
        rbms = [replace(rbm, n_hidden=width) for width in self.hidden_layers]
        if self.persistent:
            rbms[-1].set_params(persistent=True, inference="conventional", k=3)
        yield from pretrain(self, rbms, X, rng)

    def _adopt(self, rbms: list[RBM]) -> None:
        """Each RBM's weights and hidden biases become one layer of the network."""
        self.rbms_, (low, width) = rbms, (0.0, 1.0)
        for W, b, rbm in zip(self.weights_, self.biases_, rbms, strict=False):
            W[:], b[:] = rbm.W_ / width, rbm.c_ - low / width * rbm.W_.sum(axis=0)
            low, width = span(self.unit_)

    def _rate(self, setting: Any, for_bits: float) -> Any:
        """One step moves a layer's input further if the means below are steep, or far from 0."""
        reach = max(gain(self.unit_), self.unit_.steepness / 2, float(self.unit_.mean(0.0)) ** 2)
        return for_bits / reach if defaults.is_auto(setting) else setting

    def _network(self, inference: str | None) -> tuple[Any, Any, str, str, Unit]:
        """What the functions of `formulas.stack` take after the rows, given a stage's inference."""
        return self.weights_, self.biases_, inference or self.inference, self.output, self.unit_

    def _scores(self, X: Matrix) -> np.ndarray:
        """The outputs in logs, where even the smallest keeps its digits."""
        top = stack.way_up(dense(X), *self._network(self.predict_inference))[-1]
        z = top.mu if top.rho_squared is None else top.mu * stack.shrinkage(top.rho_squared)
        return z if self.output == "softmax" else log_expit(z)
