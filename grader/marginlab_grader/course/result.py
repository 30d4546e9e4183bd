"""All that grading found in one attempt."""

from dataclasses import dataclass, field
from typing import Literal

RESULT_FORMAT = 2
RESULT_FILE = "result.json"
FAILS_IN_PUBLIC = "It fails a visible case too."  # `feedback` puts the whole report in its place

Status = Literal["graded", "held", "unreadable", "wrong lesson"]


@dataclass
class ExerciseResult:
    """How one exercise went. All of it may be shown to the student: it holds no hidden input."""

    stage: str  # a Stage of the judge, "syntax error" or "held"
    credit: float
    explanation: str = ""  # the visible check's report on a public case, or a sentence
    failed_kinds: list[str] = field(default_factory=list)
    mistake: str = ""  # the name of the known mistake that the outputs match
    question: str = ""
    follow_through: list[str] = field(default_factory=list)  # prerequisites that were replaced
    behaviour: str = ""  # a digest of its wrong outcomes, if it is no known mistake
    is_complete: bool = False  # `feedback` can add nothing to the explanation
    # `feedback` adds these two. A line to look at has its number, its text and its helper's name.
    suspects: list[tuple[int, str, str]] = field(default_factory=list)
    picture: str = ""  # the visible check's, as a PNG in base64

    @property
    def further_question(self) -> str:
        """The diagnosis, unless the explanation asks it already."""
        return "" if self.question in self.explanation else self.question


@dataclass(frozen=True)
class Hold:
    """Why a mark waits: the answer failed, but the cause may be on the grader's side."""

    cause: str  # may be shown to the student
    advice: str  # for the instructor


@dataclass
class Result:
    status: Status
    cause: str = ""  # why it is not graded
    scores: dict[str, float | None] = field(default_factory=dict)  # None waits for a person
    held: dict[str, Hold] = field(default_factory=dict)  # by cell
    not_given: list[str] = field(default_factory=list)  # cells that their release lacked
    blank: list[str] = field(default_factory=list)  # answer cells with no response
    elsewhere: list[str] = field(default_factory=list)  # blank, but perhaps answered elsewhere
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    cell_errors: list[str] = field(default_factory=list)  # for the student
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # for the instructor to decide
    protections: list[str] = field(default_factory=list)
    missing_protections: list[str] = field(default_factory=list)
    release: int = 0  # the one that the student had; 0 if it is not known
    grader: str = ""  # the digest of marginlab's code; "" if it is not known
