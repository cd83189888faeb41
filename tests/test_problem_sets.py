"""`drbm-edu problems`: class lists, the papers, and a whole round of marking by nbgrader."""

import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import nbformat
import openpyxl
import pytest
from helpers import ROOT, skip_or_fail
from nbformat.v4 import new_code_cell

from drbm_edu.cli import main
from drbm_edu.course import class_list, problem_sets
from drbm_edu.course.problem_files import Places, load
from drbm_edu.course.problem_variants import read_record

BANK = ROOT / "problems"
IDS = ["007", "s12", "NA"]
CANVAS = """\
Student,ID,SIS User ID,Section,Quiz 1 (77)
    Points Possible,,,,10.00
"A, B",1,007,X,9.00
"C, D",2,s12,X,
"É, F",3,NA,Y,7.50
"""


@pytest.mark.parametrize(
    ("text", "encoding", "column"),
    [
        ("007\ns12\nNA", "utf-8", None),
        ("007\r\n\r\n s12\u00a0\r\nNA\r\n007\r\n\r\n", "utf-8-sig", None),
        ("007\rs12\rNA\r", "utf-8", None),
        ("Student ID\r\n007\r\ns12\r\nNA\r\n", "utf-16", None),
        ('"id"\n"007"\n"s12"\n"NA"\n"id"\n', "utf-8", None),
        ("Students\n007\ns12\nNA\n", "utf-8", None),
        ('id,name\n="007",A\n="s12",B\n="NA",C\n', "utf-8", None),
        ("007,,\ns12,,\n,,\nNA,,\n", "utf-8", None),
        ("Name;Username;Mark\nÄ;007;1,5\nÖ;s12;2,0\nÜ;NA;\n;;\n", "cp1252", None),
        ("First name\tID number\nA\t007\nB\ts12\nC\tNA\n", "utf-16", None),
        ("Class list,\n\nName,Matrikel\nA,007\nB,s12\nC,NA\n", "utf-8", "matrikel"),
        (CANVAS, "utf-8-sig", "SIS User ID"),
    ],
)
def test_a_list_is_read_as_people_save_it(text, encoding, column, tmp_path):
    (path := tmp_path / "class.csv").write_bytes(text.encode(encoding))
    assert class_list.read_ids(path, column) == IDS


def test_rows_that_get_no_paper_are_named(tmp_path, capsys):
    (path := tmp_path / "class.csv").write_text("Autumn,\nid,name\ns1,A\n,B\ns1,C\n", "utf-8")
    assert class_list.read_ids(path) == ["s1"]
    said = capsys.readouterr().out
    assert "Left out: row 1" in said and "no id in row 4" in said and "one paper: s1" in said


def test_a_workbooks_numbers_are_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Name", "Student number"), ("A", 20260001), ("B", None), ("C", "007")]:
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    assert class_list.read_ids(tmp_path / "class.xlsx") == ["20260001", "007"]


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("", None, "empty"),
        ("id\n\n", None, "no ids"),
        (CANVAS, None, 'under "ID", "SIS User ID". Choose with --column'),
        (CANVAS, "Login", 'no column "Login"'),
        ("A,007\nB,008\n", None, "--column"),
        ("Matrikel\n007\n008\n", None, "--column"),
        ("id\n2.02601E+11\n", None, "turned into a number"),
        ("id\n1001.0\n1002.0\n", None, "turned into a number"),
    ],
)
def test_a_list_in_doubt_is_refused(text, column, words, tmp_path):
    (path := tmp_path / "class.csv").write_text(text, "utf-8")
    with pytest.raises(ValueError, match=words):
        class_list.read_ids(path, column)


def test_every_id_gets_a_folder_of_its_own():
    ids = ["a/b", "a%2Fb", "..", "con", "x.", "a*", "a@b.c"]
    names = ["a%2Fb", "a%252Fb", "%2E%2E", "%63on", "x%2E", "a%2A", "a@b.c"]
    assert list(map(class_list.folder_name, ids)) == names


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Runs the command, and returns its status."""
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "none"))

    def run(ids, *words, folder="course", bank=BANK):
        (path := tmp_path / "class.txt").write_text("\n".join(["id", *ids]), "utf-8")
        return main(["problems", str(tmp_path / folder), str(path), str(bank), *words])

    return run


@pytest.fixture
def write_papers(write, monkeypatch):
    """As `write`, but nbgrader, which is slow to start, is neither needed nor told."""
    monkeypatch.setattr(problem_sets, "find_spec", lambda name: True)
    monkeypatch.setattr(problem_sets, "_tell_nbgrader", lambda places, students: None)
    return write


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_late_student_changes_nothing_of_the_others(write_papers, tmp_path, capsys):
    bank = shutil.copytree(BANK, tmp_path / "bank")
    assert write_papers(["s2", "s3"], "bend", "05_rates_by_epoch", bank=bank) == 0
    before = files_in(tmp_path / "course")
    edited = bank / "03_bend.py"
    edited.write_text(edited.read_text("utf-8").replace("range(1, 8)", "range(20, 28)"), "utf-8")
    assert write_papers(["s1", "s3"], "rates_by_epoch", "bend", bank=bank) == 0
    after = files_in(tmp_path / "course")
    assert before.items() < after.items()
    assert all("s1" in str(path) for path in after.keys() - before.keys())
    assert "03_bend.py has changed in the bank" in capsys.readouterr().out

    shutil.rmtree(tmp_path / "course/papers")
    assert write_papers(["s1"], "rates_by_epoch", "bend", bank=bank) == 0
    assert files_in(tmp_path / "course") == after


def test_a_paper_follows_from_the_key_and_the_id(write_papers, tmp_path):
    def paper(folder, key, ids):
        places = Places(tmp_path / folder, "ps1")
        places.key.parent.mkdir(parents=True)
        places.key.write_bytes(key)
        assert write_papers(ids, "bend", folder=folder) == 0
        return places.paper("s2").read_text("utf-8")

    first = paper("a", b"secret", ["s1", "s2"])
    assert first == paper("b", b"\xef\xbb\xbfsecret\r\n", ["s2", "s3"])
    assert first != paper("c", b"another", ["s1", "s2"])
    seed = read_record(Places(tmp_path / "a", "ps1").record("s2"))["variants"]["bend"]["seed"]
    assert not re.search(f"secret|{seed}|HIDDEN|chances", first)


def test_an_id_stays_text(write_papers, tmp_path):
    student = "<b>$x$_`"
    assert write_papers([student], "bend") == 0
    page = Places(tmp_path / "course", "ps1").solutions(class_list.folder_name(student))
    assert "<code>&lt;b&gt;$x$_`</code>" in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("ids", "words", "error"),
    [
        (["s1"], ["bend", "ladder"], "ps1 was set with other problems: 03_bend"),
        (["S1"], ["bend"], "differ only in capitals or leading zeros"),
        (["s2"], ["bent"], "has no problem or lesson 'bent'"),
        (["s2"], ["bend", "--name", "../up"], "Name the set with letters"),
    ],
)
def test_a_refusal_changes_nothing(ids, words, error, write_papers, tmp_path, capsys):
    assert write_papers(["s1"], "bend") == 0
    before = files_in(tmp_path / "course")
    assert write_papers(ids, *words) == 1
    assert error in capsys.readouterr().err
    assert files_in(tmp_path / "course") == before


@pytest.fixture
def guides_bank(tmp_path):
    guide = (ROOT / "docs/problem-sets.md").read_text("utf-8")
    (bank := tmp_path / "my-bank").mkdir()
    for name, code in re.findall(r"(?s)`my-bank/(\S+)`:\s+```python\n(.*?)```", guide):
        (bank / name).write_text(code, "utf-8")
    return bank


def test_the_guides_own_problems_can_be_set(write_papers, guides_bank, capsys):
    assert write_papers(["s1", "s2"], bank=guides_bank) == 0
    assert "ps1 has 2 problems, for 10 points" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "old", "new", "error"),
    [
        ("two_states", "{s} + {t - s} σ", "{t} + {t - s} σ", "Line 3 is the first wrong line"),
        ("two_states", "range(2, 30)", "range(2, 4)", "too few different answers"),
        ("log_partition", "sorted(", "sorte(", "03_log_partition.py, line 12: NameError"),
        ("log_partition", '"routine"', '"easy"', "a LEVEL, which is one of"),
    ],
)
def test_a_faulty_problem_is_named(name, old, new, error, write_papers, guides_bank, capsys):
    path = guides_bank / f"03_{name}.py"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert write_papers(["s1", "s2"], name, bank=guides_bank) == 1
    assert error in capsys.readouterr().err
    assert not (guides_bank.parent / "course").exists()


def hand_in(places, student, author, edit=lambda cells: cells):
    notebook = nbformat.read(places.paper(author), 4)
    drawn = read_record(places.record(author))["variants"]
    for problem in map(load, places.problems.glob("*.py")):
        (cell,) = [cell for cell in notebook.cells if cell.id == problem.name]
        cell.source = problem.variant(drawn[problem.name]["seed"]).solution_code(problem.name)
    notebook.cells = edit(notebook.cells)
    (folder := places.course / "submitted" / student / "ps1").mkdir(parents=True)
    nbformat.write(notebook, folder / "ps1.ipynb")


@pytest.mark.slow
def test_a_whole_round_with_a_copier_and_a_late_student(write, tmp_path):
    if not find_spec("nbgrader"):
        skip_or_fail("needs nbgrader")
    from nbgrader.api import Gradebook

    def nbgrader(*words):
        command = [sys.executable, "-m", "nbgrader", *words]
        return subprocess.run(command, cwd=places.course, capture_output=True, text=True).stderr

    def untidy(cells):
        (answer,) = [cell for cell in cells if cell.id == "bend"]
        kept = [cell for cell in cells if not cell.id.startswith(("bend", "ladder", "given"))]
        return [*kept, new_code_cell(answer.source)]

    places = Places(tmp_path / "course", "ps1")
    assert write(["author", "copier", "absent"], "3") == 0
    hand_in(places, "author", "author")
    hand_in(places, "copier", "author")
    said = nbgrader("autograde", "ps1")
    assert "copier: not the text that they were given" in said and "checksum" not in said

    assert write(["late one"], "3") == 0
    hand_in(places, "late one", "late one", untidy)
    hand_in(places, "bsent", "absent")
    said = nbgrader("autograde", "ps1")
    assert "bsent: NOT marked" in said and "Is it absent?" in said and "Traceback" not in said
    shutil.rmtree(places.course / "submitted/bsent")
    nbgrader("autograde", "ps1")
    with Gradebook(f"sqlite:///{places.course / 'gradebook.db'}", "drbm") as gradebook:
        marks = {student.id: student.score for student in gradebook.students}
    assert marks == {"author": 20, "copier": 0, "absent": 0, "late one": 10}

    nbgrader("generate_feedback", "ps1", "--student", "late one")
    page = (places.course / "feedback/late one/ps1/ps1.html").read_text("utf-8")
    assert ">bend</a> (Score: 10" in page and ">ladder</a>, whose cell was deleted" in page
    assert "A ladder of states" in page
