"""The deep Boltzmann machine (paper B, section III C, and lesson 09).

`layers` holds an array (rows, width) for each layer, the visible one first, and `biases` a vector
for each. weights[l] joins layer l to layer l + 1.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy import ndarray as Array

from .binary import entropy, flip, sigmoid
from .rbm import cd_gradient

_Arrays = Sequence[Array]


def conditional(depth: int, layers: _Arrays, weights: _Arrays, biases: _Arrays) -> Array:
    """One layer's probabilities given its neighbours: it listens to both."""
    from_below = layers[depth - 1] @ weights[depth - 1] if depth > 0 else 0
    from_above = layers[depth + 1] @ weights[depth].T if depth < len(weights) else 0
    return sigmoid(biases[depth] + from_below + from_above)


def mean_field(v: Array, weights: _Arrays, biases: _Arrays, n_iterations: int) -> list[Array]:
    """Every layer's probabilities: one pass up, then each layer answers its neighbours in turn."""
    from_pixels = v @ weights[0]
    hidden: list[Array] = []
    for depth, W in enumerate(weights, start=1):
        # The layer above has said nothing yet, so the one below counts twice.
        from_below = hidden[-1] @ W if hidden else from_pixels
        times = 2 if depth < len(weights) else 1
        hidden.append(sigmoid(times * from_below + biases[depth]))
    given_v = [biases[1] + from_pixels, *biases[2:]]  # known pixels are just a bias of layer 1
    for _ in range(n_iterations):
        for depth in range(len(hidden)):
            hidden[depth] = conditional(depth, hidden, weights[1:], given_v)
    return [v, *hidden]


def fill_in(
    v: Array, missing: Array, weights: _Arrays, biases: _Arrays, n_iterations: int
) -> list[Array]:
    """Mean field in which the missing pixels are unknowns too."""
    layers = mean_field(np.where(missing, sigmoid(biases[0]), v), weights, biases, 0)
    for _ in range(n_iterations):
        layers[0] = np.where(missing, conditional(0, layers, weights, biases), v)
        for depth in range(1, len(layers)):
            layers[depth] = conditional(depth, layers, weights, biases)
    return layers


def energy(layers: _Arrays, weights: _Arrays, biases: _Arrays) -> Array:
    """E for each row. Given independent probabilities in place of states, it is the mean energy."""
    alone = [layer @ bias for layer, bias in zip(layers, biases, strict=True)]
    pairs = zip(pairwise(layers), weights, strict=True)
    linked = [(lower @ W * upper).sum(axis=1) for (lower, upper), W in pairs]
    return -np.sum(alone + linked, axis=0)


def lower_bound(layers: _Arrays, weights: _Arrays, biases: _Arrays) -> Array:
    """The bound on log P(v) + log Z that mean field raises: entropy minus mean energy."""
    return sum(entropy(q) for q in layers[1:]) - energy(layers, weights, biases)


def gradient(data: _Arrays, dreams: _Arrays) -> tuple[list[Array], list[Array]]:
    """The learning step, for the weights and the biases: mean field on the data, minus dreams."""
    links = zip(pairwise(data), pairwise(dreams), strict=True)
    grad_weights = [cd_gradient(*seen, *dreamt)[0] for seen, dreamt in links]  # each is an RBM's
    grad_biases = [q.mean(axis=0) - s.mean(axis=0) for q, s in zip(data, dreams, strict=True)]
    return grad_weights, grad_biases


def centred(
    grad_weights: _Arrays, grad_biases: _Arrays, means: _Arrays
) -> tuple[list[Array], list[Array]]:
    """The step in coordinates where each layer has mean 0 (Montavon and Müller, 2012).

    Without it, what all rows have in common can drive a whole layer off, where it stays.
    """
    step_weights = []
    step_biases = [slope.copy() for slope in grad_biases]
    for lower, grad_W in enumerate(grad_weights):
        upper = lower + 1
        step_W = grad_W - np.outer(grad_biases[lower], means[upper])
        step_W -= np.outer(means[lower], grad_biases[upper])
        step_weights.append(step_W)
        step_biases[lower] -= step_W @ means[upper]
        step_biases[upper] -= means[lower] @ step_W
    return step_weights, step_biases


def gibbs_sweep(
    layers: _Arrays, weights: _Arrays, biases: _Arrays, rng: np.random.Generator
) -> list[Array]:
    """The dreams: draw each layer's states given its neighbours', from the bottom up."""
    layers = list(layers)
    for depth in range(len(layers)):
        layers[depth] = flip(conditional(depth, layers, weights, biases), rng)
    return layers
