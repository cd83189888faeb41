"""What a lesson calls: experiments, plots, explorers and checks. browser.py times the sliders."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import sympy as sp
from sklearn.base import clone
from sympy.core.cache import clear_cache

from drbm_edu import DRBM, datasets, exercises, experiments, plots, reopening, widgets

from .cases import Jobs, Table
from .inputs import load, measurements, new_folder, new_rng, pictures, weights

TABLE = Table("lessons")
BRIEFLY = {"n_hidden": 20, "max_epochs": 2}


@TABLE.case(
    "experiments.compare, differences, show", "the fits alone", size=2, counted="seeds", tiny=2
)
def compare(n_seeds: int) -> Jobs:
    data = datasets.Dataset.from_arrays(*measurements(2000))
    models = {unit: DRBM(unit=unit, **BRIEFLY) for unit in ("bernoulli", "bipolar")}

    def ours() -> None:
        rows = experiments.compare(models, data, seeds=range(n_seeds), n_jobs=1, verbose=False)
        experiments.differences(rows)
        experiments.show(rows)

    def fits() -> None:
        for model, _ in product(models.values(), range(n_seeds)):
            clone(model).fit(data.X_train, data.y_train)

    return Jobs(ours, fits)


@TABLE.case("experiments.record", "train alone", size=2, counted="runs", tiny=1)
def record(n_runs: int) -> Jobs:
    runs = [experiments.Run("moons", "DRBM", BRIEFLY, seed) for seed in range(n_runs)]
    runs.append(experiments.Run("moons", "logistic regression", {"max_epochs": 100}))
    return Jobs(
        lambda: experiments.record(runs, new_folder() / "runs.jsonl"),
        lambda: [experiments.train(run, load("moons")) for run in runs],
    )


def errors_on_tables(n_tables: int) -> pd.DataFrame:
    names = product([f"table {number}" for number in range(n_tables)], "ABCDE")
    rows = pd.DataFrame(names, columns=["dataset", "name"])
    return rows.assign(test_error=new_rng().uniform(5, 30, len(rows)))


@TABLE.case("experiments.ranks", "pandas' rank", size=24, counted="tables", tiny=3)
def ranks(n_tables: int) -> Jobs:
    rows = errors_on_tables(n_tables)
    return Jobs(
        partial(experiments.ranks, rows),
        lambda: rows.pivot_table("test_error", "dataset", "name").rank(axis=1).mean(),
    )


@TABLE.case("experiments: the papers' tables, summary, winners", "pd.read_json")
def stored_results() -> Jobs:
    def ours() -> None:
        experiments.paper_a()
        experiments.paper_b("I")
        grid = experiments.results("grid")
        experiments.summary(grid)
        experiments.winners(grid, "unit")

    files = [
        experiments.MEASURED / f"{name}.jsonl" for name in (*datasets.BENCHMARKS, "stacked", "grid")
    ]
    return Jobs(ours, lambda: [pd.read_json(file, lines=True) for file in files])


def picture(draw: Callable[..., object], n_panels: int = 1) -> None:
    fig, axes = plots.figure(n_panels)
    draw(axes)
    plots.show(fig, "A picture.")


ONE_LINE = partial(picture, lambda ax: ax.plot([0, 1]))


def add_plot(name: str, inputs: Callable[[int], tuple], size: int, counted: str) -> None:
    def prepare(n: int) -> Jobs:
        arguments, draw = inputs(n), getattr(plots, name)
        return Jobs(partial(picture, lambda ax: draw(ax, *arguments)), ONE_LINE)

    TABLE.add(f"plots.{name}", "a plot of one line", prepare, size=size, counted=counted, tiny=size)


def fitted_on_a_plane(n_points: int) -> tuple:
    X, y = measurements(n_points)
    return DRBM(**BRIEFLY).fit(X[:, :2], y), X[:, :2], y


add_plot("images", lambda n: (pictures(n)[0],), 20, "pictures")
add_plot("boundary", fitted_on_a_plane, 500, "points")
add_plot("network", lambda n: ([list("vvvv"), ["h"] * n], weights((4, n))), 3, "units")
add_plot("logo", lambda n: (weights((n, 5))[0], "ACGT-"), 30, "positions")
add_plot(
    "curves", lambda n: ([{"epoch": e, "val_error": 1 / e} for e in range(1, n)],), 50, "epochs"
)
add_plot("spread", lambda n: (dict(zip("ABC", weights(n, n, n), strict=True)),), 10, "runs")
add_plot("critical_difference", lambda n: (experiments.ranks(errors_on_tables(n)),), 24, "tables")


@TABLE.case("plots.against_published, show_source", "a plot of one line")
def against_published() -> Jobs:
    draw = partial(plots.against_published, table=experiments.paper_a())
    return Jobs(lambda: (picture(draw, 3), plots.show_source(DRBM.fit)), ONE_LINE)


@TABLE.case(
    "@explorer: open, and move a slider ten times", "a plot of one line", size=200, counted="points"
)
def own_explorer(n_points: int) -> Jobs:
    x = np.linspace(0, 10, n_points)

    def wave(ax, speed=1.0):
        ax.plot(x, np.sin(speed * x))

    def ours() -> None:
        explorer = widgets.explorer("A wave.", speed=(1.0, 11.0, 1.0))(wave)()
        for speed in range(2, 12):
            explorer.set(speed=speed)
        explorer.close()

    return Jobs(ours, ONE_LINE)


def open_and_step(name: str) -> Jobs:
    def ours() -> None:
        explorer = getattr(widgets, name)()
        explorer.step()
        explorer.close()
        if explorer.error:
            raise RuntimeError(explorer.error)

    return Jobs(ours, ONE_LINE)


# The explorers that browser.py leaves out, since a move of theirs trains a whole run.
for name in ("GridBench", "PaperABench", "PaperBBench", "MagnetExplorer"):
    TABLE.add(f"{name}: open, and Step", "a plot of one line", partial(open_and_step, name))


@TABLE.case("check, mark, yours_or_ours", "calling the answer", size=20, counted="cases", tiny=2)
def code_exercise(n_cases: int) -> Jobs:
    def spread(X):
        return X.std(axis=0)

    exercise = exercises.Exercise(exercises.random_arrays(X="ri"), spread, n_cases=n_cases)
    [X] = weights((5, 5))
    uses = exercises.check, exercises.mark, exercises.yours_or_ours
    return Jobs(
        lambda: [use(spread, exercise) for use in uses],
        lambda: [spread(X) for _ in range(len(uses) * n_cases)],
    )


@TABLE.case("check, of a derivation", "sp.simplify", size=2, counted="lines", tiny=1)
def paper_exercise(n_lines: int) -> Jobs:
    lines = [f"({k} + a)(1 + b) − {k - 1}(1 + b)" for k in range(n_lines, 1, -1)]
    lines.append("(1 + a)(1 + b)")
    a, b = sp.symbols("a b")

    def ours() -> None:
        clear_cache()
        apart, has_no_c = exercises.in_separate_factors("a", "b"), exercises.without("c")
        exercise = exercises.PaperExercise(
            "a b c",
            "(c + ac + bc + abc) / c",
            lines[-1],
            goal="Factorise it.",
            finished=lambda line: apart(line) and has_no_c(line),
        )
        exercises.mark(lambda a, b, c: lines, exercise)

    def peer() -> None:
        clear_cache()
        for k in range(n_lines):
            sp.simplify((k + a) * (1 + b) - (k - 1) * (1 + b) - (1 + a + b + a * b))

    return Jobs(ours, peer)


@TABLE.case("reopening.keep_pictures, on a copy", "the copy", size=50, counted="cells")
def keep_pictures(n_cells: int) -> Jobs:
    output = {"data": {reopening.WIDGET_VIEW: {}, "image/png": ""}, "metadata": {"drbm_edu": {}}}
    cells = [{"outputs": [deepcopy(output)]} for _ in range(n_cells)]
    saved = {"type": "notebook", "content": {"cells": cells}}
    return Jobs(lambda: reopening.keep_pictures(deepcopy(saved)), partial(deepcopy, saved))
