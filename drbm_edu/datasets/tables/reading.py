"""A user's own table: a report on it, its inputs and labels, and rows that have no label."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from . import findings, inputs
from .columns import Column, plain
from .file import File, Source
from .findings import Problem, TableError, listed, rows_named
from .writing import remember_cells

CODE = re.compile(r"0\d+|\+\d{7,}|\d{16,}")  # as numbers, postcodes and the like would lose digits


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
    encoding: str | None = None,
    missing: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A report with a line for each column: its `kind`, its counts of `empty` cells and
    `distinct` values, and its `first` cells.

    The kind is a guess: number, category, identifier, free text, date or constant.
    """
    with File(path) as file:
        columns = file.columns(sheet, header, encoding, missing)
    report = {
        c.name: (c.kind, len(c.cells) - c.n_filled, len(c.values), [str(x) for x in c.cells[:4]])
        for c in columns
    }
    return pd.DataFrame.from_dict(report, "index", columns=["kind", "empty", "distinct", "first"])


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
        The sheet of a workbook. By default, the first. It means nothing for a text file.
    categories
        Follow `describe_table`: keep numbers and categories, and leave out the other columns with
        a note. Without it, every column is an input, and any that is not numbers is an error.
    kinds
        Your corrections to the guesses, as in {"class": "category", "dose": "number"}.
    header
        Whether the first row names the columns. By default this is worked out. Without a header
        the names are "column 1", "column 2" and so on.
    skip_unlabelled
        Leave out the rows whose label is empty or NA, instead of stopping at an empty one.
    encoding
        A text file's encoding, such as "cp1250" or "mac_roman". By default this is worked out.
    missing
        The cells that are gaps, besides blank ones. By default these are NA, ? and the like, and
        among numbers a dot or a dash. With [""], NA is a value like any other.
    """
    if wrong := set((kinds or {}).values()) - {"number", "category"}:
        raise ValueError(f'Each of kinds must be "number" or "category", not {wrong.pop()!r}.')
    with File(path) as file:
        columns, notes = file.columns(sheet, header, encoding, missing, label), file.notes
        if len(columns) < 2:
            raise ValueError(
                "it is not a table: it has no header of two or more columns, split by commas, "
                "semicolons, bars, tabs or spaces."
            )
        if label is None:
            label = [c for c in columns if c.named or c.n_filled > len(c.cells) / 2][-1].name
            notes.append(f"The last column, {label!r}, was taken as the label.")
        target = _find(columns, label)
        if skip_unlabelled:
            _skip_unlabelled(columns, target, notes)
        ignored = [_find(columns, c) for c in ([ignore] if isinstance(ignore, str) else ignore)]
        chosen = {_find(columns, column): kind for column, kind in (kinds or {}).items()}
        others = [c for c in columns if c is not target and c not in ignored]
        kept, left_out = findings.choose_inputs(others, chosen, categories)
        notes += left_out
        numeric = [column for column, kind in kept.items() if kind == "number"]
        point, problems = findings.decimal_mark(numeric, decimal, file.delimiter, notes)
        problems += findings.label_problems(target, target in chosen)
        for column, kind in kept.items():
            problems += findings.input_problems(column, kind, point, allow_empty, column in chosen)
        if not kept:
            left_out += [f"Left out at your wish: {column.name!r}." for column in ignored]
            text = " ".join(["no column is left to learn from.", *left_out])
            problems.append(Problem(text, "left"))
        if problems:
            raise TableError(problems)
        frame = file.frame(list(kept), numeric, point)
        known = [None if c in numeric else sorted(set(map(str, c.values))) for c in kept]
        inputs.check_width(frame, known)
    X, names = inputs.one_hot(frame, known)
    notes += findings.notes_on_gaps(list(kept))
    notes += findings.notes_on_learning(kept, target, chosen)
    if repeats := len(X) - len(set(zip(*(c.cells for c in columns), strict=True))):
        notes.append(f"Rows that repeat an earlier one: {repeats:,}. Copies flatter a test.")
    y = np.array([str(cell) for cell in target.cells], dtype=object)
    return Table(X, y, names, target.name, notes, frame, file.name)


def read_rows(
    path: Source,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    missing: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Read rows that need have no label, for a `TableClassifier` to predict.

    Every column is kept, and an empty cell is NaN. The index holds the file's row numbers, and
    `attrs["notes"]` the reader's notes. The arguments are those of `read_table`.
    """
    with File(path) as file:
        columns = file.columns(sheet, header, encoding, missing)
        numeric = [c for c in columns if (c.kind == "number" or not c.words) and not c.holds_lists]
        point, problems = findings.decimal_mark(numeric, decimal, file.delimiter, file.notes)
        for column in (c for c in columns[1:] if not c.named):
            problems += findings.faults(column, {*column.counts} - {""}, findings.UNNAMED)
        if problems:
            raise TableError(problems)
    numeric = [c for c in numeric if not any(CODE.fullmatch(str(value)) for value in c.values)]
    rows = file.frame(columns, numeric, point)
    rows.attrs["notes"] = file.notes + findings.notes_on_gaps(columns)
    remember_cells(rows, {column.name: column.written for column in columns})
    return rows


def _find(columns: list[Column], name: str) -> Column:
    matches = [c for c in columns if c.name == name]
    matches = matches or [c for c in columns if plain(c.name) == plain(name)]
    if len(matches) == 1:
        return matches[0]
    names = [column.name for column in columns]
    if all(re.fullmatch(r"column \d+", each) for each in names):
        text = f"the header is missing, so there is no column {name!r}. They are {listed(names)}."
        raise TableError([Problem(text, "header")])
    raise ValueError(f"no single column is named {name!r}. The columns are {names[:100]}.")


def _skip_unlabelled(columns: list[Column], target: Column, notes: list[str]) -> None:
    if not target.values:
        raise ValueError(f"the label, {target.name!r}, is empty in every row.")
    if skipped := target.where(target.gaps):
        notes.append(f"There is no label in {rows_named(skipped)}, which was left out.")
        kept = target.where(set(target.values))
        for column in columns:
            column.hold({row: column.written[row] for row in kept})
