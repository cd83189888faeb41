"""The exercises of lesson 08."""

from scipy.special import expit

from ...formulas.stack import conventional, gaussian, moments, shrinkage
from ..cases import Array, between, random_arrays
from ..checker import Exercise
from ..paper import PaperExercise
from ..verdict import Function


def _bipolar_moments(scale: int = 4, power: int = 2) -> Function:
    return lambda p, w, c: ((2 * p - 1) @ w + c, scale * p * (1 - p) @ w**power)


def _mean_and_spread(p: Array, w: Array, c: float) -> tuple[float, float]:
    mean, variance = _bipolar_moments()(p, w, c)
    return mean, variance**0.5


def _layer_with(shrink: Function) -> Function:
    return lambda p, W, c: expit((p @ W + c) * shrink(moments(p, W, c)[1]))


EXERCISES = {
    "bipolar_moments": Exercise(
        random_arrays(p="pi", w="i", c=between(0.5, 2)),
        _bipolar_moments(),
        {
            "Those are B.13 and B.14. Here an input that is off is −1.": moments,
            "−1 and +1 lie further apart than 0 and 1, and vary more.": _bipolar_moments(scale=1),
            "Scaling by w multiplies a variance by w².": _bipolar_moments(power=1),
            "That is ρ. The variance is ρ², so take no root.": _mean_and_spread,
        },
        parts=("mean", "variance"),
    ),
    "average_tanh": PaperExercise(
        "μ ρ",
        "tanh(μ / √(1 + κ²ρ²))",
        "tanh(μ / √(1 + πρ²/2))",
        given=["κ = √(2π) / 2", "ρ > 0"],
        goal="Match the slopes at 0, and put in the κ that you find.",
        mistakes={
            "π/8 suits the sigmoid. Match the slopes again.": "tanh(μ / √(1 + πρ²/8))",
            "The 2 in 2Φ(κS) − 1 doubles its slope.": "tanh(μ / √(1 + 2πρ²))",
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
}
