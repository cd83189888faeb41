"""A data set in three parts."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True, repr=False)
class Dataset:
    """Rows to train on, rows to choose settings on, and rows to report on. Inputs are float32."""

    name: str
    X_train: Any
    y_train: np.ndarray
    X_val: Any
    y_val: np.ndarray
    X_test: Any
    y_test: np.ndarray
    image_shape: tuple[int, int] | None = None

    def __repr__(self) -> str:
        return (
            f"{self.name}: {len(self.y_train):,} training, {len(self.y_val):,} validation and "
            f"{len(self.y_test):,} test rows; {self.X_train.shape[1]:,} inputs, "
            f"{len(np.unique(self.y_train))} classes"
        )

    def train_and_val(self) -> tuple[Any, np.ndarray]:
        """The training rows followed by the validation rows, as (X, y)."""
        stack = sparse.vstack if sparse.issparse(self.X_train) else np.vstack
        return stack([self.X_train, self.X_val]), np.concatenate([self.y_train, self.y_val])

    def _resplit(self, seed: int) -> Self:
        X, y = self.train_and_val()
        val, train = np.split(shuffled(len(y), seed), [len(self.y_val)])
        return replace(self, X_train=X[train], y_train=y[train], X_val=X[val], y_val=y[val])


def shuffled(n_rows: int, seed: int = 0) -> np.ndarray:
    # NumPy promises that RandomState's stream never changes, so neither do our splits.
    return np.random.RandomState(seed).permutation(n_rows)
