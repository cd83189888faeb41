"""Data sets, users' tables and alignments."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from drbm_edu import datasets
from drbm_edu.datasets.magnet import Magnet

from .cases import Jobs, Table
from .inputs import new_rng, numbers_table, pictures, survey_table

TABLE = Table("data")
GERMAN = {"sep": ";", "decimal": ","}
# How a file is made: its cells, what pandas needs to know to read it, and how else it is written.
FILES = {
    "plain numbers": (numbers_table, {}, {}),
    "semicolons and decimal commas": (numbers_table, GERMAN, {}),
    "every cell in quotes": (numbers_table, {}, {"quoting": csv.QUOTE_ALL}),
    "tabs in UTF-16": (numbers_table, {"sep": "\t", "encoding": "utf-16"}, {}),
    "a survey, with NA": (survey_table, {}, {"na_rep": "NA"}),
    "a survey in cp1252, with semicolons": (survey_table, GERMAN | {"encoding": "cp1252"}, {}),
}
read_table = partial(datasets.read_table, categories=True, allow_empty=True)


def reading(read: Callable[[str], object], kind: str, n_rows: int) -> Jobs:
    make, dialect, writing = FILES[kind]
    make(n_rows).to_csv("table.csv", index=False, **dialect, **writing)
    return Jobs(partial(read, "table.csv"), partial(pd.read_csv, "table.csv", **dialect))


for kind in FILES:
    TABLE.add(f"read_table, {kind}", "pd.read_csv", partial(reading, read_table, kind), size=2000)
for read in (datasets.describe_table, datasets.read_rows):
    TABLE.add(read.__name__, "pd.read_csv", partial(reading, read, "a survey, with NA"), size=2000)


@TABLE.case("read_table, 100 rows", "pd.read_csv", size=200, counted="columns")
def wide_table(n_columns: int) -> Jobs:
    numbers_table(100, n_columns).to_csv("wide.csv", index=False)
    return Jobs(partial(read_table, "wide.csv"), partial(pd.read_csv, "wide.csv"))


@TABLE.case("list_sheets and read_table, a workbook", "pd.read_excel", size=500)
def workbook(n_rows: int) -> Jobs:
    survey_table(n_rows).to_excel("table.xlsx", index=False)
    return Jobs(
        lambda: read_table("table.xlsx", sheet=datasets.list_sheets("table.xlsx")[0]),
        partial(pd.read_excel, "table.xlsx", engine="openpyxl"),
    )


@TABLE.case("write_rows", "to_csv", size=2000)
def write_rows(n_rows: int) -> Jobs:
    survey_table(n_rows).to_csv("table.csv", index=False)
    rows = datasets.read_rows("table.csv")
    return Jobs(
        lambda: datasets.write_rows(rows, "ours.csv").unlink(), partial(rows.to_csv, "peer.csv")
    )


@TABLE.case("Dataset.from_arrays, train_and_val", "train_test_split", size=2000, tiny=100)
def from_arrays(n_rows: int) -> Jobs:
    X, y = pictures(n_rows)
    return Jobs(
        lambda: datasets.Dataset.from_arrays(X, y).train_and_val(),
        partial(train_test_split, X, y, stratify=y),
    )


def loading(name: str) -> Jobs:
    data = datasets.load(name)
    np.savez_compressed("arrays.npz", data.X_train, data.X_val, data.X_test)

    def floor() -> None:
        with np.load("arrays.npz", allow_pickle=True) as arrays:  # sparse rows are pickled
            dict(arrays)

    return Jobs(partial(datasets.load, name), floor)


for name in ("spirals", "mnist-5k", "mnist", "usps", "20newsgroups", "pmlb/dna"):
    TABLE.add(f"load {name}", "np.load, compressed", partial(loading, name))


def biopython(path: Path) -> object:
    from Bio import AlignIO

    return AlignIO.read(path, "fasta")


@TABLE.case(
    "read_alignment, sample, one_hot",
    "Biopython's read",
    size=2000,
    counted="sequences",
    needs=("Bio",),
)
def alignment(n_sequences: int) -> Jobs:
    letters = new_rng().choice(list("ACDEFGHIKLMNPQRSTVWY-"), (n_sequences, 100))
    path = Path("family.fasta")
    path.write_text("".join(f">s{n}\n{''.join(row)}\n" for n, row in enumerate(letters)), "utf-8")
    return Jobs(
        lambda: datasets.read_alignment(path).sample(n_sequences // 2).one_hot(),
        partial(biopython, path),
    )


@TABLE.case("ww_domains", "Biopython's read", needs=("Bio",))
def ww_domains() -> Jobs:
    family, path = datasets.ww_domains(), Path("ww.fasta")
    path.write_text("".join(f">s\n{row}\n" for row in family.sequences), "utf-8")
    return Jobs(datasets.ww_domains, partial(biopython, path))


@TABLE.case(
    "Magnet: sample, log_probability", "drawing as many spins", size=2000, counted="lattices"
)
def magnet(n_lattices: int) -> Jobs:
    def ours() -> None:
        magnet = Magnet(2.5)
        magnet.log_probability(magnet.sample(n_lattices, 0))

    return Jobs(ours, lambda: new_rng().choice([-1, 1], (n_lattices, 64)))
