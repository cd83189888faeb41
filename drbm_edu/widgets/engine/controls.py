"""An explorer's settings, and the controls that stand for them."""

import inspect
import math
from dataclasses import is_dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import ipywidgets as w
import traitlets

from ... import units

FIRST = inspect.Parameter.empty  # in place of a default: start at the first choice
LOOK = {"layout": {"width": "auto"}, "style": {"description_width": "8em"}}
CHOOSERS = w.Dropdown, w.SelectionSlider, w.SelectMultiple
OWNERS = {"drbm_edu": "the course's ", "__main__": "this notebook's "}


class Setting(NamedTuple):
    """A keyword argument of an explorer, which is also one of its controls."""

    name: str
    label: str
    default: Any
    range: Any = None  # as for `explorer`, or None if it depends on the explorer's data
    takes: Any = ()  # the class of objects, such as `Unit`, that may stand in for a name on a menu


SEED = Setting("seed", "seed", 0, (0, 9))
UNIT = Setting("unit", "unit", "bernoulli", [*units.NAMES], units.Unit)


# By default the kernel echoes each move of a slider to the browser, where it holds up the picture.
class WholeSlider(w.IntSlider):
    value = traitlets.CInt().tag(sync=True, echo_update=False)


class Slider(w.FloatSlider):
    value = traitlets.CFloat().tag(sync=True, echo_update=False)


class Ladder(w.SelectionSlider):
    index = traitlets.Int(0).tag(sync=True, echo_update=False)


class Menu(w.Dropdown):
    """A menu of names. A unit, a data set or a function joins it under a name."""

    options: Any

    def __init__(self, label: str, choices: Any, takes: Any = ()) -> None:
        super().__init__(options=list(choices), description=label, **LOOK)
        self.takes, self.own = takes, dict(choices) if isinstance(choices, dict) else {}

    def name_for(self, thing: Any) -> str:
        for name, known in self.own.items():
            if known is thing:
                return name
        name = stem = _name_of(thing)[:40]
        copies = 1
        while name in self.options:
            name = f"{stem} ({(copies := copies + 1)})"
        self.own[name] = thing
        self.options = [*self.options, name]
        return name


def _name_of(thing: Any) -> str:
    if callable(thing):
        whose = OWNERS.get(str(getattr(thing, "__module__", "")).partition(".")[0], "")
        return whose + str(getattr(thing, "__name__", "function"))
    plain = repr(thing) if is_dataclass(thing) else type(thing).__name__
    return str(getattr(thing, "name", "") or plain)


def check(name: str, control: Any, value: Any) -> None:
    """Refuse a value that the control would silently change, or refuse obscurely."""
    if hasattr(control, "min"):
        if not isinstance(value, Real) or not control.min <= value <= control.max:
            raise ValueError(f"{name} runs from {control.min} to {control.max}, not to {value!r}.")
        if isinstance(control, w.IntSlider) and value % 1:
            raise ValueError(f"{name} must be a whole number, not {value}.")
    elif isinstance(control, CHOOSERS) and value is not control.value:
        pairs = control.options.items() if isinstance(control.options, dict) else control.options
        choices = [pair[1] if isinstance(pair, tuple) else pair for pair in pairs]
        for one in value if isinstance(control, w.SelectMultiple) else [value]:
            if not isinstance(one, getattr(control, "takes", ())) and one not in choices:
                raise ValueError(f"{name} cannot be {one!r}. Choose from {choices}.")
    elif isinstance(control, w.Text) and not isinstance(value, str):
        raise ValueError(f"{name} must be text in quotes, not {value!r}.")


def put(control: Any, value: Any) -> None:
    check(control.description, control, value)
    is_own = isinstance(value, getattr(control, "takes", ()))
    control.value = control.name_for(value) if is_own else value


def setting_for(name: str, default: Any, choices: Any) -> Setting:
    match choices:
        case tuple([str(label), list() | dict() as options]):
            return Setting(name, label, default, options)
        case tuple([str(label), *numbers]):
            return Setting(name, label, default, tuple(numbers))
    return Setting(name, name, default, choices)


def control_for(label: str, default: Any, choices: Any, takes: Any = ()) -> Any:
    """The control that a range stands for."""
    match choices:
        case bool():
            control = w.Checkbox(choices, description=label, **LOOK)
        case str():
            control = w.Text(choices, description=label, **LOOK)
        case list() if any(isinstance(choice, Real) for choice in choices):
            control = Ladder(options=choices, description=label, **LOOK).add_class("drbm-ladder")
        case list() | dict() if choices:
            control = Menu(label, choices, takes)
        case tuple([Real(), Real()] | [Real(), Real(), Real()]) if _is_sound(*choices):
            control = _slider(label, default, *choices)
        case _:
            raise ValueError(
                f"For {label}, give (low, high), (low, high, step), a list or dict of choices, "
                f"True or False, or text, and not {choices!r}."
            )
    if default is not FIRST and default is not None:
        put(control, default)
    return control


def _is_sound(low: float, high: float, step: float = 1) -> bool:
    return -math.inf < low <= high < math.inf and step > 0


def _slider(label: str, default: Any, low: float, high: float, step: float | None = None) -> Any:
    numbers = low, high, step or 1, default if isinstance(default, Real) else 0
    if all(isinstance(number, Integral) for number in numbers):
        return WholeSlider(low, min=low, max=high, step=step or 1, description=label, **LOOK)
    step = step or 10.0 ** math.floor(math.log10((high - low or 1) / 20))
    options = {"description": label, "readout_format": ".3g" if step < 0.01 else ".2f"}
    return Slider(low, min=low, max=high, step=step, **options, **LOOK)
