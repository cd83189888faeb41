"""The sets of states that a hidden unit can take.

A unit with states s_k and weights w_k has the log-partition A(α) = log Σ_k w_k exp(s_k α).
Its derivative A′(α) is the mean state, which is the unit's activation function.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import special
from scipy.special import erfcx, expit, log_ndtr, logit, logsumexp, ndtr, ndtri_exp, softmax

from .._checks import as_floats, check_choice, check_count, check_finite
from .base import Derivatives, Inputs, Noise, Unit

_LOG_ROOT_2PI = float(np.log(2 * np.pi) / 2)
# Up to this many bins, a sum over them is quicker than its closed form.
_FEW_BINS = 8


@dataclass(frozen=True)
class Bernoulli(Unit):
    """States {0, 1} (A.16). The activation is the sigmoid."""

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        # log(1 + e^α), with the larger of the two terms taken out so that nothing overflows.
        return np.maximum(alpha, 0) + np.log1p(np.exp(-np.abs(alpha)))

    def mean(self, alpha: Inputs) -> np.ndarray:
        return 1 / (1 + np.exp(-alpha))

    def derivatives(self, alpha: Inputs) -> Derivatives:
        on = 1 / (1 + np.exp(-alpha))
        off = 1 / (1 + np.exp(alpha))  # 1 − on would lose digits
        return on, on * off, on * off * (off - on)

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        return random_state.random(alpha.shape, dtype=alpha.dtype) < 1 / (1 + np.exp(-alpha))

    def finite_states(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array([0.0, 1.0]), np.ones(2)


#: The unit that a formula takes unless it is given another.
BITS = Bernoulli()


@dataclass(frozen=True)
class Bipolar(Unit):
    """States {−1, +1} (A.17). The activation is tanh."""

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        # log(e^−α + e^α), with the larger of the two terms taken out.
        size = np.abs(alpha)
        return size + np.log1p(np.exp(-2 * size))

    def mean(self, alpha: Inputs) -> np.ndarray:
        return np.tanh(alpha)

    def derivatives(self, alpha: Inputs) -> Derivatives:
        mean = np.tanh(alpha)
        variance = 1 / np.cosh(alpha) ** 2
        return mean, variance, -2 * mean * variance

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        is_up = random_state.random(alpha.shape) < 1 / (1 + np.exp(-2 * alpha))
        return 2 * is_up.astype(alpha.dtype) - 1

    def finite_states(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array([-1.0, 1.0]), np.ones(2)


@dataclass(frozen=True)
class Binomial(Unit):
    """States 0 to n_bins − 1, each with weight 1 (A.18, where N = n_bins − 1).

    The name is the paper's; the distribution is a truncated geometric one. Each formula is
    worked out at −|α|, where nothing overflows, and then mirrored.
    """

    n_bins: int

    def __post_init__(self) -> None:
        check_count("n_bins", self.n_bins, least=2)

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        n = self.n_bins
        t = np.abs(alpha)
        ratio = np.where(t == 0, n, np.expm1(-n * t) / np.expm1(-t))
        return np.log(ratio) + (n - 1) * np.maximum(alpha, 0)

    def mean(self, alpha: Inputs) -> np.ndarray:
        n = float(self.n_bins)
        t = np.abs(alpha, dtype=np.float64)
        # The two fractions cancel near 0, so the Taylor series stands in there.
        series = (n - 1) / 2 - (n**2 - 1) * t / 12 + (n**4 - 1) * t * t * t / 720
        below = np.where(n * t < 0.01, series, 1 / np.expm1(t) - n / np.expm1(n * t))
        return np.where(alpha > 0, n - 1 - below, below)

    def derivatives(self, alpha: Inputs) -> Derivatives:
        at_minus = self._term_by_term if self.n_bins <= _FEW_BINS else self._in_closed_form
        below, variance, third = at_minus(np.abs(alpha))
        side = np.sign(alpha)
        return (self.n_bins - 1) / 2 * (1 + side) - side * below, variance, -side * third

    def _term_by_term(self, size: np.ndarray) -> Derivatives:
        """A′, A″ and A‴ at −size, from the mean, the mean square and the mean cube of the state."""
        ratio = np.exp(-size).ravel()
        terms = np.ones((self.n_bins, len(ratio)), ratio.dtype)
        for state in range(1, self.n_bins):
            terms[state] = terms[state - 1] * ratio
        powers = np.vander(np.arange(self.n_bins), 4, increasing=True).astype(ratio.dtype)
        sums = (powers.T @ terms).reshape(4, *size.shape)
        mean, square, cube = sums[1:] / sums[0]
        variance = square - mean**2
        return mean, variance, cube - mean * (square + 2 * variance)

    def _in_closed_form(self, size: np.ndarray) -> Derivatives:
        """The same, for any number of bins at one cost."""
        # A is a Rectified Linear unit's A at α, less the same at nα. The two cancel near 0, so t
        # stops short of 0, and the mean goes the rest of the way along its tangent.
        n = float(self.n_bins)
        t = np.maximum(size, 1e-3 / n, dtype=np.float64)
        one = 1 / np.expm1(t)
        far = n / np.expm1(n * t)
        slope_one = one * (1 + one)
        slope_far = far * (n + far)
        variance = slope_one - slope_far
        mean = one - far + variance * (t - size)
        return mean, variance, slope_one * (1 + 2 * one) - slope_far * (n + 2 * far)

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        n = self.n_bins
        t = np.abs(alpha, dtype=np.float64)
        u = random_state.random(alpha.shape)
        quantile = np.where(t == 0, u * n, -np.log1p(u * np.expm1(-n * t)) / t)
        below = np.minimum(np.floor(quantile), n - 1)
        return np.where(alpha > 0, n - 1 - below, below)

    def finite_states(self) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(self.n_bins, dtype=float), np.ones(self.n_bins)


@dataclass(frozen=True)
class RectifiedLinear(Unit):
    """States 0, 1, 2, … (A.21). The sum exists only for α < 0."""

    domain = (-np.inf, 0.0)

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        return -np.log(-np.expm1(alpha))

    def mean(self, alpha: Inputs) -> np.ndarray:
        return 1 / np.expm1(-alpha)

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        return np.floor(random_state.exponential(size=alpha.shape) / -alpha)


@dataclass(frozen=True)
class RateCoded(Unit):
    """How many of N = n_copies identical Bernoulli units are on: the true binomial."""

    n_copies: int

    def __post_init__(self) -> None:
        check_count("n_copies", self.n_copies)

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        return self.n_copies * BITS.log_partition(alpha)

    def mean(self, alpha: Inputs) -> np.ndarray:
        return self.n_copies * BITS.mean(alpha)

    def derivatives(self, alpha: Inputs) -> Derivatives:
        return self.n_copies * np.asarray(BITS.derivatives(alpha))

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        return np.asarray(random_state.binomial(self.n_copies, expit(alpha)))

    def finite_states(self) -> tuple[np.ndarray, np.ndarray]:
        counts = np.arange(self.n_copies + 1, dtype=float)
        return counts, special.binom(self.n_copies, counts)

    def log_states(self) -> tuple[np.ndarray, np.ndarray]:
        n = self.n_copies
        counts = np.arange(n + 1, dtype=float)
        return counts, -np.log(n + 1) - special.betaln(counts + 1, n - counts + 1)


@dataclass(frozen=True)
class TruncatedGaussian(Unit):
    """Every h ≥ 0, with weight exp(−h²/2). The activation is a smooth ReLU."""

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        # Past 9 the half of the bell that is cut off is below rounding error.
        return np.where(alpha > 9, alpha**2 / 2 + _LOG_ROOT_2PI, np.log(self._integral(alpha)))

    def mean(self, alpha: Inputs) -> np.ndarray:
        return alpha + 1 / self._integral(alpha)

    def derivatives(self, alpha: Inputs) -> Derivatives:
        alpha = alpha.astype(np.float64)
        pull = 1 / self._integral(alpha)
        mean = alpha + pull
        # Far below 0 the difference cancels, so the start of its series stands in.
        variance = np.where(alpha < -300, 1 / (alpha**2 + 6), 1 - pull * mean)
        return mean, variance, pull * (mean**2 - variance)

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        log_tail = log_ndtr(alpha.astype(np.float64)) - random_state.exponential(size=alpha.shape)
        return np.maximum(alpha - ndtri_exp(log_tail), 0)

    @staticmethod
    def _integral(alpha: np.ndarray) -> np.ndarray:
        """∫ exp(αh − h²/2) dh over h ≥ 0, which is √(2π) exp(α²/2) Φ(α)."""
        alpha = np.asarray(alpha, np.float64)
        integral = np.asarray(np.exp(alpha**2 / 2 + _LOG_ROOT_2PI) * ndtr(alpha))
        # Far below 0 that is a huge number times a tiny one. erfcx keeps the digits, but is slower.
        is_far = alpha < -5
        integral[is_far] = np.sqrt(np.pi / 2) * erfcx(alpha[is_far] / -np.sqrt(2))
        return integral


@dataclass(frozen=True)
class Gaussian(Unit):
    """Every real h, with weight exp(−h²/2). It makes the DRBM a linear classifier."""

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        return alpha**2 / 2 + _LOG_ROOT_2PI

    def mean(self, alpha: Inputs) -> np.ndarray:
        return alpha.copy()

    def derivatives(self, alpha: Inputs) -> Derivatives:
        return alpha, np.ones_like(alpha), np.zeros_like(alpha)

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        return alpha + random_state.standard_normal(alpha.shape)


@dataclass(frozen=True, init=False)
class States(Unit):
    """Any finite set of states, summed term by term. The weights are 1 unless given."""

    values: tuple[float, ...]
    weights: tuple[float, ...]

    def __init__(self, values: Sequence[float], weights: Sequence[float] | None = None) -> None:
        try:
            s = np.array(list(values), dtype=float)
            w = np.ones_like(s) if weights is None else np.array(list(weights), dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError("States takes lists of numbers, as in States([-1, 0, 1]).") from error
        check_finite("values", s)
        check_finite("weights", w)
        if s.ndim != 1 or len(set(s)) < 2:
            raise ValueError(f"A unit needs a list of two or more different states, not {values}.")
        if w.shape != s.shape or (w <= 0).any():
            raise ValueError(f"Give one positive weight for each of the {len(s)} states, or none.")
        object.__setattr__(self, "values", tuple(s.tolist()))
        object.__setattr__(self, "weights", tuple(w.tolist()))

    def probabilities(self, alpha: ArrayLike) -> np.ndarray:
        """The probability of each state, along a new last axis."""
        alpha = as_floats(alpha)
        terms, _ = self._terms(alpha)
        return np.moveaxis(terms / terms.sum(axis=0), 0, -1).astype(alpha.dtype)

    def _terms(self, alpha: np.ndarray, dtype: DTypeLike = float) -> tuple[np.ndarray, np.ndarray]:
        """Each w_k exp(s_k α) over the largest, and the log of that. k comes first, for speed."""
        exponents = np.multiply.outer(np.array(self.values, dtype), alpha)
        exponents += np.log(self.weights).astype(dtype).reshape(-1, *[1] * alpha.ndim)
        largest = exponents.max(axis=0)
        return np.exp(exponents - largest), largest

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        terms, largest = self._terms(alpha)
        return largest + np.log(terms.sum(axis=0))

    def mean(self, alpha: Inputs) -> np.ndarray:
        terms, _ = self._terms(alpha)
        return np.tensordot(self.values, terms, 1) / terms.sum(axis=0)

    def derivatives(self, alpha: Inputs) -> Derivatives:
        # The mean state, and the mean square and mean cube of the distance from it.
        values = np.array(self.values, alpha.dtype)
        terms, _ = self._terms(alpha, alpha.dtype)
        chances = terms / terms.sum(axis=0)
        mean = np.tensordot(values, chances, 1)
        distances = np.subtract.outer(values, mean)
        squares = chances * distances**2
        return mean, squares.sum(axis=0), (squares * distances).sum(axis=0)

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        exponents = alpha[..., None] * np.array(self.values) + np.log(self.weights)
        # The largest exponent, after Gumbel noise is added, is a draw from their softmax.
        noisy = exponents + random_state.gumbel(size=exponents.shape)
        return np.take(self.values, noisy.argmax(axis=-1))

    def finite_states(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array(self.values), np.array(self.weights)


@dataclass(frozen=True)
class Categorical(Unit):
    """One of n letters, as a one-hot group of n columns. For the visible layer of an RBM.

    Each letter has its own α, so A(α) = log Σ exp(α) has one value for each group, and its
    slope is the softmax.
    """

    n: int

    def __post_init__(self) -> None:
        check_count("The number of categories, n,", self.n, least=2)

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        return logsumexp(self.groups(alpha), axis=-1)

    def mean(self, alpha: Inputs) -> np.ndarray:
        return softmax(self.groups(alpha), axis=-1).reshape(alpha.shape)

    def derivatives(self, alpha: Inputs) -> Derivatives:
        return BITS.derivatives(logit(self.mean(alpha)))

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        cumulative = softmax(self.groups(alpha), axis=-1).cumsum(axis=-1)
        uniform = random_state.random((*cumulative.shape[:-1], 1))
        letters = (cumulative[..., :-1] < uniform).sum(axis=-1)
        return (letters[..., None] == np.arange(self.n)).reshape(alpha.shape)

    def log_states(self) -> tuple[np.ndarray, np.ndarray]:
        return np.eye(self.n), np.zeros(self.n)

    def groups(self, rows: np.ndarray) -> np.ndarray:
        """The rows with their last axis split into (groups, n)."""
        if not rows.ndim or rows.shape[-1] % self.n:
            raise ValueError(
                f"{self} needs one-hot groups of {self.n} columns, but got the shape {rows.shape}."
            )
        return rows.reshape(*rows.shape[:-1], rows.shape[-1] // self.n, self.n)


_BY_NAME = {
    "bernoulli": Bernoulli(),
    "bipolar": Bipolar(),
    "binomial": Binomial(4),
    "rectified_linear": RectifiedLinear(),
    "rate_coded": RateCoded(4),
    "truncated_gaussian": TruncatedGaussian(),
    "gaussian": Gaussian(),
}
NAMES = tuple(_BY_NAME)


def get(unit: Unit | str) -> Unit:
    """Return a unit as it is, or look it up in `NAMES`. By name, bins and copies number 4."""
    if isinstance(unit, Categorical):
        raise ValueError(f"{unit} is for the visible layer only, as in RBM(visible=units.{unit}).")
    if isinstance(unit, Unit):
        return unit
    if isinstance(unit, type):
        raise ValueError(f"Pass a unit, not its class: write {unit.__name__}(...) with brackets.")
    check_choice("unit", unit, NAMES)
    return _BY_NAME[unit]
