"""The optimiser's step, the threads that training gets, and the formulas that it goes through."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from drbm_edu import DBM, DBN, DRBM, RBM, formulas
from drbm_edu.models import one_thread, threads, training

X, y = np.random.default_rng(0).random((20, 4)), np.arange(20) % 2


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize("cache_bytes", [1, 40, 2**17])
def test_momentum_and_weight_decay_follow_the_plain_formula(cache_bytes, rng, monkeypatch):
    monkeypatch.setattr(training, "CACHE_BYTES", cache_bytes)
    W, b, grad_W, grad_b = (rng.normal(size=shape) for shape in [(5, 2), 7] * 2)
    ascent, speed_W, speed_b = training.Momentum([W.copy(), b.copy()], 0.4, 0.1), 0, 0
    for _ in range(3):
        ascent.step([grad_W.copy(), grad_b.copy()], 0.2)
        speed_W, speed_b = 0.4 * speed_W + 0.2 * (grad_W - 0.1 * W), 0.4 * speed_b + 0.2 * grad_b
        W, b = W + speed_W, b + speed_b
    assert ascent.parameters[0] == pytest.approx(W)
    assert ascent.parameters[1] == pytest.approx(b)


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        (RBM(3), "rbm.cd_gradient"),
        (RBM(3), "rbm.dream"),
        (DBN((3,), max_epochs=0), "rbm.cd_gradient"),
        (DBN((3,), pretrain_epochs=0), "stack.gradient"),
        (DBN((3,), pretrain_epochs=0), "stack.conventional"),
        (DBN((3,), pretrain_epochs=0), "stack.conventional_backward"),
        (DBN((3,), "gaussian", pretrain_epochs=0), "stack.gaussian"),
        (DBN((3,), "gaussian", pretrain_epochs=0), "stack.gaussian_backward"),
        (DBN((3,), "gaussian", unit="binomial", pretrain_epochs=0), "stack.propagate_backward"),
        (DBM((3, 2), pretrain_epochs=0), "dbm.gradient"),
        (DBM((3, 2), pretrain_epochs=0), "dbm.mean_field"),
    ],
)
def test_the_formula_that_students_read_is_the_one_that_trains(model, formula, monkeypatch):
    module, name = formula.split(".")
    monkeypatch.setattr(getattr(formulas, module), name, lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.fit(X, y)


def test_only_large_products_get_threads_and_never_more_than_the_user_allows(monkeypatch):
    def watched(*arguments):
        seen.append(blas_threads())
        return formulas.drbm.gradient(*arguments)

    for large, allowed, expected in [(10**9, 2, {1}), (1, 1, {1}), (1, 2, {2})]:
        monkeypatch.setattr(threads, "LARGE_PRODUCT", large)
        seen = []
        with threadpool_limits(allowed):
            DRBM(5, max_epochs=1).fit(X, y, gradient=watched)
        assert seen[-1] <= expected  # some libraries, such as Apple's, show no pool


def test_overlapping_fits_give_the_threads_back():
    with threadpool_limits(2):
        before, first, second = blas_threads(), one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() <= {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before
