"""Weights on rows and on classes."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from drbm_edu import DRBM, load_model
from drbm_edu.models.rows import by_weight


def rare(rng, n_rows):
    y = (np.arange(n_rows) % 25 == 0) * 1
    return rng.normal(size=(n_rows, 2)) + y[:, None], y


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_over_the_epochs_each_row_is_met_in_proportion_to_its_weight(scale, rng):
    weights = scale * rng.random(20) * (np.arange(20) % 4 > 0)
    met = np.bincount(np.concatenate([by_weight(weights, epoch) for epoch in range(300)]))
    assert met / met.sum() == pytest.approx(weights / weights.sum(), abs=1e-3)
    assert not met[::4].any()
    assert 15 <= len(by_weight(weights)) <= 150


def test_whole_weights_repeat_rows_and_weights_of_one_change_nothing(rng):
    (X, y), counts = rare(rng, 30), rng.integers(4, size=30) + (np.arange(30) == 0)
    model = DRBM(4, max_epochs=5, random_state=0)
    repeated = model.fit(X.repeat(counts, axis=0), y.repeat(counts)).predict_proba(X)
    assert model.fit(X, y, sample_weight=counts).predict_proba(X) == pytest.approx(repeated)
    plain = model.fit(X, y).W_
    assert np.array_equal(model.fit(X, y, sample_weight=[1] * 30).W_, plain)


@pytest.mark.parametrize("validates", [False, True])
def test_balanced_weights_find_the_rare_class(validates, rng):
    train, val, (X, y) = (rare(rng, n_rows) for n_rows in (500, 500, 2500))
    models = [DRBM(3, max_epochs=15, class_weight=w, random_state=0) for w in (None, "balanced")]
    plain, balanced = (m.fit(*train, *val * validates).predict(X) for m in models)
    assert balanced_accuracy_score(y, plain) < 0.62 < 0.7 < balanced_accuracy_score(y, balanced)


def test_a_dict_of_weights_survives_saving(rng, tmp_path):
    DRBM(2, max_epochs=1, class_weight={np.int64(1): 5}).fit(*rare(rng, 50)).save(tmp_path / "m")
    assert load_model(tmp_path / "m").class_weight == {1: 5}


@pytest.mark.parametrize(
    ("class_weight", "sample_weight", "message"),
    [
        ({"1": 2}, None, r"classes \[0, 1\]"),
        ("balance", None, '"balanced"'),
        ({0: -1}, None, "class_weight must hold"),
        ({0: "heavy"}, None, "class_weight must hold"),
        (None, [1] * 49, r"sample_weight has shape \(49,\)"),
        (None, [np.nan] * 50, "finite"),
        (None, [0] * 50, "not all zero"),
    ],
)
def test_bad_weights_are_named(class_weight, sample_weight, message, rng):
    with pytest.raises(ValueError, match=message):
        DRBM(class_weight=class_weight).fit(*rare(rng, 50), sample_weight=sample_weight)


def test_validation_rows_that_all_weigh_nothing_are_refused():
    model = DRBM(2, class_weight={2: 0}, max_epochs=1)
    with pytest.raises(ValueError, match="y_val has the weight 0"):
        model.fit(np.eye(3), [0, 1, 2], np.eye(3)[2:], [2])
