"""The check that a unit's two formulas agree."""

import numpy as np

from . import built_in
from .base import Unit


def verified(unit: Unit, samples: bool) -> Unit:
    """The unit, once it is known to be fit for training. Ours are verified by the tests."""
    if type(unit).__module__ != built_in.__name__:
        verify(unit)
    if samples:
        unit.sample(unit.start, 0)
    return unit


def verify(unit: Unit) -> None:
    """Raise ValueError unless the unit's mean is the slope of its log-partition."""
    if not isinstance(unit, Unit):
        raise ValueError(f"verify takes a unit, such as units.Bipolar(), not {unit!r}.")
    # Two axes, as in training, and no round numbers, where a slip might happen to be right.
    alpha = unit.cap(unit.start + np.outer([-1, 1], [0.07, 0.37, 0.93, 2.3, 4.1]))
    name = type(unit).__name__
    step = 1e-5
    above, below = unit.log_partition(alpha + step), unit.log_partition(alpha - step)
    mean = unit.mean(alpha)
    if not np.shape(above) == np.shape(mean) == alpha.shape:
        raise ValueError(
            f"{name} must give one number for each α, but for the shape {alpha.shape} its "
            f"log_partition gave {np.shape(above)} and its mean gave {np.shape(mean)}."
        )
    for at, slope, claimed in np.nditer([alpha, (above - below) / (2 * step), mean]):
        if not (np.isfinite(slope) and np.isfinite(claimed)):
            raise ValueError(
                f"{name} is not finite at α = {at:g}. If its sum diverges there, set its domain, "
                "as in domain = (-np.inf, 0). If a formula overflows, rewrite it."
            )
        if not np.isclose(claimed, slope, rtol=1e-3, atol=1e-4):
            raise ValueError(
                f"The mean of {name} is not the slope of its log_partition: at α = {at:g} the "
                f"mean is {claimed:.6g} and the slope is {slope:.6g}. Differentiate A(α) again."
            )
