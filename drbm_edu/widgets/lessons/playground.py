"""Lessons 04 and 10: train any DRBM, or a hybrid one, and compare runs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.transforms import Bbox, BboxTransform

from ... import DRBM, datasets, plots, units
from ..engine import SEED, UNIT, Row, Run, Setting, Trainer, ceiling, draw_runs, load
from .dreams import as_squares

RATES = ["auto", 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100]
ALL_VARIANTS, VARIANTS = "all variants", ["bernoulli", "bipolar", "binomial", "rectified_linear"]
SIZED = {"binomial": units.Binomial, "rate_coded": units.RateCoded}


class Playground(Trainer):
    """Every DRBM hyperparameter on a control. `model` is the one being trained.

    `unit` is a name or any `Unit`, and `data` is a name or a `Dataset`. The unit "all variants"
    trains paper A's four side by side, and `models` then holds them by name. `gradient` is a
    function to train with, as in `DRBM.fit`.
    """

    _alt = "A DRBM's decision regions or filters, beside its loss and validation error."
    models: dict[str, DRBM]
    _offered = (
        Setting("data", "data", "spirals", [*datasets.NAMES], datasets.Dataset),
        UNIT._replace(range=[*units.NAMES, ALL_VARIANTS]),
        Setting("bins", "bins / copies", 4, (2, 16)),
        Setting("n_hidden", "hidden units", 20, [1, 2, 5, 10, 20, 50, 100, 200, 500]),
        Setting("learning_rate", "rate", "auto", RATES),
        Setting("batch_size", "batch", 10, [1, 3, 10, 30, 100, 500]),
        SEED,
    )
    _panels, _head_start = (1.1, 1, 1), 8

    def _own_buttons(self) -> dict[str, Callable[[], None]]:
        return {"All variants": self._run_all_variants}

    def _run_all_variants(self) -> None:
        if self.controls["unit"].value != ALL_VARIANTS:
            self.set(unit=ALL_VARIANTS)
        self._run()

    def _start(self) -> Run:
        menu = self.controls["unit"]
        names = VARIANTS if menu.value == ALL_VARIANTS else [menu.value]
        self.controls["bins"].disabled = not SIZED.keys() & set(names)
        data = self._data = self._load(self._value("data"))
        rows = data.X_train, data.y_train, data.X_val, data.y_val
        shared = self._values("n_hidden", "learning_rate", "batch_size")
        shared |= {"max_epochs": 100, "decay": False, "patience": None}
        self.models, runs = {}, []
        for name in names:
            unit = SIZED[name](self._value("bins")) if name in SIZED else menu.own.get(name, name)
            self.models[name] = DRBM(unit=unit, random_state=self._value("seed"), **shared)
            runs.append(self.models[name].fit_steps(*rows, **self._values("gradient")))
        self.model = self.models[names[0]]
        return (progress for progress, *_ in zip(*runs, strict=True))

    def _settings(self) -> dict[str, Any]:
        return {name: value for name, value in super()._settings().items() if name != "bins"}

    def _rows(self) -> list[Row]:
        rows = []
        for name, model in self.models.items():
            bins = {"bins": self._value("bins")} if name in SIZED else {}
            rows.append(Row.of(model, plots.colour(model.unit_), unit=name, **bins))
        return rows

    def _draw(self, picture: Any, loss: Any, error: Any) -> str:
        rows = self._compared()
        self._draw_models(picture)
        end = ceiling(max(10, *(row.epochs for row in rows)))
        errors = [100 * line["val_error"] for row in rows for line in row.history]
        usual = 20 if self._data.image_shape else 50
        draw_runs(loss, rows, "loss", end, least=1)
        draw_runs(error, rows, "val_error", end, least=ceiling(max([usual, *errors])))
        if len(self.models) == 1:
            return f"{self._where()} Rate {self.model.learning_rate_:g}.{rows[-1].sentence()}"
        return self._where() + " All four stop when one fails." * bool(self._failure)

    def _draw_models(self, ax: Any) -> None:
        data, models = self._data, list(self.models.values())
        if data.image_shape:
            W = np.vstack([model.W_.T[: 16 // len(models)] for model in models])
            title = "columns of W" if len(models) == 1 else "W: a row for each unit"
            columns = 4 if len(models) == 1 else len(W) // 4
            plots.images(ax, as_squares(W, data), title, columns, signed=True)
        elif data.X_train.shape[1] == 2 and isinstance(data.X_train, np.ndarray):
            self._draw_regions(ax, data.X_train[:500], data.y_train[:500])
        else:
            U = np.vstack([model.U_ / np.abs(model.U_).max() for model in models])
            ax.imshow(U, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
            ax.set_title("U: a row for each class")
            ax.set_axis_off()

    def _draw_regions(self, ax: Any, X: np.ndarray, y: np.ndarray) -> None:
        if len(self.models) == 1:
            return plots.boundary(ax, self.model, X, y, "P(y|x)")
        # Four planes share the panel, each shrunk into a quarter of it.
        for (name, model), (row, column) in zip(self.models.items(), np.ndindex(2, 2), strict=True):
            earlier, x0, y0 = len(ax.marks()), 0.53 * column, 0.5 * (1 - row)
            plots.boundary(ax, model, X[:100], y[:100])
            plane = Bbox(np.reshape(ax.images[-1].get_extent(), (2, 2)).T)
            shrink = BboxTransform(plane, Bbox.from_bounds(x0, y0, 0.47, 0.4))
            for artist in ax.marks()[earlier:]:
                artist.set_transform(shrink + ax.transData)
            ax.labels(x0 + 0.235, y0 + 0.44, [name], plots.colour(name))
        ax.set(xlim=(0, 1), ylim=(0, 1))


class HybridExplorer(Trainer):
    """A DRBM on 1,000 digits, with a slider for the weight of log P(x, y).

    `gradient` is a function for the discriminative term, as in `DRBM.fit`.
    """

    _alt = "A hybrid DRBM's filters, and its validation error beside those of the kept runs."
    _offered = (
        Setting("generative_weight", "generative λ", 0.1, [0, 0.003, 0.01, 0.03, 0.1, 0.3, 1]),
        Setting("dropout", "dropout", 0, (0, 0.8, 0.1)),
        UNIT,
        Setting("n_hidden", "hidden units", 100, [25, 50, 100, 200]),
        SEED,
    )
    _panels, _head_start = (1.2, 1), 10

    def _start(self) -> Run:
        data, chosen = load("mnist-5k"), self._values()
        seed, gradient = chosen.pop("seed"), chosen.pop("gradient", None)
        self.model = DRBM(max_epochs=30, patience=None, random_state=seed, **chosen)
        X, y = data.X_train[:1000], data.y_train[:1000]
        return self.model.fit_steps(X, y, data.X_val, data.y_val, gradient=gradient)

    def _draw(self, filters: Any, curve: Any) -> str:
        W, rows = self.model.W_, self._compared()
        largest = np.sort(np.argsort(-np.linalg.norm(W, axis=0))[:24])
        plots.images(filters, W.T[largest], "the largest filters", columns=6, signed=True)
        draw_runs(curve, rows, "val_error", 30, least=30)
        return self._where() + rows[-1].sentence()
