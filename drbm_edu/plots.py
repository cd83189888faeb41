"""Functions from arrays to matplotlib axes, in one style that reads from the back of a room."""

import io
import warnings
from collections.abc import Mapping, Sequence
from functools import cache
from math import isqrt
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from .units import Unit

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#777777", "#000000"
CYCLE = [BLUE, ORANGE, GREEN, RED, PINK, SKY, BLACK, GREY]
INK = colormaps["Greys"].with_extremes(bad="#c6dff0")
WEIGHTS = colormaps["RdBu_r"].with_extremes(bad="white")
SHARPNESS = 2
_COLOURS = {
    "bernoulli": BLUE,
    "bipolar": ORANGE,
    "binomial": GREEN,
    "rectifiedlinear": RED,
    "ratecoded": PINK,
    "truncatedgaussian": SKY,
    "gaussian": GREY,
}


def colour(unit: Unit | str) -> str:
    """The colour that a unit has throughout the course."""
    name = type(unit).__name__ if isinstance(unit, Unit) else unit
    return _COLOURS.get(name.partition("(")[0].replace("_", "").lower(), BLACK)


def figure(columns: int = 1, rows: int = 1, height: float = 3.2, **grid: Any) -> tuple[Figure, Any]:
    """A figure and its axes. It needs no pyplot, so it changes no global setting."""
    # A narrow figure at a high resolution makes the default type large.
    fig = Figure(figsize=(8.4, height * 0.9), dpi=105, layout="constrained")
    FigureCanvasAgg(fig)
    axes = fig.subplots(rows, columns, **grid)
    for ax in fig.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_prop_cycle(color=CYCLE)
        ax.locator_params(nbins=5)
    return fig, axes


def bundle(fig: Figure, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A figure as Jupyter's (data, metadata): a PNG that is sharp on a high-resolution screen."""
    file = io.BytesIO()
    with warnings.catch_warnings(), rc_context({"savefig.bbox": "standard"}):
        # A student's labels may use letters that the font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        fig.canvas.print_figure(file, format="png", dpi=SHARPNESS * fig.dpi, facecolor="auto")
    data = {"image/png": file.getvalue(), "text/plain": alt}
    return data, {"image/png": {"alt": alt, "width": int(fig.bbox.width)}}


def show(fig: Figure, alt: str) -> None:
    """Display a figure, with a sentence for readers who cannot see it."""
    data, metadata = bundle(fig, alt)
    display(data, metadata=metadata, raw=True)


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
    lines = [np.hstack(line) for line in framed.reshape(-1, columns, *framed.shape[1:])]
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


def curves(
    ax: Axes, history: Sequence[dict[str, Any]], key: str = "val_error", **line: Any
) -> None:
    """Plot "val_error" or "loss" from a model's `history_` against the epoch."""
    rows = [row for row in history if key in row]
    scale, label = (100, "validation error (%)") if key == "val_error" else (1, "training loss")
    line.setdefault("marker", "." if len(rows) < 30 else "")
    ax.plot([row["epoch"] for row in rows], [scale * row[key] for row in rows], **line)
    ax.set(xlabel="epoch", ylabel=label)
    ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]


def spread(ax: Axes, groups: Mapping[str, Any], xlabel: str = "test error (%)") -> None:
    """One line for each group, with a dot for each run and a bar at their mean."""
    for place, (name, values) in enumerate(groups.items()):
        values, shade = np.asarray(values, dtype=float), colour(str(name).split(" ")[0].rstrip(","))
        heights = place + (np.linspace(-0.18, 0.18, len(values)) if len(values) > 1 else 0)
        ax.plot(values, heights, "o", color=BLUE if shade in (BLACK, GREY) else shade, alpha=0.75)
        ax.plot([values.mean()] * 2, [place - 0.33, place + 0.33], color=BLACK, linewidth=2)
    ax.set_yticks(range(len(groups)), [str(name) for name in groups], parse_math=False)
    ax.set(xlabel=xlabel, ylim=(len(groups) - 0.5, -0.5))


def critical_difference(ax: Axes, ranks: pd.DataFrame, level: float = 0.05) -> None:
    """Draw `experiments.ranks(rows)`. A bar joins models of which the tests tell no two apart."""
    ranks = ranks.sort_values("mean_rank", kind="stable")
    means, n, friedman_p = ranks.mean_rank.to_numpy(), len(ranks), ranks.friedman_p.iloc[0]
    alike = (ranks[[f"p vs {name}" for name in ranks.index]].to_numpy() >= level) | (
        friedman_p >= level
    )
    height, reached = n - 0.5, 0
    for first in range(n):
        last = max(i for i in range(first, n) if alike[first : i + 1, first : i + 1].all())
        if last > max(first, reached):  # or else it lies within an earlier bar
            height, reached = height + 0.4, last
            ax.plot(means[[first, last]], [height, height], color=BLACK, linewidth=4)
    ax.vlines(means, range(n), height, color=GREY, linewidth=0.8)
    ax.plot(means, range(n), "o", color=BLUE)
    ax.set_yticks(range(n), map(str, ranks.index), parse_math=False)
    ax.set(xticks=range(1, n + 1), xlim=(0.9, n + 0.1), ylim=(height + 0.5, -0.5))
    ax.set_xlabel(f"mean rank on {ranks.tables.iloc[0]} tables (1 is best)")
    ax.set_title(f"Friedman p = {friedman_p:.2g}. A bar joins models that are not told apart.")


def against_published(axes: Any, table: Any) -> None:
    """Draw `experiments.paper_a()` on three axes, one for each data set."""
    titles = {"mnist": "MNIST", "usps": "USPS", "20newsgroups": "20 Newsgroups"}
    # A "2 bins" row with a Bernoulli row's settings is that same row, printed twice.
    table = table.assign(unit=table.variant.replace("2 bins", "Bernoulli"))
    table = table.drop_duplicates(["dataset", "unit", "n_hidden", "rate"])
    table = table.sort_values("variant", key=lambda names: names.str.replace("B", " "))
    for ax, (dataset, title) in zip(axes, titles.items(), strict=True):
        rows = table[table.dataset == dataset]
        places, sd = np.arange(len(rows)), rows.published_sd.fillna(0)
        ax.errorbar(rows.published, places - 0.15, xerr=sd, fmt="o", color=BLACK, mfc="white")
        for place, row in enumerate(rows.itertuples()):
            shade = colour("Binomial" if "bins" in row.unit else row.unit)
            ax.errorbar(row.ours, place + 0.15, xerr=row.ours_sd, fmt="o", color=shade)
        ax.set_yticks(places, rows.variant)
        ax.set(title=title, xlabel="test error (%)", ylim=(len(rows) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=3)
    axes[0].figure.suptitle("○ published      ● ours      bars: ± one standard deviation")


@cache
def _outline(letter: str) -> Path:
    """A letter's shape, fitted into the unit square."""
    path = TextPath((0, 0), letter, prop=FontProperties(family="DejaVu Sans Mono", weight="bold"))
    box = path.get_extents()
    return Path((np.asarray(path.vertices) - box.min) / box.size, path.codes)


def logo(ax: Axes, heights: ArrayLike, letters: str) -> None:
    """Stack each position's letters by height: red above 0, blue below, and a grey block for a gap.

    `heights` has a value for each letter of each position, in the order of a one-hot row.
    """
    table = np.asarray(heights, dtype=float)
    if not table.size or table.size % len(letters) or not np.isfinite(table).all():
        raise ValueError(f"heights must hold {len(letters)} finite numbers for each position.")
    table = table.reshape(-1, len(letters))
    order = np.argsort(abs(table))  # the smallest letters lie nearest to 0
    table = np.take_along_axis(table, order, axis=1)
    above, below = table.clip(0).cumsum(axis=1), table.clip(None, 0).cumsum(axis=1)
    bases, span = np.where(table > 0, above - table, below), above.max() - below.min() or 1
    paths, colours = [], []
    for position, k in np.argwhere(abs(table) > span / 100):  # smaller ones could not be read
        letter, height, base = letters[order[position, k]], table[position, k], bases[position, k]
        place = Affine2D().scale(0.9, 0.95 * abs(height)).translate(position - 0.45, base)
        paths.append(_outline(letter).transformed(place))
        colours.append(GREY if letter == "-" else RED if height > 0 else BLUE)
    ax.add_collection(PathCollection(paths, facecolors=colours, linewidths=0), autolim=False)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="position", xlim=(-0.6, len(table) - 0.4), ylim=below.min() + np.array([0, span]))
