"""The named experiments: doing their runs, and showing them as tables.

A committed row holds all its settings, so our rows are also the plan. Errors are fractions in the
files, and percentages in the tables.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import product
from os import PathLike
from pathlib import Path

import pandas as pd

from .. import datasets
from .._checks import check_choice
from . import store
from .run import UNITS, Row, Run, perform
from .workers import run_all

NAMES = tuple(sorted(file.stem for file in store.MEASURED.glob("*.jsonl")))
GRID_UNITS = ("Bernoulli", "Bipolar", "Binomial(4)", "Binomial(8)")
GRID_SIZES = (50, 100, 500, 1000)
GRID_RATES = (0.0001, 0.001, 0.01)
Source = str | PathLike[str] | None
PUBLISHED = Path(__file__).with_name("published")  # the papers' tables, as printed
ERRORS = ["train_error", "val_error", "test_error"]
DESCRIBING = [
    "name", "dataset", "split", "model", "unit", "n_hidden", "hidden_layers", "output", "inference",
    "learning_rate", "batch_size", "warm_up_epochs", "max_epochs", "dropout", "generative_weight",
    "bipolar_start",
]  # fmt: skip


def reproduce(
    names: Iterable[str],
    output: str | PathLike[str] = "drbm-results.jsonl",
    *,
    dataset: str = "usps",
    quick: bool = False,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> int:
    """Do the named experiments' runs that `output` lacks, and return how many those were.

    Each row is appended as its run ends. `scheduler` is the address of a Dask cluster.
    """
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        check_choice("experiment", name, NAMES)
    wanted = {run.key: run for name in names for run in plan(name, dataset, quick)}
    output = store.prepare(output)
    done = store.read(output)
    runs = [run for key, run in wanted.items() if key not in done]
    if not scheduler:
        # Download once, or fail now, rather than in every worker.
        for name in {run.dataset for run in runs}:
            datasets.load(name)
    print(f"{len(wanted) - len(runs)} of {len(wanted)} runs are already in {output}.")
    return len(run_all([partial(perform, run) for run in runs], output, n_jobs, scheduler))


def measured(name: str) -> dict[str, Row]:
    """Our rows of one experiment, by their run's key."""
    # The rows of the repository's studies/ can be read too, though only it can repeat them.
    files = {file.stem: file for file in sorted(store.MEASURED.rglob("*.jsonl"))}
    check_choice("experiment", name, files)
    return store.read(files[name])


def plan(name: str, dataset: str = "usps", quick: bool = False) -> list[Run]:
    """The runs of one experiment, each once. Only the grid takes a choice of data set."""
    runs = grid(dataset) if name == "grid" else list(map(Run.of, measured(name).values()))
    return list({run.key: run for run in (map(Run.shrunk, runs) if quick else runs)}.values())


def grid(dataset: str) -> list[Run]:
    return [
        replace(paper_run(dataset, unit, n_hidden, rate), seed=seed)
        for unit, n_hidden, rate in product(GRID_UNITS, GRID_SIZES, GRID_RATES)
        for seed in range(3 if n_hidden == 50 else 1)
    ]


def paper_run(dataset: str, unit: str, n_hidden: int, rate: float) -> Run:
    """Paper A steps by `rate` for each row. A batch of B at B times the rate imitates that."""
    batch_size = 25 if (dataset, rate) == ("mnist", 0.01) else 10
    if rate < 0.01 or dataset == "20newsgroups":
        batch_size = 50
    settings = {"unit": unit, "n_hidden": n_hidden, "batch_size": batch_size, "max_epochs": 2000}
    settings["learning_rate"] = round(rate * batch_size, 8)
    # This is how far one of the first steps on U moves a class's score. Where that is large, the
    # imitation fails at the start: see the "batch-size" experiment.
    if rate * batch_size * n_hidden * UNITS[unit].mean(0.0) ** 2 > 100:
        settings["warm_up_epochs"] = 1 if dataset == "mnist" else 3
    return Run(dataset, "DRBM", settings)


def results(
    experiment: str, path: Source = None, *, dataset: str = "usps", quick: bool = False
) -> pd.DataFrame:
    """One row for each run of an experiment: ours, or those in your own results file."""
    runs = plan(experiment, dataset, quick)
    saved = measured(experiment) if path is None else store.read(Path(path))
    rows = [run.settings | saved[run.key] for run in runs if run.key in saved]
    frame = pd.DataFrame(rows).drop(columns=["settings", "format"], errors="ignore")
    for name in {"dataset", "seed", "status", *ERRORS} - set(frame):
        frame[name] = float("nan")
    frame[ERRORS] *= 100
    if "hidden_layers" in frame:
        layers = frame.hidden_layers
        frame["hidden_layers"] = layers.map(lambda w: "-".join(map(str, w)), na_action="ignore")
    return frame


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Means and the test error's standard deviation over seeds, for each setting in `results`."""
    varying = [c for c in DESCRIBING if c in runs and runs[c].nunique(dropna=False) > 1]
    table = runs.groupby(varying or ["dataset"], dropna=False, sort=False).agg(
        seeds=("seed", "size"),
        diverged=("status", lambda status: (status == "diverged").sum()),
        val_error=("val_error", "mean"),
        test_error=("test_error", "mean"),
        sd=("test_error", "std"),
    )
    table = table.round(2).dropna(axis=1, how="all").reset_index()
    return table if table.diverged.any() else table.drop(columns="diverged")


def paper_a(path: Source = None) -> pd.DataFrame:
    """Tables 1 to 6: the published test error and its standard deviation, beside the measured."""
    table = pd.read_csv(PUBLISHED / "paper_a.csv")  # two bins are the Bernoulli unit's states
    found, ours = {name: results(name, path) for name in set(table.dataset)}, []
    for row in table.itertuples():
        settings = paper_run(row.dataset, row.unit, row.n_hidden, row.rate).settings
        runs = found[row.dataset].reindex(columns=[*settings, "test_error"])
        errors = runs.test_error[runs[list(settings)].eq(settings).all(axis=1)]
        ours.append([errors.mean(), errors.std(), errors.count(), settings["batch_size"]])
    table[["ours", "ours_sd", "seeds", "batch_size"]] = pd.DataFrame(ours).round(2)
    return table.drop(columns="unit")


def paper_b(table: str, path: Source = None, *, output: str = "softmax") -> pd.DataFrame:
    """Table "I" or "II": its measures as published, and as measured.

    By default ours are softmax networks under both inferences, which is the form of Table I.
    `paper_b("II", output="sigmoid")` is Table II in its own form: Gaussian networks with sigmoid
    outputs and squared error.
    """
    check_choice("table", table, ("I", "II"))
    check_choice("output", output, ("softmax", "sigmoid"))
    if (table, output) == ("I", "sigmoid"):
        raise ValueError('Table I gives cross-entropies, which need output="softmax".')
    measures = pd.read_csv(PUBLISHED / f"paper_b_{table}.csv", index_col="layers")
    measures[measures.columns.intersection(ERRORS)] *= 100
    ours, rows = results("stacked" if output == "softmax" else "table-two", path), {}
    ours = ours.reindex(columns=["hidden_layers", "inference", *measures])
    for name, printed in measures.iterrows():
        rows[name, f"published, {'conventional' if table == 'I' else 'gaussian'}"] = printed
        for inference in ["conventional", "gaussian"] if output == "softmax" else ["gaussian"]:
            runs = ours[(ours.hidden_layers == name) & (ours.inference == inference)]
            rows[name, f"ours, {inference}"] = runs[list(measures)].mean()
    digits = {m: 4 if "rmse" in m else 2 for m in measures}
    return pd.DataFrame(rows).T.rename_axis(["layers", "source"]).round(digits)
