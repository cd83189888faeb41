"""Writing a problem set: one nbgrader assignment, with a paper and solutions for each student."""

import json
import re
import secrets
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from tqdm import tqdm

from . import class_list, lessons
from .problem_files import Places, Problem, load
from .problem_variants import Record, draw, read_record, verify
from .typesetting import typesetter
from .writing import is_taken, template, write_new


def write_set(course: Path, name: str, chosen: list[Path], students: list[str]) -> None:
    """Write whatever the folder lacks. Every new variant is verified before anything is written."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII):
        raise ValueError(f"Name the set with letters, digits, - and _, as in ps1, not {name!r}.")
    if not find_spec("nbgrader"):
        raise ValueError('This needs nbgrader. Run this in the checkout: pip install ".[homework]"')
    typesetter()  # if it is missing, say so before the long wait
    places = Places(course, name)
    problems = [load(path) for path in _as_first_set(places, chosen)]
    known = [read_record(path) for path in sorted(places.records.glob("*.json"))]
    known_ids = [record["id"] for record in known]
    class_list.refuse_lookalikes([*known_ids, *students])
    key = _key(places)
    newcomers = sorted(set(students) - set(known_ids))
    added = _new_records(problems, key, name, known, newcomers)

    if write_new(places.key, f"{key}\n"):
        places.key.chmod(0o600)
    for problem in problems:
        write_new(places.problems / problem.path.name, problem.path.read_bytes())
    for record in added:
        path = places.record(class_list.folder_name(record["id"]))
        write_new(path, json.dumps(record, indent=1))
    _write_papers(places, problems, [*known, *added])
    _tell_nbgrader(places, [*known_ids, *newcomers])

    total = sum(problem.points for problem in problems)
    print(f"{name} has {len(problems)} problems, for {total} points.")
    print(f"Papers: {len(added)} new, and {len(known)} kept.")
    for student in newcomers:
        if (folder := class_list.folder_name(student)) != student:
            print(f"{student} cannot name a folder. In folders and in the marks it is {folder}.")


def _as_first_set(places: Places, chosen: list[Path]) -> list[Path]:
    """Once a set has been written, its own copies of the problems are the ones that count."""
    copies = sorted(places.problems.glob("*.py"))
    if not copies and is_taken(places.source.parent):
        raise ValueError(f"{places.source.parent} is another assignment. Choose another --name.")
    names, chosen_names = ({path.name for path in paths} for paths in (copies, chosen))
    is_whole = is_taken(places.records)  # or else a first run was stopped as it copied them
    if not names <= chosen_names or (is_whole and names != chosen_names):
        listed = " ".join(path.stem for path in copies)
        raise ValueError(
            f"{places.name} was set with other problems: {listed}. To add students, name those. "
            "For a new set, choose another --name."
        )
    for path in chosen:
        if path.name in names and path.read_bytes() != (places.problems / path.name).read_bytes():
            print(f"{path.name} has changed in the bank. {places.name} keeps its own copy.")
    return [places.problems / path.name if path.name in names else path for path in chosen]


def _key(places: Places) -> str:
    if not places.key.exists():
        return secrets.token_hex(16)
    if key := places.key.read_text("utf-8-sig").strip():
        return key
    raise ValueError(f"{places.key} is empty. Write a secret in it, or delete it to get a new one.")


def _new_records(
    problems: list[Problem], key: str, name: str, known: list[Record], students: list[str]
) -> list[Record]:
    records = list(known)
    for student in tqdm(students, desc="Solving each paper", unit="paper", disable=None):
        record = Record(id=student, variants={})
        for problem in problems:
            others = [other["variants"][problem.name] for other in records]
            drawn = draw(problem, key, name, student, {other["fingerprint"] for other in others})
            verify(problem, drawn["seed"], classmate=others[-1]["seed"] if others else None)
            record["variants"][problem.name] = drawn
        records.append(record)
    return records[len(known) :]


def _write_papers(places: Places, problems: list[Problem], records: list[Record]) -> None:
    from .problem_papers import paper, solutions, source  # these need the homework extra

    write_new(places.course / "nbgrader_config.py", template("nbgrader_config.txt"))
    write_new(places.source, lessons.to_json(source(places.name, problems)))
    for record in tqdm(records, desc="Writing", unit="paper", disable=None):
        student = class_list.folder_name(record["id"])
        if is_taken(places.paper(student)) and is_taken(places.solutions(student)):
            continue
        variants = [
            (each, each.variant(record["variants"][each.name]["seed"])) for each in problems
        ]
        notebook = paper(places.name, record["id"], variants)
        write_new(places.paper(student), lessons.to_json(notebook))
        write_new(places.solutions(student), solutions(places.name, record["id"], variants))


def _tell_nbgrader(places: Places, students: list[str]) -> None:
    """Enter the assignment, and the class, so that the marks list those who hand in nothing."""
    from nbgrader.api import Gradebook

    if not is_taken(places.course / "release" / places.name):
        command = [sys.executable, "-m", "nbgrader", "generate_assignment", places.name]
        result = subprocess.run(command, cwd=places.course, capture_output=True)
        if result.returncode:
            said = result.stderr.decode(errors="replace")
            raise ValueError(f"nbgrader generate_assignment failed in {places.course}:\n{said}")
    with Gradebook(f"sqlite:///{places.course / 'gradebook.db'}", "drbm") as gradebook:
        for student in students:
            gradebook.update_or_create_student(class_list.folder_name(student))
