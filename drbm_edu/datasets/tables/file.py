"""From a CSV, TSV or xlsx file to named columns."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from ..._checks import check_count
from ..text import decode, read_up_to
from ..wording import listed, quoted, rows_named
from .cells import composed, is_gap, is_number, lead_of_point, needs_proof, plain
from .columns import LIST, Column
from .errors import Problem, TableError
from .header import find_header
from .limits import MAX_TABLE_BYTES
from .text_file import TextFile
from .workbook import Sheet, sheet_names

Source = str | PathLike[str] | BinaryIO

FIRST_ROWS = 20  # that suggest how to read the rest quickly
WORKBOOK = b"PK\x03\x04"
OTHER_FILES = {
    rb"\xd0\xcf\x11\xe0": "an old .xls or a locked workbook",
    rb"\x1f\x8b": "a compressed archive",
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"(?i)\s*<(!doctype|html|table|\?xml)": "a web page or XML",
    rb'\s*(\{\s*"|\[\s*[\[{])': "JSON or a notebook",
    rb"\{\\rtf": "rich text",
    rb"(?i)(%.*\n|\r?\n)*@relation": "in Weka's ARFF format",
}


def name_and_content(path: Source) -> tuple[str, bytes]:
    """It stops reading one byte past the limit."""
    if isinstance(path, str | PathLike):
        with Path(path).expanduser().open("rb") as file:
            return Path(path).name, read_up_to(file, MAX_TABLE_BYTES + 1)
    name = str(getattr(path, "name", "the table"))
    if isinstance(path.read(0), str):
        raise TypeError(f'Open {name} in binary mode, "rb", or give its path.')
    return name, read_up_to(path, MAX_TABLE_BYTES + 1)


@contextmanager
def opened(path: Source) -> Iterator[tuple[str, bytes, list[str]]]:
    """The file's name and content, and a list for notes. Errors get the name put on them."""
    name, content = name_and_content(path)
    notes: list[str] = []
    try:
        _check_kind_of_file(content)
        yield name, content, notes
    except ValueError as error:
        problems = error.args[0] if isinstance(error, TableError) else [Problem(str(error))]
        sheets = [Problem(note, "sheet") for note in notes if note.startswith("Of the sheets")]
        raise TableError(problems + sheets, name) from None


def list_sheets(path: Source) -> list[str]:
    """The names of a workbook's sheets, with any hidden ones last. A text file has none."""
    with opened(path) as (_, content, _):
        return sheet_names(content) if content.startswith(WORKBOOK) else []


class File:
    """A file whose header has been found. The arguments are those of `read_table`."""

    def __init__(
        self,
        content: bytes,
        notes: list[str],
        sheet: str | None,
        header: bool | None,
        header_rows: int | None,
        encoding: str | None,
        missing: Sequence[str] | None,
        label: str | None = None,
    ) -> None:
        if header_rows is not None:
            check_count("header_rows", header_rows)
        if missing is not None:
            marks = [missing] if np.isscalar(missing) else missing
            missing = [composed(str(mark).strip()) for mark in marks]
        self._source: Sheet | TextFile
        if content.startswith(WORKBOOK):
            self._source = Sheet(content, sheet, notes)
        else:
            self._source = TextFile(decode(content, encoding, notes), notes)
        self.delimiter, self.missing, self._notes = self._source.delimiter, missing, notes
        self.names, self._start = find_header(self._source.head, label, header, header_rows, notes)

    @cached_property
    def likely_mark(self) -> str:
        """The decimal mark that the first rows suggest. It is only the one to try first."""
        is_workbook = not self.delimiter
        return "." if is_workbook or sum(self._leads_of_point) >= 0 else ","

    def places_of_numbers(self, point: str, but_not: Collection[str]) -> list[int]:
        """The columns that pandas may read as numbers. Not the last, which may be the label."""
        spared = {"", *map(plain, but_not)}
        last = max(place for place, name in enumerate(self.names) if name)
        places = [place for place in range(last) if plain(self.names[place]) not in spared]
        if needs_proof(point, self.delimiter):
            side = 1 if point == "." else -1
            return [place for place in places if side * self._leads_of_point[place] > 0]
        return [place for place in places if any(map(is_number, self._first_cells[place][:1]))]

    @cached_property
    def _first_cells(self) -> list[list[str]]:
        """The first few cells of each column, but for gaps."""
        rows = [row for number, row in self._source.head.items() if number >= self._start]
        columns = zip_longest(self.names, *rows[:FIRST_ROWS], fillvalue="")
        return [[cell for cell in cells if not is_gap(cell, self.missing)] for _, *cells in columns]

    @cached_property
    def _leads_of_point(self) -> list[int]:
        """Cells like 1,3 count for nothing, since they may be lists."""
        return [
            0 if all(map(LIST.fullmatch, cells)) else lead_of_point(cells)
            for cells in self._first_cells
        ]

    def columns(self, point: str, numeric: Collection[int] = ()) -> list[Column]:
        """Those that have a name or a cell. The text of those at `numeric` may be forgotten."""
        body = self._source.body(self._start, point, numeric)
        cells = self._rows_of_data([_stripped(body[place]) for place in body])
        columns = [
            Column(name, column, self.missing, point, is_first=place == 0)
            for place, (name, column) in enumerate(self._named(cells))
        ]
        counts = Counter(column.name for column in columns)
        if twice := [quoted(name) for name, count in counts.items() if count > 1]:
            raise ValueError(f"the header has two columns named {listed(twice)}. Rename one.")
        return columns

    def _named(self, cells: list[pd.Series]) -> Iterator[tuple[str, pd.Series]]:
        for name, column in zip_longest(self.names, cells, fillvalue=""):
            if name or (isinstance(column, pd.Series) and not _is_blank(column).all()):
                yield name, column

    def _rows_of_data(self, cells: list[pd.Series]) -> list[pd.Series]:
        """Without the empty rows, and those that repeat the header."""
        rows = cells[0].index
        blank = np.array([_is_blank(column) for column in cells])
        is_empty = blank.all(axis=0)
        named = zip(self.names, cells, strict=False)
        is_header = np.all([column.to_numpy() == name for name, column in named if name], axis=0)
        note = f"The header comes again in {rows_named(rows[is_header])}, which was skipped."
        if is_header.any() and note not in self._notes:
            self._notes.append(note)
        is_data = ~is_empty & ~is_header
        if not is_data.any():
            raise ValueError("there are no rows under the header.")
        if self.delimiter == " ":
            width = len(self.names)
            is_uneven = is_data & (np.sum(~blank, axis=0) != width)
            if is_uneven.any():
                raise ValueError(
                    f"it is not a table with {width} cells in each row: see "
                    f"{rows_named(rows[is_uneven])}. Between spaces, an empty cell must be "
                    "written NA, and text with spaces needs quotes."
                )
        return cells if is_data.all() else [column[is_data] for column in cells]


def _check_kind_of_file(content: bytes) -> None:
    if len(content) > MAX_TABLE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_TABLE_BYTES // 10**6} MB. Save fewer rows.")
    start = content[:20_000].removeprefix(b"\xef\xbb\xbf")
    for pattern, kind in OTHER_FILES.items():
        if re.match(pattern, start):
            raise ValueError(f"it is {kind}, not a plain table. Save the table as CSV or .xlsx.")


def _stripped(column: pd.Series) -> pd.Series:
    """Floats, or else text with no spaces round it."""
    if column.dtype.kind in "iuf":
        return column.astype(float)
    codes, distinct = pd.factorize(column.to_numpy(object))
    texts = np.array([*map(str.strip, map(str, distinct)), ""], dtype=object)
    return pd.Series(texts[codes], column.index, object, column.name)  # NaN's code is -1


def _is_blank(column: pd.Series) -> np.ndarray:
    values = column.to_numpy()
    return values == "" if column.dtype == object else np.isnan(values)
