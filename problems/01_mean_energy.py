"""The mean energy, by counting."""

import itertools

import numpy as np
from scipy.special import softmax

from drbm_edu.exercises import CodeProblem

LEVEL = "routine"
STATES = [-4, -3, -2, -1, 1, 2, 3, 4]  # no 0, whose term would be easier


def case(rng, size):
    n_visible, n_hidden = min(size, 4), 1 + size // 2
    shapes = {"W": (n_visible, n_hidden), "b": n_visible, "c": n_hidden}
    return {name: rng.uniform(-0.6, 0.6, shape).round(1) for name, shape in shapes.items()}


def variant(rng):
    visible_states = sorted(rng.sample(STATES, 2))
    hidden_states = sorted(rng.sample(STATES, 3))

    def solution(W, b, c):
        energies = []
        for v in itertools.product(visible_states, repeat=len(b)):
            for h in itertools.product(hidden_states, repeat=len(c)):
                energies.append(-(v @ W @ h + b @ v + c @ h))
        chances = softmax(-np.array(energies))
        return chances @ energies

    return CodeProblem(
        rf"""
        Each visible unit of a machine takes the states {visible_states}, and each hidden unit the
        states {hidden_states}. As in the lesson, $P(v, h) = e^{{-E(v, h)}} / Z$, with

        $$E(v, h) = -\sum_{{i, j}} v_i W_{{ij}} h_j - \sum_i b_i v_i - \sum_j c_j h_j.$$

        Return the mean energy, $\sum_{{v, h}} P(v, h) \, E(v, h)$. There are at most four visible
        units and three hidden ones.
        """,
        case=case,
        solution=solution,
        why="""
        The machine is small enough to list every pair $(v, h)$ with its energy. The softmax of
        $-E$ over that list is $P(v, h)$, and the mean is the sum of each energy times its chance.
        """,
        mistakes={
            "Check the sign: the energy begins with a minus.": lambda W, b, c: -solution(W, b, c)
        },
    )
