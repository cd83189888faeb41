"""From a DataFrame's columns to a model's inputs."""

import re
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from .columns import codes_in, composed, gaps_in, plain
from .findings import rows_named
from .writing import own_cells

MAX_INPUT_CELLS = 50_000_000

Categories = list[list[str] | None]  # for each column, its categories, or None if it holds numbers


def as_frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        if hasattr(X, "frame"):
            raise TypeError("Give TableClassifier the table's inputs, table.frame, not the table.")
        rows = np.array(X, dtype=object) if isinstance(X, list) else X
        return pd.DataFrame(check_array(rows, dtype=None, ensure_all_finite=False))
    if X.empty:
        raise ValueError(f"X needs at least one row and one column, but its shape is {X.shape}.")
    if X.columns.has_duplicates:
        raise ValueError(f"Two columns are named {X.columns[X.columns.duplicated()][0]!r}.")
    return X


def categories_of(column: pd.Series) -> list[str] | None:
    """With "" for a gap. A DataFrame has said what each column holds, so nothing is guessed."""
    kind = pd.api.types.infer_dtype(column.dropna())
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return None
    if kind not in ("string", "categorical", "boolean"):
        raise ValueError(
            f"The column {column.name!r} holds {kind} values, and not just numbers or just text. "
            "Leave it out, or turn it into one of those."
        )
    return sorted({"" if pd.isna(cell) else composed(str(cell)) for cell in set(column)})


def check_width(frame: pd.DataFrame, categories: Categories) -> None:
    widths = [1 if known is None else len(known) for known in categories]
    if len(frame) * sum(widths) > MAX_INPUT_CELLS and max(widths) > 1:
        name = frame.columns[np.argmax(widths)]
        raise ValueError(f"{name!r} has {max(widths):,} categories, too many. Leave it out.")


def one_hot(frame: pd.DataFrame, categories: Categories) -> tuple[np.ndarray, list[str]]:
    """The columns of numbers, then a column of 0s and 1s for each category; and their names."""
    numbers = frame.loc[:, [known is None for known in categories]]
    parts, names = [numbers.to_numpy(float)], list(numbers)
    for name, known in zip(frame, categories, strict=True):
        if known is not None:
            parts.append(pd.Index(known).get_indexer(frame[name])[:, None] == np.arange(len(known)))
            names += [f"{name}={category}" for category in known]
    return np.hstack(parts), names


def select(frame: pd.DataFrame, wanted: list[Any]) -> pd.DataFrame:
    """The columns of these names, which another file may spell a little differently."""
    spare = list(frame.columns[~frame.columns.isin(wanted)])
    found = {
        name: [name] if name in frame else [c for c in spare if _meaning(c) == _meaning(name)]
        for name in wanted
    }
    if missing := [name for name, matches in found.items() if len(matches) != 1]:
        raise ValueError(
            f"These rows lack the columns {missing[:30]}, which the model needs. They have "
            f"{list(frame)[:30]}. Rename or add the columns; their cells may be empty."
        )
    return frame[[name for (name,) in found.values()]]


def as_in_training(
    frame: pd.DataFrame, categories: Categories, missing: list[str] | None
) -> pd.DataFrame:
    """Each column as floats, or as text with "" for a gap. `missing` is as in `read_table`."""
    columns = {
        name: _as_numbers(frame[name], cells, missing)
        if known is None
        else _as_known(frame[name], cells, known, missing)
        for name, cells, known in zip(frame, own_cells(frame), categories, strict=True)
    }
    return pd.DataFrame(columns, index=frame.index)


def _as_numbers(column: pd.Series, cells: list[Any], missing: list[str] | None) -> np.ndarray:
    gaps = column.isna().to_numpy()
    if missing or column.dtype.kind not in "iuf":
        texts = pd.Index(map(str, cells))
        gaps = gaps | texts.isin(gaps_in(texts, missing))
        column = column.astype(object).replace(re.compile(r"^(-?\d+),(\d\d?)$"), r"\1.\2")
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if (wrong := ~np.isfinite(numbers) & ~gaps).any():
        raise ValueError(
            f"The model needs finite numbers, but the column {column.name!r} holds "
            f"{str(cells[wrong.argmax()])!r} ({rows_named(column.index[wrong])}). Correct those "
            "cells, or leave them empty."
        )
    coded = np.isin(numbers, list(codes_in(missing, "."))) if missing else False
    return np.where(gaps | coded, np.nan, numbers)


def _as_known(
    column: pd.Series, cells: list[Any], known: list[str], missing: list[str] | None
) -> list[str]:
    """A category of training comes first: NA may be one, though `read_rows` took it for a gap."""
    texts = ["" if pd.isna(cell) else str(cell) for cell in cells]
    new, alike = set(texts) - set(known), {_meaning(mark): "" for mark in missing or []}
    alike |= {_meaning(category): category for category in known}
    gaps = gaps_in(new, missing, among_numbers=False)
    if not missing:  # then the gaps that `read_rows` found stand too
        gaps.update(compress(texts, column.isna()))
    meant = {text: "" if text in gaps else alike.get(_meaning(text), text) for text in new}
    return [meant.get(text, text) for text in texts]


def _meaning(value: Any) -> str:
    """The same for 7, "7.0" and "007", for "Bill mm" and "bill_mm", and for "=x" and "'=x"."""
    try:
        return str(float(str(value).replace(",", ".")))
    except ValueError:
        return plain(str(value).removeprefix("'").replace("_", " "))
