"""Lesson 08's exercise on back-propagation through the Gaussian inference."""

import numpy as np

from ..cases import random_arrays
from ..checker import Exercise
from ..verdict import Function


def _slope_in_p(variance_slope: Function = lambda p: 1 - 2 * p, power: int = 2) -> Function:
    def slope(by_mu: np.ndarray, by_rho2: np.ndarray, p: np.ndarray, W: np.ndarray) -> np.ndarray:
        return by_mu @ W.T + variance_slope(p) * (by_rho2 @ (W**power).T)

    return slope


EXERCISES = {
    "slope_in_p": Exercise(
        random_arrays(by_mu="rh", by_rho2="rh", p="pri", W="ih"),
        _slope_in_p(),
        {
            "That is the path through μ. Add the path through ρ².": _slope_in_p(np.zeros_like),
            "Use the slope of p(1 − p), not its value.": _slope_in_p(lambda p: p * (1 - p)),
            "The slope of p(1 − p) = p − p² is 1 − 2p.": _slope_in_p(lambda p: 1 - p),
            "Check the sign of the path through ρ².": _slope_in_p(lambda p: 2 * p - 1),
            "B.14 has the squares of the weights.": _slope_in_p(power=1),
        },
    ),
}
