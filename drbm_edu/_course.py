"""Laying the lessons out in a student's folder, without ever losing their edits."""

import json
from itertools import count
from pathlib import Path

from ._files import write_atomically


def lessons() -> list[Path]:
    """A wheel carries the lessons inside the package; a checkout has them beside it."""
    package = Path(__file__).parent
    for folder in (package / "_lessons", package.parent / "notebooks"):
        if found := sorted(folder.glob("[0-9][0-9]_*.ipynb")):
            return found
    raise FileNotFoundError("This installation has no lessons. Install drbm_edu again.")


def lay_out(folder: Path, solutions: bool = True) -> list[Path]:
    """Copy the lessons that the folder lacks. Return those that it has in another version."""
    folder.mkdir(parents=True, exist_ok=True)
    different = []
    for lesson in lessons():
        target, content = folder / lesson.name, _content(lesson, solutions)
        if not target.exists():
            _write(target, content)
        elif target.read_bytes() != content:
            different.append(target)
    return different


def refresh(folder: Path, number: str, solutions: bool = True) -> Path:
    """Write a clean copy of one lesson under a name that is free, and return that name."""
    by_number = {lesson.name[:2]: lesson for lesson in lessons()}
    lesson = by_number.get(Path(number).name.partition("_")[0].zfill(2))
    if lesson is None:
        raise ValueError(f"There is no lesson {number!r}. Choose from: {', '.join(by_number)}.")
    # The edited file is not renamed: an open tab would save it back over the clean one.
    names = (folder / f"{lesson.stem}_fresh{n if n > 1 else ''}.ipynb" for n in count(1))
    target = next(name for name in names if not name.exists())
    _write(target, _content(lesson, solutions))
    return target


def _content(lesson: Path, solutions: bool) -> bytes:
    if solutions:
        return lesson.read_bytes()
    notebook = json.loads(lesson.read_bytes())
    notebook["cells"] = [
        cell for cell in notebook["cells"] if "solution" not in cell["metadata"].get("tags", ())
    ]
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def _write(target: Path, content: bytes) -> None:
    with write_atomically(target) as file:
        file.write(content)
