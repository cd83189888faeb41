"""The commands and the lessons' imports, each in a new Python."""

import ast
import shutil
import sys
from functools import partial
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from .cases import Jobs, Table
from .inputs import load, new_folder
from .measuring import Program, python

TABLE = Table("commands")
LESSONS = sorted((Path(__file__).resolve().parents[2] / "notebooks").glob("[0-9][0-9]_*.ipynb"))
LIBRARIES = "import numpy, sympy, matplotlib.pyplot, ipywidgets"
OUTPUT = "output"  # the folder or the file that a command writes


class Command(Program):
    """`drbm-edu`, with nothing left of its last run that would spare it work."""

    def __init__(self, *words: str) -> None:
        script = "import sys; from drbm_edu.cli import main; sys.exit(main())"
        super().__init__(sys.executable, "-c", script, *words)

    def __call__(self) -> None:
        shutil.rmtree(OUTPUT, ignore_errors=True)
        Path(OUTPUT).mkdir()
        super().__call__()


def imports_of(number: int) -> str:
    cells = nbformat.read(LESSONS[number], 4).cells
    code = ast.parse("\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    imports = [node for node in code.body if isinstance(node, ast.Import | ast.ImportFrom)]
    return "\n".join(map(ast.unparse, imports))


def importing(number: int, libraries: str) -> Jobs:
    return Jobs(python(imports_of(number)), python(libraries))


for number in (1, 2, 3):
    TABLE.add(
        f"The imports of lesson {number:02}",
        "the four libraries",
        partial(importing, number, LIBRARIES),
    )
for number in (0, 8):
    TABLE.add(
        f"The imports of lesson {number:02}",
        "those and scikit-learn",
        partial(importing, number, f"{LIBRARIES}, sklearn.base"),
    )


@TABLE.case("drbm-edu --help", "starting Python")
def command_help() -> Jobs:
    return Jobs(Command("--help"), python("pass"))


@TABLE.case("drbm-edu lab --copy-only", "importing JupyterLab")
def lab() -> Jobs:
    return Jobs(Command("lab", OUTPUT, "--copy-only"), python("import jupyterlab.labapp"))


def numbers(n_lessons: int) -> list[str]:
    return [lesson.name[:2] for lesson in LESSONS[:n_lessons]]


def copying(n_lessons: int) -> Program:
    paths = [str(lesson) for lesson in LESSONS[:n_lessons]]
    return python(f"import nbformat\nfor p in {paths}: nbformat.write(nbformat.read(p, 4), 'copy')")


@TABLE.case("drbm-edu homework", "nbformat's copy", size=2, counted="lessons", tiny=1)
def homework(n_lessons: int) -> Jobs:
    return Jobs(Command("homework", OUTPUT, *numbers(n_lessons)), copying(n_lessons))


@TABLE.case(
    "drbm-edu problems for lesson 03", "nbformat's copy", size=2, counted="students", tiny=1
)
def problems(n_students: int) -> Jobs:
    ids = new_folder() / "class.txt"
    ids.write_text("".join(f"s{number}\n" for number in range(n_students)))
    bank = LESSONS[0].parents[1] / "problems"
    return Jobs(Command("problems", OUTPUT, str(ids), str(bank), "03"), copying(n_students))


@TABLE.case("drbm-edu handout", "nbformat's copy", size=1, counted="lessons", tiny=1)
def handout(n_lessons: int) -> Jobs:
    return Jobs(Command("handout", *numbers(n_lessons), "--output", OUTPUT), copying(n_lessons))


@TABLE.case("drbm-edu refresh", "nbclient", size=20, counted="cells", tiny=1)
def refresh(n_cells: int) -> Jobs:
    path = str(new_folder() / "squares.ipynb")
    cells = [new_code_cell(f"print({number} ** 2)") for number in range(n_cells)]
    nbformat.write(new_notebook(cells=cells), path)
    peer = python(f"import nbclient, nbformat; nbclient.execute(nbformat.read({path!r}, 4))")
    return Jobs(Command("refresh", path), peer)


@TABLE.case("drbm-edu fetch usps, already there", "importing scikit-learn")
def fetch() -> Jobs:
    load("usps")
    return Jobs(Command("fetch", "usps"), python("import sklearn.base"))


@TABLE.case("drbm-edu reproduce --quick, one experiment", "importing scikit-learn")
def reproduce() -> Jobs:
    words = ["all-rows", "--quick", "--jobs", "1", "--output", f"{OUTPUT}/runs.jsonl"]
    return Jobs(Command("reproduce", *words), python("import sklearn.base"))
