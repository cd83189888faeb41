"""From the bytes of a CSV, TSV or xlsx file to named columns."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Self
from zipfile import ZipFile

import chardet
import numpy as np
import pandas as pd

from .columns import Column, composed
from .findings import Problem, TableError, rows_named
from .header import Rows, named_columns

MAX_TABLE_BYTES = 10_000_000
MAX_CELLS = 1_000_000
# On a tie the earlier one wins: a file with semicolons may have commas inside its numbers.
DELIMITERS = "\t;|, "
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

Source = str | PathLike[str] | BinaryIO


class File:
    """A file on its way to a DataFrame, with `notes` on each choice made in reading it.

    An error inside its `with` block gets the file's name put on it.
    """

    def __init__(self, path: Source) -> None:
        self.notes: list[str] = []
        if isinstance(path, str | PathLike):
            with Path(path).expanduser().open("rb") as file:
                self.name, self.content = Path(path).name, file.read(MAX_TABLE_BYTES + 1)
        else:
            self.name = str(getattr(path, "name", "the table"))
            self.content = path.read(MAX_TABLE_BYTES + 1)
        if isinstance(self.content, str):
            raise TypeError(f'Open {self.name} in binary mode, "rb", or give its path.')

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        if isinstance(error, ValueError):
            problems = error.args[0] if isinstance(error, TableError) else [Problem(str(error))]
            sheets = [Problem(n, "sheet") for n in self.notes if n.startswith("Of the sheets")]
            raise TableError(problems + sheets, self.name) from None

    def columns(
        self, sheet: Any, header: Any, encoding: Any, missing: Any, label: Any = None
    ) -> list[Column]:
        """The arguments are those of `read_table`."""
        if missing is not None:
            marks = [missing] if np.isscalar(missing) else missing
            missing = [composed(str(mark).strip()) for mark in marks]
        self.rules = {"encoding": encoding, "missing": missing}  # for a TableClassifier to keep
        notes = self.notes
        if _is_workbook(self.content):
            with _workbook(self.content) as book:
                rows, self.delimiter = _workbook_rows(book, sheet, notes), ""
        else:
            rows, self.delimiter = _text_rows(decode(self.content, encoding, notes), notes)
        rows = {number: row for number, row in rows.items() if any(cell != "" for cell in row)}
        _check_size(len(rows) * max(map(len, rows.values()), default=0))
        return named_columns(rows, self.delimiter, label, header, missing, notes)

    def frame(self, columns: list[Column], numeric: list[Column], point: str) -> pd.DataFrame:
        values = {c.name: c.read(point if c in numeric else None) for c in columns}
        frame = pd.DataFrame(values, index=pd.Index(columns[0].rows, name="row"))
        frame.attrs["rules"] = self.rules
        return frame


def list_sheets(path: Source) -> list[str]:
    """The names of a workbook's sheets. A text file has none."""
    with File(path) as file:
        if not _is_workbook(file.content):
            return []
        with _workbook(file.content) as book:
            return [sheet.title for sheet in book.wb.worksheets]


def _is_workbook(content: bytes) -> bool:
    """Or else it is text. Any other kind of file is refused."""
    if len(content) > MAX_TABLE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_TABLE_BYTES // 10**6} MB. Save fewer rows.")
    for start, kind in OTHER_FILES.items():
        if re.match(start, content[:20_000].removeprefix(b"\xef\xbb\xbf")):
            raise ValueError(f"it is {kind}, not a plain table. Save the table as CSV or .xlsx.")
    return content.startswith(b"PK\x03\x04")


def _check_size(n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise TableError(f"it has over {MAX_CELLS:,} cells, the limit. Save fewer rows or columns.")


def _parse(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _agreement(lines: list[str], delimiter: str) -> int:
    """How many of the first rows a delimiter cuts into the same number of cells."""
    try:
        rows = [row for row in islice(_parse(lines, delimiter), 200) if row]
    except csv.Error:
        return 0
    agreeing = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
    if delimiter == " ":  # prose has spaces too, and so has "1, 2, 3"
        punctuated = any(cell.endswith((",", ";", "|")) for row in rows[-3:] for cell in row)
        return 0 if punctuated or agreeing < max(2, 0.7 * len(rows)) else agreeing
    return agreeing


def _text_rows(text: str, notes: list[str]) -> tuple[Rows, str]:
    stated, lines = re.match(r'"?sep=(.)', text, re.IGNORECASE), list(io.StringIO(text, None))
    delimiter = stated[1] if stated else max(DELIMITERS, key=lambda d: _agreement(lines, d))
    rows, start, n_cells, reader = {}, 1, 0, _parse(lines, delimiter)
    try:
        for row in reader:
            if reader.line_num > start:  # a stray quote also runs on, but seldom ends as it should
                list(_parse(lines[start - 1 : reader.line_num], delimiter, strict=True))
            if row and not (stated and start == 1) and not row[0].startswith("```"):
                rows[start] = [cell.strip() for cell in row]
            _check_size(n_cells := n_cells + len(row))
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f'row {start} is unreadable ({error}). Look for a stray ".') from error
    if all(row[-1] == "" for row in rows.values()):
        rows = {number: row[:-1] for number, row in rows.items()}  # a delimiter ends each line
    if tall := [number for number, row in rows.items() if "\n" in "".join(row)]:
        notes.append(f"A cell in quotes runs over several lines, from {rows_named(tall)}.")
    if delimiter == " ":
        notes.append("The columns were split at spaces.")
    return rows, delimiter


@contextmanager
def _workbook(content: bytes) -> Iterator[Any]:
    from openpyxl.reader.excel import ExcelReader  # here, because it is slow to import

    try:
        unpacked = sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist())
        if unpacked > 5 * MAX_TABLE_BYTES:
            raise TableError(f"it unpacks to over {5 * MAX_TABLE_BYTES // 10**6} MB. Save less.")
        with warnings.catch_warnings(action="ignore"):  # about styles and the like, not values
            book = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
            book.read()
            yield book
    except TableError:
        raise
    except Exception as error:  # openpyxl has no common class for its many errors
        fix = "Unpack it if it is a zip archive, or else save it again as .xlsx."
        raise ValueError(f"it is damaged or is not a workbook. {fix}") from error


def _workbook_rows(book: Any, sheet: str | None, notes: list[str]) -> Rows:
    sheets = [each.title for each in book.wb.worksheets]
    if sheet is not None and sheet not in sheets:
        raise TableError([Problem(f"it has no sheet {sheet!r}, only {sheets}.", "sheet")])
    chosen = book.wb[sheet or sheets[0]]
    if sheet is None and len(sheets) > 1:
        notes.append(f"Of the sheets {sheets}, only {chosen.title!r} was read.")
    # pandas would turn an error such as #DIV/0! into an empty cell.
    chosen.reset_dimensions()
    rows, n_cells = {}, 0
    for number, values in enumerate(chosen.values, start=1):
        rows[number] = row = [_workbook_cell(value) for value in values]
        while row and row[-1] == "":
            row.pop()
        _check_size(n_cells := n_cells + len(row))
    # openpyxl lists merged cells only if it loads a whole workbook, with no limit on its size.
    (part,) = (link.target for each, link in book.parser.find_sheets() if each.name == chosen.title)
    if merged := re.findall(rb'mergeCell ref="(\w+:\w+)"', book.archive.read(part)):
        notes.append("Each row of a merged cell was given its value.")
        _unmerge(rows, merged)
    return rows


def _unmerge(rows: Rows, ranges: list[bytes]) -> None:
    from openpyxl.utils import range_boundaries

    filled = {number: len(row) - row.count("") for number, row in rows.items() if row}
    fullest, width = max(filled, key=filled.__getitem__, default=0), max(map(len, rows.values()))
    for left, top, right, bottom in (range_boundaries(each.decode()) for each in ranges):
        if len(rows.get(top, [])) >= left:
            # Spread sideways, a title or a heading would pass for the columns' names.
            right = min(right, width) if top > fullest and filled[top] > 1 else left
            _check_size(len(rows) * right)
            for number in range(top, min(bottom, len(rows)) + 1):
                rows[number] += [""] * (right - len(rows[number]))
                rows[number][left - 1 : right] = [rows[top][left - 1]] * (right - left + 1)


def _workbook_cell(value: Any) -> Any:
    if type(value) in (int, float):
        return int(value) if float(value).is_integer() else value
    return "" if value is None else str(value).strip()


def decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    """The text, without byte order marks. A guess at any encoding but UTF-8 goes in `notes`."""
    # Left alone, chardet misses an accent late in a long file, and takes ER+PgR+HER2- for UTF-7.
    limits: dict[str, Any] = {"max_bytes": len(content) + 1, "exclude_encodings": ["utf-7"]}
    name = encoding or chardet.detect(content, **limits)["encoding"]
    if name is None:
        raise ValueError("it is not text. Save it as UTF-8 text, or name its encoding.")
    try:
        text = content.decode(name).replace("\ufeff", "").rstrip("\x1a")
    except (UnicodeError, LookupError) as error:
        fix = "Name another, such as utf-8, cp1252, cp1250, cp850 or mac_roman."
        raise ValueError(f"the encoding {name!r} does not fit ({error}). {fix}") from None
    if not encoding and name.lower() not in ("ascii", "utf-8", "utf-8-sig"):
        word = re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", text)
        doubt = f" If {word[0]!r} is misspelled, name its encoding, such as cp1252." if word else ""
        notes.append(f"The file was read as {name}.{doubt}")
    return text
