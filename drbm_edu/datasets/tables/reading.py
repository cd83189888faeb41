"""A user's own table: a report on it, its inputs and labels, and rows that have no label."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..wording import listed, rows_named
from . import notes as noted
from . import problems
from .cells import plain
from .columns import NO_INPUT, Column
from .errors import Problem, TableError
from .file import File, Source, opened
from .limits import check_categories
from .writing import remember_cells

CODE = re.compile(r"0\d+|\+\d{7,}|\d{16,}")  # as numbers, postcodes and the like would lose digits
COMMAS = "Commas in numbers were read as decimal marks."


@dataclass(frozen=True)
class Table:
    """Inputs, labels `y` as text, and `notes` on every choice that the reader made.

    `frame` holds the inputs by name, with categories as text, for a `TableClassifier`. `X` holds
    them as numbers, with a column of 0s and 1s for each category. `name` is the file's.
    """

    X: np.ndarray
    y: np.ndarray
    feature_names: list[str]
    label: str
    notes: list[str]
    frame: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    name: str = "the table"


def describe_table(
    path: Source,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    encoding: str | None = None,
    missing: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A report with a line for each column: its `kind`, its counts of `empty` cells and
    `distinct` values, and its `first` cells.

    The kind is a guess: number, category, identifier, free text, date or constant.
    """
    with opened(path) as (_, content, notes):
        file = File(content, notes, sheet, header, header_rows, encoding, missing)
        columns = file.columns(file.likely_mark)
    report = {
        "kind": [column.kind for column in columns],
        "empty": [len(column.cells) - column.n_filled for column in columns],
        "distinct": [column.n_values for column in columns],
        "first": [column.cells.head(4).tolist() for column in columns],
    }
    return pd.DataFrame(report, index=[column.name for column in columns])


def read_table(
    path: Source,
    label: str | None = None,
    *,
    ignore: Sequence[str] = (),
    allow_empty: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    categories: bool = False,
    kinds: Mapping[str, str] | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    skip_unlabelled: bool = False,
    encoding: str | None = None,
    missing: Sequence[str] | None = None,
) -> Table:
    """Read a CSV, TSV or xlsx file of up to 10 MB and a million cells.

    Parameters
    ----------
    label
        The column of classes, in any letter case. By default, the last column.
    ignore
        Columns to leave out.
    allow_empty
        Read an empty input cell as NaN instead of stopping.
    decimal
        "." or ",". It is needed only when the file itself leaves this open, as 1,234 does.
    sheet
        The sheet of a workbook. By default, the first visible one. A text file has none.
    categories
        Follow `describe_table`: keep numbers and categories, and leave out the other columns with
        a note. Without it, only row names and the numbers under a name like Id are left out, and
        any other column that is not numbers is an error.
    kinds
        Your corrections to the guesses, as in {"class": "category", "dose": "number"}.
    header
        Whether the first row names the columns. By default this is worked out. Without a header
        the names are "column 1", "column 2" and so on.
    header_rows
        How many rows the header has, where questions or units stand under the names. By default
        this is worked out.
    skip_unlabelled
        Leave out the rows whose label is empty or NA, instead of stopping at an empty one.
    encoding
        A text file's encoding, such as "cp1250" or "mac_roman". By default this is worked out.
    missing
        The cells that are gaps, besides blank ones. By default these are NA, ? and the like, and
        among numbers a dot or a dash. With [""], NA is a value like any other.
    """
    kinds = kinds or {}
    if wrong := set(kinds.values()) - {"number", "category"}:
        raise ValueError(f'Each of kinds must be "number" or "category", not {wrong.pop()!r}.')
    _check_decimal(decimal)
    ignore = [ignore] if isinstance(ignore, str) else ignore
    with opened(path) as (name, content, notes):
        file = File(content, notes, sheet, header, header_rows, encoding, missing, label)

        def read(point: str) -> _Roles:
            numeric = file.places_of_numbers(point, but_not=[label or "", *kinds])
            columns = file.columns(point, numeric)
            return _Roles(columns, label, ignore, kinds, categories, skip_unlabelled)

        tried = decimal or file.likely_mark
        roles = read(tried)
        point = decimal or problems.decimal_mark(roles.numeric(), file.delimiter)
        if point == ",":
            notes.append(COMMAS)
        if tried != (point or "."):
            roles = read(point or ".")
        notes += roles.notes
        if found := roles.problems(allow_empty):
            raise TableError(found)
        frame = _frame(roles.inputs, roles.numeric())
        words = [column for column, kind in roles.inputs.items() if kind == "category"]
        check_categories(len(frame), {column.name: column.n_values for column in words})
    frame.attrs["rules"] = {"encoding": encoding, "missing": file.missing, "decimal": point}
    notes += noted.on_gaps(list(roles.inputs))
    notes += noted.on_learning(roles.inputs, roles.label)
    notes += noted.on_repeats(roles.columns)
    X = pd.get_dummies(frame, prefix_sep="=", columns=[column.name for column in words])
    y = roles.label.distinct[roles.label.codes]
    return Table(X.to_numpy(float), y, list(X.columns), roles.label.name, notes, frame, name)


def read_rows(
    path: Source,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    encoding: str | None = None,
    missing: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Read rows that need have no label, for a `TableClassifier` to predict.

    Every column is kept, and an empty cell is NaN. The index holds the file's row numbers, and
    `attrs["notes"]` the reader's notes. The arguments are those of `read_table`, but `decimal`
    counts only if the file leaves it open, so that a model's `rules_` suit any file.
    """
    _check_decimal(decimal)
    with opened(path) as (_, content, notes):
        file = File(content, notes, sheet, header, header_rows, encoding, missing)
        columns = file.columns(file.likely_mark)
        numeric = [column for column in columns if _holds_numbers(column)]
        delimiter = file.delimiter if len(columns) > 1 else ""
        point = problems.decimal_mark(numeric, delimiter, decimal)
        if point == ",":
            notes.append(COMMAS)
        if file.likely_mark != (point or "."):
            columns = file.columns(point or ".")
        unnamed = [column for column in columns[1:] if not column.is_named]
        if unnamed:
            raise TableError([found for each in unnamed for found in problems.of_unnamed(each)])
    numeric = [column for column in columns if _holds_numbers(column) and not _has_codes(column)]
    rows = _frame(columns, numeric)
    rows.attrs["rules"] = {"encoding": encoding, "missing": file.missing, "decimal": point}
    rows.attrs["notes"] = notes + noted.on_gaps(columns)
    remember_cells(rows, [column.cells for column in columns])
    return rows


class _Roles:
    """Which of the `columns` is the `label`, and which are `inputs`, each with its kind."""

    def __init__(
        self,
        columns: list[Column],
        label: str | None,
        ignore: Sequence[str],
        kinds: Mapping[str, str],
        categories: bool,
        skip_unlabelled: bool,
    ) -> None:
        if len(columns) < 2:
            raise ValueError(
                "it is not a table: it has no header of two or more columns, split by commas, "
                "semicolons, bars, tabs or spaces."
            )
        self.notes: list[str] = []
        if label is None:
            full = [
                each for each in columns if each.is_named or each.n_filled > len(each.cells) / 2
            ]
            label = full[-1].name
            self.notes.append(f"The last column, {label!r}, was taken as the label.")
        if skip_unlabelled:
            columns = self._labelled(columns, _find(columns, label))
        self.columns = columns
        self.label = _find(columns, label)
        self._ignored = [_find(columns, name) for name in ignore]
        self._chosen = {_find(columns, name): kind for name, kind in kinds.items()}
        self.inputs: dict[Column, str] = {}
        left_out = []
        for column in columns:
            if column is self.label or column in self._ignored:
                continue
            if column in self._chosen:
                self.inputs[column] = self._chosen[column]
            elif _is_left_out(column, categories):
                left_out.append(column)
            else:
                is_category = categories and column.kind == "category"
                self.inputs[column] = "category" if is_category else "number"
        self._on_left_out = noted.on_left_out(left_out)
        self.notes += self._on_left_out

    def numeric(self) -> list[Column]:
        return [column for column, kind in self.inputs.items() if kind == "number"]

    def problems(self, allow_empty: bool) -> list[Problem]:
        found = problems.of_label(self.label, self.label in self._chosen)
        for column, kind in self.inputs.items():
            found += problems.of_input(column, kind, column in self._chosen, allow_empty)
            if column not in self._chosen:
                found += problems.of_row_numbers(column, self.label)
        if not self.inputs:
            wishes = [f"Left out at your wish: {column.name!r}." for column in self._ignored]
            text = " ".join(["no column is left to learn from.", *self._on_left_out, *wishes])
            found.append(Problem(text, "left"))
        return found

    def _labelled(self, columns: list[Column], label: Column) -> list[Column]:
        if not label.n_filled:
            raise ValueError(f"the label, {label.name!r}, is empty in every row.")
        skipped = label.rows(label.is_gap)
        if skipped.empty:
            return columns
        self.notes.append(f"There is no label in {rows_named(skipped)}, which was left out.")
        return [column.without(skipped) for column in columns]


def _check_decimal(decimal: str | None) -> None:
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')


def _find(columns: list[Column], name: str) -> Column:
    matches = [column for column in columns if column.name == name]
    matches = matches or [column for column in columns if plain(column.name) == plain(name)]
    if len(matches) == 1:
        return matches[0]
    names = [column.name for column in columns]
    if all(re.fullmatch(r"column \d+", each) for each in names):
        text = f"the header is missing, so there is no column {name!r}. They are {listed(names)}."
        raise TableError([Problem(text, "header")])
    raise ValueError(f"no single column is named {name!r}. The columns are {names[:100]}.")


def _is_left_out(column: Column, categories: bool) -> bool:
    if not column.is_named:
        return column.names_rows
    if categories:
        return column.kind in NO_INPUT
    return column.kind == "identifier" and column.is_called_an_id and not column.is_word.any()


def _holds_numbers(column: Column) -> bool:
    return (column.kind == "number" or not column.is_word.any()) and not column.holds_lists


def _has_codes(column: Column) -> bool:
    return any(map(CODE.fullmatch, column.distinct))


def _frame(columns: Collection[Column], numeric: list[Column]) -> pd.DataFrame:
    wanted = set(numeric)
    values = {
        column.name: column.as_numbers() if column in wanted else column.as_text()
        for column in columns
    }
    return pd.DataFrame(values, index=next(iter(columns)).cells.index.rename("row"))
