"""What the rows of `compare` show: gaps on one data set, and ranks over several."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from .. import plots
from .._checks import check_choice

PARTS = {"train": "training", "val": "validation", "test": "test"}
METRICS = {"error": "error (%)", "balanced_error": "balanced error (%)", "log_loss": "log loss"}


def differences(rows: pd.DataFrame, baseline: str | None = None, on: str = "test") -> pd.DataFrame:
    """Each model's mean error on the "train", "val" or "test" rows, and its gap from a baseline.

    The baseline is by default the last model. Gaps are taken run by run, and `t` is their mean
    over its standard error. Runs that diverged or failed are counted, and are in no mean.
    """
    label, errors = _label(rows, on, "seed"), _by_run(rows, on)
    baseline = errors.columns[-1] if baseline is None else baseline
    check_choice("baseline", baseline, list(errors))
    gaps = errors.drop(columns=baseline).sub(errors[baseline], axis=0)
    lost = pd.crosstab(rows.name.to_numpy(), rows.status.to_numpy()).filter(["diverged", "failed"])
    columns = {
        label: errors.mean(),
        "standard error": errors.sem(),
        f"gap from {baseline}": gaps.mean(),
        "its standard error": gaps.sem(),
        "t": gaps.mean() / gaps.sem().where(gaps.sem() > 1e-9),
    }
    return pd.DataFrame({"seeds": errors.count()}).assign(**lost, **columns)


def ranks(rows: pd.DataFrame, on: str = "test") -> pd.DataFrame:
    """A row for each model, best first, from rows with the columns name, dataset and test_error.

    A model's runs on one table are averaged, and the models are then ranked on each table, from 1.
    Ties share their ranks. A model with a failed run (NaN) on a table comes last there.

    The columns are mean_rank; tables; failed, which counts tables; friedman_p, for the claim that
    all the models are alike; and "p vs NAME" for each model, from Wilcoxon's signed-rank test with
    Holm's correction. With two models, friedman_p is that of the sign test.
    """
    _label(rows, on, "dataset")
    runs = rows.groupby(["dataset", "name"], sort=False, observed=True)[f"{on}_error"]
    table = runs.mean().where(runs.count() == runs.size(), np.inf).unstack()
    if min(table.shape) < 2:
        raise ValueError("Ranks need two or more models and data sets. For one, use differences.")
    for name in table.columns[table.isna().any()]:
        absent = list(table.index[table[name].isna()])
        raise ValueError(f"{name!r} has no rows for {absent}. Run it there, or leave those out.")
    failed = np.isinf(table)
    # To fail is a larger loss than any other.
    errors = table.mask(failed, 1 + 2 * table.mask(failed, 0).abs().max(axis=None)).to_numpy()
    mine, theirs = errors[:, :, None], errors[:, None, :]
    # Saved errors are rounded, so equal means can differ a little.
    gaps = np.where(abs(mine - theirs) <= 5e-5 * abs(mine + theirs), 0, mine - theirs)
    n_models = len(table.columns)
    places = (n_models + 1 + np.sign(gaps).sum(axis=2)) / 2
    result = pd.DataFrame({"mean_rank": places.mean(axis=0)}, table.columns)
    result = result.assign(tables=len(table), failed=failed.sum(), friedman_p=_friedman(places))
    result[[f"p vs {name}" for name in table]] = _wilcoxon_holm(gaps)
    return result.sort_values("mean_rank", kind="stable")


def _friedman(places: np.ndarray) -> float:
    if np.ptp(places) == 0:
        return 1.0
    if places.shape[1] == 2:
        wins, losses = (places == 1).sum(axis=0)
        return stats.binomtest(wins, wins + losses).pvalue
    return stats.friedmanchisquare(*places.T).pvalue


def _wilcoxon_holm(gaps: np.ndarray) -> np.ndarray:
    """The corrected p of each pair of models, from gaps of shape (tables, models, models)."""
    raw = {}
    for a, b in combinations(range(gaps.shape[1]), 2):
        unequal = gaps[:, a, b][gaps[:, a, b] != 0]
        raw[a, b] = stats.wilcoxon(unequal).pvalue if len(unequal) else 1.0
    corrected, highest = np.ones(gaps.shape[1:]), 0.0
    for done, (a, b) in enumerate(sorted(raw, key=raw.__getitem__)):
        highest = max(highest, min(1, (len(raw) - done) * raw[a, b]))
        corrected[a, b] = corrected[b, a] = highest
    return corrected


def show(rows: pd.DataFrame, baseline: str | None = None, on: str = "test") -> None:
    """Draw each run and each mean, and print `differences`."""
    label = _label(rows, on)
    table, errors = differences(rows, baseline, on), _by_run(rows, on)
    baseline = errors.columns[-1] if baseline is None else baseline
    measure = label.removesuffix(" (%)")
    if finished := {name: runs.dropna() for name, runs in errors.items() if runs.count()}:
        fig, ax = plots.figure(height=1 + 0.45 * len(finished))
        plots.spread(ax, finished, label)
        plots.show(fig, f"The {measure} of each run of {', '.join(finished)}.")
    percent, points = ("", "") if measure == label else (" %", " points")
    for name, row in table.iterrows():
        mean, error, gap, gap_error, t = row.iloc[-5:]
        line = f"{measure.partition(' ')[2]} {_figure(mean, error)}{percent}"
        line = f"{name}: {line if row.seeds else 'no result'}"
        if not np.isnan(gap):
            line += f"; minus {baseline} {_figure(gap, gap_error, '+')}{points}"
            line += "" if np.isnan(t) else f", t ≈ {t:+.1f}"
        lost = [f"{count:.0f} {how}" for how, count in row.iloc[1:-5].items() if count]
        print(line, *lost, sep="; ")


def _figure(mean: float, error: float, sign: str = "") -> str:
    return f"≈ {mean:{sign}.2f}" + ("" if np.isnan(error) else f" (s.e. ≈ {error:.2f})")


def _label(rows: pd.DataFrame, on: str, *more_columns: str) -> str:
    """Check the rows, and say what they measure, such as "test error (%)"."""
    check_choice("part of the data", on, PARTS)
    columns = ["name", f"{on}_error", *more_columns]
    if not isinstance(rows, pd.DataFrame) or rows.empty or not set(columns) <= set(rows):
        raise ValueError(
            f"Pass rows like those of experiments.compare, with the columns {columns}."
        )
    metric, *others = set(rows.metric.fillna("error")) if "metric" in rows else ["error"]
    if others:
        raise ValueError("These rows mix two metrics. Compare every model by the same one.")
    return f"{PARTS[on]} {METRICS[metric]}"


def _by_run(rows: pd.DataFrame, on: str) -> pd.DataFrame:
    if "dataset" in rows and rows.dataset.nunique() > 1:
        one = f"rows[rows.dataset == {rows.dataset.iloc[0]!r}]"
        raise ValueError(f"These rows hold several data sets. Use ranks, or choose one: {one}.")
    run = list(rows.columns.intersection(["split", "seed"]))
    if rows.duplicated(["name", *run]).any():
        raise ValueError("Two rows have the same name and seed. Give each model its own name.")
    return rows.pivot(index=run, columns="name", values=f"{on}_error")[rows.name.unique()]
