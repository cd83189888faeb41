"""The live benches of lessons 05 and 08, against the runner, the stored rows and the papers."""

import asyncio
import itertools
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from drbm_edu import DBN, DRBM, datasets, experiments, widgets
from drbm_edu.widgets.engine import loading
from drbm_edu.widgets.lessons import bench as shared
from drbm_edu.widgets.lessons import paper_a_bench

TINY_B = {"widths": "a twentieth", "epochs": 2}


@pytest.fixture
def few(digits, monkeypatch):
    """A few digits, which stand in for every data set, so that nothing is downloaded."""
    parts = [f"{kind}_{part}" for kind in "Xy" for part in ("train", "val", "test")]
    few = replace(digits, **{name: getattr(digits, name)[:100] for name in parts})
    for name in paper_a_bench.SIZES:
        monkeypatch.setitem(loading.LOADED, name, few)
    return few


def test_every_row_of_paper_a_plans_our_stored_runs_and_guesses_their_length(no_pixels):
    bench = widgets.PaperABench(seeds=3)
    assert len(paper_a_bench.PUBLISHED) == 18
    for row in paper_a_bench.PUBLISHED:
        bench.controls["row"].value = row
        stored = experiments.measured(bench.chosen["data"])
        seconds = np.mean([stored[run.key]["seconds"] for run in bench.plan()])
        assert 0.4 < bench.seconds(bench.plan()[0]) / seconds < 2.5, row
        assert bench.chosen["row"] == row


@pytest.mark.parametrize(("table", "experiment"), [("I", "stacked"), ("II", "table-two")])
def test_every_whole_row_of_paper_b_plans_our_stored_runs(table, experiment, no_pixels):
    inference = "both" if table == "I" else "gaussian"
    bench = widgets.PaperBBench(table=table, widths="whole", data="mnist", inference=inference)
    stored, planned = experiments.measured(experiment), []
    for settings in ({"layers": "all five"}, {"layers": "800-800", "seeds": 3}):
        bench.set(**settings)
        planned += bench.plan()
    assert {run.key for run in planned} == set(stored)
    for run in planned:
        assert 0.4 < bench.seconds(run) / stored[run.key]["seconds"] < 2.5


def test_a_row_says_how_long_it_takes_before_it_loads_anything(monkeypatch, no_pixels):
    monkeypatch.setattr(loading, "LOADED", {})
    monkeypatch.setattr(datasets, "load", lambda *_, **__: pytest.fail("It loaded data."))
    assert "minutes" in widgets.PaperABench(row="Table 1: Bernoulli").status
    assert "minutes" in widgets.PaperBBench(widths="whole", data="mnist").status


def test_a_row_moves_the_controls_and_a_control_moves_the_row(no_pixels):
    bench = widgets.PaperABench(row="Table 3: 8 bins")
    wanted = {"data": "usps", "unit": "Binomial(8)", "n_hidden": 1000, "rate": 0.01, "patience": 10}
    assert wanted.items() <= bench.chosen.items()
    bench.set(seeds=2)
    assert bench.chosen["row"] == "Table 3: 8 bins"
    bench.controls["batch_size"].value = 1
    assert bench.chosen["row"] == "your own settings"
    assert bench.plan()[0].settings["learning_rate"] == 0.01
    bench.set(row="Table 3: Bipolar", n_hidden=50)
    assert (bench.chosen["unit"], bench.chosen["n_hidden"]) == ("Bipolar", 50)
    with pytest.raises(ValueError, match="patience runs from"):
        bench.set(row="Table 5: Bipolar", patience=0)
    bench.controls["row"].value = "Table 5: Bipolar"
    assert bench.chosen["data"] == "20newsgroups"


def test_a_run_is_the_runners_and_stands_beside_the_published_one(few):
    bench = widgets.PaperABench(row="Table 3: Bernoulli", patience=2)
    bench.finish()
    row = experiments.perform(bench.plan()[0], data=few)
    assert bench.runs.val_mistakes[0] == row["val_mistakes"]
    assert f"Your test error: {100 * row['test_error']:.2f}%. Published: 6.90%" in bench.status
    stored = experiments.results("usps").query("unit == 'Bernoulli'").test_error
    assert f"Our stored seeds: {stored.mean():.2f} ± {stored.std():.2f}%" in bench.status


def test_the_protocols_controls_reach_the_model_and_each_stall_is_marked(few, no_pixels):
    bench = widgets.PaperABench(n_hidden=10, rate=0.05, patience=2, stalls=3, unit="Bipolar")
    bench.finish()
    settings = {"learning_rate": 0.5, "max_epochs": 2000, "patience": 2, "max_stalls": 3}
    model = DRBM(10, "bipolar", **settings, random_state=0)
    model.fit(few.X_train, few.y_train, few.X_val, few.y_val)
    assert bench.runs.test_error[0] == pytest.approx(1 - model.score(few.X_test, few.y_test))
    rates = [line["learning_rate"] for line in model.history_]
    before_a_fall = [*(np.flatnonzero(np.diff(rates)) + 1), len(rates)]
    marked = [segment[0, 0] for segment in bench.axes[0].collections[0].get_segments()]
    assert marked == before_a_fall
    assert len(marked) == 3


def test_more_seeds_add_dots_and_reset_forgets_only_these_settings(few, no_pixels):
    bench = widgets.PaperABench(n_hidden=10, max_epochs=5)
    bench.finish()
    first = bench.ended()[0]
    bench.set(seeds=3)
    assert "2 runs take" in bench.status
    bench.finish()
    assert bench.ended()[0] is first
    assert bench.axes[1].lines[0].get_xdata() == pytest.approx(100 * bench.runs.test_error)
    bench.set(unit="Bipolar", seeds=1)
    bench.finish()
    assert bench.table.seeds.tolist() == ["3", "1"]
    bench.buttons["Reset"].click()
    assert bench.runs.unit.tolist() == ["Bernoulli"] * 3


def test_the_grid_picks_on_validation_and_hides_the_test_error_until_then(few, no_pixels):
    bench = widgets.GridBench(patience=1)
    bench.step()
    assert "test error" not in bench.status
    bench.finish()
    assert len(bench.runs) == 6
    assert bench.axes[0].images[0].get_array().ravel().tolist() == pytest.approx(
        (100 * bench.runs.val_error).tolist()
    )
    # Make the worst cell on validation the best on the test rows.
    max(bench.ended(), key=lambda result: result.measures["val_error"]).measures["test_error"] = 0
    bench.refresh()
    best = bench.runs.loc[bench.runs.val_error.idxmin()]
    assert f"{best.n_hidden} units at rate {best.learning_rate / best.batch_size:g}" in bench.status
    assert f"{100 * best.test_error:.2f}%" in bench.status


def test_a_run_that_diverges_is_a_result_and_the_others_go_on(few, monkeypatch):
    monkeypatch.setitem(paper_a_bench.GRIDS, "small: 3 × 2", ((1e5, 0.05), (10,)))
    bench = widgets.GridBench(patience=1)
    bench.finish()
    assert "diverged in 1 of these runs" in bench.error
    assert "at rate 0.05" in bench.status


def test_paper_bs_table_has_the_papers_measures(few):
    bench = widgets.PaperBBench(**TINY_B, inference="gaussian", table="II")
    bench.finish()
    settings = {"learning_rate": 4, "dropout": 0, "weight_decay": 0, "output": "sigmoid"}
    model = DBN((40, 40), "gaussian", pretrain_epochs=6, max_epochs=2, random_state=0, **settings)
    outputs = model.fit(*few.train_and_val()).activations(few.X_test)[-1]
    rmse = np.sqrt(np.mean((np.eye(10)[few.y_test] - outputs) ** 2))
    first, second = bench.table.to_numpy().tolist()[:2]
    assert first[:9] == ["800-800", "0.0162", "0.0020", "0.0544", "0.0170", *"––––"]
    assert float(first[11]) == pytest.approx(rmse, abs=1e-4)
    assert float(first[12]) == pytest.approx(np.mean(outputs.argmax(axis=1) != few.y_test))
    assert second[5:] == ["–"] * 8
    assert "still misreads" in bench.error


def test_all_five_fill_the_table_and_other_widths_have_their_own(few, no_pixels):
    bench = widgets.PaperBBench(**TINY_B, layers="all five")
    bench.finish()
    filled = bench.table
    assert "–" not in filled.to_numpy()
    assert filled.iloc[:, 3].tolist() == ["117", "111", "115", "106", "112"]
    assert bench.runs.hidden_layers.iloc[-1] == [25, 25, 50, 100]
    bench.set(widths="a tenth")
    assert (bench.table.iloc[:, 4:] == "–").all(axis=None)
    bench.set(widths="a twentieth")
    assert bench.table.equals(filled)


def test_a_failed_download_is_shown_and_loses_nothing(few, monkeypatch, no_pixels):
    def refuse(name, **_):
        raise OSError(f"Could not download {name}.")

    bench = widgets.PaperABench(n_hidden=10, max_epochs=5)
    bench.finish()
    monkeypatch.delitem(loading.LOADED, "usps")
    monkeypatch.setattr(datasets, "load", refuse)
    bench.set(row="Table 3: Bernoulli")
    bench.step()
    assert (bench.error, len(bench.runs)) == ("Could not download usps.", 1)
    loading.LOADED["usps"] = few
    bench.reset()
    bench.step()
    assert (bench.error, bench.progress.epoch) == ("", 1)


@pytest.mark.parametrize("name", ["PaperABench", "GridBench", "PaperBBench"])
def test_any_events_leave_a_true_status(name, few):
    rng = np.random.default_rng(0)
    bench = getattr(widgets, name)(data="mnist-5k")

    def move(control):
        values = getattr(control, "options", None) or range(control.min, control.max + 1)
        others = [value for value in values if value not in (control.value, "whole", "a half")]
        control.value = others[rng.integers(len(others))]

    async def session():
        for index in rng.permutation(len(bench.controls)):
            move([*bench.controls.values()][index])
            assert not bench.running  # the next run's length has yet to be read
            assert " take" in bench.status
            bench.buttons[rng.choice(["Run", "Run", "Step", "Reset"])].click()
            await asyncio.sleep(0)
            assert not bench.error
            assert ("Running" in bench.status) == bench.running

    asyncio.run(session())
    bench.close()


def test_a_slow_machine_gets_a_longer_guess(few, monkeypatch, no_pixels):
    minutes = itertools.count(step=60)
    monkeypatch.setattr(shared, "time", SimpleNamespace(monotonic=lambda: next(minutes)))
    bench = widgets.PaperABench(n_hidden=10, max_epochs=5)
    assert "a few seconds" in bench.status

    async def session():
        bench.run()
        while bench.running:
            await asyncio.sleep(0.001)

    asyncio.run(session())
    bench.set(seeds=2)
    assert "1 run takes about 5 minutes" in bench.status


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(2, "a few seconds"), (13, "15 seconds"), (170, "3 minutes"), (5500, "90 minutes")],
)
def test_a_length_of_time_in_words(seconds, words):
    assert shared.in_words(seconds).endswith(words)
