"""The exercises of lesson 19."""

import numpy as np
from scipy.special import expit

from ..cases import Array, random_arrays
from ..checker import Exercise
from ..paper import PaperExercise


def _gaps(rng: np.random.Generator, size: int) -> Array:
    """A mask for the shape "ri", with a gap and a seen pixel in every row."""
    missing = rng.random((size - 1, size)) < 0.5
    missing[:, 0] = True
    missing[:, -1] = False
    return missing


def _refill(X: Array, missing: Array, M: Array, W: Array, b: Array) -> Array:
    return np.where(missing, expit(M @ W.T + b), X)


def _margins(alpha_3: Array, alpha_8: Array) -> Array:
    return np.logaddexp(0, alpha_3) - np.logaddexp(0, alpha_8)


def _hidden_given_x(chances: Array, alpha: Array) -> Array:
    return chances @ expit(alpha)


EXERCISES = {
    "unseen_pixel": PaperExercise(
        "w u b",
        "Sum(e^(b x) (1 + e^(x w + u)), (x, 0, 1)) / Sum(e^(b x) (1 + e^(x w)), (x, 0, 1))",
        "(1 + e^u + e^b (1 + e^(w + u))) / (2 + e^b (1 + e^w))",
        goal="Write out the term for x = 0 and the term for x = 1.",
        mistakes={
            "The bias no longer cancels, since x is summed.": "(2 + e^u + e^(w + u)) / (3 + e^w)",
            "Add up each class's weights first, and then divide.": (
                "(1 + e^u) / 2 + (1 + e^(w + u)) / (1 + e^w)"
            ),
            "Class 1 goes above the line.": (
                "(2 + e^b (1 + e^w)) / (1 + e^u + e^b (1 + e^(w + u)))"
            ),
        },
    ),
    "refill": Exercise(
        random_arrays(X="bri", missing=_gaps, M="prh", W="ih", b="i"),
        _refill,
        {
            "Keep the pixels that are seen.": lambda X, missing, M, W, b: expit(M @ W.T + b),
            "The mask is the wrong way round.": (
                lambda X, missing, M, W, b: _refill(X, ~missing, M, W, b)
            ),
            "The pixels' biases b are missing.": (
                lambda X, missing, M, W, b: _refill(X, missing, M, W, 0 * b)
            ),
            "The sigmoid is missing.": (
                lambda X, missing, M, W, b: np.where(missing, M @ W.T + b, X)
            ),
        },
    ),
    "vote_margins": Exercise(
        random_arrays(alpha_3="h", alpha_8="h"),
        _margins,
        {
            "A vote is A(α), and not its slope σ(α).": lambda a3, a8: expit(a3) - expit(a8),
            "A vote is A(α) = log(1 + e^α), and not α itself.": lambda a3, a8: a3 - a8,
            "Take A of each input first, and then subtract.": (
                lambda a3, a8: np.logaddexp(0, a3 - a8)
            ),
            "A margin is positive where it favours the 3.": lambda a3, a8: _margins(a8, a3),
        },
    ),
    "hidden_given_x": Exercise(
        random_arrays(chances=lambda rng, size: rng.dirichlet(np.ones(size + 2)), alpha="ch"),
        _hidden_given_x,
        {
            "Apply the sigmoid first, and then average.": lambda chances, a: expit(chances @ a),
            "Weigh each class by its probability.": lambda chances, a: expit(a).mean(axis=0),
            "The chances already add up to 1, so sum over the classes, and do not average.": (
                lambda chances, a: _hidden_given_x(chances, a) / len(chances)
            ),
        },
    ),
}
