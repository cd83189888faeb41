"""Proving two formulas equal, by a fixed list of valid rewrites.

sympy's `simplify` is not used: it may take any time, and it changes with sympy's version.
"""

from functools import partial, reduce

import sympy as sp

from .algebra import n_terms
from .names import LOOPS, Formula, name_of, named_in
from .tidying import TooHard

MOST_TERMS = 300  # that a proof may multiply out
LONGEST_LOOP = 1000  # beyond which a closed form may hold a huge number
HIGHEST_POWER = 4  # of k, in a sum of k^power · r^k


def proves(left: Formula, right: Formula, given: list[Formula]) -> bool:
    """Whether the two are the same wherever both are defined."""
    if sp.Tuple(left, right).has(sp.Float, sp.Integral, sp.Limit):
        return False
    # Each side goes alone, so that two endless sums cannot cancel unexamined.
    sides = sp.Tuple(_standard(left, given), _standard(right, given))
    if sides.has(sp.oo, -sp.oo, sp.zoo, sp.nan):
        return False
    gap = sides[0] - sides[1]
    forms = (rewrite(gap) for rewrite in (sp.expand_power_exp, _expanded))
    return any(_expanded(sp.numer(sp.together(form))) == 0 for form in forms)


def _standard(formula: Formula, given: list[Formula]) -> Formula:
    """Rewrite from the inside out, towards one form for formulas that are equal."""
    if formula.is_Indexed or not formula.args:
        return formula
    inner, *others = (_standard(part, given) for part in formula.args)
    if isinstance(formula, LOOPS):
        return _loops(formula.func, given, inner, *others)
    if isinstance(formula, sp.log):
        return _logarithm(inner, given)
    if isinstance(formula, sp.sin | sp.cos | sp.tan):
        return formula.func(inner).rewrite(sp.exp)
    if isinstance(formula, sp.erfc):
        return 1 - sp.erf(inner)
    return formula.func(inner, *others)


def _logarithm(inner: Formula, given: list[Formula]) -> Formula:
    expanded = _expanded(inner)
    has_low_powers = all(abs(n.p) * n.q < 20 for n in expanded.atoms(sp.Rational))
    if has_low_powers and sp.count_ops(expanded) < 60:
        inner = sp.factor(expanded)
    # sympy understands signs but not inequalities. If q < 1, it is told that 1 − q is positive.
    gaps = [fact.gts - fact.lts for fact in given if isinstance(fact, sp.Lt | sp.Gt)]
    signs = {s * gap: s * sp.Symbol(f"({gap})", positive=True) for gap in gaps for s in (1, -1)}
    logs = sp.expand_log(sp.log(inner.xreplace(signs)))
    return logs.replace(sp.Sum, partial(_loops, sp.Sum, given))


def _loops(kind: Formula, given: list[Formula], body: Formula, *limits: Formula) -> Formula:
    return reduce(partial(_loop, kind, given), limits, body)


def _loop(kind: Formula, given: list[Formula], body: Formula, limit: Formula) -> Formula:
    """A sum or product, split up, and with all that does not depend on its index taken out."""
    k, low, high = limit
    count = high - low + 1
    is_series = kind == sp.Sum and high is sp.oo
    if not (low.is_integer and (is_series or (count.is_integer and count.is_nonnegative))):
        raise TooHard
    if any(abs(number) > LONGEST_LOOP for number in sp.Tuple(low, high).atoms(sp.Rational)):
        raise TooHard
    join = sp.Add if kind == sp.Sum else sp.Mul
    if count.is_Integer and count * n_terms(body) <= MOST_TERMS:
        return join(*(body.xreplace({k: low + step}) for step in range(count)))
    if kind == sp.Sum:
        return join(*(_sum(term, limit, given) for term in join.make_args(_expanded(body))))
    above, below = map(_expanded, sp.together(body).as_numer_denom())  # one fraction, in one form
    factors = join.make_args(sp.expand_power_exp(sp.factor_terms(above / below)))
    return join(*(_product(factor, limit, given) for factor in factors))


def _sum(term: Formula, limit: Formula, given: list[Formula]) -> Formula:
    k, low, high = limit
    constant, rest = sp.factor_terms(term).as_independent(k, as_Add=False)
    for delta in sp.Mul.make_args(rest):
        if isinstance(delta, sp.KroneckerDelta) and k in delta.args:
            m = delta.indices[0] + delta.indices[1] - k
            if {m >= low, m <= high} <= {sp.true, *given}:
                return term.xreplace({k: m})  # δ(k, m) leaves one term
    closed = _closed_form(rest, limit, given)
    if closed is None and high is sp.oo:
        raise TooHard  # a series may be split only into parts that converge
    return constant * (_relabelled(sp.Sum, rest, limit) if closed is None else closed)


def _closed_form(term: Formula, limit: Formula, given: list[Formula]) -> Formula | None:
    """The sum of k^power times a geometric sequence, or None if the term is of another kind."""
    k, low, high = limit
    power = sp.S(term.as_powers_dict().get(k, 0))
    if not (power.is_Integer and 0 <= power <= HIGHEST_POWER):
        return None
    geometric = term / k**power
    ratio = _expanded(sp.powsimp(geometric.xreplace({k: k + 1}) / geometric))
    if ratio.has(k) or geometric.has(sp.KroneckerDelta, sp.Piecewise):
        return None
    if high is sp.oo and not _shrinks(ratio, given):
        return None
    if ratio == 1:
        first, last = sp.Dummy(integer=True), sp.Dummy(integer=True)
        powers = sp.summation(k**power, (k, first, last)).xreplace({first: low, last: high})
        return geometric.xreplace({k: low}) * powers

    # The sum from k onwards is r^k times `tail`, and each r·d/dr brings down a factor k.
    r = sp.Dummy()
    tail: Formula = 1 / (1 - r)
    for _ in range(power):
        tail = k * tail + r * tail.diff(r)
    onwards = geometric * tail.xreplace({r: ratio})
    beyond = 0 if high is sp.oo else onwards.xreplace({k: high + 1})
    return onwards.xreplace({k: low}) - beyond


def _shrinks(ratio: Formula, given: list[Formula]) -> bool:
    """Whether the conditions put the ratio between −1 and 1."""
    ratio = sp.powsimp(ratio)
    if isinstance(ratio, sp.exp):
        return _is_negative(ratio.args[0], given)
    return _is_negative(ratio - 1, given) and _is_negative(-1 - ratio, given)


def _is_negative(formula: Formula, given: list[Formula]) -> bool:
    """Whether it is so by itself, or by one condition such as α < 2 or p[j] > 0."""
    for fact in given:
        if not isinstance(fact, sp.Lt | sp.Gt):
            continue
        for named, edge, side in [(fact.lts, fact.gts, -1), (fact.gts, fact.lts, 1)]:
            if isinstance(named, sp.Symbol | sp.Indexed) and edge.is_number:
                inside = {
                    entry: edge + side * sp.Dummy(positive=True)
                    for entry in named_in(formula)
                    if entry == named or (_is_any_entry(named) and name_of(entry) == name_of(named))
                }
                if sp.expand_mul(formula.xreplace(inside)).is_negative:
                    return True
    return bool(formula.is_negative)


def _is_any_entry(named: Formula) -> bool:
    indices = named.indices if named.is_Indexed else ()
    return bool(indices) and len({index for index in indices if index.is_Symbol}) == len(indices)


def _product(factor: Formula, limit: Formula, given: list[Formula]) -> Formula:
    k, low, high = limit
    count = high - low + 1
    constant, rest = sp.factor_terms(factor).as_independent(k, as_Add=False)
    if not rest.has(k):
        return factor**count
    if isinstance(factor, sp.exp):
        return sp.exp(_loop(sp.Sum, given, factor.args[0], limit))
    return constant**count * _relabelled(sp.Product, rest, limit)


def _relabelled(kind: Formula, body: Formula, limit: Formula) -> Formula:
    """Loops that are equal get the same index, and one within another does not."""
    k, low, high = limit
    inside = [index.dummy_index for loop in body.atoms(*LOOPS) for index in loop.variables]
    new = sp.Dummy("k", dummy_index=max(inside, default=0) + 1, integer=True)
    return kind(body.xreplace({k: new}), (new, low, high))


def _expanded(formula: Formula) -> Formula:
    if n_terms(formula) > MOST_TERMS:
        raise TooHard
    return sp.expand(formula)
