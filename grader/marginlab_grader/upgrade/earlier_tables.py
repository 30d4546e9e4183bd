"""What releases 1.0 and 1.1 kept in gradebook.db.

Beside nbgrader's columns they had four tables: who gave a mark on a page, the marks of attempts
that did not count, which attempt the columns' marks were of, and shares of cells that were worth 0.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from marginlab_grader.course.rubrics import Items, Ticks
from marginlab_grader.views.gradebook import Gradebook, Submission

ROWS = """
    SELECT {0}.id, submitted_notebook.assignment_id, cell_id, {1} FROM {0}
    JOIN submitted_notebook ON submitted_notebook.id = {0}.notebook_id
"""


class FromPage(Struct):
    marker: str
    time: str
    score: float
    worth: float
    items: Items
    got: Ticks
    comment: str
    work: str  # the digest of the notebook that held the answer


class Value(NamedTuple):
    """What nbgrader's columns hold for a cell, or held when its attempt was set aside."""

    cell: str
    score: float | None = None
    out_of: float = 0
    extra: float | None = None
    comment: str | None = None


class EarlierTables:
    def __init__(self, book: Gradebook) -> None:
        def side_table(name: str) -> list[Any]:
            name = f"marginlab_{name}"
            return book.query(f"SELECT * FROM {name}") if book.has_table(name) else []

        cells = {row.id: row for rows in book.cells().values() for row in rows}
        grades = book.query(ROWS.format("grade", "auto_score"))
        places = {
            row: (submission, cells[cell].name)
            for row, submission, cell, _ in grades + book.query(ROWS.format("comment", "0"))
        }
        self.automatic: dict[str, dict[str, tuple[str, float, float | None]]] = defaultdict(dict)
        for row, submission, cell, score in grades:
            self.automatic[submission][cells[cell].name] = row, cells[cell].worth or 0.0, score
        self.penalties = dict(
            book.query(
                "SELECT assignment_id, total(late_submission_penalty) "
                "FROM submitted_notebook GROUP BY 1"
            )
        )
        self.shares = {
            places[row]: share for row, share in side_table("set_aside") if row in places
        }
        self.marked_work: dict[str, str] = dict(side_table("marked_work"))
        self.from_pages: dict[str, list[tuple[str, FromPage]]] = defaultdict(list)
        for row, _, text in side_table("given_marks"):
            if row in places:
                submission, cell = places[row]
                self.from_pages[submission].append((cell, msgspec.json.decode(text, type=FromPage)))
        self.kept: dict[str, list[tuple[str, Value]]] = defaultdict(list)
        for submission, work, row, score, worth, extra, comment in side_table("kept_marks"):
            if row in places:
                self.kept[submission].append(
                    (work, Value(places[row][1], score, worth or 0, extra, comment))
                )

    def in_columns(self, submission: Submission) -> Iterator[Value]:
        typed = submission.typed
        for cell in typed.scores | typed.extra | typed.comments:
            score = typed.scores.get(cell)
            _, worth, _ = self.automatic[submission.id].get(cell, ("", 0.0, None))
            if score == 0 and not worth and (submission.id, cell) in self.shares:
                score, worth = self.shares[submission.id, cell], 1.0
            yield Value(cell, score, worth, typed.extra.get(cell), typed.comments.get(cell))
