"""Whether the gradebook has a lesson's cells as they now are, so that `reconcile` can rest."""

from marginlab_grader.course.folder import Course, nbgrader_config
from marginlab_grader.notebook.cells import Notebook, points_of
from marginlab_grader.notebook.digests import content_digest
from marginlab_grader.notebook.joined import joined
from marginlab_grader.views import read
from marginlab_grader.views.write import NAME_EVERYONE, transaction

TABLE = "marginlab_taken_up"
NOTE = f"""
    INSERT INTO {TABLE} VALUES (?, ?)
    ON CONFLICT (lesson) DO UPDATE SET sources = excluded.sources WHERE sources != excluded.sources
"""


def is_taken_up(course: Course, lesson: str) -> bool:
    if "db_url" in nbgrader_config(course).CourseDirectory or not read.has_table(course, TABLE):
        return False
    sources = course.read_sources(lesson)
    noted = read.query(course, f"SELECT sources FROM {TABLE} WHERE lesson = ?", lesson)
    # `nbgrader db` can remove cells too.
    same_cells = read.cell_points(course, lesson) == points_of(joined(sources)) != {}
    return noted == [(_digests(sources),)] and same_cells


def note_taken_up(course: Course, lesson: str, sources: dict[str, Notebook]) -> None:
    with transaction(course) as book:
        book.execute(f"CREATE TABLE IF NOT EXISTS {TABLE} (lesson TEXT PRIMARY KEY, sources TEXT)")
        book.execute(NOTE, (lesson, _digests(sources)))
        book.execute(NAME_EVERYONE)


def _digests(sources: dict[str, Notebook]) -> str:
    return repr({name: content_digest(source) for name, source in sources.items()})
