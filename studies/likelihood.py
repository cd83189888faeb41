"""The RBM as a model of probability: its log-likelihood, and how well AIS estimates that.

Usage: python studies/likelihood.py [mnist] [other-data] [proteins] [large]
"""

import json
import sys
from itertools import product
from pathlib import Path

import numpy as np
from recording import record
from scipy.sparse.csgraph import connected_components

from drbm_edu import RBM, datasets, units
from drbm_edu.experiments import Row, Run

PROTEIN_ROWS = Path(__file__).with_name("likelihood_proteins.json")
SEEDS = range(3)
DEFAULT = {"n_hidden": 16}
PLAIN = DEFAULT | {"persistent": False}
RECIPE = DEFAULT | {"persistent": True, "centre": True}
RECIPE |= {"learning_rate": 0.1, "batch_size": 100, "weight_decay": 0}
OTHER_DATA = ["usps", "pmlb/dna", "pmlb/spect"]
LARGE_TEMPERATURES = 2000


def as_bits(data: datasets.Dataset) -> list[np.ndarray]:
    """The training, validation and test rows, thresholded at 0.5."""
    return [(X >= 0.5).astype(np.float32) for X in (data.X_train, data.X_val, data.X_test)]


def likelihoods(model: RBM, log_Z: float, X_val: np.ndarray, X_test: np.ndarray) -> Row:
    return {
        "val_log_likelihood": round(float(model.log_likelihood(X_val, log_Z).mean()), 3),
        "test_log_likelihood": round(float(model.log_likelihood(X_test, log_Z).mean()), 3),
    }


def exactly(model: RBM, X_train: np.ndarray, X_val: np.ndarray, X_test: np.ndarray) -> Row:
    """Train a small model, sum its Z, and see how far AIS at its defaults is from that."""
    log_Z = model.fit(X_train).log_partition()
    miss = model.estimate_log_partition(random_state=0) - log_Z
    return likelihoods(model, log_Z, X_val, X_test) | {"ais_miss": round(miss, 3)}


def small_model(run: Run, data: datasets.Dataset) -> Row:
    return exactly(RBM(random_state=run.seed, **run.settings), *as_bits(data))


def large_model(run: Run, data: datasets.Dataset) -> Row:
    X_train, X_val, X_test = as_bits(data)
    model = RBM(random_state=run.seed, **run.settings).fit(X_train)
    low, high = model.bracket_log_partition(n_temperatures=LARGE_TEMPERATURES, random_state=0)
    in_reverse = likelihoods(model, high, X_val, X_test)["test_log_likelihood"]
    return likelihoods(model, low, X_val, X_test) | {"test_in_reverse": in_reverse}


def mnist() -> None:
    runs = [Run("mnist", "RBM", DEFAULT, seed) for seed in SEEDS]
    record("likelihood", [*runs, Run("mnist", "RBM", PLAIN)], small_model)
    tried = [Run("mnist", "RBM", RECIPE | {"max_epochs": epochs}) for epochs in (20, 40)]
    best = tried[record("likelihood", tried, small_model).val_log_likelihood.idxmax()]
    record("likelihood", [Run("mnist", "RBM", best.settings, seed) for seed in SEEDS], small_model)


def other_data() -> None:
    choices = product(OTHER_DATA, [DEFAULT, PLAIN], SEEDS)
    record("likelihood", [Run(name, "RBM", s, seed) for name, s, seed in choices], small_model)


def by_clusters(V: np.ndarray) -> list[np.ndarray]:
    """Lesson 12's split, which keeps sequences that are over 80% alike on one side."""
    V = np.unique(V, axis=0)
    _, cluster = connected_components(V @ V.T / V[0].sum() > 0.8)
    largest_first = np.argsort(-np.bincount(cluster), kind="stable")
    turn = np.argsort(largest_first)[cluster] % 6
    return [V[turn < 4], V[turn == 4], V[turn == 5]]


def proteins() -> None:
    """The runner loads data by name, and an alignment has none, so these rows are kept apart."""
    family = datasets.ww_domains()
    parts = by_clusters(family.one_hot())
    rows = []
    for settings, seed in product([DEFAULT, PLAIN], SEEDS):
        model = RBM(visible=units.Categorical(len(family.letters)), random_state=seed, **settings)
        rows.append(settings | {"dataset": "WW domains", "seed": seed} | exactly(model, *parts))
    PROTEIN_ROWS.write_text(json.dumps(rows, indent=1) + "\n", "utf-8")


def large() -> None:
    runs = [Run("mnist", "RBM", {"n_hidden": 500}, seed) for seed in SEEDS]
    record("likelihood-large", runs, large_model)


if __name__ == "__main__":
    parts = {"mnist": mnist, "other-data": other_data, "proteins": proteins, "large": large}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()
