"""`marginlab similar`: the pairs that a person should look at, strongest first."""

from contextlib import suppress
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.policy.extensions import EXTENSIONS_FILE
from marginlab_grader.course.policy.partners import PARTNERS_FILE
from marginlab_grader.notebook.cells import Unreadable
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import check_output, write_atomically
from marginlab_grader.plumbing.sheets import as_text, csv_bytes
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.similarity.classmates import pairs_of_students
from marginlab_grader.similarity.evidence import Pair
from marginlab_grader.similarity.handout import Handout
from marginlab_grader.similarity.solutions import pairs_with_solutions, without_our_code
from marginlab_grader.similarity.work import Writing, read_work
from marginlab_grader.standings.rows import LessonStandings
from marginlab_grader.steps.opening import OpenCourse, opened

COLUMNS = ("student_a", "student_b", "evidence")


def similar_pairs(current: OpenCourse, standings: LessonStandings) -> list[Pair]:
    """Among the work that has been graded."""
    return _compare_in(current.course, standings, _graded_work(current, standings))


def compare(works: list[Writing], handout: Handout) -> list[Pair]:
    with_ours = pairs_with_solutions(works, handout)
    # Two students who both took our answers need not have seen each other's.
    named = {pair.student_a for pair in with_ours}
    rest = [without_our_code(work, handout) if work.student in named else work for work in works]
    return sorted(with_ours + pairs_of_students(rest, handout), key=lambda pair: -pair.strength)


def write_similar(course: Course, lesson: str, out: Path) -> list[str]:
    """Write the table, and return what the instructor should be told about it."""
    check_output(out, ".csv")
    if out.resolve() in (course.root / EXTENSIONS_FILE, course.root / PARTNERS_FILE):
        raise UserError(f"--out would replace the course's {out.name}. Choose another name.")
    with opened(course) as current:
        standings = current.standings(lesson)
        works = _graded_work(current, standings)
    if not works:
        raise UserError(f"No work in {lesson} is graded yet. Run `marginlab grade {lesson}` first.")
    pairs = _compare_in(course, standings, works)
    rows = [(pair.student_a, pair.student_b, pair.evidence) for pair in pairs]
    write_atomically(out, csv_bytes([COLUMNS, *([*map(as_text, row)] for row in rows)]))

    count = "1 pair" if len(pairs) == 1 else f"{len(pairs)} pairs"
    notes = [f"Wrote {out}: {count} to look at, from {len(works)} compared."]
    if pairs:
        notes.append("Likeness is not proof. `marginlab report` shows the work side by side.")
    compared = {work.student for work in works}
    left_out = [row for row in standings.one_row_for_each_work if row.student not in compared]
    if waiting := [row.label for row in left_out if row.result is None]:
        notes.append(f"Not graded yet, so not compared: {some_of(waiting)}. Run `marginlab grade`.")
    if unreadable := [row.label for row in left_out if row.result]:
        notes.append(f"Unreadable or of another lesson, so not compared: {some_of(unreadable)}.")
    return notes


def _graded_work(current: OpenCourse, standings: LessonStandings) -> list[Writing]:
    """Partners have one piece of work between them, so they are never a pair."""
    works = []
    for row in standings.one_row_for_each_work:
        if row.result and row.result.status in ("graded", "held"):
            with suppress(UserError, Unreadable):
                works.append(read_work(current, row))
    return works


def _compare_in(course: Course, standings: LessonStandings, works: list[Writing]) -> list[Pair]:
    if not works:
        return []
    return compare(works, Handout.of(course, standings.lesson, standings.source.cells))
