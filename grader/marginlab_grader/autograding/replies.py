"""What the student's process says of a cell or an exercise. Every type is forced."""

from dataclasses import dataclass, field, replace
from typing import Any

from marginlab.checking.leads.lead import Lead
from marginlab.checking.outcome import Outcome, whole_characters
from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.sandbox.causes import Cause


def read_cause(stored: Any) -> Cause | None:
    return Cause(*map(whole_characters, stored)) if stored else None


@dataclass(frozen=True)
class Doubts:
    """How the code that did not run bears on an answer or a test."""

    spoiled: Cause | None = None  # why a name that it reads was not set as the notebook sets it
    data: frozenset[str] = frozenset()  # the names that it reads, but for functions and modules

    @classmethod
    def from_reply(cls, reply: dict[str, Any]) -> "Doubts":
        return cls(read_cause(reply.get("spoiled")), frozenset(map(str, reply.get("data", ()))))


@dataclass(frozen=True)
class CellRun:
    stdout: str = ""
    stderr: str = ""
    result: str = ""
    error: str = ""
    message: str = ""
    line: int = 0
    went_on: bool = False  # past a line that failed, or a module that is missing
    cause: Cause | None = None
    doubts: Doubts = Doubts()
    stopped: str = ""
    displays: tuple[dict[str, str], ...] = ()  # not yet safe to show
    was_cut: bool = False

    @property
    def failed(self) -> bool:
        """Whether a test that ran so would fail, by nbgrader's rule."""
        return bool(self.error or self.stderr or self.stopped)

    @classmethod
    def from_reply(cls, reply: dict[str, Any], most: int) -> "CellRun":
        names = ("stdout", "stderr", "result", "error", "message")
        stdout, stderr, result, error, message = (
            whole_characters(reply.get(name, ""))[:most] for name in names
        )
        line, went_on = int(reply.get("line", 0)), bool(reply.get("went_on"))
        cause, doubts = read_cause(reply.get("cause")), Doubts.from_reply(reply)
        displays = tuple(
            {str(kind): whole_characters(text) for kind, text in each.items()}
            for each in reply.get("displays", ())
        )
        ran = cls(stdout, stderr, result, error, message, line, went_on, cause, doubts)
        return replace(ran, displays=displays, was_cut=bool(reply.get("was_cut")))


@dataclass
class ExerciseRun:
    outcomes: list[Outcome] = field(default_factory=list)
    causes: list[Cause | None] = field(default_factory=list)  # one for each outcome
    uses: frozenset[str] = frozenset()
    doubts: Doubts = Doubts()
    library: str = ""
    probed: list[Outcome] = field(default_factory=list)  # on the task's probes
    lead: Lead | None = None


@dataclass
class Run:
    cells: dict[RebuiltCell, CellRun] = field(default_factory=dict)
    exercises: dict[str, ExerciseRun] = field(default_factory=dict)
