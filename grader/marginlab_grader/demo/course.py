"""`marginlab demo`: an instructor's week, on a simulated class."""

import json
import zipfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from rich.console import Console

from marginlab_grader.course.folder import Course
from marginlab_grader.demo import simulated_class as simulated
from marginlab_grader.demo.simulated_class import LESSON
from marginlab_grader.exports.export import export
from marginlab_grader.intake.enrolment import import_roster
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.pages.marking_pages import task_of
from marginlab_grader.pages.piles import unmarked
from marginlab_grader.pages.status import status_of
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest, write_atomically, write_if_missing
from marginlab_grader.publish.new_course import init_course
from marginlab_grader.similarity.pairs import write_similar
from marginlab_grader.steps.opening import opened
from marginlab_grader.week.run import run_week

MARKER_FILE = "SIMULATED.txt"
LEFT_TO_MARK = (simulated.PAIR[0], simulated.STRIPPED)


def run_demo(folder: Path, console: Console) -> None:
    """Run again, it keeps whatever the user has marked or edited."""
    if not (folder / MARKER_FILE).exists() and folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty, and simulated students do not belong in it.")
    if (folder / "simulated-canvas-download.zip").exists():  # an earlier release's class is here
        folder /= "new"
    console.rule("init and roster: a course for a simulated class")
    course = _make_course(folder)
    print(*import_roster(course, course.root / "class-list.csv"), sep="\n")
    download = course.root / "simulated-blackboard-download.zip"
    work = simulated.blackboard_zip(read_source(course.released(LESSON)))
    write_atomically(download, work)

    console.rule(f"marginlab week {download.name} --markers you")
    running = _trusting_our_own_code(course, download)
    _run(running, [download])

    saved = folder / f"{LESSON}-simulated-marks.json"
    write_if_missing(saved, _simulated_marks(course))
    sheet = course.root / "simulated-grade-centre.csv"
    write_if_missing(sheet, simulated.grade_centre())
    console.rule(f"marginlab week {saved.name} {sheet.name}")
    _run(running, [saved, sheet])

    write_similar(course, LESSON, folder / "similar.csv")
    export(course, [LESSON], "term", folder / "term.csv")
    export(course, [LESSON], "csv", folder / "marks.csv")
    console.rule("what to open")
    print(_what_to_open(folder))


def _run(course: Course, files: list[Path]) -> None:
    journal = run_week(course, files, markers="you")
    journal.status = status_of(course, [LESSON]).describe()
    journal.tell(journal.ending())
    if journal.has_failed:
        raise UserError(f"The demonstration could not be finished. {journal.not_done[0]}")


def _make_course(folder: Path) -> Course:
    write_if_missing(folder / MARKER_FILE, "Every student and mark in this course is simulated.\n")
    course, _ = init_course(folder)
    for name, text in simulated.FILES.items():
        write_if_missing(course.root / name, text)
    settings = course.root / "marginlab.toml"
    if "\n[due]" not in (text := settings.read_text("utf-8")) and not course.late:
        write_atomically(settings, text + simulated.POLICY)
    return Course.open(course.root)


def _trusting_our_own_code(course: Course, download: Path) -> Course:
    """The simulated class needs no sandbox. Any work that the user has added does."""
    with zipfile.ZipFile(download) as archive:
        ours = {digest(archive.read(name)) for name in archive.namelist()}
    with opened(course) as current:
        by_student = current.record.attempts[LESSON].values()
    attempts = [attempt for theirs in by_student for attempt in theirs.values()]
    if all(ours.issuperset(attempt.files.values()) for attempt in attempts):
        return replace(course, limits=replace(course.limits, unconfined=True))
    return course


def _simulated_marks(course: Course) -> str:
    """The file that a marker's page would save. A few answers are left, for the user to try."""
    deserved = {
        text: items
        for student, answers in simulated.WRITTEN.items()
        for text, items in answers
        if student not in LEFT_TO_MARK
    }
    with opened(course) as current:
        piles = [pile for each in unmarked(current, current.standings(LESSON)) for pile in each]
    share = [pile for pile in piles if pile.answer.cells[0].text in deserved]
    task, marks = task_of(LESSON, "simulated", share), []
    time = f"{simulated.DUE + timedelta(days=7):%Y-%m-%dT%H:%M}Z"
    for pile, answer in zip(share, task.pop("answers"), strict=True):
        got = [
            place < deserved[pile.answer.cells[0].text] for place in range(len(pile.question.items))
        ]
        comment = "" if all(got) else "A simulated comment: what else follows from this?"
        marks.append(answer | {"got": got, "comment": comment, "time": time})
    return json.dumps(task | {"marks": marks})


def _what_to_open(folder: Path) -> str:
    def page(student: str) -> str:
        return f"feedback/{student}/{LESSON}/{LESSON}.html"

    shown = {
        f"reports/{LESSON}.html": "what to reteach, who needs you, and a planted copy side by side",
        f"outbox/{LESSON}/marking/{LESSON}-you.html": "for you to mark, by keys or by mouse",
        page(simulated.UNLISTED): "a mistake that is in no catalogue, with the line to look at",
        page(simulated.LATE): "a slip day and a late penalty; the next student had an extension",
        "term.csv": f"totals: {' and '.join(simulated.PAIR)} are a pair, and wait for your marks; "
        f"{simulated.MISSING} handed nothing in",
    }
    lines = [f"{folder / name}\n    {what}" for name, what in shown.items()]
    then = (
        f"The marking page saves a file. Then, with the environment active, in {folder}:\n"
        f"    marginlab week PATH/TO/{LESSON}-you-marks.json"
    )
    return "\n".join([*lines, then])
