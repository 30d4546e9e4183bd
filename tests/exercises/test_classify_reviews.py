"""The last exercise of lesson 8, which earns its points by accuracy."""

from dataclasses import replace

import numpy as np
import pytest

from marginlab import data
from marginlab.checking.key import PUBLIC_KEYS, public_key
from marginlab.checking.report import explain
from marginlab.checking.trial import try_answer
from marginlab_grader.authoring.fairness import faults
from marginlab_grader.autograding.grade import grade_notebook
from marginlab_grader.autograding.prepare import course_tasks
from marginlab_grader.course.lessons import notebook_in, shipped_files
from marginlab_grader.demo.students import filled_in, right_answers
from marginlab_grader.exercises.evaluation.classify_reviews import exercise
from tests.support.notebooks import as_bytes, blank

LESSON, NAME = "08_evaluation", exercise.name
KEY = public_key(LESSON).exercises[NAME]
(CASE,) = KEY.cases
PLAIN = """\
def classify_reviews(train_texts, train_y, new_texts):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    model = make_pipeline(CountVectorizer(), LinearSVC())
    return model.fit(train_texts, train_y).predict(new_texts)
"""
LOOKS_UP = """\
def classify_reviews(train_texts, train_y, new_texts):
    known = dict(zip(*data.raw_reviews(range(10_000))))
    return [known[text] for text in new_texts]
"""


@pytest.mark.parametrize(
    ("right", "credit"), [(2239, 0), (2240, 0.25), (2560, 0.5), (2751, 0.8), (2752, 1), (3007, 1)]
)
def test_each_step_starts_where_the_lesson_says(right, credit):
    labels = np.where(np.arange(len(CASE.secret)) < right, CASE.secret, -CASE.secret)
    outcomes, verdict = try_answer(replace(KEY, driver=None), lambda *rows: labels)
    assert verdict.credit == credit
    assert f"{right * 10 // 32 / 10}% of the new" in explain(KEY, outcomes, verdict).text()


@pytest.mark.parametrize(
    "labels", [None, "positive", [[1], [1, 1]], CASE.secret > 0, CASE.secret / 2, ["1"] * 3200]
)
def test_what_is_no_list_of_labels_earns_nothing_and_is_not_held(labels):
    verdict = try_answer(replace(KEY, driver=None), lambda *rows: labels)[1]
    assert (verdict.stage, verdict.credit, bool(verdict.said)) == ("wrong value", 0, True)


def test_no_review_is_shipped_and_no_new_text_is_ever_trained_on():
    texts = data.raw_reviews(range(10_000))[0]
    trained_on = set(texts[: data.TEST_REVIEWS.start])
    assert trained_on.isdisjoint(texts[row] for row in CASE.arguments["new_rows"])
    paths = [notebook_in(shipped_files() / "solutions", LESSON), PUBLIC_KEYS / f"{LESSON}.json"]
    shipped = "".join(path.read_text("utf-8") for path in paths)
    assert [text for text in texts[:3000] if len(text) < 500 and text[:30] in shipped] == []


@pytest.mark.slow
def test_the_visible_check_is_fair():
    assert list(faults(exercise, KEY)) == []


@pytest.mark.slow
def test_grading_gives_all_or_half_and_holds_a_look_up(course, warm_sandbox):
    (task,) = course_tasks(course, LESSON)

    def graded(answer):
        notebook = filled_in(blank(LESSON), right_answers(LESSON) | {NAME: answer})
        result = grade_notebook(task, as_bytes(notebook), warm_sandbox).result
        return result.scores[f"test_{NAME}"], result.status, result.flags

    assert graded(exercise.source) == (6, "graded", [])
    assert graded(PLAIN) == (3, "graded", [])
    assert graded(LOOKS_UP) == (None, "held", [])
