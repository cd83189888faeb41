"""The estimates of log Z, tempered draws and the validation likelihood, against enumeration."""

import numpy as np
import pytest
from helpers import finite_differences
from sklearn.exceptions import ConvergenceWarning

from drbm_edu import RBM, exact, formulas, load_model


def far_modes(n_visible, n_patterns, seed):
    """Each pattern, or its opposite, is a deep valley, and the valleys differ in depth."""
    rng = np.random.default_rng(seed)
    W = rng.choice([-1.0, 1.0], (n_visible, n_patterns)).repeat(4, axis=1) / 2
    b = rng.normal(-W.sum(axis=1) / 2, 0.1)
    return RBM.from_parameters(W, b, rng.normal(-W.sum(axis=0) / 2, 0.3))


@pytest.mark.parametrize("n_patterns", [1, 2, 3])
def test_ais_finds_every_valley_of_a_hand_made_model(n_patterns):
    rbm = far_modes(200, n_patterns, seed=n_patterns)
    assert rbm.estimate_log_partition(50, 200, 0) == pytest.approx(rbm.log_partition(), abs=0.3)


def test_ais_counts_each_of_many_valleys_of_one_depth():
    W = 3.0 * np.eye(5).repeat(30, axis=0)
    rbm = RBM.from_parameters(W, np.zeros(150), np.zeros(5), "bipolar", "bipolar")
    assert rbm.estimate_log_partition(100, 200, 0) == pytest.approx(rbm.log_partition(), abs=0.3)


@pytest.mark.parametrize("persistent", [False, True])
def test_ais_on_data_with_two_far_modes_fitted_and_loaded(persistent, rng, tmp_path):
    is_narrow = rng.random(1000) < 0.3
    centres = rng.random((2, 200)) < [[0.1], [0.6]]
    flips = rng.random((1000, 200)) < np.where(is_narrow, 0.02, 0.15)[:, None]
    X = np.float32(centres[is_narrow * 1] ^ flips)
    RBM(12, persistent=persistent, max_epochs=10, random_state=0).fit(X).save(tmp_path / "rbm")
    rbm = load_model(tmp_path / "rbm")
    assert rbm.estimate_log_partition(50, 200, 0) == pytest.approx(rbm.log_partition(), abs=0.3)


@pytest.mark.slow
@pytest.mark.parametrize("persistent", [False, True])
def test_the_score_of_digits_is_within_a_nat_of_enumeration(persistent, digits):
    X, X_new = np.float32(digits.X_train > 0.5), digits.X_val > 0.5
    rbm = RBM(17, persistent=persistent, random_state=0).fit(X)
    assert rbm.score(X_new) == pytest.approx(rbm.log_likelihood(X_new).mean(), abs=1)


@pytest.mark.slow
def test_ais_finds_the_deep_valleys_that_gibbs_sampling_seldom_enters(benchmark_data):
    rbm = RBM(16, random_state=2).fit(np.float32(benchmark_data("mnist").X_train >= 0.5))
    assert rbm.estimate_log_partition(random_state=0) == pytest.approx(rbm.log_partition(), abs=1)


@pytest.mark.slow
def test_the_scouts_of_a_large_model_find_as_much_of_z_as_the_data_do(digits, rng):
    rbm = RBM(300, random_state=2).fit(digits.X_train.round())
    path = formulas.path.Path(None, rbm.W_, rbm.b_, rbm.c_, rbm.unit_, rbm.visible_)
    floors = formulas.valleys.settle(path, rbm.gibbs(digits.X_val.round(), 300, rng))
    path = path._replace(start=formulas.valleys.mixture(path, floors, floors, 100))
    from_the_data = formulas.annealing.forwards(path, 100, 1000, rng)
    assert rbm.estimate_log_partition(random_state=0) > from_the_data - 2


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_the_two_estimates_close_in_on_log_z_from_either_side(rng):
    rbm = RBM.from_parameters(*(rng.normal(size=shape) for shape in [(20, 8), 20, 8]))
    hasty = np.mean([rbm.bracket_log_partition(2, 1, seed) for seed in range(10)], axis=0)
    assert hasty[0] < rbm.log_partition() < hasty[1]
    assert rbm.bracket_log_partition(100, 300, 0) == pytest.approx(
        [rbm.log_partition()] * 2, abs=0.2
    )


def test_a_bracket_says_when_its_draws_are_not_fair(rng, monkeypatch):
    monkeypatch.setattr("drbm_edu.models.rbm.MOST_LADDER_STEPS", 1)
    rbm = RBM.from_parameters(*(rng.normal(size=shape) for shape in [(5, 3), 5, 3]))
    with pytest.warns(UserWarning, match="may lie above both"):
        rbm.bracket_log_partition(10, 10, 0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("visible", ["bernoulli", "bipolar"])
def test_draws_have_the_enumerated_frequencies(visible, rng):
    W, b, c = (1.5 * rng.normal(size=shape) for shape in [(3, 2), 3, 2])
    rbm = RBM.from_parameters(W, b, c, visible=visible)
    every_v = exact.configurations(3, rbm.visible_.finite_states()[0])
    drawn = rbm.sample(4000, random_state=0, n_temperatures=5)
    frequencies = (drawn[:, None] == every_v).all(axis=2).mean(axis=0)
    assert frequencies == pytest.approx(np.exp(rbm.log_likelihood(every_v)), abs=0.025)


@pytest.mark.filterwarnings("error")
def test_draws_are_fair_between_modes_that_gibbs_sampling_never_leaves():
    rbm = RBM.from_parameters(np.ones((30, 1)), np.zeros(30), [0.5], "bipolar", "bipolar")
    assert (rbm.gibbs(-np.ones((50, 30)), 200, 0).sum(axis=1) < 0).all()
    share_up = (rbm.sample(1000, 0, n_temperatures=8).sum(axis=1) > 0).mean()
    assert share_up == pytest.approx(1 / (1 + np.exp(-1)), abs=0.06)


def test_chains_that_have_not_mixed_say_so():
    # No chain can climb sixty rungs and come back in ninety steps.
    with pytest.warns(ConvergenceWarning, match="have not mixed") as caught:
        assert far_modes(20, 2, 0).sample(3, 0, n_temperatures=60, max_steps=90).shape == (3, 20)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(("n_hidden", "recorded"), [(3, range(1, 42)), (11, range(1, 42, 5))])
def test_the_validation_likelihood_is_recorded_and_changes_nothing(n_hidden, recorded, rng):
    X, X_val = rng.random((2, 30, 12)).round()
    rbm = RBM(n_hidden, max_epochs=41, random_state=0)
    unwatched = rbm.fit(X).W_
    history = rbm.fit(X, X_val=X_val).history_
    assert np.array_equal(rbm.W_, unwatched)
    assert [row["epoch"] for row in history if "val_log_likelihood" in row] == list(recorded)
    assert history[-1]["val_log_likelihood"] == pytest.approx(rbm.log_likelihood(X_val).mean())


def test_a_large_models_validation_likelihood_is_estimated(rng):
    X, X_val = rng.random((2, 30, 17)).round()
    rbm = RBM(17, max_epochs=1, random_state=0).fit(X, X_val=X_val)
    exact_value = rbm.log_likelihood(X_val).mean()
    assert rbm.history_[0]["val_log_likelihood"] == pytest.approx(exact_value, abs=0.1)


def test_a_centred_step_is_plain_ascent_in_the_centred_coordinates(rng):
    v, v_mean, h_mean = rng.random((5, 4)).round(), rng.random(4), rng.random(3)
    centred = [rng.normal(size=shape) for shape in [(4, 3), 4, 3]]

    def usual(W, b, c):
        return W, b - W @ h_mean, c - v_mean @ W

    def likelihood():
        return formulas.rbm.log_likelihood(v, *usual(*centred)).mean()

    expected = usual(*(finite_differences(likelihood, array) for array in centred))
    slopes = formulas.rbm.exact_gradient(v, *usual(*centred))
    (step_W,), step_biases = formulas.dbm.centred([slopes.W], slopes[1:], [v_mean, h_mean])
    for steps in (formulas.rbm.centred(slopes, v_mean, h_mean), (step_W, *step_biases)):
        for step, measured in zip(steps, expected, strict=True):
            assert step == pytest.approx(measured, abs=1e-6)
