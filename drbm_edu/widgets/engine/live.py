"""Explorers that train while you watch."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import ipywidgets as w
import pandas as pd
from IPython.core.getipython import get_ipython

from ...models import Progress
from .base import Explorer, message
from .controls import control_for
from .runs import KeptRuns, Row

# Messages such as Pause are read between slices, so a slice must be short.
SLICE_SECONDS = 0.04
FRAME_SECONDS = 1 / 30, 0.2  # the least and the most time between two frames
STEP_SECONDS = 1
Run = Iterator[Progress]  # as `fit_steps` returns: taking an item does a little of the work


def someone_is_waiting() -> bool:
    """Whether a person ran this cell. Scripts and tests do not name their cells."""
    request = getattr(get_ipython(), "parent_header", None) or {}
    return "cellId" in request.get("metadata", {})


class LiveExplorer(Explorer):
    """An explorer with Run, Pause, Step and Reset. A subclass also writes `_start`.

    Moving a control starts the run afresh. Only one explorer runs at a time, so running a cell
    again never leaves an unseen one training. With `compare`, the subclass writes `_rows`, and a
    run is kept in a table when it finishes or when Pin is pressed.
    """

    model: Any = None
    _active: ClassVar["LiveExplorer | None"] = None
    _counted = "epochs"  # what the table of runs calls them

    def __init__(
        self,
        controls: dict[str, Any],
        settings: dict[str, Any],
        panels: Sequence[float],
        *,
        head_start: int,
        buttons: dict[str, Callable[[], None]] | None = None,
        compare: bool = False,
        below: Sequence[Any] = (),
    ) -> None:
        self._pause_others()
        self._begin(iter(()))
        self._task: asyncio.Task[None] | None = None
        self._head_start, self._compares = head_start, compare
        labels = {name: control.description for name, control in controls.items()}
        self._kept = KeptRuns(labels | {"epochs": self._counted})
        actions = {"Run": self._run, "Pause": self._pause, "Step": self._step, "Reset": self._reset}
        if compare:
            actions |= {"Pin": self._pin, "Unpin all": self._kept.rows.clear}
        actions |= buttons or self._own_buttons()
        super().__init__(controls, settings, panels, buttons=actions, below=[self._kept, *below])
        self.buttons["Run"].button_style = "primary"

    @property
    def running(self) -> bool:
        """Whether training is under way."""
        return LiveExplorer._active is self

    @property
    def runs(self) -> pd.DataFrame:
        """The kept runs, by their numbers in the table: settings, epochs done and result."""
        records = [
            {**row.settings, self._counted: row.epochs, "state": row.state, **row.result}
            for row in self._kept.rows
        ]
        return pd.DataFrame(records, pd.RangeIndex(1, len(records) + 1, name="run"))

    def close(self) -> None:
        """Stop training, remove the explorer from the screen, and free its model."""
        self._drop_run()
        super().close()

    # What a subclass writes or calls.

    def _start(self) -> Run:
        """Build the model from the controls, and return its training steps."""
        raise NotImplementedError

    def _own_buttons(self) -> dict[str, Callable[[], None]]:
        return {}

    def _rows(self) -> list[Row]:
        """A row of the table for each model in training."""
        return [Row.of(self.model)]

    def _settings(self) -> dict[str, Any]:
        """What tells this run from another. A setting named "data" keeps their curves apart."""
        return {
            name: round(control.value, 9) if isinstance(control, w.FloatSlider) else control.value
            for name, control in self.controls.items()
            if not getattr(control, "disabled", False)
        }

    def _compared(self) -> list[Row]:
        """The rows to draw, each in its `look`: those kept on this data, then the current ones."""
        rows = self._kept.beside(self._current_rows())
        return [row for row in rows if row.is_comparable(rows[-1])]

    def _state(self) -> str:
        return self._outcome.capitalize() or ("Running" if self.running else "Paused")

    def _where(self) -> str:
        phase, epoch, _ = self._progress
        stage = "" if phase in ("", "training") else f"{phase}, "
        return f"{self._state()}: {stage}epoch {int(10 * epoch) / 10:g}."

    # From events to the state.

    def _begin(self, steps: Run) -> None:
        self._steps, self._progress = steps, Progress("", 0, 0)
        self._outcome = self._failure = ""  # the outcome will be "finished" or "failed"

    def _drop_run(self) -> None:
        self._pause()
        self._begin(iter(()))
        for name in ("model", "models"):
            self.__dict__.pop(name, None)

    def _changed(self) -> None:
        try:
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
            if not self._outcome and (left := deadline - time.monotonic()) > 0:
                self._advance(left)

    def _reset(self) -> None:
        self._pause()
        self._apply()

    def _pause(self) -> None:
        if self.running:
            LiveExplorer._active = None

    def _pause_others(self) -> None:
        if (other := LiveExplorer._active) not in (None, self):
            other._respond(other._pause)

    def _step(self) -> None:
        """One epoch, or as much of one as fits in a second."""
        self._pause()
        if not (self._fault or self._outcome):
            self._advance(STEP_SECONDS)

    def _run(self) -> None:
        if not (self.running or self._fault or self._outcome):
            self._pause_others()
            self._task = asyncio.get_running_loop().create_task(self._keep_going())
            LiveExplorer._active = self

    def _pin(self) -> None:
        if not self._fault:
            self._kept.keep(self._current_rows())

    def _advance(self, seconds: float = math.inf) -> None:
        """Train to the end of the epoch or of the time."""
        deadline = time.monotonic() + seconds
        try:
            for progress in self._steps:
                self._progress = progress
                if self._ended_an_epoch() or time.monotonic() > deadline:
                    return
        except BaseException as error:
            self._outcome, self._failure = "failed", message(error)
            self._pause()
            raise
        self._outcome = "finished"
        self._pause()
        if self._compares:
            self._pin()

    def _ended_an_epoch(self) -> bool:
        return self._progress.epoch > 0 and self._progress.epoch % 1 == 0

    def _train_a_slice(self) -> None:
        if self.running:  # another thread may just have paused it
            self._advance(SLICE_SECONDS)

    async def _keep_going(self) -> None:
        last_frame = time.monotonic()
        # After a quick Pause and Run there is a newer task, and this one retires.
        while self.running and self._task is asyncio.current_task():
            self._respond(self._train_a_slice, redraw=False)
            is_due = self._ended_an_epoch() or time.monotonic() > last_frame + FRAME_SECONDS[1]
            if (is_due or not self.running) and not self.error:  # which is on show already
                self._respond()
                await asyncio.sleep(last_frame + FRAME_SECONDS[0] - time.monotonic())
                last_frame = time.monotonic()
            await asyncio.sleep(0.003)

    # From the state to the screen.

    def _current_rows(self) -> list[Row]:
        settings, state = self._settings(), self._outcome or "unfinished"
        return [replace(row, settings=settings | row.settings, state=state) for row in self._rows()]

    def _paint(self) -> None:
        self.error = self._failure or self.error
        super()._paint()
        self._kept.show(self._current_rows() if self._compares else [])

    def _blank(self, status: str) -> None:
        if not status:
            self._pause()
        super()._blank(status)
        self._kept.show([])


class Trainer(LiveExplorer):
    """Trains our estimators and keeps their runs. A `gradient` joins their own on a menu."""

    _panels: Sequence[float]

    def __init__(self, *, gradient: Callable[..., Any] | None = None, **settings: Any) -> None:
        controls = self._controls(settings)
        if callable(gradient):
            controls["gradient"] = control_for("gradient", gradient, {"built in": None}, Callable)
        elif gradient is not None:
            raise ValueError("gradient must be a function: give its name, with no brackets.")
        super().__init__(controls, {}, self._panels, head_start=self._head_start, compare=True)
