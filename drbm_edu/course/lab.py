"""Laying the lessons out in a student's folder, without ever losing their edits."""

import json
from itertools import count
from pathlib import Path
from typing import Any

from .._files import write_atomically

NO_SOLUTIONS = ".no-solutions"
# For `pytest --nbval`, and for slides.
BESIDE_THE_LESSONS = ("conftest.py", "nbval.cfg", "rise.css")
# The pages of docs/ that the lessons link to, and those that these link to.
PAGES = ("api", "departures", "notation", "references", "results", "tables", "units", "using")
TEMPLATES = Path(__file__).with_name("templates")


def lessons() -> list[Path]:
    """A wheel carries notebooks/ and docs/ inside the package; a checkout has them beside it."""
    package = Path(__file__).resolve().parents[1]
    for root in (package / "_course_files", package.parent):
        if found := sorted((root / "notebooks").glob("[0-9][0-9]_*.ipynb")):
            return found
    raise FileNotFoundError("This installation has no lessons. Install drbm_edu again.")


def find(number: str) -> Path:
    """The lesson that is meant by 4, 04 or its file's name."""
    by_number = {lesson.name[:2]: lesson for lesson in lessons()}
    lesson = by_number.get(Path(number).name.partition("_")[0].zfill(2)) if number else None
    if lesson is None:
        raise ValueError(f"There is no lesson {number!r}. Choose from: {', '.join(by_number)}.")
    return lesson


def lay_out(folder: Path, solutions: bool = True) -> None:
    """Copy whatever the folder lacks."""
    if folder.resolve() == lessons()[0].parent:
        if not solutions:
            raise ValueError(f"{folder} holds the course's own lessons. Choose another folder.")
        return
    copies = [folder / lesson.name for lesson in lessons() if (folder / lesson.name).is_file()]
    # The tag is sought as text, since a student's file may no longer be a notebook.
    solved = [copy.name[:2] for copy in copies if b'"solution"' in copy.read_bytes()]
    # A folder that was made by an earlier release, or copied without its hidden files, has no mark.
    if not solutions or (len(copies) > 1 and not solved):
        write_new(folder / NO_SOLUTIONS, "drbm-edu leaves the solutions out of this folder.\n")
    for lesson in lessons():
        write_new(folder / lesson.name, _copy_for(folder, lesson))
    for name in BESIDE_THE_LESSONS:
        write_new(folder / name, (lessons()[0].parent / name).read_bytes())
    for page in PAGES:
        text = (lessons()[0].parents[1] / "docs" / f"{page}.md").read_text("utf-8")
        write_new(folder / "docs" / f"{page}.md", text.replace("](../notebooks/", "](../"))
    write_new(folder / "pytest.ini", (TEMPLATES / "pytest.txt").read_bytes())
    if solved and (folder / NO_SOLUTIONS).exists():
        print(f"There are still solutions in lessons {', '.join(solved)}. Use a new folder.")


def refresh(folder: Path, lesson: Path) -> Path:
    """Write a clean copy of one lesson under a name that is free, and return that name."""
    # The edited file is not renamed: an open tab would save it back over the clean one.
    names = (folder / f"{lesson.stem}_fresh{n if n > 1 else ''}.ipynb" for n in count(1))
    text = _copy_for(folder, lesson)
    return next(name for name in names if write_new(name, text))


def is_solution(cell: dict[str, Any]) -> bool:
    return "solution" in cell["metadata"].get("tags", ())


def write_new(target: Path, content: str | bytes) -> bool:
    """Write a file unless it exists, and say whether that was done."""
    if target.exists() or target.is_symlink():
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(target) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return True


def _copy_for(folder: Path, lesson: Path) -> str:
    notebook = json.loads(lesson.read_text("utf-8").replace("](../docs/", "](docs/"))
    if (folder / NO_SOLUTIONS).exists():
        notebook["cells"] = [cell for cell in notebook["cells"] if not is_solution(cell)]
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
