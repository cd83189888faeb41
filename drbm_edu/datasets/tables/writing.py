"""From a DataFrame back to the user's own cells, and to a file."""

import json
import math
import re
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..._files import write_atomically
from .columns import is_number


def remember_cells(rows: pd.DataFrame, written: dict[str, dict[int, Any]]) -> None:
    """Keep the cells that their values do not spell: 1.10, which is 1.1, or NA, which is NaN."""
    cells = {
        name: {
            f"{n} {x}": written[name][n] for n, x in column.items() if _text(x) != written[name][n]
        }
        for name, column in rows.items()
    }
    rows.attrs["cells"] = json.dumps(cells)  # pandas copies attrs at each step, but not a string


def own_cells(rows: pd.DataFrame) -> list[list[Any]]:
    """Each column's values, with the file's own cell for any that is still as it was read."""
    cells = json.loads(rows.attrs.get("cells", "{}")) if rows.index.name == "row" else {}
    return [
        [cells[name].get(f"{n} {x}", x) for n, x in c.items()] if cells.get(name) else c.tolist()
        for name, c in rows.items()
    ]


def write_rows(rows: pd.DataFrame, path: str | PathLike[str]) -> Path:
    """Write a CSV file for a spreadsheet, in which no text can pass for a formula.

    Cells from `read_rows` that you have not changed are written as the file had them. No file is
    ever replaced: if another has that name, this one gets a number. Returns its path.
    """
    safe = pd.DataFrame([map(_text, column) for column in own_cells(rows)], dtype=object).T
    content = safe.to_csv(index=False, header=list(map(_text, rows))).encode("utf-8-sig")
    path = target = Path(path).expanduser()
    numbers = count(2)
    while target.exists() and not (target.is_file() and target.read_bytes() == content):
        target = path.with_stem(f"{path.stem}-{next(numbers)}")
    if not target.exists():
        with write_atomically(target) as file:
            file.write(content)
    return target


def _text(cell: Any) -> Any:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    is_formula = isinstance(cell, str) and re.match(r"\s*([=@]|[-+](?!-*$|[\d\s.,%]*$))", cell)
    return f"'{cell}" if is_formula and not is_number(cell) else cell
