"""One column of a user's table: what its cells mean, and what kind of column it is."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any
from unicodedata import normalize

GAPS = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
GAPS_AMONG_NUMBERS = GAPS | {".", "..", "...", "…", "-", "--", "---", "–", "—"}
MAX_CATEGORIES = 200

_GROUPS = " '’\xa0\u202f"  # thousands marks, besides the point or the comma
_NUMBERS = {
    point: re.compile(
        rf"[-+−]?(([1-9]\d{{0,2}}([{group}{_GROUPS}]\d{{3}})+|\d+)([{point}]\d*)?|[{point}]\d+)"
        r"([eE][-+−]?\d+)?"
    )
    for point, group in (".,", ",.")
}
_PLAIN_DIGITS = {p: str.maketrans(p + "−", ".-", group + _GROUPS) for p, group in (".,", ",.")}
# $5, 12 kg or 3%, but not the class 5A
_AMOUNT = re.compile(r"(?!\d+[A-Fa-f]$)[-+−$€£<>~(]{0,2}\s?\d[\d.,\s]*([eE][+-]?\d+)?\D{0,4}")
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|(nov|dec)(ember)?)\b"
)
_DATE = re.compile(
    rf"(?i)(\d{{4}}|\d\d?)([-/.])\d\d?\2\d|\d\d?:\d\d(?!\d)|\d\d?[- ]{_MONTH}|{_MONTH}[- ]\d"
)
_LIST = re.compile(r"[1-9]\d?(, ?[1-9]\d?)*")
_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!|#{3,})|Err:\d{3}")
_ID_NAME = re.compile(r"(?i:(^|[\W_])id$|^id[\W_]|^(index|row|unnamed: 0)$)|[a-z]I[dD]$")


def composed(cell: Any) -> Any:
    """One spelling for é, which a Mac may write as an e and an accent."""
    return normalize("NFC", cell) if isinstance(cell, str) else cell


def plain(name: Any) -> str:
    return " ".join(composed(str(name)).split()).casefold()


def gaps_in(
    cells: Collection[Any], missing: Sequence[str] | None = None, among_numbers: bool = True
) -> set[Any]:
    """The cells that are blank or one of `missing`, which by default are the usual marks."""
    if missing is None:
        usual = GAPS_AMONG_NUMBERS if among_numbers else GAPS
        return {cell for cell in cells if str(cell).casefold() in usual}
    return {"", *missing}.intersection(cells)


def codes_in(missing: Sequence[str], point: str) -> set[float]:
    """The values of the marks that are numbers. `point` settles one like 9,999."""
    numbers = numbers_in(missing, ".") | numbers_in(missing, ",") | numbers_in(missing, point)
    return set(numbers.values())


def numbers_in(cells: Collection[Any], point: str) -> dict[Any, float]:
    """The value of each cell that is a number under this decimal mark."""
    texts = [cell for cell in cells if isinstance(cell, str) and _NUMBERS[point].fullmatch(cell)]
    digits = "\n".join(texts).translate(_PLAIN_DIGITS[point]).split()  # at once, ten times as fast
    values = {c: x for c, x in zip(texts, map(float, digits), strict=True) if math.isfinite(x)}
    return values | {cell: float(cell) for cell in cells if not isinstance(cell, str)}


def is_number(cell: Any) -> bool:
    return not isinstance(cell, str) or any(form.fullmatch(cell) for form in _NUMBERS.values())


class Column:
    """The `cells` under one name. Each distinct cell is examined only once."""

    def __init__(
        self, name: str, place: int, written: dict[int, Any], missing: Sequence[str] | None
    ) -> None:
        self.name, self.named, self.missing = name or f"column {place + 1}", bool(name), missing
        self.hold(written)
        self.kind, self.names_rows = self._guess_kind(), False

    def hold(self, written: dict[int, Any]) -> None:
        """Take these cells, by their row numbers, in place of any others. The kind stays."""
        self.written = written
        self.rows, self.cells = list(written), [composed(cell) for cell in written.values()]
        self.counts = Counter(self.cells)
        self.numbers = {point: numbers_in(self.counts, point) for point in ".,"}
        self.find_gaps(".")

    def find_gaps(self, point: str) -> None:
        """Part the gaps from the values. The mark -99 covers -99.0 and -99,0 too."""
        texts = set(self.counts).difference(*self.numbers.values())
        among_numbers = len(self.counts) - len(texts) > len(texts - gaps_in(texts, self.missing))
        self.gaps = gaps_in(self.counts, self.missing, among_numbers)
        if codes := codes_in(self.missing or [], point):
            numbers = self.numbers["."] | self.numbers[","] | self.numbers[point]
            self.gaps |= {cell for cell, value in numbers.items() if value in codes}
        self.values = [cell for cell in self.counts if cell not in self.gaps]
        self.words = texts - self.gaps
        self.errors = set(filter(_ERROR.fullmatch, self.words))
        self.n_filled = sum(self.counts[value] for value in self.values)

    def _guess_kind(self) -> str:
        """A guess: number, category, identifier, free text, date or constant."""
        texts = [str(value) for value in self.values if value not in self.errors]

        def share(test: Callable[[str], Any]) -> float:
            return sum(bool(test(text)) for text in texts) / len(texts)

        if not texts or len(self.counts) == 1 < len(self.cells):
            return "constant"
        if self.holds_lists:
            return "category"
        if len(self.errors) == len(self.words):
            return "identifier" if self._counts_rows() else "number"
        if share(_DATE.match) > 0.8:
            return "date"
        # A few cells of text among measurements are mistakes, and not categories.
        amounts = share(_AMOUNT.fullmatch)
        has_fractions = any(re.search(r"\d[.,]\d", text) for text in texts)
        if (amounts >= 0.9 and len(texts) >= 10) or (amounts > 0.5 and has_fractions):
            return "number"
        seldom_repeats = len(texts) > max(10, self.n_filled / 2) or len(texts) == self.n_filled > 5
        if seldom_repeats and share(lambda text: len(text) > 40 or text.count(" ") > 4) < 0.3:
            return "identifier"
        return "free text" if seldom_repeats or len(texts) > MAX_CATEGORIES else "category"

    @property
    def holds_lists(self) -> bool:
        """A form writes two ticked boxes as 1,3: in order, and from the same few numbers."""
        if self.n_filled <= max(4, len(self.values)):
            return False
        if not all(_LIST.fullmatch(str(value)) for value in self.values):
            return False
        lists = [[int(box) for box in str(value).split(",")] for value in self.values]
        firsts, others = {boxes[0] for boxes in lists}, {b for boxes in lists for b in boxes[1:]}
        in_order = all(boxes == sorted(set(boxes)) for boxes in lists)
        are_halves = others == {5}  # as in the marks 1,5 and 2,5 and 5
        return max(map(len, lists)) > 2 or (in_order and bool(firsts & others) and not are_halves)

    def _counts_rows(self) -> bool:
        numbers = self.numbers["."]
        whole = [numbers[c] for c in self.values if c in numbers and numbers[c].is_integer()]
        if len(whole) < len(self.values) or len(whole) <= max(2, self.n_filled / 2):
            return False
        if _ID_NAME.search(self.name):
            return True
        packed = max(whole) - min(whole) < 1.25 * len(whole)
        rising = len(whole) >= 20 and whole == sorted(whole)
        return len(whole) == self.n_filled >= 8 and (packed or rising)

    def read(self, point: str | None) -> list[Any]:
        """Each cell as a number with this decimal mark, or else as text. A gap is NaN."""
        numbers = self.numbers[point] if point else {}
        return [math.nan if c in self.gaps else numbers.get(c, str(c)) for c in self.cells]

    def where(self, wanted: set[Any]) -> list[int]:
        """The rows that hold one of these cells."""
        return [n for n, cell in zip(self.rows, self.cells, strict=True) if cell in wanted]
