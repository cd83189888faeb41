"""With many classes, no method of the DRBM needs much more memory than `predict`."""

import tracemalloc

import numpy as np
import pytest

from drbm_edu import DRBM

N_ROWS, N_INPUTS, N_HIDDEN, N_CLASSES = 60, 20, 50, 1000


def with_gaps(X):
    """A row that is summed exactly, one for mean field, and whole rows."""
    X = X.copy()
    X[0, :7] = X[1, :15] = np.nan
    return X


METHODS = {
    "score_samples": lambda model, X: model.score_samples(X),
    "gradient": lambda model, X: model.gradient(X, np.arange(len(X)))["U"],
    "hidden_means": lambda model, X: model.hidden_means(X),
    "votes": lambda model, X: model.votes(X),
    "predict with gaps": lambda model, X: model.predict(with_gaps(X)),
    "complete": lambda model, X: model.complete(X, np.isnan(with_gaps(X))),
}


def bytes_beyond_the_result(method, *arguments):
    tracemalloc.start()
    try:
        result = method(*arguments)
        return tracemalloc.get_traced_memory()[1] - result.nbytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", METHODS)
def test_a_thousand_classes(name, rng):
    shapes = [(N_INPUTS, N_HIDDEN), (N_CLASSES, N_HIDDEN), N_HIDDEN, N_CLASSES, N_INPUTS]
    *parameters, b = (rng.normal(0, 0.1, shape) for shape in shapes)
    model = DRBM.from_parameters(*parameters, b=b)
    X = rng.random((N_ROWS, N_INPUTS))
    allowed = 3 * bytes_beyond_the_result(model.predict, X)
    assert bytes_beyond_the_result(METHODS[name], model, X) < allowed
