"""From a file's bytes to its text."""

import codecs
import io
import re
from typing import BinaryIO

import chardet

WORD = re.compile(r"\w{0,12}[^\0-\x7f]\w{0,12}")
PIECE = 2**16


def read_up_to(file: BinaryIO | io.BufferedIOBase, n_bytes: int) -> bytes:
    """As `file.read(n_bytes)`, which would set all that memory aside for even a tiny file."""
    content = io.BytesIO()
    while piece := file.read(min(PIECE, n_bytes - content.tell())):
        content.write(piece)
    return content.getvalue()


def decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    """The text. A guess at any encoding but UTF-8 goes in `notes`."""
    if content.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"  # the file says so itself, as all that `write_rows` writes do
    name = encoding or _detected(content)
    try:
        text = content.decode(name)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"it is not text, or the encoding {name!r} does not fit ({error}). Name another, such "
            "as utf-8, cp1252, cp1250, cp850 or mac_roman."
        ) from None
    if not encoding and name.lower() not in ("ascii", "utf-8"):
        note = f"The file was read as {name}."
        if word := _first_word_beyond_ascii(text):
            note += f" If {word!r} is misspelled, name its encoding, such as cp1252."
        notes.append(note)
    return text


def _first_word_beyond_ascii(text: str) -> str:
    """The letter is sought first, since trying each word in turn is slow."""
    letter = re.search(r"[^\0-\x7f]", text)
    word = letter and WORD.search(text, max(0, letter.start() - 12))
    return word[0] if word else ""


def _detected(content: bytes) -> str:
    if b"\0" not in content and _is_utf8(content):
        return "utf-8"
    # Colab's kernel has chardet 5 loaded, which takes no options, and reads all of a file unasked.
    if chardet.__version__.startswith("5."):
        return chardet.detect(content)["encoding"] or "utf-8"
    return chardet.detect(content, max_bytes=len(content) + 1)["encoding"] or "utf-8"


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True
