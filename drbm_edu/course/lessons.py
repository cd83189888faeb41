"""Finding lessons, the course's own or a lecturer's, and reading them."""

import os
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode


def course_root() -> Path:
    """A wheel carries notebooks/ and docs/ inside the package; a checkout has them beside it."""
    package = Path(__file__).resolve().parents[1]
    for root in (package / "_course_files", package.parent):
        if (root / "notebooks" / "nbval.cfg").is_file():
            return root
    raise FileNotFoundError("This installation has no lessons. Install drbm_edu again.")


def in_folder(folder: Path) -> list[Path]:
    """The notebooks in a folder, in the order of their names."""
    found = sorted(folder.glob("[!.]*.ipynb"))
    if not found:
        raise ValueError(f"There are no notebooks in {folder}. Name the folder that holds them.")
    return found


def of_the_course() -> list[Path]:
    return in_folder(course_root() / "notebooks")


def number(lesson: Path) -> str:
    """The digits that begin a lesson's name, or else the whole name."""
    start = lesson.stem.partition("_")[0]
    return start if start.isdigit() else lesson.stem


def choose(word: str, among: list[Path]) -> Path:
    """The lesson that is meant by 4, 04 or its name."""
    named = [lesson for lesson in among if word in (lesson.name, lesson.stem)]
    found = named or [lesson for lesson in among if number(lesson).zfill(2) == word.zfill(2)]
    if not word or not found:
        choices = ", ".join(map(number, among))
        raise ValueError(f"There is no lesson {word!r}. Choose from: {choices}.")
    if len(found) > 1:
        choices = ", ".join(lesson.name for lesson in found)
        raise ValueError(f"Several lessons have the number {word}. Choose from: {choices}.")
    return found[0]


def find(word: str) -> Path:
    """A path means that file. A number, or a name that no file here has, means the course's."""
    path = Path(word).expanduser()
    if path.is_file() or path.name != word:
        return at(word)
    return choose(word, of_the_course())


def at(name: str) -> Path:
    """The notebook that has this path."""
    path = Path(name).expanduser().absolute()
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Name the notebooks in it.")
    if not path.is_file():
        raise FileNotFoundError(f"There is no notebook {path}.")
    return path


def read(path: Path) -> NotebookNode:
    """The notebook in a file, or an error that names the file."""
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise ValueError(f"{path} is not a Jupyter notebook.") from None
    return notebook


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def is_solution(cell: NotebookNode) -> bool:
    """By its tag, or by its look, since an author can forget the tag."""
    return has_tag(cell, "solution") or "<summary>Solution" in cell.source


def place_of(cells: list[NotebookNode], index: int) -> str:
    """A cell, as its author would look for it."""
    prose = [cell.source for cell in cells[:index] if cell.cell_type == "markdown"]
    headings = re.findall(r"^#+ (.+)", "\n".join(prose), re.MULTILINE)
    under = f', under "{headings[-1]}"' if headings else ""
    first_line = cells[index].source.strip().splitlines()[0]
    return f"Cell {index + 1}{under}, which begins\n    {first_line}\n"


def companions(lesson: Path, cells: list[NotebookNode]) -> dict[str, bytes]:
    """The data, pictures and modules beside a lesson that these cells name. The rest is private."""
    text = "\n".join(cell.source for cell in cells)
    quoted = re.findall(r"""(?<=["'])[^"'\n]+(?=["'])""", text)
    linked = [unquote(link) for link in re.findall(r"\]\(([^)#]+)", text)]
    run = re.findall(r"(?m)^%run .*?(\S+)$", text)
    imported = [f"{name}.py" for name in re.findall(r"(?m)^ *(?:from|import) (\w+)", text)]
    found = {}
    for name in map(posixpath.normpath, [*quoted, *linked, *run, *imported]):
        is_inside = not Path(name).anchor and ".." not in Path(name).parts
        is_text = name.endswith((".ipynb", ".md"))
        if is_inside and not is_text and os.path.isfile(lesson.parent / name):
            found[name] = (lesson.parent / name).read_bytes()
    return found


def to_json(notebook: NotebookNode) -> str:
    return f"{nbformat.writes(notebook)}\n"
