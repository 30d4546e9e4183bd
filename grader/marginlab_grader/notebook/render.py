"""Markdown with formulas, as HTML that needs no network and runs no script."""

from functools import lru_cache
from html import escape
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA = 2000
HTML = "p br hr em strong code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td"
MATHML = (
    "math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mstyle mover munder "
    "munderover mtable mtr mtd mpadded mphantom menclose"
)
LAYOUT = "display displaystyle mathvariant stretchy fence form accent width minsize maxsize"
CLEANER = nh3.Cleaner(
    tags={*HTML.split(), *MATHML.split(), "a"},
    attributes={tag: set(LAYOUT.split()) for tag in MATHML.split()} | {"a": {"href"}},
    url_schemes={"http", "https"},
)


def _formula(latex: str, options: dict[str, Any]) -> str:
    if len(latex) <= LONGEST_FORMULA:
        try:
            mathml = convert(latex, display="block" if options["display_mode"] else "inline")
            # The converter leaves < bare, as an operator and inside \text.
            return mathml.replace("<mo><</mo>", "<mo>&lt;</mo>")
        except Exception:  # its errors have no common base; the formula is shown as typed
            pass
    return f"<code>{escape(latex)}</code>"


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
dollarmath_plugin(_MARKDOWN, double_inline=True, allow_labels=False, renderer=_formula)


@lru_cache(maxsize=64)  # a question is the same on every student's page
def render_markdown(text: str) -> Markup:
    """Cleaned last, because latex2mathml passes HTML through \\text{}."""
    return Markup(CLEANER.clean(_MARKDOWN.render(text)))
