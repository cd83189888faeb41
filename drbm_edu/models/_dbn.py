"""The deep belief network: stacked RBMs, fine-tuned as a classifier (paper B, section III)."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import log_expit, softmax
from sklearn.utils.validation import check_is_fitted

from .._checks import Seed, check_choice, check_count, check_number, generator
from .._layer import INFERENCES, flip, sigmoid
from ._backprop import OUTPUTS, Layer, forward, loss_and_gradients
from ._base import Classifier, Matrix, check_layers, checked_mask, dense, dropout_mask, in_chunks
from ._rbm import RBM, pretrain
from ._training import Momentum, Progress, Schedule, train


class DBN(Classifier):
    """Greedy pre-training without labels, then back-propagation with them.

    Parameters
    ----------
    hidden_layers
        The width of each hidden layer, from the bottom up. On a small table of measurements,
        use one layer: CD finds little there, and a stack of near-zero weights passes no signal.
    inference
        "conventional" (Eq. 9) or "gaussian" (Eqs. 11 to 14), in all three stages.
    pretrain_inference, finetune_inference, predict_inference
        Override `inference` in one stage. The last can be changed after `fit`.
    pretrain_epochs, pretrain_learning_rate
        CD-1 for each layer. With 0 epochs the network starts from random weights.
    sparsity
        As in `RBM`, for every layer in pre-training.
    persistent
        Train the top RBM with persistent chains instead, for better samples from `generate`.
    learning_rate, batch_size, max_epochs, dropout, decay, patience, random_state, verbose
        As in `DRBM`, for fine-tuning. The rate must be a number.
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

    def __init__(
        self,
        hidden_layers: Sequence[int] = (200, 200),
        inference: str = "conventional",
        *,
        pretrain_inference: str | None = None,
        finetune_inference: str | None = None,
        predict_inference: str | None = None,
        pretrain_epochs: int = 10,
        pretrain_learning_rate: float = 0.1,
        sparsity: float | None = None,
        persistent: bool = False,
        learning_rate: float = 0.2,
        batch_size: int = 100,
        max_epochs: int = 25,
        momentum: float = 0.9,
        weight_decay: float = 1e-5,
        dropout: float = 0.2,
        decay: bool = True,
        patience: int | None = None,
        output: str = "softmax",
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.hidden_layers = hidden_layers
        self.inference = inference
        self.pretrain_inference = pretrain_inference
        self.finetune_inference = finetune_inference
        self.predict_inference = predict_inference
        self.pretrain_epochs = pretrain_epochs
        self.pretrain_learning_rate = pretrain_learning_rate
        self.sparsity = sparsity
        self.persistent = persistent
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.dropout = dropout
        self.decay = decay
        self.patience = patience
        self.output = output
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, X_unlabelled: Any = None
    ) -> Self:
        """Pre-train on X and X_unlabelled together, then fine-tune on X and y."""
        return self._drain(self.fit_steps(X, y, X_val, y_val, X_unlabelled))

    def fit_steps(
        self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, X_unlabelled: Any = None
    ) -> Iterator[Progress]:
        """`fit`, as a generator of small steps. The model can predict between any two."""
        return self._begin(self._steps(X, y, X_val, y_val, X_unlabelled))

    def activations(self, X: Any) -> list[np.ndarray]:
        """The probabilities of every hidden layer, and last the raw outputs."""
        check_is_fitted(self)

        def side_by_side(rows: Matrix) -> np.ndarray:
            *hidden, top = (layer.z for layer in self._forward(rows))
            outputs = softmax(top, axis=1) if self.output == "softmax" else sigmoid(top)
            return np.hstack([*map(sigmoid, hidden), outputs])

        edges = np.cumsum([len(bias) for bias in self.biases_[:-1]])
        return np.split(in_chunks(side_by_side, self._rows(X, self._dtype())), edges, axis=1)

    def generate(
        self, n_samples: int = 10, n_steps: int = 200, random_state: Seed = None
    ) -> np.ndarray:
        """Dream inputs: a Gibbs chain in the top RBM, then one pass down through the others."""
        check_count("n_samples", n_samples)
        *lower, top = self._whole_stack()
        rng = self._noise(random_state)
        start = flip(np.tile(sigmoid(top.b_), (n_samples, 1)), rng)
        on = top.gibbs(start, n_steps, rng, probabilities=True)
        for rbm in reversed(lower):
            on = rbm._down(on)
        return on

    def complete(self, X: Any, missing: ArrayLike) -> np.ndarray:
        """X with its `missing` inputs filled in by one pass up the RBMs and one pass down."""
        rbms, X = self._whole_stack(), dense(self._rows(X, self._dtype()))
        missing = checked_mask(missing, X)
        on = np.where(missing, sigmoid(rbms[0].b_), X)
        for rbm in rbms:
            on = rbm._up(on)
        for rbm in reversed(rbms):
            on = rbm._down(on)
        return np.where(missing, on, X)

    def _whole_stack(self) -> list[RBM]:
        check_is_fitted(self)
        if len(self.rbms_) < len(self.weights_) - 1:
            raise ValueError("This needs a pre-trained DBN: fit with pretrain_epochs above 0.")
        return self.rbms_

    def _steps(
        self, X: Any, y: Any, X_val: Any, y_val: Any, X_unlabelled: Any
    ) -> Iterator[Progress]:
        self._check_settings()
        schedule = Schedule(
            self.learning_rate, self.batch_size, self.max_epochs, self.decay, self.patience
        )
        X, y = self._labelled_rows(X, y)
        validate, rng = self._validator(X_val, y_val, X.dtype), generator(self.random_state)
        everything = X
        if X_unlabelled is not None:
            both = [X, self._rows(X_unlabelled, X.dtype, "X_unlabelled")]
            everything = (sparse.vstack if any(map(sparse.issparse, both)) else np.vstack)(both)
        self._initialise(X.dtype, rng)
        parameters = [*self.weights_, *self.biases_]
        ascent = Momentum(parameters, self.momentum, self.weight_decay)
        yield Progress("starting", 0, self.max_epochs)
        if self.pretrain_epochs:
            yield from self._pretrain(everything, rng)
        inference = self._inference("finetune")

        def learn(rows: np.ndarray, step_size: float) -> float:
            inputs = dense(X[rows])
            mask = dropout_mask(inputs.shape, self.dropout, rng, X.dtype) if self.dropout else None
            layers = forward(inputs, self.weights_, self.biases_, inference, self.output, mask)
            loss, gradients = loss_and_gradients(layers, y[rows], self.output)
            ascent.step(gradients, step_size, len(rows))
            return loss

        yield from train(
            parameters, learn, len(y), schedule, rng, self.history_, "fine-tuning", validate
        )

    def _check_settings(self) -> None:
        check_layers(self.hidden_layers)
        check_choice("output", self.output, OUTPUTS)
        check_count("pretrain_epochs", self.pretrain_epochs, least=0)
        check_number("pretrain_learning_rate", self.pretrain_learning_rate, zero=False)
        check_number("dropout", self.dropout, below=1)
        if self.sparsity is not None:
            check_number("sparsity", self.sparsity, below=1, zero=False)
        for stage in ("pretrain", "finetune", "predict"):
            self._inference(stage)

    def _initialise(self, dtype: np.dtype, rng: np.random.Generator) -> None:
        """Glorot's scale for sigmoids, so that a network without pre-training gets a fair start."""
        shapes = list(pairwise([self.n_features_in_, *self.hidden_layers, len(self.classes_)]))
        self.weights_ = [
            (rng.uniform(-4, 4, shape) * np.sqrt(6 / sum(shape))).astype(dtype) for shape in shapes
        ]
        self.weights_[-1] /= 10
        self.biases_ = [np.zeros(width, dtype) for _, width in shapes]
        if self.output == "sigmoid":
            self.biases_[-1] -= np.log(len(self.classes_) - 1)
        self.rbms_: list[RBM] = []
        self._start_history()

    def _pretrain(self, X: Matrix, rng: np.random.Generator) -> Iterator[Progress]:
        rbms = [
            RBM(
                width,
                learning_rate=self.pretrain_learning_rate,
                batch_size=self.batch_size,
                max_epochs=self.pretrain_epochs,
                sparsity=self.sparsity,
                inference=self._inference("pretrain"),
                random_state=int(rng.integers(2**31)),
            )
            for width in self.hidden_layers
        ]
        if self.persistent:
            rbms[-1].set_params(persistent=True, inference="conventional", k=3)
        for depth, progress in pretrain(rbms, X, self.history_):
            if progress.epoch == len(rbms[depth].history_):
                self.weights_[depth][:], self.biases_[depth][:] = rbms[depth].W_, rbms[depth].c_
                self.rbms_ = rbms[: depth + 1]
            yield progress

    def _inference(self, stage: str) -> str:
        inference = getattr(self, f"{stage}_inference") or self.inference
        check_choice("inference", inference, INFERENCES)
        return str(inference)

    def _forward(self, X: Matrix) -> list[Layer]:
        inference = self._inference("predict")
        return forward(dense(X), self.weights_, self.biases_, inference, self.output)

    def _scores(self, X: Matrix) -> np.ndarray:
        z = self._forward(X)[-1].z
        return z if self.output == "softmax" else log_expit(z)

    def _dtype(self) -> np.dtype:
        return self.weights_[0].dtype
