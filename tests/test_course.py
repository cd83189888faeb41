"""The notebooks as files, and their printed solutions."""

import ast
import inspect
import re
import subprocess
import sys
import tomllib

import nbformat
import pytest
from helpers import LESSONS, ROOT

from drbm_edu import widgets


def cells(path):
    return nbformat.read(path, as_version=4).cells


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_is_saved_run_and_clean(path):
    code, text = [c for c in cells(path) if c.cell_type == "code"], path.read_text("utf-8")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not re.search("widget-view|widget-state|stderr|(?i:nbval)", re.sub(r"\w{99,}", "", text))
    assert all("slideshow" in cell.metadata for cell in cells(path))
    for output in (output for cell in code for output in cell.outputs):
        assert ": False" not in re.sub(" +", " ", output.get("text", "")), "a claim has failed"
        if "image/png" in output.get("data", {}):
            assert output.metadata["image/png"]["alt"]
    for link in re.findall(r"\]\((\d\d_\w+\.ipynb)\)", text):
        assert (path.parent / link).exists()


def test_nbval_fails_a_wrong_activation(tmp_path):
    lesson = nbformat.read(LESSONS[3], as_version=4)
    fault = "\nunits.Bipolar.mean = units.Bernoulli.mean"
    next(cell for cell in lesson.cells if cell.cell_type == "code").source += fault
    nbformat.write(lesson, tmp_path / "broken.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "broken.ipynb"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert b"1 failed" in result.stdout
    assert b"Bipolar() disagrees with the algebra" in result.stdout


def test_the_teaching_guide_covers_each_lesson_with_settings_that_exist():
    guide = (ROOT / "docs/teaching.md").read_text("utf-8")
    for path in LESSONS:
        minutes = re.search(r"In about (\d+) minutes", cells(path)[0].source)[1]
        assert re.search(rf"^### {path.name[:2]} .*\({minutes} minutes\)", guide, re.MULTILINE)
        assert path.name in (ROOT / "README.md").read_text("utf-8")
    for source in re.findall(r"`(widgets\..*?)`", guide):
        call = ast.parse(source, mode="eval").body
        settings = {keyword.arg: None for keyword in call.keywords}
        inspect.signature(getattr(widgets, call.func.attr)).bind(*call.args, **settings)


def test_conda_and_pip_ask_for_the_same_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    conda = set(
        re.findall(r"^  - (\S+>=\S+)", (ROOT / "environment.yml").read_text(), re.MULTILINE)
    )
    runners = [name for name in project["optional-dependencies"]["test"] if "pytest" in name]
    pip = {*project["dependencies"], *runners, "python" + project["requires-python"]}
    pip = {name.partition(";")[0] for name in pip}
    conda = {name.replace("matplotlib-base", "matplotlib").replace("_", "-") for name in conda}
    assert conda == {name.replace("_", "-") for name in pip}
