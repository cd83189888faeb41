"""A stack of sigmoid layers under either inference, forwards and backwards."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import log_softmax

from .._layer import shrinkage, sigmoid

OUTPUTS = ("softmax", "sigmoid")


class Layer:
    """One layer's pass from probabilities p to z, the argument of its activation."""

    def __init__(
        self, p: np.ndarray, W: np.ndarray, b: np.ndarray, gaussian: bool, mask: Any = None
    ) -> None:
        self.W, self.gaussian = W, gaussian
        self.p = p if mask is None else p * mask
        self.z = self.p @ W + b  # μ, Eq. 13
        if gaussian:
            self.spread, self.W_squared = self.p * (1 - p), W * W
            self.shrink = shrinkage(self.spread @ self.W_squared)  # of ρ², Eq. 14
            self.z *= self.shrink

    def backward(self, grad_z: np.ndarray, is_first: bool) -> tuple[Any, np.ndarray, Any]:
        """Return the gradients for W, b and p. A pair (A, B) stands for AᵀB."""
        if not self.gaussian:
            return (self.p, grad_z), grad_z.sum(axis=0), None if is_first else grad_z @ self.W.T
        grad_mean = grad_z * self.shrink
        grad_variance = -np.pi / 16 * grad_mean * self.z * self.shrink
        grad_W = self.spread.T @ (2 * grad_variance)
        grad_W *= self.W
        grad_W += self.p.T @ grad_mean
        grad_p = None
        if not is_first:
            grad_p = grad_mean @ self.W.T + (1 - 2 * self.p) * (grad_variance @ self.W_squared.T)
        return grad_W, grad_mean.sum(axis=0), grad_p


def forward(
    X: np.ndarray,
    weights: Sequence[np.ndarray],
    biases: Sequence[np.ndarray],
    inference: str,
    output: str,
    mask: np.ndarray | None = None,
) -> list[Layer]:
    """The closed form is for sigmoids, so a softmax output always takes plain μ."""
    layers: list[Layer] = []
    for W, b in zip(weights, biases, strict=True):
        gaussian = inference == "gaussian" and (W is not weights[-1] or output == "sigmoid")
        p, mask = (sigmoid(layers[-1].z), None) if layers else (X, mask)
        layers.append(Layer(p, W, b, gaussian, mask))
    return layers


def loss_and_gradients(layers: list[Layer], y: np.ndarray, output: str) -> tuple[float, list[Any]]:
    """The summed loss, and the gradients of minus that loss: all weights, then all biases."""
    z = layers[-1].z
    target = np.eye(z.shape[1], dtype=z.dtype)[y]
    if output == "softmax":
        log_p = log_softmax(z, axis=1)
        # The floor keeps slow denormal numbers out of the backward pass.
        loss, grad_z = -(target * log_p).sum(), target - np.exp(np.maximum(log_p, -35))
    else:
        p = sigmoid(z)
        loss, grad_z = ((target - p) ** 2).sum() / 2, (target - p) * p * (1 - p)
    grad_weights, grad_biases = [], []
    for layer in reversed(layers):
        grad_W, grad_b, grad_p = layer.backward(grad_z, is_first=layer is layers[0])
        grad_weights.append(grad_W)
        grad_biases.append(grad_b)
        if grad_p is not None:
            grad_z = grad_p * layer.p * (1 - layer.p)
    return float(loss), grad_weights[::-1] + grad_biases[::-1]
