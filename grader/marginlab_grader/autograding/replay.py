"""Finding a witness: a failure counts only if the student's own notebook would show it too.

The quick run settles most answers. One whose failure could come of what that run left out is
replayed, and the better result counts. If the grader's side may still be the cause, it is held.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from marginlab.checking.judge import Verdict, judge
from marginlab.checking.key import Key
from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.autograding.replies import CellRun, Doubts, ExerciseRun, Run
from marginlab_grader.autograding.run import SHARED_TMP, Manner, Runner
from marginlab_grader.notebook.cells import words
from marginlab_grader.sandbox.causes import INPUT, LIMIT, Cause

GUARDED_IMPORT = re.compile(r"\btry:.*?\bimport\b.*?\bexcept\b", re.DOTALL)
# As in `if "toy" in globals():`. Such code goes another way without the demonstrations, silently.
ASKS_WHAT_EXISTS = re.compile(
    r"\b(globals|locals|vars|dir|get_ipython)\(|__main__['\"]\]|import __main__|%who"
    r"|\bexcept\b[^:]*\b(Name|Key)Error|\bexcept( (Base)?Exception\b[^:]*)?:|\bsuppress\("
)
SOMETHING_MISSING = ("NameError", "ImportError")


@dataclass
class Finding:
    """How an exercise or an instructor's test did in one run."""

    manner: Manner
    credit: float
    errors: set[str]  # "" stands for a result that is no result, such as None
    doubts: Doubts
    cause: Cause | None  # on the grader's side, without which it might have earned more

    def is_witness(self, skipped: set[str]) -> bool:
        """Whether nothing that did not run bears on it. `skipped` are the words of such cells."""
        if self.cause:
            return self.cause.kind == LIMIT and not self.doubts.spoiled  # a replay has it too
        missing = self.errors.intersection(SOMETHING_MISSING)
        return not (missing or self.doubts.spoiled or self.doubts.data & skipped)


@dataclass
class Findings:
    """The best of the runs, for each exercise and test."""

    run: Run = field(default_factory=Run)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    best: dict[str | RebuiltCell, Finding] = field(default_factory=dict)
    mended: list[str] = field(default_factory=list)  # the exercises that a replay did better on


def find_witnesses(
    runner: Runner,
    keys: Mapping[str, Key],
    tests: Sequence[RebuiltCell] = (),
    stand_ins: Mapping[str, str] | None = None,
    after: RebuiltCell | None = None,
) -> Findings:
    findings = Findings()
    manners: tuple[Manner, ...] = ("quick", "replay", "strict")
    if runner.is_plain:
        # nbgrader's own way, and more only if the grader is at fault.
        manners = ("strict", "replay")
    for manner in manners:
        run = runner.run(manner, keys, tests, stand_ins, after=after)
        for name, key in keys.items():
            verdict = judge(key, run.exercises[name].outcomes)
            if _keep(findings, name, _of_exercise(manner, key, run.exercises[name], verdict)):
                findings.run.exercises[name], findings.verdicts[name] = run.exercises[name], verdict
        for cell, ran in run.cells.items():
            if cell in tests:
                kept = _keep(findings, cell, _of_test(manner, ran))
            else:
                kept = manner == "replay" or cell not in findings.run.cells
            if kept:
                findings.run.cells[cell] = ran

        lost = {each: found for each, found in findings.best.items() if found.credit < 1}
        if runner.is_plain:
            again = {each for each, found in lost.items() if found.cause}
            if any(SHARED_TMP.search(cell.text) for cell in runner.cells if cell.role != "text"):
                continue  # any test, figure or later notebook may need what went to /tmp
        elif manner == "quick":
            again = _in_doubt(lost, runner.cells)
        else:
            again = set(lost) if _may_have_done_harm(run, runner.cells) else set()
        keys = {name: key for name, key in keys.items() if name in again}
        tests = [test for test in tests if test in again]
        if not (keys or tests):
            break
    return findings


def _in_doubt(
    lost: Mapping[str | RebuiltCell, Finding], cells: list[RebuiltCell]
) -> set[str | RebuiltCell]:
    """The exercises and tests whose failure could come from what the quick run left out."""
    if not lost:
        return set()
    if any(ASKS_WHAT_EXISTS.search(cell.typed) for cell in cells):
        return set(lost)
    skipped = set()
    if any(found.doubts.data for found in lost.values()):  # few answers read any, and this is slow
        skipped = words("\n".join(c.text for c in cells if c.role == "demo" or c.below_a_check))
    # An import that the student guards fails later, and as some other error.
    guarded = any(GUARDED_IMPORT.search(cell.text) for cell in cells if cell.typed)
    return {
        each
        for each, found in lost.items()
        if not found.is_witness(skipped) or (guarded and found.errors)
    }


def _may_have_done_harm(replay: Run, cells: list[RebuiltCell]) -> bool:
    """By going on, by moving lines, or by a demonstration that the student had deleted."""
    return any(ran.went_on or ran.stopped for ran in replay.cells.values()) or any(
        cell.below_a_check or (cell.role == "demo" and cell.put_back) for cell in cells
    )


def _keep(findings: Findings, subject: str | RebuiltCell, found: Finding) -> bool:
    """Record the finding if it is the best so far. Returns whether it is."""
    before = findings.best.get(subject)
    if before is None or _is_better(found, before):
        if before and found.credit > before.credit and isinstance(subject, str):
            findings.mended.append(subject)
        findings.best[subject] = found
        return True
    if found.manner == "replay" and before.credit < 1:
        before.cause = before.cause or found.cause  # only a replay may meet the missing thing
    return False


def _is_better(found: Finding, before: Finding) -> bool:
    """On a tie, the run that is nearer to the student's own wins."""
    if found.credit != before.credit:
        return found.credit > before.credit
    ran_cleanly = not (found.cause or found.errors) and found.is_witness(set())
    return found.manner == "replay" or ran_cleanly


def _of_exercise(manner: Manner, key: Key, tried: ExerciseRun, verdict: Verdict) -> Finding:
    # An answer gets its input as arguments, so one that asks for more has made a mistake.
    causes = [each if each and each.kind not in ("", INPUT) else None for each in tried.causes]
    excused = [
        case.expected if cause else outcome
        for case, outcome, cause in zip(key.cases, tried.outcomes, causes, strict=True)
    ]
    cause = _graders(tried.doubts.spoiled) if verdict.credit < 1 else None
    if any(causes) and judge(key, excused).credit > verdict.credit:
        cause = next(filter(None, causes))
    errors = {each.error for each in tried.outcomes if each.status in ("raised", "malformed")}
    errors -= {case.expected.error for case in key.cases if case.expected.error}
    return Finding(manner, verdict.credit, errors, tried.doubts, cause)


def _of_test(manner: Manner, ran: CellRun) -> Finding:
    cause = _graders(ran.cause) or _graders(ran.doubts.spoiled)
    return Finding(manner, 0 if ran.failed else 1, {ran.error} - {""}, ran.doubts, cause)


def _graders(cause: Cause | None) -> Cause | None:
    return cause if cause and cause.kind else None
