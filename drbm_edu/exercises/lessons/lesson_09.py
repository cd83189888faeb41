"""The exercises of lesson 09."""

import numpy as np
from scipy.special import expit

from ..cases import Array, random_arrays
from ..checker import Exercise
from ..paper import PaperExercise

LOG_ODDS = "log((1 + m) / (1 − m))"


def _mask(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.integers(2, size=size) == 1


def _fill_in(v: Array, missing: Array | bool, middle: Array, W1: Array, b: Array) -> Array:
    return np.where(missing, expit(W1 @ middle + b), v)


EXERCISES = {
    "bipolar_slope": PaperExercise(
        "α m",
        "∂/∂m (αm − (1 + m)/2 log((1 + m)/2) − (1 − m)/2 log((1 − m)/2))",
        f"α − {LOG_ODDS} / 2",
        given="−1 < m < 1",
        goal="Work the derivative out by hand.",
        mistakes={
            "The chain rule needs the slope of each probability in m.": f"α − {LOG_ODDS}",
            "The entropy has a minus sign in front of each term.": f"α + {LOG_ODDS} / 2",
        },
    ),
    "bipolar_mean_field": PaperExercise(
        "α",
        "m",
        "tanh(α)",
        given="m = tanh(α)",
        goal="Solve for m, until only α is left.",
        mistakes={
            "That is the answer for a unit of 0 or 1.": "σ(α)",
            "That is the probability of +1. Return the mean m.": "σ(2α)",
            "The states are 2 apart, so the log-odds of +1 are 2α.": "tanh(α / 2)",
        },
    ),
    "fill_in": Exercise(
        random_arrays(v="pi", missing=_mask, middle="ph", W1="ih", b="i"),
        _fill_in,
        {
            "Keep the pixels that are known.": lambda v, missing, *rest: _fill_in(v, True, *rest),
            "The mask is the wrong way round.": lambda v, mask, *rest: _fill_in(v, ~mask, *rest),
            "The sigmoid is missing.": lambda v, mask, h, W1, b: np.where(mask, W1 @ h + b, v),
            "The biases are missing.": lambda v, mask, h, W1, b: _fill_in(v, mask, h, W1, 0 * b),
        },
    ),
}
