"""Where a short chain ends, exactly."""

import itertools

import numpy as np
from scipy.special import softmax

from drbm_edu.exercises import CodeProblem

LEVEL = "hard"


def case(rng, size):
    n_visible, n_hidden = size, size + 1
    shapes = {"W": (n_visible, n_hidden), "b": n_visible, "c": n_hidden}
    return {name: rng.uniform(-0.4, 0.4, shape).round(2) for name, shape in shapes.items()}


def variant(rng):
    # States on both sides of 0 keep the chain from settling at once, which would hide its length.
    visible_states = [rng.randint(-4, -1), rng.randint(1, 4)]
    hidden_states = [rng.randint(-4, -1), rng.randint(1, 4)]
    n_steps, start = rng.randint(2, 4), rng.choice(visible_states)

    def solution(W, b, c):
        V = np.array(list(itertools.product(visible_states, repeat=len(b))))
        H = np.array(list(itertools.product(hidden_states, repeat=len(c))))
        minus_energy = V @ W @ H.T + (V @ b)[:, None] + H @ c
        up = softmax(minus_energy, axis=1)  # P(h | v), with a row for each v
        down = softmax(minus_energy, axis=0).T  # P(v | h), with a row for each h
        chances = np.all(np.equal(V, start), axis=1).astype(float)
        for _ in range(n_steps):
            chances = chances @ up @ down
        return chances @ V

    return CodeProblem(
        rf"""
        An RBM has the usual energy, but its visible units take the states {visible_states}, and its
        hidden units the states {hidden_states}. A Gibbs chain starts with every visible unit at
        ${start}$. In each step it draws $h$ given $v$, and then $v$ given $h$.

        Return the mean of $v$ after {n_steps} steps, as an array with an entry for each visible
        unit. It must be exact, so sampling will not do. There are at most five visible units and
        six hidden ones.
        """,
        case=case,
        solution=solution,
        why=r"""
        Follow the whole distribution, and not one chain. A table of $-E(v, h)$ gives both
        conditionals, by a softmax along its rows and along its columns. One step multiplies the
        chances of all the visible states by $P(h \mid v)$, and then by $P(v \mid h)$.
        """,
    )
