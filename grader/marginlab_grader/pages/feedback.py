"""`marginlab feedback`: a page for each student.

A page is built from the student's own text, the marks, the result, and a run of the notebook as
students got it. Nothing that the graded process printed is read, so no hidden input can reach it.
"""

from functools import partial
from pathlib import Path

from marginlab_grader.batch.grade import Advance
from marginlab_grader.batch.leads import add_leads, public_cells
from marginlab_grader.course.folder import Course
from marginlab_grader.course.submission import SECRET_FILE, TIMESTAMP_FILE
from marginlab_grader.notebook.definitions import names_answered
from marginlab_grader.notebook.roles import STUDENTS_CODE, role_in
from marginlab_grader.pages.cells import ShownCell
from marginlab_grader.pages.feedback_zips import feedback_zip
from marginlab_grader.pages.sections import sections_of, to_look_at_first
from marginlab_grader.pages.templating import template
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import check_output, digest, write_atomically
from marginlab_grader.quiz.marks import mark_of
from marginlab_grader.record.kept_files import read_file
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.steps.opening import OpenCourse, opened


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
            add_leads(current, standings, advance)
            attempts = (card.attempt for work in standings.works for card in work.cards)
            has_an_exchange = any(SECRET_FILE in each.files for each in attempts)
            for row in standings.students:
                path = page_path(course, lesson, row.student)
                has_only_a_quiz = (
                    not row.work and mark_of(current.record, lesson, row.student).answered
                )
                if has_only_a_quiz or (row.result and row.status != "stale"):
                    try:
                        page = feedback_page(current, standings, row)
                    except UserError:
                        raise
                    except Exception as error:  # no one student's work stops the class
                        notes.append(f"No page for {row.label}: {type(error).__name__}: {error}")
                    else:
                        write_atomically(path, page)
                        pages[row.student] = path
                        if has_an_exchange:
                            _write_for_the_exchange(current, standings, row, path)
                elif row.status == "unreadable":
                    notes.append(f"No page for {row.label}: {row.flags[0]}.")
                elif row.status not in ("missing", "excused"):
                    old = " Their old page is left as it was." if path.exists() else ""
                    notes.append(
                        f"No page for {row.label}: {row.status}. Run `marginlab grade`.{old}"
                    )
            if moodle_zip:
                groups_page = partial(feedback_page, current, standings, for_the_group=True)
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


def page_path(course: Course, lesson: str, student: str) -> Path:
    return course.root / "feedback" / student / lesson / f"{lesson}.html"


def feedback_page(
    current: OpenCourse, standings: LessonStandings, row: Standing, for_the_group: bool = False
) -> str:
    """A page that the whole group gets has nothing of one member's lateness or excusal."""
    quiz = mark_of(current.record, standings.lesson, row.student)
    if not row.work:
        return template("quiz_alone.html").render(lesson=standings.lesson, row=row, quiz=quiz)
    assert row.card and row.grading and row.result
    cells = public_cells(current, row.grading)
    sections = sections_of(standings, row, cells)
    shown = {code.text for section in sections for code in section.code}
    theirs = [each for each in cells if role_in(each) in STUDENTS_CODE]
    other_code = [
        ShownCell.of(each)
        for each in theirs
        if each["source"] not in shown and _is_worth_showing(each["source"], row)
    ]
    placed = {text for section in sections for text in section.comments}
    comments = [text for text in row.card.comments.values() if text not in placed]
    return template("feedback.html").render(
        standings=standings,
        row=row,
        for_the_group=for_the_group,
        sections=sections,
        quiz=quiz,
        first=to_look_at_first(sections),
        other_code=other_code,
        other_comments=comments,
    )


def _is_worth_showing(code: str, row: Standing) -> bool:
    """Whether the code defines something. In a plain assignment, any code is shown."""
    return bool(names_answered(code)) or not (row.result and row.result.exercises)


def _write_for_the_exchange(
    current: OpenCourse, standings: LessonStandings, row: Standing, page: Path
) -> None:
    """nbgrader's Release Feedback finds a submission by its secret, and a page by its notebook."""
    record, counted = current.record, [row.card.attempt] if row.card else []
    own = counted + record.attempts_of(standings.lesson, row.student)[::-1]
    own = [each for each in own if each.student == row.student and SECRET_FILE in each.files]
    # It stops at a page that has no secret, so a student who used no exchange gets one too.
    secret = digest(f"{record.course} {row.student}".encode()).encode()
    files = {SECRET_FILE: read_file(current.course, own[0], SECRET_FILE) if own else secret}
    files[TIMESTAMP_FILE] = next((each.written_time for each in own + counted), "").encode()
    files |= {f"{name}.html": page.read_bytes() for name in standings.source.notebooks}
    for name, content in files.items():
        write_atomically(page.with_name(name), content)
