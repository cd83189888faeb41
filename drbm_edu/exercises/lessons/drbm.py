"""The exercises of lessons 00 to 05, on the Discriminative RBM."""

from typing import Any

import numpy as np
import sympy as sp
from scipy import stats
from scipy.special import logsumexp, softmax

from ... import units
from ...formulas import rbm
from ...symbolic import N, alpha
from ..cases import Case, any_class, random_arrays
from ..checker import Exercise, Function
from ..paper import PaperExercise

STATE_SETS = [[0, 1], [-1, 1], [0, 1, 2], [-1, 0, 1], [-2, 0, 3]]
UNITS = [units.Bipolar(), units.Bernoulli(), units.Binomial(3)]
# For each size of case: ordinary values first, then those at which a formula breaks.
BINOMIAL_INPUTS = [[0.7, -0.7, 1.3, -2.1, 0.1], [0.0], [1000.0, -1000.0], [1e-13, -1e-13]]

v, W, b, c, Z, alpha0, alpha1 = sp.symbols("v W b c Z alpha0 alpha1", real=True)
# Lesson 01: the weights of h = 0 and h = 1, and their ratio.
off, on, odds = sp.exp(b * v), sp.exp(b * v + c + v * W), sp.exp(c + v * W)
# Lesson 02: two units' factors.
first, second = sp.exp(-alpha0) + sp.exp(alpha0), 1 + sp.exp(alpha1) + sp.exp(2 * alpha1)
# Lesson 03: the index and the ratio of a geometric sum, and a unit with three states.
_k, _r, _ternary = sp.Symbol("k", integer=True), sp.exp(alpha), units.States([-1, 0, 1])
# Lesson 04: log P(y = 1 | x), and its slope in c.
log_P = sp.log((1 + sp.exp(alpha1)) / (2 + sp.exp(alpha0) + sp.exp(alpha1)))
for_c = log_P.diff(alpha0) + log_P.diff(alpha1)


def _chances(rng: np.random.Generator, size: int) -> Case:
    """No row has a tie, which would have two right answers."""
    scores = np.array([rng.choice(12, size + 1, replace=False) for _ in range(size)])
    return {"chances": softmax(scores / 4, axis=1).round(3)}


def _labels(rng: np.random.Generator, size: int) -> Case:
    true, guesses = rng.integers(10, size=(2, 2 * size + 1))
    return {"predicted": np.where(rng.random(len(true)) < 0.6, true, guesses), "true": true}


def _Z(W: Any, b: Any, c: Any) -> float:
    return np.exp(rbm.log_partition(W, b, c))


def _is_factored(result: sp.Expr) -> bool:
    factors = sp.Mul.make_args(sp.expand_power_exp(result))
    return not any(factor.has(alpha0) and factor.has(alpha1) for factor in factors)


def _terms(alpha: Any, states: Any) -> np.ndarray:
    return np.exp(np.outer(alpha, states))


def _binomial_case(rng: np.random.Generator, size: int) -> Case:
    return {"alpha": float(rng.choice(BINOMIAL_INPUTS[size - 2])), "N": int(rng.integers(1, 8))}


def _gradients(delta: Function = np.subtract, slope: str = "mean") -> Function:
    """The gradients for U and d, from `delta(one_hot, P)` and the unit's method named `slope`."""

    def gradients(alpha: Any, d: Any, y: int, unit: units.Unit) -> tuple[np.ndarray, np.ndarray]:
        surprise = delta(np.eye(len(d))[y], softmax(d + unit.log_partition(alpha).sum(axis=1)))
        return surprise[:, None] * getattr(unit, slope)(alpha), surprise

    return gradients


def _bipolar_predictions(convert: Function, case: Case) -> np.ndarray:
    """Many sets of parameters give one P(y|x), so only that is compared."""
    *bernoulli, x = case.values()
    W, U, c, d = (np.asarray(part, dtype=float) for part in convert(*bernoulli))
    return softmax(d + units.Bipolar().log_partition(x @ W + U + c).sum(axis=1))


def _scaled(scale: float, shift: float) -> Function:
    """Scale α, and move d by `shift` times the sums of the old U."""
    return lambda W, U, c, d: (scale * W, scale * U, scale * c, d + shift * U.sum(axis=1))


def _errors(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.normal(7, 0.5, 2 * size + 1).round(1)


EXERCISES = {
    "most_probable": Exercise(
        _chances,
        lambda chances: chances.argmax(axis=1),
        {
            "That is the largest probability. Return its position.": lambda p: p.max(axis=1),
            "Each row is one input, so look along axis 1.": lambda p: p.argmax(axis=0),
            "You found one winner in the whole table. Give axis=1.": np.argmax,
        },
    ),
    "error_rate": Exercise(
        _labels,
        lambda predicted, true: np.mean(predicted != true),
        {
            "That is the share that is right.": lambda a, b: np.mean(a == b),
            "That is the number of mistakes. Divide by the rows.": lambda a, b: np.sum(a != b),
            "Return a fraction, not a percentage.": lambda a, b: 100 * np.mean(a != b),
        },
    ),
    "partition_function": Exercise(
        random_arrays(W="ih", b="i", c="h"),
        _Z,
        {
            "Check the sign: each term is exp(−E).": lambda W, b, c: _Z(-W, -b, -c),
            "That is log Z. Return Z.": rbm.log_partition,
            "The biases are missing.": lambda W, b, c: _Z(W, 0 * b, 0 * c),
        },
    ),
    "hidden_is_on": PaperExercise(
        (v, W, b, c, Z),
        (on / Z) / (off / Z + on / Z),
        odds / (1 + odds),
        goal="Cancel each factor that all the terms share, until neither Z nor b is left.",
        finished=lambda result: not result.has(Z, b),
        mistakes={
            "That is P(h = 0 | v). Check the state of h, and the sign in exp(−E).": 1 / (1 + odds),
            "That is P(v, h = 1). Divide it by P(v).": on / Z,
            "With h = 0, the energy still has its term in b.": on / (1 + on),
        },
    ),
    "six_terms": PaperExercise(
        (alpha0, alpha1),
        sp.expand(first * second),
        first * second,
        goal="Write it as a factor with only α₀ in it, times a factor with only α₁.",
        finished=_is_factored,
        mistakes={
            "Multiply the units' sums; do not add them.": first + second,
            "The state 0 gives the term exp(0) = 1.": first * (second - 1),
            "The states of h₀ are −1 and +1, not 0 and 1.": (1 + sp.exp(alpha0)) * second,
        },
    ),
    "product_of_sums": Exercise(
        random_arrays(alpha="h", states=lambda rng, size: np.array(STATE_SETS[rng.integers(5)])),
        lambda alpha, states: _terms(alpha, states).sum(axis=1).prod(),
        {
            "The axes are swapped: a factor is one unit.": lambda a, s: _terms(a, s).sum(0).prod(),
            "Multiply the units' sums; do not add them.": lambda a, s: _terms(a, s).sum(),
            "That holds only for the states 0 and 1.": lambda a, s: (1 + np.exp(a)).prod(),
        },
    ),
    "ternary_mean": Exercise(
        random_arrays(alpha="h"),
        _ternary.mean,
        {
            "That is the bipolar unit. The state 0 adds exp(0) = 1 to the sum.": np.tanh,
            "That is A(α). Differentiate it.": _ternary.log_partition,
            "Divide by the sum of the three terms.": lambda a: 2 * np.sinh(a),
        },
    ),
    "symmetric_factor": PaperExercise(
        (alpha, N),
        sp.Sum(sp.exp(_k * alpha), (_k, -N, N)),
        (_r**-N - _r ** (N + 1)) / (1 - _r),
        goal="Multiply by exp(α) and subtract, until no sum is left.",
        given=sp.Ne(alpha, 0),
        mistakes={
            "That is A.18, but here the first term is not 1.": (1 - _r ** (N + 1)) / (1 - _r),
            "The last power rises too, from N to N + 1.": (_r**-N - _r**N) / (1 - _r),
            "That is (1 − exp(α)) times the factor, so divide it.": _r**-N - _r ** (N + 1),
        },
    ),
    "binomial_log_partition": Exercise(
        _binomial_case,
        lambda a, N: logsumexp(a * np.arange(N + 1)),
        {
            "There are N + 1 states, from 0 to N.": lambda a, N: logsumexp(a * np.arange(N)),
            "For a negative α the largest exponent is 0, not Nα.": lambda a, N: (
                a * N + np.log(np.exp(-a * np.arange(N + 1)).sum())
            ),
        },
        n_cases=40,
    ),
    "slope_for_input": PaperExercise(
        (W, alpha0, alpha1),
        W * sp.Derivative(log_P, alpha0) + W * sp.Derivative(log_P, alpha1),
        W * for_c,
        goal="Work out each derivative by hand.",
        mistakes={
            "That is the slope for c. What is the slope of α with respect to x?": for_c,
            "x is in α₀ too, so add the term for class 0.": W * log_P.diff(alpha1),
            "That is log P itself. Begin your lines with its slope.": log_P,
        },
    ),
    "class_gradients": Exercise(
        random_arrays(alpha="ch", d="c", y=any_class, unit=lambda rng, size: UNITS[size % 3]),
        _gradients(),
        {
            "Check the sign: we climb log P(y|x).": _gradients(lambda true, P: P - true),
            "y is a class number. Use np.eye(len(d))[y].": _gradients(lambda t, P: t.argmax() - P),
            "Multiply δ by the slope of A, and not by A itself.": _gradients(slope="log_partition"),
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
        },
        _bipolar_predictions,
        "the bipolar model that you returned has P(y|x) =",
    ),
    "standard_error": Exercise(
        random_arrays(errors=_errors),
        stats.sem,
        {
            "Divide by one less than the runs: use ddof=1.": lambda e: stats.sem(e, ddof=0),
            "That is the spread of one run. Divide by √runs.": lambda e: e.std(ddof=1),
            "Use ddof=1, and divide by √runs.": np.std,
        },
    ),
    "paired_t": Exercise(
        random_arrays(a=_errors, b=_errors),
        lambda a, b: stats.ttest_rel(a, b).statistic,
        {
            "That ignores the pairs. Subtract first.": lambda a, b: stats.ttest_ind(a, b).statistic,
            "Use ddof=1.": lambda a, b: np.mean(a - b) / stats.sem(a - b, ddof=0),
            "Divide by the standard error.": lambda a, b: np.mean(a - b) / np.std(a - b, ddof=1),
        },
    ),
}
