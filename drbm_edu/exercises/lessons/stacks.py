"""The exercises of lessons 06 to 09, on stacks of RBMs."""

from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import expit

from ...formulas import rbm
from ...formulas.binary import flip
from ...formulas.stack import conventional, gaussian, moments, shrinkage
from ...symbolic import sigmoid
from ..cases import Case, alpha_symbol, between, random_arrays
from ..checker import Exercise, Function, RandomExercise, Wrong
from ..equal import numbers
from ..paper import PaperExercise

# Few enough for a function that loops over the rows in Python.
N_DRAWS, N_CALLS = 3000, 10

w, c, x, w1, w2, w3, mu, alpha, m = sp.symbols("w c x w1 w2 w3 mu alpha m", real=True)
kappa, rho = sp.symbols("kappa rho", positive=True)
# Lesson 06: one pixel and one hidden unit.
Z = 2 + sp.exp(c) + sp.exp(c + w)
data, dreams = 1 / (1 + sp.exp(-c - w)), (sp.exp(c) + sp.exp(c + w)) / Z
# Lesson 07: a chain of three units, and the factors that δ meets on its way down.
q1: Any = sigmoid(x * w1)
q2: Any = sigmoid(q1 * w2)
P: Any = sigmoid(q2 * w3)
way_down = w3 * q2 * (1 - q2) * w2 * q1 * (1 - q1)
# Lesson 09: the chances of +1 and −1, for a unit whose mean is m.
on, off = (1 + m) / 2, (1 - m) / 2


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


def _train(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A quick stand-in for CD. Its weights and its biases both depend on the data."""
    data = np.asarray(data, dtype=float)
    if data.ndim != 2:
        raise ValueError(f"train needs a table of rows, not the shape {data.shape}.")
    signs = np.resize([1.0, -2.0, 0.5], data.shape[1] + 1)
    return np.outer(data.mean(axis=0), signs), (data**2).mean() - signs / 2


def _stack(X: Any, train: Function, up: Function = lambda XW, c: expit(XW + c)) -> tuple[Any, ...]:
    W1, c1 = train(X)
    return W1, c1, *train(up(X @ W1, c1))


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
    "hidden_bias_slope": PaperExercise(
        (w, c),
        sp.Derivative(sp.log(1 + sp.exp(c + w)) - sp.log(Z), c),
        data - dreams,
        goal="Work it out.",
        mistakes={
            "That is the slope of −F alone. Z depends on c too.": data,
            "That is the slope in w. c is in both rows of the table.": data - sp.exp(c + w) / Z,
            "The sign is reversed: it is data minus dreams.": dreams - data,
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
            "Divide each sum by its number of rows.": _cd_over(lambda v: 1),
            "Divide the dreams' sum by their own number.": _cd_over(len),
        },
        parts=("grad_W", "grad_b", "grad_c"),
    ),
    "stack_two": Exercise(
        random_arrays(X="pri", train=lambda rng, size: _train),
        _stack,
        {
            "The second RBM learns the first one's hidden units.": lambda X, train: train(X) * 2,
            "Pass probabilities up: the sigmoid is missing.": partial(_stack, up=np.add),
            "The bias c1 is missing on the way up.": partial(_stack, up=lambda XW, c: expit(XW)),
        },
        parts=("W1", "c1", "W2", "c2"),
    ),
    "first_weight_slope": PaperExercise(
        (x, w1, w2, w3),
        sp.Derivative(sp.log(1 - P), w1),
        -P * way_down * x,
        goal="Work it out.",
        mistakes={
            "That is for class 1. With class 0, the top δ is 0 − P.": (1 - P) * way_down * x,
            "That is δ₁. Multiply it by the value below the weight.": -P * way_down,
            "Each step down multiplies by the slope of a sigmoid, q(1 − q).": -P * w3 * w2 * x,
        },
    ),
    "step_back": Exercise(
        random_arrays(delta="rh", W="ih", q="pri"),
        lambda delta, W, q: delta @ W.T * q * (1 - q),
        {
            "That is the slope in q. Multiply by q(1 − q).": lambda delta, W, q: delta @ W.T,
            "The sigmoid's slope is q(1 − q), not q.": lambda delta, W, q: delta @ W.T * q,
            "q is already a sigmoid's output.": lambda d, W, q: d @ W.T * expit(q) * expit(-q),
        },
    ),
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
