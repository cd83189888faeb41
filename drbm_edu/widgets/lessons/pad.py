"""Lesson 00: draw a digit, and watch the model read it."""

from collections.abc import Callable, Mapping, Sequence
from math import isqrt
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from PIL import Image, ImageDraw
from scipy import ndimage
from sklearn.base import BaseEstimator

from ... import plots
from ..engine import Explorer, Panel, Setting, Value, load
from .own_model import probabilities
from .squares import as_squares

PIXELS = 28 * 28
PATCH = 4  # the side of the squares that are wiped out in turn
EXAMPLE = Setting("example", "test row", 3, (0, 99))
EMPTY = "The pad is empty. Draw a digit, or move the slider for a test digit."


class Canvas(anywidget.AnyWidget):
    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    strokes: Any = traitlets.List().tag(sync=True)


def as_mnist(strokes: list[list[list[float]]]) -> np.ndarray:
    """Prepare strokes as MNIST was: fitted into 20×20 pixels, then centred by mass in 28×28."""
    zoom, pen = 8, 2.5
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = (20 - pen) * zoom / max((high - low).max(), 20)
    page = Image.new("L", (28 * zoom, 28 * zoom))
    draw = ImageDraw.Draw(page)
    radius = pen * zoom / 2
    for stroke in strokes:
        path = (np.array(stroke) - (low + high) / 2) * scale + 14 * zoom
        draw.line(path.ravel().tolist(), fill=255, width=int(2 * radius))
        for x, y in path:
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), fill=255)
    ink = np.asarray(page.reduce(zoom), np.float32) / 255
    offset = np.round(14 - np.array(ndimage.center_of_mass(ink)))
    return ndimage.shift(ink, offset, order=0).ravel()


class Pad(Explorer):
    """An explorer of one digit: the test row of its `EXAMPLE` slider, until you draw or clear."""

    def __init__(self, settings: Mapping[str, Value], panels: Sequence[float]) -> None:
        self._last_example: int | None = None
        self._canvas = Canvas()
        self._canvas.observe(self._on_stroke, "strokes")
        buttons = {"Clear": self._clear}
        super().__init__(settings=settings, panels=panels, buttons=buttons, beside=self._canvas)

    def set(self, **settings: Value) -> None:
        """Move several controls at once. An `example` comes back even if its slider is there."""
        if "example" in settings:
            self._last_example = None
        super().set(**settings)

    def changed(self) -> None:
        """Another test row wipes the pad. The other controls keep your drawing."""
        if self.chosen["example"] != self._last_example:
            self._last_example = self.chosen["example"]
            self._canvas.strokes = []
            self._is_cleared = False

    @property
    def shows_example(self) -> bool:
        """Whether the digit is the test row, and not yours."""
        return not (self._is_cleared or self._strokes())

    def digit(self) -> np.ndarray:
        """The 784 pixels on show."""
        if self.shows_example:
            return load("mnist-5k").X_test[self.chosen["example"]]
        strokes = self._strokes()
        return as_mnist(strokes) if strokes else np.zeros(PIXELS)

    def _strokes(self) -> list[list[list[float]]]:
        # A click that never moved leaves no ink.
        return [points for points in self._canvas.strokes if np.ptp(points, axis=0).any()]

    def _on_stroke(self, change: traitlets.Bunch) -> None:
        if change["new"]:
            self.refresh()

    def _clear(self) -> None:
        self._canvas.strokes = []
        self._is_cleared = True


class DrawingPad(Pad):
    """A pad for your own digit, with P(y|x) from a model that was trained on MNIST.

    `model` is a DRBM, anything else with `predict_proba`, or that function itself. The last panel
    shows a DRBM's hidden units or, for any other model, the ink that its answer rests on.
    `draw(ax, x)` fills that panel instead, given the digit's 784 pixels. It may return a sentence
    for the status line.
    """

    alt = "A digit, the probability of each class, and what lies behind the answer."
    offered = (EXAMPLE,)

    def __init__(
        self,
        model: object,
        *,
        draw: Callable[[Panel, np.ndarray], str | None] | None = None,
        **settings: Value,
    ) -> None:
        _check_model(model)
        self._model = model
        self._own_panel = draw
        super().__init__(settings, panels=(1, 1.3, 1))

    def draw(self, left: Panel, middle: Panel, right: Panel) -> str:
        x = self.digit()
        chances = probabilities(self._model, x[None])[0]
        classes = getattr(self._model, "classes_", range(len(chances)))
        plots.images(left, x, "x: a test digit" if self.shows_example else "x: your digit")
        middle.set(title="P(y|x)", xlabel="class y", xlim=(-0.7, len(chances) - 0.3), ylim=(0, 1))
        middle.set_xticks(range(len(chances)), map(str, classes), parse_math=False)
        if not x.any():
            right.set_axis_off()
            return EMPTY

        colour = plots.colour(getattr(self._model, "unit_", "bernoulli"))
        middle.bars(range(len(chances)), chances, facecolor=colour)
        best = chances.argmax()
        whose = "Test" if self.shows_example else "Your"
        reading = f"the model reads {classes[best]}, with probability {chances[best]:.2f}"
        return f"{whose} digit: {reading}. {self._draw_last_panel(right, x, best)}".strip()

    def _draw_last_panel(self, ax: Panel, x: np.ndarray, best: int) -> str:
        if self._own_panel:
            sentence = self._own_panel(ax, x)
            return sentence if isinstance(sentence, str) else ""
        if hasattr(self._model, "hidden_means"):
            ax.imshow(_as_picture(self._model.hidden_means([x])[0]), cmap="Greys")
            ax.set(title="hidden units", xlabel="darker is more active", xticks=[], yticks=[])
        else:
            support = _as_picture(self._support(x, best))
            reach = np.abs(support).max() + 1e-12
            ax.imshow(support, cmap="RdBu_r", vmin=-reach, vmax=reach)
            ax.set(title="ink that counts", xlabel="red: for its answer", xticks=[], yticks=[])
        return ""

    def _support(self, x: np.ndarray, best: int) -> np.ndarray:
        """For each pixel's ink, how far the answer's log odds fall when its patch is wiped out."""
        row, column = np.indices((28, 28)).reshape(2, -1) // PATCH
        patch = row * (28 // PATCH) + column
        wiped = np.where(patch == np.unique(patch)[:, None], 0, x)
        chances = probabilities(self._model, np.vstack([x, wiped]))
        rest = np.delete(chances, best, axis=1).sum(axis=1)
        log_odds = np.log(chances[:, best] + 1e-30) - np.log(rest + 1e-30)
        return x * (log_odds[0] - log_odds[1:])[patch]


def _as_picture(values: np.ndarray) -> np.ndarray:
    square = as_squares(values[None], None, fill=np.nan)
    return square.reshape(isqrt(square.size), -1)


def _check_model(model: object) -> None:
    reader = getattr(model, "predict_proba", model)
    is_unfitted = isinstance(model, BaseEstimator) and not hasattr(model, "classes_")
    if not callable(reader) or is_unfitted or getattr(model, "n_features_in_", PIXELS) != PIXELS:
        raise ValueError(
            "The pad needs a model fitted on 28×28 digits, as in mnist-5k: anything with "
            "predict_proba, or a function from rows of 784 pixels to rows of probabilities."
        )
