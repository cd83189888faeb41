"""Remake the tables of the pages in docs/ from the stored runs and timings.

Usage: python studies/make_tables.py [--check]   (--check only reports which pages are stale)
"""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import tables_of_likelihood
import tables_of_papers
import tables_of_studies
from tables_of_papers import Tables

from drbm_edu import experiments

HERE = Path(__file__).parent
MARKED = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
# A pattern for a column's name, and the format of its numbers.
DECIMALS = {"rmse": ".4f", r"error|entropy|sd$|mean|published|ours|(split|seed) \d": ".2f"}
SPEED_TABLES = ("training", "models", "mathematics", "data", "lessons", "commands")


def cell(column: str, value: object) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    forms = (form for pattern, form in DECIMALS.items() if re.search(pattern, column))
    return format(value, next(forms, "g"))


def markdown(frame: pd.DataFrame) -> str:
    lines = [[name.replace("_", " ") for name in frame.columns], ["---"] * frame.shape[1]]
    lines += [list(map(cell, frame.columns, row)) for row in frame.itertuples(index=False)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def at_each_size(values: Iterable[float | None]) -> str:
    """Such as "0.071 → 0.39", to two digits, which is all that a second run repeats."""
    rounded = (float(f"{value:.2g}") for value in values if value is not None)
    return " → ".join(np.format_float_positional(value, trim="-") for value in rounded)


def speeds(path: Path) -> Tables:
    rows: dict[str, list[tuple[str, ...]]] = {table: [] for table in SPEED_TABLES}
    for name, result in json.loads(path.read_text("utf-8")).items():
        measured = result["measured"]
        size = measured[0]["size"]
        rows[result["table"]].append(
            (
                name,
                f"{result['counted']}: {size:,}" if size else "",
                at_each_size(each["seconds"] for each in measured),
                at_each_size(each["megabytes"] for each in measured),
                result["peer"],
                at_each_size(each["seconds"] / each["peer_seconds"] for each in measured),
            )
        )
    columns = ["job", "usual size", "seconds", "MB", "beside", "ratio"]
    return {f"speed-{table}": pd.DataFrame(rows[table], columns=columns) for table in rows}


def problem_set() -> pd.DataFrame:
    result = json.loads((HERE / "problem_set.json").read_text("utf-8"))
    rows = [(command, round(seconds)) for command, seconds in result["seconds"].items()]
    return pd.DataFrame(rows, columns=["command", f"seconds for {result['students']} students"])


def timings() -> Tables:
    browser = json.loads((HERE / "browser.json").read_text("utf-8"))
    headings = {
        "slider_ms": "slider (ms)",
        "slowest_ms": "slowest move (ms)",
        "pause_ms": "Pause (ms)",
        "frames_a_second": "frames a second",
    }
    explorers = [(name, *map(times.get, headings)) for name, times in browser["explorers"].items()]
    runs = {name: experiments.results(name) for name in experiments.NAMES}
    costs = [(name, len(rows), round(rows.seconds.sum() / 60)) for name, rows in runs.items()]
    return speeds(HERE / "speed.json") | {
        "explorers": pd.DataFrame(explorers, columns=["explorer", *headings.values()]),
        "lessons": pd.DataFrame(
            browser["lesson_seconds"].items(), columns=["lesson", "all cells (s)"]
        ),
        "problem-set": problem_set(),
        "costs": pd.DataFrame(costs, columns=["experiment", "runs", "minutes of one core"]),
    }


def with_tables(page: str, tables: Tables) -> str:
    return MARKED.sub(lambda match: f"{match[1]}\n{markdown(tables[match[2]])}\n{match[3]}", page)


def main() -> None:
    tables = tables_of_papers.tables() | tables_of_studies.tables() | timings()
    tables |= tables_of_likelihood.tables()
    stale = {}
    for path in sorted((HERE.parent / "docs").glob("*.md")):
        page = path.read_text("utf-8")
        if (fresh := with_tables(page, tables)) != page:
            stale[path] = fresh
    if stale and "--check" in sys.argv:
        names = ", ".join(path.name for path in stale)
        sys.exit(f"Stale in docs/: {names}. Run: python studies/make_tables.py")
    for path, fresh in stale.items():
        path.write_text(fresh, "utf-8")


if __name__ == "__main__":
    main()
