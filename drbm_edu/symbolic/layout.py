"""Lines one below another, in LaTeX that MathJax and KaTeX both read, and that fits a slide."""

import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from IPython import get_ipython
from IPython.display import display

from .names import Formula
from .printing import Printer

WIDTH = 78  # of a slide, in letters of text
# MathJax and KaTeX disagree on escapes inside \text{}, so these are set outside it.
SPECIAL = {"\\": r"\backslash", "^": r"\wedge", "~": r"\sim", "<": r"\lt", ">": r"\gt"}
SPECIAL |= {character: "\\" + character for character in "$%&#_{}"}
TICK, CROSS, DOUBT = "✓", "✗", "?"
MARKS = {
    TICK: r"{\color{green}\checkmark}",
    CROSS: r"{\color{red}\boldsymbol{\times}}",
    DOUBT: r"{\color{gray}?}",
    "": "",
}


class Row(NamedTuple):
    """A line to show. Its `mark` is the referee's status in `steps`, and one of `MARKS` else."""

    formula: Formula
    from_text: bool
    mark: str = ""
    reason: str = ""


def in_notebook() -> bool:
    return hasattr(get_ipython(), "kernel")


def show_derivation(
    rows: Sequence[Row], conditions: Sequence[Formula], left: str, label: str
) -> None:
    """Each row but the first stands after an equals sign, with its reason and its mark."""
    notes = [f"{row.reason} [{row.mark}]" for row in rows[1:]]
    if in_notebook():
        # No formulas in the plain text: nbval compares it, and their order depends on sympy.
        _display(_derivation_table(rows, conditions, left, label), "\n".join(notes))
        return
    lines = [f"{left} = {rows[0].formula}" if left else f"  {rows[0].formula}"]
    lines += [f"= {row.formula}   {note}" for row, note in zip(rows[1:], notes, strict=True)]
    if conditions:
        lines[-1] += f"   for {', '.join(map(str, conditions))}"
    if label:
        lines[-1] += f"   ({label})"
    print("\n".join(lines))


def show_marked(rows: Sequence[Row]) -> None:
    """A student's lines, numbered, as they were read."""
    if not in_notebook():
        for number, row in enumerate(rows, start=1):
            sides = row.formula.args if row.formula.is_Equality else [row.formula]
            print(f"{row.mark or ' '} {number}. {' = '.join(map(str, sides))}")
        return
    table = [
        rf"{MARKS[row.mark]} \quad {{\color{{gray}}{number}.}} \quad & "
        + _joined(_broken(row, WIDTH - 8))
        for number, row in enumerate(rows, start=1)
    ]
    plain = [f"line {number} {row.mark}".strip() for number, row in enumerate(rows, start=1)]
    _display(table, "\n".join(plain))


def as_equation(left: str, row: Row) -> str:
    """Markdown that displays a formula after the LaTeX `left`, in several lines if it is long."""
    pieces = _broken(row, WIDTH - _width(left) - 4)
    return rf"$$\begin{{aligned}} {left} & {_joined(pieces)} \end{{aligned}}$$"


def _display(table: list[str], plain: str) -> None:
    body = r" \\[0.3em] ".join(table)
    latex = rf"$\displaystyle \begin{{aligned}} {body} \end{{aligned}}$"
    display({"text/latex": latex, "text/plain": plain}, raw=True)


def _derivation_table(
    rows: Sequence[Row], conditions: Sequence[Formula], left: str, label: str
) -> list[str]:
    room = WIDTH - _width(left) - 4
    broken = [_broken(row, room - 3) for row in rows]
    if conditions:
        broken[-1][-1] += r" \quad \text{for } " + r", \, ".join(map(Printer().doprint, conditions))
    if label:
        broken[-1][-1] += rf" \qquad {_text(f'({label})')}"

    # The reasons stand beside the lines if there is room, and else under them.
    spare = int(room - max(_width(piece) for pieces in broken for piece in pieces) - 4)
    letters, tab = (spare, " && ") if spare >= 22 else (int(room - 4), r" \\ & \qquad ")

    first, *others = map(_joined, broken)
    table = [f"{left} & = {first}" if left else rf"& \phantom{{{{}}={{}}}} {first}"]
    for line, row in zip(others, rows[1:], strict=True):
        table.append(f"& = {line}{tab}{_note(row, letters)}")
    return table


def _note(row: Row, letters: int) -> str:
    words = textwrap.wrap(row.reason, letters) or [""]
    gap = r" \  " if len(words[-1]) + len(row.mark) + 3 <= letters else r" \\ "
    note = r" \\ ".join(map(_text, words)) + rf"{gap}{{\color{{gray}}\text{{[{row.mark}]}}}}"
    return rf"\begin{{array}}{{l}} {note} \end{{array}}"


def _broken(row: Row, room: float) -> list[str]:
    """The formula in pieces, each as many terms as there is room for."""
    first, *terms = Printer(row.from_text).terms(row.formula)
    pieces = [first]
    for term in terms:
        if _width(pieces[-1] + term) > room:
            pieces.append(term)
        else:
            pieces[-1] += term
    return pieces


def _joined(pieces: list[str]) -> str:
    return r" \\ & \quad {}".join(pieces)


def _text(words: str) -> str:
    pieces = re.split(f"([{re.escape(''.join(SPECIAL))}])", " ".join(words.split()))
    return "".join(f"{{{SPECIAL[p]}}}" if p in SPECIAL else rf"\text{{{p}}}" for p in pieces if p)


def _width(latex: str) -> float:
    """Roughly how many letters of text are as wide as a formula."""
    unseen = r"\\(left|right|limits|operatorname|text|,|!)|\\(?=log|tanh|cosh|sinh)"
    tokens = iter(re.findall(r"\\[a-zA-Z]+|.", re.sub(unseen, "", latex.replace(" ", "{}"))))

    def width(token: str) -> float:
        if token == "{":
            return sum(map(width, iter(lambda: next(tokens, "}"), "}")))
        if token == r"\frac":
            return max(width(next(tokens, "")), width(next(tokens, ""))) + 1
        if token in ("^", "_"):
            return 0.6 * width(next(tokens, ""))
        return {"+": 2.7, "-": 2.7, "=": 2.9, "(": 1.0, ")": 1.0}.get(token, 1.25)

    return sum(map(width, tokens))
