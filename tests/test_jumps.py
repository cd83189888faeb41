"""Jumps between valleys and centred steps leave the right model, by enumeration."""

import numpy as np
import pytest
from scipy.special import softmax

from drbm_edu import DBM, DRBM, RBM, exact, units
from drbm_edu.datasets.magnet import Magnet
from drbm_edu.formulas.jumps import Neighbour, jump

SHARES = [0.6, 0.25, 0.15]


def frequencies(drawn, every_state):
    return (drawn[:, None] == every_state).all(axis=2).mean(axis=0)


@pytest.mark.parametrize(
    "unit", [units.Bernoulli(), units.Bipolar(), units.States([-1, 0, 2.5], [1, 4, 0.5])], ids=str
)
def test_jumps_keep_the_models_distribution_whatever_the_data(unit, rng):
    W, b, c = (rng.normal(size=shape) for shape in [(4, 2), 4, 2])
    every_v = exact.configurations(4)
    chances = np.exp(RBM.from_parameters(W, b, c, unit).log_likelihood(every_v))
    v = rng.choice(every_v, 40_000, p=chances)
    lopsided = np.array([[2.0, -2], [2, -1], [-1, 2]])
    # The neighbours come in two groups, as a hybrid DRBM's and a DBM's do.
    neighbours = [Neighbour(W[part], b[part], units.Bernoulli()) for part in ([0], [1, 2, 3])]
    for _ in range(3):
        landing = jump(v @ W + c, lopsided, c, unit, neighbours, rng)
        v = np.hstack(landing.neighbours)
    assert 0.02 < landing.n_jumps / len(v) < 0.98
    assert frequencies(v, every_v) == pytest.approx(chances, abs=0.008)


@pytest.fixture(scope="module")
def clusters():
    """Rows near three far patterns, and the pattern of each."""
    rng = np.random.default_rng(0)
    patterns = rng.random((3, 60)) < 0.5
    labels = rng.choice(3, 1000, p=SHARES)
    return np.float32(patterns[labels] ^ (rng.random((1000, 60)) < 0.05)), labels, patterns


def shares(W, b, c, patterns):
    """Each pattern's exact share of P, for an RBM whose first 60 visible units are the pixels."""
    h = exact.configurations(len(c))
    inputs = h @ W.T + b
    chances = softmax(h @ c + np.logaddexp(0, inputs).sum(axis=1))
    nearest = ((inputs[:, None, :60] > 0) == patterns).sum(axis=2).argmax(axis=1)
    return np.bincount(nearest, chances, minlength=3)


def test_an_rbm_gives_far_clusters_their_shares_only_if_it_jumps(clusters):
    X, _, patterns = clusters
    for jumps in (None, False):
        rbm = RBM(6, jumps=jumps, max_epochs=20, random_state=0).fit(X)
        is_right = shares(rbm.W_, rbm.b_, rbm.c_, patterns) == pytest.approx(SHARES, abs=0.07)
        assert is_right == (jumps is None)


def test_a_default_dbm_gives_far_clusters_their_shares(clusters):
    X, _, patterns = clusters
    dbm = DBM([12, 4], random_state=0).fit(X)
    (lower, upper), (b, c, top) = dbm.weights_, dbm.biases_
    found = shares(np.vstack([lower, upper.T]), np.r_[b, top], c, patterns)
    assert found == pytest.approx(SHARES, abs=0.1)


def test_a_hybrid_drbm_gives_far_clusters_their_shares(clusters):
    X, labels, _ = clusters
    model = DRBM(6, generative_weight=1, max_epochs=20, random_state=0).fit(X, labels)
    h = exact.configurations(6)
    inputs = h @ model.W_.T + model.b_
    pixels = np.logaddexp(0, inputs).sum(axis=1)
    table = (h @ model.c_ + pixels)[:, None] + h @ model.U_.T + model.d_
    assert softmax(table).sum(axis=0) == pytest.approx(SHARES, abs=0.1)


@pytest.mark.filterwarnings("error")
def test_a_default_rbm_learns_a_cold_magnet_and_draws_both_of_its_modes():
    magnet = Magnet(1.7)
    X, X_new = np.float32(magnet.sample(2000, 0)), magnet.sample(1000, 1)
    rbm = RBM(8, visible="bipolar", random_state=0).fit(X)
    assert np.mean(magnet.log_probability(X_new) - rbm.log_likelihood(X_new)) < 0.8
    drawn = rbm.sample(400, random_state=0, n_temperatures=12)
    assert np.mean(drawn.sum(axis=1) > 0) == pytest.approx(0.5, abs=0.12)
    assert magnet.energy(drawn).mean() == pytest.approx(magnet.mean_energy, rel=0.03)


@pytest.mark.parametrize("batch_size", [2, 10])
def test_centred_steps_learn_the_whole_covariance_from_small_batches(batch_size, rng):
    X = np.float32((rng.random((600, 1)) < 0.5) ^ (rng.random((600, 6)) < 0.1))
    rbm = RBM(2, batch_size=batch_size, max_epochs=3 * batch_size, random_state=0).fit(X)
    all_agree = np.exp(rbm.log_likelihood([[0] * 6, [1] * 6])).sum()
    assert all_agree == pytest.approx(np.mean(X.std(axis=1) == 0), abs=0.06)


def test_only_persistent_chains_can_jump():
    with pytest.raises(ValueError, match="persistent=True"):
        RBM(2, persistent=False, jumps=True).fit(np.eye(4))
