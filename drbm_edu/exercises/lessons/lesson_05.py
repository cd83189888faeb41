"""The exercises of lesson 05."""

import numpy as np
from scipy import stats

from ..cases import random_arrays
from ..checker import Exercise


def _errors(rng: np.random.Generator, size: int) -> np.ndarray:
    return rng.normal(7, 0.5, 2 * size + 1).round(1)


EXERCISES = {
    "standard_error": Exercise(
        random_arrays(errors=_errors),
        stats.sem,
        {
            "Divide by one less than the runs: use ddof=1.": lambda e: stats.sem(e, ddof=0),
            "That is the spread of one run. Divide by √runs.": lambda e: e.std(ddof=1),
            "Use ddof=1, and divide by √runs.": np.std,
            "Divide by √runs, not by the runs.": lambda e: e.std(ddof=1) / len(e),
        },
    ),
    "paired_t": Exercise(
        random_arrays(a=_errors, b=_errors),
        lambda a, b: stats.ttest_rel(a, b).statistic,
        {
            "That ignores the pairs. Subtract first.": lambda a, b: stats.ttest_ind(a, b).statistic,
            "The sign is reversed: take a − b.": lambda a, b: stats.ttest_rel(b, a).statistic,
            "Use ddof=1.": lambda a, b: np.mean(a - b) / stats.sem(a - b, ddof=0),
            "Divide by the standard error.": lambda a, b: np.mean(a - b) / np.std(a - b, ddof=1),
        },
    ),
}
