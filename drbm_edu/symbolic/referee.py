"""Deciding whether one line equals another: first on instances, and then by a proof."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from math import prod
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from .algebra import n_terms
from .instances import FALSE, NO_VALUE, PROVED, UNDECIDED, TooHard, compare

NAMED, LOOPS = (sp.Symbol, sp.Indexed, AppliedUndef), (sp.Sum, sp.Product)
FACTS = ("positive", "negative", "nonnegative", "nonpositive", "integer", "even", "odd")
MOST_TERMS = 300  # that a proof may multiply out
Meanings = dict[str, Callable[..., Any]]  # what stands for a name, at each index or argument


class sigmoid(sp.Function):
    """σ(x) = 1 / (1 + exp(−x)), for symbols. For a number, sympy calls mpmath's `sigmoid`."""

    nargs = 1

    def fdiff(self, argindex: int = 1) -> Any:
        return self * (1 - self)

    def _eval_rewrite_as_exp(self, x: Any, **hints: Any) -> Any:
        return 1 / (1 + sp.exp(-x))

    def _latex(self, printer: Any, exp: str = "") -> str:
        return rf"\sigma\left({printer._print(self.args[0])}\right)" + f"^{{{exp}}}" * bool(exp)


def parts_of(formula: Any) -> tuple[Any, ...]:
    return tuple(formula.indices if formula.is_Indexed else formula.args)


def name_of(named: Any) -> str:
    """Symbols go by name, so a student's own alpha is ours. α, α[j] and α(x) are three things."""
    head = f"{named.base}[]" if named.is_Indexed else named.name
    return f"{head}/{len(parts_of(named))}" if named.args else str(named)


def named_in(formula: Any) -> Iterator[Any]:
    if isinstance(formula, NAMED):
        yield formula
    for part in parts_of(formula):
        yield from named_in(part)


class Referee:
    """Rules on any two of `formulas`. `given` lists their conditions and definitions."""

    def __init__(self, formulas: Sequence[Any], given: Sequence[Any]) -> None:
        self.definitions: dict[str, Any] = {}
        self.conditions = []
        for fact in given:
            if not isinstance(fact, sp.Eq) or not isinstance(fact.lhs, NAMED):
                self.conditions.append(fact)
            elif not all(part.is_Symbol for part in parts_of(fact.lhs)):
                raise ValueError(f"given cannot define {fact.lhs} alone. Define every entry.")
            elif name_of(fact.lhs) in {*self.definitions, *self._uses(fact.rhs)}:
                raise ValueError(f"given defines {fact.lhs} twice, or in terms of itself.")
            else:
                self.definitions[name_of(fact.lhs)] = fact

        everything = sp.Tuple(*formulas, *given)
        parts = list(sp.preorder_traversal(everything))
        limits = [limit for part in parts if isinstance(part, LOOPS) for limit in part.limits]
        self.sizes = {name_of(n) for limit in limits for n in named_in(sp.Tuple(*limit[1:]))}
        places = [
            ((name_of(part), axis) if part.is_Indexed else part, index)
            for part in parts
            if isinstance(part, sp.Indexed | sp.KroneckerDelta)
            for axis, index in enumerate(parts_of(part))
        ]
        self.integers = self.sizes | {name_of(n) for _, index in places for n in named_in(index)}
        # In ∂/∂x[m] of Σ x[j], m stands where j does, so it is one of the values of j.
        self.ranges = {
            index: (index, *ends)
            for summed, *ends in reversed(limits)
            for place, index in places
            if index.is_Symbol and (place, summed) in places and not sp.Tuple(*ends).has(index)
        }
        self.named = {name_of(named): named for named in reversed(list(named_in(everything)))}

    def _uses(self, formula: Any) -> set[str]:
        names = set(map(name_of, named_in(formula)))
        return names.union(*(self._uses(d.rhs) for n, d in self.definitions.items() if n in names))

    def rule(self, left: Any, right: Any, names: Sequence[str] = "ab") -> tuple[str, str]:
        """Whether two formulas are equal wherever both are defined, and if not, the evidence."""
        status, evidence = UNDECIDED, ""
        with suppress(*NO_VALUE):
            sides = self._written_out(sp.Tuple(left, right), {})
            given = list(self._written_out(sp.Tuple(*self.conditions), {}))
            for index, low, high in self._written_out(sp.Tuple(*self.ranges.values()), {}):
                given += [index >= low, index <= high] if sides.has(index) else []
            status, evidence = compare(sides, names, given, self.sizes)
            if status != FALSE and _proves(sides, given):
                status = PROVED
        return status, evidence

    def _written_out(self, formula: Any, meanings: Meanings) -> Any:
        """The formula with its definitions put in, its derivatives taken, and new indices."""
        out, at = (partial(method, meanings=meanings) for method in (self._written_out, self._at))
        new = sp.Dummy(real=True, integer=isinstance(formula, LOOPS) or None)
        if isinstance(formula, sp.Limit):
            raise TooHard
        if isinstance(formula, sp.Derivative):  # add a little to the variable, wherever it occurs
            *others, variable = formula.variables
            inner = sp.Derivative(formula.expr, *others) if others else formula.expr
            inner = at(inner, {variable: out(variable) + new})
            is_plain = sp.count_ops(inner) < 600 and not inner.has(sp.Eq, sp.Ne)
            if not is_plain or (slope := inner.diff(new)).has(sp.Derivative):
                raise TooHard
            return slope.xreplace({new: sp.S.Zero})
        if isinstance(formula, sp.Subs):
            return at(formula.expr, dict(zip(formula.variables, out(formula.point), strict=True)))
        if isinstance(formula, (*LOOPS, sp.Integral)):
            *others, (variable, low, high) = formula.limits
            inner = formula.func(formula.function, *others) if others else formula.function
            return formula.func(at(inner, {variable: new}), (new, out(low), out(high)))
        parts = list(map(out, parts_of(formula)))
        if isinstance(formula, NAMED):
            return self._meaning(name_of(formula), parts, meanings)
        formula = formula.func(*parts) if parts else formula
        by_exp = isinstance(formula, HyperbolicFunction | sigmoid)
        return formula.rewrite(sp.exp, deep=False) if by_exp else formula

    def _at(self, formula: Any, values: dict[Any, Any], meanings: Meanings) -> Any:
        """Write it out with new values for some variables. One for x[m] is for x[j] if j = m."""

        def entry(variable: Any, *indices: Any) -> Any:
            if not indices:
                return values[variable]
            old, place = self._written_out(sp.Tuple(variable, parts_of(variable)), meanings)
            change = (values[variable] - old) * prod(map(sp.KroneckerDelta, indices, place))
            return self._meaning(name_of(variable), indices, meanings) + change

        changed = {name_of(variable): partial(entry, variable) for variable in values}
        return self._written_out(formula, meanings | changed)

    def _meaning(self, name: str, parts: Sequence[Any], meanings: Meanings) -> Any:
        if name in meanings:
            return meanings[name](*parts)
        if name in self.definitions:
            left, right = self.definitions[name].args
            return self._at(right, dict(zip(parts_of(left), parts, strict=True)), meanings)
        named = self.named[name]
        facts = {fact: True for fact in FACTS if getattr(named, f"is_{fact}")}
        if name in self.sizes and facts.keys() <= {"integer"}:
            facts["positive"] = True
        facts["integer" if name in self.integers else "real"] = True
        if named.is_Function:
            # On instances, a smooth function with nothing special about it stands in.
            rng, blanks = random.Random(name), sp.symbols(f"t1:{len(parts) + 1}")
            a, b = (sum(sp.Rational(rng.randint(11, 99), 50) * t for t in blanks) for _ in "ab")
            sign = ("nonnegative" in facts) - ("nonpositive" in facts)
            example = sign * sp.exp(sp.sin(a) + b / 3) if sign else sp.cos(a + 1) + b / 3
            return _undefined(named.name, sp.Lambda(blanks, example), named.is_positive)(*parts)
        symbol = sp.Symbol(str(named.base) if parts else name, **facts)
        return sp.IndexedBase(symbol)[*parts] if parts else symbol


@cache
def _undefined(name: str, example: Any, is_positive: bool | None = None) -> Any:
    """A function of which nothing is known, but that its derivative is another such function."""

    def fdiff(call: Any, argindex: int = 1) -> Any:
        slope = sp.Lambda(example.variables, example.expr.diff(example.variables[argindex - 1]))
        return _undefined(name + "'" + str(argindex) * (len(call.args) > 1), slope)(*call.args)

    known = {"fdiff": fdiff, "example": example, "is_real": True, "is_positive": is_positive}
    return type(name, (sp.Function,), known)


def _proves(sides: Any, given: list[Any]) -> bool:
    """sympy's `simplify` and `summation` may take any time, and change with its version."""
    if sides.has(sp.Integral, sp.oo, -sp.oo, sp.zoo, sp.nan):
        return False  # even to split an endless sum would need a proof of its own
    gap = _standard(sides[0] - sides[1], given)
    forms = (rewrite(gap) for rewrite in (sp.expand_power_exp, _expanded))
    return any(_expanded(sp.numer(sp.together(form))) == 0 for form in forms)


def _standard(formula: Any, given: list[Any]) -> Any:
    """Rewrite from the inside out, towards one form for formulas that are equal."""
    if formula.is_Indexed or not formula.args:
        return formula
    inner, *others = (_standard(part, given) for part in formula.args)
    if isinstance(formula, LOOPS):
        return reduce(partial(_loop, formula.func, given), others, inner)
    if not isinstance(formula, sp.log):
        return formula.func(inner, *others)
    expanded = _expanded(inner)
    has_low_powers = all(abs(n.p) * n.q < 20 for n in expanded.atoms(sp.Rational))
    inner = sp.factor(expanded) if has_low_powers and sp.count_ops(expanded) < 60 else inner
    # sympy understands signs but not inequalities. If q < 1, it is told that 1 − q is positive.
    gaps = [c.gts - c.lts for c in given if isinstance(c, sp.Lt | sp.Gt)]
    signs = {s * gap: s * sp.Symbol(f"({gap})", positive=True) for gap in gaps for s in (1, -1)}
    logs = sp.expand_log(sp.log(inner.xreplace(signs)))
    return logs.replace(sp.Sum, lambda f, *ends: reduce(partial(_loop, sp.Sum, given), ends, f))


def _loop(kind: Any, given: list[Any], body: Any, limit: Any) -> Any:
    """A sum or product, split up, and with all that does not depend on its index taken out."""
    k, low, high = limit
    count, join = high - low + 1, sp.Add if kind == sp.Sum else sp.Mul
    if not (low.is_integer and count.is_integer and count.is_nonnegative):
        raise TooHard
    if count.is_Integer and count * n_terms(body) <= MOST_TERMS:
        return join(*(body.xreplace({k: low + step}) for step in range(count)))
    parts = []
    for part in join.make_args(_expanded(body) if kind == sp.Sum else sp.expand_power_exp(body)):
        constant, rest = sp.factor_terms(part).as_independent(k, as_Add=False)
        constant = constant if kind == sp.Sum else constant**count
        ratio = _expanded(rest.xreplace({k: k + 1}) / rest)
        deltas: Any = [f for f in sp.Mul.make_args(rest) if f.func == sp.KroneckerDelta]
        m = sp.Add(*deltas[0].args) - k if deltas and k in deltas[0].args else high + 1
        if not rest.has(k):
            parts.append(part * count if kind == sp.Sum else part**count)
        elif kind == sp.Product and isinstance(part, sp.exp):
            parts.append(sp.exp(_loop(sp.Sum, given, part.args[0], limit)))
        elif kind == sp.Sum and {m >= low, m <= high} <= {sp.true, *given}:
            parts.append(part.xreplace({k: m}))  # δ(k, m) leaves one term
        elif kind == sp.Sum and ratio.is_positive and not ratio.has(k):  # a geometric sum
            parts.append((part.xreplace({k: low}) - part.xreplace({k: high + 1})) / (1 - ratio))
        else:  # Loops that are equal get the same index, and one within another does not.
            inside = [v.dummy_index for loop in rest.atoms(*LOOPS) for v in loop.variables]
            new = sp.Dummy("k", dummy_index=max(inside, default=0) + 1, integer=True)
            parts.append(constant * kind(rest.xreplace({k: new}), (new, low, high)))
    return join(*parts)


def _expanded(formula: Any) -> Any:
    if n_terms(formula) > MOST_TERMS:
        raise TooHard
    return sp.expand(formula)
