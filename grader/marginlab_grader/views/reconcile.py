"""Bringing the gradebook's cells in line with a source notebook, keeping every manual mark.

Once there are submissions nbgrader refuses any change to the set of cells, so this does it itself.
"""

import json
from datetime import UTC, datetime
from typing import Any

import nbformat
from nbgrader import api, utils
from nbgrader.preprocessors import ClearSolutions, ComputeChecksums

from marginlab_grader.course.folder import Course
from marginlab_grader.notebook.cells import (
    Notebook,
    dump_notebook,
    grade_id,
    nbgrader_of,
)
from marginlab_grader.notebook.joined import Place
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.views import read
from marginlab_grader.views.connect import open_gradebook
from marginlab_grader.views.lost_state import copy_gradebook
from marginlab_grader.views.scaling import scale_manual_marks
from marginlab_grader.views.taken_up import note_taken_up

Rows = dict[tuple[type, str], dict[str, Any]]  # the columns, by table and grade_id


def reconcile(course: Course, lesson: str) -> None:
    """One transaction for each notebook, after a backup if students' rows are about to change."""
    sources = course.read_sources(lesson)
    with course.locked(), open_gradebook(course) as book:
        refuse_to_lose_marks(course, lesson, sources)
        assignment = book.update_or_create_assignment(lesson)
        for name in {each.name for each in assignment.notebooks} - set(sources):
            _back_up(course)
            book.remove_notebook(name, lesson)
        for name, source in sources.items():
            _reconcile_notebook(course, book, book.update_or_create_notebook(name, lesson), source)
        book.db.commit()
        note_taken_up(course, lesson, sources)


def _reconcile_notebook(
    course: Course, book: api.Gradebook, notebook: Any, source: Notebook
) -> None:
    wanted = _wanted_rows(source)
    notebook.kernelspec = json.dumps(source.get("metadata", {}).get("kernelspec", {}))
    rows = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    stored = {(type(row), row.name): row for row in [*rows, *notebook.source_cells]}
    dropped = [row for key, row in stored.items() if key not in wanted]
    marks = [mark for row in dropped for mark in _marks_on(book, row)]
    repriced = {
        row: columns["max_score"]
        for key, columns in wanted.items()
        if (row := stored.get(key)) and columns.get("max_score", 0) != getattr(row, "max_score", 0)
    }
    if (repriced or stored.keys() != wanted.keys()) and notebook.num_submissions:
        _back_up(course)
    for row, points in repriced.items():
        scale_manual_marks(book, row, points)
    for row in [*marks, *dropped]:
        book.db.delete(row)
    for (table, name), columns in wanted.items():
        if (table, name) in stored:
            for column, value in columns.items():
                setattr(stored[table, name], column, value)
        else:
            _add(book, table(name=name, notebook=notebook, **columns), notebook)
    book.db.commit()


def _back_up(course: Course) -> None:
    copy_gradebook(course, course.private / f"gradebook-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db")


def refuse_to_lose_marks(course: Course, lesson: str, sources: dict[str, Notebook]) -> None:
    def places(*kinds: str) -> set[Place]:
        cells = ((name, cell) for name, source in sources.items() for cell in source["cells"])
        return {
            (name, grade_id(cell)) for name, cell in cells if any(map(nbgrader_of(cell).get, kinds))
        }

    marked, commented = read.marked_by_hand(course, lesson)
    if lost := (marked - places("grade", "task")) | (commented - places("solution", "task")):
        notebook, cell = min(lost)
        raise UserError(
            f"{cell} is gone from solutions/{lesson}/{notebook}.ipynb, but has manual marks or "
            "comments. Put a cell with that id back (it may be worth 0 points), or clear them."
        )


def _wanted_rows(source: Notebook) -> Rows:
    """What nbgrader's SaveCells would store."""
    notebook = nbformat.reads(dump_notebook(source), 4)
    for preprocessor in (ClearSolutions(enforce_metadata=False), ComputeChecksums()):
        notebook, _ = preprocessor.preprocess(notebook, {})
    rows: Rows = {}
    for cell in notebook.cells:
        name, metadata = grade_id(cell), cell.metadata.get("nbgrader", {})
        worth = {"max_score": float(metadata.get("points", 0)), "cell_type": cell.cell_type}
        if utils.is_grade(cell):
            rows[api.GradeCell, name] = worth
        if utils.is_task(cell):
            rows[api.TaskCell, name] = worth
        if utils.is_solution(cell):
            rows[api.SolutionCell, name] = {}
        if any(metadata.get(kind) for kind in ("grade", "task", "solution", "locked")):
            rows[api.SourceCell, name] = {
                "cell_type": cell.cell_type,
                "locked": utils.is_locked(cell),
                "source": cell.source,
                "checksum": metadata.get("checksum"),
            }
    return rows


def _marks_on(book: api.Gradebook, row: Any) -> list[Any]:
    return [
        mark
        for table in (api.Grade, api.Comment)
        for mark in book.db.query(table).filter(table.cell_id == row.id)
    ]


def _add(book: api.Gradebook, row: Any, notebook: api.Notebook) -> None:
    book.db.add(row)
    book.db.flush()
    for submitted in notebook.submissions:
        if isinstance(row, api.GradeCell | api.TaskCell):
            book.db.add(api.Grade(cell_id=row.id, notebook_id=submitted.id))
        if isinstance(row, api.SolutionCell | api.TaskCell):
            book.db.add(api.Comment(cell_id=row.id, notebook_id=submitted.id))
