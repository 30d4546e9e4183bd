"""Running a rebuilt notebook, so that a cell or an answer that stops it costs only itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from marginlab.checking.key import Key
from marginlab.checking.outcome import Outcome, encode
from marginlab_grader.marking.rebuild import RebuiltCell
from marginlab_grader.notebook.cells import same_text
from marginlab_grader.sandbox.launch import Sandbox
from marginlab_grader.sandbox.watch import ENDED, Child, Stopped

START_SECONDS = 120
RESTART_SECONDS = 0.25  # charged to the notebook, so that restarts are bounded too
GARBLED = (KeyError, TypeError, ValueError, OverflowError, AttributeError)


@dataclass(frozen=True)
class CellRun:
    stdout: str = ""
    stderr: str = ""
    result: str = ""
    error: str = ""
    message: str = ""
    line: int = 0
    went_on: bool = False  # the definitions below the failing line were run
    stopped: str = ""

    @classmethod
    def from_reply(cls, reply: dict[str, Any], most: int) -> "CellRun":
        names = ("stdout", "stderr", "result", "error", "message")
        stdout, stderr, result, error, message = (str(reply.get(n, ""))[:most] for n in names)
        line, went_on = int(reply.get("line", 0)), bool(reply.get("went_on"))
        return cls(stdout, stderr, result, error, message, line, went_on)


@dataclass
class ExerciseRun:
    outcomes: list[Outcome] = field(default_factory=list)
    uses: frozenset[str] = frozenset()
    library: str = ""


@dataclass
class Run:
    cells: dict[RebuiltCell, CellRun] = field(default_factory=dict)
    exercises: dict[str, ExerciseRun] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """Some code to run, or an exercise to try."""

    cell: RebuiltCell | None = None
    code: str = ""
    mode: str = "cell"
    key: Key | None = None

    def to_json(self) -> dict[str, Any]:
        if self.key is None:
            return {"code": self.code, "mode": self.mode}
        inputs = [{n: encode(v) for n, v in case.arguments.items()} for case in self.key.cases]
        return {"name": self.key.name, "returns": self.key.returns, "inputs": inputs}


class Runner:
    """The runs of one submission. It remembers which cells stop a run, and the time spent."""

    def __init__(self, sandbox: Sandbox, cells: list[RebuiltCell]) -> None:
        self._sandbox, self._limits, self._pieces = sandbox, sandbox.limits, cells
        self._stops: dict[RebuiltCell, list[str]] = {}
        self._spent = 0.0
        self.with_demos = False
        self.protections: list[str] = []

    @property
    def out_of_time(self) -> bool:
        return self._spent > self._limits.notebook_seconds

    def run(
        self,
        keys: Mapping[str, Key],
        tests: Sequence[RebuiltCell] = (),
        stand_ins: Mapping[str, str] | None = None,
    ) -> Run:
        """Try these exercises and instructor's tests, each at its place in the notebook.

        `stand_ins` holds source code, by exercise, to run in place of the student's answers.
        """
        run = Run()
        while steps := self._plan(keys, tests, stand_ins or {}, run):
            with self._sandbox.child() as child:
                child.start_clock(START_SECONDS)
                self.protections = list(child.reply()["protections"])
                child.send([step.to_json() for step in steps])
                if all(self._follow(child, step, run) for step in steps):
                    break
            self._spent += RESTART_SECONDS
        for cell, (reason, *_) in self._stops.items():
            run.cells[cell] = CellRun(stopped=reason)
        return run

    def _plan(
        self,
        keys: Mapping[str, Key],
        tests: Sequence[RebuiltCell],
        stand_ins: Mapping[str, str],
        run: Run,
    ) -> list[Step]:
        """What is left to do, with the cells that lead up to it."""
        steps: list[Step] = []
        needed = 0
        for cell in self._pieces:
            exercise = cell.original.exercise if cell.original and cell.role == "test" else ""
            if exercise in stand_ins:
                steps.append(Step(code=stand_ins[exercise]))
            if exercise in keys and exercise not in run.exercises:
                # Again, since a later cell may have defined a prerequisite anew.
                steps += [Step(code=code) for code in stand_ins.values()]
                steps.append(Step(key=keys[exercise]))
                needed = len(steps)
            if cell in tests and cell.original:
                if cell not in self._stops:
                    steps.append(Step(cell, cell.original.instructors_code, "test"))
                    needed = len(steps) if cell not in run.cells else needed
            elif mode := self._mode(cell):
                steps.append(Step(cell, cell.text, mode))
        return steps[:needed]

    def _mode(self, cell: RebuiltCell) -> str:
        """How to run a cell; "" to pass over it."""
        stops = len(self._stops.get(cell, ()))
        if cell.role == "demo" and cell.original and not self.with_demos:
            edited = not same_text(cell.text, cell.original.cell["source"])
            return "definitions" if edited and not stops else ""
        if not (cell.is_students_code or cell.role in ("setup", "demo")) or stops > 1:
            return ""
        if cell.role in ("own", "demo") and self._spent > 2 * self._limits.notebook_seconds:
            return ""
        if stops or (self.out_of_time and cell.role != "setup"):
            return "definitions"
        return "answer" if cell.role == "answer" else "cell"

    def _follow(self, child: Child, step: Step, run: Run) -> bool:
        """Record one step. Returns whether the plan still holds."""
        if step.key:
            child.start_clock(self._limits.exercise_seconds)
            return self._follow_exercise(child, step.key, run)
        child.start_clock(self._limits.cell_seconds)
        budgets_used = self._spent // self._limits.notebook_seconds
        try:
            reply = CellRun.from_reply(child.reply(), int(self._limits.output_kb * 1024) + 20)
            child.enforce_file_limit()
        except (Stopped, *GARBLED) as reason:
            if step.cell is None:  # a stand-in; what the student left behind has broken it
                raise Stopped(ENDED) from None
            self._stops.setdefault(step.cell, []).append(_why(reason))
            return False
        finally:
            self._spent += child.seconds
        if step.cell:
            run.cells.setdefault(step.cell, reply)
        return budgets_used >= 2 or self._spent // self._limits.notebook_seconds == budgets_used

    def _follow_exercise(self, child: Child, key: Key, run: Run) -> bool:
        tried = run.exercises[key.name] = ExerciseRun()
        try:
            tried.uses = frozenset(map(str, child.reply()["uses"]))
            for _ in key.cases:
                tried.outcomes.append(Outcome.from_json(child.reply()))
            tried.library = str(child.reply()["library"])
            child.enforce_file_limit()
        except (Stopped, *GARBLED) as reason:
            stopped = Outcome("stopped", message=_why(reason))
            tried.outcomes += [stopped] * (len(key.cases) - len(tried.outcomes))
            return False
        return True


def _why(reason: Exception) -> str:
    return str(reason) if isinstance(reason, Stopped) else ENDED
