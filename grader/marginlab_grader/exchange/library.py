"""The students' library, beside a lesson for as long as nbgrader takes to release it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from marginlab_grader.course.folder import Course
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.publish.edits import ForStudents
from marginlab_grader.publish.library import library_for


@contextmanager
def library_beside(course: Course, lesson: str) -> Iterator[None]:
    folder = course.released(lesson).parent
    notebooks = {path.stem: path.read_text("utf-8") for path in folder.glob("*.ipynb")}
    given = ForStudents(Declared.of(lesson, course.declaration(lesson)), notebooks, {})
    files = library_for([given]) if notebooks else {}
    with course.locked():
        try:
            for name, content in files.items():
                write_atomically(folder / name, content)
            yield
        finally:
            if files:
                shutil.rmtree(folder / "marginlab")
