"""Summing out the inputs that a hybrid DRBM cannot see (lesson 19).

The joint model says how likely each way of filling the gaps is, so the gaps are summed out just as
h was. `missing` is True at the gaps, where X holds 0. A missing input is a bit.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array
from scipy.special import logsumexp, softmax

from ..exact import configurations
from ..units import Unit
from .binary import entropy, sigmoid
from .drbm import class_scores

BLOCK = 2**17  # the most values of α to hold at once


class SummedOut(NamedTuple):
    #: log P(the inputs that are seen, y) + log Z, of shape (rows, classes).
    scores: Array
    #: The inputs, with each gap's probability of being on given all that is seen.
    filled: Array


def exactly(
    x: Array, missing: Array, W: Array, U: Array, b: Array, c: Array, d: Array, unit: Unit
) -> SummedOut:
    """For one row x, with a term for each way of filling its gaps."""
    fillings = configurations(int(missing.sum())).astype(x.dtype)
    # What is seen only shifts the hidden biases.
    given_x = W[missing], U, c + x @ W, d, unit
    n = max(1, BLOCK // U.size)
    blocks = [fillings[first : first + n] for first in range(0, len(fillings), n)]
    terms = np.vstack([class_scores(block, *given_x) for block in blocks])
    terms += (x @ b + fillings @ b[missing])[:, None]
    filled = x.copy()
    filled[missing] = softmax(terms).sum(axis=1) @ fillings
    return SummedOut(logsumexp(terms, axis=0)[None], filled[None])


def by_mean_field(
    X: Array,
    missing: Array,
    W: Array,
    U: Array,
    b: Array,
    c: Array,
    d: Array,
    unit: Unit,
    n_iterations: int = 10,
) -> SummedOut:
    """Each class fills the gaps in its own way, and its score is then mean field's lower bound."""
    # What is seen only shifts the hidden biases, so just the columns with a gap are iterated.
    columns = missing.any(axis=0)
    is_gap, W_gaps, b_gaps = missing[:, columns].astype(X.dtype), W[columns], b[columns]
    seen = X @ W + c
    scores = np.add.outer(X @ b, d)
    total = np.full(len(X), -np.inf)
    average = np.zeros_like(is_gap)
    for y in range(len(d)):
        given = seen + U[y]
        q = is_gap * sigmoid(b_gaps)
        for _ in range(n_iterations):
            h = unit.mean(q @ W_gaps + given)
            q = is_gap * sigmoid(h @ W_gaps.T + b_gaps)
        hidden = unit.log_partition(q @ W_gaps + given).sum(axis=1)
        scores[:, y] += q @ b_gaps + hidden + entropy(q)
        # The fillings are averaged over P(y|x) as they come, so that no class's need be kept.
        total = np.logaddexp(total, scores[:, y])
        average += np.exp(scores[:, y] - total).astype(q.dtype)[:, None] * (q - average)
    filled = X.copy()
    filled[:, columns] += average
    return SummedOut(scores, filled)
