"""What every explorer shares. An event changes the state, and `_show` derives the rest from it."""

import asyncio
import base64
import html
import inspect
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import ipywidgets as w

from ... import datasets
from ...models import one_thread
from .controls import FIRST, Menu, Setting, check, control_for, put, setting_for
from .frames import Blitter

# JupyterLab may deliver widget messages on another thread than the one that runs cells.
LOCK = threading.RLock()
# A sharp picture is slow to make, so it waits for longer than the gaps between key presses.
REST_SECONDS = 0.7
STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
RESTARTED = (
    "The kernel was restarted, so this is only the last picture. To get the controls back, choose "
    "<b>Run &gt; Run All Cells</b>."
)
_LOADED: dict[str, datasets.Dataset] = {}


def load(name: str, **options: Any) -> datasets.Dataset:
    if name not in _LOADED:
        _LOADED[name] = datasets.load(name, **options)
    return _LOADED[name]


def message(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "The kernel's stop button cut this short."
    kind = "" if isinstance(error, ValueError | OSError) else f"{type(error).__name__}: "
    return f"{kind}{error}" or type(error).__name__


@lru_cache(6)
def _blitter_of(explorer: "Explorer") -> Any:
    """A figure is most of an explorer's memory, so only those in recent use keep theirs."""
    return Blitter(*explorer._shape)


class Explorer(w.VBox):
    """Controls above a picture. `explorer` makes one from a drawing function.

    `controls` and `buttons` hold the widgets by name, and `error` is the message on show, if any.
    """

    _alt = ""
    _offered: Sequence[Setting] = ()
    _blitter = property(_blitter_of)

    def __init_subclass__(cls, **options: Any) -> None:
        """Show help and Sphinx each setting, in place of `**settings` or `*args, **kwargs`."""
        super().__init_subclass__(**options)
        _, *given = inspect.signature(cls.__init__).parameters.values()
        if cls._offered and given and given[-1].kind is inspect.Parameter.VAR_KEYWORD:
            kind, names = inspect.Parameter.KEYWORD_ONLY, [one.name for one in given[:-1]]
            rest = [setting for setting in cls._offered if setting.name not in names]
            given[-1:] = [inspect.Parameter(one.name, kind, default=one.default) for one in rest]
        cls.__signature__ = inspect.Signature(given)

    def __init__(
        self,
        controls: dict[str, Any],
        settings: dict[str, Any],
        panels: Sequence[float],
        *,
        buttons: dict[str, Callable[[], None]] | None = None,
        beside: Any = None,
        below: Sequence[Any] = (),
    ) -> None:
        self.controls, self._applying = controls, False
        # A fault lasts until the controls are sound again. Any other error answers one event only.
        self._fault = self.error = ""
        self._shape = panels, 8.4 if beside is None else 6.4
        self._frame_number, self._sharp = 0, tuple[Any, ...]()
        # At JupyterLab's usual type of 13 px, this shows the picture at its own size.
        width = f"{self._blitter.figure.bbox.width / 13:.3f}em"
        self._picture = w.Image(format="url", layout={"width": width}).add_class("drbm-picture")
        self._status, self._alarm = w.HTML().add_class("drbm-status"), w.HTML()
        self.buttons = {name: self._button(name, act) for name, act in (buttons or {}).items()}
        pictures = [self._picture] if beside is None else [beside, self._picture]
        grid = w.GridBox(list(controls.values())).add_class("drbm-controls")
        bar = w.HBox([*self.buttons.values(), self._status]).add_class("drbm-bar")
        gallery = w.HBox(pictures).add_class("drbm-pictures")
        # The style sheet hides this line for as long as the kernel lives.
        restarted = w.HTML(f"<style>{STYLE}</style>{RESTARTED}").add_class("drbm-restarted")
        super().__init__([grid, bar, self._alarm, gallery, *below, restarted])
        self.add_class("drbm-explorer").add_class(f"drbm-{type(self).__name__}")
        for name, control in controls.items():
            control.add_class(f"drbm-{name}").observe(self._on_change, "value")
        self.set(**settings)

    # The base class's own signature: that of `__init__`, less `self`.
    __signature__ = inspect.signature(partial(__init__, None))  # type: ignore[arg-type]

    def set(self, **settings: Any) -> None:
        """Move several controls at once, by their names in `controls`."""
        for name, value in settings.items():
            if name not in self.controls:
                raise ValueError(f"No control is named {name!r}. Choose from {[*self.controls]}.")
            check(name, self.controls[name], value)
        with LOCK:
            self._applying = True
            try:
                for name, value in settings.items():
                    put(self.controls[name], value)
            finally:
                self._respond(self._apply)

    def close(self) -> None:
        """Remove the explorer from the screen, and free its controls and its picture."""
        with LOCK:
            if self.comm and hasattr(self, "_picture"):
                _blitter_of.cache_clear()
                self._sharp, self._picture.value = (), b""
                _close_parts(self)
            super().close()

    # What a subclass writes or calls.

    def _changed(self) -> None:
        """Called before drawing, when any control has moved."""

    def _draw(self, *axes: Any, **_: Any) -> str:
        """Fill the emptied axes, and return the line of plain text to show above them."""
        raise NotImplementedError

    def _controls(self, settings: dict[str, Any], **ranges: Any) -> dict[str, Any]:
        """A control for each of `_offered`, at `settings`. `ranges` are those that it left open."""
        controls = {}
        for name, label, default, usual, takes in self._offered:
            controls[name] = control_for(label, default, ranges.get(name, usual), takes)
            if settings.get(name, default) is not default:
                put(controls[name], settings[name])
        if unknown := settings.keys() - controls.keys():
            raise TypeError(f"{type(self).__name__} takes {[*controls]}, but not {min(unknown)!r}.")
        return controls

    def _value(self, name: str) -> Any:
        control = self.controls[name]
        is_menu = isinstance(control, Menu)
        return control.own.get(control.value, control.value) if is_menu else control.value

    def _values(self, *names: str) -> dict[str, Any]:
        return {name: self._value(name) for name in self.controls if name in names or not names}

    def _load(self, data: str | datasets.Dataset) -> datasets.Dataset:
        """A data set. A download or a slow read takes the old picture away, and says so."""

        def report(file: str, done: int, total: int) -> None:
            share = f" of {total / 1e6:.1f}" if total else ""
            self._say(f"Downloading {file}: {done / 1e6:.1f}{share} MB. The stop button ■ cancels.")

        if isinstance(data, datasets.Dataset):
            return data
        if data not in _LOADED and data in datasets.BENCHMARKS:
            self._blank(f"Loading {data}…")
        return load(data, progress=report)

    # From events to the state.

    def _on_change(self, _: Any) -> None:
        with LOCK:
            if not self._applying:
                self._respond(self._apply)

    def _button(self, name: str, action: Callable[[], None]) -> Any:
        button = w.Button(description=name)
        button.on_click(lambda _: self._respond(action))
        return button.add_class("drbm-" + name.lower().replace(" ", "-"))

    def _apply(self) -> None:
        """Call `_changed`. Meanwhile no control sets off an event."""
        self._fault, self._applying = "", True
        try:
            self._changed()
        except BaseException as error:
            self._fault = message(error)
            raise
        finally:
            self._applying = False

    def _respond(self, action: Callable[[], Any] = lambda: None, redraw: bool = True) -> None:
        """Act, then show the state. A callback's exception would be invisible, so show that too."""
        with LOCK, one_thread():
            if not self.comm:  # it has been closed
                return
            self.error = ""
            try:
                action()
            except Exception as error:
                self.error = message(error)
            finally:
                if redraw or self.error:
                    self._show()

    # From the state to the screen.

    def _show(self) -> None:
        self.error = self._fault or self.error
        try:
            if self._fault:
                self._blank("")
            else:
                self._paint()
        except Exception as error:
            self.error = self.error or message(error)
            self._blank("")
        box = f'<div role="alert" class="drbm-alarm">{html.escape(self.error)}</div>'
        self._alarm.value = self.error and box

    def _paint(self) -> None:
        blitter = self._blitter
        for panel in blitter.panels:
            panel.empty()
        status = self._draw(*blitter.panels)
        if blitter.figure.axes != blitter.panels:
            _blitter_of.cache_clear()
            raise ValueError("An explorer cannot add axes, as colorbar and twinx do.")
        self._send_picture(blitter.quick(), "jpeg")
        self._picture.layout.display = None
        self._say(status)
        self._frame_number, self._sharp = self._frame_number + 1, ()
        # With no event loop, there is no screen to sharpen the picture for.
        with suppress(RuntimeError):
            asyncio.get_running_loop().call_later(REST_SECONDS, self._rest, self._frame_number)

    def _blank(self, status: str) -> None:
        """With no picture of these settings, show none: the last one is of other settings."""
        self._sharp, self._picture.layout.display, self._alarm.value = (), "none", ""
        self._say(status)

    def _say(self, status: str) -> None:
        self._status.value = status and f"<b>{html.escape(status)}</b>"

    def _send_picture(self, content: bytes, kind: str) -> None:
        # A browser shows a data URL sooner than raw bytes, which go by way of another process.
        self._picture.value = f"data:image/{kind};base64,".encode() + base64.b64encode(content)

    def _rest(self, frame_number: int) -> None:
        """Swap a quick frame that has stayed on the screen for a sharp one."""
        with LOCK:
            is_on_show = frame_number == self._frame_number and not self._picture.layout.display
            if self.comm and is_on_show and not self._sharp:
                if not self._blitter.arrangement:  # its figure was freed, and this one is blank
                    self._show()
                self._sharp = self._blitter.sharp(self._alt)
                self._send_picture(self._sharp[0]["image/png"], "png")

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self._rest(self._frame_number)
        data, metadata = self._sharp or ({}, {})
        # An error goes into the text, where nbval will see it.
        data = super()._repr_mimebundle_(**options) | data | {"text/plain": self.error or self._alt}
        return data, metadata | {"drbm_edu": {"explorer": type(self).__name__}}


def explorer(alt: str, widths: Sequence[float] = (), /, **ranges: Any) -> Callable[[Any], Any]:
    """Turn a drawing function into a subclass of `Explorer`, with a control for each of `ranges`.

    The function gets matplotlib axes for each other argument that has no default, and may return
    a line of text. `alt` describes the picture, and `widths` are the panels' relative widths.
    """
    if not isinstance(alt, str):
        raise ValueError('Describe the picture first, as in @explorer("A sine wave.", n=(1, 9)).')

    def decorate(draw: Callable[..., Any]) -> type[Explorer]:
        given = inspect.signature(draw).parameters
        panels = [name for name in given if name not in ranges and given[name].default is FIRST]
        if unknown := [name for name in ranges if name not in given]:
            raise ValueError(f"{draw.__name__} has no argument named {unknown[0]}. Add one.")
        if not panels or len(widths) not in (0, len(panels)):
            raise ValueError(
                f"{draw.__name__} needs an argument with no default for each panel, as in "
                f"{draw.__name__}(ax, ...). It has {panels}, and the widths are {list(widths)}."
            )

        def set_up(self: Any, **settings: Any) -> None:
            Explorer.__init__(self, self._controls(settings), {}, widths or [1] * len(panels))

        def fill(self: Any, *axes: Any) -> str:
            status = draw(**dict(zip(panels, axes, strict=True)), **self._values())
            return status if isinstance(status, str) else ""

        offered = [setting_for(name, given[name].default, ranges[name]) for name in ranges]
        members = {"__init__": set_up, "_draw": fill, "_alt": alt, "_offered": offered}
        members |= {"__doc__": draw.__doc__, "__module__": draw.__module__}
        return type(draw.__name__, (Explorer,), members)

    return decorate


def _close_parts(widget: Any) -> None:
    """ipywidgets holds on to every widget, layout and style until it is closed."""
    own = [getattr(widget, name) for name in ("layout", "style") if hasattr(widget, name)]
    for part in [*own, *getattr(widget, "children", ())]:
        _close_parts(part)
        part.close()
