"""Seeded inputs of any size. None needs a download."""

from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from drbm_edu import datasets

SEED = 271
TOWNS = ["Århus", "Genève", "Köln", "Leeds", "Málaga", "Washington, D.C."]
load = cache(datasets.load)


def new_rng() -> np.random.Generator:
    return np.random.default_rng(SEED)


def new_folder() -> Path:
    return Path(mkdtemp(dir=".")).resolve()


def pictures(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Digits drawn at random, each moved sideways by up to two pixels."""
    digits, rng = load("mnist-5k"), new_rng()
    rows = rng.integers(len(digits.y_test), size=(n_rows, 1))
    pixels = (np.arange(784) + rng.integers(-2, 3, (n_rows, 1))) % 784
    return digits.X_test[rows, pixels], digits.y_test[rows[:, 0]]


def bits(n_rows: int, width: int = 784) -> np.ndarray:
    return new_rng().integers(2, size=(n_rows, width)).astype(np.float32)


def weights(*shapes: int | tuple[int, ...]) -> list[np.ndarray]:
    rng = new_rng()
    return [rng.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]


def measurements(n_rows: int, n_columns: int = 20) -> tuple[np.ndarray, np.ndarray]:
    """Three classes that overlap, in columns of which some are noise."""
    return make_classification(
        n_rows, n_columns, n_informative=n_columns // 2, n_classes=3, random_state=SEED
    )


def numbers_table(n_rows: int, n_columns: int = 16) -> pd.DataFrame:
    """Columns of several sizes, with from 0 to 4 decimals, and last a `label`."""
    X, y = measurements(n_rows, n_columns)
    columns = {f"Reading {j}": (10 ** (j % 3) * X[:, j]).round(j % 5) for j in range(n_columns)}
    return pd.DataFrame(columns | {"label": np.array(["low", "middle", "high"])[y]})


def survey_table(n_rows: int) -> pd.DataFrame:
    """Names, dates, categories with accents, and numbers with gaps."""
    rng, numbers = new_rng(), numbers_table(n_rows, 8)
    numbers.iloc[:, :4] = numbers.iloc[:, :4].mask(rng.random((n_rows, 4)) < 0.1)
    others = {
        "Customer": [f"K-{number:06}" for number in rng.permutation(n_rows)],
        "Joined": np.datetime64("2015-01-01") + rng.integers(3000, size=n_rows),
        "Town": rng.choice(TOWNS, n_rows),
        "Member": rng.choice(["yes", "no", ""], n_rows),
    }
    return pd.DataFrame(others).join(numbers)
