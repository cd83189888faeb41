"""Default settings learn, failures warn, and every setting does something."""

import warnings
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets as bundled
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from drbm_edu import DBM, DBN, DRBM, RBM, datasets
from drbm_edu.models import schedules

# Old releases of scikit-learn and SciPy warn about each other, which is no warning of ours.
NO_WARNINGS = pytest.mark.filterwarnings("error", "ignore:scipy.optimize:DeprecationWarning")
DEFAULTS = {
    "DRBM": DRBM(random_state=0),
    "rectified DRBM": DRBM(unit="rectified_linear", random_state=0),
    "DBN": DBN(random_state=0),
    "Gaussian DBN": DBN(inference="gaussian", random_state=0),
    "RBM": make_pipeline(RBM(random_state=0), LogisticRegression(max_iter=1000)),
}


@cache
def table(name):
    X, y = getattr(bundled, f"load_{name}")(return_X_y=True)
    X, X_new, y, y_new = train_test_split(
        np.float32(X), y, test_size=0.4, stratify=y, random_state=0
    )
    scaler = MinMaxScaler(clip=True).fit(X)
    return scaler.transform(X), y, scaler.transform(X_new), y_new


@NO_WARNINGS
@pytest.mark.parametrize("model", DEFAULTS)
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_defaults_come_within_5_points_of_logistic_regression(name, model):
    X, y, *new = table(name)
    baseline = LogisticRegression(max_iter=1000).fit(X, y).score(*new)
    assert clone(DEFAULTS[model]).fit(X, y).score(*new) > baseline - 0.05


def test_persistent_chains_are_level_with_scikit_learns():
    X, X_new = train_test_split(1.0 * (bundled.load_digits().data > 8), random_state=0)
    rates = (0.01, 0.03, 0.1)
    theirs = [BernoulliRBM(12, learning_rate=r, n_iter=50, random_state=0).fit(X) for r in rates]
    parts = [(m.components_.T, m.intercept_visible_, m.intercept_hidden_) for m in theirs]
    best = max(RBM.from_parameters(*part).score(X_new) for part in parts)
    assert RBM(12, persistent=True, max_epochs=50, random_state=0).fit(X).score(X_new) > best - 0.1


@NO_WARNINGS
@pytest.mark.parametrize(
    ("mean", "spread", "dtype"),
    [(40_000, 15_000, float), (2010, 5, np.float32), (1.7e9, 1e3, float), (0, 1e-7, np.float32)],
    ids=["income", "years", "timestamps", "tiny"],
)
def test_a_drbm_learns_beside_a_column_in_any_units(mean, spread, dtype, rng):
    X, y = bundled.load_iris(return_X_y=True)
    X = np.column_stack([X, rng.normal(mean, spread, len(X))]).astype(dtype)
    assert DRBM(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


def test_a_drbm_learns_from_tiny_units_beside_noise_that_fills_0_to_1(rng):
    X, y = bundled.load_iris(return_X_y=True)
    X = np.column_stack([X / 1000, rng.random(len(X))])
    assert DRBM(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_drbm_learns_from_one_hot_columns_beside_a_year(form, rng):
    kinds = rng.integers(40, size=400)
    X = form(np.column_stack([np.eye(40)[kinds], rng.integers(2000, 2020, 400)]))
    assert DRBM(20, max_epochs=20, random_state=0).fit(X, kinds % 2).score(X, kinds % 2) > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("split", range(5))
def test_a_drbm_outlasts_the_plateau_of_a_parity(split):
    data = datasets.load("pmlb/parity5+5", split)
    model = DRBM(random_state=split).fit(data.X_train, data.y_train)
    assert model.score(data.X_val, data.y_val) > 0.95


def test_only_a_fit_that_has_learned_nothing_by_half_way_gets_longer(monkeypatch):
    monkeypatch.setattr(schedules, "CENTRED_DRBM", schedules.Effort(50, 1))
    X, y = np.tile(np.eye(2), (20, 1)), np.arange(40)
    epochs = [len(DRBM(2, random_state=0).fit(X, y // n % 2).history_) for n in (1, 2)]
    assert epochs == [50, 200]


@pytest.mark.parametrize("max_stalls", [1, 3])
def test_training_ends_at_the_last_stall(max_stalls):
    model = DRBM(2, learning_rate=1e-9, patience=2, max_stalls=max_stalls, random_state=0)
    history = model.fit(np.eye(2), [0, 1], np.eye(2), [0, 1]).history_
    assert (len(history), history[-1]["stalls"]) == (1 + 2 * max_stalls, max_stalls)


def test_sigmoid_outputs_learn_every_one_of_many_classes():
    X, y = bundled.make_blobs(1000, 10, centers=50, random_state=0)
    X = MinMaxScaler().fit_transform(np.float32(X))
    guesses = DBN((100,), output="sigmoid", random_state=0).fit(X, y).predict(X)
    assert len(set(guesses)) == 50
    assert (guesses == y).mean() > 0.95


@NO_WARNINGS
@pytest.mark.parametrize("seed", range(3))
def test_a_dbms_top_layer_tells_the_irises_apart(seed):
    X, y, *new = table("iris")
    pipeline = make_pipeline(DBM(random_state=seed), LogisticRegression(max_iter=1000))
    assert pipeline.fit(X, y).score(*new) > 0.8


@pytest.mark.parametrize(
    "model",
    [
        DRBM(5, learning_rate=1e-9, max_epochs=1, random_state=0),
        DBN((5, 5, 5), learning_rate=1e-9, pretrain_epochs=1, max_epochs=1, random_state=0),
        RBM(5, weight_decay=10, max_epochs=30, random_state=0),
        DBM((5, 5), weight_decay=40, max_epochs=30, pretrain_epochs=0, random_state=0),
    ],
    ids=type,
)
def test_a_fit_that_learns_nothing_warns_its_caller(model):
    X, y = np.tile(np.eye(2), (30, 1)), np.arange(60) // 2 % 2
    with pytest.warns(ConvergenceWarning, match="max_epochs") as caught:
        model.fit(X, y)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        model.set_params(max_epochs=0).fit(X, y)


@pytest.mark.parametrize("scaler", [StandardScaler(), MinMaxScaler()], ids=type)
@pytest.mark.parametrize("name", ["iris", "wine", "digits"])
def test_validation_rows_on_another_scale_warn(name, scaler):
    X, y = getattr(bundled, f"load_{name}")(return_X_y=True)
    X, X_val, y, y_val = train_test_split(X, y, random_state=0)
    model, scaler = DRBM(3, max_epochs=0), clone(scaler).fit(X)
    with pytest.warns(UserWarning, match="another scale.*Pipeline"):
        model.fit(scaler.transform(X), y, X_val, y_val)
    with pytest.warns(UserWarning, match="another scale") as caught:
        model.fit(X, y, scaler.transform(X_val), y_val)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        model.fit(scaler.transform(X), y, scaler.transform(X_val), y_val)


SHARED = {
    "learning_rate": 0.33,
    "batch_size": 7,
    "max_epochs": 13,
    "decay": False,
    "random_state": 1,
}
MOMENTUM = {"momentum": 0.1, "weight_decay": 0.1}
STACK = {"hidden_layers": (4, 5), "pretrain_epochs": 3, "pretrain_learning_rate": 0.3}
CHANGES = {
    DRBM(4, decay=True, patience=2, generative_weight=0.5, persistent=True): SHARED
    | {
        "n_hidden": 5,
        "unit": "bipolar",
        "warm_up_epochs": 1,
        "dropout": 0.3,
        "generative_weight": 0.1,
        "patience": 1,
        "persistent": False,
        "sparsity": 0.1,
        "class_weight": {0: 3},
        "centre": True,
        "jumps": True,
    },
    RBM(4): SHARED
    | MOMENTUM
    | {
        "n_hidden": 5,
        "k": 2,
        "persistent": True,
        "jumps": True,
        "unit": "bipolar",
        "visible": "gaussian",
        "sparsity": 0.1,
        "inference": "gaussian",
        "centre": True,
    },
    DBN((4, 4), pretrain_epochs=2): SHARED
    | MOMENTUM
    | STACK
    | {
        "inference": "gaussian",
        "pretrain_inference": "gaussian",
        "finetune_inference": "gaussian",
        "predict_inference": "gaussian",
        "sparsity": 0.1,
        "persistent": True,
        "dropout": 0.3,
        "patience": 1,
        "output": "sigmoid",
        "unit": "bipolar",
        "class_weight": {0: 3},
    },
    DBM((4, 4), pretrain_epochs=2): SHARED
    | MOMENTUM
    | STACK
    | {"n_iterations": 1, "k": 3, "centre": False, "jumps": False},
}


@pytest.mark.parametrize("model", CHANGES, ids=type)
def test_every_setting_changes_the_trained_model(model, rng):
    """Outputs are compared under the usual settings, so a setting must act in training."""
    X, y = rng.random((40, 6)).round(), np.arange(40) % 2
    usual = {"learning_rate": 0.2, "batch_size": 10, "max_epochs": 12, "random_state": 0}
    model = clone(original := model).set_params(**usual)
    assert set(CHANGES[original]) == set(model.get_params()) - {"verbose", "max_stalls"}

    def outputs(**change):
        changed = clone(model).set_params(**change)
        if not hasattr(model, "predict"):
            return changed.fit(X).set_params(**model.get_params()).transform(X)
        changed.fit(X, y, X, 1 - y)
        if "predict_inference" not in change:
            changed.set_params(**model.get_params())
        return changed.predict_proba(X)

    before = outputs()
    assert np.array_equal(outputs(), before)
    for name, value in CHANGES[original].items():
        needs = {"persistent": True} if name == "jumps" and isinstance(model, RBM) else {}
        without = outputs(**needs) if needs else before
        assert not np.array_equal(outputs(**needs, **{name: value}), without), name
