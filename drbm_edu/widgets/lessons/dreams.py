"""Lesson 06: contrastive divergence, the filters that it learns, and the RBM's dreams."""

from copy import deepcopy
from functools import lru_cache
from math import isqrt
from typing import Any

import numpy as np
from scipy import sparse

from ... import RBM, exact, plots
from ...datasets import Dataset
from ...formulas import flip
from ...models import Progress
from ...plots import BLUE, GREY, RED
from ..engine import SEED, LiveExplorer, Run, Setting, Trainer, ceiling, draw_runs, explorer, load

CD_STEPS = [1, 2, 3, 5, 10, 20, 50]
CD_DATA = np.array([[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1], [1, 1, 0, 0, 1, 1], [0, 0, 1, 1, 0, 0]])
N_CHAINS, N_FRAMES = 12, 300


@lru_cache(1)
def _machine(scale: float, seed: int) -> tuple[RBM, np.ndarray, list[float]]:
    """A random RBM, its exact gradient, and CD's bias after each of `CD_STEPS`."""
    W = scale * np.random.default_rng(seed).normal(size=(6, 4))
    b, c = -W.sum(axis=1) / 2, -W.sum(axis=0) / 2
    rbm = RBM.from_parameters(W, b, c)
    # With 64 visible vectors, the chain's whole distribution can be pushed forward exactly.
    v, joint = exact.configurations(6), exact.rbm_joint(W, b, c)
    transition = (joint / joint.sum(axis=1, keepdims=True)) @ (joint / joint.sum(axis=0)).T
    start, on = (v[:, None] == CD_DATA).all(axis=2).mean(axis=1), rbm.transform(v)
    ends = [start @ np.linalg.matrix_power(transition, steps) for steps in CD_STEPS]
    biases = [np.abs(v.T * (end - joint.sum(axis=1)) @ on).mean() for end in ends]
    return rbm, rbm.gradient(CD_DATA)["W"], biases


@explorer(
    "CD's estimate of each weight's gradient against the exact one, and its error by k.",
    (1, 1.4),
    k=("steps k", CD_STEPS),
    scale=("weight size", 0.25, 8, 0.25),
    chains=[4, 20, 100, 400, 2000],
    seed=(0, 9),
)
def CDExplorer(
    scatter: Any, errors: Any, k: int = 1, scale: float = 4, chains: int = 2000, seed: int = 2
) -> str:
    """CD-k on an RBM of 6 visible and 4 hidden units, whose gradient is known exactly."""
    rbm, truth, biases = _machine(scale, seed)
    estimate = rbm.gradient(np.tile(CD_DATA, (chains // 4, 1)), k, 0)["W"]
    error = np.abs(estimate - truth).mean()
    reach = ceiling(1.1 * np.abs([truth, estimate]).max()) * np.array([-1, 1])
    ticks = [reach[0], 0, reach[1]]
    scatter.plot(reach, reach, color=GREY)
    scatter.plot(truth.ravel(), estimate.ravel(), "o", color=RED)
    scatter.set(title="one dot for each weight", xlabel="exact gradient", ylabel="CD estimate")
    scatter.set(xticks=ticks, yticks=ticks, xlim=reach, ylim=reach)
    errors.plot(range(len(CD_STEPS)), biases, ".-", color=BLUE, label="endlessly many chains")
    errors.plot(CD_STEPS.index(k), error, "o", color=RED, markersize=9, label="your estimate")
    errors.set_xticks(range(len(CD_STEPS)), [str(steps) for steps in CD_STEPS])
    top = ceiling(1.4 * max(error, *biases))
    errors.set(xlabel="Gibbs steps k", ylabel="mean error", yticks=[0, top / 2, top])
    errors.set_ylim(-top / 30, top)
    errors.legend(loc="upper right")
    return f"CD-{k} is off by {error:.3f}; with no noise, by {biases[CD_STEPS.index(k)]:.3f}."


def as_squares(rows: Any, data: Dataset) -> np.ndarray:
    """Rows of any width, padded with zeros into the square pictures that `plots.images` draws."""
    rows = rows.toarray() if sparse.issparse(rows) else np.asarray(rows)
    height, width = data.image_shape or (isqrt(rows.shape[1] - 1) + 1,) * 2
    rows = np.pad(rows, [(0, 0), (0, height * width - rows.shape[1])])
    margins = [(0, 0), (0, max(0, width - height)), (0, max(0, height - width))]
    return np.pad(rows.reshape(-1, height, width), margins).reshape(len(rows), -1)


class FilterExplorer(Trainer):
    """Train an RBM on digits, without their labels. `model` is the one being trained.

    `data` may also be a `Dataset` of your own, with inputs from 0 to 1. `gradient` is a
    function to train with, as in `RBM.fit`.
    """

    _alt = "An RBM's filters, some digits above their reconstructions, and the falling error."
    _offered = (
        Setting("data", "data", "mnist-5k", ["mnist-5k", "usps", "mnist"], Dataset),
        Setting("n_hidden", "hidden units", 100, [4, 9, 25, 50, 100, 200, 400]),
        Setting("learning_rate", "rate", 0.05, [0.001, 0.01, 0.05, 0.2, 1]),
        Setting("k", "steps k", 1, (1, 10)),
        Setting("sparsity", "sparsity", 0.1, ["off", 0.3, 0.1, 0.05]),
        Setting("momentum", "momentum", 0.9, [0, 0.5, 0.9]),
        Setting("weight_decay", "weight decay", 0.0002, [0, 0.0002, 0.002, 0.02]),
        Setting("persistent", "persistent chains", False, False),
    )
    _panels, _head_start = (1.1, 0.9, 1), 3

    def _start(self) -> Run:
        chosen = self._values()
        self._data, gradient = self._load(chosen.pop("data")), chosen.pop("gradient", None)
        if chosen["sparsity"] == "off":
            chosen["sparsity"] = None
        self.model = RBM(max_epochs=30, random_state=0, **chosen)
        return self.model.fit_steps(self._data.X_train, gradient=gradient)

    def _draw(self, filters: Any, digits: Any, curve: Any) -> str:
        data, rows = self._data, self._compared()
        title = "filters" if self._progress.epoch else "filters: random so far"
        plots.images(filters, as_squares(self.model.W_.T[:25], data), title, 5, signed=True)
        shown = data.X_val[:8]
        pairs = np.hstack([as_squares(X, data) for X in (shown, self.model.reconstruct(shown))])
        title = "digit, reconstruction" if data.image_shape else "row, reconstruction"
        plots.images(digits, pairs.reshape(2 * len(pairs), -1), title, columns=4)
        draw_runs(curve, rows, "loss", 30, least=0.1)
        curve.set_ylabel("reconstruction error")
        errors = rows[-1].result.values()
        return self._where() + "".join(f" Reconstruction error {error:.4f}." for error in errors)


class GibbsExplorer(LiveExplorer):
    """Twelve chains in an RBM that was fitted on mnist-5k."""

    _alt = "Where twelve Gibbs chains began, where they are now, and their free energy."
    _offered = (
        Setting("start", "start from", "noise", ["noise", "digits", "blank"]),
        Setting("stride", "steps a frame", 5, [1, 5, 20, 100]),
        SEED,
    )

    def __init__(self, rbm: RBM, **settings: Any) -> None:
        if getattr(rbm, "n_features_in_", None) != 784:
            raise ValueError("This needs an RBM that was fitted on 28×28 digits, as in mnist-5k.")
        # A copy, since the lesson's RBM may be fitted again while the chains run.
        self._rbm, self._digits = deepcopy(rbm), load("mnist-5k").X_val
        self._typical = rbm.free_energy(flip(self._digits, np.random.default_rng(0))).mean()
        super().__init__(self._controls(settings), {}, (1, 1, 1), head_start=30)

    def _start(self) -> Run:
        rng, digits = np.random.default_rng(self._value("seed")), self._digits[:N_CHAINS]
        level = {"noise": 0.5, "blank": 0}.get(self._value("start"))
        self._first = self._now = flip(
            digits if level is None else np.full_like(digits, level), rng
        )
        self._energies = [self._rbm.free_energy(self._first).mean()]
        return self._frames(self._first, rng)

    def _frames(self, v: np.ndarray, rng: np.random.Generator) -> Run:
        for frame in range(1, N_FRAMES + 1):
            self._now = self._rbm.gibbs(v, self._value("stride"), rng, probabilities=True)
            v = flip(self._now, rng)
            self._energies.append(self._rbm.free_energy(v).mean())
            yield Progress("sampling", frame, N_FRAMES)

    def _draw(self, first: Any, now: Any, curve: Any) -> str:
        steps = self._value("stride") * np.arange(len(self._energies))
        plots.images(first, self._first, "start", columns=4)
        plots.images(now, self._now, "now: P(v = 1 | h)" if steps[-1] else "now", columns=4)
        end = ceiling(max(100, steps[-1]))
        low = min(self._typical - 50, 25 * np.floor(min(self._energies) / 25 - 0.3))
        high = self._typical + 200
        curve.plot(steps, self._energies, color=BLUE, label="chains")
        # Noise starts far above the scale, and is marked at its edge.
        is_above = self._energies[-1] > high
        latest = steps[-1], min(high, self._energies[-1])
        curve.plot(*latest, "^" if is_above else "o", color=BLUE, clip_on=False)
        curve.plot([0, end], [self._typical] * 2, ":", color="k", label="real digits")
        curve.set(xlim=(0, end), ylim=(low, high), xticks=[0, end / 2, end])
        curve.set(xlabel="Gibbs step", ylabel="mean free energy")
        curve.legend(loc="upper right")
        energies = f"{self._energies[-1]:,.0f}, against {self._typical:,.0f} for real digits"
        return f"{self._state()}: step {steps[-1]:,}. Free energy {energies}."
