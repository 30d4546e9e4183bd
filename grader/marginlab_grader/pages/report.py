"""`marginlab report`: one page about the class, for the instructor alone."""

import secrets
import statistics
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import quote

from marginlab_grader.course.folder import Course
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.pages.feedback import page_path
from marginlab_grader.pages.needs import flags_of, needs_of
from marginlab_grader.pages.quiz import quiz_summary
from marginlab_grader.pages.reteach import what_to_reteach
from marginlab_grader.pages.templating import template
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.plumbing.words import rounded
from marginlab_grader.similarity.pairs import similar_pairs
from marginlab_grader.standings.reasons import describe_attempts
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.steps.opening import OpenCourse, opened

BANDS = 10


def write_report(course: Course, lesson: str) -> Path:
    with opened(course) as current:
        page = _page(current, current.standings(lesson))
    path = course.root / "reports" / f"{lesson}.html"
    write_atomically(path, page)
    return path


def _page(current: OpenCourse, standings: LessonStandings) -> str:
    rows, course = standings.students, current.course
    graded = [row for row in rows if row.so_far is not None]
    totals = [rounded(row.total) for row in rows if row.total is not None]  # as in the export
    bands = Counter(_band(row.total, row.maximum) for row in rows if row.total is not None)
    missing = (each for row in graded if row.result for each in row.result.missing_protections)
    pages = {row.student: page_path(course, standings.lesson, row.student) for row in rows}
    works = standings.one_row_for_each_work
    return template("report.html").render(
        nonce=secrets.token_hex(16),
        standings=standings,
        statuses=Counter(row.status for row in rows),
        needs=needs_of(current, [standings]),
        labels={row.student: row.label for row in rows},
        flags={row.student: flags_of(current, standings, row) for row in rows},
        links={
            row.student: quote(f"../{pages[row.student].relative_to(course.root).as_posix()}")
            for row in rows
            if row.result
        },
        graded=len(graded),
        totals=len(totals),
        mean=statistics.mean(totals) if totals else None,
        median=statistics.median(totals) if totals else None,
        bands=[bands[band] for band in range(BANDS)],
        rates={
            cell: Counter(_outcome(row, cell, points) for row in graded)
            for cell, points in standings.points.items()
            if points
        },
        reteach=what_to_reteach(current, standings, graded),
        quiz=quiz_summary(current.record, standings),
        pairs=similar_pairs(current, standings),
        with_attempts=[
            (row, describe_attempts(row.work, row.student))
            for row in rows
            if row.work and row.work.cards_of(row.student)[1:]
        ],
        repaired=[row for row in rows if row.result and row.result.repairs],
        means={cell: _means_by_marker(works, cell) for cell in standings.source.questions},
        unconfined=Course.open(course.root).limits.unconfined,  # as the file has it, not the demo
        missing_protections=list(dict.fromkeys(missing)),
    )


def _band(total: float, maximum: float) -> int:
    """The tenth of the student's own maximum."""
    return max(0, min(int(round(BANDS * total / (maximum or 1), 9)), BANDS - 1))


def _means_by_marker(works: list[Standing], cell: str) -> dict[str, tuple[int, float]]:
    """How many answers each marker gave a mark to, and the mean of those."""
    marks = defaultdict(list)
    for row in works:
        if (mark := row.marks.get(cell)) and mark.given and mark.manual is not None:
            marks[mark.given.marker or "in Formgrader"].append(mark.manual)
    return {marker: (len(each), statistics.mean(each)) for marker, each in sorted(marks.items())}


def _outcome(row: Standing, cell: str, points: float) -> str:
    assert row.card and row.result
    score = row.score(cell)
    if score is None:
        return "excused" if cell in row.card.excused else "unmarked"
    if not score:
        return "blank" if cell.removeprefix(TEST_PREFIX) in row.result.blank else "none"
    return "full" if rounded(score) >= rounded(points) else "partly"
