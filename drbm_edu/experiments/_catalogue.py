"""The named experiments: each is a list of runs."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

from .._checks import check_choice
from ._published import ARCHITECTURES, PAPER_A, DRBMRow
from ._run import Run

GRID_UNITS = ("Bernoulli", "Bipolar", "Binomial(4)", "Binomial(8)")
GRID_RATES = (0.0001, 0.001, 0.01)
GRID_SIZES = (50, 100, 500, 1000)


def paper_run(dataset: str, unit: str, n_hidden: int, rate: float, batch_size: int = 0) -> Run:
    """Paper A steps by `rate` for each row. A batch of B at B times the rate imitates that."""
    if not batch_size:
        batch_size = 10 if rate >= 0.01 and dataset != "20newsgroups" else 50
        if dataset == "usps" and rate >= 0.01 and n_hidden >= 1000 and "Binomial" in unit:
            batch_size = 1  # the "batch-size" experiment shows that the imitation fails here
    settings = {"unit": unit, "n_hidden": n_hidden, "batch_size": batch_size, "max_epochs": 2000}
    return Run(dataset, "DRBM", settings | {"learning_rate": round(rate * batch_size, 8)})


def seeds(run: Run, count: int) -> list[Run]:
    return [replace(run, seed=seed) for seed in range(count)]


def table_runs(row: DRBMRow) -> list[Run]:
    run = paper_run(row.dataset, row.unit, row.n_hidden, row.rate)
    return seeds(run, 3 if row.dataset == "mnist" else 10)


def tables(*numbers: int) -> list[Run]:
    return [run for row in PAPER_A if row.table in numbers for run in table_runs(row)]


def grid(dataset: str = "usps") -> list[Run]:
    cells = product(GRID_UNITS, GRID_SIZES, GRID_RATES)
    return [run for cell in cells for run in seeds(paper_run(dataset, *cell), 1)]


def batch_check() -> list[Run]:
    return [
        run
        for unit, n_hidden in [("Bernoulli", 50), ("Bipolar", 500), ("Binomial(8)", 1000)]
        for batch_size in (1, 10)
        for run in seeds(paper_run("usps", unit, n_hidden, 0.01, batch_size), 3)
    ]


def splits() -> list[Run]:
    firsts = [table_runs(row)[0] for row in PAPER_A if row.table == 3]
    return [replace(run, split=split) for run in firsts for split in range(5)]


def matched() -> list[Run]:
    """Doubling the weights makes a bipolar model Bernoulli, and its steps four times as long."""
    runs = []
    for dataset, n_hidden, rate, size in [("usps", 500, 0.01, 10), ("20newsgroups", 50, 0.001, 50)]:
        twin = paper_run(dataset, "Bernoulli", n_hidden, 4 * rate, size)
        for run in (
            paper_run(dataset, "Bipolar", n_hidden, rate, size),
            paper_run(dataset, "Bernoulli", n_hidden, rate, size),
            replace(twin, settings=twin.settings | {"bipolar_start": True}),
        ):
            runs += seeds(run, 5)
    return runs


def open_units() -> list[Run]:
    runs = []
    for dataset, count in [("usps", 3), ("20newsgroups", 3), ("mnist", 1)]:
        shared = {"n_hidden": 100, "max_epochs": 2000}
        for unit in ("Bernoulli", "RectifiedLinear", "RateCoded(4)", "TruncatedGaussian"):
            settings = shared | {"unit": unit, "batch_size": 32}
            runs += seeds(Run(dataset, "DRBM", settings), count)
        runs += seeds(Run(dataset, "MLP", shared), count)
        runs.append(Run(dataset, "logistic regression", {"max_epochs": 200}))
    return runs


def stacked_runs(layers: tuple[int, ...], inference: str) -> list[Run]:
    settings: dict[str, Any] = {"hidden_layers": list(layers), "inference": inference}
    settings |= {"pretrain_epochs": 3, "max_epochs": 10, "learning_rate": 0.5, "dropout": 0.2}
    return seeds(Run("mnist", "DBN", settings, validation=False), 3 if layers == (800, 800) else 1)


def stacked() -> list[Run]:
    cells = product(ARCHITECTURES, ("conventional", "gaussian"))
    return [run for cell in cells for run in stacked_runs(*cell)]


EXPERIMENTS: dict[str, Callable[[], list[Run]]] = {
    "mnist": lambda: tables(1, 2),
    "usps": lambda: tables(3, 4),
    "20newsgroups": lambda: tables(5, 6),
    "grid": grid,
    "batch-size": batch_check,
    "splits": splits,
    "matched": matched,
    "open-units": open_units,
    "stacked": stacked,
}


def plan(name: str, dataset: str = "usps", quick: bool = False) -> list[Run]:
    """The runs of one experiment, each once. Only the grid takes a choice of data set."""
    check_choice("experiment", name, EXPERIMENTS)
    runs = grid(dataset) if name == "grid" else EXPERIMENTS[name]()
    return list({run.key: run for run in (map(Run.shrunk, runs) if quick else runs)}.values())
