"""The kinds of table that surveys, instruments and spreadsheets really produce."""

import csv
import datetime
import io
import re
import warnings
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from helpers import beyond_chardet_5
from openpyxl import load_workbook
from test_tables import opened, workbook

from drbm_edu.datasets import TableError, describe_table, read_rows, read_table, write_rows

N = 24


def text_of(cells, sep=",", labels=("fir", "yew")):
    """A column `c` of these cells, between a measurement and a label."""
    columns = {"size": np.arange(N) % 7, "c": np.resize(cells, N), "tree": np.resize(labels, N)}
    return pd.DataFrame(columns).to_csv(index=False, sep=sep)


def read(content, **options):
    return read_table(opened(content), **{"categories": True, "allow_empty": True} | options)


def notes(table):
    return " ".join(table.notes)


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1252", "Besançon Córdoba Düsseldorf"),
        ("mac_roman", "Besançon Córdoba Düsseldorf"),
        ("cp850", "Besançon Córdoba Düsseldorf"),
        ("cp1250", "Łódź Kraków Gdańsk"),
        pytest.param("cp852", "Łódź Kraków Gdańsk", marks=beyond_chardet_5),
    ],
)
def test_a_code_page_is_guessed_with_a_note_or_named_without_one(encoding, towns):
    content = text_of(towns.split()).encode(encoding)
    guessed = read(content)
    assert re.search("read as .*If '.+' is misspelled", notes(guessed))
    table = read(content, encoding=encoding)
    assert table.frame.c.tolist()[:3] == towns.split()
    assert "misspelled" not in notes(table)
    assert read_rows(opened(content), encoding=encoding).c.tolist()[:3] == towns.split()
    for wrong in ("utf-8", "klingon", "hex"):
        with pytest.raises(TableError, match=f"'{wrong}' does not fit"):
            read(content, encoding=wrong)


def test_plain_text_is_not_taken_for_utf_7():
    assert read(text_of(["CD4+CD8-", "ER+PgR+HER2-"])).frame.c.iloc[0] == "CD4+CD8-"


def test_an_accent_at_the_end_of_a_long_file_is_seen():
    rows = read_rows(opened("word,n\n" + f"{'a' * 300},1\n" * 1000 + "café,2\n"))
    assert rows.word.iloc[-1] == "café"


def test_an_accent_is_one_letter_however_it_is_stored():
    spellings = ["th\xe9", "the\u0301", "jus"]
    table = read(
        text_of(spellings, labels=spellings).replace("tree", "cafe\u0301"), label="caf\xe9"
    )
    assert table.feature_names == ["size", "c=jus", "c=th\xe9"]
    assert set(table.y) == {"jus", "th\xe9"}


@pytest.mark.parametrize("sep", ",;\t")
def test_a_cell_may_run_over_lines(sep):
    cells = [f"one{sep} two{sep} three\nfour{sep} five{sep} six", "plain", 'a\n\n"b"']
    table = read(text_of(cells, sep))
    assert table.frame.c.tolist() == cells * (N // 3)
    assert "several lines, from rows 2, 4" in notes(table)


def test_two_stray_quotes_do_not_swallow_the_rows_between_them():
    with pytest.raises(TableError, match="row 2 is unreadable"):
        read('size,c,tree\n1,"tall,fir\n2,low,yew\n3,"wide,fir\n4,low,yew\n')


def test_missing_says_which_cells_are_gaps():
    text = text_of(["NA", "EU", "none"])
    assert read(text).feature_names == ["size", "c=EU", "c=none"]
    for said in (read(text).notes, read_rows(opened(text)).attrs["notes"]):
        assert re.search("marked 'NA' count as empty.*missing", " ".join(said))
    assert read(text, missing=[""]).feature_names == ["size", "c=EU", "c=NA", "c=none"]
    assert read(text, missing="none").feature_names == ["size", "c=EU", "c=NA"]
    assert read_rows(opened(text), missing=[""]).c.notna().all()
    assert describe_table(opened(text), missing=[]).distinct["c"] == 3
    coded = read(text_of(["-99", "2.5", "-99.0", ""]), missing=[-99])
    np.testing.assert_equal(coded.X[:4, 1], [np.nan, 2.5, np.nan, np.nan])
    with pytest.raises(TableError, match="is an empty label"):
        read(text, missing=["yew"])


@pytest.mark.parametrize("point", ".,")
@pytest.mark.parametrize("mark", ["-99", "-99.0", "-99,0"])
def test_a_missing_number_is_a_gap_however_it_is_written(mark, point):
    cells = [cell.replace(".", point) for cell in ["-99", "-99.0", "-99.000", "2.5"]]
    text, expected = text_of(cells, ";"), [np.nan, np.nan, np.nan, 2.5]
    np.testing.assert_equal(read(text, missing=[mark]).X[:4, 1], expected)
    np.testing.assert_equal(read_rows(opened(text), missing=[mark]).c.tolist()[:4], expected)
    labelled = text_of(["a", "b"], ";", labels=[cells[1], "1", "2"])
    assert describe_table(opened(labelled), missing=[mark])["empty"]["tree"] == N / 3
    assert set(read(labelled, missing=[mark], skip_unlabelled=True).y) == {"1", "2"}
    with pytest.raises(TableError, match="is an empty label"):
        read(labelled, missing=[mark])


@pytest.mark.parametrize(
    ("cell", "expected"), [("2.5", [9.999, np.nan]), ("2,5", [np.nan, 9.999])], ids=str
)
def test_the_decimal_mark_says_which_cell_is_a_missing_number(cell, expected):
    table = read(text_of(["9.999", "9,999", cell], ";"), missing=["9999"])
    np.testing.assert_equal(table.X[:2, 1], expected)


@pytest.mark.parametrize("mark", [".", "-", "--", "—"])
def test_a_dot_or_dash_is_a_gap_among_numbers_only(mark):
    table = read(text_of([mark, "4", "7"]))
    np.testing.assert_equal(table.X[:3, 1], [np.nan, 4, 7])
    assert f"marked '{mark}' count as empty" in notes(table)
    assert f"c={mark}" in read(text_of([mark, "+"])).feature_names


def under_the_header(extra):
    header, *lines = text_of(["north", "south", "east"]).splitlines()
    return "\n".join([header, *extra, *lines])


@pytest.mark.parametrize("extra", [["How big?,Which side?,Which tree?"], ["cm,Side?,"]])
def test_further_header_rows_are_not_data(extra):
    table = read(under_the_header(extra))
    assert table.y.tolist() == ["fir", "yew"] * (N // 2)
    assert re.search("Row 2, .* was skipped as more of the header", notes(table))


@pytest.mark.parametrize("row", ["cm,,species", ",Somewhere or other,Prefer not to say"])
def test_a_row_that_may_be_header_or_data_is_asked_about(row):
    text = under_the_header([row])
    with pytest.raises(TableError, match=r"row 2, .*could be more of the header.*header_rows="):
        read(text)
    assert len(read(text, header_rows=2).y) == N
    assert len(read(text, header_rows=1, ignore=["size"]).y) == N + 1


@pytest.mark.parametrize("row", ["teal,star", "red,a five-pointed star", "why?,box"])
def test_a_rare_first_row_is_never_dropped(row):
    table = read("\n".join(["colour,shape", row, *["red,box", "blue,ball"] * 6]))
    assert len(table.y) == 13


def test_one_stray_word_in_the_first_row_is_an_error_and_no_header():
    with pytest.raises(TableError, match="row 2, column 'a': 'tall' is not a number"):
        read_table(opened("a,b,tree\ntall,,\n" + "1,2,fir\n3,4,yew\n" * 6))
    with pytest.raises(TableError, match="row 1 could be a header"):
        read("teal,star,5\n" + "red,box,1\nblue,ball,2\n" * 6)


def test_a_note_above_the_header_is_no_header():
    text = (
        "Trays,,,\nsown,by,,hand\n" + "tray,soil,cm,crop\n" + "a,loam,4,leek\nb,peat,5,kale\n" * 4
    )
    rows = read_rows(opened(text))
    assert (list(rows), len(rows)) == (["tray", "soil", "cm", "crop"], 8)


def test_gaps_in_the_first_rows_do_not_hide_them():
    rows = read_rows(opened(",,1,x\n,2,3,y\n" + "4,5,6,x\n7,8,9,y\n" * 4))
    assert len(rows) == 10


def test_a_mark_that_rises_is_an_input_and_a_row_number_is_not():
    marks = np.cumsum(np.resize([3, 1, 2], N)) + 20
    frame = pd.DataFrame({"id": range(N), "mark": marks, "result": marks > 45})
    for categories in (False, True):
        assert read(frame.to_csv(index=False), categories=categories).feature_names == ["mark"]


def test_numbers_that_pandas_reads_are_checked_like_any_other():
    start = "a\tb\ttree\n" + "1.000\t2\tfir\n3.000\t4\tyew\n" * 150
    assert read(start).X[-1].tolist() == [3, 4]
    assert read(start + "2.500\t0,5\tfir\n1.500\t1,5\tfir\n", decimal=",").X[-1, 0] == 1500
    for cell in ("inf", "TRUE", "1O"):
        with pytest.raises(TableError, match=f"row 302, column 'b': '{cell}' is not a number"):
            read(f"{start}5\t{cell}\tfir\n", categories=False)


def test_a_first_row_of_rare_values_is_data():
    lines = [f"town {i // 2 * (i % 3)},job {i // 2}" for i in range(2, N)]
    assert len(read_rows(opened("\n".join(["a,b", "Oslo,cook", *lines])), header=True)) == N - 1
    assert len(read(text_of(["rare"] + ["x"] * N, labels=["oak"] + ["fir"] * N)).y) == N


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["Market 1", "Market 2"], "category"),
        (["Junior 1", "Novice 2", "Decision 3"], "category"),
        (["1 marker", "2 markers"], "category"),
        (["1:100", "1:200"], "category"),
        ([f"{year}{form}" for year in range(5, 10) for form in "AB"], "category"),
        (["March 1", "Sept 2", "3-Dec"], "date"),
        (["1,2", "1", "2,3"], "category"),
        (["1,2,4", "3", "2, 1"], "category"),
        (["1,5", "2,5", "3"], "number"),
        (["1", "1,5", "2", "2,5", "4,5", "5"], "number"),
        (["2,5", "5", "10"], "number"),
        (["1,2", "2,1", "2,2"], "number"),
    ],
)
def test_codes_and_ticked_boxes_are_categories(cells, kind):
    assert describe_table(opened(text_of(cells))).kind["c"] == kind


@pytest.mark.parametrize("sep", ",;")
def test_ticked_boxes_never_become_a_number_unasked(sep):
    text = text_of(["1,2", "1", "2,3"], sep)
    assert read(text).feature_names == ["size", "c=1", "c=1,2", "c=2,3"]
    assert read_rows(opened(text)).c.tolist()[:2] == ["1,2", "1"]
    with pytest.raises(TableError, match=r"'c': '1,2' could be a decimal number or a list.*kinds"):
        read(text, categories=False)
    assert read(text, kinds={"c": "number"}).X[0, 1] == 1.2


@pytest.mark.parametrize("form", ["{}", "{}.25", "${}"])
def test_a_quantity_is_no_label(form):
    text = text_of(["a", "b"], labels=[form.format(n * n % 101) for n in range(N)])
    with pytest.raises(TableError, match=r"'tree' is a quantity.*classify.*kinds={'tree'"):
        read(text)
    assert len(set(read(text, kinds={"tree": "category"}).y)) == N


def test_many_numbered_classes_are_a_label():
    assert len(set(read(text_of(["a", "b"], labels=range(12))).y)) == 12


def test_row_names_are_still_left_out_when_rows_are_skipped():
    table = read(",size,tree\n0,1.5,fir\n1,2.5,\n2,4,yew\n", skip_unlabelled=True)
    assert table.X.tolist() == [[1.5], [4]]
    text = text_of(range(101, 101 + N), labels=["fir", "yew", ""])
    assert read(text, skip_unlabelled=True).feature_names == ["size"]


def test_no_column_left_names_each_that_went():
    text = "Id,site,age,tree\n" + "".join(f"{n},here,{n % 5},{n % 2}\n" for n in range(N))
    with pytest.raises(TableError, match=r"left.*the rows: 'Id'.*changes: 'site'.*wish: 'age'"):
        read(text, ignore=["age"])


def test_a_merged_cell_gives_its_value_to_each_row():
    rows = [["Survey"], ["site", "am", "pm", "tree"], ["bog", 1, 2, "fir"], [None, 3, None, "yew"]]
    book = load_workbook(
        opened(workbook([["first"]], data=[*rows, [None, 5, 6], ["fen", 7, 8, "fir"]]))
    )
    for cells in ("A1:D1", "A3:A5", "B4:C4", "D4:D5"):
        book["data"].merge_cells(cells)
    book.save(file := io.BytesIO())
    table = read(file.getvalue(), sheet="data")
    assert table.frame.to_numpy().tolist() == [
        ["bog", 1, 2], ["bog", 3, 3], ["bog", 5, 6], ["fen", 7, 8],
    ]  # fmt: skip
    assert table.y.tolist() == ["fir", "yew", "yew", "fir"]


def test_a_hidden_sheet_is_read_only_if_it_is_named():
    book = load_workbook(opened(workbook([["a", "b"], [1, "x"]], data=[["c", "d"], [2, "y"]])))
    book["Sheet"].sheet_state = "hidden"
    book.active = 1
    book.save(file := io.BytesIO())
    assert read_rows(opened(file.getvalue())).c.tolist() == [2]
    assert read_rows(opened(file.getvalue()), sheet="Sheet").a.tolist() == [1]


def test_excels_escaped_returns_are_no_part_of_a_cell():
    table = read(workbook([["size_x000D_", "tree"], [1, "fir"], [2, "fir_x000D_"], [3, "yew"]]))
    assert (table.feature_names, set(table.y)) == (["size"], {"fir", "yew"})


def test_a_workbooks_dates_and_numbers_come_back_as_they_are_shown(tmp_path):
    days = [datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 2, 9, 30)]
    rows = read_rows(opened(workbook([["day", "n"], [days[0], 1.234], [days[1], 2]])), decimal=",")
    assert rows.n.tolist() == [1.234, 2]
    written = cells_in(write_rows(rows, tmp_path / "out.csv"))
    assert written[1:] == [["2024-03-01", "1.234"], ["2024-03-02 09:30:00", "2"]]


def test_a_dataframes_dates_are_written_without_a_midnight(tmp_path):
    rows = pd.DataFrame({"day": pd.to_datetime(["2024-03-01 00:00", None, "2024-03-02 09:30"])})
    written = cells_in(write_rows(rows, tmp_path / "out.csv"))
    assert written[1:] == [["2024-03-01"], [""], ["2024-03-02 09:30:00"]]


def test_cells_that_spell_one_number_each_come_back_as_they_were(tmp_path):
    cells = ["0", "-0", "1.10", "1.1", "NA", "", "0.0", "1.10", "-0"]
    rows = read_rows(opened(text_of(cells)))
    assert rows.c.dtype == float
    written = cells_in(write_rows(rows, tmp_path / "out.csv"))
    assert [row[1] for row in written[1:]] == np.resize(cells, N).tolist()


def test_the_note_on_an_encoding_quotes_the_first_word_that_could_be_wrong():
    content = text_of(["Leeds", "in Düsseldorf", "Besançon"]).encode("utf-16")
    assert "If 'Düsseldorf' is misspelled" in notes(read(content))


def test_a_stream_that_comes_in_pieces_is_read_to_its_end():
    class Trickle(io.BytesIO):
        def read(self, size):
            return super().read(min(size, 50))

    assert len(read_table(Trickle(text_of([1.5, 2]).encode())).y) == N


def under_many_commas(last_row):
    """The first rows suggest decimal commas, so pandas is given the column x to read as such."""
    rows = [f"{n},25;{n % 3},500;{'fir' if n % 2 else 'yew'}" for n in range(300)]
    return "\n".join(["x;z;tree", *rows, last_row])


@pytest.mark.parametrize("cell, value", [("1.234", 1234), ("1.234,5", 1234.5), ("−2,5", -2.5)])
def test_a_late_cell_among_decimal_commas_is_read_as_an_early_one_is(cell, value):
    table = read(under_many_commas(f"{cell};1,000;fir"))
    assert table.X[[1, -1]].tolist() == [[1.25, 1.5], [value, 1]]


def test_a_late_point_among_decimal_commas_is_refused():
    with pytest.raises(ValueError, match=r"row 302, column 'x': '1\.5' is not a number with ','"):
        read(under_many_commas("1.5;1,000;fir"))


def test_a_column_that_is_left_out_does_not_settle_the_decimal_mark():
    with pytest.raises(ValueError, match="decimal mark or a thousands mark"):
        read(under_many_commas("1,25;1,000;fir").replace(";0,500", ";3,500"), ignore=["x"])


def test_openpyxl_keeps_its_warnings_to_itself():
    source = ZipFile(opened(workbook([["a", "tree"], [1, "fir"], [2, "yew"]])))
    extension = b'<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"/></extLst></worksheet>'
    with ZipFile(file := io.BytesIO(), "w") as changed:
        for name in source.namelist():
            part = re.sub(b"<cellStyles.*</cellStyles>", b"", source.read(name))
            changed.writestr(name, part.replace(b"</worksheet>", extension))
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert read(file.getvalue()).X.tolist() == [[1], [2]]
        assert not caught
        load_workbook(file)
    assert len(caught) == 2


POOLS = [
    ["02134", "10001", ""],
    ["+4420794600", "+44 20 7946", "5"],
    ["1.10", "1.1", "2", "1e3", "-0.50", "4,000.25", "+5"],
    ["NA", "EU", "", "?", "null"],
    [".", "-", "3", "0.1234567890123456789"],
    ["th\xe9", "the\u0301", "a\nb", 'say "hi"'],
    ["12345678901234567890", "7"],
]


def cells_in(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_round_trip_gives_back_the_users_cells(rng, tmp_path):
    for _ in range(20):
        frame = pd.DataFrame({f"c{i}": rng.choice(pool, 5) for i, pool in enumerate(POOLS)})
        frame.to_csv(path := tmp_path / "mine.csv", index=False)
        rows = read_rows(path, header=True, decimal=".")
        assert cells_in(write_rows(rows, tmp_path / "out.csv")) == cells_in(path)


def test_only_the_cells_that_were_changed_are_written_anew(tmp_path):
    rows = read_rows(opened("dose;region\n1,10;NA\n2,50;EU\n3,0;\n"))
    rows.loc[3, "dose"] = 9
    written = write_rows(rows.assign(p=0.5).iloc[::-1], tmp_path / "out.csv")
    assert cells_in(written)[1:] == [["3,0", "", "0.5"], ["9", "EU", "0.5"], ["1,10", "NA", "0.5"]]
    assert cells_in(write_rows(rows[:0], tmp_path / "none.csv")) == [["dose", "region"]]


def test_paths_can_start_at_home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "mine.csv").write_text(text_of(["a", "b"]))
    assert len(read_table("~/mine.csv", categories=True).y) == N
    assert write_rows(read_rows("~/mine.csv"), "~/mine.csv") == tmp_path / "mine-2.csv"
