"""The exercises of lessons 10 and 15, and the starting code of lesson 15's projects."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from helpers import ROOT
from probing import assert_right, assert_wrong

LESSON_15 = ROOT / "notebooks" / "15_which_unit_for_which_data.ipynb"


def by_rows(H, U, d, axis=1):
    weights = np.array([[np.exp(bias + h @ u) for u, bias in zip(U, d, strict=True)] for h in H])
    return weights / weights.sum(axis=axis, keepdims=True)


def by_counting(w, u, lam, data_weight=None):
    """Three means of x h, each over the states (x, y, h) that it allows."""
    states = [(x, y, h) for x in (0, 1) for y in (0, 1) for h in (0, 1)]

    def mean(allowed):
        weights = {(x, y, h): sp.exp((x * w + y * u) * h) for x, y, h in allowed}
        return sum(x * h * p for (x, _, h), p in weights.items()) / sum(weights.values())

    return (data_weight or 1 + lam) * mean(states[6:]) - mean(states[4:]) - lam * mean(states)


def test_right_answers():
    assert_right("label_chances", by_rows)
    assert_right("log_marginal", lambda X, b, s: np.log(np.exp(s.T + X @ b).sum(axis=0)))
    assert_right("hybrid_slope", by_counting)
    assert_right("cubic_interaction", lambda w1, w2, u: 3 * u * (2 * w1 * w2))
    assert_right("mean_ranks", lambda errors: pd.DataFrame(errors).rank(axis=1).mean().to_numpy())


@pytest.mark.parametrize(
    ("name", "function", "advice"),
    [
        ("label_chances", lambda H, U, d: by_rows(H, U, d, axis=None), "Each row"),
        ("label_chances", lambda H, U, d: by_rows(H, U, 0 * d), None),
        ("log_marginal", lambda X, b, s: np.log(np.exp(s).sum(axis=1)), "does not cancel"),
        ("log_marginal", lambda X, b, s: X @ b + s.max(axis=1), None),
        ("hybrid_slope", lambda w, u, lam: by_counting(w, u, lam, 1), "in both"),
        ("hybrid_slope", lambda w, u, lam: by_counting(w, u, 0), None),
        ("cubic_interaction", lambda w1, w2, u: 3 * u * w1 * w2, "factor 2"),
        ("cubic_interaction", lambda a, b, u: 3 * u * ((a + b) ** 2 - a**2 - b**2), "Multiply"),
        ("mean_ranks", lambda e: pd.DataFrame(-e).rank(axis=1).mean().to_numpy(), None),
        ("mean_ranks", lambda e: pd.DataFrame(e).mean().rank().to_numpy(), None),
        ("mean_ranks", lambda e: e.argsort(kind="stable").argsort().mean(axis=0) + 1, "share"),
    ],
)
def test_wrong_answers(name, function, advice):
    assert_wrong(name, function, advice)


@pytest.mark.slow
@pytest.mark.parametrize("project", range(5))
def test_a_project_starts_by_itself(project, capsys):
    cells = nbformat.read(LESSON_15, as_version=4).cells
    starts = [cell.source for cell in cells if "<summary>Starting code" in cell.source]
    exec(re.search(r"```python\n(.*)```", starts[project], re.DOTALL)[1], {})
    printed = capsys.readouterr().out
    assert re.search(r"\d\.\d", printed)
    assert "nan" not in printed.lower()
