"""The unit that `symbolic.derive_unit` returns. It is plain data, and runs without sympy."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # which loads `interpolate` on first use, so the first lessons need not wait for it

from .base import Derivatives, Inputs, Noise, Unit, domain_in_words, has_cap
from .built_in import States
from .endless import EndlessStates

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
    #: The fields of `EndlessStates`. None for a finite set.
    endless: tuple[Any, ...] | None = field(default=None, compare=False)

    @property
    def domain(self) -> tuple[float, float]:
        return self.bounds

    def log_partition(self, alpha: Inputs) -> np.ndarray:
        if self.table is None:
            return self._listed.log_partition(alpha)
        inside = self._in_table(alpha)
        A = np.sinh(self._curves[0](inside))
        if (inside == alpha).all():
            return A
        # Past the table's ends, A goes on along its tangent.
        return np.where(inside == alpha, A, A + (alpha - inside) * self.mean(inside))

    def mean(self, alpha: Inputs) -> np.ndarray:
        if self.table is None:
            return self._listed.mean(alpha)
        return np.sinh(self._curves[1](self._in_table(alpha)))

    def derivatives(self, alpha: Inputs) -> Derivatives:
        if self.table is None:
            return self._listed.derivatives(alpha)
        inside = self._in_table(alpha)
        _, mean_curve, slope_curve = self._curves
        # With A′ = sinh u, the chain rule gives A″ = u′ cosh u, and A‴ = u″ cosh u + u′² sinh u.
        u = mean_curve(inside)
        slope = np.maximum(np.exp(slope_curve(inside)) - FLOOR, 0)
        bend = slope * (slope_curve(inside, 1) + slope * np.tanh(u))
        return np.sinh(u), slope * np.cosh(u), bend * np.cosh(u)

    def sample(self, alpha: Inputs, random_state: Noise = None) -> np.ndarray:
        if self.table is None:
            return self._listed.sample(alpha, random_state)
        if self.endless is None:
            raise ValueError(f"{self} was saved without its weight. To sample, derive it again.")
        alpha = self._in_table(alpha)
        states = EndlessStates(*self.endless)
        drawn = np.array(states.nearest(self.mean(alpha)))
        # Past this, floats cannot tell one state's exp(hα) from the next, and the mean stands in.
        usable = np.abs(alpha * drawn) < 1e12
        if usable.any():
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
    def _curves(self) -> "list[scipy.interpolate.PPoly]":
        return curves_through(np.asarray(self.table))

    def __repr__(self) -> str:
        return self.name

    def _repr_latex_(self) -> str:
        lines = [rf"e^{{A(\alpha)}} &= {self.definition} = {self.latex}"]
        lines.append(rf"A'(\alpha) &= {self.mean_latex}")
        if has_cap(self):
            where = domain_in_words(self, r"\alpha")
            lines.append(rf"&\text{{It converges only for }} {where}.")
        return r"$\displaystyle \begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$"


def curves_through(table: np.ndarray) -> "list[scipy.interpolate.PPoly]":
    """asinh A, asinh A′, and the log of that one's slope, from which A″ follows.

    asinh is linear near 0 and a logarithm far from it, so one tolerance suits every size.
    """
    curves = [
        scipy.interpolate.CubicHermiteSpline(table[0], table[row], table[row + 1]) for row in (1, 3)
    ]
    return [*curves, scipy.interpolate.CubicSpline(table[0], np.log(np.abs(table[4]) + FLOOR))]
