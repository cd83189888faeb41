"""The shared symbols, and the means to show formulas and to measure them."""

from math import comb, prod
from typing import Any

import sympy as sp
from IPython.display import display

alpha, h = sp.symbols("alpha h", real=True)
N = sp.Symbol("N", integer=True, positive=True)
MAX_TERMS = 4096


class sigmoid(sp.Function):
    """σ(x) = 1 / (1 + exp(−x)), for symbols. For a number, sympy calls mpmath's `sigmoid`."""

    nargs = 1

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return self * (1 - self)

    def _eval_rewrite_as_exp(self, x: sp.Expr, **hints: object) -> sp.Expr:
        return 1 / (1 + sp.exp(-x))

    def _latex(self, printer: Any, exp: str = "") -> str:
        shown = rf"\sigma\left({printer._print(self.args[0])}\right)"
        return f"{shown}^{{{exp}}}" if exp else shown


def show(*sides: Any, label: str = "") -> None:
    """Display sides joined by equals signs, as in `show("A'(0)", slope, label="A.16")`.

    A side is a sympy expression, or a string of LaTeX. Nothing is evaluated or checked.
    """
    if len(sides) < 2:
        raise ValueError('An equation needs two sides or more, as in show("A", expression).')
    latex = " = ".join(side if isinstance(side, str) else sp.latex(side) for side in sides)
    plain = " = ".join(map(str, sides))
    if label:
        latex, plain = rf"{latex} \qquad \text{{({label})}}", f"{plain}   ({label})"
    display({"text/latex": rf"$\displaystyle {latex}$", "text/plain": plain}, raw=True)


def n_terms(formula: sp.Basic) -> int:
    """An upper bound on the number of terms, once every bracket is multiplied out."""
    sizes = [n_terms(part) for part in formula.args]
    if isinstance(formula, sp.Pow):
        # Both are capped, since the count itself could grow too long to work out.
        power = max(1, int(sp.Min(abs(formula.exp.as_coeff_Add()[0]), MAX_TERMS)))
        return max(comb(min(sizes[0], MAX_TERMS) - 1 + power, power), sizes[1])
    if formula.is_Add:
        return sum(sizes)
    return prod(sizes) if formula.is_Mul else max(sizes, default=1)


def can_simplify(formula: sp.Expr) -> bool:
    """Whether it is small enough. To sympy, exp(0.123α) is a polynomial of degree 123."""
    numbers = [x for power in formula.atoms(sp.exp) for x in power.atoms(sp.Rational)]
    return all(abs(x.p) <= 50 for x in numbers) and n_terms(formula) <= 200


def exact(value: Any) -> sp.Expr:
    """A number or formula with its floats as the fractions that were meant: 1/6, not 0.1666…"""
    formula = sp.sympify(value, strict=True)
    if not isinstance(formula, sp.Expr):
        raise TypeError(f"{value!r} is not a number or a formula.")
    return formula.xreplace({x: _fraction(x) for x in formula.atoms(sp.Float)})


def _fraction(x: sp.Float) -> sp.Rational:
    simple = sp.Rational(x).limit_denominator(10_000)
    return simple if abs(simple - x) <= 1e-15 * abs(x) else sp.Rational(repr(float(x)))
