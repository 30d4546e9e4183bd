"""Reading the pages that marginlab writes."""

from html.parser import HTMLParser

from tests.support.notebooks import LESSON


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
            points_out = name in ("src", "href") and not value.startswith(("#", "data:image/png"))
            if name.startswith("on") or points_out:
                self.active.append(f"{tag} {name}")


def page_of(course, student):
    return (course.root / "feedback" / student / LESSON / f"{LESSON}.html").read_text("utf-8")
