import io

import numpy as np
import pytest
from openpyxl import Workbook

from drbm_edu.datasets import read_table

CLEAN = "length,größe,species\n1.5,2,é\n-3,4000.25,007\n0.5,6,é\n7,8,007\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def workbook(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def read(content, label="species", **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(content), label, **options)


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


REFUSALS = {
    r"row 3, column 'length': 'tall' is not a number.*ignore": CLEAN.replace("-3", "tall"),
    r"row 3, column 'length'.*empty.*allow_empty": CLEAN.replace("-3", ""),
    r"row 3, column 'length': 'inf'": CLEAN.replace("-3", "inf"),
    r"row 5, column 'species': the label is empty": CLEAN.replace("8,007", "8,"),
    r"row 2, column 'column 4'.*no header": CLEAN.replace("2,é", "2,é,9"),
    r"row 3, column 'größe': '4000.25' is not": EUROPEAN.replace("4000,", "4000."),
    r"row 2, column 'a': '1,234' could": "a;species\n1,234;x\n5;y",
    r"row 2, column 'a': '1.234' could": "a;species\n1.234;x\n5;y",
    r"row 3 is unreadable": CLEAN.replace("007\n0", '"007\n0'),
    r"two columns named 'length'": CLEAN.replace("größe", "length"),
    r"columns are \['length', 'größe', 'kind'\]": CLEAN.replace("species", "kind"),
    r"no rows": "a,species\n",
    r"no header": "",
    r"not text": b"\x89PNG\r\n\x1a\n\0\0\0\0\x81",
    r"not a workbook": FORMS["xlsx"][:500],
    r"row 2, column 'a': 'True'": workbook([["a", "species"], [True, "x"]]),
    r"row 2, column 'a'.*empty": workbook([["a", "b", "species"], ["#DIV/0!", 1, "x"]]),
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
