"""Telling by its content what a file is, and which lesson it is for."""

import tempfile
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.exchange.shape import is_inbound
from marginlab_grader.intake.hand_in import read_entry
from marginlab_grader.lms.archive import Archive, CannotRead, Entry
from marginlab_grader.lms.moodle.download import moodle_owners
from marginlab_grader.lms.moodle.worksheet import Worksheet
from marginlab_grader.lms.packing import is_packed
from marginlab_grader.lms.rosters import format_of_sheet
from marginlab_grader.notebook.cells import Unreadable, parse_notebook
from marginlab_grader.notebook.which_lesson import place_of
from marginlab_grader.pages.marks_files import is_marks_file, lesson_marked_in
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.quiz.tables import is_quiz_table

MOST_READ = 25  # of a download's notebooks, which is enough to tell its lesson
OURS = (
    "attempts autograded feedback history notebooks outbox reports solutions submitted "
    "extensions.csv partners.csv gradebook.db marginlab.toml nbgrader_config.py"
)


class NotForAWeek(UserError):
    """The file is none of those that `week` takes."""


@dataclass(frozen=True)
class Download:
    path: Path
    lesson: str
    participants: dict[str, str]  # if it is Moodle's, each folder's name by its number


@dataclass
class Given:
    downloads: list[Download] = field(default_factory=list)
    exchanges: list[Path] = field(default_factory=list)
    worksheets: list[Path] = field(default_factory=list)  # Moodle has one for each assignment
    gradebooks: list[Path] = field(default_factory=list)  # the other LMSs have one for the course
    class_lists: list[Path] = field(default_factory=list)
    marks: list[tuple[str, Path]] = field(default_factory=list)  # with their lessons
    quizzes: list[Path] = field(default_factory=list)

    def add(self, course: Course, path: Path, lesson: str | None) -> None:
        """`lesson` is the instructor's word on which a download is for."""
        if not path.exists():
            raise UserError("There is no such file or folder.")
        if is_marks_file(path):
            self.marks.append((course.lessons([lesson_marked_in(path)])[0], path))
        elif path.is_file() and not is_packed(path) and is_quiz_table(path):
            self.quizzes.append(path)
        elif any(path.resolve().is_relative_to(course.root / name) for name in OURS.split()):
            raise NotForAWeek("It is the course's own, and need not be given.")
        elif is_inbound(path):
            self.exchanges.append(path)
        elif path.is_dir() or is_packed(path):
            self.downloads.append(read_download(course, path, lesson))
        else:
            self._add_table(path)

    def _add_table(self, path: Path) -> None:
        try:
            file_format = format_of_sheet(path)
        except UserError as error:
            if path.suffix.lower() in (".csv", ".tsv", ".xls", ".xlsx", ".ods"):
                raise NotForAWeek(str(error)) from None
            if path.suffix.lower() == ".ipynb":
                raise NotForAWeek(
                    "One notebook does not say whose it is. Put it in submitted/STUDENT/LESSON/, "
                    "and run `marginlab week`."
                ) from None
            raise NotForAWeek("It is no download, sheet of an LMS, or marker's file.") from None
        if file_format == "moodle":
            self.worksheets.append(path)
        elif file_format:
            self.gradebooks.append(path)
        else:
            self.class_lists.append(path)


def read_download(course: Course, path: Path, lesson: str | None) -> Download:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Archive(path, Path(scratch))) as archive,
    ):
        entries = [each for each in archive.entries if not each.is_clutter]
        participants = {owner.lms_id: owner.name for owner in moodle_owners(entries).values()}
        return Download(path, lesson or _lesson_of(course, entries), participants)


def _lesson_of(course: Course, entries: list[Entry]) -> str:
    """The one that most of its notebooks are. A few students hand in the wrong one."""
    notebooks = [each for each in entries if each.name.lower().endswith(".ipynb")]
    signs, votes = course.signs(), Counter[str]()
    for entry in notebooks[:: len(notebooks) // MOST_READ + 1]:
        with suppress(CannotRead, Unreadable):
            notebook = parse_notebook(read_entry(entry, course.limits))
            place = place_of(notebook, "", signs, entry.parts[-1])
            votes.update([place[0]] if place and place[0] in course.lessons() else [])
    say_which = "If it is a download, say which lesson with --lesson."
    if not votes:
        raise NotForAWeek(f"It holds no notebook of this course. {say_which}")
    lesson, count = votes.most_common(1)[0]
    if 2 * count <= votes.total():
        raise UserError(f"It holds notebooks of {', '.join(sorted(votes))}. {say_which}")
    return lesson


def share_of(worksheet: Path, participants: dict[str, str]) -> float:
    """How much of a Moodle download it lists. Its numbers are those of one assignment alone."""
    sheet = Worksheet.read(worksheet)
    listed = [number for number, name in participants.items() if sheet.whose(number, name)[0]]
    return len(listed) / len(participants) if participants else 0.0
