"""Ways to pass probabilities up through a layer of binary units (paper B, section IV).

Input i is on with probability p_i, and unit j receives S_j = Σ_i W_ij ξ_i + b_j. Four functions
estimate E[σ(S)], and `propagate` takes the Gaussian one to any unit. Shapes: p (rows, in),
W (in, out), b (out,); result (rows, out). They check their arguments for `formulas.stack`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import units
from ._checks import Seed, as_parameters, check_count, check_probabilities, generator
from .exact import configurations
from .formulas import flip, sigmoid, stack
from .units.base import has_cap
from .units.verification import verified

NAMES = ("conventional", "gaussian")
_CHUNK = 2**20


def conventional(p: ArrayLike, W: ArrayLike, b: ArrayLike) -> np.ndarray:
    """B.9: average first, then apply the sigmoid."""
    return stack.conventional(*_checked(p, W, b))


def mean_and_variance(p: ArrayLike, W: ArrayLike, b: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """μ and ρ² of S (B.13 and B.14)."""
    return stack.moments(*_checked(p, W, b))


def gaussian(p: ArrayLike, W: ArrayLike, b: ArrayLike) -> np.ndarray:
    """B.11 to B.14: treat S as Gaussian, which gives σ(μ / √(1 + πρ²/8))."""
    return stack.gaussian(*_checked(p, W, b))


def propagate(
    mean: ArrayLike, variance: ArrayLike, W: ArrayLike, b: ArrayLike, unit: units.Unit | str
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each unit of a layer, from those of its independent inputs.

    With S taken as Gaussian, they are E[A′(S)] and E[A″(S)] + Var[A′(S)].
    """
    mean, variance, W, b = as_parameters(
        mean=(mean, "rows inputs"),
        variance=(variance, "rows inputs"),
        W=(W, "inputs outputs"),
        b=(b, "outputs"),
    )
    if variance.min() < -1e-6:
        raise ValueError(f"variance holds {variance.min():g}, but no variance is negative.")
    outputs = stack.propagate(mean, np.maximum(variance, 0), W, b, unit_for_a_stack(unit))
    if not all(np.isfinite(moment).all() for moment in outputs):
        raise ValueError(f"The moments of {unit} overflow here. Use smaller weights or inputs.")
    return outputs


def unit_for_a_stack(unit: units.Unit | str, samples: bool = False) -> units.Unit:
    """The unit, if its sum converges for every input that a stack can send it."""
    unit = units.get(unit)
    if has_cap(unit):
        raise ValueError(
            f"The sum over the states of {unit} diverges for some α, and both a Gaussian input and "
            "an RBM's dreams can reach any α, so it would have no mean and no Z. Use a unit that "
            "is defined for every α, such as TruncatedGaussian, which is a smooth ReLU."
        )
    return verified(unit, samples)


def exact(p: ArrayLike, W: ArrayLike, b: ArrayLike) -> np.ndarray:
    """B.10, summed over every state of the inputs. It refuses more than 20 inputs."""
    p, W, b = _checked(p, W, b)
    states = configurations(len(W))
    total = np.zeros((len(p), len(b)))
    for block in np.array_split(states, 1 + len(states) * len(b) // _CHUNK):
        outputs = sigmoid(block @ W + b)
        for row, on in enumerate(p):
            total[row] += np.where(block == 1, on, 1 - on).prod(axis=1) @ outputs
    return total.astype(p.dtype)


def sampled(
    p: ArrayLike, W: ArrayLike, b: ArrayLike, n_samples: int = 1000, random_state: Seed = None
) -> np.ndarray:
    """B.10, averaged over `n_samples` random states of the inputs."""
    p, W, b = _checked(p, W, b)
    return sampled_stack(p, [W], [b], n_samples, random_state)[0]


def sampled_stack(
    p: ArrayLike,
    weights: Sequence[ArrayLike],
    biases: Sequence[ArrayLike],
    n_samples: int = 1000,
    random_state: Seed = None,
    unit: units.Unit | str = "bernoulli",
) -> list[np.ndarray]:
    """The mean of every layer, when each sample travels through the whole stack.

    Unlike `sampled` applied layer by layer, this keeps the correlations between units. The inputs
    are bits, and every layer is of this `unit`.
    """
    check_count("n_samples", n_samples)
    if len(weights) != len(biases) or not len(weights):
        raise ValueError("Give one bias vector for each weight matrix, and at least one of each.")
    rng = generator(random_state)
    unit = unit_for_a_stack(unit)
    p, *arrays = as_parameters(
        p=(p, "rows layer0"),
        **{f"weights[{i}]": (W, f"layer{i} layer{i + 1}") for i, W in enumerate(weights)},
        **{f"biases[{i}]": (b, f"layer{i + 1}") for i, b in enumerate(biases)},
    )
    check_probabilities("p", p)
    layers = list(zip(arrays[: len(weights)], arrays[len(weights) :], strict=True))
    totals = [np.zeros((len(p), len(b))) for _, b in layers]
    at_once = max(1, _CHUNK // (len(p) * max(max(W.shape) for W, _ in layers)))
    for done in range(0, n_samples, at_once):
        states = flip(np.tile(p, (min(at_once, n_samples - done), 1)), rng)
        for (W, b), total in zip(layers, totals, strict=True):
            alpha = states @ W + b
            total += unit.mean(alpha).reshape(-1, *total.shape).sum(axis=0, dtype=np.float64)
            if total is not totals[-1]:
                states = unit.sample(alpha, rng)
    return [(total / n_samples).astype(p.dtype) for total in totals]


def _checked(p: ArrayLike, W: ArrayLike, b: ArrayLike) -> list[np.ndarray]:
    arrays = as_parameters(p=(p, "rows inputs"), W=(W, "inputs outputs"), b=(b, "outputs"))
    check_probabilities("p", arrays[0])
    return arrays
