"""An experiment of one's own: any estimators, over seeds, on any data."""

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from inspect import signature
from itertools import product
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._checks import check_choice, check_count
from ..datasets import Dataset, load
from . import store
from .fingerprint import fingerprint
from .run import Row, Run, perform
from .statistics import METRICS, PARTS
from .workers import run_all

RARE = 9  # a class is rare if the commonest has this many times its rows
warn = partial(warnings.warn, stacklevel=2)


def compare(
    models: Mapping[str, Any],
    data: Dataset | str | Iterable[Dataset | str],
    *,
    seeds: Iterable[int] = range(5),
    metric: str = "error",
    output: str | PathLike[str] | None = None,
    early_stopping: bool = False,
    n_jobs: int = -1,
    scheduler: str | None = None,
    verbose: bool = True,
) -> pd.DataFrame:
    """Train a copy of each classifier with each seed, and return a row for each run.

    The columns are name, seed, status, train_error, val_error, test_error and seconds. A list of
    data sets adds dataset and split. Pass the rows to `differences`, `show` or `ranks`.

    Parameters
    ----------
    models
        Names and scikit-learn classifiers, ours or not. A seed replaces every `random_state`.
    data
        A `Dataset`, a name for `datasets.load`, or a list of those. In a list, data sets with one
        name are splits of one table, and a run that raises an error gets the status "failed".
    metric
        What the three error columns hold: "error" or "balanced_error" (the mean of the classes'
        errors), both in percent, or "log_loss". Either of the last two adds a column, metric.
    output
        A file that keeps each finished run, so that a second call does only what is missing. A run
        is done again if its model or its data has changed. Not every edit to your own code can be
        seen, so a line always says how many rows are reused.
    early_stopping
        Also hand the validation rows to each model whose `fit` takes `X_val` and `y_val`.
    n_jobs, scheduler, verbose
        How many runs to do at once (-1: one on each core), or else a Dask cluster's address; and
        whether to show a progress bar and pass on the models' warnings.
    """
    check_choice("metric", metric, METRICS)
    models, seeds = _checked_models(models, metric), _checked_seeds(seeds)
    is_list = isinstance(data, Iterable) and not isinstance(data, str)
    tables = _checked_data(data if is_list else [data])
    estimators = {name: fingerprint(model) for name, model in models.items()}
    jobs = {}
    # The models take turns, so that a broken one fails early.
    for (table_key, table), seed, name in product(tables.items(), seeds, models):
        settings = {"data": table_key, "estimator": estimators[name]}
        run = Run(table.name, name, settings | {"early_stopping": bool(early_stopping)}, seed)
        train = partial(_train_and_measure, models[name], metric)
        jobs[run.key] = partial(perform, run, train, table, may_fail=is_list)

    path = None if output is None else store.prepare(output)
    saved = store.read(path) if path else {}
    rows = {k: r for k, r in saved.items() if f"test_{metric}" in r or r["status"] == "diverged"}
    missing = [job for key, job in jobs.items() if key not in rows]
    if len(missing) < len(jobs):
        print(
            f"Reused {len(jobs) - len(missing)} of {len(jobs)} rows from {path}. If you have "
            "edited code that a model uses, rename the model to be sure that it runs again."
        )
    rows |= run_all(missing, path, n_jobs, scheduler, verbose)

    runs = pd.DataFrame(rows[key] for name in models for key in jobs if rows[key]["model"] == name)
    runs = runs.rename(columns={"model": "name"}).assign(metric=metric)
    splits = runs.settings.str["data"].groupby(runs.dataset)
    runs["split"] = splits.transform(lambda table_keys: table_keys.factorize()[0])
    for column in runs.columns.intersection(["failure", "warning"] if verbose else ["failure"]):
        for name, said in runs.dropna(subset=column).groupby("name"):
            where = f" on {', '.join(said.dataset.unique())}" * is_list
            warn(f"{name}, in {len(said)} runs{where}: {said[column].iloc[0]}")
    counts = [(t.name, np.unique(t.y_train, return_counts=True)[1]) for t in tables.values()]
    rare = [name for name, count in counts if count.max() >= RARE * count.min()]
    if metric == "error" and rare:
        both = runs.reindex(columns=["dataset", "name", "test_error", "test_balanced_error"])
        means = 100 * both[runs.dataset.isin(rare)].groupby(["dataset", "name"]).mean()
        warn(
            'Plain error rewards ignoring a rare class here. Pass metric="balanced_error", which '
            f"weighs all classes alike. In percent:\n{means.round(1).to_string()}"
        )
    errors = runs.reindex(columns=[f"{part}_{metric}" for part in PARTS])
    errors.columns = [f"{part}_error" for part in PARTS]
    more = ["dataset", "split"] * is_list + ["metric"] * (metric != "error")
    percent = 1 if metric == "log_loss" else 100
    return runs[["name", "seed", "status"]].join([percent * errors, runs[["seconds", *more]]])


def _checked_data(listed: Any) -> dict[str, Dataset]:
    """The data sets by their fingerprints."""
    tables: dict[str, Dataset] = {}
    shapes: dict[str, object] = {}
    for data in listed:
        if not isinstance(data, Dataset | str):
            raise ValueError("Give a name or a Dataset. Use datasets.Dataset.from_arrays(X, y).")
        data = load(data) if isinstance(data, str) else data
        shape = len(data.y_train) + len(data.y_val) + len(data.y_test), data.X_train.shape[1:]
        if data.name in shapes and (shapes[data.name] != shape or data.name == "my data"):
            raise ValueError(f"Two tables are called {data.name!r}. Give each its own name.")
        tables[fingerprint(vars(data))], shapes[data.name] = data, shape
    if not tables:
        raise ValueError("The list of data sets is empty.")
    return tables


def _checked_models(models: Any, metric: str) -> dict[str, Any]:
    if not isinstance(models, Mapping) or not models:
        raise ValueError('models must be a dict like {"mine": DRBM(30, unit), "plain": DRBM(30)}.')
    for name, model in models.items():
        is_classifier = hasattr(model, "get_params") and hasattr(model, "predict")
        if isinstance(model, type) or not is_classifier:
            raise ValueError(f"{name!r} must be a classifier, such as DRBM(30), not {model!r}.")
        if metric == "log_loss" and not hasattr(model, "predict_proba"):
            raise ValueError(f"{name!r} has no predict_proba, so it has no log loss.")
    if len(set(map(str, models))) < len(models):
        raise ValueError("Give each model its own name.")
    return {str(name): _seeded(model, 0) for name, model in models.items()}


def _checked_seeds(seeds: Any) -> list[int]:
    listed = list(seeds) if isinstance(seeds, Iterable) else []
    for seed in listed:
        check_count("Each seed", seed, least=0)
    if not listed or len(set(listed)) < len(listed):
        raise ValueError(f"seeds must list different seeds, as in range(10), not {seeds!r}.")
    return list(map(int, listed))


def _seeded(model: Any, seed: int) -> Any:
    names = [name for name in model.get_params() if name.split("__")[-1] == "random_state"]
    return clone(model).set_params(**dict.fromkeys(names, seed))


def _train_and_measure(model: Any, metric: str, run: Run, data: Dataset) -> Row:
    model, row = _seeded(model, run.seed), Row()
    stops = run.settings["early_stopping"] and "X_val" in signature(model.fit).parameters
    validation = {"X_val": data.X_val, "y_val": data.y_val} if stops else {}
    model.fit(data.X_train, data.y_train, **validation)
    for part in PARTS:
        X, y = getattr(data, f"X_{part}"), np.ravel(getattr(data, f"y_{part}"))
        wrong = pd.Series(np.ravel(model.predict(X)) != y)
        measures = {"error": wrong.mean(), "balanced_error": wrong.groupby(y).mean().mean()}
        if metric == "log_loss":
            # A class that the model never saw has the probability 0, and one 0 must not cost ∞.
            chances = (model.predict_proba(X) * (model.classes_ == y[:, None])).sum(axis=1)
            measures["log_loss"] = -np.log(chances.clip(1e-15)).mean()
        row |= {f"{part}_{name}": round(float(value), 6) for name, value in measures.items()}
    return row
