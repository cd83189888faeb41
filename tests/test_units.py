import mpmath
import numpy as np
import pytest
import sympy as sp
from helpers import FINITE_UNITS, UNITS

from drbm_edu import DRBM, exact, symbolic, units
from drbm_edu.symbolic import N, alpha

SIZES = [*np.logspace(-13, 3, 49), 0.00124, 0.00126, 8.9, 9.1, 12, 37, 89]
ALPHAS = np.array([0, *SIZES, *np.negative(SIZES)])


def domain(unit):
    return ALPHAS[ALPHAS < 0] if unit == units.RectifiedLinear() else ALPHAS


def oracle(unit, a):
    """(A, A′) to 60 digits."""
    a = a if isinstance(a, mpmath.mpf) else mpmath.mpf(float(a))
    if unit in FINITE_UNITS:
        states, weights = FINITE_UNITS[unit]
        terms = [w * mpmath.exp(s * a) for s, w in zip(states, weights or [1] * 8, strict=False)]
        return mpmath.log(sum(terms)), mpmath.fdot(states, terms) / sum(terms)
    if unit == units.RectifiedLinear():
        return -mpmath.log(1 - mpmath.exp(a)), 1 / (mpmath.exp(-a) - 1)
    area, pull = 1, 0
    if unit == units.TruncatedGaussian():
        area, pull = mpmath.ncdf(a), mpmath.npdf(a)
    return a**2 / 2 + mpmath.log(mpmath.sqrt(2 * mpmath.pi) * area), a + pull / area


@pytest.mark.parametrize("unit", UNITS, ids=str)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-8), (np.float32, 2e-4)])
def test_right_from_tiny_to_huge_inputs(unit, dtype, tolerance):
    grid = domain(unit).astype(dtype)
    with mpmath.workdps(60):
        expected = np.array([oracle(unit, a) for a in grid], dtype=float).T
    for got, truth in zip([unit.log_partition(grid), unit.mean(grid)], expected, strict=True):
        assert got.dtype == dtype
        assert (np.abs(got - truth) <= tolerance * np.maximum(1, np.abs(truth))).all()


@pytest.mark.parametrize("unit", UNITS, ids=str)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-6), (np.float32, 2e-4)])
def test_the_variance_and_its_slope_from_tiny_to_huge_inputs(unit, dtype, tolerance):
    grid = np.r_[domain(unit)[::3], -1e-12, -100, -1000].astype(dtype)
    with mpmath.workdps(90):
        step = mpmath.mpf(10) ** -25
        means = [
            [oracle(unit, mpmath.mpf(float(a)) + k * step)[1] for k in (-1, 0, 1)] for a in grid
        ]
        truth = [(b, (c - a) / (2 * step), (c - 2 * b + a) / step**2) for a, b, c in means]
    mean, variance, bend = np.array(truth, float).T
    assert unit.variance(grid).dtype == dtype
    assert (unit.variance(grid) >= 0).all()
    assert unit.variance(grid) == pytest.approx(variance, rel=tolerance, abs=1e-9)
    assert unit.derivatives(grid)[0] == pytest.approx(mean, rel=tolerance, abs=tolerance)
    usual = np.abs(bend) < 1e30
    assert unit.derivatives(grid)[2][usual] == pytest.approx(bend[usual], rel=1e-3, abs=5e-3)


@pytest.mark.parametrize("n_bins", [8, 9, 40])
def test_few_bins_and_many_have_the_moments_of_their_states(n_bins):
    expected = units.States(range(n_bins)).derivatives(ALPHAS)
    mean, variance, third = units.Binomial(n_bins).derivatives(ALPHAS)
    assert mean == pytest.approx(expected[0], rel=1e-6)
    assert variance == pytest.approx(expected[1], rel=1e-6)
    assert third == pytest.approx(expected[2], rel=1e-3, abs=1e-5 * n_bins**3)


def test_each_letter_of_a_categorical_unit_has_the_variance_of_a_bit():
    assert units.Categorical(2).variance(np.log([1, 3])) == pytest.approx([3 / 16, 3 / 16])


@pytest.mark.parametrize("unit", UNITS, ids=str)
def test_samples_have_the_mean_and_variance_that_the_log_partition_implies(unit):
    for a in (-1.5, -0.3) if unit == units.RectifiedLinear() else (-3.0, 0.0, 0.4):
        draws = unit.sample(np.full(100_000, a), 0)
        variance = (unit.mean(a + 1e-4) - unit.mean(a - 1e-4)) / 2e-4
        assert draws.mean() == pytest.approx(unit.mean(a), abs=5 * (variance / len(draws)) ** 0.5)
        assert draws.var() == pytest.approx(variance, rel=0.15)
    assert np.isfinite(unit.sample(domain(unit).astype(np.float32), 0)).all()


@pytest.mark.parametrize("unit", UNITS, ids=str)
def test_sympy_derives_the_mean_and_the_code_agrees(unit):
    total, mean = symbolic.partition(unit), symbolic.mean(unit)
    for a in (sp.Rational(-5, 2), sp.Rational(-1, 10)):
        assert unit.log_partition(float(a)) == pytest.approx(float(sp.log(total).subs(alpha, a)))
        assert unit.mean(float(a)) == pytest.approx(float(mean.subs(alpha, a)))
    if unit == units.RectifiedLinear():
        total, mean = (f.replace(sp.Piecewise, lambda first, *_: first[0]) for f in (total, mean))
    assert symbolic.same(sp.diff(total, alpha) / total, mean)


def test_sympy_arrives_at_the_printed_closed_forms():
    t = sp.exp(alpha)
    bell = sp.sqrt(2 * sp.pi) * sp.exp(alpha**2 / 2)
    for unit, closed in {
        units.Bernoulli(): 1 + t,
        units.Bipolar(): 2 * sp.cosh(alpha),
        units.Binomial(5): (1 - t**5) / (1 - t),
        units.RateCoded(4): (1 + t) ** 4,
        units.Gaussian(): bell,
        units.TruncatedGaussian(): bell * (1 + sp.erf(alpha / sp.sqrt(2))) / 2,
    }.items():
        assert symbolic.same(symbolic.partition(unit), closed)
        assert not symbolic.same(symbolic.partition(unit), closed + alpha)
    at_zero, elsewhere = symbolic.geometric_sum().args
    assert symbolic.same(elsewhere.expr, (1 - sp.exp((N + 1) * alpha)) / (1 - t))
    assert sp.limit(elsewhere.expr, alpha, 0) == at_zero.expr == N + 1
    assert symbolic.partition("rectified_linear").args[0] == (1 / (1 - t), t < 1)


def test_the_model_matches_sympys_conditional_and_its_gradient(rng):
    arrays = {"W": (2, 3), "U": (2, 3), "c": 3, "d": 2}
    arrays = {name: rng.normal(size=shape) for name, shape in arrays.items()}
    symbols = {name: sp.symarray(name, array.shape) for name, array in arrays.items()}
    values = {s: v for n, a in arrays.items() for s, v in zip(symbols[n].flat, a.flat, strict=True)}
    x, (W, U, c, d) = rng.normal(size=2), symbols.values()
    hidden = exact.configurations(3, [-1, 1])
    weights = [sum(sp.exp(d[y] + (x @ W + U[y] + c) @ h) for h in hidden) for y in (0, 1)]
    log_p = sp.log(weights[1] / sum(weights))
    model = DRBM.from_parameters(*arrays.values(), "bipolar")
    assert model.predict_log_proba([x])[0, 1] == pytest.approx(float(log_p.xreplace(values)))
    for name, gradient in model.gradient([x], [1]).items():
        slopes = [float(sp.diff(log_p, s).xreplace(values)) for s in symbols[name].flat]
        assert gradient.ravel() == pytest.approx(slopes)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: units.RectifiedLinear().mean([-1, 0]), "diverges"),
        (lambda: units.Binomial(1), "n_bins.*2 or more"),
        (lambda: units.Binomial(2.5), "whole number"),
        (lambda: units.RateCoded(0), "n_copies"),
        (lambda: units.States([1, 1]), "two or more"),
        (lambda: units.States([0, 1], [1, -1]), "positive"),
        (lambda: units.States([0, np.nan]), "NaN"),
        (lambda: units.get("tanh"), "bernoulli, bipolar"),
        (lambda: units.get(units.Bipolar), "brackets"),
    ],
)
def test_refusals(action, message):
    with pytest.raises(ValueError, match=message):
        action()
