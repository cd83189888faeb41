"""Lesson 16: upload a table, and compare the course's models with baselines on it."""

import csv
import html
import io
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from os import PathLike

import ipywidgets as w
import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

from ... import datasets, plots
from ...datasets.tables.file import name_and_content
from ..engine import LiveExplorer, Menu, Panel, Row, Run, Value, control_for
from .table_controls import RoleMenus, Upload
from .table_scores import N_FOLDS, Scores

File = tuple[str, bytes]  # its name and its content

MAX_CLASSES = 50
LABEL_NAMES = ("label", "class", "target", "outcome", "diagnosis", "survived", "species", "y")
AUTO = "work it out"
DECIMALS = {AUTO: None, "point": ".", "comma": ","}
HEADERS = {AUTO: None, "column names": True, "data": False}
HEADER_ROWS = {AUTO: None, "one": 1, "two": 2, "three": 3}
# These describe one file, so a file with other columns starts them afresh.
UNCHOSEN = {"header": AUTO, "header_rows": AUTO, "decimal": AUTO, "encoding": "", "missing": ""}
FOLDED = (*UNCHOSEN, "allow_empty", "skip_unlabelled")
ADVICE = {
    "ignore": 'To do without a column, choose "leave out" in the menu above it.',
    "kinds": 'Correct the file and upload it again, or choose "category" or "leave out" in the '
    "menu above the column.",
    "allow_empty": 'Tick "fill empty cells".',
    "skip_unlabelled": 'Tick "skip rows with no label", or choose another label.',
    "decimal": 'Say which under "decimal mark".',
    "header": 'Say which under "first row".',
    "header_rows": 'Say how many rows the header has, under "header rows".',
    "label": 'Or choose another column under "label".',
    "left": 'To keep a column, choose "number" or "category" in the menu above it.',
}


class TableExplorer(LiveExplorer):
    """Five-fold cross-validation on an upload, on `path`, or on the breast cancer data.

    `table` is the data as it was read, or None while the explorer shows an error in reading it.
    """

    alt = "The rows in each class of a table, and four models' errors over five folds."
    counted = "folds"

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        upload: Sequence[Mapping[str, object]] = (),
        label: str | None = None,
        sheet: str | None = None,
        header: str = AUTO,
        header_rows: str = AUTO,
        decimal: str = AUTO,
        allow_empty: bool = True,
        skip_unlabelled: bool = False,
        ignore: Sequence[str] = (),
        encoding: str | None = None,
        missing: Sequence[str] | None = None,
    ) -> None:
        self.table: datasets.Table | None = None
        self._given = self._file = _example() if path is None else name_and_content(path)
        self._report = pd.DataFrame()
        self._counts = pd.Series()
        self._kinds: dict[str, str] = {}
        self._roles = RoleMenus(self._choose_role)
        self._notes = w.HTML().add_class("drbm-notes")
        self.controls = controls = {
            "upload": Upload(max_bytes=datasets.MAX_TABLE_BYTES, value=upload),
            "label": Menu("label", []),
            "sheet": Menu("sheet", [sheet] if sheet else []),
            "header": control_for("first row", header, HEADERS),
            "header_rows": control_for("header rows", header_rows, HEADER_ROWS),
            "decimal": control_for("decimal mark", decimal, DECIMALS),
            "encoding": control_for("encoding", encoding, ""),
            "missing": control_for("missing", _as_typed(missing), ""),
            "allow_empty": control_for("fill empty cells", allow_empty, True),
            "skip_unlabelled": control_for("skip rows with no label", skip_unlabelled, False),
            "ignore": w.SelectMultiple(layout={"display": "none"}),  # set by role
        }
        controls["encoding"].placeholder = f"{AUTO}, or type one: cp1252"
        controls["missing"].placeholder = 'NA, ? and the like, or type your own: -99, ""'
        controls["encoding"].continuous_update = False
        controls["missing"].continuous_update = False
        self._show_options(False)
        given = {"label": label, "sheet": sheet, "ignore": tuple(ignore)}
        settings = {name: value for name, value in given.items() if value}
        if settings:
            self._offer_columns()  # a column can be chosen only once it is on offer
        super().__init__(
            controls,
            settings,
            panels=(1.2, 1),
            head_start=N_FOLDS + 1,
            compare=True,
            buttons={"Reading options": self._toggle_options},
            above=[self._roles],
            below=[self._notes],
        )

    def changed(self) -> None:
        self.table = None
        self._notes.value = ""
        try:
            table = self._read()
        except datasets.TableError as error:
            self._show_options(True)
            message = error.explain(ADVICE)
            if len(self.controls["sheet"].options) > 1:
                message += ' Or choose another "sheet".'
            raise ValueError(message) from error
        counts = pd.Series(table.y).value_counts()
        _check_classes(table.label, counts)
        notes = table.notes + _notes_on_folds(table, counts)
        if notes:
            items = "".join(f"<li>{html.escape(note)}</li>" for note in notes)
            self._notes.value = f"<ul>{items}</ul>"
        if not counts.equals(self._counts):
            self.lay_out_again()  # these classes' names may need other margins
        self.table, self._counts = table, counts

    def start(self) -> Run:
        assert self.table is not None
        self.scores = Scores(self.table)
        return self.scores.steps()

    def run_settings(self) -> dict[str, Value]:
        name, content = self._file
        roles = [f"{column}: {role}" for column, role in sorted(self._chosen_roles().items())]
        others = ("label", "sheet", *UNCHOSEN, "skip_unlabelled")
        return {
            "data": name,
            "checksum": f"{zlib.crc32(content):08x}",  # a mended file keeps its name
            **{control: self.controls[control].value for control in others},
            "roles": "; ".join(roles) or "as guessed",
        }

    def rows(self) -> list[Row]:
        errors = self.scores.errors()
        means = errors.mean().dropna()
        result = {f"{name} (%)": mean for name, mean in means.items()}
        return [Row(means.tolist(), len(errors), result, colour=plots.BLACK)]

    def draw(self, dots: Panel, matrix: Panel) -> str:
        errors = self.scores.errors()
        plots.spread(dots, {name: list(errors[name]) or [np.nan] for name in errors}, "error (%)")
        heights = errors.to_numpy().ravel().tolist() or [50]
        for row in self.compared()[:-1]:
            heights += row.history
            for place, mean in enumerate(row.history):
                dots.plot([mean, mean], [place - 0.45, place + 0.45], **row.look)
        worst = max(heights) or 1
        dots.set(title="a dot for each fold", xlim=(-0.04 * worst, 1.08 * worst))
        self.scores.draw_confusion(matrix)
        return self._summary(errors)

    def _summary(self, errors: pd.DataFrame) -> str:
        assert self.table is not None
        n_rows, n_inputs = self.table.frame.shape
        inputs = "1 input" if n_inputs == 1 else f"{n_inputs:,} inputs"
        stage = f" (now at {self.progress.phase})" if self.progress.phase else ""
        status = f"{self.state}: {len(errors)} of {N_FOLDS} folds{stage}."
        status += f" {self.table.name} has {n_rows:,} rows and {inputs}."
        if errors.empty:
            return status if self.running else f"{status} Press Run."
        status += f" Errors: {_listed(errors.mean())}."
        if _is_unbalanced(self._counts):
            status += f" Balanced errors: {_listed(self.scores.balanced_errors())}."
        return status

    # From the file and the controls to a table.

    def _read(self) -> datasets.Table:
        has_columns = False
        try:
            self._offer_columns()
            has_columns = True
        finally:
            self._roles.layout.display = None if has_columns else "none"
            self.controls["label"].disabled = not has_columns
        chosen = self.chosen
        label = chosen["label"]
        self._roles.show(self._report, label, label == self._guess, self._chosen_roles())
        return datasets.read_table(
            _opened(self._file),
            label,
            categories=True,
            kinds=self._kinds,
            ignore=chosen["ignore"],
            allow_empty=chosen["allow_empty"],
            skip_unlabelled=chosen["skip_unlabelled"],
            decimal=chosen["decimal"],
            **self._reading_options(),
        )

    def _reading_options(self) -> dict[str, Value]:
        chosen = self.chosen
        typed = chosen["missing"].strip().removeprefix("[").removesuffix("]")
        marks = next(csv.reader([typed], skipinitialspace=True))
        return {
            "sheet": chosen["sheet"],
            "header": chosen["header"],
            "header_rows": chosen["header_rows"],
            "encoding": chosen["encoding"].strip() or None,
            "missing": tuple(marks) or None,
        }

    def _offer_columns(self) -> None:
        """Offer the file's sheets and columns. The same columns as before keep their choices."""
        controls = self.controls
        last_file, self._file = self._file, controls["upload"].file() or self._given
        self._offer_sheets()
        if self._file != last_file and not self._has_the_same_columns():
            for name, value in UNCHOSEN.items():
                controls[name].value = value
        report = _report(self._file, **self._reading_options())
        label, ignore = controls["label"].value, controls["ignore"].value
        if set(report.index) != set(self._report.index):
            label = self._guess = _guess_label(report)
            self._kinds, ignore = {}, ()
        if controls["label"].options != tuple(report.index):  # or the menu would flicker
            controls["label"].options = controls["ignore"].options = tuple(report.index)
        controls["label"].value, controls["ignore"].value = label, ignore
        self._report = report

    def _offer_sheets(self) -> None:
        menu = self.controls["sheet"]
        sheet = menu.value
        menu.options = sheets = datasets.list_sheets(_opened(self._file))
        menu.value = sheet if sheet in sheets else next(iter(sheets), None)
        menu.layout.display = None if sheets else "none"

    def _has_the_same_columns(self) -> bool:
        try:
            report = _report(self._file, **self._reading_options())
        except datasets.TableError:  # the last file's encoding may not fit this one
            return False
        return set(report.index) == set(self._report.index)

    def _chosen_roles(self) -> dict[str, str]:
        return self._kinds | dict.fromkeys(self.chosen["ignore"], "leave out")

    def _choose_role(self, column: str, role: str) -> None:
        roles = self._chosen_roles() | {column: role}
        self._kinds = {name: kind for name, kind in roles.items() if kind in ("number", "category")}
        self.set(ignore=tuple(name for name in roles if roles[name] == "leave out"))

    def _show_options(self, are_shown: bool) -> None:
        """Most files need none of them, and a projector has no room to spare."""
        for name in FOLDED:
            self.controls[name].layout.display = None if are_shown else "none"

    def _toggle_options(self) -> None:
        self._show_options(self.controls["header"].layout.display == "none")


def _as_typed(missing: Sequence[str] | None) -> str:
    if missing is None or isinstance(missing, str):
        return missing or ""
    return ", ".join(f'"{mark}"' for mark in missing or [""])


def _listed(errors: pd.Series) -> str:
    return ", ".join(f"{name} {error:.1f}%" for name, error in errors.items())


def _opened(file: File) -> io.BytesIO:
    name, content = file
    stream = io.BytesIO(content)
    stream.name = name
    return stream


@lru_cache(1)  # most controls leave the report as it was
def _report(file: File, **options: Value) -> pd.DataFrame:
    return datasets.describe_table(_opened(file), **options)


def _example() -> File:
    cancer = load_breast_cancer(as_frame=True)
    frame = cancer.data.assign(diagnosis=cancer.target_names[cancer.target])
    return "breast_cancer.csv", frame.to_csv(index=False).encode()


def _guess_label(report: pd.DataFrame) -> str:
    """Among columns with few values: one with a label's name, or the last, or the simplest."""
    few = report[report["distinct"].between(2, MAX_CLASSES) & (report["kind"] != "identifier")]
    named = [name for name in few.index if name.casefold() in LABEL_NAMES]
    if named:
        return named[0]
    is_words = few["kind"] == "category"
    likely = few[(few["empty"] == 0) & (is_words | (few["distinct"] <= 10))]
    last = report.index[-1]
    # Gaps speak against a label, but not when it is the table's only column of words.
    if likely.empty or last in likely.index or list(few.index[is_words]) == [last]:
        return last
    return likely["distinct"].idxmin()


def _is_unbalanced(counts: pd.Series) -> bool:
    return counts.max() >= 2 * counts.min()


def _check_classes(label: str, counts: pd.Series) -> None:
    n_large = (counts >= N_FOLDS).sum()
    if len(counts) > MAX_CLASSES or n_large < 2:
        raise ValueError(
            f"The label {label!r} has {len(counts):,} classes, and {n_large} of them have "
            f"{N_FOLDS} rows or more. The comparison needs two that have, and at most "
            f'{MAX_CLASSES} in all. Is that the right column? If not, choose another under "label".'
        )


def _notes_on_folds(table: datasets.Table, counts: pd.Series) -> list[str]:
    notes = []
    if rare := list(counts.index[counts < N_FOLDS]):
        notes.append(f"Some folds cannot test {rare}, for want of {N_FOLDS} rows.")
    if _is_unbalanced(counts):
        notes.append(
            f"The classes are unbalanced: {counts.idxmax()!r} has {counts.max():,} rows and "
            f"{counts.idxmin()!r} has {counts.min():,}. The error rewards a model that ignores "
            "a rare class, so compare the balanced errors, in which every class counts alike."
        )
    if table.frame.isna().any(axis=None):
        notes.append("In each fold, an empty number gets the median of the training rows.")
    return notes
