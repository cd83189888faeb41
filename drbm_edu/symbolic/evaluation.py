"""The value of a formula on one instance, in mpmath's long numbers."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

import mpmath as mp
import sympy as sp

from .names import Formula
from .tidying import TooHard

MAX_OPERATIONS = 100_000
# mpmath raises a ValueError at a pole, and one of the last four for a function that it lacks.
NO_VALUE = (ArithmeticError, ValueError, RuntimeError, TypeError, NameError, KeyError)
Number = Any  # mpmath has no annotations
Bound = dict[Formula, Number]  # the indices of the sums round a formula
Term = Callable[[Number], Number]


class Round(NamedTuple):
    """How to draw an instance."""

    size: int | None  # of every sum, or None for a mixture
    span: tuple[int, int]  # of the numbers
    favourites: tuple[Formula, ...] = ()  # numbers to try before those


class NoCase(ArithmeticError):
    """A formula in cases has none for this instance."""


def add(terms: list[Number]) -> Number:
    """A sum. If the first 60% of its digits cancel, the rest is rounding error, and it is 0."""
    total = mp.fsum(terms)
    cancels = total and mp.mag(total) < max(map(mp.mag, terms)) - int(0.6 * mp.mp.prec)
    return mp.mpf(0) if cancels else total


@cache
def _in_mpmath(function: Formula, n_arguments: int) -> Callable[..., Number]:
    blanks = sp.symbols(f"x:{n_arguments}")
    return sp.lambdify(blanks, function(*blanks) if blanks else function, "mpmath")


@lru_cache(maxsize=4096)
def _quotient(above: int, below: int, bits: int) -> Number:
    """The same few fractions are wanted thousands of times."""
    return mp.fdiv(above, below, prec=bits)


@lru_cache(maxsize=4096)
def _suits(named: Formula, number: Formula) -> bool:
    """Whether the number has all that is assumed of the symbol, such as being positive."""
    return all(getattr(number, f"is_{fact}") == holds for fact, holds in named.assumptions0.items())


@lru_cache(maxsize=4096)
def _entry(base: Formula, *at: float) -> str:
    """Such as "W[1, 2]". sympy is slow to print a name."""
    return f"{base}[{', '.join(f'{index:g}' for index in at)}]"


class Instance:
    """One case to try. Each symbol gets its value when it is first needed."""

    def __init__(
        self, rng: random.Random, round_: Round, sizes: set[str], given: list[Formula]
    ) -> None:
        self.rng = rng
        self.round = round_
        self.sizes = sizes
        self.given = given
        self.drawn: dict[str, Formula] = {}
        self.operations = 0

    def value(self, formula: Formula, bound: Bound, far: bool = False) -> Number:
        """`far` allows any magnitude, as the tail of an endless sum needs."""
        self.operations += 1
        if self.operations > MAX_OPERATIONS:
            raise TooHard
        if formula.is_Symbol or formula.is_Indexed:
            return bound[formula] if formula in bound else self._look_up(formula, bound)
        if formula.is_Rational:
            return self._in_range(_quotient(formula.p, formula.q, mp.mp.prec), far)
        if formula is sp.zoo or formula is sp.nan:
            raise ZeroDivisionError
        if formula.is_Piecewise:
            for case, holds in formula.args:
                if self.value(holds, bound, far):
                    return self.value(case, bound, far)
            raise NoCase
        if isinstance(formula, sp.Sum | sp.Product | sp.Integral):
            return self._loop(formula, formula.limits, bound, far)
        if isinstance(formula, sp.Limit):
            inner, variable, point, sides = formula.args
            return _limit(
                lambda at: self.value(inner, bound | {variable: at}, far=True),
                lambda: self.value(point, bound),
                str(sides),
            )
        return self._apply(formula, [self.value(part, bound, far) for part in formula.args], far)

    def _apply(self, formula: Formula, parts: list[Number], far: bool) -> Number:
        if formula.is_Add:
            return add(parts)
        if formula.is_Mul:
            return mp.fprod(parts)
        if hasattr(formula, "example"):  # an undefined function
            blanks, example = formula.example.args
            self.drawn[str(formula.func(*blanks))] = example
            return self.value(example, dict(zip(blanks, parts, strict=True)), far)
        if formula.func in (sp.Heaviside, sp.sign) and not parts[0]:
            raise TooHard  # these are the slopes of Max and Abs, which have none at the corner
        if formula.is_Relational:  # so that 0.1 + 0.2 is not less than 0.3
            parts = [add([parts[0], -parts[1]]), 0]
        if parts and formula.func != sp.log and mp.mag(parts[-1]) > 2000:
            raise TooHard  # exp of so large a number would fill the memory
        function = _in_mpmath(formula.func if parts else formula, len(parts))
        result = +mp.mpmathify(function(*parts))
        return result if not parts and formula.is_infinite else self._in_range(result, far)

    @staticmethod
    def _in_range(number: Number, far: bool) -> Number:
        """Beside a huge number, a mistake in a small one would be lost in the rounding."""
        most = mp.inf if far else max(70, mp.mp.prec // 4)
        if number and not abs(mp.mag(number)) < most:
            raise TooHard
        return number

    def _look_up(self, named: Formula, bound: Bound) -> Number:
        at = [self.value(index, bound) for index in getattr(named, "indices", [])]
        key = _entry(named.base, *map(float, at)) if at else named.name
        if key not in self.drawn:
            self._draw(named, key, at)
        return _quotient(self.drawn[key].p, self.drawn[key].q, mp.mp.prec)

    def _draw(self, named: Formula, key: str, at: list[Number]) -> None:
        """Try numbers until one meets the conditions. One on p[j] is for every entry of p."""
        tests: list[tuple[Formula, Bound]] = [(fact, {}) for fact in self.given if fact.has(named)]
        if at:
            for fact in self.given:
                entries = (p for p in fact.atoms(sp.Indexed) if p.base == named.base)
                tests += [(fact, dict(zip(p.indices, at, strict=False))) for p in entries]
        before = self.drawn
        for number in self._candidates(named, key, [fact for fact, _ in tests]):
            self.drawn = before | {key: number}
            self.operations += 10
            with suppress(*NO_VALUE):
                if _suits(named, number) and all(self.value(*test) for test in tests):
                    return
        self.drawn = before
        raise TooHard

    def _candidates(self, named: Formula, key: str, facts: list[Formula]) -> Iterator[Formula]:
        favourites = self.round.favourites
        if key in self.sizes:
            yield from self._shuffled([x for x in favourites if x.is_Integer and x <= 50])
            yield sp.Integer(self.round.size or self.rng.randint(1, 5))
        else:
            yield from self._shuffled(list(favourites))
            low, high = self.round.span
            if named.is_integer:
                yield from map(sp.Integer, self._shuffled(list(range(low, high + 1))))
            else:  # Halves are left out, since they are too often special.
                tenths = [n for n in range(10 * low, 10 * high + 1) if n % 5]
                yield from (sp.Rational(n, 10) for n in self._shuffled(tenths))
        # A condition such as α > 100, or h² = h, may allow only values near its own numbers.
        edges = sorted(sp.Tuple(1, *facts).atoms(sp.Rational), key=float)
        near = [x + n for x in edges for n in range(-4, 4)]
        near += [x * n / 10 for x in edges for n in range(-19, 20)]
        yield from self._shuffled(near)

    def _shuffled(self, numbers: list[Formula]) -> list[Formula]:
        return self.rng.sample(numbers, len(numbers))

    def _loop(self, loop: Formula, limits: Formula, bound: Bound, far: bool) -> Number:
        if not limits:
            return self.value(loop.function, bound, far)
        index, *ends = limits[-1]
        low, high = (self.value(end, bound) for end in ends)
        is_integral = isinstance(loop, sp.Integral)
        is_finite = not is_integral and mp.isint(low) and mp.isint(high)

        def term(at: Number) -> Number:
            return self._loop(loop, limits[:-1], bound | {index: mp.mpf(at)}, far or not is_finite)

        if is_finite and high >= low - 1:
            terms = [term(at) for at in range(int(low), int(high) + 1)]
            return add(terms) if isinstance(loop, sp.Sum) else mp.fprod(terms)
        if not is_integral and (loop.func, high) != (sp.Sum, mp.inf):
            raise TooHard
        for sign in (mp.sign(end) for end in (low, high) if mp.isinf(end)):
            if abs(term(sign * 1e12)) >= abs(term(sign * 1e9)) > 0:
                return mp.inf * mp.sign(term(sign * 1e12))
        return _integral(term, low, high) if is_integral else _series(term, low)


def _series(term: Term, low: Number) -> Number:
    """mp.nsum would give a value even where a series has none."""
    terms = [term(low)]
    while max(map(abs, terms[-20:])) >= mp.eps * max(map(abs, terms)):
        terms += [term(low + len(terms) + at) for at in range(20 + len(terms) // 4)]
    return add(terms)


def _integral(term: Term, low: Number, high: Number) -> Number:
    ends = [low, 0, high] if low < 0 < high else [low, high]
    # mpmath judges its error as if the integral were near 1.
    scale = mp.quad(lambda at: abs(term(at)), ends, maxdegree=2) or 1
    total, error = mp.quad(lambda at: term(at) / scale, ends, error=True)
    if error > mp.sqrt(mp.eps):
        raise TooHard
    return mp.chop(total, mp.eps**0.6) * scale


def _limit(term: Term, point: Callable[[], Number], sides: str) -> Number:
    """The value that a term settles on as it comes near to a point, from each of its sides."""
    digits = mp.mp.dps
    with mp.workdps(10 * digits):  # 0/0 loses the digits of the distance, perhaps several times
        target = point()
        # One distance is whole and the other is not, so that nothing periodic seems to settle.
        far, farther = mp.mpf(10) ** digits, mp.pi * mp.mpf(10) ** (digits + 10)
        if mp.isinf(target):
            paths = [(term(mp.sign(target) * far), term(mp.sign(target) * farther))]
        else:
            signs = [{"+": 1, "-": -1}[side] for side in sides]
            paths = [(term(target + s / far), term(target + s / farther)) for s in signs]
    first, *others = (_settled(*path) for path in paths)
    if any(other != first and add([first, -other]) for other in others):
        raise NoCase
    return first


def _settled(near: Number, nearer: Number) -> Number:
    if not add([near, -nearer]):
        return +nearer
    if abs(nearer) < abs(near) / 1000 and abs(near) < 1e-6:
        return mp.mpf(0)
    if abs(nearer) > abs(near) * 1000 and abs(near) > 1e6:
        return mp.inf * mp.sign(nearer.real)
    raise TooHard
