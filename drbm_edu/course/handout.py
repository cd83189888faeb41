"""A lesson as one page of HTML, which prints well and needs no network."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from string import Template

from nbconvert.filters.markdown import markdown2html_mistune
from nbformat import NotebookNode

from .._files import write_atomically
from . import lessons, links, reading
from .blanks import is_exercise, refuse_typed_answers
from .lessons import has_tag, is_solution
from .typesetting import typesetter, with_plain_dollars
from .unsolved import LEFT_OUT
from .writing import template

CHECK = re.compile(r"(?m)^check\(.*")
# Authors fold most cells that only plot. These calls mark the others.
DRAWS = re.compile(r"(?m)^(widgets\.\w+|plots\.show|plt\.show)\(")


def write_pages(folder: Path, chosen: list[Path], solutions: bool) -> list[Path]:
    """A page is made anew each time. One with solutions says so in its name."""
    ending = "_with_solutions" if solutions else ""
    pages = {
        folder / f"{lesson.stem}{ending}.html": handout(lesson, solutions) for lesson in chosen
    }
    if len(pages) < len(set(chosen)):
        raise ValueError("Two of the notebooks have the same name. Give each its own --output.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in pages.items():
        with write_atomically(path) as file:
            file.write(text.encode())
    return list(pages)


def handout(lesson: Path, solutions: bool) -> str:
    cells = lessons.read(lesson).cells
    if not solutions:
        refuse_typed_answers(lesson, cells)
    parts: list[str] = []
    for cell in cells:
        for part in _parts(cell, lesson.parent, solutions):
            if part != LEFT_OUT or parts[-1:] != [LEFT_OUT]:
                parts.append(with_plain_dollars(part))
    body = "\n".join(map(markdown2html_mistune, parts)).replace("<details>", "<details open>")
    page = Template(template("handout.html"))
    return page.substitute(title=html.escape(lesson.stem), body=body + typesetter())


def _parts(cell: NotebookNode, folder: Path, solutions: bool) -> Iterator[str]:
    """The paragraphs of Markdown that stand for one cell."""
    if is_solution(cell) and not solutions:
        return
    if has_tag(cell, "spoiler") and not solutions:
        yield LEFT_OUT
    elif cell.cell_type == "markdown":
        yield links.with_pictures(reading.prose(cell), cell.get("attachments", {}), folder)
    elif is_exercise(cell):
        yield reading.listing(CHECK.sub("", cell.source))
    elif cell.cell_type == "code":
        paragraphs, pictures = reading.outputs(cell)
        only_draws = pictures and (has_tag(cell, "hide-input") or DRAWS.search(cell.source))
        if cell.source.strip() and not only_draws:
            yield reading.listing(cell.source)
        for paragraph in paragraphs:
            yield links.with_pictures(paragraph, pictures, folder)
