"""The unit that `symbolic.derive_unit` returns. It is plain data, and runs without sympy."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline, PPoly

from .base import Unit, has_cap
from .built_in import States

# Added to a variance before its logarithm is taken, since it may round to 0.
FLOOR = 1e-15


@dataclass(frozen=True, repr=False)
class DerivedUnit(Unit):
    """A unit with its closed form, which it displays in a notebook.

    A closed form is not yet code: most are 0/0 at α = 0, and overflow by α = 1000. So a finite set
    of states is left to `States`, and any other unit reads A and its slopes from a table.
    """

    name: str
    #: The sum or integral that defines exp A(α), its closed form, and the mean, in LaTeX.
    definition: str = field(compare=False)
    latex: str = field(compare=False)
    mean_latex: str = field(compare=False)
    #: The closed form, as `symbolic.partition` reads it.
    tree: Any
    bounds: tuple[float, float]
    continuous: bool
    #: Every state of a finite set. Of any other, enough to draw it.
    values: np.ndarray = field(compare=False)
    log_weights: np.ndarray = field(compare=False)
    #: The rows α, asinh A and its slope, asinh A′ and its slope. None for a finite set.
    table: np.ndarray | None = field(compare=False)
    #: The fields of `EndlessStates`. None for a finite set, and in older model files.
    endless: tuple[Any, ...] | None = field(default=None, compare=False)

    @property
    def domain(self) -> tuple[float, float]:
        return self.bounds

    def log_partition(self, alpha: Any) -> np.ndarray:
        if self.table is None:
            return self._listed.log_partition(alpha)
        inside = self._in_table(alpha)
        A = np.sinh(self._curves[0](inside))
        if (inside == alpha).all():
            return A
        # Past the table's ends, A goes on along its tangent.
        return np.where(inside == alpha, A, A + (alpha - inside) * self.mean(inside))

    def mean(self, alpha: Any) -> np.ndarray:
        if self.table is None:
            return self._listed.mean(alpha)
        return np.sinh(self._curves[1](self._in_table(alpha)))

    def derivatives(self, alpha: Any) -> Any:
        if self.table is None:
            return self._listed.derivatives(alpha)
        inside, (_, mean_curve, slope_curve) = self._in_table(alpha), self._curves
        # With A′ = sinh u, the chain rule gives A″ = u′ cosh u, and A‴ = u″ cosh u + u′² sinh u.
        u, slope = mean_curve(inside), np.maximum(np.exp(slope_curve(inside)) - FLOOR, 0)
        bend = slope * (slope_curve(inside, 1) + slope * np.tanh(u))
        return np.sinh(u), slope * np.cosh(u), bend * np.cosh(u)

    def sample(self, alpha: Any, random_state: Any = None) -> np.ndarray:
        if self.table is None:
            return self._listed.sample(alpha, random_state)
        if self.endless is None:
            raise ValueError(f"{self} was saved without its weight. To sample, derive it again.")
        alpha, states = self._in_table(alpha), EndlessStates(*self.endless)
        drawn = np.array(states.nearest(self.mean(alpha)))
        # Past this, floats cannot tell one state's exp(hα) from the next, and the mean stands in.
        if (usable := np.abs(alpha * drawn) < 1e12).any():
            drawn[usable] = states.draw(self, alpha[usable], random_state)
        return drawn

    def finite_states(self) -> tuple[np.ndarray, np.ndarray] | None:
        return self._listed.finite_states() if self.table is None else None

    def distribution(self, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        """`values`, and the probability of each (or its density) at one α."""
        log_terms = self.log_weights + self.values * alpha
        return self.values, np.exp(log_terms - self.log_partition(alpha))

    def _in_table(self, alpha: np.ndarray) -> np.ndarray:
        return np.clip(alpha, *self._curves[0].x[[0, -1]], dtype=float)

    @cached_property
    def _listed(self) -> States:
        return States(self.values.tolist(), np.exp(self.log_weights).tolist())

    @cached_property
    def _curves(self) -> list[PPoly]:
        return curves_through(np.asarray(self.table))

    def __repr__(self) -> str:
        return self.name

    def _repr_latex_(self) -> str:
        lines = [rf"e^{{A(\alpha)}} &= {self.definition} = {self.latex}"]
        lines.append(rf"A'(\alpha) &= {self.mean_latex}")
        low, high = self.domain
        if has_cap(self):
            where = f"{low:g} < " * (low > -np.inf) + r"\alpha" + f" < {high:g}" * (high < np.inf)
            lines.append(rf"&\text{{It converges only for }} {where}.")
        return r"$\displaystyle \begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$"


def curves_through(table: np.ndarray) -> list[PPoly]:
    """asinh A, asinh A′, and the log of that one's slope, from which A″ follows.

    asinh is linear near 0 and a logarithm far from it, so one tolerance suits every size.
    """
    curves = [CubicHermiteSpline(table[0], table[row], table[row + 1]) for row in (1, 3)]
    return [*curves, CubicSpline(table[0], np.log(np.abs(table[4]) + FLOOR))]


class EndlessStates(NamedTuple):
    """The states from low to high, a step apart (0 in an interval), cut into cells to draw."""

    low: float
    high: float
    step: int
    #: The formula log w(h), as `tree.flatten` writes it.
    log_weight: Any

    def nearest(self, points: np.ndarray) -> np.ndarray:
        anchor = next(x for x in (self.low, self.high, 0) if np.isfinite(x))
        if self.step:
            points = anchor + self.step * np.round((points - anchor) / self.step)
        return np.clip(points, self.low, self.high)

    def log_weights(self, states: np.ndarray) -> np.ndarray:
        from .tree import in_numpy  # here, so that a saved model loads and predicts without sympy

        with np.errstate(all="ignore"):
            return np.broadcast_to(in_numpy(self.log_weight)(states), states.shape).astype(float)

    def cells(self, unit: Unit, alphas: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Their edges, middle states and log-weights: so fine that they add up to each exp A(α)."""
        spread = max(np.sqrt(unit.variance(alphas).max()), self.step)
        A, mean = unit.log_partition(alphas), unit.mean(alphas).mean()
        for count in (1000, 10_000, 100_000):
            points = mean + spread * np.sinh(np.linspace(-6, 6, count))
            first, last = self.nearest(points[[0, -1]])
            # A weight may be infinite at an end or at 0, so the cells shrink towards those.
            gaps = spread * np.geomspace(1e-12, 1, count // 5)
            points = np.r_[points, first + gaps, last - gaps, gaps, -gaps].clip(first, last)
            edges = np.unique(np.r_[first - self.step, self.nearest(points)]) + self.step / 2
            states = self.nearest((edges[:-1] + edges[1:]) / 2)
            log_weights = self.log_weights(states) + np.log(np.diff(edges) / (self.step or 1))
            log_weights[~np.isfinite(log_weights)] = -np.inf
            sums = np.logaddexp.reduce(log_weights + np.outer(alphas, states), axis=1)
            if np.allclose(sums, A, rtol=1e-6, atol=1e-3):
                return edges, states, log_weights
        raise ValueError(
            f"{unit} cannot be sampled at α = {alphas[0]:g}, where its weights are too small or "
            "too sharp to add up in floats. Keep α nearer to 0, or derive it from a list of states."
        )

    def draw(self, unit: Unit, alpha: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Rejection sampling, from one set of cells for each group of α that are alike."""
        ends, drawn = np.array([alpha.min(), alpha.max()]), np.empty_like(alpha)
        means = unit.mean(ends)
        if np.ptp(ends) * np.ptp(means) > 1:
            for half in (alpha <= ends.mean(), alpha > ends.mean()):
                drawn[half] = self.draw(unit, alpha[half], rng)
            return drawn
        edges, states, log_weights = self.cells(unit, ends)
        offsets = states - means.mean()
        # No α in the group tilts a state more than this, and at least 1 try in 6 is accepted.
        most = np.outer(ends, offsets).max(axis=0)
        totals = np.exp(log_weights + most - (log_weights + most).max()).cumsum()
        waiting = np.arange(len(alpha))
        while len(waiting):
            cell = totals.searchsorted(totals[-1] * rng.random(len(waiting)), side="right")
            drawn[waiting] = edges[cell] + (edges[cell + 1] - edges[cell]) * rng.random(len(cell))
            chance = np.exp(alpha[waiting] * offsets[cell] - most[cell])
            waiting = waiting[rng.random(len(cell)) >= chance]
        return self.nearest(drawn)
