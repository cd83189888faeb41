"""Lesson 10: from discriminative to generative training, with or without dropout."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import DRBM, plots, units
from ..models import Progress
from ._base import load
from ._controls import ladder, menu, slider
from ._live import LiveExplorer


class HybridExplorer(LiveExplorer):
    """A DRBM on 1,000 digits, with a slider for the weight of log P(x, y)."""

    _alt = "A hybrid DRBM's filters, and its validation error beside that of the run before."

    def __init__(self, **settings: Any) -> None:
        self.model = DRBM()
        self._earlier = self.model
        controls = {
            "generative_weight": ladder("generative λ", 0.1, [0, 0.003, 0.01, 0.03, 0.1, 0.3, 1]),
            "dropout": slider("dropout", 0, 0, 0.8, 0.1),
            "unit": menu("unit", units.NAMES),
            "n_hidden": ladder("hidden units", 100, [25, 50, 100, 200]),
            "seed": slider("seed", 0, 0, 9),
        }
        super().__init__(controls, settings, (1.2, 1), head_start=10)

    def _start(self) -> Iterator[Progress]:
        if getattr(self.model, "history_", None):
            self._earlier = self.model
        data, chosen = load("mnist-5k"), {n: control.value for n, control in self.controls.items()}
        self.model = DRBM(max_epochs=30, patience=None, random_state=chosen.pop("seed"), **chosen)
        return self.model.fit_steps(
            data.X_train[:1000], data.y_train[:1000], data.X_val, data.y_val
        )

    def _draw(self, *axes: Any) -> str:
        filters, curve = axes
        W, history = self.model.W_, self.model.history_
        largest = np.sort(np.argsort(-np.linalg.norm(W, axis=0))[:24])
        plots.images(filters, W.T[largest], "the largest filters", columns=6, signed=True)
        shade = plots.colour(self.model.unit_)
        for model, look in [
            (self._earlier, {"color": "grey", "ls": "--"}),
            (self.model, {"color": shade}),
        ]:
            if hasattr(model, "history_"):
                name = f"λ {model.generative_weight:g}, dropout {model.dropout:.1f}"
                plots.curves(curve, model.history_, marker="", label=name, **look)
        curve.set(xlim=(0, 30), ylim=(0, 30))
        curve.legend(loc="upper right")
        return self._where() + "".join(
            f" Validation error {r['val_error']:.1%}." for r in history[-1:]
        )
