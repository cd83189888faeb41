"""The exercises of lesson 04."""

import numpy as np
from scipy.special import expit, softmax

from ... import units
from ..cases import Array, Case, any_class, random_arrays
from ..checker import Exercise
from ..paper import PaperExercise
from ..verdict import Function

UNITS = [units.Bipolar(), units.Bernoulli(), units.Binomial(3)]


def _gradients(delta: Function = np.subtract, slope: str = "mean") -> Function:
    """The gradients for U and d, from `delta(one_hot, P)` and the unit's method named `slope`."""

    def gradients(
        alpha: Array, d: Array, y: int, unit: units.Unit
    ) -> tuple[np.ndarray, np.ndarray]:
        surprise = delta(np.eye(len(d))[y], softmax(d + unit.log_partition(alpha).sum(axis=1)))
        return surprise[:, None] * getattr(unit, slope)(alpha), surprise

    return gradients


def _with_sigmoid(alpha: Array, d: Array, y: int, unit: units.Unit) -> tuple[Array, Array]:
    _, surprise = _gradients()(alpha, d, y, unit)
    return surprise[:, None] * expit(alpha), surprise


def _bipolar_predictions(convert: Function, case: Case) -> np.ndarray:
    """Many sets of parameters give one P(y|x), so only that is compared."""
    *bernoulli, x = case.values()
    W, U, c, d = (np.asarray(part, dtype=float) for part in convert(*bernoulli))
    return softmax(d + units.Bipolar().log_partition(x @ W + U + c).sum(axis=1))


def _scaled(scale: float, shift: float) -> Function:
    """Scale α, and move d by `shift` times the sums of the old U."""
    return lambda W, U, c, d: (scale * W, scale * U, scale * c, d + shift * U.sum(axis=1))


EXERCISES = {
    "slope_for_input": PaperExercise(
        "W α₀ α₁",
        "∂/∂x log(P₁)",
        "W(δ₀ σ(α₀) + δ₁ σ(α₁))",
        given=["α₀ = xW + U₀ + c", "α₁ = xW + U₁ + c"],
        shorthands=[
            "e₀ = e^α₀",
            "e₁ = e^α₁",
            "P₀ = (1 + e₀) / (2 + e₀ + e₁)",
            "P₁ = (1 + e₁) / (2 + e₀ + e₁)",
            "δ₀ = 0 − P₀",
            "δ₁ = 1 − P₁",
            "A(t) = log(1 + e^t)",
        ],
        goal="Work out each derivative by hand.",
        mistakes={
            "That is the slope for c. What is the slope of α with respect to x?": "∂/∂c log(P₁)",
            "x is in α₀ too, so add the term for class 0.": "W δ₁ σ(α₁)",
            "That is for the true class 0. Here it is 1.": "∂/∂x log(P₀)",
            "That is log P itself. Begin your lines with its slope.": "log(P₁)",
        },
    ),
    "class_gradients": Exercise(
        random_arrays(alpha="ch", d="c", y=any_class, unit=lambda rng, size: UNITS[size % 3]),
        _gradients(),
        {
            "Check the sign: we climb log P(y|x).": _gradients(lambda true, P: P - true),
            "y is a class number. Use np.eye(len(d))[y].": _gradients(lambda t, P: t.argmax() - P),
            "Multiply δ by the slope of A, and not by A itself.": _gradients(slope="log_partition"),
            "Only a Bernoulli unit's A′ is the sigmoid. Use unit.mean.": _with_sigmoid,
        },
        parts=("gradient for U", "gradient for d"),
    ),
    "to_bipolar": Exercise(
        random_arrays(W="ih", U="ch", c="h", d="c", x="pi"),
        _scaled(0.5, 0.5),
        {
            "The extra α depends on the class through U, so d must change too.": _scaled(0.5, 0),
            "Check the sign of the change to d.": _scaled(0.5, -0.5),
            "d must absorb the sums of the new, halved U.": _scaled(0.5, 1),
            "That turns a Bipolar model into a Bernoulli one. Go the other way.": _scaled(2, -1),
        },
        _bipolar_predictions,
        "the bipolar model that you returned has P(y|x) =",
    ),
}
