"""What every unit shares, and the check that its two formulas agree."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np

from .._checks import as_floats, generator

# How far inside the edge of its domain a unit starts, and how near to the edge it may come.
START_MARGIN, CAP_MARGIN = 2.0, 0.05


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
    def log_partition(self, alpha: Any) -> np.ndarray:
        """A(α), the log of the sum over the unit's states."""

    @abstractmethod
    def mean(self, alpha: Any) -> np.ndarray:
        """A′(α), the mean state."""

    def variance(self, alpha: Any) -> np.ndarray:
        """A″(α), the variance of the state."""
        return self.derivatives(alpha)[1]

    def derivatives(self, alpha: Any) -> Any:
        """A′, A″ and A‴. Unless a subclass has formulas for them, they are measured on `mean`."""
        at, (low, high) = np.asarray(alpha, float), self.domain
        step = 1e-4 * np.minimum(1, np.minimum(at - low, high - at))
        mean, below, above = self.mean(at), self.mean(at - step), self.mean(at + step)
        with np.errstate(over="ignore", invalid="ignore"):
            slope, bend = (above - below) / (2 * step), (above - 2 * mean + below) / step**2
            return np.array([mean, np.maximum(slope, 0), bend], as_floats(alpha).dtype)

    def sample(self, alpha: Any, random_state: Any = None) -> np.ndarray:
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
        # The sigmoid rises by 0.46 in the middle. Some means, like e^α, are steeper further out.
        steepness = float(max(1, middle / 0.46, (max(below, above) - middle) / 0.15))
        # A unit that one long step throws past its cap gets no gradient to bring it back.
        return max(25.0, float(middle) / 0.46) if has_cap(self) else steepness

    def _log_states(self) -> tuple[np.ndarray, np.ndarray] | None:
        """`finite_states` with the weights in logs, for a unit whose weights may overflow."""
        listed = self.finite_states()
        return None if listed is None else (np.asarray(listed[0]), np.log(listed[1]))

    def _inside(self, margin: float, share: float) -> tuple[float, float]:
        low, high = map(float, self.domain)
        margin = min(margin, share * (high - low))
        return low + margin, high - margin

    def __init_subclass__(cls, **options: Any) -> None:
        """Put `_on_any_input` round each formula that the subclass writes.

        A decorator, or public methods that call private ones, would be plainer. Neither reaches the
        units that students have already written, whose methods are promised arrays and a generator.
        """
        super().__init_subclass__(**options)
        # In the first release all three names began with an underscore.
        is_first_release = hasattr(cls, "_log_partition") or hasattr(cls, "_sample")
        for name in ("log_partition", "mean", "derivatives", "sample"):
            if formula := vars(cls).get(name) or (is_first_release and vars(cls).get(f"_{name}")):
                setattr(cls, name, _on_any_input(formula, draws=name == "sample"))
        if "mean" in vars(cls) and "derivatives" not in vars(cls):
            cls.derivatives = Unit.derivatives  # type: ignore[method-assign]  # not its parent's


def _on_any_input(formula: Any, draws: bool) -> Callable[..., np.ndarray]:
    """The formula, for α as a number or a list, and for a seed. Other arguments pass through."""

    @wraps(formula)
    def method(self: Unit, alpha: Any, *others: Any, **options: Any) -> np.ndarray:
        alpha, (low, high) = as_floats(alpha), self.domain
        if (low > -np.inf or high < np.inf) and (bad := (alpha <= low) | (alpha >= high)).any():
            needs = f"{low:g} < " * bool(low > -np.inf) + "α" + f" < {high:g}" * bool(high < np.inf)
            raise ValueError(
                f"{self} needs {needs}, but got α = {alpha[bad].flat[0]:g}: there the sum over its "
                "states diverges. Keep α in that range, as unit.cap(α) does, or use a unit that is "
                "defined for every α, such as TruncatedGaussian."
            )
        if draws:
            seed = others[0] if others else options.pop("random_state", None)
            others = (generator(seed), *others[1:])
        # np.where evaluates the branch that it discards too.
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            return np.asarray(formula.__get__(self)(alpha, *others, **options), alpha.dtype)[()]

    return method


@dataclass(frozen=True)
class Capped(Unit):
    """A unit made safe for every α: past the cap A is flat, so its slope there is 0."""

    unit: Unit

    def log_partition(self, alpha: Any) -> np.ndarray:
        return self.unit.log_partition(self.unit.cap(alpha))

    def mean(self, alpha: Any) -> np.ndarray:
        capped = self.unit.cap(alpha)
        return self.unit.mean(capped) * (capped == alpha)

    def sample(self, alpha: Any, random_state: Any = None) -> np.ndarray:
        return self.unit.sample(self.unit.cap(alpha), random_state)


def gain(unit: Unit) -> float:
    """The steepest slope of A′, over the sigmoid's 1/4. An endless unit's is read near 0."""
    alpha = np.sinh(np.linspace(-1, 1, 101) * (0.5 if unit._log_states() is None else 3.5))
    return max(1.0, 4 * float(unit.derivatives(alpha)[1].max()))


def has_cap(unit: Unit) -> bool:
    return tuple(unit.domain) != (-np.inf, np.inf)


def verified(unit: Unit, samples: bool) -> Unit:
    """The unit, once it is known to be fit for training. Ours are verified by the tests."""
    if type(unit).__module__ != "drbm_edu.units.built_in":
        verify(unit)
    if samples:
        unit.sample(unit.start, 0)
    return unit


def verify(unit: Unit) -> None:
    """Raise ValueError unless the unit's mean is the slope of its log-partition."""
    if not isinstance(unit, Unit):
        raise ValueError(f"verify takes a unit, such as units.Bipolar(), not {unit!r}.")
    # Two axes, as in training, and no round numbers, where a slip might happen to be right.
    alpha = unit.cap(unit.start + np.outer([-1, 1], [0.07, 0.37, 0.93, 2.3, 4.1]))
    step, name = 1e-5, type(unit).__name__
    above, below = unit.log_partition(alpha + step), unit.log_partition(alpha - step)
    mean = unit.mean(alpha)
    if not np.shape(above) == np.shape(mean) == alpha.shape:
        raise ValueError(
            f"{name} must give one number for each α, but for the shape {alpha.shape} its "
            f"log_partition gave {np.shape(above)} and its mean gave {np.shape(mean)}."
        )
    for at, slope, claimed in np.nditer([alpha, (above - below) / (2 * step), mean]):
        if not np.isfinite([slope, claimed]).all():
            raise ValueError(
                f"{name} is not finite at α = {at:g}. If its sum diverges there, set its domain, "
                "as in domain = (-np.inf, 0). If a formula overflows, rewrite it."
            )
        if not np.isclose(claimed, slope, rtol=1e-3, atol=1e-4):
            raise ValueError(
                f"The mean of {name} is not the slope of its log_partition: at α = {at:g} the "
                f"mean is {claimed:.6g} and the slope is {slope:.6g}. Differentiate A(α) again."
            )
