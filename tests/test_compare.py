import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from helpers import ROOT
from scipy import sparse, stats
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from drbm_edu import DBN, DRBM, datasets, experiments, load_model, symbolic, units
from drbm_edu.cli import main
from drbm_edu.datasets import Dataset
from drbm_edu.experiments import catalogue, store
from drbm_edu.experiments import run as _run
from drbm_edu.experiments import workers as _workers

MOONS = datasets.load("moons")
QUIET = {"n_jobs": 1, "verbose": False}


def small(unit="bernoulli", **settings):
    return DRBM(4, unit, **{"max_epochs": 2, "batch_size": 50} | settings)


def lines(path):
    return len(path.read_text().splitlines())


def test_rows_are_those_of_plain_fits_and_the_statistics_are_scipys(capsys):
    piped = make_pipeline(StandardScaler(), small(random_state=99))
    rows = experiments.compare(
        {"piped": piped, "plain": small()}, "moons", seeds=[3, 1, 4], **QUIET
    )
    assert rows.seed.tolist() == [3, 1, 4] * 2
    assert not hasattr(piped[-1], "W_")
    piped.set_params(drbm__random_state=1).fit(MOONS.X_train, MOONS.y_train)
    assert rows.val_error[1] == pytest.approx(100 - 100 * piped.score(MOONS.X_val, MOONS.y_val))
    a, b = rows.test_error[:3].to_numpy(), rows.test_error[3:].to_numpy()
    expected = [
        3,
        a.mean(),
        stats.sem(a),
        (a - b).mean(),
        stats.sem(a - b),
        stats.ttest_rel(a, b)[0],
    ]
    shuffled = rows.iloc[[2, 0, 1, 3, 4, 5]]
    assert experiments.differences(shuffled).loc["piped"].tolist() == pytest.approx(expected)
    experiments.show(rows)
    assert f"minus plain ≈ {expected[3]:+.2f}" in capsys.readouterr().out


def test_early_stopping_hands_over_the_validation_rows():
    models = {"drbm": small(max_epochs=6, patience=1), "dummy": DummyClassifier()}
    rows = experiments.compare(models, MOONS, seeds=[0], early_stopping=True, **QUIET)
    model = models["drbm"].set_params(random_state=0)
    model.fit(MOONS.X_train, MOONS.y_train, MOONS.X_val, MOONS.y_val)
    assert rows.train_error[0] == pytest.approx(
        100 - 100 * model.score(MOONS.X_train, MOONS.y_train)
    )


def test_only_what_is_missing_or_changed_is_run_again(tmp_path):
    @dataclass(frozen=True)
    class Mine(units.Unit):
        def log_partition(self, alpha):
            return np.logaddexp(0, top * alpha)

        def mean(self, alpha):
            return top / (1 + np.exp(-top * alpha))

    def run(data=MOONS, seeds=(0,), **settings):
        models = {"mine": small(Mine(), **settings)}
        experiments.compare(models, data, seeds=seeds, output=tmp_path / "rows", **QUIET)
        return lines(tmp_path / "rows")

    top = 1
    assert [run(), run(datasets.load("moons")), run(seeds=[0, 1]), run(dropout=0.1)] == [1, 1, 2, 3]
    assert run(datasets.load("moons", split=1)) == 4
    top = 2
    assert run() == 5


def test_an_edited_helper_is_run_again_and_reuse_is_said(tmp_path, capsys):
    def run(step):
        models = {"own": make_pipeline(FunctionTransformer(step), GaussianNB())}
        rows = experiments.compare(models, MOONS, seeds=[0], output=tmp_path / "rows", **QUIET)
        return rows.test_error[0]

    def prepare(X):
        return helper(X)

    helper = lambda X: X  # noqa: E731
    before = run(prepare)
    helper = lambda X: np.sin(1e4 * X)  # noqa: E731
    assert run(prepare) > before + 20
    run(hidden := partial(prepare))
    assert not capsys.readouterr().out
    for step in (prepare, hidden):
        run(step)
        assert "Reused 1 of 1 rows" in capsys.readouterr().out
    assert run(eval("lambda X: X")) == before < run(eval("lambda X: np.sin(1e4 * X)"))


@pytest.mark.filterwarnings("error")
def test_rows_of_version_1_1_are_resumed_even_from_a_read_only_file(tmp_path, monkeypatch):
    data = Dataset("grid", *[np.arange(40.0).reshape(20, 2) / 40, np.arange(20) // 10] * 3)
    models = {
        "piped": make_pipeline(StandardScaler(), small(units.Binomial(3), centre=False)),
        "states": small(units.States([0, 1, 3]), centre=False),
        "derived": small(symbolic.derive_unit([-1, 0, 2]), centre=False),
        "stack": DBN((3,), max_epochs=1, pretrain_epochs=1),
    }
    shutil.copy(ROOT / "tests/format_1/compared.jsonl", path := tmp_path / "rows")
    monkeypatch.setattr(Path, "touch", None)
    monkeypatch.setattr(store, "append", None)
    rows = experiments.compare(models, data, seeds=[0], output=path, **QUIET)
    assert rows.test_error.tolist() == [100 * r["test_error"] for r in store.read(path).values()]


def test_a_disk_that_fills_during_the_last_row_is_an_error(tmp_path):
    resource, path = pytest.importorskip("resource"), tmp_path / "rows"
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    run = partial(experiments.compare, {"a": GaussianNB()}, MOONS, seeds=[0], output=path, **QUIET)
    with pytest.raises(OSError, match="rows"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            run()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(run()) == len(store.read(path)) == 1


def test_a_diverged_run_is_counted_and_a_broken_model_is_named(capsys):
    rows = experiments.compare({"wild": small(learning_rate=1e9), "tame": small()}, MOONS, **QUIET)
    assert experiments.differences(rows).diverged.tolist() == [5, 0]
    experiments.show(rows)
    assert "wild: no result; 5 diverged" in capsys.readouterr().out
    with pytest.raises(ValueError, match="typo, with seed 0: Unknown unit"):
        experiments.compare({"typo": small("tanh")}, MOONS, **QUIET)


def test_a_model_that_learns_nothing_warns_once():
    data = Dataset.from_arrays(np.zeros((200, 2)), np.arange(200) % 2)
    with pytest.warns(UserWarning, match="idle, in 2 runs: .* chance") as said:
        experiments.compare({"idle": small()}, data, seeds=[0, 1], n_jobs=1)
    assert len(said) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": [DRBM()]}, "a dict"),
        ({"models": {"a": units.Bipolar()}}, "must be a classifier"),
        ({"models": {"a": DRBM}}, "must be a classifier"),
        ({"data": (np.eye(2), [0, 1])}, "from_arrays"),
        ({"data": []}, "empty"),
        ({"data": [MOONS, replace(MOONS, X_train=MOONS.X_train[:, :1])]}, "its own name"),
        ({"data": [replace(MOONS, name="my data")] * 2}, "its own name"),
        ({"metric": "auc"}, "balanced_error"),
        ({"metric": "log_loss", "models": {"a": RidgeClassifier()}}, "no predict_proba"),
        ({"seeds": 10}, r"range\(10\)"),
        ({"seeds": [1, 1]}, "different seeds"),
        ({"n_jobs": 0}, "number of jobs"),
        ({"output": "."}, "is a folder"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(ValueError, match=message):
        experiments.compare(**{"models": {"a": small()}, "data": MOONS} | QUIET | change)


def test_a_tilde_means_the_home_folder(tmp_path, monkeypatch):
    runs = [_run.Run("moons", "DRBM", {"unit": "Bernoulli", "max_epochs": 1})]
    monkeypatch.setattr(catalogue, "grid", lambda dataset: runs)
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    assert main(["reproduce", "grid", "--jobs=1", "--output=~/r.jsonl"]) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert lines(tmp_path / "home" / "r.jsonl")
    model = small().fit(MOONS.X_train, MOONS.y_train)
    model.save("~/model")
    assert np.array_equal(load_model("~/model").W_, model.W_)
    with pytest.raises(OSError) as refusal:
        model.save("~")
    assert refusal.value.filename == str(tmp_path / "home")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["home", "model", "r.jsonl"]


STUDENT = """
import os, signal, sys, time
from pathlib import Path
from sklearn.dummy import DummyClassifier
from drbm_edu import experiments

class Stuck(DummyClassifier):
    def fit(self, X, y):
        assert os.environ["VECLIB_MAXIMUM_THREADS"] == os.environ["OMP_NUM_THREADS"] == "1"
        if self.random_state:
            Path(f"{os.getpid()}.pid").touch()
            time.sleep(600)
        return super().fit(X, y)

# A shell's background job starts out deaf to Ctrl-C, and so would we.
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    experiments.compare({"a": Stuck()}, "moons", output="rows", n_jobs=2, verbose=False)
except (ChildProcessError, KeyboardInterrupt) as error:
    sys.exit(str(error) or "Stopped")
"""


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["worker", "parent", "Ctrl-C"])
def test_when_one_process_is_killed_the_others_end(tmp_path, victim):
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", STUDENT], cwd=tmp_path, **options) as parent:
        try:
            wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2 and lines(tmp_path / "rows"))
            workers = [psutil.Process(int(path.stem)) for path in tmp_path.glob("*.pid")]
            if victim == "Ctrl-C":
                os.killpg(parent.pid, signal.SIGINT)
            else:
                (parent if victim == "parent" else workers[0]).kill()
            wait_for(lambda: all(map(has_ended, workers)))
            said = parent.communicate(timeout=300)[1]
        finally:
            parent.kill()
    if victim != "parent":
        assert said.startswith("A worker was killed" if victim == "worker" else "Stopped")
        assert len(said.splitlines()) == lines(tmp_path / "rows") == 1


@pytest.mark.slow
def test_a_cluster_gives_the_same_rows_and_says_when_it_has_no_worker_left(monkeypatch):
    class Fatal(DummyClassifier):
        def fit(self, X, y):
            os._exit(1)

    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(_workers, "SECONDS_WITHOUT_WORKERS", 0)
    models, options = {"a": small()}, {"host": "127.0.0.1", "dashboard_address": None}
    tables = [MOONS, "spirals"]
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        there = QUIET | {"scheduler": cluster.scheduler_address}
        remote = experiments.compare(models, tables, **there)
        with pytest.raises(ChildProcessError, match="worker"):
            experiments.compare({"fatal": Fatal()}, MOONS, seeds=[0], **there)
    assert remote.test_error.equals(experiments.compare(models, tables, **QUIET).test_error)


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame, sparse.coo_array])
def test_arrays_are_dealt_out_by_class_with_no_row_lost(form):
    X, y = np.arange(102).reshape(51, 2), np.repeat(["a", "b", "rare"], [40, 10, 1])
    data = Dataset.from_arrays(form(X), pd.Series(y, index=range(51, 0, -1)))
    assert (data.y_val == "b").sum() == (data.y_test == "b").sum() == 2
    assert "rare" in data.y_train
    parts = [sparse.csr_array(X).toarray() for X in (data.X_train, data.X_val, data.X_test)]
    rows = np.vstack(parts)[:, 0].astype(int) // 2
    assert sorted(rows) == list(range(51))
    assert y[rows].tolist() == [*data.y_train, *data.y_val, *data.y_test]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.eye(4), [0, 1, 0], "as many labels"),
        (np.eye(4), ["a", "b", np.nan, "a"], "1 missing label.*row 2"),
        (np.eye(4), [0.1, 0.2, 0.3, 0.4], "classes"),
        (np.eye(4), [1, 1, 1, 1], "two or more"),
        (np.eye(2), [0, 1], "too few"),
        ([["a"], ["b"]], [0, 1], "recode text"),
        ([[np.nan], [1]], [0, 1], "NaN"),
    ],
)
def test_arrays_that_are_refused(X, y, message):
    with pytest.raises(ValueError, match=message):
        Dataset.from_arrays(X, y)
