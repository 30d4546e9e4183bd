"""A download that someone laid out by hand, or whose layout only nests such folders."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import PurePosixPath

from marginlab_grader.course.lessons import topic_of
from marginlab_grader.course.names import words_of
from marginlab_grader.lms.archive import Entry
from marginlab_grader.lms.owners import Owner, Owners
from marginlab_grader.lms.packing import ARCHIVE_SUFFIX
from marginlab_grader.plumbing.errors import UserError

# An LMS puts a time, or a word of its own, into a name. No student's id has either.
NAMED_BY_AN_LMS = re.compile(
    r"(?<!\d)(20\d\d\D?[01]\d\D?[0-3]\d|\d\d?\D\d\d?\D20\d\d)\D{1,4}[0-2]\d\D?[0-5]\d"
    r"|[^\W\d]\W?_?20\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d|_assignsubmission_"
)
LAY_IT_OUT = (
    "Use the LMS's download as it is, or lay the files out as STUDENT/FILE or STUDENT.ipynb"
)
MOST_SHOWN = 10


def owners_by_hand(
    entries: list[Entry], archive_name: str, titles: Iterable[str], known: Collection[str]
) -> Owners:
    """STUDENT/FILE, STUDENT.zip or STUDENT.ipynb, perhaps inside folders for the whole class."""
    topics = "|".join(re.escape(topic_of(title)) for title in titles)
    ours = re.compile(
        rf"(copy of )?((\d+[_ -])?({topics})|untitled\d*|marginlab-\w+)(\W*(copy)?\W*\d*\W*)", re.I
    )
    layout, depth = _Layout(ours, ARCHIVE_SUFFIX.sub("", archive_name), known), 0
    while inside := layout.in_the_class_folder(entries, depth):
        entries, depth = inside, depth + 1
    students = defaultdict(list)
    for entry in entries:
        if name := layout.student_in(entry, depth):
            students[name].append(entry)
    layout.refuse_misfits(students, depth)
    return {entry: Owner(name) for name, theirs in students.items() for entry in theirs}


def _work_among(entries: list[Entry]) -> list[Entry]:
    return [
        e for e in entries if e.name.lower().endswith(".ipynb") or ARCHIVE_SUFFIX.search(e.name)
    ]


@dataclass(frozen=True)
class _Layout:
    ours: re.Pattern[str]  # what a notebook or the bundle is called, and a student is not
    archive: str
    known: Collection[str]

    def student_in(self, entry: Entry, depth: int) -> str:
        if depth >= len(entry.parts):
            return ""
        path = PurePosixPath(entry.parts[depth])
        if depth < len(entry.parts) - 1 or ARCHIVE_SUFFIX.search(path.name):
            name = ARCHIVE_SUFFIX.sub("", path.name)
        elif path.suffix.lower() in (".ipynb", ".py", ".pdf", ".html"):
            name = re.sub(r" ?\(\d+\)$", "", path.stem)  # a browser's second download
        else:
            return ""
        return "" if self.ours.fullmatch(name) or name == ".." else name

    def in_the_class_folder(self, entries: list[Entry], depth: int) -> list[Entry]:
        """The entries of the one folder at this depth that has work, unless it is a student's."""
        work = _work_among(entries) or entries
        tops = {entry.parts[depth] if len(entry.parts) > depth + 1 else None for entry in work}
        if len(tops) != 1 or None in tops or self.student_in(work[0], depth) in self.known:
            return []
        inside = [entry for entry in entries if entry.parts[depth:][:1] == (work[0].parts[depth],)]
        students = {self.student_in(entry, depth + 1) for entry in work} - {""}
        if not self.student_in(work[0], depth):
            return inside if students else []
        if tops == {self.archive} and students and not len(work) == 1 < len(inside):
            return inside  # but a lone notebook among other files is one student's
        return inside if self._holds_a_class(work, depth, fewest_files=2) else []

    def _holds_a_class(self, work: list[Entry], depth: int, fewest_files: int) -> bool:
        """Whether the notebooks' paths, where they part, have several students' names."""
        level = len(commonprefix([entry.parts[:-1] for entry in work]))
        names = {self.student_in(entry, level) for entry in work}
        has_the_lesson, names = "" in names, names - {""}
        if len(names & set(self.known)) > 1:
            return True
        in_folders = all(len(entry.parts) > level + 1 for entry in work)
        # A student may keep a second notebook beside the first.
        fewest = 2 if in_folders else max(fewest_files, 2 + (has_the_lesson or level > depth + 1))
        return len(names) >= fewest

    def refuse_misfits(self, students: dict[str, list[Entry]], depth: int) -> None:
        """One student's odd folder stops nobody. Most of a download being odd is another layout."""
        new = {name: theirs for name, theirs in students.items() if name not in self.known}
        work = {name: _work_among(theirs) for name, theirs in students.items()}
        classes = [n for n in new if work[n] and self._holds_a_class(work[n], depth, 3)]
        timed = [name for name in new if NAMED_BY_AN_LMS.search(name)]
        first_words = {words_of(name)[:1] for name in students if work[name]}
        helpers = [
            name
            for name, theirs in new.items()
            if not work[name] and len(theirs[0].parts) == depth + 1
            if words_of(name)[1:] and words_of(name)[:1] in first_words
        ]
        if 2 * len(classes) > len(students):
            _refuse("each of its folders would become one student", classes, new)
        if 2 * len(timed) > len(students):
            _refuse("each hand-in would become a student of its own", timed, new)
        if len(helpers) > 1 and 3 * len(helpers) > len(students):
            _refuse("each file would become a student of its own", helpers, new)


def _refuse(why: str, names: list[str], students: dict[str, list[Entry]]) -> None:
    entries = [entry for name in names for entry in students[name]]
    raise does_not_fit(f"The download has a layout that marginlab does not know: {why}", entries)


def does_not_fit(problem: str, entries: list[Entry]) -> UserError:
    shown = [f"  {entry.name}" for entry in entries[:MOST_SHOWN]]
    shown += [f"  and {len(entries) - MOST_SHOWN} more"] if entries[MOST_SHOWN:] else []
    said = f"{problem}. Nothing was filed. {LAY_IT_OUT}."
    return UserError("\n".join([f"{said} These did not fit:" if shown else said, *shown]))
