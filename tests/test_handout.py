"""`drbm-edu handout`, and its pages in a real browser."""

import re

import nbformat
import pytest
from helpers import LESSONS, skip_or_fail
from jupyter_lab import chromium, playwright_page
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from drbm_edu.cli import main


def body(page):
    return re.sub(r"(?s)<(script|style)>.*?</\1>", "", page.read_text("utf-8"))


@pytest.fixture
def lesson(tmp_path):
    def tagged(tag):
        return {"tags": [tag]}

    picture = new_output("display_data", {"image/png": "AAAA", "text/plain": "A curve"})
    waiting = new_output("stream", name="stdout", text="○ f is waiting for you\n")
    markup = new_output("stream", name="stdout", text="<b>printed</b>\n")
    cells = [
        new_markdown_cell("# Mine\n\n![A lattice](lattice.png) is in [lesson 2](02_two.ipynb)."),
        new_code_cell("ax.plot(x)", metadata=tagged("hide-input"), outputs=[picture, markup]),
        new_code_cell("def f():\n    return ...\n\n\ncheck(f)", outputs=[waiting]),
        new_markdown_cell("<details><summary>Hint</summary>\n\nAdd.\n\n</details>"),
        new_markdown_cell("The answer", metadata=tagged("solution")),
        new_markdown_cell("A giveaway", metadata=tagged("spoiler")),
    ]
    (tmp_path / "lattice.png").write_bytes(b"\x01\x02\x03")
    nbformat.write(new_notebook(cells=cells), tmp_path / "mine.ipynb")
    return str(tmp_path / "mine.ipynb")


def test_a_page_has_what_is_worth_printing(lesson, tmp_path):
    assert main(["handout", lesson, "--output", str(tmp_path / "out")]) == 0
    page = body(tmp_path / "out/mine.html")
    for kept in ("base64,AAAA", "base64,AQID", "<details open>", "return", "&lt;b&gt;printed"):
        assert kept in page
    for gone in ("plot", "waiting", "check", "02_two", "The answer", "A giveaway"):
        assert gone not in page


def test_solutions_come_on_request_in_a_file_of_their_own(lesson, tmp_path):
    assert main(["handout", lesson, "--solutions", "--output", str(tmp_path / "out")]) == 0
    (page,) = (tmp_path / "out").iterdir()
    assert page.name == "mine_with_solutions.html"
    assert "The answer" in body(page) and "A giveaway" in body(page)


@pytest.mark.slow
def test_every_lessons_mathematics_is_typeset_with_no_network(tmp_path):
    if not chromium():
        skip_or_fail("needs Chromium")
    assert main(["handout", *map(str, LESSONS), "--solutions", "--output", str(tmp_path)]) == 0
    with playwright_page(700, 1000, 90_000) as page:
        for file in sorted(tmp_path.iterdir()):
            page.set_content(file.read_text("utf-8"))
            assert page.locator("math").count(), file.name
            assert page.locator(".katex-error").all_inner_texts() == [], file.name
            prose = "\n".join(page.locator("p, li, td").all_inner_texts())
            assert not re.findall(r".{0,30}\$.{0,30}", prose), file.name
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


MATHEMATICS = r"""
$\newcommand{\E}{\mathbb{E}} \newcommand{\R}[1]{\mathbf{#1}} \DeclareMathOperator{\tr}{tr}$
The mean is $\E[s]$, and $\tr \R{W}$ is a trace. It costs \$5, or \$6 with $x$.

\begin{align}
a &= b_1 * c_1 \label{first} \\
&= d_2 * e \nonumber
\end{align}

\begin{equation} Z = \begin{cases} 1 & a < b \\ 2 \end{cases} \tag{7} \end{equation}

\begin{eqnarray*} p &=& q \end{eqnarray*}

$\newcommand{\E}{\mathcal{F}}$ Now $\E$ is new, and `\begin{align}` is code.
"""


@pytest.mark.slow
def test_mathematics_that_jupyter_shows_is_typeset(tmp_path):
    if not chromium():
        skip_or_fail("needs Chromium")
    nbformat.write(new_notebook(cells=[new_markdown_cell(MATHEMATICS)]), tmp_path / "a.ipynb")
    assert main(["handout", str(tmp_path / "a.ipynb"), "--output", str(tmp_path)]) == 0
    with playwright_page(700, 1000, 90_000) as page:
        page.set_content((tmp_path / "a.html").read_text("utf-8"))
        assert page.locator("math[display=block]").count() == 3
        assert page.locator(".katex-error, [mathcolor]").count() == 0
        text = page.inner_text("body")
        assert re.findall(r"\\\S+", text) == [r"\begin{align}"]
        assert "It costs $5, or $6 with" in text
        assert all(letter in text for letter in "\U0001d53c\U0001d416\u2131")  # styled E, W and F
