"""From the bytes of a CSV, TSV or xlsx file to a grid of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any
from zipfile import ZipFile

import pandas as pd

MAX_BYTES = 10_000_000
MAX_CELLS = 1_000_000
# On a tie the earlier one wins: a file with semicolons may have commas inside its numbers.
DELIMITERS = "\t;|,"


def read_cells(content: bytes, sheet: str | None, notes: list[str]) -> tuple[pd.DataFrame, str]:
    """The cells, indexed by the row numbers that an editor shows, and the delimiter."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Save fewer rows.")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("it is an old .xls or a locked workbook. Save it as plain .xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        rows, delimiter = _workbook_rows(content, sheet, notes), ""
    else:
        rows, delimiter = _text_rows(_decoded(content, notes))
    rows = {number: row for number, row in rows.items() if any(cell != "" for cell in row)}
    width = max(map(len, rows.values()), default=0)
    _check_size(len(rows) * width)
    padded = [row + [""] * (width - len(row)) for row in rows.values()]
    cells = pd.DataFrame(padded, index=list(rows), dtype=object)
    return cells.where(cells.notna(), ""), delimiter


def _check_size(n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise ValueError(f"it has over {MAX_CELLS:,} cells, the limit. Save fewer rows or columns.")


def _decoded(content: bytes, notes: list[str]) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in content[:200]:
        encodings = [
            "utf-16-le" if content[1:200:2].count(0) > content[:200:2].count(0) else "utf-16-be"
        ]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            if encoding == "cp1252":
                notes.append("The file is not UTF-8, so it was read as Windows-1252.")
            return text.rstrip("\x1a")
    raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")


def _text_rows(text: str) -> tuple[dict[int, list[Any]], str]:
    def parse(delimiter: str) -> Any:
        lines = io.StringIO(text, newline=None)
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

    def agreement(delimiter: str) -> int:
        widths = Counter(len(row) for row in islice(parse(delimiter), 200) if len(row) > 1)
        return max(widths.values(), default=0)

    stated = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    rows, start = {}, 1
    try:
        reader = parse(delimiter := stated[1] if stated else max(DELIMITERS, key=agreement))
        _check_size(text.count(delimiter))
        for row in reader:
            if any("\n" in cell and cell.count(delimiter) >= len(row) - 1 > 0 for cell in row):
                raise csv.Error("a quotation runs over several lines")
            if row and not (stated and start == 1):
                rows[start] = [cell.strip() for cell in row]
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f'row {start} is unreadable ({error}). Look for a stray ".') from error
    return rows, delimiter


def _workbook_rows(content: bytes, sheet: str | None, notes: list[str]) -> dict[int, list[Any]]:
    try:
        unpacked = sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist())
        book = None if unpacked > 5 * MAX_BYTES else pd.ExcelFile(io.BytesIO(content), "openpyxl")
    except Exception as error:  # openpyxl has no common class for its many errors
        raise ValueError("it is cut short or is not a workbook. Save it again as .xlsx.") from error
    if book is None:
        raise ValueError(f"it unpacks to over {5 * MAX_BYTES // 10**6} MB. Save fewer rows.")
    with book:
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"it has no sheet {sheet!r}. Its sheets are {book.sheet_names}.")
        chosen = sheet or book.sheet_names[0]
        if sheet is None and len(book.sheet_names) > 1:
            notes.append(f"Of the sheets {book.sheet_names}, only {chosen!r} was read.")
        grid = pd.read_excel(book, chosen, header=None, dtype=object, na_filter=False)
    return {
        number: [cell if type(cell) in (int, float) else str(cell).strip() for cell in row]
        for number, row in enumerate(grid.to_numpy().tolist(), start=1)
    }
