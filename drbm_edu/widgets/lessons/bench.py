"""What the benches of lessons 05 and 08 share: a list of the papers' runs, trained in turn."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from statistics import median
from typing import Any, NamedTuple

import ipywidgets as w
import pandas as pd

from ... import experiments
from ...experiments import Run
from ...models import DivergenceError, Progress
from ..engine import LiveExplorer, Value
from ..engine.loading import is_slow

OFFLINE = "mnist-5k"
FRAME_SECONDS = 0.05  # each epoch is drawn
PACE_EPOCHS = 15  # the newest, from which this machine's pace is judged
LAST_SHARE = 0.1  # of a run that outlasts the guess, taken to be still to come
WHOLE_PLAN = 10_000  # more epochs than the opening plan has


class Result(NamedTuple):
    """A run and its epochs so far. It has measures once it has ended, unless it diverged."""

    run: Run
    history: list[dict[str, Any]]
    measures: dict[str, Any]


def in_words(seconds: float) -> str:
    """A length of time, with no more digits than a guess deserves."""
    if seconds < 8:
        return "a few seconds"
    if seconds < 90:
        return f"about {5 * round(seconds / 5)} seconds"
    if seconds < 20 * 60:
        return f"about {round(seconds / 60)} minutes"
    if seconds < 2 * 3600:
        return f"about {10 * round(seconds / 600)} minutes"
    return f"about {round(seconds / 3600)} hours"


class Bench(LiveExplorer):
    """Trains the runs that its controls describe, just as `drbm-edu reproduce` would.

    Moving a control loses only the run in progress. Those that have ended are kept, and are not
    trained again until Reset forgets them. `table` is the table under the picture.
    """

    def __init__(self, settings: Mapping[str, Value], panels: Sequence[float]) -> None:
        self._ended: dict[str, Result] = {}
        self._current: Result | None = None
        # Each epoch's time over the guess. It starts with two votes for the guess itself.
        self._paces = deque([1.0, 1.0], PACE_EPOCHS)
        self._table = w.HTML().add_class("drbm-runs")
        self.table = pd.DataFrame()
        super().__init__(
            settings=settings,
            panels=panels,
            # Only the opening plan is known to be quick and offline.
            head_start=0 if settings else WHOLE_PLAN,
            buttons={"Reset": self.reset},
            below=[self._table],
        )

    @property
    def runs(self) -> pd.DataFrame:
        """Each run that has ended, with its settings and measures. Errors are fractions."""
        return pd.DataFrame(
            {"dataset": run.dataset, **run.settings, "seed": run.seed, **measures}
            for run, _, measures in self._ended.values()
        )

    def reset(self) -> None:
        """Press Reset: forget the runs that the controls describe, and keep all others."""
        for run in self.plan():
            self._ended.pop(run.key, None)
        super().reset()

    # What a bench writes.

    def plan(self) -> list[Run]:
        """The runs that the controls describe."""
        raise NotImplementedError

    def epochs(self, run: Run) -> float:
        """A guess at how many epochs a run has, of all phases."""
        raise NotImplementedError

    def seconds(self, run: Run) -> float:
        """A guess at how long a run takes on one core, with its pictures."""
        raise NotImplementedError

    # What a bench calls.

    def ended(self, runs: Iterable[Run] | None = None) -> list[Result]:
        """The results of those runs that have ended, or else of all, from the oldest on."""
        if runs is None:
            return list(self._ended.values())
        return [self._ended[run.key] for run in runs if run.key in self._ended]

    def begun(self) -> list[Result]:
        """The plan's runs that have ended, and last the one in progress."""
        ended = self.ended(self.plan())
        return [*ended, self._current] if self._current else ended

    def outlook(self) -> str:
        """Where the plan stands, and how long the rest takes. It is empty once all has ended."""
        plan, waiting = self.plan(), self._waiting()
        if not waiting:
            return ""
        if self.state == "Failed":
            return "Failed. Press Reset to try again."
        left = in_words(median(self._paces) * sum(map(self._seconds_left, waiting)))
        if self._current or self.running:
            place = f"Run {len(plan) - len(waiting) + 1} of {len(plan)}. " if plan[1:] else ""
            return f"{place}{self.where()} The rest takes {left}."
        runs = "1 run takes" if len(waiting) == 1 else f"{len(waiting)} runs take"
        download = " The data may need downloading first." if is_slow(plan[0].dataset) else ""
        return f"Press Run: {runs} {left}.{download}"

    def show_table(self, table: pd.DataFrame) -> None:
        """Put a table of text under the picture."""
        self.table = table
        cells = table.to_html(index=False, border=0, classes="drbm-bench")
        self._table.value = "" if table.empty else cells

    # The training.

    def changed(self) -> None:
        """Pause, since the next run may take hours, and nobody has been told yet."""
        self._current = None
        if self.running:
            self.pause()

    def start(self) -> Iterator[Progress]:
        """Train each run of the plan that has not ended."""
        for run in self._waiting():
            data = self.load(run.dataset)
            self.model, steps = experiments.start(run, data)
            result = self._current = Result(run, self.model.history_, {})
            with suppress(DivergenceError):  # that is a result too, and the other runs go on
                yield from self._timed(steps, result)
                result.measures.update(experiments.measure(run, self.model, data))
            self._ended[run.key], self._current = result, None

    def warning(self) -> str:
        """Say so if a run has diverged."""
        if count := sum(not result.measures for result in self.ended(self.plan())):
            return f"Training diverged in {count} of these runs. Try a lower rate."
        return ""

    def _timed(self, steps: Iterator[Progress], result: Result) -> Iterator[Progress]:
        """The same steps. Their pace is used as a median, which the odd pause does not move."""
        guess = self.seconds(result.run) / self.epochs(result.run)
        epochs, since = 0, time.monotonic()
        for progress in steps:
            if len(result.history) > epochs:
                if self.running:
                    self._paces.append((time.monotonic() - since) / guess)
                epochs, since = len(result.history), time.monotonic()
            yield progress

    def _seconds_left(self, run: Run) -> float:
        current = self._current
        done = len(current.history) if current and current.run == run else 0
        return self.seconds(run) * max(1 - done / self.epochs(run), LAST_SHARE)

    def _waiting(self) -> list[Run]:
        return [run for run in self.plan() if run.key not in self._ended]
