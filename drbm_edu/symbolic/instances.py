"""Trying two formulas on seeded numbers, with no algebra."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from typing import Any

import mpmath as mp
import sympy as sp

PROVED, CHECKED, UNDECIDED, FALSE = "proved", "checked on instances", "undecided", "false"
SMALL, NEGATIVE, MIXED, WIDE = (0, 1), (-3, 0), (-3, 3), (-12, 12)
# The size of every sum, or 0 for a mixture, and the span of the numbers. Small cases come first.
ROUNDS = [(1, SMALL), (2, NEGATIVE), (3, MIXED), (4, SMALL), (0, MIXED), (1, NEGATIVE), (2, SMALL)]
ROUNDS += [(3, SMALL), (4, NEGATIVE), (5, MIXED), *[(0, SMALL), (0, MIXED), (0, WIDE)] * 6]
MAX_OPERATIONS = 100_000
# mpmath raises a ValueError at a pole, and one of the last three for a function that it lacks.
NO_VALUE = (ArithmeticError, ValueError, RuntimeError, TypeError, NameError)


class TooHard(ArithmeticError):
    """The work has passed one of its limits, which are all on size and never on time."""


def compare(sides: Any, names: Sequence[str], given: list[Any], sizes: set[str]) -> tuple[str, str]:
    """A status for the two sides, and if they differ, a sentence that says where."""
    if any(hasattr(call, "example") for call in sp.Tuple(*given).atoms(sp.Function)):
        return UNDECIDED, ""  # our example of a function would not meet the condition
    # Quadrature is slow, and one of Python's floats, such as np.exp(1), has only so many digits.
    has_float = any(10**12 < abs(n.p) < 10**17 and n.q > 1 for n in sides.atoms(sp.Rational))
    digits = 20 if has_float or sides.has(sp.Integral, sp.oo) else 200
    edges = [(2, (0, 0)), (2, (1, 1))] * sides.has(sp.Piecewise)  # likely cases of their own
    unchecked, operations = {1, 2, 3, 4}, 0
    for seed, (size, span) in enumerate(ROUNDS + edges):
        instance = Instance(seed, dict.fromkeys(sizes, size), span, given)
        with suppress(*NO_VALUE), mp.workdps(digits):
            if not all(instance.value(condition, {}) for condition in given):
                raise TooHard
            a, b = (instance.value(side, {}) for side in sides)
            if gap := _add([a, -b]):
                with mp.workdps(2 * digits):  # a true gap stays, and rounding error shrinks
                    a, b = (mp.chop(instance.value(side, {})) for side in sides)
                    is_stable = mp.isinf(gap) or abs(a - b - gap) < abs(gap) / 1000
                if is_stable and any(mp.isfinite(x) and not x.imag for x in (a, b)):
                    return FALSE, _evidence(instance.drawn, names, a, b)
            else:
                unchecked -= {size}
        operations += instance.operations
        if operations > MAX_OPERATIONS * (2 if unchecked else 0.5):
            break
    return UNDECIDED if unchecked else CHECKED, ""


def _evidence(drawn: dict[str, Any], names: Sequence[str], a: Any, b: Any) -> str:
    digits = next(n for n in count(6) if mp.nstr(a, n) != mp.nstr(b, n))
    a, b = (
        "not finite" if mp.isinf(x) else "not a real number" if x.imag else mp.nstr(x, digits)
        for x in (a, b)
    )
    shown = {key: f"{float(x):.12g}" if x.is_number else x for key, x in drawn.items()}
    values = ", ".join(f"{k} = {shown[k]}" for k in sorted(shown, key=lambda k: ("[" in k, k)))
    return f"With {values or 'these numbers'},\n{names[0]} is {a}, but {names[1]} is {b}."


def _add(terms: list[Any]) -> Any:
    """A sum. If the first 60% of its digits cancel, the rest is rounding error, and it is 0."""
    total = mp.fsum(terms)
    cancels = total and mp.mag(total) < max(map(mp.mag, terms)) - 0.6 * mp.mp.prec
    return mp.mpf(0) if cancels else total


@cache
def _in_mpmath(function: Any, n_arguments: int) -> Any:
    blanks = sp.symbols(f"x:{n_arguments}")
    return sp.lambdify(blanks, function(*blanks) if blanks else function, "mpmath")


class Instance:
    """One case to try. Each symbol gets its value when it is first needed."""

    def __init__(self, seed: int, sizes: dict[str, int], span: Any, given: list[Any]) -> None:
        self.rng, self.sizes, self.span, self.given = random.Random(seed), sizes, span, given
        self.drawn: dict[str, Any] = {}
        self.operations = 0

    def value(self, formula: Any, bound: dict[Any, Any], far: bool = False) -> Any:
        """`bound` holds the indices of the sums round the formula. `far` allows any magnitude."""
        self.operations += 1
        if self.operations > MAX_OPERATIONS:
            raise TooHard
        if formula.is_Symbol or formula.is_Indexed:
            return bound[formula] if formula in bound else self._look_up(formula, bound)
        if formula.is_Piecewise:
            cases = (case for case, holds in formula.args if self.value(holds, bound, far))
            return self.value(next(cases, sp.nan), bound, far)
        if isinstance(formula, sp.Sum | sp.Product | sp.Integral):
            return self._loop(formula, formula.limits, bound, far)
        parts = [self.value(part, bound, far) for part in formula.args]
        if formula.is_Add or formula.is_Mul:
            return _add(parts) if formula.is_Add else mp.fprod(parts)
        if hasattr(formula, "example"):  # an undefined function
            blanks, example = formula.example.args
            self.drawn[str(formula.func(*blanks))] = example
            return self.value(example, dict(zip(blanks, parts, strict=True)), far)
        if formula.func in (sp.Heaviside, sp.sign) and not parts[0]:
            raise TooHard  # these are the slopes of Max and Abs, which have none at the corner
        if formula.is_Relational:  # so that 0.1 + 0.2 is not less than 0.3
            parts = [_add([parts[0], -parts[1]]), 0]
        if parts and formula.func != sp.log and mp.mag(parts[-1]) > 2000:
            raise TooHard  # exp of so large a number would fill the memory
        result = +mp.mpmathify(_in_mpmath(formula.func if parts else formula, len(parts))(*parts))
        # Beside a huge number, a mistake in a small one would be lost in the rounding.
        most = mp.inf if far else max(70, mp.mp.prec // 4)
        if result and not abs(mp.mag(result)) < most and formula not in (sp.oo, -sp.oo):
            raise TooHard
        return result

    def _look_up(self, named: Any, bound: dict[Any, Any]) -> Any:
        at = [self.value(index, bound) for index in getattr(named, "indices", [])]
        key = f"{named.base}[{', '.join(f'{float(i):g}' for i in at)}]" if at else named.name
        if key not in self.drawn:
            self._draw(named, key, at)
        return mp.mpf(self.drawn[key].p) / self.drawn[key].q

    def _draw(self, named: Any, key: str, at: list[Any]) -> None:
        """Try numbers until one meets the conditions. One on p[j] is for every entry of p."""
        tests: list[Any] = [(condition, {}) for condition in self.given if condition.has(named)]
        for condition in self.given if at else []:
            entries = (p for p in condition.atoms(sp.Indexed) if p.base == named.base)
            tests += [(condition, dict(zip(p.indices, at, strict=False))) for p in entries]
        facts, before = named.assumptions0.items(), self.drawn
        for number in self._candidates(named, key, tests):
            self.drawn, self.operations = before | {key: number}, self.operations + 10
            with suppress(*NO_VALUE):
                is_allowed = all(getattr(number, f"is_{fact}") == holds for fact, holds in facts)
                if is_allowed and all(self.value(*test) for test in tests):
                    return
        self.drawn = before
        raise TooHard

    def _candidates(self, named: Any, key: str, tests: list[Any]) -> Iterator[Any]:
        (low, high), scale = self.span, 1 if named.is_integer else 10
        usual = [n for n in range(low * scale, high * scale + 1) if scale == 1 or n % 5]
        usual = usual or [low * scale]  # halves are left out, since they are too often special
        if key in self.sizes:
            usual = [self.sizes[key] or self.rng.randint(1, 5)]
        yield from (sp.Rational(n, scale) for n in self.rng.sample(usual, len(usual)))
        # A condition such as α > 100, or h² = h, may allow only values near its own numbers.
        edges = sorted(sp.Tuple(1, *(test for test, _ in tests)).atoms(sp.Rational), key=float)
        near = [x + n for x in edges for n in range(-4, 4)]
        near += [x * n / 10 for x in edges for n in range(-19, 20)]
        yield from self.rng.sample(near, len(near))

    def _loop(self, loop: Any, limits: tuple[Any, ...], bound: dict[Any, Any], far: bool) -> Any:
        if not limits:
            return self.value(loop.function, bound, far)
        index, low, high = limits[-1][0], *(self.value(end, bound) for end in limits[-1][1:])
        is_finite = not isinstance(loop, sp.Integral) and mp.isint(low) and mp.isint(high)

        def term(at: Any) -> Any:
            return self._loop(loop, limits[:-1], bound | {index: mp.mpf(at)}, far or not is_finite)

        if is_finite and high >= low - 1:
            terms = [term(at) for at in range(int(low), int(high) + 1)]
            return _add(terms) if isinstance(loop, sp.Sum) else mp.fprod(terms)
        if not isinstance(loop, sp.Integral) and (loop.func, high) != (sp.Sum, mp.inf):
            raise TooHard
        for sign in (mp.sign(end) for end in (low, high) if mp.isinf(end)):
            if abs(term(sign * 1e12)) >= abs(term(sign * 1e9)) > 0:
                return mp.inf * mp.sign(term(sign * 1e12))
        if isinstance(loop, sp.Sum):  # mp.nsum would give a value even where a series has none
            terms = [term(low)]
            while max(map(abs, terms[-20:])) >= mp.eps * max(map(abs, terms)):
                terms += [term(low + len(terms) + at) for at in range(20 + len(terms) // 4)]
            return _add(terms)
        ends = [low, 0, high] if low < 0 < high else [low, high]
        # mpmath judges its error as if the integral were near 1.
        scale = mp.quad(lambda at: abs(term(at)), ends, maxdegree=2) or 1
        total, error = mp.quad(lambda at: term(at) / scale, ends, error=True)
        if error > mp.sqrt(mp.eps):
            raise TooHard
        return mp.chop(total, mp.eps**0.6) * scale
