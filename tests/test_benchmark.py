"""studies/speed.py and its cases. Nothing here depends on how long a job takes."""

import json
import re

import make_tables
import numpy as np
import pytest
import speed
from benchmark import CASES, TABLES, measuring
from benchmark.cases import Case, Jobs, Seconds

from drbm_edu import cli


@pytest.fixture
def toys(monkeypatch):
    """Three cases in place of the real ones. Returns the names of those that get prepared."""
    prepared = []

    def filling(n_bytes):
        prepared.append("filling")
        return Jobs(lambda: np.ones(n_bytes, np.uint8), list)

    def broken():
        prepared.append("broken")
        raise RuntimeError("No such luck.")

    def racing():
        prepared.append("racing")
        return Seconds(0.00001234, 2.0)

    cases = [
        Case("data", "filling", "a list", filling, size=2_000_000, counted="bytes"),
        Case("data", "broken", "nothing", broken),
        Case("training", "racing", "a rival", racing),
    ]
    monkeypatch.setattr(speed, "CASES", {case.name: case for case in cases})
    monkeypatch.setattr(measuring, "LEAST_SECONDS", 0)
    return prepared


def test_a_run_outlives_a_broken_case_and_then_resumes(toys, tmp_path):
    output = ["--output", str(tmp_path / "speed.json")]
    with pytest.raises(SystemExit, match="Failed: broken"):
        speed.main(output)
    before = json.loads((tmp_path / "speed.json").read_text("utf-8"))
    assert list(before) == ["filling", "racing"]

    toys.clear()
    with pytest.raises(SystemExit):
        speed.main(output)
    speed.main(["rac", *output])
    assert toys == ["broken", "racing"]
    assert json.loads((tmp_path / "speed.json").read_text("utf-8")) == before


def test_an_unknown_name_is_refused(toys, tmp_path, capsys):
    with pytest.raises(SystemExit):
        speed.main(["racing", "flying", "--output", str(tmp_path / "speed.json")])
    assert "No case is named 'flying'" in capsys.readouterr().err
    assert not toys


def test_the_tables_show_both_sizes_and_the_true_memory(toys, tmp_path):
    speed.main(["filling", "training", "--output", str(tmp_path / "speed.json")])
    tables = make_tables.speeds(tmp_path / "speed.json")
    assert tables["speed-data"][["usual size", "MB"]].values.tolist() == [
        ["bytes: 2,000,000", "2 → 20"]
    ]
    assert tables["speed-training"].values.tolist() == [
        ["racing", "", "0.000012", "", "a rival", "0.0000062"]
    ]


def test_a_program_that_fails_is_not_timed():
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        measuring.python("1 / 0")()


def test_each_command_has_a_case_and_each_case_a_name_and_a_table(capsys):
    with pytest.raises(SystemExit):
        cli.main(["--help"])
    commands = re.findall(r"^    (\w+)\s", capsys.readouterr().out, re.MULTILINE)
    timed = {name.split()[1] for name in CASES if name.startswith("drbm-edu ")}
    assert set(commands) == timed - {"--help"}
    assert len(CASES) == sum(len(table.cases) for table in TABLES)
    assert tuple(table.name for table in TABLES) == make_tables.SPEED_TABLES


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, c in CASES.items() if c.size and not c.lacks])
def test_each_case_that_has_a_size_runs(name, tmp_path, monkeypatch):
    case = CASES[name]
    monkeypatch.chdir(tmp_path)
    with measuring.quietly():
        for job in case.at(case.tiny):
            job()
