"""An answer that a lecturer has typed into an exercise never goes out to students."""

import nbformat
import pytest
from helpers import LESSONS
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from drbm_edu.cli import main
from drbm_edu.course.blanks import refuse_typed_answers
from drbm_edu.course.lessons import read

ANSWER = "def f(x):\n    return 2 * x"
CLASS = "class f:\n    def up(self):\n        return {}\n    def down(self):\n        return ..."


def save(folder, stub, solution=ANSWER, tags=(), outputs=()):
    cells = [
        new_markdown_cell("## Doubling"),
        new_code_cell(f"{stub}\n\n\ncheck(f)", metadata={"tags": [*tags]}, outputs=[*outputs]),
        new_code_cell(solution, metadata={"tags": ["solution"]}),
    ]
    nbformat.write(new_notebook(cells=cells), folder / "mine.ipynb")
    return folder / "mine.ipynb"


@pytest.mark.parametrize(
    "command",
    [
        "lab out --from . --no-solutions --copy-only",
        "lab out --from . --no-solutions --colab /course.whl",
        "handout mine.ipynb --output out",
        "homework out mine.ipynb",
    ],
)
def test_each_command_refuses_and_names_the_cell(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, ANSWER)
    assert main(command.split()) == 1
    assert 'give an answer away. Cell 2, under "Doubling"' in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "stub",
    [
        "def f(x):\n    return 2 * x\n    return ...",
        "def f(x):\n    return 2 * x[..., 0]",
        "def f(x):\n    return (2 * x",
        CLASS.format(1),
    ],
)
def test_an_answer_is_found_in_any_form(stub, tmp_path):
    lesson = save(tmp_path, stub, solution=CLASS.format(1))
    with pytest.raises(ValueError, match="would give an answer away"):
        refuse_typed_answers(lesson, read(lesson).cells)


def test_blanks_and_code_that_is_meant_to_go_out_pass(tmp_path):
    for stub in ("def f(x):\n    y = ...\n    return y", "def f(x): pass", CLASS.format("...")):
        lesson = save(tmp_path, stub)
        refuse_typed_answers(lesson, read(lesson).cells)
    for lesson in (save(tmp_path, ANSWER, tags=["as-is"]), *LESSONS):
        refuse_typed_answers(lesson, read(lesson).cells)


def test_an_open_folder_still_opens_but_gets_no_answer(tmp_path):
    shown = new_output("stream", name="stdout", text="2x ✓\n")
    save(tmp_path, "def f(x):\n    return ...", outputs=[shown])
    command = ["lab", str(tmp_path / "out"), "--copy-only"]
    assert main([*command, "--from", str(tmp_path), "--no-solutions"]) == 0
    assert read(tmp_path / "out/mine.ipynb").cells[1].outputs == []
    save(tmp_path, ANSWER)
    assert main(command) == 0
    assert main([*command, "--fresh", "mine"]) == 1
