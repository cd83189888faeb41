"""What every explorer shares: controls, a picture that never blanks, and visible errors."""

import html
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import ipywidgets as w

from .. import datasets
from ..models._training import one_thread
from ..plots._style import CYCLE, bundle, figure, png
from ._controls import row
from ._frames import FrameCanvas

# JupyterLab may deliver widget messages on another thread than the one that runs cells.
LOCK = threading.RLock()
load = cache(datasets.load)


class Explorer(w.VBox):
    """Controls above a picture. A subclass passes its controls and writes `_draw`.

    `controls` and `buttons` hold the widgets by name, and `error` is the message on show, if any.
    """

    _alt = ""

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
        self.controls, self.error, self._setting = controls, "", False
        self._figure = figure(len(panels), width_ratios=panels)[0]
        FrameCanvas(self._figure)
        self._lay_out_again()
        if beside is not None:
            self._figure.set_figwidth(6.4)
        self._picture = w.Image(format="png", layout={"max_width": "100%", "min_width": "0"})
        self._status, self._alarm = w.HTML(), w.HTML()
        self._picture.add_class("drbm-picture")
        self._status.add_class("drbm-status")
        self.buttons = {name: self._button(name, act) for name, act in (buttons or {}).items()}
        pictures = [self._picture] if beside is None else [beside, self._picture]
        super().__init__(
            [
                row(list(controls.values())),
                row([*self.buttons.values(), self._status]),
                self._alarm,
                w.HBox(pictures, layout={"align_items": "center"}),
                *below,
            ]
        )
        self.add_class("drbm-explorer").add_class(f"drbm-{type(self).__name__}")
        for name, control in controls.items():
            control.add_class(f"drbm-{name}").observe(self._on_change, "value")
        self.set(**settings)

    def set(self, **settings: Any) -> None:
        """Move several controls at once, by their names in `controls`."""
        for name, value in settings.items():
            self._check_setting(name, value)
        with LOCK:
            self._setting = True
            try:
                for name, value in settings.items():
                    self.controls[name].value = value
            finally:
                self._setting = False
            self._respond(self._changed)

    def _check_setting(self, name: str, value: Any) -> None:
        if name not in self.controls:
            raise ValueError(f"No control is named {name!r}. Choose from {list(self.controls)}.")
        control = self.controls[name]
        if hasattr(control, "min") and not control.min <= value <= control.max:
            raise ValueError(f"{name} runs from {control.min} to {control.max}, not to {value}.")
        if isinstance(control, w.Dropdown | w.SelectionSlider) and value not in control.options:
            raise ValueError(f"{name} cannot be {value!r}. Choose from {list(control.options)}.")

    def _value(self, name: str) -> Any:
        return self.controls[name].value

    def _changed(self) -> None:
        """Called before redrawing, when any control has moved."""

    def _draw(self, *axes: Any) -> str:
        """Fill the emptied axes, and return the line of plain text to show above them."""
        raise NotImplementedError

    def _on_change(self, _: Any) -> None:
        if not self._setting:
            self._respond(self._changed)

    def _button(self, name: str, action: Callable[[], None]) -> Any:
        button = w.Button(description=name, layout={"width": "auto", "min_width": "72px"})
        button.on_click(lambda _: self._respond(action))
        return button.add_class("drbm-" + name.lower().replace(" ", "-"))

    def _respond(self, action: Callable[[], Any], redraw: bool = True) -> None:
        """Act and redraw. A callback's exception would be invisible, so show it instead."""
        with LOCK, one_thread():
            try:
                action()
                if redraw:
                    self._redraw()
                self.error = ""
            except Exception as error:
                kind = (
                    "" if isinstance(error, ValueError | OSError) else f"{type(error).__name__}: "
                )
                self.error = f"{kind}{error}"
                self._status.value = "The picture is out of date." if self._picture.value else ""
            self._alarm.value = self.error and (
                '<div role="alert" class="drbm-alarm" style="white-space: pre-wrap; padding: 6px; '
                f'line-height: 1.4; border: 2px solid #D55E00">{html.escape(self.error)}</div>'
            )

    def _redraw(self) -> None:
        # Removing the artists is several times as fast as clearing, which rebuilds the ticks.
        for ax in self._figure.axes:
            for artist in [*ax.lines, *ax.patches, *ax.images, *ax.texts, *ax.collections]:
                artist.remove()
            if legend := ax.get_legend():
                legend.remove()
            ax.containers.clear()
            ax.set_prop_cycle(color=CYCLE)
            ax.relim()
            ax.autoscale()
        status = self._draw(*self._figure.axes)
        self._picture.value = png(self._figure, compression=1)
        self._status.value = f"<b>{html.escape(status)}</b>"
        # Laying out is slow, and axes that jump are hard to watch: do it once.
        self._figure.set_layout_engine("none")

    def _lay_out_again(self) -> None:
        # The padding is room for later frames, whose tick labels may be wider.
        self._figure.set_layout_engine("constrained", w_pad=0.1)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        # An error goes into the text, where nbval will see it.
        data, metadata = bundle(bytes(self._picture.value), self.error or self._alt)
        if not self._picture.value:
            del data["image/png"]
        return super()._repr_mimebundle_(**options) | data, metadata
