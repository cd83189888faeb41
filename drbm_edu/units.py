"""The sets of states that a hidden unit can take.

A unit with states s_k and weights w_k has the log-partition A(α) = log Σ_k w_k exp(s_k α).
Its derivative A′(α) is the mean state, which is the unit's activation function.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erfcx, expit, log_ndtr, logsumexp, ndtri_exp, softmax

from ._checks import Seed, as_floats, check_choice, check_count, check_finite, generator

__all__ = [
    "NAMES",
    "Bernoulli",
    "Binomial",
    "Bipolar",
    "Gaussian",
    "RateCoded",
    "RectifiedLinear",
    "States",
    "TruncatedGaussian",
    "Unit",
    "get",
]

_LOG_ROOT_2PI = float(np.log(2 * np.pi) / 2)


class Unit(ABC):
    """A set of hidden states. Every method works elementwise and keeps the dtype."""

    def log_partition(self, alpha: ArrayLike) -> np.ndarray:
        """A(α), the log of the sum over the unit's states."""
        return self._apply(self._log_partition, alpha)

    def mean(self, alpha: ArrayLike) -> np.ndarray:
        """A′(α), the mean state."""
        return self._apply(self._mean, alpha)

    def sample(self, alpha: ArrayLike, random_state: Seed = None) -> np.ndarray:
        """Draw a state for each α, with probability proportional to w_k exp(s_k α)."""
        return self._apply(lambda a: self._sample(a, generator(random_state)), alpha)

    def _apply(self, formula: Callable[[np.ndarray], np.ndarray], alpha: ArrayLike) -> np.ndarray:
        array = as_floats(alpha)
        # np.where evaluates the branch that it discards too.
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            return np.asarray(formula(array), dtype=array.dtype)[()]

    @abstractmethod
    def _log_partition(self, alpha: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _mean(self, alpha: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _sample(self, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray: ...


@dataclass(frozen=True)
class Bernoulli(Unit):
    """States {0, 1} (Eq. 16). The activation is the sigmoid."""

    def _log_partition(self, alpha: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, alpha)

    def _mean(self, alpha: np.ndarray) -> np.ndarray:
        return expit(alpha)

    def _sample(self, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.random(alpha.shape) < expit(alpha)


@dataclass(frozen=True)
class Bipolar(Unit):
    """States {−1, +1} (Eq. 17). The activation is tanh."""

    def _log_partition(self, alpha: np.ndarray) -> np.ndarray:
        return np.logaddexp(-alpha, alpha)

    def _mean(self, alpha: np.ndarray) -> np.ndarray:
        return np.tanh(alpha)

    def _sample(self, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.where(rng.random(alpha.shape) < expit(2 * alpha), 1, -1)


@dataclass(frozen=True)
class Binomial(Unit):
    """States 0 to n_bins − 1, each with weight 1 (Eq. 18, where N = n_bins − 1).

    The name is the paper's; the distribution is a truncated geometric one. Each formula is
    worked out at −|α|, where nothing overflows, and then mirrored.
    """

    n_bins: int

    def __post_init__(self) -> None:
        check_count("n_bins", self.n_bins, least=2)

    def _log_partition(self, alpha: np.ndarray) -> np.ndarray:
        n, t = self.n_bins, np.abs(alpha)
        ratio = np.where(t == 0, n, np.expm1(-n * t) / np.expm1(-t))
        return np.log(ratio) + (n - 1) * np.maximum(alpha, 0)

    def _mean(self, alpha: np.ndarray) -> np.ndarray:
        n, t = float(self.n_bins), np.abs(alpha, dtype=np.float64)
        # The two fractions cancel near 0, so the Taylor series stands in there.
        series = (n - 1) / 2 - (n**2 - 1) * t / 12 + (n**4 - 1) * t * t * t / 720
        below = np.where(n * t < 0.01, series, 1 / np.expm1(t) - n / np.expm1(n * t))
        return np.where(alpha > 0, n - 1 - below, below)

    def _sample(self, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        n, t, u = self.n_bins, np.abs(alpha, dtype=np.float64), rng.random(alpha.shape)
        quantile = np.where(t == 0, u * n, -np.log1p(u * np.expm1(-n * t)) / t)
        below = np.minimum(np.floor(quantile), n - 1)
        return np.where(alpha > 0, n - 1 - below, below)


@dataclass(frozen=True)
class RectifiedLinear(Unit):
    """States 0, 1, 2, … (Eq. 21). The sum exists only for α < 0."""

    def _apply(self, formula: Callable[[np.ndarray], np.ndarray], alpha: ArrayLike) -> np.ndarray:
        if np.any(np.asarray(alpha) >= 0):
            raise ValueError(
                f"RectifiedLinear needs α < 0, but got α = {np.max(alpha):g}: the sum of exp(sα) "
                "over s = 0, 1, 2, … diverges for α ≥ 0. Keep α negative, or use "
                "TruncatedGaussian, which is defined for every α."
            )
        return super()._apply(formula, alpha)

    def _log_partition(self, alpha: np.ndarray) -> np.ndarray:
        return -np.log(-np.expm1(alpha))

    def _mean(self, alpha: np.ndarray) -> np.ndarray:
        return 1 / np.expm1(-alpha)

    def _sample(self, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.floor(rng.exponential(size=alpha.shape) / -alpha)


@dataclass(frozen=True)
class RateCoded(Unit):
    """How many of N = n_copies identical Bernoulli units are on: the true binomial."""

    n_copies: int

    def __post_init__(self) -> None:
        check_count("n_copies", self.n_copies)

    def _log_partition(self, alpha: np.ndarray) -> np.ndarray:
        return self.n_copies * np.logaddexp(0, alpha)

    def _mean(self, alpha: np.ndarray) -> np.ndarray:
        return self.n_copies * expit(alpha)

    def _sample(self, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.asarray(rng.binomial(self.n_copies, expit(alpha)))


@dataclass(frozen=True)
class TruncatedGaussian(Unit):
    """Every h ≥ 0, with weight exp(−h²/2). The activation is a smooth ReLU."""

    def _log_partition(self, alpha: np.ndarray) -> np.ndarray:
        # Past 9 the half of the bell that is cut off is below rounding error.
        return np.where(alpha > 9, alpha**2 / 2 + _LOG_ROOT_2PI, np.log(self._integral(alpha)))

    def _mean(self, alpha: np.ndarray) -> np.ndarray:
        return alpha + 1 / self._integral(alpha)

    def _sample(self, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        log_tail = log_ndtr(alpha.astype(np.float64)) - rng.exponential(size=alpha.shape)
        return np.maximum(alpha - ndtri_exp(log_tail), 0)

    @staticmethod
    def _integral(alpha: np.ndarray) -> np.ndarray:
        return np.sqrt(np.pi / 2) * erfcx(alpha.astype(np.float64) / -np.sqrt(2))


@dataclass(frozen=True)
class Gaussian(Unit):
    """Every real h, with weight exp(−h²/2). It makes the DRBM a linear classifier."""

    def _log_partition(self, alpha: np.ndarray) -> np.ndarray:
        return alpha**2 / 2 + _LOG_ROOT_2PI

    def _mean(self, alpha: np.ndarray) -> np.ndarray:
        return alpha.copy()

    def _sample(self, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return alpha + rng.standard_normal(alpha.shape)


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
            raise ValueError(f"Give one positive weight for each of the {len(s)} states.")
        object.__setattr__(self, "values", tuple(s.tolist()))
        object.__setattr__(self, "weights", tuple(w.tolist()))

    def probabilities(self, alpha: ArrayLike) -> np.ndarray:
        """The probability of each state, along a new last axis."""
        return self._apply(lambda a: softmax(self._exponents(a), axis=-1), alpha)

    def _exponents(self, alpha: np.ndarray) -> np.ndarray:
        return alpha[..., None] * np.array(self.values) + np.log(self.weights)

    def _log_partition(self, alpha: np.ndarray) -> np.ndarray:
        return logsumexp(self._exponents(alpha), axis=-1)

    def _mean(self, alpha: np.ndarray) -> np.ndarray:
        return softmax(self._exponents(alpha), axis=-1) @ np.array(self.values)

    def _sample(self, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        exponents = self._exponents(alpha)
        return np.take(self.values, (exponents + rng.gumbel(size=exponents.shape)).argmax(axis=-1))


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
    if isinstance(unit, Unit):
        return unit
    if isinstance(unit, type):
        raise ValueError(f"Pass a unit, not its class: write {unit.__name__}(...) with brackets.")
    check_choice("unit", unit, NAMES)
    return _BY_NAME[unit]
