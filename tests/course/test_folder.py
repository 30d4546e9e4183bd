"""Opening a course, and naming its lessons."""

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.errors import UserError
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
