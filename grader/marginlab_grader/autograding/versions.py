"""An exercise earns the best of its answer's versions.

Those are the answer as it stands at its check, as it stands at the end of the notebook, and each
of these with the reference's version of the earlier answers that it calls and that fail there.
"""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

from marginlab.checking.judge import Verdict
from marginlab.live.cells import names_defined, words
from marginlab.live.demonstrations import names_set_by
from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.autograding.replay import Finding, Findings, find_witnesses
from marginlab_grader.autograding.replies import ExerciseRun
from marginlab_grader.autograding.run import Runner
from marginlab_grader.autograding.task import Task
from marginlab_grader.sandbox.watch import Stopped

MAY_SET_ANY_NAME = re.compile(r"(?m)^\s*%|import \*|\b(exec|globals)\(|\bglobal ")


@dataclass(frozen=True)
class Version:
    name: str
    findings: Findings
    after: RebuiltCell | None = None  # the cell after which it was tried; None for its check
    blocked_by: tuple[str, ...] = ()  # the earlier answers that it calls, and that fail there
    follows_through: bool = False  # it was tried with the reference's version of those

    @property
    def finding(self) -> Finding:
        return self.findings.best[self.name]

    @property
    def verdict(self) -> Verdict:
        return self.findings.verdicts[self.name]

    @property
    def tried(self) -> ExerciseRun:
        return self.findings.run.exercises[self.name]

    @property
    def merit(self) -> tuple[float, bool, bool]:
        """Of versions that earn the same, one that may yet earn more counts, and never a stub."""
        return self.finding.credit, bool(self.finding.cause), self.verdict.stage != "unanswered"


class Versions:
    """A version gets a run of its own only if some cell could have made it differ."""

    def __init__(self, task: Task, runner: Runner, at_checks: Findings) -> None:
        self._task, self._runner, self._at_checks = task, runner, at_checks
        tests = (cell for cell in runner.cells if cell.role == "test")
        self._checks = {cell.original.exercise: cell for cell in tests if cell.original}
        self._elsewhere: dict[tuple[str, RebuiltCell], Findings] = {}

    def best(self) -> dict[str, Version]:
        """Each exercise's best version. On a tie, the version at the check counts."""
        versions = [Version(name, self._at_checks) for name in self._task.hidden]
        if end := next((c for c in reversed(self._runner.cells) if c.may_define_answers), None):
            lost = [each.name for each in versions if each.finding.credit < 1]
            versions += self._changed_after(end, lost)
        passing = {each.name for each in versions if each.finding.credit == 1}
        versions = [
            each if each.name in passing else replace(each, blocked_by=self._blocking(each))
            for each in versions
        ]
        versions = self._followed_through(versions)
        return {
            name: max((each for each in versions if each.name == name), key=lambda each: each.merit)
            for name in self._task.hidden
        }

    def _changed_after(self, cell: RebuiltCell, names: list[str]) -> list[Version]:
        """Those of these exercises that may have changed since their check, as they are here."""
        names = [name for name in names if self._may_change(name, cell)]
        if keys := {n: self._task.hidden[n] for n in names if (n, cell) not in self._elsewhere}:
            findings = find_witnesses(self._runner, keys, after=cell)
            self._elsewhere |= {(name, cell): findings for name in keys}
        return [Version(name, self._elsewhere[name, cell], cell) for name in names]

    def _may_change(self, name: str, last: RebuiltCell) -> bool:
        cells, tried = self._runner.cells, self._at_checks.run.exercises[name]
        between = cells[cells.index(self._checks[name]) + 1 : cells.index(last) + 1]
        return any(
            (cell.role != "answer" and cell.typed)
            or MAY_SET_ANY_NAME.search(cell.text)
            or (names_set_by(cell.text) | names_defined(cell.text)) & {name, *tried.uses}
            or words(cell.text) & tried.doubts.data
            for cell in between
            if cell.may_define_answers
        )

    def _blocking(self, version: Version) -> tuple[str, ...]:
        """The earlier failing answers that it calls, or that their references would call."""
        names, reached, failing = list(self._task.hidden), set(version.tried.uses), []
        place = version.after or self._checks[version.name]
        for earlier in reversed(names[: names.index(version.name)]):
            if earlier in reached:
                there = self._changed_after(place, [earlier]) or [Version(earlier, self._at_checks)]
                if there[0].finding.credit < 1:
                    failing.append(earlier)
                    reached |= set(re.findall(r"(\w+)\(", self._task.reference[earlier]))
        return tuple(reversed(failing))

    def _followed_through(self, versions: list[Version]) -> list[Version]:
        """Each is replaced if it does as well with the reference's. Alike ones share a run."""
        groups: dict[tuple[RebuiltCell | None, tuple[str, ...]], list[int]] = defaultdict(list)
        for at, version in enumerate(versions):
            if version.blocked_by:
                groups[version.after, version.blocked_by].append(at)
        versions = list(versions)
        for (after, replaced), members in groups.items():
            keys = {versions[at].name: self._task.hidden[versions[at].name] for at in members}
            stand_ins = {name: self._task.reference[name] for name in replaced}
            with suppress(Stopped):
                findings = find_witnesses(self._runner, keys, stand_ins=stand_ins, after=after)
                for at in members:
                    second = replace(versions[at], findings=findings, follows_through=True)
                    if second.finding.credit >= versions[at].finding.credit:
                        versions[at] = second
        return versions
