"""How the activation bends."""

import numpy as np
from scipy.special import softmax

from drbm_edu.exercises import CodeProblem

LEVEL = "standard"
STATES = [-4, -3, -2, -1, 1, 2, 3, 4]  # no 0, whose term would be easier


def case(rng, size):
    alpha = rng.uniform(-1.5, 1.5, size).round(2)
    return {"alpha": np.append(alpha, [-1000, 1000]) if size == 5 else alpha}


def variant(rng):
    states = np.array(sorted(rng.sample(STATES, 4)))
    weights = rng.sample(range(1, 8), 4)

    def solution(alpha):
        chances = softmax(np.outer(alpha, states) + np.log(weights), axis=1)
        mean = chances @ states
        return (chances * (states - mean[:, None]) ** 3).sum(axis=1)

    return CodeProblem(
        rf"""
        A hidden unit has the states $s_k$ = {states.tolist()}, with the weights $w_k$ = {weights}.
        Its log-partition is $A(\alpha) = \log \sum_k w_k e^{{s_k \alpha}}$. In the lesson, $A'$ was
        the mean state, and $A''$ its variance.

        Return the third derivative, $A'''(\alpha)$, for each entry of the array `alpha`. It must be
        right to six decimals, and finite at $\alpha = \pm 1000$.
        """,
        case=case,
        solution=solution,
        why=r"""
        The chance $P_k$ of a state has the slope $P_k (s_k - A')$. So the slope of the variance,
        $\sum_k P_k (s_k - A')^2$, is $\sum_k P_k (s_k - A')^3 - 2 A'' \sum_k P_k (s_k - A')$, and
        the last sum is 0. A softmax gives the chances without overflow.
        """,
    )
