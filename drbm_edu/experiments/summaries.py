"""Saved rows as tables. Every error is in percent here, and a fraction in the files."""

from os import PathLike
from pathlib import Path

import pandas as pd

from .._checks import check_choice
from . import store
from .catalogue import measured, paper_run, plan

Source = str | PathLike[str] | None
PUBLISHED = Path(__file__).with_name("published")  # the papers' tables, as printed
ERRORS = ["train_error", "val_error", "test_error"]
DESCRIBING = [
    "name", "dataset", "split", "model", "unit", "n_hidden", "hidden_layers", "output", "inference",
    "learning_rate", "batch_size", "warm_up_epochs", "max_epochs", "dropout", "generative_weight",
    "bipolar_start",
]  # fmt: skip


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
