import shutil

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.demo.students import filled_in
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.pages.quiz import write_quiz
from marginlab_grader.steps.opening import opened
from tests.conftest import in_one_thread
from tests.support.courses import submit
from tests.support.notebooks import LESSON
from tests.support.quizzes import CLASS_LIST
from tests.support.tiny import TinyCourse


class QuizCourse(TinyCourse):
    """The same commands, in a course of the built-in lessons."""

    def __init__(self, root, patch, sandbox):
        self.root, self._patch, self.course = root, patch, Course.open(root)
        self._grade_in(sandbox)


@pytest.fixture(scope="session")
def quizzed_course(new_course, tmp_path_factory, grade, warm_sandbox):
    """007 and s2 are right in different ways, s3 is s2's partner, and s4 handed in nothing."""
    root = shutil.copytree(new_course.root, tmp_path_factory.mktemp("quiz") / "course")
    with pytest.MonkeyPatch.context() as patch:
        it = QuizCourse(root, patch, warm_sandbox)
        it.run("roster", it.write("class.csv", CLASS_LIST))
        it.write("partners.csv", f"lesson,group,student\n{LESSON},Pair,s2\n{LESSON},Pair,s3\n")
    released, exercises = read_source(it.course.released(LESSON)), exercises_of(LESSON)
    for student, which in [("007", 0), ("s2", 1)]:
        answers = {n: [*each.right_answers.values()][which] for n, each in exercises.items()}
        submit(it.course, student, filled_in(released, answers))
    grade(it.course)
    with in_one_thread(warm_sandbox), opened(it.course) as current:
        write_quiz(current, LESSON, root / "quiz", lambda *progress: None)
    return root


@pytest.fixture
def quizzed(quizzed_course, tmp_path, monkeypatch, warm_sandbox):
    root = shutil.copytree(quizzed_course, tmp_path / "quizzed")
    return QuizCourse(root, monkeypatch, warm_sandbox)


@pytest.fixture
def fresh(course, monkeypatch, warm_sandbox):
    return QuizCourse(course.root, monkeypatch, warm_sandbox)
