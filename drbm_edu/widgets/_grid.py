"""Lesson 05: the paper's grid search, seed by seed."""

from os import PathLike
from typing import Any

import numpy as np

from .. import experiments, plots
from ._base import Explorer
from ._controls import ladder, menu


class GridExplorer(Explorer):
    """Our grid search on USPS, or the one in your own results file."""

    _alt = "Validation error over the grid of rates and sizes, and against test error."

    def __init__(
        self, path: str | PathLike[str] | None = None, dataset: str = "usps", **settings: Any
    ) -> None:
        runs = experiments.results("grid", path, dataset=dataset).dropna(subset="val_error")
        if runs.empty:
            raise ValueError(f"No grid yet. Run: drbm-edu reproduce grid --dataset {dataset}")
        self._runs = runs.assign(rate=(runs.learning_rate / runs.batch_size).round(8))
        controls = {
            "unit": menu("unit", runs.unit.unique().tolist()),
            "seed": ladder("seed", int(runs.seed.min()), sorted(set(runs.seed.tolist()))),
            "error": menu("table shows", ["validation", "test"]),
        }
        super().__init__(controls, settings, (1, 1))

    def _draw(self, *axes: Any) -> str:
        table, scatter = axes
        runs, unit = self._runs[self._runs.seed == self._value("seed")], self._value("unit")
        column = "val_error" if self._value("error") == "validation" else "test_error"
        cells = runs[runs.unit == unit].pivot(index="rate", columns="n_hidden", values=column)
        rates, sizes = (sorted(set(self._runs[name])) for name in ("rate", "n_hidden"))
        cells = cells.reindex(rates, columns=sizes)
        low, high = runs[column].min(), runs[column].max()
        table.imshow(cells, cmap="Oranges", vmin=low, vmax=2 * high - low, aspect="auto")
        for (i, j), value in np.ndenumerate(cells):
            table.text(j, i, "–" if np.isnan(value) else f"{value:.2f}", ha="center", va="center")
        table.set_xticks(range(cells.shape[1]), map(str, cells.columns))
        table.set_yticks(range(len(cells)), map(str, cells.index))
        table.set(title=f"{self._value('error')} error (%)", xlabel="hidden units", ylabel="rate")
        # Every seed gets the same scale, so that a dot moves only if its errors do.
        scatter.update_datalim(self._runs[["val_error", "test_error"]].to_numpy())
        for (name, group), marker in zip(runs.groupby("unit"), "os^D", strict=False):
            look = {"color": plots.colour(name), "alpha": 1 if name == unit else 0.25}
            scatter.plot(group.val_error, group.test_error, marker, label=name, **look)
        scatter.legend(loc="lower right", fontsize=9)
        best = runs.loc[runs.val_error.idxmin()]
        scatter.plot(best.val_error, best.test_error, "k*", markersize=18, fillstyle="none")
        scatter.set(title="☆ best on validation", xlabel="validation error (%)")
        scatter.set_ylabel("test error (%)")
        return (
            f"Validation picks {best.unit}, {best.n_hidden} units, rate {best.rate:g}: test error "
            f"{best.test_error:.2f}%, against {runs.test_error.min():.2f}% for the luckiest."
        )
