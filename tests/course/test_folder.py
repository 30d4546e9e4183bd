"""Opening a course, and naming its lessons."""

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from tests.support.notebooks import LESSON


@pytest.mark.parametrize("name", ["1", "01", "perceptron", LESSON, f"{LESSON}/"])
def test_a_lesson_is_known_by_its_name_or_number(new_course, name):
    assert new_course.lessons([name]) == [LESSON]


def test_settings_as_notepad_saves_them(tmp_path):
    settings = 'timezone = "Europe/Zurich"\r\n[limits]\r\nmemory_mb = 512\r\n'
    (tmp_path / "marginlab.toml").write_bytes(settings.encode("utf-8-sig"))
    course = Course.open(tmp_path)
    assert (course.timezone.key, course.limits.memory_mb) == ("Europe/Zurich", 512)
    with pytest.raises(UserError, match="no lesson '1'"):
        course.lessons(["1"])


def test_a_course_with_its_own_lesson_8_keeps_that_number(course):
    assert course.lessons(["8"]) == [LESSONS[7]]
    write_atomically(course.root / "solutions/08_words/08_words.ipynb", "{}")
    assert course.lessons(["8", "evaluation"]) == ["08_words", LESSONS[7]]


def test_lessons_are_found_and_stray_notebooks_are_no_part_of_them(course):
    names = ["ps1/b", "ps1/a", "ps1/a-Copy1", "ps1/Untitled", f"{LESSON}/my backup", "notes/.draft"]
    for name in names:
        write_atomically(course.root / "solutions" / f"{name}.ipynb", "{}")
    assert course.lessons() == [*LESSONS, "ps1"]
    assert (course.notebooks("ps1"), course.notebooks(LESSON)) == (["a", "b"], [LESSON])
