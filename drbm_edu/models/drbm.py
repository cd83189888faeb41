"""The Discriminative RBM, for any set of hidden states (paper A)."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.exceptions import NotFittedError
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted

from .. import formulas, units
from .._checks import Seed, as_parameters, check_count, check_probabilities, generator
from ..units.base import Capped, has_cap
from ..units.verification import verified
from . import diagnosis, fast_drbm, schedules, starts
from .base import Classifier, ClassWeight, log_chances, log_loss, unchanged_on_error
from .centring import Centring
from .hybrid import GenerativeTerm, sum_out
from .jumping import jumping_for
from .machines import DRBMachine
from .own_gradient import Gradient, OwnGradient, advice
from .rows import Matrix, Rows, by_content, by_weight, chunks, dense, dropped_out, in_chunks, values
from .settings import check_settings, check_sparsity, is_auto, is_on
from .training import LAST_STALL, Progress, Training

ADVICE = 'Raise max_epochs, or try learning_rate="auto" or a rate ten times higher or lower.'
HYBRID = "Set generative_weight above 0, as in DRBM(200, generative_weight=1)"


class Run(NamedTuple):
    """What one call of `fit` works with."""

    #: The inputs, a row for each case.
    X: Matrix
    #: Each row's class, as its position in `classes_`.
    y: np.ndarray
    #: The parameters that the steps change, in place, and the hidden unit.
    machine: DRBMachine
    #: Deals out the batches, and knows when to stop.
    training: Training
    #: Your function in the place of `formulas.drbm.gradient`, if you gave one.
    own_gradient: Gradient | None
    #: Whether the steps are left to `fast_drbm`, which is faster code for the same formula.
    is_fast: bool
    #: The inputs' means and sizes, unless the steps are to be paper A's plain ones.
    centring: Centring | None
    #: In hybrid training (lesson 10), the part that learns to model the inputs.
    generative_term: GenerativeTerm | None


@dataclass(eq=False, repr=False)
class DRBM(Classifier):
    """A restricted Boltzmann machine trained on the exact gradient of log P(y|x).

    With α_yj = x·W_j + U_yj + c_j, P(y|x) is the softmax over y of d_y + Σ_j A(α_yj). That is
    A.15, `formulas.drbm.conditional`. Its gradient, A.11, is `formulas.drbm.gradient`.

    Parameters
    ----------
    n_hidden
        The number of hidden units.
    unit
        A unit from `drbm_edu.units`, its name, or your own. If its sum diverges for some α, as
        `RectifiedLinear`'s does, c starts at `unit.start` and α is held at `unit.cap`.
    learning_rate
        Multiplies the mean gradient of a batch. "auto" suits it to the unit's steepness and the
        number of hidden units, and stores it in `learning_rate_`.
    centre
        Start and step as if the inputs and the hidden states were centred, and every input of a
        standard size: `formulas.drbm.centred`. None does so if the rate is "auto".
    batch_size, max_epochs
        The rows in one update, and the most passes over the data. "auto" is 50 epochs, and more
        on a small table or if nothing has been learned by half way.
    warm_up_epochs
        Spend this many epochs on batches of one, at the same rate for each row. The first steps
        of many steep units overshoot badly when a whole batch of them is added up.
    dropout
        The chance that an input is hidden in one training step.
    generative_weight
        The weight of log P(x, y) in hybrid training. Above 0, inputs must lie in [0, 1], and the
        model can draw, and can predict for rows with NaN, whose gaps it sums out.
        With `RectifiedLinear`, keep it near 0.01 or less: more drives the units to their cap.
    persistent
        For hybrid training: let the dreams run on from step to step, which `generate` needs to
        draw well. None does so if the rate is "auto".
    jumps
        For hybrid training: let persistent chains jump between valleys, as in `RBM`.
    sparsity
        For hybrid training: the share of Bernoulli hidden units that should be on.
    class_weight
        "balanced", or a dict of weights by label. It multiplies `fit`'s `sample_weight`. A row of
        weight 2 is met twice in each epoch. Early stopping weighs the classes too.
    decay
        Lower the rate along a straight line towards 0 at `max_epochs`. None does so unless
        early stopping is in charge of the rate.
    patience, max_stalls
        With validation data: `patience` epochs without gain are a stall. Training then goes back
        to the best parameters, and scales the rate by 1/2, then 1/3, … It stops at `max_stalls`.
        A patience of None turns this off.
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
        A dict for each epoch: phase, epoch, learning_rate and loss and, with validation data,
        val_error and stalls.
    """

    n_hidden: int = 100
    unit: units.Unit | str = "bernoulli"
    _: KW_ONLY
    learning_rate: float | str = "auto"
    batch_size: int = 10
    max_epochs: int | str = "auto"
    warm_up_epochs: int = 0
    dropout: float = 0.0
    generative_weight: float = 0.0
    persistent: bool | None = None
    jumps: bool | None = None
    sparsity: float | None = None
    class_weight: ClassWeight = None
    centre: bool | None = None
    decay: bool | None = None
    patience: int | None = 10
    max_stalls: int = LAST_STALL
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
        start: "DRBM | None" = None,
        gradient: Gradient | None = None,
    ) -> Self:
        """Train from scratch, or from a copy of the parameters of the DRBM `start`.

        Validation data turns on early stopping. Hybrid training also learns from `X_unlabelled`.
        `gradient` is a function of your own, to take the place of `formulas.drbm.gradient`.
        """
        # Check the data and the settings, and draw the starting weights. If anything is refused,
        # a model that was trained before stays as it was.
        with unchanged_on_error(self):
            run = self._prepare(X, y, X_val, y_val, X_unlabelled, sample_weight, start, gradient)
        training = run.training
        # If you interrupt this loop, the model keeps the weights of its last whole epoch.
        with training.guarded(progress_bar=self.verbose):
            while not training.is_over():  # each time round is one epoch
                for rows, rate in training.batches():  # shuffled row numbers, and the epoch's rate
                    loss = self._step(run.X[rows], run.y[rows], rate, run)
                    training.record(rows, loss)  # adds to the epoch's mean loss
                training.end_epoch()  # validates, and adds a row to history_
        # Warn if the trained model does no better than a guess.
        likely_causes = ADVICE + advice(gradient)
        diagnosis.if_at_chance(self._error_rate, run.X, run.y, training, likely_causes)
        return self

    def _step(self, X: Matrix, y: np.ndarray, rate: float, run: Run) -> float:
        """Move the parameters uphill on one batch, and return its mean loss, −log P(y|x)."""
        if run.generative_term:  # only in hybrid training, which climbs log P(x, y) as well
            run.generative_term.step(dense(X), y, self.generative_weight * rate)
        if self.dropout:  # hide some inputs at random, so that the model leans on no single one
            X = dropped_out(X, self.dropout, run.training.rng)
        if run.is_fast:  # faster code for the very step that the lines below take
            return fast_drbm.step(X, y, run.machine, rate, run.centring)

        X = dense(X)  # a sparse matrix becomes an ordinary array
        W, U, _, c, d, unit = run.machine  # _ is the input bias b, which cancels in A.15
        loss = log_loss(formulas.drbm.class_scores(X, W, U, c, d, unit), y)
        gradient = run.own_gradient or formulas.drbm.gradient  # A.11
        slopes = gradient(X, y, W, U, c, d, unit)
        if run.centring:  # only at the "auto" rate: a rate that you give takes plain steps
            # Step as if each input had its mean (centre) taken off and were stretched to a standard
            # size (gain), and as if each hidden unit had its mean at α = 0 (rest) taken off.
            centring = run.centring
            slopes = formulas.drbm.centred(slopes, centring.centre, centring.gain, centring.rest)
            rate = centring.shortened(rate, slopes.U)  # U feeds α directly, so it must not leap
        grad_W, grad_U, grad_c, grad_d = slopes
        W += rate * grad_W
        U += rate * grad_U
        c += rate * grad_c
        d += rate * grad_d
        return loss

    def fit_steps(
        self,
        X: Rows,
        y: ArrayLike,
        X_val: Rows | None = None,
        y_val: ArrayLike | None = None,
        X_unlabelled: Rows | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        start: "DRBM | None" = None,
        gradient: Gradient | None = None,
    ) -> Iterator[Progress]:
        """`fit`, as a generator of small steps. The model can predict between any two."""
        with unchanged_on_error(self):
            run = self._prepare(X, y, X_val, y_val, X_unlabelled, sample_weight, start, gradient)
        return run.training.in_steps(
            lambda rows, rate: self._step(run.X[rows], run.y[rows], rate, run)
        )

    # Using a trained model

    @classmethod
    def from_parameters(
        cls,
        W: ArrayLike,
        U: ArrayLike,
        c: ArrayLike,
        d: ArrayLike,
        unit: units.Unit | str = "bernoulli",
        *,
        b: ArrayLike | None = None,
    ) -> Self:
        """A model that is ready to predict the classes 0 to len(d) − 1. With b, it can draw too."""
        W, U, c, d = as_parameters(
            W=(W, "inputs hidden"), U=(U, "classes hidden"), c=(c, "hidden"), d=(d, "classes")
        )
        model = cls(len(c), unit, generative_weight=0.0 if b is None else 1.0)
        b = np.zeros(len(W)) if b is None else b
        _, b = as_parameters(W=(W, "inputs hidden"), b=(b, "inputs"))
        model.classes_ = np.arange(len(d))
        model.n_features_in_ = len(W)
        model.history_ = []
        model._adopt(DRBMachine(W, U, b, c, d, units.get(unit)), W.dtype)
        return model

    def generate(
        self, label: object, n_samples: int = 1, random_state: Seed = None, *, n_steps: int = 200
    ) -> np.ndarray:
        """Rows of 0s and 1s drawn from P(x|y), each by `n_steps` of Gibbs sampling."""
        machine = self._joint("generate")
        check_count("n_samples", n_samples)
        check_count("n_steps", n_steps)
        classes = self.classes_.tolist()
        if np.asarray(label, object).ndim or label not in classes:
            raise ValueError(f"The label must be one of the classes {classes}, not {label!r}.")
        rng = self._noise(random_state)
        return formulas.drbm.generate(classes.index(label), n_samples, *machine, n_steps, rng)

    @property
    def score_samples(self) -> Callable[[Rows], np.ndarray]:
        """`score_samples(X)` is log P(x) up to a constant. It is low for rows unlike the data."""
        # A property, since scikit-learn calls this method on any model that seems to have it.
        machine = self._joint("score_samples")

        def score_samples(X: Rows) -> np.ndarray:
            X = self._as_in_training(X, is_finite="allow-nan")
            if np.isnan(values(X)).any():
                return self._with_gaps(X, lambda scores: logsumexp(scores, axis=1))
            check_probabilities("X", X)
            return in_chunks(lambda x: formulas.drbm.log_marginal(x, *machine), X, self.U_.size)

        return score_samples

    def complete(self, X: Rows, missing: ArrayLike) -> np.ndarray:
        """X with its `missing` inputs filled in by a hybrid model, over all the classes.

        X's values are not used where it is missing, and may be NaN there.
        """
        machine = self._joint("complete")
        X, missing = self._rows_with_gaps(X, missing)
        check_probabilities("X", X)
        for rows in chunks(len(X), self._numbers_per_row()):  # X is a copy by now
            X[rows] = sum_out(X[rows], missing[rows], machine).filled
        return X

    def votes(self, X: Rows) -> np.ndarray:
        """A(α), of shape (rows, classes, hidden). Their sum, plus `d_`, is a class's score.

        Only differences between classes matter: they split the log-odds among the hidden units.
        """
        X = self._rows(X)
        W, U, _, c, _, unit = self._machine()
        return in_chunks(lambda x: formulas.drbm.votes(x, W, U, c, unit), X, U.size)

    def hidden_means(self, X: Rows) -> np.ndarray:
        """Each hidden unit's mean state given x, averaged over P(y|x). Shape (rows, hidden)."""
        X = self._rows(X)

        def of_chunk(x: Matrix) -> np.ndarray:
            chances = np.exp(log_chances(self._scores, x))
            alpha = formulas.drbm.alphas(x, self.W_, self.U_, self.c_)
            given_each_class = self.unit_.mean(self.unit_.cap(alpha))
            return np.einsum("ry,ryj->rj", chances, given_each_class)

        return in_chunks(of_chunk, X, self.U_.size)

    def gradient(self, X: Rows, y: ArrayLike) -> dict[str, np.ndarray]:
        """The gradient of the mean log P(y|x), under the keys "W", "U", "c" and "d"."""
        X, y = self._known_rows(X, y)
        W, U, _, c, d, unit = self._machine()
        total = formulas.drbm.Slopes(*map(np.zeros_like, (W, U, c, d)))
        for rows in chunks(len(y), U.size):
            share = len(y[rows]) / len(y)
            slopes = formulas.drbm.gradient(X[rows], y[rows], W, U, c, d, unit)
            for so_far, slope in zip(total, slopes, strict=True):
                so_far += share * slope
        return total._asdict()

    def _machine(self) -> DRBMachine:
        unit = Capped(self.unit_) if has_cap(self.unit_) else self.unit_
        return DRBMachine(self.W_, self.U_, self.b_, self.c_, self.d_, unit)

    def _joint(self, call: str) -> DRBMachine:
        """The machine, if it has learned P(x, y)."""
        check_is_fitted(self)
        if not self.is_hybrid_:
            raise NotFittedError(f"{call} needs a model of the inputs. {HYBRID}, and fit again.")
        return self._machine()

    def _scores(self, X: Matrix) -> np.ndarray:
        return fast_drbm.class_scores(X, self._machine())

    def _scores_of_new_rows(self, X: Rows) -> np.ndarray:
        X = self._as_in_training(X, is_finite="allow-nan")
        if np.isnan(values(X)).any():
            return self._with_gaps(X, lambda scores: scores)
        self._check_range("X", X)
        return in_chunks(self._scores, X)

    def _with_gaps(self, X: Matrix, finish: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """log P(the inputs that are seen, y) + log Z, as `finish` leaves each chunk of it."""
        if not self.is_hybrid_:
            raise ValueError(
                "X contains NaN, and only a model of the inputs can sum missing ones out. "
                f"{HYBRID}, and fit again. Or fill the gaps first, as SimpleImputer does."
            )
        ends = [end.reduce(values(X), axis=None, initial=0) for end in (np.fmin, np.fmax)]
        check_probabilities("X", np.array(ends))  # fmin and fmax pass over NaN

        def of_chunk(rows: Matrix) -> np.ndarray:
            rows = dense(rows)
            missing = np.isnan(rows)
            return finish(sum_out(np.where(missing, 0, rows), missing, self._machine()).scores)

        return in_chunks(of_chunk, X, self._numbers_per_row())

    def _numbers_per_row(self) -> int:
        """The widest array that `sum_out` needs for one row."""
        return max(*self.W_.shape, len(self.d_))

    def _dtype(self) -> np.dtype:
        return self.W_.dtype

    def _check_range(self, name: str, X: Matrix) -> None:
        if self.generative_weight:
            super()._check_range(name, X)

    # Getting ready to train

    def _prepare(
        self,
        X: Rows,
        y: ArrayLike,
        X_val: Rows | None,
        y_val: ArrayLike | None,
        X_unlabelled: Rows | None,
        sample_weight: ArrayLike | None,
        start: "DRBM | None",
        gradient: Gradient | None,
    ) -> Run:
        unit = self._checked_unit(has_unlabelled=X_unlabelled is not None)
        rng = generator(self.random_state)
        start = copy(start)  # it may be this very model, whose classes and history are now reset
        X, y = self._labelled_rows(X, y)
        weights, per_class = self._weights(y, sample_weight)
        is_automatic = is_auto(self.learning_rate)
        is_centred = is_on(self.centre, is_automatic)
        # Centring measures a sample of the rows, which must not depend on the order they came in.
        order = by_content(X, y) if is_centred else np.arange(len(y))
        epoch_rows = order[by_weight(weights[order])]
        centring = Centring.measure(X, epoch_rows, unit) if is_centred else None
        self._adopt(self._first_machine(unit, centring, start, rng), X.dtype)
        machine = self._machine()
        W, U, b, c, d, unit = machine

        validate = self._validator(X, X_val, y_val, per_class)
        schedule = self._schedule(X, y[epoch_rows], centring, validates=validate is not None)
        self.learning_rate_ = schedule.learning_rate
        training = Training([W, U, b, c, d], weights, schedule, rng, self.history_, order=order)
        training.advice = f" The hidden unit is {self.unit_}.{advice(gradient)}"
        training.validate = validate
        if centring:
            training.standardised = lambda: [*centring.standardised(W, c), U, b, d]

        generative_term = None
        if self.generative_weight:
            is_persistent = is_on(self.persistent, is_automatic)
            # Past its cap a unit has no P(h), which Hastings's rule needs.
            usually_jumps = is_automatic and not has_cap(self.unit_)
            generative_term = GenerativeTerm(
                machine,
                is_persistent=is_persistent,
                jumping=jumping_for(self.jumps, usually_jumps, is_persistent),
                sparsity=self.sparsity,
                centring=centring,
                unlabelled=None
                if X_unlabelled is None
                else self._rows(X_unlabelled, "X_unlabelled"),
                n_labelled=len(epoch_rows),
                rng=rng,
            )
        if gradient is not None:
            first = slice(schedule.batch_size)
            trial = (dense(X[first]), y[first], W, U, c, d, unit)
            gradient = OwnGradient(gradient, "X, y, W, U, c, d, unit", trial, W=W, U=U, c=c, d=d)
        # A unit that you wrote trains by the formula, so that an error in it is easy to trace.
        is_fast = gradient is None and type(self.unit_).__module__.startswith("drbm_edu.")
        return Run(X, y, machine, training, gradient, is_fast, centring, generative_term)

    def _checked_unit(self, has_unlabelled: bool) -> units.Unit:
        """The unit, once the settings are known to suit it and each other."""
        check_settings(self, DRBM)
        check_sparsity(self.sparsity, self.unit)
        for_hybrids = {
            "persistent": self.persistent,
            "jumps": self.jumps,
            "sparsity": self.sparsity,
            "X_unlabelled": has_unlabelled,
        }
        for name, is_set in for_hybrids.items():
            if is_set and not self.generative_weight:
                raise ValueError(f"{name} acts only on the generative term. {HYBRID}.")
        return verified(units.get(self.unit), samples=bool(self.generative_weight))

    def _schedule(
        self, X: Matrix, y: np.ndarray, centring: Centring | None, validates: bool
    ) -> schedules.Schedule:
        """The settings, with every "auto" worked out. y holds the labels of one epoch."""
        rate = self.learning_rate
        if is_auto(rate):
            rate = schedules.drbm_rate(self.unit_, self.n_hidden, self.generative_weight)
            if not centring:  # plain steps grow with the rows, and start from larger ones
                row_size = row_norms(X, squared=True).mean()
                rate = schedules.two_digits(rate / max(2, row_size / 50))
        effort = schedules.PLAIN_DRBM
        if centring:
            effort = schedules.CAPPED_DRBM if has_cap(self.unit_) else schedules.CENTRED_DRBM
        return schedules.Schedule(
            learning_rate=float(rate),
            batch_size=self.batch_size,
            max_epochs=effort.epochs_for(self.max_epochs, len(y), self.batch_size),
            decay=is_on(self.decay, not (validates and self.patience)),
            patience=self.patience if validates else None,
            max_stalls=self.max_stalls,
            warm_up_epochs=self.warm_up_epochs,
            plateau=schedules.plateau(y) if is_auto(self.max_epochs) else np.inf,
        )

    def _first_machine(
        self,
        unit: units.Unit,
        centring: Centring | None,
        start: "DRBM | None",
        rng: np.random.Generator,
    ) -> DRBMachine:
        n_classes = len(self.classes_)
        machine = starts.plain_drbm(self.n_features_in_, n_classes, self.n_hidden, unit, rng)
        if centring:
            machine = starts.centred_drbm(machine, centring, bool(self.generative_weight), rng)
        if start is None:
            return machine
        if not isinstance(start, DRBM):
            raise ValueError(f"start must be a fitted DRBM, not {type(start).__name__}.")
        check_is_fitted(start)
        if (start.W_.shape, start.U_.shape) != (machine.W.shape, machine.U.shape):
            raise ValueError(
                f"start has W of shape {start.W_.shape} and U of shape {start.U_.shape}, but these "
                f"data and n_hidden={self.n_hidden} need {machine.W.shape} and {machine.U.shape}."
            )
        its_classes = start.classes_.tolist()
        if start.history_ and its_classes != self.classes_.tolist():
            raise ValueError(f"start learned other classes than y has: {its_classes}.")
        return start._machine()._replace(unit=unit)

    def _adopt(self, machine: DRBMachine, dtype: np.dtype) -> None:
        """Take copies of the machine's parameters."""
        self.W_ = machine.W.astype(dtype)
        self.U_ = machine.U.astype(dtype)
        self.b_ = machine.b.astype(dtype)
        self.c_ = machine.c.astype(dtype)
        self.d_ = machine.d.astype(dtype)
        self.unit_ = machine.unit
        self.is_hybrid_ = bool(self.generative_weight)
