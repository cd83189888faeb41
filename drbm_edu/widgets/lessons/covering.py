"""Lesson 19: cover part of a digit, and ask the model what it was and why."""

import numpy as np
from matplotlib.colors import to_rgb
from scipy.special import softmax

from ... import formulas, plots
from ...formulas.missing import by_mean_field
from ...models import DRBM
from ..engine import Panel, Setting, Value, ceiling
from .pad import EMPTY, EXAMPLE, PIXELS, Pad

SIDE = 28
ROW, COLUMN = np.indices((SIDE, SIDE)).reshape(2, -1)
# How soon each pixel is covered, from 0 to 1, as the cover grows.
COVERS = {
    "from below": (SIDE - 1 - ROW) / SIDE,
    "from above": ROW / SIDE,
    "from the left": COLUMN / SIDE,
    "from the right": (SIDE - 1 - COLUMN) / SIDE,
    "at random": np.random.default_rng(0).permutation(PIXELS) / PIXELS,
}
RUNNER_UP = "the runner-up"
UNITS_SHOWN = 5


class CoverPad(Pad):
    """A pad whose digit is partly covered, for a hybrid DRBM that was trained on MNIST.

    The model fills the gaps in and reads the digit. The last two panels split the log-odds of its
    answer against a rival class, among the hidden units and among the filled-in digit's pixels.
    """

    alt = "A partly covered digit filled in, each class's probability, and the votes behind them."
    offered = (
        EXAMPLE,
        Setting("cover", "cover", "from below", list(COVERS)),
        Setting("covered", "covered (%)", 40, (0, 100, 5)),
        Setting("rival", "and not", RUNNER_UP, [RUNNER_UP, *"0123456789"]),
    )

    def __init__(self, model: DRBM, **settings: Value) -> None:
        _check_model(model)
        self._model = model
        super().__init__(settings, panels=(1, 1.1, 1.1, 1))

    def draw(self, digit: Panel, classes: Panel, units: Panel, pixels: Panel) -> str:
        x = self.digit().round()
        missing = COVERS[self.chosen["cover"]] < self.chosen["covered"] / 100
        chances, filled = self._read(x, missing)
        _draw_filled(digit, filled, missing)
        classes.set(title="P(y | what is seen)", xlabel="class y", xlim=(-0.7, 9.7), ylim=(0, 1))
        classes.set_xticks(range(10))
        if not x.any():
            units.set_axis_off()
            pixels.set_axis_off()
            return EMPTY

        best = int(chances.argmax())
        rival = self._rival(chances)
        classes.bars(range(10), chances)
        self._draw_votes(units, filled, best, rival)
        self._draw_strokes(pixels, filled, best, rival)
        seen = f"With {missing.sum()} of the {PIXELS} pixels covered"
        return f"{seen}, the model reads {best}, with probability {chances[best]:.2f}."

    def _read(self, x: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What `predict_proba` and `complete` give, from one run of mean field."""
        model = self._model
        parameters = model.W_, model.U_, model.b_, model.c_, model.d_
        seen = np.where(missing, 0, x).astype(model.W_.dtype)
        scores, filled = by_mean_field(seen[None], missing[None], *parameters, model.unit_)
        return softmax(scores[0]), filled[0]

    def _rival(self, chances: np.ndarray) -> int:
        """The chosen class, or the runner-up if that is the answer itself."""
        best, runner_up = np.argsort(-chances, kind="stable")[:2]
        chosen = self.chosen["rival"]
        return int(runner_up if chosen in (RUNNER_UP, str(best)) else chosen)

    def _draw_votes(self, ax: Panel, x: np.ndarray, best: int, rival: int) -> None:
        votes = self._model.votes([x])[0]
        margins = votes[best] - votes[rival]
        loudest = np.argsort(-np.abs(margins))[:UNITS_SHOWN]
        rest = margins.sum() - margins[loudest].sum()
        biases = self._model.d_[best] - self._model.d_[rival]
        sizes = np.append(margins[loudest], [rest, biases])
        colours = np.where(sizes > 0, plots.RED, plots.BLUE).tolist()
        ax.bars(range(len(sizes)), sizes, across=True, facecolor=colours)
        ax.set_yticks(range(len(sizes)), [*map(str, loudest), "rest", "biases"])
        reach = ceiling(max(2, np.abs(sizes).max()))
        ax.set_xticks([-reach, 0, reach])
        ax.set(title=f"units: {best}, not {rival}", xlabel="log-odds")
        ax.set(xlim=(-reach, reach), ylim=(len(sizes) - 0.5, -0.5))

    def _draw_strokes(self, ax: Panel, x: np.ndarray, best: int, rival: int) -> None:
        model = self._model
        alpha = formulas.drbm.alphas(x[None], model.W_, model.U_, model.c_)[0]
        means = model.unit_.mean(model.unit_.cap(alpha))
        slopes = model.W_ @ (means[best] - means[rival])
        plots.images(ax, x * slopes, f"red ink: {best}", signed=True)


def _draw_filled(ax: Panel, filled: np.ndarray, missing: np.ndarray) -> None:
    """Black ink on white where the digit is seen, and blue ink on pale blue where it is not."""
    paper = np.where(missing[:, None], to_rgb("#dcebf7"), to_rgb("white"))
    ink = np.where(missing[:, None], to_rgb(plots.BLUE), to_rgb(plots.BLACK))
    picture = paper + filled[:, None] * (ink - paper)
    ax.imshow(picture.clip(0, 1).reshape(SIDE, SIDE, 3), interpolation="nearest")
    ax.set_title("blue: filled in")
    ax.set_axis_off()


def _check_model(model: object) -> None:
    is_hybrid = isinstance(model, DRBM) and getattr(model, "is_hybrid_", False)
    reads_digits = getattr(model, "n_features_in_", 0) == PIXELS
    if not (is_hybrid and reads_digits and list(getattr(model, "classes_", [])) == list(range(10))):
        raise ValueError(
            "CoverPad needs a hybrid DRBM, fitted on 28×28 pictures of the digits 0 to 9, as in "
            "DRBM(150, generative_weight=1).fit(digits.X_train, digits.y_train)."
        )
