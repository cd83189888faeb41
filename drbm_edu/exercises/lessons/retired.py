"""The exercises that no lesson sets any more, but students' copies of earlier releases do."""

from typing import Any

import numpy as np
import sympy as sp
from scipy.special import expit, softmax

from ... import exact, inference, units
from ...formulas import drbm, rbm, stack
from ..cases import Case, alpha_symbol, any_class, between, random_arrays
from ..checker import Exercise, Function, RandomExercise, Wrong
from ..equal import numbers


def _identity_case(rng: np.random.Generator, size: int) -> Case:
    rows = np.eye(3)[rng.integers(3, size=(2 * size + 1, size + 2))].reshape(2 * size + 1, -1)
    return {"new": rows[:size], "known": rows[size:], "q": 3}


def _judge_hard_case(make: Function, _: Case) -> None:
    p, W, b = make()
    p, W, b = np.atleast_2d(p), np.reshape(W, (len(W), -1)), np.atleast_1d(b)
    if not 5 <= len(W) <= 20 or np.abs(p - 0.5).max() > 0.4 + 1e-9:
        raise Wrong("Use from 5 to 20 inputs, and keep each p between 0.1 and 0.9.")
    if not (gap := np.abs(inference.exact(p, W, b) - inference.gaussian(p, W, b)).max()) > 0.1:
        raise Wrong(f"The Gaussian inference is off by only {gap:.3f} there. Look for over 0.1.")


def _relative_energies(sum_out: Function, case: Case) -> Any:
    """J's diagonal only adds a constant, so judge the landscape and not the matrix."""
    J, a = sum_out(*case.values())
    V = exact.configurations(len(case["b"]), (-1, 1))
    energies = -V @ a - np.diag(V @ J @ V.T) / 2
    return energies - energies[0]


def _dropout_factors(drop: Function, case: Case) -> np.ndarray:
    X: Any = np.outer(np.linspace(0.5, 1, 3000), [0.2, 0.8])
    factors = numbers(drop(X, *case.values())) / X
    survivors, dropped = factors[factors != 0], factors == 0
    if not np.isfinite(survivors).all() or (survivors.size and np.ptp(survivors) > 1e-4):
        raise Wrong("Each entry should become 0, or be multiplied by one common factor.")
    return np.column_stack([dropped, dropped.all(axis=1), factors.mean(axis=1)])


BITS = units.Bernoulli()
_with_label = random_arrays(x="pi", y=any_class, W="ih", U="ch", c="h", d="c")
EXERCISES = {
    "free_energy": Exercise(
        random_arrays(v="bi", W="ih", b="i", c="h"), lambda v, *p: rbm.free_energy(v[None], *p)[0]
    ),
    "class_weight": Exercise(
        _with_label, lambda x, y, W, U, c, d: np.exp(d[y]) * (1 + np.exp(x @ W + U[y] + c)).prod()
    ),
    "blind_classifier": Exercise(
        random_arrays(U="ch", c="h", d="c"), lambda U, c, d: softmax(d + U.sum(axis=1))
    ),
    "endless_sum": Exercise(
        lambda rng, size: {"alpha": [-1, 1, 0, -0.001][size - 2] * round(rng.uniform(0.1, 2), 1)},
        lambda a: -1 / np.expm1(a) if a < 0 else np.inf,
    ),
    "gradient_U": Exercise(
        _with_label,
        lambda x, y, W, U, c, d: drbm.gradient(x[None], np.array([y]), W, U, c, d, BITS)[1],
    ),
    "cd_update": Exercise(
        random_arrays(v="bi", h="ph", v_new="bi", h_new="ph", rate=between(0.1, 0.5)),
        lambda v, h, v_new, h_new, rate: rate * (np.outer(v, h) - np.outer(v_new, h_new)),
    ),
    "pass_down": Exercise(
        random_arrays(top="bc", W1="ih", b1="i", W2="hc", b2="h"),
        lambda top, W1, b1, W2, b2: expit(W1 @ expit(W2 @ top + b2) + b1),
    ),
    "input_moments": Exercise(
        random_arrays(p="pi", w="i", b=between(0.5, 2)), stack.moments, parts=("mean", "variance")
    ),
    "hard_case": Exercise(lambda rng, size: {}, None, observe=_judge_hard_case, n_cases=1),
    "slope_in_p": Exercise(
        random_arrays(grad_mu="rh", grad_rho2="rh", p="pri", W="ih"),
        lambda grad_mu, grad_rho2, p, W: grad_mu @ W.T + (1 - 2 * p) * (grad_rho2 @ (W**2).T),
    ),
    "middle_update": Exercise(
        random_arrays(v="bi", top="pc", W1="ih", W2="hc", c1="h"),
        lambda v, top, W1, W2, c1: expit(v @ W1 + W2 @ top + c1),
    ),
    "drop_inputs": RandomExercise(
        lambda rng, size: {"share": [0.2, 0.4, 0.7, 0.1][size - 2], "rng": rng.spawn(1)[0]},
        lambda X, share, rng: X * (rng.random(X.shape) >= share) / (1 - share),
        observe=_dropout_factors,
        observed="and many rows of two inputs, the share of zeros in each column, the share of "
        "blank rows,\nand the mean of result / X were",
        n_cases=4,
    ),
    "bipolar_variance": Exercise(alpha_symbol, lambda a: 1 - sp.tanh(a) ** 2, n_cases=1),
    "ramp_sum": Exercise(alpha_symbol, lambda a: ((a - 1) * sp.exp(a) + 1) / a**2, n_cases=1),
    "poisson_activation": Exercise(alpha_symbol, sp.exp, n_cases=1),
    "nearest_identity": Exercise(
        _identity_case, lambda new, known, q: (new @ known.T).max(axis=1) * q / new.shape[1]
    ),
    "sum_out": Exercise(
        random_arrays(W="ih", b="i", c="h"),
        lambda W, b, c: (W @ W.T, b + W @ c),
        observe=_relative_energies,
        observed="your F of each picture, less that of the first (all −1), was",
    ),
    "warm_step": Exercise(
        random_arrays(V="ri", G="ri", noise="ri", step=between(0.1, 0.4), T=between(1.2, 3)),
        lambda V, G, noise, step, T: V + step * G + np.sqrt(2 * step * T) * noise,
    ),
}
