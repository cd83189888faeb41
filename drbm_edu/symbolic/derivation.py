"""Derivations that are written by hand, with sympy as the referee."""

import re
import sys
import textwrap
from numbers import Number
from typing import Any

import sympy as sp
from IPython import get_ipython
from IPython.display import display
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean
from sympy.printing.latex import LatexPrinter

from .algebra import exact
from .instances import FALSE
from .referee import Referee, parts_of

WIDTH = 78  # of a slide, in letters of text
OPERATORS = (sp.Sum, sp.Product, sp.Integral, sp.Derivative, sp.Limit)
# MathJax and KaTeX disagree on escapes inside \text{}, so these are set outside it.
SPECIAL = {"\\": r"\backslash", "^": r"\wedge", "~": r"\sim", "<": r"\lt", ">": r"\gt"}
SPECIAL |= {character: "\\" + character for character in "$%&#_{}"}


def indexed(names: str, **assumptions: bool) -> Any:
    """Real symbols that take subscripts: after `s, W = indexed("s W")`, write s[k] or W[i, j]."""
    options: dict[str, Any] = {"real": True} | assumptions
    return sp.symbols(names, cls=sp.IndexedBase, **options)


def steps(
    start: Any, *lines: tuple[Any, str], given: Any = None, left: str = "", label: str = ""
) -> None:
    """Display a derivation, and check that each line equals the one before.

    Each line is a pair, `(formula, "why")`, and is marked as proved, checked on instances, or
    undecided. The first false line raises a ValueError, with values at which it fails.

    `given` is a condition such as `alpha < 0`, a definition such as `sp.Eq(Z, a + b)`, or a list
    of those. `left` is LaTeX to stand before the first equals sign, and is not checked. `label`
    is the number of the equation.
    """
    if not lines:
        raise ValueError('A derivation needs a line after its start: steps(start, (line, "why")).')
    for number, line in enumerate(lines, start=1):
        if not is_pair(line):
            raise ValueError(f'Line {number} must be a pair in brackets, as in (a + b, "why").')
    if not isinstance(left, str) or not isinstance(label, str):
        raise ValueError('left and label must be strings, as in left="F(v)", label="A.14".')
    written = [as_formula(start, "The start")]
    written += [as_formula(line, f"Line {n}") for n, (line, _) in enumerate(lines, start=1)]

    with sp.evaluate(True):
        formulas, notes = list(map(tidied, written)), []
        referee = Referee(formulas, as_conditions(given))
        for number, (_, reason) in enumerate(lines, start=1):
            before, this = f"line {number - 1}" if number > 1 else "the start", f"line {number}"
            status, evidence = referee.rule(formulas[number - 1], formulas[number], (before, this))
            if status == FALSE:
                raise ValueError(f'Line {number} ("{reason}") does not equal {before}. {evidence}')
            notes.append((reason, status))
        latex = _typeset(written, notes, left, label)
    marks = [f"{reason} [{status}]" for reason, status in notes]
    if hasattr(get_ipython(), "kernel"):
        # No formulas in the plain text: nbval compares it, and their order depends on sympy.
        display({"text/latex": latex, "text/plain": "\n".join(marks)}, raw=True)
    else:
        rows = (f"\n= {line}   {mark}" for line, mark in zip(written[1:], marks, strict=True))
        start = f"{left} = {written[0]}" if left else f"  {written[0]}"
        say("".join([start, *rows, f"   ({label})" if label else ""]))


def tidied(formula: Any) -> Any:
    """The formula as sympy would evaluate it, with exact numbers, and with A′ as a derivative."""
    if isinstance(formula, sp.IndexedBase):
        raise ValueError(f"{formula} needs an index, as in {formula}[j].")
    if not formula.args:
        return exact(formula) if formula.is_Float else formula
    parts = [tidied(part) for part in parts_of(formula)]
    if isinstance(formula, AppliedUndef) and formula.name.endswith("'") and len(parts) == 1:
        name, t = formula.name.rstrip("'"), sp.Dummy("t")
        n_primes = len(formula.name) - len(name)
        return sp.Subs(sp.Derivative(sp.Function(name)(t), t, n_primes), t, *parts)
    return formula.base[tuple(parts)] if formula.is_Indexed else formula.func(*parts)


def as_formula(line: Any, which: str) -> Any:
    formula = sp.sympify(line) if isinstance(line, Number) else line
    if not isinstance(formula, sp.Expr) or formula.is_Matrix or formula.has(sp.MatrixSymbol):
        raise ValueError(
            f"{which} must be one number or one sympy formula, with no quotes and no equals sign, "
            f"but it is the {type(line).__name__} {str(line)[:80]}."
        )
    return formula


def as_conditions(given: Any) -> list[Any]:
    listed = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
    for condition in listed:
        if not isinstance(condition, Boolean) or condition.is_Symbol or condition == sp.false:
            raise ValueError(
                "given takes conditions that can hold, such as alpha < 0, and definitions, such as "
                f"sp.Eq(Z, a + b). It got {condition!r}."
            )
    return [part for whole in listed for part in sp.And.make_args(tidied(whole)) if part.args]


def is_pair(line: Any) -> bool:
    return isinstance(line, tuple | list) and len(line) == 2 and isinstance(line[1], str)


def say(words: str) -> None:
    """Print, even to a console that has no ✓ or α."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(words.encode(encoding, "backslashreplace").decode(encoding))


class Printer(LatexPrinter):
    """sympy's own printer reorders terms, and merges the fractions in a line into one."""

    def parts(self, formula: Any) -> list[Any]:
        """Terms or factors as they were typed. If sympy has lost that order, simple ones first."""

        def rank(part: Any) -> tuple[Any, ...]:
            latex = sp.latex(part)
            late = (isinstance(part, OPERATORS), part.is_Add) if formula.is_Mul else latex[0] == "-"
            return late, not part.is_number, sp.count_ops(part), "\\" in latex, str(part)

        given, parts = formula.args, []
        if formula.func(*given).args == given:
            given = sorted(given, key=rank)
        for part in given:
            is_fraction = part.is_Mul and any(map(_is_divisor, part.args))
            parts += self.parts(part) if part.func == formula.func and not is_fraction else [part]
        return parts

    def terms(self, formula: Any) -> list[str]:
        first, *others = map(self._print, self.parts(formula) if formula.is_Add else [formula])
        return [first, *(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in others)]

    def _print_Add(self, formula: Any, order: Any = None) -> str:
        return "".join(self.terms(formula))

    def _print_Mul(self, formula: Any) -> str:
        # sympy 1.14 sends 1/x here too, though it is a power.
        first, *others = self.parts(formula) if formula.is_Mul else [formula]
        above, below, sign = [], [], "-" if first.is_Number and first.is_negative else ""
        for factor in [-first if sign else first, *others]:
            if _is_divisor(factor):
                power = sp.Pow(factor.base, -factor.exp, evaluate=False)
                below.append(factor.base if factor.exp == -1 else power)
            else:
                above.append(sp.S(factor.p) if factor.is_Rational else factor)
                below += [sp.S(factor.q)] if factor.is_Rational and factor.q > 1 else []
        top, bottom = (self._row([f for f in row if f != 1], bool(below)) for row in (above, below))
        return rf"{sign}\frac{{{top}}}{{{bottom}}}" if below else sign + top

    def _row(self, factors: list[Any], is_in_fraction: bool) -> str:
        row = ""
        for place, factor in enumerate(factors, start=1):
            shown, is_alone = self._print(factor), is_in_fraction and len(factors) == 1
            is_open = isinstance(factor, OPERATORS) and place < len(factors)
            if (is_open or factor.is_Add or shown[0] == "-") and not is_alone:
                shown = rf"\left({shown}\right)"
            gap = " " if shown.startswith(r"\left") else r" \, "
            row += (r" \cdot " if re.match(r"(\\frac{)?\d", shown) else gap) * bool(row) + shown
        return row or "1"

    def _print_Derivative(self, formula: Any) -> str:
        """A product or a Σ goes in brackets, which sympy 1.14 leaves out."""
        latex, inner = super()._print_Derivative(formula), self._print(formula.expr)
        if (formula.expr.is_Mul or isinstance(formula.expr, OPERATORS)) and latex.endswith(inner):
            return rf"{latex.removesuffix(inner)}\left({inner}\right)"
        return str(latex)

    def _print_AppliedUndef(self, call: Any, exp: str = "") -> str:
        name = call.name.rstrip("'")
        shown = self._print(sp.Symbol(name)) + call.name.removeprefix(name)
        shown += rf"\!\left({', '.join(map(self._print, call.args))}\right)"
        return f"{shown}^{{{exp}}}" if exp else str(shown)


def _is_divisor(factor: Any) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Number and factor.exp < 0)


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


def _typeset(lines: list[Any], notes: list[Any], left: str, label: str) -> str:
    """LaTeX that MathJax and KaTeX both read, narrow enough for a slide."""
    room, printer, broken = WIDTH - _width(left) - 4, Printer(), []
    for first, *terms in map(printer.terms, lines):
        broken.append(rows := [first])
        for term in terms:
            rows += [""] * (_width(rows[-1] + term) > room - 3)
            rows[-1] += term
    broken[-1][-1] += rf" \qquad {_text(f'({label})')}" * bool(label)
    # The reasons stand beside the lines if there is room, and else under them.
    spare = int(room - max(_width(row) for rows in broken for row in rows) - 4)
    letters, tab = (spare, " && ") if spare >= 22 else (int(room - 4), r" \\ & \qquad ")

    first, *others = (r" \\ & \quad {}".join(rows) for rows in broken)
    table = [f"{left} & = {first}" if left else rf"& \phantom{{{{}}={{}}}} {first}"]
    for line, (reason, status) in zip(others, notes, strict=True):
        words = textwrap.wrap(reason, letters) or [""]
        gap = r" \  " if len(words[-1]) + len(status) + 3 <= letters else r" \\ "
        note = r" \\ ".join(map(_text, words)) + rf"{gap}{{\color{{gray}}\text{{[{status}]}}}}"
        table.append(rf"& = {line}{tab}\begin{{array}}{{l}} {note} \end{{array}}")
    body = r" \\[0.3em] ".join(table)
    return rf"$\displaystyle \begin{{aligned}} {body} \end{{aligned}}$"
