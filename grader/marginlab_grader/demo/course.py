"""`marginlab demo`: an instructor's week, on a simulated class."""

import json
import zipfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from rich.console import Console

from marginlab_grader.batch.grade import grade_class
from marginlab_grader.batch.summary import print_summary
from marginlab_grader.course.folder import Course
from marginlab_grader.demo import simulated_class as simulated
from marginlab_grader.demo.simulated_class import LESSON
from marginlab_grader.exports.export import export
from marginlab_grader.intake.collect import collect
from marginlab_grader.intake.enrolment import import_roster
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.importing import import_marks
from marginlab_grader.pages.marking_pages import task_of, unmarked, write_marking_pages
from marginlab_grader.pages.report import write_report
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest, write_atomically, write_if_missing
from marginlab_grader.plumbing.terminal import progress_bars
from marginlab_grader.publish.new_course import init_course
from marginlab_grader.similarity.pairs import write_similar
from marginlab_grader.steps.opening import opened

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
    write_if_missing(download, simulated.blackboard_zip(read_source(course.released(LESSON))))

    console.rule("collect")
    print(collect(course, LESSON, download).table())
    running = _trusting_our_own_code(course, download)
    console.rule("grade")
    with progress_bars() as advance:
        (run,) = grade_class(running, [LESSON], advance=advance)
    print_summary(console, run)
    if run.failures:
        raise UserError("The demonstration could not be graded.")

    console.rule("mark: a simulated marker's file, and a page for you")
    saved = folder / "marking" / f"{LESSON}-simulated-marks.json"
    write_if_missing(saved, _simulated_marks(course))
    print(*import_marks(course, LESSON, [saved]), sep="\n")
    print(*write_marking_pages(course, LESSON, "you", saved.parent), sep="\n")
    console.rule("similar")
    print(*write_similar(course, LESSON, folder / "similar.csv"), sep="\n")

    console.rule("feedback, report and export")
    with progress_bars() as advance:
        notes = write_feedback(running, [LESSON], advance=advance)
    write_report(course, LESSON)
    export(course, [LESSON], "term", folder / "term.csv")
    print(*notes, *export(course, [LESSON], "csv", folder / "marks.csv"), sep="\n")
    console.rule("what to open")
    print(_what_to_open(folder))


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
        piles = [
            pile for each in unmarked(current.record, current.standings(LESSON)) for pile in each
        ]
    share = [pile for pile in piles if pile.answer.text in deserved]
    task, marks = task_of(LESSON, "simulated", share), []
    time = f"{simulated.DUE + timedelta(days=7):%Y-%m-%dT%H:%M}Z"
    for pile, answer in zip(share, task.pop("answers"), strict=True):
        got = [place < deserved[pile.answer.text] for place in range(len(pile.question.items))]
        comment = "" if all(got) else "A simulated comment: what else follows from this?"
        marks.append(answer | {"got": got, "comment": comment, "time": time})
    return json.dumps(task | {"marks": marks})


def _what_to_open(folder: Path) -> str:
    def page(student: str) -> str:
        return f"feedback/{student}/{LESSON}/{LESSON}.html"

    shown = {
        f"reports/{LESSON}.html": "what to reteach, who needs you, and a planted copy side by side",
        f"marking/{LESSON}-you.html": "left for you to mark: 1 and 2 tick items, Enter goes on",
        page(simulated.UNLISTED): "a mistake that is in no catalogue, with the line to look at",
        page(simulated.LATE): "a slip day and a late penalty; the next student had an extension",
        "term.csv": f"totals: {' and '.join(simulated.PAIR)} are a pair, and wait for your marks; "
        f"{simulated.MISSING} handed nothing in",
    }
    lines = [f"{folder / name}\n    {what}" for name, what in shown.items()]
    then = (
        f"The marking page saves a file. Then, with the environment active, in {folder}:\n"
        f"    marginlab mark 1 --import PATH/TO/{LESSON}-you-marks.json\n"
        "    marginlab export --format term --out term.csv"
    )
    return "\n".join([*lines, then])
