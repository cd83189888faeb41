import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from joblib import Parallel
from probing import assert_right, assert_wrong
from scipy import stats

from drbm_edu import DRBM, RBM, datasets, load_model, symbolic, units
from drbm_edu.symbolic import algebra, alpha, derive, derive_unit, h
from drbm_edu.units import tree

SIZES = np.r_[np.logspace(-13, 3, 65), np.random.default_rng(0).uniform(0, 12, 40), 709]
ALPHAS = np.r_[0, SIZES, -SIZES]
SIXTHS = [1 / 6, 2 / 3, 1 / 6]


def uniform(a):
    return (mp.log(2 * mp.sinh(a) / a), mp.coth(a) - 1 / a) if a else (mp.log(2), 0)


def rayleigh(a):
    bell = mp.ncdf(a) / mp.npdf(a)
    return mp.log(1 + a * bell), (a + (1 + a**2) * bell) / (1 + a * bell)


def thirds(a):
    states = [mp.mpf(k) / 3 for k in range(3)]
    terms = [w * mp.exp(s * a) / 6 for s, w in zip(states, (1, 4, 1), strict=True)]
    return mp.log(sum(terms)), mp.fdot(states, terms) / sum(terms)


# The states, the weight, the domain, and (A, A′) from a derivation on paper.
LINE = (-np.inf, np.inf)
CASES = {
    "uniform": (sp.Interval(-1, 1), 1, LINE, uniform),
    "poisson": (sp.Naturals0, 1 / sp.factorial(h), LINE, lambda a: (mp.exp(a), mp.exp(a))),
    "rayleigh": (sp.Interval(0, sp.oo), h * sp.exp(-(h**2) / 2), LINE, rayleigh),
    "thirds": ([0, 1 / 3, 2 / 3], SIXTHS, LINE, thirds),
    "laplace": (
        sp.Reals, sp.exp(-abs(h)), (-1, 1), lambda a: (mp.log(2 / (1 - a**2)), 2 * a / (1 - a**2))
    ),
    "odd": (
        sp.Range(-1, -sp.oo, -2), 1, (0, np.inf), lambda a: (-mp.log(2 * mp.sinh(a)), -mp.coth(a))
    ),
    "spike": (
        sp.Interval(0, sp.oo), sp.exp(-h) / sp.sqrt(h), (-np.inf, 1),
        lambda a: (mp.log(mp.pi / (1 - a)) / 2, 1 / (2 - 2 * a)),
    ),
}  # fmt: skip


@cache
def derived(name):
    return derive_unit(*CASES[name][:2], name)


@pytest.mark.parametrize("name", CASES)
def test_right_from_tiny_to_huge_inputs(name):
    unit, (*_, domain, oracle) = derived(name), CASES[name]
    assert unit.domain == domain
    for dtype in (np.float64, np.float32):
        grid = ALPHAS.astype(dtype)
        grid = grid[(domain[0] < grid) & (grid < domain[1])]
        with mp.workdps(60):
            expected = np.array([oracle(mp.mpf(float(a))) for a in grid], dtype=float).T
        for got, truth in zip([unit.log_partition(grid), unit.mean(grid)], expected, strict=True):
            finite = np.abs(truth) < np.finfo(dtype).max
            assert got.dtype == dtype
            assert got[finite] == pytest.approx(truth[finite], rel=1e-6, abs=1e-6)
            assert (got[~finite] == np.inf).all()
    units.verify(unit)


@pytest.mark.parametrize("name", CASES)
def test_the_variance_is_right_and_never_negative(name):
    unit, (*_, (low, high), oracle) = derived(name), CASES[name]
    for dtype in (np.float64, np.float32):
        grid = np.r_[ALPHAS, 100, -100].astype(dtype)
        grid = grid[(low < grid) & (grid < high)]
        with mp.workdps(120):
            slopes = [mp.diff(lambda a: oracle(a)[1], float(a), h=mp.mpf(1e-30)) for a in grid]
        got, truth = unit.variance(grid), np.array(slopes, dtype=float)
        finite = truth < np.finfo(dtype).max
        assert got.dtype == dtype
        assert got[finite] == pytest.approx(truth[finite], rel=1e-5, abs=1e-12)
        assert (got >= 0).all()
        assert (got[~finite] == np.inf).all()


@pytest.mark.parametrize("name", CASES)
def test_the_third_derivative_is_right(name):
    unit, oracle = derived(name), CASES[name][-1]
    grid = unit.cap(np.linspace(-6.1, 6, 20))
    truth = [float(mp.diff(lambda a: oracle(a)[1], a, 2)) for a in grid]
    assert unit.derivatives(grid)[2] == pytest.approx(truth, rel=1e-3, abs=1e-5)


def rayleigh_cdf(a):
    def tail(x):  # the integral of h·exp(−(h − a)²/2), from x on
        return stats.norm.pdf(x - a) + a * stats.norm.sf(x - a)

    return lambda x: 1 - tail(x) / tail(0)


def uniform_cdf(a):
    below = stats.truncexpon(2 * abs(a), -1, 1 / abs(a))
    return below.cdf if a < 0 else lambda x: below.sf(-x)


# Some α, near each other and far apart, and the exact distribution function at each.
DRAWS = {
    "uniform": ([-1000, -100, -0.9, 1e-12, 0.7, 3, 1000], uniform_cdf),
    "rayleigh": ([-20, -0.4, 0, 0.5, 100, 1000], rayleigh_cdf),
    "laplace": (
        [-0.999, -0.2, 0, 0.3, 0.95],
        lambda a: stats.laplace_asymmetric(np.sqrt((1 - a) / (1 + a)), 0, (1 - a * a) ** -0.5).cdf,
    ),
    "spike": ([-1000, -1, 0, 0.99], lambda a: stats.gamma(0.5, 0, 1 / (1 - a)).cdf),
    "poisson": ([-1000, -4, -0.5, 0, 2, 10, 20], lambda a: stats.poisson(np.exp(a)).cdf),
    "odd": ([1e-6, 0.01, 0.5, 0.7, 1000], lambda a: lambda x: np.exp(a * (x + 1))),
}


@pytest.mark.parametrize("name", DRAWS)
@pytest.mark.filterwarnings("ignore:overflow:RuntimeWarning:scipy")
def test_endless_states_are_drawn_from_their_exact_distribution(name):
    unit, (alphas, cdf_at), n = derived(name), DRAWS[name], 40_000
    for a, drawn in zip(alphas, unit.sample(np.tile(alphas, (n, 1)), 0).T, strict=True):
        states, counts = np.unique(drawn, return_counts=True)
        # The Kolmogorov distance passes 0.012 by chance once in 50,000 times.
        assert np.abs(counts.cumsum() / n - cdf_at(a)(states)).max() < 0.012
        if not unit.continuous:
            assert (states % (2 if name == "odd" else 1) == (name == "odd")).all()


def test_draws_have_the_shape_and_type_of_alpha_and_follow_the_seed():
    unit = derived("poisson")
    assert unit.sample(0.5, 0).shape == ()
    assert unit.sample(np.zeros((0, 3)), 0).shape == (0, 3)
    first, second = (unit.sample(np.ones((4, 5), "float32"), 1) for _ in range(2))
    assert first.dtype == np.float32
    assert (first == second).all()
    far = unit.sample([100, 1000, np.nan], 0)
    assert far == pytest.approx([np.exp(100), np.inf, np.nan], rel=1e-6, nan_ok=True)


def test_weights_that_underflow_are_refused_and_not_drawn_wrongly():
    low, high, step, _ = derived("rayleigh").endless
    underflows = tree.flatten(sp.log(h * sp.exp(-(h**2) / 2)))
    with pytest.raises(ValueError, match="cannot be sampled at α = 100"):
        replace(derived("rayleigh"), endless=(low, high, step, underflows)).sample(100)


def test_an_rbm_learns_with_endless_states():
    bars = np.repeat(np.eye(2), 4, axis=1)[np.arange(200) % 2]
    model = RBM(2, unit=derived("uniform"), max_epochs=20, random_state=0).fit(bars)
    assert model.free_energy(bars).max() < model.free_energy(bars[:, [0, 4] * 4]).min() - 2


@pytest.mark.parametrize("name", [name for name in CASES if name != "spike"])
def test_sympy_the_picture_and_the_code_agree(name):
    unit, at = derived(name), 0.3
    assert float(symbolic.mean(unit).subs(alpha, at)) == pytest.approx(unit.mean(at))
    states, heights = unit.distribution(at)
    chances = heights * (states[1] - states[0] if unit.continuous else 1)
    assert [chances.sum(), chances @ states] == pytest.approx([1, unit.mean(at)], abs=0.02)


def test_past_the_table_the_mean_is_still_the_slope():
    A = derived("uniform").log_partition([1e5, 1e5 + 1])
    assert A[1] - A[0] == pytest.approx(derived("uniform").mean(1e5)) == pytest.approx(1, abs=1e-3)


def test_a_unit_that_converges_only_somewhere_says_so_and_trains():
    unit, data = derived("laplace"), datasets.load("moons")
    assert r"-1 < \alpha < 1" in unit._repr_latex_()
    with pytest.raises(ValueError, match="-1 < α < 1"):
        unit.mean(1)
    model = DRBM(10, unit, max_epochs=10, random_state=0).fit(data.X_train / 6, data.y_train)
    assert model.score(data.X_test / 6, data.y_test) > 0.8


def test_a_list_of_states_is_sampled_and_an_old_file_says_why_it_cannot_be():
    assert derived("thirds").sample(np.zeros(9000), 0).var() == pytest.approx(1 / 27, rel=0.1)
    with pytest.raises(ValueError, match="derive it again"):
        replace(derived("uniform"), endless=None).sample(0)


@pytest.mark.slow
def test_a_saved_unit_loads_in_a_new_process_without_sympy(tmp_path):
    data = datasets.load("moons")
    model = DRBM(5, derived("uniform"), max_epochs=2).fit(data.X_train, data.y_train)
    model.save(path := tmp_path / "model.npz")
    code = (
        "import sys; sys.modules['sympy'] = None; from drbm_edu import load_model\n"
        "print(load_model(sys.argv[1]).predict_proba([[1, 2]]).tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, path])
    assert json.loads(printed) == model.predict_proba([[1, 2]]).tolist()
    assert load_model(path).unit == model.unit
    assert load_model(path).unit.sample(1, 0) == model.unit.sample(1, 0)
    assert symbolic.same(symbolic.partition(load_model(path).unit), 2 * sp.sinh(alpha) / alpha)


@pytest.mark.parametrize("text", ["1 + 1", ("exp", "1 + 1"), ("sympify", "alpha"), ("Add", 1)])
def test_saved_text_is_never_parsed(text):
    with pytest.raises(ValueError, match="cannot be read"):
        symbolic.partition(replace(derived("thirds"), tree=text))


def test_floats_become_the_fractions_that_were_meant():
    unit = units.States([0, 1 / 3, 2 / 3], SIXTHS)
    total = symbolic.partition(unit)
    assert total == (sp.exp(2 * alpha / 3) + 4 * sp.exp(alpha / 3) + 1) / 6
    assert symbolic.same(sp.diff(sp.log(total), alpha), symbolic.mean(unit))
    assert not symbolic.same(sp.diff(sp.log(total), alpha), symbolic.mean(unit) + alpha)


def test_awkward_decimals_are_shown_as_decimals_and_never_factored(monkeypatch):
    monkeypatch.setattr(sp, "factor", None)
    assert "0.123457" in derive_unit([0, 0.123456789]).latex


def test_a_long_range_shows_only_its_first_and_last_terms():
    unit = derive_unit(range(20))
    assert unit.latex == r"1 + e^{\alpha} + \dots + e^{19 \alpha}"
    assert unit.mean([-1, 0, 2]) == pytest.approx(units.Binomial(20).mean([-1, 0, 2]))


def test_sympy_takes_a_subclass_that_names_its_states():
    class Trit(units.Unit):
        log_partition, mean = np.cosh, np.sinh

    with pytest.raises(ValueError, match="`states`"):
        symbolic.partition(Trit())
    Trit.states, Trit.weight = [-1, 0, 1], 2 - h**2
    assert symbolic.same(symbolic.partition(Trit()), 2 + 2 * sp.cosh(alpha))


@pytest.mark.slow
def test_slow_algebra_is_given_up_and_the_next_unit_is_derived(monkeypatch):
    with monkeypatch.context() as impatient, pytest.raises(ValueError, match="still busy"):
        impatient.setattr(derive, "SECONDS", 0.001)
        derive_unit(sp.Naturals0, sp.binomial(300, h))
    assert derive_unit(sp.Interval(-1, 1), name="uniform") == derived("uniform")


def test_the_formula_shown_is_the_short_one():
    mean = r"\frac{1}{\tanh{\left(\alpha \right)}} - \frac{1}{\alpha}"
    assert derived("uniform").mean_latex == mean


def test_same_does_not_multiply_out_a_huge_formula(monkeypatch):
    monkeypatch.setattr(sp, "expand", None)
    assert not symbolic.same((1 + alpha + h) ** 500, (1 - alpha + h) ** 500)


def test_a_weight_may_come_in_pieces():
    unit = derive_unit(sp.Reals, sp.Piecewise((1, abs(h) < 1), (0, True)))
    assert unit.domain == LINE
    assert unit.mean(2) == pytest.approx(1 / np.tanh(2) - 1 / 2)
    assert stats.kstest(unit.sample(np.full(9000, 2), 0), uniform_cdf(2)).pvalue > 1e-4


def test_a_narrow_domain_is_no_obstacle():
    unit = derive_unit(sp.Reals, sp.exp(-abs(h) / 1000))
    assert unit.domain == (-0.001, 0.001)
    assert unit.mean(0.0005) == pytest.approx(4000 / 3)


@pytest.mark.parametrize(
    ("states", "weight", "weights"),
    [
        (sp.Naturals0, sp.binomial(5, h), [1, 5, 10, 10, 5, 1]),
        (sp.Integers, sp.Piecewise((0, h < 0), (1 + h, h < 3), (0, True)), [1, 2, 3]),
    ],
)
def test_weights_that_run_out_give_a_finite_unit(states, weight, weights):
    found = derive_unit(states, weight).finite_states()
    assert np.array(found) == pytest.approx(np.array([range(len(weights)), weights]))


def test_a_wrong_closed_form_is_caught(monkeypatch):
    monkeypatch.setattr(sp, "integrate", lambda *_: 2 * sp.cosh(alpha))
    monkeypatch.setattr("joblib.Parallel", lambda **_: Parallel(n_jobs=1))  # in this process
    with pytest.raises(ValueError, match="agrees with the sum itself"):
        derive_unit(sp.Interval(-1, 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((sp.Reals,), "diverges for every α"),
        ((sp.Naturals0, sp.factorial(h)), "diverges for every α"),
        ((sp.Naturals0, sp.exp(-(h**2))), "no closed form"),
        ((sp.Naturals0, sp.Piecewise((5, h < 1), (1, True))), r"sum the weight Piece.*range\(20"),
        (([-1, 0], sp.Piecewise((1, sp.sqrt(h) < 1), (2, True))), "at h = -1"),
        ((sp.Interval(-1, 1), h), "not negative"),
        ((sp.Naturals0, 1 / h), "at h = 0"),
        ((sp.Interval(0, 1), sp.Symbol("k")), "not on k"),
        ((sp.Interval(0, 1), "h"), "sympy formula"),
        ((sp.Interval(0, 1), [1, 2]), "list of states"),
        (([0, 1], [1]), "one weight for each"),
        (([0, 1], h), "two or more"),
        (("0, 1",), "must be numbers"),
        (([0, np.nan],), "must be numbers"),
        ((sp.Rationals,), "must be numbers"),
        ((range(10**12),), "up to 256"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        derive_unit(*arguments)


def test_an_equation_has_its_sides_and_label(monkeypatch):
    monkeypatch.setattr(algebra, "display", lambda bundle, raw: shown.update(bundle))
    shown = {}
    symbolic.show("A'", sp.tanh(alpha), label="A.17")
    assert shown["text/plain"] == "A' = tanh(alpha)   (A.17)"
    assert r"A' = \tanh" in shown["text/latex"]


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("where_it_converges", lambda a: sp.exp(a - 2) < 1),
        ("where_it_converges", lambda a: sp.Interval.open(-sp.oo, 2)),
    ],
)
def test_any_equal_form_passes(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(
    ("name", "answer", "advice"),
    [
        ("where_it_converges", lambda a: a <= 2, "edge itself"),
        ("where_it_converges", lambda a: a < sp.exp(2), None),
    ],
)
def test_slips_fail_with_true_advice(name, answer, advice):
    assert_wrong(name, answer, advice)
