"""`marginlab explain`: all that a request for a regrade needs, for the instructor's eyes."""

import textwrap
from collections.abc import Iterator

from marginlab.checking.report import WAITING
from marginlab_grader.course.folder import Course
from marginlab_grader.course.history import read_history
from marginlab_grader.course.releases import Releases
from marginlab_grader.course.result import Result
from marginlab_grader.course.standing import LessonStandings, Standing
from marginlab_grader.notebook.cells import TEST_PREFIX, Cell, grade_id
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.views.standings import class_standing


def explain_marks(course: Course, lesson: str, student: str) -> list[str]:
    standings = class_standing(course, lesson)
    student = course.student([lesson], student, also=[each.student for each in standings.students])
    theirs = [each for each in standings.students if each.student == student]
    row, *_ = theirs or [r for r in standings.students if r.group and student in r.group.teams]
    points = "no total" if row.total is None else f"{plain_number(row.total)} of {row.maximum:g}"
    if row.total is None and row.so_far is not None:
        points = f"{plain_number(row.so_far)} of {row.maximum:g} so far"
    sections = {"Group": _group(row), "Attempts": _attempts(row, lesson)}
    if row.result:
        sections["Lesson"] = [_versions(course, lesson, row.result)]
        sections["Marks"] = list(_marks(course, standings, row, row.result))
        sections["Repairs"] = row.result.repairs
    elif row.work_of:
        sections["Marks"] = ["Run `marginlab grade`: there is no result for the work as it now is."]
    sections["Lateness"], sections["Flags"] = row.how_late, row.flags + standings.notes
    moves = [move for move in read_history(course, lesson) if move.student == row.student]
    sections["History"] = [f"{move.time}  {move}" for move in moves]
    lines = [f"{row.label}, {lesson}: {points} ({row.status})"]
    for title, said in sections.items():
        if said:
            lines += [title, *(textwrap.indent(each, "  ") for each in said)]
    return lines


def _group(row: Standing) -> list[str]:
    if row.group is None:
        return []
    filed = f"; the work that counts is filed under {row.work_of}" if row.work_of else ""
    return [f"{row.group.name}: {', '.join(row.group.members)}{filed}"]


def _attempts(row: Standing, lesson: str) -> list[str]:
    if not row.work_of:
        return ["nothing was handed in"]
    attempts = row.work_receipt.describe_attempts() if row.work_receipt else []
    return attempts or [f"the file in submitted/{row.work_of}/{lesson}"]


def _versions(course: Course, lesson: str, result: Result) -> str:
    release = Releases(course, lesson).by_number.get(result.release)
    had = "which release the student had is not recorded"
    if release:
        had = f"the student had release {result.release}, recorded {release.recorded} UTC"
    same = result.grader == grader_digest()
    return f"{had}; graded by {'this' if same else 'another'} version of marginlab"


def _marks(
    course: Course, standings: LessonStandings, row: Standing, result: Result
) -> Iterator[str]:
    notebook = course.read_autograded(row.work_of, standings.lesson)
    cells = {grade_id(cell): cell for cell in notebook["cells"]}
    width = max(len(cell.removeprefix(TEST_PREFIX)) for cell in standings.points)
    for cell, worth in standings.points.items():
        name, grade = cell.removeprefix(TEST_PREFIX), row.grades[cell]
        score = plain_number(row.score(cell)) or "–"
        yield f"{name:{width}}  {score:>4} of {worth:g}  {_who(row, result, cell)}"
        exercise = result.exercises.get(name)
        if grade.auto is not None and grade.auto < worth and cell not in result.not_given:
            witness = "It is blank." if name in result.blank else shown_to_markers(cells[cell])
            if exercise and "\n" not in exercise.explanation and name not in result.blank:
                undefined = witness.startswith(f"{WAITING} {name}: not answered")
                witness = exercise.explanation if undefined else witness
            yield textwrap.indent(witness, "    ")
        elif exercise and exercise.follow_through:
            yield f"    Follow-through: graded with a right {', '.join(exercise.follow_through)}."
        for text, got in row.given[cell].ticks.items() if cell in row.given else ():
            yield f"    {'Got' if got else 'Missed'}: {text}"
        for comment in filter(None, map(row.comments.get, dict.fromkeys([name, cell]))):
            yield textwrap.indent(f"Comment: {comment}", "    ")
    if row.penalty:
        yield f"late penalty: −{plain_number(row.penalty)}, from {plain_number(row.earned)} earned"


def _who(row: Standing, result: Result, cell: str) -> str:
    grade = row.grades[cell]
    extra = f", with {grade.extra:g} of extra credit" if grade.extra else ""
    if grade.manual is not None:
        overruled = "" if grade.auto is None else f", in place of the grader's {grade.auto:g}"
        return f"{row.given[cell].how if cell in row.given else 'by hand'}{overruled}{extra}"
    if cell in row.held:
        return f"held: {row.held[cell].cause}. {row.held[cell].advice}."
    if cell in result.not_given and grade.auto is not None:
        return f"{'excused' if cell in row.excused else 'given'}, as marginlab.toml says"
    return "waits for a person" if grade.auto is None else f"by the grader{extra}"


def shown_to_markers(test: Cell) -> str:
    """The failing hidden case, or the error of an instructor's test."""
    texts = [
        "".join(output.get("text") or output.get("traceback") or "")
        for output in test.get("outputs", [])
    ]
    return "\n".join(texts).strip() or "The test gave less than its points."
