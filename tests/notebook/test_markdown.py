"""Markdown, made inert for Formgrader and rendered for our pages."""

import re

import pytest
from nbconvert.filters import markdown2html

from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.notebook.cells import read_source
from marginlab_grader.notebook.render import render_markdown
from marginlab_grader.notebook.sanitise import inert_markdown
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
