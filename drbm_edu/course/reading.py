"""A lesson's cells as text to read, for homework and hand-outs, where no explorer runs."""

import re

from nbformat import NotebookNode

from . import links

# What there is to try in an explorer, up to the next heading.
TRY_THIS = re.compile(r"^\*\*Try this\b.*?(?=^#|\Z)", re.MULTILINE | re.DOTALL)
ABOUT_A_BUTTON = re.compile(r"^.*(\*\*Run\b|[Pp]ress \*\*|run the cell again).*", re.MULTILINE)
# What `check` and `yours_or_ours` print while an exercise is still blank.
ABOUT_THE_BLANK = re.compile(r"^(○ (?s:.*?)\.$|Using the course's .*)\n?", re.MULTILINE)


def prose(cell: NotebookNode) -> str:
    """A Markdown cell, less its directions for working an explorer, and its links to pages."""
    text = ABOUT_A_BUTTON.sub("", TRY_THIS.sub("", cell.source))
    return links.without_pages(text).strip()


def outputs(cell: NotebookNode) -> tuple[list[str], dict[str, dict[str, str]]]:
    """A code cell's saved outputs, as paragraphs of Markdown, and the pictures that they attach."""
    paragraphs: list[str] = []
    pictures: dict[str, dict[str, str]] = {}
    for output in cell.outputs:
        data = output.get("data", {})
        text = ABOUT_THE_BLANK.sub("", data.get("text/plain", output.get("text", ""))).rstrip()
        if "image/png" in data:
            name = f"{len(pictures)}.png"
            pictures[name] = {"image/png": data["image/png"]}
            description = re.sub(r"[][$\n]", "", text)
            paragraphs.append(f"![{description}](attachment:{name})")
        elif not text:
            continue
        elif typeset := data.get("text/markdown") or data.get("text/latex"):
            paragraphs.append(typeset)
        else:
            paragraphs.append(f"```text\n{text}\n```")
    return paragraphs, pictures


def listing(code: str) -> str:
    return f"```python\n{code.strip()}\n```"
