"""The exercises of lessons 10 to 16, which go further than the papers."""

import warnings
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import expit, logsumexp, softmax
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline

from ... import DBN, DRBM
from ...formulas import rbm
from ...symbolic import alpha, h
from ..cases import Case, alpha_symbol, between, random_arrays
from ..checker import Exercise, Function, Wrong
from ..paper import PaperExercise

# For each size of case: ordinary values first, then those at which a formula breaks.
UNIFORM_INPUTS = [[0.7, -1.3, 2.1], [0.0, 0.5], [1000.0, -1000.0], [1e-11, -0.02, 1e-4]]

w, u, lam, v2, w1, w2, c, low, high, p = sp.symbols("w u lam v2 w1 w2 c low high p", real=True)
# Lesson 10: the weights of one cell, of its row and of the whole table, and their logs' slopes.
CELL = 1 + sp.exp(w + u)
ROW = 1 + sp.exp(w) + CELL
Z = 3 + sp.exp(u) + ROW
DATA, GUESSES, DREAMS = (sp.log(total).diff(w) for total in (CELL, ROW, Z))
# Lesson 11: the factor of a Laplace unit.
_right_half = sp.Integral(sp.exp(-h) * sp.exp(h * alpha), (h, 0, sp.oo))
_left_half = sp.Integral(sp.exp(h) * sp.exp(h * alpha), (h, -sp.oo, 0))
# Lesson 12: the weights of A, B and a blank at position 0, each summed over position 1.
A0, B0, A1, B1 = sp.symbols("beta_0A beta_0B beta_1A beta_1B", real=True)
rows = [sum(sp.exp(first + second) for second in (A1, B1, 0)) for first in (A0, B0, 0)]
# Lesson 13: a hidden unit's input, without that of pixel 1.
rest = v2 * w2 + c
# Lesson 14: a unit with two states.
_mean_square = (1 - p) * low**2 + p * high**2
# Lesson 15: what the class adds to a cube, as each of two inputs is on or off.
BOTH, FIRST, SECOND, NEITHER = ((S + u) ** 3 - S**3 for S in (w1 + w2, w1, w2, 0))
# Lesson 16: a column of a confusion matrix.
M, r, m0, m1 = SYMBOLS = sp.symbols("M r m0 m1", positive=True)
FOUND, FALSE_ALARMS = r * (1 - m1), (1 - r) * m0


def _uniform_case(rng: np.random.Generator, size: int) -> Case:
    """Training hands a unit arrays of up to three axes."""
    return {"alpha": rng.choice(UNIFORM_INPUTS[size - 2], (2,) * min(size - 1, 3))}


def _uniform_mean(alpha: Any) -> np.ndarray:
    is_small = np.abs(alpha) < 0.01
    safe = np.where(is_small, 1, alpha)
    return np.where(is_small, np.divide(alpha, 3), 1 / np.tanh(safe) - 1 / safe)


def _letters_case(rng: np.random.Generator, size: int) -> Case:
    K, h = size + 1, rng.permutation([1.0, *rng.integers(2, size=size - 1)])
    W, b = rng.uniform(-2, 2, (size * K, size)).round(1), rng.uniform(-2, 2, size * K).round(1)
    return {"h": h, "W": W, "b": b, "K": K}


def _letters(h: Any, W: Any, b: Any, K: int, scale: Function = lambda x: softmax(x, 1)) -> Any:
    return scale((W @ h + b).reshape(-1, K))


def _mutation_case(rng: np.random.Generator, size: int) -> Case:
    _, W, b, K = _letters_case(rng, size).values()
    v, c = np.eye(K)[rng.integers(K, size=size)].ravel(), rng.uniform(-2, 2, size).round(1)
    position, letter = rng.integers([size, K]).tolist()
    return {"v": v, "position": position, "letter": letter, "W": W, "b": b, "c": c, "K": K}


def _mutation(v: Any, i: int, letter: int, W: Any, b: Any, c: Any, K: int, old: int = 0) -> float:
    """`old` is what the bit of the old letter at position `i` becomes."""
    mutant = v.reshape(-1, K).copy()
    mutant[i] *= old
    mutant[i, letter] = 1
    before, after = rbm.free_energy(np.array([v, mutant.ravel()]), W, b, c)
    return before - after


def _score(V: Any, W: Any, b: Any, c: Any, width: float, mean: Function = np.tanh) -> Any:
    return b + mean(V @ W + c) @ W.T - V / width**2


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


def _judge_leaks(leaks: Function, _: Case) -> None:
    if set(leaks()) != {"refund", "breakfasts_eaten"}:
        raise Wrong("List by name just the columns that are unknown on the day of booking.")


EXERCISES = {
    "label_chances": Exercise(
        random_arrays(H="brh", U="ch", d="c"),
        lambda H, U, d: softmax(H @ U.T + d, axis=1),
        {"Each row must add up to 1, not the whole table.": lambda H, U, d: softmax(H @ U.T + d)},
    ),
    "log_marginal": Exercise(
        random_arrays(X="bri", b="i", scores="rc"),
        lambda X, b, scores: X @ b + logsumexp(scores, axis=1),
        {"The term b·x does not cancel here.": lambda X, b, scores: logsumexp(scores, axis=1)},
    ),
    "hybrid_slope": PaperExercise(
        (w, u, lam),
        sp.Derivative(sp.log(CELL / ROW) + lam * sp.log(CELL / Z), w),
        (1 + lam) * DATA - GUESSES - lam * DREAMS,
        goal="Work out the slope of each logarithm.",
        mistakes={"The cell is in both probabilities.": DATA - GUESSES - lam * DREAMS},
    ),
    "uniform_mean": Exercise(_uniform_case, _uniform_mean, n_cases=40),
    "laplace_mean": PaperExercise(
        (alpha,),
        sp.Derivative(sp.log(_left_half + _right_half), alpha),
        2 * alpha / (1 - alpha**2),
        goal="Work out both integrals, and then the slope of the logarithm of their sum.",
        given=[alpha > -1, alpha < 1],
        mistakes={
            "That is the factor. The activation is the slope of its logarithm.": 2 / (1 - alpha**2),
            "That is the factor's slope. Divide it by the factor.": 4 * alpha / (1 - alpha**2) ** 2,
            "You have subtracted the two areas. Add them.": 1 / alpha + 2 * alpha / (1 - alpha**2),
        },
    ),
    "where_it_converges": Exercise(
        alpha_symbol,
        lambda a: a < 2,
        {
            "That is the condition if every weight is 1. These weights fall.": lambda a: a < 0,
            "At the edge itself every term is 1, so the sum is infinite.": lambda a: a <= 2,
            "Mind the sign: the weight and exp(hα) make exp(h(α − 2)).": lambda a: a < -2,
        },
        n_cases=1,
    ),
    "letter_or_blank": PaperExercise(
        (A0, B0, A1, B1),
        rows[0] / sum(rows),
        sp.exp(A0) / (1 + sp.exp(A0) + sp.exp(B0)),
        goal="Cancel the factor that the row and the whole table share.",
        finished=lambda result: not result.has(A1, B1),
        mistakes={
            "A blank has the weight exp(0) = 1, not 0.": sp.exp(A0) / (sp.exp(A0) + sp.exp(B0)),
            "B competes with A too.": sp.exp(A0) / (1 + sp.exp(A0)),
        },
    ),
    "letter_probabilities": Exercise(
        _letters_case,
        _letters,
        {
            "Sigmoids let a position hold several letters.": partial(_letters, scale=expit),
            "Each row must add up to 1, not the whole table.": partial(_letters, scale=softmax),
            "Divide each row by its sum.": partial(_letters, scale=np.exp),
        },
    ),
    "mutation_score": Exercise(
        _mutation_case,
        _mutation,
        {
            "The sign is reversed: it is F before, minus F after.": lambda *a: -_mutation(*a),
            "Switch the old letter off, too.": partial(_mutation, old=1),
            "Your score is always 0. Do you change v itself, and not a copy?": lambda *given: 0,
        },
    ),
    "pixel_gap": PaperExercise(
        (v2, w1, w2, c),
        (rest + w1) ** 2 / 2 - (rest - w1) ** 2 / 2,
        2 * w1 * rest,
        given=sp.Eq(v2**2, 1),
        goal="Multiply out the squares, and cancel what you can.",
        finished=lambda result: not any(power.exp == 2 for power in result.atoms(sp.Pow)),
        mistakes={
            "The sign is reversed: the gap is F at −1, minus F at +1.": -2 * w1 * rest,
            "Each of the two squares has a cross term, and they add up.": w1 * rest,
            "The bias c is inside the square, so it has a cross term too.": 2 * w1 * w2 * v2,
        },
    ),
    "wide_score": Exercise(
        random_arrays(V="ri", W="ih", b="i", c="h", width=between(1.2, 3)),
        _score,
        {
            "That is the slope of F. The score is minus that.": lambda *given: -_score(*given),
            "The sigmoid is for the states 0 and 1, not −1 and +1.": partial(_score, mean=expit),
            "The width is squared.": lambda V, W, b, c, width: _score(V, W, b, c, width**0.5),
        },
    ),
    "two_state_variance": PaperExercise(
        (low, high, p),
        _mean_square - ((1 - p) * low + p * high) ** 2,
        p * (1 - p) * (high - low) ** 2,
        goal="Write it as one factor with p in it, times one with the states in it.",
        finished=lambda end: not any(f.has(p) and f.has(low, high) for f in sp.Mul.make_args(end)),
        mistakes={"That is the mean square. Subtract the square of the mean.": _mean_square},
    ),
    "total_moments": Exercise(
        random_arrays(means="ri", variances="pri", chances=lambda rng, n: rng.dirichlet([3] * n)),
        lambda m, variances, P: (m @ P, (variances + m**2) @ P - (m @ P) ** 2),
        {
            "Add the variance of the means.": lambda m, v, P: (m @ P, v @ P),
            "Add the mean of the variances.": lambda m, v, P: (m @ P, m**2 @ P - (m @ P) ** 2),
            "Subtract the square of the total mean.": lambda m, v, P: (m @ P, (v + m**2) @ P),
        },
        parts=("mean", "variance"),
    ),
    "layer_moments": Exercise(
        random_arrays(mean="ri", variance="pri", W="ih", c="h"),
        lambda mean, variance, W, c: (mean @ W + c, variance @ W**2),
        {
            "Each weight is squared in ρ².": lambda m, v, W, c: (m @ W + c, v @ W),
            "A bias has no variance.": lambda m, v, W, c: (m @ W + c, v @ W**2 + c),
        },
        parts=("mu", "rho_squared"),
    ),
    "cubic_interaction": PaperExercise(
        (w1, w2, u),
        BOTH - FIRST - SECOND + NEITHER,
        6 * u * w1 * w2,
        goal="Multiply out the powers, and cancel what you can.",
        finished=lambda result: not result.has(sp.Pow),
        mistakes={"The cross term of a square has a factor 2.": 3 * u * w1 * w2},
    ),
    "mean_ranks": Exercise(
        lambda rng, size: {"errors": rng.integers(1, 6, (size, size + 1)).astype(float)},
        lambda errors: rankdata(errors, axis=1).mean(axis=0),
        {"Equal errors share their ranks.": lambda e: rankdata(e, "ordinal", axis=1).mean(axis=0)},
    ),
    "wine_model": Exercise(lambda rng, size: {}, None, observe=_judge_project, n_cases=1),
    "missed_shares": Exercise(
        lambda rng, size: {"matrix": rng.integers(1, 20, (size, size))},
        lambda m: 1 - m.diagonal() / m.sum(axis=1),
        {"A true class is a row: sum along axis=1.": lambda m: 1 - m.diagonal() / m.sum(axis=0)},
    ),
    "true_alarms": PaperExercise(
        SYMBOLS,
        M * FOUND / (M * FOUND + M * FALSE_ALARMS),
        FOUND / (FOUND + FALSE_ALARMS),
        goal="Cancel M, the number of rows.",
        finished=lambda result: not result.has(M),
        mistakes={"Divide by the sum of the column, and not of the row.": 1 - m1},
    ),
    "booking_leaks": Exercise(lambda rng, size: {}, None, observe=_judge_leaks, n_cases=1),
}
