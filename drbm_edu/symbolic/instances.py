"""Trying two formulas on seeded numbers, with no algebra."""

import random
from collections.abc import Sequence
from contextlib import suppress
from itertools import count

import mpmath as mp
import sympy as sp
from sympy.core.relational import Relational

from .evaluation import MAX_OPERATIONS, NO_VALUE, Instance, NoCase, Number, Round, add
from .names import Formula
from .tidying import TooHard

PROVED, CHECKED, UNDECIDED, FALSE = "proved", "checked on instances", "undecided", "false"
SMALL, NEGATIVE, MIXED, WIDE = (0, 1), (-3, 0), (-3, 3), (-12, 12)
# Small cases come first, since the first that fails is shown.
ROUNDS = [
    Round(1, SMALL),
    Round(2, NEGATIVE),
    Round(3, MIXED),
    Round(4, SMALL),
    Round(None, MIXED),
    Round(1, NEGATIVE),
    Round(2, SMALL),
    Round(3, SMALL),
    Round(4, NEGATIVE),
    Round(5, MIXED),
    *[Round(None, SMALL), Round(None, MIXED), Round(None, WIDE)] * 6,
]
CORNERS = (sp.Min, sp.Max, sp.Abs, sp.sign, sp.Heaviside, sp.floor, sp.ceiling, Relational)
MOST_LANDMARKS = 12


def compare(
    sides: Formula, names: Sequence[str], given: list[Formula], sizes: set[str], seed: int
) -> tuple[str, str]:
    """A status for the two sides, and if they differ, a sentence that says where."""
    if any(hasattr(call, "example") for call in sp.Tuple(*given).atoms(sp.Function)):
        return UNDECIDED, ""  # our example of a function would not meet the condition
    # Quadrature is slow, and one of Python's floats, such as np.exp(1), has only so many digits.
    is_rough = sides.has(sp.Float, sp.Integral, sp.oo)
    rounds = ROUNDS[:4] + _rounds_at_corners(sides) + ROUNDS[4:]
    unchecked = {1, 2, 3, 4}
    operations = 0
    for number, round_ in enumerate(rounds):
        instance = Instance(random.Random(1000 * seed + number), round_, sizes, given)
        with suppress(*NO_VALUE), mp.workdps(20 if is_rough else 200):
            if values := _difference(instance, sides):
                return FALSE, _evidence(instance.drawn, names, *values)
            if not round_.favourites:
                unchecked.discard(round_.size or 0)
        operations += instance.operations
        if operations > MAX_OPERATIONS * (2 if unchecked else 0.5):
            break
    return UNDECIDED if unchecked else CHECKED, ""


def _rounds_at_corners(sides: Formula) -> list[Round]:
    """min(q, 0.95) differs from q only beyond 0.95, so try at and around each such number."""
    corners = sides.atoms(*CORNERS)
    if not corners:
        return []
    parts = (part for corner in corners for part in sp.preorder_traversal(corner))
    constants = {part for part in parts if isinstance(part, sp.Expr) and part.is_comparable}
    sizes = sorted({abs(sp.Rational(str(x.evalf(15)))) for x in constants if x.is_finite})
    landmarks: list[Formula] = [sp.S.Zero, sp.S.One, *sizes[-MOST_LANDMARKS:]]
    landmarks += [1 / x for x in landmarks if x]
    nudge = sp.Rational(1, 10**6)
    points = [near for x in landmarks for near in (x, x + nudge, x - nudge, 2 * x + 1)]
    points += [sp.S(30), sp.S(1000), sp.S(10**6)]
    points = list(dict.fromkeys(signed for x in points for signed in (x, -x)))
    alone = [Round(2, MIXED, (point,)) for point in points]
    return alone + [Round(2, MIXED, tuple(points))] * 20


def _difference(instance: Instance, sides: Formula) -> tuple[Number, Number] | None:
    """The two values, if they differ. It raises one of `NO_VALUE` if it cannot tell."""
    if not all(instance.value(condition, {}) for condition in instance.given):
        raise TooHard
    a, b = (_value(instance, side) for side in sides)
    if mp.isnan(a) or mp.isnan(b):
        is_stable = True
    elif gap := add([a, -b]):
        with mp.workdps(2 * mp.mp.dps):  # a true gap stays, and rounding error shrinks
            a, b = (mp.chop(instance.value(side, {})) for side in sides)
            is_stable = mp.isinf(gap) or abs(a - b - gap) < abs(gap) / 1000
    else:
        return None
    if is_stable and any(mp.isfinite(x) and not x.imag for x in (a, b)):
        return a, b
    raise TooHard


def _value(instance: Instance, side: Formula) -> Number:
    """nan, for a formula in cases of which none applies."""
    try:
        value = instance.value(side, {})
    except NoCase:
        return mp.nan
    if mp.isnan(value):
        raise TooHard
    return value


def _evidence(drawn: dict[str, Formula], names: Sequence[str], a: Number, b: Number) -> str:
    digits = next(n for n in count(6) if mp.nstr(a, n) != mp.nstr(b, n))
    keys = sorted(drawn, key=lambda key: ("[" in key, key))
    shown = [f"{float(drawn[key]):.12g}" if drawn[key].is_number else drawn[key] for key in keys]
    values = ", ".join(f"{key} = {value}" for key, value in zip(keys, shown, strict=True))
    return (
        f"With {values or 'these numbers'},\n"
        f"{names[0]} is {_in_words(a, digits)}, but {names[1]} is {_in_words(b, digits)}."
    )


def _in_words(value: Number, digits: int) -> str:
    if mp.isnan(value):
        return "not defined"
    if mp.isinf(value):
        return "not finite"
    return "not a real number" if value.imag else str(mp.nstr(value, digits))
