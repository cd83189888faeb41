"""What a training loop keeps track of: epochs, batches, early stopping, divergence and interrupts.

Each model's `fit` is the loop itself, and asks a `Training` what comes next.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .progress import Progress, ProgressBar
from .rows import by_weight
from .schedules import LAST_STALL, Schedule
from .threads import threads_for

__all__ = ["LAST_STALL", "DivergenceError", "EarlyStopping", "History", "Progress", "Training"]

ROWS_PER_STEP = 200
# Bounded units never overflow, so a runaway shows as a loss or weight that no sound run reaches.
RUNAWAY_LOSS = 500.0
RUNAWAY_PARAMETER = 1e3
# How many times as long a fit may take if it is still on its plateau half way.
PLATEAU_EXTENSION = 4

History: TypeAlias = list[dict[str, Any]]


class DivergenceError(ValueError):
    """Training ran away, usually because the learning rate is too high."""


class Batch(NamedTuple):
    rows: np.ndarray
    rate: float


class EarlyStopping:
    """Paper A, section 6: after a stall, go back to the best parameters at a lower rate."""

    def __init__(self, parameters: Sequence[np.ndarray], patience: int) -> None:
        self.parameters = parameters
        self.patience = patience
        self.best = deepcopy(parameters)
        self.best_error = np.inf
        self.waited = 0
        self.stalls = 0

    def observe(self, error: float) -> None:
        self.waited += 1
        if error < self.best_error:
            self.best = deepcopy(self.parameters)
            self.best_error = error
            self.waited = 0
        elif self.waited == self.patience:
            restore(self.parameters, self.best)
            self.waited = 0
            self.stalls += 1


@dataclass
class Training:
    """One phase of training, from its first batch to its last."""

    #: The arrays that the steps change, in place.
    parameters: Sequence[np.ndarray]
    #: Each row's weight. A row of weight 2 is met twice in each epoch.
    weights: np.ndarray
    schedule: Schedule
    rng: np.random.Generator
    #: Each epoch appends a row.
    history: History
    phase: str = "training"
    #: The order of the rows that each shuffle starts from. By default it is the given one.
    order: np.ndarray | None = None
    #: Measures the model on validation rows. Early stopping reads the result "val_error".
    validate: Callable[[], dict[str, float]] | None = None
    #: The parameters as they would be for inputs of a standard size, if the inputs are not.
    standardised: Callable[[], Sequence[np.ndarray]] | None = None
    #: Ends the message if training runs away.
    advice: str = ""

    def __post_init__(self) -> None:
        self.epoch = 0
        self.max_epochs = self.schedule.max_epochs
        self.n_rows = len(self.rows())
        self.batch_size = min(self.schedule.batch_size, self.n_rows)
        self.stopping = None
        if self.schedule.patience:
            self.stopping = EarlyStopping(self.parameters, self.schedule.patience)
        self._bar = ProgressBar(is_shown=False)
        self._last_whole: list[np.ndarray] | None = None
        self._clear_epoch()

    def is_over(self) -> bool:
        return self.epoch >= self.max_epochs or self._stalls() >= self.schedule.max_stalls

    def rate(self) -> float:
        """This epoch's learning rate."""
        rate = self.schedule.learning_rate / (1 + self._stalls())
        if self.schedule.decay:
            rate *= 1 - self.epoch / self.max_epochs
        return float(rate)

    def rows(self) -> np.ndarray:
        """The numbers of this epoch's rows, each as often as its weight says."""
        if self.order is None:
            return by_weight(self.weights, self.epoch)
        return self.order[by_weight(self.weights[self.order], self.epoch)]

    def batches(self) -> list[Batch]:
        """Begin an epoch: its rows, shuffled and cut into batches, each with its learning rate."""
        self._last_whole = [array.copy() for array in self.parameters]
        shuffled = self.rng.permutation(self.rows())
        size = 1 if self.epoch < self.schedule.warm_up_epochs else self.batch_size
        pieces = [shuffled[first : first + size] for first in range(0, self.n_rows, size)]
        # A short batch takes a shorter step, so that all rows weigh the same.
        rates = [self.rate() * len(rows) / self.batch_size for rows in pieces]
        if self.schedule.decay and self.schedule.is_smooth:
            batches_left = len(pieces) * (self.max_epochs - self.epoch)
            rates = [rate * (1 - done / batches_left) for done, rate in enumerate(rates)]
        return list(map(Batch, pieces, rates))

    def record(self, rows: np.ndarray, loss: float) -> None:
        """Add a batch's mean loss to the epoch's."""
        self._rows_done += len(rows)
        self._loss += loss * len(rows) / self.n_rows
        if not self._loss < RUNAWAY_LOSS:  # NaN too
            raise self._divergence()
        if self._bar.is_shown:
            self._bar.show(self.progress())

    def end_epoch(self) -> None:
        """Check the parameters, validate, and write the epoch's row of the history."""
        arrays = self.standardised() if self.standardised else self.parameters
        if not all(np.abs(array).max() < RUNAWAY_PARAMETER for array in arrays):
            raise self._divergence()
        row: dict[str, Any] = {
            "phase": self.phase,
            "epoch": self.epoch + 1,
            "learning_rate": self.rate(),
            "loss": self._loss,
        }
        if self.validate:
            row |= self.validate()
        if self.stopping:
            self.stopping.observe(row["val_error"])
            row["stalls"] = self.stopping.stalls
        self.epoch += 1
        if self.epoch == self.schedule.max_epochs // 2 and self._loss > self.schedule.plateau:
            self.max_epochs *= PLATEAU_EXTENSION
        if self.stopping and self.epoch == self.max_epochs:
            restore(self.parameters, self.stopping.best)
        self._clear_epoch()
        self.history.append(row)

    def progress(self) -> Progress:
        return Progress(self.phase, self.epoch + self._rows_done / self.n_rows, self.max_epochs)

    @contextmanager
    def guarded(self, progress_bar: bool = False) -> Iterator[None]:
        """After an error or an interrupt in here, the model holds its last whole epoch."""
        widest = max(array.size for array in self.parameters)
        self._bar = ProgressBar(is_shown=progress_bar)
        try:
            # An overflow needs no warning of its own, as it soon shows as divergence.
            with threads_for(self.batch_size * widest), np.errstate(all="ignore"):
                yield
        except BaseException:
            if self._last_whole is not None:
                restore(self.parameters, self._last_whole)
            raise
        finally:
            self._bar.close()

    def in_steps(self, step: Callable[[np.ndarray, float], float]) -> Iterator[Progress]:
        """The loop of `fit`, with a pause after every few hundred rows, for `fit_steps`."""
        while not self.is_over():
            batches = self.batches()
            between_pauses = max(1, ROWS_PER_STEP // len(batches[0].rows))
            for first in range(0, len(batches), between_pauses):
                with self.guarded():
                    for rows, rate in batches[first : first + between_pauses]:
                        self.record(rows, step(rows, rate))
                    if self._rows_done == self.n_rows:
                        self.end_epoch()
                yield self.progress()

    def _clear_epoch(self) -> None:
        self._last_whole = None
        self._rows_done = 0
        self._loss = 0.0

    def _stalls(self) -> int:
        return self.stopping.stalls if self.stopping else 0

    def _divergence(self) -> DivergenceError:
        return DivergenceError(
            f"The model diverged in epoch {self.epoch + 1} of {self.phase}, at learning rate "
            f"{self.rate():g}. Try a lower learning rate, ten times lower each time until it "
            f"holds, or scale down large inputs.{self.advice}"
        )


def restore(parameters: Sequence[np.ndarray], saved: Sequence[np.ndarray]) -> None:
    for array, values in zip(parameters, saved, strict=True):
        array[...] = values
