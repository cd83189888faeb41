"""Running experiments in parallel, and picking up where an earlier attempt stopped."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from joblib import Parallel, delayed
from tqdm.auto import tqdm

from .. import datasets
from . import _store
from ._catalogue import plan
from ._run import Row, Run, perform

UNKNOWN_SECONDS, QUICK_SECONDS = 60.0, 0.2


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
    output, names = Path(output), [names] if isinstance(names, str) else names
    wanted = {run.key: run for name in names for run in plan(name, dataset, quick)}
    if output.resolve() == _store.MEASURED.resolve():
        raise ValueError(f"{output} holds the course's own results. Choose another output file.")
    output.parent.mkdir(parents=True, exist_ok=True)
    output.touch()
    done, ours = _store.read(output), _store.read(_store.MEASURED)
    runs = [run for key, run in wanted.items() if key not in done]
    if not scheduler:
        # Download once, or fail now, rather than in every worker.
        for name in {run.dataset for run in runs}:
            datasets.load(name)
    guess = QUICK_SECONDS if quick else UNKNOWN_SECONDS
    seconds = {run.key: ours.get(run.key, {}).get("seconds") or guess for run in runs}
    print(
        f"{len(wanted) - len(runs)} of {len(wanted)} runs are already in {output}. The other "
        f"{len(runs)} should take about {sum(seconds.values()) / 60:.1f} minutes of one core."
    )
    layout = "{l_bar}{bar}| {elapsed} gone, about {remaining} left"
    with tqdm(total=sum(seconds.values()) + 1e-6, bar_format=layout, disable=not runs) as bar:
        rows = _on_cluster(runs, scheduler) if scheduler else _on_this_machine(runs, n_jobs)
        for count, row in enumerate(rows, start=1):
            _store.append(output, row)
            bar.set_description(f"{count}/{len(runs)} runs", refresh=False)
            bar.update(seconds[Run.of(row).key])
    return len(runs)


def _on_this_machine(runs: list[Run], n_jobs: int) -> Iterator[Row]:
    parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
    yield from parallel(delayed(perform)(run) for run in runs)


def _on_cluster(runs: list[Run], scheduler: str) -> Iterator[Row]:
    # joblib's Dask backend is bypassed so that each row can be saved the moment it exists.
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ValueError('--scheduler needs Dask: pip install "dask[distributed]"') from error
    with Client(scheduler, timeout=10) as client:
        for future in as_completed(client.map(perform, runs, pure=False)):
            yield future.result()
