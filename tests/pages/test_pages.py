"""Feedback and the report: what they say, and what they must not."""

import html
import re
import shutil
import zipfile

import pytest
from nbconvert.filters import markdown2html

from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.course.folder import Course
from marginlab_grader.exercises import exercises_of
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.report import write_report
from tests.support.courses import collect_zip, editing, mark_by_hand, open_gradebook, submit
from tests.support.notebooks import (
    ACTIVE_TEXTS,
    LESSON,
    add,
    answering,
    instructors_test,
    mistake,
    predict,
    solved,
)
from tests.support.pages import Page, page_of

NO_BIAS = mistake("predict", "bias_forgotten")
SPY = predict("print(X)", "raise ValueError(X.tolist())")
ACTIVE = "\n\n".join(ACTIVE_TEXTS)

HIDDEN_TEST = "### BEGIN HIDDEN TESTS\nassert False, 'secret words'\n### END HIDDEN TESTS"


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory, grade):
    course = Course.open(shutil.copytree(new_course.root, tmp_path_factory.mktemp("p") / "course"))
    with editing(course) as source:
        add(source, "test_predict", instructors_test("extra", HIDDEN_TEST, 1))
    work = {
        "A": solved(predict=NO_BIAS, written_averaging="So $m \\le 0$ and $a<b$."),
        "B": answering("count_mistakes") | {"metadata": {}},
        "Cut": b"{",
        "Spy": answering("predict"),
        "Twin": solved(predict=NO_BIAS),
        "<img src=x onerror=ran()>": solved(written_averaging=ACTIVE, predict=f"'''{ACTIVE}'''"),
    }
    names = (f"{name}_{n}_assignsubmission_file_/x.ipynb" for n, name in enumerate(work))
    collect_zip(course, dict(zip(names, work.values(), strict=True)))
    submit(course, "spy", answering(predict=SPY))
    grade(course)
    mark_by_hand(course, "a", "written_averaging", 1.5, "Why is $x^2$ *so*?")
    write_feedback(course, [LESSON], course.root / "moodle.zip")
    return course


def test_feedback_has_the_marks_the_code_the_diagnosis_and_the_comment(graded):
    page = html.unescape(page_of(graded, "a"))
    known = exercises_of(LESSON)["predict"].mistakes
    assert next(each.question for each in known if each.name == "bias_forgotten") in page
    for expected in (NO_BIAS, "1.5 of 2", "11.5 of 16", "not yet marked", "<em>so</em>", "≤</mo>"):
        assert expected in page
    assert "This is not a mark of 0" in page_of(graded, "cut")


def test_feedback_shows_no_hidden_input_test_reference_or_model_answer(graded):
    page = html.unescape(page_of(graded, "spy"))
    assert "ValueError: [[" in page
    exercises = exercises_of(LESSON)
    largest = max(
        (case.arguments["X"] for case in exercise_key(exercises["predict"], graded.seed()).cases),
        key=lambda X: (X.dtype.kind == "f", X.size),
    )
    hidden = str(largest[0].tolist())
    secrets = [hidden, "secret words", "hidden_points", "Model answer", graded.seed()]
    secrets += [exercise.parts()[1].strip() for exercise in exercises.values()]
    assert [secret for secret in secrets if secret in page] == []


def test_the_report_says_what_to_reteach_and_who_needs_a_person(graded):
    page = html.unescape(write_report(graded, LESSON).read_text("utf-8"))
    text = " ".join(re.sub(r"<[^<>]+>", " ", page).split())
    assert "2 predict : bias forgotten" in text
    assert exercises_of(LESSON)["predict"].section in text
    assert "Cut (cut) unreadable the notebook is cut short" in text
    assert "B (b) ignored the kernel's name" in text
    assert "Written: averaging: 2 to mark" in text
    assert "count_mistakes 80%" in text
    assert text.count("Rubric.") == 2


def test_no_page_runs_a_script_or_needs_the_network(graded):
    assert len(Page(markdown2html(ACTIVE)).active) > 5
    pages = [*graded.root.glob("feedback/*/*/*.html"), write_report(graded, LESSON)]
    assert len(pages) == 7
    assert [found for page in pages for found in Page(page.read_text("utf-8")).active] == []


def test_moodles_zip_is_laid_out_like_its_download(graded):
    with zipfile.ZipFile(graded.root / "moodle.zip") as pages:
        page = pages.read(f"A_0_assignsubmission_file_/feedback-{LESSON}.html")
    assert page.decode() == page_of(graded, "a")


def test_a_page_that_cannot_be_replaced_is_kept_and_named(course, grade):
    submit(course, "a", solved())
    grade(course)
    write_feedback(course, [LESSON])
    before = page_of(course, "a")
    submit(course, "a", answering("predict"))
    assert re.match("No page for a: stale.*old page is left", write_feedback(course, [LESSON])[0])
    assert page_of(course, "a") == before


def test_feedback_points_at_the_line_and_names_few_kinds_of_case(graded):
    page = html.unescape(page_of(graded, "a"))
    assert re.search(r"look at +line \d+: return np.where", page)
    assert re.search(r"kinds of case: [^;]+; [^;]+; [^;]+; and \d+ more", page)


def test_the_report_lists_blanks_formgraders_flags_and_failures_with_no_diagnosis(course, grade):
    for student, offset in zip("abcd", [3, 3, 4, -5], strict=True):
        submit(course, student, solved(predict=predict(f"return 2 * (X @ w + b > {offset}) - 1")))
    submit(course, "blank", answering())
    grade(course)
    with open_gradebook(course) as book:
        book.find_submission_notebook(LESSON, LESSON, "d").flagged = True
        book.db.commit()
    page = html.unescape(write_report(course, LESSON).read_text("utf-8"))
    text = " ".join(re.sub(r"<[^<>]+>", " ", page).split())
    assert "2 predict : return the same wrong values One of them def predict" in text
    assert "2 predict : fail in a way of their own" in text
    assert "blank graded nothing in it is answered" in text
    assert "d not yet marked a marker flagged it in Formgrader" in text
