"""What every unit shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._checks import as_floats, generator

# How far inside the edge of its domain a unit starts, and how near to the edge it may come.
START_MARGIN = 2.0
CAP_MARGIN = 0.05

# A caller may give a number, a list or a seed, where a formula is handed an array or a generator.
# No type says both, so these two names say what is meant.
Inputs: TypeAlias = Any
Noise: TypeAlias = Any
Derivatives: TypeAlias = np.ndarray | tuple[np.ndarray, np.ndarray, np.ndarray]


class Unit(ABC):
    """A set of states. A subclass writes `log_partition` and `mean`, and may write `sample`.

    Each of the three is handed α as an array of floats inside `domain`, and `sample` is handed
    a NumPy generator. Callers may pass numbers, lists or seeds, and get back the dtype of α.
    """

    @property
    def domain(self) -> tuple[float, float]:
        """The sum over the states converges for α strictly between these two."""
        return -np.inf, np.inf

    @abstractmethod
    def log_partition(self, alpha: Inputs) -> np.ndarray:
        """A(α), the log of the sum over the unit's states."""

    @abstractmethod
    def mean(self, alpha: Inputs) -> np.ndarray:
        """A′(α), the mean state."""

    def variance(self, alpha: Inputs) -> np.ndarray:
        """A″(α), the variance of the state."""
        return self.derivatives(alpha)[1]

    def derivatives(self, alpha: Inputs) -> Derivatives:
        """A′, A″ and A‴. Unless a subclass has formulas for them, they are measured on `mean`."""
        at = np.asarray(alpha, float)
        low, high = self.domain
        to_the_edge = np.minimum(at - low, high - at)
        step = 1e-4 * np.minimum(1, to_the_edge)
        below, mean, above = self.mean(at - step), self.mean(at), self.mean(at + step)
        with np.errstate(over="ignore", invalid="ignore"):
            slope = np.maximum((above - below) / (2 * step), 0)
            bend = (above - 2 * mean + below) / step**2
            return np.array([mean, slope, bend], as_floats(alpha).dtype)

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        """Draw a state for each α, with probability proportional to w_k exp(s_k α)."""
        raise ValueError(
            f"{type(self).__name__} cannot draw states, which an RBM and hybrid training need. "
            "Give it a method sample(alpha, random_state), or train a plain DRBM."
        )

    def finite_states(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The states and their weights, if they can be listed. Exact likelihoods need them."""
        return None

    def cap(self, alpha: np.ndarray) -> np.ndarray:
        """α, held a little inside the domain. A DRBM treats every α past the cap as the cap."""
        return np.clip(alpha, *self._inside(CAP_MARGIN, share=0.025)) if has_cap(self) else alpha

    @property
    def start(self) -> float:
        """The hidden bias that training starts from: 0, unless that is near the domain's edge."""
        return float(np.clip(0, *self._inside(START_MARGIN, share=0.5)))

    @property
    def steepness(self) -> float:
        """How many times shorter than a Bernoulli unit's this unit's steps should be."""
        means = self.mean(self.cap(self.start + np.array([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0])))
        below, _, middle, _, above = np.diff(means)
        if has_cap(self):
            # A unit that one long step throws past its cap gets no gradient to bring it back.
            return max(25.0, float(middle) / 0.46)
        # The sigmoid rises by 0.46 in the middle. Some means, like e^α, are steeper further out.
        return float(max(1, middle / 0.46, (max(below, above) - middle) / 0.15))

    def log_states(self) -> tuple[np.ndarray, np.ndarray] | None:
        """`finite_states` with the weights in logs, for a unit whose weights may overflow."""
        listed = self.finite_states()
        return None if listed is None else (np.asarray(listed[0]), np.log(listed[1]))

    def _inside(self, margin: float, share: float) -> tuple[float, float]:
        low, high = map(float, self.domain)
        margin = min(margin, share * (high - low))
        return low + margin, high - margin

    def __init_subclass__(cls, **options: Any) -> None:
        """Put `_on_any_input` round each formula that the subclass writes.

        A decorator, or public methods that call private ones, would be plainer. Neither reaches a
        student's own unit, whose methods are promised arrays and a generator.
        """
        super().__init_subclass__(**options)
        for name in ("log_partition", "mean", "derivatives", "sample"):
            if name in vars(cls):
                setattr(cls, name, _on_any_input(vars(cls)[name], draws=name == "sample"))
        if "mean" in vars(cls) and "derivatives" not in vars(cls):
            cls.derivatives = Unit.derivatives  # type: ignore[method-assign]  # not its parent's


def _on_any_input(formula: Callable[..., ArrayLike], draws: bool) -> Callable[..., np.ndarray]:
    """The formula, for α as a number or a list, and for a seed. Other arguments pass through."""

    @wraps(formula)
    # np.where evaluates the branch that it discards too.
    @np.errstate(over="ignore", divide="ignore", invalid="ignore")
    def method(self: Unit, alpha: ArrayLike, *others: Any, **options: Any) -> np.ndarray:
        alpha = as_floats(alpha)
        if has_cap(self):
            _check_domain(self, alpha)
        if draws:
            seed = others[0] if others else options.pop("random_state", None)
            others = (generator(seed), *others[1:])
        result = formula.__get__(self)(alpha, *others, **options)
        return np.asarray(result, alpha.dtype)[()]

    return method


def _check_domain(unit: Unit, alpha: np.ndarray) -> None:
    low, high = unit.domain
    outside = (alpha <= low) | (alpha >= high)
    if outside.any():
        raise ValueError(
            f"{unit} needs {domain_in_words(unit)}, but got α = {alpha[outside].flat[0]:g}: there "
            "the sum over its states diverges. Keep α in that range, as unit.cap(α) does, or use "
            "a unit that is defined for every α, such as TruncatedGaussian."
        )


def domain_in_words(unit: Unit, symbol: str = "α") -> str:
    low, high = unit.domain
    left = f"{low:g} < " if low > -np.inf else ""
    right = f" < {high:g}" if high < np.inf else ""
    return left + symbol + right


@dataclass(frozen=True)
class Capped(Unit):
    """A unit made safe for every α: past the cap A is flat, so its slope there is 0."""

    unit: Unit

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        return self.unit.log_partition(self.unit.cap(alpha))

    def mean(self, alpha: Inputs) -> np.ndarray:
        capped = self.unit.cap(alpha)
        return self.unit.mean(capped) * (capped == alpha)

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        return self.unit.sample(self.unit.cap(alpha), random_state)


def gain(unit: Unit) -> float:
    """The steepest slope of A′, over the sigmoid's 1/4. An endless unit's is read near 0."""
    reach = 0.5 if is_endless(unit) else 3.5
    alpha = np.sinh(np.linspace(-reach, reach, 101))
    return max(1.0, 4 * float(unit.derivatives(alpha)[1].max()))


def has_cap(unit: Unit) -> bool:
    return tuple(unit.domain) != (-np.inf, np.inf)


def is_endless(unit: Unit) -> bool:
    return unit.log_states() is None
