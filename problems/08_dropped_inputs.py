"""The Gaussian inference, with inputs that drop out."""

import numpy as np
from scipy.special import expit

from drbm_edu.exercises import CodeProblem, random_arrays

LEVEL = "standard"


def variant(rng):
    low, high = sorted(rng.sample([-4, -3, -2, -1, 1, 2, 3, 4], 2))
    dropped = rng.randint(10, 60) / 100

    def solution(p, W, b):
        mean = (1 - dropped) * (p * high + (1 - p) * low)
        mean_square = (1 - dropped) * (p * high**2 + (1 - p) * low**2)
        mu = mean @ W + b
        rho_squared = (mean_square - mean**2) @ W**2
        return expit(mu / np.sqrt(1 + np.pi * rho_squared / 8))

    return CodeProblem(
        rf"""
        A layer's inputs $\xi_i$ are independent. Each drops out, and is then 0, with chance
        {dropped}. If it does not, it is ${high}$ with chance $p_i$, and otherwise ${low}$. Unit $j$
        has the summed input $S_j = b_j + \sum_i \xi_i W_{{ij}}$.

        Return the Gaussian inference, B.12, from the mean and the variance that $S_j$ has here.
        `p` has a row for each example, and the result has those rows and a column for each unit.
        """,
        case=random_arrays(p="pri", W="ih", b="h"),
        solution=solution,
        why=r"""
        An input has three values, of which 0 adds nothing to its mean or its mean square. Its
        variance is the mean square less the squared mean. The means add up with the weights $W$,
        and since the inputs are independent, the variances add up with $W^2$. Then B.12 is
        $\sigma(\mu / \sqrt{1 + \pi \rho^2 / 8})$, as before.
        """,
    )
