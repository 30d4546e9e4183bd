"""Grading a class: what is skipped, what survives, and what happens when it is cut short."""

import os
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import psutil
import pytest
from distributed import Client, LocalCluster

from marginlab_grader.autograding import assignment
from marginlab_grader.autograding.kept_tasks import kept_tasks
from marginlab_grader.autograding.prepare import course_tasks
from marginlab_grader.batch.grade import grade_class
from marginlab_grader.course.folder import Course
from marginlab_grader.demo.students import simulated_notebook
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.publish.bundle import release
from tests.support.courses import (
    BIN,
    auto_scores,
    autograded,
    class_standing,
    editing,
    gradebook_comments,
    gradebook_grades,
    marginlab,
    mark_by_hand,
    open_gradebook,
    submit,
    submitted,
    totals,
)
from tests.support.notebooks import (
    AUTOMATIC,
    LESSON,
    add,
    answering,
    as_bytes,
    blank,
    cell,
    code,
    instructors_test,
    remove,
    solved,
)


def simulated_class(course, size):
    """Each pauses, so that a run lasts long enough to be cut short."""
    rng = random.Random(0)
    for number in range(size):
        notebook = simulated_notebook(LESSON, blank(), rng, 0.8)
        submit(course, f"s{number}", add(notebook, "setup", code("import time; time.sleep(0.1)")))


def twin_of(course, grade):
    """The scores of an undisturbed run on a copy."""
    twin = Course.open(shutil.copytree(course.root, course.root.with_name("twin")))
    grade(twin)
    return auto_scores(twin)


@pytest.mark.slow
def test_only_what_changed_is_regraded(course, grade):
    submit(course, "a", solved())
    submit(course, "b", blank())
    assert [grade(course).graded_now for _ in range(2)] == [2, 0]
    submit(course, "b", solved())
    assert (grade(course).graded_now, totals(course)) == (1, {"a": AUTOMATIC, "b": AUTOMATIC})
    autograded(course, "a", LESSON).with_name("result.json").write_text("{")
    assert grade(course).graded_now == 0
    assert grade(course, force=True).graded_now == 2

    with editing(course) as source:
        source["cells"][0]["source"] += " Reworded."
    assert grade(course).graded_now == 0
    with editing(course) as source:
        cell(source, "test_predict")["source"] += "\nassert callable(predict)"
    assert grade(course).graded_now == 2
    course.seed_file.write_text("another")
    assert grade(course).graded_now == 2
    course.gradebook_file.unlink()
    assert (grade(course).graded_now, totals(course)) == (0, {"a": AUTOMATIC, "b": AUTOMATIC})
    with (course.root / "marginlab.toml").open("a") as settings:
        settings.write("cell_seconds = 45\n")
    course = Course.open(course.root)
    assert grade(course).graded_now == 2
    for student in "ab":
        submit(course, student, answering("predict"))
    assert list(grade(course, only=["b"]).results) == ["b"]
    assert totals(course) == {"a": AUTOMATIC, "b": 1}


@pytest.mark.slow
def test_a_renamed_file_is_graded_and_an_empty_folder_is_unreadable(course, grade):
    submit(course, "a", solved())
    submitted(course, "a", LESSON).rename(submitted(course, "a", LESSON).with_name("x (1).ipynb"))
    submitted(course, "b", LESSON).parent.mkdir(parents=True)
    results = grade(course).results
    assert (totals(course)["a"], results["b"].status) == (AUTOMATIC, "unreadable")
    assert results["a"].repairs == ["graded the file named x (1).ipynb"]


@pytest.mark.slow
def test_editing_a_lesson_after_grading_keeps_manual_marks(course, grade, tmp_path):
    submit(course, "a", solved())
    grade(course)
    mark_by_hand(course, "a", "written_averaging", 1.5, "Nearly.")
    with editing(course) as source:
        cell(source, "test_predict")["metadata"]["nbgrader"]["points"] = 5
        source["cells"][0]["source"] = "# A new title"
        add(source, "test_predict", instructors_test("extra", "assert callable(predict)", 2))
        remove(source, "test_add_bias_feature")
    release(course, [LESSON], tmp_path / "students.zip")
    assert '\\"predict\\": 5' in course.released(LESSON).read_text()
    assert class_standing(course, LESSON).students[0].status == "stale"
    grade(course)
    assert totals(course) == {"a": AUTOMATIC + 4 + 2 - 1}
    assert gradebook_comments(course, LESSON)["a"] == {"written_averaging": "Nearly."}
    with open_gradebook(course) as book:
        kept = book.find_grade("written_averaging", LESSON, LESSON, "a")
        assert (kept.manual_score, kept.needs_manual_grade) == (1.5, False)
        assert book.find_submission(LESSON, "a").max_score == AUTOMATIC + 4 + 4 + 2 - 1

    with editing(course) as source:
        remove(source, "written_averaging")
    with pytest.raises(UserError, match="written_averaging is gone .* manual marks"):
        grade(course)
    assert gradebook_grades(course, LESSON)["a"]["written_averaging"].manual == 1.5


@pytest.mark.slow
def test_a_changed_answer_waits_for_a_marker_and_an_unchanged_one_keeps_its_mark(course, grade):
    submit(course, "a", solved())
    grade(course)
    mark_by_hand(course, "a", "written_averaging", 1)
    mark_by_hand(course, "a", "written_first_step", 2)
    grade(course, force=True)
    submit(course, "a", solved(written_averaging="A better answer."))
    grade(course)
    grades = gradebook_grades(course, LESSON)["a"]
    assert (grades["written_averaging"].manual, grades["written_first_step"].manual) == (None, 2)


@pytest.mark.slow
def test_a_failed_regrade_leaves_a_stale_row_and_the_others_graded(course, grade, monkeypatch):
    submit(course, "a", blank())
    grade(course)
    submit(course, "a", solved())
    submit(course, "b", blank())
    real = assignment.grade_attempt

    def faulty(task, content, *rest):
        return 1 / 0 if content == as_bytes(solved()) else real(task, content, *rest)

    monkeypatch.setattr(assignment, "grade_attempt", faulty)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        grade(course)
    statuses = {row.student: row.status for row in class_standing(course, LESSON).students}
    assert statuses == {"a": "stale", "b": "graded"}


@pytest.mark.slow
def test_after_a_kill_two_runs_at_once_finish_with_the_same_marks(course, grade):
    simulated_class(course, 30)
    expected = twin_of(course, grade)

    def start():
        return subprocess.Popen(
            [BIN / "marginlab", "grade"], cwd=course.root, stdout=subprocess.DEVNULL
        )

    def stored():
        with closing(sqlite3.connect(course.record_file)) as record:
            return record.execute("SELECT count() FROM notebooks").fetchone()[0]

    with start() as first:
        while first.poll() is None and not stored():
            time.sleep(0.01)
        first.kill()
    assert "not graded" in {row.status for row in class_standing(course).students}
    with start() as one, start() as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert auto_scores(course) == expected
    assert "30 graded (30 unchanged)" in marginlab("grade", cwd=course.root).stdout


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_marks_though_a_worker_is_killed(course, grade, tmp_path):
    simulated_class(course, 16)
    expected = twin_of(course, grade)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        with Client(cluster) as client:
            victim = psutil.Process(next(iter(client.run(os.getpid).values())))

        def kill_one(lesson, done, total):
            if done == 4:
                victim.kill()

        address = cluster.scheduler_address
        (run,) = grade_class(course, [LESSON], scheduler=address, advance=kill_one)
        assert not victim.is_running()
    assert (run.failures, auto_scores(course)) == ({}, expected)


@pytest.mark.slow
def test_a_kept_task_is_made_again_when_anything_that_it_came_from_changes(course):
    course_tasks(course, LESSON)
    assert kept_tasks(course, LESSON)
    for path in (course.seed_file, course.source(LESSON), course.folder(LESSON) / "table.csv"):
        with path.open("a") as file:
            file.write(" " if path.suffix else "x")
        assert kept_tasks(course, LESSON) is None
        course_tasks(course, LESSON)
    kept = course.cache / LESSON / "tasks"
    kept.write_bytes(kept.read_bytes()[:-9])
    assert kept_tasks(course, LESSON) is None
