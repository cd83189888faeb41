"""Explorers that train while you watch."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from ..models import Progress
from ._base import Explorer

# Messages such as Pause are read between slices, so a slice must be short.
SLICE_SECONDS, SLICES_PER_FRAME = 0.04, 5


class LiveExplorer(Explorer):
    """An explorer with Run, Pause, Step and Reset. A subclass also writes `_start`.

    Moving a control starts the run afresh. Only one explorer runs at a time, so running a cell
    again never leaves an unseen one training.
    """

    _active: ClassVar["LiveExplorer | None"] = None
    _epochs_per_frame = 1.0

    def __init__(
        self,
        controls: dict[str, Any],
        settings: dict[str, Any],
        panels: Sequence[float],
        *,
        head_start: int,
        buttons: dict[str, Callable[[], None]] | None = None,
    ) -> None:
        LiveExplorer._active = None
        self._task: asyncio.Task[None] | None = None
        self._ticket = object()
        self._steps: Iterator[Progress] = iter(())
        self._progress, self._finished = Progress("", 0, 0), True
        actions = {"Run": self._run, "Pause": self._pause, "Step": self._step, "Reset": self._reset}
        super().__init__(controls, settings, panels, buttons=actions | (buttons or {}))
        self.buttons["Run"].button_style = "primary"
        if not self.error:
            # A few epochs in, the saved picture has something to show.
            self._respond(lambda: [self._advance() for _ in range(head_start)])

    @property
    def running(self) -> bool:
        """Whether training is under way."""
        return LiveExplorer._active is self

    def _start(self) -> Iterator[Progress]:
        """Build the model from the controls, and return its training steps."""
        raise NotImplementedError

    def _changed(self) -> None:
        self._progress, self._finished = Progress("", 0, 0), True
        self._steps = self._start()
        self._finished = False

    def _reset(self) -> None:
        self._pause()
        self._changed()

    def _pause(self) -> None:
        if self.running:
            LiveExplorer._active = None

    def _step(self) -> None:
        """One epoch, or as much of one as fits in a second."""
        self._pause()
        if self._finished:
            self._changed()
        self._advance(seconds=1)

    def _run(self) -> None:
        if self._finished:
            self._changed()
        # A new ticket retires any task left over from before a quick Pause and Run.
        self._ticket = object()
        self._task = asyncio.get_running_loop().create_task(self._keep_going(self._ticket))
        LiveExplorer._active = self

    def _advance(self, seconds: float = float("inf")) -> float:
        """Train to the end of the epoch or of the time, and return the epochs that this took."""
        deadline, before = time.monotonic() + seconds, self._progress.epoch % 1
        try:
            for progress in self._steps:
                self._progress = progress
                if progress.epoch and progress.epoch % 1 == 0:
                    return 1 - before
                if time.monotonic() > deadline:
                    return progress.epoch % 1 - before
        except BaseException:
            self._finished = True
            raise
        self._finished = True
        self._pause()
        return 0

    async def _keep_going(self, ticket: object) -> None:
        epochs, slices = 0.0, 0

        def train() -> None:
            nonlocal epochs, slices
            if self.running:
                started = time.monotonic()
                epochs += self._advance(SLICE_SECONDS)
                slices += time.monotonic() - started > SLICE_SECONDS / 2

        while self.running and ticket is self._ticket:
            if epochs >= self._epochs_per_frame or slices >= SLICES_PER_FRAME:
                epochs, slices = 0, 0
                self._respond(lambda: None)
            else:
                self._respond(train, redraw=False)
            if self.error:
                self._pause()
            elif not self.running:
                self._respond(lambda: None)
            await asyncio.sleep(0.005)

    def _state(self) -> str:
        return "Running" if self.running else "Finished" if self._finished else "Paused"

    def _where(self) -> str:
        phase, epoch, _ = self._progress
        stage = "" if phase in ("", "training") else f"{phase}, "
        return f"{self._state()}: {stage}epoch {round(epoch, 1):g}."
