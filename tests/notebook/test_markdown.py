"""Markdown, made inert for Formgrader and rendered for our pages."""

import html
import re

import pytest
from nbconvert.filters import markdown2html

from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.notebook.render import render_markdown
from marginlab_grader.notebook.sanitise import inert_markdown
from marginlab_grader.notebook.sources import read_source
from tests.support.notebooks import ACTIVE_TEXTS
from tests.support.pages import Page


@pytest.mark.parametrize("text", ACTIVE_TEXTS)
def test_markdown_for_formgrader_is_inert(text):
    assert Page(markdown2html(inert_markdown(text, {})[0])).active == []


def test_a_pasted_picture_is_kept_unless_it_can_hold_a_script():
    pasted = {"a.png": {"image/png": "AAAA"}, "b.svg": {"image/svg+xml": "AAAA"}}
    text, kept = inert_markdown("![a](attachment:a.png) ![b](attachment:b.svg)", pasted)
    assert (text, list(kept)) == ("![a](attachment:a.png) ![b] (attachment:b.svg)", ["a.png"])


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_formula_of_a_lesson_converts(new_course, lesson):
    cells = read_source(new_course.source(lesson))["cells"]
    text = "\n\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    page = re.sub(r"(?s)<pre>.*?</pre>", "", render_markdown(text))
    assert "<math" in page
    assert re.findall(r"\\[a-zA-Z]+|\$", page) == []


@pytest.mark.parametrize(
    "text",
    [
        r"so \(a_1 * b_1 * c\) holds",
        r"so \\(a_1\\) holds",
        r"\[a_1\]",
        "$ a_1 $ and 2$x$",
        "$2 a_1$",
        "so\n$$\na_1\n- b\n$$\nholds",
        "$$\\begin{aligned} a_1 &= b \\\\ &< c \\end{aligned}$$",
        "\\begin{align*}\na_1 &= b \\\\\n&= c\n\\end{align*}",
        "| a |\n|---|\n| $|a_1|$ |",
    ],
)
def test_each_way_to_write_a_formula_is_drawn(text):
    page = render_markdown(text)
    assert "<msub><mi>a</mi><mn>1</mn></msub>" in page.replace("<mrow>", "").replace("</mrow>", "")
    assert re.findall(r"\\|\$|&amp;|<li>|<em>", page) == []


@pytest.mark.parametrize("text", ["$5 and $10", "5$ and 10$", "`$a$`", "    $a$", "$a\n\nb$"])
def test_what_is_no_formula_stays_as_typed(text):
    page = render_markdown(text)
    assert ("<math" in page, page.count("$")) == (False, 2)


def test_a_price_does_not_swallow_the_formula_after_it():
    assert render_markdown("$5 and $10 for $a$").startswith("<p>$5 and $10 for <math")


def test_a_picture_is_drawn_where_it_stands():
    page = render_markdown("a ![b](attachment:c.png) d", {"c.png": {"image/png": "AAAA"}})
    assert re.fullmatch(r'<p>a <img [^>]*src="data:image/png;base64,AAAA"> d</p>\n', page)


@pytest.mark.parametrize("struck", [r"a \not< b", r"\cancel{m<0}", r"\bcancel{x}", r"\not\le"])
def test_a_stroke_that_no_browser_draws_is_shown_as_typed(struck):
    assert html.unescape(render_markdown(f"${struck}$")) == f"<p><code>{struck}</code></p>\n"
