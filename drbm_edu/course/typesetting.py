"""Mathematics for a page of HTML that must need no network."""

import re
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from .writing import template

# Code and mathematics are matched too, so that a \$ in them is left alone.
DOLLAR = re.compile(r"(?s)```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$(?:\\.|[^$\\])+\$|(?P<plain>\\\$)")


def with_plain_dollars(markdown: str) -> str:
    """Set each escaped dollar apart, or else the text between two would be taken for a formula."""
    return DOLLAR.sub(lambda found: "<span>&#36;</span>" if found["plain"] else found[0], markdown)


def typesetter() -> str:
    """Scripts for the end of a page's body. KaTeX writes MathML, which needs no font files."""
    try:
        package = distribution("sphinxcontrib-katex")
    except PackageNotFoundError:
        advice = 'Run this in the checkout: pip install ".[homework]"'
        raise FileNotFoundError(f"Typesetting needs sphinxcontrib-katex. {advice}") from None
    files = ("sphinxcontrib/katex.min.js", "sphinxcontrib/auto-render.min.js")
    scripts = [Path(str(package.locate_file(file))).read_text("utf-8") for file in files]
    return "".join(f"<script>{script}</script>\n" for script in scripts) + template("typeset.html")
