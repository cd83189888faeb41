"""The restricted Boltzmann machine, trained by contrastive divergence (paper B, section II)."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .. import units
from .._checks import Seed, as_parameters, check_count, generator
from ..formulas import rbm, stack
from . import defaults, diagnosis, pairing
from .base import Transformer
from .own_gradient import Gradient, OwnGradient, advice
from .rows import Matrix, dense, in_chunks
from .training import Momentum, Progress, train

SPARSITY_COST = 3.0
# A layer of up to 2 to this power states is summed exactly in about the time of an estimate.
SMALL_BITS = 14


@dataclass(eq=False, repr=False)
class RBM(Transformer):
    """Visible units v and hidden units h, with E(v, h) = −b·v − c·h − vᵀWh.

    Training is CD-k: `formulas.rbm.dream` runs the chain, and `formulas.rbm.cd_gradient` is data
    minus dreams (B.6). If X holds states, such as bits, the dream's last v is drawn. If X holds
    probabilities, such as grey pixels, it is left as probabilities too.

    Parameters
    ----------
    n_hidden
        The number of hidden units.
    k, persistent
        The Gibbs steps in one update, and whether the chains carry on from the last update
        (persistent CD) or start again at the data (CD-k).
    unit
        The kind of hidden unit, as in `DRBM`. Its sum must converge for every α.
    visible
        `Bernoulli` for X in [0, 1], `Gaussian` for standardised X, or `Categorical(n)` for X that
        is one-hot in groups of n columns.
    learning_rate, batch_size, max_epochs, decay, random_state, verbose
        As in `DRBM`. For Bernoulli units "auto" is a rate of 0.05, or 0.1 with persistent chains,
        and 20 epochs in batches of 50. A small table gets smaller batches and more epochs.
    momentum, weight_decay
        Momentum rises from 0.5 to this value over the first few hundred updates. None means
        0.9, or 0.5 for persistent chains, which have to keep up with the weights.
    sparsity
        If given, the hidden biases are also pushed until this share of the Bernoulli units is
        on. With few units on at once, each learns a whole stroke.
    inference
        "conventional" samples the states. "gaussian" passes probabilities both ways by
        `formulas.stack.propagate`, without sampling. It needs Bernoulli visible units.

    Attributes
    ----------
    W_, b_, c_
        Shapes (visible, hidden), (visible,) and (hidden,).
    history_
        A dict for each epoch. Its loss is the mean squared error of a reconstruction, which shows
        progress but is not the likelihood.
    """

    n_hidden: int = 100
    k: int = 1
    persistent: bool = False
    _: KW_ONLY
    unit: units.Unit | str = "bernoulli"
    visible: units.Unit | str = "bernoulli"
    learning_rate: float | str = "auto"
    batch_size: int | str = "auto"
    max_epochs: int | str = "auto"
    momentum: float | None = None
    weight_decay: float = 2e-4
    decay: bool = True
    sparsity: float | None = None
    inference: str = "conventional"
    random_state: Seed = None
    verbose: bool = False

    unit_ = visible_ = cast(Any, units.Bernoulli())  # for version 1's files and pickles

    @classmethod
    def from_parameters(
        cls,
        W: ArrayLike,
        b: ArrayLike,
        c: ArrayLike,
        unit: units.Unit | str = "bernoulli",
        visible: units.Unit | str = "bernoulli",
    ) -> Self:
        """A model with these weights and biases, ready to use."""
        W, b, c = as_parameters(W=(W, "visible hidden"), b=(b, "visible"), c=(c, "hidden"))
        model = cls(len(c), unit=unit, visible=visible)
        model.unit_, model.visible_ = pairing.checked_units(model)
        model.visible_.mean(b)  # categories must divide the width
        model.W_, model.b_, model.c_, model.n_features_in_ = W, b, c, len(b)
        pairing.check_normalisable(model)
        model.history_ = []
        return model

    def fit(self, X: Any, y: Any = None, *, gradient: Gradient | None = None) -> Self:
        """Train from scratch, and warn if the features end up the same for every row.

        `gradient` is a function of your own, to take the place of `formulas.rbm.cd_gradient`.
        """
        return self._drain(self._begin(self._steps(X, gradient, warn=True)))

    def fit_steps(self, X: Any, *, gradient: Gradient | None = None) -> Iterator[Progress]:
        """`fit`, as a generator of small steps. The model can be used between any two."""
        return self._begin(self._steps(X, gradient))

    def transform(self, X: Any) -> np.ndarray:
        """The mean of h given each row (B.2). For Bernoulli units it is P(h_j = 1 | v)."""
        return self._features(self._rows(X))

    def reconstruct(self, X: Any) -> np.ndarray:
        """The visible means after one pass up and one down, without sampling."""
        return in_chunks(lambda v: self._down(*self._up(dense(v))), self._rows(X))

    def gibbs(
        self, X: Any, n_steps: int = 1, random_state: Seed = None, *, probabilities: bool = False
    ) -> np.ndarray:
        """Run a block Gibbs chain from each row, and return the last v or its probabilities."""
        check_count("n_steps", n_steps)
        alpha, rng = self._rows(X) @ self.W_ + self.c_, self._noise(random_state)
        pairing.check_normalisable(self)
        v, _ = rbm.dream(
            alpha, k=n_steps, rng=rng, sample_last=not probabilities, **self._machine()
        )
        return v

    def free_energy(self, X: Any) -> np.ndarray:
        """F(v) for each row (B.4), so that P(v) = exp(−F(v)) / Z."""
        return in_chunks(lambda v: rbm.free_energy(dense(v), **self._machine()), self._rows(X))

    def log_partition(self) -> float:
        """The exact log Z. One layer must have at most 2²⁰ states, as 20 binary units do."""
        return rbm.log_partition(**self._machine())

    def estimate_log_partition(
        self, n_chains: int = 100, n_temperatures: int = 1000, random_state: Seed = None
    ) -> float:
        """log Z by annealed importance sampling, for any size. Short runs tend to fall low."""
        check_count("n_chains", n_chains)
        check_count("n_temperatures", n_temperatures)
        settings: Any = self._machine() | {"n_chains": n_chains, "n_temperatures": n_temperatures}
        pairing.check_normalisable(self)
        return rbm.annealed_log_partition(rng=self._noise(random_state), **settings)

    def log_likelihood(self, X: Any, log_partition: float | None = None) -> np.ndarray:
        """log P(v) for each row of states: exact, unless an estimate of log Z is given."""
        log_Z = self.log_partition() if log_partition is None else log_partition
        return -self.free_energy(X) - log_Z

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log P(v), for choosing settings. A large model's log Z is estimated, seeded."""
        check_is_fitted(self)
        n_bits = min(rbm.n_bits(self.unit_, len(self.c_)), rbm.n_bits(self.visible_, len(self.b_)))
        log_Z = None if n_bits <= SMALL_BITS else self.estimate_log_partition(random_state=0)
        return float(self.log_likelihood(X, log_Z).mean())

    def gradient(
        self, X: Any, k: int | None = None, random_state: Seed = None
    ) -> dict[str, np.ndarray]:
        """The gradient of the mean log P(v) (B.5), under the keys "W", "b" and "c".

        It is exact if k is None, which needs a small layer. Otherwise it is one CD-k estimate,
        the very one that `fit` climbs when its chains start at the data.
        """
        v = dense(self._rows(X))
        if k is None:
            return dict(zip("Wbc", rbm.exact_gradient(v, **self._machine()), strict=True))
        check_count("k", k)
        sample_last = pairing.holds_states(v, self.visible_)
        data, dreams, _ = self._contrast(v, None, k, sample_last, self._noise(random_state))
        return dict(zip("Wbc", rbm.cd_gradient(*data, *dreams), strict=True))

    def _contrast(
        self, v: np.ndarray, chains: Any, k: int, sample_last: bool, rng: np.random.Generator
    ) -> tuple[tuple[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray], Any]:
        """(v, h) for the data, the same for the dreams, and the α at which the chains stand."""
        if self.inference == "gaussian":
            h = h_dream = self._up(v)
            for _ in range(k):
                v_dream = self._down(*h_dream)
                h_dream = self._up(v_dream)
            return (v, h[0]), (v_dream, h_dream[0]), None
        machine = self._machine()
        alpha, mean = v @ machine["W"] + machine["c"], machine["unit"].mean
        start = alpha if chains is None else chains
        v_dream, chains = rbm.dream(start, k=k, rng=rng, sample_last=sample_last, **machine)
        return (v, mean(alpha)), (v_dream, mean(chains)), chains

    def _steps(
        self, X: Any, own: Gradient | None = None, warn: bool = False, phase: str = "training"
    ) -> Iterator[Progress]:
        defaults.check_settings(self, RBM)
        self.unit_, self.visible_ = pairing.checked_units(self)
        X, rng = self._training_rows(X), generator(self.random_state)
        schedule, momentum = defaults.rbm_schedule(self, X.shape[0])
        self.W_, self.b_, self.c_ = W, b, c = defaults.rbm_start(self, X, rng)
        ascent = Momentum([W, b, c], momentum, self.weight_decay)
        chains, sample_last = None, self.persistent or pairing.holds_states(X, self.visible_)
        gradient: Gradient = rbm.cd_gradient
        if own is not None:
            first = dense(X[: schedule.batch_size])
            seen, dreamt, _ = self._contrast(first, None, 1, True, generator(0))
            gradient = OwnGradient(own, "v, h, v_dream, h_dream", seen + dreamt, W=W, b=b, c=c)
        yield Progress(phase, 0, schedule.max_epochs)

        def learn(rows: np.ndarray, rate: float) -> float:
            nonlocal chains
            start = chains if self.persistent else None
            (v, h), dreams, chains = self._contrast(dense(X[rows]), start, self.k, sample_last, rng)
            grad_W, grad_b, grad_c = gradient(v, h, *dreams)
            if self.sparsity:
                grad_c = grad_c + SPARSITY_COST * (self.sparsity - h.mean(axis=0))
            error = (v - (self._down(h) if self.persistent else dreams[0])).ravel()
            ascent.step([grad_W, grad_b, grad_c], rate)
            return float(error @ error) / error.size

        run = ascent.parameters, learn, np.ones(X.shape[0]), schedule, rng, self.history_, phase
        yield from train(*run, advice=advice(own))
        pairing.check_normalisable(self, mend=True)
        if warn and schedule.max_epochs:
            diagnosis.if_features_are_dead(self._features, X, advice(own))

    def _machine(self) -> dict[str, Any]:
        """The arguments that every function of `formulas.rbm` takes."""
        if not hasattr(self, "W_"):
            check_is_fitted(self)
        return dict(W=self.W_, b=self.b_, c=self.c_, unit=self.unit_, visible=self.visible_)

    def _up(self, v: np.ndarray) -> tuple[np.ndarray, Any]:
        """The hidden means, and their variances if the inference uses them."""
        if self.inference == "gaussian" and self.unit_ == units.Bernoulli():
            return stack.gaussian(v, self.W_, self.c_), None
        if self.inference == "gaussian":
            return stack.propagate(v, v * (1 - v), self.W_, self.c_, self.unit_)
        machine = self._machine()
        return rbm.hidden_means(v, machine["W"], machine["c"], machine["unit"]), None

    def _down(self, h: np.ndarray, variance: Any = None) -> np.ndarray:
        if self.inference == "gaussian" and self.unit_ == units.Bernoulli():
            return stack.gaussian(h, self.W_.T, self.b_)
        if variance is not None:
            return stack.propagate(h, variance, self.W_.T, self.b_, self.visible_)[0]
        machine = self._machine()
        return rbm.visible_means(h, machine["W"], machine["b"], machine["visible"])

    def _features(self, X: Matrix) -> np.ndarray:
        return in_chunks(lambda v: self._up(dense(v))[0], X)

    @property
    def _n_features_out(self) -> int:
        return len(self.c_)

    def _check_range(self, name: str, X: Matrix) -> None:
        pairing.check_rows(name, X, self.visible_)
