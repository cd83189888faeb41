"""Lesson 16: the button that uploads a table, and the menus for its columns' roles."""

import html
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as w
import pandas as pd
import traitlets

ROLES = ("number", "category", "leave out")
PAGE = 40


class Upload(anywidget.AnyWidget):
    """An upload button that survives a file that is too large, as ipywidgets' own does not.

    `value` holds the last file as a dict of `name`, `size` and `content`, as in FileUpload.
    The content of a file over `max_bytes` stays in the browser.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    description = traitlets.Unicode("Upload a file…").tag(sync=True)
    max_bytes = traitlets.Int().tag(sync=True)
    value: Any = traitlets.Tuple().tag(sync=True, echo_update=False)

    def file(self) -> tuple[str, bytes] | None:
        """The name and content of the last file, if there is one. Too large a file is an error."""
        for upload in self.value:
            if upload["size"] > self.max_bytes:
                raise ValueError(
                    f"Cannot read {upload['name']}: it has {upload['size'] / 1e6:,.1f} MB, and the "
                    f"limit is {self.max_bytes / 1e6:g} MB. Save fewer rows, and upload that."
                )
            return upload["name"], bytes(upload["content"])
        return None


class RoleMenus(w.VBox):
    """`chose(column, role)` is called on each choice: one of `ROLES`, or else the guess."""

    def __init__(self, chose: Callable[[str, str], None]) -> None:
        self._chose = chose
        self._report = pd.DataFrame()
        self._choices: tuple[str, bool, Mapping[str, str]] = "", False, {}
        # A menu that is made with no options would stay blank when it gets some.
        self._page = w.Dropdown(options=[0], description="columns", layout={"display": "none"})
        self._page.observe(lambda _: self._fill(), "value")
        parts = []
        for _ in range(PAGE):
            menu = w.Dropdown(layout={"width": "auto"}).add_class("drbm-role")
            menu.observe(self._on_choice, "value")
            parts += [menu, w.HTML().add_class("drbm-preview")]
        self._grid = w.GridBox(parts).add_class("drbm-roles")
        super().__init__([self._page.add_class("drbm-page"), self._grid])

    def show(
        self, report: pd.DataFrame, label: str, guessed: bool, chosen: Mapping[str, str]
    ) -> None:
        """Show `describe_table`'s report. `chosen` holds the roles that are not guesses."""
        if report is not self._report or (label, guessed, chosen) != self._choices:
            self._report, self._choices = report, (label, guessed, chosen)
            self._fill()

    def _fill(self) -> None:
        report = self._report
        label, guessed, chosen = self._choices
        starts = range(0, len(report), PAGE)
        self._page.options = tuple((f"{n + 1} to {min(n + PAGE, len(report))}", n) for n in starts)
        self._page.layout.display = None if len(starts) > 1 else "none"
        page = report.iloc[self._page.value :].head(PAGE)
        self._columns: list[str] = list(page.index)
        for place, part in enumerate(self._grid.children):
            part.layout.display = None if place < 2 * len(page) else "none"
        for place, (name, column) in enumerate(page.iterrows()):
            menu, preview = self._grid.children[2 * place : 2 * place + 2]
            kind = column["kind"] if column["kind"] in ROLES else "leave out"
            options = [f"guess: {kind}", *ROLES]
            if name == label:
                options = ["guess: label" if guessed else "label"]
            menu.unobserve(self._on_choice, "value")
            with menu.hold_sync():
                menu.options, menu.disabled = options, name == label
                menu.value = chosen[name] if chosen.get(name) in options else options[0]
            menu.observe(self._on_choice, "value")
            preview.value = _preview(name, column, name == label)

    def _on_choice(self, change: traitlets.Bunch) -> None:
        self._chose(self._columns[self._grid.children.index(change.owner) // 2], change.new)


def _preview(name: str, column: pd.Series, is_label: bool) -> str:
    facts = f"{column['distinct']:,} classes" if is_label else column["kind"]
    if column["empty"]:
        facts += f", {column['empty']:,} empty"
    lines = [name, facts, *(cell[:60] or "\xa0" for cell in column["first"][:2])]
    return "".join(f'<div title="{line}">{line}</div>' for line in map(html.escape, lines))
