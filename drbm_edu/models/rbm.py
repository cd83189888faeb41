"""The restricted Boltzmann machine, trained on data minus dreams (paper B, section II)."""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .. import formulas, units
from .._checks import Seed, as_parameters, check_count, generator
from ..formulas.jumps import Neighbour, jump
from ..formulas.layers import Signal, bits
from ..units.base import is_endless
from . import diagnosis, pairing, schedules, starts
from .base import Transformer, unchanged_on_error
from .jumping import Jumping, jumping_for
from .machines import RBMachine
from .momentum import Momentum
from .own_gradient import Gradient, OwnGradient, advice
from .rows import Matrix, Rows, dense, in_chunks
from .running_means import RunningMeans
from .settings import check_settings, check_sparsity, is_auto, is_on
from .training import Progress, Training

SPARSITY_COST = 3.0
# A layer of up to 2 to this power states is summed exactly in about the time of an estimate.
SMALL_BITS = 16
# Up to this many bits, the sum is so quick that it is done after every epoch.
TINY_BITS = 10
MOST_VALIDATIONS = 10
# Parallel tempering's ladders, and the parts of the mixture at their hot end.
N_RUNGS = 24
MOST_LADDER_STEPS = 2000
LADDER_PARTS = 32


class Phases(NamedTuple):
    """The positive phase, on the data, and the negative phase, on the dreams."""

    v: np.ndarray
    h: np.ndarray
    v_dream: np.ndarray
    h_dream: np.ndarray


@dataclass
class Chains:
    """The Markov chains that make the dreams."""

    k: int
    rng: np.random.Generator
    #: Whether a dream's last v is drawn, or left as probabilities.
    sample_last: bool = True
    is_persistent: bool = False
    jumping: Jumping = field(default_factory=Jumping)
    #: The hidden inputs at which the last dreams ended.
    alpha: np.ndarray | None = None


class Run(NamedTuple):
    """What one call of `fit` works with."""

    X: Matrix
    training: Training
    chains: Chains
    ascent: Momentum
    own_gradient: Gradient | None
    #: None unless the steps are centred.
    means: RunningMeans | None


@dataclass(eq=False, repr=False)
class RBM(Transformer):
    """Visible units v and hidden units h, with E(v, h) = −b·v − c·h − vᵀWh.

    `formulas.rbm.dream` runs the chains, and `formulas.rbm.cd_gradient` is data minus dreams
    (B.6). On states, such as bits, the chains are by default persistent and may jump, and the
    steps are centred. That gives a far better model of probability than `persistent=False`, which
    is the papers' plain CD-k.

    Parameters
    ----------
    n_hidden
        The number of hidden units.
    k
        The Gibbs steps in one update.
    persistent
        Whether the chains carry on from the last update (persistent CD) or start again at the
        data (CD-k). None makes them persistent if the rate is "auto" and X holds states. Grey
        pixels and scaled tables are probabilities, which have no likelihood: CD-k finds better
        features in them, and leaves its dreams as probabilities too.
    centre
        Step as if both layers were centred: `formulas.rbm.centred`. None does so if the rate is
        "auto" and the chains are persistent.
    jumps
        Let persistent chains jump between valleys: `formulas.jumps`. Without that, the valleys'
        shares of P can be far off. None does so if the rate is "auto" and the chains persist.
    unit
        The kind of hidden unit, as in `DRBM`. Its sum must converge for every α.
    visible
        `Bernoulli` for X in [0, 1], `Bipolar` for ±1, `Gaussian` for standardised X, or
        `Categorical(n)` for X that is one-hot in groups of n columns.
    learning_rate, batch_size, max_epochs, decay, random_state, verbose
        As in `DRBM`. For Bernoulli units "auto" is a rate of 0.1, or 0.05 under CD-k, and batches
        of 50. A small table gets smaller batches and more epochs.
    momentum, weight_decay
        Momentum rises from 0.5 to this value over the first few hundred updates. None means
        0.9, or 0.5 for persistent chains, which have to keep up with the weights.
    sparsity
        If given, the hidden biases are also pushed until this share of the Bernoulli units is
        on. With few units on at once, each learns a whole stroke.
    inference
        "conventional" samples the states. "gaussian" passes probabilities both ways by
        `formulas.layers.GaussianLayer`, without sampling. It needs Bernoulli visible units.

    Attributes
    ----------
    W_, b_, c_
        Shapes (visible, hidden), (visible,) and (hidden,).
    history_
        A dict for each epoch. Its loss is the mean squared error of a reconstruction, which shows
        progress but is not the likelihood. With `X_val`, val_log_likelihood is: exact up to 2¹⁶
        states, and estimated beyond. Past 2¹⁰ states, at most 10 epochs have it, the last included.
    """

    n_hidden: int = 100
    k: int = 1
    persistent: bool | None = None
    _: KW_ONLY
    unit: units.Unit | str = "bernoulli"
    visible: units.Unit | str = "bernoulli"
    learning_rate: float | str = "auto"
    batch_size: int | str = "auto"
    max_epochs: int | str = "auto"
    momentum: float | None = None
    weight_decay: float = 2e-4
    centre: bool | None = None
    jumps: bool | None = None
    decay: bool = True
    sparsity: float | None = None
    inference: str = "conventional"
    random_state: Seed = None
    verbose: bool = False

    # Training

    def fit(
        self,
        X: Rows,
        y: object = None,
        *,
        X_val: Rows | None = None,
        gradient: Gradient | None = None,
    ) -> Self:
        """Train from scratch. y is ignored. `X_val` adds its likelihood to `history_`.

        `gradient` is a function of your own, to take the place of `formulas.rbm.cd_gradient`.
        """
        with unchanged_on_error(self):
            run = self._prepare(X, X_val, gradient)
        training = run.training
        with training.guarded(progress_bar=self.verbose):
            while not training.is_over():
                for rows, rate in training.batches():
                    loss = self._step(dense(run.X[rows]), rate, run)
                    training.record(rows, loss)
                training.end_epoch()
        pairing.check_normalisable(self._machine(), mend=True)
        if training.epoch:
            diagnosis.if_features_are_dead(self._features, run.X, advice(gradient))
        return self

    def _step(self, v: np.ndarray, rate: float, run: Run) -> float:
        """Move the parameters uphill on one batch, and return its reconstruction error."""
        v, h, v_dream, h_dream = self._phases(v, run.chains)
        gradient = run.own_gradient or formulas.rbm.cd_gradient  # B.6
        slopes = formulas.rbm.Slopes(*gradient(v, h, v_dream, h_dream))
        if self.sparsity:
            slopes.c[:] += SPARSITY_COST * (self.sparsity - h.mean(axis=0))
        if run.means:
            v_mean, h_mean = run.means.before([v, h])
            slopes = formulas.rbm.centred(slopes, v_mean, h_mean)
        # A persistent dream has nothing to do with this batch, so it is no reconstruction of it.
        reconstruction = self._down(Signal(h)) if run.chains.is_persistent else v_dream
        error = (v - reconstruction).ravel()
        run.ascent.step(slopes, rate)
        return float(error @ error) / error.size

    def _phases(self, v: np.ndarray, chains: Chains) -> Phases:
        if self.inference == "gaussian":  # probabilities go up and down, and nothing is drawn
            h = h_dream = self._up(v)
            for _ in range(chains.k):
                v_dream = self._down(h_dream)
                h_dream = self._up(v_dream)
            return Phases(v, h.mean, v_dream, h_dream.mean)
        W, b, c, unit, visible = self._machine()
        alpha = v @ W + c
        start = chains.alpha if chains.is_persistent and chains.alpha is not None else alpha
        if chains.jumping.is_due():
            landing = jump(start, alpha, c, unit, [Neighbour(W, b, visible)], chains.rng)
            chains.jumping.record(landing.n_jumps)
            start = landing.neighbours[0] @ W + c
        v_dream, chains.alpha = formulas.rbm.dream(
            start, W, b, c, chains.k, chains.rng, unit, visible, chains.sample_last
        )
        return Phases(v, unit.mean(alpha), v_dream, unit.mean(chains.alpha))

    def fit_steps(
        self, X: Rows, *, X_val: Rows | None = None, gradient: Gradient | None = None
    ) -> Iterator[Progress]:
        """`fit`, as a generator of small steps. The model can be used between any two."""
        with unchanged_on_error(self):
            run = self._prepare(X, X_val, gradient)
        return self._in_steps(run)

    def _in_steps(self, run: Run) -> Iterator[Progress]:
        yield from run.training.in_steps(
            lambda rows, rate: self._step(dense(run.X[rows]), rate, run)
        )
        pairing.check_normalisable(self._machine(), mend=True)

    # Using a trained model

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
        model._check_units()
        model.visible_.mean(b)  # categories must divide the width
        model.W_, model.b_, model.c_ = W, b, c
        model.n_features_in_ = len(b)
        model.history_ = []
        pairing.check_normalisable(model._machine())
        return model

    def transform(self, X: Rows) -> np.ndarray:
        """The mean of h given each row (B.2). For Bernoulli units it is P(h_j = 1 | v)."""
        return self._features(self._rows(X))

    def reconstruct(self, X: Rows) -> np.ndarray:
        """The visible means after one pass up and one down, without sampling."""
        return in_chunks(lambda v: self._down(self._up(dense(v))), self._rows(X))

    def gibbs(
        self, X: Rows, n_steps: int = 1, random_state: Seed = None, *, probabilities: bool = False
    ) -> np.ndarray:
        """Run a block Gibbs chain from each row, and return the last v or its probabilities."""
        check_count("n_steps", n_steps)
        X = self._rows(X)
        W, b, c, unit, visible = self._distribution()
        rng = self._noise(random_state)
        v, _ = formulas.rbm.dream(
            X @ W + c, W, b, c, n_steps, rng, unit, visible, sample_last=not probabilities
        )
        return v

    def sample(
        self,
        n_samples: int = 1,
        random_state: Seed = None,
        *,
        n_temperatures: int = N_RUNGS,
        max_steps: int = MOST_LADDER_STEPS,
    ) -> np.ndarray:
        """Draws from P(v), fair across its modes, by parallel tempering.

        It warns if its chains have not mixed within `max_steps`.
        """
        check_count("n_samples", n_samples)
        check_count("n_temperatures", n_temperatures, least=3)
        check_count("max_steps", max_steps)
        machine = self._distribution()
        rng = self._noise(random_state)
        path = formulas.valleys.find_path(*machine, LADDER_PARTS, rng)
        v, have_mixed = formulas.tempering.draws(path, n_samples, n_temperatures, max_steps, rng)
        if not have_mixed:
            diagnosis.unmixed(max_steps)
        return v

    def complete(self, X: Rows, missing: ArrayLike, n_iterations: int = 50) -> np.ndarray:
        """X with its `missing` inputs filled in by mean field.

        X's values are not used where it is missing, and may be NaN there.
        """
        check_count("n_iterations", n_iterations, least=0)
        v, mask = self._rows_with_gaps(X, missing)
        W, b, c, unit, visible = self._distribution()
        pairing.check_gaps(v, mask, visible)
        return formulas.rbm.fill_in(v, mask, W, b, c, n_iterations, unit, visible)

    def free_energy(self, X: Rows) -> np.ndarray:
        """F(v) for each row (B.4), so that P(v) = exp(−F(v)) / Z."""
        X = self._rows(X)
        return in_chunks(lambda v: formulas.rbm.free_energy(dense(v), *self._machine()), X)

    def log_partition(self) -> float:
        """The exact log Z. One layer must have at most 2²⁰ states, as 20 binary units do."""
        return formulas.rbm.log_partition(*self._distribution())

    def estimate_log_partition(
        self, n_chains: int = 100, n_temperatures: int = 1000, random_state: Seed = None
    ) -> float:
        """log Z by annealed importance sampling, for any size. Short runs tend to fall low."""
        check_count("n_chains", n_chains)
        check_count("n_temperatures", n_temperatures)
        W, b, c, unit, visible = self._distribution()
        rng = self._noise(random_state)
        return formulas.annealing.annealed_log_partition(
            W, b, c, n_chains, n_temperatures, rng, unit, visible
        )

    def bracket_log_partition(
        self, n_chains: int = 100, n_temperatures: int = 1000, random_state: Seed = None
    ) -> tuple[float, float]:
        """Two estimates of log Z: AIS, which tends to fall low, and AIS run back from draws.

        The second tends to fall high. A wide gap calls for more temperatures. Both miss a valley
        that no chain finds, so compare several seeds for a large model.
        """
        check_count("n_chains", n_chains)
        check_count("n_temperatures", n_temperatures)
        machine = self._distribution()
        rng = self._noise(random_state)
        # All three share one path, or else each would measure only the valleys that it had found.
        n_parts = min(n_chains, formulas.annealing.MOST_PARTS)
        path = formulas.valleys.find_path(*machine, n_parts, rng)
        low = formulas.annealing.forwards(path, n_chains, n_temperatures, rng)
        v, have_mixed = formulas.tempering.draws(path, n_chains, N_RUNGS, MOST_LADDER_STEPS, rng)
        if not have_mixed:
            diagnosis.unmixed_bracket()
        return low, formulas.annealing.backwards(path, v, n_temperatures, rng)

    def log_likelihood(self, X: Rows, log_partition: float | None = None) -> np.ndarray:
        """log P(v) for each row of states: exact, unless an estimate of log Z is given."""
        free_energies = self.free_energy(X)
        log_Z = self.log_partition() if log_partition is None else log_partition
        return -free_energies - log_Z

    def score(self, X: Rows, y: object = None) -> float:
        """The mean log P(v), for choosing settings. A large model's log Z is estimated, seeded."""
        check_is_fitted(self)
        log_Z = self._log_partition_either_way(n_chains=100, n_temperatures=1000)
        return float(self.log_likelihood(X, log_Z).mean())

    def gradient(
        self, X: Rows, k: int | None = None, random_state: Seed = None
    ) -> dict[str, np.ndarray]:
        """The gradient of the mean log P(v) (B.5), under the keys "W", "b" and "c".

        It is exact if k is None, which needs a small layer. Otherwise it is one CD-k estimate,
        the very one that `fit` climbs when its chains start at the data.
        """
        v = dense(self._rows(X))
        if k is None:
            return formulas.rbm.exact_gradient(v, *self._machine())._asdict()
        check_count("k", k)
        sample_last = pairing.holds_states(v, self.visible_)
        chains = Chains(k, self._noise(random_state), sample_last)
        return formulas.rbm.cd_gradient(*self._phases(v, chains))._asdict()

    def _machine(self) -> RBMachine:
        return RBMachine(self.W_, self.b_, self.c_, self.unit_, self.visible_)

    def _distribution(self) -> RBMachine:
        """The machine, once it is known to be fitted and to have a Z."""
        check_is_fitted(self)
        pairing.check_normalisable(self._machine())
        return self._machine()

    def _log_partition_either_way(self, n_chains: int, n_temperatures: int) -> float:
        """Exact if that is quick, and otherwise estimated, with a fixed seed."""
        if self._n_bits() <= SMALL_BITS:
            return self.log_partition()
        return self.estimate_log_partition(n_chains, n_temperatures, random_state=0)

    def _n_bits(self) -> float:
        """log₂ of the number of states that an exact sum would list."""
        hidden = formulas.rbm.n_bits(self.unit_, len(self.c_))
        visible = formulas.rbm.n_bits(self.visible_, len(self.b_))
        return min(hidden, visible)

    def _up(self, v: np.ndarray) -> Signal:
        """The hidden means, and their variances if the inference uses them."""
        W, _, c, unit, _ = self._machine()
        if self.inference == "gaussian":
            return formulas.stack.make_layer(W, c, "gaussian", unit).forward(bits(v))
        return Signal(formulas.rbm.hidden_means(v, W, c, unit))

    def _down(self, h: Signal) -> np.ndarray:
        """The visible means."""
        W, b, _, _, visible = self._machine()
        if self.inference == "gaussian" and np.ndim(h.variance):
            return formulas.layers.GaussianLayer(W.T, b).forward(h).mean
        return formulas.rbm.visible_means(h.mean, W, b, visible)

    def _features(self, X: Matrix) -> np.ndarray:
        return in_chunks(lambda v: self._up(dense(v)).mean, X)

    @property
    def _n_features_out(self) -> int:
        return len(self.c_)

    def _dtype(self) -> np.dtype:
        return self.W_.dtype

    def _check_range(self, name: str, X: Matrix) -> None:
        pairing.check_rows(name, X, self.visible_)

    # Getting ready to train

    def _prepare(self, X: Rows, X_val: Rows | None = None, gradient: Gradient | None = None) -> Run:
        check_settings(self, RBM)
        check_sparsity(self.sparsity, self.unit)
        self._check_units()
        X = self._training_rows(X)
        rng = generator(self.random_state)
        W, b, c, _, _ = starts.rbm(X, self.n_hidden, self.unit_, self.visible_, rng)
        self.W_, self.b_, self.c_ = W, b, c

        is_automatic = is_auto(self.learning_rate)
        holds_states = pairing.holds_states(X, self.visible_)
        is_persistent = is_on(
            self.persistent, is_automatic and holds_states and self._can_persist()
        )
        is_centred = is_on(self.centre, is_automatic and is_persistent)
        jumping = jumping_for(self.jumps, is_automatic, is_persistent)
        schedule = self._schedule(X.shape[0], is_persistent, is_centred)
        # The valleys' shares of P follow the last few batches, unless those steps are tiny.
        schedule = schedule._replace(is_smooth=jumping.is_allowed)
        training = Training([W, b, c], np.ones(X.shape[0]), schedule, rng, self.history_)
        training.advice = advice(gradient)
        if X_val is not None:
            rows = self._rows(X_val, "X_val")
            training.validate = lambda: self._validation(rows, training)
        usual_momentum = 0.5 if is_persistent else 0.9
        momentum = usual_momentum if self.momentum is None else self.momentum
        ascent = Momentum([W, b, c], momentum, self.weight_decay)
        sample_last = is_persistent or holds_states
        chains = Chains(self.k, rng, sample_last, is_persistent, jumping)
        means = RunningMeans() if is_centred else None
        if gradient is not None:
            first = dense(X[: schedule.batch_size])
            trial = self._phases(first, Chains(1, generator(0)))
            gradient = OwnGradient(gradient, "v, h, v_dream, h_dream", trial, W=W, b=b, c=c)
        return Run(X, training, chains, ascent, gradient, means)

    def _validation(self, X_val: Matrix, training: Training) -> dict[str, float]:
        """The likelihood after the epoch that is ending, if it is that epoch's turn."""
        epochs_left = training.max_epochs - training.epoch - 1
        spacing = math.ceil(training.max_epochs / MOST_VALIDATIONS)
        is_due = self._n_bits() <= TINY_BITS or epochs_left % spacing == 0
        has_a_Z = pairing.stretch(self._machine()) < 1
        if not (is_due and has_a_Z):
            return {}
        log_Z = self._log_partition_either_way(n_chains=50, n_temperatures=300)
        energies = in_chunks(lambda v: formulas.rbm.free_energy(dense(v), *self._machine()), X_val)
        return {"val_log_likelihood": float(-energies.mean() - log_Z)}

    def _can_persist(self) -> bool:
        """The chains must sample, and must not be free to run off, as two endless layers are."""
        is_bounded = not (is_endless(self.unit_) and is_endless(self.visible_))
        return self.inference == "conventional" and is_bounded

    def _check_units(self) -> None:
        self.unit_, self.visible_ = pairing.checked_units(
            self.unit, self.visible, self.inference, self.persistent
        )

    def _schedule(self, n_rows: int, is_persistent: bool, is_centred: bool) -> schedules.Schedule:
        rate = self.learning_rate
        if is_auto(rate):
            rate = schedules.rbm_rate(self.unit_, self.visible_, is_persistent)
        batch_size = schedules.rbm_batch_size(self.batch_size, n_rows)
        effort = schedules.CENTRED_RBM if is_centred else schedules.PLAIN_RBM
        max_epochs = effort.epochs_for(self.max_epochs, n_rows, batch_size)
        return schedules.Schedule(float(rate), batch_size, max_epochs, self.decay)
