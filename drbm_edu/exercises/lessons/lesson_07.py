"""The exercises of lesson 07."""

from functools import partial

import numpy as np
from scipy.special import expit

from ..cases import Array, random_arrays
from ..checker import Exercise
from ..paper import PaperExercise
from ..verdict import Function

# The factors that δ meets on its way down a chain of three units.
WAY_DOWN = "w₃ q₂(1 − q₂) w₂ q₁(1 − q₁)"


def _train(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A quick stand-in for CD. Its weights and its biases both depend on the data."""
    data = np.asarray(data, dtype=float)
    if data.ndim != 2:
        raise ValueError(f"train needs a table of rows, not the shape {data.shape}.")
    signs = np.resize([1.0, -2.0, 0.5], data.shape[1] + 1)
    return np.outer(data.mean(axis=0), signs), (data**2).mean() - signs / 2


def _stack(
    X: Array, train: Function, up: Function = lambda XW, c: expit(XW + c)
) -> tuple[Array, ...]:
    W1, c1 = train(X)
    return W1, c1, *train(up(X @ W1, c1))


EXERCISES = {
    "stack_two": Exercise(
        random_arrays(X="pri", train=lambda rng, size: _train),
        _stack,
        {
            "The second RBM learns the first one's hidden units.": lambda X, train: train(X) * 2,
            "Pass probabilities up: the sigmoid is missing.": partial(_stack, up=np.add),
            "The bias c1 is missing on the way up.": partial(_stack, up=lambda XW, c: expit(XW)),
        },
        parts=("W1", "c1", "W2", "c2"),
    ),
    "first_weight_slope": PaperExercise(
        "x w₁ w₂ w₃",
        "∂L/∂w₁",
        f"−P {WAY_DOWN} x",
        shorthands=["q₁ = σ(x w₁)", "q₂ = σ(q₁ w₂)", "P = σ(q₂ w₃)", "L = log(1 − P)"],
        goal="Work it out.",
        mistakes={
            "That is for class 1. With class 0, the top δ is 0 − P.": f"(1 − P) {WAY_DOWN} x",
            "The sign is reversed: the top δ is the truth minus P.": f"P {WAY_DOWN} x",
            "That is δ₁. Multiply it by the value below the weight.": f"−P {WAY_DOWN}",
            "Each step down multiplies by the slope of a sigmoid, q(1 − q).": "−P w₃ w₂ x",
        },
    ),
    "step_back": Exercise(
        random_arrays(delta="rh", W="ih", q="pri"),
        lambda delta, W, q: delta @ W.T * q * (1 - q),
        {
            "That is the slope in q. Multiply by q(1 − q).": lambda delta, W, q: delta @ W.T,
            "The sigmoid's slope is q(1 − q), not q.": lambda delta, W, q: delta @ W.T * q,
            "q is already a sigmoid's output.": lambda d, W, q: d @ W.T * expit(q) * expit(-q),
        },
    ),
}
