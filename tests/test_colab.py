"""Copies for Colab, and what the course does about Colab's kernel. Its page cannot be run here."""

import re
import subprocess
import sys
from ast import literal_eval
from importlib import metadata
from types import SimpleNamespace
from unittest.mock import Mock

import chardet
import nbformat
import pytest
from helpers import LESSONS
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from drbm_edu.cli import main
from drbm_edu.course.colab import for_pip
from drbm_edu.datasets.text import decode

WHEEL = "https://example.org/drbm_edu-1-py3-none-any.whl"


def cells(path):
    return nbformat.read(path, as_version=4).cells


@pytest.fixture
def copy(tmp_path):
    """Write the Colab copy of a lecturer's lesson that needs other files, and return its path."""
    (unit := tmp_path / "unit").mkdir()
    pictures = "![a](lattice.png) <img src='lattice.png'> ![b](attachment:b.png)"
    lesson = [
        new_markdown_cell(f"[Next](08_next.ipynb) {pictures}"),
        new_code_cell("spins = open('data/spins.csv').read()"),
        new_markdown_cell("<details><summary>Solution</summary>42</details>"),
        new_code_cell("secret = 'é' * 2", metadata={"tags": ["spoiler"]}),
        new_code_cell("print(spins, len(secret))"),
    ]
    lesson[0].attachments = {"b.png": {"image/png": "Qg=="}}
    nbformat.write(new_notebook(cells=lesson), unit / "07_ising.ipynb")
    (unit / "data").mkdir()
    (unit / "data/spins.csv").write_text("1,-1")
    (unit / "lattice.png").write_text("A")

    def write(address=WHEEL):
        options = ["--from", str(unit), "--no-solutions", f"--colab={address}"]
        assert main(["lab", str(tmp_path / "colab"), *options]) == 0
        return tmp_path / "colab/07_ising.ipynb"

    return write


def test_a_copy_runs_alone_in_an_empty_folder(copy, tmp_path):
    (tmp_path / "empty").mkdir()
    alone = copy().rename(tmp_path / "empty/lesson.ipynb")
    assert not re.search("Solution|secret =|attachment", alone.read_text("utf-8"))
    assert main(["refresh", str(alone)]) == 0
    assert cells(alone)[-1].outputs[0].text == "1,-1 2\n"
    a, b = "data:image/png;base64,QQ==", "data:image/png;base64,Qg=="
    assert cells(alone)[1].source == f"Next ![a]({a}) <img src='{a}'> ![b]({b})"


@pytest.fixture
def colab(monkeypatch, tmp_path):
    """A machine that lacks the course and some of its needs, with a pip that only takes notes."""
    absent = {"drbm-edu", "logomaker", "jupyterlab", "nbval", "nbgrader"}
    machine = SimpleNamespace(installs=[], error="", output=Mock())

    def pip(command, **_):
        machine.installs.append(command[5:])
        if not machine.error:
            absent.discard("drbm-edu" if "--no-deps" in command else "logomaker")
        return subprocess.CompletedProcess(command, bool(machine.error), "", machine.error)

    needs = ["chardet>=7.4", "jupyterlab", "logomaker>=0.8", "nbval", "nbgrader; extra == 'test'"]
    monkeypatch.setattr(subprocess, "run", pip)
    monkeypatch.setattr(metadata, "requires", lambda _: needs)
    monkeypatch.setattr(metadata, "distributions", lambda name: [name not in absent])
    monkeypatch.setitem(sys.modules, "google.colab", machine)
    monkeypatch.chdir(tmp_path)
    return machine


def test_the_first_cell_installs_only_what_is_missing_and_only_once(copy, colab, tmp_path):
    address = '/content/my drive/it\'s "$x" {1}\\n; é.whl'
    first = cells(copy(address))[0].source
    exec(first, {})
    (tmp_path / "data/spins.csv").write_text("mine")
    exec(first, {})
    assert colab.installs == [["--no-deps", "--", address], ["logomaker>=0.8"]]
    assert colab.output.enable_custom_widget_manager.called
    assert (tmp_path / "data/spins.csv").read_text() == "mine"


def test_a_failed_install_shows_what_pip_said(copy, colab):
    colab.error = "404 Not Found"
    with pytest.raises(RuntimeError, match=r"Could not install https.*\n404 Not Found"):
        exec(cells(copy())[0].source, {})


def test_other_copies_are_neither_changed_nor_passed_off_as_new(copy, capsys):
    path = copy()
    before = copy().read_bytes()
    assert main(["lab", str(path.parent), "--colab", "https://example.org/course"]) == 1
    assert "Choose a new folder" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_no_lesson_links_to_a_file(tmp_path):
    assert main(["lab", str(tmp_path), "--colab", WHEEL]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [path.name for path in LESSONS]
    for path in tmp_path.iterdir():
        prose = "\n".join(cell.source for cell in cells(path) if cell.cell_type == "markdown")
        assert not re.findall(r"\]\((?!http)[^)]*(?:\.md|\.ipynb|#)", prose), path.name


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (" https://example.org/me/course@v2\n", "git+https://example.org/me/course@v2"),
        ("git+https://example.org/course.git", "git+https://example.org/course.git"),
        (f"{WHEEL}?download=1", f"{WHEEL}?download=1"),
        ("drbm_edu-1-py3-none-any.whl", "drbm_edu-1-py3-none-any.whl"),
    ],
)
def test_an_address_is_taken_as_people_copy_it(given, meant):
    assert for_pip(given) == meant


@pytest.mark.parametrize(
    "address", ["", "drbm-edu", "git@example.org:me/course", "https://github.com/a/b/blob/c/d.whl"]
)
def test_an_address_that_cannot_work_is_refused(address, tmp_path, capsys):
    assert main(["lab", str(tmp_path / "colab"), "--colab", address]) == 1
    assert "Give " in capsys.readouterr().err
    assert not (tmp_path / "colab").exists()


def test_files_are_read_with_the_old_chardet_that_colab_has(monkeypatch):
    monkeypatch.setattr(chardet, "__version__", "5.2.0")
    monkeypatch.setattr(chardet, "detect", lambda content: {"encoding": "Windows-1252"})
    for encoding in ("utf-8", "cp1252"):
        assert decode("café".encode(encoding), None, []) == "café"


def test_step_trains_and_redraws_before_its_click_is_answered():
    """So it needs nothing from a background task, whose messages Colab may drop."""
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel()
    client = manager.blocking_client()
    client.start_channels()
    try:
        client.wait_for_ready(120)
        code = "from drbm_edu import widgets; explorer = widgets.Playground(); explorer"
        facts = {"id": "explorer.buttons['Step'].model_id", "epoch": "explorer.progress.epoch"}
        reply = client.execute_interactive(code, user_expressions=facts, output_hook=id)
        button, epoch = (
            literal_eval(reply["content"]["user_expressions"][name]["data"]["text/plain"])
            for name in facts
        )
        data = {"method": "custom", "content": {"event": "click"}}
        click = client.session.msg("comm_msg", {"comm_id": button, "data": data})
        client.shell_channel.send(click)
        answers = []
        while not answers or answers[-1]["content"].get("execution_state") != "idle":
            message = client.get_iopub_msg(timeout=60)
            if message["parent_header"].get("msg_id") == click["header"]["msg_id"]:
                answers.append(message)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert any(f"epoch {epoch + 1:g}." in str(answer["content"]) for answer in answers)
    assert any(len(picture) > 1000 for answer in answers for picture in answer["buffers"])
