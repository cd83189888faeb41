"""The RBM under each pairing of units, against enumeration and quadrature."""

from itertools import product

import numpy as np
import pytest
from helpers import finite_differences
from scipy.integrate import trapezoid
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale

from drbm_edu import RBM, exact, formulas, inference, load_model, units


def random_rbm(rng, visible, hidden):
    return RBM.from_parameters(*(rng.normal(size=s) for s in [(visible, hidden), visible, hidden]))


@pytest.mark.parametrize("shape", [(5, 3), (3, 5)])
def test_rbm_likelihood_and_gradient(shape, rng):
    rbm, v = random_rbm(rng, *shape), exact.configurations(shape[0])
    joint = exact.rbm_joint(rbm.W_, rbm.b_, rbm.c_)
    assert np.exp(rbm.log_likelihood(v)) == pytest.approx(joint.sum(axis=1))
    posterior = joint @ exact.configurations(shape[1]) / joint.sum(axis=1, keepdims=True)
    assert rbm.transform(v) == pytest.approx(posterior)
    for name, slopes in rbm.gradient(v[:3]).items():
        array = getattr(rbm, name + "_")
        measured = finite_differences(lambda: rbm.log_likelihood(v[:3]).mean(), array)
        assert slopes == pytest.approx(measured, abs=1e-7)


def test_long_gibbs_chains_reach_the_model_distribution(rng):
    rbm, start = random_rbm(rng, 3, 2), np.zeros((20000, 3))
    shares = np.bincount((rbm.gibbs(start, 30, 0) @ [4, 2, 1]).astype(int)) / len(start)
    assert shares == pytest.approx(exact.rbm_joint(rbm.W_, rbm.b_, rbm.c_).sum(axis=1), abs=0.015)
    assert rbm.gradient(start, 30, 0)["W"] == pytest.approx(rbm.gradient(start)["W"], abs=0.015)
    assert (rbm.gibbs(start) != rbm.gibbs(start)).any()


def test_annealed_importance_sampling_matches_the_exact_value(rng):
    rbm = random_rbm(rng, 30, 10)
    assert rbm.estimate_log_partition(random_state=0) == pytest.approx(rbm.log_partition(), abs=0.1)


@pytest.mark.parametrize("n_temperatures", [1, 2, 3])
def test_annealing_is_right_with_however_few_steps_given_enough_chains(n_temperatures):
    # Many small steps would hide a weight, or a move, that is made at the wrong temperature.
    rbm = RBM.from_parameters([[3, -1], [2, 2]], [-1, -2], [-2, 0])
    estimate = rbm.estimate_log_partition(100_000, n_temperatures, 0)
    assert estimate == pytest.approx(rbm.log_partition(), abs=0.05)


@pytest.mark.parametrize("options", [{}, {"k": 3}, {"persistent": False}], ids=str)
def test_contrastive_divergence_raises_the_exact_likelihood(options):
    noise = np.random.default_rng(0).random((502, 6)) < 0.1
    X = np.tile([[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]], (251, 1)) ^ noise
    rbm = RBM(4, batch_size=20, max_epochs=40, random_state=0, **options).fit(X)
    assert rbm.log_likelihood(X).mean() > -2.9  # independent pixels get -4.16, and the source -2.62


@pytest.mark.slow
def test_sparsity_holds_the_hidden_units_near_the_target(digits):
    rbm = RBM(50, sparsity=0.1, random_state=0).fit(digits.X_train)
    assert rbm.transform(digits.X_val).mean() == pytest.approx(0.1, abs=0.04)


def on_a_grid(low, high):
    """A Gaussian unit as many states, each weighted by the trapezium rule."""
    points = np.linspace(low, high, 61 if low else 401)
    widths = trapezoid(np.eye(len(points)), points)
    return points[:, None], widths * np.exp(-(points**2) / 2)


STATES = {
    units.Bernoulli(): ([[0], [1]], [1, 1]),
    units.Bipolar(): ([[-1], [1]], [1, 1]),
    units.Binomial(3): ([[0], [1], [2]], [1, 1, 1]),
    units.RateCoded(3): ([[0], [1], [2], [3]], [1, 3, 3, 1]),
    units.States([-1, 2], [3, 0.5]): ([[-1], [2]], [3, 0.5]),
    units.Gaussian(): on_a_grid(-9, 9),
    units.TruncatedGaussian(): on_a_grid(0, 8),
    units.Categorical(3): (np.eye(3), [1, 1, 1]),
}
VISIBLE = [units.Bernoulli(), units.Gaussian(), units.Categorical(3), units.Bipolar()]
PAIRINGS = list(product(VISIBLE, list(STATES)[:-1]))


class Tiny:
    """Two visible groups and one hidden unit, with the whole joint table written out."""

    def __init__(self, visible, unit):
        (values, weights), rng = STATES[visible], np.random.default_rng(1)
        pairs = np.array(list(product(range(len(weights)), repeat=2)))
        self.v = np.array(values, float)[pairs].reshape(len(pairs), -1)
        self.h = np.array(STATES[unit][0], float)
        width = self.v.shape[1]
        W, b, c = (0.3 * rng.normal(size=shape) for shape in [(width, 1), width, 1])
        self.rbm = RBM.from_parameters(W, b, c, unit, visible)
        self.joint = np.exp((self.v @ b)[:, None] + self.h @ c + self.v @ W @ self.h.T)
        self.joint *= np.outer(np.array(weights)[pairs].prod(axis=1), STATES[unit][1])
        self.log_Z = np.log(self.joint.sum())
        self.joint /= self.joint.sum()
        self.P_v = self.joint.sum(axis=1)
        self.cell = 0.3**2 if visible == units.Gaussian() else 1
        self.rows = self.v[rng.choice(len(self.v), 5, p=self.P_v)]
        self.listable = self.cell == 1 or len(self.h) < 10

    def gradient(self, rows):
        return rows.T @ self.rbm.transform(rows) / len(rows) - self.v.T @ self.joint @ self.h


@pytest.mark.parametrize(("visible", "unit"), PAIRINGS, ids=str)
def test_each_pairing_against_its_whole_joint_table(visible, unit, tmp_path):
    t = Tiny(visible, unit)
    rbm, likely = t.rbm, t.P_v > 1e-6
    got = np.exp(rbm.log_likelihood(t.v, t.log_Z)) * t.cell
    assert got[likely] == pytest.approx(t.P_v[likely], rel=1e-3)
    posterior = (t.joint @ t.h)[likely] / t.P_v[likely, None]
    assert rbm.transform(t.v[likely]) == pytest.approx(posterior, abs=1e-3)
    assert rbm.estimate_log_partition(200, 100, 0) == pytest.approx(t.log_Z, abs=0.02)
    if t.listable:
        assert rbm.log_partition() == pytest.approx(t.log_Z, abs=1e-3)
        assert rbm.gradient(t.rows)["W"] == pytest.approx(t.gradient(t.rows), abs=1e-3)
    else:
        with pytest.raises(ValueError, match="estimate_log_partition"):
            rbm.log_partition()
    many = np.tile(t.rows, (2000, 1))
    assert rbm.gibbs(many, 8, 0).mean(axis=0) == pytest.approx(t.P_v @ t.v, abs=0.04)
    assert rbm.gradient(many, 8, 0)["W"] == pytest.approx(t.gradient(t.rows), abs=0.08)
    rbm.save(tmp_path / "rbm")
    assert np.array_equal(load_model(tmp_path / "rbm").gibbs(t.rows, 2, 0), rbm.gibbs(t.rows, 2, 0))


@pytest.mark.parametrize(("unit", "persistent"), [("bernoulli", True), ("rate_coded", False)])
@pytest.mark.parametrize("visible", VISIBLE, ids=str)
def test_each_visible_kind_learns_that_its_columns_move_together(visible, unit, persistent, rng):
    bits = rng.integers(2, size=(300, 1)) ^ (rng.random((300, 4)) < 0.05)
    X = {
        VISIBLE[0]: bits,
        VISIBLE[1]: 3 * bits + rng.normal(size=bits.shape),
        VISIBLE[2]: np.eye(3)[2 * bits].reshape(300, -1),
        VISIBLE[3]: 2 * bits - 1,
    }[visible]
    rbm = RBM(3, persistent=persistent, unit=unit, visible=visible, random_state=0)
    independent = rbm.set_params(max_epochs=0).fit(X).score(X)
    assert rbm.set_params(max_epochs=40).fit(X).score(X) > independent + 0.5


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({"unit": "rectified_linear"}, None, "no Z"),
        ({"unit": units.Categorical(2)}, None, "visible layer only"),
        ({"visible": units.Binomial(3)}, None, "visible must be"),
        ({"visible": "bipolar"}, None, r"0s and 1s.*2 \* X - 1"),
        ({"visible": "bipolar"}, [[2, -1]], "from -1 to 2"),
        ({"visible": "gaussian", "inference": "gaussian"}, None, "not Bernoulli"),
        ({"unit": "bipolar", "sparsity": 0.1}, None, "sparsity"),
        ({"visible": units.Categorical(3)}, None, "4 columns, not groups of 3"),
        ({"visible": units.Categorical(2)}, None, "group 1 of row 0 adds up to 0"),
        ({"visible": units.Categorical(2)}, [[2, -1]], "probabilities"),
    ],
)
def test_what_does_not_apply_is_refused(settings, X, message):
    with pytest.raises(ValueError, match=message):
        RBM(2, **settings).fit(X or np.eye(4))


class Poisson(units.Unit):
    def log_partition(self, alpha):
        return np.exp(alpha)

    mean = log_partition

    def sample(self, alpha, random_state):
        return random_state.poisson(np.exp(alpha))


@pytest.mark.parametrize(
    ("unit", "finite", "infinite"),
    [
        ("gaussian", [[0.7, -0.7]], [[0.9, -0.9]]),
        ("truncated_gaussian", [[0.99]], [[1.0]]),
        # Opposite units are never large together, so each may be nearly 1 by itself.
        ("truncated_gaussian", [[0.9, -0.9]], [[-0.8, -0.8]]),
        (Poisson(), [[0.0]], [[-0.01]]),
    ],
)
def test_two_endless_layers_need_weights_that_give_a_z(unit, finite, infinite):
    c = np.zeros(len(finite[0]))
    rbm = RBM.from_parameters(finite, [0], c, unit, "gaussian")
    assert np.abs(rbm.gibbs(np.zeros((20, 1)), 200, 0)).max() < 50
    with pytest.raises(ValueError, match="Z is infinite"):
        RBM.from_parameters(infinite, [0], c, unit, "gaussian")
    rbm.W_[:] = infinite
    for use in (rbm.score, rbm.gibbs):
        with pytest.raises(ValueError, match="Z is infinite"):
            use([[0.0]])


def test_a_fit_ends_with_a_z_or_is_refused():
    X = 2 * scale(load_wine().data)
    rbm = RBM(10, unit="truncated_gaussian", visible="gaussian", max_epochs=30, random_state=0)
    with pytest.warns(UserWarning, match=r"Z is infinite.*scaled down"):
        rbm.fit(X)
    assert -100 < rbm.log_likelihood(X, rbm.estimate_log_partition(50, 200, 0)).mean() < -10
    assert np.abs(rbm.gibbs(X[:20], 300, 0)).max() < 50
    with pytest.raises(ValueError, match="Z is infinite"):
        rbm.set_params(unit=Poisson(), max_epochs=1).fit(X)


def test_weights_of_states_that_overflow_a_float():
    rbm = RBM.from_parameters(np.zeros((30, 1)), np.zeros(30), [0.0], units.RateCoded(2000))
    assert rbm.log_partition() == pytest.approx(2030 * np.log(2))
    assert rbm.gradient(np.ones((1, 30)))["W"] == pytest.approx(500)


def test_the_gaussian_inference_carries_any_units_variance_down(rng):
    v, W, b, c = rng.random((2, 4)), rng.normal(size=(4, 3)), rng.normal(size=4), np.zeros(3)
    rbm = RBM.from_parameters(W, b, c, "binomial").set_params(inference="gaussian")
    h = inference.propagate(v, v * (1 - v), W, c, "binomial")
    assert rbm.transform(v) == pytest.approx(h[0])
    assert rbm.reconstruct(v) == pytest.approx(inference.propagate(*h, W.T, b, "bernoulli")[0])


@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("method", inference.NAMES)
def test_the_gradient_on_show_is_the_step_that_fit_takes(k, grey, method):
    X = np.array([[0.9, 0.2, 0.6, 0.1] if grey else [1, 0, 1, 0]], float)
    noise, plain = np.random.default_rng(0), {"momentum": 0, "weight_decay": 0, "max_epochs": 1}
    rbm = RBM(30, k, inference=method, learning_rate=1, random_state=noise, **plain)
    steps = rbm.fit_steps(X)
    rbm.W_[:], rbm.b_[:] = noise.normal(size=(4, 30)), 0
    state = noise.bit_generator.state
    gradient = rbm.gradient(X, k, noise)
    expected = {name: getattr(rbm, name + "_") + slope for name, slope in gradient.items()}
    noise.bit_generator.state = state
    list(steps)
    for name, after in expected.items():
        assert getattr(rbm, name + "_") == pytest.approx(after)
    dream = X[0] - gradient["b"]
    assert np.allclose(dream, dream.round()) == (method == "conventional" and not grey)


@pytest.mark.parametrize("persistent", [False, True])
def test_chains_persist_only_when_asked_to(persistent, monkeypatch):
    real, starts, ends = formulas.rbm.dream, [], []

    def watched(alpha, *others):
        v, end = real(alpha, *others)
        starts.append(alpha.copy()), ends.append(end.copy())
        return v, end

    monkeypatch.setattr(formulas.rbm, "dream", watched)
    rbm = RBM(3, persistent=persistent, jumps=False, batch_size=4, max_epochs=2, random_state=0)
    rbm.fit(np.eye(8))
    assert list(map(np.array_equal, starts[1:], ends)) == [persistent] * 3


def test_score_is_the_mean_log_likelihood_at_any_size(rng):
    for shape, tolerance in [((6, 4), 1e-9), ((16, 15), 0.1)]:
        rbm, v = random_rbm(rng, *shape), rng.integers(2, size=(5, shape[0]))
        assert rbm.score(v) == pytest.approx(rbm.log_likelihood(v).mean(), abs=tolerance)
    assert rbm.score(v) == rbm.score(v)
