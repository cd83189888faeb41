"""Using a fitted model. The floor is mostly one product of the rows with its first weights."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder

from drbm_edu import DBM, DBN, DRBM, RBM, TableClassifier, load_model, models

from .cases import Jobs, Table
from .inputs import bits, new_rng, numbers_table, pictures, survey_table, weights

TABLE = Table("models")
BRIEFLY = {"max_epochs": 2, "random_state": 0}
MODELS = {
    "DRBM": DRBM(200, generative_weight=1, **BRIEFLY),
    "RBM": RBM(200, **BRIEFLY),
    "DBN": DBN(pretrain_epochs=1, **BRIEFLY),
    "DBM": DBM(pretrain_epochs=1, **BRIEFLY),
}
Use = Callable[[BaseEstimator, np.ndarray], object]


@cache
def fitted(kind: str) -> BaseEstimator:
    X, y = pictures(500)
    return MODELS[kind].fit(X.round(), y)


def add(kind: str, name: str, use: Use | None = None, size: int = 1000, products: int = 1) -> None:
    """Without `use`, the case calls each method that `name` lists on the rows."""

    def call_each(model: BaseEstimator, X: np.ndarray) -> list:
        return [getattr(model, method)(X) for method in name.split(", ")]

    def prepare(n_rows: int) -> Jobs:
        X, [W] = pictures(n_rows)[0].round(), weights((784, 200))

        def floor() -> None:
            for _ in range(products):
                X @ W

        return Jobs(partial(use or call_each, fitted(kind), X), floor)

    peer = "one product" if products == 1 else f"{products:,} products"
    TABLE.add(f"{kind}.{name}", peer, prepare, size=size, tiny=2)


def lower_half(X: np.ndarray) -> np.ndarray:
    return np.broadcast_to(np.arange(784) >= 392, X.shape)


def complete(model: BaseEstimator, X: np.ndarray) -> np.ndarray:
    return model.complete(X, lower_half(X))


def labels(X: np.ndarray) -> np.ndarray:
    return np.arange(len(X)) % 10


for kind in ("DRBM", "DBN"):
    add(kind, "predict, predict_proba, predict_log_proba", products=3)
add("DRBM", "score_samples")
add("DRBM", "votes, hidden_means", products=2)
add("DRBM", "gradient", lambda model, X: model.gradient(X, labels(X)), products=2)
add(
    "DRBM",
    "predict with gaps",
    lambda model, X: model.predict(np.where(lower_half(X), np.nan, X)),
    size=20,
    products=200,
)
add("DRBM", "complete", complete, size=20, products=200)
add("DRBM", "generate", lambda model, X: model.generate(3, len(X), 0), size=5, products=400)
add("RBM", "transform, reconstruct, free_energy", products=4)
add("RBM", "gradient", lambda model, X: model.gradient(X, 1, 0), products=5)
add("RBM", "gibbs", lambda model, X: model.gibbs(X, 10, 0), size=100, products=20)
add("RBM", "complete", complete, size=100, products=100)
add("DBN", "activations")
add("DBN", "complete", complete, size=100, products=2)
add(
    "DBN",
    "generate",
    lambda model, X: model.generate(len(X), random_state=0),
    size=10,
    products=100,
)
add("DBM", "transform, mean_field, lower_bound", size=300, products=3)
add("DBM", "complete", complete, size=100, products=100)


def add_on_a_small_rbm(
    name: str, use: Callable[[RBM, int], object], size: int, counted: str, n_steps: int
) -> None:
    """For the work of chains, in a model of lesson 18's size. `n_steps` are those of each chain."""

    def prepare(n: int) -> Jobs:
        model, V = RBM.from_parameters(*weights((64, 64), 64, 64)), bits(n, 64)
        return Jobs(partial(use, model, n), partial(model.gibbs, V, n_steps, 0))

    TABLE.add(
        f"RBM.{name}, 64-64",
        f"{n_steps:,} Gibbs steps",
        prepare,
        size=size,
        counted=counted,
        tiny=4,
    )


add_on_a_small_rbm("sample", lambda model, n: model.sample(n, 0), 20, "draws", 1000)
add_on_a_small_rbm(
    "estimate_log_partition",
    lambda model, n: model.estimate_log_partition(n, random_state=0),
    20,
    "chains",
    1000,
)
add_on_a_small_rbm(
    "bracket_log_partition",
    lambda model, n: model.bracket_log_partition(n, random_state=0),
    20,
    "chains",
    2000,
)


@TABLE.case(
    "RBM.log_partition, log_likelihood, score", "three products", size=80, counted="inputs", tiny=14
)
def exact_likelihood(n_inputs: int) -> Jobs:
    W, b, c = weights((n_inputs, 14), n_inputs, 14)
    model, V, states = RBM.from_parameters(W, b, c), bits(1000, n_inputs), bits(2**14, 14)
    return Jobs(
        lambda: (model.log_partition(), model.log_likelihood(V), model.score(V)),
        lambda: [states @ W.T for _ in range(3)],
    )


def among_many_classes(use: Callable[[DRBM, np.ndarray, np.ndarray], object], n_rows: int) -> Jobs:
    W, U, c, d, b = weights((50, 100), (1000, 100), 100, 1000, 50)
    model = DRBM.from_parameters(W, U, c, d, b=b)
    X, y = bits(n_rows, 50), new_rng().integers(1000, size=n_rows)
    return Jobs(partial(use, model, X, y), partial(model.predict, X))


for name, use in {
    "predict": lambda model, X, y: model.predict(X),
    "score_samples": lambda model, X, y: model.score_samples(X),
    "gradient": lambda model, X, y: model.gradient(X, y),
    "hidden_means": lambda model, X, y: model.hidden_means(X),
}.items():
    TABLE.add(
        f"1,000 classes: DRBM.{name}", "predict", partial(among_many_classes, use), size=100, tiny=2
    )


@TABLE.case("save, load_model, from_parameters", "np.savez, np.load", size=200, counted="units")
def saving(n_hidden: int) -> Jobs:
    W, U, c, d, b = weights((784, n_hidden), (10, n_hidden), n_hidden, 10, 784)

    def ours() -> None:
        for model in (DRBM.from_parameters(W, U, c, d), DBM.from_parameters([W, U.T], [b, c, d])):
            model.save("model.npz")
            load_model("model.npz")

    def floor() -> None:
        for _ in range(2):
            np.savez("arrays.npz", W, U, c, d)
            with np.load("arrays.npz") as arrays:
                dict(arrays)

    return Jobs(ours, floor)


@TABLE.case("EarlyStopping, in one_thread", "a copy", size=200, counted="units")
def early_stopping(n_hidden: int) -> Jobs:
    [W] = weights((784, n_hidden))

    def ours() -> None:
        with models.one_thread():
            models.EarlyStopping([W], patience=2).observe(0.5)

    return Jobs(ours, W.copy)


def pipeline_around(model: BaseEstimator) -> BaseEstimator:
    columns = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return make_pipeline(columns, model)


def on_a_survey(use: Callable[..., object], peer_use: Callable[..., object], n_rows: int) -> Jobs:
    X = survey_table(n_rows).drop(columns=["Customer", "Joined"])
    y = X.pop("label")
    inner = partial(DRBM, max_epochs=1, batch_size=100, random_state=0)
    ours, peer = TableClassifier(inner()).fit(X, y), pipeline_around(inner()).fit(X, y)
    return Jobs(partial(use, ours, X, y), partial(peer_use, peer, X, y))


def fit(model: BaseEstimator, X: object, y: object) -> object:
    return model.fit(X, y)


def predict(model: BaseEstimator, X: object, y: object) -> object:
    return model.predict(X), model.predict_proba(X)


for name, uses in {
    "fit": (fit, fit),
    "fit_steps": (lambda model, X, y: list(model.fit_steps(X, y)), fit),
    "predict, predict_proba": (predict, predict),
    "notes": (lambda model, X, y: model.notes(X), lambda model, X, y: model[0].transform(X)),
}.items():
    TABLE.add(f"TableClassifier.{name}", "a Pipeline", partial(on_a_survey, *uses), size=2000)


@TABLE.case(
    "TableClassifier.predict, names in capitals", "the same names", size=200, counted="columns"
)
def other_letter_case(n_columns: int) -> Jobs:
    X = numbers_table(100, n_columns)
    y = X.pop("label")
    model = TableClassifier(DRBM(max_epochs=1, random_state=0)).fit(X, y)
    return Jobs(partial(model.predict, X.rename(columns=str.upper)), partial(model.predict, X))
