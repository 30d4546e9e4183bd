"""`marginlab report`: one page about the class, for the instructor alone."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import Result
from marginlab_grader.notebook.cells import TEST_PREFIX, grade_id, nbgrader_of
from marginlab_grader.pages.reteach import what_to_reteach
from marginlab_grader.pages.templating import template
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.similarity.pairs import similar_pairs
from marginlab_grader.standings.reasons import describe_attempts
from marginlab_grader.standings.rows import LessonStandings, Standing, by_cause
from marginlab_grader.steps.opening import OpenCourse, opened

BANDS = 10


@dataclass(frozen=True)
class PassRate:
    cell: str
    counts: Counter[str]  # full, part, none, blank, unmarked


def write_report(course: Course, lesson: str) -> Path:
    with opened(course) as current:
        page = _page(current, current.standings(lesson))
    path = course.root / "reports" / f"{lesson}.html"
    write_atomically(path, page)
    return path


def _page(current: OpenCourse, standings: LessonStandings) -> str:
    graded = [row for row in standings.students if row.so_far is not None]
    works = standings.one_row_for_each_work
    to_mark = [r for r in works if r.status in ("held", "not yet marked")]
    totals = [row.so_far or 0 for row in graded]
    bands = Counter(
        min(int(BANDS * total / (standings.maximum or 1)), BANDS - 1) for total in totals
    )
    results = [row.result for row in graded if row.result]
    missing = (each for result in results for each in result.missing_protections)
    return template("report.html").render(
        standings=standings,
        graded=len(graded),
        statuses=Counter(row.status for row in standings.students),
        mean=statistics.mean(totals) if totals else None,
        median=statistics.median(totals) if totals else None,
        bands=[bands[band] for band in range(BANDS)],
        rates=[_pass_rate(standings, graded, cell) for cell in standings.points],
        reteach=what_to_reteach(current, standings, graded),
        pairs=similar_pairs(current, standings),
        to_decide=_to_decide(current, standings),
        holds=by_cause(
            (row.label, hold) for row in standings.students for hold in row.held.values()
        ),
        with_attempts=[
            (row, describe_attempts(row.work, row.student))
            for row in standings.students
            if row.work and row.work.cards_of(row.student)[1:]
        ],
        repaired=[row for row in standings.students if row.result and row.result.repairs],
        unmarked={
            cell: [row for row in to_mark if _waits_for(row, cell)] for cell in standings.points
        },
        means={cell: _means_by_marker(works, cell) for cell in standings.source.questions},
        unconfined=current.course.limits.unconfined,
        missing_protections=list(dict.fromkeys(missing)),
    )


def _waits_for(row: Standing, cell: str) -> bool:
    return row.work is not None and any(card.marks[cell].score is None for card in row.work.in_play)


def _to_decide(current: OpenCourse, standings: LessonStandings) -> list[tuple[Standing, list[str]]]:
    """Each student whom a person should look at, and why."""
    found = []
    for row in standings.students:
        why = list(row.flags)
        if current.record.flagged.get((standings.lesson, row.work_of)):
            why.append("a marker flagged it in Formgrader")
        if row.result and row.result.blank and not row.earned and _is_blank(standings, row.result):
            why.append("nothing in it is answered: it may be the wrong copy")
        if row.status in ("stale", "not graded"):
            why.append("run `marginlab grade`")
        if why or row.so_far is None and row.status not in ("missing", "excused"):
            found.append((row, why))
    return found


def _is_blank(standings: LessonStandings, result: Result) -> bool:
    cells = standings.source.cells
    answers = {grade_id(cell) for cell in cells if nbgrader_of(cell).get("solution")}
    return answers <= {*result.blank, *result.not_given}


def _means_by_marker(works: list[Standing], cell: str) -> dict[str, tuple[int, float]]:
    """How many answers each marker gave a mark to, and the mean of those."""
    marks = defaultdict(list)
    for row in works:
        if (mark := row.marks.get(cell)) and mark.given and mark.manual is not None:
            marks[mark.given.marker or "in Formgrader"].append(mark.manual)
    return {marker: (len(each), statistics.mean(each)) for marker, each in sorted(marks.items())}


def _pass_rate(standings: LessonStandings, graded: list[Standing], cell: str) -> PassRate:
    name = cell.removeprefix(TEST_PREFIX)

    def outcome(row: Standing) -> str:
        score = row.marks[cell].score
        if score is None:
            return "unmarked"
        if not score and row.result and name in row.result.blank:
            return "blank"
        return "full" if score >= standings.points[cell] else "part" if score else "none"

    return PassRate(cell, Counter(map(outcome, graded)))
