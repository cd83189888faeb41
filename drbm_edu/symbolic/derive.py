"""From a set of states and their weights to a closed form, and on to a unit."""

import re
from dataclasses import replace
from itertools import islice
from multiprocessing import TimeoutError as OutOfTime
from typing import Any

import numpy as np
import sympy as sp
from joblib import Parallel, delayed

from ..units import DerivedUnit, tree
from ..units.derived import EndlessStates
from .algebra import alpha, can_simplify, exact, h
from .tabulation import tabulate

MAX_STATES, MAX_WRITTEN_OUT, POINTS_TO_DRAW, SECONDS = 256, 9, 800, 30
EXAMPLES = "[-1, 0, 1], range(5), sp.Interval(0, sp.oo), sp.Reals or sp.Naturals0"


def derive_unit(states: Any, weight: Any = 1, name: str = "derived") -> DerivedUnit:
    """Let sympy find the unit that has these states, for use wherever a unit is accepted.

    Parameters
    ----------
    states
        A list or range of up to 256 numbers, an `sp.Interval` (which may be endless), `sp.Reals`,
        or endless whole numbers: `sp.Naturals0`, `sp.Naturals`, `sp.Integers` or an `sp.Range`.
    weight
        A formula in the state, `symbolic.h`. For a list of states it may be a list.
    name
        What tables and legends call the unit.

    Raises ValueError if the sum never converges, or sympy finds no closed form in 30 seconds.
    """
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f'name must be some text, such as "uniform", not {name!r}.')
    states = _checked_states(states)
    if isinstance(states, list):
        return _from_list(states, weight, name)
    weight = _checked_weight(weight)
    if isinstance(states, sp.Range) and _vanishes(weight, states):
        near: Any = states.intersect(sp.Range(-MAX_STATES, MAX_STATES + 1))
        return _from_list(list(near), weight, name)
    for state in _spaced(_endless(states, weight), -30, 30, 120):
        _weight_at(weight, exact(state))
    # sympy may search for ever, and only another process can be stopped. joblib needs 2 for that.
    worker = Parallel(n_jobs=2, backend="loky", timeout=SECONDS)
    try:
        [unit] = worker([delayed(_from_closed_form)(states, weight, name)])
        return unit
    except OutOfTime:
        reason = f"sympy was still busy after {SECONDS} seconds"
    except ArithmeticError as error:
        reason = str(error) or "its formula divides by 0"
    except Exception:  # sympy and mpmath give up with errors of every kind
        reason = "sympy finds no closed form that agrees with the sum itself"
    example = "np.linspace(-3, 3, 25)" if isinstance(states, sp.Interval) else "range(20)"
    raise ValueError(
        f"Could not sum the weight {weight} over the states {states}: {reason}. "
        f"Try a simpler weight, or list the states that matter, in the manner of {example}."
    )


def _checked_states(states: Any) -> Any:
    """An interval, an endless range, or else a list of exact numbers."""
    if isinstance(states, sp.Set):
        ranges = {sp.Naturals0: (0, sp.oo), sp.Naturals: (1, sp.oo), sp.Integers: (-sp.oo, sp.oo)}
        if states in ranges:
            return sp.Range(*ranges[states])
        if isinstance(states, sp.Interval) and not states.free_symbols:
            return sp.Interval(exact(states.start), exact(states.end))
        if isinstance(states, sp.Range) and states.is_finite_set is False:
            return states
    try:
        if isinstance(states, dict | sp.Set) and not isinstance(states, sp.FiniteSet | sp.Range):
            raise TypeError
        listed = [exact(state) for state in islice(states, MAX_STATES + 1)]
        if not all(state.is_number and state.is_real for state in listed):
            raise TypeError
    except (TypeError, ValueError):
        raise ValueError(f"states must be numbers, as in {EXAMPLES}, not {states!r}.") from None
    if len(listed) > MAX_STATES:
        raise ValueError(f"List up to {MAX_STATES} states, or use sp.Interval or sp.Naturals0.")
    return listed


def _checked_weight(weight: Any) -> sp.Expr:
    try:
        formula = exact(weight)
    except (TypeError, ValueError):
        raise ValueError(
            "weight must be a number or a sympy formula in symbolic.h, like 1 + symbolic.h, "
            f"not {weight!r}. A list of weights needs a list of states."
        ) from None
    if others := sorted(str(x) for x in formula.free_symbols if str(x) != "h"):
        raise ValueError(f"The weight may depend only on symbolic.h, and not on {others[0]}.")
    return formula.xreplace(dict.fromkeys(formula.free_symbols, h))


def _weight_at(weight: sp.Expr, state: Any) -> sp.Expr:
    try:
        value = weight.subs(h, state)
    except (TypeError, ValueError):  # as when a condition compares complex numbers
        value = sp.nan
    if not (value.is_number and value.evalf().is_nonnegative):
        raise ValueError(
            f"A weight must be finite and not negative, but at h = {float(state):g} it is "
            f"{value.evalf(4)}. Change the weight, or leave such states out."
        )
    return value


def _from_list(states: list[sp.Expr], weight: Any, name: str) -> DerivedUnit:
    listed = isinstance(weight, list | tuple | range | np.ndarray)
    formulas = [_checked_weight(w) for w in (weight if listed else [weight] * len(states))]
    if len(formulas) != len(states):
        raise ValueError(f"Give one weight for each of the {len(states)} states.")
    pairs = [(s, _weight_at(w, s)) for s, w in zip(states, formulas, strict=True)]
    pairs = [(s, w) for s, w in pairs if not w.is_zero]
    if len({s for s, _ in pairs}) < 2:
        raise ValueError("A unit needs two or more different states whose weight is above 0.")
    values, log_weights = np.array([(s, sp.log(w.evalf(20))) for s, w in pairs], dtype=float).T
    if np.abs(log_weights).max() > 700:
        raise ValueError("Keep each weight between 1e-300 and 1e300, or leave its state out.")
    terms = [w * sp.exp(s * alpha) for s, w in pairs]
    total = sp.Add(*terms)
    if len(terms) <= MAX_WRITTEN_OUT:
        latex, mean = _shown(_tidy(total))
    else:
        latex = rf"{_latex(terms[0])} + {_latex(terms[1])} + \dots + {_latex(terms[-1])}"
        mean = r"e^{-A(\alpha)} \sum_k s_k w_k e^{s_k \alpha}"
    return DerivedUnit(
        name, r"\sum_k w_k e^{s_k \alpha}", latex, mean,
        tree.flatten(total), (-np.inf, np.inf), False, values, log_weights, None,
    )  # fmt: skip


def _vanishes(weight: sp.Expr, states: sp.Range) -> bool:
    """Whether every state past ±MAX_STATES has the weight 0, as with binomial(5, h)."""
    far = MAX_STATES + sp.Dummy(integer=True, positive=True)
    ends = [sp.sign(end) * far for end in (states.inf, states.sup) if abs(end) > MAX_STATES]
    return all(weight.subs(h, end) == 0 for end in ends)


def _from_closed_form(states: Any, weight: sp.Expr, name: str) -> DerivedUnit:
    """Raises ArithmeticError with the reason, if it knows one."""
    continuous = isinstance(states, sp.Interval)
    low, high = _edge(states.inf, -1, weight), _edge(states.sup, +1, weight)
    if not low < high:
        raise ArithmeticError(
            "the sum diverges for every α, or all but one, since the weight does not fall fast "
            "enough as h grows in size, in the way that exp(-h**2) does"
        )
    total = _integral(states, weight, low, high) if continuous else _series(states, weight)
    total, bounds = _tidy(total), (float(low), float(high))
    endless, (latex, mean) = _endless(states, weight), _shown(total)
    unit = DerivedUnit(
        name, _definition(states, weight), latex, mean,
        tree.flatten(total), bounds, continuous, np.zeros(0), np.zeros(0),
        tabulate(total, *bounds), tuple(endless),
    )  # fmt: skip
    # We dropped sympy's conditions, so add the states up numerically, on both sides of 0.
    for at in unit.cap(unit.start + np.array([[-1.13], [0.79]])):
        endless.cells(unit, at)
    # A picture shows the states that matter for α from −5 to 5.
    ends = unit.cap(np.array([-5.0, 5.0]))
    start, stop = unit.mean(ends) + np.array([-1, 1]) * (5 * np.sqrt(unit.variance(ends)) + 1)
    values = _spaced(endless, start, stop, POINTS_TO_DRAW)
    return replace(unit, values=values, log_weights=endless.log_weights(values))


def _endless(states: Any, weight: sp.Expr) -> EndlessStates:
    """log(exp(−h²)) underflows where −h² does not, so each factor takes its own logarithm."""
    log_weight: sp.Expr = sp.S.Zero
    for factor in sp.Mul.make_args(weight.rewrite(sp.gamma)):
        base, power = factor.as_base_exp()
        log_base = sp.loggamma(*base.args) if base.func is sp.gamma else sp.log(abs(base))
        log_weight += power * log_base
    step = abs(int(states.step)) if isinstance(states, sp.Range) else 0
    return EndlessStates(float(states.inf), float(states.sup), step, tree.flatten(log_weight))


def _spaced(states: EndlessStates, start: float, stop: float, count: int) -> np.ndarray:
    """Up to `count` states between start and stop, or next to the states' own end."""
    low, high, width = states.low, states.high, stop - start
    start, stop = max(low, min(start, high - width)), min(high, max(stop, low + width))
    middles = (np.arange(count) + 0.5) / count  # since a weight may be infinite at an end
    return np.unique(states.nearest(start + middles * (stop - start)))


def _edge(end: sp.Expr, side: int, weight: sp.Expr) -> sp.Expr:
    """The α at which exp(hα) grows just as fast as the weight falls, towards this end."""
    far = sp.Dummy(positive=True)
    # Going far out and back again leaves only the last piece of a weight that has several.
    tail = weight.subs(h, side * (far + 10**6)).subs(far, far - 10**6)
    if end.is_finite or tail == 0:
        return side * sp.oo
    log_tail = sp.expand_log(sp.log(tail.rewrite(sp.gamma)), force=True)
    edge = -side * sp.limit(log_tail / far, far, sp.oo)
    if not edge.is_comparable:
        raise ArithmeticError("sympy cannot tell for which α the sum converges")
    return edge


def _integral(states: sp.Interval, weight: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    # Written as a positive distance from its one edge, α needs no conditions and no complex roots.
    gap = sp.Dummy(positive=True)
    a, distance = alpha, gap
    if low.is_finite != high.is_finite:
        a, distance = (low + gap, alpha - low) if low.is_finite else (high - gap, high - alpha)
    total = sp.integrate(sp.powsimp(weight * sp.exp(a * h)), (h, states.inf, states.sup))
    return _main_case(total).subs(gap, distance)


def _series(states: sp.Range, weight: sp.Expr) -> sp.Expr:
    """The sum over h = first + k·step, as a power series in t = exp(step·α)."""
    if states.inf.is_infinite and states.sup.is_infinite:
        return _series(sp.Range(0, sp.oo), weight) + _series(sp.Range(-sp.oo, 0), weight)
    first, side = (states.inf, 1) if states.inf.is_finite else (states.sup, -1)
    step = side * abs(states.step)
    k, t = sp.Dummy(integer=True, nonnegative=True), sp.Dummy(positive=True)
    term = sp.expand_func(weight.subs(h, first + k * step)) * t**k
    total = _main_case(sp.summation(term, (k, 0, sp.oo)))
    return sp.exp(first * alpha) * total.subs(t, sp.exp(step * alpha))


def _main_case(result: sp.Expr) -> sp.Expr:
    """sympy's formula without its conditions, if any. They are often narrower than the truth."""

    def choose(*cases: Any) -> sp.Expr:
        return next(value for value, condition in cases if not isinstance(condition, sp.Eq))

    total: Any = result.replace(sp.Piecewise, choose)
    if total.has(sp.Integral, sp.Sum, sp.meijerg, sp.polar_lift, sp.exp_polar):
        raise ArithmeticError("sympy finds no closed form")
    if total.has(sp.oo, -sp.oo, sp.zoo, sp.nan):
        raise ArithmeticError("sympy finds it infinite, as when the weight is infinite at a state")
    return total


def _definition(states: Any, weight: sp.Expr) -> str:
    term = sp.Mul(weight, sp.exp(h * alpha), evaluate=weight == 1)
    if isinstance(states, sp.Interval):
        return _latex(sp.Integral(term, (h, states.inf, states.sup)))
    return rf"\sum_{{h \in {sp.latex(states)}}} {_latex(term)}"


def _tidy(formula: sp.Expr) -> sp.Expr:
    """The shortest form that sympy finds, if the formula is small enough to search."""
    if not can_simplify(formula):
        return formula
    simple = sp.simplify(formula)
    hyperbolic: Any = formula.replace(sp.exp, lambda x: sp.cosh(x) + sp.sinh(x))
    forms = formula, sp.factor(formula), simple, sp.expand(simple), sp.together(hyperbolic)
    return min(forms, key=lambda form: len(re.sub(r"\\left|\\right", "", sp.latex(form))))


def _shown(total: sp.Expr) -> tuple[str, str]:
    """The sum and the mean, in LaTeX."""
    mean = sp.diff(sp.expand_log(sp.log(total), force=True), alpha)
    return _latex(total), _latex(_tidy(mean))


def _latex(formula: Any) -> str:
    unwieldy = [x for x in formula.atoms(sp.Rational) if min(abs(x.p), x.q) > 1000]
    return sp.latex(formula.xreplace({x: x.evalf(6) for x in unwieldy}))
