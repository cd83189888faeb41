"""Lesson 06: an RBM's filters as they form."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import RBM, plots
from ..models import Progress
from ._base import load
from ._controls import ladder, menu, slider, tick
from ._live import LiveExplorer


class FilterExplorer(LiveExplorer):
    """Train an RBM on digits, without their labels. `model` is the one being trained."""

    _alt = "An RBM's filters, some digits above their reconstructions, and the falling error."

    def __init__(self, **settings: Any) -> None:
        controls = {
            "data": menu("data", ["mnist-5k", "usps", "mnist"]),
            "n_hidden": ladder("hidden units", 100, [4, 9, 25, 50, 100, 200, 400]),
            "learning_rate": ladder("rate", 0.05, [0.001, 0.01, 0.05, 0.2, 1]),
            "k": slider("steps k", 1, 1, 10),
            "sparsity": ladder("sparsity", 0.1, ["off", 0.3, 0.1, 0.05]),
            "momentum": ladder("momentum", 0.9, [0, 0.5, 0.9]),
            "weight_decay": ladder("weight decay", 0.0002, [0, 0.0002, 0.002, 0.02]),
            "persistent": tick("persistent chains", False),
        }
        super().__init__(controls, settings, (1.1, 0.9, 1), head_start=3)

    def _start(self) -> Iterator[Progress]:
        chosen = {name: control.value for name, control in self.controls.items()}
        self._data = load(chosen.pop("data"))
        if chosen["sparsity"] == "off":
            chosen["sparsity"] = None
        self.model = RBM(max_epochs=30, random_state=0, **chosen)
        return self.model.fit_steps(self._data.X_train)

    def _draw(self, *axes: Any) -> str:
        filters, digits, curve = axes
        plots.images(filters, self.model.W_.T[:25], "filters", columns=5, signed=True)
        shown = self._data.X_val[:8]
        pairs = np.stack([shown, self.model.reconstruct(shown)], axis=1).reshape(16, -1)
        plots.images(digits, pairs, "digit, reconstruction", columns=4)
        plots.curves(curve, self.model.history_, "loss")
        curve.set(ylabel="reconstruction error", xlim=(0, 30), ylim=(0, None))
        return self._where()
