"""The deep Boltzmann machine, with mean-field inference (paper B, section III C)."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Seed, as_parameters, check_count, generator
from ..formulas import dbm, flip
from ..formulas.jumps import Neighbour, jump
from ..units.built_in import BITS
from . import diagnosis, schedules
from .base import Transformer, unchanged_on_error
from .jumping import Jumping
from .momentum import Momentum
from .progress import Progress, run_to_end
from .rbm import RBM
from .rows import Matrix, Rows, dense, in_chunks
from .running_means import RunningMeans
from .settings import check_settings
from .stacking import HalfLayer, pretrain
from .training import Training


class Run(NamedTuple):
    """What one call of `fit` works with."""

    X: Matrix
    #: The steps of pre-training, which has not begun yet. Its last act is to start the dreams.
    pretraining: Iterator[Progress]
    training: Training
    ascent: Momentum
    #: The persistent chains: the states of each layer, the visible one first.
    dreams: list[np.ndarray]
    jumping: Jumping
    means: RunningMeans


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
    centre
        Step as if every layer were centred, in both phases: `formulas.dbm.centred`.
    jumps
        Let the chains jump between valleys, as in `RBM`.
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
    centre: bool = True
    jumps: bool = True
    decay: bool = True
    random_state: Seed = None
    verbose: bool = False

    # Training

    def fit(self, X: Rows, y: object = None) -> Self:
        """Pre-train the layers one at a time, and then train them all together. y is ignored."""
        with unchanged_on_error(self):
            run = self._prepare(X)
        run_to_end(run.pretraining, self.verbose)
        training = run.training
        with training.guarded(progress_bar=self.verbose):
            while not training.is_over():
                for rows, rate in training.batches():
                    loss = self._step(dense(run.X[rows]), rate, run)
                    training.record(rows, loss)
                training.end_epoch()
        if self.history_:
            diagnosis.if_features_are_dead(self._features, run.X)
        return self

    def _step(self, v: np.ndarray, rate: float, run: Run) -> float:
        """One step of joint training on a batch. It returns the reconstruction error."""
        weights, biases = self.weights_, self.biases_
        data = dbm.mean_field(v, weights, biases, self.n_iterations)
        if run.jumping.is_due():
            self._offer_a_jump(data, run)
        for _ in range(self.k):
            run.dreams[:] = dbm.gibbs_sweep(run.dreams, weights, biases, run.training.rng)
        grad_weights, grad_biases = dbm.gradient(data, run.dreams)
        if self.centre:
            means = run.means.before(data)
            grad_weights, grad_biases = dbm.centred(grad_weights, grad_biases, means)
        run.ascent.step(grad_weights + grad_biases, rate)
        reconstruction = dbm.conditional(0, data, weights, biases)
        return float(np.mean((v - reconstruction) ** 2))

    def _offer_a_jump(self, data: list[np.ndarray], run: Run) -> None:
        """Layer 1 jumps. Its neighbours are layers 0 and 2, and any above those stay put."""
        weights, biases, dreams = self.weights_, self.biases_, run.dreams
        neighbours = [Neighbour(weights[0], biases[0], BITS)]
        if len(weights) > 1:
            from_top = dreams[3] @ weights[2].T if len(weights) > 2 else 0
            neighbours.append(Neighbour(weights[1].T, biases[2] + from_top, BITS))

        def alpha(layers: list[np.ndarray]) -> np.ndarray:
            from_above = layers[2] @ weights[1].T if len(weights) > 1 else 0
            return layers[0] @ weights[0] + from_above + biases[1]

        landing = jump(alpha(dreams), alpha(data), biases[1], BITS, neighbours, run.training.rng)
        run.jumping.record(landing.n_jumps)
        dreams[1] = landing.h
        dreams[0:3:2] = landing.neighbours

    def fit_steps(self, X: Rows) -> Iterator[Progress]:
        """`fit`, as a generator of small steps. The model can be used between any two."""
        with unchanged_on_error(self):
            run = self._prepare(X)
        return self._in_steps(run)

    def _in_steps(self, run: Run) -> Iterator[Progress]:
        yield from run.pretraining
        yield from run.training.in_steps(
            lambda rows, rate: self._step(dense(run.X[rows]), rate, run)
        )

    # Using a trained model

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
        model.weights_ = arrays[: len(weights)]
        model.biases_ = arrays[len(weights) :]
        model.n_features_in_ = len(arrays[0])
        model.history_ = []
        return model

    def transform(self, X: Rows) -> np.ndarray:
        """The top layer's probabilities after mean field."""
        return self._features(self._rows(X))

    def mean_field(
        self, X: Rows, n_iterations: int | None = None, missing: ArrayLike | None = None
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
        self._check_range("X", v)
        return dbm.fill_in(v, mask, self.weights_, self.biases_, n_iterations)

    def complete(self, X: Rows, missing: ArrayLike, n_iterations: int = 50) -> np.ndarray:
        """X with its `missing` inputs filled in by mean field."""
        return self.mean_field(X, n_iterations, missing)[0]

    def lower_bound(self, X: Rows, n_iterations: int | None = None) -> np.ndarray:
        """Mean field's bound on log P(v) + log Z for each row: entropy minus mean energy."""
        return dbm.lower_bound(self.mean_field(X, n_iterations), self.weights_, self.biases_)

    def _features(self, X: Matrix) -> np.ndarray:
        def top_layer(v: Matrix) -> np.ndarray:
            return dbm.mean_field(dense(v), self.weights_, self.biases_, self.n_iterations)[-1]

        return in_chunks(top_layer, X)

    @property
    def _n_features_out(self) -> int:
        return len(self.biases_[-1])

    def _dtype(self) -> np.dtype:
        return self.weights_[0].dtype

    # Getting ready to train

    def _prepare(self, X: Rows) -> Run:
        check_settings(self, DBM)
        X = self._training_rows(X)
        rng = generator(self.random_state)
        widths = [X.shape[1], *self.hidden_layers]
        self.weights_ = [np.zeros(shape, X.dtype) for shape in pairwise(widths)]
        self.biases_ = [np.zeros(width, X.dtype) for width in widths]
        parameters = self.weights_ + self.biases_
        schedule = schedules.Schedule(
            self.learning_rate, self.batch_size, self.max_epochs, self.decay
        )
        row_weights = np.ones(X.shape[0])
        training = Training(parameters, row_weights, schedule, rng, self.history_, "joint training")
        ascent = Momentum(parameters, self.momentum, self.weight_decay)
        dreams: list[np.ndarray] = []
        pretraining = self._pretrain(X, dreams, rng)
        return Run(X, pretraining, training, ascent, dreams, Jumping(self.jumps), RunningMeans())

    def _pretrain(
        self, X: Matrix, dreams: list[np.ndarray], rng: np.random.Generator
    ) -> Iterator[Progress]:
        epochs = schedules.PRE_TRAINING.epochs_for(
            self.pretrain_epochs, X.shape[0], self.batch_size
        )
        rbms = []
        for depth, width in enumerate(self.hidden_layers, start=1):
            rbm = HalfLayer(
                width,
                persistent=False,
                centre=self.centre,
                learning_rate=self.pretrain_learning_rate,
                batch_size=self.batch_size,
                max_epochs=epochs,
            )
            rbm.doubles_up = depth < len(self.hidden_layers)
            rbm.doubles_down = depth > 1
            rbms.append(rbm)
        yield from pretrain(rbms, X, rng, self.history_, self._adopt)
        some_rows = dense(X[rng.permutation(X.shape[0])[: self.batch_size]])
        for chances in dbm.mean_field(some_rows, self.weights_, self.biases_, n_iterations=0):
            dreams.append(flip(chances, rng))

    def _adopt(self, rbms: Sequence[RBM]) -> None:
        """The last of these RBMs becomes the link between two layers."""
        depth = len(rbms) - 1
        rbm = rbms[-1]
        self.weights_[depth][:] = rbm.W_
        self.biases_[depth + 1][:] = rbm.c_
        # A middle layer belongs to two RBMs, and takes the mean of their biases.
        self.biases_[depth][:] = (rbm.b_ + rbms[depth - 1].c_) / 2 if depth else rbm.b_
