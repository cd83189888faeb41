"""The exercises of lessons 12 and 13."""

from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import expit, softmax

from ...formulas import rbm
from ..cases import Case, between, random_arrays
from ..checker import Exercise, Function
from ..paper import PaperExercise

# Lesson 12: the weights of A, B and a blank at position 0, each summed over position 1.
A0, B0, A1, B1 = sp.symbols("beta_0A beta_0B beta_1A beta_1B", real=True)
rows = [sum(sp.exp(first + second) for second in (A1, B1, 0)) for first in (A0, B0, 0)]
# Lesson 13: a hidden unit's input, without that of pixel 1.
v2, w1, w2, c = sp.symbols("v2 w1 w2 c", real=True)
rest = v2 * w2 + c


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


def _warm_step(V: Any, G: Any, noise: Any, step: float, T: float, power: int = 1) -> Any:
    return V + step * G + np.sqrt(2 * step * T**power) * noise


EXERCISES = {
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
    "warm_step": Exercise(
        random_arrays(V="ri", G="ri", noise="ri", step=between(0.1, 0.4), T=between(1.2, 3)),
        _warm_step,
        {
            "That is the step at T = 1.": partial(_warm_step, power=0),
            "T multiplies a variance, so it belongs under the root.": partial(_warm_step, power=2),
            "That samples the right distribution, but the move along the score must stay as is.": (
                lambda V, G, noise, step, T: _warm_step(V, G / T, noise, step, 1)
            ),
        },
    ),
}
