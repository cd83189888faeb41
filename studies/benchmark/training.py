"""Training. An epoch is a whole call of `fit`, with its checks."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.neural_network import BernoulliRBM, MLPClassifier
from sklearn.preprocessing import StandardScaler

from drbm_edu import DBM, DBN, DRBM, RBM, formulas, units

from .cases import Job, Jobs, Seconds, Table
from .inputs import measurements, new_rng, pictures

TABLE = Table("training")
N_HIDDEN = 500
ONE_EPOCH = {"max_epochs": 1, "random_state": 0}
# Each takes rows and their labels, and returns the job that trains on them.
Trainer = Callable[[np.ndarray, np.ndarray], Job]


def fits(model: BaseEstimator, **options: object) -> Trainer:
    return lambda X, y: partial(model.fit, X, y, **options)


def add(name: str, ours: Trainer, peer_name: str, peer: Trainer, size=1000, **options) -> None:
    def prepare(n_rows: int) -> Jobs:
        X, y = pictures(n_rows)
        return Jobs(ours(X, y), peer(X, y))

    TABLE.add(name, peer_name, prepare, size=size, **options)


def drbm(batch: int = 100, **settings: object) -> DRBM:
    return DRBM(N_HIDDEN, batch_size=batch, **settings, **ONE_EPOCH)


def learnergy_drbm(batch: int, X: np.ndarray, y: np.ndarray) -> Job:
    import torch
    from learnergy.models.bernoulli import DiscriminativeRBM

    torch.set_num_threads(1)
    rows = torch.utils.data.TensorDataset(torch.from_numpy(X), torch.from_numpy(y))
    return lambda: DiscriminativeRBM(784, N_HIDDEN, 10).fit(rows, batch_size=batch, epochs=1)


for batch in (100, 10):
    add(
        f"DRBM epoch, batches of {batch}",
        fits(drbm(batch)),
        "learnergy",
        partial(learnergy_drbm, batch),
        needs=("torch", "learnergy"),
    )
add(
    "DRBM epoch, fast twin",
    fits(drbm()),
    "the formula",
    fits(drbm(), gradient=formulas.drbm.gradient),
    size=500,
)
for unit in (units.Bipolar(), units.Binomial(8), units.TruncatedGaussian()):
    add(f"DRBM epoch, {unit}", fits(drbm(unit=unit)), "Bernoulli units", fits(drbm()), size=500)
add("DRBM epoch, hybrid", fits(drbm(generative_weight=1)), "a plain DRBM", fits(drbm()), size=500)


@TABLE.case("DRBM steps on sparse rows", "5,000 words", size=50_000, counted="words", tiny=5000)
def sparse_steps(n_words: int) -> Jobs:
    """The same documents under a larger vocabulary, leaving out each epoch's copies."""

    def steps(width: int) -> Job:
        words = sparse.random(10_000, 5000, 0.02, "csr", np.float32, rng=new_rng())
        words.resize(10_000, width)
        labels = new_rng().integers(10, size=10_000)
        run = DRBM(50, batch_size=50, max_epochs=1000, random_state=0).fit_steps(words, labels)
        next(run)
        return lambda: [next(run) for _ in range(9)]

    return Jobs(steps(n_words), steps(5000))


def defaults_on_a_table(n_columns: int, n_rows: int) -> Jobs:
    X, y = measurements(n_rows, n_columns)
    X = StandardScaler().fit_transform(X)
    return Jobs(fits(DRBM(random_state=0))(X, y), fits(MLPClassifier(random_state=0))(X, y))


for n_columns in (10, 60):
    TABLE.add(
        f"Default DRBM, a table of {n_columns} columns",
        "default MLP",
        partial(defaults_on_a_table, n_columns),
        size=400,
    )

for batch, threads in [(100, 1), (10, 1), (100, 2)]:
    add(
        f"RBM epoch, batches of {batch}" + (", two cores" if threads > 1 else ""),
        fits(RBM(N_HIDDEN, batch_size=batch, **ONE_EPOCH)),
        "BernoulliRBM",
        fits(BernoulliRBM(N_HIDDEN, batch_size=batch, n_iter=1, random_state=0)),
        threads=threads,
    )


def race(n_hidden: int) -> Seconds:
    return Seconds(*import_module("rbm_race").race(n_hidden))


for n_hidden in (16, 500):
    TABLE.add(
        f"RBM to BernoulliRBM's best likelihood, {n_hidden} units",
        "BernoulliRBM",
        partial(race, n_hidden),
        needs=("rbm_race",),
    )


def torch_network(X: np.ndarray, y: np.ndarray) -> Job:
    """The DBN's layers, loss, batches, momentum and weight decay."""
    import torch
    from torch import nn

    torch.set_num_threads(2)
    rows, labels = torch.from_numpy(X), torch.from_numpy(y).long()

    def epoch() -> None:
        hidden = [nn.Linear(784, 800), nn.Sigmoid(), nn.Linear(800, 800), nn.Sigmoid()]
        network = nn.Sequential(*hidden, nn.Linear(800, 10))
        optimiser = torch.optim.SGD(network.parameters(), 0.2, momentum=0.9, weight_decay=1e-5)
        for batch in torch.randperm(len(rows)).split(100):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(rows[batch]), labels[batch]).backward()
            optimiser.step()

    return epoch


def fine_tunes(width: int, inference: str = "conventional", **settings: object) -> Trainer:
    return fits(DBN((width, width), inference, pretrain_epochs=0, **settings, **ONE_EPOCH))


add(
    "DBN epoch, 800-800, two cores",
    fine_tunes(800, dropout=0),
    "PyTorch",
    torch_network,
    threads=2,
    needs=("torch",),
)
add(
    "DBN epoch, 800-800, Gaussian",
    fine_tunes(800, "gaussian"),
    "conventional",
    fine_tunes(800),
    size=400,
)
for unit in (units.Binomial(4), units.TruncatedGaussian()):
    add(
        f"DBN epoch, 500-500, quadrature, {unit}",
        fine_tunes(500, "gaussian", unit=unit),
        "conventional",
        fine_tunes(500, unit=unit),
        size=400,
    )
ONE_RBM = fits(RBM(200, **ONE_EPOCH))
add(
    "DBN pre-training epoch, 200-200",
    fits(DBN(pretrain_epochs=1, max_epochs=0, random_state=0)),
    "one RBM's",
    ONE_RBM,
)
add("DBM epoch, 200-100", fits(DBM(pretrain_epochs=0, **ONE_EPOCH)), "one RBM's", ONE_RBM)
