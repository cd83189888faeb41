"""From a DataFrame back to the user's own cells, and to a file."""

import json
import re
from itertools import count
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..._files import write_atomically
from .cells import is_number, spelled

FORMULA = re.compile(r"\s*([=@]|[-+](?!-*$|[\d\s.,%]*$))")


def remember_cells(rows: pd.DataFrame, cells: list[pd.Series]) -> None:
    """Keep the cells that their values do not spell: 1.10, which is 1.1, or NA, which is NaN."""
    kept: dict[str, dict[str, str]] = {}
    for (name, values), written in zip(rows.items(), cells, strict=True):
        texts = _texts(values)
        differs = texts != written.to_numpy()
        triples = zip(rows.index[differs].tolist(), texts[differs], written[differs], strict=True)
        kept[name] = {f"{row} {text}": cell for row, text, cell in triples}
    rows.attrs["cells"] = json.dumps(kept)  # pandas copies attrs at each step, but not a string


def remembered(rows: pd.DataFrame) -> dict[str, dict[str, str]]:
    """What `remember_cells` kept for each column, unless the rows have been numbered anew."""
    return json.loads(rows.attrs.get("cells", "{}")) if rows.index.name == "row" else {}


def own_cells(column: pd.Series, kept: dict[str, str] | None) -> list[str]:
    """Each value as text, or as the file's own cell if it is still as it was read."""
    texts = _texts(column).tolist()
    if not kept:
        return texts
    return [kept.get(f"{row} {text}", text) for row, text in zip(column.index, texts, strict=True)]


def _texts(column: pd.Series) -> np.ndarray:
    """Each value as a cell. Numbers are slow to spell, so one that comes again is spelled once."""
    if column.dtype != np.float64:
        return np.array([spelled(value) for value in column.tolist()], object)
    codes, bits = pd.factorize(column.to_numpy().view(np.int64))  # as bits, 0 and −0 stay apart
    return np.array([spelled(value) for value in bits.view(np.float64).tolist()], object)[codes]


def write_rows(rows: pd.DataFrame, path: str | PathLike[str]) -> Path:
    """Write a CSV file for a spreadsheet, in which no text can pass for a formula.

    Cells from `read_rows` that you have not changed are written as the file had them. No file is
    ever replaced: if another has that name, this one gets a number. Returns its path.
    """
    kept = remembered(rows)
    columns = [map(_no_formula, own_cells(column, kept.get(name))) for name, column in rows.items()]
    names = [_no_formula(str(name)) for name in rows]
    table = pd.DataFrame(zip(*columns, strict=True), columns=names, dtype=object)
    content = table.to_csv(index=False).encode("utf-8-sig")
    path = target = Path(path).expanduser()
    numbers = count(2)
    while target.exists():
        if target.is_file() and target.read_bytes() == content:
            return target
        target = path.with_stem(f"{path.stem}-{next(numbers)}")
    with write_atomically(target) as file:
        file.write(content)
    return target


def _no_formula(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) and not is_number(cell) else cell
