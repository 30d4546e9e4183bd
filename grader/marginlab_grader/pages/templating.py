"""The page templates. Whatever is put into one is text, unless it is rendered."""

from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from marginlab_grader.course.questions import label
from marginlab_grader.notebook.outputs import TABLES
from marginlab_grader.notebook.render import render_markdown
from marginlab_grader.pages.cells import numbered
from marginlab_grader.plumbing.words import counted, plain_number


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader(str(__package__)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"markdown": render_markdown, "number": plain_number, "label": label}
    environment.filters |= {
        "numbered": numbered,
        "points": partial(counted, noun="point"),
        "breakable": _breakable,
    }
    environment.filters["table"] = lambda html: Markup(TABLES.clean(html))
    return environment.get_template(name)


def _breakable(name: str) -> Markup:
    """A narrow screen may start a new line after each underscore."""
    return Markup.escape(name).replace("_", Markup("_<wbr>"))
