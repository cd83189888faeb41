"""A stack of layers under either inference (paper B, section IV, and lessons 07, 08 and 14).

`way_up` and `back_propagate` walk through the layers of `formulas.layers`. The functions after
them run a single layer: it turns probabilities p (rows, in) into q (rows, out), and its backward
pass turns `grad_q`, the slope of the objective in q, into the slopes in W, b and p.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray as Array

from ..units import Bipolar, Unit
from ..units.built_in import BITS
from .binary import one_hot
from .layers import (
    AnyUnitLayer,
    BipolarLayer,
    ConventionalLayer,
    GaussianLayer,
    Layer,
    QuadratureLayer,
    Signal,
    SoftmaxLayer,
    bits,
    summed_input,
)
from .layers import shrinkage as shrinkage

# Smaller probabilities change no weight, and lead to denormal numbers, which are slow.
NEGLIGIBLE = 1e-13


def way_up(layers: Sequence[Layer], inputs: Signal) -> list[Array]:
    """The forward pass: the means of every layer, from the bottom up."""
    signal = inputs
    means = []
    for layer in layers:
        signal = layer.forward(signal)
        means.append(signal.mean)
    return means


def surprise(outputs: Array, y: Array) -> Array:
    """Target minus output, over the rows: the slope of minus the mean loss.

    The loss is half the squared error of sigmoids, or the cross-entropy of a softmax.
    """
    targets = one_hot(y, outputs.shape[1], outputs.dtype)
    return (targets - np.maximum(outputs, NEGLIGIBLE)) / len(y)


def back_propagate(layers: Sequence[Layer], grad_q: Array) -> tuple[list[Array], list[Array]]:
    """After `way_up`: from the slope in the outputs, the slopes in the weights and the biases."""
    slope = Signal(grad_q)
    grad_weights: list[Array] = []
    grad_biases: list[Array] = []
    for layer in reversed(layers):
        grad_W, grad_b = layer.backward(slope)
        grad_weights.insert(0, grad_W)
        grad_biases.insert(0, grad_b)
        if layer is not layers[0]:  # the data need no slope
            slope = layer.pass_down()
    return grad_weights, grad_biases


def make_layer(W: Array, b: Array, inference: str, unit: Unit = BITS) -> Layer:
    """The layer that passes this unit's means up by this inference."""
    if inference == "conventional":
        return ConventionalLayer(W, b) if unit == BITS else AnyUnitLayer(W, b, unit)
    if inference != "gaussian":
        raise ValueError(f'inference is "conventional" or "gaussian", not {inference!r}.')
    if unit == BITS:
        return GaussianLayer(W, b)
    return BipolarLayer(W, b) if unit == Bipolar() else QuadratureLayer(W, b, unit)


def make_layers(
    weights: Sequence[Array],
    biases: Sequence[Array],
    inference: str,
    output: str,
    unit: Unit = BITS,
) -> list[Layer]:
    """Hidden layers of this unit, and on top of them a softmax or a layer of bits."""
    *hidden, top = zip(weights, biases, strict=True)
    layers = [make_layer(W, b, inference, unit) for W, b in hidden]
    layers.append(SoftmaxLayer(*top) if output == "softmax" else make_layer(*top, inference))
    return layers


def forward(
    X: Array,
    weights: Sequence[Array],
    biases: Sequence[Array],
    inference: str = "conventional",
    output: str = "sigmoid",
    unit: Unit = BITS,
) -> list[Array]:
    """Every layer's means, X first."""
    layers = make_layers(weights, biases, inference, output, unit)
    return [X, *way_up(layers, bits(X))]


def gradient(
    X: Array,
    y: Array,
    weights: Sequence[Array],
    biases: Sequence[Array],
    inference: str = "conventional",
    output: str = "sigmoid",
    unit: Unit = BITS,
) -> tuple[list[Array], list[Array]]:
    """Back-propagation, from the rows to the gradients for the weights and for the biases."""
    layers = make_layers(weights, biases, inference, output, unit)
    outputs = way_up(layers, bits(X))[-1]
    return back_propagate(layers, surprise(outputs, y))


def conventional(p: Array, W: Array, b: Array) -> Array:
    """B.7 to B.9: σ(pW + b)."""
    return ConventionalLayer(W, b).forward(Signal(p)).mean


def conventional_backward(
    grad_q: Array, p: Array, W: Array, b: Array
) -> tuple[Array, Array, Array]:
    """The chain rule through `conventional`."""
    layer = ConventionalLayer(W, b)
    layer.forward(Signal(p))
    grad_W, grad_b = layer.backward(Signal(grad_q))
    return grad_W, grad_b, layer.pass_down().mean


def moments(p: Array, W: Array, b: Array) -> tuple[Array, Array]:
    """B.13 and B.14: μ and ρ² of the summed input S of B.11, when the inputs are bits."""
    return summed_input(bits(p), W, b)


def gaussian(p: Array, W: Array, b: Array) -> Array:
    """B.10 with the Gaussian S of B.12: σ(μ / √(1 + πρ²/8))."""
    return GaussianLayer(W, b).forward(bits(p)).mean


def gaussian_backward(grad_q: Array, p: Array, W: Array, b: Array) -> tuple[Array, Array, Array]:
    """The chain rule through `gaussian`. p is both a mean and, as p(1 − p), a variance."""
    layer = GaussianLayer(W, b)
    layer.forward(bits(p))
    grad_W, grad_b = layer.backward(Signal(grad_q))
    slope = layer.pass_down()
    return grad_W, grad_b, slope.mean + (1 - 2 * p) * slope.variance


def propagate(mean: Array, variance: Array, W: Array, b: Array, unit: Unit) -> tuple[Array, Array]:
    """The Gaussian inference for any unit: the inputs' means and variances give the outputs'."""
    outputs = make_layer(W, b, "gaussian", unit).forward(Signal(mean, variance))
    return outputs.mean, np.asarray(outputs.variance)


def propagate_backward(
    grad_outputs: Sequence[Array], mean: Array, variance: Array, W: Array, b: Array, unit: Unit
) -> tuple[Array, Array, Signal]:
    """The chain rule through `propagate`. The slopes in its outputs, and its inputs, are pairs."""
    layer = make_layer(W, b, "gaussian", unit)
    layer.forward(Signal(mean, variance))
    grad_W, grad_b = layer.backward(Signal(*grad_outputs))
    return grad_W, grad_b, layer.pass_down()
