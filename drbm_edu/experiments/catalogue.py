"""The named experiments. A committed row holds all its settings, so our rows are also the plan."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import product
from os import PathLike

from .. import datasets
from .._checks import check_choice
from . import store
from .run import UNITS, Row, Run, perform
from .workers import run_all

NAMES = tuple(sorted(file.stem for file in store.MEASURED.glob("*.jsonl")))
GRID_UNITS = ("Bernoulli", "Bipolar", "Binomial(4)", "Binomial(8)")
GRID_SIZES = (50, 100, 500, 1000)
GRID_RATES = (0.0001, 0.001, 0.01)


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
