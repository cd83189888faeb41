"""Copies of lessons for Colab. Each is uploaded alone, so it carries all that it needs."""

import base64
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from . import lessons, links
from .blanks import refuse_typed_answers
from .unsolved import unsolved
from .writing import is_taken, template, write_new

ARCHIVES = (".whl", ".tar.gz", ".zip")
FOLDED = {"cellView": "form"}


def for_pip(address: str) -> str:
    """An address as a lecturer copies it, in the form that pip takes."""
    address = address.strip()
    parts = urlsplit(address)
    if address.startswith("git@") or parts.scheme in ("ssh", "git+ssh"):
        raise ValueError("Colab has no SSH key. Give the repository's https:// address.")
    if parts.hostname and ("/blob/" in parts.path or "/tree/" in parts.path):
        raise ValueError(
            f"{address} is a web page. Give the repository's own address, with @BRANCH after it "
            "if need be, or the address from which a wheel downloads."
        )
    if parts.path.endswith(ARCHIVES) or parts.scheme.startswith("git+"):
        return address
    if parts.scheme in ("http", "https", "file"):
        return f"git+{address}"
    if address.startswith("/"):
        return address
    # pip would take a bare name from a public index, where it could be anyone's package.
    raise ValueError(
        f"Colab cannot install from {address!r}. Give a git repository's https:// address, or "
        "the address or path of a wheel (.whl)."
    )


def write_copies(folder: Path, originals: list[Path], address: str, solutions: bool) -> list[Path]:
    """Write the copies that the folder lacks, and return the lessons that were added."""
    address = for_pip(address)
    copies = {lesson: _copy_of(lesson, address, solutions) for lesson in originals}
    for lesson in originals:
        if is_taken(old := folder / lesson.name) and not _installs_from(old, address):
            raise ValueError(
                f"{old} is there already, and does not install the course from {address}. "
                "Choose a new folder for the Colab copies."
            )
    return [lesson for lesson, text in copies.items() if write_new(folder / lesson.name, text)]


def _installs_from(copy: Path, address: str) -> bool:
    return any(f"address={address!r}," in cell.source for cell in lessons.read(copy).cells)


def _copy_of(lesson: Path, address: str, solutions: bool) -> str:
    notebook = lessons.read(lesson)
    cells = [cell for cell in notebook.cells if solutions or not lessons.is_solution(cell)]
    files = lessons.companions(lesson, [cell for cell in cells if cell.cell_type == "code"])
    if not solutions:
        refuse_typed_answers(lesson, notebook.cells)
        cells, spoilers = unsolved(cells)
        files |= {name: code.encode() for name, code in spoilers.items()}
    for cell in cells:
        if cell.cell_type == "markdown":
            text = links.with_pictures(cell.source, cell.pop("attachments", {}), lesson.parent)
            cell.source = links.rewrite(text, lambda _file, _section: None)
        elif lessons.has_tag(cell, "hide-input"):
            cell.metadata.update(FOLDED)
    notebook.cells = [_setup_cell(address, files), *cells]
    return lessons.to_json(notebook)


def _setup_cell(address: str, files: dict[str, bytes]) -> NotebookNode:
    packed = {name: base64.b64encode(content).decode() for name, content in files.items()}
    code = Template(template("colab_setup.txt")).substitute(address=repr(address), files=packed)
    metadata = FOLDED | {"slideshow": {"slide_type": "skip"}}
    return new_code_cell(code.strip(), metadata=metadata)
