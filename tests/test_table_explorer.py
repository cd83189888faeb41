from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from test_tables import workbook

from drbm_edu import DBN, DRBM, TableClassifier, widgets
from drbm_edu.widgets.lessons import table_scores

TRIP = pd.DataFrame(
    {
        "Id": range(30),
        "stayed": ["no"] * 20 + ["yes"] * 10,
        "floor": [1, 2] * 10 + [3] * 10,
        "age": [20.5, 31, np.nan] * 10,
        "port": list("ABC") * 10,
    }
)


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr(table_scores, "DRBM", partial(DRBM, max_epochs=5))
    monkeypatch.setattr(table_scores, "DBN", partial(DBN, max_epochs=1, pretrain_epochs=1))


@pytest.fixture
def explorer(tmp_path):
    TRIP.to_csv(path := tmp_path / "trip.csv", index=False)
    explorer = widgets.TableExplorer(path, label="stayed")
    yield explorer
    explorer.close()


def upload(explorer, content, name="mine.csv", size=None):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    content = content.encode() if isinstance(content, str) else content
    file = {"name": name, "content": memoryview(content), "size": size or len(content)}
    explorer.controls["upload"].value = [file]


def menus(explorer):
    return dict(zip(explorer._roles._columns, explorer._roles._grid.children[::2], strict=False))


def test_guesses_are_marked_and_can_be_changed(explorer):
    assert [menu.value for menu in menus(explorer).values()] == [
        "guess: leave out", "label", "guess: number", "guess: number", "guess: category",
    ]  # fmt: skip
    assert "counts or identifies the rows: &#x27;Id&#x27;" in explorer._notes.value
    assert "unbalanced" in explorer._notes.value
    assert "Finished" in explorer.status
    for name, role in {"Id": "number", "floor": "category", "port": "leave out"}.items():
        menus(explorer)[name].value = role
    chosen = ["Id", "age", "floor=1", "floor=2", "floor=3"]
    assert explorer.table.feature_names == chosen
    while explorer.scores.answers.empty:  # on a slow machine, a Step ends before its fold does
        explorer.buttons["Step"].click()
        assert not explorer.error
    explorer.buttons["Pin"].click()
    assert explorer.runs.roles.tolist() == [
        "as guessed", "Id: number; floor: category; port: leave out",
    ]  # fmt: skip

    upload(explorer, b"%PDF")
    assert "a PDF" in explorer.error
    assert explorer.table is None
    upload(explorer, TRIP[:28], "again.csv")
    assert (explorer.table.name, explorer.table.feature_names) == ("again.csv", chosen)

    menus(explorer)["port"].value = "guess: category"
    assert "port=A" in explorer.table.feature_names
    upload(explorer, TRIP.rename(columns={"stayed": "Class"}))
    assert menus(explorer)["Class"].value == "guess: label"
    assert explorer.table.feature_names[:2] == ["floor", "age"]
    explorer.set(label="port")
    assert menus(explorer)["port"].value == "label"


def test_an_unknown_column_cannot_be_left_out(explorer):
    with pytest.raises(ValueError, match=r"Choose from \['Id', 'stayed'"):
        explorer.set(ignore=("aeg",))
    assert (explorer.error, explorer.table.label) == ("", "stayed")


def test_the_figures_are_those_of_plain_cross_validation(explorer):
    table, folds = explorer.table, StratifiedKFold(5, shuffle=True, random_state=0)
    setting = "alpha" if "alpha" in LogisticRegression().get_params() else "C"
    tuned = GridSearchCV(LogisticRegression(), {setting: [0.01, 0.1, 1, 10, 100]}, cv=3)
    scores = cross_val_score(TableClassifier(tuned), table.frame, table.y, cv=folds)
    np.testing.assert_allclose(explorer.scores.errors()["logistic regression"], 100 * (1 - scores))
    with mock.patch.object(explorer.axes[1], "labels") as labels:
        explorer.refresh()
    counts = [int(text) for text in labels.call_args.args[2]]
    assert [sum(counts[:2]), sum(counts[2:])] == [20, 10]
    assert (counts[1] + counts[2]) / 30 == pytest.approx(
        np.mean(explorer.scores.errors()["DRBM"]) / 100
    )


@pytest.mark.parametrize(
    ("content", "advice", "mend"),
    [
        ("a;kind\n" + "1,234;x\n5;y\n" * 5, '"decimal mark"', {"decimal": "comma"}),
        ("a,kind\n" + "1,x\n5,y\n" * 5 + "3,\n", '"skip rows with', {"skip_unlabelled": True}),
        ("400,410,kind\n" + "1,2,x\n5,6,y\n" * 5, '"first row"', {"header": "column names"}),
        ("a,kind\ncm,name\n" + "1,x\n5,y\n" * 5, '"header rows"', {"header_rows": "two"}),
        ("a,b,kind\n" + "1.5,1,x\n5,2,y\n" * 5 + "oops,3,x", '"leave out"', {"ignore": ("a",)}),
        (
            workbook([["Read me"]], data=[["a", "kind"], *[[1, "x"], [5, "y"]] * 5]),
            '"sheet"',
            {"sheet": "data"},
        ),
    ],
    ids=range(6),
)
def test_advice_names_a_control_that_mends_the_error(content, advice, mend, tmp_path):
    (path := tmp_path / "mine").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    explorer = widgets.TableExplorer(path)
    assert advice in explorer.error
    assert "=" not in explorer.error
    assert explorer.controls["header"].layout.display is None
    explorer.set(**mend)
    assert not explorer.error
    assert explorer.table.label == "kind"


def test_encoding_and_missing_reach_the_reader_and_end_with_their_file(tmp_path):
    text = "région,dose,kind\n" + "NA,1,x\nZürich,-9,y\nNA,4,y\n" * 5
    (path := tmp_path / "mine.csv").write_bytes(text.encode("mac_roman"))
    explorer = widgets.TableExplorer(path, encoding="mac_roman", missing=[""])
    assert explorer.table.feature_names == ["dose", "région=NA", "région=Zürich"]
    explorer.set(missing="NA, -9")
    assert explorer.table.frame.isna().sum().tolist() == [10, 5]
    explorer.set(encoding="utf-8")
    assert "'utf-8' does not fit" in explorer.error
    upload(explorer, TRIP.to_csv().encode("utf-16"))
    assert not explorer.error
    assert explorer.table.frame.attrs["rules"] == {
        "encoding": None,
        "missing": None,
        "decimal": ".",
    }
    explorer.close()


def test_the_confusion_matrix_tells_the_classes_apart(explorer):
    names = ["Adelie", "Chinstrap", "a very long name, type 1", "a very long name, type 2"]
    upload(explorer, pd.DataFrame({"size": [1.5, 2, 3] * 8, "species": names * 6}))
    shown = {label.get_text() for label in explorer.axes[1].get_xticklabels()}
    assert len(shown) == 4 and {"Adelie", "Chinstrap"} < shown


def test_a_step_that_ends_within_a_fold_shows_how_far_it_got(explorer, monkeypatch):
    monkeypatch.setattr("drbm_edu.widgets.engine.live.STEP_SECONDS", -1)
    explorer.buttons["Reset"].click()
    assert "0 of 5 folds." in explorer.status
    for stage in ["commonest class", "logistic regression", "DRBM", "DRBM, epoch"]:
        explorer.buttons["Step"].click()
        assert f"0 of 5 folds (now at {stage}" in explorer.status


def test_odd_tables(explorer):
    upload(explorer, b"", size=12_300_000)
    assert "12.3 MB, and the limit is 10 MB" in explorer.error

    wide = pd.DataFrame(np.arange(12 * 45).reshape(12, 45) % 7).add_prefix("x")
    upload(explorer, wide.assign(**{"$\\bad{$": ["<b>x", "$^^$"] * 6}), "<i>.csv")
    explorer.buttons["Step"].click()
    assert not explorer.error
    assert "<i>.csv has 12 rows" in explorer.status
    assert explorer._roles._page.label == "1 to 40"
    explorer._roles._page.value = 40
    menus(explorer)["x44"].value = "leave out"
    assert explorer.table.feature_names[-1] == "x43"
    assert "&lt;b&gt;x" in explorer._roles._grid.children[11].value

    explorer.set(label="x0")
    assert "right column" in explorer.error

    upload(explorer, TRIP)  # while the second page is open
    assert (explorer.error, list(menus(explorer))) == ("", list(TRIP))
    assert sum(part.layout.display is None for part in explorer._roles._grid.children) == 10


def test_a_rare_class_brings_the_balanced_error(explorer):
    assert "rewards a model that ignores a rare class" in explorer._notes.value
    y, answers = explorer.table.y, explorer.scores.answers["DRBM"].sort_index()
    expected = 100 - 100 * balanced_accuracy_score(y, answers)
    plain, balanced = explorer.status.split("Balanced errors")
    assert "commonest class 33.3%" in plain
    assert "commonest class 50.0%" in balanced and f"DRBM {expected:.1f}%" in balanced
    upload(explorer, TRIP[10:])
    explorer.buttons["Step"].click()
    assert "alanced" not in explorer.status + explorer._notes.value


def test_the_reading_options_are_folded_until_they_are_wanted(explorer):
    def shown():
        return [name for name, each in explorer.controls.items() if each.layout.display is None]

    assert shown() == ["upload", "label"]
    explorer.buttons["Reading options"].click()
    assert "encoding" in shown()
    assert "Finished" in explorer.status
