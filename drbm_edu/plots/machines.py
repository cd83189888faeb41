"""Pictures of a model: its wiring, its weights and its decisions."""

from collections.abc import Sequence
from math import isqrt
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from .style import BLUE, CYCLE, GREY, INK, RED, WEIGHTS


def _tiles(rows: ArrayLike, columns: int) -> np.ndarray:
    """Lay flat square images out in a grid, with a frame of NaN round each."""
    flat = np.atleast_2d(np.asarray(rows, dtype=np.float32))
    side = isqrt(flat.shape[1])
    if side**2 != flat.shape[1]:
        raise ValueError(f"Rows of {flat.shape[1]} values are not square images. Try ax.imshow.")
    # Enlarge tiny images, so that the frames stay thin. Their blocks need more room than strokes.
    columns, zoom, gap = min(columns, len(flat)), max(1, 28 // side), 1 if side >= 16 else 3
    squares = flat.reshape(-1, side, side).repeat(zoom, axis=1).repeat(zoom, axis=2)
    blanks = -len(flat) % columns  # to fill the last line
    framed = np.pad(squares, [(0, blanks), (0, gap), (0, gap)], constant_values=np.nan)
    lines = [np.hstack(list(line)) for line in framed.reshape(-1, columns, *framed.shape[1:])]
    return np.pad(np.vstack(lines), (gap, 0), constant_values=np.nan)


def images(
    ax: Axes, rows: ArrayLike, title: str = "", columns: int = 10, signed: bool = False
) -> None:
    """Show rows as ink on paper or, if `signed`, as weights: red above 0 and blue below."""
    flat = np.atleast_2d(rows)
    if signed:
        flat = flat / (np.abs(flat).max(axis=1, keepdims=True) + 1e-12)
    shades, lowest = (WEIGHTS, -1) if signed else (INK, 0)
    ax.imshow(_tiles(flat, columns), cmap=shades, vmin=lowest, vmax=1, interpolation="nearest")
    ax.set_title(title, parse_math=False)
    ax.set_axis_off()


def network(
    ax: Axes, layers: Sequence[Sequence[str]], weights: Sequence[ArrayLike] | None = None
) -> None:
    """Draw named units in layers, from the bottom up. Red edges are positive and blue negative."""
    places = [(np.arange(len(names)) + 0.5) / len(names) for names in layers]
    for depth in range(len(layers) - 1):
        shape = len(layers[depth]), len(layers[depth + 1])
        for (i, j), w in np.ndenumerate(np.zeros(shape) if weights is None else weights[depth]):
            shade = GREY if w == 0 else RED if w > 0 else BLUE
            ends = [places[depth][i], places[depth + 1][j]]
            ax.add_artist(Line2D(ends, [depth, depth + 1], color=shade, lw=0.8 + 1.5 * abs(w)))
    for depth, names in enumerate(layers):
        disc = {"boxstyle": "circle", "facecolor": "white" if depth else "#dddddd"}
        for x, name in zip(places[depth], names, strict=True):
            ax.text(x, depth, name, size=13, ha="center", va="center", bbox=disc, parse_math=False)
    ax.set(xlim=(0, 1), ylim=(-0.25, len(layers) - 0.75))
    ax.set_axis_off()


def boundary(ax: Axes, model: Any, X: np.ndarray, y: np.ndarray, title: str = "") -> None:
    """Shade the plane by a classifier's P(y|x), under the points X."""
    margin = np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0) / 25, 1)
    (left, low), (right, high) = X.min(axis=0) - margin, X.max(axis=0) + margin
    plane = np.dstack(np.meshgrid(np.linspace(left, right, 36), np.linspace(low, high, 36)))
    colours = to_rgba_array([CYCLE[k % len(CYCLE)] for k in range(len(model.classes_))])[:, :3]
    mixed = model.predict_proba(plane.reshape(-1, 2)) @ colours
    tints = (140 + 115 * mixed.clip(0, 1)).astype(np.uint8)
    ax.imshow(
        tints.reshape(36, 36, 3),
        extent=(left, right, low, high),
        origin="lower",
        aspect="auto",
        interpolation="bilinear",
    )
    for label, shade in zip(model.classes_, colours, strict=True):
        ax.plot(*X[y == label].T, ".", color=shade, markersize=4)
    ax.set_title(title, parse_math=False)
    ax.set_axis_off()
