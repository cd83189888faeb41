"""The scripts in studies/."""

import ast
import re
from dataclasses import replace

import pytest
import sparse_hybrid
from helpers import ROOT

from drbm_edu import datasets
from drbm_edu.experiments import Run

SCRIPTS = [*(ROOT / "studies").rglob("*.py"), *(ROOT / "figures").glob("*.py")]


def test_no_script_uses_a_private_name():
    private = []
    for script in SCRIPTS:
        for node in ast.walk(ast.parse(script.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and str(node.module).startswith("drbm_edu"):
                names = [*node.module.split("."), *(alias.name for alias in node.names)]
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
                names = [node.attr]
            else:
                continue
            private += [(script.name, name) for name in names if re.match("_[^_]", name)]
    assert not private


def test_the_sparse_hybrid_resumes_and_its_biases_fall_as_told(digits, tmp_path):
    data = datasets.Dataset("few", *[digits.X_train[:400], digits.y_train[:400]] * 3)
    choice = {"n_hidden": 8, "dropout": 0.2, "fall_per_row": 1e-3, "max_epochs": 3}
    run = Run("few", "DRBM", sparse_hybrid.SETTINGS | choice)
    whole = sparse_hybrid.train_and_choose(tmp_path, run, data)
    max(tmp_path.iterdir()).unlink()
    assert sparse_hybrid.train_and_choose(tmp_path, run, data) == whole
    assert whole["val_error"] * 400 == pytest.approx(min(whole["val_mistakes"]))

    still = replace(run, settings=run.settings | {"learning_rate": 1e-9})
    first = sparse_hybrid.one_epoch(still, data, 1, None)
    second = sparse_hybrid.one_epoch(still, data, 2, first)
    assert first.c_ == pytest.approx(-3) and second.c_ == pytest.approx(-3.4)
