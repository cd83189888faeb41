"""Sums worked out from their terms: any unit's, from its states, and a DRBM's, from its energy."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import sympy as sp

from .. import units
from .._checks import check_count
from ..units import DerivedUnit, tree
from .algebra import MAX_TERMS, N, alpha, exact, h
from .derive import derive_unit

_k = sp.Symbol("k", integer=True, nonnegative=True)


def geometric_sum(last: Any = N, power: int = 0) -> sp.Expr:
    """Σ k^power · exp(kα) for k from 0 to `last`, with the cases that sympy finds it needs."""
    ratio = sp.Symbol("t", positive=True)
    return sp.summation(_k**power * ratio**_k, (_k, 0, last)).subs(ratio, sp.exp(alpha))


def partition(unit: units.Unit | str) -> sp.Expr:
    """Σ w_k exp(s_k α), which is exp A(α). For RectifiedLinear it comes with its condition."""
    return _moment(units.get(unit), 0)


def mean(unit: units.Unit | str) -> sp.Expr:
    """The mean state. For a built-in unit it is the weighted average, with no derivative taken."""
    return _moment(units.get(unit), 1) / partition(unit)


def _moment(unit: units.Unit, power: int) -> sp.Expr:
    """Σ s_k^power · w_k exp(s_k α)."""
    if hasattr(unit, "states"):
        unit = derive_unit(unit.states, getattr(unit, "weight", 1))
    if isinstance(unit, DerivedUnit):
        return sp.diff(tree.rebuild(unit.tree), alpha, power)
    if isinstance(unit, units.RectifiedLinear):
        return geometric_sum(sp.oo, power)
    if isinstance(unit, units.Gaussian | units.TruncatedGaussian):
        lowest = -sp.oo if isinstance(unit, units.Gaussian) else -alpha
        # Measured from α, h has a plain bell for its weight, and sympy can integrate that.
        bell = sp.integrate((h + alpha) ** power * sp.exp(-(h**2) / 2), h)
        area = sp.limit(bell, h, sp.oo) - sp.limit(bell, h, lowest)
        return sp.simplify(sp.exp(alpha**2 / 2) * area)
    return sp.Add(*(s**power * w * sp.exp(s * alpha) for s, w in _states(unit)))


def _states(unit: units.Unit) -> list[tuple[Any, Any]]:
    if isinstance(unit, units.Binomial):
        check_count("n_bins, for sympy,", unit.n_bins, most=MAX_TERMS)
    if isinstance(unit, units.RateCoded):  # as floats, large coefficients would be rounded
        check_count("n_copies, for sympy,", unit.n_copies, most=MAX_TERMS)
        return [(k, sp.binomial(unit.n_copies, k)) for k in range(unit.n_copies + 1)]
    if (listed := unit.finite_states()) is None:
        raise ValueError(
            f"sympy cannot read the states of {type(unit).__name__} from its NumPy code. Give the "
            "class `states` and `weight` as derive_unit takes them, like states = range(3)."
        )
    return [(exact(s), exact(w)) for s, w in zip(*listed, strict=True)]


class SmallDRBM:
    """A DRBM whose inputs x and parameters W, U, b, c and d are symbols, numbered from 0."""

    def __init__(self, n_inputs: int = 2, n_classes: int = 2, n_hidden: int = 2) -> None:
        for name, size in dict(n_inputs=n_inputs, n_classes=n_classes, n_hidden=n_hidden).items():
            check_count(name, size, most=9)
        self.x, self.b = _symbols("x", n_inputs), _symbols("b", n_inputs)
        self.c, self.d = _symbols("c", n_hidden), _symbols("d", n_classes)
        self.W = _symbols("W", n_inputs, n_hidden)
        self.U = _symbols("U", n_classes, n_hidden)

    def energy(self, y: int, h: Sequence[Any]) -> sp.Expr:
        """E(x, y, h), for a class number and a hidden vector of numbers or symbols."""
        hidden = sp.Matrix(h)
        biases = self.b.dot(self.x) + self.c.dot(hidden) + self.d[y]
        return sp.expand(-biases - self.x.dot(self.W * hidden) - self.U.row(y).dot(hidden))

    def alpha(self, y: int, j: int) -> sp.Expr:
        """The total input to hidden unit j when the class is y."""
        return self.x.dot(self.W.col(j)) + self.U[y, j] + self.c[j]

    def weight(self, y: int, states: Sequence[Any] = (0, 1)) -> sp.Expr:
        """Σ_h exp(−E(x, y, h)), with one term for each hidden vector."""
        check_count("The number of terms", len(states) ** len(self.c), most=MAX_TERMS)
        return sp.Add(*(sp.exp(-self.energy(y, h)) for h in product(states, repeat=len(self.c))))

    def conditional(self, y: int, states: Sequence[Any] = (0, 1)) -> sp.Expr:
        """P(y|x) by Eq. 12, straight from the energy."""
        return self.weight(y, states) / sum(self.weight(k, states) for k in range(len(self.d)))


def _symbols(name: str, *shape: int) -> sp.Matrix:
    symbols = sp.symbols(name + "_" + "".join(f"(:{size})" for size in shape), real=True, seq=True)
    return sp.Matrix(shape[0], len(symbols) // shape[0], symbols)
