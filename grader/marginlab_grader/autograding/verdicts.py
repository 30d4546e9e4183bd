"""Reaching each exercise's verdict: the hidden cases, follow-through, and words for the student."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from marginlab.checking.judge import Verdict, judge, stage_of
from marginlab.checking.key import Key
from marginlab.checking.outcome import Outcome
from marginlab.checking.plain import encode
from marginlab.checking.report import explain
from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.autograding.replay import Findings, find_witnesses
from marginlab_grader.autograding.replies import ExerciseRun, Run
from marginlab_grader.autograding.run import Manner, Runner
from marginlab_grader.autograding.task import Task
from marginlab_grader.course.result import FAILS_IN_PUBLIC, ExerciseResult
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.plumbing.files import digest
from marginlab_grader.sandbox.causes import Cause
from marginlab_grader.sandbox.watch import ENDED, STOPS, Stopped

MOST_COMPARED = 50  # numbers of each value


@dataclass
class Verdicts:
    run: Run
    mended: list[str]  # by a replay
    results: dict[str, ExerciseResult] = field(default_factory=dict)
    causes: dict[str, Cause] = field(default_factory=dict)  # on the grader's side, by test cell
    reports: dict[str, str] = field(default_factory=dict)  # on the hidden cases; for markers
    pass_in_public: list[str] = field(default_factory=list)  # though they fail in hidden


def reach_verdicts(task: Task, runner: Runner, cells: list[RebuiltCell]) -> Verdicts:
    tests = [
        cell
        for cell in cells
        if cell.original and cell.role in ("test", "plain test") and cell.original.instructors_code
    ]
    found = find_witnesses(runner, task.hidden, tests)
    run, verdicts = found.run, Verdicts(found.run, found.mended)
    for test in tests:
        if test.original and (cause := found.best[test].cause):
            verdicts.causes[test.original.name] = cause
    blocked = {
        name: _failing_prerequisites(task, run, found.verdicts, name) for name in task.hidden
    }
    better = _follow_through(task, runner, found, blocked)
    for name, key in task.hidden.items():
        report = explain(key, run.exercises[name].outcomes, found.verdicts[name])
        counted, replaced = (better[name], blocked[name]) if name in better else (found, [])
        verdict = counted.verdicts[name]
        if cause := counted.best[name].cause:
            verdicts.causes[TEST_PREFIX + name] = cause
        if replaced:
            report.notes.append(
                f"Follow-through: with the reference's {', '.join(replaced)} it passes "
                f"{sum(verdict.passes)} of {len(key.cases)} cases, and that is what counts."
            )
        verdicts.reports[name] = report.text()
        result = verdicts.results[name] = ExerciseResult(verdict.stage, verdict.credit)
        result.follow_through = replaced
        if verdict.stage not in ("unanswered", "stopped"):
            failed = [case for case, ok in zip(key.cases, verdict.passes, strict=True) if not ok]
            result.failed_kinds = list(dict.fromkeys(case.kind for case in failed))
        if verdict.diagnosis and replaced == blocked[name]:
            result.mistake, result.question = verdict.diagnosis.name, verdict.diagnosis.question
        elif verdict.credit < 1 and verdict.stage != "unanswered":
            result.behaviour = _behaviour(verdict, counted.run.exercises[name].outcomes)
    _explain_on_public_cases(task, runner, verdicts, found, blocked)
    return verdicts


def _behaviour(verdict: Verdict, outcomes: list[Outcome]) -> str:
    """The same for answers that fail the same cases in the same way."""
    failures = [
        (
            at,
            each.status,
            each.error,
            each.changed,
            [(v.shape, [f"{x + 0.0:.5g}" for x in v.flat[:MOST_COMPARED]]) for v in each.values],
            encode(each.data),
        )
        for at, each in enumerate(outcomes)
        if not verdict.passes[at]
    ]
    return digest(repr(failures).encode())[:12]


def _failing_prerequisites(task: Task, run: Run, first: dict[str, Verdict], name: str) -> list[str]:
    """The earlier failing answers that this one calls, or that their references would call."""
    if first[name].credit == 1:
        return []
    names, reached, failing = list(task.hidden), set(run.exercises[name].uses), []
    for earlier in reversed(names[: names.index(name)]):
        if earlier in reached and first[earlier].credit < 1:
            failing.append(earlier)
            reached |= set(re.findall(r"(\w+)\(", task.reference[earlier]))
    return failing[::-1]


def _follow_through(
    task: Task, runner: Runner, first: Findings, blocked: dict[str, list[str]]
) -> dict[str, Findings]:
    """For each answer that does as well with the reference's prerequisites, or better.

    Only a verdict is kept of these findings. Answers that wait for the same ones share a run.
    """
    waiting: dict[tuple[str, ...], dict[str, Key]] = defaultdict(dict)
    for name, failing in blocked.items():
        if failing:
            waiting[tuple(failing)][name] = task.hidden[name]
    better = {}
    for replaced, keys in waiting.items():
        with suppress(Stopped):
            stand_ins = {each: task.reference[each] for each in replaced}
            second = find_witnesses(runner, keys, stand_ins=stand_ins)
            for name in keys:
                if second.best[name].credit >= first.best[name].credit:
                    better[name] = second
    return better


def _explain_on_public_cases(
    task: Task, runner: Runner, verdicts: Verdicts, found: Findings, blocked: dict[str, list[str]]
) -> None:
    """Feedback quotes a process that never saw a hidden input, and so cannot leak one.

    Grading itself needs that run only to learn whether a failing answer passes every public case.
    """
    to_run: dict[Manner, dict[str, Key]] = defaultdict(dict)
    for name, result in verdicts.results.items():
        tried = verdicts.run.exercises[name]
        last = tried.outcomes[-1]
        if result.stage == "unanswered":
            result.explanation = "Not answered."
        elif result.stage == "stopped":
            result.explanation = f"It {last.message if last.message in STOPS else ENDED}."
        elif result.credit < 1 and blocked[name]:
            result.explanation = (
                f"It calls {', '.join(blocked[name])}, which fails; with that put right, "
                "it still has a fault of its own."
            )
        elif result.credit < 1 and not task.explains and _fails_a_probe(task, name, tried):
            result.explanation = FAILS_IN_PUBLIC
        elif result.credit < 1:
            to_run[found.best[name].manner][name] = task.public[name]
    among = list(task.public) if task.explains else []
    runs = [runner.run(manner, keys, leads_among=among) for manner, keys in to_run.items()]
    for name, tried in (pair for run in runs for pair in run.exercises.items()):
        verdict = judge(task.public[name], tried.outcomes)
        explanation = explain(task.public[name], tried.outcomes, verdict, lead=tried.lead).text()
        if verdict.credit == 1:
            verdicts.pass_in_public.append(name)
            explanation = "It passes the visible cases, but not the same kinds with other numbers."
        verdicts.results[name].explanation = explanation


def _fails_a_probe(task: Task, name: str, tried: ExerciseRun) -> bool:
    pairs = zip(task.probes[name], tried.probed, strict=False)
    return any(stage_of(task.public[name], *pair) != "passed" for pair in pairs)
