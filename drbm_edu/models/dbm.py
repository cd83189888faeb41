"""The deep Boltzmann machine, with mean-field inference (paper B, section III C)."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Seed, as_parameters, check_count, generator
from ..formulas import dbm, flip
from . import defaults, diagnosis
from .base import Transformer
from .rows import Matrix, dense, in_chunks
from .stacking import HalfLayer, pretrain
from .training import Momentum, Progress, Schedule, train


@dataclass(eq=False, repr=False)
class DBM(Transformer):
    """Binary layers with undirected links, so that each layer listens upwards and downwards.

    Inference is `formulas.dbm.mean_field`, and joint training climbs `formulas.dbm.gradient`.

    Parameters
    ----------
    hidden_layers
        The width of each hidden layer, from the bottom up.
    n_iterations
        The sweeps of mean field, in training and by default afterwards.
    k
        The Gibbs sweeps that the persistent chains take for each update.
    pretrain_epochs, pretrain_learning_rate
        CD-1 for each layer, after Salakhutdinov and Hinton (2009). "auto" is as in `DBN`.
    learning_rate, batch_size, max_epochs, momentum, weight_decay, decay, random_state, verbose
        As in `RBM`, for joint training, but with no "auto".

    Attributes
    ----------
    weights_, biases_
        weights_[l] joins layer l to layer l + 1. Layer 0 is the visible one and has biases_[0].
    history_
        A dict for each epoch of each phase. The loss is the squared error of reconstruction.
    """

    hidden_layers: Sequence[int] = (200, 100)
    _: KW_ONLY
    n_iterations: int = 10
    k: int = 2
    pretrain_epochs: int | str = "auto"
    pretrain_learning_rate: float | str = 0.05
    learning_rate: float = 0.02
    batch_size: int = 50
    max_epochs: int = 10
    momentum: float = 0.5
    weight_decay: float = 2e-4
    decay: bool = True
    random_state: Seed = None
    verbose: bool = False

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
        model.history_ = []
        return model

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train from scratch, and warn if the features end up the same for every row."""
        return self._drain(self._begin(self._steps(X, warn=True)))

    def fit_steps(self, X: Any) -> Iterator[Progress]:
        """`fit`, as a generator of small steps. The model can be used between any two."""
        return self._begin(self._steps(X))

    def transform(self, X: Any) -> np.ndarray:
        """The top layer's probabilities after mean field."""
        return self._features(self._rows(X))

    def mean_field(
        self, X: Any, n_iterations: int | None = None, missing: ArrayLike | None = None
    ) -> list[np.ndarray]:
        """The probabilities of every layer, the visible one first.

        0 iterations is one upward pass. `missing` is True for the inputs to infer, for all
        rows or for each. X's values there are not used, and may be NaN.
        """
        n_iterations = self.n_iterations if n_iterations is None else n_iterations
        check_count("n_iterations", n_iterations, least=0)
        if missing is None:
            return dbm.mean_field(dense(self._rows(X)), self.weights_, self.biases_, n_iterations)
        v, mask = self._rows_with_gaps(X, missing)
        return dbm.fill_in(v, mask, self.weights_, self.biases_, n_iterations)

    def complete(self, X: Any, missing: ArrayLike, n_iterations: int = 50) -> np.ndarray:
        """X with its `missing` inputs filled in by mean field."""
        return self.mean_field(X, n_iterations, missing)[0]

    def lower_bound(self, X: Any, n_iterations: int | None = None) -> np.ndarray:
        """Mean field's bound on log P(v) + log Z for each row: entropy minus mean energy."""
        return dbm.lower_bound(self.mean_field(X, n_iterations), self.weights_, self.biases_)

    def _steps(self, X: Any, warn: bool = False) -> Iterator[Progress]:
        defaults.check_settings(self, DBM)
        schedule = Schedule(self.learning_rate, self.batch_size, self.max_epochs, self.decay)
        X, rng = self._training_rows(X), generator(self.random_state)
        widths = [X.shape[1], *self.hidden_layers]
        self.weights_ = weights = [np.zeros(shape, X.dtype) for shape in pairwise(widths)]
        self.biases_ = biases = [np.zeros(width, X.dtype) for width in widths]
        ascent = Momentum([*weights, *biases], self.momentum, self.weight_decay)
        yield Progress("starting", 0, self.max_epochs)
        rbms = [HalfLayer(width, learning_rate=self.pretrain_learning_rate) for width in widths[1:]]
        for rbm in rbms:
            rbm.doubles_up, rbm.doubles_down = rbm is not rbms[-1], rbm is not rbms[0]
        yield from pretrain(self, rbms, X, rng)
        starts = dense(X[rng.permutation(X.shape[0])[: self.batch_size]])
        dreams = [flip(q, rng) for q in dbm.mean_field(starts, weights, biases, 0)]

        def learn(rows: np.ndarray, rate: float) -> float:
            data = dbm.mean_field(dense(X[rows]), weights, biases, self.n_iterations)
            for _ in range(self.k):
                dreams[:] = dbm.gibbs_sweep(dreams, weights, biases, rng)
            grad_weights, grad_biases = dbm.gradient(data, dreams)
            ascent.step(grad_weights + grad_biases, rate)
            return float(np.mean((data[0] - dbm.conditional(0, data, weights, biases)) ** 2))

        run = ascent.parameters, learn, np.ones(X.shape[0]), schedule, rng, self.history_
        yield from train(*run, phase="joint training")
        if warn and self.history_:
            diagnosis.if_features_are_dead(self._features, X)

    def _adopt(self, rbms: list[HalfLayer]) -> None:
        """The last of these RBMs becomes the link between two layers."""
        depth, rbm = len(rbms) - 1, rbms[-1]
        self.weights_[depth][:], self.biases_[depth + 1][:] = rbm.W_, rbm.c_
        # A middle layer belongs to two RBMs, and takes the mean of their biases.
        self.biases_[depth][:] = (rbm.b_ + rbms[depth - 1].c_) / 2 if depth else rbm.b_

    def _features(self, X: Matrix) -> np.ndarray:
        machine = self.weights_, self.biases_, self.n_iterations
        return in_chunks(lambda v: dbm.mean_field(dense(v), *machine)[-1], X)

    @property
    def _n_features_out(self) -> int:
        return len(self.biases_[-1])
