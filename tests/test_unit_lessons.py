"""The exercises of lessons 03 and 11, and lesson 11's challenge."""

import math
from pathlib import Path

import nbformat
import numpy as np
import pytest
import sympy as sp
from probing import assert_right, assert_wrong

from drbm_edu import exercises
from drbm_edu.symbolic import h

E, k = sp.exp, sp.Symbol("k")


def closed_form(a):
    return 1 / np.tanh(a) - 1 / a


def by_quadrature(a):
    states, weights = np.polynomial.legendre.leggauss(400)
    terms = weights * np.exp(a[..., None] * states - np.abs(a)[..., None])
    return terms @ states / terms.sum(axis=-1)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("symmetric_factor", lambda a, N: sp.sinh((2 * N + 1) * a / 2) / sp.sinh(a / 2)),
        ("symmetric_factor", lambda a, N: [
            E(-N * a) * sp.Sum(E(k * a), (k, 0, 2 * N)),
            E(-N * a) * (1 - E((2 * N + 1) * a)) / (1 - E(a)),
        ]),
        ("laplace_mean", lambda a: 1 / (1 - a) - 1 / (1 + a)),
        ("laplace_mean", lambda a: [sp.Derivative(sp.log(2 / (1 - a**2)), a), 2 * a / (1 - a * a)]),
        ("uniform_mean", by_quadrature),
        ("uniform_mean", lambda a: np.where(abs(a) < 0.001, a / 3, closed_form(a))),
        ("uniform_mean", lambda a: np.where(a == 0, 0, closed_form(a))),
    ],
)  # fmt: skip
def test_any_right_route_passes(name, answer):
    assert_right(name, answer)


def a18_with_its_limit(a, N):
    return np.log((1 - np.exp((N + 1) * a)) / (1 - np.exp(a))) if a else math.log(N + 1)


def shifted_too_late(a, N):
    terms = np.exp(a * np.arange(N + 1))
    return np.log((terms / terms.max()).sum()) + np.log(terms.max())


@pytest.mark.parametrize(
    ("name", "answer", "advice"),
    [
        ("symmetric_factor", lambda a, N: sp.Sum(E(k * a), (k, -N, N)), "still holds"),
        ("symmetric_factor", lambda a, N: (E(-N * a) - E(N * a)) / (1 - E(a)), "N to N + 1"),
        ("symmetric_factor", lambda a, N: [
            sp.Sum(E(-k * a), (k, -N, N)), (1 - E((N + 1) * a)) / (1 - E(a))
        ], "Line 2 is the first wrong line"),
        ("laplace_mean", lambda a: 2 / (1 - a**2), "That is the factor"),
        ("laplace_mean", lambda a: sp.diff(sp.log(1 / (1 - a) - 1 / (1 + a)), a), "subtracted"),
        ("laplace_mean", lambda a: sp.Derivative(sp.log(2 / (1 - a**2)), a), "a derivative"),
        ("laplace_mean", lambda a: sp.Integral(h * E(-abs(h)), (h, -1, 1)), None),
        ("uniform_mean", closed_form, "dividing by 0"),
        ("uniform_mean", lambda a: np.where(a == 0, 2, closed_form(a)), None),
        ("uniform_mean", lambda a: np.where(
            abs(a) < 0.001, a / 3, np.cosh(a) / np.sinh(a) - 1 / a
        ), "from an overflow"),
        ("binomial_log_partition", a18_with_its_limit, "from an overflow"),
        ("binomial_log_partition", shifted_too_late, "from an overflow"),
    ],
)  # fmt: skip
def test_slips_fail_with_true_advice(name, answer, advice):
    assert_wrong(name, answer, advice)


@pytest.mark.slow
def test_the_challenge_can_be_met_by_the_unit_in_its_hint():
    path = Path(__file__).parents[1] / "notebooks/11_invent_a_unit.ipynb"
    cells, scope = nbformat.read(path, as_version=4).cells, {"h": h}
    wanted = ("import numpy", "X, y = ", "def contest")
    for cell in cells:
        if cell.cell_type == "code" and any(start in cell.source for start in wanted):
            exec(cell.source, scope)
    (hint,) = (
        cell.source for cell in cells if "mine = " in cell.source and "<details>" in cell.source
    )
    exec(hint.split("`")[1], scope)
    _, errors = scope["contest"](scope["mine"])
    assert len(errors) == 5
    assert errors.mean() < 16


def test_a_tiny_input_is_not_shown_as_zero():
    def wrong_near_zero(alpha):
        return np.where((alpha != 0) & (abs(alpha) < 1e-9), 1, right(alpha))

    right = exercises.yours_or_ours(lambda alpha: ..., "uniform_mean")
    assert "1e-11" in exercises.grade(wrong_near_zero, "uniform_mean").message
