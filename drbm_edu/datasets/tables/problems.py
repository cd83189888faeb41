"""What stops a column from being read."""

from itertools import islice

import numpy as np

from ..wording import quoted, rows_named
from .cells import as_numbers, needs_proof, spelled
from .columns import NO_INPUT, Column
from .errors import Problem, TableError

UNNAMED = "has no header. Name the column, or put quotes round any cell that holds the delimiter"
ERROR = "is a spreadsheet's error. Mend the formula, or clear the cell"
N_VOTES = 100  # from each column


def decimal_mark(numeric: list[Column], delimiter: str, if_open: str | None = None) -> str | None:
    """The mark under which the most cells are numbers, or None if the file has no use for one.

    If the file leaves it open, as 1,234 does, then it is `if_open`, or else an error.
    """
    # Between commas, and in a workbook's own numbers, the point in 1.234 is a decimal mark.
    point_is_in_doubt = delimiter == ";" or (if_open == "," and delimiter not in ("", ","))
    votes = 0
    doubtful: tuple[Column, str] | None = None
    for column in numeric:
        is_number = ~column.is_gap & ~column.is_word
        if column.cells.dtype == object:
            marked = (text for text in column.texts(is_number) if "." in text or "," in text)
            texts = list(islice(marked, N_VOTES))
        elif needs_proof(column.point, delimiter):
            # Its text is gone, but pandas was given it only because its first cells had the proof.
            votes += N_VOTES if column.point == "." else -N_VOTES
            continue
        else:
            texts = column.texts(is_number & (column.numbers % 1 != 0), N_VOTES)
        by_point, by_comma = as_numbers(texts, "."), as_numbers(texts, ",")
        votes += int(np.isnan(by_comma).sum() - np.isnan(by_point).sum())
        for text, gap in zip(texts, np.abs(by_point - by_comma), strict=True):
            if gap > 0 and ("," in text or point_is_in_doubt):
                doubtful = doubtful or (column, text)
    if votes:
        return "." if votes > 0 else ","
    if doubtful is None:
        return None
    if if_open is None:
        column, text = doubtful
        complaint = "could have a decimal mark or a thousands mark"
        raise TableError(_faults(column, column.distinct == text, complaint, "decimal"))
    return if_open


def of_label(column: Column, is_chosen: bool) -> list[Problem]:
    problems = _faults(column, column.is_error, ERROR)
    if not is_chosen and _is_quantity(column):
        text = (
            f"the label {column.name!r} is a quantity, with {column.n_values:,} different numbers, "
            "and these models classify. Sort it into a few bands, such as low and high."
        )
        problems.append(Problem(text, "label", column.name))
    is_empty = column.is_gap if column.missing else column.distinct == ""
    return problems + _faults(column, is_empty, "is an empty label", "skip_unlabelled")


def of_input(column: Column, kind: str, is_chosen: bool, allow_empty: bool) -> list[Problem]:
    if not (is_chosen or column.is_named):
        return of_unnamed(column, "ignore")
    problems = _faults(column, column.is_error, ERROR)
    if kind == "number":
        problems += _of_numbers(column, is_chosen)
    if not allow_empty:
        problems += _faults(column, column.is_gap, "is an empty cell", "allow_empty")
    return problems


def of_unnamed(column: Column, remedy: str = "") -> list[Problem]:
    return _faults(column, column.distinct != "", UNNAMED, remedy)


def of_row_numbers(column: Column, label: Column) -> list[Problem]:
    """Where a file is sorted by class, a count of its rows gives the label away. So may a dose."""
    if column.kind != "identifier" or column.is_word.any():
        return []
    classes = label.codes[np.argsort(column.numbers[column.codes], kind="stable")]
    n_changes = np.count_nonzero(np.diff(classes))
    if not 0 < n_changes < len(label.distinct):
        return []
    text = f"column {column.name!r} gives the label away, and may only count the rows."
    return [Problem(text, "count", column.name)]


def _is_quantity(column: Column) -> bool:
    if column.kind != "number" and column.is_word.any():
        return False
    n_fractions = np.sum(column.numbers[~column.is_gap] % 1 > 0)
    return bool(column.n_values > max(10, column.n_filled / 2) or n_fractions > 20)


def _of_numbers(column: Column, is_chosen: bool) -> list[Problem]:
    if column.holds_lists and not is_chosen:
        lists = column.matching(lambda text: "," in text, ~column.is_gap)
        return _faults(column, lists, "could be a decimal number or a list", "lists")
    complaint, remedy = "is not a number", "kinds"
    if column.kind == "category" and not is_chosen:
        complaint, remedy = f"{complaint}: the column holds categories", "categories"
    elif column.kind in NO_INPUT and not is_chosen:
        complaint, remedy = f"{complaint}: the column {NO_INPUT[column.kind]}", "ignore"
    elif not column.is_word.any():
        complaint += f" with {column.point!r} as its decimal mark"
    return _faults(column, column.is_unread & ~column.is_error, complaint, remedy)


def _faults(column: Column, faulty: np.ndarray, complaint: str, remedy: str = "") -> list[Problem]:
    """One problem for all the rows that hold one of these cells, if any does."""
    if not faulty.any():
        return []
    first, *others = column.rows(faulty)
    cell = quoted(spelled(column.cells.loc[first]))
    text = f"row {first}, column {column.name!r}: {cell} {complaint}."
    if others and remedy not in ("categories", "ignore"):  # those concern the whole column
        text += f" Likewise {rows_named(others)}."
    return [Problem(text, remedy, column.name)]
