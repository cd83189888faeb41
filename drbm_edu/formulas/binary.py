"""What every layer of binary units does, and labels as such a layer."""

import numpy as np
from numpy.typing import DTypeLike


def sigmoid(x: np.ndarray) -> np.ndarray:
    """σ(x) = 1 / (1 + e⁻ˣ), written with tanh, which never overflows."""
    try:
        return np.tanh(x / 2) / 2 + 0.5
    except TypeError:
        raise TypeError(
            f"This sigmoid takes a number or an array of numbers, and got a {type(x).__name__}. "
            "For sympy's symbols, use symbolic.sigmoid or write 1 / (1 + sp.exp(-x))."
        ) from None


def flip(p: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Ones with probability p, and zeros otherwise."""
    return (rng.random(p.shape, dtype=p.dtype) < p).astype(p.dtype)


def one_hot(y: np.ndarray, n_classes: int, dtype: DTypeLike) -> np.ndarray:
    """`np.eye(n_classes)[y]`, without building that square: each row has a one at its label."""
    rows = np.zeros((len(y), n_classes), dtype)
    rows[np.arange(len(y)), y] = 1
    return rows


def entropy(p: np.ndarray) -> np.ndarray:
    """For each row, the entropy of independent bits that are on with probability p."""
    tiny = 1e-30  # so that 0 log 0 is 0
    return -(p * np.log(p + tiny) + (1 - p) * np.log(1 - p + tiny)).sum(axis=1)
