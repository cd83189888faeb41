"""The rules that every explorer keeps. test_explorers.py has what single explorers show."""

import asyncio
import gc
import inspect
import io
import itertools
import weakref
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from urllib.request import urlopen

import ipywidgets as w
import numpy as np
import pytest
from PIL import Image
from test_beyond import explorer_arguments

from drbm_edu import DBM, DBN, DRBM, RBM, datasets, widgets
from drbm_edu.models import Progress
from drbm_edu.widgets.engine import base as _base
from drbm_edu.widgets.engine import live as _live
from drbm_edu.widgets.engine import loading
from drbm_edu.widgets.engine.frames import Blitter
from drbm_edu.widgets.lessons import magnets, table_scores

CLASSES = {name for name in widgets.__all__ if name[0].isupper()}
EXPLORERS = sorted(
    name
    for name in CLASSES - {"Explorer", "LiveExplorer"}
    if issubclass(getattr(widgets, name), widgets.Explorer)
)
# A bench keeps its ended runs, and its rows mean downloads. test_benches.py works their controls.
REPEATABLE = [name for name in EXPLORERS if not name.endswith("Bench")]
# For an explorer that needs arguments: a function from a few digits to a list of them.
ARGUMENTS = {"MagnetExplorer": lambda digits: [200, 8]}
IS_IPYWIDGETS_8 = not w.__version__.startswith("7.")
TEXTS = {
    "states": ["-1 1", "0, 1/3", "0, 1", "0 0.00001", "oops"],
    "weights": ["1 2", "", "1/6 1", "1 2 3"],
    "sequence": ["GT-A", "ACGT", "TTTT", "oops"],
}


@pytest.fixture(scope="module")
def few_rows(digits):
    """The first rows of each offline data set, by name."""
    others = set(datasets.NAMES) - {*datasets.BENCHMARKS, "mnist-5k"}
    whole = {"mnist-5k": digits} | {name: datasets.load(name) for name in others}
    parts = "X_train", "y_train", "X_val", "y_val"
    return {
        name: replace(data, **{part: getattr(data, part)[:100] for part in parts})
        for name, data in whole.items()
    }


@pytest.fixture(autouse=True)
def quick_and_repeatable(monkeypatch, few_rows):
    """Little data, and a clock that ticks when it is read, whatever the machine's speed."""
    ticks = itertools.count(step=0.03)
    monkeypatch.setattr(_live, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    monkeypatch.setattr(_live, "someone_is_waiting", lambda: True)
    monkeypatch.setattr(_live, "STEP_SECONDS", 0.2)
    monkeypatch.setattr(_base, "REST_SECONDS", 1000)
    monkeypatch.setattr(table_scores, "DRBM", partial(DRBM, max_epochs=5))
    monkeypatch.setattr(table_scores, "DBN", partial(DBN, max_epochs=1, pretrain_epochs=1))
    monkeypatch.setattr(magnets, "N_TEMPERATURES", 2 * magnets.TEMPERATURES_A_PIECE)
    monkeypatch.setattr(loading, "LOADED", few_rows)


@pytest.fixture(scope="module")
def models(few_rows, tmp_path_factory):
    few_digits = few_rows["mnist-5k"]
    X, y = few_digits.X_train, few_digits.y_train
    small = {"hidden_layers": (20, 10), "pretrain_epochs": 3, "random_state": 0}
    table = tmp_path_factory.mktemp("table") / "small.csv"
    table.write_text("size,kind\n" + "".join(f"{i % 7},{'ab'[i > 9]}\n" for i in range(20)))
    dbn = DBN(**small, max_epochs=30, batch_size=20).fit(X, y)
    return {
        **explorer_arguments(),
        **{name: make(few_digits) for name, make in ARGUMENTS.items()},
        "CoverPad": [DRBM(20, generative_weight=1, max_epochs=3, random_state=0).fit(X, y)],
        "DrawingPad": [DRBM(max_epochs=3, random_state=0).fit(X, y)],
        "GibbsExplorer": [RBM(20, max_epochs=3, random_state=0).fit(X)],
        "HiddenPixelsExplorer": [dbn],
        "MeanFieldExplorer": [DBM(**small, max_epochs=1).fit(X), dbn],
        "TableExplorer": [table],
    }


def make(name, models):
    return getattr(widgets, name)(*models.get(name, []))


def choices(control):
    if hasattr(control, "min"):
        steps = round((control.max - control.min) / control.step)
        return [control.min + control.step * k for k in range(steps + 1)]
    if isinstance(control, w.SelectionSlider | w.Dropdown):
        # The benchmarks would be downloaded. They have tests of their own.
        values = [one[1] if isinstance(one, tuple) else one for one in control.options]
        return [value for value in values if value not in datasets.BENCHMARKS]
    if isinstance(control, w.Text):
        return TEXTS.get(control.description, [])
    return [False, True] if isinstance(control, w.Checkbox) else []


def has_picture(explorer):
    return explorer._picture.layout.display != "none"


def sent(explorer):
    """The picture's file, out of its data URL."""
    return urlopen(str(explorer._picture.value, "ascii")).read()


def content(explorer):
    """What the picture says, apart from where its panels lie."""
    said = []
    for ax in explorer.axes:
        said += [ax.get_title(), ax.axison, np.round([*ax.get_xlim(), *ax.get_ylim()], 9).tolist()]
        said += [(line.get_xydata().tobytes(), str(line.get_color())) for line in ax.lines]
        said += [im.to_rgba(im.get_array(), bytes=True).tobytes() for im in ax.images]
        said += [(text.get_text(), str(text.get_position())) for text in ax.texts]
        said += [path.vertices.tobytes() for many in ax.collections for path in many.get_paths()]
        said += [np.asarray(many.get_offsets()).tobytes() for many in ax.collections]
    return said


def assert_blitted_as_drawn_in_full(explorer):
    canvas = explorer._picture.blitter.figure.canvas
    blitted = np.array(canvas.buffer_rgba(), int)
    shown = np.array(Image.open(io.BytesIO(sent(explorer))), int)
    assert np.abs(shown - blitted[..., :3]).mean() < 3
    canvas.draw()
    # Where two parts of the scenery touch, a few pixels depend on which was drawn first.
    assert (np.abs(blitted - canvas.buffer_rgba()).max(axis=2) > 16).sum() < 10


def assert_truthful(explorer, twin):
    """`twin` has had none of the same events. It goes straight to the settings and the epoch."""
    status, is_live = explorer.status, isinstance(explorer, widgets.LiveExplorer)
    assert bool(explorer.error) == bool(explorer._alarm.value)
    assert has_picture(explorer) or (explorer.error and not status)
    if is_live:
        assert ("Running" in status) == explorer.running
        assert not explorer.running or not (explorer.error or explorer._task.done())
        assert explorer.error or not explorer._failure
    if not has_picture(explorer):
        return
    if is_live:
        twin._kept.rows[:] = list(explorer._kept.rows)
    twin.set(**{name: c.value for name, c in explorer.controls.items() if choices(c)})
    if is_live:
        is_finished = explorer._outcome == "finished"
        while not twin._outcome and (twin.progress != explorer.progress or is_finished):
            twin._advance(seconds=0)
        if explorer._failure:
            assert "Failed" in status
            return
        twin._show()
    assert not twin.error
    assert content(explorer) == content(twin)
    assert twin.status.removesuffix(" Press Run.") in status.replace("Running", "Paused")


def fail(*_):
    raise OSError("The disk is on fire.")


async def next_frame(explorer):
    before = explorer._picture.frame_number
    while getattr(explorer, "running", False) and explorer._picture.frame_number == before:
        await asyncio.sleep(0)


@pytest.mark.parametrize("name", REPEATABLE)
def test_status_picture_and_controls_agree_after_any_events(name, models, monkeypatch, no_pixels):
    rng = np.random.default_rng(list(name.encode()))
    explorer, twin = make(name, models), make(name, models)
    is_live = isinstance(explorer, widgets.LiveExplorer)
    movable = [control for control in explorer.controls.values() if len(choices(control)) > 1]

    def pick(options):
        return options[rng.integers(len(options))]

    def move():
        control = pick([control for control in movable if not control.disabled])
        control.value = pick([value for value in choices(control) if value != control.value])

    def press():
        explorer.buttons[pick(list(explorer.buttons))].click()

    def move_and_fail():
        with monkeypatch.context() as patch:
            patch.setattr(explorer, pick(["start" if is_live else "changed", "draw"]), fail)
            move()
        assert explorer.error
        assert not has_picture(explorer)

    def fail_in_training():
        explorer._steps = map(fail, [0])
        explorer.buttons["Step"].click()

    def run():
        explorer.buttons["Run"].click()

    def run_another():
        twin.buttons["Run"].click()
        twin.buttons["Pause"].click()

    events = [move] * 3 + [move_and_fail]
    if is_live:
        events += [run, run, run_another, fail_in_training] + [press] * 5

    async def session():
        for index in rng.permutation(len(events)):
            events[index]()
            assert_truthful(explorer, twin)
            if is_live and explorer.running:
                await next_frame(explorer)
                assert_truthful(explorer, twin)

    asyncio.run(session())
    explorer.close()


@pytest.mark.parametrize("name", sorted(set(REPEATABLE) - {"TableExplorer"}))
def test_every_control_does_something(name, models, no_pixels):
    explorer = make(name, models)
    # These controls wait on another.
    needs = {"bins": {"unit": "binomial"}, "shrink": {"layers": "800-800"}, "kind": {"others": 50}}
    start = {key: control.value for key, control in explorer.controls.items() if choices(control)}

    def outcome(**settings):
        explorer.set(**start | settings)
        if isinstance(explorer, widgets.LiveExplorer):
            while explorer.state == "Paused" and (
                explorer.progress.epoch < 2 or explorer.progress.phase.startswith("pre-")
            ):
                explorer._advance()
            explorer._show()
        assert not explorer.error, settings
        return content(explorer), explorer.status

    usual = outcome()
    for key, value in start.items():
        others = [other for other in choices(explorer.controls[key]) if other != value]
        given = needs.get(key, {})
        before = outcome(**given) if given else usual
        changes = (outcome(**given, **{key: other}) != before for other in others[:3])
        assert not others or any(changes), f"{key} does nothing"


@pytest.mark.parametrize("name", EXPLORERS)
def test_a_blitted_frame_is_the_whole_figure(name, models, monkeypatch):
    monkeypatch.setattr(Blitter, "_paste", lambda *_: False)  # the next test is for images
    explorer = make(name, models)
    sliders = w.IntSlider | w.FloatSlider | w.SelectionSlider
    for control in [one for one in explorer.controls.values() if isinstance(one, sliders)][:2]:
        control.value = next(value for value in choices(control) if value != control.value)
    assert not explorer.error
    assert_blitted_as_drawn_in_full(explorer)


@pytest.mark.parametrize(
    ("style", "limits"),
    [
        ({}, {}),
        ({"origin": "lower", "extent": (2, 5, 1, 2), "aspect": "auto"}, {"xlim": (0, 9)}),
        ({"interpolation": "bilinear", "cmap": "Greys", "vmin": -9}, {}),
        ({"alpha": 0.5}, {}),
        ({}, {"xlim": (0, 1)}),
        ({}, {"xlim": (3, -1), "ylim": (-1, 2)}),
    ],
)
def test_a_quick_image_is_matplotlibs_to_within_a_pixel(style, limits):
    @widgets.explorer("Six cells.")
    def Cells(ax):
        ax.imshow([[0, 5, 1], [4, 2, 3]], **style)
        ax.set(**limits)

    canvas = Cells()._picture.blitter.figure.canvas
    quick = np.array(canvas.buffer_rgba(), int)
    canvas.draw()
    assert (np.abs(quick - canvas.buffer_rgba()).max(axis=2) > 16).mean() < 0.01


@pytest.mark.parametrize("name", EXPLORERS)
def test_the_signature_shows_the_settings(name):
    parameters = inspect.signature(getattr(widgets, name)).parameters.values()
    assert parameters
    assert not any(one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL) for one in parameters)


def test_bad_settings_are_refused_and_change_nothing(no_pixels):
    explorer = widgets.FactorExplorer(n=4)
    for bad, advice in [({"n": 9}, "from 2 to 5"), ({"n": 2.5}, "whole"), ({"m": 1}, "No control")]:
        with pytest.raises(ValueError, match=advice):
            explorer.set(K=3, **bad)
    assert [explorer.controls[name].value for name in "nK"] == [4, 2]
    with pytest.raises(ValueError, match="Choose from"):
        widgets.Playground(n_hidden=7)


def test_at_rest_the_picture_has_twice_the_pixels_and_is_the_one_that_is_saved():
    explorer = widgets.FactorExplorer()
    width = Image.open(io.BytesIO(sent(explorer))).width
    data, metadata = explorer._repr_mimebundle_()
    assert Image.open(io.BytesIO(data["image/png"])).width == 2 * width
    assert (metadata["image/png"]["width"], sent(explorer)) == (width, data["image/png"])


@pytest.mark.parametrize(("name", "trait"), [("seed", "value"), ("n_hidden", "index")])
def test_a_slider_that_is_moved_in_the_browser_is_not_echoed(name, trait, monkeypatch, no_pixels):
    explorer, messages = widgets.Playground(), []
    monkeypatch.setattr(
        explorer.controls[name], "_send", lambda message, **_: messages.append(message)
    )
    before = explorer.model
    explorer.controls[name].set_state({trait: 2})
    assert explorer.model is not before and not messages
    explorer.set(seed=5, n_hidden=50)
    if IS_IPYWIDGETS_8:  # version 7 sends nothing where there is no kernel
        assert [message["method"] for message in messages] == ["update"]


def test_a_closed_explorer_is_freed_with_all_its_widgets(no_pixels):
    alive = w.widgets.widget._instances if IS_IPYWIDGETS_8 else w.Widget.widgets
    before = set(alive)
    explorer = widgets.Playground()
    remains = [
        weakref.ref(one) for one in (explorer, explorer.model, explorer._picture.blitter.figure)
    ]
    explorer.close()
    del explorer
    gc.collect()
    assert [remain() for remain in remains] == [None] * 3
    assert set(alive) == before


def test_only_recent_explorers_keep_a_figure_but_an_old_one_still_works():
    Dot = widgets.explorer("A dot.", x=(0, 9))(lambda ax, x: ax.plot(x, x, "o"))
    old = Dot(x=3)
    figure, newer = weakref.ref(old._picture.blitter.figure), [Dot(x=3) for _ in range(6)]
    gc.collect()
    assert figure() is None
    assert old._repr_mimebundle_()[0]["image/png"] == newer[-1]._repr_mimebundle_()[0]["image/png"]
    old.set(x=5)
    assert old.axes[0].lines[0].get_xydata().tolist() == [[5, 5]]
    assert_blitted_as_drawn_in_full(old)


def test_a_subclass_written_with_plain_matplotlib_works():
    class Counter(widgets.LiveExplorer):
        offered = (widgets.Setting("n", "steps", 3, (1, 5)),)

        def __init__(self, **settings):
            super().__init__(settings=settings, head_start=1)

        def start(self):
            for k in range(self.chosen["n"]):
                yield Progress("training", k + 1, 5)

        def draw(self, ax):
            ax.bar([0], [1e-6 * self.progress.epoch])
            ax.plot([1e-6, 2e-6], label="a line")
            ax.legend()
            return self.where()

    counter = Counter(n=2)
    for expected in ("Paused: epoch 2.", "Finished: epoch 2."):
        counter.buttons["Step"].click()
        assert expected in counter.status
        assert_blitted_as_drawn_in_full(counter)
    assert len(counter.axes[0].marks()) == 2
