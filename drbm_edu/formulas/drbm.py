"""The Discriminative RBM (paper A, lessons 01 to 04 and 10).

Shapes: X (rows, inputs), W (inputs, hidden), U (classes, hidden), b (inputs,), c (hidden,) and
d (classes,). y holds each row's class number. The unit supplies A(α) and its slope A′(α).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator
from scipy.special import logsumexp, softmax

from ..units import Unit
from .binary import flip, one_hot, sigmoid
from .rbm import cd_gradient


class Slopes(NamedTuple):
    """A gradient: one array for each parameter of P(y|x), of that parameter's shape."""

    W: Array
    U: Array
    c: Array
    d: Array


def alphas(X: Array, W: Array, U: Array, c: Array) -> Array:
    """α[row, y, j], the input to hidden unit j if the row's class were y."""
    return (X @ W + c)[:, None, :] + U


def votes(X: Array, W: Array, U: Array, c: Array, unit: Unit) -> Array:
    """A(α_yj): what hidden unit j adds to the score of class y. Shape (rows, classes, hidden)."""
    return unit.log_partition(alphas(X, W, U, c))


def class_scores(X: Array, W: Array, U: Array, c: Array, d: Array, unit: Unit) -> Array:
    """A.14, in logs: the sum over all hidden vectors is a product of one sum for each unit."""
    return d + unit.log_partition(alphas(X, W, U, c)).sum(axis=2)


def conditional(X: Array, W: Array, U: Array, c: Array, d: Array, unit: Unit) -> Array:
    """A.15: P(y|x), a column for each class. The unit makes it A.16, A.17, A.19 or A.22."""
    return softmax(class_scores(X, W, U, c, d, unit), axis=1)


def gradient(X: Array, y: Array, W: Array, U: Array, c: Array, d: Array, unit: Unit) -> Slopes:
    """A.11: the gradient of the mean log P(y|x) for W, U, c and d."""
    truth = one_hot(y, len(d), d.dtype)  # np.eye(len(d))[y]
    delta = truth - conditional(X, W, U, c, d, unit)  # the surprise
    grad_alpha = delta[:, :, None] * unit.mean(alphas(X, W, U, c)) / len(y)
    grad_W = X.T @ grad_alpha.sum(axis=1)
    grad_U = grad_alpha.sum(axis=0)
    grad_c = grad_U.sum(axis=0)
    grad_d = delta.mean(axis=0)
    return Slopes(grad_W, grad_U, grad_c, grad_d)


def centred(slopes: Sequence[Array], centre: Array, gain: Array | float, rest: float) -> Slopes:
    """The step that the gradient would make if x were √gain (x − centre), and h were h − rest.

    That is the same model in other coordinates, as a bipolar DRBM is a Bernoulli one. There, the
    weights no longer do the biases' job, which is what holds the learning rate down. `gain` is
    one number, or one for each input.
    """
    grad_W, grad_U, grad_c, grad_d = slopes
    step_W = grad_W - np.outer(centre, grad_c)
    step_W *= np.reshape(gain, (-1, 1)).astype(step_W.dtype)
    step_U = grad_U - rest * grad_d[:, None]
    step_c = grad_c - centre @ step_W
    step_d = grad_d - rest * step_U.sum(axis=1)
    return Slopes(step_W, step_U, step_c, step_d)


def energy(X: Array, y: Array, h: Array, W: Array, U: Array, b: Array, c: Array, d: Array) -> Array:
    """A.13: E(x, y, h) for each row. The term in b is the same for every class, and cancels."""
    return -X @ b - d[y] - ((X @ W + U[y] + c) * h).sum(axis=1)


def log_marginal(X: Array, W: Array, U: Array, b: Array, c: Array, d: Array, unit: Unit) -> Array:
    """log P(x) + log Z: the sum over h is that of A.14, and then y is summed out too."""
    return X @ b + logsumexp(class_scores(X, W, U, c, d, unit), axis=1)


def draw_class(scores: Array, rng: Generator) -> Array:
    """The largest score, after Gumbel noise is added, is a draw from the softmax."""
    return (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def dream(
    alpha: Array, W: Array, U: Array, b: Array, d: Array, unit: Unit, rng: Generator
) -> tuple[Array, Array]:
    """One Gibbs step from the hidden inputs α (rows, hidden): draw h, and from it a new X and y."""
    h = unit.sample(alpha.astype(float), rng).astype(alpha.dtype)  # one seed, one h, in any dtype
    X = flip(sigmoid((W @ h.T).T + b), rng)
    y = draw_class(h @ U.T + d, rng)
    return X, y


def generative_gradient(
    X: Array,
    y: Array,
    W: Array,
    U: Array,
    b: Array,
    c: Array,
    d: Array,
    unit: Unit,
    rng: Generator,
    dreams: tuple[Array, Array] | None = None,
) -> tuple[Array, Array, Array, Array, Array]:
    """A.8 for log P(x, y): data minus dreams, for W, U, b, c and d. By default they are CD-1's."""
    alpha = X @ W + U[y] + c
    X_dream, y_dream = dreams or dream(alpha, W, U, b, d, unit, rng)
    h = unit.mean(alpha)
    h_dream = unit.mean(X_dream @ W + U[y_dream] + c)
    label, label_dream = one_hot(y, len(d), d.dtype), one_hot(y_dream, len(d), d.dtype)
    # The joint model is an RBM whose visible layer holds x and, beside it, the label.
    grad_W, grad_b, grad_c = cd_gradient(X, h, X_dream, h_dream)
    grad_U, grad_d, _ = cd_gradient(label, h, label_dream, h_dream)
    return grad_W, grad_U, grad_b, grad_c, grad_d


def generate(
    label: int,
    n_rows: int,
    W: Array,
    U: Array,
    b: Array,
    c: Array,
    d: Array,
    unit: Unit,
    n_steps: int,
    rng: Generator,
) -> Array:
    """Draws from P(x|y): run chains on P(x, y), and keep those that end with this label.

    Holding y fixed is not enough, as a chain seldom leaves the first valley that it falls into,
    even another class's. So y is set free half way, and such a chain gives itself away. Raising
    d_y keeps more of the chains, and leaves P(x|y) as it is.
    """
    kept = np.empty((0, len(b)), b.dtype)
    favour = (np.arange(len(d)) == label).astype(float)
    while len(kept) < n_rows:
        X = flip(np.tile(sigmoid(b), (n_rows, 1)), rng)
        y = np.full(n_rows, label)
        for step in range(n_steps):
            X, y_dream = dream(X @ W + U[y] + c, W, U, b, d + favour, unit, rng)
            if step >= n_steps // 2:
                y = y_dream
        kept = np.vstack([kept, X[y == label]])
        favour *= 2
    return kept[:n_rows]
