"""An instructor in Formgrader, and our own pages with no network."""

import base64
import shutil

import pytest
from playwright.sync_api import expect

from marginlab.plots.canvas import Picture
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.report import write_report
from tests.support.courses import (
    ACTIVATED,
    BIN,
    collect_zip,
    editing,
    marginlab,
    open_gradebook,
    read_csv,
    students_in,
    submit,
)
from tests.support.jupyter import serving
from tests.support.notebooks import (
    ACTIVE_TEXTS,
    AUTOMATIC,
    LESSON,
    add,
    answering,
    code,
    mistake,
    solved,
    text,
)
from tests.support.pages import page_of
from tests.support.tiny import DUE, LATE, at, work

pytestmark = pytest.mark.slow


def hand_in_scripts(course):
    """In a name, an answer, notes, code, output and an error."""
    active = "\n\n".join(ACTIVE_TEXTS)
    shown = f"from IPython.display import HTML\nprint({active!r})\nHTML({active!r})"
    notebook = solved(written_first_step="YOUR ANSWER HERE", written_averaging=active + " $x^2$")
    own = [code(shown), code(f"raise ValueError({active!r})"), code(active)]
    notebook = add(notebook, "setup", *own)
    add(notebook, "written_averaging", *map(text, ACTIVE_TEXTS))
    collect_zip(course, {"Sim <img src=x onerror=ran()>_1_assignsubmission_file_x.ipynb": notebook})
    return students_in(course, LESSON)[0]


def scripts_run(page):
    calls = []
    page.context.expose_function("ran", lambda: calls.append(page.url))
    return calls


def test_a_mark_given_in_formgrader_is_exported_and_no_students_script_runs(
    page, course, grade, tmp_path
):
    student, calls = hand_in_scripts(course), scripts_run(page)
    grade(course)
    with open_gradebook(course) as book:
        submission = book.find_submission_notebook(LESSON, LESSON, student).id
    command = [BIN / "jupyter", "lab", "--allow-root"]
    with serving(command, course.root, tmp_path / "home", ACTIVATED) as (url, token):
        for listing in ("manage_students", f"manage_submissions/{LESSON}"):
            page.goto(f"{url}formgrader/{listing}?token={token}")
            expect(page.locator("#main-table")).to_contain_text(student)
        page.goto(f"{url}formgrader/submissions/{submission}/")
        expect(page.locator("body")).to_contain_text("onerror=ran()")
        expect(page.locator("a[href^=javascript]:has-text('a'):not([class])")).to_have_count(0)
        expect(page.locator("#test_predict")).to_have_attribute("placeholder", "1")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator("#written_averaging").fill("1.5")
            page.keyboard.press("Tab")
    assert calls == []
    marginlab("export", "--out", "marks.csv", cwd=course.root)
    (row,) = read_csv(course.root / "marks.csv")
    assert (row["written_averaging"], float(row["total"])) == ("1.5", AUTOMATIC + 1.5)


def test_formgrader_shows_the_rival_next_and_an_old_tab_cannot_mark_it(page, tiny, tmp_path):
    tiny.write("marginlab.toml", LATE(1) + DUE)
    early, late = work(7, essay="Early words."), work(7, essay="Late words.")
    tiny.graded(at("a", "03-01 16:00", early) | at("a", "03-01 18:00", late))

    def show(tab):
        tab.goto(f"{url}formgrader/gradebook/hw1/hw1")
        tab.locator("#main-table a", has_text="Submission #1").click()

    def give(tab, score):
        with tab.expect_response(lambda response: response.request.method == "PUT") as put:
            tab.locator("input#essay").fill(score)
            tab.keyboard.press("Tab")
        return put.value.status

    command = [BIN / "jupyter", "lab", "--allow-root"]
    with serving(command, tiny.root, tmp_path / "home", ACTIVATED) as (url, token):
        page.goto(f"{url}formgrader/manage_students?token={token}")
        expect(page.locator("#main-table")).to_contain_text("Sim")
        show(page)
        expect(page.locator("body")).to_contain_text("Early words.")
        expect(page.locator("input#test_hw1_c")).to_have_attribute("placeholder", "4")
        assert give(page, "1") == 200
        assert tiny.totals() == {"a": ""}
        assert give(page, "0") == 404
        show(page)
        expect(page.locator("body")).to_contain_text("Late words.")
        expect(page.locator("input#test_hw1_c")).to_have_attribute("placeholder", "4")
        assert give(page, "2") == 200
    assert tiny.totals() == {"a": "9"}


def test_a_due_time_in_formgrader_is_in_the_courses_zone(page, tiny, tmp_path):
    due = "[due]\nhw2 = 2026-03-15 17:00:00"
    tiny.write("marginlab.toml", f'timezone = "America/Chicago"\n{LATE(0)}{due}')
    tiny.run("release", "--out", "students.zip")
    tiny.graded(at("a", "07-01 16:59", work(7)) | at("b", "07-01 17:30", work(7)))
    command = [BIN / "jupyter", "lab", "--allow-root"]
    with serving(command, tiny.root, tmp_path / "home", ACTIVATED) as (url, token):
        page.goto(f"{url}formgrader/manage_assignments?token={token}")
        expect(page.locator("#main-table tr:has-text('hw2')")).to_contain_text("17:00:00 CDT")
        page.locator("#main-table tr:has-text('hw1') td.edit a").click()
        expect(page.locator(".modal-timezone")).to_have_value("America/Chicago")
        page.locator(".modal-duedate").fill("2026-07-01T17:00")
        page.locator(".modal.in button.save").click()
        expect(page.locator("#main-table tr:has-text('hw1')")).to_contain_text("17:00:00 CDT")
    assert tiny.totals() == {"a": "7", "b": "6"}


def test_our_pages_show_formulas_and_ask_for_nothing(page, course, grade):
    hand_in_scripts(course)
    grade(course)
    write_feedback(course, [LESSON])
    calls, asked = scripts_run(page), []
    page.on("request", lambda request: asked.append(request.url))
    pages = [*course.root.glob("feedback/*/*/*.html"), write_report(course, LESSON)]
    for path in pages:
        page.goto(path.as_uri())
        expect(page.locator("math").first).to_be_visible()
        expect(page.locator("body")).to_contain_text("Sim <img src=x onerror=ran()>")
    assert (calls, len(asked)) == ([], 2)


def test_each_of_formgraders_buttons_does_our_thing_or_names_the_command(
    page, course, grade, tmp_path
):
    picture = base64.b64encode(Picture("a proof", size=(1, 1)).png()).decode()
    notebook = solved(
        predict=mistake("predict", "bias_forgotten"),
        written_averaging=f"![](data:image/png;base64,{picture})",
    )
    collect_zip(course, {"sima_7_70_x.ipynb": notebook})
    submit(course, "by-hand", solved())
    grade(course)
    write_feedback(course, [LESSON])
    ours, _ = page_of(course, "7"), shutil.rmtree(course.root / "feedback")
    submit(course, "by-hand", answering("predict"))
    with editing(course) as source:
        source["cells"][0]["source"] += " Corrected."

    def press(column, row="#main-table tr"):
        page.locator(row).locator(f"td.{column} a").first.click()
        expect(dialog := page.locator(".modal.in")).to_be_visible()
        said = dialog.inner_text()
        page.reload()
        return said

    command = [BIN / "jupyter", "lab", "--allow-root"]
    with serving(command, course.root, tmp_path / "home", ACTIVATED) as (url, token):
        page.goto(f"{url}formgrader/manage_assignments?token={token}")
        lesson = f"#main-table tr:has-text('{LESSON}')"
        assert "marginlab release --out" in press("assign", lesson)
        assert "Corrected." in course.released(LESSON).read_text("utf-8")
        assert "There is no new page for by-hand" in press("generate-feedback", lesson)
        assert page_of(course, "7") == ours

        page.goto(f"{url}formgrader/manage_submissions/{LESSON}")
        expect(page.locator("#main-table")).to_contain_text("sima")
        expect(page.locator("#main-table td.student-name", has_text="None")).to_have_count(0)
        assert "11 of 15 (stale) → 1 of 15" in press(
            "autograde", "#main-table tr:has-text('by-hand')"
        )
        assert "Success" in press("generate-feedback", "#main-table tr:has-text('by-hand')")
        assert "1 of 15" in page_of(course, "by-hand")

        with open_gradebook(course) as book:
            submission = book.find_submission_notebook(LESSON, LESSON, "7").id
        page.goto(f"{url}formgrader/submissions/{submission}/")
        expect(page.locator("img[alt=picture]")).to_have_js_property("naturalWidth", 100)
