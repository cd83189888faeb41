"""The names that a line of text may use, and what each one stands for."""

import re
from collections.abc import Callable, Iterable
from functools import partial

import sympy as sp
from sympy.core.function import AppliedUndef

from .algebra import sigmoid
from .names import Formula, indexed, named_in
from .spelling import GREEK, plain, spellings, standard

_AS_WRITTEN: dict[str, Formula] = {
    "exp": sp.exp,
    "sqrt": sp.sqrt,
    "σ sigma sigmoid expit": sigmoid,
    "sinh": sp.sinh,
    "cosh": sp.cosh,
    "tanh": sp.tanh,
    "coth": sp.coth,
    "sech": sp.sech,
    "atanh artanh arctanh": sp.atanh,
    "sin": sp.sin,
    "cos": sp.cos,
    "tan": sp.tan,
    "atan arctan": sp.atan,
    "erf": sp.erf,
    "erfc": sp.erfc,
    "abs Abs": sp.Abs,
    "min Min": sp.Min,
    "max Max": sp.Max,
    "factorial": sp.factorial,
    "binomial": sp.binomial,
}
_OTHERS: dict[str, Formula] = {
    "e": sp.E,
    "π pi": sp.pi,
    "oo inf": sp.oo,
    "log ln": lambda x: sp.log(x, evaluate=False),  # sympy would not show a second argument
    "softplus": lambda x: sp.log(sp.Add(1, sp.exp(x, evaluate=False), evaluate=False)),
    "KroneckerDelta": sp.KroneckerDelta,
    "Σ Sum sum": sp.Sum,
    "Π Product prod": sp.Product,
    "∫ Integral": sp.Integral,
    "Derivative diff": sp.Derivative,
    "Limit lim": lambda formula, variable, point: sp.Limit(formula, variable, point, "+-"),
}
USUAL = {
    name: partial(function, evaluate=False)
    for names, function in _AS_WRITTEN.items()
    for name in names.split()
}
USUAL |= {name: meaning for names, meaning in _OTHERS.items() for name in names.split()}

LETTER = rf"(?:{'|'.join(GREEK)}|[^\W\d_])"
_NAME_GOES_ON = re.compile(r"[\d_']|\[\w+\]")
_SUBSCRIPT = re.compile(r"_?(\d+)|_([a-z]+|\w)|_(?=\{)|(?=\[)")


class Vocabulary:
    """Maps each spelling to a symbol, or to a function that builds a formula.

    If it `is_open`, a letter that it has not met becomes a new symbol.
    """

    def __init__(self, known: Iterable[Formula] = (), *, is_open: bool = False) -> None:
        self.is_open = is_open
        self.meanings: dict[str, Formula] = dict(USUAL)
        self.bases: dict[str, sp.IndexedBase] = {}
        self.names: dict[str, Formula] = {}  # all but the usual ones, each under one spelling
        for thing in known:
            self.learn(thing)

    def learn(self, thing: Formula) -> None:
        """Add a symbol, an indexed symbol, an undefined function, or all those in a formula."""
        if isinstance(thing, sp.IndexedBase):
            self.names.setdefault(f"{thing}[…]", thing)
            self.bases = dict.fromkeys(spellings(str(thing)), thing) | self.bases
        elif isinstance(thing, sp.FunctionClass):
            self._learn_function(thing)
        elif thing.is_Symbol:
            symbol = self.names.setdefault(standard(thing.name), thing)
            self.meanings |= dict.fromkeys(spellings(thing.name), symbol)
        else:
            for named in named_in(thing):
                if isinstance(named, AppliedUndef):
                    self.learn(named.func)
                elif named.is_Indexed:
                    self.learn(named.base)
                elif named in thing.free_symbols:
                    self.learn(named)

    def _learn_function(self, function: Formula) -> None:
        name = function.__name__.rstrip("'")
        self.names.setdefault(f"{name}(…)", function)
        for primes in ("", "'", "''"):
            meaning = function if function.__name__ == name + primes else sp.Function(name + primes)
            self.meanings |= {spelling + primes: meaning for spelling in spellings(name)}

    def declare(self, name: str) -> Formula:
        """Make a name known: "score" as a symbol, "s[]" with indices, or "A()" as a function."""
        name = plain(name)
        if name.endswith("()"):
            thing = sp.Function(standard(name.removesuffix("()")))
        elif name.endswith("[]"):
            thing = indexed(standard(name.removesuffix("[]")))
        else:
            thing = self.names.get(standard(name), sp.Symbol(standard(name), real=True))
        self.learn(thing)
        return thing

    def with_index(self, name: str) -> "Vocabulary":
        """A vocabulary for one line, in which a sum or an integral has this variable."""
        if standard(name) in self.names:
            return self
        wider = self if self.is_open else Vocabulary(self.names.values())
        wider.declare(name)
        return wider

    def take(self, text: str) -> tuple[Formula, str] | None:
        """The meaning of the longest name with which the text begins, and the rest of the text."""
        found = self._known(text)
        if self.is_open and (new := self._new_name(text)):
            name, length = new
            if found is None or len(text) - len(found[1]) < length:
                self.declare(name)
                return self._known(text)
        return found

    def _known(self, text: str) -> tuple[Formula, str] | None:
        starts = [name for name in (*self.meanings, *self.bases) if text.startswith(name)]
        for name in sorted(starts, key=len, reverse=True):
            rest = text.removeprefix(name)
            if name in self.bases and (subscript := _SUBSCRIPT.match(rest)):
                number, letters = subscript.groups()
                indices = number or ",".join(letters or "")
                brackets = f"[{indices}]" if indices else ""
                return _entry_of(self.bases[name]), brackets + rest[subscript.end() :]
            if name in self.meanings and not _NAME_GOES_ON.match(rest):
                return self.meanings[name], rest
        return None

    def _new_name(self, text: str) -> tuple[str, int] | None:
        """What to declare for the start of the text, and how many characters that explains."""
        words = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))
        if numbered := re.match(rf"{LETTER}(_?\d+|_\{{\d+\}})", text):
            return None if self._is_entry(text) else (numbered[0], numbered.end())
        if entry := re.match(rf"({words or LETTER}|{LETTER})[\[_]", text):
            return None if self._is_entry(text) else (f"{entry[1]}[]", entry.end())
        if letter := re.match(rf"{LETTER}'*", text):
            return letter[0], letter.end()
        return None

    def _is_entry(self, text: str) -> bool:
        starts = (name for name in self.bases if text.startswith(name))
        return any(_SUBSCRIPT.match(text, len(name)) for name in starts)

    def unknown(self, name: str) -> str:
        """A sentence on a name that means nothing here."""
        if self.is_open:
            return f'{name} is no known name. Put spaces in a product, or give symbols="{name}".'
        return f"{name} has no meaning here. The symbols are {', '.join(self.names) or 'none'}."

    def adopt(self, formula: Formula) -> Formula:
        """A sympy formula in our own symbols, whoever declared those that it has."""
        entries = [entry for entry in formula.atoms(sp.Indexed) if str(entry) in self.meanings]
        formula = formula.xreplace({entry: self.meanings[str(entry)] for entry in entries})
        ours = {}
        for named in named_in(formula):
            if named.is_Indexed:
                known: Formula = self.bases.get(str(named.base))
                ours[named.base] = known
            elif isinstance(named, AppliedUndef):
                known = self.meanings.get(named.name)
            elif named in formula.free_symbols:
                known = self.names.get(standard(named.name))
                ours[named] = known
            else:
                continue
            if known is None:
                raise ValueError(self.unknown(str(named)))
        return formula.xreplace(
            {theirs: known for theirs, known in ours.items() if theirs != known}
        )


def _entry_of(base: sp.IndexedBase) -> Callable[..., Formula]:
    return lambda *indices: base[indices]
