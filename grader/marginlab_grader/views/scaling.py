"""A manual mark is a share of its cell's points, and stays that share when the points change."""

from typing import Any

from nbgrader import api
from sqlalchemy import Column, Float, MetaData, String, Table

# A cell worth 0 cannot hold a share, so it waits here until the cell is worth something again.
SET_ASIDE = Table(
    "marginlab_set_aside",
    MetaData(),
    Column("grade_id", String, primary_key=True),
    Column("share", Float),
)


def scale_manual_marks(book: api.Gradebook, cell: Any, points: float) -> None:
    """Within the caller's transaction."""
    SET_ASIDE.create(book.db.connection(), checkfirst=True)
    aside = {row.grade_id: row.share for row in book.db.execute(SET_ASIDE.select())}
    for grade in book.db.query(api.Grade).filter(api.Grade.cell_id == cell.id):
        book.db.execute(SET_ASIDE.delete().where(SET_ASIDE.c.grade_id == grade.id))
        if grade.manual_score is None:
            continue
        if cell.max_score:
            share = grade.manual_score / cell.max_score
        elif grade.manual_score == 0 and grade.id in aside:
            share = aside[grade.id]
        else:  # it was given while the cell was worth 0
            continue
        grade.manual_score = round(share * points, 9)
        if not points:
            book.db.execute(SET_ASIDE.insert().values(grade_id=grade.id, share=share))
