"""Laying the lessons out in a student's folder, without ever losing their edits."""

import os
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from .._files import write_atomically
from . import api_page, colab, lessons, links
from .blanks import refuse_typed_answers
from .unsolved import restore_spoilers, unsolved
from .writing import differs, is_taken, template, write_new

NO_SOLUTIONS = ".no-solutions"
SOURCE_NOTE = "lessons-from.txt"
FOR_NBVAL = ("conftest.py", "nbval.cfg")
# These pages hold answers, and are never copied for students.
FOR_TEACHERS = ("homework.md", "teaching.md")


class StudentFolder:
    """A folder of copies. It remembers where they come from, and whether they have solutions."""

    def __init__(self, path: Path, source: Path | None = None, solutions: bool = True) -> None:
        self.path = path
        self._stock = lessons.course_root() / "notebooks"
        self._named_source = source
        self.source = source or self._remembered_source() or self._stock
        # A folder that was handed out opens on a machine that lacks the lecturer's.
        self.is_source_lost = source is None and not any(self.source.glob("*.ipynb"))
        self.originals = [] if self.is_source_lost else lessons.in_folder(self.source)
        if not solutions and self._is_its_own_source():
            raise ValueError(f"{path} holds the original lessons. Choose another folder.")
        self.solutions = solutions and not self._was_made_without_solutions()
        self._pages_seen: set[str] = set()
        #: Pages that are still to be written, since they import the whole package, which is slow.
        self.api_pages: dict[Path, str] = {}
        #: Data and modules that are kept as they were, though the source's are not the same.
        self.differing: set[str] = set()

    def lay_out(self) -> list[Path]:
        """Copy whatever the folder lacks, and return the lessons that were added."""
        if self.path.resolve() == self._stock.resolve():
            return []
        # Read first, so that a damaged lesson stops us before anything is written.
        notebooks = {lesson: lessons.read(lesson) for lesson in self.originals}
        added = [lesson for lesson in self.originals if not is_taken(self.path / lesson.name)]
        for lesson in added:
            self._refuse_answers_in(lesson, notebooks[lesson])
        self._remember()
        for lesson, notebook in notebooks.items():
            write_new(self.path / lesson.name, self._copy_of(lesson, notebook))
        for name in FOR_NBVAL:
            folder = self.source if (self.source / name).is_file() else self._stock
            write_new(self.path / name, (folder / name).read_bytes())
        write_new(self.path / "pytest.ini", template("pytest.txt"))
        return added

    def lay_out_for_colab(self, address: str) -> list[Path]:
        """Like `lay_out`, with copies that install the course from this address."""
        added = colab.write_copies(self.path, self.originals, address, self.solutions)
        self._remember()
        return added

    def original(self, word: str) -> Path:
        if self.is_source_lost:
            raise ValueError(f"A clean copy would come from {self.source}, which has no lessons.")
        return lessons.choose(word, self.originals)

    def add_fresh_copy(self, lesson: Path) -> Path:
        """Write a clean copy of one lesson under a name that is free, and return that name."""
        notebook = lessons.read(lesson)
        self._refuse_answers_in(lesson, notebook)
        # The edited file is not renamed: an open tab would save it back over the clean one.
        endings = ("_fresh" if n == 1 else f"_fresh{n}" for n in count(1))
        names = (self.path / f"{lesson.stem}{ending}.ipynb" for ending in endings)
        text = self._copy_of(lesson, notebook)
        return next(name for name in names if write_new(name, text))

    def restore_spoilers(self) -> list[Path]:
        """Write lost hidden files again, and return the notebooks that still lack one."""
        return [copy for copy in sorted(self.path.glob("*.ipynb")) if restore_spoilers(copy)]

    def first_lesson(self) -> Path:
        return self.path / (self.originals or lessons.in_folder(self.path))[0].name

    def with_solutions(self) -> list[Path]:
        return [path for path in sorted(self.path.glob("*.ipynb")) if _has_solutions(path)]

    def _refuse_answers_in(self, lesson: Path, notebook: NotebookNode) -> None:
        if not self.solutions:
            refuse_typed_answers(lesson, notebook.cells)

    def _is_its_own_source(self) -> bool:
        return self.path.resolve() == self.source.resolve()

    def _remembered_source(self) -> Path | None:
        note = self.path / SOURCE_NOTE
        return self.path / note.read_text("utf-8-sig").strip() if note.is_file() else None

    def _was_made_without_solutions(self) -> bool:
        if (self.path / NO_SOLUTIONS).exists():
            return True
        # A folder that was copied without its hidden files has lost that mark.
        copies = [self.path / lesson.name for lesson in self.originals if _has_solutions(lesson)]
        copies = [copy for copy in copies if copy.is_file()]
        return len(copies) > 1 and not any(map(_has_solutions, copies))

    def _remember(self) -> None:
        if not self.solutions:
            mark = "drbm-edu leaves the solutions out of this folder.\n"
            write_new(self.path / NO_SOLUTIONS, mark)
        if self._named_source:
            self.path.mkdir(parents=True, exist_ok=True)
            source = "." if self._is_its_own_source() else self.source.resolve()
            with write_atomically(self.path / SOURCE_NOTE) as file:
                file.write(f"{source}\n".encode())

    def _copy_of(self, lesson: Path, notebook: NotebookNode) -> str:
        """Turn the notebook into the students' copy, as text, and add the files that it needs."""
        needed = [
            cell for cell in notebook.cells if self.solutions or not lessons.is_solution(cell)
        ]
        for name, content in lessons.companions(lesson, needed).items():
            write_new(self.path / name, content)
            if differs(self.path / name, content):
                self.differing.add(name)
        if not self.solutions:
            notebook.cells, hidden_files = unsolved(notebook.cells)
            for name, code in hidden_files.items():
                write_new(self.path / name, code)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = self._relinked(cell.source, lesson)
        return lessons.to_json(notebook)

    def _relinked(self, text: str, origin: Path) -> str:
        """Text from a lesson or a page, with links that work here, and the pages that they open."""
        is_lesson = origin.suffix == ".ipynb"
        here = self.path if is_lesson else self.path / "docs"

        def address_for(file: str, section: str) -> str | None:
            name = Path(unquote(file)).name
            if not file:
                return f"#{_section(section, origin)}"
            if name.endswith(".ipynb"):
                is_present = self.source / name in self.originals
                return (
                    links.join(_relative(self.path / name, here), section) if is_present else None
                )
            if name.endswith(".md"):
                page = self._add_page(name)
                if page is None:
                    return None
                address = _relative(self.path / "docs" / name, here)
                return links.join(address, _section(section, page))
            return links.join(file, section) if (here / unquote(file)).exists() else None

        return links.rewrite(text, address_for)

    def _add_page(self, name: str) -> Path | None:
        """Copy a page of the docs, the lecturer's own or else ours, and return the original."""
        places = (self.source / "docs", self.source, lessons.course_root() / "docs")
        page = next((place / name for place in places if (place / name).is_file()), None)
        if page is None or name in FOR_TEACHERS:
            return None
        if name not in self._pages_seen:
            self._pages_seen.add(name)
            text = self._relinked(page.read_text("utf-8-sig"), page)
            copy = self.path / "docs" / name
            if not api_page.SPHINX_BLOCK.search(text):
                write_new(copy, text)
            elif not is_taken(copy):
                self.api_pages[copy] = text
        return page


def _has_solutions(path: Path) -> bool:
    """They are sought as text, since a student's file may no longer be a notebook."""
    text = path.read_bytes()
    return b'"solution"' in text or b"<summary>Solution" in text


def _section(section: str, page: Path) -> str:
    if page.suffix == ".ipynb":
        text = "\n".join(cell.source for cell in lessons.read(page).cells)
    else:
        text = page.read_text("utf-8-sig")
    return links.section_in_jupyterlab(section, text)


def _relative(target: Path, start: Path) -> str:
    return Path(os.path.relpath(target, start)).as_posix().replace(" ", "%20")
