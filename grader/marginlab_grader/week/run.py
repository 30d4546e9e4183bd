"""One run: take in, grade, import marks, and write what goes out."""

from collections.abc import Sequence
from pathlib import Path

from marginlab_grader.batch.grade import grade_class
from marginlab_grader.course.folder import Course
from marginlab_grader.pages.importing import import_marks
from marginlab_grader.pages.marking_pages import read_markers
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.terminal import progress_bars
from marginlab_grader.plumbing.words import counted
from marginlab_grader.quiz.tables import import_answers, lesson_of
from marginlab_grader.record.facts import Dealt
from marginlab_grader.steps.opening import OpenCourse, opened
from marginlab_grader.week.journal import Journal
from marginlab_grader.week.outbox import Outbox
from marginlab_grader.week.taking_in import fetch, saved_at, take_in
from marginlab_grader.week.telling_apart import Given


def run_week(
    course: Course,
    files: Sequence[Path],
    markers: str = "",
    lesson: str | None = None,
    column: str | None = None,
) -> Journal:
    """`lesson` is the one that the downloads, the worksheets and the column are for."""
    journal, given, names = Journal(), Given(), read_markers(markers)
    lesson = lesson and course.lessons([lesson])[0]
    # The oldest first, so that a newer download has the last word.
    for path in sorted(dict.fromkeys(files), key=lambda p: saved_at(p) if p.exists() else 0):
        with journal.trying(path):
            given.add(course, path, lesson)
    with opened(course) as current:
        record = current.record
        if markers and record.dealt.get("") != (for_later_lessons := Dealt("", names, {})):
            record.add([for_later_lessons])
        named = take_in(current, given, lesson, journal) | {each for each, _ in given.marks}
        named = {lesson} if lesson else named
        fetch(current, given, [lesson] if lesson else course.lessons(), journal)
        with_work = [each for each in course.lessons() if record.attempts[each]]
        if column and len(named or with_work) > 1:
            journal.not_done.append("--column: Say which lesson it is for, with --lesson.")
            journal.has_failed, column = True, None
        graded = {each for each in with_work if _grade(current, each, journal)}
        for each in dict.fromkeys(each for each, _ in given.marks):
            with journal.trying(f"The marks for {each}"):
                paths = [path for its_lesson, path in given.marks if its_lesson == each]
                journal.tell(import_marks(course, each, paths))
        for path in given.quizzes:
            with journal.trying(path):
                its_lesson = lesson_of(record, path, lesson)
                journal.tell(import_answers(record, its_lesson, path))
                named.add(its_lesson)
                journal.to_send.append(
                    f"The quiz's marks, with `marginlab export {its_lesson} --quiz --out FILE`."
                )
        moved = {each.move.lesson for each in current.moves()}
        for each in with_work:
            is_asked_for = each in named or not named
            with journal.trying(each):
                rows = current.standings(each).students
                has_moved = each in graded | moved or any(r.has_moved_since_sent for r in rows)
                if is_asked_for or has_moved:
                    with progress_bars("explaining mistakes") as advance:
                        Outbox(current, each, journal).write(
                            markers if is_asked_for else "",
                            column if is_asked_for else None,
                            advance,
                        )
    return journal


def _grade(current: OpenCourse, lesson: str, journal: Journal) -> bool:
    """Returns whether there was anything to grade."""
    with journal.trying(f"Grading {lesson}"):
        with progress_bars("grading") as advance:
            (run,) = grade_class(current.course, [lesson], advance=advance)
        if run.graded:
            journal.tell([f"{lesson}: graded {counted(len(run.graded), 'attempt')}.", *run.notes])
        if run.failures:
            raise UserError("; ".join(f"{who}: {why}" for who, why in run.failures.items()))
        return bool(run.graded)
    return True
