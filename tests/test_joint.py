"""The DRBM as a model of P(x, y), held to sums over every state."""

import numpy as np
import pytest
from helpers import FINITE_UNITS, finite_differences
from scipy import sparse
from scipy.special import logsumexp, softmax
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from drbm_edu import DRBM, exact, formulas, load_model, units

EVERY_X = exact.configurations(3)
PATTERNS = np.tile([[1.0, 1, 0, 0], [0, 0, 1, 1]], (20, 1)), np.array(["a", "b"] * 20)
SOME_UNITS = [units.Bernoulli(), units.Bipolar(), units.States([-1, 0, 2.5], [1, 4, 0.5])]


def tiny(unit, rng):
    W, U, c, d, b = (0.7 * rng.normal(size=shape) for shape in [(3, 2), (3, 2), 2, 3, 3])
    return DRBM.from_parameters(W, U, c, d, unit, b=b)


def log_joint(m):
    """log P(x, y), with a row for each x and a column for each y."""
    states, weights = FINITE_UNITS[m.unit_]
    h = exact.configurations(len(m.c_), states)
    log_weights = np.log(exact.configurations(len(m.c_), weights)).sum(axis=1) if weights else 0
    X = exact.configurations(len(m.b_))
    hidden = logsumexp(((X @ m.W_ + m.c_)[:, None] + m.U_) @ h.T + log_weights, axis=2)
    table = (X @ m.b_)[:, None] + m.d_ + hidden
    return table - logsumexp(table)


def hybrid(**settings):
    usual = {"generative_weight": 1, "max_epochs": 100, "random_state": 0}
    return DRBM(4, **usual | settings)


@pytest.mark.parametrize("unit", SOME_UNITS, ids=str)
def test_scores_are_the_enumerated_log_probabilities_plus_a_constant(unit, rng):
    model = tiny(unit, rng)
    assert np.ptp(model.score_samples(EVERY_X) - logsumexp(log_joint(model), axis=1)) < 1e-12
    thin = sparse.csr_matrix(EVERY_X)
    assert model.score_samples(thin) == pytest.approx(model.score_samples(EVERY_X))


@pytest.mark.parametrize("unit", SOME_UNITS, ids=str)
def test_drawings_have_the_enumerated_frequencies_even_for_a_rare_class(unit, rng):
    model = tiny(unit, rng)
    model.d_[2] -= 30
    for label in (0, 2):
        drawn = model.generate(label, 5000, 0, n_steps=20)
        frequencies = (drawn[:, None] == EVERY_X).all(axis=2).mean(axis=0)
        assert frequencies == pytest.approx(softmax(log_joint(model)[:, label]), abs=0.025)


def test_with_true_dreams_the_generative_gradient_is_that_of_the_joint_likelihood(rng):
    m = tiny(units.Bipolar(), rng)
    cells = rng.choice(24, 200_000, p=np.exp(log_joint(m)).ravel())
    arrays, dreams = (m.W_, m.U_, m.b_, m.c_, m.d_), (EVERY_X[cells // 3], cells % 3)
    X, y = np.tile(EVERY_X[5], (len(cells), 1)), np.full(len(cells), 1)
    slopes = formulas.drbm.generative_gradient(X, y, *arrays, m.unit_, rng, dreams)
    for array, slope in zip(arrays, slopes, strict=True):
        measured = finite_differences(lambda: log_joint(m)[5, 1], array)
        assert slope == pytest.approx(measured, abs=0.01)


@pytest.mark.parametrize("unit", sorted(set(units.NAMES) - {"gaussian"}))
def test_every_unit_learns_to_draw_its_class(unit):
    model = hybrid(unit=unit, max_epochs=300).fit(*PATTERNS)
    means = model.generate("a", 200, n_steps=20).mean(axis=0)
    assert means[:2].min() > 0.6 > 0.4 > means[2:].max()


def test_persistent_chains_run_on_from_the_last_dreams(monkeypatch):
    real, starts, ends = formulas.drbm.dream, [], []

    def spy(alpha, W, U, *others):
        if ends:
            starts.append(np.allclose(alpha, ends[-1][0] @ W + U[ends[-1][1]] + model.c_))
        ends.append(real(alpha, W, U, *others))
        return ends[-1]

    monkeypatch.setattr(formulas.drbm, "dream", spy)
    for persistent in (True, False):
        starts.clear(), ends.clear()
        model = hybrid(persistent=persistent, jumps=False, max_epochs=2)
        model.fit(*PATTERNS)
        assert starts == [persistent] * 7


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, np.ndarray.tolist])
def test_unlabelled_rows_become_probable_and_minus_one_is_a_label(form):
    (X, _), y, more = PATTERNS, [-1, 1] * 20, np.tile([1.0, 0, 0, 1], (30, 1))
    models = [hybrid(max_epochs=200).fit(X, y, X_unlabelled=rows) for rows in (None, form(more))]
    without, with_them = (np.exp(log_joint(model))[0b1001].sum() for model in models)
    assert with_them > 0.2 > 0.02 > without
    assert models[1].predict(X[:2]).tolist() == [-1, 1]


@pytest.mark.parametrize(("n_labelled", "n_unlabelled"), [(1000, 2), (50, 50), (20, 900)])
def test_unlabelled_rows_get_their_true_share(n_labelled, n_unlabelled, monkeypatch):
    real, shares = formulas.drbm.generative_gradient, []

    def spy(X, *others):
        shares.append(X[:, 3].mean())
        return real(X, *others)

    monkeypatch.setattr(formulas.drbm, "generative_gradient", spy)
    y = np.arange(n_labelled) % 2
    model = hybrid(max_epochs=20_000 // n_labelled)
    model.fit(np.eye(4)[y], y, X_unlabelled=np.eye(4)[[3] * n_unlabelled])
    share = n_unlabelled / (n_labelled + n_unlabelled)
    assert np.mean(shares) == pytest.approx(share, abs=0.3 * min(share, 1 - share))


def test_sparsity_turns_units_off():
    on = [hybrid(sparsity=s).fit(*PATTERNS).hidden_means(PATTERNS[0]).mean() for s in (0.1, 0.9)]
    assert on[0] + 0.1 < on[1]


def test_what_needs_the_generative_term_says_so():
    plain = DRBM(3, max_epochs=1).fit(*PATTERNS).set_params(generative_weight=1)
    for call in (
        lambda: plain.generate("a"),
        lambda: plain.score_samples(PATTERNS[0]),
        lambda: DRBM(persistent=True).fit(*PATTERNS),
        lambda: DRBM(sparsity=0.1).fit(*PATTERNS),
        lambda: DRBM().fit(*PATTERNS, X_unlabelled=PATTERNS[0]),
    ):
        with pytest.raises(ValueError, match="Set generative_weight above 0"):
            call()


def test_bad_input_is_named():
    (X, y), model = PATTERNS, hybrid(max_epochs=1).fit(*PATTERNS)
    for call, message in [
        (lambda: model.generate(0), r"classes \['a', 'b'\], not 0"),
        (lambda: model.generate(["a"]), "classes"),
        (lambda: model.generate("a", 0), "n_samples"),
        (lambda: model.score_samples(255 * X), "divide by 255"),
        (lambda: model.set_params(generative_weight=0).score_samples(255 * X), "divide by 255"),
        (lambda: hybrid().fit(X, y, X_unlabelled=X - 1), "X_unlabelled must hold prob"),
        (lambda: hybrid().fit(X, y, X_unlabelled=X[:, :3]), "3 features"),
        (lambda: hybrid(unit="bipolar", sparsity=0.1).fit(X, y), "Bernoulli"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_a_saved_model_draws_and_scores_the_same(tmp_path):
    model = hybrid(max_epochs=3).fit(*PATTERNS)
    model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert np.array_equal(loaded.generate("b", 9, 1), model.generate("b", 9, 1))
    assert np.array_equal(loaded.score_samples(PATTERNS[0]), model.score_samples(PATTERNS[0]))
    assert not np.array_equal(model.generate("b", 30), model.generate("b", 30))


@pytest.mark.slow
def test_digits_are_drawn_and_told_from_noise(digits, rng):
    X, y = digits.X_train, digits.y_train
    settings = {
        "persistent": True,
        "batch_size": 35,
        "learning_rate": 0.15,
        "centre": True,
        "max_epochs": 25,
    }
    model = hybrid(**settings).set_params(n_hidden=200).fit(X, y)
    drawn = np.vstack([model.generate(digit, 10) for digit in range(10)])
    reader = MLPClassifier(max_iter=15, random_state=0).fit(X, y)
    assert reader.score(drawn, np.repeat(range(10), 10)) > 0.75
    scores = model.score_samples(np.vstack([rng.permuted(digits.X_val, axis=1), digits.X_val]))
    assert roc_auc_score(np.repeat([0, 1], len(digits.X_val)), scores) > 0.99
