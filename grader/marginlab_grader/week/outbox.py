"""outbox/LESSON/: the markers' pages, and what goes to the LMS."""

from collections import Counter
from pathlib import Path

from marginlab_grader.batch.grade import Advance
from marginlab_grader.exports.export import NothingToExport, export
from marginlab_grader.lms.rosters import format_of_sheet
from marginlab_grader.lms.uploading import AGAIN_IN_MOODLE, WHERE_FEEDBACK_GOES
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.marking_pages import write_marking_pages
from marginlab_grader.pages.report import write_report
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.steps.opening import OpenCourse
from marginlab_grader.week.journal import Journal
from marginlab_grader.week.memory import Memory


class Outbox:
    def __init__(self, current: OpenCourse, lesson: str, journal: Journal) -> None:
        self._current, self._lesson, self._journal = current, lesson, journal
        self._course = current.course
        self._folder = self._course.root / "outbox" / lesson
        receipts = current.record.roster.receipts.get(lesson, {}).values()
        self._systems = Counter(receipt.system for receipt in receipts)

    def write(self, markers: str, column: str | None, advance: Advance) -> None:
        lesson, journal = self._lesson, self._journal
        with journal.trying(f"The markers' pages of {lesson}"):
            self._write_marking_pages(markers)
        with journal.trying(f"The upload of {lesson}"):
            self._write_upload(column)
        with journal.trying(f"The feedback on {lesson}"):
            self._write_feedback(advance)
        with journal.trying(f"The report on {lesson}"):
            journal.tell([f"Wrote {self._shown(write_report(self._course, lesson))}"])

    def _write_marking_pages(self, markers: str) -> None:
        """Old pages go, since they would hold answers that have been marked."""
        dealt, folder = self._current.record.dealt, self._folder / "marking"
        last = dealt.get(self._lesson) or next(reversed(dealt.values()), None)
        markers = markers or ",".join(last.markers if last else [])
        for page in self._pages():
            page.unlink()
        self._journal.tell(write_marking_pages(self._course, self._lesson, markers, folder))
        for page in self._pages():
            self._journal.to_send.append(
                f"{self._shown(page)}, to its marker. Give the file that it saves to "
                "`marginlab week`."
            )

    def _pages(self) -> list[Path]:
        return sorted((self._folder / "marking").glob("*.html"))

    def _write_feedback(self, advance: Advance) -> None:
        takes_a_zip = self._systems.keys() & WHERE_FEEDBACK_GOES
        zip_file = self._folder / "feedback.zip" if takes_a_zip else None
        notes = write_feedback(self._course, [self._lesson], zip_file, advance)
        where = notes.pop() if zip_file else ""
        self._journal.tell(notes)
        if zip_file and not self._pages():
            self._journal.to_send.append(f"{self._shown(zip_file)}. {where}")

    def _write_upload(self, column: str | None) -> None:
        current, lesson, to_send = self._current, self._lesson, self._journal.to_send
        memory, out = Memory(self._course), self._folder / "upload.csv"
        sheet = memory.recall("worksheet", lesson)
        sheet = sheet or (None if "Moodle" in self._systems else memory.recall("gradebook"))
        if sheet is None:
            if lesson in current.record.canvas:
                to_send.append(f"The marks of {lesson}, with `marginlab canvas push {lesson}`.")
            else:
                self._journal.tell(
                    [f"For {self._shown(out)}, give `marginlab week` the LMS's sheet."]
                )
            return
        before = {row.student: row.sent for row in current.standings(lesson).students}
        file_format = format_of_sheet(sheet)
        column = column or current.record.columns.get(lesson)
        out.unlink(missing_ok=True)  # its marks may be out of date, whatever happens next
        try:
            *notes, where = export(
                self._course,
                [lesson],
                file_format,
                out,
                sheet,
                column=None if file_format == "moodle" else column,
                is_alone=True,
            )
        except NothingToExport as why:
            self._journal.tell([str(why)])
            return
        self._journal.tell(notes)
        rows = current.standings(lesson).students
        changed = [row.student for row in rows if row.sent != before[row.student]]
        waiting = sum(row.work is not None and row.sent is None for row in rows)
        said = f"{self._shown(out)}. {where}"
        if waiting:
            said += f" It has no mark yet for {waiting} of those who handed in."
        if any(before.values()) and changed:
            said += f" It has new marks for {some_of(changed)}."
            said += f" {AGAIN_IN_MOODLE}" if file_format == "moodle" else ""
        elif any(before.values()):
            said += " Its marks are the same as last time."
        to_send.append(said)

    def _shown(self, path: Path) -> str:
        return path.relative_to(self._course.root).as_posix()
