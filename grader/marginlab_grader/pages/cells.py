"""A notebook's cell as the pages show it."""

from dataclasses import dataclass, field
from functools import lru_cache

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from marginlab_grader.notebook.cells import Cell
from marginlab_grader.notebook.outputs import printed_by, rich_outputs
from marginlab_grader.notebook.sanitise import as_typed

MOST_COLOURED = 20_000  # characters. Pasted data would take seconds to colour
_PYTHON, _SPANS = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


@dataclass
class ShownCell:
    text: str
    is_code: bool = True
    printed: str = ""
    drawn: list[dict[str, str]] = field(default_factory=list)  # the figures and tables of code
    pictures: dict[str, dict[str, str]] = field(default_factory=dict)  # pasted into text
    suspects: tuple[int, ...] = ()  # the lines to look at

    @classmethod
    def of(cls, cell: Cell) -> "ShownCell":
        return cls(
            text=as_typed(cell),
            is_code=cell["cell_type"] == "code",
            printed=printed_by(cell),
            drawn=rich_outputs(cell),
            pictures=cell.get("attachments") or {},
        )


def lines_of(code: str) -> list[str]:
    return code.rstrip().replace("\r\n", "\n").split("\n")


@lru_cache(maxsize=1024)  # many of a class's answers are the same
def numbered(code: str, suspects: tuple[int, ...] = ()) -> Markup:
    """The numbers and the marks are text and tags, so they also show where there is no style."""
    text = "\n".join(lines_of(code))
    coloured = len(text) <= MOST_COLOURED
    html = highlight(text, _PYTHON, _SPANS).removesuffix("\n") if coloured else Markup.escape(text)
    rows = []
    for number, line in enumerate(str(html).split("\n"), 1):
        tag = "mark" if number in suspects else "span"
        rows.append(f'<{tag} class="line"><span class="place">{number:3}  </span>{line}\n</{tag}>')
    return Markup(f'<pre class="code">{"".join(rows)}</pre>')
