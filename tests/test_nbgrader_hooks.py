"""nbgrader's own commands, with a stock configuration and with the course's."""

import shutil

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.demo.students import filled_in
from marginlab_grader.exercises import exercises_of
from marginlab_grader.pages.feedback import write_feedback
from tests.support.courses import (
    STOCK_CONFIG,
    auto_scores,
    class_standing,
    collect_zip,
    editing,
    files_in,
    gradebook_grades,
    mark_by_hand,
    nbgrader,
    submit,
    totals,
)
from tests.support.notebooks import (
    AUTOMATIC,
    LESSON,
    add,
    as_bytes,
    blank,
    cell,
    copy_of,
    instructors_test,
    mistake,
    set_points,
    solved,
    without_demonstrations,
)

pytestmark = pytest.mark.slow


def by_stock(course, lesson):
    twin = Course.open(shutil.copytree(course.root, course.root.with_name("stock")))
    (twin.root / "nbgrader_config.py").write_text(STOCK_CONFIG)
    nbgrader("autograde", lesson, cwd=twin.root)
    return auto_scores(twin, lesson)


def test_right_answers_get_everything_and_blank_nothing_either_way(course, grade):
    submit(course, "right", solved())
    submit(course, "blank", blank())
    stock = by_stock(course, LESSON)
    grade(course)
    assert totals(course) == {"right": AUTOMATIC, "blank": 0}
    assert auto_scores(course) == stock


@pytest.mark.parametrize("lesson", LESSONS)
def test_marks_equal_stock_nbgraders_but_for_follow_through(course, grade, lesson):
    *earlier, last = exercises_of(lesson).values()
    answers = {each.name: next(iter(each.right_answers.values())) for each in [*earlier, last]}
    for each, edge in [(earlier[3], False), (last, True)]:
        slips = [slip for slip in each.mistakes if not slip.endless]
        answers[each.name] = max(slips, key=lambda slip: slip.edge == edge).source
    notebook = filled_in(blank(lesson), answers)
    submit(course, "a", without_demonstrations(notebook), lesson)
    stock = by_stock(course, lesson)["a"]
    result = grade(course, lesson).results["a"]
    followed = {f"test_{name}" for name, each in result.exercises.items() if each.follow_through}
    assert {name for name in stock if stock[name] != result.scores[name]} <= followed
    assert len(set(stock.values()) - {None}) > 1


def test_with_the_courses_config_nbgrader_takes_marginlabs_way(course):
    submit(course, "bom", b"\xef\xbb\xbf" + as_bytes(solved()))
    submit(course, "cut", b"{")
    cheat = {"predict": "from marginlab_reference.perceptron import *"}
    submit(course, "importer", filled_in(blank(), cheat))
    nbgrader("autograde", LESSON, cwd=course.root)
    assert totals(course) == {"bom": AUTOMATIC, "cut": 0, "importer": 0}
    results = [row.result for row in class_standing(course).students[:2]]
    assert [result.status for result in results] == ["graded", "unreadable"]

    mark_by_hand(course, "bom", "written_averaging", 2)
    with editing(course) as source:
        add(source, "test_predict", instructors_test("extra", "assert True", 1))
        cell(source, "test_predict")["metadata"]["nbgrader"]["points"] = 2
    nbgrader("generate_assignment", LESSON, "--force", cwd=course.root)
    assert "assert True" in course.released(LESSON).read_text()
    assert "HIDDEN" not in course.released(LESSON).read_text()
    nbgrader("autograde", LESSON, "--force", "--student", "bom", cwd=course.root)
    assert totals(course)["bom"] == AUTOMATIC + 2
    assert gradebook_grades(course, LESSON)["bom"]["written_averaging"].manual == 2


@pytest.fixture(scope="module")
def with_pages(new_course, tmp_path_factory, grade):
    course = Course.open(shutil.copytree(new_course.root, tmp_path_factory.mktemp("p") / "course"))
    collect_zip(course, {"a.ipynb": solved(predict=mistake("predict", "bias_forgotten"))})
    grade(course)
    write_feedback(course, [LESSON])
    return course


@pytest.mark.parametrize(
    ("command", "instead"),
    [
        (f"zip_collect {LESSON} --force", "collect"),
        ("export", "export"),
    ],
)
def test_a_command_that_would_do_harm_names_ours(with_pages, command, instead):
    before = files_in(with_pages.root)
    done = nbgrader(*command.split(), cwd=with_pages.root, check=False)
    assert (done.returncode, f"Use `marginlab {instead}" in done.stderr) == (1, True)
    assert files_in(with_pages.root) == before


def test_a_command_that_fails_has_deleted_nothing(with_pages, tmp_path):
    course = Course.open(shutil.copytree(with_pages.root, tmp_path / "course"))
    with editing(course) as source:
        add(source, "predict", copy_of(source, "predict"))
    kept = [course.root / name for name in ("notebooks", "autograded", "feedback")]
    before = list(map(files_in, kept))
    for command in ("generate_assignment", "autograde"):
        done = nbgrader(command, LESSON, "--force", cwd=course.root, check=False)
        assert (done.returncode, "cannot release solutions/" in done.stderr) == (1, True)
    assert list(map(files_in, kept)) == before


def test_generate_feedback_does_not_succeed_without_a_page(course, grade):
    submit(course, "a", solved())
    grade(course)
    with editing(course) as source:
        set_points(source, "test_predict", 4)
    refused = nbgrader("generate_feedback", LESSON, "--force", cwd=course.root, check=False)
    assert refused.returncode and "There is no new page for a" in refused.stderr
