"""Remake the README's pictures, and the tables of docs/results.md, from the measured rows.

Usage: python figures/remake.py [--check]   (--check only reports whether the tables are stale)
"""

import json
import re
import sys
from pathlib import Path

import pandas as pd

from drbm_edu import DRBM, datasets, experiments, plots, units

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "results.md"
TWO_DECIMALS = r"error|entropy|sd$|published|ours|(split|seed) \d"


def markdown(frame: pd.DataFrame) -> str:
    def cell(column: str, value: object) -> str:
        if pd.isna(value):
            return ""
        if isinstance(value, float):
            return format(value, ".2f" if re.search(TWO_DECIMALS, column) else "g")
        return str(value)

    lines = [[name.replace("_", " ") for name in frame.columns], ["---"] * frame.shape[1]]
    lines += [list(map(cell, frame.columns, row)) for row in frame.itertuples(index=False)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def tables() -> dict[str, pd.DataFrame]:
    runs = {name: experiments.results(name) for name in experiments.NAMES}
    grid, stacked = runs["grid"].query("seed == 0"), runs["stacked"]
    grid = grid.assign(rate=(grid.learning_rate / grid.batch_size).round(8))
    winners = grid.loc[grid.groupby("unit", sort=False).val_error.idxmin()]
    first = stacked.query("hidden_layers == '800-800' and seed == 0")
    distances = [
        {"trained with": run.inference, "layer": depth} | gaps
        for run in first.itertuples()
        for depth, gaps in enumerate(run.distances, start=1)
    ]
    costs = [(name, len(of), round(of.seconds.sum() / 60)) for name, of in runs.items()]
    speed = json.loads((HERE.parent / "benchmarks" / "speed.json").read_text("utf-8"))
    summaries = {name: experiments.summary(of) for name, of in runs.items()}
    return summaries | {
        "open-units": summaries["open-units"].drop(
            columns=["n_hidden", "batch_size", "max_epochs"]
        ),
        "recipe-search": summaries["recipe-search"].drop(columns="seeds"),
        "paper-a": experiments.paper_a(),
        "paper-b-I": experiments.paper_b("I").reset_index(),
        "paper-b-II": experiments.paper_b("II").reset_index(),
        "grid": winners[["unit", "n_hidden", "rate", "val_error", "test_error"]],
        "splits": runs["splits"]
        .pivot_table("test_error", "unit", "split")
        .add_prefix("split ")
        .reset_index(),
        "noise": stacked.query("hidden_layers == '800-800'")
        .pivot_table("test_error", "inference", "seed")
        .add_prefix("seed ")
        .reset_index(),
        "stacked-rate": runs["stacked-rate"]
        .pivot_table("val_error", "learning_rate", "inference")
        .add_suffix(" val error")
        .reset_index(),
        "distances": pd.DataFrame(distances),
        "costs": pd.DataFrame(costs, columns=["experiment", "runs", "minutes of one core"]),
        "speed": pd.DataFrame(speed),
    }


def page_with_tables() -> str:
    made, marked = tables(), r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)"
    return re.sub(
        marked,
        lambda match: f"{match[1]}\n{markdown(made[match[2]])}\n{match[3]}",
        PAGE.read_text("utf-8"),
        flags=re.DOTALL,
    )


def draw() -> None:
    fig, axes = plots.figure(columns=3, height=3.2)
    plots.against_published(axes, experiments.paper_a())
    fig.savefig(HERE / "reproduced.png")

    spirals, digits = datasets.load("spirals"), datasets.load("mnist-5k")
    fig, axes = plots.figure(columns=4, height=2.4)
    for ax, name in zip(axes, ["gaussian", "bernoulli", "binomial"], strict=False):
        model = DRBM(unit=name, random_state=0).fit(spirals.X_train, spirals.y_train)
        title = f"{type(units.get(name)).__name__} units"
        plots.boundary(ax, model, spirals.X_train, spirals.y_train, title)
    hybrid = DRBM(50, generative_weight=0.1, random_state=0).fit(digits.X_train, digits.y_train)
    plots.images(axes[3], hybrid.W_.T[:16], "filters for digits", columns=4, signed=True)
    fig.savefig(HERE / "course.png")


if __name__ == "__main__":
    page = page_with_tables()
    if "--check" not in sys.argv:
        PAGE.write_text(page, "utf-8")
        draw()
    elif page != PAGE.read_text("utf-8"):
        sys.exit("docs/results.md is stale. Run: python figures/remake.py")
