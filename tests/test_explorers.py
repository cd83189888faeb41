"""What single explorers show, how runs are kept, and what a saved lesson keeps."""

import asyncio
import gzip
import hashlib
import re
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from unittest import mock

import nbformat
import numpy as np
import pytest
import sympy as sp

from drbm_edu import DRBM, RBM, datasets, reopening, symbolic, units, widgets
from drbm_edu.datasets import download
from drbm_edu.widgets.engine import loading
from drbm_edu.widgets.engine import runs as _runs
from drbm_edu.widgets.engine.kernel import STOP_BUTTON

pytestmark = pytest.mark.usefixtures("no_pixels")


def press(explorer, *labels):
    for label in labels:
        explorer.buttons[label].click()


def run(explorer, button="Run"):
    async def to_the_end():
        press(explorer, button)
        await explorer._task

    with mock.patch.object(explorer, "_ended_an_epoch", lambda: False):  # for fewer frames
        asyncio.run(to_the_end())


@pytest.fixture(scope="module")
def tiny():
    moons = datasets.load("moons")
    return replace(moons, name="<b>mine", X_train=moons.X_train[:40], y_train=moons.y_train[:40])


def test_runs_are_kept_apart_and_none_is_lost(tiny):
    playground = widgets.Playground(data=tiny)
    for seed, batch in [(0, 10), (1, 10), (1, 3), (2, 3), (3, 3)]:
        playground.set(seed=seed, batch_size=batch)
        press(playground, "Pin", "Step", "Step", "Pin", "Pin")
    runs, table = playground.runs, playground._kept.value
    assert runs[["seed", "batch_size"]].values.tolist() == [
        [0, 10],
        [1, 10],
        [1, 3],
        [2, 3],
        [3, 3],
    ]
    assert set(zip(runs.epochs, runs.state, strict=True)) == {(2, "unfinished")}
    error = 100 * (1 - playground.model.score(tiny.X_val, tiny.y_val))
    assert runs["validation error (%)"][5] == pytest.approx(error)
    assert (">seed<" in table, ">batch<" in table, ">hidden units<" in table) == (True, True, False)
    assert len({str(row.look) for row in playground.compared()}) == 5
    playground.set(data="xor")
    assert (len(playground.runs), len(playground.compared())) == (5, 1)
    assert "&lt;b&gt;mine" in playground._kept.value
    press(playground, "Unpin all", "Pin")
    assert playground.runs.data.tolist() == ["xor"]


def test_a_long_table_uses_every_line_style_and_loses_no_run():
    table = _runs.KeptRuns()
    table.keep([_runs.Row([], 1, {}, {"seed": seed}) for seed in range(40)])
    assert [row.settings["seed"] for row in table.rows] == list(range(40))
    assert len({str(row.look) for row in table.rows[:32]}) == 32


def test_a_finished_model_is_kept_and_an_abandoned_run_is_not(tiny):
    playground = widgets.Playground(data=tiny, seed=5)
    playground.set(seed=0)
    run(playground)
    model = playground.model
    press(playground, "Step", "Run")
    assert playground.model is model
    assert "Finished: epoch 100." in playground.status
    press(playground, "Reset", "Step", "Pin")
    assert playground.runs[["seed", "epochs", "state"]].values.tolist() == [[0, 100, "finished"]]


def test_one_press_trains_every_variant_and_one_that_diverges_stops_no_other(tiny, monkeypatch):
    monkeypatch.setattr("drbm_edu.widgets.lessons.playground.N_EPOCHS", 30)
    playground = widgets.Playground(data=tiny, bins=16, learning_rate=10)
    run(playground, "All variants")
    assert "Finished: epoch 30." in playground.status
    assert "went on without binomial" in playground.error
    assert "lower learning rate" in playground.error
    runs = playground.runs.set_index("unit")
    assert runs.index.tolist() == ["bernoulli", "bipolar", "binomial", "rectified_linear"]
    assert runs.state["binomial"] == "failed"
    assert runs.loc["bernoulli", ["epochs", "state"]].tolist() == [30, "finished"]
    alone = widgets.Playground(data=tiny, learning_rate=10)
    alone.finish()
    assert np.array_equal(alone.model.W_, playground.models["bernoulli"].W_)
    playground.set(learning_rate="auto")
    run(playground, "All variants")
    assert not playground.error
    assert playground.runs.state.tolist()[4:] == ["finished"] * 4


@pytest.mark.parametrize("button", ["Run", "Step"])
def test_after_the_end_run_and_step_say_what_to_do(button, tiny):
    playground = widgets.Playground(data=tiny, batch_size=100)
    playground.finish()
    assert "Reset" not in playground.status
    press(playground, button)
    assert "Press Reset" in playground.status
    press(playground, "Reset")
    assert "Reset" not in playground.status


def test_with_no_background_run_says_so_and_step_trains(tiny):
    playground = widgets.Playground(data=tiny)
    for button in ("Run", "All variants"):
        press(playground, button)
        assert "Step works anywhere" in playground.error
    press(playground, "Step")
    assert (playground.error, len(playground.model.history_)) == ("", 1)


@pytest.mark.parametrize(
    "event", [lambda _: STOP_BUTTON.on_press(2, None), lambda explorer: explorer.get_state()]
)
def test_the_stop_button_or_a_reload_pauses_and_the_run_goes_on_unharmed(event, tiny):
    paused, straight = (widgets.Playground(data=tiny) for _ in range(2))

    async def session():
        for _ in range(2):
            before = paused.progress.epoch
            paused.run()
            await asyncio.sleep(0)
            event(paused)
            await paused._task
            assert paused.status.startswith("Paused") and paused.progress.epoch > before

    asyncio.run(session())
    paused.finish()
    straight.finish()
    assert np.array_equal(paused.model.W_, straight.model.W_)


def test_every_setting_of_paper_a_is_on_a_control(tiny):
    playground = widgets.Playground(data=tiny, unit="binomial", batch_size=1, stop_early=True)
    grid = {"n_hidden": [50, 100, 500, 1000], "learning_rate": [0.0001, 0.001, 0.01, 0.05]}
    for name, values in grid.items():
        for value in values:
            playground.set(**{name: value})
            assert getattr(playground.model, name) == value
    for bins in (2, 4, 8):
        playground.set(bins=bins)
        assert playground.model.unit == units.Binomial(bins)


def test_the_playground_stops_by_the_papers_rule_and_only_then_tests(tiny):
    playground = widgets.Playground(data=tiny, learning_rate=1, stop_early=True)
    assert "Test" not in playground.status
    playground.finish()
    model = DRBM(20, learning_rate=1, max_epochs=2000, patience=10, random_state=0)
    model.fit(tiny.X_train, tiny.y_train, tiny.X_val, tiny.y_val)
    errors = [line["val_error"] for line in model.history_]
    wrong = np.mean(model.predict(tiny.X_test) != tiny.y_test)
    assert f"Finished: epoch {len(errors)}." in playground.status
    assert f"Validation error {min(errors):.1%}. Stalls (dotted): 5 of 5." in playground.status
    assert f"Test error {wrong:.2%}." in playground.status
    best, waited, stalls = 1, 0, []
    for epoch, error in enumerate(errors, 1):
        best, waited = (error, 0) if error < best else (best, waited + 1)
        if waited and waited % 10 == 0:
            stalls.append(epoch)
    assert [line[0, 0] for line in playground.axes[2].collections[0].get_segments()] == stalls


def test_a_divergence_outlasts_every_button_until_the_rate_is_lowered():
    playground = widgets.Playground(unit="binomial", bins=16, learning_rate=100)
    for label in ("Pin", "Step", "Run", "Pause", "Unpin all"):
        press(playground, label)
        assert "lower learning rate" in playground.error
        assert "Failed" in playground.status
    playground.set(learning_rate="auto")
    press(playground, "Step", "Step")
    assert not playground.error


def test_a_new_explorer_pauses_the_one_that_runs_and_its_status_says_so():
    async def session():
        first = widgets.Playground()
        press(first, "Run", "Pause", "Run", "Run")
        await asyncio.sleep(0)
        assert len(asyncio.all_tasks()) == 2
        first.set(n_hidden=5)
        assert (first.running, first.model.history_) == (True, [])
        widgets.Playground()
        await first._task
        assert (first.model.history_, "Paused: epoch 0." in first.status) == ([], True)

    asyncio.run(session())


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A local server in place of USPS's. It has no files until the test calls the result."""
    (served := tmp_path / "served").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    files, checksums = {}, {}
    for name, n_rows in {"zip.train.gz": 7291, "zip.test.gz": 2007}.items():
        rows = "".join(f"{row % 2}{' 1' * 256}\n" for row in range(n_rows))
        files[name] = gzip.compress(rows.encode(), compresslevel=0)
        checksums[name] = hashlib.sha256(files[name]).hexdigest()
    monkeypatch.setitem(download.SOURCES["usps"], "sha256", checksums)
    monkeypatch.setitem(
        download.SOURCES["usps"], "mirrors", [f"http://127.0.0.1:{server.server_port}/{{}}"]
    )
    monkeypatch.setenv("DRBM_EDU_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(loading, "LOADED", {})
    yield lambda: [(served / name).write_bytes(content) for name, content in files.items()]
    server.shutdown()
    server.server_close()


def test_a_download_that_fails_is_stopped_and_then_works(mirror):
    playground, said = widgets.Playground(), []
    playground.set(data="usps")

    def assert_nothing_is_on_show(reason):
        assert reason in playground.error
        assert playground._picture.layout.display == "none"
        assert (playground.model, playground.running, len(playground.runs)) == (None, False, 0)

    for label in playground.buttons:
        press(playground, label)
        assert_nothing_is_on_show("Could not download")
    mirror()

    def watch(change):
        said.append(change.new)
        assert "Downloading" not in change.new or playground._picture.layout.display == "none"
        if len(said) == 5:
            raise KeyboardInterrupt  # as the stop button does, to someone tired of waiting

    playground._status.observe(watch, "value")
    with pytest.raises(KeyboardInterrupt):
        playground.set(unit="bipolar")
    assert_nothing_is_on_show("stop button")
    press(playground, "Reset")
    assert any("zip.train.gz: 2.0 of 3.7 MB" in status for status in said)
    assert (playground.error, playground.model.n_features_in_) == ("", 256)


@pytest.mark.slow
@pytest.mark.parametrize("name", datasets.BENCHMARKS)
def test_training_on_the_benchmarks(name, benchmark_data, monkeypatch):
    data = benchmark_data(name)
    few = replace(data, X_train=data.X_train[:400], y_train=data.y_train[:400])
    monkeypatch.setitem(loading.LOADED, name, few)
    playground = widgets.Playground(data=name)
    assert (playground.error, len(playground.model.history_)) == ("", 8)


class Ternary(units.Unit):
    def log_partition(self, alpha):
        return np.logaddexp(0, np.logaddexp(alpha, -alpha))

    def mean(self, alpha):
        return np.exp(alpha - self.log_partition(alpha)) - np.exp(
            -alpha - self.log_partition(alpha)
        )


def test_units_and_data_of_your_own(tiny):
    playground = widgets.Playground(unit=(mine := Ternary()), data=tiny)
    assert (playground.error, playground.model.unit) == ("", mine)
    press(playground, "Pin")
    playground.set(unit=Ternary(), data=replace(tiny, X_train=-tiny.X_train))
    press(playground, "Step", "Pin")
    assert playground.runs.unit.tolist() == ["Ternary", "Ternary (2)"]
    assert playground.runs.data.nunique() == 2
    scaled = replace(tiny, X_train=(tiny.X_train > 0) * 1.0, X_val=(tiny.X_val > 0) * 1.0)
    assert not widgets.FilterExplorer(data=scaled, n_hidden=4).error
    assert not widgets.StatesExplorer(unit=mine).error


def test_the_states_explorer_draws_each_units_distribution():
    explorer = widgets.StatesExplorer(alpha=-1)
    uniform = symbolic.derive_unit(sp.Interval(-1, 1), name="uniform")
    for unit in [*units.NAMES, units.Binomial(40), uniform]:
        explorer.set(unit=unit)
        assert not explorer.error
        panel = explorer.axes[0]
        shapes = [path.vertices for path in panel.collections[0].get_paths()]
        if panel.get_ylabel() == "density":
            states, heights = shapes[0].T  # an outline, whose foot adds nothing to its area
            add_up = partial(np.trapezoid, x=states * np.sign(np.trapezoid(heights, states)))
        else:
            (states, heights), add_up = np.transpose([bar[1:3].mean(axis=0) for bar in shapes]), sum
        expected = [1, units.get(unit).mean(-1.0)]
        assert [add_up(heights), add_up(heights * states)] == pytest.approx(expected, abs=5e-3)
    explorer.set(unit="rectified_linear", alpha=2)
    assert "α is held at" in explorer.status


def test_typed_states():
    explorer = widgets.StatesExplorer(np.tanh, states="0, 1, 1, 2", alpha=0)
    (bars,) = explorer.axes[0].collections
    assert [bar.vertices[:, 1].max() for bar in bars.get_paths()] == [0.25, 0.5, 0.25]
    for states, weights, formula in [
        ("{−5, 0, 900}", "1 2 3", r"e^{-5\alpha} + 2 + 3e^{900\alpha}"),
        (
            "-1/3, 0.00001",
            "1 / 6, 1e-9",
            r"\frac{1}{6}e^{-\frac{1}{3}\alpha} + 0.000000001e^{0.00001",
        ),
    ]:
        explorer.set(states=states, weights=weights)
        assert formula in explorer._formula.value.replace(r"\)<wbr>\(\Large {}", "")
    for typed in ("", "1", "<b>$x$", "nan 1", "1e9 0", "1/0 1", "1/2/3 1", "1 " * 99):
        explorer.set(states=typed, weights="")
        assert explorer.error
        assert "<b>" not in explorer._alarm.value
        assert explorer._formula.value == ""


@pytest.mark.parametrize(
    ("states", "mean"),
    [("0 1", "0.731"), ("999 1000", "999.731"), ("-1000 -999", "-999.269"), ("0 0.01", "0.005025")],
)
def test_the_mean_state_has_the_digits_that_move(states, mean):
    assert f"Mean state {mean}:" in widgets.StatesExplorer(states=states).status


@pytest.mark.parametrize(
    "states", ["999, 1000", "0, 0.00001", "-1000 -999", "999.9995 1000", "1e-12 2e-12", "-1 0 1"]
)
def test_the_states_ticks_are_true_and_do_not_overlap(states):
    ax = widgets.StatesExplorer(states=states).axes[0]
    ax.figure.set_layout_engine("constrained")
    ax.figure.canvas.draw()
    labels = ax.get_xticklabels()
    numbers = [float(label.get_text().replace("−", "-")) for label in labels]
    assert len(labels) >= 2
    assert numbers == pytest.approx(ax.get_xticks(), rel=1e-11, abs=0)
    for left, right in pairwise(label.get_window_extent() for label in labels):
        assert left.x1 + 2 < right.x0


def test_gibbs_chains_draw_pictures_of_any_shape(rng):
    pictures = (rng.random((5, 3, 7)) < 0.5) * 1.0
    rows = pictures.reshape(5, -1)
    rbm = RBM(4, max_epochs=2, random_state=0).fit(rows)
    for given in [(pictures,), (rows, (3, 7))]:
        gibbs = widgets.GibbsExplorer(rbm, *given, start="pictures")
        assert f"{rbm.free_energy(rows).mean():.0f} for real pictures" in gibbs.status
        tiles = gibbs.axes[0].images[0].get_array().filled(np.nan)
        ink = tiles[np.isfinite(tiles).any(axis=1)][:, np.isfinite(tiles).any(axis=0)]
        zoom = len(ink) // 9
        assert np.array_equal(ink[::zoom, ::zoom][:3, :7], pictures[0])
    assert not widgets.GibbsExplorer(rbm, rows).error
    for bad, advice in [
        ((), "Pass some of its pictures"),
        ((rows[:, :9],), "21 inputs"),
        ((rows, (4, 4)), "of 21 pixels"),
        ((255 * rows,), "from 0 to 1"),
    ]:
        with pytest.raises(ValueError, match=advice):
            widgets.GibbsExplorer(rbm, *bad)


def test_gibbs_chains_of_spins_stay_spins():
    spins = np.array([[1, -1, 1, -1, 1, -1]])
    rbm = RBM.from_parameters(np.zeros((6, 1)), 20 * spins[0], [0], visible="bipolar")
    status = widgets.GibbsExplorer(rbm, spins, (2, 3), start="blank").status
    assert "Free energy -121, against -121" in status  # −6 × 20 − log 2


def test_hybrid_filters_have_no_noise_where_no_digit_has_ink(digits, monkeypatch):
    few = replace(digits, X_train=digits.X_train[:100], y_train=digits.y_train[:100])
    monkeypatch.setitem(loading.LOADED, "mnist-5k", few)
    first = widgets.HybridExplorer().axes[0].images[0].get_array()[1:29, 1:29]
    assert first[0].std() < first[14].std() / 5


def test_close_states_are_told_apart_in_the_formula():
    assert "999.9995" in widgets.StatesExplorer(states="999.9995 1000")._formula.value


def test_a_subclass_that_lists_its_states_has_them_drawn():
    class Listed(Ternary):
        def finite_states(self):
            return np.array([-1.0, 0.0, 1.0]), np.ones(3)

    explorer = widgets.StatesExplorer(Listed(), alpha=np.log(2))
    (bars,) = explorer.axes[0].collections
    heights = [bar.vertices[:, 1].max() for bar in bars.get_paths()]
    assert heights == pytest.approx([1 / 7, 2 / 7, 4 / 7])
    explorer.set(unit=units.Binomial(10**9))
    assert not explorer.error


def test_a_layer_is_blank_until_it_has_been_trained(digits, monkeypatch):
    few = replace(digits, X_train=digits.X_train[:200], y_train=digits.y_train[:200])
    monkeypatch.setitem(loading.LOADED, "mnist-5k", few)
    stack = widgets.StackExplorer()
    press(stack, "Reset")
    for epochs, top_and_bottom in [(0, [False, False]), (15, [False, True]), (1, [True, True])]:
        for _ in range(epochs):
            stack._advance()
        stack._show()
        tiles = stack.axes[0].images[0].get_array().filled(0)
        assert [bool(half.any()) for half in np.array_split(tiles, 2)] == top_and_bottom


def test_the_race_takes_the_papers_architectures(digits, monkeypatch):
    few = replace(digits, X_train=digits.X_train[:200], y_train=digits.y_train[:200])
    monkeypatch.setitem(loading.LOADED, "mnist-5k", few)
    race = widgets.InferenceRace(layers="500-1000-2000", shrink=20, output="sigmoid")
    press(race, "Pin")
    assert [len(bias) for bias in race.models["gaussian"].biases_] == [25, 50, 100, 10]
    assert race.runs.inference.tolist() == ["conventional", "gaussian"]


@pytest.fixture(scope="module")
def reader(digits):
    return DRBM(max_epochs=10, dropout=0.3, random_state=0).fit(digits.X_train, digits.y_train)


@pytest.mark.parametrize(("size", "corner"), [(180, 10), (50, 140)])
def test_the_pad_reads_a_digit_of_any_size_anywhere(size, corner, reader):
    pad, turn = widgets.DrawingPad(reader), np.linspace(0, 2 * np.pi, 30)
    for digit, points in {
        0: np.column_stack([0.4 + 0.35 * np.sin(turn), 0.5 + 0.5 * np.cos(turn)]),
        1: np.array([[0.55, 0], [0.45, 1]]),
        7: np.array([[0, 0.05], [0.75, 0], [0.6, 0.4], [0.35, 1]]),
    }.items():
        pad._canvas.strokes = [(corner + size * points).tolist()]
        assert f"reads {digit}" in pad.status
    press(pad, "Clear")
    assert "empty" in pad.status
    pad._canvas.strokes = [[[5, 5], [5, 5]]]
    assert "empty" in pad.status


def test_saving_swaps_an_explorer_for_its_picture_and_one_line():
    data, metadata = widgets.FactorExplorer()._repr_mimebundle_()
    output = {"output_type": "display_data", "data": data | {"image/png": "AA=="}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    notebook.cells[0].outputs.append(nbformat.from_dict(output | {"metadata": metadata}))
    for _ in range(2):
        reopening.keep_pictures(model={"type": "notebook", "content": notebook}, path="")
    nbformat.validate(notebook)
    kinds = [set(output["data"]) for output in notebook.cells[0].outputs]
    assert kinds == [{"image/png", "text/plain"}, {"text/markdown"}]
    reopening.keep_pictures(model={"type": "file", "content": "text"}, path="")


def test_the_table_of_runs_writes_ticks_as_words_and_percentages_alike():
    rows = [
        _runs.Row([], 3, {"error (%)": error}, {"pretrain": tick}, "blue", "finished")
        for error, tick in [(5.0, True), (4.5, False)]
    ]
    (table := _runs.KeptRuns()).show(rows, {})
    cells = re.findall(r">([^<]+)</td>", table.value)
    assert cells == ["now", "yes", "3, finished", "5.0", "now", "no", "3, finished", "4.5"]
