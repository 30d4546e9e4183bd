"""The three pages in both themes, on a phone and on a desk."""

from itertools import product

import pytest

from tests.support.courses import marginlab, run
from tests.support.notebooks import LESSON
from tests.support.tiny import work

AXE = "axe-core@4.10.3"


@pytest.mark.install
def test_axe_finds_nothing_and_nothing_is_wider_than_the_screen(page, tmp_path):
    run("npm", "install", "--no-audit", "--prefix", tmp_path, AXE, cwd=tmp_path)
    axe = (tmp_path / "node_modules/axe-core/axe.min.js").read_text("utf-8")
    marginlab("demo", cwd=tmp_path)
    names = [f"reports/{LESSON}", f"outbox/{LESSON}/marking/{LESSON}-you"]
    names += [f"feedback/{student}/{LESSON}/{LESSON}" for student in (1005, 1007, 1010)]
    for name, width, theme in product(names, [390, 1280], ["light", "dark"]):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=theme)
        page.goto((tmp_path / "demo" / f"{name}.html").as_uri())
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        page.evaluate(axe)
        found = [each["id"] for each in page.evaluate("axe.run()")["violations"]]
        widest = page.evaluate("document.documentElement.scrollWidth")
        assert (name, theme, found, widest) == (name, theme, [], width)


@pytest.mark.slow
def test_the_reports_table_sorts_and_leads_to_each_students_page(page, tiny):
    works = {"1": work(7, essay="Unmarked."), "2": work(7), "3": work(2), "a #b": work(3)}
    for student, content in works.items():
        tiny.write(f"submitted/{student}/hw1/hw1.ipynb", content)
    tiny.run("status")
    tiny.run("grade")
    tiny.mark_essays({"2": 3})
    tiny.run("week")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tiny.root / "reports/hw1.html").as_uri())
    names = page.locator(".students tbody th")
    for order in (["3", "a #b", "2", "1"], ["2", "a #b", "3", "1"]):
        page.get_by_role("button", name="total").click()
        assert names.all_inner_texts() == order
    assert page.locator(".rates td").first.bounding_box()["height"] < 60  # not a letter to a line
    names.get_by_text("a #b").click()
    assert page.locator(".total").inner_text() == "Total 3 of 10"
