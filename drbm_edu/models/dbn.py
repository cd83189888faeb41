"""The deep belief network: stacked RBMs, fine-tuned as a classifier (paper B, section III)."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import log_expit
from sklearn.utils.validation import check_is_fitted

from .._checks import Seed, check_count, generator
from ..formulas import flip, sigmoid, stack
from ..formulas.binary import one_hot
from ..formulas.layers import Layer, Signal, bits
from ..inference import unit_for_a_stack
from ..units import Bernoulli, Unit
from ..units.base import is_endless
from . import diagnosis, schedules, starts
from .base import Classifier, ClassWeight, log_loss, unchanged_on_error
from .momentum import Momentum
from .own_gradient import Gradient, OwnGradient, advice
from .progress import Progress, run_to_end
from .rbm import RBM
from .rows import Matrix, Rows, by_weight, dense, dropout_mask, in_chunks
from .settings import check_settings, check_sparsity, is_auto
from .stacking import Span, as_probabilities, check_stack, pretrain, span
from .training import Training

ADVICE = (
    "Raise max_epochs, use fewer layers, try pretrain_epochs=0 and dropout=0, or try a "
    "learning_rate three times higher or lower."
)


class Run(NamedTuple):
    """What one call of `fit` works with."""

    X: Matrix
    y: np.ndarray
    #: The steps of pre-training, which has not begun yet.
    pretraining: Iterator[Progress]
    training: Training
    #: The layers of `formulas.layers`, which share the model's weights and biases.
    layers: list[Layer]
    ascent: Momentum
    dropout: float
    own_gradient: Gradient | None
    #: Whether a gradient that is longer than 1 is shortened.
    is_clipped: bool
    #: For so many epochs, sigmoid outputs follow the cross-entropy and not the squared error.
    cross_entropy_epochs: int


@dataclass(eq=False, repr=False)
class DBN(Classifier):
    """Greedy pre-training without labels, then back-propagation with them.

    Each layer is pre-trained as an `RBM`, by plain CD-1. The network is then
    `formulas.stack.way_up`, and fine-tuning climbs `formulas.stack.back_propagate`.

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
        "softmax" with cross-entropy, or "sigmoid" with squared error (Table II). Squared error
        alone leaves some of many classes unlearned. So at the automatic rate, and with the
        course's own gradient, sigmoids spend the first three quarters on their cross-entropy.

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
    class_weight: ClassWeight = None
    decay: bool = True
    patience: int | None = None
    output: str = "softmax"
    random_state: Seed = None
    verbose: bool = False

    # Training

    def fit(
        self,
        X: Rows,
        y: ArrayLike,
        X_val: Rows | None = None,
        y_val: ArrayLike | None = None,
        X_unlabelled: Rows | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        rbms: Sequence[RBM] | None = None,
        gradient: Gradient | None = None,
    ) -> Self:
        """Pre-train on X and X_unlabelled together, then fine-tune on X and y.

        Given `rbms`, one fitted RBM for each hidden layer, it starts from copies of those and
        does no pre-training.

        `gradient` is a function of your own, to take the place of `formulas.stack.gradient` in
        fine-tuning. It is handed the unit too, unless that is Bernoulli. Under the Gaussian
        inference it cannot have dropout, and "auto" is then 0.
        """
        with unchanged_on_error(self):
            run = self._prepare(X, y, X_val, y_val, X_unlabelled, sample_weight, rbms, gradient)
        run_to_end(run.pretraining, self.verbose)
        training = run.training
        with training.guarded(progress_bar=self.verbose):
            while not training.is_over():
                for rows, rate in training.batches():
                    loss = self._step(dense(run.X[rows]), run.y[rows], rate, run)
                    training.record(rows, loss)
                training.end_epoch()
        diagnosis.if_at_chance(self._error_rate, run.X, run.y, training, ADVICE + advice(gradient))
        return self

    def _step(self, X: np.ndarray, y: np.ndarray, rate: float, run: Run) -> float:
        """One step of fine-tuning on a batch. It returns the batch's mean loss."""
        inputs = bits(X)
        if run.dropout:  # a hidden input adds neither its mean nor its variance
            mask = dropout_mask(X, run.dropout, run.training.rng)
            inputs = Signal(mask * inputs.mean, mask * inputs.variance)
        outputs = stack.way_up(run.layers, inputs)[-1]
        if run.own_gradient:
            grad_weights, grad_biases = run.own_gradient(inputs.mean, y, *self._network())
        else:
            grad_q = stack.surprise(outputs, y)
            if run.training.epoch < run.cross_entropy_epochs:
                grad_q /= np.maximum(outputs * (1 - outputs), 1e-7)  # cancels the sigmoid's slope
            grad_weights, grad_biases = stack.back_propagate(run.layers, grad_q)
        if run.is_clipped:
            rate /= max(1.0, math.hypot(*map(np.linalg.norm, grad_weights)))
        run.ascent.step(grad_weights + grad_biases, rate)
        if self.output == "softmax":
            return log_loss(run.layers[-1].z, y)
        errors = one_hot(y, len(self.classes_), float) - outputs
        return float((errors**2).sum(axis=1).mean() / 2)

    def fit_steps(
        self,
        X: Rows,
        y: ArrayLike,
        X_val: Rows | None = None,
        y_val: ArrayLike | None = None,
        X_unlabelled: Rows | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        rbms: Sequence[RBM] | None = None,
        gradient: Gradient | None = None,
    ) -> Iterator[Progress]:
        """`fit`, as a generator of small steps. The model can predict between any two."""
        with unchanged_on_error(self):
            run = self._prepare(X, y, X_val, y_val, X_unlabelled, sample_weight, rbms, gradient)
        return self._in_steps(run)

    def _in_steps(self, run: Run) -> Iterator[Progress]:
        yield from run.pretraining
        yield from run.training.in_steps(
            lambda rows, rate: self._step(dense(run.X[rows]), run.y[rows], rate, run)
        )

    # Using a trained model

    def activations(self, X: Rows) -> list[np.ndarray]:
        """The means of every hidden layer, and last the raw outputs."""
        X = self._rows(X)
        layers = self._layers(self.predict_inference)
        side_by_side = in_chunks(lambda v: np.hstack(stack.way_up(layers, bits(dense(v)))), X)
        ends = np.cumsum([len(b) for b in self.biases_[:-1]])
        return np.split(side_by_side, ends, axis=1)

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

    def complete(self, X: Rows, missing: ArrayLike) -> np.ndarray:
        """X with its `missing` inputs filled in by one pass up the RBMs and one pass down.

        X's values are not used where it is missing, and may be NaN there.
        """
        rbms = self._whole_stack()
        X, missing = self._rows_with_gaps(X, missing)
        self._check_range("X", X)
        on = np.where(missing, sigmoid(rbms[0].b_), X)
        for rbm in rbms:
            on = as_probabilities(rbm._features(on), self.unit_)
        return np.where(missing, self._way_down(rbms, on), X)

    def _way_down(self, rbms: list[RBM], on: np.ndarray) -> np.ndarray:
        low, width = span(self.unit_)
        for rbm in reversed(rbms):
            # A bit's mean tells its variance. Another unit's does not, so it counts as certain.
            on = rbm._down(bits(on) if self.unit_ == Bernoulli() else Signal(low + width * on))
        return on

    def _whole_stack(self) -> list[RBM]:
        check_is_fitted(self)
        if len(self.rbms_) < len(self.weights_) - 1:
            raise ValueError("This needs a pre-trained DBN: fit with pretrain_epochs above 0.")
        return self.rbms_

    def _layers(self, stage_inference: str | None) -> list[Layer]:
        inference = stage_inference or self.inference
        return stack.make_layers(self.weights_, self.biases_, inference, self.output, self.unit_)

    def _network(self) -> list[object]:
        """What your own gradient is handed after X and y."""
        inference = self.finetune_inference or self.inference
        network = [self.weights_, self.biases_, inference, self.output]
        return [*network] if self.unit_ == Bernoulli() else [*network, self.unit_]

    def _scores(self, X: Matrix) -> np.ndarray:
        """The outputs in logs, where even the smallest keeps its digits."""
        layers = self._layers(self.predict_inference)
        stack.way_up(layers, bits(dense(X)))
        z = layers[-1].z
        return z if self.output == "softmax" else log_expit(z)

    def _dtype(self) -> np.dtype:
        return self.weights_[0].dtype

    # Getting ready to train

    def _prepare(
        self,
        X: Rows,
        y: ArrayLike,
        X_val: Rows | None,
        y_val: ArrayLike | None,
        X_unlabelled: Rows | None,
        sample_weight: ArrayLike | None,
        rbms: Sequence[RBM] | None,
        gradient: Gradient | None,
    ) -> Run:
        check_settings(self, DBN)
        check_sparsity(self.sparsity, self.unit)
        pretrains = bool(self.pretrain_epochs) and rbms is None
        self.unit_ = unit_for_a_stack(self.unit, samples=pretrains)
        X, y = self._labelled_rows(X, y)
        weights, per_class = self._weights(y, sample_weight)
        rng = generator(self.random_state)
        widths = [X.shape[1], *self.hidden_layers, len(self.classes_)]
        self.weights_, self.biases_ = starts.stack(widths, self.unit_, self.output, X.dtype, rng)
        self.rbms_: list[RBM] = []
        validate = self._validator(X, X_val, y_val, per_class)
        if X_unlabelled is not None:
            if rbms is not None:
                raise ValueError("X_unlabelled is for pre-training, which rbms replaces. Give one.")
            X_unlabelled = self._rows(X_unlabelled, "X_unlabelled")
        if rbms is not None:
            check_stack(rbms, widths[:-1], self.unit_)
            self._adopt(deepcopy(rbms))
        pretraining = self._pretrain(X, weights, X_unlabelled, rng) if pretrains else iter([])

        n_rows = len(by_weight(weights))
        effort = schedules.fine_tuning(len(self.classes_))
        schedule = schedules.Schedule(
            learning_rate=schedules.stack_rate(self.learning_rate, self.unit_, for_bits=0.2),
            batch_size=self.batch_size,
            max_epochs=effort.epochs_for(self.max_epochs, n_rows, self.batch_size),
            decay=self.decay,
            patience=self.patience if validate else None,
        )
        parameters = self.weights_ + self.biases_
        training = Training(parameters, weights, schedule, rng, self.history_, "fine-tuning")
        training.validate = validate
        training.advice = advice(gradient)
        # Under squared error, an output that is nearly always off has no slope to learn by.
        needs_waking = self.output == "sigmoid" and is_auto(self.learning_rate) and not gradient
        return Run(
            X,
            y,
            pretraining,
            training,
            layers=self._layers(self.finetune_inference),
            ascent=Momentum(parameters, self.momentum, self.weight_decay),
            dropout=self._dropout(has_own_gradient=gradient is not None),
            own_gradient=None if gradient is None else self._tried_out(gradient, X, y),
            # Nothing bounds an endless unit's gradient.
            is_clipped=is_auto(self.learning_rate) and is_endless(self.unit_),
            cross_entropy_epochs=3 * schedule.max_epochs // 4 if needs_waking else 0,
        )

    def _dropout(self, has_own_gradient: bool) -> float:
        """A pixel's neighbours can stand in for it, but a table has few columns and needs each."""
        is_gaussian = (self.finetune_inference or self.inference) == "gaussian"
        is_possible = not (has_own_gradient and is_gaussian)
        if is_auto(self.dropout):
            return 0.2 if is_possible and self.n_features_in_ > 100 else 0.0
        if self.dropout and not is_possible:
            raise ValueError(
                f"dropout={self.dropout:g} cannot be honoured with gradient=: under the Gaussian "
                "inference dropout's mask enters ρ², and your function is not handed the mask. Set "
                'dropout=0, or use inference="conventional".'
            )
        return float(self.dropout)

    def _tried_out(self, gradient: Gradient, X: Matrix, y: np.ndarray) -> OwnGradient:
        names = "X, y, weights, biases, inference, output"
        if self.unit_ != Bernoulli():
            names += ", unit"
        first = slice(self.batch_size)
        trial = [dense(X[first]), y[first], *self._network()]
        return OwnGradient(gradient, names, trial, weights=self.weights_, biases=self.biases_)

    def _pretrain(
        self, X: Matrix, weights: np.ndarray, unlabelled: Matrix | None, rng: np.random.Generator
    ) -> Iterator[Progress]:
        if (weights != 1).any():
            X = X[by_weight(weights)]
        if unlabelled is not None:
            is_sparse = sparse.issparse(X) or sparse.issparse(unlabelled)
            X = sparse.vstack([X, unlabelled]) if is_sparse else np.vstack([X, unlabelled])
        rate = schedules.stack_rate(self.pretrain_learning_rate, self.unit_, for_bits=0.1)
        epochs = schedules.PRE_TRAINING.epochs_for(
            self.pretrain_epochs, X.shape[0], self.batch_size
        )
        rbms = [
            RBM(
                width,
                persistent=False,
                unit=self.unit,
                learning_rate=rate,
                batch_size=self.batch_size,
                max_epochs=epochs,
                sparsity=self.sparsity,
                inference=self.pretrain_inference or self.inference,
            )
            for width in self.hidden_layers
        ]
        if self.persistent:
            rbms[-1].set_params(persistent=True, inference="conventional", k=3)
        yield from pretrain(rbms, X, rng, self.history_, self._adopt)

    def _adopt(self, rbms: Sequence[RBM]) -> None:
        """Each RBM's weights and hidden biases become one layer of the network."""
        self.rbms_ = list(rbms)
        for depth, rbm in enumerate(rbms):
            # An RBM above the first read the means below it rescaled to [0, 1].
            low, width = span(self.unit_) if depth else Span(0.0, 1.0)
            self.weights_[depth][:] = rbm.W_ / width
            self.biases_[depth][:] = rbm.c_ - low / width * rbm.W_.sum(axis=0)
