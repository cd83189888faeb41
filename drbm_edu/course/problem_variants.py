"""Giving each student a variant that nobody else in the class has, and marking against it."""

import hmac
import json
from collections.abc import Collection
from pathlib import Path
from typing import TypedDict

from IPython import get_ipython

from ..exercises import grade, mark
from ..exercises.borrowing import own_work_only
from ..exercises.problems import IMPORTS, CodeProblem, Variant
from ..exercises.verdict import Function
from .problem_files import Places, Problem, described, load

MOST_DRAWS = 300


class Drawn(TypedDict):
    seed: int
    fingerprint: str


class Record(TypedDict):
    """What marking needs to know of a student. It does not need the key."""

    id: str
    variants: dict[str, Drawn]  # by the problem's name


def read_record(path: Path) -> Record:
    return json.loads(path.read_text("utf-8"))


def seed_for(key: str, *words: str | int) -> int:
    """Without the key, one seed says nothing of another."""
    return int.from_bytes(hmac.digest(key.encode(), json.dumps(words).encode(), "sha256")[:16])


def draw(
    problem: Problem, key: str, assignment: str, student: str, taken: Collection[str]
) -> Drawn:
    """The student's first variant whose answer is none of those that are `taken`."""
    for attempt in range(MOST_DRAWS):
        seed = seed_for(key, assignment, student, problem.name, attempt)
        try:
            fingerprint = problem.variant(seed).fingerprint()
        except Exception as error:
            raise ValueError(described(error, problem.path)) from None
        if fingerprint not in taken:
            return Drawn(seed=seed, fingerprint=fingerprint)
    raise ValueError(
        f"{problem.path} has too few different answers for this class: it ran out after "
        f"{len(taken)}. Let its variant(rng) draw from more numbers."
    )


def worked_function(problem: Problem, variant: Variant) -> Function:
    """The function that the worked solution lists, run as it would be in the paper."""
    scope: dict[str, Function] = {}
    exec(f"{IMPORTS}\n{variant.solution_code(problem.name)}", scope)
    return scope[problem.name]


def verify(problem: Problem, seed: int, classmate: int | None) -> None:
    """Raise, unless this variant's worked solution earns its marks, and a classmate's does not."""
    try:
        variant = problem.variant(seed)
        with own_work_only():
            own = grade(worked_function(problem, variant), variant.exercise)
            other = classmate and worked_function(problem, problem.variant(classmate))
            is_copied = other and grade(other, variant.exercise).status == "right"
    except Exception as error:
        raise ValueError(described(error, problem.path)) from None
    if own.status != "right":
        raise ValueError(f"The solution in {problem.path} fails its own test.\n{own.message}")
    if is_copied:
        raise ValueError(
            f"In {problem.path}, one student's answer earns another's marks. Make the answer "
            "itself depend on what variant(rng) draws, and not only its inputs."
        )


def mark_problem(function: Function, file: str) -> None:
    """The hidden test. nbgrader starts its kernel in autograded/STUDENT/ASSIGNMENT."""
    folder = Path(get_ipython().starting_dir)  # an answer may since have changed directory
    places = Places(folder.parents[2], folder.name)
    problem = load(places.problems / file)
    seed = read_record(places.record(folder.parent.name))["variants"][problem.name]["seed"]
    variant = problem.variant(seed)
    # A derivation is tried on the instances of the student's own check, so the two always agree.
    with own_work_only():
        mark(function, variant.exercise, seed=seed if isinstance(variant, CodeProblem) else 0)
