"""`drbm-edu refresh`, which reruns a lesson and saves it clean."""

import nbformat
import pytest
from helpers import LESSONS
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from drbm_edu.cli import main


def save(path, *cells):
    nbformat.write(new_notebook(cells=list(cells), metadata={"authors": ["A lecturer"]}), path)
    return path


def test_a_lesson_is_saved_with_new_outputs_and_no_widgets(tmp_path):
    metadata = {"tags": ["hide-input"], "scrolled": True, "deletable": False}
    cell = new_code_cell("import ipywidgets\nipywidgets.IntSlider(7)", metadata=metadata)
    path = save(tmp_path / "mine.ipynb", cell)
    assert main(["refresh", str(path)]) == 0
    notebook = nbformat.read(path, 4)
    assert notebook.cells[0].outputs[0].data == {"text/plain": "IntSlider(value=7)"}
    assert notebook.cells[0].metadata == {
        "tags": ["hide-input"],
        "deletable": False,
        "jupyter": {"source_hidden": True},
    }
    assert notebook.metadata.authors == ["A lecturer"] and "widgets" not in notebook.metadata


def test_a_failing_cell_is_named_and_its_file_is_left_alone(tmp_path, capsys):
    heading = new_markdown_cell("## The mean")
    claim = save(tmp_path / "claim.ipynb", heading, new_code_cell("mean = 1\nassert mean == 2"))
    typo = save(tmp_path / "typo.ipynb", new_code_cell("1"), new_code_cell("theta"))
    before = claim.read_bytes(), typo.read_bytes()
    assert main(["refresh", str(tmp_path / "absent.ipynb"), str(claim), str(typo)]) == 1
    assert (claim.read_bytes(), typo.read_bytes()) == before
    said = capsys.readouterr().err
    assert 'claim.ipynb is left as it was. Cell 2, under "The mean"' in said
    assert "assert mean == 2\nThat line checks a claim" in said
    assert "NameError: name 'theta' is not defined" in said


def test_a_wrong_path_is_explained(tmp_path, capsys):
    assert main(["refresh", str(tmp_path / "absent.ipynb"), str(tmp_path)]) == 1
    said = capsys.readouterr().err
    assert f"There is no notebook {tmp_path / 'absent.ipynb'}." in said
    assert f"{tmp_path} is a folder." in said


def test_an_edit_that_is_saved_during_the_run_is_kept(tmp_path):
    edit = new_code_cell("from pathlib import Path\nPath('mine.ipynb').write_text('edited')")
    path = save(tmp_path / "mine.ipynb", edit)
    assert main(["refresh", str(path)]) == 1
    assert path.read_text() == "edited"


@pytest.mark.slow
def test_a_solution_that_no_longer_passes_its_check_is_named(tmp_path, capsys):
    path = tmp_path / "renamed.ipynb"
    path.write_text(LESSONS[2].read_text("utf-8").replace("alpha", "theta"), "utf-8")
    assert main(["refresh", str(path)]) == 1
    assert "is saved, but has a fault. The solution of six_terms" in capsys.readouterr().err
