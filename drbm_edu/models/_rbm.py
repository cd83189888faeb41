"""The restricted Boltzmann machine, trained by contrastive divergence (paper B, section II)."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._checks import Seed, as_parameters, check_choice, check_count, check_number, generator
from .._layer import INFERENCES, flip, propagate
from . import _likelihood
from ._base import Matrix, Model, dense, in_chunks
from ._training import Momentum, Progress, Schedule, train

# Hidden units that start mostly off specialise sooner.
HIDDEN_START = -2.0
SPARSITY_COST = 3.0


class RBM(TransformerMixin, Model):
    """Binary visible and hidden units, with E(v, h) = −b·v − c·h − vᵀWh.

    Parameters
    ----------
    n_hidden
        The number of hidden units.
    k, persistent
        The Gibbs steps in one update, and whether the chains carry on from the last update
        (persistent CD) or start again at the data (CD-k).
    learning_rate, batch_size, max_epochs, decay, random_state, verbose
        As in `DRBM`, except that the rate must be a number.
    momentum, weight_decay
        Momentum rises from 0.5 to this value over the first few hundred updates. None means
        0.9, or 0.5 for persistent chains, which have to keep up with the weights.
    sparsity
        If given, the hidden biases are also pushed until this share of the units is on. With
        few units on at once, each learns a whole stroke.
    inference
        "conventional" samples the states. "gaussian" passes probabilities both ways by the
        closed form of `drbm_edu.inference.gaussian`, without sampling.

    Attributes
    ----------
    W_, b_, c_
        Shapes (visible, hidden), (visible,) and (hidden,).
    history_
        A dict for each epoch. Its loss is the mean squared error of a one-step reconstruction,
        which shows progress but is not the likelihood.
    """

    def __init__(
        self,
        n_hidden: int = 100,
        k: int = 1,
        persistent: bool = False,
        *,
        learning_rate: float = 0.05,
        batch_size: int = 50,
        max_epochs: int = 20,
        momentum: float | None = None,
        weight_decay: float = 2e-4,
        decay: bool = True,
        sparsity: float | None = None,
        inference: str = "conventional",
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_hidden = n_hidden
        self.k = k
        self.persistent = persistent
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.decay = decay
        self.sparsity = sparsity
        self.inference = inference
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def from_parameters(cls, W: ArrayLike, b: ArrayLike, c: ArrayLike) -> Self:
        """A model with these weights and biases, ready to use."""
        W, b, c = as_parameters(W=(W, "visible hidden"), b=(b, "visible"), c=(c, "hidden"))
        model = cls(len(c))
        model.W_, model.b_, model.c_, model.n_features_in_ = W, b, c, len(b)
        model._start_history()
        return model

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train from scratch on rows in [0, 1]. Labels are ignored."""
        return self._drain(self.fit_steps(X))

    def fit_steps(self, X: Any) -> Iterator[Progress]:
        """`fit`, as a generator of small steps."""
        return self._begin(self._steps(X))

    def transform(self, X: Any) -> np.ndarray:
        """P(h_j = 1 | v) for each row (Eq. 2)."""
        return in_chunks(lambda rows: self._up(dense(rows)), self._visible(X))

    def reconstruct(self, X: Any) -> np.ndarray:
        """The visible probabilities after one pass up and one down, without sampling."""
        return in_chunks(lambda rows: self._down(self._up(dense(rows))), self._visible(X))

    def gibbs(
        self, X: Any, n_steps: int = 1, random_state: Seed = None, *, probabilities: bool = False
    ) -> np.ndarray:
        """Run a block Gibbs chain from each row, and return the last v or its probabilities."""
        check_count("n_steps", n_steps)
        v, rng = dense(self._visible(X)), self._noise(random_state)
        for _ in range(n_steps):
            h = flip(propagate(v, self.W_, self.c_, "conventional"), rng)
            on = propagate(h, self.W_.T, self.b_, "conventional")
            v = flip(on, rng)
        return on if probabilities else v

    def free_energy(self, X: Any) -> np.ndarray:
        """F(v) for each row (Eq. 4), so that P(v) = exp(−F(v)) / Z."""
        X = self._visible(X)
        return in_chunks(lambda v: _likelihood.free_energy(v, self.W_, self.b_, self.c_), X)

    def log_partition(self) -> float:
        """The exact log Z. One of the two layers must have at most 20 units."""
        check_is_fitted(self)
        return _likelihood.log_partition(self.W_, self.b_, self.c_)

    def estimate_log_partition(
        self, n_chains: int = 100, n_temperatures: int = 1000, random_state: Seed = None
    ) -> float:
        """log Z by annealed importance sampling, for any size. Short runs tend to fall low."""
        check_is_fitted(self)
        check_count("n_chains", n_chains)
        check_count("n_temperatures", n_temperatures)
        return _likelihood.annealed_log_partition(
            self.W_, self.b_, self.c_, n_chains, n_temperatures, self._noise(random_state)
        )

    def log_likelihood(self, X: Any, log_partition: float | None = None) -> np.ndarray:
        """log P(v) for each binary row: exact, unless an estimate of log Z is given."""
        log_Z = self.log_partition() if log_partition is None else log_partition
        return -self.free_energy(X) - log_Z

    def gradient(
        self, X: Any, k: int | None = None, random_state: Seed = None
    ) -> dict[str, np.ndarray]:
        """The gradient of the mean log P(v) (Eq. 5), under the keys "W", "b" and "c".

        It is exact if k is None, which needs a small layer, and otherwise one CD-k estimate.
        """
        v = dense(self._visible(X))
        if k is None:
            model = _likelihood.model_statistics(self.W_, self.b_, self.c_)
        else:
            dreamed = self.gibbs(X, k, random_state)
            model = _likelihood.statistics(dreamed, self.W_, self.c_)
        data = _likelihood.statistics(v, self.W_, self.c_)
        return {name: up - down for name, up, down in zip("Wbc", data, model, strict=True)}

    def _steps(self, X: Any, phase: str = "training") -> Iterator[Progress]:
        check_count("n_hidden", self.n_hidden)
        check_count("k", self.k)
        if self.sparsity is not None:
            check_number("sparsity", self.sparsity, below=1, zero=False)
        check_choice("inference", self.inference, INFERENCES)
        if self.persistent and self.inference == "gaussian":
            raise ValueError('Persistent chains need sampling: use inference="conventional".')
        schedule = Schedule(self.learning_rate, self.batch_size, self.max_epochs, self.decay)
        X, rng = self._training_rows(X), generator(self.random_state)
        # Start each visible unit at its frequency, so that the weights need not learn it.
        frequency = np.clip(np.asarray(X.mean(axis=0)).ravel(), 0.01, 0.99)
        self.W_ = rng.normal(0, 0.01, (X.shape[1], self.n_hidden)).astype(X.dtype)
        self.b_ = np.log(frequency / (1 - frequency))
        self.c_ = np.full(self.n_hidden, HIDDEN_START, X.dtype)
        parameters = [self.W_, self.b_, self.c_]
        momentum = (0.5 if self.persistent else 0.9) if self.momentum is None else self.momentum
        ascent = Momentum(parameters, momentum, self.weight_decay)
        self._start_history()
        yield Progress(phase, 0, self.max_epochs)
        chains = None

        def learn(rows: np.ndarray, step_size: float) -> float:
            nonlocal chains
            v, n = dense(X[rows]), len(rows)
            h = self._up(v)
            v_dreamed, h_dreamed = self._dream(h if chains is None else chains, rng)
            if self.persistent:
                chains = h_dreamed
            # Eq. 6, with its minus sign, as one product. The chains may outnumber the rows.
            share = n / len(v_dreamed)
            signed = np.vstack([h, -share * h_dreamed])
            grad_b = v.sum(axis=0) - share * v_dreamed.sum(axis=0)
            grad_c = signed.sum(axis=0)
            if self.sparsity:
                grad_c += SPARSITY_COST * (n * self.sparsity - h.sum(axis=0))
            reconstruction = self._down(h) if self.persistent else v_dreamed
            ascent.step([(np.vstack([v, v_dreamed]), signed), grad_b, grad_c], step_size, n)
            error = (v - reconstruction).ravel()
            return float(error @ error) / v.shape[1]

        yield from train(parameters, learn, X.shape[0], schedule, rng, self.history_, phase)

    def _dream(self, h: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """k Gibbs steps from hidden probabilities. CD's last v stays a probability: less noise."""
        sampling = self.inference == "conventional"
        for step in range(1, self.k + 1):
            v = self._down(flip(h, rng) if sampling else h)
            if sampling and (self.persistent or step < self.k):
                v = flip(v, rng)
            h = self._up(v)
        return v, h

    def _up(self, v: np.ndarray) -> np.ndarray:
        return propagate(v, self.W_, self.c_, self.inference)

    def _down(self, h: np.ndarray) -> np.ndarray:
        return propagate(h, self.W_.T, self.b_, self.inference)

    def _visible(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self._rows(X, self.W_.dtype)


def pretrain(
    rbms: Sequence[RBM], X: Matrix, history: list[dict[str, Any]]
) -> Iterator[tuple[int, Progress]]:
    """Train a stack greedily: each RBM models the hidden probabilities of the one below.

    Each step comes with the position of the RBM that is learning.
    """
    for depth, rbm in enumerate(rbms):
        for progress in rbm._steps(X, f"pre-training layer {depth + 1}"):
            if progress.epoch == len(rbm.history_) > 0:
                history.append(rbm.history_[-1])
            yield depth, progress
        if rbm is not rbms[-1]:
            X = rbm.transform(X)
