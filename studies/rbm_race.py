"""How soon the default RBM reaches the best validation likelihood of scikit-learn's default.

Both train on the same MNIST digits, thresholded at 0.5. The clocks stop while a model is scored.
"""

import time
from contextlib import redirect_stdout

import numpy as np
from sklearn.neural_network import BernoulliRBM

from drbm_edu import RBM, datasets

N_ROWS = 20_000
LARGEST_EXACT = 16
# Ours is scored after this share of an epoch, and again whenever its training has doubled.
FIRST_LOOK = 1 / 8


def likelihood(model: RBM, X_val: np.ndarray) -> float:
    if model.n_hidden <= LARGEST_EXACT:
        return model.score(X_val)
    log_Z = model.estimate_log_partition(n_chains=40, n_temperatures=400, random_state=0)
    return float(model.log_likelihood(X_val, log_Z).mean())


def their_best(n_hidden: int, X: np.ndarray, X_val: np.ndarray) -> tuple[float, float]:
    """The best likelihood of scikit-learn's ten epochs, and the seconds that it took to reach."""
    peer = BernoulliRBM(n_hidden, random_state=0, verbose=1)
    seconds = 0.0
    epochs = []
    started = time.perf_counter()

    # `fit` has no hook for an epoch's end, but a verbose one asks for its own score there.
    def look(rows: np.ndarray) -> np.ndarray:
        nonlocal seconds, started
        seconds += time.perf_counter() - started
        W, b, c = peer.components_.T, peer.intercept_visible_, peer.intercept_hidden_
        epochs.append((likelihood(RBM.from_parameters(W, b, c), X_val), seconds))
        started = time.perf_counter()
        return np.zeros(1)

    peer.score_samples = look
    with redirect_stdout(None):
        peer.fit(X)
    return max(epochs)


def our_seconds(n_hidden: int, X: np.ndarray, X_val: np.ndarray, goal: float) -> float:
    """The seconds of training until the likelihood is first seen at `goal` or above."""
    model = RBM(n_hidden, random_state=0)
    seconds = 0.0
    next_look = FIRST_LOOK
    started = time.perf_counter()
    for progress in model.fit_steps(X):
        if progress.epoch >= next_look:
            seconds += time.perf_counter() - started
            if likelihood(model, X_val) >= goal:
                return seconds
            next_look *= 2
            started = time.perf_counter()
    raise RuntimeError(f"Our RBM never reached scikit-learn's likelihood of {goal:.1f}.")


def race(n_hidden: int) -> tuple[float, float]:
    """Our seconds, and theirs."""
    mnist = datasets.load("mnist")
    X = np.float32(mnist.X_train[:N_ROWS] >= 0.5)
    X_val = np.float32(mnist.X_val >= 0.5)
    goal, their_seconds = their_best(n_hidden, X, X_val)
    return our_seconds(n_hidden, X, X_val, goal), their_seconds
