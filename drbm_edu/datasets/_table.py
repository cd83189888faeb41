"""From a grid of cells to numbers and labels, with no silent guess."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ._cells import MAX_BYTES, read_cells

EMPTY = {"", "na", "n/a", "#n/a", "nan", "null", "?"}


@dataclass(frozen=True)
class Table:
    """Numbers `X`, labels `y` as text, and `notes` on every choice that the reader made."""

    X: np.ndarray
    y: np.ndarray
    feature_names: list[str]
    label: str
    notes: list[str]


def read_table(
    path: str | PathLike[str] | BinaryIO,
    label: str | None = None,
    *,
    ignore: Sequence[str] = (),
    allow_empty: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a CSV, TSV or xlsx file of up to 10 MB and a million cells.

    Parameters
    ----------
    label
        The column of classes, in any letter case. By default, the last column.
    ignore
        Columns to leave out. Any other column that is not numbers is an error.
    allow_empty
        Read an empty input cell as NaN instead of stopping. An empty label is always an error.
    decimal
        "." or ",". It is needed only when the file itself leaves this open, as 1,234 does.
    sheet
        The sheet of a workbook. By default, the first.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if isinstance(path, str | PathLike):
        with open(path, "rb") as file:
            name, content = Path(path).name, file.read(MAX_BYTES + 1)
    else:
        name, content = getattr(path, "name", "the table"), path.read(MAX_BYTES + 1)
    notes: list[str] = []
    try:
        cells, delimiter = read_cells(content, sheet, notes)
        body = under_header(cells, label, notes)
        if label is None:
            notes.append(f"The last column, {body.columns[-1]!r}, was taken as the label.")
        label = body.columns[-1] if label is None else _column(body, label)
        left_out = [
            _column(body, item) for item in ([ignore] if isinstance(ignore, str) else ignore)
        ]
        inputs = body.drop(columns=[label, *left_out])
        if inputs.empty:
            raise ValueError("no column is left to learn from. It needs one besides the label.")
        y = _labels(body[label], notes)
        X = _numbers(inputs, decimal, delimiter, allow_empty, notes)
    except ValueError as error:
        raise ValueError(f"Cannot read {name}: {error}") from error
    return Table(X, y, list(inputs.columns), label, notes)


def under_header(cells: pd.DataFrame, label: str | None, notes: list[str]) -> pd.DataFrame:
    """The header is the first full row, or else the fullest one that names the label."""
    filled = (cells != "").sum(axis=1)
    usual = filled[filled > 1].median()
    if np.isnan(usual):
        raise ValueError("it has no header of two or more columns, split by , ; | or tabs.")
    top = filled.index[filled >= max(2, usual - 1 if usual > 3 else usual)][0]
    above = cells.index[cells.index < top]
    if len(above) and filled[above[-1]] > 1 and _holds_numbers(cells.loc[top]):
        top = above[-1]  # a header with a gap in it, as pandas leaves above its index
    naming = [
        n for n in cells.index[:50] if filled[n] > 1 and _plain(label) in map(_plain, cells.loc[n])
    ]
    top = filled[naming].idxmax() if label is not None and naming else top
    if top != cells.index[0]:
        notes.append(f"The header is row {top}. The text above it was skipped.")
    cells = cells.loc[top:]
    cells = cells.loc[:, (cells != "").any()]
    names = [str(name) or f"column {place + 1}" for place, name in cells.iloc[0].items()]
    body = cells.iloc[1:].set_axis(names, axis=1)
    if body.empty:
        raise ValueError(f"there are no rows under the header in row {top}.")
    if body.columns.has_duplicates:
        twice = body.columns[body.columns.duplicated()][0]
        raise ValueError(f"row {top}, the header, has two columns named {twice!r}. Rename one.")
    if label is None and _holds_numbers(cells.iloc[0]):
        raise ValueError(f"row {top} holds numbers, not column names. Add a header above it.")
    body.attrs["unnamed"] = [
        new for new, old in zip(names, cells.iloc[0], strict=True) if old == ""
    ]
    return body


def _holds_numbers(row: pd.Series) -> bool:
    """Whether all but one of a row's filled cells are numbers, as in a row of data."""
    words = [c for c in row if _number(c, ".") is None and _number(c, ",") is None]
    return len(words) <= 1


def _plain(name: Any) -> str:
    return " ".join(str(name).split()).casefold()


def _column(body: pd.DataFrame, name: str) -> str:
    matches = [name] if name in body else [c for c in body if _plain(c) == _plain(name)]
    if len(matches) != 1:
        raise ValueError(f"no single column is named {name!r}. The columns are {list(body)}.")
    return matches[0]


def _labels(column: pd.Series, notes: list[str]) -> np.ndarray:
    labels = column.map(str)
    if (blank := (labels == "") | column.isna()).any():
        raise ValueError(
            f"row {blank.idxmax()}, column {column.name!r}: the label is empty. Fill it in, or "
            "delete the row."
        )
    counts = labels.value_counts()
    if len(set(map(_plain, counts.index))) < len(counts):
        notes.append("Some labels differ only in case or spacing. They count as different classes.")
    for odd in [name for name, n in counts.items() if n == 1 or _plain(name) in EMPTY][:5]:
        row = (labels == odd).idxmax()
        notes.append(f"The label {odd!r} in row {row} counts as a class. Is it meant to be one?")
    return np.array(labels.tolist(), dtype=object)


_FORMS = {
    point: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}([{group} '’\xa0\u202f]\d{{3}})+|\d+)([{point}]\d*)?|[{point}]\d+)"
        r"([eE][+-]?\d+)?"
    )
    for point, group in (".,", ",.")
}


def _number(cell: Any, point: str) -> float | None:
    """A cell's value under one decimal mark: NaN if it is empty, None if it is no number."""
    if not isinstance(cell, str):
        return float(cell)
    if cell.casefold() in EMPTY:
        return np.nan
    if not _FORMS[point].fullmatch(cell := cell.replace("−", "-")):
        return None
    value = float(re.sub(rf"[^\deE+\-{point}]", "", cell).replace(",", "."))
    return value if np.isfinite(value) else None


def _numbers(
    inputs: pd.DataFrame, decimal: str | None, delimiter: str, allow_empty: bool, notes: list[str]
) -> np.ndarray:
    def first(where: np.ndarray) -> tuple[str, str]:
        row, column = np.argwhere(where)[0]
        name = inputs.columns[column]
        return f"row {inputs.index[row]}, column {name!r}: {inputs.iat[row, column]!r}", name

    if (unnamed := inputs.columns.isin(inputs.attrs["unnamed"]) & (inputs != "").to_numpy()).any():
        place, name = first(unnamed)
        raise ValueError(f"{place} has no header. Name that column, or use ignore=[{name!r}].")
    codes, distinct = pd.factorize(inputs.to_numpy().ravel(), use_na_sentinel=False)
    codes = codes.reshape(inputs.shape)
    readings = {
        point: np.array([_number(cell, point) for cell in distinct], dtype=object)[codes]
        for point in decimal or ".,"
    }
    unread = {point: np.equal(values, np.array(None)) for point, values in readings.items()}
    point = min(unread, key=lambda point: unread[point].sum())
    if unread[point].any():
        place, name = first(unread[point])
        raise ValueError(
            f"{place} is not a number with {point!r} as its decimal mark. Correct the cell, or "
            f"leave the column out with ignore=[{name!r}]."
        )
    X = readings[point].astype(float)
    if not decimal and not any(map(np.any, unread.values())):
        differs = np.nan_to_num(X) != np.nan_to_num(readings[","].astype(float))
        has_comma = any("," in str(cell) for cell in distinct)
        if differs.any() and (has_comma or delimiter == ";"):
            raise ValueError(
                f"{first(differs)[0]} could have a decimal mark or a thousands mark. Say which "
                'with decimal="." or decimal=",".'
            )
    if point == ",":
        notes.append("Commas in numbers were read as decimal marks.")
    if (empty := np.isnan(X)).any():
        if not allow_empty:
            raise ValueError(
                f"{first(empty)[0]} is an empty cell. Fill it in, or use allow_empty=True to read "
                "it as NaN."
            )
        notes.append(f"{empty.sum():,} empty cells were read as NaN.")
    return X
