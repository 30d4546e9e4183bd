"""`marginlab feedback`: a page for each student.

A page is built from the student's own text, the marks and the result. Nothing that a test cell
holds or that the graded process printed is read, so no hidden input can reach it.
"""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from marginlab_grader.batch.grade import Advance
from marginlab_grader.batch.leads import add_leads
from marginlab_grader.course.folder import Course
from marginlab_grader.course.questions import Question, questions_of
from marginlab_grader.course.result import ExerciseResult
from marginlab_grader.notebook.cells import TEST_PREFIX, Cell, grade_id
from marginlab_grader.notebook.definitions import names_answered
from marginlab_grader.notebook.sanitise import as_typed
from marginlab_grader.pages.feedback_zips import feedback_zip
from marginlab_grader.pages.templating import template
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import check_output, write_atomically
from marginlab_grader.record.store import StoredRecord
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.standings.scorecards import CellMark
from marginlab_grader.steps.opening import opened


@dataclass
class Section:
    cell: str
    points: float
    mark: CellMark
    exercise: ExerciseResult | None = None
    question: Question | None = None
    code: list[str] = field(default_factory=list)
    text: str = ""
    pictures: dict[str, dict[str, str]] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)


def write_feedback(
    course: Course,
    lessons: list[str],
    moodle_zip: Path | None = None,
    advance: Advance = lambda lesson, done, total: None,
) -> list[str]:
    """Write the pages, and return what the instructor should be told.

    `moodle_zip` is the zip for whichever LMS the lesson was collected from.
    """
    if moodle_zip:
        check_output(moodle_zip, ".zip")
        if len(lessons) > 1:
            raise UserError(f"The zip holds one lesson. Name one of {', '.join(lessons)}.")
    notes = []
    for lesson in lessons:
        with opened(course) as current:
            standings, pages = current.standings(lesson), {}
            add_leads(course, standings, advance)
            for row in standings.students:
                path = course.root / "feedback" / row.student / lesson / f"{lesson}.html"
                if row.result and row.status != "stale":
                    try:
                        page = feedback_page(current.record, standings, row)
                    except UserError:
                        raise
                    except Exception as error:  # no one student's work stops the class
                        notes.append(f"No page for {row.label}: {type(error).__name__}: {error}")
                    else:
                        write_atomically(path, page)
                        pages[row.student] = path
                elif row.status == "unreadable":
                    notes.append(f"No page for {row.label}: {row.flags[0]}.")
                elif row.status not in ("missing", "excused"):
                    old = " Their old page is left as it was." if path.exists() else ""
                    notes.append(
                        f"No page for {row.label}: {row.status}. Run `marginlab grade`.{old}"
                    )
            if moodle_zip:
                groups_page = partial(feedback_page, current.record, standings, for_the_group=True)
                content, said = feedback_zip(current.record, standings, pages, groups_page)
                write_atomically(moodle_zip, content)
        notes.append(f"{lesson}: {len(pages)} pages, as feedback/STUDENT/{lesson}/{lesson}.html")
        if unmarked := sum(row.status == "not yet marked" for row in standings.students):
            notes.append(f"{unmarked} of them say that written answers are not yet marked.")
        if held := sum(row.status == "held" for row in standings.students):
            notes.append(f"{held} of them say that something is held for you to decide.")
        if moodle_zip:
            notes += [f"Wrote {moodle_zip}", *said]
    return notes


def feedback_page(
    record: StoredRecord, standings: LessonStandings, row: Standing, for_the_group: bool = False
) -> str:
    """A page that the whole group gets has nothing of one member's lateness or excusal."""
    assert row.card and row.grading and row.result
    cells = record.autograded(row.grading)["cells"]
    as_they_had_them = questions_of({"cells": cells}).items()
    asked = standings.source.questions | {
        cell: each for cell, each in as_they_had_them if each.text
    }
    theirs = [cell for cell in cells if _role(cell) in ("answer", "own", "written")]
    named = {grade_id(cell): cell for cell in theirs}
    code = [cell["source"] for cell in theirs if _role(cell) != "written"]
    sections, comments = [], dict(row.card.comments)
    for cell, points in standings.points.items():
        name = cell.removeprefix(TEST_PREFIX)
        section = Section(cell, points, row.marks[cell], row.result.exercises.get(name))
        section.question = asked.get(cell)
        section.comments = [comments.pop(each) for each in (name, cell) if each in comments]
        if section.exercise:
            section.code = [text for text in code if name in text and name in names_answered(text)]
        elif (
            cell in named
            and cell not in [*row.result.blank, *row.result.not_given]
            and not row.result.cause
        ):
            _add_written(section, named[cell])
        sections.append(section)
    shown = {text for section in sections for text in section.code}
    other_code = [text for text in code if text not in shown and _is_worth_showing(text, row)]
    return template("feedback.html").render(
        standings=standings,
        row=row,
        for_the_group=for_the_group,
        sections=sections,
        other_code=other_code,
        other_comments=comments,
    )


def _is_worth_showing(code: str, row: Standing) -> bool:
    """In a plain assignment an answer need not be a function."""
    return bool(names_answered(code)) or not (row.result and row.result.exercises)


def _role(cell: Cell) -> str:
    return str(cell["metadata"].get("marginlab", {}).get("role"))


def _add_written(section: Section, cell: Cell) -> None:
    if cell["cell_type"] == "code":
        section.code = [cell["source"]]
        return
    section.text, section.pictures = as_typed(cell), cell.get("attachments", {})
