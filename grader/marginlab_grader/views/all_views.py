"""A course's views together: absorbing all of them, and writing them in a safe order."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec

from marginlab_grader.course.folder import CONFIG_FILE, Course, nbgrader_config
from marginlab_grader.course.result import RESULT_FILE, RESULT_FORMAT
from marginlab_grader.notebook.digests import content_digest
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.record.facts import DueDate, Grading
from marginlab_grader.record.store import Damaged, StoredRecord, noticing_damage
from marginlab_grader.standings.sources import Lesson
from marginlab_grader.standings.term import Term
from marginlab_grader.views.absorbing import absorb_gradebook
from marginlab_grader.views.folders import File, Folders, View
from marginlab_grader.views.formgrader import LessonRows, SourceCells, write_students
from marginlab_grader.views.gradebook import Gradebook, LastWritten
from marginlab_grader.views.submitted import absorb_submitted, submitted_views

HISTORY_FORMAT = 1
WENT_WITH_IT = "Any marks that were typed in Formgrader since the last command went with it."


class Views:
    def __init__(self, course: Course, record: StoredRecord, tell: Callable[[str], object]) -> None:
        self._course, self._record, self._tell = course, record, tell
        self._folders = Folders(course, record, tell)
        self._book: Gradebook | None = None
        self._written, self._version = LastWritten(record.course), 0
        self._as_noted = b""
        self.misnamed: dict[str, list[str]] = {}

    def close(self) -> None:
        if self._book:
            self._book.database.close()

    def absorb(self) -> None:
        """A view is noted as known straight after its facts are added, before any other is."""
        lost = defaultdict(list)
        for folder in self._folders.lacking_files():
            top, _, rest = folder.partition("/")
            lost[top].append(rest)
        self.misnamed = absorb_submitted(self._course, self._record, self._folders)
        self._folders.save()
        for top, whose in lost.items():
            which = f" ({some_of(whose, 5)})" if any(whose) else ""
            self._tell(f"Files were missing from {top}/{which}. They are rebuilt from the record.")
        if book := self._open_gradebook():
            with book.transaction():
                self._absorb_gradebook(book)

    def _open_gradebook(self) -> Gradebook | None:
        path, written, was = self._course.gradebook_file, None, "missing"
        if path.is_file() and path.stat().st_size:
            self._book, was = Gradebook(path), "not the one that marginlab wrote"
            try:
                with noticing_damage():
                    self._book.check()
                    written = self._book.last_written()
            except Damaged as why:
                self._book.database.close()
                self._book, was = None, "damaged"
                self._folders.set_aside(path, f"is damaged ({why})")
        if written and written.course == self._record.course and written.facts <= self._record.size:
            self._written, self._as_noted = written, msgspec.json.encode(written)
        elif self._folders.written.has_gradebook:
            self._tell(f"gradebook.db was {was}, so it is rebuilt from the record. {WENT_WITH_IT}")
        return self._book

    def _absorb_gradebook(self, book: Gradebook) -> None:
        found = absorb_gradebook(self._record, book, self._written)
        self._record.add(found.news)
        for fact in found.news:
            if isinstance(fact, DueDate) and fact.lesson in self._course.due_times():
                self._tell(
                    f"{fact.lesson}'s due time was changed through nbgrader, but [due] in "
                    "marginlab.toml overrules that. Change it there."
                )
        if found.strange:
            book.copy_to(copy := self._folders.place_aside(self._course.gradebook_file))
            self._tell(
                f"gradebook.db has marks for {some_of(found.strange)} that cannot be tied to an "
                f"attempt, so they do not count. It was copied to {copy} before it was rebuilt."
            )
        if found.removed:
            self._tell(
                f"Work of {some_of(sorted(set(found.removed)))} was removed from gradebook.db, "
                f"and is put back from the record. {WENT_WITH_IT}"
            )
        self._note_written(book)
        self._version = book.version

    def _note_written(self, book: Gradebook) -> None:
        if msgspec.json.encode(self._written) != self._as_noted:
            self._written.facts = self._record.size
            book.note_written(self._written)
            self._as_noted = msgspec.json.encode(self._written)

    def write_gradebook(self, term: Callable[[], Term]) -> None:
        """`term` is asked again if a marker typed something while the command ran."""
        lessons = [each.source for each in term().values() if self._belongs(each.lesson)]
        if not (lessons or self._book):
            return
        settings = nbgrader_config(self._course).CourseDirectory
        if "db_url" in settings:
            raise UserError(f"marginlab needs gradebook.db: remove db_url from {CONFIG_FILE}.")
        course_id = settings.get("course_id") or "default_course"
        book = self._book = self._book or self._create_gradebook(course_id)
        texts = {
            each.name: repr(list(map(content_digest, each.notebooks.values()))) for each in lessons
        }
        edited = {
            each.name: _source_cells(each)
            for each in lessons
            if self._written.sources.get(each.name) != texts[each.name]
            or each.name not in self._written.due
        }
        with book.transaction():
            if book.version != self._version:
                self._absorb_gradebook(book)
            write_students(book, self._record, self._written)
            for lesson in lessons:
                rows = LessonRows(book, self._record, self._written, lesson)
                rows.write_cells(course_id, edited.get(lesson.name))
                rows.write_submissions(term()[lesson.name])
            self._written.sources |= texts
            self._note_written(book)
            # First, so that a kill cannot leave one attempt's notebook over another's rows.
            shown = self._autograded_views()
            self._folders.write(
                {
                    folder: None
                    for folder, left in self._folders.left.items()
                    if folder.startswith("autograded/")
                    and (folder not in shown or shown[folder].attempt != left.attempt)
                }
            )
        self._folders.note_gradebook()

    def _belongs(self, lesson: str) -> bool:
        """A lesson that is still being written stays out of the gradebook."""
        is_released = (self._course.root / "notebooks" / lesson).is_dir()
        return bool(is_released or self._record.attempts[lesson] or lesson in self._written.due)

    def _create_gradebook(self, course_id: str) -> Gradebook:
        """Made aside, since one that was killed half-way would lack its version for good."""
        from marginlab_grader.views.by_nbgrader import create_tables

        draft, path = self._course.private / "new-gradebook.db", self._course.gradebook_file
        for stale in (draft, Path(f"{draft}-journal"), Path(f"{path}-journal")):
            stale.unlink(missing_ok=True)
        create_tables(draft, course_id)
        return Gradebook(draft.replace(path))

    def write_folders(self, term: Term) -> None:
        views = submitted_views(self._course, term) | self._autograded_views()
        if self._record.moves:
            views["history"] = View(str(len(self._record.moves)), self._history_files)
        self._folders.write(views)

    def _autograded_views(self) -> dict[str, View]:
        """The notebooks of the very gradings that the gradebook shows."""
        return {
            f"autograded/{student}/{lesson}": View(
                grading.id, partial(self._autograded_files, grading), grading.attempt
            )
            for lesson, by_student in self._written.shown.items()
            for student, shown in by_student.items()
            if (grading := self._record.grading_by_id.get(shown.grading))
        }

    def _autograded_files(self, grading: Grading) -> dict[str, File]:
        files = {
            f"{name}.ipynb": File(its_digest, partial(self._record.notebook, its_digest))
            for name, its_digest in grading.notebooks.items()
        }
        result = {"format": RESULT_FORMAT} | msgspec.to_builtins(grading.result)
        return files | {
            RESULT_FILE: File.of(msgspec.json.format(msgspec.json.encode(result), indent=1))
        }

    def _history_files(self) -> dict[str, File]:
        lines = defaultdict(list)
        for move in self._record.moves:
            line = {"format": HISTORY_FORMAT} | msgspec.structs.asdict(move)
            lines[line.pop("lesson")].append(msgspec.json.encode(line) + b"\n")
        return {f"{lesson}.jsonl": File.of(b"".join(each)) for lesson, each in lines.items()}


def _source_cells(lesson: Lesson) -> SourceCells:
    from marginlab_grader.views.by_nbgrader import source_cells

    return {name: source_cells(notebook) for name, notebook in lesson.notebooks.items()}
