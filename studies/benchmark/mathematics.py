"""Units, formulas, the inferences, enumeration and sympy's work."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import sympy as sp
from scipy.special import expit
from sympy.core.cache import clear_cache

from drbm_edu import exact, inference, symbolic, units
from drbm_edu.formulas import dbm, drbm, rbm, stack
from drbm_edu.symbolic import alpha, h

from .cases import Job, Jobs, Table
from .inputs import bits, new_rng, pictures, weights
from .measuring import python

TABLE = Table("mathematics")
BITS = units.Bernoulli()
UNITS = {
    str(unit): lambda unit=unit: unit
    for unit in [
        BITS,
        units.Bipolar(),
        units.Binomial(8),
        units.RateCoded(4),
        units.RectifiedLinear(),
        units.Gaussian(),
        units.TruncatedGaussian(),
        units.Categorical(10),
    ]
}
UNITS["Five States"] = partial(units.States, [-2, -0.5, 0, 1, 3])
UNITS["A derived unit"] = cache(partial(symbolic.derive_unit, sp.Interval(0, 2)))


def unit_formulas(make: Callable[[], units.Unit], n_rows: int) -> Jobs:
    unit = make()
    inputs = unit.cap(20 * weights((n_rows, 100))[0])
    return Jobs(
        lambda: (unit.log_partition(inputs), unit.mean(inputs), unit.sample(inputs, 0)),
        lambda: [expit(inputs) for _ in range(3)],
    )


for name, make in UNITS.items():
    TABLE.add(
        f"{name}: A, mean and sample", "three sigmoids", partial(unit_formulas, make), size=300
    )


@TABLE.case("units.verify", "the same for Bernoulli", size=10, counted="states", tiny=3)
def verify(n_states: int) -> Jobs:
    unit = units.States(np.linspace(-1, 2, n_states).tolist())
    return Jobs(partial(units.verify, unit), partial(units.verify, BITS))


def add_formulas(name: str, products: int, size: int = 100) -> Callable:
    """For a function of the rows and labels that returns a job. The floor is plain products."""

    def prepare(job_on: Callable[[np.ndarray, np.ndarray], Job], n_rows: int) -> Jobs:
        (X, y), [W] = pictures(n_rows), weights((784, 200))
        return Jobs(job_on(X, y), lambda: [X @ W for _ in range(products)])

    def add(job_on: Callable[[np.ndarray, np.ndarray], Job]) -> None:
        TABLE.add(name, f"{products} products", partial(prepare, job_on), size=size)

    return add


@add_formulas("formulas.drbm: a step, the answers and the energy", products=10)
def drbm_formulas(X: np.ndarray, y: np.ndarray) -> Job:
    W, U, b, c, d = weights((784, 200), (10, 200), 784, 200, 10)

    def job() -> None:
        slopes = drbm.gradient(X, y, W, U, c, d, BITS)
        drbm.centred(slopes, X.mean(axis=0), 1.0, 0.5)
        drbm.generative_gradient(X, y, W, U, b, c, d, BITS, new_rng())
        drbm.conditional(X, W, U, c, d, BITS)
        drbm.log_marginal(X, W, U, b, c, d, BITS)
        drbm.energy(X, y, bits(len(X), 200), W, U, b, c, d)

    return job


@add_formulas("formulas.rbm: a step, a sweep and the energy", products=8)
def rbm_formulas(X: np.ndarray, y: np.ndarray) -> Job:
    W, b, c = weights((784, 200), 784, 200)

    def job() -> None:
        hidden = rbm.hidden_means(X, W, c)
        dreamt = rbm.visible_means(hidden, W, b)
        slopes = rbm.cd_gradient(X, hidden, dreamt, rbm.hidden_means(dreamt, W, c))
        rbm.centred(slopes, X.mean(axis=0), hidden.mean(axis=0))
        rbm.gibbs_step(X, W, b, c, new_rng())
        rbm.energy(X, hidden, W, b, c)

    return job


@add_formulas("formulas.stack: one layer up and back, each way", products=25)
def layer_formulas(X: np.ndarray, y: np.ndarray) -> Job:
    W, b = weights((784, 200), 200)
    variance, unit = X * (1 - X), units.Binomial(4)

    def job() -> None:
        stack.conventional_backward(stack.conventional(X, W, b), X, W, b)
        stack.gaussian_backward(stack.gaussian(X, W, b), X, W, b)
        stack.moments(X, W, b)
        outputs = stack.propagate(X, variance, W, b, unit)
        stack.propagate_backward(outputs, X, variance, W, b, unit)

    return job


@add_formulas("formulas.stack: forward and gradient", products=4)
def stack_formulas(X: np.ndarray, y: np.ndarray) -> Job:
    model = weights((784, 200), (200, 10)), weights(200, 10)
    return lambda: (stack.forward(X, *model), stack.gradient(X, y, *model))


@add_formulas("formulas.dbm: a step", products=8)
def dbm_formulas(X: np.ndarray, y: np.ndarray) -> Job:
    model = weights((784, 200), (200, 100)), weights(784, 200, 100)

    def job() -> None:
        layers = dbm.mean_field(X, *model, 10)
        slopes = dbm.gradient(layers, dbm.gibbs_sweep(layers, *model, new_rng()))
        dbm.centred(*slopes, [layer.mean(axis=0) for layer in layers])

    return job


@add_formulas("inference: conventional, gaussian, the moments and propagate", products=7)
def inferences(X: np.ndarray, y: np.ndarray) -> Job:
    W, b = weights((784, 200), 200)

    def job() -> None:
        for infer in (inference.conventional, inference.gaussian, inference.mean_and_variance):
            infer(X, W, b)
        inference.propagate(X, X * (1 - X), W, b, units.Bipolar())

    return job


@add_formulas("inference: sampled and sampled_stack, 20 samples", products=40, size=50)
def sampled_inferences(X: np.ndarray, y: np.ndarray) -> Job:
    W, V, b, c = weights((784, 200), (200, 10), 200, 10)
    return lambda: (
        inference.sampled(X, W, b, 20, 0),
        inference.sampled_stack(X, [W, V], [b, c], 20, 0),
    )


@TABLE.case(
    "Sums over 2¹⁰ states: exact, inference and formulas.rbm",
    "sigmoids of the terms",
    size=50,
    tiny=2,
)
def enumeration(n_rows: int) -> Jobs:
    W, U, b, c, d = weights((10, 10), (3, 10), 10, 10, 3)
    V, terms = bits(n_rows, 10), bits(n_rows, 10 * 2**10)

    def ours() -> None:
        exact.drbm_conditional(V, W, U, c, d)
        exact.rbm_joint(W[:5, :5], b[:5], c[:5])
        inference.exact(V / 2 + 0.25, W, c)
        rbm.exact_gradient(V, W, b, c)
        rbm.log_likelihood(V, W, b, c)

    return Jobs(ours, partial(expit, terms))


def afresh(ours: Job, peer: Job) -> Jobs:
    """sympy remembers its answers, which would flatter every round but the first."""
    return Jobs(lambda: (clear_cache(), ours()), lambda: (clear_cache(), peer()))


@TABLE.case("symbolic.steps", "sp.simplify", size=2, counted="lines", tiny=1)
def steps(n_lines: int) -> Jobs:
    x = sp.exp(alpha)
    # Each is the sigmoid, with another factor above and below.
    forms = [sp.expand(x * (x + k)) / sp.expand((1 + x) * (x + k)) for k in range(2, n_lines + 3)]
    return afresh(
        lambda: symbolic.steps(forms[0], *((form, "algebra") for form in forms[1:])),
        lambda: [sp.simplify(form - forms[0]) for form in forms[1:]],
    )


@TABLE.case("symbolic.same, of sums of any length", "sp.simplify")
def same() -> Jobs:
    x, w = symbolic.indexed("x w")
    i = sp.Symbol("i", integer=True)
    limits = (i, 1, symbolic.N)
    left = sp.Sum((x[i] - w[i]) ** 2, limits)
    right = sp.Sum(x[i] ** 2 + w[i] ** 2, limits) - 2 * sp.Sum(x[i] * w[i], limits)
    return afresh(partial(symbolic.same, left, right), partial(sp.simplify, left - right))


@TABLE.case(
    "symbolic: partition, mean, geometric_sum and show",
    "sp.summation",
    size=4,
    counted="states",
    tiny=2,
)
def sums(n_states: int) -> Jobs:
    unit, k = units.Binomial(n_states), sp.Symbol("k", integer=True)

    def ours() -> None:
        symbolic.show(symbolic.partition(unit), symbolic.geometric_sum(n_states - 1))
        symbolic.show(symbolic.mean(unit), symbolic.sigmoid(alpha).diff(alpha))

    return afresh(ours, partial(sp.summation, sp.exp(k * alpha), (k, 0, n_states - 1)))


@TABLE.case("derive_unit, from a list", "sp.diff of the sum", size=20, counted="states", tiny=2)
def derive_from_a_list(n_states: int) -> Jobs:
    total = sum(sp.exp(state * alpha) / (1 + state) for state in range(n_states))
    return afresh(
        partial(symbolic.derive_unit, range(n_states), 1 / (1 + h)),
        partial(sp.diff, sp.log(total), alpha),
    )


@TABLE.case("derive_unit, from an interval, in a new Python", "sp.integrate")
def derive_from_an_interval() -> Jobs:
    """Its worker would remember the answer too."""
    start = "import sympy as sp; h, alpha = sp.symbols('h alpha', real=True); w = h * (1 - h)"
    return Jobs(
        python(f"{start}; import drbm_edu.symbolic as s; s.derive_unit(sp.Interval(0, 1), w)"),
        python(f"{start}; sp.integrate(w * sp.exp(alpha * h), (h, 0, 1))"),
    )
