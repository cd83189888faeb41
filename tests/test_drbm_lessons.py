"""Lessons 01, 02 and 04, with general proofs of their small cases; and the class plans."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pytest
import sympy as sp
from helpers import LESSONS, ROOT
from probing import assert_right, assert_wrong
from scipy.special import softmax
from sympy import exp

from drbm_edu import exact, symbolic

# A DRBM in symbols, with two inputs, two classes and two hidden units.
x, b, c, d = (sp.Matrix(sp.symbols(f"{name}:2", real=True)) for name in "xbcd")
W, U = (sp.Matrix(2, 2, sp.symbols(f"{name}:2:2", real=True)) for name in "WU")


def energy(y, h):
    h = sp.Matrix(h)
    return sp.expand(-b.dot(x) - c.dot(h) - d[y] - x.dot(W * h) - U.row(y).dot(h))


def total_input(y, j):
    return x.dot(W.col(j)) + U[y, j] + c[j]


def by_differences(alpha, d, y, unit):
    def slopes(log_P, point):
        nudges = 1e-5 * np.eye(point.size).reshape(-1, *point.shape)
        return np.reshape([log_P(point + e) - log_P(point - e) for e in nudges], point.shape) / 2e-5

    def log_P(alpha, d):
        return np.log(softmax(d + unit.log_partition(alpha).sum(axis=1))[y])

    return slopes(lambda a: log_P(a, d), alpha), slopes(lambda d: log_P(alpha, d), d)


def gradients(sign=1, A="log_partition", slope="mean", order=1):
    def function(alpha, d, y, unit):
        P = softmax(d + getattr(unit, A)(alpha).sum(axis=1))
        delta = sign * ((np.arange(len(d)) == y) - P)
        return (np.diag(delta) @ getattr(unit, slope)(alpha), delta)[::order]

    return function


def only_bernoulli(alpha, d, y, unit):
    delta = gradients()(alpha, d, y, unit)[1]
    return delta[:, None] / (1 + np.exp(-alpha)), delta


def sigmoid(a):
    return 1 / (1 + exp(-a))


def log_P1(a0, a1):
    return sp.log(1 + exp(a1)) - sp.log(2 + exp(a0) + exp(a1))


def direct_slope(W, a0, a1):
    return W * (sigmoid(a1) - (exp(a0) + exp(a1)) / (2 + exp(a0) + exp(a1)))


def six(a0, a1):
    return sum(exp(h0 * a0 + h1 * a1) for h0 in (-1, 1) for h1 in (0, 1, 2))


def row(a):
    return 1 + exp(a) + exp(a) ** 2


RIGHT = [
    ("hidden_is_on", lambda v, W, b, c, Z: sigmoid(c + v * W)),
    ("hidden_is_on", lambda v, W, b, c, Z: (1 + sp.tanh((c + v * W) / 2)) / 2),
    ("six_terms", lambda a0, a1: [six(a0, a1), 2 * sp.cosh(a0) * row(a1)]),
    ("six_terms", lambda a0, a1: exp(a1 - a0) * (1 + exp(2 * a0)) * (1 + 2 * sp.cosh(a1))),
    ("slope_for_input", direct_slope),
    ("class_gradients", gradients()),
    ("class_gradients", by_differences),
    ("product_of_sums", lambda a, s: np.exp(exact.configurations(len(a), s) @ a).sum()),
]
WRONG = [
    ("hidden_is_on", lambda v, W, b, c, Z: sigmoid(-c - v * W), "P(h = 0 | v)"),
    ("hidden_is_on", lambda v, W, b, c, Z: sigmoid(b * v + c + v * W), "its term in b"),
    ("hidden_is_on", lambda v, W, b, c, Z: exp(b * v + c + v * W) / Z, "Divide it by P(v)"),
    ("hidden_is_on", lambda v, W, b, c, Z: [sigmoid(c + v * W), sigmoid(c + W)], "Line 2"),
    (
        "hidden_is_on",
        lambda v, W, b, c, Z: exp(b * v + c + v * W) / (exp(b * v) + exp(b * v + c + v * W)),
        "neither Z nor b",
    ),
    ("six_terms", six, "All that you wrote is true"),
    ("six_terms", lambda a0, a1: exp(a0) * row(a1) + exp(-a0) * row(a1), "only α₀"),
    ("six_terms", lambda a0, a1: (1 + exp(a0)) * row(a1), "not 0 and 1"),
    ("six_terms", lambda a0, a1: 2 * sp.cosh(a0) + row(a1), "do not add"),
    ("six_terms", lambda a0, a1: 2 * sp.cosh(a1) * row(a0), None),
    ("slope_for_input", lambda W, a0, a1: direct_slope(1, a0, a1), "slope for c"),
    ("slope_for_input", lambda W, a0, a1: direct_slope(W, a1, a0), "true class 0"),
    ("slope_for_input", lambda W, a0, a1: W * log_P1(a0, a1).diff(a1), "term for class 0"),
    (
        "slope_for_input",
        lambda W, a0, a1: [log_P1(a0, a1), direct_slope(W, a0, a1)],
        "log P itself",
    ),
    (
        "slope_for_input",
        lambda W, a0, a1: W * sum(sp.Derivative(log_P1(a0, a1), a) for a in (a0, a1)),
        "still holds a derivative",
    ),
    ("class_gradients", gradients(sign=-1), "Check the sign"),
    ("class_gradients", gradients(slope="log_partition"), "not by A itself"),
    ("class_gradients", gradients(A="mean"), None),
    ("class_gradients", gradients(order=-1), "swapped"),
    ("class_gradients", only_bernoulli, "Use unit.mean"),
    ("class_gradients", lambda *case: gradients()(*case)[0], "2 separate values"),
]


@pytest.mark.parametrize(("name", "function"), RIGHT)
def test_any_right_route_passes(name, function):
    assert_right(name, function)


@pytest.mark.parametrize(("name", "function", "advice"), WRONG)
def test_a_slip_gets_true_advice_or_none(name, function, advice):
    assert_wrong(name, function, advice)


def test_Z_cancels_for_any_number_of_classes_and_hidden_vectors(capsys):
    E, (y, m, h, C, H, Z) = symbolic.indexed("E"), sp.symbols("y m h C H Z")

    def ratio(Z):
        above = sp.Sum(exp(-E[y, h]) / Z, (h, 1, H))
        return above / sp.Sum(above.subs(y, m), (m, 1, C))

    symbolic.steps(ratio(Z), (ratio(1), "A.12"))
    assert "[proved]" in capsys.readouterr().out


def test_the_energy_gives_the_numerator_of_equation_15_for_any_states(capsys):
    s = symbolic.indexed("s")
    k0, k1, K = sp.symbols("k0 k1 K")
    first, second = (sp.Sum(exp(s[k0] * total_input(1, j)), (k0, 1, K)) for j in (0, 1))
    symbolic.steps(
        sp.Sum(exp(-energy(1, [s[k0], s[k1]])), (k0, 1, K), (k1, 1, K)),
        (exp(b.dot(x) + d[1]) * first * second, "A.13 and A.14"),
    )
    assert "[proved]" in capsys.readouterr().out


def test_only_a_missing_edge_lets_the_table_factor():
    a0, a1, J = sp.symbols("a0 a1 J", real=True)
    table = sp.Matrix(2, 2, lambda h0, h1: exp(h0 * a0 + h1 * a1 + J * h0 * h1))
    assert sp.solve(sp.expand(table.det()), J) == [0]


def test_the_surprise_for_any_number_of_classes(capsys):
    score, (y, other, m, C) = symbolic.indexed("score"), sp.symbols("y other m C")
    total = sp.Sum(exp(score[m]), (m, 1, C))
    symbolic.steps(
        sp.Derivative(score[y] - sp.log(total), score[other]),
        (sp.KroneckerDelta(y, other) - exp(score[other]) / total, "the surprise"),
    )
    assert "[proved]" in capsys.readouterr().out


def test_the_four_gradients_for_any_unit():
    A = sp.Function("A")
    scores = [d[y] + A(total_input(y, 0)) + A(total_input(y, 1)) for y in (0, 1)]
    total = exp(scores[0]) + exp(scores[1])
    delta = [int(y == 0) - exp(scores[y]) / total for y in (0, 1)]
    for_U = [delta[y] * A(total_input(y, 0)).fdiff() for y in (0, 1)]
    claims = {d[1]: delta[1], U[1, 0]: for_U[1], c[0]: sum(for_U), W[1, 0]: x[1] * sum(for_U)}
    for parameter, claim in claims.items():
        gap = sp.diff(scores[0] - sp.log(total), parameter) - claim
        assert sp.expand(sp.numer(sp.together(gap))) == 0


def test_the_twin_differs_by_a_factor_that_all_classes_share():
    def summed_out(y, states):
        return sum(exp(-energy(y, h)) for h in product(states, repeat=2))

    twin = {symbol: 2 * symbol for symbol in [*W, *U, *c]}
    twin |= {d[y]: d[y] - sum(U.row(y)) for y in (0, 1)}
    shared = exp(-sum(x.T * W) - sum(c))
    for y in (0, 1):
        assert symbolic.same(summed_out(y, [-1, 1]), shared * summed_out(y, [0, 1]).xreplace(twin))


def guide_rows(heading):
    """The cells of each row of the table under a heading of the teaching guide."""
    section = (ROOT / "docs/teaching.md").read_text("utf-8").split(heading)[1].split("\n#")[0]
    return [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")][2:]


def test_every_class_plan_fits_its_90_minutes():
    assert sum(int(row[0]) for row in guide_rows("### One class")) == 90
    for _, _, in_the_room, _ in guide_rows("### Courses"):
        assert sum(map(int, re.findall(r"\((\d+)\)", in_the_room))) <= 90, in_the_room


def test_the_plans_give_each_lesson_the_minutes_that_it_states():
    planned = Counter()
    for row in guide_rows("### Courses"):
        for number, minutes in re.findall(r"(\d\d)[a-d]? \((\d+)\)", "".join(row)):
            planned[number] += int(minutes)
    assert {f"{number:02}" for number in range(1, 10)} <= set(planned)
    for number, minutes in planned.items():
        assert f"In about {minutes} minutes" in LESSONS[int(number)].read_text("utf-8"), number
