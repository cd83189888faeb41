"""`drbm-edu homework`, and a whole round of marking by the real nbgrader."""

import copy
import csv
import re
import subprocess
import sys
from importlib.util import find_spec

import nbformat
import pytest
from helpers import LESSONS, ROOT, skip_or_fail
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from drbm_edu.cli import main
from drbm_edu.course import homework, submissions

SOLUTION = "### BEGIN SOLUTION.*?### END SOLUTION"
FIRST, SECOND = "return chances.argmax(axis=1)", "return np.mean(predicted != true)"
OWN = "return np.log(1 + np.exp(alpha))"
# It is right on the inputs of its own check, which it knows by their number, and on no others.
BY_HEART = """\
globals()["calls"] = globals().get("calls", 0) + 1
    return chances.argmax(axis=1) if calls <= 20 else 0"""
LOGS = f"import logging; logging.info('a'); logging.warning('b'); {SECOND}"
BORROWS = "return yours_or_ours(lambda *a: ..., 'error_rate')(predicted, true)"
LOOP = """\
import time
    while True:
        try:
            print("still going", time.sleep(0.01))
        except:
            pass"""
# Each student's three answers, and the points that those should earn. A kernel is slow to start, so
# each student has several mishaps.
STUDENTS = {
    "tidier": ([FIRST, f"import warnings; warnings.warn('!'); {LOGS}", OWN], [0, 10, 5]),
    "copier": ([BY_HEART, SECOND, "return 1 + np.exp(alpha)"], [0, 10, 0]),
    "broken": (["return (", "exit()", OWN], [0, 0, 5]),
    "borrower": (["return ...", BORROWS, "return ..."], [0, 0, 5]),
    "looping": ([LOOP, "return ...", OWN], [0, 0, 5]),
}


def code_of(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


@pytest.fixture
def unrehearsed(monkeypatch):
    """A rehearsal starts a kernel, which is slow. It has tests of its own."""
    monkeypatch.setattr(homework, "rehearse", lambda _: None)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(homework, "rehearse", lambda _: None)
        assert main(["homework", str(folder)]) == 0
    return folder


def n_exercises(lesson):
    return sum(bool(re.search(r"(?m)^check\(", cell.source)) for cell in code_of(lesson))


def run_assignment(path, hidden=False):
    """Run the instructor's copy, whose tests raise if a solution is wrong. Return its points."""
    scope = {}
    for cell in code_of(path):
        if "slow" not in cell.metadata.get("tags", ()):
            exec(cell.source if hidden else cell.source.partition("### BEGIN HIDDEN")[0], scope)
    return sum(cell.metadata.nbgrader.get("points", 0) for cell in code_of(path))


WITH_EXERCISES = [lesson for lesson in LESSONS if n_exercises(lesson)]


@pytest.mark.parametrize("lesson", WITH_EXERCISES, ids=lambda path: path.stem)
def test_an_assignments_own_solutions_earn_its_points(course, lesson):
    path = course / "source" / f"hw{lesson.name[:2]}" / lesson.name
    nbformat.validate(nbformat.read(path, as_version=4))
    for cell in code_of(path):
        if not cell.metadata.nbgrader.solution:
            outside_functions = re.sub(r"^ .*", "", cell.source, flags=re.MULTILINE)
            assert not re.search(r"\.fit\(|widgets\.|datasets\.load", outside_functions)
    assert run_assignment(path) == 10 * n_exercises(lesson)
    text = path.read_text("utf-8")
    assert "<summary>Solution" not in text
    for link in re.findall(r"\]\(([\w./]+\.(?:md|ipynb))", text):
        assert (path.parent / link).exists()


def phrases(code, length=12):
    """Each run of words and signs, without the spacing."""
    words = re.findall(r"\w+|\S", re.sub(r"(?m)^\s*(def|import|from) .*|#.*", "", code))
    return {" ".join(words[start : start + length]) for start in range(len(words) - length + 1)}


@pytest.mark.parametrize("lesson", WITH_EXERCISES, ids=lambda path: path.stem)
def test_an_assignment_sets_each_exercise_and_gives_none_away(course, lesson):
    cells = nbformat.read(course / "source" / f"hw{lesson.name[:2]}" / lesson.name, 4).cells
    texts = [re.sub(f"(?s){SOLUTION}|<summary>Hint.*", "", cell.source) for cell in cells]
    for index, cell in enumerate(cells):
        for solution in re.findall(f"(?s){SOLUTION}", cell.source):
            # What the lesson taught before the exercise is no secret.
            secret = phrases(solution) - phrases("\n".join(texts[:index]))
            assert not secret & phrases("\n".join(texts[index:]))
    prose = "\n".join(texts).replace(homework.INSTRUCTIONS, "")
    assert prose.count("## Exercise") == lesson.read_text("utf-8").count("## Exercise")
    assert not re.search(r"\*\*(Run|Try this)|[Pp]ress \*\*|Using the course's", prose)
    assert not re.search(r"`(check|yours_or_ours|passed)`|passed\(|run the cell again", prose)
    assert not re.search(r"(?m)^- (Tick|Untick|Go back to `)|Then set \"", prose)
    headings = re.findall(r"(?m)^#+ (.*)", prose.lower())
    assert set(re.findall(r"\]\(#(.*?)\)", prose.lower())) <= {
        h.replace(" ", "-") for h in headings
    }


@pytest.mark.usefixtures("unrehearsed")
def test_an_instructors_edits_are_kept(tmp_path, capsys):
    assert main(["homework", str(tmp_path), "0", "99"]) == 1
    assert not list(tmp_path.iterdir())
    assert main(["homework", str(tmp_path), "4"]) == 0
    edited = [tmp_path / "nbgrader_config.py", tmp_path / "source/hw04" / LESSONS[4].name]
    for path in edited:
        path.write_text("mine")
    assert main(["homework", str(tmp_path), "04", LESSONS[5].name]) == 0
    assert [path.read_text() for path in edited] == ["mine", "mine"]
    assert sorted(path.name for path in (tmp_path / "source").iterdir()) == ["hw04", "hw05"]
    assert capsys.readouterr().out.count("Kept") == 2


def exercise(stub, solution):
    tags = {"tags": ["solution"]}
    return [new_code_cell(stub), new_markdown_cell(f"```python\n{solution}\n```", metadata=tags)]


def save(path, *cells):
    nbformat.write(new_notebook(cells=[new_markdown_cell("# Mine"), *cells]), path)
    return str(path)


def students_text(path):
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    return re.sub(r"(?s)### BEGIN (SOLUTION|HIDDEN).*?### END", "", text)


OWN_EXERCISES = [
    new_code_cell("%matplotlib inline\nimport numpy as np\nfrom drbm_edu import exercises"),
    new_markdown_cell("## One", metadata={"tags": ["part"]}),
    new_code_cell("task = exercises.Exercise(exercises.random_arrays(s='h'), lambda s: s.sum())"),
    *exercise(
        "def magnet(s):\n    return ...\n\n\ncheck(magnet, task)",
        "def magnet(s):\n    return np.sum(s)",
    ),
    new_markdown_cell("## Two", metadata={"tags": ["part"]}),
    *exercise(
        "class Spins:\n"
        "    def __init__(self, s):\n        self.s = s\n\n"
        "    def flipped(self):\n        return ...\n\n\n"
        "flips = exercises.Exercise(\n"
        "    exercises.random_arrays(s='h'), None, observe=lambda f, case: f(case['s']).flipped()\n"
        ")\n"
        "check(Spins, flips)",
        "class Spins:\n    def flipped(self):\n        return -self.s",
    ),
]


@pytest.mark.usefixtures("unrehearsed")
def test_a_path_means_that_notebook_with_its_own_exercises(tmp_path):
    mine = save(tmp_path / "07_ising.ipynb", *OWN_EXERCISES)
    assert main(["homework", str(tmp_path), "7", mine]) == 0
    assert (tmp_path / "source/hw07" / LESSONS[7].name).exists()
    path = tmp_path / "source/hw07_ising/07_ising.ipynb"
    assert run_assignment(path, hidden=True) == 20
    assert "self.s = s" in students_text(path)
    assert not re.search(r"sum\(|-self|Exercise\(", students_text(path))


@pytest.mark.usefixtures("unrehearsed")
def test_one_part_of_a_lesson_can_be_set(tmp_path, capsys):
    mine = save(tmp_path / "ising.ipynb", *OWN_EXERCISES)
    assert main(["homework", str(tmp_path), mine, "--part", "2"]) == 0
    path = tmp_path / "source/hwising-part2/ising.ipynb"
    assert run_assignment(path, hidden=True) == 10
    assert "magnet" not in students_text(path)
    assert main(["homework", str(tmp_path), mine, "--part", "3"]) == 1
    assert "It has 2 parts" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([], "It has no exercise"),
        (exercise("def f(): ...\ncheck(f)", "")[:1], 'No cell with the tag "solution" follows'),
        (exercise("def f():\n    ...\ncheck(f)", "def g(): 1"), "does not define f"),
    ],
)
def test_a_notebook_that_cannot_be_set_is_refused_with_the_reason(cells, reason, tmp_path, capsys):
    assert main(["homework", str(tmp_path / "hw"), "4", save(tmp_path / "a.ipynb", *cells)]) == 1
    assert re.search(f"a.ipynb cannot be set as homework. .*{reason}", capsys.readouterr().err)
    assert not (tmp_path / "hw").exists()


def code(source, *tags):
    return new_code_cell(source, metadata={"tags": list(tags)})


IMPORTS = code("import numpy as np\nfrom drbm_edu.exercises import *")
STUB = code("def f(s):\n    return ...\n\n\ncheck(f, ex)")
SOLVED = code("def f(s):\n    return s + s", "solution")
TRIPLE = "return 3 * s"


def doubling(answer="lambda s: 2 * s", above=""):
    return code(f"{above}ex = Exercise(random_arrays(s='h'), {answer})", "spoiler")


def earns_points(sheet, body):
    """Whether a student passes the last test, if they write this in every blank."""
    scope = {}
    for cell in sheet.cells:
        if cell.cell_type == "code" and (cell is sheet.cells[-1] or not cell.id.endswith("-test")):
            try:
                exec(re.sub(f"(?s){SOLUTION}", body, cell.source), scope)
            except AssertionError:
                return False
    return True


# The cells of a lesson in which f doubles s, and a right answer that a student might give.
LESSONS_WITH_NEEDS = {
    "a constant": (
        [
            code("BETA = 2.0; print('drawn')"),
            code("def field(s):\n    return BETA * s"),
            doubling("lambda s: BETA * s"),
            STUB,
            SOLVED,
        ],
        "return field(s)",
    ),
    "a constant that only the text or a helper names": (
        [
            code("def field(s):\n    return HALF * s"),
            code("HALF = 0.5\nFOUR = 4"),
            doubling(),
            new_markdown_cell("## Exercise\n\nUse `FOUR`."),
            STUB,
            SOLVED,
        ],
        "return FOUR * field(s)",
    ),
    "a value that is changed, and a class": (
        [
            code("J = np.zeros((2, 2))\nnp.fill_diagonal(J, 1)\nprint('drawn', J)"),
            code("for i in range(2):\n    J[i, i] += 1"),
            code("class Chain:\n    coupling = J[0, 0]"),
            doubling("lambda s: Chain.coupling * s"),
            STUB,
            SOLVED,
        ],
        "return 2 * s",
    ),
    "a function in another spoiler": (
        [code("def secret(s):\n    return 2 * s", "spoiler"), doubling("secret"), STUB, SOLVED],
        "return 2 * s",
    ),
    "a spoiler that uses the answer's name": (
        [doubling("f", above="def f(s):\n    return 2 * s  # secret\n"), STUB, SOLVED],
        "return 2 * s",
    ),
    "an exercise that a spoiler's function makes": (
        [
            code("def make(n):\n    return Exercise(random_arrays(s='h'), lambda s: n * s)"),
            code("def f(s):\n    return ...\n\n\nex = make(2)\ncheck(f, ex)"),
            SOLVED,
        ],
        "return 2 * s",
    ),
    "an answer in the stub's cell": (
        [
            code(f"def secret(s):\n    return 2 * s\n{doubling('secret').source}\n{STUB.source}"),
            SOLVED,
        ],
        "return 2 * s",
    ),
    "an earlier solution": (
        [
            doubling(),
            code(STUB.source.replace("f(", "g(").replace("(f,", "(g,")),
            code("import numpy as np\ndef g(s):\n    return np.add(s, s)", "solution"),
            code("ONE = np.ones(1)[0]"),
            doubling("lambda s: ONE * g(s)"),
            STUB,
            code("def f(s):\n    return ONE * 2 * s", "solution"),
        ],
        "return 2 * s",
    ),
    "a solution that uses a spoiler, and tries itself out": (
        [
            doubling(above="secret = 2\n"),
            STUB,
            code("n = secret\ndef f(s):\n    return n * s\nx = f(1)\ncheck(f, ex)", "solution"),
        ],
        "return 2 * s",
    ),
}


@pytest.mark.parametrize("name", LESSONS_WITH_NEEDS)
def test_an_exercise_gets_what_it_needs_and_students_get_no_secret(name, tmp_path, capsys):
    cells, right = LESSONS_WITH_NEEDS[name]
    save(lesson := tmp_path / "mine.ipynb", IMPORTS, *cells)
    sheet = homework.assignment(lesson).sheet
    assert earns_points(sheet, right)
    assert not earns_points(sheet, TRIPLE)
    nbformat.write(sheet, path := tmp_path / "sheet.ipynb")
    assert run_assignment(path, hidden=True) >= 10
    assert not re.search(r"secret|Exercise\(", students_text(path))
    assert "drawn" not in capsys.readouterr().out


@pytest.mark.parametrize(
    "use", [code("def field(s):\n    return BETA * s"), new_markdown_cell("Use `BETA`.")]
)
def test_an_exercise_for_which_students_need_a_secret_is_refused(use, tmp_path, capsys):
    body = "field(s)" if use.cell_type == "code" else "BETA * s"
    solved = code(f"def f(s):\n    return {body}", "solution")
    mine = save(tmp_path / "a.ipynb", IMPORTS, doubling(above="BETA = 2\n"), use, STUB, solved)
    assert main(["homework", str(tmp_path / "hw"), mine]) == 1
    assert "To answer f, students need BETA" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("alpha", "theta", "(?s)solution of six_terms does not pass.*theta_1 has no meaning"),
        pytest.param(
            "product_of_sums", "produit", r'check\(produit, "first_name"\)', marks=pytest.mark.slow
        ),
    ],
)
def test_a_lesson_whose_solutions_fail_is_refused(old, new, reason, tmp_path, capsys):
    lesson = tmp_path / "renamed.ipynb"
    lesson.write_text(LESSONS[2].read_text("utf-8").replace(old, new), "utf-8")
    assert main(["homework", str(tmp_path / "hw"), str(lesson)]) == 1
    said = capsys.readouterr().err
    assert "renamed.ipynb cannot be set" in said and re.search(reason, said)
    assert not (tmp_path / "hw").exists()


@pytest.mark.slow
def test_every_lesson_of_ours_passes_its_rehearsal(tmp_path):
    assert main(["homework", str(tmp_path)]) == 0


@pytest.mark.slow
def test_each_assignment_is_rehearsed_with_its_own_module_and_names(tmp_path, capsys):
    def lesson(name, factor, *cells):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "aides.py").write_text(f"J = {factor}")
        task = doubling("lambda s: aides.J * s", above="import aides\n")
        return save(tmp_path / name / f"{name}.ipynb", *cells, task, STUB, SOLVED)

    def refusal(*lessons):
        assert main(["homework", str(tmp_path / "hw"), *lessons]) == 1
        return capsys.readouterr().err

    sound = lesson("a", 2, IMPORTS)
    assert "b.ipynb cannot be set" in refusal(sound, lesson("b", 3, IMPORTS))
    assert "The test of f fails with NameError" in refusal(sound, lesson("c", 2))
    assert main(["homework", str(tmp_path / "hw"), sound]) == 0
    assert main(["homework", str(tmp_path / "hw"), lesson("a", "1 + 1", IMPORTS)]) == 0
    assert "aides.py, which DIFFERS" in capsys.readouterr().out


def add_the_guides_exercise(path):
    notebook, guide = nbformat.read(path, 4), (ROOT / "docs/homework.md").read_text("utf-8")
    answer, test = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)[:2]
    common = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    for source, role in [
        (answer, {"grade_id": "own", "solution": True}),
        (test, {"grade_id": "own-test", "grade": True, "locked": True, "points": 5}),
    ]:
        cell = new_code_cell(source, metadata={"nbgrader": common | role})
        notebook.cells.append(cell)
    nbformat.write(notebook, path)


@pytest.mark.slow
def test_a_whole_round_through_to_the_marks_table(tmp_path, monkeypatch):
    if not find_spec("nbgrader"):
        skip_or_fail("needs nbgrader")
    from nbgrader.api import Gradebook

    def nbgrader(*words):
        command = [sys.executable, "-m", "nbgrader", *words]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stderr

    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "none"))
    assert main(["homework", str(tmp_path), "00"]) == 0
    add_the_guides_exercise(tmp_path / "source/hw00" / (name := LESSONS[0].name))
    nbgrader("generate_assignment", "hw00")
    released = "\n".join(cell.source for cell in code_of(tmp_path / "release/hw00" / name))
    assert not re.search(r"argmax\(axis|logaddexp|seed=1|HIDDEN", released)

    for student, (answers, _) in STUDENTS.items():
        notebook = nbformat.read(tmp_path / "release/hw00" / name, 4)
        blanks = [cell for cell in notebook.cells if "YOUR CODE HERE" in cell.source]
        for cell, answer in zip(blanks, answers, strict=True):
            cell.source = cell.source.replace("return ...  # YOUR CODE HERE", answer)
        if student == "tidier":
            gone = ("most_probable", "given-")
            blanks[1].source += "\nimport logging\nlogging.basicConfig(level=logging.INFO)"
            notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith(gone)]
        if student == "borrower":
            blanks[0].source += "\nfrom drbm_edu.exercises import yours_or_ours"
            blanks[0].source += "\nmost_probable = yours_or_ours(most_probable)"
            notebook.cells.append(new_code_cell(f"def softplus(alpha):\n    {OWN}"))
        if student == "copier":
            notebook.cells.append(copy.deepcopy(blanks[1]))
            notebook.cells[-1].update(id="pasted", source="def error_rate(a, b): return 0")
        (folder := tmp_path / "submitted" / student / "hw00").mkdir(parents=True)
        nbformat.write(
            notebook, folder / (f"{name[:-6]} (1).ipynb" if student == "broken" else name)
        )
    # Only the loop is cut short, so that a slow machine changes no mark.
    with open(tmp_path / "nbgrader_config.py", "a") as config:
        config.write(
            "seen = ['']\n"
            "def patience(cell):\n"
            "    seen.append(cell.source)\n"
            "    return 3 if 'still going' in seen[-2] else 600\n"
            "c.Execute.timeout_func = patience\n"
        )
    said = nbgrader("autograde", "hw00")
    for words in ("tidier: put back", "copier: a copy of error_rate", "broken: renamed"):
        assert words in said
    assert "checksum" not in said
    nbgrader("export")

    with open(tmp_path / "grades.csv") as file:
        table = {row["student_id"]: row for row in csv.DictReader(file)}
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        for student, (_, points) in STUDENTS.items():
            tests = ("most_probable-test", "error_rate-test", "own-test")
            grades = [book.find_grade(test, LESSONS[0].stem, "hw00", student) for test in tests]
            assert [grade.score for grade in grades] == points, student
            assert float(table[student]["score"]) == sum(points)
            assert float(table[student]["max_score"]) == 25
    feedback = (tmp_path / "autograded/copier/hw00" / name).read_text("utf-8")
    assert re.search(r'^ *"That is the sum itself', feedback, re.MULTILINE)

    nbgrader("generate_feedback", "hw00", "--student", "tidier")
    page = (tmp_path / "feedback/tidier/hw00" / name).with_suffix(".html").read_text("utf-8")
    assert ">error_rate</a> (Score: 10" in page and "Test cell" not in page
    assert ">most_probable</a>, whose cell was deleted" in page
    assert "renderMathInElement" in page and not re.search(r"<script[^>]* src=", page)


def test_cells_are_put_in_order_and_a_students_own_are_kept(tmp_path, monkeypatch, caplog):
    def cell(name, **role):
        metadata = {"nbgrader": {"grade_id": name} | role} if role else {}
        return new_code_cell(name, id=name, metadata=metadata)

    def marked(*cells):
        paper = {"nbgrader": {"assignment": "hw", "notebook": "a", "student": "sam"}}
        notebook = new_notebook(cells=copy.deepcopy(list(cells)))
        cells = submissions.restore_cells(notebook, paper)[0].cells
        return " ".join(cell.source + "*" * ("nbgrader" in cell.metadata) for cell in cells)

    monkeypatch.chdir(tmp_path)
    given = [cell("imports", locked=True), cell("answer", solution=True), cell("test", grade=True)]
    imports, answer, test = given
    (folder := tmp_path / "release/hw").mkdir(parents=True)
    nbformat.write(new_notebook(cells=given), folder / "a.ipynb")
    assert marked(*given) == "imports* answer* test*" and not caplog.text
    assert marked(test, answer, imports) == "imports* answer* test*"
    assert marked(cell("imports"), cell("answer")) == "imports* answer* test*"
    assert marked(imports, new_code_cell("answer = 1")) == "imports* answer = 1 test*"
    assert marked(*given, new_code_cell("answer = 1")) == "imports* answer* answer = 1 test*"
    assert marked(imports, test, new_code_cell("answer = 1")) == "imports* answer = 1 test*"
    assert marked(*given, new_code_cell("other = 1")) == "imports* answer* test* other = 1"
    assert marked(imports) == f"imports* {submissions.DELETED.format(name='answer')} answer* test*"
    assert marked(cell("other", grade=True), answer) == "other imports* answer* test*"

    submissions.restore_name(["sam/hw/a.ipynb", "sam/hw/a (1).ipynb"])
    assert "sam: a (1).ipynb is NOT marked" in caplog.text


@pytest.mark.parametrize("clause", ["", " BaseException as e", " (OSError, KeyboardInterrupt)"])
def test_no_except_clause_swallows_the_interrupt_that_ends_a_loop(clause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "release/hw").mkdir(parents=True)
    nbformat.write(new_notebook(), folder / "a.ipynb")
    loop = f"for error in errors:\n\ttry:\n\t\traise error\n\texcept{clause}: pass"
    cells = [new_code_cell(loop), new_markdown_cell(loop)]
    paper = {"nbgrader": {"assignment": "hw", "notebook": "a", "student": "sam"}}
    code, text = submissions.restore_cells(new_notebook(cells=cells), paper)[0].cells
    assert text.source == loop
    # An interrupt that leaves exec() of a string makes Python exit with 130, even if it is caught.
    program = compile(code.source, "answer", "exec")
    exec(program, {"errors": [OSError]})
    with pytest.raises(KeyboardInterrupt):
        exec(program, {"errors": [OSError, KeyboardInterrupt]})
