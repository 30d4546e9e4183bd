"""Opening a course: absorb what people changed, do the job, write the views, tell the moves."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.terminal import printable
from marginlab_grader.record.facts import Sent
from marginlab_grader.record.kept_files import back_up_seed, check_kept_files
from marginlab_grader.record.store import StoredRecord
from marginlab_grader.standings.moves import Moved, describe_moves, find_moves
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.standings.rubrics import edited_rubrics
from marginlab_grader.standings.sources import Sources
from marginlab_grader.standings.term import Term, standings
from marginlab_grader.steps.sources import read_lesson, read_sources
from marginlab_grader.upgrade.start import finish_upgrade, start_record
from marginlab_grader.views.all_views import Views

Tell = Callable[[str], object]
_open: dict[Path, "OpenCourse"] = {}


class OpenCourse:
    """A course whose lock is held. A job may only add facts to its record."""

    def __init__(self, course: Course, record: StoredRecord, views: Views) -> None:
        self.course, self.record, self._views = course, record, views
        self._sources: Sources | None = None
        self._term: Term = {}
        self._read_for: object = None
        self._term_at = -1

    def term(self) -> Term:
        """Worked out again whenever the record has grown."""
        record = self.record
        # The two tables name students, and only a lesson with work has its files read.
        people = (
            record.ids,
            record.roster.listed,
            dict(record.roster.same),
            [name for name in record.attempts if record.attempts[name]],
        )
        if self._sources is None or people != self._read_for:
            self._sources = read_sources(self.course, record, self._views.misnamed)
            self._read_for, self._term_at = people, -1
            lessons = self._sources.lessons.values()
            record.add(rubric for lesson in lessons for rubric in edited_rubrics(record, lesson))
        if self._term_at != record.size:
            self._term, self._term_at = standings(record, self._sources), record.size
        return self._term

    def standings(self, lesson: str) -> LessonStandings:
        if lesson not in self.term():
            read_lesson(self.course, lesson)  # raises, with the cause
        return self._term[lesson]

    def row(self, lesson: str, student: str) -> Standing:
        """A student's standing. For the id of a group's folder, it is a member's."""
        rows, student = self.standings(lesson).students, self.record.roster.student_of(student)
        theirs = [row for row in rows if row.student == student]
        theirs += [row for row in rows if row.work and student in row.work.everyone]
        if not theirs:
            raise no_such_student(student, [row.student for row in rows])
        return theirs[0]

    def moves(self) -> list[Moved]:
        """The moves that are not yet recorded."""
        return find_moves(self.record, self.term(), f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC")

    def note_sent(self, lesson: str, rows: Iterable[Standing]) -> None:
        """Record the marks that an LMS was given, so that a later move can say so."""
        sent = (
            Sent(lesson, row.student, row.total and round(row.total, 9), row.maximum)
            for row in rows
        )
        self.record.add(
            each for each in sent if each != self.record.sent.get((lesson, each.student))
        )

    def sources_changed(self) -> None:
        self._sources = None

    def lessons_handed_in(self, asked: list[str] | None) -> list[str]:
        """The lessons asked for, or else those that have submissions."""
        lessons = [
            each for each in self.course.lessons(asked) if asked or self.record.attempts[each]
        ]
        if not lessons:
            raise UserError("There are no submissions yet. File them with `marginlab collect`.")
        return lessons

    def finish(self, tell: Tell) -> None:
        try:
            self.term()
        except UserError as error:  # the job did not need the standings, and is done
            tell(f"{error} Until that is mended, submitted/ and Formgrader stay as they are.")
            return
        back_up_seed(self.course)
        self._views.write_gradebook(self.term)
        term, moves = self.term(), self.moves()
        for line in describe_moves(moves):  # first, so that a kill cannot leave a move untold
            tell(line)
        self.record.add(each.move for each in moves)
        self._views.write_folders(term)


def no_such_student(asked: str, students: Iterable[str]) -> UserError:
    near = " or ".join(get_close_matches(asked.lower(), sorted(students)))
    advice = f"Did you mean {near}?" if near else "The ids are the folders in submitted/."
    return UserError(f"No student {asked!r} has handed that in. {advice}")


def say(line: str) -> None:
    print(printable(line), flush=True)


@contextmanager
def opened(course: Course, tell: Tell = say) -> Iterator[OpenCourse]:
    """A stage within another shares its opening. If the job fails, no view is written."""
    if course.root in _open:
        yield _open[course.root]
        return
    with course.locked():
        start_record(course, tell)
        with closing(StoredRecord(course)) as record, closing(Views(course, record, tell)) as views:
            check_kept_files(course, record)
            finish_upgrade(course)
            views.absorb()
            _open[course.root] = current = OpenCourse(course, record, views)
            try:
                yield current
            finally:
                del _open[course.root]
            current.finish(tell)
