"""Controls of one size, so that they line up and wrap on a narrow screen."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w


def look(width: int = 280) -> dict[str, Any]:
    return {"layout": {"width": f"{width}px"}, "style": {"description_width": "92px"}}


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> Any:
    if isinstance(step, int):
        return w.IntSlider(value, low, high, step, description=label, **look())
    return w.FloatSlider(value, min=low, max=high, step=step, description=label, **look())


def ladder(label: str, value: Any, options: Sequence[Any]) -> Any:
    """A slider over a few chosen values."""
    return w.SelectionSlider(value=value, options=options, description=label, **look())


def menu(label: str, options: Any, value: Any = None) -> Any:
    chosen = {} if value is None else {"value": value}
    return w.Dropdown(options=options, description=label, **chosen, **look())


def tick(label: str, value: bool) -> Any:
    return w.Checkbox(value, description=label, **look())


def text(label: str, value: str, placeholder: str = "") -> Any:
    return w.Text(value, description=label, placeholder=placeholder, **look())


def row(children: Sequence[Any]) -> Any:
    return w.HBox(list(children), layout={"flex_flow": "row wrap", "align_items": "center"})
