"""Markers in a real browser, offline, by keyboard alone and by mouse alone."""

import json
import random

import pytest
from playwright.sync_api import expect

from marginlab_grader.pages.marking_pages import write_marking_pages
from tests.support.courses import exported, marginlab, submit
from tests.support.notebooks import ACTIVE_TEXTS, AUTOMATIC, LESSON, solved
from tests.support.pages import words_of
from tests.support.tiny import work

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
    marginlab("mark", "1", "--import", "A.json", "B.json", cwd=course.root)
    totals = {student: float(row["total"]) for student, row in exported(course).items()}
    assert totals == {student: AUTOMATIC + sum(each) for student, each in deserved.items()}


class Marker:
    """At the page for three long essays, each of which names its student first."""

    def __init__(self, page, tiny):
        self.page, self.tiny, self.downloads = page, tiny, []
        essays = {n: f"{n}" + "\n\nMore words." * 40 for n in (1, 2, 3)}
        tiny.run(
            "week", tiny.zipped({f"s_{n}_{n}_x.ipynb": work(7, essay=essays[n]) for n in essays})
        )
        page.on("download", lambda download: self.downloads.append(download))
        self.open()

    def open(self):
        self.page.goto((self.tiny.root / "outbox/hw1/marking/hw1-marker.html").as_uri())

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name, exact=True).click()

    def sees(self, place, given, comment=""):
        text = self.page.locator("#place").inner_text(), self.page.locator("#given").inner_text()
        assert (*text, self.page.locator("#comment").input_value()) == (
            f"Answer {place}",
            given,
            comment,
        )
        return self.page.locator("#answer").inner_text()[0]

    def hand_in(self, save):
        with self.page.expect_download() as download:
            save()
        download.value.save_as(self.tiny.root / "marks.json")
        return self.tiny.run("week", "marks.json")


@pytest.fixture
def marker(page, tiny):
    tiny.edit_essay(items=(2, 1))
    return Marker(page, tiny)


def test_nothing_that_is_typed_in_a_comment_acts_as_a_key(marker):
    marker.press("1", "c")
    marker.page.keyboard.type("2*y[i] is wrong\nas a 0 says; x, q, z and s too")
    typed = "2*y[i] is wrong\nas a 0 says; x, q, z and s too"
    student = marker.sees(1, "2 of 3", typed)
    assert marker.downloads == []
    marker.press("Escape", "Enter", "q", "c", *"More", "Control+Enter")
    skipped = marker.sees(2, "not marked", f"{typed}\n\nMore")
    marker.hand_in(lambda: marker.press("s"))
    assert marker.tiny.totals() == {"1": "", "2": "", "3": ""} | {student: "9"}
    assert f"<p>{typed}</p>" in marker.tiny.page(student)
    assert "s too More" in words_of(marker.tiny.page(skipped))

    marker.page.evaluate("localStorage.clear()")  # as on another computer
    marker.open()
    marker.sees(1, "not marked", f"{typed}\n\nMore")


def test_undo_goes_back_through_marks_comments_and_answers(marker):
    marker.press("a", "Enter", "2", "c", *"Why?", "Escape", "x", "ArrowRight")
    for state in [(2, "1 of 3", "Why?"), (2, "1 of 3"), (2, "not marked"), (1, "not marked")]:
        marker.press("z")
        marker.sees(*state)
    marker.page.reload()
    expect(marker.page.locator("#progress")).to_have_text("0 of 3 marked")


def test_arrows_move_in_the_number_box_and_scroll_any_window(marker):
    marker.press("a", "Enter", "n", "5", "ArrowLeft", "1", ".")
    marker.sees(2, "1.5 of 3")
    marker.press("Escape", "ArrowDown")
    assert marker.page.evaluate("document.getElementById('answer').scrollTop") > 0
    marker.page.set_viewport_size({"width": 390, "height": 700})
    marker.press("ArrowDown")
    assert marker.page.evaluate("scrollY") > 0


def test_a_question_with_no_rubric_takes_the_number_as_it_is_typed(page, tiny):
    marker = Marker(page, tiny)
    marker.press(*"2,5", "Enter", *"1/2", "Enter")
    marker.sees(2, "not marked")
    marker.press("Escape", "a", "ArrowLeft")
    marker.sees(1, "2.5 of 3")
    marker.press("ArrowRight")
    marker.sees(2, "3 of 3")


def test_by_mouse_alone(marker):
    marker.click("All")
    first = marker.sees(1, "3 of 3")
    marker.click("Next", "Skip", "None")
    third = marker.sees(3, "0 of 3")
    marker.click("Find unmarked", "All", "Unmark", "Undo", "None", "Down", "Up")
    marker.page.get_by_text("an example.").click()
    second = marker.sees(2, "1 of 3")
    marker.hand_in(lambda: marker.click("Save file"))
    assert marker.tiny.totals() == {first: "10", second: "8", third: "7"}

    marker.click("Back", "Unmark")
    assert "1 were taken back" in marker.hand_in(lambda: marker.click("Save file"))
    assert marker.tiny.totals()[first] == ""
    keys = marker.page.evaluate("Object.keys(ACTIONS)")
    buttons = marker.page.locator("[data-key]").evaluate_all("all => all.map(b => b.dataset.key)")
    assert set(keys) - set(buttons) == {"c", "n"}  # which lead to the two boxes


def test_a_saved_file_is_taken_up_on_another_computer(marker):
    marker.press("2", "Enter", "c", *"Later", "Escape")
    with marker.page.expect_download() as download:
        marker.press("s")
    assert len(json.loads(download.value.path().read_text())["marks"]) == 2
    marker.page.evaluate("localStorage.clear()")
    marker.open()
    with marker.page.expect_file_chooser() as chooser:
        marker.click("Open a saved file")
    chooser.value.set_files(download.value.path())
    expect(marker.page.locator("#progress")).to_have_text("1 of 3 marked")
    marker.press("Enter")
    marker.sees(2, "not marked", "Later")
