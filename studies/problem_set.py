"""Time a class's problem set from the list of ids to the feedback, and check every mark.

Usage: python studies/problem_set.py [--students N] [--output FILE] [--keep DIR]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from drbm_edu.course.problem_files import Places, Problem, load
from drbm_edu.course.problem_variants import read_record

HERE = Path(__file__).resolve().parent
NAME = "ps1"


def seconds_for(course: Path, program: str, *words: str) -> float:
    command = [Path(sys.executable).with_name(program), *words]
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(course / "none")}
    started = time.perf_counter()
    result = subprocess.run(command, cwd=course, env=environment, capture_output=True)
    if result.returncode:
        sys.exit(result.stderr.decode(errors="replace"))
    seconds = round(time.perf_counter() - started, 1)
    print(f"{program} {words[0]}: {seconds} s", flush=True)
    return seconds


def hand_in(places: Places, student: str, authors: dict[Problem, str]) -> None:
    """Answer each problem with the worked solution of its author's variant."""
    notebook = nbformat.read(places.paper(student), 4)
    cells = {cell.id: cell for cell in notebook.cells}
    for problem, author in authors.items():
        seed = read_record(places.record(author))["variants"][problem.name]["seed"]
        cells[problem.name].source = problem.variant(seed).solution_code(problem.name)
    folder = places.course / "submitted" / student / NAME
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / f"{NAME}.ipynb")


def hand_in_all(places: Places, students: list[str]) -> dict[str, int]:
    """Each student copies every third answer from a neighbour. Returns the marks that are due."""
    problems = [load(path) for path in sorted(places.problems.glob("*.py"))]
    due = {}
    for seat, student in enumerate(students):
        copied = problems[seat % 3 :: 3]
        authors = {each: students[seat - 1] if each in copied else student for each in problems}
        hand_in(places, student, authors)
        due[student] = sum(each.points for each in problems if each not in copied)
    return due


def one_round(course: Path, n_students: int) -> dict[str, float]:
    students = [f"s{number:04}" for number in range(n_students)]
    (course / "class.txt").write_text("\n".join(students))
    bank = str(HERE.parent / "problems")
    seconds = {
        "drbm-edu problems": seconds_for(course, "drbm-edu", "problems", ".", "class.txt", bank)
    }
    due = hand_in_all(Places(course, NAME), students)
    for words in (["autograde", NAME], ["export"], ["generate_feedback", NAME]):
        seconds[f"nbgrader {words[0]}"] = seconds_for(course, "nbgrader", *words)
    with open(course / "grades.csv") as file:
        marks = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    if wrong := [student for student in students if marks[student] != due[student]]:
        sys.exit(f"These did not get the marks that were due: {', '.join(wrong)}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=80)
    parser.add_argument("--output", type=Path, default=HERE / "problem_set.json")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the course")
    arguments = parser.parse_args()
    if arguments.students < 2:
        parser.error("A class needs two students, so that each has a neighbour.")
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists. Name a new folder.")
    with tempfile.TemporaryDirectory() as scratch:
        course = (arguments.keep or Path(scratch)).resolve()
        course.mkdir(parents=True, exist_ok=True)
        seconds = one_round(course, arguments.students)
    result = {"students": arguments.students, "seconds": seconds}
    arguments.output.write_text(json.dumps(result, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
