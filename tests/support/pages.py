"""Reading the pages that marginlab writes."""

import html
import re
from html.parser import HTMLParser

from tests.support.notebooks import LESSON

INSIDE = ("#", "data:image/png", "../feedback/")


class Page(HTMLParser):
    """What in a page could run a script or reach the network."""

    def __init__(self, page):
        super().__init__()
        self.active = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        if tag in ("script", "iframe", "svg", "link", "object", "form"):
            self.active.append(tag)
        for name, value in attributes:
            points_out = name in ("src", "href") and not value.startswith(INSIDE)
            if name.startswith("on") or points_out:
                self.active.append(f"{tag} {name}")


def words_of(page):
    """As a person reads them, with single spaces."""
    body = re.sub(r"(?s)<(style|script)\b.*?</\1>|<wbr>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^<>]+>", " ", body)).split())


def code_in(page):
    """Each numbered piece of code, as it was typed."""
    pieces = re.findall(r'(?s)<pre class="code">(.*?)</pre>', page)
    plain = (re.sub(r'<span class="place">.*?</span>|<[^<>]+>', "", each) for each in pieces)
    return [html.unescape(each).rstrip("\n") for each in plain]


def page_of(course, student):
    return (course.root / "feedback" / student / LESSON / f"{LESSON}.html").read_text("utf-8")
