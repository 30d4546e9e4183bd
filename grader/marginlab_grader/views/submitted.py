"""submitted/: one attempt of each student, and the place to hand work in or amend it by hand."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache, partial

import webencodings
from msgspec.structs import replace

from marginlab_grader.course.folder import Course
from marginlab_grader.course.handed_in import Expected, weigh
from marginlab_grader.course.submission import TIMESTAMP_FILE, notebook_among
from marginlab_grader.course.times import read_hand_in_time
from marginlab_grader.notebook.cells import Files
from marginlab_grader.plumbing.files import digest, readable_name
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import NOTHING_READABLE, Attempt
from marginlab_grader.record.kept_files import keep_files, read_file
from marginlab_grader.record.store import StoredRecord
from marginlab_grader.standings.choice import choose
from marginlab_grader.standings.term import Term
from marginlab_grader.views.folders import File, Folders, Known, Left, View

BY_HAND = "put in submitted/ by hand"


def submitted_folders(course: Course) -> Iterator[tuple[str, str]]:
    """The lesson and the student of each folder in submitted/."""
    lessons, top = set(course.lessons()), course.root / "submitted"
    for student in os.scandir(top) if top.is_dir() else ():
        for lesson in os.scandir(student) if student.is_dir() else ():
            if lesson.name in lessons and lesson.is_dir():
                yield lesson.name, student.name


def absorb_submitted(
    course: Course, record: StoredRecord, folders: Folders
) -> dict[str, list[str]]:
    """Returns, by lesson, the folders whose names are not UTF-8, and so can be no student's id."""
    expected = cache(partial(Expected.of, course))
    misnamed, said, news, read = defaultdict(list), defaultdict(list), [], {}
    for lesson, student in sorted(submitted_folders(course)):
        folder = f"submitted/{student}/{lesson}"
        if student != readable_name(student):
            misnamed[lesson].append(readable_name(student))
        elif not (folder in folders.left and folders.left[folder].shows):
            files, left = folders.read(folder), folders.left.get(folder)
            left = left or _anything_recorded(course, record, lesson, student)
            attempt = _as_it_now_is(course, record, (lesson, student), files, left, expected)
            if attempt is None:
                folders.set(folder, left)
                continue
            is_new = attempt.number not in record.attempts[lesson].get(student, ())
            said[lesson, "a new attempt" if is_new else "a change to an attempt"].append(student)
            known = {name: {digest(each): attempt.number} for name, each in files.items()}
            news.append(attempt)
            read[folder] = Left(known, attempt.number)
    record.add(news)
    for folder, left in read.items():
        folders.set(folder, left)
    for (lesson, what), students in said.items():
        folders.tell(f"{lesson}: took {what} from submitted/, for {some_of(students)}.")
    return misnamed


def _anything_recorded(course: Course, record: Record, lesson: str, student: str) -> Left:
    """Every file of the student's attempts, for a folder whose last contents are unknown."""
    known: Known = {}
    number = 0
    for number, attempt in sorted(record.attempts[lesson].get(student, {}).items()):
        time = read_hand_in_time(attempt.written_time, course.timezone)
        for name, file in _files_of(course, attempt, time).items():
            known.setdefault(name, {})[file.digest] = number
    return Left(known, number)


def _as_it_now_is(
    course: Course,
    record: Record,
    whose: tuple[str, str],
    files: Files,
    left: Left,
    expected: Callable[[str], Expected],
) -> Attempt | None:
    """The attempt that a folder adds or amends, if it does. A file that is gone is no edit."""
    lesson, student = whose
    theirs, names = record.attempts[lesson].get(student, {}), course.notebooks(lesson)
    # On a Mac or Windows, notes.txt and Notes.txt are one file.
    written = {(name.casefold(), each) for name in left.files for each in left.files[name]}
    changed = {n: each for n, each in files.items() if (n.casefold(), digest(each)) not in written}
    if theirs and not changed:
        return None
    notebook = notebook_among(files, names)
    number = left.files.get(notebook, {}).get(digest(files.get(notebook, b"")), left.attempt)
    attempt = theirs.get(number) or Attempt(lesson, student, NOTHING_READABLE, 0)
    typed = changed.pop(TIMESTAMP_FILE, None)
    notebooks = {f"{name}.ipynb" for name in names} & files.keys()
    if notebook.endswith(".ipynb") or notebook and not attempt.notebook:
        notebooks.add(notebook)
    if notebooks & changed.keys():  # only a changed notebook is a new attempt
        digests = {name: digest(files[name]) for name in notebooks}
        main = digests.pop(notebook)
        same = [
            a for a in theirs.values() if a.digest == main and digests.items() <= a.files.items()
        ]
        if same:
            attempt = _brought_back(attempt if attempt in same else same[-1], notebook, record)
        else:
            if TIMESTAMP_FILE not in files:
                attempt = replace(attempt, time="", typed_time=None)
            attempt = weighed(attempt, files, notebook, expected(lesson), record)
        lacking = files.keys() - attempt.files.keys() - {TIMESTAMP_FILE}
        changed |= {name: files[name] for name in sorted(lacking)}
    if typed is not None:
        attempt = replace(attempt, typed_time=as_text(typed))
    return replace(attempt, files=attempt.files | keep_files(course, attempt.key, changed))


def _brought_back(attempt: Attempt, notebook: str, record: Record) -> Attempt:
    """An earlier attempt's notebook is that attempt, with its own time. It is now the latest."""
    helpers = {name: each for name, each in attempt.files.items() if name != attempt.notebook}
    hand_in = record.last_hand_in + 1
    return replace(attempt, files=helpers, notebook=notebook, hand_in=hand_in, by_hand=True)


def weighed(
    before: Attempt, files: Files, notebook: str, expected: Expected, record: Record
) -> Attempt:
    """A new attempt whose files are not yet kept. It has the time of the one that it replaces."""
    file = weigh(BY_HAND, notebook, files[notebook], expected)
    others = {f"{name}.ipynb" for name in expected.notebooks} & files.keys() - {notebook}
    return replace(
        before,
        number=record.next_number(before.lesson, before.student),
        hand_in=record.last_hand_in + 1,
        entry=BY_HAND,
        notebook=notebook,
        files={},
        by_hand=True,
        problem=file.problem,
        answered=file.answered + sum(weigh("", n, files[n], expected).answered for n in others),
        work=file.work,
        points=None,
    )


def as_text(timestamp: bytes) -> str:
    return str(webencodings.decode(timestamp[:1000], "utf-8")[0])


def submitted_views(course: Course, term: Term) -> dict[str, View]:
    views = {}
    for lesson, standings in term.items():
        for work in standings.works:
            for student in work.everyone:
                card, own = work.shown, work.cards_of(student)
                if own and card not in own:  # a partner's counts, so theirs is their latest
                    card = choose(own, None, None, {}).counts
                if own:
                    attempt = card.attempt
                    shows = f"{attempt.number} {card.time or attempt.written_time} {attempt.files}"
                    files = partial(_files_of, course, attempt, card.time)
                    view = View(digest(shows.encode())[:16], files, attempt.number)
                    views[f"submitted/{student}/{lesson}"] = view
    return views


def _files_of(course: Course, attempt: Attempt, time: datetime | None) -> dict[str, File]:
    files = {n: File(d, partial(read_file, course, attempt, n)) for n, d in attempt.files.items()}
    # nbgrader takes any time for UTC, and Formgrader compares this one with the gradebook's.
    if text := f"{time.replace(tzinfo=None)} UTC" if time else attempt.written_time:
        files[TIMESTAMP_FILE] = File.of(text.encode())
    return files
