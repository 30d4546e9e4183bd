"""Markdown with formulas, as HTML that needs no network and runs no script."""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import escape

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup

from marginlab_grader.notebook.pictures import plain_name, raster

LONGEST_FORMULA = 2000
HTML = (
    "p br hr em strong s code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td"
)
MATHML = (
    "math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mstyle mover munder "
    "munderover mtable mtr mtd mpadded mphantom menclose"
)
LAYOUT = (
    "display displaystyle mathvariant stretchy fence form accent width minsize maxsize "
    "columnalign linethickness"
)
CLEANER = nh3.Cleaner(
    tags={*HTML.split(), *MATHML.split(), "a"},
    attributes={tag: set(LAYOUT.split()) for tag in MATHML.split()}
    | {"a": {"href"}, "ol": {"start"}},
    attribute_filter=lambda tag, name, value: (
        value if name != "href" or value.startswith(("http://", "https://")) else None
    ),
)
# As in JupyterLab, formulas are taken out before Markdown can read a `*` or a `-` in them.
IN_A_PARAGRAPH = rf"(?:\\.|(?!\n\s*\n)[^\\]){{1,{LONGEST_FORMULA}}}?"
PIECE = re.compile(
    r"(?P<code>^ *(?P<fence>```+|~~~+)[^`\n]*\n.*?^ *(?P=fence)"
    r"|(?P<ticks>`+)[^`\n]+(?P=ticks)|\\\$)"
    r"|!\[[^\[\]]*\]\(attachment:(?P<picture>[^()]+)\)"
    rf"|\$\$(?P<display>{IN_A_PARAGRAPH})\$\$"
    rf"|\\?\\\[(?P<brackets>.{{1,{LONGEST_FORMULA}}}?)\\?\\\]"
    rf"|(?P<environment>\\begin\{{(?P<name>\w+\*?)\}}.{{1,{LONGEST_FORMULA}}}?\\end\{{(?P=name)\}})"
    rf"|\\?\\\((?P<parentheses>.{{1,{LONGEST_FORMULA}}}?)\\?\\\)"
    # Not "5$ and", nor "$5 and" up to a $ that starts something else.
    r"|(?:(?<!\d)|(?![$][\s.,]))\$(?!\d[^$]*[\s(/–-]\$)"
    rf"(?P<inline>(?:\\.|(?!\n\s*\n)[^\\$]){{1,{LONGEST_FORMULA}}})\$",
    re.DOTALL | re.MULTILINE,
)
MARK = "\ue000"  # a character for private use, around the number of a piece that was taken out
SAME_AS = {  # in the terms that the converter knows
    r"\\(begin|end)\{(?:aligned|align|split|eqnarray)\*?\}": r"\\\1{matrix}",
    r"\\(begin|end)\{(?:gathered|gather|multline)\*?\}": r"\\\1{matrix}",
    r"\\(?:begin|end)\{equation\*?\}|\\nonumber|\\notag|\\label\{[^{}]*\}": "",
}
# Browsers do not draw these strokes, or not through their sign, and that would reverse the meaning.
STROKE = re.compile(r'<menclose notation="[^"]*strike|&#x029F8;')
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.disable("image")  # one that was not pasted is shown as a link, and is not fetched


@lru_cache(maxsize=4096)  # a class writes the same few again and again
def _formula(latex: str, is_display: bool) -> str:
    is_aligned = re.search(next(iter(SAME_AS)), latex)
    plain = latex
    for pattern, known in SAME_AS.items():
        plain = re.sub(pattern, known, plain)
    try:
        mathml = convert(plain, display="block" if is_display else "inline")
    except Exception:  # its errors have no common base; the formula is shown as typed
        return f"<code>{escape(latex)}</code>"
    if STROKE.search(mathml):
        return f"<code>{escape(latex)}</code>"
    if is_aligned:
        mathml = mathml.replace("<mtable>", '<mtable columnalign="right left" displaystyle="true">')
    # The converter leaves < bare, and passes HTML through \text{}.
    mathml = re.sub(rf"<(?!/?(?:{MATHML.replace(' ', '|')})[ />])", "&lt;", mathml)
    return CLEANER.clean(mathml)


def render_markdown(text: str, attachments: Mapping[str, object] | None = None) -> Markup:
    """`attachments` are the cell's pasted pictures."""
    pictures = {plain_name(name): raster(each) for name, each in (attachments or {}).items()}
    return _render(text, tuple((name, *next(iter(p.items()))) for name, p in pictures.items() if p))


@lru_cache(maxsize=64)  # a question is the same on every student's page
def _render(text: str, pictures: tuple[tuple[str, str, str], ...]) -> Markup:
    addresses = {name: f"data:{kind};base64,{data}" for name, kind, data in pictures}
    pieces: list[tuple[str, str]] = []  # as typed, and as HTML

    def take_out(match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        if match["picture"]:
            address = addresses.get(plain_name(match["picture"]))
            drawn = f'<img alt="A pasted picture" src="{address}">' if address else escape(match[0])
        elif display := match["display"] or match["brackets"] or match["environment"]:
            drawn = _formula(display, True)
        else:
            drawn = _formula(match["inline"] or match["parentheses"], False)
        pieces.append((escape(match[0]), drawn))
        return f"{MARK}{len(pieces) - 1}{MARK}"

    def put_back(html: str, drawn: bool) -> str:
        return re.sub(
            rf"{MARK}(\d+){MARK}", lambda at: pieces[int(at[1]) % len(pieces)][drawn], html
        )

    html = CLEANER.clean(_MARKDOWN.render(PIECE.sub(take_out, text.replace(MARK, ""))))
    if not pieces:
        return Markup(html)
    parts = re.split(r"(?s)(<pre>.*?</pre>|<code>.*?</code>|<a [^>]*>)", html)
    return Markup("".join(put_back(part, drawn=at % 2 == 0) for at, part in enumerate(parts)))
