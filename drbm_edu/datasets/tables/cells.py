"""What the text of a cell means: a number, a gap or a word."""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from unicodedata import normalize

import numpy as np
import pandas as pd

GAPS = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
GAPS_AMONG_NUMBERS = GAPS | {".", "..", "...", "…", "-", "--", "---", "–", "—"}
OTHER_MARK = {".": ",", ",": "."}

_SPACERS = " '’\xa0\u202f"  # thousands marks, besides the point or the comma
_NUMBER = {
    point: re.compile(
        rf"[-+−]?(([1-9]\d{{0,2}}([{group}{_SPACERS}]\d{{3}})+|\d+)([{point}]\d*)?|[{point}]\d+)"
        r"([eE][-+−]?\d+)?"
    )
    for point, group in OTHER_MARK.items()
}
_FOR_PYTHON = {
    point: str.maketrans({point: ".", "−": "-"} | dict.fromkeys(group + _SPACERS))
    for point, group in OTHER_MARK.items()
}


def is_number(cell: str) -> bool:
    """Under either decimal mark."""
    return bool(_NUMBER["."].fullmatch(cell) or _NUMBER[","].fullmatch(cell))


def as_numbers(cells: Sequence[str] | np.ndarray, point: str) -> np.ndarray:
    """The value of each cell under this decimal mark, or NaN if it is no finite number."""
    cells = np.asarray(cells, dtype=object)
    values = np.full(len(cells), np.nan)
    values[:] = pd.to_numeric(cells if point == "." else _with_points(cells), errors="coerce")
    # That leaves thousands marks and the typesetter's minus.
    for place in np.flatnonzero(np.isnan(values)):
        if _NUMBER[point].fullmatch(cells[place]):
            values[place] = float(cells[place].translate(_FOR_PYTHON[point]))
    return np.where(np.isfinite(values), values, np.nan)


def _with_points(cells: np.ndarray) -> np.ndarray:
    """Points for decimal commas. A cell that has a point already is made blank."""
    return np.array(["" if "." in cell else cell.replace(",", ".") for cell in cells], object)


def lead_of_point(cells: Sequence[str]) -> int:
    """How many of the cells only a decimal point can read, less those that only a comma can."""
    return sum(bool(_NUMBER["."].fullmatch(c)) - bool(_NUMBER[","].fullmatch(c)) for c in cells)


def needs_proof(point: str, delimiter: str) -> bool:
    """Whether, in such a file, only other cells can show that 1.234 or 1,234 is a fraction."""
    return point == "," or delimiter == ";"


def as_either(cells: Sequence[str] | np.ndarray, point: str) -> np.ndarray:
    """As `as_numbers`, but a cell that this mark cannot read is tried with the other."""
    cells = np.asarray(cells, dtype=object)
    values = as_numbers(cells, point)
    unread = np.isnan(values)
    values[unread] = by_other_mark(cells[unread], point)
    return values


def by_other_mark(unread: np.ndarray, point: str) -> np.ndarray:
    """A second try at cells that this mark cannot read. One with no mark would only fail again."""
    has_mark = np.array(["." in cell or "," in cell for cell in unread], bool)
    values = np.full(len(unread), np.nan)
    values[has_mark] = as_numbers(unread[has_mark], OTHER_MARK[point])
    return values


def is_gap(cell: str, missing: Sequence[str] | None, among_numbers: bool = True) -> bool:
    """Whether it is blank or one of `missing`, which by default are the usual marks."""
    if missing is not None:
        return cell == "" or cell in missing
    return cell.casefold() in (GAPS_AMONG_NUMBERS if among_numbers else GAPS)


def is_coded_gap(values: np.ndarray, missing: Sequence[str] | None, point: str) -> np.ndarray:
    """The mark -99 covers -99.0 and -99,0 too."""
    if not missing:
        return np.zeros(len(values), bool)
    return np.isin(values, as_either(missing, point))


def composed(text: str) -> str:
    """One spelling for é, which a Mac may write as an e and an accent."""
    return normalize("NFC", text)


def plain(name: object) -> str:
    """The same for any letter case and spacing."""
    return " ".join(composed(str(name)).split()).casefold()


def spelled(value: object) -> str:
    """A value as a cell: 3.0 is "3", NaN is blank, and a date has no midnight after it."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)
