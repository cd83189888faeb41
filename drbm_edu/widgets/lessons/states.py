"""Lessons 03 and 11: choose a set of states, and see the activation that it implies."""

import html
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import ipywidgets as w
import numpy as np

from ... import units
from ...plots import BLACK, GREY, RED, SKY
from ..engine import UNIT, Explorer, Setting, ceiling

TYPED = "the typed states"
MAX_STATES, MAX_SIZE, REACH = 16, 1000, 5
# Our units with endlessly many states: the sum over them all, and a bell's states to draw.
SUMS = {
    units.RectifiedLinear: r"\frac{1}{1 - e^{\alpha}}",
    units.TruncatedGaussian: r"\int_0^\infty e^{h\alpha - h^2/2}\,dh",
    units.Gaussian: r"\int_{-\infty}^\infty e^{h\alpha - h^2/2}\,dh",
}
BELLS = {units.TruncatedGaussian: np.linspace(0, 9, 200), units.Gaussian: np.linspace(-9, 9, 200)}


def _numbers(name: str, typed: str) -> list[float]:
    words = re.findall(r"[^\s,;{}\[\]()]+", re.sub(r" ?/ ?", "/", typed.replace("−", "-")))
    if len(words) > MAX_STATES:
        raise ValueError(f"The explorer draws up to {MAX_STATES} {name}. Remove some.")
    try:
        parts = [word.partition("/") for word in words]
        values = [float(top) / (float(bottom) if bar else 1) for top, bar, bottom in parts]
    except (ValueError, ZeroDivisionError):
        advice = f"Write the {name} as numbers, like -1, 0, 1.5 or 1/3, not {typed!r}."
        raise ValueError(advice) from None
    if not all(abs(value) <= MAX_SIZE for value in values):
        raise ValueError(f"Keep the {name} between -{MAX_SIZE} and {MAX_SIZE}.")
    return values


def _typeset(value: float) -> str:
    digits = np.format_float_positional(value, 10, fractional=False, trim="-")
    fraction = Fraction(abs(value)).limit_denominator(100)
    if len(digits) > 6 and abs(fraction - abs(value)) < 1e-12 and fraction.denominator > 1:
        return "-" * (value < 0) + rf"\frac{{{fraction.numerator}}}{{{fraction.denominator}}}"
    return digits


def _term(state: float, weight: float) -> str:
    if state == 0:
        return _typeset(weight)
    multiple = {1.0: "", -1.0: "-"}.get(state, _typeset(state))
    return ("" if weight == 1 else _typeset(weight)) + rf"e^{{{multiple}\alpha}}"


def _listed(unit: Any) -> units.States | None:
    """A unit with few enough states to list, as those states, with repeats added up."""
    is_huge = max(getattr(unit, size, 0) for size in ("n_bins", "n_copies")) > MAX_SIZE
    if is_huge or (listed := unit.finite_states()) is None:
        return None
    states, places = np.unique(listed[0], return_inverse=True)
    return units.States(states.tolist(), np.bincount(places, listed[1]).tolist())


def _formula(unit: Any, listed: units.States | None) -> str:
    """A(α) as HTML, or nothing for a unit that does not say."""
    if closed := SUMS.get(type(unit), getattr(unit, "latex", "")):
        return html.escape(rf"\(\Large A(\alpha) = \log\left({closed}\right)\)")
    if not listed:
        return ""
    terms = list(map(_term, listed.values, listed.weights))
    terms = terms if len(terms) <= MAX_STATES else [*terms[:3], r"\dots", terms[-1]]
    # Each term is a formula of its own, since a line can break only between formulas.
    total = r"\)<wbr>\(\Large {} + ".join(terms)
    return rf"\(\Large A(\alpha) = \log\bigl({total}\bigr)\)"


class StatesExplorer(Explorer):
    """A unit with the states that you type, or else `unit`, which is a name or any `Unit`.

    `activation`, a function of α, is drawn on top.
    """

    _alt = "A unit's distribution over its states, its log-partition, and its activation."
    _offered = (
        UNIT._replace(default=TYPED, range=[TYPED, *units.NAMES]),
        Setting("alpha", "α", 1, (-REACH, REACH, 0.1)),
        Setting("states", "states", "0, 1", ""),
        Setting("weights", "weights", "", ""),
    )

    def __init__(
        self, activation: Callable[[Any], Any] | units.Unit | None = None, **settings: Any
    ) -> None:
        if isinstance(activation, units.Unit):
            settings["unit"], activation = activation, None
        self._activation, self._formula = activation, w.HTMLMath(layout={"overflow": "auto hidden"})
        controls = self._controls(settings)
        controls["weights"].placeholder = "all 1"
        super().__init__(controls, {}, (1, 1, 1), below=[self._formula])

    def _changed(self) -> None:
        is_typed, formula = self.controls["unit"].value == TYPED, ""
        self.controls["states"].disabled = self.controls["weights"].disabled = not is_typed
        try:
            if is_typed:
                states, weights = (_numbers(n, self._value(n)) for n in ("states", "weights"))
                self._unit: Any = units.States(states, weights or None)
            else:
                self._unit = units.get(self._value("unit"))
            self._listed = _listed(self._unit)
            formula = _formula(self._unit, self._listed)
        finally:
            self._formula.value = formula

    def _draw(self, chances: Any, log_partition: Any, activation: Any) -> str:
        unit, grid = self._unit, np.unique(self._unit.cap(np.linspace(-REACH, REACH, 201)))
        alpha = float(unit.cap(np.array(self._value("alpha"))))
        mean, level = unit.mean(alpha), unit.log_partition(alpha)
        self._draw_distribution(chances, alpha, grid[[0, -1]])
        chances.plot(mean, 0, "^", color=RED, markersize=12, clip_on=False)
        chances.set_xlim(min(mean, chances.get_xlim()[0]), max(mean, chances.get_xlim()[1]))
        chances.set(title="distribution (▲ its mean)", xlabel="state")
        log_partition.plot(grid, unit.log_partition(grid), color=BLACK)
        log_partition.axline((alpha, level), slope=mean, color=RED)
        log_partition.set_title("A(α) and its tangent")
        means = unit.mean(grid)
        # Enough decimals to see the mean move, however large the states or small their gaps.
        decimals = 3 - int(np.clip(np.log10(np.ptp(means[np.isfinite(means)]) + 1e-12), -9, 0))
        activation.plot(grid, means, color=BLACK)
        activation.plot(alpha, mean, "^", color=RED, markersize=10, clip_on=False)
        activation.set_title("activation A′(α)")
        yours = self._activation(grid) if self._activation else None
        if yours is not None and yours is not ...:
            activation.plot(grid, yours, "--", color=SKY, linewidth=3, label="yours")
            activation.legend(loc="upper left")
        for ax in (log_partition, activation):
            ax.set(xlabel="α", xlim=(-REACH, REACH), xticks=[-4, 0, 4])
        is_capped = not np.isclose(alpha, self._value("alpha"))
        cap = f"This unit's sum diverges further out, so α is held at {alpha:g}. " * is_capped
        meaning = "the slope of the tangent, and the height of the activation"
        return f"{cap}Mean state {float(mean):z.{decimals}f}: {meaning}."

    def _draw_distribution(self, ax: Any, alpha: float, ends: np.ndarray) -> None:
        unit, continuous = self._unit, False
        if self._listed:
            states, heights = np.array(self._listed.values), self._listed.probabilities(alpha)
        elif isinstance(unit, units.DerivedUnit):
            (states, heights), continuous = unit.distribution(alpha), unit.continuous
        elif type(unit) is units.RectifiedLinear:
            states = np.arange(ceiling(max(10, 5 * unit.mean(alpha))) + 1)
            heights = np.exp(states * alpha - unit.log_partition(alpha))
        elif type(unit) in BELLS:
            states, continuous = BELLS[type(unit)], True
            heights = np.exp(states * alpha - states**2 / 2 - unit.log_partition(alpha))
        else:
            note = "this unit gives only\nA and its slope"
            ax.text(0.5, 0.5, note, ha="center", transform=ax.transAxes)
            ax.set(xlim=unit.mean(ends) + np.array([-0.1, 0.1]), ylim=(0, 1))
            return
        margin = np.ptp(states) / 10
        ax.set_xlim(min(states) - margin, max(states) + margin)
        if continuous:
            ax.fill_between(states, heights, facecolor=GREY)
            ax.set(ylabel="density", ylim=(0, ceiling(max(1, heights.max()))))
        else:
            width = max(margin / 15, min(margin / 2, 0.7 * np.diff(np.sort(states)).min()))
            ax.bars(states, heights, width=width, facecolor=BLACK)
            ax.set(ylabel="probability", ylim=(0, 1))
