"""The students' ids, from a plain list or from a gradebook's table."""

import re
import unicodedata
from pathlib import Path

from ..datasets.tables.file import WORKBOOK, opened
from ..datasets.tables.text_file import TextFile
from ..datasets.tables.workbook import Sheet
from ..datasets.text import decode
from ..datasets.wording import rows_named

Rows = dict[int, list[str]]  # by the row numbers that a spreadsheet shows
ID_HEADING = re.compile(
    r"(sis|org ?defined)? ?(student|user|login)? ?ids?( number)?|student (number|no)|user ?name"
)
# Over the only column there is, these head the ids too.
LONE_HEADING = re.compile(r"(student|name|login|user|e ?mail|student name|email address)(e?s)?")
# What a spreadsheet or pandas makes of an id that it took for a number.
MANGLED = re.compile(r"\d([.,]\d+)?E\+\d+|\d+[.,]0+", re.IGNORECASE)
# What Windows refuses in a name, what hides a folder, and what nbgrader would take for a pattern.
UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*\[\]%]|^[.-]|\.$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.IGNORECASE
)
LONGEST = 100


def read_ids(path: Path, column: str | None = None) -> list[str]:
    """Each id once, as text, in the file's order. It prints what it left out."""
    with opened(path) as (name, content, notes):
        rows = _rows(content, notes)
        heading_row, place = _find_column(rows, column)
        cells = _cells_under(rows, heading_row, place)
    if above := [number for number in rows if number < heading_row]:
        print(f"{name} has its headings in row {heading_row}. Left out: {rows_named(above)}.")
    if without_id := [number for number, cell in cells.items() if not cell]:
        print(f"{name} has no id in {rows_named(without_id)}, which gets no paper.")
    listed = [cell for cell in cells.values() if cell]
    ids = list(dict.fromkeys(listed))
    if repeated := [each for each in ids if listed.count(each) > 1]:
        print(f"Listed more than once, and given one paper: {', '.join(repeated)}.")
    print(f"{name} lists {len(ids)}, from {ids[0]} to {ids[-1]}.")
    return ids


def folder_name(student: str) -> str:
    """The id itself, but with % and its code for each character that is unsafe in a name."""
    return UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", student)


def refuse_lookalikes(students: list[str]) -> None:
    """Spreadsheets drop leading zeros, and on many disks Ann and ann are one folder."""
    seen: dict[str, str] = {}
    for student in students:
        first = seen.setdefault(student.casefold().lstrip("0"), student)
        if first != student:
            raise ValueError(
                f"The ids {first} and {student} differ only in capitals or leading zeros. If they "
                f"are one student, write {first} in the list. If they are two, add a letter to one."
            )


def _rows(content: bytes, notes: list[str]) -> Rows:
    source: Sheet | TextFile
    if content.startswith(WORKBOOK):
        source = Sheet(content, None, notes)
    else:
        source = TextFile(text := decode(content, None, notes), notes)
    if not source.head:
        raise ValueError("it is empty. Write one id on each line.")
    if source.delimiter == " ":  # in a plain list, a space is part of the id
        rows = {number: [line] for number, line in enumerate(text.splitlines(), start=1)}
    else:
        table = source.body(1, ".", ()).fillna("")
        rows = {number: list(row) for number, *row in table.itertuples()}
    rows = {number: [_tidy(cell) for cell in row] for number, row in rows.items()}
    return {number: row for number, row in rows.items() if any(row)}


def _tidy(cell: object) -> str:
    text = re.sub("[\u200b\ufeff]", "", str(cell))
    text = re.sub(r'^="(.*)"$', r"\1", text)  # how exports keep Excel from dropping zeros
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _find_column(rows: Rows, column: str | None) -> tuple[int, int]:
    """The number of the row of headings, or 0 if there is none, and the place of the ids."""
    wanted = ID_HEADING if column is None else re.compile(re.escape(_words(column)))
    for number, row in rows.items():
        places = [
            place for place, cell in enumerate(row) if cell and wanted.fullmatch(_words(cell))
        ]
        if len(places) == 1:
            return number, places[0]
        if places:
            choices = ", ".join(f'"{row[place]}"' for place in places)
            raise ValueError(f"the ids could be under {choices}. Choose with --column.")
    fullest = max(rows.values(), key=lambda row: sum(map(bool, row)))
    headings = ", ".join(f'"{cell}"' for cell in fullest if cell)
    if column is not None:
        raise ValueError(f'it has no column "{column}". It begins with {headings}.')
    filled = {place for row in rows.values() for place, cell in enumerate(row) if cell}
    top = min(rows)
    if len(filled) == 1 and LONE_HEADING.fullmatch(_words(max(rows[top]))):
        return top, filled.pop()
    if len(filled) > 1 or _begins_with_heading([max(row) for row in rows.values()]):
        raise ValueError(
            f"it begins with {headings}. Name the heading of the ids with --column, or if they "
            'have none, write "id" above them, with one id on each line.'
        )
    return 0, filled.pop()


def _begins_with_heading(cells: list[str]) -> bool:
    """Whether the first cell lacks the digit or the @ that all the others have."""
    first, *others = (re.search(r"[\d@]", cell) for cell in cells)
    return bool(others) and all(others) and not first


def _cells_under(rows: Rows, heading_row: int, place: int) -> dict[int, str]:
    headings = rows.get(heading_row)
    cells = {}
    for number, row in rows.items():
        if number <= heading_row or row == headings:
            continue
        if headings and sum(map(bool, headings)) == 1 and sum(map(bool, row)) > 1:
            raise ValueError(f"row {number} has more cells than the heading. Put its id in quotes.")
        if MANGLED.fullmatch(row[place]):
            raise ValueError(
                f"row {number} has the id {row[place]}, which a spreadsheet has turned into a "
                "number. Export the list again, with that column as text."
            )
        if len(folder_name(row[place]).encode()) > LONGEST:
            raise ValueError(f"the id in row {number} is too long to name a folder. Shorten it.")
        cells[number] = row[place]
    if not any(cells.values()):
        raise ValueError("there are no ids under the heading.")
    return cells
