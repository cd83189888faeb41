"""`drbm-edu lab`, and the folder that it makes for a student."""

import re
import subprocess
import sys

import nbformat
import pytest
from helpers import LESSONS
from jupyterlab.labapp import LabApp

from drbm_edu.cli import main
from drbm_edu.course import lab as _course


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
    assert lab() == lab() == []
    edited, fresh = tmp_path / LESSONS[4].name, tmp_path / f"{LESSONS[4].stem}_fresh.ipynb"
    clean = edited.read_bytes()
    for path in (edited, fresh, tmp_path / "rise.css"):
        path.write_text("mine")
    assert lab("--fresh", "4") == [f"The clean copy is {fresh.stem}2.ipynb."]
    assert edited.read_text() == fresh.read_text() == (tmp_path / "rise.css").read_text() == "mine"
    assert fresh.with_stem(fresh.stem + "2").read_bytes() == clean
    assert main(["lab", str(tmp_path), "--fresh", "44"]) == 1
    assert "Choose from: 00, 01" in capsys.readouterr().err


@pytest.mark.parametrize("lost", ["01_*", "*.ipynb", _course.NO_SOLUTIONS])
def test_a_folder_without_solutions_stays_so(lost, lab, tmp_path):
    assert lab("--no-solutions") == []
    for path in tmp_path.glob(lost):
        path.unlink()
    assert lab() == []
    lab("--fresh", "04")
    assert with_solutions(tmp_path) == []
    for lesson in LESSONS:
        kept = [cell.id for cell in cells(lesson) if "<summary>Solution" not in cell.source]
        assert [cell.id for cell in cells(tmp_path / lesson.name)] == kept


@pytest.mark.parametrize("n_lessons", [11, 13])
def test_an_earlier_releases_folder_gets_the_new_lessons(n_lessons, lab, tmp_path):
    mine = nbformat.v4.new_markdown_cell("My notes", metadata={"tags": ["solution"]})
    for lesson in LESSONS[:n_lessons]:
        nbformat.write(nbformat.v4.new_notebook(cells=[mine]), tmp_path / lesson.name)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    lab()
    assert sorted(p.name for p in tmp_path.glob("*.ipynb")) == [p.name for p in LESSONS]
    assert before == {path: path.read_bytes() for path in before}
    assert len(with_solutions(tmp_path)) == len(LESSONS) - n_lessons


def test_solutions_that_are_already_there_are_pointed_out(lab):
    lab()
    assert "still solutions in lessons 00, 01" in lab("--no-solutions")[-1]


def test_every_link_works_in_the_students_folder(lab, tmp_path):
    def links(path):
        texts = [path.read_text("utf-8")] if path.suffix == ".md" else [
            cell.source for cell in cells(path) if cell.cell_type == "markdown"
        ]  # fmt: skip
        return re.findall(r"\]\((?!http|#)([^)#]+\.\w+)[)#]", "\n".join(texts))

    lab()
    assert not (tmp_path / "docs/teaching.md").exists()
    for page in [*tmp_path.glob("*.ipynb"), *tmp_path.glob("docs/*.md")]:
        for link in links(page):
            target = (page.parent / link).resolve()
            assert target.exists() and target.is_relative_to(tmp_path.resolve()), (page, link)
    for lesson in LESSONS:
        assert len(links(tmp_path / lesson.name)) == len(links(lesson)), lesson.name


def test_nbval_works_in_the_students_folder_even_inside_another_project(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.pytest.ini_options]\naddopts = "--absent"')
    folder = tmp_path / "mine"
    assert main(["lab", str(folder), "--copy-only"]) == 0
    saved = nbformat.v4.new_output("stream", name="stdout", text="error ≈ 1.5\n")
    cell = nbformat.v4.new_code_cell("print('error ≈ 2.5')", execution_count=1, outputs=[saved])
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "short.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "short.ipynb"]
    assert b"1 passed" in subprocess.run(command, cwd=folder, capture_output=True).stdout


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-c", "from drbm_edu.cli import main; main()"]
    result = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True)
    assert "homework" in result.stdout
    assert not re.search("sklearn|pandas|matplotlib|jupyterlab", result.stderr)
