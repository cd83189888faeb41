"""Inputs that are summed out or filled in, and votes, against sums over every state."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp, softmax
from test_joint import SOME_UNITS, log_joint

from drbm_edu import DRBM, RBM, exact, units
from drbm_edu.models import hybrid

N_INPUTS = 10
EVERY_X = exact.configurations(N_INPUTS)


def random_hybrid(unit, rng, scale=0.7):
    shapes = [(N_INPUTS, 2), (3, 2), 2, 3, N_INPUTS]
    W, U, c, d, b = (0.7 * rng.normal(size=shape) for shape in shapes)
    return DRBM.from_parameters(scale * W, U, c, d, unit, b=b)


def with_gaps(rng, counts):
    X = rng.integers(2, size=(len(counts), N_INPUTS)).astype(float)
    for row, count in zip(X, counts, strict=True):
        row[rng.permutation(N_INPUTS)[:count]] = np.nan
    return X


def enumerated(model, X):
    """log P(what is seen, y), and the mean of every input, for each row."""
    table = log_joint(model)
    fits = [((x == EVERY_X) | np.isnan(x)).all(axis=1) for x in X]
    scores = np.array([logsumexp(table[rows], axis=0) for rows in fits])
    return scores, np.array([softmax(table[rows]).sum(axis=1) @ EVERY_X[rows] for rows in fits])


@pytest.mark.parametrize("unit", SOME_UNITS, ids=str)
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_few_gaps_are_summed_out_exactly(unit, form, rng):
    model, X = random_hybrid(unit, rng), with_gaps(rng, range(hybrid.MOST_EXACT_GAPS + 1))
    scores, means = enumerated(model, X)
    assert model.predict_proba(form(X)) == pytest.approx(softmax(scores, axis=1))
    assert np.ptp(model.score_samples(form(X)) - logsumexp(scores, axis=1)) < 1e-9
    assert model.complete(form(X), np.isnan(X)) == pytest.approx(means)


def test_many_gaps_get_a_bound_that_is_near_the_truth(rng):
    model, X = random_hybrid(units.Bernoulli(), rng, scale=0.4), with_gaps(rng, [9, 9, 10])
    scores, means = enumerated(model, X)
    whole = EVERY_X[:1]
    log_Z = model.score_samples(whole) - logsumexp(log_joint(model)[0])
    gaps = logsumexp(scores, axis=1) + log_Z - model.score_samples(X)
    assert 0 < gaps.min() <= gaps.max() < 0.1
    assert model.predict_proba(X) == pytest.approx(softmax(scores, axis=1), abs=0.02)
    assert model.complete(X, np.isnan(X)) == pytest.approx(means, abs=0.02)


def test_a_row_gets_the_same_answers_in_any_company_and_in_any_blocks(rng, monkeypatch):
    model, X = random_hybrid(units.Bipolar(), rng), with_gaps(rng, [9, 0, 3, 10, 9, 8, 0])
    alone = [(model.predict_proba(x), model.complete(x, np.isnan(x))) for x in X[:, None]]
    chances, filled = map(np.vstack, zip(*alone, strict=True))
    monkeypatch.setattr("drbm_edu.formulas.missing.BLOCK", 20)
    monkeypatch.setattr("drbm_edu.models.rows.CHUNK_ROWS", 5)
    assert model.predict_proba(X) == pytest.approx(chances)
    assert model.complete(X, np.isnan(X)) == pytest.approx(filled)


def test_a_plain_drbm_refuses_gaps_and_says_what_to_set():
    plain = DRBM(2, max_epochs=1).fit(np.eye(2), [0, 1])
    with pytest.raises(ValueError, match=r"NaN.*generative_weight"):
        plain.predict([[np.nan, 1]])


def test_what_is_seen_is_still_checked(rng):
    model, X = random_hybrid(units.Bernoulli(), rng), with_gaps(rng, [1])
    for rows, message in [(255 * X, "divide by 255"), (X + np.inf, "infinity")]:
        with pytest.raises(ValueError, match=message):
            model.predict(rows)


@pytest.mark.parametrize("unit", ["bernoulli", "binomial", "rectified_linear"])
def test_votes_add_up_to_the_scores(unit, rng):
    model, X = random_hybrid(unit, rng), EVERY_X[::50]
    votes = model.votes(X)
    assert votes.shape == (len(X), 3, 2)
    assert softmax(votes.sum(axis=2) + model.d_, axis=1) == pytest.approx(model.predict_proba(X))


@pytest.mark.parametrize("visible", ["bernoulli", "bipolar"])
def test_an_rbm_fills_gaps_near_their_exact_means(visible, rng):
    W, b, c = (0.2 * rng.normal(size=shape) for shape in [(5, 3), 5, 3])
    rbm = RBM.from_parameters(W, b, c, visible=visible)
    v = exact.configurations(5, rbm.visible_.finite_states()[0])
    fitting = v[(v[:, :3] == 1).all(axis=1)]
    means = softmax(rbm.log_likelihood(fitting)) @ fitting
    row = np.array([[1, 1, 1, np.nan, np.nan]])
    assert rbm.complete(row, np.isnan(row))[0] == pytest.approx(means, abs=0.02)


def test_a_letter_is_missing_as_a_whole(rng):
    rbm = RBM.from_parameters(
        rng.normal(size=(6, 2)), np.zeros(6), [0, 0], visible=units.Categorical(3)
    )
    row = [[1, 0, 0, 9, 9, 9]]
    assert rbm.complete(row, np.arange(6) > 2)[0, 3:].sum() == pytest.approx(1)
    with pytest.raises(ValueError, match="whole groups of 3"):
        rbm.complete(row, np.arange(6) > 1)
