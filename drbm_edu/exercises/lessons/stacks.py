"""The exercises of lessons 06, 07 and 10."""

import warnings
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import expit
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline

from ... import DBN, DRBM
from ...formulas import rbm
from ...formulas.binary import flip
from ...symbolic import sigmoid
from ..cases import Case, random_arrays
from ..checker import Exercise, Function, RandomExercise, Wrong
from ..equal import numbers
from ..paper import PaperExercise

# Few enough for a function that loops over the rows in Python.
N_DRAWS, N_CALLS = 3000, 10

w, c, x, w1, w2, w3 = sp.symbols("w c x w1 w2 w3", real=True)
# Lesson 06: one pixel and one hidden unit.
Z = 2 + sp.exp(c) + sp.exp(c + w)
data, dreams = 1 / (1 + sp.exp(-c - w)), (sp.exp(c) + sp.exp(c + w)) / Z
# Lesson 07: a chain of three units, and the factors that δ meets on its way down.
q1: Any = sigmoid(x * w1)
q2: Any = sigmoid(q1 * w2)
P: Any = sigmoid(q2 * w3)
way_down = w3 * q2 * (1 - q2) * w2 * q1 * (1 - q1)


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
    after = np.array([_sampled(step(V, W, b, c, own), "V", V) for own in rng.spawn(N_CALLS)])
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


def _sampled(result: Any, name: str, given: np.ndarray) -> np.ndarray:
    values = numbers(result)
    if values is None or values.shape != given.shape:
        raise Wrong(f"Return one array of numbers in the shape of {name}, which was {given.shape}.")
    return values


def _gibbs(down: Function, up: Function | None = None) -> Function:
    """A step in which `down` turns probabilities into states, as it does going `up` by default."""
    return lambda V, W, b, c, rng: down(expit((up or down)(expit(V @ W + c), rng) @ W.T + b), rng)


def _cd_over(divisor: Function) -> Function:
    """Right slopes for the biases, but for W both sums are divided by `divisor(v)`."""
    return lambda v, h, v2, h2: (
        (v.T @ h - v2.T @ h2) / divisor(v),
        *rbm.cd_gradient(v, h, v2, h2)[1:],
    )


def _dropout_factors(drop: Function, case: Case) -> np.ndarray:
    X = np.tile([0.2, 0.8], (N_DRAWS, 1)) * np.linspace(0.5, 1, N_DRAWS)[:, None]
    factors = _sampled(drop(X, *case.values()), "X", X) / X
    survivors, dropped = factors[factors != 0], factors == 0
    if not np.isfinite(survivors).all() or (survivors.size and np.ptp(survivors) > 1e-4):
        raise Wrong("Each entry should become 0, or be multiplied by one common factor.")
    return np.column_stack([dropped, dropped.all(axis=1), factors.mean(axis=1)])


def _drop(X: Any, share: float, rng: Any, kept: Function = lambda share: 1 - share) -> Any:
    return X * (rng.random(X.shape) >= share) / kept(share)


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


def _judge_project(make: Function, _: Case) -> None:
    model = make()
    if not isinstance(model, Pipeline) or not isinstance(model[-1], DRBM | DBN):
        raise Wrong("Return a pipeline that ends in a DRBM or a DBN: make_pipeline(scaler, model).")
    if hasattr(model[-1], "classes_"):
        raise Wrong("Return the pipeline unfitted. The check fits it on each fold's training rows.")
    # One pipeline must always earn one verdict.
    settings = model.get_params().items()
    seeds = {key: 0 for key, value in settings if key.endswith("random_state") and value is None}
    X, y = load_wine(return_X_y=True)
    try:
        # A warning for each fold would bury the verdict, which says the same.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            seeded = clone(model).set_params(**seeds)
            score = cross_val_score(seeded, X, y, error_score="raise").mean()
    except Exception as error:
        raise Wrong(f"On the wines, your pipeline raised {type(error).__name__}: {error}") from None
    if score < 0.95:
        advice = " Nothing in it scales the inputs." if len(model) == 1 else ""
        raise Wrong(f"It scores {score:.1%}, and needs 95%.{advice}")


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
    "drop_inputs": RandomExercise(
        lambda rng, size: {"share": [0.2, 0.4, 0.7, 0.1][size - 2], "rng": rng.spawn(1)[0]},
        _drop,
        {
            "Scale the survivors up, to keep the mean.": partial(_drop, kept=lambda share: 1),
            "Divide by 1 − share, the share kept.": partial(_drop, kept=lambda share: share),
            "`share` is the share to drop, not the share to keep.": (
                lambda X, share, rng: X * (rng.random(X.shape) < share) / (1 - share)
            ),
        },
        _dropout_factors,
        "and many rows of two inputs, the share of zeros in each column, the share of blank rows,\n"
        "and the mean of result / X were",
        n_cases=4,
    ),
    "wine_model": Exercise(lambda rng, size: {}, None, observe=_judge_project, n_cases=1),
}
