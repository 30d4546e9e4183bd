"""Taking up an instructor's edits: the students' version, its record, and the gradebook."""

from collections.abc import Callable

from marginlab_grader.course.folder import Course
from marginlab_grader.course.history import describe_moves
from marginlab_grader.exercises import exercises_of
from marginlab_grader.gradebook.reconcile import reconcile, refuse_to_lose_marks
from marginlab_grader.gradebook.standings import class_standing
from marginlab_grader.marking.prepare import course_task
from marginlab_grader.notebook.cells import Notebook, parse_notebook, read_source
from marginlab_grader.notebook.review import broken_cells, refuse_leaks, refuse_tests_of_nothing
from marginlab_grader.notebook.roles import assign_roles
from marginlab_grader.notebook.strip import student_notebook
from marginlab_grader.plumbing.files import write_atomically


def take_up_edits(
    course: Course, lessons: list[str], tell: Callable[[str], object]
) -> dict[str, str]:
    """Returns each lesson's text for students. If any lesson is faulty, nothing is changed."""
    with course.locked():
        sources = {lesson: read_source(course.source(lesson)) for lesson in lessons}
        notebooks = {lesson: student_notebook(lesson, sources[lesson]) for lesson in lessons}
        for lesson in lessons:
            for warning in _review(course, lesson, sources[lesson], notebooks[lesson]):
                tell(warning)
        for lesson in lessons:
            moves = class_standing(course, lesson).moves
            course_task(course, lesson)  # records the old version and the new, with its keys
            reconcile(course, lesson, sources[lesson])
            write_atomically(course.released(lesson), notebooks[lesson])
            after = class_standing(course, lesson)
            for line in describe_moves(lesson, moves + after.moves):
                tell(line)
            if stale := sum(row.status == "stale" for row in after.students):
                tell(
                    f"{lesson}: {stale} submissions have no total until you run `marginlab grade`."
                )
    return notebooks


def _review(course: Course, lesson: str, source: Notebook, released: str) -> list[str]:
    exercises = exercises_of(lesson)
    originals = assign_roles(source, parse_notebook(released.encode()), list(exercises))
    refuse_tests_of_nothing(lesson, originals)
    bodies = {name: exercise.parts()[1] for name, exercise in exercises.items()}
    refuse_leaks(lesson, originals, bodies, course.seed())
    refuse_to_lose_marks(course, lesson, source)
    return list(broken_cells(lesson, originals, list(exercises)))
