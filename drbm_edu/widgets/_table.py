"""Lesson 10: upload a table, and compare the course's models with baselines on it."""

import io
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from .. import DBN, DRBM, datasets, plots
from ..datasets._cells import MAX_BYTES, read_cells
from ..datasets._table import under_header
from ..models import Progress
from ._controls import look, menu, tick
from ._live import LiveExplorer

N_FOLDS, MAX_CLASSES = 5, 50
DECIMALS = {"work it out": None, "point": ".", "comma": ","}


def _example() -> tuple[str, bytes]:
    cancer = load_breast_cancer(as_frame=True)
    frame = cancer.data.assign(diagnosis=cancer.target_names[cancer.target])
    return "breast_cancer.csv", frame.to_csv(index=False).encode()


def _opened(path: Path) -> tuple[str, bytes]:
    with path.open("rb") as file:
        return path.name, file.read(MAX_BYTES + 1)


class TableExplorer(LiveExplorer):
    """Five-fold cross-validation on an upload, on `path`, or on the breast cancer data.

    `table` is the data as it was read."""

    _alt = "The rows in each class of a table, and four models' errors over five folds."

    def __init__(self, path: str | PathLike[str] | None = None, **settings: Any) -> None:
        self._file = _example() if path is None else _opened(Path(path))
        self._listed: Any = None
        self.table: datasets.Table | None = None
        controls = {
            "upload": w.FileUpload(accept=".csv,.tsv,.txt,.xlsx", layout={"width": "280px"}),
            "label": menu("label", []),
            "ignore": w.SelectMultiple(description="leave out", rows=3, **look()),
            "decimal": menu("decimal mark", list(DECIMALS)),
            "allow_empty": tick("fill empty cells (median)", False),
        }
        self.controls = controls
        if settings:
            self._list_columns()  # a label can be chosen only once it is on offer
        super().__init__(controls, settings, (1, 1.3), head_start=N_FOLDS + 1)

    def _list_columns(self) -> None:
        """Offer a new file's columns, even if its cells then turn out to need mending."""
        self._setting = True
        try:
            self.controls["label"].options = self.controls["ignore"].options = []
            names = list(under_header(read_cells(self._file[1], None, [])[0], None, []))
            self.controls["label"].options = self.controls["ignore"].options = names
            self.controls["label"].value = names[-1]
            self._listed = self._file
        except ValueError as error:
            raise ValueError(f"Cannot read {self._file[0]}: {error}") from error
        finally:
            self._setting = False

    def _start(self) -> Iterator[Progress]:
        for upload in self._value("upload"):
            self._file = upload["name"], bytes(upload["content"])
        self.table = None
        self._errors: dict[str, list[float]] = {}
        if self._file != self._listed:
            self._list_columns()
        file = io.BytesIO(self._file[1])
        file.name = self._file[0]
        table = datasets.read_table(
            file,
            self._value("label"),
            ignore=self._value("ignore"),
            allow_empty=self._value("allow_empty"),
            decimal=DECIMALS[self._value("decimal")],
        )
        self._counts = counts = pd.Series(table.y).value_counts()
        if not 2 <= len(counts) <= MAX_CLASSES or counts.min() < N_FOLDS:
            raise ValueError(
                f"The label {table.label!r} has {len(counts)} classes, and the rarest, "
                f"{counts.idxmin()!r}, has {counts.min()} rows. The comparison needs 2 to "
                f"{MAX_CLASSES} classes of {N_FOLDS} rows or more. Is that the right column?"
            )
        self.table = table
        self._lay_out_again()
        return self._folds(table)

    def _folds(self, table: datasets.Table) -> Iterator[Progress]:
        folds = StratifiedKFold(N_FOLDS, shuffle=True, random_state=0).split(table.X, table.y)
        for fold, (train, test) in enumerate(folds):
            scale = make_pipeline(
                SimpleImputer(strategy="median", keep_empty_features=True), MinMaxScaler(clip=True)
            )
            X, y = scale.fit_transform(table.X[train]).astype(np.float32), table.y[train]
            models = {
                "commonest class": DummyClassifier(),
                "logistic regression": LogisticRegression(C=10, max_iter=1000),
                "DRBM": DRBM(30, random_state=fold),
                "DBN": DBN((50,), batch_size=20, dropout=0, max_epochs=50, random_state=fold),
            }
            for name, model in models.items():
                if isinstance(model, DRBM | DBN):
                    for _ in model.fit_steps(X, y):
                        yield Progress("", fold + 0.5, N_FOLDS)
                else:
                    model.fit(X, y)
                accuracy = model.score(scale.transform(table.X[test]), table.y[test])
                self._errors.setdefault(name, []).append(100 * (1 - accuracy))
            yield Progress("", fold + 1, N_FOLDS)

    def _draw(self, *axes: Any) -> str:
        classes, errors = axes
        if self.table is None:
            raise ValueError("No table has been read. Mend the file or the settings, then Reset.")
        counts = self._counts[:10]
        classes.barh(range(len(counts)), counts, color="grey")
        classes.set_yticks(range(len(counts)), [n[:18] for n in counts.index], parse_math=False)
        classes.set_title(self.table.label[:30], parse_math=False)
        classes.set(xlabel="rows", ylim=(len(counts) - 0.5, -0.5))
        plots.spread(errors, self._errors or {"logistic regression": [np.nan]}, "error (%)")
        errors.set(title="a dot for each fold", xlim=(0, None))
        rows, columns = self.table.X.shape
        return (
            f"{self._state()}: {int(self._progress.epoch)} of {N_FOLDS} folds. {self._file[0]} has "
            f"{rows:,} rows and {columns} inputs. {' '.join(self.table.notes)}"
        )
