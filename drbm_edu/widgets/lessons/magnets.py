"""Lesson 18: an RBM learns an Ising magnet, and is judged by the magnet's exact physics."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from ... import RBM, plots
from ..._checks import check_count
from ...datasets.magnet import Magnet
from ...formulas import annealing, path, rbm
from ...models import Progress
from ...plots import BLUE, GREY
from ..engine import SEED, LiveExplorer, Panel, Row, Run, Setting, Value, ceiling

N_EPOCHS = 16
N_SPINS = 64
N_SHOWN = 8
N_TEST_LATTICES = 1000
N_TEMPERATURES = 160
N_TEMPERATURES_AT_THE_END = 1200
# Simulating and annealing come in pieces, since buttons are read only between steps.
LATTICES_A_PIECE = 1000
TEMPERATURES_A_PIECE = 20
INSTANT = 1e-6  # of an epoch: only the last piece may stand at a whole one
SHAKING_STEPS = 10
# Magnetisations are multiples of 1/32, and none may lie on an edge.
EDGES = np.linspace(-65, 65, 14) / 64


class Verdict(NamedTuple):
    """What a model's fair dreams and its likelihood say of it."""

    epoch: int
    energy: float
    share_up: float
    kl: float


class MagnetExplorer(LiveExplorer):
    """Train an RBM of spins on `n_lattices` lattices of an 8 × 8 Ising magnet.

    After each epoch, AIS with `n_chains` chains gives the model's log Z and its dreams. `model` is
    the RBM, `magnet` the truth, and `verdicts` has the measurements.
    """

    alt = "Real and dreamt lattices, their magnetisations, and the model's energy and KL by epoch."
    offered = (
        Setting("T", "temperature", 2.27, [1.5, 1.8, 2.0, 2.27, 2.5, 3.0, 3.5, 5.0]),
        Setting("n_hidden", "hidden units", 64, [1, 4, 16, 32, 64]),
        Setting("biases", "learn biases", False, False),
        Setting("jumps", "jump", False, False),
        SEED,
    )

    def __init__(self, n_lattices: int = 20_000, n_chains: int = 400, **settings: Value) -> None:
        check_count("n_lattices", n_lattices, least=100)
        check_count("n_chains", n_chains, least=N_SHOWN)
        self._n_lattices = n_lattices
        self._n_chains = n_chains
        panels = (0.5, 0.5, 1, 1, 1)
        super().__init__(settings=settings, panels=panels, head_start=2, compare=True)

    def start(self) -> Run:
        self.magnet = Magnet(self.chosen["T"])
        self.verdicts: list[Verdict] = []
        self._rng = np.random.default_rng(self.chosen["seed"])
        self._real = self.magnet.sample(min(N_TEST_LATTICES, self._n_lattices), self._rng)
        self._dreams = np.empty((0, N_SPINS))
        self.model = RBM(
            self.chosen["n_hidden"],
            persistent=True,
            jumps=self.chosen["jumps"],
            unit="bipolar",
            visible="bipolar",
            learning_rate=0.01,
            batch_size=100,
            max_epochs=N_EPOCHS,
            momentum=0,
            weight_decay=0,
            random_state=self.chosen["seed"],
        )
        return self._train()

    def rows(self) -> list[Row]:
        result = {}
        if self.verdicts:
            _, energy, share_up, kl = self.verdicts[-1]
            result["energy a spin"] = energy
            result["pointing up (%)"] = 100 * share_up
            result["KL (nats)"] = kl
        return [Row(list(self.verdicts), len(self.verdicts), result)]

    def run_settings(self) -> dict[str, Value]:
        settings = super().run_settings()
        settings["data"] = f"T = {settings.pop('T'):g}"
        return settings

    def draw(self, real: Panel, dreamt: Panel, bars: Panel, energy: Panel, kl: Panel) -> str:
        dreams = self._dreams if self.verdicts else np.full((N_SHOWN, N_SPINS), np.nan)
        plots.images(real, self._real[:N_SHOWN] > 0, "real", columns=2)
        plots.images(dreamt, (dreams[:N_SHOWN] + 1) / 2, "dreamt", columns=2)
        self._draw_magnetisations(bars)

        exact = self.magnet.mean_energy / N_SPINS
        rows = self.compared()
        for row in rows:
            epochs, energies, _, kls = np.reshape(row.history, (-1, 4)).T
            energy.plot(epochs, energies, marker=".", **row.look)
            kl.plot(epochs, kls, marker=".", **row.look)
        energy.plot([0, N_EPOCHS], [exact, exact], ":", color="k", label="exact")
        energy.legend(loc="lower right", handlelength=1, borderpad=0.2)
        gaps = [abs(verdict.energy - exact) for row in rows for verdict in row.history[-1:]]
        reach = ceiling(1.2 * max([0.4, *gaps]))
        energy.set(title="energy a spin", ylim=(exact - reach, exact + reach))
        lasts = [verdict.kl for row in rows for verdict in row.history[-1:]]
        top = ceiling(1.1 * max([1.8, *lasts]))
        kl.set(title="KL (nats)", ylim=(-top / 15, top))
        for ax in (energy, kl):
            ax.set(xlabel="epoch", xlim=(0, N_EPOCHS), xticks=[0, N_EPOCHS // 2, N_EPOCHS])

        if not self.verdicts:
            return self.where()
        last = self.verdicts[-1]
        return (
            f"{self.where()} Energy {last.energy:.2f} (exact {exact:.2f}), "
            f"{last.share_up:.0%} up, KL {last.kl:.1f} nats."
        )

    def _draw_magnetisations(self, ax: Panel) -> None:
        middles = (EDGES[:-1] + EDGES[1:]) / 2
        width = EDGES[1] - EDGES[0]
        ax.bars(middles, _shares(self._real), width=width, facecolor=GREY, alpha=0.5, label="real")
        if self.verdicts:
            ax.plot(middles, _shares(self._dreams), ".-", color=BLUE, label="dreamt")
        ax.set(title="share of lattices", xlabel="magnetisation", xlim=(-1.05, 1.05), ylim=(0, 1))
        ax.set(xticks=[-1, 0, 1], yticks=[0, 0.5, 1])
        ax.legend(loc="upper center", handlelength=1, borderpad=0.2)

    def _train(self) -> Run:
        pieces = []
        for done in range(0, self._n_lattices, LATTICES_A_PIECE):
            size = min(LATTICES_A_PIECE, self._n_lattices - done)
            pieces.append(self.magnet.sample(size, self._rng))
            yield Progress("simulating", INSTANT * len(pieces), N_EPOCHS)
        X = np.vstack(pieces).astype(np.float32)
        steps = self.model.fit_steps(X, gradient=None if self.chosen["biases"] else _weights_only)
        # The lesson's start: a weak copier, with no biases.
        self.model.W_ += 0.5 * np.eye(*self.model.W_.shape, dtype=np.float32)
        self.model.b_[:] = 0
        for progress in steps:
            if progress.epoch % 1 == 0:
                yield from self._judge(int(progress.epoch))
            yield progress

    def _judge(self, epoch: int) -> Run:
        """AIS's weights give log Z, and picking its chains by their weights gives fair dreams."""
        model, rng, n_chains = self.model, self._rng, self._n_chains
        # The lesson's path. Its start has no weights and no biases, so every state counts 1.
        log_states = np.log(2) * np.array([sum(model.W_.shape)])
        noise = path.Mixture(0 * model.b_[None], 0 * model.c_[None], log_states)
        way = path.Path(noise, model.W_, model.b_, model.c_, model.unit_, model.visible_)
        state = way.first_state(n_chains, rng)
        log_weights = np.zeros(n_chains)
        n_stages = N_TEMPERATURES if epoch < N_EPOCHS else N_TEMPERATURES_AT_THE_END
        betas = 1 - np.linspace(1, 0, n_stages + 1) ** 2
        for first, last in pairwise(range(0, len(betas), TEMPERATURES_A_PIECE)):
            gains, state = annealing.anneal(way, state, betas[first : last + 1], rng)
            log_weights += gains
            yield Progress("training", epoch - INSTANT * (len(betas) - last), N_EPOCHS)

        picked = rng.choice(n_chains, 3 * n_chains, p=softmax(log_weights))
        self._dreams = model.gibbs(state.v[picked], SHAKING_STEPS, rng)  # so that copies part
        log_Z = float(logsumexp(log_weights) - np.log(n_chains))
        gaps = self.magnet.log_probability(self._real) - model.log_likelihood(self._real, log_Z)
        energy = self.magnet.energy(self._dreams).mean() / N_SPINS
        share_up = (1 + np.sign(self._dreams.sum(axis=1)).mean()) / 2
        self.verdicts.append(Verdict(epoch, float(energy), float(share_up), float(gaps.mean())))


def _shares(lattices: np.ndarray) -> np.ndarray:
    return np.histogram(lattices.mean(axis=1), EDGES)[0] / len(lattices)


def _weights_only(
    v: np.ndarray, h: np.ndarray, v_dream: np.ndarray, h_dream: np.ndarray
) -> rbm.Slopes:
    grad_W, grad_b, grad_c = rbm.cd_gradient(v, h, v_dream, h_dream)
    return rbm.Slopes(grad_W, np.zeros_like(grad_b), np.zeros_like(grad_c))
