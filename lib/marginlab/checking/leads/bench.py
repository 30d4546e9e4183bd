"""Running edited answers on the public cases, within bounds, and scoring how far each gets."""

import importlib
import pickle
import random
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from marginlab.checking.calls import Answer, call
from marginlab.checking.judge import stage_of
from marginlab.checking.key import Key, KeyCase
from marginlab.checking.leads.parts import right_parts
from marginlab.checking.leads.program import Program
from marginlab.checking.outcome import Outcome
from marginlab.checking.time_limit import OUT_OF_TIME, OutOfTime

MOST_TURNS = 20_000  # of all loops together, in one call
CALL_SECONDS = 0.15  # stops a loop that doubles something long before its turns are used up
CLOCK_EVERY = 4  # turns. Reading the clock costs as much as a short turn
EXTRA_MEMORY = 2**30
RAN, SHAPED, PASSED = "it ran", "its shapes are right", "it passed"
KNOWN = "it is right but for one known mistake"

Merits = frozenset[str]  # those four, and the names of the values that are right


class OutOfTurns(OutOfTime):
    """Ends one call, and not the whole search."""


class Bench:
    def __init__(self, key: Key, program: Program) -> None:
        self.key, self.program = key, program
        self.turns, self._most_turns, self._ends = 0, 0, 0.0
        self._merits: dict[object, Merits] = {}  # most edits give an outcome seen before
        self._known = {
            (id(case), _rounded(outcome))
            for mistake in key.mistakes
            for case, outcome in zip(key.cases, mistake.outcomes, strict=True)
            if any(value.any() for value in outcome.values)  # any number of faults give zeros
        }
        program.names |= {"__turn__": self._turn, "__turns__": self._each_turn}
        # SciPy reserves memory for each core as it loads, which must not meet the limit.
        if key.rule == "program":
            importlib.import_module("scipy.optimize")
        if solver := program.names.get("solve_qp"):
            solver([[1.0]], [0.0], [[1.0]], [-1.0])
            program.names["solve_qp"] = _remembering(solver)

    def _turn(self, value: object = None) -> object:
        self.turns += 1
        is_late = self.turns % CLOCK_EVERY == 0 and time.thread_time() > self._ends
        if self.turns > self._most_turns or is_late:
            raise OutOfTurns
        return value

    def _each_turn(self, items: Iterable[object]) -> Iterator[object]:
        return map(self._turn, items)

    def run(self, answer: Answer, case: KeyCase, most_turns: int = MOST_TURNS) -> Outcome:
        self.turns, self._most_turns = 0, most_turns
        self._ends = time.thread_time() + CALL_SECONDS
        try:
            return call(answer, case.arguments, self.key.returns)
        except OutOfTurns:
            return Outcome("stopped", message=OUT_OF_TIME)

    def merits(self, case: KeyCase, outcome: Outcome) -> Merits:
        values = [(value.shape, value.dtype.kind, value.tobytes()) for value in outcome.values]
        seen = id(case), outcome.status, outcome.error, outcome.changed, repr(outcome.data), *values
        if seen not in self._merits:
            self._merits[seen] = self._judge(case, outcome)
        return self._merits[seen]

    def _judge(self, case: KeyCase, outcome: Outcome) -> Merits:
        stage = stage_of(self.key, case, outcome)
        if stage == "passed":
            return frozenset([RAN, SHAPED, PASSED, KNOWN, *self.key.returns])
        if outcome.status != "returned" or case.expected.error:
            return frozenset()
        if stage == "changed arguments":
            return self.merits(case, replace(outcome, changed=())) - {PASSED}
        shaped = [] if stage == "wrong shape" else [SHAPED]
        known = [KNOWN] if (id(case), _rounded(outcome)) in self._known else []
        return frozenset([RAN, *shaped, *known, *right_parts(self.key, case, outcome)])


def _rounded(outcome: Outcome) -> bytes:
    return b"".join((value.astype(float).round(6) + 0.0).tobytes() for value in outcome.values)


def _remembering(solver: Callable[..., Any]) -> Callable[..., Any]:
    """Most edits leave the program that is solved as it was, and solving is the slow part."""
    solved: dict[bytes, Any] = {}

    def solve(*parts: object, **named: object) -> Any:
        program = pickle.dumps((parts, named))
        if program not in solved:
            try:
                solved[program] = solver(*parts, **named)
            except Exception as error:
                solved[program] = error
        if isinstance(solved[program], Exception):
            raise solved[program].with_traceback(None)
        return solved[program].copy()

    return solve


@contextmanager
def leaving_no_trace() -> Iterator[None]:
    """No warning is shown, and the random generators are put back."""
    numpys, pythons = np.random.get_state(), random.getstate()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    finally:
        np.random.set_state(numpys)
        random.setstate(pythons)


@contextmanager
def memory_limit() -> Iterator[None]:
    """On Linux, so that an edit cannot take the machine's memory."""
    if sys.platform != "linux":
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_AS)
    with suppress(OSError, ValueError):  # the grader's sandbox has a limit of its own
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + EXTRA_MEMORY, before[1]))
    try:
        yield
    finally:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_AS, before)
