"""Explorers that users write, and users' gradients in ours."""

import ast
import inspect
import linecache
import re
from dataclasses import replace
from importlib import import_module

import ipywidgets
import matplotlib
import numpy as np
import pytest
from helpers import ROOT
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neighbors import NearestCentroid
from traitlets import TraitError

from drbm_edu import DRBM, datasets, exercises, formulas, widgets
from drbm_edu.widgets.engine import loading

WIDGETS = ROOT / "drbm_edu" / "widgets"


def line(explorer):
    return explorer.axes[0].lines[0].get_ydata()


def test_the_example_in_the_docs():
    page = (ROOT / "docs" / "explorers.md").read_text("utf-8")
    example = re.search(r"## Write an explorer.*?```python\n(.*?)```", page, re.S)[1]
    exec(example, names := {})
    explorer = names["Temperature"](T=0.5)
    assert "0.50" in explorer.status
    assert line(explorer)[-1] == pytest.approx(1 / (1 + np.exp(-10)))
    data, metadata = explorer._repr_mimebundle_()
    assert data["image/png"].startswith(b"\x89PNG")
    assert data["text/plain"] == metadata["image/png"]["alt"] == "The sigmoid at a temperature T."


def test_each_kind_of_range_makes_its_control(no_pixels):
    ranges = {"n": (1, 5), "x": (0, 1), "y": ("why", 0, 4, 0.5), "k": [1, 10], "on": True}
    ranges |= {"kind": ("sort", ["a", "b"]), "word": "hi", "rate": (0.001, 0.05)}
    seen = []

    @widgets.explorer("Nothing.", (2, 1), **ranges)
    def Everything(left, right, n, k, on, word, rate, x=0.5, y=1, kind="b", fixed=7):
        seen.append((n, k, on, word, rate, x, y, kind, fixed))

    one, other = Everything(), Everything(n=3, on=False)
    one.controls["k"].index = 1
    assert seen == [
        (1, 1, True, "hi", 0.001, 0.5, 1, "b", 7),
        (3, 1, False, "hi", 0.001, 0.5, 1, "b", 7),
        (1, 10, True, "hi", 0.001, 0.5, 1, "b", 7),
    ]
    assert (one.error, other.controls["k"].value) == ("", 1)
    steps = [one.controls[name].step for name in ("n", "x", "y", "rate")]
    assert steps == pytest.approx([1, 0.01, 0.5, 0.001])
    assert [one.controls[name].description for name in ("y", "kind")] == ["why", "sort"]
    assert list(inspect.signature(Everything).parameters) == list(ranges)


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: widgets.explorer(lambda ax: None), "Describe the picture"),
        (lambda: widgets.explorer("", m=(0, 1))(lambda ax, n=0: 0), "no argument named m"),
        (lambda: widgets.explorer("", n=(0, 1))(lambda n: 0), "for each panel"),
        (lambda: widgets.explorer("", (1, 1))(lambda ax: 0), "for each panel"),
        (lambda: widgets.explorer("", n=(0, 1))(lambda ax, n=5: 0)(), "from 0 to 1"),
        *(
            (lambda bad=bad: widgets.explorer("", n=bad)(lambda ax, n: 0)(), "For .*, give")
            for bad in [3, (), [], (5, 1), (0, 1, 0), ("a", "b"), (0, np.inf), range(3)]
        ),
    ],
)
def test_a_bad_description_is_refused(make, advice):
    with pytest.raises(ValueError, match=advice):
        make()


def test_a_drawing_that_fails_says_so_and_leaves_nothing_behind():
    @widgets.explorer("A line.", case=["plain", "fails", "colorbar", "fancy"])
    def Line(ax, case):
        ax.plot([1, 20])
        if case == "fails":
            raise KeyError("<b>")
        if case == "colorbar":
            ax.figure.colorbar(ax.imshow([[1]]))
        if case == "fancy":
            ax.set(yscale="log", xlabel="fancy")
            ax.invert_xaxis()

    explorer = Line()
    first = bytes(explorer._picture.value)
    for case, error in [("fails", "KeyError"), ("colorbar", "cannot add axes"), ("fancy", "")] * 2:
        explorer.set(case=case)
        assert error in explorer.error and bool(error) == bool(explorer.error)
        assert (explorer._picture.layout.display == "none") == bool(error)
        assert "<b>" not in explorer._alarm.value
        explorer.set(case="plain")
        assert bytes(explorer._picture.value) == first
    with pytest.raises(TypeError, match="but not 'kase'"):
        Line(kase="plain")


def test_a_subclass_may_replace_the_engines_own_steps(no_pixels):
    class Temperature(widgets.Explorer):
        _alt = "The sigmoid."

        def __init__(self, *, T=1.0):
            controls = {"T": ipywidgets.FloatSlider(min=0.1, max=5, description="T")}
            super().__init__(controls, {"T": T}, panels=(1,))

        def _changed(self):
            self.slope = 0.25 / self._value("T")

        def _draw(self, ax):
            ax.plot([0, 1], [0.5, 0.5 + self.slope], color="black")
            return f"The slope at 0 is {self.slope:.2f}."

    class Trainer(widgets.LiveExplorer):
        def __init__(self):
            controls = {"n": ipywidgets.IntSlider(3, 1, 5)}
            super().__init__(controls, {}, (1,), head_start=2, compare=True)

        def _start(self):
            data, self.model = datasets.load("moons"), DRBM(self._value("n"), random_state=0)
            return self.model.fit_steps(data.X_train, data.y_train, data.X_val, data.y_val)

        def _draw(self, ax):
            return self._where()

    class Louder(widgets.FactorExplorer):
        _alt = "Mine."

        def __init__(self, n):
            super().__init__(n=n, alpha=0)

        def _draw(self, *axes):
            return super()._draw(*axes).upper()

    temperature = Temperature(T=0.5)
    assert (line(temperature)[1], temperature._repr_mimebundle_()[0]["text/plain"]) == (
        1,
        "The sigmoid.",
    )
    trainer = Trainer()
    trainer.buttons["Pin"].click()
    assert trainer.runs[["n", "epochs"]].values.tolist() == [[3, 2]]
    louder = Louder(2)
    assert "SUM = 3.3406" in louder.status  # 2 (1 + e^-0.4)
    assert isinstance(louder, widgets.FactorExplorer) and isinstance(louder, widgets.Explorer)
    assert list(inspect.signature(Louder).parameters) == ["n"]


def test_the_live_example_in_the_docs(no_pixels):
    page = (ROOT / "docs" / "explorers.md").read_text("utf-8")
    example = re.search(r"## Write an explorer that trains.*?```python\n(.*?)```", page, re.S)[1]
    exec(example, names := {})
    descent = names["Descent"](rate=0.1)
    descent.finish()
    assert descent.status.startswith("Finished: epoch 30.")
    assert line(descent)[-1] == pytest.approx((2 * 0.8**30) ** 2)
    assert str(inspect.signature(names["Descent"])) == "(*, rate=0.1)"


def test_the_packages_explorers_use_nothing_private_of_the_engine():
    files = [WIDGETS / "engine" / f"{name}.py" for name in ("base", "live", "trainer")]
    engine = "".join(path.read_text("utf-8") for path in files)
    private = set(re.findall(r"(?:def |self\.)(_[a-z]\w*)", engine))
    for path in (WIDGETS / "lessons").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef) and issubclass_of_explorer(path, node.name):
                used = re.findall(r"(?:def |self\.|super\(\)\.)(_[a-z]\w*)", ast.unparse(node))
                assert not private & set(used), node.name


def issubclass_of_explorer(path, name):
    module = import_module(f"drbm_edu.widgets.lessons.{path.stem}")
    return issubclass(getattr(module, name), widgets.Explorer)


@pytest.mark.parametrize(
    ("start", "advice"),
    [
        (lambda self: None, "start must return its steps"),
        (lambda self: [1, 2], "must yield a Progress"),
        (widgets.LiveExplorer.start, "needs a method start"),
    ],
)
def test_a_start_that_gives_no_steps_is_explained(start, advice, no_pixels):
    Mine = type("Mine", (widgets.LiveExplorer,), {"start": start, "draw": lambda self, ax: ""})
    assert advice in Mine(head_start=1).error


@pytest.mark.parametrize(
    "span", [(0.999, 1, 0.0001), (0, 1, 0.125), (1000, 1001, 0.001), (1e-9, 1e-8, 1e-9), (0, 1e-3)]
)
def test_a_slider_shows_each_of_its_values(span, no_pixels):
    slider = widgets.explorer("", x=span)(lambda ax, x: None)().controls["x"]
    values = np.arange(slider.min, slider.max, slider.step)
    shown = [float(format(value, slider.readout_format)) for value in values]
    assert shown == pytest.approx(values, rel=0, abs=slider.step / 100)


def test_ticks_that_one_frame_sets_are_gone_from_the_next():
    @widgets.explorer("A line.", bare=False)
    def Line(ax, bare):
        ax.plot([0, 100], [0, 1])
        if bare:
            ax.set_xticks([50], ["half"])

    explorer = Line()
    first = bytes(explorer._picture.value)
    explorer.set(bare=True)
    explorer.set(bare=False)
    assert bytes(explorer._picture.value) == first


def notebook(source, names=None):
    """Run a cell."""
    names = names or {"__name__": "__main__", "formulas": formulas, "np": np}
    file = f"<cell {hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)  # as IPython does
    exec(compile(source, file, "exec"), names)
    return names


SCALED = "def gradient(*given):\n    return [{} * g for g in formulas.drbm.gradient(*given)]"


def test_reset_trains_a_gradient_that_was_edited_and_the_old_one_stays_on_the_menu(no_pixels):
    names = notebook(SCALED.format(0))
    playground = widgets.Playground(gradient=names["gradient"], batch_size=100)
    playground.finish()
    assert "learned next to nothing" in playground.error
    assert "the fault is in this notebook's gradient" in playground.error
    notebook(SCALED.format(1), names)
    playground.step()
    assert "gradient has been edited. Press Reset" in playground.error
    playground.reset()
    playground.finish()
    assert "Gradient: this notebook's gradient (2)." in playground.status
    assert not playground.error
    stuck, mended = playground.runs["test error (%)"]
    assert mended < stuck / 2
    for choice in ("this notebook's gradient", "built in"):
        playground.set(gradient=choice)
        assert (f"Gradient: {choice}." in playground.status, playground.error) == (True, "")


def test_a_run_that_changed_under_the_same_settings_gets_a_row_of_its_own(monkeypatch, no_pixels):
    monkeypatch.setattr("drbm_edu.widgets.lessons.playground.N_EPOCHS", 10)
    names = notebook(SCALED.format("share") + "\nshare = 0")
    playground = widgets.Playground(gradient=names["gradient"], batch_size=500)
    for share in (0, 1, 1):
        names["share"] = share
        playground.reset()
        playground.finish()
    assert len(playground.runs) == 2


def test_an_rbm_that_learns_nothing_raises_the_alarm_too(digits, no_pixels):
    def nothing(*given):
        return [0 * part for part in formulas.rbm.cd_gradient(*given)]

    few = replace(digits, X_train=digits.X_train[:200])
    filters = widgets.FilterExplorer(gradient=nothing, data=few, n_hidden=25, sparsity="off")
    filters.finish()
    assert "learned next to nothing" in filters.error
    filters.set(gradient="built in")
    filters.finish()
    assert not filters.error


def test_the_dashed_curve_is_called_yours_only_if_it_is(no_pixels):
    def label_and_end(explorer):
        curve = explorer.axes[2].lines[-1]
        return curve.get_label(), curve.get_ydata()[-1]

    lent = exercises.yours_or_ours(lambda alpha: ..., "ternary_mean")
    assert label_and_end(widgets.StatesExplorer(lent))[0] == "the course's"
    names = notebook("def mean(alpha):\n    return alpha")
    explorer = widgets.StatesExplorer(names["mean"])
    assert label_and_end(explorer) == ("yours", 5)
    notebook("def mean(alpha):\n    return -alpha", names)
    explorer.set(alpha=0)
    assert label_and_end(explorer) == ("yours", -5)
    right = "def ternary_mean(a):\n    return 2 * np.sinh(a) / (1 + 2 * np.cosh(a))"
    explorer = widgets.StatesExplorer(
        exercises.yours_or_ours(notebook(right, names)["ternary_mean"])
    )
    assert label_and_end(explorer) == ("yours", pytest.approx(0.993, abs=1e-3))
    notebook("def ternary_mean(a):\n    return a", names)
    explorer.refresh()
    assert label_and_end(explorer) == ("yours", 5)


TRAINERS = {
    "Playground": (formulas.drbm.gradient, {"batch_size": 100}),
    "HybridExplorer": (formulas.drbm.gradient, {"dropout": 0.2}),
    "FilterExplorer": (formulas.rbm.cd_gradient, {"n_hidden": 9}),
    "StackExplorer": (formulas.stack.gradient, {"pretrain": False, "inference": "gaussian"}),
    "InferenceRace": (formulas.stack.gradient, {"depth": 1}),
}


@pytest.mark.parametrize("name", TRAINERS)
def test_a_students_gradient_trains_and_a_bad_one_is_named(name, digits, monkeypatch, no_pixels):
    parts = {part: getattr(digits, part)[:100] for part in ("X_train", "y_train", "X_val", "y_val")}
    monkeypatch.setitem(loading.LOADED, "mnist-5k", replace(digits, **parts))
    formula, settings = TRAINERS[name]

    def spoilt(*arguments, by=np.nan):
        return [
            [by * layer for layer in part] if isinstance(part, list) else by * part
            for part in formula(*arguments)
        ]

    def halved(*arguments):
        return spoilt(*arguments, by=0.5)

    def forgetful(*_):
        pass

    def loss_with(gradient):
        explorer.set(gradient=gradient)
        while not explorer.error and explorer.rows()[-1].epochs < 2:
            explorer.buttons["Step"].click()
        return explorer.error or explorer.rows()[-1].history[1]["loss"]

    halved.__module__ = "__main__"
    explorer = getattr(widgets, name)(gradient=formula, **settings)
    assert explorer.controls["gradient"].value == f"the course's {formula.__name__}"
    assert "forgetful returned None" in loss_with(forgetful)
    assert "spoilt returned NaN" in loss_with(spoilt)
    usual = loss_with("built in")
    explorer.buttons["Pin"].click()
    # The formula differs from the built-in gradient by rounding alone, and half of it by far more.
    assert 100 * abs(loss_with(formula) - usual) < abs(loss_with(halved) - usual)
    explorer.buttons["Pin"].click()
    assert {"built in", "this notebook's halved"} <= set(explorer.runs.gradient)
    with pytest.raises(ValueError, match="must be a function"):
        getattr(widgets, name)(gradient=np.zeros(3))


def test_a_function_fills_the_pads_last_panel(digits, no_pixels):
    def ink(ax, x):
        ax.plot(x)
        return f"Ink: {x.sum():.1f}."

    model = DRBM(4, max_epochs=1).fit(digits.X_train[:100], digits.y_train[:100])
    pad = widgets.DrawingPad(model, example=7, draw=ink)
    assert f"Ink: {digits.X_test[7].sum():.1f}." in pad.status
    assert pad.axes[2].lines[0].get_ydata() == pytest.approx(digits.X_test[7])
    pad.buttons["Clear"].click()
    assert "Ink" not in pad.status and not pad.error
    assert not pad.axes[2].axison


def test_the_pad_takes_any_model_and_shows_the_ink_that_counts(digits, no_pixels):
    def top_or_not(X):
        top = expit(X[:, : 12 * 28].sum(axis=1) / 10)
        return np.column_stack([1 - top, top])

    pad = widgets.DrawingPad(top_or_not)
    assert f"reads 1, with probability {top_or_not(digits.X_test[[3]])[0, 1]:.2f}" in pad.status
    support = pad.axes[2].images[0].get_array()
    assert support[:12].min() >= 0 and support[:12].max() > 0.1
    assert np.abs(support[12:]).max() < 1e-4
    other = LogisticRegression().fit(digits.X_train[:200], digits.y_train[:200] + 10)
    assert f"reads {other.predict(digits.X_test[[3]])[0]}" in widgets.DrawingPad(other).status


@pytest.mark.parametrize(
    ("read", "advice"),
    [
        (lambda X: None, "it returned None"),
        (lambda X: np.ones(10) / 10, "shape (10,)"),
        (lambda X: X[:, :10] - 1, "must return probabilities"),
        (lambda X: np.full((len(X), 10), np.nan), "must return probabilities"),
    ],
)
def test_the_pad_says_what_is_wrong_with_a_model(read, advice, no_pixels):
    assert advice in widgets.DrawingPad(read).error
    for model in (DRBM(), None, "model"):
        with pytest.raises(ValueError, match="fitted on 28×28"):
            widgets.DrawingPad(model)


def nearest_centre(X, y, states, n_hidden, learning_rate, rng):
    nearest_centre.given = states.tolist(), n_hidden, learning_rate, rng.random()
    centres = np.array([X[y == label].mean(axis=0) for label in range(y.max() + 1)])
    for _ in range(3):  # it learns all at once, which is no cause for alarm
        yield lambda X: softmax(-0.05 * ((X[:, None] - centres) ** 2).sum(axis=2), axis=1)


@pytest.fixture(scope="module")
def named_moons():
    moons = datasets.load("moons")
    names = {part: np.array(["up", "down"])[getattr(moons, part)] for part in LABELS}
    return replace(moons, **names)


LABELS = "y_train", "y_val", "y_test"


def test_a_students_model_trains_beside_ours(named_moons, no_pixels):
    data = named_moons
    playground = widgets.Playground(own=nearest_centre, data=data, batch_size=100)
    playground.set(unit="rate_coded", bins=2, n_hidden=5, learning_rate=0.3, seed=4)
    playground.finish()
    assert nearest_centre.given == (
        [0, 1, 1, 2],
        5,
        0.3,
        np.random.default_rng(4).spawn(1)[0].random(),
    )
    assert playground.runs[["model", "epochs"]].values.tolist() == [["ours", 100], ["yours", 3]]
    oracle = NearestCentroid().fit(data.X_train, data.y_train)
    val, test = 1 - oracle.score(data.X_val, data.y_val), 1 - oracle.score(data.X_test, data.y_test)
    assert f"Yours: validation error {val:.1%}, test error {test:.1%}." in playground.status
    yours = playground.models["yours"]
    loss = log_loss(data.y_train, yours.predict_proba(data.X_train))
    assert yours.history_[-1]["loss"] == pytest.approx(loss)
    assert (len(playground.axes[0].images), playground.error) == (2, "")
    playground.set(unit="gaussian")
    assert "has no such list" in playground.error


@pytest.mark.parametrize(
    ("body", "advice", "state"),
    [
        ("yield 1 / 0", "by zero (in train, at the line: yield 1 / 0)", "Failed"),
        ("yield", "yielded None", "Failed"),
        ("yield 3", "needs predict_proba", "Failed"),
        ("yield from []", "yielded nothing", "Failed"),
        ("yield lambda X: np.ones((len(X), 1))", "have 3 classes", "Failed"),
        ("yield lambda X: np.nan * X", "went on without yours", "Paused"),
    ],
)
def test_a_students_model_that_fails_is_named(body, advice, state, no_pixels):
    train = notebook(f"def train(X, y):\n    {body}")["train"]
    playground = widgets.Playground(own=train, batch_size=500)
    assert advice in playground.error
    assert playground.status.startswith(state)


def test_a_students_model_keeps_step_with_ours(no_pixels):
    source = "def train(X, y):\n    while True:\n        yield lambda X: np.ones((len(X), 3)) / 3"
    playground = widgets.Playground(own=notebook(source)["train"])
    for epochs in (8, 9, 10):
        assert [row.epochs for row in playground.rows()] == [epochs, epochs]
        playground.buttons["Step"].click()


def test_an_error_in_a_students_helper_is_placed(no_pixels):
    names = notebook("def helper(X):\n    a, b = X.T\n\ndef read(X):\n    return helper(X)")
    names = notebook("def train(X, y):\n    yield lambda X: read(X[:, :1])", names)
    error = widgets.Playground(own=names["train"]).error
    assert "(in helper, at the line: a, b = X.T)" in error


def test_a_loop_that_cannot_be_called_is_explained(no_pixels):
    with pytest.raises(ValueError, match="yields a model after each epoch"):
        widgets.Playground(own=lambda X, y: None)
    train = notebook("def train(X, y, rate):\n    yield")["train"]
    assert "'rate'. After X and y, it may ask for" in widgets.Playground(own=train).error


class Choices(widgets.Explorer):
    def __init__(self, control, **settings):
        super().__init__({"it": control, "n": ipywidgets.IntSlider()}, settings, panels=(1,))

    def _draw(self, ax):
        ax.plot([0, 1])
        ax.set(title="I" * self._value("n"), ylim=(0, 1 + self._value("n")))
        return str(self._value("it"))


@pytest.mark.parametrize("options", [[1, 2], [("one", 1), ("two", 2)], {"one": 1, "two": 2}])
def test_several_choices_are_set_by_their_values(options):
    explorer = Choices(ipywidgets.SelectMultiple(options=options), it=(2,))
    assert "(2,)" in explorer.status
    assert "2" in Choices(ipywidgets.Dropdown(options=options), it=2).status


@pytest.mark.parametrize(
    "control", [ipywidgets.Checkbox(), ipywidgets.RadioButtons(options=["a", "b"])]
)
def test_any_control_refuses_a_value_and_the_picture_follows_those_that_moved(control):
    explorer = Choices(control)
    with pytest.raises(TraitError):
        explorer.set(n=3, it="yes")
    assert (explorer.error, explorer.axes[0].get_title()) == ("", "III")
    explorer.controls["n"].value = 1
    assert explorer.axes[0].get_title() == "I"


def test_frames_do_not_pile_up_on_a_clear_page():
    with matplotlib.rc_context({"figure.facecolor": "none", "axes.facecolor": "none"}):
        explorer = Choices(ipywidgets.Checkbox(), n=1)
        first = explorer._picture.value
        explorer.set(n=2)
        explorer.set(n=1)
    assert explorer._picture.value == first


@pytest.mark.parametrize("setting", [{"bbox": "tight"}, {"transparent": True}, {"facecolor": "k"}])
def test_settings_for_saved_figures_leave_the_sharp_picture_alone(setting):
    blitter = Choices(ipywidgets.Checkbox())._picture.blitter
    usual = blitter.sharp("")
    with matplotlib.rc_context():
        matplotlib.rc("savefig", **setting)
        assert blitter.sharp("") == usual
