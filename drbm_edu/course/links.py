"""Links in Markdown that lead to other files."""

import base64
import mimetypes
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

# Code and mathematics are matched too, so that `f[0](x.T)` is never taken for a link.
LINK = re.compile(
    r"""
    ```(?s:.*?)``` | `[^`\n]*` | \$\$(?s:.*?)\$\$
    | (?P<mark>!?) \[ (?P<words>[^\[\]]*) \]
      \( (?P<file>[^():\#\s]+\.\w+)? (?:\#(?P<section>[^()\s]+))? \)
    """,
    re.VERBOSE,
)
IMAGE_TAG = re.compile(r"""(<img\b[^>]*?\bsrc=["'])([^"':]+)(?=["'])""")


def rewrite(text: str, address_for: Callable[[str, str], str | None]) -> str:
    """Give each link the address `address_for(file, section)`. With None, only its words stay."""

    def rewritten(link: re.Match[str]) -> str:
        if not (link["file"] or link["section"]):
            return link[0]
        address = address_for(link["file"] or "", link["section"] or "")
        return link["words"] if address is None else f"{link['mark']}[{link['words']}]({address})"

    return LINK.sub(rewritten, text)


def without_pages(text: str) -> str:
    """For a lesson that travels alone: links to other lessons and to the docs become words."""

    def address_for(file: str, section: str) -> str | None:
        return None if file.endswith((".ipynb", ".md")) else join(file, section)

    return rewrite(text, address_for)


def with_pictures(text: str, attachments: dict[str, dict[str, str]], folder: Path) -> str:
    """Put the pictures into the text itself, both attached ones and files beside the lesson."""

    def address_for(file: str, section: str) -> str:
        kind = mimetypes.guess_type(file)[0] or ""
        if not kind.startswith("image/") or not (path := folder / unquote(file)).is_file():
            return join(file, section)
        return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"

    for name, pictures in attachments.items():
        for kind, data in pictures.items():
            text = text.replace(
                f"(attachment:{name})", f"(data:{kind};base64,{''.join(data.split())})"
            )
    text = IMAGE_TAG.sub(lambda tag: tag[1] + address_for(tag[2], ""), text)
    return rewrite(text, address_for)


def join(file: str, section: str) -> str:
    return f"{file}#{section}" if section else file


def section_in_jupyterlab(section: str, page: str) -> str:
    """GitHub and Sphinx call a heading "#paper-b-tables". JupyterLab needs "#Paper-B:-tables"."""
    for heading in re.findall(r"(?m)^#+ (.+)", page):
        words = heading.strip().replace("`", "").replace("*", "")
        if re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-") == section:
            return words.replace(" ", "-")
    return section
