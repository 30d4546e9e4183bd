"""Marking pages are shared out, and what they save comes back without loss or surprise."""

import html
import re
import shutil

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.questions import questions_of
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.pages.explain import explain_marks
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.importing import import_marks
from marginlab_grader.pages.marking_pages import write_marking_pages
from marginlab_grader.pages.report import write_report
from marginlab_grader.plumbing.errors import UserError
from tests.support.catalogue import each_lesson
from tests.support.courses import collect_zip, editing, exported, mark_by_hand, submit
from tests.support.marking import saved, tasks_of
from tests.support.notebooks import LESSON, cell, set_points, solved
from tests.support.pages import page_of

FIRST, SECOND = "written_first_step", "written_averaging"
ANSWERS = {"a": "All margins are 0.", "b": "All  margins\nare 0.", "c": "Sim Cee thinks otherwise."}


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory, grade):
    course = Course.open(shutil.copytree(new_course.root, tmp_path_factory.mktemp("m") / "course"))
    for student in "ab":
        submit(course, student, solved(written_first_step=ANSWERS[student]))
    work = solved(written_first_step=ANSWERS["c"], written_averaging="YOUR ANSWER HERE")
    collect_zip(course, {"Sim Cee_3_assignsubmission_file_/x.ipynb": work})
    grade(course)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course.open(shutil.copytree(graded.root, tmp_path / "course"))


def marks(course, question=FIRST):
    return [row[question] for row in exported(course).values()]


def imported(course, *files):
    return "\n".join(import_marks(course, LESSON, files))


def reword(course, old, new):
    with editing(course) as source:
        cell(source, FIRST)["source"] = cell(source, FIRST)["source"].replace(old, new, 1)


@each_lesson
def test_each_rubric_is_items_that_add_up(new_course, lesson):
    for question in questions_of(read_source(new_course.source(lesson))).values():
        assert sum(item.points for item in question.items) == question.points
        assert "point:" not in question.guide


def test_shares_go_by_question_with_equal_answers_together_and_no_name(course):
    tasks = tasks_of(course, "A, B")
    sizes = {name: [len(each["slots"]) for each in task["answers"]] for name, task in tasks.items()}
    assert (sizes, list(tasks["A"]["questions"])) == ({"A": [2, 1], "B": [2]}, [FIRST])
    page = (course.root / "marking" / f"{LESSON}-A.html").read_text("utf-8")
    assert ("[name] thinks" in page, "cee" in page.lower().replace("exceed", "")) == (True, False)
    assert "The mean is steady" not in page
    three = tasks_of(course, "A,B,C")
    assert [len(task["answers"]) for task in three.values()] == [1, 1, 1]


def test_an_import_is_recorded_with_its_marker_and_twice_changes_nothing(course):
    file = saved(course, tasks_of(course, "A,B")["A"], got=[True, False], comment="Why <b>so</b>?")
    assert "imported 3 marks (3 by A)" in imported(course, file)
    before = course.gradebook_file.read_bytes()
    assert "imported 0 marks; 3 were already there" in imported(course, file, file)
    assert (marks(course), course.gradebook_file.read_bytes()) == (["1", "1", "1"], before)
    explained = "\n".join(explain_marks(course, LESSON, "a"))
    assert explained.count("by A at 2027-02-03 20:00 UTC") == 2  # the mark, and its history
    write_feedback(course, [LESSON])
    page = page_of(course, "a")
    assert re.findall("✓ Got|✗ Missed", page) == ["✓ Got", "✗ Missed"]
    assert "Why &lt;b&gt;so&lt;/b&gt;?" in page


def test_a_marker_may_correct_a_mark_but_an_older_file_does_not_undo_that(course):
    task = tasks_of(course, "A,B")["A"]
    older = saved(course, task, got=[True, True], comment="Good.")
    newer = saved(course, task, "2027-02-03T21:00:00Z", score=0.5, comment="On reflection, no.")
    for file in (older, newer, older):
        imported(course, file)
    explained = "\n".join(explain_marks(course, LESSON, "a"))
    assert (marks(course), "Good." in explained) == (["0.5"] * 3, False)


@pytest.mark.slow
def test_conflicts_and_changed_answers_are_listed_and_not_applied(course, grade):
    task = tasks_of(course, "A,B")["A"]
    ours, theirs = saved(course, task, score=2), saved(course, task | {"marker": "C"}, score=1)
    assert imported(course, ours, theirs).count("A gives 2 and C gives 1") == 3
    mark_by_hand(course, "a", FIRST, 0.5)
    submit(course, "b", solved(written_first_step="Second thoughts."))
    grade(course)
    said = imported(course, ours)
    assert "a, written_first_step: A gives 2, but Formgrader gave 0.5" in said
    assert "b, written_first_step: the answer has changed" in said
    assert "C gives 1, but A gave 2" in imported(course, theirs)
    assert marks(course) == ["0.5", "", "2"]
    text = re.sub(r"<[^<>]+>", " ", html.unescape(write_report(course, LESSON).read_text("utf-8")))
    assert "A 1 2 in Formgrader 1 0.5" in " ".join(text.split())


def test_new_points_for_an_item_rescore_all_who_got_it_but_not_formgraders_marks(course):
    imported(course, saved(course, tasks_of(course, "A,B")["A"], got=[True, False]))
    mark_by_hand(course, "b", FIRST, 2)
    reword(course, "- 1 point:", "- 1.5 points:")
    assert marks(course) == ["1.5", "2", "1.5"]
    assert "1 → 1.5 (by A" in "\n".join(explain_marks(course, LESSON, "a"))
    reword(course, "- 1.5 points:", "- 0.5 points: names the dummy feature.\n- 1.5 points:")
    assert marks(course) == ["1.5", "2", "1.5"]
    assert "items have since changed" in exported(course)["a"]["flags"]


@pytest.mark.slow
def test_new_points_for_the_question_scale_the_marks_and_the_rubric(course, grade):
    task = tasks_of(course, "A,B")["B"]
    imported(course, saved(course, task, got=[True, False]))
    with editing(course) as source:
        set_points(source, SECOND, 4)
        set_points(source, FIRST, 4)
    grade(course)
    assert marks(course, SECOND) == ["2", "2", "0"]
    (question,) = tasks_of(course)["A"]["questions"].values()
    assert sum(points for points, _ in question["items"]) == question["points"] == 4


def test_a_rubric_in_prose_takes_a_number(course):
    with editing(course) as source:
        cell(source, FIRST)["source"] = "Look for the margin of 0.\n\nRubric: be generous."
    task = tasks_of(course, "A,B")["A"]
    assert task["questions"][FIRST]["items"] == []
    imported(course, saved(course, task, score=1.25))
    assert marks(course) == ["1.25"] * 3


@pytest.mark.parametrize("damage", [b"", b"<!DOCTYPE html>", b"[]", b'{"format": 1}'])
def test_a_file_that_is_not_one_of_marks_imports_nothing(course, damage):
    task = tasks_of(course, "A,B")["A"]
    (course.root / "bad.json").write_bytes(damage)
    for bad in (course.root / "bad.json", saved(course, task | {"marker": "C"}, score=9)):
        with pytest.raises(UserError, match="not a file that a marking page saved"):
            imported(course, saved(course, task, score=1), bad)
    assert marks(course) == [""] * 3


def test_markers_need_different_names(course):
    with pytest.raises(UserError, match="differ"):
        write_marking_pages(course, LESSON, "A,a", course.root / "out")
