"""What every explorer shares. An event changes the state, and `_show` derives the rest from it."""

import asyncio
import html
import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

import ipywidgets as w

from ... import datasets
from ...models import one_thread
from ...reopening import WIDGET_VIEW
from . import loading
from .controls import Menu, Range, Setting, Value, check, controls_for, put, signature_with
from .functions import place_of
from .kernel import LOCK, STOP_BUTTON, at_shutdown
from .panel import Panel
from .picture import Bundle, Picture

# A sharp picture is slow to make, so it waits for longer than the gaps between key presses.
REST_SECONDS = 0.7
INCHES, INCHES_BESIDE_A_WIDGET = 8.4, 6.4
STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
RESTARTED = (
    "The kernel was restarted or shut down, so this is only the last picture. To get the controls "
    "back, choose <b>Run &gt; Run All Cells</b>."
)
Action = Callable[[], None]
_OPEN: "WeakSet[Explorer]" = WeakSet()


def message(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "The kernel's stop button cut this short."
    kind = "" if isinstance(error, ValueError | OSError) else f"{type(error).__name__}: "
    words = f"{kind}{error}" or type(error).__name__
    return words + place_of(error)


class Explorer(w.VBox):
    """Controls above a picture. `explorer` makes one from a drawing function.

    A subclass gives `alt` and `offered`, and writes `draw`. `controls` and `buttons` hold the
    widgets by name, `status` is the line above the picture, and `error` the alarm on show, if any.

    Parameters
    ----------
    controls
        Ready-made ipywidgets controls by name, to follow those of `offered`.
    settings
        The values at which controls start.
    panels
        The relative width of each panel.
    ranges
        The ranges that `offered` leaves open, since they depend on the explorer's data.
    buttons
        A function for each button, by its label.
    above, beside, below
        Other widgets, to go round the picture.
    """

    alt = ""  #: The picture in a sentence, for those who cannot see it.
    offered: Sequence[Setting] = ()  #: Each is a control, and a keyword argument.

    def __init_subclass__(cls, **options: Any) -> None:
        """Show help and Sphinx each setting, in place of `**settings` or `*args, **kwargs`."""
        super().__init_subclass__(**options)
        cls.__signature__ = signature_with(cls.__init__, cls.offered)

    def __init__(
        self,
        controls: Mapping[str, w.Widget] | None = None,
        settings: Mapping[str, Value] | None = None,
        panels: Sequence[float] = (1,),
        *,
        ranges: Mapping[str, Range] | None = None,
        buttons: Mapping[str, Action] | None = None,
        above: Sequence[w.Widget] = (),
        beside: w.Widget | None = None,
        below: Sequence[w.Widget] = (),
    ) -> None:
        settings = settings or {}
        self.controls = controls_for(self.offered, ranges or {}) | dict(controls or {})
        if unknown := settings.keys() - self.controls.keys():
            name = type(self).__name__
            raise TypeError(f"{name} takes {[*self.controls]}, but not {min(unknown)!r}.")
        self.buttons = {name: self._button(name, act) for name, act in (buttons or {}).items()}
        self.status = self.error = ""
        # A fault lasts until the controls are sound again. A problem answers one event only.
        self._fault = self._problem = ""
        self._applying = False
        self._picture = Picture(panels, INCHES if beside is None else INCHES_BESIDE_A_WIDGET)
        self._status = w.HTML().add_class("drbm-status")
        self._alarm = w.HTML()
        pictures = [self._picture] if beside is None else [beside, self._picture]
        super().__init__(
            [
                w.GridBox(list(self.controls.values())).add_class("drbm-controls"),
                *above,
                w.HBox([*self.buttons.values(), self._status]).add_class("drbm-bar"),
                self._alarm,
                w.HBox(pictures).add_class("drbm-pictures"),
                *below,
                # The style sheet hides this line for as long as the kernel lives.
                w.HTML(f"<style>{STYLE}</style>{RESTARTED}").add_class("drbm-restarted"),
            ]
        )
        self.add_class("drbm-explorer").add_class(f"drbm-{type(self).__name__}")
        for name, control in self.controls.items():
            control.add_class(f"drbm-{name}").observe(self._on_change, "value")
        _OPEN.add(self)
        self.set(**settings)

    __signature__: inspect.Signature = signature_with(__init__, ())

    # What a subclass writes.

    def changed(self) -> None:
        """Called before drawing, when a control has moved. It may move others, with no event."""

    # A subclass names its own panels, which only this signature lets a type checker accept.
    def draw(self, *panels: Any, **_: Any) -> str | None:
        """Fill the emptied panels, and return the status line."""
        raise NotImplementedError(f"{type(self).__name__} needs a method draw(self, ax).")

    def warning(self) -> str:
        """An alarm to show above the picture, or nothing if all is well."""
        return ""

    # What anyone may read or call.

    @property
    def chosen(self) -> dict[str, Value]:
        """Each control's value. A name on a menu gives the object that it stands for."""
        return {name: self._value(name) for name in self.controls}

    @property
    def axes(self) -> list[Panel]:
        """The panels, as `draw` left them."""
        return self._picture.blitter.panels

    def set(self, **settings: Value) -> None:
        """Move several controls at once, by their names in `controls`."""
        for name, value in settings.items():
            if name not in self.controls:
                raise ValueError(f"No control is named {name!r}. Choose from {[*self.controls]}.")
            check(name, self.controls[name], value)
        with LOCK:
            is_within_an_event = self._applying
            self._applying = True
            try:
                for name, value in settings.items():
                    put(self.controls[name], value)
            finally:
                if not is_within_an_event:
                    self._respond(self._apply)

    def refresh(self) -> None:
        """Draw again, after an event that is neither a control's nor a button's."""
        self._respond()

    def lay_out_again(self) -> None:
        """Have the next frame find new margins for its labels, which is too slow to do always."""
        self._picture.blitter.arrangement = None

    def load(self, data: "str | datasets.Dataset") -> "datasets.Dataset":
        """A data set. A download or a slow read takes the old picture away, and says so."""

        def report(file: str, done: int, total: int) -> None:
            if STOP_BUTTON.is_pressed:
                raise KeyboardInterrupt
            share = f" of {total / 1e6:.1f}" if total else ""
            self._say(f"Downloading {file}: {done / 1e6:.1f}{share} MB. The stop button ■ cancels.")

        if isinstance(data, datasets.Dataset):
            return data
        STOP_BUTTON.is_pressed = False
        if loading.is_slow(data):
            self._picture.hide()
            self._alarm.value = ""
            self._say(f"Loading {data}…")
        return loading.load(data, report)

    def close(self) -> None:
        """Remove the explorer from the screen, and free its controls and its picture."""
        with LOCK:
            if self in _OPEN:
                _OPEN.remove(self)
                self._picture.free()
                _close_parts(self)
            super().close()

    # From events to the state.

    def _value(self, name: str) -> Value:
        control = self.controls[name]
        return control.meaning if isinstance(control, Menu) else control.value

    def _on_change(self, _: object) -> None:
        with LOCK:
            if not self._applying:
                self._respond(self._apply)

    def _button(self, name: str, action: Action) -> w.Button:
        button = w.Button(description=name)
        button.on_click(lambda _: self._respond(action))
        return button.add_class("drbm-" + name.lower().replace(" ", "-"))

    def _apply(self) -> None:
        """Bring the state into line with the controls. Meanwhile none of them sets off an event."""
        self._fault = ""
        self._applying = True
        try:
            self._changed()
        except BaseException as error:
            self._fault = message(error)
            raise
        finally:
            self._applying = False

    def _changed(self) -> None:
        self.changed()

    def _respond(self, action: Action = lambda: None, redraw: bool = True) -> None:
        """Act, then show the state. A callback's exception would be invisible, so show that too."""
        with LOCK, one_thread():
            if self not in _OPEN:
                return
            self.error = self._fault  # a button's function can see that the settings are refused
            self._problem = ""
            try:
                action()
            except Exception as error:
                self._problem = message(error)
            except KeyboardInterrupt as error:
                self._problem = message(error)
                raise
            finally:
                if redraw or self._problem:
                    self._show()

    # From the state to the screen.

    @property
    def _alt(self) -> str:
        return self.alt or type(self).__name__

    def _show(self) -> None:
        self.error = self._fault or self._problem
        try:
            if self._fault:
                self._blank()
            else:
                self._paint()
                self.error = self.error or self.warning()
        except Exception as error:
            self.error = self.error or message(error)
            self._blank()
        box = f'<div role="alert" class="drbm-alarm">{html.escape(self.error)}</div>'
        self._alarm.value = box if self.error else ""

    def _paint(self) -> None:
        self._say(self._picture.paint(self._draw))
        # With no event loop, there is no screen to sharpen the picture for.
        with suppress(RuntimeError):
            loop = asyncio.get_running_loop()
            loop.call_later(REST_SECONDS, self._rest, self._picture.frame_number)

    def _draw(self, *panels: Panel) -> str:
        status = self.draw(*panels)
        return status if isinstance(status, str) else ""

    def _blank(self) -> None:
        """With no picture of these settings, show none: the last one is of other settings."""
        self._picture.hide()
        self._say("")

    def _say(self, status: str) -> None:
        self.status = status
        self._status.value = f"<b>{html.escape(status)}</b>" if status else ""

    def _rest(self, frame_number: int) -> None:
        """Swap a quick frame that has stayed on the screen for a sharp one."""
        picture = self._picture
        with LOCK:
            if self not in _OPEN or frame_number != picture.frame_number:
                return
            if picture.is_on_show and not picture.sharp:
                if picture.was_freed:
                    self._show()
                picture.sharpen(self._alt)

    _ipython_display_ = None  # ipywidgets 7 has one, which IPython would prefer to the next method

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        self._rest(self._picture.frame_number)
        data, metadata = self._picture.sharp or ({}, {})
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        # An error goes into the text, where nbval will see it.
        data = {WIDGET_VIEW: view} | data | {"text/plain": self.error or self._alt}
        return data, metadata | {"drbm_edu": {"explorer": type(self).__name__}}


def _close_parts(widget: w.Widget) -> None:
    """ipywidgets holds on to every widget, layout and style until it is closed."""
    own = [getattr(widget, name) for name in ("layout", "style") if hasattr(widget, name)]
    for part in [*own, *getattr(widget, "children", ())]:
        _close_parts(part)
        part.close()


def _retire_all() -> None:
    """ipywidgets marks its widgets when the kernel restarts, but not when it is shut down."""
    for explorer in list(_OPEN):
        explorer.add_class("jupyter-widgets-disconnected")


at_shutdown(_retire_all)
