"""The cells of one sheet of an xlsx workbook.

openpyxl reads the values, since calamine and pandas turn an error such as #DIV/0! into an empty
cell. calamine lists the merged cells, which openpyxl does only if it loads every sheet whole.
"""

import io
import warnings
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from zipfile import ZipFile

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .cells import spelled
from .errors import Problem, TableError
from .header import HEAD_ROWS, Rows
from .limits import MAX_UNPACKED_BYTES, check_cells

Value = str | float
Corner = tuple[int, int]


class Sheet:
    """Offers what a `TextFile` does."""

    delimiter = ""

    def __init__(self, content: bytes, name: str | None, notes: list[str]) -> None:
        names = sheet_names(content)
        if name is None:
            name = names[0]
            if len(names) > 1:
                notes.append(f"Of the sheets {names}, only {name!r} was read.")
        elif name not in names:
            raise TableError([Problem(f"it has no sheet {name!r}, only {names}.", "sheet")])
        with _as_workbook(content):
            self._rows = _values(content, name)
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            merged = book.get_sheet_by_name(name).merged_cell_ranges
        if merged and self._rows:
            notes.append("Each row of a merged cell was given its value.")
            _unmerge(self._rows, merged)
        filled = ((n, row) for n, row in enumerate(self._rows, start=1) if row)
        self.head: Rows = {n: list(map(spelled, row)) for n, row in islice(filled, HEAD_ROWS)}

    def body(self, start: int, point: str, numeric: Collection[int]) -> pd.DataFrame:
        """The rows from number `start` on, as text with this decimal mark."""

        def text(value: Value) -> str:
            return value if isinstance(value, str) else spelled(value).replace(".", point)

        width = max(map(len, self._rows))
        rows = [[*map(text, row), *[""] * (width - len(row))] for row in self._rows[start - 1 :]]
        return pd.DataFrame(rows, index=range(start, start + len(rows)), dtype=object)


def sheet_names(content: bytes) -> list[str]:
    """The visible sheets, and then the hidden ones."""
    with _as_workbook(content):
        sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)).sheets_metadata
    sheets = [sheet for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet]
    if not sheets:
        raise ValueError("it has no sheet of cells.")
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return [sheet.name for sheet in sheets]


@contextmanager
def _as_workbook(content: bytes) -> Iterator[None]:
    try:
        unpacked = sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise TableError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Save less.")
        with warnings.catch_warnings(action="ignore"):  # about styles and the like, not values
            yield
    except TableError:
        raise
    except Exception as error:  # the readers have no common class for their many errors
        raise ValueError(
            "it is damaged or is not a workbook. Unpack it if it is a zip archive, or else save "
            "it again as .xlsx."
        ) from error


def _values(content: bytes, name: str) -> list[list[Value]]:
    """Every row, less the empty cells at its end."""
    from openpyxl import load_workbook  # here, because it is slow to import
    from openpyxl.utils.escape import unescape

    rows: list[list[Value]] = []
    width = 0
    with closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book:
        book[name].reset_dimensions()  # some programs state them wrongly
        for number, values in enumerate(book[name].values, start=1):
            row = [_value(unescape(cell) if isinstance(cell, str) else cell) for cell in values]
            while row and row[-1] == "":
                row.pop()
            if row:
                width = max(width, len(row))
                check_cells(number * width)
                rows += [[] for _ in range(number - 1 - len(rows))]
                rows.append(row)
    return rows


def _value(cell: object) -> Value:
    if isinstance(cell, float):
        return cell
    return spelled(cell).replace("\r\n", "\n").strip()


def _unmerge(rows: list[list[Value]], merged: list[tuple[Corner, Corner]]) -> None:
    filled = [len(row) - row.count("") for row in rows]
    fullest = filled.index(max(filled))
    width = max(map(len, rows))
    for (top, left), (bottom, right) in merged:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        # Spread sideways, a title or a heading would pass for the columns' names.
        is_data = top > fullest and filled[top] > 1
        end = min(right + 1, width) if is_data else left + 1
        for row in rows[top : bottom + 1]:
            row += [""] * (end - len(row))
            row[left:end] = [rows[top][left]] * (end - left)
