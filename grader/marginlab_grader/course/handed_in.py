"""What a file that was handed in is, as far as reading it tells."""

from dataclasses import dataclass, field

from marginlab.live.cells import TEXT_STUB
from marginlab_grader.course.folder import Course
from marginlab_grader.course.limits import Limits
from marginlab_grader.notebook.cells import (
    Files,
    Unreadable,
    grade_id,
    nbgrader_of,
    parse_notebook,
)
from marginlab_grader.notebook.definitions import names_answered
from marginlab_grader.notebook.which_lesson import (
    Signs,
    describe_lesson,
    place_of,
)
from marginlab_grader.plumbing.files import digest

NO_NOTEBOOK, DAMAGED_NOTEBOOK, OTHER_LESSON, THIS_LESSON = range(4)


@dataclass(eq=False)
class HandedIn:
    """One file that a student handed in."""

    entry: str  # its name in the download
    name: str  # the student's name for it
    content: bytes
    serial: int = 0
    kind: int = NO_NOTEBOOK
    problem: str = ""
    answered: int = 0
    work: str = ""
    notebook: str = ""  # which of the lesson's it is
    files: Files = field(default_factory=dict)
    points: float | None = None


@dataclass(frozen=True)
class Expected:
    """What a hand-in for one lesson should hold."""

    lesson: str
    notebooks: list[str]
    signs: Signs
    answers: set[str]  # the ids of the cells that students fill in
    limits: Limits

    @classmethod
    def of(cls, course: Course, lesson: str) -> "Expected":
        sources = course.read_sources(lesson)
        answers = [
            c for s in sources.values() for c in s["cells"] if nbgrader_of(c).get("solution")
        ]
        return cls(
            lesson, list(sources), course.signs(), {grade_id(c) for c in answers}, course.limits
        )


def weigh(entry: str, name: str, content: bytes, expected: Expected, serial: int = 0) -> HandedIn:
    file = HandedIn(entry, name, content, serial)
    try:
        notebook = parse_notebook(content)
    except Unreadable as problem:
        file.kind = DAMAGED_NOTEBOOK if name.lower().endswith(".ipynb") else NO_NOTEBOOK
        file.problem = str(problem)
        return file
    place = place_of(notebook, expected.lesson, expected.signs, name)
    if place is None or place[0] != expected.lesson:
        file.kind, file.problem = OTHER_LESSON, describe_lesson(place)
        return file
    answered = set[str]()
    for cell in notebook["cells"]:
        text = cell["source"].strip()
        if cell["cell_type"] == "code":
            answered |= names_answered(text) & expected.signs[place]
        is_stub = text in ("", TEXT_STUB) or "raise NotImplementedError" in text
        if (
            grade_id(cell) in expected.answers
            and not is_stub
            and not names_answered(text) & answered
        ):
            answered.add(grade_id(cell))
    file.kind, file.answered, file.notebook = THIS_LESSON, len(answered), place[1]
    file.work = digest(*(cell["source"].encode() for cell in notebook["cells"]))[:16]
    return file
