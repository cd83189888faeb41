"""From rows of cells to named columns."""

import re
from collections import Counter
from itertools import zip_longest
from statistics import median
from typing import Any

from .columns import Column, gaps_in, is_number, plain
from .findings import Problem, TableError, listed, quoted, rows_named

Rows = dict[int, list[Any]]  # by the row numbers that an editor shows


def named_columns(
    rows: Rows, delimiter: str, label: Any, header: Any, missing: Any, notes: list[str]
) -> list[Column]:
    """The columns that have a name or a cell, from the header down. See `read_table`."""
    if not rows:
        raise ValueError("it is empty: there is no header, and there are no rows.")
    top = _first_row_of_table(rows, label)
    if skipped := [number for number in rows if number < top]:
        notes.append(f"The table starts in row {top}. The text above it was skipped.")
    first, *body = [row for number, row in rows.items() if number >= top]
    if delimiter and _lacks_a_name_for_row_names(first, body):
        first = ["", *first]
        notes.append("The header is one cell short, so the first column was taken as row names.")
    if header is None:
        header = _is_header(first, body, top, label, notes)
    data = {n: row for n, row in rows.items() if n not in skipped and not (header and n == top)}
    if not header:
        notes.append(f"The file has no header, so row {top} is data and the columns are numbered.")
        first = [f"column {place + 1}" for place in range(len(first))]
    elif again := {number for number, row in data.items() if row == first}:
        notes.append(f"The header comes again in {rows_named(sorted(again))}, which was skipped.")
        data = {number: row for number, row in data.items() if number not in again}
    while header and len(data) > 5:
        # Surveys put the questions under the names, and instruments the units.
        (second, *_), (cells, *below) = data, data.values()
        as_names, as_data = _evidence(cells, below, variety=0.4)
        if as_names < 2 or as_data:
            break
        notes.append(
            f"Row {second} is unlike the rows below it, so it was skipped as more of the header. "
            "If it is data, move it further down."
        )
        del data[second]
    if not data:
        raise ValueError(f"there are no rows under the header in row {top}.")
    columns = [
        Column(str(name), place, dict(zip(data, cells, strict=True)), missing)
        for place, (name, *cells) in enumerate(zip_longest(first, *data.values(), fillvalue=""))
        if {name, *cells} != {""}
    ]
    if not columns[0].named and len(columns[0].values) == len(data):
        columns[0].kind, columns[0].names_rows = "identifier", True  # as R and pandas write
    if twice := [name for name, n in Counter(c.name for c in columns).items() if n > 1]:
        names = listed(map(quoted, twice))
        raise ValueError(f"row {top}, the header, has two columns named {names}. Rename one.")
    _check_widths(first, data, delimiter, notes)
    return columns


def _first_row_of_table(rows: Rows, label: str | None) -> int:
    """The fullest row that names the label, or else the first full row."""
    filled = {number: len(row) - row.count("") for number, row in rows.items()}
    early = [number for number in list(rows)[:50] if filled[number] > 1]
    if label is not None and (naming := [n for n in early if plain(label) in map(plain, rows[n])]):
        return max(naming, key=filled.__getitem__)
    usual = median([count for count in filled.values() if count > 1] or [1])
    top = next(number for number in rows if filled[number] >= usual - (usual > 3))
    above = [number for number in rows if number < top]
    if above and filled[above[-1]] > 1:
        as_names, as_data = _evidence(rows[top], [row for n, row in rows.items() if n > top])
        if as_data > as_names:
            return above[-1]  # a header with a gap in it, as pandas leaves above its index
    return top


def _lacks_a_name_for_row_names(first: list[Any], body: list[list[Any]]) -> bool:
    """R starts each row with a name of its own, and leaves the header one cell short."""
    return (
        all(len(row) == len(first) + 1 for row in body)
        and any(row[-1] for row in body)
        and len({row[0] for row in body}) == len(body)
        and not any(re.fullmatch(r"-?\d*[.,]\d+", row[0]) for row in body)
    )


def _evidence(first: list[Any], body: list[list[Any]], variety: float = 1) -> tuple[int, int]:
    """How many cells of a row stand out from their columns, and how many blend in.

    A new word stands out where the share of different words is below `variety`.
    """
    as_names = as_data = 0
    body = [row for row in body if row != first]
    for cell, *cells in zip_longest(first, *body, fillvalue=""):
        gaps = gaps_in({cell, *cells})
        below = [other for other in cells if other not in gaps]
        if cell in gaps or not below:
            continue
        if cell in below:
            as_data += 1
        elif sum(map(is_number, below[:20])) > len(below[:20]) / 2:
            as_data += is_number(cell)
            as_names += not is_number(cell)
        else:
            as_names += len(set(below)) < variety * len(below)
    return as_names, as_data


def _is_header(
    first: list[Any], body: list[list[Any]], top: int, label: str | None, notes: list[str]
) -> bool:
    as_names, as_data = _evidence(first, body)
    if as_data < max(1, as_names):
        return True
    names_label = label is not None and any(
        plain(cell) == plain(label) and not any(row[place : place + 1] == [cell] for row in body)
        for place, cell in enumerate(first)
    )
    numbered = len(first) > 2 and list(map(str, first)) == list(map(str, range(len(first))))
    if names_label or numbered or as_names > 1 or as_names == as_data:
        notes.append(f"Row {top} was taken as the header, though much of it looks like data.")
        return True
    if as_names:
        raise TableError([Problem(f"row {top} could be a header, or a row of data.", "header")])
    return False


def _check_widths(names: list[Any], data: Rows, delimiter: str, notes: list[str]) -> None:
    width = max((place + 1 for place, name in enumerate(names) if name != ""), default=0)
    short = [number for number, row in data.items() if len(row) < width]
    if delimiter == " " and (uneven := [n for n, row in data.items() if len(row) != width]):
        raise ValueError(
            f"it is not a table with {width} cells in each row: see {rows_named(uneven)}. Between "
            "spaces, an empty cell must be written NA, and text with spaces needs quotes."
        )
    if delimiter and short:
        notes.append(f"There are too few cells in {rows_named(short)}. The rest count as empty.")
