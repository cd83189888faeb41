"""Finishing nbgrader's feedback pages. The course's nbgrader_config.py calls this."""

import re
from pathlib import Path

from .submissions import DELETED
from .typesetting import typesetter

TEST_CELL = re.compile(r'<a href="#([^"]+)">Test cell</a>')
SCRIPT = re.compile(r"<script\b.*?</script>", re.DOTALL)
# nbgrader's style shows a ¶ after each heading, and cuts off an answer's long lines.
STYLE = """<style>
.anchor-link { display: none; }
pre { white-space: pre-wrap !important; word-break: normal !important; }
</style>"""


def finish_pages(notebooks: list[str], **_: str) -> None:
    """Name each exercise in the list of marks, and typeset the mathematics with no network."""
    for marked in map(Path, notebooks):
        page = Path("feedback", *marked.parts[-3:]).with_suffix(".html")
        head, tag, body = page.read_text("utf-8").partition("<body>")
        body = _with_names(body, marked.read_text("utf-8"))
        content, end, rest = body.rpartition("</body>")
        content += STYLE + typesetter()
        page.write_text(SCRIPT.sub("", head) + tag + content + end + rest, "utf-8")


def _with_names(html: str, paper: str) -> str:
    def named(link: re.Match[str]) -> str:
        name = link[1].removesuffix("-test")
        remark = ", whose cell was deleted" if DELETED.format(name=name) in paper else ""
        return f'<a href="#{link[1]}">{name}</a>{remark}'

    return TEST_CELL.sub(named, html)
