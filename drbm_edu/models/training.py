"""The one training loop: epochs, batches, early stopping, divergence and interrupts."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from .rows import by_weight, chunks
from .threads import threads_for

ROWS_PER_STEP = 200
LAST_STALL = 5
CACHE_BYTES = 2**18
# Bounded units never overflow, so a runaway shows as a loss or weight that no sound run reaches.
RUNAWAY_LOSS = 500.0
RUNAWAY_PARAMETER = 1e3


class DivergenceError(ValueError):
    """Training ran away, usually because the learning rate is too high."""


class Progress(NamedTuple):
    """Where training stands after one step of `fit_steps`."""

    phase: str
    epoch: float
    max_epochs: int


class Schedule(NamedTuple):
    learning_rate: float
    batch_size: int
    max_epochs: int
    decay: bool = False
    patience: int | None = None
    warm_up_epochs: int = 0


class EarlyStopping:
    """Paper A, section 6: after a stall, go back to the best parameters at a lower rate."""

    def __init__(self, parameters: Sequence[np.ndarray], patience: int) -> None:
        self.parameters, self.patience = parameters, patience
        self.best, self.best_error = deepcopy(parameters), np.inf
        self.waited = self.stalls = 0

    def observe(self, error: float) -> None:
        self.waited += 1
        if error < self.best_error:
            self.best, self.best_error, self.waited = deepcopy(self.parameters), error, 0
        elif self.waited == self.patience:
            restore(self.parameters, self.best)
            self.waited, self.stalls = 0, self.stalls + 1


def train(
    parameters: Sequence[np.ndarray],
    learn: Callable[[np.ndarray, float], float],
    weights: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
    history: list[dict[str, Any]],
    phase: str = "training",
    validate: Callable[[], float] | None = None,
    advice: str = "",
) -> Iterator[Progress]:
    """Train in small steps, and append a row to `history` for each epoch.

    `learn(rows, rate)` adds `rate` times those rows' mean gradient to the parameters, in place,
    and returns their mean loss. `validate()` returns the validation error. `advice` ends the
    message if training runs away. Each row has a weight, and one of 2 is met twice in each epoch.
    """
    n_rows = len(by_weight(weights))
    size = min(schedule.batch_size, n_rows)
    stride = size * max(1, ROWS_PER_STEP // size)
    widest, stopping = max(array.size for array in parameters), None
    if validate and schedule.patience:
        stopping = EarlyStopping(parameters, schedule.patience)
    for epoch in range(schedule.max_epochs):
        rate = float(schedule.learning_rate) / (1 + (stopping.stalls if stopping else 0))
        if schedule.decay:
            rate *= 1 - epoch / schedule.max_epochs
        taken = 1 if epoch < schedule.warm_up_epochs else size
        order = rng.permutation(by_weight(weights, epoch))
        loss, last_whole = 0.0, deepcopy(parameters)
        try:
            for start in range(0, n_rows, stride):
                end = min(start + stride, n_rows)
                with threads_for(taken * widest), np.errstate(all="ignore"):
                    for first in range(start, end, taken):
                        # A short batch takes a shorter step, so that all rows weigh the same.
                        rows = order[first : first + taken]
                        loss += learn(rows, rate * len(rows) / size) * len(rows) / n_rows
                if end == n_rows or not loss < RUNAWAY_LOSS:
                    break
                yield Progress(phase, epoch + end / n_rows, schedule.max_epochs)
            is_bounded = all(np.abs(array).max() < RUNAWAY_PARAMETER for array in parameters)
            if not (loss < RUNAWAY_LOSS and is_bounded):
                raise DivergenceError(
                    f"The model diverged in epoch {epoch + 1} of {phase}, at learning rate "
                    f"{rate:g}. Try a lower learning rate, ten times lower each time until it "
                    f"holds, or scale down large inputs.{advice}"
                )
            row: dict[str, Any] = dict(phase=phase, epoch=epoch + 1, learning_rate=rate, loss=loss)
            if validate:
                with threads_for(size * widest):
                    row["val_error"] = validate()
            if stopping:
                stopping.observe(row["val_error"])
                if epoch + 1 == schedule.max_epochs:
                    restore(parameters, stopping.best)
        except (KeyboardInterrupt, Exception):
            restore(parameters, last_whole)
            raise
        history.append(row)
        yield Progress(phase, epoch + 1, schedule.max_epochs)
        if stopping and stopping.stalls == LAST_STALL:
            return


class Momentum:
    """Gradient ascent with momentum, and weight decay on the matrices but not on the biases."""

    def __init__(
        self, parameters: Sequence[np.ndarray], momentum: float, weight_decay: float
    ) -> None:
        self.parameters, self.momentum, self.weight_decay = parameters, momentum, weight_decay
        self.velocities = [np.zeros_like(array) for array in parameters]
        self.steps = 0

    def step(self, gradients: Sequence[np.ndarray], rate: float) -> None:
        """velocity = momentum · velocity + rate · (gradient − weight_decay · W); W += velocity."""
        self.steps += 1
        # The first gradients are large and all agree, so momentum builds up from 0.5.
        keep = min(self.momentum, 0.5 + self.steps / 500)
        for array, velocity, gradient in zip(
            self.parameters, self.velocities, gradients, strict=True
        ):
            decay = self.weight_decay if array.ndim == 2 else 0
            # A few rows at a time stay in the processor's cache. The gradient is used up.
            for rows in chunks(len(array), max(1, CACHE_BYTES // array[0].nbytes)):
                W, speed, slope = array[rows], velocity[rows], gradient[rows]
                speed *= keep
                speed += np.multiply(rate, slope, out=slope)
                speed -= np.multiply(rate * decay, W, out=slope)
                W += speed


def restore(parameters: Sequence[np.ndarray], saved: Sequence[np.ndarray]) -> None:
    for array, values in zip(parameters, saved, strict=True):
        array[...] = values
