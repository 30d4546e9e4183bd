"""The search: an edit that makes the answer pass, or pass far more, shows where the fault is."""

import ast
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from marginlab.checking.judge import size
from marginlab.checking.key import KeyCase
from marginlab.checking.leads.bench import KNOWN, MOST_TURNS, PASSED, RAN, Bench, Merits
from marginlab.checking.leads.repair.edit import Edit
from marginlab.checking.leads.repair.expressions import expression_edits
from marginlab.checking.leads.repair.statements import statement_edits
from marginlab.checking.leads.trace import Trace

LARGEST_CASE = 250  # numbers in its arguments
LEAST_TURNS = 400
ROUNDS = (1.45, 2.05, 2.65, 4)  # edits up to each cost are tried before any is built upon
BRANCHES = 2
SAME_COST = 0.45


@dataclass
class Attempt:
    edits: tuple[Edit, ...]
    merits: list[Merits]  # on each case

    @property
    def passes(self) -> bool:
        return all(PASSED in each for each in self.merits)

    @property
    def score(self) -> int:
        return sum(map(len, self.merits))


class Search:
    """Its findings stay in `repairs` and `partial`, wherever it is stopped."""

    def __init__(self, bench: Bench, failing: KeyCase, seconds: float) -> None:
        self._bench, self._ends = bench, time.thread_time() + seconds
        key = bench.key
        cases = [case for case in key.cases if size(case) <= LARGEST_CASE or case is failing]
        self.cases = [*(rung.case for rung in key.ladder), *sorted(cases, key=size)]
        self.repairs: list[Attempt] = []  # each passes every case
        self.partial: list[Attempt] = []  # each is one edit that gains on the answer
        self.start = Attempt((), [])
        self._may_combine = True

    def run(self, may_combine: bool) -> None:
        """`may_combine` lets a second edit build on a first."""
        self._may_combine = may_combine
        answer, turns = self._bench.program.build(), MOST_TURNS
        for case in self.cases:
            outcome = self._bench.run(answer, case, turns)
            turns = LEAST_TURNS if outcome.status == "stopped" else turns
            self.start.merits.append(self._bench.merits(case, outcome))
        if not self.start.passes:
            self._extend(self.start, ROUNDS)

    def _extend(self, base: Attempt, rounds: tuple[float, ...]) -> None:
        probe, watched = self._probe_and_watched(base)
        trace = Trace(self._bench, self.cases[watched])
        turns = LEAST_TURNS + (0 if trace.outcome.status == "stopped" else 3 * trace.turns)
        edits = sorted(self._edits(trace), key=lambda edit: -edit.cost)
        gains: list[Attempt] = []
        for most in rounds:
            while edits and edits[-1].cost <= most:
                edit = edits.pop()
                if self._is_over(edit, base):
                    return
                if attempt := self._try(base, edit, probe, turns):
                    (self.repairs if attempt.passes else gains).append(attempt)
                    if not base.edits and not attempt.passes:
                        self.partial.append(attempt)
            for attempt in _most_promising(gains) if self._may_combine and not base.edits else []:
                # Two edits that make up for each other must not come before one that is right.
                if self.is_sure(attempt, aim=PASSED) or most >= ROUNDS[1]:
                    gains = [each for each in gains if each.merits != attempt.merits]
                    self._build_on(attempt, ROUNDS if self.is_sure(attempt) else ROUNDS[:2])

    def _build_on(self, attempt: Attempt, rounds: tuple[float, ...]) -> None:
        if not self.repairs and time.thread_time() < self._ends:
            with attempt.edits[0].made(numbered=True):
                self._extend(attempt, rounds)

    def is_trusted(self, attempt: Attempt) -> bool:
        """Whether its first edit is likely to mend a fault, and not only to make up for one."""
        first = attempt.edits[0]
        if not attempt.passes or attempt.edits[-1].lines != first.lines:
            # It leaves another line wrong, so it must be sure on its own, and no mere move.
            alone = next(each for each in self.partial if each.edits[0] is first)
            if first.sentence or all(self.start.merits) and not self.is_sure(alone):
                return False
        with first.made(numbered=True):
            masks = self._masks_that_choose(first)
        return masks >= self._masks_that_choose(first)

    def _masks_that_choose(self, edit: Edit) -> int:
        """An edit that leaves a mask all true or all false has only switched it off."""
        if not all(self.start.merits) or not isinstance(edit.changes[0][1], str):
            return 0
        values = Trace(self._bench, self.cases[-1]).last_values
        tests = [n for n in values if isinstance(n, ast.Compare) and n.lineno in edit.lines]
        return sum(len(np.unique(values[test])) > 1 for test in tests)

    def is_sure(self, attempt: Attempt, aim: str = KNOWN) -> bool:
        """Whether it mends a value on every ordinary case, or climbs the ladder past its foot."""
        pairs = list(zip(self.start.merits, attempt.merits, strict=True))
        rungs = len(self._bench.key.ladder)
        if any(PASSED in after - before for before, after in pairs[1:rungs]):
            return all(PASSED in after for _, after in pairs[:2])
        ordinary = [pair for case, pair in zip(self.cases, pairs, strict=True) if not case.edge]
        return any(
            all(name in after for _, after in ordinary[rungs:])
            and sum(RAN in before and name not in before for before, _ in ordinary) >= 2
            or all(name in after - before for before, after in ordinary[rungs:])
            for name in (*self._bench.key.returns, PASSED, aim)
        )

    def _is_over(self, next_edit: Edit, base: Attempt) -> bool:
        """Once there is a repair, only its rivals of about the same cost are tried."""
        if time.thread_time() > self._ends:
            return True
        if not self.repairs:
            return False
        *earlier, last = self.repairs[0].edits
        return tuple(earlier) != base.edits or next_edit.cost > last.cost + SAME_COST

    def _probe_and_watched(self, base: Attempt) -> tuple[int, int]:
        """The case that every edit is tried on, and the one that shows which lines matter."""
        rungs = len(self._bench.key.ladder)
        failing = [at for at, merits in enumerate(base.merits) if PASSED not in merits]
        cases = [at for at in failing if at >= rungs]
        ordinary = [at for at in cases if not self.cases[at].edge] or cases
        worst = min(ordinary, key=lambda at: len(base.merits[at] - {KNOWN}), default=failing[0])
        return (failing[0] if failing[0] < rungs else worst), worst

    def _edits(self, trace: Trace) -> Iterator[Edit]:
        yield from expression_edits(self._bench.program, trace)
        for function in self._bench.program.functions:
            yield from statement_edits(function, trace)

    def _try(self, base: Attempt, edit: Edit, probe: int, turns: int) -> Attempt | None:
        """The attempt, if it gains on the probe and loses little elsewhere."""
        bench = self._bench
        with suppress(SyntaxError, ValueError, TypeError):  # the edit makes no program
            with edit.made():
                answer = bench.program.build()
            case = self.cases[probe]
            now, before = bench.merits(case, bench.run(answer, case, turns)), base.merits[probe]
            if now <= before or before - now - {KNOWN}:
                return None
            merits, lost = [], 0
            for case, before in zip(self.cases, base.merits, strict=True):
                if time.thread_time() > self._ends:
                    return None
                outcome = bench.run(answer, case)
                merits.append(bench.merits(case, outcome))
                lost += not case.edge and bool(before - merits[-1] - {KNOWN})
                if lost > 1 or outcome.status == "stopped" and RAN in before:
                    return None
            attempt = Attempt((*base.edits, edit), merits)
            return attempt if attempt.score > base.score else None
        return None


def _most_promising(gains: list[Attempt]) -> list[Attempt]:
    """The best few, leaving out any that does just what a cheaper one does."""
    distinct: dict[tuple[Merits, ...], Attempt] = {}
    for attempt in sorted(gains, key=lambda each: -each.score):
        distinct.setdefault(tuple(attempt.merits), attempt)
    return list(distinct.values())[:BRANCHES]
