"""A week on a real JupyterHub, through Assignment List and Formgrader's buttons."""

from uuid import uuid4

import pytest
from playwright.sync_api import expect

from marginlab_grader.plumbing.files import write_atomically
from tests.support.courses import marginlab, read_csv
from tests.support.hub import hub_in
from tests.support.notebooks import LESSON, RIGHT, mistake

SHARED = "c.Exchange.root = {!r}\nc.CourseDirectory.course_id = 'ml'\n"
TRIES = [(mistake("predict", "bias_forgotten"), "✗ predict"), (RIGHT["predict"], "✓ predict")]


def log_in(page, url, name):
    page.goto(f"{url}/hub/logout")
    page.goto(f"{url}/hub/login")
    page.locator("#username_input").fill(name)
    page.locator("#login_submit").click()
    expect(page.locator("#jp-MainMenu")).to_be_visible()


def press(page, url, listing, button, row=LESSON):
    page.goto(f"{url}/user/teacher/formgrader/{listing}")
    page.locator(f"#main-table tr:has-text('{row}') td.{button} a").first.click()
    expect(page.locator(".modal.in .modal-title")).to_have_text("Success")


def assignment_list(page, url):
    page.goto(f"{url}/user/ada/lab/workspaces/{uuid4().hex}")
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name="Assignment List").click()


def answer_predict(page, url, answer, verdict):
    page.goto(f"{url}/user/ada/lab/workspaces/{uuid4().hex}/tree/{LESSON}/{LESSON}.ipynb")
    expect(page.get_by_text("| Idle")).to_be_visible()
    for text, typed in [("start_lesson(", ""), ("def predict(", answer), ('check("predict"', "")]:
        cell = page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=text)).first
        cell.locator(".cm-content").click()
        if typed:
            page.keyboard.press("Control+A")
            page.keyboard.insert_text(typed)
        page.keyboard.press("Control+Enter")
    expect(cell.locator(".jp-OutputArea").first).to_contain_text(verdict)
    with page.expect_response(lambda r: r.request.method == "PUT" and f"{LESSON}.ipynb" in r.url):
        page.keyboard.press("Control+S")


@pytest.mark.install
def test_a_student_fetches_submits_twice_and_gets_feedback(page, tmp_path):
    course = tmp_path / "homes" / "teacher"
    marginlab("init", course, cwd=tmp_path)
    # Here both have one account of the system, whose name nbgrader would use.
    settings = tmp_path / "homes/ada/.jupyter/nbgrader_config.py"
    write_atomically(settings, "c.CourseDirectory.student_id = 'ada'")
    with hub_in(tmp_path, SHARED.format(str(tmp_path / "exchange"))) as url:
        (tmp_path / "exchange").mkdir(0o777)
        log_in(page, url, "teacher")
        page.goto(f"{url}/user/teacher/formgrader/manage_assignments")
        page.locator(f"#main-table tr:has-text('{LESSON}') td.release a").click()
        expect(page.locator(".modal.in .modal-title")).to_have_text("Success")

        log_in(page, url, "ada")
        assignment_list(page, url)
        page.locator("#released_assignments_list").get_by_role("button", name="Fetch").click()
        fetched = page.locator("#fetched_assignments_list")
        expect(fetched).to_contain_text(LESSON)
        submitted = page.locator("#submitted_assignments_list")
        for count, (answer, verdict) in enumerate(TRIES, 1):
            answer_predict(page, url, answer, verdict)
            assignment_list(page, url)
            fetched.get_by_role("button", name="Submit").click()
            expect(submitted.get_by_text(" UTC")).to_have_count(count)
        assignment_list(page, url)
        fetched.locator(".assignment-notebooks-link").click()
        fetched.locator("button", has_text="Validate").click()
        expect(page.locator(".jp-Dialog")).to_contain_text("count_mistakes")

        log_in(page, url, "teacher")
        press(page, url, "manage_assignments", "collect")
        press(page, url, f"manage_submissions/{LESSON}", "autograde", row="ada")
        press(page, url, "manage_assignments", "generate-feedback")
        press(page, url, "manage_assignments", "release-feedback")

        log_in(page, url, "ada")
        assignment_list(page, url)
        page.get_by_role("button", name="Fetch Feedback").click()
        expect(page.get_by_text("view feedback")).to_have_count(1)

    (feedback,) = tmp_path.glob(f"homes/ada/{LESSON}/feedback/*/{LESSON}.html")
    assert "1 of 15" in feedback.read_text("utf-8")
    assert marginlab("attempts", "1", "ada", cwd=course).stdout.count(" UTC, ") == 2
    marginlab("export", "--out", "marks.csv", cwd=course)
    (row,) = read_csv(course / "marks.csv")
    assert (row["student"], row["total"]) == ("ada", "1")
    given = b"".join(p.read_bytes() for p in tmp_path.glob("exchange/ml/outbound/**/*.*"))
    assert b"BEGIN SOLUTION" not in given and b"marginlab_reference" not in given
