"""Feedback and the report: what they say, and what they must not."""

import html
import re
import shutil
import zipfile

import nbformat
import pytest
from nbconvert.filters import markdown2html

from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.batch import worker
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
    code,
    instructors_test,
    mistake,
    predict,
    solved,
)
from tests.support.pages import Page, code_in, page_of, words_of

pytestmark = pytest.mark.slow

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
    mark_by_hand(course, "a", "written_averaging", 1.5, "2*y[i] should be 1*y[i]")
    write_feedback(course, [LESSON], course.root / "moodle.zip")
    return course


def test_feedback_has_the_marks_the_code_the_diagnosis_and_the_comment(graded):
    page = html.unescape(page_of(graded, "a"))
    known = exercises_of(LESSON)["predict"].mistakes
    assert next(each.question for each in known if each.name == "bias_forgotten") in page
    for expected in (
        "1.5 of 2",
        "11.5 of 16",
        "not yet marked",
        "2*y[i] should be 1*y[i]",
        "≤</mo>",
    ):
        assert expected in page
    assert NO_BIAS.strip() in code_in(page_of(graded, "a"))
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
    page += "".join(code_in(page_of(graded, "spy")))
    assert [secret for secret in secrets if secret in page] == []


def test_the_report_says_what_to_reteach_and_who_needs_a_person(graded):
    text = words_of(write_report(graded, LESSON).read_text("utf-8"))
    assert text.index("Needs a person") < text.index("Pass rates")
    assert "2 predict : bias forgotten" in text
    assert exercises_of(LESSON)["predict"].section in text
    assert "Cut (cut) : the notebook is cut short" in text
    assert "B (b) ignored the kernel's name" in text
    assert "Answers wait for a marker" in text
    assert "count_mistakes 80%" in text
    assert text.count("Rubric.") == 2


def test_no_page_runs_a_students_script_or_needs_the_network(graded):
    assert len(Page(markdown2html(ACTIVE)).active) > 5
    pages = [*graded.root.glob("feedback/*/*/*.html"), write_report(graded, LESSON)]
    found = [Page(page.read_text("utf-8")).active for page in pages]
    assert found == [[]] * 6 + [["script"]]  # ours, which sorts the table


def test_feedback_opens_with_the_mark_and_folds_what_is_right(graded):
    page = page_of(graded, "a")
    top = words_of(page).partition("Your answers")[0]
    assert "So far 11.5 of 16" in top and "predict lost 1 point. Look at line 3." in top
    opened = re.findall(r'<details class="part" id="part-\d+" open>\s*<summary><h3>(.*?)<', page)
    assert opened == ["predict", "extra", "Written: first step", "Written: averaging"]


def test_feedback_marks_the_line_in_place_and_shows_the_checks_picture(course, grade):
    update = (
        "def perceptron_update(w, b, x, y):\n"
        "    if y * (w @ x + b) > 0:\n        return w, b\n    return w + step(x, y), b + y"
    )
    helper = "\n\ndef step(x, y):\n    return y * x * 3"
    work = solved(perceptron_update=update)
    add(work, "test_predict", nbformat.v4.new_code_cell(helper))
    submit(course, "a", work)
    grade(course)
    write_feedback(course, [LESSON])
    page = page_of(course, "a")
    pointed = re.findall(r"line (\d+): (.*?)(?:  \(in step\))?\n", html.unescape(page))
    marked = [words_of(each).replace(" ", "") for each in re.findall(r"(?s)<mark.*?</mark>", page)]
    assert marked and sorted(marked) == sorted("".join(each).replace(" ", "") for each in pointed)
    assert 'alt="Your boundary beside the expected one" src="data:image/png;base64,iVBOR' in page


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
    text = words_of(write_report(course, LESSON).read_text("utf-8"))
    assert "2 predict : return the same wrong values One of them 1 def predict" in text
    assert "2 predict : fail in a way of their own" in text
    assert "blank : nothing in it is answered" in text
    assert "d : a marker flagged it in Formgrader" in text


def test_a_wrong_answer_is_searched_once_and_never_explained_by_a_classmates_run(
    course, grade, monkeypatch
):
    wrong = predict("print('from', mine)", "return np.where(X @ w + b > 3, 1, -1)")
    for student in "ab":
        submit(course, student, solved(predict=NO_BIAS))
    for student in "cd":
        work = solved(predict=wrong)
        submit(
            course, student, add(work, "setup", code(f"globals()['mine'] = 'student {student}'"))
        )
    grade(course)
    searched, explain = [], worker.explain_answer
    monkeypatch.setattr(worker, "explain_answer", lambda *a: searched.append(a) or explain(*a))
    write_feedback(course, [LESSON])
    assert len(searched) == 2
    assert all("<mark" in page_of(course, student) for student in "ab")
    assert [re.findall(r"from student (\w)", page_of(course, each)) for each in "cd"] == [
        ["c"],
        ["d"],
    ]
