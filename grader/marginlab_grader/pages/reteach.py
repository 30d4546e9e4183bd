"""What a class got wrong: known mistakes by name, and the rest by how they behave."""

from collections import defaultdict
from dataclasses import dataclass

from marginlab_grader.course.result import ExerciseResult
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.notebook.cells import TEST_PREFIX, grade_id
from marginlab_grader.notebook.definitions import names_answered
from marginlab_grader.pages.explain import shown_to_markers
from marginlab_grader.record.store import StoredRecord
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.steps.opening import OpenCourse

MOST_ROWS = 20
BEHAVIOURS = {
    "raised": "raise the same error",
    "stopped": "do not finish",
    "malformed": "return the same wrong kind of result",
    "wrong shape": "return the same wrong shape",
    "changed arguments": "change an argument in the same way",
}


@dataclass(frozen=True)
class Failure:
    students: int
    exercise: str
    section: str
    said: str
    detail: str  # a known mistake's question, or the example's failing hidden case
    example: str = ""  # one student's code, if it is no known mistake


def what_to_reteach(
    current: OpenCourse, standings: LessonStandings, graded: list[Standing]
) -> list[Failure]:
    """The commonest first. An exercise's failures that are each of their own kind share a row."""
    alike: dict[tuple[str, str], list[tuple[Standing, ExerciseResult]]] = defaultdict(list)
    for row in graded:
        for name, each in row.result.exercises.items() if row.result else ():
            if each.credit < 1 and each.stage not in ("unanswered", "held"):
                alike[name, each.mistake or each.behaviour].append((row, each))
    for (name, kind), members in list(alike.items()):
        if kind and len(members) == 1 and not members[0][1].mistake:
            alike[name, ""] += alike.pop((name, kind))
    declared = Declared.of(standings.lesson, current.course.declaration(standings.lesson)).exercises
    failures = []
    for (name, kind), members in sorted(alike.items(), key=lambda pair: -len(pair[1]))[:MOST_ROWS]:
        (row, first), section = members[0], declared[name].section if name in declared else ""
        if first.mistake:
            about = [first.mistake.replace("_", " "), first.question]
        else:
            said = BEHAVIOURS.get(first.stage, "return the same wrong values")
            said = said if kind else "fail in a way of their own, with no diagnosis"
            about = [said, *_example(current.record, row, name)]
        failures.append(Failure(len(members), name, section, *about))
    return failures


def _example(record: StoredRecord, row: Standing, name: str) -> tuple[str, str]:
    """What one student's answer did, and its code."""
    cells = record.autograded(row.grading)["cells"] if row.grading else []
    did = [shown_to_markers(cell) for cell in cells if grade_id(cell) == TEST_PREFIX + name]
    texts = [cell["source"] for cell in reversed(cells) if cell["cell_type"] == "code"]
    code = next((text for text in texts if name in text and name in names_answered(text)), "")
    return "".join(did), code
