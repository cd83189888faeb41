"""From a set of states and their weights to a unit."""

from dataclasses import replace
from multiprocessing import TimeoutError as OutOfTime
from typing import Any

import numpy as np
import sympy as sp

from ..units import DerivedUnit, tree
from ..units.endless import EndlessStates
from .algebra import alpha, exact, h
from .closed_forms import edge_of_domain, integral, series
from .names import Formula
from .states import MAX_STATES, checked_states, checked_weight, weight_at
from .tabulation import tabulate
from .unit_latex import definition_in_latex, short_latex, shortest, sum_and_mean_in_latex

MAX_WRITTEN_OUT = 9  # terms, in the formula that a unit shows
POINTS_TO_DRAW = 800
SECONDS = 30  # for sympy to find a closed form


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
    states = checked_states(states)
    if isinstance(states, list):
        return _from_list(states, weight, name)
    weight = checked_weight(weight)
    if isinstance(states, sp.Range) and _vanishes(weight, states):
        near: Any = states.intersect(sp.Range(-MAX_STATES, MAX_STATES + 1))
        return _from_list(list(near), weight, name)
    for state in _spaced(_endless(states, weight), -30, 30, 120):
        weight_at(weight, exact(state))
    from joblib import Parallel, delayed  # here, since the first lessons derive no unit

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


def _from_list(states: list[sp.Expr], weight: Any, name: str) -> DerivedUnit:
    listed = isinstance(weight, list | tuple | range | np.ndarray)
    formulas = [checked_weight(w) for w in (weight if listed else [weight] * len(states))]
    if len(formulas) != len(states):
        raise ValueError(f"Give one weight for each of the {len(states)} states.")
    pairs = [(s, weight_at(w, s)) for s, w in zip(states, formulas, strict=True)]
    pairs = [(s, w) for s, w in pairs if not w.is_zero]
    if len({s for s, _ in pairs}) < 2:
        raise ValueError("A unit needs two or more different states whose weight is above 0.")
    values, log_weights = np.array([(s, sp.log(w.evalf(20))) for s, w in pairs], dtype=float).T
    if np.abs(log_weights).max() > 700:
        raise ValueError("Keep each weight between 1e-300 and 1e300, or leave its state out.")
    terms = [w * sp.exp(s * alpha) for s, w in pairs]
    total = sp.Add(*terms)
    if len(terms) <= MAX_WRITTEN_OUT:
        latex, mean = sum_and_mean_in_latex(shortest(total))
    else:
        first, second, last = (short_latex(terms[at]) for at in (0, 1, -1))
        latex = rf"{first} + {second} + \dots + {last}"
        mean = r"e^{-A(\alpha)} \sum_k s_k w_k e^{s_k \alpha}"
    return DerivedUnit(
        name=name,
        definition=r"\sum_k w_k e^{s_k \alpha}",
        latex=latex,
        mean_latex=mean,
        tree=tree.flatten(total),
        bounds=(-np.inf, np.inf),
        continuous=False,
        values=values,
        log_weights=log_weights,
        table=None,
    )


def _vanishes(weight: sp.Expr, states: sp.Range) -> bool:
    """Whether every state past ±MAX_STATES has the weight 0, as with binomial(5, h)."""
    far = MAX_STATES + sp.Dummy(integer=True, positive=True)
    ends = [sp.sign(end) * far for end in (states.inf, states.sup) if abs(end) > MAX_STATES]
    return all(weight.subs(h, end) == 0 for end in ends)


def _from_closed_form(states: Formula, weight: sp.Expr, name: str) -> DerivedUnit:
    """Raises ArithmeticError with the reason, if it knows one."""
    continuous = isinstance(states, sp.Interval)
    low, high = edge_of_domain(states.inf, -1, weight), edge_of_domain(states.sup, +1, weight)
    if not low < high:
        raise ArithmeticError(
            "the sum diverges for every α, or all but one, since the weight does not fall fast "
            "enough as h grows in size, in the way that exp(-h**2) does"
        )
    total = integral(states, weight, low, high) if continuous else series(states, weight)
    total = shortest(total)
    latex, mean = sum_and_mean_in_latex(total)
    bounds = float(low), float(high)
    endless = _endless(states, weight)
    unit = DerivedUnit(
        name=name,
        definition=definition_in_latex(states, weight),
        latex=latex,
        mean_latex=mean,
        tree=tree.flatten(total),
        bounds=bounds,
        continuous=continuous,
        values=np.zeros(0),
        log_weights=np.zeros(0),
        table=tabulate(total, *bounds),
        endless=tuple(endless),
    )
    # We dropped sympy's conditions, so add the states up numerically, on both sides of 0.
    for at in unit.cap(unit.start + np.array([[-1.13], [0.79]])):
        endless.cells(unit, at)
    # A picture shows the states that matter for α from −5 to 5.
    ends = unit.cap(np.array([-5.0, 5.0]))
    start, stop = unit.mean(ends) + np.array([-1, 1]) * (5 * np.sqrt(unit.variance(ends)) + 1)
    values = _spaced(endless, start, stop, POINTS_TO_DRAW)
    return replace(unit, values=values, log_weights=endless.log_weights(values))


def _endless(states: Formula, weight: sp.Expr) -> EndlessStates:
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
    width = stop - start
    start = max(states.low, min(start, states.high - width))
    stop = min(states.high, max(stop, states.low + width))
    middles = (np.arange(count) + 0.5) / count  # since a weight may be infinite at an end
    return np.unique(states.nearest(start + middles * (stop - start)))
