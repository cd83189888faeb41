"""The exercises of lessons 00 to 05."""

from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit, softmax

from .. import DRBM, RBM, exact, units
from ._checker import Case, Exercise, random_arrays

_drbm_case = random_arrays(x="pi", W="ih", U="ch", c="h", d="c")
STATE_SETS = [[0, 1], [-1, 1], [0, 1, 2]]


def _labels(rng: np.random.Generator, size: int) -> Case:
    true = rng.integers(10, size=2 * size + 1)
    return {"predicted": np.where(rng.random(len(true)) < 0.6, true, (true + 3) % 10), "true": true}


def _with_states(rng: np.random.Generator, case: Case) -> Case:
    return case | {"states": np.array(STATE_SETS[rng.integers(3)])}


def _with_label(rng: np.random.Generator, size: int) -> Case:
    case = _drbm_case(rng, size)
    return {"x": case.pop("x"), "y": int(rng.integers(size))} | case


def _energies(W: Any, b: Any, c: Any) -> np.ndarray:
    v, h = exact.configurations(len(b)), exact.configurations(len(c))
    return -(v @ b)[:, None] - h @ c - v @ W @ h.T


def _free_energy(v: Any, W: Any, b: Any, c: Any) -> float:
    return float(RBM.from_parameters(W, b, c).free_energy([v])[0])


def _class_weight(x: Any, y: int, W: Any, U: Any, c: Any, d: Any) -> float:
    return float(np.exp(d[y] + exact.configurations(len(c)) @ (x @ W + U[y] + c)).sum())


def _gradient(name: str) -> Any:
    return lambda x, y, W, U, c, d: DRBM.from_parameters(W, U, c, d).gradient([x], [y])[name]


def _pull_only(x: Any, y: int, W: Any, U: Any, c: Any, d: Any) -> np.ndarray:
    return np.eye(len(d))[y][:, None] * expit(x @ W + U + c)


def _with_centred_d(convert: Any, case: Case) -> Any:
    """Adding one number to every class's bias changes nothing, so any such answer is right."""
    result = convert(*case.values())
    if isinstance(result, tuple | list) and len(result) == 4:
        return (*result[:3], np.subtract(result[3], np.mean(result[3])))
    return result


def _scores(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.normal(7, 0.5, 2 * size + 1).round(1)


EXERCISES = {
    "most_probable": Exercise(
        lambda rng, size: {"chances": softmax(rng.normal(size=(size, 3)), axis=1).round(3)},
        lambda chances: chances.argmax(axis=1),
        {
            "That is the largest probability. Return its position.": lambda p: p.max(axis=1),
            "Each row is one input, so look along axis 1.": lambda p: p.argmax(axis=0),
            "You found one winner in the whole table. Give axis=1.": lambda p: p.argmax(),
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
        lambda *model: np.exp(-_energies(*model)).sum(),
        {
            "Check the sign: each term is exp(−E).": lambda *m: np.exp(_energies(*m)).sum(),
            "You added the energies. Add exp(−E).": lambda *m: _energies(*m).sum(),
        },
    ),
    "free_energy": Exercise(
        random_arrays(v="bi", W="ih", b="i", c="h"),
        _free_energy,
        {
            "Check the sign: F is minus the log of the sum.": lambda *a: -_free_energy(*a),
            "That is the sum itself. Take minus its log.": lambda *a: np.exp(-_free_energy(*a)),
            "The term b·v is missing.": lambda *a: _free_energy(*a) + a[0] @ a[2],
        },
    ),
    "product_of_sums": Exercise(
        lambda rng, size: _with_states(rng, random_arrays(alpha="h")(rng, size)),
        lambda alpha, states: np.exp(exact.configurations(len(alpha), states) @ alpha).sum(),
        {
            "Sum over the states first, then multiply over the units.": lambda a, s: (
                np.exp(np.outer(a, s)).prod(axis=1).sum()
            ),
            "The axes are swapped: each factor belongs to one unit.": lambda a, s: (
                np.exp(np.outer(a, s)).sum(axis=0).prod()
            ),
            "Multiply the units' sums; do not add them.": lambda a, s: np.exp(np.outer(a, s)).sum(),
            "That holds only for the states 0 and 1.": lambda a, s: (1 + np.exp(a)).prod(),
        },
    ),
    "class_weight": Exercise(
        _with_label,
        _class_weight,
        {
            "A sum of exponentials is positive: drop the minus.": lambda *a: -_class_weight(*a),
            "The factor exp(d[y]) is missing.": lambda *a: _class_weight(*a) / np.exp(a[5][a[1]]),
        },
        fallback="W joins x to the hidden units, so it must multiply h_j, as U and c do.",
    ),
    "blind_classifier": Exercise(
        random_arrays(U="ch", c="h", d="c"),
        lambda U, c, d: softmax(d + U.sum(axis=1)),
        {
            "The class bias d is missing.": lambda U, c, d: softmax(U.sum(axis=1)),
            "exp(U + c) comes out of each unit's sum, but it does not cancel.": (
                lambda U, c, d: softmax(d)
            ),
            "Divide by the total.": lambda U, c, d: np.exp(d + (U + c).sum(axis=1)),
        },
    ),
    "ternary_mean": Exercise(
        random_arrays(alpha="h"),
        units.States([-1, 0, 1]).mean,
        {
            "That is the bipolar unit. The state 0 adds exp(0) = 1 to the sum.": np.tanh,
            "That is A(α). Differentiate it.": units.States([-1, 0, 1]).log_partition,
            "Divide by the sum of the three weights.": lambda alpha: 2 * np.sinh(alpha),
        },
    ),
    "binomial_log_partition": Exercise(
        lambda rng, size: {
            "alpha": float(rng.choice([1, -1]) * [0.7, 0, 1000, 1e-13][size - 2]) + 0.0,
            "N": int(rng.integers(1, 8)),
        },
        lambda alpha, N: units.Binomial(N + 1).log_partition(alpha),
        {
            "That is Eq. 18 as printed: it is 0/0 at α = 0 and overflows far out.": lambda a, N: (
                np.log((1 - np.exp((N + 1) * a)) / (1 - np.exp(a)))
            ),
            "The states run from 0 to N, so there are N + 1.": lambda a, N: np.logaddexp.reduce(
                a * np.arange(N)
            ),
            "exp overflows here. Take the largest exponent out of the sum first.": lambda a, N: (
                np.log(np.exp(a * np.arange(N + 1)).sum())
            ),
        },
        fallback="Return the log of the sum. It has N + 1 terms of 1 at α = 0. Far from 0, Eq. 18 "
        "overflows: go back to the plain sum, and take its largest exponent out first.",
    ),
    "endless_sum": Exercise(
        lambda rng, size: {"alpha": round(rng.uniform(0.1, 2), 1) * [-1, 1, 0, -1][size - 2]},
        lambda alpha: np.exp(alpha * np.arange(1000)).sum() if alpha < 0 else np.inf,
        {
            "Can positive terms add up to a negative number? Eq. 21 has a condition.": lambda a: (
                1 / (1 - np.exp(a))
            )
        },
    ),
    "gradient_U": Exercise(
        _with_label,
        _gradient("U"),
        {
            "Check the sign: we climb log P(y|x).": lambda *a: -_gradient("U")(*a),
            "The second term is missing: each class is also pushed down by P(y*|x).": (
                _pull_only
            ),
        },
        fallback="Check both factors. δ starts from np.eye(len(d))[y], since y is a class number. "
        "It is multiplied by the slope of A, the sigmoid, and not by A itself.",
    ),
    "to_bipolar": Exercise(
        random_arrays(W="ih", U="ch", c="h", d="c"),
        lambda W, U, c, d: (W / 2, U / 2, c / 2, d + U.sum(axis=1) / 2),
        {
            "The extra α term depends on the class through U, so d must change too.": (
                lambda W, U, c, d: (W / 2, U / 2, c / 2, d)
            ),
            "Check the sign of the change to d.": (
                lambda W, U, c, d: (W / 2, U / 2, c / 2, d - U.sum(axis=1) / 2)
            ),
            "d must absorb the sums of the new, halved U.": (
                lambda W, U, c, d: (W / 2, U / 2, c / 2, d + U.sum(axis=1))
            ),
            "That goes from bipolar to Bernoulli. Undo it.": (
                lambda W, U, c, d: (2 * W, 2 * U, 2 * c, d - U.sum(axis=1))
            ),
        },
        _with_centred_d,
        parts=("W", "U", "c", "d (minus its mean)"),
    ),
    "standard_error": Exercise(
        lambda rng, size: {"errors": _scores(rng, size)},
        stats.sem,
        {
            "Divide the variance by n − 1: use ddof=1.": lambda e: stats.sem(e, ddof=0),
            "That is the spread of one run. Divide by √n.": lambda e: e.std(ddof=1),
            "Use ddof=1, and divide by √n.": np.std,
            "Divide by √n, not by n.": lambda e: e.std(ddof=1) / len(e),
        },
    ),
    "paired_t": Exercise(
        lambda rng, size: {"a": _scores(rng, size), "b": _scores(rng, size)},
        lambda a, b: stats.ttest_rel(a, b).statistic,
        {
            "That ignores the pairs. Subtract first.": lambda a, b: stats.ttest_ind(a, b).statistic,
            "Take a − b, in that order.": lambda a, b: stats.ttest_rel(b, a).statistic,
            "Use ddof=1.": lambda a, b: np.mean(a - b) / stats.sem(a - b, ddof=0),
        },
        fallback="Divide the mean gap by its standard error, s / √n, and keep that in brackets.",
    ),
}  # fmt: skip
