"""One column of a user's table, and a guess at its kind."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from .cells import as_numbers, by_other_mark, composed, is_coded_gap, is_gap, spelled

MAX_CATEGORIES = 200
N_EXAMINED = 1000  # distinct cells, where a sample will do
NO_INPUT = {
    "identifier": "counts or identifies the rows",
    "free text": "holds free text",
    "date": "holds dates or times",
    "constant": "never changes",
}

# $5, 12 kg or 3%, but not the class 5A
_AMOUNT = re.compile(r"(?!\d+[A-Fa-f]$)[-+−$€£<>~(]{0,2}\s?\d[\d.,\s]*([eE][+-]?\d+)?\D{0,4}")
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|(nov|dec)(ember)?)\b"
)
_DATE = re.compile(
    rf"(?i)(\d{{4}}|\d\d?)([-/.])\d\d?\2\d|\d\d?:\d\d(?!\d)|\d\d?[- ]{_MONTH}|{_MONTH}[- ]\d"
)
LIST = re.compile(r"[1-9]\d?(, ?[1-9]\d?)*")
_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!|#{3,})|Err:\d{3}")
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no\.?|nr\.?)$|^id[\W_]|^(index|row|unnamed: 0|#)$)|[a-z]I[dD]$"
)


class Column:
    """The `cells` under one name: text, or numbers where pandas has read them all.

    Each `distinct` cell is examined once. `counts`, `numbers` and the masks `is_gap`, `is_word`,
    `is_unread` and `is_error` have an entry for each, and `codes` says which each row holds.
    """

    def __init__(
        self,
        name: str,
        cells: pd.Series,
        missing: Sequence[str] | None,
        point: str,
        is_first: bool,
    ) -> None:
        self.name = name or f"column {cells.name + 1}"  # pandas numbers them from 0
        self.is_named, self.is_first = bool(name), is_first
        self.cells, self.missing, self.point = cells, missing, point
        self.codes, self.distinct = pd.factorize(cells.to_numpy(), use_na_sentinel=False)
        if cells.dtype == object:
            if not "".join(self.distinct).isascii():
                merged, self.distinct = pd.factorize(np.frompyfunc(composed, 1, 1)(self.distinct))
                self.codes = merged[self.codes]
            self.numbers = as_numbers(self.distinct, point)
            failed = np.isnan(self.numbers)
            self.numbers[failed] = by_other_mark(self.distinct[failed], point)
        else:
            failed = ~np.isfinite(self.distinct)
            self.numbers = np.where(failed, np.nan, self.distinct)
        self.counts = np.bincount(self.codes)
        self.is_gap = self._find_gaps()
        self.is_word = np.isnan(self.numbers) & ~self.is_gap
        # Neither gaps, nor numbers with the file's decimal mark.
        self.is_unread = failed & ~self.is_gap
        self.is_error = self.matching(_ERROR.fullmatch, self.is_word)
        self.n_values = int(np.sum(~self.is_gap))
        self.n_filled = int(self.counts[~self.is_gap].sum())

    def without(self, rows: pd.Index) -> "Column":
        name = self.name if self.is_named else ""
        rest = Column(name, self.cells.drop(rows), self.missing, self.point, self.is_first)
        if self.kind == "identifier":  # though its count now has holes in it
            rest.kind = self.kind
        return rest

    def texts(self, chosen: np.ndarray, most: int | None = None) -> list[str]:
        """The distinct cells that this mask chooses."""
        cells = self.distinct[chosen][:most].tolist()
        return cells if self.cells.dtype == object else list(map(spelled, cells))

    def matching(self, test: Callable[[str], object], among: np.ndarray) -> np.ndarray:
        """A mask of the distinct cells that pass the test, among those of another mask."""
        passes = np.zeros(len(among), bool)
        passes[among] = [bool(test(text)) for text in self.texts(among)]
        return passes

    def rows(self, chosen: np.ndarray) -> pd.Index:
        """The numbers of the rows whose cells this mask chooses."""
        return self.cells.index[chosen[self.codes]]

    def as_text(self) -> np.ndarray:
        """Each row's text, or NaN for a gap."""
        texts = np.full(len(self.distinct), np.nan, dtype=object)
        texts[~self.is_gap] = self.texts(~self.is_gap)
        return texts[self.codes]

    def as_numbers(self) -> np.ndarray:
        """Each row's number, or NaN for a gap. A cell that cannot be read keeps its text."""
        values = np.where(self.is_gap, np.nan, self.numbers)
        if self.is_unread.any():
            values = np.where(self.is_unread, self.distinct, values.astype(object))
        return values[self.codes]

    @property
    def is_called_an_id(self) -> bool:
        return bool(_ID_NAME.search(self.name))

    @property
    def names_rows(self) -> bool:
        """R and pandas write a first column that has no name."""
        return self.is_first and not self.is_named and self.n_values == len(self.cells)

    @cached_property
    def kind(self) -> str:
        """A guess: number, category, identifier, free text, date or constant."""
        usable = ~self.is_gap & ~self.is_error
        if self.names_rows:
            return "identifier"
        if not usable.any() or len(self.distinct) == 1 < len(self.cells):
            return "constant"
        if self.holds_lists:
            return "category"
        if not (self.is_word & usable).any():
            return "identifier" if self._counts_rows() else "number"
        return self._kind_of_text(pd.Series(self.texts(usable, N_EXAMINED), dtype=object))

    @cached_property
    def holds_lists(self) -> bool:
        """A form writes two ticked boxes as 1,3: in order, and from the same few numbers."""
        if self.cells.dtype != object or self.n_filled <= max(4, self.n_values):
            return False
        texts = self.texts(~self.is_gap, N_EXAMINED)
        if not all(map(LIST.fullmatch, texts)):
            return False
        lists = [[int(box) for box in text.split(",")] for text in texts]
        firsts = {boxes[0] for boxes in lists}
        others = {box for boxes in lists for box in boxes[1:]}
        in_order = all(boxes == sorted(set(boxes)) for boxes in lists)
        are_halves = others == {5}  # as in the marks 1,5 and 2,5 and 5
        return max(map(len, lists)) > 2 or (in_order and bool(firsts & others) and not are_halves)

    def _find_gaps(self) -> np.ndarray:
        is_text = np.isnan(self.numbers)
        marked = self.matching(lambda text: is_gap(text, self.missing), is_text)
        if np.sum(~is_text) <= np.sum(is_text & ~marked):  # among words, a dash is a word too
            marked = self.matching(lambda text: is_gap(text, self.missing, False), marked)
        return marked | is_coded_gap(self.numbers, self.missing, self.point)

    def _counts_rows(self) -> bool:
        values = self.numbers[~self.is_gap]
        if len(values) <= max(2, self.n_filled / 2) or (values % 1 != 0).any():
            return False
        if self.is_called_an_id:
            return True
        if len(values) < max(8, self.n_filled):
            return False
        skipped = np.ptp(values) + 1 - len(values)
        return bool(skipped == 0 or (values.min() in (0, 1) and skipped < len(values) / 4))

    def _kind_of_text(self, texts: pd.Series) -> str:
        if texts.str.match(_DATE).mean() > 0.8:
            return "date"
        # A few cells of text among measurements are mistakes, and not categories.
        amounts = texts.str.fullmatch(_AMOUNT).mean()
        has_fractions = texts.str.contains(r"\d[.,]\d").any()
        if (amounts >= 0.9 and len(texts) >= 10) or (amounts > 0.5 and has_fractions):
            return "number"
        never_repeats = self.n_values == self.n_filled > 5
        if never_repeats or self.n_values > max(10, self.n_filled / 2):
            is_long = (texts.str.len() > 40) | (texts.str.count(" ") > 4)
            return "identifier" if is_long.mean() < 0.3 else "free text"
        return "free text" if self.n_values > MAX_CATEGORIES else "category"
