"""Running a rebuilt notebook, so that a cell or an answer that stops it costs only itself."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from marginlab.checking.key import Key, KeyCase, LessonKey
from marginlab.checking.leads.lead import Lead
from marginlab.checking.outcome import Outcome
from marginlab.checking.time_limit import OUT_OF_TIME
from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.autograding.replies import CellRun, Doubts, ExerciseRun, Run, read_cause
from marginlab_grader.notebook.cells import Files
from marginlab_grader.sandbox.causes import LIMIT, Cause
from marginlab_grader.sandbox.launch import Sandbox
from marginlab_grader.sandbox.libraries import needed_by
from marginlab_grader.sandbox.modes import Mode
from marginlab_grader.sandbox.watch import (
    ENDED,
    OUT_OF_MEMORY,
    OUT_OF_ROOM,
    START_SECONDS,
    TOO_MANY,
    Child,
    Stopped,
)

LEAD_SECONDS = 10
# The sandbox has no /tmp. A path there is moved only in a replay, since it may be mere text.
SHARED_TMP = re.compile(r"""(?<![\w./~-])/tmp(?=[/"'\s]|$)""")
OWN_TMP = ".tmp"
RESTART_SECONDS = 0.25  # charged to the notebook, so that restarts are bounded too
GARBLED = (KeyError, TypeError, ValueError, OverflowError, AttributeError, RecursionError)
LIMIT_BEHIND = {OUT_OF_MEMORY: "memory_mb", OUT_OF_ROOM: "file_mb", TOO_MANY: "processes"}

Manner = Literal[
    "quick",  # without the demonstrations
    "replay",  # every cell, going on past lines that fail and modules that are missing
    "strict",  # every cell that the student has, each up to its first error
]


@dataclass(frozen=True)
class Step:
    """Some code to run, or an exercise to try."""

    cell: RebuiltCell | None = None
    code: str = ""
    mode: Mode = "cell"
    why_skipped: Cause = Cause()
    key: Key | None = None
    probes: tuple[KeyCase, ...] = ()  # public cases, tried after the key's
    exercises: tuple[str, ...] = ()  # the lesson's, if a lead is wanted; the key is then public

    def to_json(self, as_a_kernel: bool) -> str:
        if self.key is None:
            how = {"mode": self.mode, "why_skipped": self.why_skipped, "as_a_kernel": as_a_kernel}
            return json.dumps({"code": self.code} | how)
        cases = [*self.key.cases, *self.probes]
        step: dict[str, Any] = {"name": self.key.name, "returns": self.key.returns}
        if self.exercises:
            public = LessonKey("", "", {self.key.name: self.key}).to_json()
            step |= {"public": public, "exercises": self.exercises}
        inputs = ", ".join(case.arguments_as_json for case in cases)
        return f'{json.dumps(step).removesuffix("}")}, "inputs": [{inputs}]}}'


class Runner:
    """The runs of one submission. It remembers which cells stop a run, and the time spent."""

    def __init__(
        self,
        sandbox: Sandbox,
        cells: list[RebuiltCell],
        files: Files,
        probes: Mapping[str, tuple[KeyCase, ...]],
    ) -> None:
        self._sandbox, self._limits, self._files = sandbox, sandbox.limits, files
        self.cells, self._probes = cells, probes
        self._stops_by_manner: dict[Manner, dict[RebuiltCell, list[str]]] = {"quick": {}}
        self._manner: Manner = "quick"
        self._leads_among: tuple[str, ...] = ()
        self._as_a_kernel = False
        self._unusable: set[RebuiltCell] = set()
        self._spent = 0.0
        self.is_plain = not any(cell.role == "test" for cell in cells)
        self.left_behind: Files = {}  # by the last run of a plain notebook

    @property
    def out_of_time(self) -> bool:
        return self._spent > self._limits.notebook_seconds

    @property
    def _stops(self) -> dict[RebuiltCell, list[str]]:
        """What stops the quick run stops the others. Going on may find a loop that they do not."""
        if self._manner not in self._stops_by_manner:
            quick = self._stops_by_manner["quick"]
            self._stops_by_manner[self._manner] = {cell: list(quick[cell]) for cell in quick}
        return self._stops_by_manner[self._manner]

    def run(
        self,
        manner: Manner,
        keys: Mapping[str, Key],
        tests: Sequence[RebuiltCell] = (),
        stand_ins: Mapping[str, str] | None = None,
        leads_among: Sequence[str] = (),
        as_a_kernel: bool = False,
        after: RebuiltCell | None = None,
    ) -> Run:
        """Try these exercises and instructor's tests, each at its place in the notebook.

        `stand_ins` holds source code, by exercise, to run in place of the student's answers.
        `leads_among` names the lesson's exercises, to have a lead found for each of `keys`.
        `as_a_kernel` draws figures and runs to the last cell, as a plain notebook always does.
        `after` is a cell after which to try all the exercises, and not at their checks.
        """
        run, self._manner, self._leads_among = Run(), manner, tuple(leads_among)
        self._as_a_kernel = as_a_kernel or self.is_plain
        left = self.left_behind if self.is_plain else None
        while steps := self._plan(keys, tests, stand_ins or {}, run, after):
            has_tmp = any(OWN_TMP in step.code for step in steps)
            files = self._files | ({f"{OWN_TMP}/": b""} if has_tmp else {})
            with self._sandbox.child(files, self._libraries(steps), left) as child:
                child.start_clock(START_SECONDS)
                child.reply()
                child.send([step.to_json(self._as_a_kernel) for step in steps])
                if all(self._follow(child, step, run) for step in steps):
                    break
            self._spent += RESTART_SECONDS
        for cell, (reason, *_) in self._stops.items():
            run.cells[cell] = CellRun(cause=_limit_behind(reason), stopped=reason)
        return run

    def _libraries(self, steps: list[Step]) -> set[str]:
        helpers = [text for name, text in self._files.items() if name.endswith((".py", ".ipynb"))]
        texts = [*(step.code for step in steps), *(each.decode("latin-1") for each in helpers)]
        needed = {library for text in texts for library in needed_by(text)}
        return needed | ({"pointing"} if self._leads_among else set())

    def _plan(
        self,
        keys: Mapping[str, Key],
        tests: Sequence[RebuiltCell],
        stand_ins: Mapping[str, str],
        run: Run,
        after: RebuiltCell | None,
    ) -> list[Step]:
        """What is left to do, with the cells that lead up to it."""
        steps: list[Step] = []
        needed = 0
        for cell in self._in_order():
            exercise = cell.original.exercise if cell.original and cell.role == "test" else ""
            if exercise in stand_ins:
                steps.append(Step(code=stand_ins[exercise]))
            if exercise in keys and exercise not in run.exercises and not after:
                steps += self._trying(keys[exercise], stand_ins)
                needed = len(steps)
            if cell in tests and cell.original:
                if cell not in self._stops:
                    steps.append(Step(cell, cell.original.instructors_code, "test"))
                    needed = len(steps) if cell not in run.cells else needed
            elif step := self._step(cell):
                steps.append(step)
                needed = len(steps) if self._as_a_kernel and cell not in run.cells else needed
            if cell is after and (left := [keys[n] for n in keys if n not in run.exercises]):
                steps += [step for key in left for step in self._trying(key, stand_ins)]
                needed = len(steps)
        if self.is_plain and self._manner == "replay":
            steps = [
                replace(step, code=SHARED_TMP.sub(f"./{OWN_TMP}", step.code)) for step in steps
            ]
        return steps[:needed]

    def _trying(self, key: Key, stand_ins: Mapping[str, str]) -> list[Step]:
        """The stand-ins run again, since a later cell may have defined a prerequisite anew."""
        probes = () if self._leads_among else self._probes.get(key.name, ())
        trial = Step(key=key, probes=probes, exercises=self._leads_among)
        return [*(Step(code=code) for code in stand_ins.values()), trial]

    def _in_order(self) -> list[RebuiltCell]:
        """A student who runs a check's cell twice has the lines below the check above it too."""
        cells = list(self.cells)
        for at, cell in enumerate(self.cells):
            if self._manner == "replay" and cell.below_a_check:
                cells.insert(at - 1, cells.pop(at))
        return cells

    def _step(self, cell: RebuiltCell) -> Step | None:
        """How much of a cell to run; None to pass over it."""
        students = cell.is_students_code or cell.is_edited_demo
        if not (students or cell.role in ("setup", "demo")) or cell in self._unusable:
            return None
        stops = self._stops.get(cell, [])
        if cell.role == "demo" and self._manner == "quick":
            return (
                Step(cell, cell.text, "nothing" if stops else "definitions") if students else None
            )
        if cell.role == "demo" and self._manner == "strict" and cell.put_back:
            return None
        if stops:
            why = Cause(LIMIT, LIMIT_BEHIND.get(stops[0], "cell_seconds"))
            if not students and stops[0] == OUT_OF_TIME:  # an endless answer, most likely
                why = Cause()
            return Step(cell, cell.text, "nothing" if stops[1:] else "definitions", why)
        if self.out_of_time and cell.role != "setup":
            far_over = self._spent > 2 * self._limits.notebook_seconds
            mode: Mode = "nothing" if far_over and cell.role in ("own", "demo") else "definitions"
            return Step(cell, cell.text, mode, Cause(LIMIT, "notebook_seconds"))
        goes_on = cell.may_define_answers and self._manner == "replay"
        return Step(cell, cell.text, "go on" if goes_on else "cell")

    def _follow(self, child: Child, step: Step, run: Run) -> bool:
        """Record one step. Returns whether the plan still holds."""
        if step.key:
            child.start_clock(self._limits.exercise_seconds)
            return self._follow_exercise(child, step.key, len(step.probes), run)
        child.start_clock(self._limits.cell_seconds)
        budgets_used = self._spent // self._limits.notebook_seconds
        try:
            reply = CellRun.from_reply(child.reply(), int(self._limits.output_kb * 1024) + 20)
            child.enforce_file_limit()
        except (Stopped, *GARBLED) as reason:
            if step.cell is None:  # a stand-in; what the student left behind has broken it
                raise Stopped(ENDED) from None
            if step.mode == "nothing":  # so the process was broken before, and is not tried again
                self._unusable.add(step.cell)
            self._stops.setdefault(step.cell, []).append(_why(reason))
            return False
        finally:
            self._spent += child.seconds
        if step.cell:
            run.cells.setdefault(step.cell, reply)
        return budgets_used >= 2 or self._spent // self._limits.notebook_seconds == budgets_used

    def _follow_exercise(self, child: Child, key: Key, probes: int, run: Run) -> bool:
        tried = run.exercises[key.name] = ExerciseRun()
        try:
            reply = child.reply()
            tried.uses, tried.doubts = frozenset(map(str, reply["uses"])), Doubts.from_reply(reply)
            for _ in key.cases:
                reply = child.reply()
                outcome, cause = Outcome.from_json(reply), read_cause(reply.get("cause"))
                tried.outcomes.append(outcome)
                tried.causes.append(cause)
            tried.probed = [Outcome.from_json(child.reply()) for _ in range(probes)]
            tried.library = str(child.reply()["library"])
            child.enforce_file_limit()
            if self._leads_among:
                child.start_clock(LEAD_SECONDS)
                tried.lead = Lead.from_json(child.reply(), len(key.ladder))
        except (Stopped, *GARBLED) as reason:
            why, left = _why(reason), len(key.cases) - len(tried.outcomes)
            tried.outcomes += [Outcome("stopped", message=why)] * left
            tried.causes += [_limit_behind(why)] * left
            return False
        return True


def _why(reason: Exception) -> str:
    return str(reason) if isinstance(reason, Stopped) else ENDED


def _limit_behind(stop: str) -> Cause | None:
    """Time is left out: code that runs out of it is a witness."""
    return Cause(LIMIT, LIMIT_BEHIND[stop]) if stop in LIMIT_BEHIND else None
