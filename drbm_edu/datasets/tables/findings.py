"""What the table reader finds in a column: problems that stop it, and notes that do not."""

import re
from collections import Counter, defaultdict
from unicodedata import normalize

from .columns import Column, plain
from .problems import Problem, listed, quoted, rows_named

NO_INPUT = {
    "identifier": "counts or identifies the rows",
    "free text": "holds free text",
    "date": "holds dates or times",
    "constant": "never changes",
}
UNNAMED = "has no header. Name the column, or put quotes round any cell that holds the delimiter"
ERROR = "is a spreadsheet's error. Mend the formula, or clear the cell"


def choose_inputs(
    columns: list[Column], chosen: dict[Column, str], categories: bool
) -> tuple[dict[Column, str], list[str]]:
    """The columns to learn from, each with the kind to read it as, and notes on the others."""
    kept, left_out = {}, defaultdict(list)
    for column in columns:
        if column in chosen:
            kept[column] = chosen[column]
        elif column.names_rows or (categories and column.named and column.kind in NO_INPUT):
            left_out[NO_INPUT[column.kind]].append(repr(column.name))
        else:
            kept[column] = "category" if categories and column.kind == "category" else "number"
    return kept, [f"Left out, as a column that {why}: {listed(c)}." for why, c in left_out.items()]


def decimal_mark(
    columns: list[Column], decimal: str | None, delimiter: str, notes: list[str]
) -> tuple[str, list[Problem]]:
    """The mark under which the most cells are numbers. The columns' gaps then follow it."""
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    unread = {
        point: sum(n for c in columns for x, n in c.counts.items() if x not in c.numbers[point])
        for point in decimal or ".,"
    }
    point = min(unread, key=unread.__getitem__)
    if point == ",":
        notes.append("Commas in numbers were read as decimal marks.")
        for column in (c for c in columns if c.missing):
            column.find_gaps(point)
    if not decimal and unread["."] == unread[","]:
        for column in columns:
            dot, comma = column.numbers.values()
            both = (dot.keys() & comma.keys()) - column.gaps
            doubtful = {c for c in both if dot[c] != comma[c] and (delimiter == ";" or "," in c)}
            if doubtful:
                complaint = "could have a decimal mark or a thousands mark"
                return point, column.faults(doubtful, complaint, "decimal")
    return point, []


def label_problems(target: Column, chosen: bool) -> list[Problem]:
    problems, n_values = target.faults(target.errors, ERROR), len(target.values)
    is_numeric = target.kind == "number" or not target.words
    fractions = sum(bool(re.search(r"[.,]\d*[1-9]", str(value))) for value in target.values)
    if is_numeric and not chosen and (n_values > max(10, target.n_filled / 2) or fractions > 20):
        text = (
            f"the label {target.name!r} is a quantity, with {n_values:,} different numbers, and "
            "these models classify. Sort it into a few bands, such as low and high."
        )
        problems.append(Problem(text, "label", target.name))
    if rows := target.where(target.gaps if target.missing else {""}):
        text = f"{rows_named(rows)}, column {target.name!r}: the label is empty."
        problems.append(Problem(text, "skip_unlabelled"))
    return problems


def input_problems(
    column: Column, kind: str, point: str, allow_empty: bool, chosen: bool
) -> list[Problem]:
    if not (chosen or column.named) and (filled := {*column.counts} - {""}):
        return column.faults(filled, UNNAMED, "ignore")
    problems = column.faults(column.errors, ERROR)
    if kind == "number" and column.holds_lists and not chosen:
        lists = {cell for cell in column.values if "," in str(cell)}
        problems += column.faults(lists, "could be a decimal number or a list", "lists")
    elif kind == "number":
        complaint, argument = "is not a number", "kinds"
        if column.kind == "category" and not chosen:
            complaint, argument = f"{complaint}: the column holds categories", "categories"
        elif column.kind in NO_INPUT and not chosen:
            complaint, argument = f"{complaint}: the column {NO_INPUT[column.kind]}", "ignore"
        elif not column.words:
            complaint += f" with {point!r} as its decimal mark"
        unread = set(column.values).difference(column.numbers[point], column.errors)
        problems += column.faults(unread, complaint, argument)
    if not allow_empty:
        problems += column.faults(column.gaps, "is an empty cell", "allow_empty")
    return problems


def notes_on_gaps(columns: list[Column]) -> list[str]:
    gaps = {c.name: len(c.cells) - c.n_filled for c in columns if c.gaps}
    places = listed(f"{n:,} in {name!r}" for name, n in gaps.items())
    note = f"{sum(gaps.values()):,} empty cells were read as NaN: {places}."
    if marks := sorted({quoted(cell) for c in columns for cell in c.gaps - {""}}):
        note += f' Cells marked {listed(marks)} count as empty. To keep them, set missing to [""].'
    return [note] if gaps else []


def notes_on_classes(target: Column) -> list[str]:
    notes = []
    if twice := _spelled_twice(target):
        notes.append(f"Labels that differ only in spelling count as different classes: {twice}.")
    for cell in [c for c, n in target.counts.items() if n == 1 or c in target.gaps][:5]:
        label = f"The label {quoted(cell)} in row {target.where({cell})[0]}"
        notes.append(f"{label} counts as a class. Is it meant to be one?")
    return notes


def notes_on_inputs(inputs: dict[Column, str], target: Column) -> list[str]:
    found = defaultdict(list)
    for column, kind in inputs.items():
        name = repr(column.name)
        if kind == "category":
            found["Read as categories"].append(name)
            if twice := _spelled_twice(column):
                found["Spellings that count as different categories"].append(f"{twice} in {name}")
            if column.holds_lists:
                found["Cells like 1,2 were read as lists, not as decimal numbers"].append(name)
            elif 0 < len(column.words) < len(column.values):
                found["These categories mix numbers and text, perhaps by mistake"].append(name)
        if column.kind == "constant":
            found["Kept, though the value never changes"].append(name)
        few = len(target.counts) > 1 and len(column.counts) <= len(column.cells) / 5
        if few and len(Counter(zip(column.cells, target.cells, strict=True))) == len(column.counts):
            found["Enough by itself to give the label, so perhaps a copy of it"].append(name)
    return [f"{finding}: {listed(names)}." for finding, names in found.items()]


def _spelled_twice(column: Column) -> str:
    """Such as 'yes' and 'Yes', or '1' and '1.0'."""
    spellings = defaultdict(set)
    for value in column.values:
        word = plain(normalize("NFKC", str(value))).rstrip(".")
        spellings[column.numbers["."].get(value, word)].add(quoted(value))
    return "; ".join([listed(sorted(each)) for each in spellings.values() if len(each) > 1][:5])
