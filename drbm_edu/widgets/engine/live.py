"""Explorers that train while you watch."""

import asyncio
import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

import ipywidgets as w
import pandas as pd

from ...models import DivergenceError, Progress
from .base import Action, Explorer, message
from .controls import Range, Value
from .kernel import STOP_BUTTON, someone_is_waiting
from .runs import KeptRuns, Row

# Messages such as Pause are read between slices, so a slice must be short.
SLICE_SECONDS = 0.04
READING_SECONDS = 0.003
LEAST_FRAME_SECONDS, MOST_FRAME_SECONDS = 1 / 30, 0.2
STEP_SECONDS = 1
HAS_ENDED = "This run has ended. Press Reset to repeat it, or move a control for another."
NO_BACKGROUND = "Run needs a notebook's kernel, to train in the background. Step works anywhere."
Run = Iterator[Progress]  # as `fit_steps` returns: taking an item does a little of the work


class LiveExplorer(Explorer):
    """An explorer with Run, Pause, Step and Reset. A subclass also writes `start`.

    Moving a control starts the run afresh. Only one explorer runs at a time, so running a cell
    again never leaves an unseen one training. `progress` is where the run stands.

    Parameters
    ----------
    head_start
        The epochs to train at once, so that the first picture has something to show.
    compare
        Keep a run in a table when it finishes, or when Pin is pressed.
    controls, settings, panels, ranges, buttons, above, below
        As for `Explorer`.
    """

    model: Any = None
    counted = "epochs"  #: What the table of runs calls them.
    _active: ClassVar["LiveExplorer | None"] = None

    def __init__(
        self,
        controls: Mapping[str, w.Widget] | None = None,
        settings: Mapping[str, Value] | None = None,
        panels: Sequence[float] = (1,),
        *,
        head_start: int = 0,
        compare: bool = False,
        ranges: Mapping[str, Range] | None = None,
        buttons: Mapping[str, Action] | None = None,
        above: Sequence[w.Widget] = (),
        below: Sequence[w.Widget] = (),
    ) -> None:
        self._pause_others()
        self._begin(iter(()))
        self._task: asyncio.Task[None] | None = None
        self._page_was_reloaded = False
        self._head_start = head_start
        self._compares = compare
        self._kept = KeptRuns()
        actions = {"Run": self._run, "Pause": self._pause, "Step": self._step, "Reset": self._reset}
        if compare:
            actions |= {"Pin": self._pin, "Unpin all": self._kept.rows.clear}
        super().__init__(
            controls,
            settings,
            panels,
            ranges=ranges,
            buttons=actions | dict(buttons or {}),
            above=above,
            below=[self._kept, *below],
        )
        self.buttons["Run"].button_style = "primary"

    # What a subclass writes.

    def start(self) -> Iterable[Progress]:
        """Build the model from the controls, and return its training steps."""
        raise NotImplementedError(f"{type(self).__name__} needs a method start(self).")

    def rows(self) -> list[Row]:
        """With `compare`: a row of the table for each model in training."""
        return [Row.of(self.model)]

    def run_settings(self) -> dict[str, Value]:
        """What tells this run from another. A setting named "data" keeps their curves apart."""
        return {
            name: _without_rounding_error(control.value)
            for name, control in self.controls.items()
            if not getattr(control, "disabled", False)
        }

    # What anyone may read or call.

    @property
    def running(self) -> bool:
        """Whether training is under way."""
        return LiveExplorer._active is self

    @property
    def state(self) -> str:
        """One of "Paused", "Running", "Finished" and "Failed"."""
        return self._outcome.capitalize() or ("Running" if self.running else "Paused")

    @property
    def runs(self) -> pd.DataFrame:
        """The kept runs, by their numbers in the table: settings, epochs done and result."""
        records = [
            {**row.settings, self.counted: row.epochs, "state": row.state, **row.result}
            for row in self._kept.rows
        ]
        return pd.DataFrame(records, pd.RangeIndex(1, len(records) + 1, name="run"))

    def where(self) -> str:
        """The opening of a status line, such as "Paused: epoch 3."."""
        phase, epoch, _ = self.progress
        stage = "" if phase in ("", "training") else f"{phase}, "
        return f"{self.state}: {stage}epoch {int(10 * epoch) / 10:g}."

    def compared(self) -> list[Row]:
        """The rows to draw, each in its `look`: those kept on this data, then the current ones."""
        rows = self._kept.beside(self._current_rows())
        return [row for row in rows if row.is_comparable(rows[-1])]

    def run(self) -> None:
        """Press Run: train in the background."""
        self._respond(self._run)

    def pause(self) -> None:
        """Press Pause."""
        self._respond(self._pause)

    def step(self) -> None:
        """Press Step: train for one epoch, or as much of one as fits in a second."""
        self._respond(self._step)

    def reset(self) -> None:
        """Press Reset: start afresh."""
        self._respond(self._reset)

    def pin(self) -> None:
        """Press Pin: keep the run as it stands."""
        self._respond(self._pin)

    def finish(self) -> None:
        """Train to the end of the run before returning, as a script or a test would want."""
        self._respond(self._finish)

    def close(self) -> None:
        """Stop training, remove the explorer from the screen, and free its model."""
        self._drop_run()
        super().close()

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> dict[str, Any]:
        """ipywidgets' own. Only a page that has just been loaded asks for the whole state."""
        if key is None:
            self._page_was_reloaded = True
        return super().get_state(key, drop_defaults)

    # From events to the state.

    def _begin(self, steps: Run) -> None:
        self._steps = steps
        self.progress = Progress("", 0, 0)
        self._outcome = ""  # it will be "finished" or "failed"
        self._failure = ""
        self._advice = ""

    def _drop_run(self) -> None:
        self._pause()
        self._begin(iter(()))
        for name in ("model", "models"):
            self.__dict__.pop(name, None)

    def _start(self) -> Run:
        steps = self.start()
        if not isinstance(steps, Iterable):
            raise ValueError("start must return its steps, as fit_steps does, or yield them.")
        return iter(steps)

    def _changed(self) -> None:
        try:
            super()._changed()
            self._begin(self._start())
        except BaseException:
            self._drop_run()
            raise

    def _apply(self) -> None:
        epochs, self._head_start = self._head_start, 0
        super()._apply()
        # A few epochs in, the first picture has something to show. But nobody is kept waiting.
        deadline = time.monotonic() + (STEP_SECONDS if someone_is_waiting() else math.inf)
        for _ in range(epochs):
            left = deadline - time.monotonic()
            if self._outcome or left <= 0:
                break
            self._advance(left)

    def _reset(self) -> None:
        self._pause()
        self._apply()

    def _pause(self) -> None:
        if self.running:
            LiveExplorer._active = None

    def _pause_others(self) -> None:
        other = LiveExplorer._active
        if other is not None and other is not self:
            other.pause()

    def _can_go_on(self) -> bool:
        if self._outcome:
            self._advice = HAS_ENDED
        return not (self._fault or self._outcome)

    def _step(self) -> None:
        self._pause()
        if self._can_go_on():
            self._advance(STEP_SECONDS)

    def _finish(self) -> None:
        self._pause()
        while not (self._fault or self._outcome):
            self._advance()

    def _run(self) -> None:
        if self.running or not self._can_go_on():
            return
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            raise ValueError(NO_BACKGROUND) from None
        self._pause_others()
        STOP_BUTTON.listen()
        self._page_was_reloaded = False
        self._task = loop.create_task(self._keep_going())
        LiveExplorer._active = self

    def _pin(self) -> None:
        if not self._fault:
            self._kept.keep(self._current_rows())

    def _advance(self, seconds: float = math.inf) -> None:
        """Train to the end of the epoch or of the time."""
        deadline = time.monotonic() + seconds
        try:
            for progress in self._steps:
                if not isinstance(progress, Progress):
                    raise ValueError("Each step must yield a Progress(phase, epoch, max_epochs).")
                self.progress = progress
                if self._ended_an_epoch() or time.monotonic() > deadline:
                    return
        except BaseException as error:
            self._outcome = "failed"
            self._failure = message(error)
            self._pause()
            raise
        self._outcome = "finished"
        self._pause()
        if self._compares:
            self._pin()

    def _ended_an_epoch(self) -> bool:
        return self.progress.epoch > 0 and self.progress.epoch % 1 == 0

    def _train_a_slice(self) -> None:
        # After a reload, the page shows the saved picture and no button that could stop this.
        if STOP_BUTTON.is_pressed or self._page_was_reloaded:
            self._pause()
        if self.running:  # another thread, too, may just have paused it
            with STOP_BUTTON.step():
                self._advance(SLICE_SECONDS)

    async def _keep_going(self) -> None:
        last_frame = time.monotonic()
        # After a quick Pause and Run there is a newer task, and this one retires.
        while self.running and self._task is asyncio.current_task():
            with suppress(KeyboardInterrupt):  # it is on show, and from a task it ends the kernel
                self._respond(self._train_a_slice, redraw=False)
            is_late = time.monotonic() > last_frame + MOST_FRAME_SECONDS
            is_due = is_late or self._ended_an_epoch() or not self.running
            if is_due and not self._problem:  # which is on show already
                self.refresh()
                await asyncio.sleep(last_frame + LEAST_FRAME_SECONDS - time.monotonic())
                last_frame = time.monotonic()
            await asyncio.sleep(READING_SECONDS)

    # From the state to the screen.

    def _current_rows(self) -> list[Row]:
        settings = self.run_settings()
        state = self._outcome or "unfinished"
        return [
            replace(row, settings=settings | row.settings, state=row.state or state)
            for row in self.rows()
        ]

    def _paint(self) -> None:
        self.error = self._failure or self.error
        super()._paint()
        self._show_table(self._current_rows() if self._compares else [])

    def _say(self, status: str) -> None:
        super()._say(f"{status} {self._advice}".strip())

    def _blank(self) -> None:
        self._pause()
        self._advice = ""
        super()._blank()
        self._show_table([])

    def _show_table(self, current: list[Row]) -> None:
        labels = {name: control.description for name, control in self.controls.items()}
        self._kept.show(current, labels | {"epochs": self.counted})


def side_by_side(runs: Mapping[str, Run], failures: dict[str, str]) -> Run:
    """Several runs as one, kept at the same epoch, until the last has ended.

    A run that diverges leaves its message in `failures`, and the others go on. If all diverge,
    the whole fails.
    """
    going = dict(runs)
    epochs = dict.fromkeys(runs, 0.0)
    while going:
        # One run may take several steps over an epoch that another takes in one.
        earliest = min(epochs[name] for name in going)
        behind = [name for name in going if epochs[name] == earliest]
        reached = []
        for name in behind:
            try:
                reached.append(next(going[name]))
                epochs[name] = reached[-1].epoch
            except StopIteration:
                del going[name]
            except DivergenceError as error:
                del going[name]
                failures[name] = str(error)
                if failures.keys() >= runs.keys():
                    raise
        if reached:
            yield reached[0]


def went_on_without(failures: Mapping[str, str]) -> str:
    """The warning for what `side_by_side` has left in `failures`, if anything."""
    if not failures:
        return ""
    return f"Training went on without {' and '.join(failures)}. {next(iter(failures.values()))}"


def _without_rounding_error(value: Value) -> Value:
    """A slider may reach 0.3 as 0.30000000000000004, and it is still the same run."""
    return float(f"{value:.12g}") if isinstance(value, float) else value
