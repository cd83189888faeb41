"""Kept runs: one table, keyed to the curves, for every explorer that trains."""

import html
from dataclasses import dataclass, field, replace
from itertools import cycle, product
from typing import Any, Self

import ipywidgets as w

from ... import plots
from .panel import ceiling

# Lengths of ink and gap, in line widths. The run in progress is the only solid line.
DASHES = [(4, 2), (1, 1.5), (6, 2, 1, 2), (9, 4)]


@dataclass(frozen=True)
class Row:
    """One model of a run, as it stood at one moment."""

    history: Any  # a copy of whatever its curves are drawn from
    epochs: int
    result: dict[str, float]
    settings: dict[str, Any] = field(default_factory=dict)  # beyond those on the controls
    colour: str = ""
    state: str = ""
    number: int = 0  # 0 until it is kept
    dashes: tuple[float, ...] = ()

    @classmethod
    def of(cls, model: Any, colour: str = "", **settings: Any) -> Self:
        """The row of one of our estimators. Pre-training gives no result, so it is left out."""
        history = [line for line in model.history_ if not line["phase"].startswith("pre-")]
        result = {}
        if history and "val_error" in history[-1]:
            result["validation error (%)"] = 100 * history[-1]["val_error"]
        elif history:
            result["reconstruction error"] = history[-1]["loss"]
        return cls(history, len(history), result, settings, colour)

    @property
    def look(self) -> dict[str, Any]:
        """The style of its line, for `plot`."""
        style, width = ((0, self.dashes), 1.5) if self.dashes else ("-", 2.2)
        return {"color": self.colour, "linestyle": style, "linewidth": width}

    def is_comparable(self, other: "Row") -> bool:
        """Errors on different data do not belong on the same axes."""
        return bool(self.settings.get("data") == other.settings.get("data"))

    def sentence(self) -> str:
        return "".join(f" Validation error {line['val_error']:.1%}." for line in self.history[-1:])


class KeptRuns(w.HTML):
    def __init__(self, labels: dict[str, str]) -> None:
        super().__init__()
        self.labels, self.rows = labels, list[Row]()
        self.add_class("drbm-runs")

    def keep(self, rows: list[Row]) -> None:
        """The same settings give the same run, so they share a row: the one that got furthest."""
        for row in rows:
            if (twin := self._twin(row)) is None:
                taken = [(kept.dashes, kept.colour) for kept in self.rows]
                looks = [*product(DASHES, [row.colour]), *product(DASHES, plots.CYCLE)]
                dashes, colour = min((look for look in looks if look[1]), key=taken.count)
                number = len(self.rows) + 1
                self.rows.append(replace(row, number=number, dashes=dashes, colour=colour))
            elif row.epochs >= twin.epochs + (twin.state != "unfinished"):
                key: Any = {"number": twin.number, "colour": twin.colour, "dashes": twin.dashes}
                self.rows[twin.number - 1] = replace(row, **key)

    def beside(self, current: list[Row]) -> list[Row]:
        """The kept rows and then the current ones, with no row twice."""
        kept, now = self.rows, []
        for row, spare in zip(current, cycle(plots.CYCLE)):
            twin = self._twin(row)
            if twin and (twin.epochs, twin.state) == (row.epochs, row.state):
                kept = [other for other in kept if other is not twin]
                row = replace(row, number=twin.number)
            now.append(replace(row, colour=row.colour or spare))
        return kept + now

    def show(self, current: list[Row]) -> None:
        """The table, newest first, with only those settings that differ."""
        rows = self.beside(current)
        names = dict.fromkeys(name for row in rows for name in row.settings)
        columns = {name: {repr(row.settings.get(name, "–")) for row in rows} for name in names}
        differing = [name for name in names if len(columns[name]) > 1]
        results = dict.fromkeys(name for row in rows for name in row.result)
        heads = ["curve", "run", *differing, "epochs", *results]
        lines = ["".join(_cell("th", self.labels.get(head, head)) for head in heads)]
        for row in sorted(rows, key=lambda row: (bool(row.dashes), -row.number * bool(row.dashes))):
            run = row.number if row.dashes else f"{row.number}, now" if row.number else "now"
            cells = [run, *(row.settings.get(name, "–") for name in differing)]
            cells += [f"{row.epochs}, {row.state}"]
            cells += [_figure(name, row.result.get(name)) for name in results]
            key = _swatch(row) if current and row.is_comparable(rows[-1]) else "not drawn"
            lines.append(f"<td>{key}</td>" + "".join(_cell("td", cell) for cell in cells))
        table = "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"
        self.value = table if self.rows or len(rows) > 1 else ""

    def _twin(self, row: Row) -> Row | None:
        return next((kept for kept in self.rows if kept.settings == row.settings), None)


def _figure(name: str, value: float | None) -> str:
    return "–" if value is None else f"{value:.1f}" if name.endswith("(%)") else f"{value:#.3g}"


def _cell(tag: str, value: Any) -> str:
    value = ("no", "yes")[value] if isinstance(value, bool) else value
    text = html.escape(f"{value:g}" if isinstance(value, float) else str(value))
    return f'<{tag} class="tex2jax_ignore">{text}</{tag}>'


def _swatch(row: Row) -> str:
    dashes = " ".join(str(2 * length) for length in row.dashes) or "none"
    path = f'<path d="M0 6H52" stroke="{row.colour}" stroke-width="3" stroke-dasharray="{dashes}"/>'
    return f'<svg width="52" height="12" style="background: white">{path}</svg>'


def draw_runs(ax: Any, rows: list[Row], key: str, epochs: float, least: float) -> None:
    """Each row's "loss" or "val_error", under a round top that is `least` or more."""
    for row in rows:
        plots.curves(ax, row.history, key, marker="o" if row.epochs == 1 else "", **row.look)
    if key == "loss":
        top = ceiling(max([least, *(line[key] for row in rows for line in row.history)]))
    else:  # the first errors may be far above the rest, and it is the last that matter
        ends = [105 * line[key] for row in rows for line in row.history[-1:]]
        top = min(100, max(least, ceiling(max(ends, default=0))))
    ax.set(xlim=(0, epochs), ylim=(0, top))
