"""The exercises of lesson 18."""

import numpy as np
from scipy.special import expit, logsumexp

from ..cases import Array, Case
from ..checker import Exercise
from ..paper import PaperExercise, without


def _lattices(rng: np.random.Generator, size: int) -> Case:
    grids = rng.choice([-1.0, 1.0], (size - 1, size + 1, size + 1), p=[0.3, 0.7])
    return {"grids": grids, "T": round(rng.uniform(1.5, 4), 1)}


def _neighbours(grids: Array, axes: tuple[int, int] = (1, 2)) -> Array:
    return np.sum([np.roll(grids, by, axis) for by in (1, -1) for axis in axes], axis=0)


def _capped(rise: Array, T: float) -> Array:
    return np.minimum(1, np.exp(-rise / T))


def _rise(grids: Array) -> Array:
    return 2 * grids * _neighbours(grids)


def _log_weights(rng: np.random.Generator, size: int) -> Case:
    """The longest lists are as far from 0 as those of a large RBM, where exp is of no use."""
    offset = rng.choice([-900, 900]) if size == 5 else 0
    return {"log_weights": (offset + rng.uniform(-3, 3, size)).round(1)}


def _log_mean_exp(log_weights: Array) -> float:
    return float(logsumexp(log_weights) - np.log(len(log_weights)))


EXERCISES = {
    "flip_ratio": PaperExercise(
        "v n R T Z",
        "(e^(−(v n + R)/T) / Z) / (e^(−(−v n + R)/T) / Z)",
        "e^(−2 v n / T)",
        goal="Cancel all that the two lattices share.",
        finished=without("R Z"),
        mistakes={
            "That is before over after. Put the flipped lattice on top.": "e^(2 v n / T)",
            "The spin goes from v to −v, which is a change of 2v.": "e^(−v n / T)",
            "The energy is divided by T.": "e^(−2 v n)",
            "Give the ratio itself. The cap at 1 comes next.": "min(1, e^(−2 v n / T))",
        },
        given="T > 0",
    ),
    "flip_chances": Exercise(
        _lattices,
        lambda grids, T: _capped(_rise(grids), T),
        {
            "A chance is at most 1. Use np.minimum.": lambda g, T: np.exp(-_rise(g) / T),
            "The sign is reversed: a spin that agrees with its neighbours should seldom flip.": (
                lambda g, T: _capped(-_rise(g), T)
            ),
            "A flip changes the energy by 2vn, and not by vn.": lambda g, T: _capped(
                _rise(g) / 2, T
            ),
            "Divide the change of energy by T.": lambda g, T: _capped(_rise(g), 1),
            "Axis 0 counts the lattices. Roll along the axes 1 and 2.": lambda g, T: _capped(
                2 * g * _neighbours(g, (0, 1)), T
            ),
            "That is Gibbs sampling's chance, which is valid too. Metropolis's is min(1, ratio).": (
                lambda g, T: expit(-_rise(g) / T)
            ),
        },
    ),
    "swap_ratio": PaperExercise(
        "beta gamma E_1 E_2",
        "e^(−beta E_2) e^(−gamma E_1) / (e^(−beta E_1) e^(−gamma E_2))",
        "e^((beta − gamma)(E_1 − E_2))",
        goal="Write it as one exponential, of a difference times a difference.",
        finished=lambda result: result.is_Function and result.args[0].is_Mul,
        mistakes={
            "That is before over after. Put the swapped pair on top.": (
                "e^((gamma − beta)(E_1 − E_2))"
            ),
            "That is the first chain's factor alone. The second changes too.": (
                "e^(beta (E_1 − E_2))"
            ),
        },
    ),
    "jump_ratio": PaperExercise(
        "b q R Z",
        "(e^(R − b) / (Z (1 − q))) / (e^(R + b) / (Z q))",
        "e^(−2 b) q / (1 − q)",
        goal="Cancel all that the two modes share.",
        finished=without("R Z"),
        mistakes={
            "That is the jump from down to up. Put the offered mode on top.": "e^(2 b) (1 − q) / q",
            "That is Metropolis's ratio. Divide each probability by its chance of an offer.": (
                "e^(−2 b)"
            ),
            "Divide each probability by its chance of an offer, and do not multiply.": (
                "e^(−2 b) (1 − q) / q"
            ),
        },
    ),
    "log_mean_exp": Exercise(
        _log_weights,
        _log_mean_exp,
        {
            "That is the mean of the logs, which is lower than the log of the mean.": np.mean,
            "That is the log of the sum. Divide by the number of weights.": logsumexp,
            "exp overflows at 710. Take out the largest log-weight first, and add it back after.": (
                lambda log_weights: np.log(np.mean(np.exp(log_weights)))
            ),
            "Add the largest log-weight back at the end.": lambda log_weights: _log_mean_exp(
                log_weights - log_weights.max()
            ),
        },
    ),
}
