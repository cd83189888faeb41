import io
import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import beyond_chardet_5
from openpyxl import Workbook

from drbm_edu.datasets import describe_table, list_sheets, read_rows, read_table, write_rows

CLEAN = "length,größe,species\n1.5,2,é\n-3,4000.25,007\n0.5,6,é\n7,8,007\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def workbook(rows, **more_sheets):
    book = Workbook()
    for title, lines in {"": rows, **more_sheets}.items():
        sheet = book.create_sheet(title) if title else book.active
        for line in lines:
            sheet.append(line)
    book.save(file := io.BytesIO())
    return file.getvalue()


def opened(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def read(content, label="species", **options):
    return read_table(opened(content), label, **options)


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "european": EUROPEAN,
    "grouped": EUROPEAN.replace("4000", "4.000"),
    "quoted": CLEAN.replace("4000.25", '"4,000.25"'),
    "sep line": "sep=;\r\n" + EUROPEAN,
    "title": "Species, by size\n\n" + CLEAN,
    "padded title": "Species;;\n;;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n"),
    "trailing comma": CLEAN.replace("\n", ",\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "aligned by spaces": CLEAN.replace(",", "   ").replace("\n", " \n "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "R": '"length" "größe" "species"\n"a 1" 1.5 2 "é"\n"b" -3 4000.25 "007"\n'
    '"c" 0.5 6 "é"\n"d" 7 8 "007"\n',
    "R with tabs": "length\tgröße\tspecies\n"
    + "".join(f"{n}\t{row}\n" for n, row in enumerate(CLEAN.replace(",", "\t").split("\n")[1:5])),
    "pandas index": pd.read_csv(io.StringIO(CLEAN), dtype=str).to_csv(),
    "from a chat": f"```csv\n{CLEAN}```\n",
    "header repeated": CLEAN.replace("0.5", "length,größe,species\n0.5"),
    "typeset minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "european minus": EUROPEAN.replace("-", "\N{MINUS SIGN}"),
    "two files joined": CLEAN.replace("0.5", "\ufefflength,größe,species\n0.5"),
    "upper case": CLEAN.replace("species", "SPECIES"),
    **{e: EUROPEAN.encode(e) for e in ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]},
    "xlsx": workbook([
        ["My flowers"], [], ["length", "größe", "species"],
        [1.5, 2, "é"], [-3, "4000.25", "007"], [], [0.5, 6, " é"], [7, 8, "007"],
    ]),
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("label", ["species", None])
def test_every_form_reads_as_the_clean_file(form, label):
    table = read(FORMS[form], label)
    assert table.X.tolist() == [[1.5, 2], [-3, 4000.25], [0.5, 6], [7, 8]]
    assert table.y.tolist() == ["é", "007", "é", "007"]
    assert table.feature_names == ["length", "größe"]
    assert read_rows(opened(FORMS[form]))["größe"].tolist() == [2, 4000.25, 6, 8]


@pytest.mark.parametrize("word", ["≥5", "✓", "é", "Å", "°C", "猫"])
@pytest.mark.parametrize(
    "encodings",
    ["utf-8 utf-8-sig utf-16", pytest.param("utf-16-le utf-16-be", marks=beyond_chardet_5)],
)
def test_unicode_is_always_recognised(word, encodings):
    text = csv(size=np.arange(60) / 8, species=["x", word] * 30)
    for encoding in encodings.split():
        assert read(text.encode(encoding)).y[1] == word, encoding


REFUSALS = {
    r"row 3, column 'length': 'tall' is not a number.*ignore": CLEAN.replace("-3", "tall"),
    r"row 3, column 'length'.*empty.*allow_empty": CLEAN.replace("-3", ""),
    r"row 3, column 'length': 'inf'": CLEAN.replace("-3", "inf"),
    r"row 5, column 'species': '' is an empty label": CLEAN.replace("8,007", "8,"),
    r"row 2, column 'column 4'.*no header": CLEAN.replace("2,é", "2,é,9"),
    r"row 3, column 'größe': '4000.25' is not": EUROPEAN.replace("4000,", "4000."),
    r"row 2, column 'a': '1,234' could": "a;species\n1,234;x\n5;y",
    r"row 2, column 'a': '1.234' could": "a;species\n1.234;x\n5;y",
    r"row 3 is unreadable": CLEAN.replace("007\n0", '"007\n0'),
    r"two columns named 'length'": CLEAN.replace("größe", "length"),
    r"columns are \['length', 'größe', 'kind'\]": CLEAN.replace("species", "kind"),
    r"(?s)only 'Sheet' was read.*sheet=": workbook([["Read me"], ["first"]], data=[]),
    r"two columns named 'column 2'": "a,,column 2,species\n1,2,3,x",
    r"row 302 has 3 cells": "a,species\n" + "1,x\n2,y\n" * 150 + "3,x,y\n",
    r"no rows": "a,species\n",
    r"no header": "",
    r"not text": b"\x81\n\0\0\0\0\x81",
    r"a picture": b"\x89PNG\r\n\x1a\n\0\0\0\0\x81",
    r"a PDF": b"%PDF-1.4\n1,2\n3,4\n",
    r"a web page": "\n<!DOCTYPE html>\n<p>a,b</p>\n<p>c,d</p>",
    r"JSON": '[{"a": 1, "species": "x"},\n{"a": 2, "species": "y"}]',
    r"not a table": "Dear all\nHere is the data that I promised\nBest wishes to you\nAnn",
    r"3 cells in each row: see row 3": CLEAN.replace("-3", "").replace(",", " "),
    r"header is missing.*column 3": CLEAN.partition("\n")[2],
    r"'species': '#REF!' is a spreadsheet's error": CLEAN.replace("6,é", "6,#REF!"),
    r"not a workbook": FORMS["xlsx"][:500],
    r"row 2, column 'a': 'True'": workbook([["a", "species"], [True, "x"]]),
    r"'#DIV/0!' is a spreadsheet's error": workbook([["a", "b", "species"], ["#DIV/0!", 1, "x"]]),
    r"limit of 10 MB": b"1" * 10_000_001,
    r"1,000,000 cells": b"1,2\n" * 1_100_000,
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_name_the_place_and_the_cause(message):
    with pytest.raises(ValueError, match=message):
        read(REFUSALS[message])


def test_each_fix_that_a_message_offers_works(tmp_path):
    assert read(CLEAN.replace("-3", "tall"), ignore=["Length"]).feature_names == ["größe"]
    indexed = read(",a,species\n0,1.5,x\n1,2.5,y", None, ignore=["column 1"])
    assert indexed.X.tolist() == [[1.5], [2.5]]
    gappy = read(CLEAN.replace("-3", "NA"), allow_empty=True)
    assert np.isnan(gappy.X[1, 0])
    assert "1 empty" in gappy.notes[0]
    (path := tmp_path / "mine.csv").write_text("a;species\n1,234;x\n5;y")
    assert [read_table(path, decimal=mark).X[0, 0] for mark in ".,"] == [1234, 1.234]
    with pytest.raises(ValueError, match=r"mine\.csv"):
        read_table(path)


def test_an_error_cell_is_not_a_gap():
    book = workbook([["a", "species"], [1, "x"], ["#VALUE!", "y"], [2, "x"]])
    with pytest.raises(ValueError, match="row 3, column 'a': '#VALUE!'"):
        read(book, allow_empty=True, categories=True)


def test_the_chosen_sheet_is_read():
    book = workbook([["a", "species"], [1, "x"]], later=[["b", "species"], [2, "y"]])
    assert list_sheets(opened(book)) == ["Sheet", "later"]
    assert list_sheets(opened(CLEAN)) == []
    assert read(book).X.tolist() == [[1]]
    assert read(book, sheet="later").X.tolist() == [[2]]
    assert read_rows(opened(book), sheet="later").b.tolist() == [2]
    assert describe_table(opened(book), sheet="later").index[0] == "b"
    with pytest.raises(ValueError, match=r"no sheet 'other'.*'later'"):
        read(book, sheet="other")


@pytest.mark.parametrize(
    "rows",
    [
        ["1.5,2,x", "2.5,3,y", "3.5,2,x"],
        ["1,0.5,2", "2,0.7,1", "1,0.9,1"],
        ["p,x,s", "e,x,y", "p,b,s", "e,b,y"],
        ["ant,1,x", "bee,0,y", "cat,1,x"],
        ["?,2,x", "2.5,3,y", "3.5,2,x"],
        [",2,x", "2.5,3,y", "3.5,2,x"],
    ],
)
def test_a_file_with_no_header_keeps_its_first_row(rows):
    table = read("\n".join(rows), "column 3", categories=True, allow_empty=True)
    assert table.y.tolist() == [row[-1] for row in rows]
    assert "no header" in table.notes[0]


def test_a_header_of_numbers():
    spectra = "400,410,species\n1.5,2,x\n2.5,3,y\n3.5,2,x"
    assert read(spectra).feature_names == ["400", "410"]
    with pytest.raises(ValueError, match=r"could be a header.*header=True"):
        read(spectra, None)
    assert [len(read(spectra, None, header=header).y) for header in (True, False)] == [3, 4]
    assert len(read("0,1,2\n5,6,0\n7,8,1\n", None).y) == 2


N = 24
MIXED = {
    "Id": np.arange(N) + 100,
    "name": [f"Guest {i}" for i in range(N)],
    "remark": [f"she said that it was number {i} of the day" for i in range(N)],
    "born": [f"2001-03-{1 + i % 9:02}" for i in range(N)],
    "site": ["here"] * N,
    "deck": ["upper", "lower", ""] * (N // 3),
    "age": [20.5, 31, np.nan, 44] * (N // 4),
    "species": ["a"] * (N // 2) + ["b"] * (N // 2),
}


def test_one_report_covers_every_column():
    report = describe_table(opened(csv(**MIXED)))
    assert report["kind"].tolist() == [
        "identifier", "identifier", "free text", "date", "constant",
        "category", "number", "category",
    ]  # fmt: skip
    assert report["empty"].tolist() == [0, 0, 0, 0, 0, 8, 6, 0]
    assert report.loc["deck", "distinct"] == 2


def test_one_error_covers_every_column_and_its_advice_works():
    with pytest.raises(ValueError) as caught:
        read(csv(**MIXED))
    message = str(pickle.loads(pickle.dumps(caught.value)))
    assert all(repr(name) in message for name in list(MIXED)[1:-1])
    assert "rows 8, 12, 16, 20 and 24" in message
    assert "decimal" not in message
    ignore = ["name", "remark", "born", "site"]
    assert f"ignore={ignore}" in message
    for options in [{"ignore": ignore}, {}]:
        table = read(csv(**MIXED), categories=True, allow_empty=True, **options)
        assert table.feature_names == ["age", "deck=lower", "deck=upper"]
        np.testing.assert_equal(table.X[:3], [[20.5, 0, 1], [31, 1, 0], [np.nan, 0, 0]])
        assert table.frame.deck.fillna("gap").tolist()[:3] == ["upper", "lower", "gap"]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (np.random.default_rng(0).permutation(N), "identifier"),
        (np.arange(N) ** 2, "number"),
        (np.delete(np.arange(1, N + 3), [4, 9]), "identifier"),
        (np.delete(np.arange(41, N + 43), [4, 9]), "number"),
        (np.random.default_rng(0).integers(0, 1000, N), "number"),
        (np.arange(N) + 0.5, "number"),
        ([*range(N - 1), "1O"], "number"),
        ([f"{i}%" for i in range(N)], "number"),
        (["0", "1", "2", "3+"] * (N // 4), "category"),
        (["x", ""] * (N // 2), "category"),
        ([f"{1 + i}/2/2020" for i in range(N)], "date"),
        ([f"{1 + i} Mar 2020" for i in range(N)], "date"),
        ([""] * N, "constant"),
    ],
)
def test_kinds(cells, kind):
    assert describe_table(opened(csv(c=cells, species=MIXED["species"]))).kind["c"] == kind


def test_a_guess_can_be_corrected():
    text = csv(dose=range(N), floor=[1, 2, 3] * (N // 3), species=MIXED["species"])
    with pytest.raises(ValueError, match=r"'dose' gives the label away.*ignore=.*kinds="):
        read(text)
    assert read(csv(dose=range(N), species=["a", "b"] * (N // 2))).feature_names == ["dose"]
    assert read(text, categories=True).feature_names == ["floor"]
    table = read(text, categories=True, kinds={"Dose": "number", "floor": "category"})
    assert table.feature_names == ["dose", "floor=1", "floor=2", "floor=3"]
    with pytest.raises(ValueError, match="not 'text'"):
        read(text, kinds={"floor": "text"})


def beside_classes(cells):
    return csv(size=np.arange(N) / 4, c=cells * (N // len(cells)), species=MIXED["species"])


WHOLE = {"categories": True, "allow_empty": True}
NOTES = {
    "If 'größe' is misspelled, name its encoding": (FORMS["cp1252"], {}),
    "decimal marks": (EUROPEAN, {}),
    "starts in row 3": (FORMS["title"], {}),
    "split at spaces": (FORMS["aligned by spaces"], {}),
    "one cell short": (FORMS["R"], {}),
    "identifies the rows: 'column 1'": (FORMS["pandas index"], {}),
    "comes again in row 4": (FORMS["header repeated"], {}),
    "last column, 'species'": (CLEAN, {"label": None}),
    "only 'Sheet' was read": (workbook([["a", "species"], [1, "x"]], later=[]), {}),
    "looks like data": ("400,410,species\n1.5,2,x\n2.5,3,y\n3.5,2,x", {}),
    "no label in rows 3 and 5": (CLEAN.replace("007", "NA"), {"skip_unlabelled": True}),
    "may only number the rows": (csv(mark=np.arange(N) ** 2, species=MIXED["species"]), {}),
    "identifies the rows: 'Id' and 'name'": (csv(**MIXED), WHOLE),
    "free text: 'remark'": (csv(**MIXED), WHOLE),
    "dates or times: 'born'": (csv(**MIXED), WHOLE),
    "that never changes: 'site'": (csv(**MIXED), WHOLE),
    "8 in 'deck' and 6 in 'age'": (csv(**MIXED), WHOLE),
    "Read as categories: 'deck'": (csv(**MIXED), WHOLE),
    "marked '?' count as empty": (beside_classes([1, 2, "?"]), WHOLE),
    "value never changes: 'c'": (beside_classes([7]), {}),
    "'Red' and 'red' in 'c'": (beside_classes(["red", "Red", "blue"]), WHOLE),
    "mix numbers and text": (beside_classes([0, 1, "l"]), WHOLE),
    "copy of it: 'c'": (beside_classes([0] * (N // 2) + [1] * (N // 2)), {}),
    "classes: 'É' and 'é'": (CLEAN.replace("6,é", "6,É"), {}),
    "classes: '007' and '7.0'": (CLEAN.replace("8,007", "8,7.0"), {}),
    "classes, perhaps by mistake: 'Total' in row 6": (CLEAN + "6,4016.25,Total", {}),
    "classes, perhaps by mistake: 'NA' in row 3": (CLEAN.replace("007", "NA"), {}),
    "repeat an earlier one: 1": (CLEAN + "7,8,007", {}),
}


@pytest.mark.parametrize("note", NOTES)
def test_each_choice_is_noted(note):
    content, options = NOTES[note]
    assert note in " ".join(read(content, **options).notes)


def test_a_clean_file_has_no_notes():
    assert read(CLEAN).notes == read(beside_classes([1, 5, 2])).notes == []


def test_new_rows_keep_every_column_and_every_digit():
    rows = read_rows(opened("code;size;wood\n007;1,5;north\n12345678901234567;NA;\n"))
    assert rows.code.tolist() == ["007", "12345678901234567"]
    np.testing.assert_equal(rows["size"].tolist(), [1.5, np.nan])
    assert rows.wood.isna().tolist() == [False, True]
    assert rows.index.tolist() == [2, 3]
    assert "decimal marks" in rows.attrs["notes"][0]
    assert read_rows(opened("size\n1.5\n"))["size"].tolist() == [1.5]
    with pytest.raises(ValueError, match="row 2, column 'column 3'"):
        read_rows(opened("a,b\n1,x,y\n2,z\n"))


def test_written_text_is_no_formula_and_no_file_is_replaced(tmp_path):
    rows = pd.DataFrame({"=name": ["=1+1", "@é", " +x", "-1"], "size": [-2.5, 3, np.nan, 0.1]})
    (path := tmp_path / "out.csv").write_text("precious")
    written = write_rows(rows, path)
    assert path.read_text() == "precious"
    assert written == write_rows(rows, path) == tmp_path / "out-2.csv"
    lines = written.read_text("utf-8").splitlines()
    assert lines == ["\ufeff'=name,size", "'=1+1,-2.5", "'@é,3", "' +x,", "-1,0.1"]


def test_random_tables_come_back_as_they_were_written(rng):
    for _ in range(40):
        n = rng.integers(6, 30)
        frame = pd.DataFrame(
            {
                "size": np.where(rng.random(n) < 0.2, np.nan, rng.normal(0, 500, n).round(2)),
                "wood": rng.choice(["far north", 'the "Oaks"', "a, b; c"], n),
                "species": np.resize(["é", "x y"], n),
            }
        )[rng.permutation(["size", "wood", "species"])]
        sep = rng.choice(list(",;\t| "))
        text = frame.to_csv(sep=sep, decimal=rng.choice([".", ","]), na_rep="NA", index=False)
        table = read(text, **WHOLE)
        np.testing.assert_equal(table.frame["size"].tolist(), frame["size"].tolist())
        assert table.frame.wood.tolist() == frame.wood.tolist()
        assert table.y.tolist() == frame.species.tolist()


def test_row_names_are_left_out_of_a_table_that_starts_further_right():
    frame = pd.DataFrame({"length": [1.5, 2, 1.5, 4], "species": list("abab")})
    frame.to_excel(file := io.BytesIO(), startcol=1)
    assert read(file.getvalue()).X.tolist() == [[1.5], [2], [1.5], [4]]


def test_a_gap_does_not_choose_the_decimal_mark():
    options = {"missing": ["-9.9"], "allow_empty": True}
    assert read("x;species\n1,5;a\n-9.9;b\n-9.9;a\n2;b", **options).X[0, 0] == 1.5
    with pytest.raises(ValueError, match="a decimal mark or a thousands mark"):
        read("x;species\n1,234;a\n-9.9;b\n2,500;a\n2;b", **options)
