"""Two markers in a real browser, offline, by keyboard alone."""

import random

import pytest
from playwright.sync_api import expect

from marginlab_grader.pages.marking_pages import write_marking_pages
from tests.support.courses import exported, marginlab, submit
from tests.support.notebooks import ACTIVE_TEXTS, AUTOMATIC, LESSON, solved

pytestmark = pytest.mark.slow

KEYS = {0: ["0"], 1: ["2"], 2: ["1", "2"]}  # by the points to give
SIZE = 8


def test_two_markers_mark_a_class_at_three_keys_an_answer(page, course, grade):
    rng, calls, deserved = random.Random(0), [], {}
    for student in map("s{}".format, range(SIZE)):
        first, second = deserved[student] = rng.randrange(3), rng.randrange(3)
        texts = [f"Deserves {first}.", f"Deserves {second}. $x_{student[1]}$\n\n"]
        texts[1] += "\n\n".join([*ACTIVE_TEXTS, "</template></script><script>ran()</script>"])
        submit(course, student, solved(written_first_step=texts[0], written_averaging=texts[1]))
    grade(course)
    write_marking_pages(course, LESSON, "A,B", course.root / "pages")
    page.context.expose_function("ran", lambda: calls.append(page.url))
    page.context.set_offline(True)
    pressed = 0
    for marker in "AB":
        page.goto((course.root / "pages" / f"{LESSON}-{marker}.html").as_uri())
        answers = int(page.locator("#bar").get_attribute("max"))
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text("Give it a mark first")
        with page.expect_download() as download:
            for number in range(answers):
                if marker == "B" and number == answers // 2:
                    page.reload()
                    expect(page.locator("#progress")).to_have_text(f"{number} of {answers} marked")
                    expect(page.locator("#answer")).to_contain_text("<script>ran()</script>")
                    expect(page.locator("#answer math").first).to_be_visible()
                points = int(page.locator("#answer").inner_text().split()[1][0])
                for key in [*KEYS[points], "Enter"]:
                    page.keyboard.press(key)
                    pressed += 1
        download.value.save_as(course.root / f"{marker}.json")
    assert (calls, pressed <= 3 * 2 * SIZE) == ([], True)

    for key in ["c", *"<i>Well</i>", "Enter", "ArrowLeft", "q"]:  # a comment, used again
        page.keyboard.press(key)
    expect(page.locator("#comment")).to_have_value("<i>Well</i>")
    marginlab("mark", "1", "--import", "A.json", "B.json", cwd=course.root)
    totals = {student: float(row["total"]) for student, row in exported(course).items()}
    assert totals == {student: AUTOMATIC + sum(each) for student, each in deserved.items()}
