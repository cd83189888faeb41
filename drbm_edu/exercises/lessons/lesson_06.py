"""The exercises of lesson 06."""

from typing import Any

import numpy as np
from scipy.special import expit

from ...formulas import rbm
from ...formulas.binary import flip
from ..cases import Array, Case, random_arrays
from ..checker import Exercise, RandomExercise
from ..equal import numbers
from ..paper import PaperExercise
from ..verdict import Function, Wrong

# Few enough for a function that loops over the rows in Python.
N_DRAWS = 3000
N_CALLS = 10


def _gibbs_case(rng: np.random.Generator, size: int) -> Case:
    """Strong weights, with biases that leave every unit in doubt: there each slip shows most."""
    W = (rng.choice([-1, 1], (3, 1)) * rng.uniform(1, 4, (3, 4)) * [1, 1, 1, -1]).round(1)
    v = rng.permutation([0.0, 1.0, float(rng.integers(2))])
    c = (rng.choice([-1, 1], 4) * rng.uniform(0.3, 1.2, 4) - v @ W).round(1)
    b = (rng.uniform(-1, 1, 3) - W @ expit(v @ W + c)).round(1)
    return {"v": v, "W": W, "b": b, "c": c, "rng": rng.spawn(1)[0]}


def _next_patterns(step: Function, case: Case) -> np.ndarray:
    """Which pattern each chain moves to. Unit by unit, dependence between units would not show."""
    v, W, b, c, rng = case.values()
    # Chains that start elsewhere stand among them, and must make no difference.
    V = np.tile([1 - v, v, v, v], (N_DRAWS // 3 // N_CALLS, 1))
    results: list[Any] = [numbers(step(V, W, b, c, own)) for own in rng.spawn(N_CALLS)]
    if any(np.shape(result) != V.shape for result in results):
        raise Wrong(f"Return one array of numbers in the shape of V, which was {V.shape}.")
    after = np.array(results)
    if not np.isin(after, (0, 1)).all():
        if ((after >= 0) & (after <= 1)).all():
            raise Wrong("The result holds probabilities. Sample them: rng.random(p.shape) < p.")
        raise Wrong(f"Return zeros and ones. Yours run from {after.min():g} to {after.max():g}.")
    patterns = (after[:, (v == V).all(axis=1)] @ [4, 2, 1])[..., None] == np.arange(8)
    # Where each chain draws for itself, two calls differ in a share by 0.04 or so at most.
    if np.ptp(patterns.mean(axis=1), axis=0).max() > 0.3:
        raise Wrong(
            "Your chains move together, as they do when one random number serves a whole layer. "
            "Draw one for each unit of each chain: rng.random(p.shape)."
        )
    if (patterns == patterns[0]).all() and not (patterns == patterns[0, 0]).all():
        raise Wrong("Each call draws the same numbers. Use the rng that is given, and no seed.")
    return patterns.reshape(-1, 8)


def _gibbs(down: Function, up: Function | None = None) -> Function:
    """A step in which `down` turns probabilities into states, as it does going `up` by default."""
    return lambda V, W, b, c, rng: down(expit((up or down)(expit(V @ W + c), rng) @ W.T + b), rng)


def _cd_over(divisor: Function) -> Function:
    """Right slopes for the biases, but for W both sums are divided by `divisor(v)`."""
    return lambda v, h, v2, h2: (
        (v.T @ h - v2.T @ h2) / divisor(v),
        *rbm.cd_gradient(v, h, v2, h2)[1:],
    )


def _cd_sums(v: Array, h: Array, v2: Array, h2: Array) -> tuple[Array, ...]:
    return v.T @ h - v2.T @ h2, v.sum(axis=0) - v2.sum(axis=0), h.sum(axis=0) - h2.sum(axis=0)


def _cd_of_means(*phases: Array) -> rbm.Slopes:
    return rbm.cd_gradient(*(rows.mean(axis=0, keepdims=True) for rows in phases))


def _cd_plus(v: Array, h: Array, v2: Array, h2: Array) -> tuple[Array, ...]:
    grad_W = v.T @ h / len(v) + v2.T @ h2 / len(v2)
    return grad_W, v.mean(axis=0) + v2.mean(axis=0), h.mean(axis=0) + h2.mean(axis=0)


def _cd_plus_for_W(v: Array, h: Array, v2: Array, h2: Array) -> tuple[Array, ...]:
    return _cd_plus(v, h, v2, h2)[0], *rbm.cd_gradient(v, h, v2, h2)[1:]


EXERCISES = {
    "hidden_bias_slope": PaperExercise(
        "w c",
        "∂/∂c (log(1 + e^(c + w)) − log Z)",
        "σ(c + w) − (e^c + e^(c + w)) / Z",
        shorthands="Z = 2 + e^c + e^(c + w)",
        goal="Work it out.",
        mistakes={
            "That is the slope of −F alone. Z depends on c too.": "σ(c + w)",
            "That is the slope in w. c is in both rows of the table.": "σ(c + w) − e^(c + w) / Z",
            "The sign is reversed: it is data minus dreams.": "(e^c + e^(c + w)) / Z − σ(c + w)",
        },
    ),
    "gibbs_step": RandomExercise(
        _gibbs_case,
        rbm.gibbs_step,
        {
            "Sample h too, before you go back down.": _gibbs(flip, up=lambda p, rng: p),
            "To round is not to sample. Use rng.random(p.shape) < p.": _gibbs(lambda p, _: p > 0.5),
            "The comparison is the wrong way round.": _gibbs(lambda p, rng: flip(1 - p, rng)),
            "A layer's units share one random number.": _gibbs(
                lambda p, rng: rng.random((len(p), 1)) < p
            ),
        },
        _next_patterns,
        "the shares of many chains that went from v to 000, 001, 010, ..., 111 were",
        n_cases=6,
    ),
    "cd_gradient": Exercise(
        random_arrays(v="bri", h="prh", v_dream="bci", h_dream="pch"),
        rbm.cd_gradient,
        {
            "Subtract the dreams from the data.": lambda *a: rbm.cd_gradient(*a[2:], *a[:2]),
            "Those are sums. Take means, so that the number of rows makes no difference.": _cd_sums,
            "Paper B misprints a plus here. The dreams are subtracted from the data.": _cd_plus,
            "Paper B misprints a plus for W. Subtract the dreams there too.": _cd_plus_for_W,
            "Divide each sum by its number of rows.": _cd_over(lambda v: 1),
            "Divide the dreams' sum by their own number.": _cd_over(len),
            "Multiply v by h in each row, and only then take the mean.": _cd_of_means,
        },
        parts=("grad_W", "grad_b", "grad_c"),
    ),
}
