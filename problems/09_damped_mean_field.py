"""Mean field in cautious steps."""

import numpy as np
from scipy.special import expit, softmax

from drbm_edu.exercises import CodeProblem

LEVEL = "hard"
STATES = [-4, -3, -2, -1, 1, 2, 3, 4]  # no 0, whose term would be easier


def case(rng, size):
    shapes = {"W1": (size + 1, size), "W2": (size, size - 1), "c1": size, "c2": size - 1}
    weights = {name: rng.uniform(-1, 1, shape).round(1) for name, shape in shapes.items()}
    return {"v": rng.integers(2, size=size + 1).astype(float)} | weights


def variant(rng):
    states = sorted(rng.sample(STATES, 3))
    step, n_sweeps = rng.randint(6, 16) / 20, rng.randint(2, 4)

    def solution(v, W1, W2, c1, c2):
        middle, top = np.zeros(len(c1)), np.full(len(c2), 0.5)
        for _ in range(n_sweeps):
            alpha = v @ W1 + W2 @ top + c1
            best = softmax(np.outer(alpha, states), axis=1) @ states
            middle = middle + step * (best - middle)
            top = top + step * (expit(middle @ W2 + c2) - top)
        return np.concatenate([middle, top])

    return CodeProblem(
        f"""
        A DBM has visible bits `v`, a middle layer whose units take the states {states}, and a top
        layer of bits. `W1` joins `v` to the middle layer, and `W2` joins that to the top. `c1` and
        `c2` are the biases of the middle and the top.

        Mean field starts with the middle layer's means at 0, and the top's at 0.5. A sweep updates
        the middle layer, and then the top, which sees the new middle. An update moves each mean
        only {step} of the way from its old value to the one that the mean-field equation gives.

        Return the means after {n_sweeps} sweeps, as one array: the middle layer's, then the top's.
        """,
        case=case,
        solution=solution,
        why=r"""
        The mean-field equation gives a unit the mean state $A'(\alpha)$, where $\alpha$ is its
        input with each neighbour at its mean. The middle layer hears from both sides, and its $A'$
        is an average over three states. For the top layer of bits, $A'$ is the sigmoid.
        """,
    )
