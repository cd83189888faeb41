"""Training on labels that may be wrong."""

import numpy as np
from scipy.special import logsumexp, softmax

from drbm_edu.exercises import CodeProblem

LEVEL = "hard"
STATES = [-4, -3, -2, -1, 1, 2, 3, 4]  # no 0, whose term would be easier


def case(rng, size):
    def weights(*shape):
        return rng.uniform(-1, 1, shape).round(1)

    n_rows, n_inputs, n_hidden, n_classes = size, size + 2, size - 1, size + 1
    return {
        "X": weights(n_rows, n_inputs),
        "y": rng.integers(n_classes, size=n_rows),
        "W": weights(n_inputs, n_hidden),
        "U": weights(n_classes, n_hidden),
        "c": weights(n_hidden),
        "d": weights(n_classes),
    }


def variant(rng):
    states = sorted(rng.sample(STATES, 3))
    trust = rng.randint(60, 95) / 100

    def solution(X, y, W, U, c, d):
        alpha = (X @ W + c)[:, None, :] + U  # rows, classes, hidden units
        exponents = alpha[..., None] * states
        scores = d + logsumexp(exponents, axis=3).sum(axis=2)
        means = softmax(exponents, axis=3) @ states
        targets = np.full(scores.shape, (1 - trust) / (len(d) - 1))
        targets[np.arange(len(y)), y] = trust
        surprise = targets - softmax(scores, axis=1)
        return X.T @ (surprise[:, :, None] * means).sum(axis=1) / len(X)

    return CodeProblem(
        rf"""
        The hidden units of a DRBM take the states {states}, and $P(y \mid x)$ is given by A.15.
        The labels are not quite trusted. So a row's target $t_y$ is {trust} for the class of its
        label, and the other classes share the rest equally. Training climbs the mean, over the rows
        of `X`, of

        $$\sum_y t_y \log P(y \mid x).$$

        Return the slope of that mean in `W`, as an array of the shape of `W`. `y` holds the labels,
        from 0, and `U` has a row for each class.
        """,
        case=case,
        solution=solution,
        why=r"""
        The targets add up to 1, so the slope in a class's score is $t_y - P(y \mid x)$: the
        lesson's surprise, with $t$ in place of the one-hot label. The score's slope in $W_{ij}$ is
        $x_i A'(\alpha_{yj})$. Multiply the two, add up the classes, and average the rows.
        """,
        mistakes={
            "That is the sum over the rows. Take their mean.": (
                lambda X, *others: len(X) * solution(X, *others)
            ),
            "That is the slope of the loss. Training climbs, so change the sign.": (
                lambda *arguments: -solution(*arguments)
            ),
        },
    )
