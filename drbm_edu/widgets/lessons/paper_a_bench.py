"""Lesson 05: any row of paper A, and a grid search, trained live by the paper's protocol."""

from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ... import experiments, plots
from ...experiments import Run
from ...experiments.protocol import GRID_RATES, GRID_SIZES, GRID_UNITS, MAX_EPOCHS
from ...plots import BLACK, GREY, RED
from ..engine import SEED, Panel, Setting, Value, ceiling
from .bench import FRAME_SECONDS, OFFLINE, Bench, Result

PATIENCE, STALLS, SEEDS = 10, 5, 10  # the paper's
SMALL, OWN = "small and offline", "your own settings"
PUBLISHED = {
    f"Table {row['table']}: {row['variant']}": row
    for row in experiments.published("A").to_dict("records")
}
GRIDS = {
    "small: 3 × 2": ((0.001, 0.01, 0.05), (10, 50)),
    "the paper's: 3 × 4": (GRID_RATES, GRID_SIZES),
}
MOST_LINES = 3  # of the student's own runs, in the picture
# For the guess at a run's length: each data set's training rows, and the seconds that one hidden
# unit adds to an epoch.
SIZES = {
    OFFLINE: (3500, 4e-4),
    "usps": (5833, 3e-4),
    "mnist": (50_000, 5.5e-3),
    "20newsgroups": (9623, 3e-3),
}
STEP_SECONDS = 1.2e-4

DATA = Setting("data", "data", OFFLINE, [*SIZES])
UNIT = Setting("unit", "unit", "Bernoulli", [*GRID_UNITS])
WAIT = Setting("patience", "patience", 3, (1, 20))


def settings_of(row: str) -> dict[str, Value]:
    """Where a row of the first menu puts the other controls."""
    protocol = {"patience": PATIENCE, "stalls": STALLS, "max_epochs": MAX_EPOCHS}
    model: dict[str, Value]
    if row == SMALL:
        model = {"data": OFFLINE, "unit": "Bernoulli", "n_hidden": 50, "rate": 0.01}
        protocol["patience"] = WAIT.default
    elif row in PUBLISHED:
        model = {name: PUBLISHED[row][name] for name in ("unit", "n_hidden", "rate")}
        model["data"] = PUBLISHED[row]["dataset"]
    else:
        return {}
    return model | protocol | {"batch_size": run_of(**model).settings["batch_size"]}


def run_of(
    data: str,
    unit: str,
    n_hidden: int,
    rate: float,
    batch_size: int | None = None,
    patience: int = PATIENCE,
    stalls: int = STALLS,
    max_epochs: int = MAX_EPOCHS,
    seed: int = 0,
) -> Run:
    """The run for these settings. For a row of the paper, it is the one that we stored."""
    run = experiments.paper_run(data, unit, n_hidden, rate, batch_size)
    settings = run.settings | {"max_epochs": max_epochs}
    if patience != PATIENCE:
        settings["patience"] = patience
    if stalls != STALLS:
        settings["max_stalls"] = stalls
    return replace(run, settings=settings, seed=seed)


def described(run: Run) -> dict[str, Value]:
    """A run's settings, under the labels of their controls."""
    settings = run.settings
    return {
        "data": run.dataset,
        "unit": settings["unit"],
        "hidden units": settings["n_hidden"],
        "rate": round(settings["learning_rate"] / settings["batch_size"], 8),
        "batch": settings["batch_size"],
        "patience": settings.get("patience", PATIENCE),
        "stalls": settings.get("max_stalls", STALLS),
        "most epochs": settings["max_epochs"],
    }


def likely_epochs(run: Run) -> float:
    """Each stall takes its patience and some more, and most of all at a low rate."""
    said = described(run)
    stretch = {0.0001: 3.5, 0.001: 2.2}.get(said["rate"], 1.7)
    return min(said["most epochs"], stretch * said["patience"] * said["stalls"])


@cache
def stored_errors(row: str) -> list[float]:
    """The test error of each of our stored seeds for a published row, in percent."""
    settings = settings_of(row)
    stored = experiments.measured(settings["data"])
    keys = [run_of(**settings, seed=seed).key for seed in range(SEEDS)]
    return [100 * stored[key]["test_error"] for key in keys if key in stored]


def draw_protocol(ax: Panel, run: Run, history: list[dict[str, Any]]) -> None:
    """The validation error, with each stall, the rate after it, and the best epoch."""
    errors = np.array([100 * line["val_error"] for line in history])
    epochs = np.arange(1, len(errors) + 1)
    width = ceiling(max(likely_epochs(run), 1.05 * len(errors)))
    low, high = 0.0, 20.0
    if history:
        # The first errors may be far above the rest, and it is the wobbles that matter.
        low = np.floor(0.95 * errors.min())
        high = low + ceiling(max(0.6 * low, 1.4 * (errors[-10:].max() - low), 1))
        stalled = epochs[np.diff([0, *(line["stalls"] for line in history)]) > 0]
        marks = [f"1/{count + 2}" for count in range(len(stalled))]
        if len(marks) == described(run)["stalls"]:
            marks[-1] = "stop"
        # The marks take turns at two heights, so that near ones do not collide.
        heights = high - (high - low) * np.resize([0.05, 0.13], len(marks))
        ax.vlines(stalled, low, heights - 0.04 * (high - low), GREY, ":")
        if marks:
            ax.labels(stalled, heights, marks)
        ax.plot(epochs, errors, color=plots.colour(run.settings["unit"]))
        ax.plot(errors.argmin() + 1, errors.min(), "*", color=RED, markersize=15)
    ax.set(xlim=(0, width), ylim=(low, high), xlabel="epoch", ylabel="validation error (%)")
    ax.set_title("★ best; dotted: stall, and the next rate")


def percent(results: list[Result], measure: str) -> list[float]:
    return [100 * result.measures[measure] for result in results if result.measures]


def mean_and_spread(errors: list[float]) -> str:
    if len(errors) < 2:
        return f"{errors[0]:.2f}" if errors else "diverged"
    return f"{np.mean(errors):.2f} ± {np.std(errors, ddof=1):.2f}"


class ProtocolBench(Bench):
    """A bench whose runs follow paper A's protocol."""

    def epochs(self, run: Run) -> float:
        """A guess, since early stopping decides."""
        return likely_epochs(run)

    def seconds(self, run: Run) -> float:
        """A guess at how long a run takes on one core, with its pictures."""
        rows, unit_seconds = SIZES[run.dataset]
        steps = rows / run.settings["batch_size"]
        epoch = steps * STEP_SECONDS + run.settings["n_hidden"] * unit_seconds + FRAME_SECONDS
        return float(likely_epochs(run) * epoch)


class PaperABench(ProtocolBench):
    """Any row of paper A's Tables 1 to 6, trained by the paper's protocol.

    `row`, such as "Table 3: Bernoulli", sets all other controls but `seeds`, and any setting given
    beside it overrides the row's. `rate` is the paper's, for one row of data. A `batch_size` of 1
    steps after every row, as the paper does. Two bins are the Bernoulli unit.
    """

    alt = "A validation curve with its five stalls, and the test error of each finished run."
    offered = (
        Setting("row", "row", SMALL, [SMALL, *PUBLISHED, OWN]),
        DATA,
        UNIT,
        Setting("n_hidden", "hidden units", 50, [10, *GRID_SIZES]),
        Setting("rate", "rate", 0.01, [*GRID_RATES, 0.05]),
        Setting("batch_size", "batch", 10, [1, 10, 25, 50]),
        WAIT,
        Setting("stalls", "stalls", STALLS, (1, 8)),
        Setting("max_epochs", "most epochs", MAX_EPOCHS, [5, 20, 100, 500, MAX_EPOCHS]),
        Setting("seeds", "seeds", 1, (1, SEEDS)),
    )

    def __init__(self, **settings: Value) -> None:
        self._row = SMALL
        self._names: list[str] = []  # beside the dots, where they need a margin
        super().__init__(settings, panels=(1.5, 1))

    def set(self, **settings: Value) -> None:
        """Move several controls at once. A `row` moves those that are not named beside it."""
        if row_settings := settings_of(str(settings.get("row"))):
            settings = row_settings | settings
            before, self._row = self._row, settings["row"]
            try:
                super().set(**settings)
            except ValueError:
                self._row = before
                raise
        else:
            super().set(**settings)

    def changed(self) -> None:
        """A new row moves the other controls, and any other control moves the row."""
        row = self.chosen["row"]
        if row != self._row:
            self.set(**settings_of(row))
        elif settings_of(row) != self._settings():
            self.set(row=OWN)
        self._row = self.chosen["row"]
        super().changed()

    def plan(self) -> list[Run]:
        """One run for each seed."""
        return [run_of(**self._settings(), seed=seed) for seed in range(self.chosen["seeds"])]

    def draw(self, curve: Panel, dots: Panel) -> str:
        """The newest run's curve, and the test errors of all."""
        plan, begun, groups = self.plan(), self.begun(), self._groups()
        draw_protocol(curve, plan[0], begun[-1].history if begun else [])
        self._draw_test_errors(dots, groups)
        self.show_table(pd.DataFrame(map(_line_of_table, groups, groups.values())))
        if outlook := self.outlook():
            return outlook
        errors = percent(self.ended(plan), "test_error")
        if not errors:
            return "Finished."
        status = f"Finished. Your test error: {mean_and_spread(errors)}%."
        if row := self._published_row():
            status += f" Published: {PUBLISHED[row]['published']:.2f}%."
            status += f" Our stored seeds: {mean_and_spread(stored_errors(row))}%."
        return status

    def _settings(self) -> dict[str, Value]:
        return {name: value for name, value in self.chosen.items() if name not in ("row", "seeds")}

    def _published_row(self) -> str | None:
        """The row with this data set, unit, size and rate, though the protocol may differ."""
        chosen = self.chosen
        for row in (chosen["row"], *PUBLISHED):
            if row in PUBLISHED:
                theirs = settings_of(row)
                if all(chosen[key] == theirs[key] for key in ("data", "unit", "n_hidden", "rate")):
                    return str(row)
        return None

    def _groups(self) -> dict[int, list[Result]]:
        """The results of each setting's seeds, by the setting's number in the table."""
        groups: dict[str, list[Result]] = {}
        for result in self.ended():
            groups.setdefault(replace(result.run, seed=0).key, []).append(result)
        return dict(enumerate(groups.values(), start=1))

    def _draw_test_errors(self, ax: Panel, groups: dict[int, list[Result]]) -> None:
        now, names = self.plan()[0], []
        if row := self._published_row():
            mean, sd = PUBLISHED[row]["published"], np.nan_to_num(PUBLISHED[row]["published_sd"])
            ax.plot([mean - sd, mean + sd], [0, 0], color=BLACK)
            ax.plot(mean, 0, "o", color=BLACK, markerfacecolor="white", markersize=8)
            _draw_seeds(ax, 1, stored_errors(row), GREY)
            names += ["published", "our stored"]
        on_this_data = [n for n, group in groups.items() if group[0].run.dataset == now.dataset]
        # The controls' own setting comes last, so that it is always among those shown.
        on_this_data.sort(key=lambda number: groups[number][0].run.settings == now.settings)
        for number in sorted(on_this_data[-MOST_LINES:]):
            colour = plots.colour(groups[number][0].run.settings["unit"])
            _draw_seeds(ax, len(names), percent(groups[number], "test_error"), colour)
            names.append(f"yours, no. {number}")
        shown = np.concatenate([[], *(np.ravel(line.get_xdata()) for line in ax.lines)])
        ends = (shown.min() - 0.3, shown.max() + 0.3) if len(shown) else (0, 10)
        if names != self._names:
            self._names = names
            self.lay_out_again()
        ax.set_yticks(range(len(names)), names)
        ax.set(xlim=ends, ylim=(max(len(names), 1) - 0.5, -0.5), xlabel="test error (%)")
        ax.set_title("a dot for each seed")


def _draw_seeds(ax: Panel, place: int, errors: list[float], colour: str) -> None:
    """Dots at slightly different heights, so that equal errors show, and a bar at their mean."""
    heights = place + 0.04 * (np.arange(len(errors)) - (len(errors) - 1) / 2)
    ax.plot(errors, heights, "o", color=colour, markersize=8, alpha=0.8)
    if len(errors) > 1:
        ax.plot([np.mean(errors)] * 2, [place - 0.3, place + 0.3], color=BLACK, linewidth=2)


def _line_of_table(number: int, results: list[Result]) -> dict[str, str]:
    line = {"no.": number, **described(results[0].run), "seeds": len(results)}
    line["validation error (%)"] = mean_and_spread(percent(results, "val_error"))
    line["test error (%)"] = mean_and_spread(percent(results, "test_error"))
    if diverged := sum(not result.measures for result in results):
        line["seeds"] = f"{len(results)} ({diverged} diverged)"
    return {name: str(value) for name, value in line.items()}


class GridBench(ProtocolBench):
    """Paper A's grid search for one unit, trained live. Only the winner's test error is shown."""

    alt = "A table of validation errors by rate and size, with a frame round the lowest."
    offered = (
        Setting("grid", "grid", next(iter(GRIDS)), [*GRIDS]),
        DATA,
        UNIT,
        WAIT._replace(default=2),
        SEED,
    )

    def __init__(self, **settings: Value) -> None:
        super().__init__(settings, panels=(1, 1.3))

    def plan(self) -> list[Run]:
        """One run for each cell, row by row."""
        settings = self.chosen
        cells = product(*GRIDS[settings.pop("grid")])
        return [run_of(rate=rate, n_hidden=n_hidden, **settings) for rate, n_hidden in cells]

    def draw(self, table: Panel, curve: Panel) -> str:
        """The cells so far, and the curve of the run in progress, or at last of the winner."""
        plan, begun, outlook = self.plan(), self.begun(), self.outlook()
        finished = [result for result in begun if result.measures]
        best = min(finished, key=lambda result: result.measures["val_error"], default=None)
        framed = begun[-1] if outlook and begun else best
        self._draw_cells(table, plan, framed)
        draw_protocol(curve, framed.run if framed else plan[0], framed.history if framed else [])
        if outlook or not best:
            return outlook or "Finished."
        said = described(best.run)
        return (
            f"Finished. Validation picks {said['hidden units']} units at rate {said['rate']:g}. "
            f"Their test error is {100 * best.measures['test_error']:.2f}%."
        )

    def _draw_cells(self, ax: Panel, plan: list[Run], framed: Result | None) -> None:
        rates, sizes = GRIDS[self.chosen["grid"]]
        errors, texts = np.full(len(plan), np.nan), ["–"] * len(plan)
        for result in self.ended(plan):
            cell, error = plan.index(result.run), percent([result], "val_error")
            errors[cell], texts[cell] = (error or [np.nan])[0], mean_and_spread(error)
        known = errors[~np.isnan(errors)]
        low, high = (known.min(), known.max()) if len(known) else (0, 0)
        # The upper half of the colours is too dark to write on.
        shades = {"cmap": "Oranges", "vmin": low, "vmax": 2 * high - low + 1}
        ax.imshow(errors.reshape(len(rates), len(sizes)), aspect="auto", **shades)
        rows, columns = np.divmod(np.arange(len(plan)), len(sizes))
        ax.labels(columns, rows, texts)
        if framed:
            cell = plan.index(framed.run)
            across, down = 0.46 * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
            ax.plot(columns[cell] + across, rows[cell] + down, color=BLACK, linewidth=2)
        ax.set_xticks(range(len(sizes)), map(str, sizes))
        ax.set_yticks(range(len(rates)), [f"{rate:g}" for rate in rates])
        ax.set(title="validation error (%)", xlabel="hidden units", ylabel="rate")
