"""From a file's bytes to its text."""

import codecs
import re

import chardet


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
        if word := re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", text):
            note += f" If {word[0]!r} is misspelled, name its encoding, such as cp1252."
        notes.append(note)
    return text


def _detected(content: bytes) -> str:
    if b"\0" not in content and _is_utf8(content):
        return "utf-8"
    # Colab's kernel has chardet 5 loaded, which takes no options, and reads all of a file unasked.
    options = {} if chardet.__version__.startswith("5.") else {"max_bytes": len(content) + 1}
    return chardet.detect(content, **options)["encoding"] or "utf-8"


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True
