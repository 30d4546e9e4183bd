"""nbgrader's own commands, with a stock configuration and with the course's."""

import shutil

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.demo.students import filled_in
from marginlab_grader.exercises import exercises_of
from marginlab_grader.gradebook import read
from marginlab_grader.gradebook.freshness import Freshness
from tests.support.courses import (
    STOCK_CONFIG,
    auto_scores,
    editing,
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
    instructors_test,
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
    results = [Freshness(course, LESSON).current_result(each) for each in ("bom", "cut")]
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
    assert read.grades(course, LESSON)["bom"]["written_averaging"].manual == 2
