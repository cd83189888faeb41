"""`drbm-edu lab`, and the folder that it makes for a student."""

import multiprocessing
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from helpers import LESSONS
from jupyterlab.labapp import LabApp
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from drbm_edu.cli import main
from drbm_edu.course import api_page, lessons, links
from drbm_edu.course.lab import NO_SOLUTIONS


def cells(path):
    return nbformat.read(path, as_version=4).cells


def with_solutions(folder):
    return [p.name for p in folder.glob("*.ipynb") if "<summary>Solution" in p.read_text("utf-8")]


@pytest.fixture
def lab(tmp_path, capsys):
    def run(*options):
        assert main(["lab", str(tmp_path), "--copy-only", *options]) == 0
        return capsys.readouterr().out.splitlines()[:-1]

    return run


def test_jupyters_options_are_passed_on(tmp_path, monkeypatch):
    launched, folder = [], tmp_path / "my course"
    monkeypatch.setattr(LabApp, "launch_instance", launched.extend)
    theirs = ["--port", "8899", "--no-browser", "--ip=127.0.0.1", "--ServerApp.token", "x", "-y"]
    monkeypatch.setattr(api_page, "write_meanwhile", lambda _: None)
    assert main(["lab", *theirs[:3], str(folder), *theirs[3:]]) == 0
    assert launched[-len(theirs) :] == theirs
    assert launched[1].endswith("00_start_here.ipynb")
    assert sorted(p.name for p in folder.glob("*.ipynb")) == [p.name for p in LESSONS]


@pytest.mark.parametrize("option", ["--no-answers", "--no-solution", "--no_solutions", "-x"])
@pytest.mark.parametrize("more", [[], ["--copy-only"]])
def test_an_unknown_option_is_refused_before_anything_is_copied(option, more, tmp_path):
    with pytest.raises(SystemExit):
        main(["lab", str(tmp_path), option, *more])
    assert not list(tmp_path.iterdir())


def test_edits_are_kept(lab, tmp_path, capsys):
    assert lab()[0].startswith("Added lessons 00, 01, 02")
    assert lab() == []
    edited, fresh = tmp_path / LESSONS[4].name, tmp_path / f"{LESSONS[4].stem}_fresh.ipynb"
    clean = edited.read_bytes()
    for path in (edited, fresh, tmp_path / "nbval.cfg"):
        path.write_text("mine")
    assert lab("--fresh", "4") == [f"The clean copy is {fresh.stem}2.ipynb."]
    assert edited.read_text() == fresh.read_text() == (tmp_path / "nbval.cfg").read_text() == "mine"
    assert fresh.with_stem(fresh.stem + "2").read_bytes() == clean
    assert main(["lab", str(tmp_path), "--fresh", "44"]) == 1
    assert "Choose from: 00, 01" in capsys.readouterr().err


@pytest.mark.parametrize("lost", ["*.ipynb", NO_SOLUTIONS])
def test_a_folder_without_solutions_stays_so(lost, lab, tmp_path):
    lab("--no-solutions")
    for path in tmp_path.glob(lost):
        path.unlink()
    assert "still solutions" not in "".join(lab())
    lab("--fresh", "04")
    assert with_solutions(tmp_path) == []
    for lesson in LESSONS:
        kept = {cell.id for cell in cells(tmp_path / lesson.name)}
        for cell in cells(lesson):
            gives_away = {"solution", "spoiler"} & set(cell.metadata.get("tags", ()))
            assert (cell.id in kept) == (not gives_away)


def test_it_adds_the_lessons_that_a_folder_lacks_and_names_them(lab, tmp_path):
    mine = new_markdown_cell("My notes", metadata={"tags": ["solution"]})
    for lesson in LESSONS[:-2]:
        nbformat.write(new_notebook(cells=[mine]), tmp_path / lesson.name)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert lab() == [f"Added lessons {LESSONS[-2].name[:2]}, {LESSONS[-1].name[:2]}."]
    assert sorted(p.name for p in tmp_path.glob("*.ipynb")) == [p.name for p in LESSONS]
    assert before == {path: path.read_bytes() for path in before}


def test_solutions_that_are_already_there_are_pointed_out(lab):
    lab()
    assert "still solutions in lessons 00, 01" in lab("--no-solutions")[-1]


def prose(path):
    if path.suffix == ".md":
        return path.read_text("utf-8")
    return "\n".join(cell.source for cell in cells(path) if cell.cell_type == "markdown")


def links_in(path):
    return re.findall(r"\]\((?!http)([^)#]+\.(?:md|ipynb))(?:#([^)]+))?\)", prose(path))


def test_every_link_works_in_the_students_folder(lab, tmp_path):
    lab()
    assert not (tmp_path / "docs/teaching.md").exists()
    for page in [*tmp_path.glob("*.ipynb"), *tmp_path.glob("docs/*.md")]:
        for file, section in links_in(page):
            target = (page.parent / file).resolve()
            assert target.exists() and target.is_relative_to(tmp_path.resolve()), (page, file)
            headings = re.findall(r"(?m)^#+ (.+)", re.sub("[`*]", "", prose(target)))
            assert not section or section in [text.replace(" ", "-") for text in headings], page
    for lesson in LESSONS:
        assert len(links_in(tmp_path / lesson.name)) == len(links_in(lesson)), lesson.name


def test_the_students_api_page_has_the_docstrings(lab, tmp_path):
    lab()
    page = (tmp_path / "docs/api.md").read_text("utf-8")
    assert "automodule" not in page and "eval-rst" not in page
    assert "cannot be imported" not in page
    for words in ("#### DRBM", "DRBM.predict_proba(X)", "\nload(name", "Parameters\n"):
        assert words in page


@pytest.mark.slow
def test_jupyterlab_starts_before_the_api_page_is_written(tmp_path, monkeypatch):
    page, had_page = tmp_path / "docs/api.md", []
    monkeypatch.setattr(LabApp, "launch_instance", lambda _: had_page.append(page.exists()))
    assert main(["lab", str(tmp_path)]) == 0
    for writer in multiprocessing.active_children():
        if writer.name == "API page":
            writer.join()
    assert had_page == [False] and "#### DRBM" in page.read_text("utf-8")


def test_code_and_mathematics_are_not_taken_for_links():
    text = "`f[0](x.md)` $$[a](b.md)$$\n```\n[a](b.md)\n```\n[web](https://example.org/a.md) "
    assert links.without_pages(text + "[see](a.md#b)") == text + "see"


@pytest.fixture
def unit(tmp_path):
    """A lecturer's folder: one of our lessons, one of their own, and some private files."""
    folder = tmp_path / "my unit"
    folder.mkdir()
    shutil.copy(LESSONS[1], folder)
    spoiler = {"tags": ["spoiler"]}
    own = [
        new_markdown_cell(
            f"See [one]({LESSONS[1].name}), [two]({LESSONS[2].name}), "
            "[notation](../docs/notation.md) and ![a lattice](lattice.png)."
        ),
        new_code_cell("import ising\nspins = open('spins.csv').read()"),
        new_markdown_cell("<details><summary>Solution</summary>See 'key.txt'.</details>"),
        new_code_cell("def secret():\n    return 'é' * 2\n\n\nprint('seen')", metadata=spoiler),
        new_code_cell("print(len(secret()), spins, ising.J)"),
    ]
    nbformat.write(new_notebook(cells=own), folder / "07_ising.ipynb")
    files = {"ising.py": "J = 3", "spins.csv": "1,-1", "lattice.png": "", "key.txt": ""}
    for name, text in (files | {"grades.csv": ""}).items():
        (folder / name).write_text(text)
    return folder


def lay_out(folder, *options):
    return main(["lab", str(folder), "--copy-only", *map(str, options)])


def notebooks(folder):
    return sorted(path.name for path in folder.glob("*.ipynb"))


def test_a_lecturers_lessons_are_laid_out_with_what_they_need(unit, tmp_path):
    class_ = tmp_path / "class"
    assert lay_out(class_, "--from", unit, "--no-solutions") == 0
    assert notebooks(class_) == notebooks(unit)
    assert with_solutions(class_) == []
    assert cells(class_ / "07_ising.ipynb")[0].source == (
        f"See [one]({LESSONS[1].name}), two, "
        "[notation](docs/notation.md) and ![a lattice](lattice.png)."
    )
    assert (class_ / "docs/notation.md").exists()
    assert not (class_ / "grades.csv").exists() and not (class_ / "key.txt").exists()

    assert main(["refresh", str(class_ / "07_ising.ipynb")]) == 0
    assert cells(class_ / "07_ising.ipynb")[-1].outputs[0].text == "2 1,-1 3\n"
    assert not re.search("def secret|seen\\\\n", (class_ / "07_ising.ipynb").read_text("utf-8"))


def test_a_folder_remembers_its_source(unit, tmp_path, capsys):
    class_ = tmp_path / "class"
    lay_out(class_, "--from", unit)
    assert len(with_solutions(class_)) == 2
    shutil.copy(LESSONS[3], unit)
    assert lay_out(class_, "--fresh", "7") == 0
    assert "Added lesson 03." in capsys.readouterr().out
    expected = sorted([*notebooks(unit), "07_ising_fresh.ipynb"])
    assert notebooks(class_) == expected

    shutil.rmtree(unit)  # as on a student's own machine
    assert lay_out(class_) == 0
    assert lay_out(class_, "--fresh", "7") == 1
    assert "which has no lessons" in capsys.readouterr().err
    assert notebooks(class_) == expected


def test_modules_and_data_that_differ_from_the_source_are_kept_and_named(unit, tmp_path, capsys):
    class_ = tmp_path / "class"
    lay_out(class_, "--from", unit)
    assert "Kept" not in capsys.readouterr().out
    (unit / "ising.py").write_text("J = 4")
    (unit / "spins.csv").write_text("1,1")
    for options in ([], ["--fresh", "7"]):
        assert lay_out(class_, *options) == 0
        assert "Kept your ising.py, spins.csv, though" in capsys.readouterr().out
    assert (class_ / "ising.py").read_text() == "J = 3"
    (class_ / "ising.py").rename(class_ / "old.py")
    lay_out(class_)
    assert "Kept your spins.csv, though" in capsys.readouterr().out
    assert (class_ / "ising.py").read_text() == "J = 4"


def test_lost_spoilers_come_back_without_the_source_or_are_named(unit, tmp_path, capsys):
    class_ = tmp_path / "class"
    lay_out(class_, "--from", unit, "--no-solutions")
    before = {path: path.read_bytes() for path in class_.glob(".spoilers/*")}
    shutil.rmtree(unit)
    shutil.rmtree(class_ / ".spoilers")
    assert lay_out(class_) == 0
    assert before and before == {path: path.read_bytes() for path in class_.glob(".spoilers/*")}
    assert "are lost" not in capsys.readouterr().out

    shutil.rmtree(class_ / ".spoilers")
    copy = class_ / "07_ising.ipynb"
    copy.write_text(copy.read_text("utf-8").replace("spare-copy", "other"), "utf-8")
    lay_out(class_)
    assert "are lost, so 07_ising.ipynb cannot run" in capsys.readouterr().out


def test_a_folder_can_be_its_own_source(unit):
    before = {path: path.read_bytes() for path in unit.glob("*.ipynb")}
    assert lay_out(unit, "--from", unit, "--no-solutions") == 1
    assert lay_out(unit, "--from", unit) == lay_out(unit) == 0
    assert before == {path: path.read_bytes() for path in unit.glob("*.ipynb")}


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"nbformat": 4}'])
def test_a_bad_source_is_named_and_nothing_is_written(text, unit, tmp_path, capsys):
    (unit / "08_cut.ipynb").write_text(text)
    assert lay_out(tmp_path / "class", "--from", tmp_path / "absent") == 1
    assert lay_out(tmp_path / "class", "--from", unit) == 1
    errors = capsys.readouterr().err
    assert "no notebooks in" in errors and "08_cut.ipynb is not a Jupyter notebook" in errors
    assert not (tmp_path / "class").exists()


def test_a_path_never_means_one_of_our_lessons(unit, monkeypatch):
    monkeypatch.chdir(unit)
    assert lessons.find("07_ising.ipynb") == unit / "07_ising.ipynb"
    assert lessons.find("7") == lessons.find(LESSONS[7].name) == LESSONS[7]
    for word in ("07_other.ipynb", f"absent/{LESSONS[7].name}", ""):
        with pytest.raises((ValueError, FileNotFoundError), match="There is no"):
            lessons.find(word)


def test_nbval_works_in_the_students_folder_even_inside_another_project(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.pytest.ini_options]\naddopts = "--absent"')
    folder = tmp_path / "mine"
    assert main(["lab", str(folder), "--copy-only"]) == 0
    saved = nbformat.v4.new_output("stream", name="stdout", text="error ≈ 1.5\n")
    cell = new_code_cell("print('error ≈ 2.5')", execution_count=1, outputs=[saved])
    nbformat.write(new_notebook(cells=[cell]), folder / "short.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "short.ipynb"]
    assert b"1 passed" in subprocess.run(command, cwd=folder, capture_output=True).stdout


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-c", "from drbm_edu.cli import main; main()"]
    result = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True)
    assert "homework" in result.stdout
    assert not re.search("sklearn|pandas|matplotlib|jupyterlab", result.stderr)
