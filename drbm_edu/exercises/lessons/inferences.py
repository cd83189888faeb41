"""The exercises of lessons 08 and 09."""

from typing import Any

import numpy as np
import sympy as sp
from scipy.special import expit

from ...formulas.stack import conventional, gaussian, moments, shrinkage
from ..cases import alpha_symbol, between, random_arrays
from ..checker import Exercise, Function
from ..paper import PaperExercise

alpha, m, mu = sp.symbols("alpha m mu", real=True)
kappa, rho = sp.symbols("kappa rho", positive=True)
on, off = (1 + m) / 2, (1 - m) / 2


def _bipolar_moments(scale: int = 4, power: int = 2) -> Function:
    return lambda p, w, c: ((2 * p - 1) @ w + c, scale * p * (1 - p) @ w**power)


def _average_tanh(kappa_squared: sp.Expr) -> sp.Expr:
    return sp.tanh(mu / sp.sqrt(1 + kappa_squared * rho**2))


def _layer_with(shrink: Function) -> Function:
    return lambda p, W, c: expit((p @ W + c) * shrink(moments(p, W, c)[1]))


def _mask(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.integers(2, size=size) == 1


def _fill_in(v: Any, missing: Any, middle: Any, W1: Any, b: Any) -> Any:
    return np.where(missing, expit(W1 @ middle + b), v)


EXERCISES = {
    "bipolar_moments": Exercise(
        random_arrays(p="pi", w="i", c=between(0.5, 2)),
        _bipolar_moments(),
        {
            "Those are B.13 and B.14. Here an input that is off is −1.": moments,
            "−1 and +1 lie further apart than 0 and 1, and vary more.": _bipolar_moments(scale=1),
            "Scaling by w multiplies a variance by w².": _bipolar_moments(power=1),
        },
        parts=("mean", "variance"),
    ),
    "average_tanh": PaperExercise(
        (mu, rho),
        _average_tanh(kappa**2),
        _average_tanh(sp.pi / 2),
        given=sp.Eq(kappa, sp.sqrt(2 * sp.pi) / 2),
        goal="Match the slopes at 0, and put in the κ that you find.",
        mistakes={
            "π/8 suits the sigmoid. Match the slopes again.": _average_tanh(sp.pi / 8),
            "The 2 in 2Φ(κS) − 1 doubles its slope.": _average_tanh(2 * sp.pi),
        },
    ),
    "gaussian_layer": Exercise(
        random_arrays(p="pri", W="ih", c="h"),
        gaussian,
        {
            "That is the conventional inference. It makes no use of ρ².": conventional,
            "The square root is missing.": _layer_with(lambda rho2: shrinkage(rho2) ** 2),
            "B.14 is ρ² already. Do not square it.": _layer_with(lambda rho2: shrinkage(rho2**2)),
        },
    ),
    "bipolar_slope": PaperExercise(
        (alpha, m),
        sp.Derivative(alpha * m - on * sp.log(on) - off * sp.log(off), m),
        alpha - sp.log(on / off) / 2,
        given=[m > -1, m < 1],
        goal="Work the derivative out by hand.",
        mistakes={
            "The chain rule needs the slope of each probability in m.": alpha - sp.log(on / off),
            "The entropy has a minus sign in front of each term.": alpha + sp.log(on / off) / 2,
        },
    ),
    "bipolar_mean_field": Exercise(
        alpha_symbol,
        sp.tanh,
        {
            "That is the answer for a unit of 0 or 1.": lambda a: (1 + sp.tanh(a / 2)) / 2,
            "That is the probability of +1. Return the mean m.": lambda a: (1 + sp.tanh(a)) / 2,
            "The states are 2 apart, so the log-odds of +1 are 2α.": lambda a: sp.tanh(a / 2),
        },
        n_cases=1,
    ),
    "fill_in": Exercise(
        random_arrays(v="pi", missing=_mask, middle="ph", W1="ih", b="i"),
        _fill_in,
        {
            "Keep the pixels that are known.": lambda v, missing, *rest: _fill_in(v, True, *rest),
            "The mask is the wrong way round.": lambda v, mask, *rest: _fill_in(v, ~mask, *rest),
            "The sigmoid is missing.": lambda v, mask, h, W1, b: np.where(mask, W1 @ h + b, v),
        },
    ),
}
