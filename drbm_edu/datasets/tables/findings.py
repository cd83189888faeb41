"""What the table reader finds: problems that stop it, and notes that do not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from .columns import Column, plain

ADVICE = {
    "ignore": "To leave columns out, use ignore={columns}.",
    "categories": "To learn from categories as well as numbers, use categories=True.",
    "kinds": "Correct the cells, or use ignore={columns}, or call a column a category in kinds=.",
    "allow_empty": "Fill in the empty cells, or use allow_empty=True to read them as NaN.",
    "skip_unlabelled": "Fill in the labels, or use skip_unlabelled=True to leave those rows out.",
    "decimal": 'Say which with decimal="." or decimal=",".',
    "header": "Use header=True if that row names the columns, or header=False if it is data.",
    "label": 'Choose another label. For real classes, use kinds={{{columns[0]!r}: "category"}}.',
    "lists": 'Say which with kinds={{{columns[0]!r}: "number"}}, or "category".',
    "left": 'To keep a column, call it a "number" or a "category" in kinds=.',
    "sheet": "Choose a sheet with sheet=.",
}
MAX_SHOWN = 30
NO_INPUT = {
    "identifier": "counts or identifies the rows",
    "free text": "holds free text",
    "date": "holds dates or times",
    "constant": "never changes",
}
UNNAMED = "has no header. Name the column, or put quotes round any cell that holds the delimiter"
ERROR = "is a spreadsheet's error. Mend the formula, or clear the cell"


class Problem(NamedTuple):
    text: str
    argument: str = ""  # the argument of read_table that gets round it
    column: str = ""


class TableError(ValueError):
    """A table that cannot be read as it stands. The message lists all that is wrong."""

    def __init__(self, problems: Sequence[Problem] | str, name: str = "the table") -> None:
        super().__init__([Problem(problems)] if isinstance(problems, str) else problems, name)

    def __str__(self) -> str:
        return self.explain(ADVICE)

    def explain(self, advice: Mapping[str, str]) -> str:
        """The message, with other `advice` on each argument of `read_table`."""
        problems, name = self.args
        lines = [problem.text for problem in problems[:MAX_SHOWN]]
        if len(problems) > MAX_SHOWN:
            lines.append(f"And {len(problems) - MAX_SHOWN:,} more like these.")
        for argument in dict.fromkeys(p.argument for p in problems if p.argument in advice):
            columns = [p.column for p in problems if p.argument == argument]
            lines.append(advice[argument].format(columns=columns[:MAX_SHOWN]))
        return (" " if len(problems) == 1 else "\n  ").join([f"Cannot read {name}:", *lines])


def quoted(cell: Any) -> str:
    text = str(cell)
    return repr(text if len(text) <= 40 else text[:39] + "…")


def listed(items: Iterable[Any], most: int = 8) -> str:
    """Such as "2, 5 and 7", or "2, 5, 7 and 10 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def rows_named(numbers: Sequence[int]) -> str:
    return f"row{'s' * (len(numbers) > 1)} {listed(numbers)}"


def faults(column: Column, faulty: set[Any], complaint: str, argument: str = "") -> list[Problem]:
    """One problem for all the rows that hold one of these cells, if any does."""
    if not (rows := faulty and column.where(faulty)):
        return []
    text = f"row {rows[0]}, column {column.name!r}: {quoted(column.written[rows[0]])} {complaint}."
    if rows[1:] and argument not in ("categories", "ignore"):  # those concern the whole column
        text += f" Likewise {rows_named(rows[1:])}."
    return [Problem(text, argument, column.name)]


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
        point: sum(c.counts[x] for c in columns for x in c.values if x not in c.numbers[point])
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
                return point, faults(column, doubtful, complaint, "decimal")
    return point, []


def label_problems(target: Column, chosen: bool) -> list[Problem]:
    problems, n_values = faults(target, target.errors, ERROR), len(target.values)
    is_numeric = target.kind == "number" or not target.words
    fractions = sum(bool(re.search(r"[.,]\d*[1-9]", str(value))) for value in target.values)
    if is_numeric and not chosen and (n_values > max(10, target.n_filled / 2) or fractions > 20):
        text = (
            f"the label {target.name!r} is a quantity, with {n_values:,} different numbers, and "
            "these models classify. Sort it into a few bands, such as low and high."
        )
        problems.append(Problem(text, "label", target.name))
    empty = target.gaps if target.missing else {""}
    return problems + faults(target, empty, "is an empty label", "skip_unlabelled")


def input_problems(
    column: Column, kind: str, point: str, allow_empty: bool, chosen: bool
) -> list[Problem]:
    if not (chosen or column.named) and (filled := {*column.counts} - {""}):
        return faults(column, filled, UNNAMED, "ignore")
    problems = faults(column, column.errors, ERROR)
    if kind == "number" and column.holds_lists and not chosen:
        lists = {cell for cell in column.values if "," in str(cell)}
        problems += faults(column, lists, "could be a decimal number or a list", "lists")
    elif kind == "number":
        complaint, argument = "is not a number", "kinds"
        if column.kind == "category" and not chosen:
            complaint, argument = f"{complaint}: the column holds categories", "categories"
        elif column.kind in NO_INPUT and not chosen:
            complaint, argument = f"{complaint}: the column {NO_INPUT[column.kind]}", "ignore"
        elif not column.words:
            complaint += f" with {point!r} as its decimal mark"
        unread = set(column.values).difference(column.numbers[point], column.errors)
        problems += faults(column, unread, complaint, argument)
    if not allow_empty:
        problems += faults(column, column.gaps, "is an empty cell", "allow_empty")
    return problems


def notes_on_gaps(columns: list[Column]) -> list[str]:
    gaps = {c.name: len(c.cells) - c.n_filled for c in columns if c.gaps}
    places = listed(f"{n:,} in {name!r}" for name, n in gaps.items())
    note = f"{sum(gaps.values()):,} empty cells were read as NaN: {places}."
    if marks := sorted({quoted(cell) for c in columns for cell in c.gaps - {""}}):
        note += f' Cells marked {listed(marks)} count as empty. To keep them, set missing to [""].'
    return [note] if gaps else []


def notes_on_learning(inputs: dict[Column, str], target: Column, chosen: dict) -> list[str]:
    """What in the label or the inputs could mislead a model."""
    found = defaultdict(list)
    if twice := _spelled_twice(target):
        found["Labels that differ only in spelling count as different classes"].append(twice)
    for cell in [c for c, n in target.counts.items() if n == 1 or c in target.gaps][:5]:
        label = f"{quoted(cell)} in row {target.where({cell})[0]}"
        found["Labels that count as classes, perhaps by mistake"].append(label)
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
        if column.kind == "identifier" and column not in chosen:
            found["Kept, though it counts the rows and a model may learn their order"].append(name)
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
