"""Lessons 07 and 09: look inside a DBN as it trains, and let a DBM fill in a digit."""

from copy import deepcopy
from typing import Any

import numpy as np

from ... import DBM, DBN, inference, plots
from ...plots import BLUE, ORANGE, RED
from ..engine import Explorer, Run, Setting, Trainer, ceiling, draw_runs, load

WIDTHS = [10, 25, 50, 100, 200, 400]
N_SKETCHES, N_DREAMS = 5, 12
ITERATIONS = [0, 1, 2, 3, 5, 10, 20, 35, 50]
SIDES = ["bottom", "left", "top", "right"]


class StackExplorer(Trainer):
    """A DBN on mnist-5k, which pre-trains on all the digits but has labels for only some.

    `gradient` is a function to fine-tune with, as in `DBN.fit`.
    """

    _alt = "What each layer of a DBN responds to, digits that it dreams, and its error."
    _offered = (
        Setting("depth", "depth", 2, (1, 4)),
        Setting("first_width", "first width", 100, WIDTHS),
        Setting("upper_width", "upper widths", 100, WIDTHS),
        Setting("inference", "inference", "conventional", [*inference.NAMES]),
        Setting("learning_rate", "rate", 0.2, [0.01, 0.05, 0.2, 0.5, 2]),
        Setting("labels", "labels", 100, [20, 50, 100, 300, 1000, 3500]),
        Setting("pretrain", "pre-train", True, True),
    )
    _panels, _head_start = (1.1, 0.8, 1), 50

    def _start(self) -> Run:
        data, chosen = load("mnist-5k"), self._values()
        self.controls["upper_width"].disabled = chosen["depth"] == 1
        self._dreams = 0, np.zeros((N_DREAMS, 784))
        # A function cannot have dropout under the Gaussian inference, so nor does its rival.
        has_dropout = "gradient" not in chosen or chosen["inference"] == "conventional"
        self.model = DBN(
            [chosen["first_width"]] + [chosen["upper_width"]] * (chosen["depth"] - 1),
            chosen["inference"],
            pretrain_epochs=15 * chosen["pretrain"],
            persistent=True,
            learning_rate=chosen["learning_rate"],
            batch_size=50,
            max_epochs=40,
            dropout="auto" if has_dropout else 0,
            random_state=0,
        )
        n, gradient = chosen["labels"], chosen.get("gradient")
        X, y, rest = data.X_train[:n], data.y_train[:n], data.X_train[n:]
        unlabelled = rest if len(rest) else None
        return self.model.fit_steps(X, y, data.X_val, data.y_val, unlabelled, gradient=gradient)

    def _draw(self, seen: Any, dreams: Any, curve: Any) -> str:
        model, depth, rows = self.model, self._value("depth"), self._compared()
        # Random weights on top of trained ones would make a sketch that looks learned.
        pretrained = [len(rbm.history_) for rbm in model.rbms_ if rbm.history_]
        trained = depth if rows[-1].epochs else len(pretrained)
        sketches = np.zeros((depth, N_SKETCHES, 784))
        for layer in range(trained):
            # Multiplying the weights through gives a linear sketch of a unit's favourite input.
            chosen = np.eye(model.hidden_layers[layer], N_SKETCHES)
            sketches[-1 - layer] = np.linalg.multi_dot([*model.weights_[: layer + 1], chosen]).T
        plots.images(
            seen, sketches.reshape(-1, 784), "a row for each layer", N_SKETCHES, signed=True
        )
        waiting = range(trained, depth)
        heights = [29 * (depth - layer - 0.5) for layer in waiting]
        seen.labels(72, heights, [f"layer {layer + 1}: not trained yet" for layer in waiting])
        epochs = pretrained[-1] if len(pretrained) == depth else 0
        if epochs != self._dreams[0]:
            self._dreams = epochs, model.generate(N_DREAMS, random_state=0)
        no_dreams = "no dreams yet" if model.pretrain_epochs else "no RBMs to dream"
        plots.images(dreams, self._dreams[1], "dreams" if epochs else no_dreams, columns=3)
        draw_runs(curve, rows, "val_error", 40, least=50 if self._value("labels") < 1000 else 15)
        curve.set_xlabel("fine-tuning epoch")
        return self._where() + " No dropout." * (model.dropout == 0) + rows[-1].sentence()


class MeanFieldExplorer(Explorer):
    """Hide part of a digit. Both models must have been fitted on mnist-5k."""

    _alt = "A partly hidden digit, as completed by a DBN's one pass and by a DBM's mean field."
    _offered = (
        Setting("iterations", "iterations", 30, (0, ITERATIONS[-1])),
        Setting("digit", "digit", 0, (0, 99)),
        Setting("side", "hide the", "bottom", SIDES),
        Setting("rows", "lines hidden", 12, (1, 28)),
    )

    def __init__(self, dbm: DBM, dbn: DBN, **settings: Any) -> None:
        if getattr(dbm, "n_features_in_", None) != 784 or not getattr(dbn, "rbms_", None):
            raise ValueError("This needs a DBM and a pre-trained DBN, both fitted on mnist-5k.")
        # Copies, since the lesson's models may be fitted again, and part of the picture is kept.
        self._dbm, self._dbn = deepcopy(dbm), deepcopy(dbn)
        self._case: list[Any] = []
        super().__init__(self._controls(settings), {}, (2.5, 1.3))

    def _draw(self, pictures: Any, curve: Any) -> str:
        n, *case = self._values().values()
        digit, side, rows = case
        hidden = np.rot90(np.indices((28, 28))[0] >= 28 - rows, -SIDES.index(side))
        truth, missing = load("mnist-5k").X_val[[digit]], hidden.ravel()

        def error(guess: np.ndarray) -> float:
            return float(((guess - truth)[0, missing] ** 2).mean())

        if case != self._case:  # these are slow, and the number of iterations leaves them alone
            self._errors = {k: error(self._dbm.complete(truth, missing, k)) for k in ITERATIONS}
            self._one_pass, self._case = self._dbn.complete(truth, missing), case
        one_pass, settled = self._one_pass, self._dbm.complete(truth, missing, n)
        plots.images(pictures, np.vstack([truth, one_pass, settled]))
        # Each picture has a frame one pixel wide.
        (top, left), (bottom, right) = np.argwhere(hidden)[[0, -1]] + 1
        offsets, shade = 29 * np.arange(3), {"facecolor": ORANGE, "alpha": 0.2}
        pictures.set(xlim=(-0.5, 87.5), ylim=(29.5, -5))
        pictures.labels(offsets + 14.5, -3, ["truth", "DBN: one pass", "DBM"])
        middles = offsets + (left + right) / 2
        pictures.bars(middles, bottom - top + 1, top - 0.5, right - left + 1, **shade)
        errors, level = self._errors | {n: error(settled)}, error(one_pass)
        curve.plot(*np.transpose(sorted(errors.items())), color=BLUE, label="DBM")
        curve.plot(n, errors[n], "o", color=BLUE, clip_on=False)
        curve.plot([0, ITERATIONS[-1]], [level, level], "--", color=RED, label="DBN")
        highest = max(0.2, ceiling(1.4 * max(level, *self._errors.values())))
        curve.set(xlabel="iteration", ylabel="squared error", ylim=(-highest / 40, highest))
        curve.legend(loc="upper right")
        both = f"DBN {level:.3f}, DBM {errors[n]:.3f} at iteration {n}"
        return f"Error on the shaded pixels, which neither model saw: {both}."
