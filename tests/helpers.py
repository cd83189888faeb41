import os
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logsumexp

from drbm_edu import units
from drbm_edu.exact import configurations

ROOT = Path(__file__).parents[1]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
FINITE_UNITS = {
    units.Bernoulli(): ([0, 1], None),
    units.Bipolar(): ([-1, 1], None),
    units.Binomial(2): ([0, 1], None),
    units.Binomial(3): ([0, 1, 2], None),
    units.Binomial(8): (list(range(8)), None),
    units.RateCoded(3): ([0, 1, 2, 3], [1, 3, 3, 1]),
    units.States([-1, 0, 2.5], [1, 4, 0.5]): ([-1, 0, 2.5], [1, 4, 0.5]),
}
UNITS = [*FINITE_UNITS, units.RectifiedLinear(), units.TruncatedGaussian(), units.Gaussian()]

beyond_chardet_5 = pytest.mark.xfail(
    version("chardet").startswith("5."), reason="Colab's chardet guesses fewer encodings"
)


def skip_or_fail(reason):
    """CI sets DRBM_EDU_NO_SKIP, so that a missing browser or data set cannot pass unseen."""
    (pytest.fail if os.environ.get("DRBM_EDU_NO_SKIP") else pytest.skip)(reason)


def finite_differences(function, array, step=1e-6):
    """The slope of function() in each entry of an array that it reads."""
    slopes = np.zeros_like(array)
    for index, value in np.ndenumerate(array.copy()):
        array[index] = value + step
        above = function()
        array[index] = value - step
        slopes[index] = (above - function()) / (2 * step)
        array[index] = value
    return slopes


def dbm_log_weight(X, weights, biases):
    """log Σ_h exp(−E(v, h)) of a DBM for each row v, which is log P(v) + log Z."""
    sizes = [len(bias) for bias in biases[1:]]
    h = np.split(configurations(sum(sizes)), np.cumsum(sizes)[:-1], axis=1)
    without_v = sum(layer @ bias for layer, bias in zip(h, biases[1:], strict=True))
    for lower, W, upper in zip(h, weights[1:], h[1:], strict=False):
        without_v += (lower @ W * upper).sum(axis=1)
    return np.array(
        [
            v @ biases[0] + logsumexp(h[0] @ (v @ weights[0]) + without_v)
            for v in np.asarray(X, float)
        ]
    )
