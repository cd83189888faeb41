"""Two kinds of hidden unit in one classifier."""

import numpy as np
from scipy.special import logsumexp

from drbm_edu.exercises import CodeProblem

LEVEL = "standard"
STATES = [-4, -3, -2, -1, 1, 2, 3, 4]  # no 0, whose term would be easier


def case(rng, size):
    n_hidden = {2: 2, 3: 5, 4: 41, 5: 600}[size]
    shapes = {"x": size, "W": (size, n_hidden), "U": (size + 1, n_hidden), "c": n_hidden}
    shapes["d"] = size + 1
    return {name: rng.uniform(-1, 1, shape).round(1) for name, shape in shapes.items()}


def variant(rng):
    even_states = sorted(rng.sample(STATES, 2))
    odd_states = sorted(rng.sample(STATES, 3))

    def solution(x, W, U, c, d):
        alpha = x @ W + U + c  # a row for each class, and a column for each hidden unit
        even = logsumexp(alpha[:, 0::2, None] * even_states, axis=2)
        odd = logsumexp(alpha[:, 1::2, None] * odd_states, axis=2)
        scores = d + even.sum(axis=1) + odd.sum(axis=1)
        return scores - logsumexp(scores)

    return CodeProblem(
        rf"""
        In this DRBM, the hidden units $j = 0, 2, 4, \dots$ take the states {even_states}, and the
        units $j = 1, 3, 5, \dots$ take the states {odd_states}. With
        $\alpha_{{yj}} = c_j + U_{{yj}} + \sum_i x_i W_{{ij}}$,

        $$P(y \mid x) \propto e^{{d_y}} \sum_h e^{{\sum_j \alpha_{{yj}} h_j}}.$$

        For one input `x`, return the array of $\log P(y \mid x)$, with an entry for each class.
        There may be 600 hidden units, so neither list every $h$ nor let a product overflow.
        """,
        case=case,
        solution=solution,
        why="""
        The sum over $h$ is a product of one sum for each unit, whether or not the units have the
        same states. Its logarithm is a sum of log-sum-exps, and one more normalises the classes.
        """,
        mistakes={
            "Those are the probabilities. Return their logarithms.": (
                lambda *arguments: np.exp(solution(*arguments))
            ),
            "The class biases d are missing.": lambda x, W, U, c, d: solution(x, W, U, c, 0 * d),
        },
    )
