"""The arithmetic of one layer of binary units, without checks, for inner loops."""

import numpy as np

INFERENCES = ("conventional", "gaussian")


def sigmoid(x: np.ndarray) -> np.ndarray:
    """σ by way of tanh, which NumPy vectorises and which never gives slow denormal numbers."""
    result = np.tanh(0.5 * x)
    result *= 0.5
    result += 0.5
    return result


def flip(p: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Ones with probability p, and zeros otherwise."""
    return (rng.random(p.shape, dtype=p.dtype) < p).astype(p.dtype)


def moments(p: np.ndarray, W: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Paper B, Eqs. 13 and 14."""
    return p @ W + b, (p * (1 - p)) @ (W * W)


def shrinkage(variance: np.ndarray) -> np.ndarray:
    """The factor by which uncertainty in a unit's input pulls that input towards 0."""
    return 1 / np.sqrt(1 + np.pi / 8 * variance)


def propagate(p: np.ndarray, W: np.ndarray, b: np.ndarray, inference: str) -> np.ndarray:
    if inference == "conventional":
        return sigmoid(p @ W + b)
    mean, variance = moments(p, W, b)
    return sigmoid(mean * shrinkage(variance))
