"""Writing the gradebook without nbgrader, whose import takes longer than grading one hand-in."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from marginlab_grader.course.folder import Course
from marginlab_grader.views.read import BUSY_SECONDS

# Formgrader shows a missing part of a name as "None", and puts a name into its page unescaped.
NAME_EVERYONE = """
    UPDATE student SET first_name = coalesce(first_name, ''), last_name = CASE
        WHEN coalesce(first_name, '') || coalesce(last_name, '') = ''
        THEN replace(replace(id, '<', '‹'), '>', '›') ELSE coalesce(last_name, '') END
    WHERE first_name IS NULL OR last_name IS NULL OR first_name || last_name = ''
"""


@contextmanager
def transaction(course: Course) -> Iterator[sqlite3.Connection]:
    """All of it or none. Formgrader waits meanwhile, so what is read in it stays true."""
    with closing(sqlite3.connect(course.gradebook_file, timeout=BUSY_SECONDS)) as book, book:
        book.execute("BEGIN IMMEDIATE")
        yield book
