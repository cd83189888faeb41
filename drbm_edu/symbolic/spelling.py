"""The many ways to type one thing: α₀ or alpha_0, − or -, x² or x^2."""

import re
import unicodedata
from itertools import groupby

_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi "
    "pi rho sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip(_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψω", strict=True))
GREEK |= {name.capitalize(): letter.upper() for name, letter in GREEK.items()}
SPELLED_OUT = {letter: name for name, letter in GREEK.items()}

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐", "-")
    | dict.fromkeys("·⋅×∙∗", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("′’", "'")
    | {"≤": "<=", "≥": ">=", "≠": "!=", "√": " sqrt ", "∞": " oo ", "∑": "Σ", "∏": "Π"}
)
_RAISED_OR_LOWERED = {"<super>": "^({})", "<sub>": "_{}", "<fraction>": "({})"}


def plain(text: str) -> str:
    """The text in the signs of a keyboard, but for its Greek letters."""
    pieces = []
    for kind, characters in groupby(text, lambda c: unicodedata.decomposition(c).partition(" ")[0]):
        piece = unicodedata.normalize("NFKC", "".join(characters))
        pieces.append(_RAISED_OR_LOWERED.get(kind, "{}").format(piece))
    text = "".join(pieces).translate(_SIGNS)
    text = re.sub(r"\b(sp|np|math|symbolic|scipy|special)\.(?=[A-Za-z])", "", text)
    return re.sub(r"\|([^|]+)\|", r" abs(\1)", text).strip()


def _head_and_subscript(name: str) -> tuple[str, str]:
    match = re.fullmatch(r"([^\W\d_]+)(?:_?(\d\w*)|_(\w+)|_\{(\w+)\}|\[(\w+)\])", name)
    head, *subscripts = match.groups("") if match else (name, "")
    return SPELLED_OUT.get(head, head), "".join(subscripts)


def standard(name: str) -> str:
    """The spelling that sympy typesets best: alpha_0, for α0 or alpha[0]."""
    head, subscript = _head_and_subscript(name)
    return f"{head}_{subscript}" if subscript else head


def spellings(name: str) -> set[str]:
    """Each way in which a name may stand in plain text."""
    head, subscript = _head_and_subscript(name)
    heads = {head, GREEK.get(head, head)}
    if head == "lambda":
        heads.add("lam")  # as an argument must be named, since Python keeps the word for itself
    endings = {f"_{subscript}", f"_{{{subscript}}}", f"[{subscript}]"} if subscript else {""}
    if subscript[:1].isdigit():
        endings.add(subscript)
    return {name} | {head + ending for head in heads for ending in endings}
