"""The deep Boltzmann machine, with mean-field inference (paper B, section III C)."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._checks import Seed, as_parameters, check_count, check_number, generator
from .._layer import flip, sigmoid
from ._base import Matrix, Model, check_layers, checked_mask, dense, in_chunks
from ._rbm import RBM, pretrain
from ._training import Momentum, Progress, Schedule, train


class _HalfLayer(RBM):
    """An RBM whose inputs are doubled wherever the DBM will add a second neighbour's."""

    gains = (1, 1)

    def _up(self, v: np.ndarray) -> np.ndarray:
        return sigmoid(self.gains[0] * (v @ self.W_) + self.c_)

    def _down(self, h: np.ndarray) -> np.ndarray:
        return sigmoid(self.gains[1] * (h @ self.W_.T) + self.b_)


class DBM(TransformerMixin, Model):
    """Binary layers with undirected links, so that each layer listens upwards and downwards.

    Parameters
    ----------
    hidden_layers
        The width of each hidden layer, from the bottom up.
    n_iterations
        The sweeps of mean field, in training and by default afterwards.
    k
        The Gibbs sweeps that the persistent chains take for each update.
    pretrain_epochs, pretrain_learning_rate
        CD-1 for each layer, after Salakhutdinov and Hinton (2009).
    learning_rate, batch_size, max_epochs, momentum, weight_decay, decay, random_state, verbose
        As in `RBM`, for joint training.

    Attributes
    ----------
    weights_, biases_
        weights_[l] joins layer l to layer l + 1. Layer 0 is the visible one and has biases_[0].
    history_
        A dict for each epoch of each phase. The loss is the squared error of reconstruction.
    """

    def __init__(
        self,
        hidden_layers: Sequence[int] = (200, 100),
        *,
        n_iterations: int = 10,
        k: int = 2,
        pretrain_epochs: int = 10,
        pretrain_learning_rate: float = 0.05,
        learning_rate: float = 0.02,
        batch_size: int = 50,
        max_epochs: int = 10,
        momentum: float = 0.5,
        weight_decay: float = 2e-4,
        decay: bool = True,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.hidden_layers = hidden_layers
        self.n_iterations = n_iterations
        self.k = k
        self.pretrain_epochs = pretrain_epochs
        self.pretrain_learning_rate = pretrain_learning_rate
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.decay = decay
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def from_parameters(cls, weights: Sequence[ArrayLike], biases: Sequence[ArrayLike]) -> Self:
        """A model with these weights and biases, ready to use."""
        if len(biases) != len(weights) + 1 or not len(weights):
            raise ValueError("Give a bias vector for each layer: one more than there are weights.")
        arrays = as_parameters(
            **{f"weights[{i}]": (W, f"layer{i} layer{i + 1}") for i, W in enumerate(weights)},
            **{f"biases[{i}]": (b, f"layer{i}") for i, b in enumerate(biases)},
        )
        model = cls(tuple(W.shape[1] for W in arrays[: len(weights)]))
        model.weights_, model.biases_ = arrays[: len(weights)], arrays[len(weights) :]
        model.n_features_in_ = len(arrays[0])
        model._start_history()
        return model

    def fit(self, X: Any, y: Any = None) -> Self:
        """Pre-train layer by layer, then train all layers together. Labels are ignored."""
        return self._drain(self.fit_steps(X))

    def fit_steps(self, X: Any) -> Iterator[Progress]:
        """`fit`, as a generator of small steps."""
        return self._begin(self._steps(X))

    def transform(self, X: Any) -> np.ndarray:
        """The top layer's probabilities after mean field."""
        return in_chunks(lambda v: self._settle(dense(v), self.n_iterations)[-1], self._visible(X))

    def mean_field(
        self, X: Any, n_iterations: int | None = None, missing: ArrayLike | None = None
    ) -> list[np.ndarray]:
        """The probabilities of every layer, the visible one first.

        0 iterations is one upward pass. `missing` is True for the inputs to infer, for all
        rows or for each; X's values there are not used.
        """
        n_iterations = self.n_iterations if n_iterations is None else n_iterations
        check_count("n_iterations", n_iterations, least=0)
        v = dense(self._visible(X))
        if missing is None:
            return self._settle(v, n_iterations)
        missing = checked_mask(missing, v)
        return self._settle(np.where(missing, sigmoid(self.biases_[0]), v), n_iterations, missing)

    def complete(self, X: Any, missing: ArrayLike, n_iterations: int = 50) -> np.ndarray:
        """X with its `missing` inputs filled in by mean field."""
        return self.mean_field(X, n_iterations, missing)[0]

    def lower_bound(self, X: Any, n_iterations: int | None = None) -> np.ndarray:
        """Mean field's bound on log P(v) + log Z for each row: entropy minus mean energy."""
        layers = self.mean_field(X, n_iterations)
        bound = sum((entr(mu) + entr(1 - mu)).sum(axis=1) for mu in layers[1:])
        bound += sum(mu @ bias for mu, bias in zip(layers, self.biases_, strict=True))
        for (lower, upper), W in zip(pairwise(layers), self.weights_, strict=True):
            bound += (lower @ W * upper).sum(axis=1)
        return np.asarray(bound)

    def _settle(self, v: np.ndarray, n_iterations: int, missing: Any = None) -> list[np.ndarray]:
        from_pixels, layers, top = v @ self.weights_[0], [v], len(self.weights_)
        for depth, W in enumerate(self.weights_, start=1):
            # The layer above has said nothing yet, so the one below counts twice.
            from_below = from_pixels if depth == 1 else layers[-1] @ W
            layers.append(sigmoid((2 if depth < top else 1) * from_below + self.biases_[depth]))
        for _ in range(n_iterations):
            if missing is not None:
                layers[0] = np.where(missing, self._conditional(layers, 0), v)
                from_pixels = layers[0] @ self.weights_[0]
            for depth in range(1, top + 1):
                layers[depth] = self._conditional(layers, depth, from_pixels)
        return layers

    def _conditional(
        self, layers: list[np.ndarray], depth: int, from_pixels: np.ndarray | None = None
    ) -> np.ndarray:
        """The probabilities of one layer given its neighbours, for mean field and Gibbs alike."""
        total = self.biases_[depth]
        if depth == 1 and from_pixels is not None:
            total = total + from_pixels
        elif depth > 0:
            total = total + layers[depth - 1] @ self.weights_[depth - 1]
        if depth < len(self.weights_):
            total = total + layers[depth + 1] @ self.weights_[depth].T
        return sigmoid(total)

    def _steps(self, X: Any) -> Iterator[Progress]:
        check_layers(self.hidden_layers)
        check_count("n_iterations", self.n_iterations)
        check_count("k", self.k)
        check_count("pretrain_epochs", self.pretrain_epochs, least=0)
        check_number("pretrain_learning_rate", self.pretrain_learning_rate, zero=False)
        schedule = Schedule(self.learning_rate, self.batch_size, self.max_epochs, self.decay)
        X, rng = self._training_rows(X), generator(self.random_state)
        widths = [X.shape[1], *self.hidden_layers]
        self.weights_ = [np.zeros(shape, X.dtype) for shape in pairwise(widths)]
        self.biases_ = [np.zeros(width, X.dtype) for width in widths]
        parameters = [*self.weights_, *self.biases_]
        ascent = Momentum(parameters, self.momentum, self.weight_decay)
        self._start_history()
        yield Progress("starting", 0, self.max_epochs)
        yield from self._pretrain(X, rng)
        starts = dense(X[rng.permutation(X.shape[0])[: self.batch_size]])
        chains = [flip(mu, rng) for mu in self._settle(starts, 0)]

        def learn(rows: np.ndarray, step_size: float) -> float:
            data = self._settle(dense(X[rows]), self.n_iterations)
            for _ in range(self.k):
                for depth in range(len(chains)):
                    chains[depth] = flip(self._conditional(chains, depth), rng)
            counts = [len(rows), len(starts)]
            signs = np.repeat([1, -counts[0] / counts[1]], counts).astype(X.dtype)[:, None]
            both = [np.vstack(pair) for pair in zip(data, chains, strict=True)]
            gradients: list[Any] = [(lower, signs * upper) for lower, upper in pairwise(both)]
            ascent.step(gradients + [signs[:, 0] @ layer for layer in both], step_size, len(rows))
            return float(((data[0] - self._conditional(data, 0)) ** 2).mean(axis=1).sum())

        yield from train(
            parameters, learn, X.shape[0], schedule, rng, self.history_, "joint training"
        )

    def _pretrain(self, X: Matrix, rng: np.random.Generator) -> Iterator[Progress]:
        rbms = []
        for depth, width in enumerate(self.hidden_layers, start=1):
            rbm = _HalfLayer(
                width,
                learning_rate=self.pretrain_learning_rate,
                batch_size=self.batch_size,
                max_epochs=self.pretrain_epochs,
                random_state=int(rng.integers(2**31)),
            )
            rbm.gains = (1 + (depth < len(self.hidden_layers)), 1 + (depth > 1))
            rbms.append(rbm)
        for depth, progress in pretrain(rbms, X, self.history_):
            if progress.epoch == len((rbm := rbms[depth]).history_):
                self.weights_[depth][:], self.biases_[depth + 1][:] = rbm.W_, rbm.c_
                # A middle layer belongs to two RBMs, and takes the mean of their biases.
                self.biases_[depth][:] = (rbm.b_ + rbms[depth - 1].c_) / 2 if depth else rbm.b_
            yield progress

    def _visible(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self._rows(X, self.weights_[0].dtype)
