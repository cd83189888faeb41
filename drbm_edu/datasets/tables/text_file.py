"""The cells of a CSV, TSV or similar file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

import pandas as pd

from ..wording import rows_named
from .header import HEAD_ROWS, Rows
from .limits import check_cells

# On a tie the earlier one wins: a file with semicolons may have commas inside its numbers.
DELIMITERS = "\t;|, "
STATED_DELIMITER = re.compile(r'\A"?sep=(.).*', re.IGNORECASE)
CODE_FENCE = re.compile(r"\A\s*```.*|\n```\s*\Z")


class TextFile:
    """`head` holds the first rows that are not empty, by the numbers that a spreadsheet shows."""

    def __init__(self, text: str, notes: list[str]) -> None:
        if "\0" in text:
            raise ValueError("it is not text. Save it as UTF-8 text, or name its encoding.")
        text = io.StringIO(text, newline=None).read()
        text = text.replace("\ufeff", "")  # files that were joined end to end keep their marks
        if "```" in text:  # as copied from a chat or a web page
            text = CODE_FENCE.sub("", text)
        if stated := STATED_DELIMITER.match(text):
            text, self.delimiter = text[stated.end() :], stated[1]
        else:
            start = text.split("\n", HEAD_ROWS)[:HEAD_ROWS]
            self.delimiter = max(DELIMITERS, key=lambda each: _agreement(start, each))
        if self.delimiter == " ":
            notes.append("The columns were split at spaces.")
            text = "\n".join(map(_trimmed, text.split("\n")))
        self._text, self._notes = text, notes
        filled = ((n, row) for n, row in self._rows(io.StringIO(text)) if any(row))
        self.head: Rows = dict(islice(filled, HEAD_ROWS))

    def body(self, start: int, point: str, numeric: Collection[int]) -> pd.DataFrame:
        """The rows from number `start` on, as text.

        The columns at the places `numeric` come as numbers, if pandas can read all their cells.
        """
        width = max(map(len, self.head.values()))
        check_cells(self._text.count("\n") * width)
        file = io.StringIO(self._text)
        for _ in islice(self._rows(file), start - 1):
            pass
        try:
            cells = pd.read_csv(
                file,
                sep=self.delimiter,
                decimal=point,
                names=range(width),
                dtype={place: object for place in range(width) if place not in numeric},
                na_values=dict.fromkeys(numeric, ("",)),
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            self._check_each_row(width)
            raise ValueError(f'it is unreadable ({error}). Look for a stray ".') from None
        cells.index += start
        n_lines = self._text.removesuffix("\n").count("\n") + 1
        if cells.index.stop <= n_lines:  # some row took more than one
            self._check_each_row(width)
        return cells

    def _rows(self, file: io.StringIO, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        number = 0
        reader = csv.reader(file, delimiter=self.delimiter, skipinitialspace=True, strict=strict)
        try:
            for number, row in enumerate(reader, start=1):
                yield number, [cell.strip() for cell in row]
        except csv.Error as error:
            raise ValueError(
                f'row {number + 1} is unreadable ({error}). Look for a stray ".'
            ) from None

    def _check_each_row(self, width: int) -> None:
        """A cell may run over lines. So does a stray quote, but it seldom ends as it should."""
        tall = []
        for number, row in self._rows(io.StringIO(self._text), strict=True):
            if len(row) > width:
                raise ValueError(
                    f"row {number} has {len(row)} cells, and the rows above have {width}. Put "
                    "quotes round any cell that holds the delimiter."
                )
            if "\n" in "".join(row):
                tall.append(number)
        note = f"A cell in quotes runs over several lines, from {rows_named(tall)}."
        if tall and note not in self._notes:
            self._notes.append(note)


def _trimmed(line: str) -> str:
    return line.replace("\t", " ").strip()


def _agreement(lines: list[str], delimiter: str) -> int:
    """How many of these lines a delimiter cuts into the same number of cells."""
    if delimiter == " ":
        lines = list(map(_trimmed, lines))
    try:
        rows = [row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if row]
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    agreeing = max(widths.values(), default=0)
    if delimiter == " ":  # prose has spaces too, and so has "1, 2, 3"
        is_punctuated = any(cell.endswith((",", ";", "|")) for row in rows[-3:] for cell in row)
        if is_punctuated or agreeing < max(2, 0.7 * len(rows)):
            return 0
    return agreeing
