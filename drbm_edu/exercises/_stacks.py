"""The exercises of lessons 06 to 10."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline

from .. import DBN, DRBM, RBM, inference
from .._layer import flip
from ._checker import Case, Exercise, Function, Wrong, random_arrays

N_DRAWS = 40_000


def _gibbs_case(rng: np.random.Generator, size: int) -> Case:
    case = random_arrays(v="bi", W="ih", b="i", c="h")(rng, size)
    return case | {"W": 2 * case["W"]}


def _gibbs_averages(step: Function, case: Case) -> np.ndarray:
    v, *parameters = case.values()
    after = np.asarray(step(np.tile(v, (N_DRAWS, 1)), *parameters, np.random.default_rng(0)))
    if after.shape != (N_DRAWS, len(v)):
        raise Wrong(f"V has shape {(N_DRAWS, len(v))}, but the result has {after.shape}.")
    if not np.isin(after, (0, 1)).all():
        raise Wrong("The result holds probabilities. Sample them: rng.random(p.shape) < p.")
    return after.mean(axis=0)


def _dropout_averages(drop: Function, case: Case) -> np.ndarray:
    X = np.tile([0.2, 0.8], (N_DRAWS, 1))
    dropped = np.asarray(drop(X, case["share"], np.random.default_rng(0)))
    return np.array([np.mean(dropped == 0), np.mean(~dropped.any(axis=1)), *dropped.mean(axis=0)])


def _stack_case(rng: np.random.Generator, size: int) -> Case:
    def train(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A quick stand-in for CD, whose result depends on the data that it is given."""
        return np.outer(data.mean(axis=0), [1.0, -2.0]), np.array([0.5, -0.5])

    return random_arrays(X="pri")(rng, size) | {"train": train}


def _stack(X: Any, train: Function, activation: Function = expit) -> tuple[Any, ...]:
    W1, c1 = train(X)
    return W1, c1, *train(activation(X @ W1 + c1))


def _judge_hard_case(make: Function, _: Case) -> None:
    p, W, b = make()
    if np.size(p) < 5 or np.min(p) < 0.1 or np.max(p) > 0.9:
        raise Wrong("Use at least five inputs, each with a probability from 0.1 to 0.9.")
    exact, closed = inference.exact(p, W, b), inference.gaussian(p, W, b)
    if (gap := np.abs(exact - closed).max()) <= 0.1:
        raise Wrong(
            f"The closed form is off by only {gap:.3f} there. It assumes that S is bell-shaped: "
            "make S lumpy, and move the bias so that the lumps do not balance round 0."
        )


def _judge_project(make: Function, _: Case) -> None:
    model = make()
    if not isinstance(model, Pipeline) or not isinstance(model[-1], DRBM | DBN):
        raise Wrong("Return a pipeline that ends in a DRBM or a DBN: make_pipeline(scaler, model).")
    X, y = load_wine(return_X_y=True)
    if (score := cross_val_score(model, X, y, error_score="raise").mean()) < 0.95:
        raise Wrong(f"It scores {score:.1%}. Are the inputs scaled, and does it train long enough?")


EXERCISES = {
    "gibbs_step": Exercise(
        _gibbs_case,
        lambda V, W, b, c, rng: RBM.from_parameters(W, b, c).gibbs(V, 1, rng),
        {
            "Sample h too, before you go back down.": lambda V, W, b, c, rng: flip(
                expit(expit(V @ W + c) @ W.T + b), rng
            ),
            "Rounding is not sampling: use rng.random(p.shape) < p.": lambda V, W, b, c, rng: (
                (V @ W + c > 0) @ W.T + b > 0
            ),
        },
        _gibbs_averages,
        "over many copies of v, the share of ones in each unit was",
        fallback="Add the biases, and draw a fresh random number for every unit of every row.",
        tolerance=0.02,
    ),
    "cd_update": Exercise(
        lambda rng, size: (
            random_arrays(v="bi", h="ph", v_new="bi", h_new="ph")(rng, size) | {"rate": 0.1}
        ),
        lambda v, h, v2, h2, a: a * (np.outer(v, h) - np.outer(v2, h2)),
        {
            "That is Eq. 6 as printed. With a plus, no weight could ever fall.": (
                lambda v, h, v2, h2, a: a * (np.outer(v, h) + np.outer(v2, h2))
            ),
            "The data should push up, and the dream down.": (
                lambda v, h, v2, h2, a: a * (np.outer(v2, h2) - np.outer(v, h))
            ),
            "Multiply by the rate.": lambda v, h, v2, h2, a: np.outer(v, h) - np.outer(v2, h2),
        },
    ),
    "stack_two": Exercise(
        _stack_case,
        _stack,
        {
            "The second RBM should learn the first one's hidden units, not X.": (
                lambda X, train: (*train(X), *train(X))
            ),
            "Pass probabilities up: the sigmoid is missing.": (
                lambda X, train: _stack(X, train, lambda alpha: alpha)
            ),
        },
        parts=("W1", "c1", "W2", "c2"),
        fallback="The second RBM's data is sigmoid(X @ W1 + c1), without sampling or rounding.",
    ),
    "pass_down": Exercise(
        random_arrays(top="bc", W1="ih", b1="i", W2="hc", b2="h"),
        lambda top, W1, b1, W2, b2: expit(W1 @ expit(W2 @ top + b2) + b1),
        {
            "Each layer needs its own sigmoid.": (
                lambda top, W1, b1, W2, b2: expit(W1 @ (W2 @ top + b2) + b1)
            ),
            "The biases are missing.": lambda top, W1, b1, W2, b2: expit(W1 @ expit(W2 @ top)),
        },
    ),
    "input_moments": Exercise(
        lambda rng, size: random_arrays(p="pi", w="i")(rng, size) | {"b": round(rng.normal(), 1)},
        lambda p, w, b: (p @ w + b, p * (1 - p) @ w**2),
        {
            "Scaling by w multiplies a variance by w².": (
                lambda p, w, b: (p @ w + b, p * (1 - p) @ w)
            ),
            "A bit's variance is p(1 − p), not p.": lambda p, w, b: (p @ w + b, p @ w**2),
            "Adding a constant does not change a variance.": (
                lambda p, w, b: (p @ w + b, p * (1 - p) @ w**2 + b)
            ),
            "Return the variance ρ², not ρ.": (
                lambda p, w, b: (p @ w + b, np.sqrt(p * (1 - p) @ w**2))
            ),
            "The mean includes the bias.": lambda p, w, b: (p @ w, p * (1 - p) @ w**2),
        },
        parts=("mean", "variance"),
    ),
    "hard_case": Exercise(lambda rng, size: {}, None, observe=_judge_hard_case, n_cases=1),
    "middle_update": Exercise(
        random_arrays(v="bi", top="pc", W1="ih", W2="hc", c1="h"),
        lambda v, top, W1, W2, c1: expit(v @ W1 + W2 @ top + c1),
        {
            "That is a DBN's upward pass. Add what the top layer says.": (
                lambda v, top, W1, W2, c1: expit(v @ W1 + c1)
            ),
            "The sigmoid is missing.": lambda v, top, W1, W2, c1: v @ W1 + W2 @ top + c1,
        },
    ),
    "fill_in": Exercise(
        lambda rng, size: (
            (case := random_arrays(v="pi", missing="bi", middle="ph", W1="ih", b="i")(rng, size))
            | {"missing": case["missing"] == 1}
        ),
        lambda v, missing, middle, W1, b: np.where(missing, expit(W1 @ middle + b), v),
        {
            "Keep the pixels that are known.": lambda v, m, h, W1, b: expit(W1 @ h + b),
            "The mask is the wrong way round.": (
                lambda v, m, h, W1, b: np.where(m, v, expit(W1 @ h + b))
            ),
        },
    ),
    "drop_inputs": Exercise(
        lambda rng, size: {"share": round(rng.uniform(0.1, 0.4), 1)},
        lambda X, share, rng: X * (rng.random(X.shape) >= share) / (1 - share),
        {
            "Scale the survivors up, so that the mean is unchanged.": (
                lambda X, share, rng: X * (rng.random(X.shape) >= share)
            ),
            "`share` is the share to drop, not the share to keep.": (
                lambda X, share, rng: X * (rng.random(X.shape) < share) / (1 - share)
            ),
            "Divide by the share that is kept, 1 − share.": (
                lambda X, share, rng: X * (rng.random(X.shape) >= share) / share
            ),
            "Drop each entry by itself, not whole rows.": (
                lambda X, share, rng: X * (rng.random((len(X), 1)) >= share) / (1 - share)
            ),
        },
        _dropout_averages,
        "and many rows [0.2, 0.8], the shares of zeros and of blank rows, and the two means, were",
        tolerance=0.015,
    ),
    "wine_model": Exercise(lambda rng, size: {}, None, observe=_judge_project, n_cases=1),
}  # fmt: skip
