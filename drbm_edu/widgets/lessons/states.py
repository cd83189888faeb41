"""Lessons 03 and 11: choose a set of states, and see the activation that it implies."""

import html
import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import ipywidgets as w
import numpy as np
from matplotlib.ticker import MaxNLocator

from ... import units
from ...plots import BLACK, GREY, RED, SKY
from ..engine import UNIT, Explorer, Followed, Panel, Setting, Value, ceiling, is_ours

TYPED = "the typed states"
MAX_STATES, MAX_SIZE, REACH = 16, 1000, 5
LETTERS_ACROSS = 19  # that fit under a panel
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
        sign = "-" if value < 0 else ""
        return sign + rf"\frac{{{fraction.numerator}}}{{{fraction.denominator}}}"
    return digits


def _term(state: float, weight: float) -> str:
    if state == 0:
        return _typeset(weight)
    multiple = {1.0: "", -1.0: "-"}.get(state, _typeset(state))
    return ("" if weight == 1 else _typeset(weight)) + rf"e^{{{multiple}\alpha}}"


def _listed(unit: units.Unit) -> units.States | None:
    """A unit with few enough states to list, as those states, with repeats added up."""
    is_huge = max(getattr(unit, size, 0) for size in ("n_bins", "n_copies")) > MAX_SIZE
    if is_huge or (listed := unit.finite_states()) is None:
        return None
    states, places = np.unique(listed[0], return_inverse=True)
    return units.States(states.tolist(), np.bincount(places, listed[1]).tolist())


def _formula(unit: units.Unit, listed: units.States | None) -> str:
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


def _draw_given(ax: Panel, function: Callable[..., object], grid: np.ndarray) -> None:
    heights = function(grid)
    if heights is not None and heights is not ...:
        label = "the course's" if is_ours(function) else "yours"
        ax.plot(grid, np.asarray(heights), "--", color=SKY, linewidth=3, label=label)
        ax.legend(loc="upper left")


def _tick_label(value: float) -> str:
    plain = np.format_float_positional(value + 0.0, 12, fractional=False, trim="-")
    short = min(plain, f"{value:.12g}", key=len) if len(plain) > 9 else plain
    return short.replace("-", "−")


@lru_cache(8)  # moving α leaves the limits as they are
def _ticks(low: float, high: float) -> tuple[list[float], list[str]]:
    """As many round ticks as have room, since a label such as 999.75 is long."""
    for n_gaps in (5, 4, 3, 2, 1):
        places = MaxNLocator(n_gaps, steps=[1, 2, 5, 10]).tick_values(low, high)
        ticks = [place for place in places if low <= place <= high]
        labels = [_tick_label(tick) for tick in ticks]
        room = LETTERS_ACROSS * (places[1] - places[0]) / (high - low)
        if all((len(one) + len(other)) / 2 + 1 <= room for one, other in pairwise(labels)):
            return ticks, labels
    return ticks[:1], labels[:1]


class StatesExplorer(Explorer):
    """A unit with the states that you type, or else `unit`, which is a name or any `Unit`.

    `activation`, a function of α, is drawn on top.
    """

    alt = "A unit's distribution over its states, its log-partition, and its activation."
    offered = (
        UNIT._replace(default=TYPED, range=[TYPED, *units.NAMES]),
        Setting("alpha", "α", 1, (-REACH, REACH, 0.1)),
        Setting("states", "states", "0, 1", ""),
        Setting("weights", "weights", "", ""),
    )

    def __init__(
        self,
        activation: Callable[[np.ndarray], np.ndarray] | units.Unit | None = None,
        **settings: Value,
    ) -> None:
        if isinstance(activation, units.Unit):
            settings["unit"], activation = activation, None
        self._activation = Followed(activation) if activation else None
        self._formula = w.HTMLMath(layout={"overflow": "auto hidden"})
        super().__init__(settings=settings, panels=(1, 1, 1), below=[self._formula])
        self.controls["weights"].placeholder = "all 1"

    def changed(self) -> None:
        chosen = self.chosen
        is_typed = self.controls["unit"].value == TYPED
        self.controls["states"].disabled = self.controls["weights"].disabled = not is_typed
        formula = ""  # for settings that are refused
        try:
            if is_typed:
                states = _numbers("states", chosen["states"])
                weights = _numbers("weights", chosen["weights"])
                self._unit: units.Unit = units.States(states, weights or None)
            else:
                self._unit = units.get(chosen["unit"])
            self._listed = _listed(self._unit)
            formula = _formula(self._unit, self._listed)
        finally:
            self._formula.value = formula

    def draw(self, chances: Panel, log_partition: Panel, activation: Panel) -> str:
        unit = self._unit
        grid = np.unique(unit.cap(np.linspace(-REACH, REACH, 201)))
        alpha = float(unit.cap(np.array(self.chosen["alpha"])))
        mean, means = float(unit.mean(alpha)), unit.mean(grid)

        self._draw_distribution(chances, alpha, grid[[0, -1]])
        low, high = chances.get_xlim()
        chances.plot(mean, 0, "^", color=RED, markersize=12, clip_on=False)
        chances.set_xlim(min(mean, low), max(mean, high))
        chances.set(title="distribution (▲ its mean)", xlabel="state")
        chances.set_xticks(*_ticks(*chances.get_xlim()))

        log_partition.plot(grid, unit.log_partition(grid), color=BLACK)
        log_partition.axline((alpha, float(unit.log_partition(alpha))), slope=mean, color=RED)
        log_partition.set_title("A(α) and its tangent")

        activation.plot(grid, means, color=BLACK)
        activation.plot(alpha, mean, "^", color=RED, markersize=10, clip_on=False)
        activation.set_title("activation A′(α)")
        if self._activation:
            _draw_given(activation, self._activation.newest(), grid)
        for ax in (log_partition, activation):
            ax.set(xlabel="α", xlim=(-REACH, REACH), xticks=[-4, 0, 4])

        # Enough decimals to see the mean move, however large the states or small their gaps.
        spread = np.ptp(means[np.isfinite(means)])
        decimals = 3 - int(np.clip(np.log10(spread + 1e-12), -9, 0))
        meaning = "the slope of the tangent, and the height of the activation"
        status = f"Mean state {mean:z.{decimals}f}: {meaning}."
        if np.isclose(alpha, self.chosen["alpha"]):
            return status
        return f"This unit's sum diverges further out, so α is held at {alpha:g}. {status}"

    def _draw_distribution(self, ax: Panel, alpha: float, ends: np.ndarray) -> None:
        unit, continuous = self._unit, False
        if self._listed:
            states, heights = np.array(self._listed.values), self._listed.probabilities(alpha)
        elif isinstance(unit, units.DerivedUnit):
            (states, heights), continuous = unit.distribution(alpha), unit.continuous
        elif type(unit) is units.RectifiedLinear:
            states = np.arange(ceiling(max(10, 5 * float(unit.mean(alpha)))) + 1)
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
