"""Time each public feature and command beside a peer, with its memory, and store it in speed.json.

Use an idle machine. With no names, it does the cases that the file lacks, so it resumes after a
stop: delete the file to measure everything afresh. The rows against PyTorch and learnergy need

    pip install torch && pip install --no-deps learnergy
"""

import argparse
import json
import logging
import sys
import tempfile
import traceback
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import TypedDict

from benchmark import CASES
from benchmark.cases import Case
from benchmark.measuring import Measurement, measure

from drbm_edu.datasets import DataUnavailableError

STORED = Path(__file__).resolve().with_suffix(".json")


class Result(TypedDict):
    """All that make_tables.py needs for a case's row."""

    table: str
    peer: str
    counted: str
    measured: list[Measurement]


Results = dict[str, Result]


def line(case: Case, measured: Measurement) -> str:
    size = f"{measured['size']:,} {case.counted}: " if case.size else ""
    ratio = measured["seconds"] / measured["peer_seconds"]
    memory = "" if measured["megabytes"] is None else f", {measured['megabytes']:g} MB"
    return f"  {size}{measured['seconds']:g} s, {ratio:.2f} × {case.peer}{memory}"


def save(results: Results, path: Path) -> None:
    """A case to a line, in the cases' order. A stop while writing leaves the old file whole."""
    lines = [
        f"{json.dumps(name, ensure_ascii=False)}: {json.dumps(results[name], ensure_ascii=False)}"
        for name in CASES
        if name in results
    ]
    new = path.with_name(f"{path.name}.new")
    new.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8", newline="\n")
    new.replace(path)


def run(cases: Sequence[Case], results: Results, path: Path) -> list[str]:
    """Measure and save the cases one by one. Returns the names of those that failed."""
    failed = []
    for case in cases:
        print(case.name, flush=True)
        if case.lacks:
            print(f"  Skipped: it needs {' and '.join(case.lacks)}.")
            continue
        try:
            measured = measure(case)
        except DataUnavailableError as error:
            print(f"  Skipped: {error}")
        except Exception:  # one broken case must not cost the others their turn
            traceback.print_exc()
            failed.append(case.name)
        else:
            results[case.name] = Result(
                table=case.table, peer=case.peer, counted=case.counted, measured=measured
            )
            save(results, path)
            print(*(line(case, each) for each in measured), sep="\n")
    return failed


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a table's name, or any part of a case's name")
    add("--list", action="store_true", help="only name the cases")
    add("--output", type=Path, default=STORED, help="default: studies/speed.json")
    arguments = parser.parse_args(words)
    if unknown := [
        name for name in arguments.names if not any(c.fits(name) for c in CASES.values())
    ]:
        parser.error(f"No case is named {unknown[0]!r}. --list names them.")
    if arguments.list:
        print(*(f"{case.table}: {case.name}" for case in CASES.values()), sep="\n")
        return

    path = arguments.output.resolve()
    results = json.loads(path.read_text("utf-8")) if path.exists() else {}
    if arguments.names:
        cases = [case for case in CASES.values() if any(map(case.fits, arguments.names))]
    else:
        cases = [case for case in CASES.values() if case.name not in results]
        print(f"{len(CASES) - len(cases)} of {len(CASES)} cases are already in {path}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        failed = run(cases, results, path)
    if failed:
        sys.exit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    logging.disable()  # learnergy logs every epoch
    main()
