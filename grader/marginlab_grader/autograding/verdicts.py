"""Reaching each exercise's verdict: the version that counts, and words for the student."""

from base64 import b64encode
from collections import defaultdict
from dataclasses import dataclass, field

from marginlab.checking.judge import Verdict, judge, stage_of
from marginlab.checking.key import Key
from marginlab.checking.leads.lead import Lead
from marginlab.checking.outcome import Outcome
from marginlab.checking.picture import picture_of
from marginlab.checking.plain import encode
from marginlab.checking.report import as_percent, explain
from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.autograding.replay import find_witnesses
from marginlab_grader.autograding.replies import ExerciseRun, Run
from marginlab_grader.autograding.run import Manner, Runner
from marginlab_grader.autograding.task import Task
from marginlab_grader.autograding.versions import Version, Versions
from marginlab_grader.course.result import FAILS_IN_PUBLIC, ExerciseResult
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.plumbing.files import digest
from marginlab_grader.sandbox.causes import Cause
from marginlab_grader.sandbox.watch import ENDED, STOPS

PASSES_IN_PUBLIC = "It passes the visible cases, but not the same kinds with other numbers."
MOST_COMPARED = 50  # numbers of each value


@dataclass
class Verdicts:
    run: Run
    mended: list[str]  # by a replay
    results: dict[str, ExerciseResult] = field(default_factory=dict)
    causes: dict[str, Cause] = field(default_factory=dict)  # on the grader's side, by test cell
    reports: dict[str, str] = field(default_factory=dict)  # on the hidden cases; for markers
    at_the_end: list[str] = field(default_factory=list)  # they did better than at their check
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
    best = Versions(task, runner, found).best()
    for name, key in task.hidden.items():
        counted = best[name]
        verdict = counted.verdict
        replaced = list(counted.blocked_by) if counted.follows_through else []
        if counted.after and not replaced:
            run.exercises[name] = counted.tried
        as_written = found.verdicts[name] if replaced else verdict
        report = explain(key, run.exercises[name].outcomes, as_written)
        if counted.after:
            verdicts.at_the_end.append(name)
            report.notes.append("The answer counts as it stands at the end of the notebook.")
        if cause := counted.finding.cause:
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
        if verdict.diagnosis and tuple(replaced) == counted.blocked_by:
            result.mistake, result.question = verdict.diagnosis.name, verdict.diagnosis.question
        elif verdict.credit < 1 and verdict.stage != "unanswered":
            result.behaviour = _behaviour(verdict, counted.tried.outcomes)
    _explain_on_public_cases(task, runner, verdicts, best)
    return verdicts


def _behaviour(verdict: Verdict, outcomes: list[Outcome]) -> str:
    """A digest that is equal for answers that fail the same cases in the same way."""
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


def _explain_on_public_cases(
    task: Task, runner: Runner, verdicts: Verdicts, best: dict[str, Version]
) -> None:
    """Feedback quotes a process that never saw a hidden input, and so cannot leak one.

    Grading itself needs that run only to learn whether a failing answer passes every public case.
    """
    to_run: dict[tuple[Manner, RebuiltCell | None], dict[str, Key]] = defaultdict(dict)
    for name, result in verdicts.results.items():
        tried, blocked = best[name].tried, best[name].blocked_by
        last = tried.outcomes[-1]
        if result.stage == "unanswered":
            result.explanation = "Not answered."
        elif result.stage == "stopped":
            result.explanation = f"It {last.message if last.message in STOPS else ENDED}."
        elif result.credit < 1 and blocked:
            result.explanation = (
                f"It calls {', '.join(blocked)}, which fails; with that put right, "
                "it still has a fault of its own."
            )
        elif result.credit < 1 and not task.explains and _fails_a_probe(task, name, tried):
            result.explanation = FAILS_IN_PUBLIC
        elif result.credit < 1:
            to_run[best[name].finding.manner, best[name].after][name] = task.public[name]
    among = list(task.public) if task.explains else []
    runs = [
        runner.run(manner, keys, leads_among=among, after=after)
        for (manner, after), keys in to_run.items()
    ]
    for name, tried in (pair for run in runs for pair in run.exercises.items()):
        key, result, lead = task.public[name], verdicts.results[name], tried.lead or Lead()
        verdict = judge(key, tried.outcomes)
        if verdict.credit == 1:
            verdicts.pass_in_public.append(name)
            result.explanation = PASSES_IN_PUBLIC
        else:
            result.explanation = explain(key, tried.outcomes, verdict, lead=lead).text()
        if key.judge and verdict.credit != result.credit:
            earned = as_percent(result.credit)
            result.explanation += f"\nOn the cases of grading it earned {earned} of the points."
        result.is_complete = key.has_code  # such an exercise gets no lead
        if task.explains and verdict.credit < 1:
            result.suspects = list(lead.lines)
            result.picture = b64encode(picture_of(key, tried.outcomes, verdict, lead)).decode()


def _fails_a_probe(task: Task, name: str, tried: ExerciseRun) -> bool:
    pairs = zip(task.probes[name], tried.probed, strict=False)
    return any(stage_of(task.public[name], *pair) != "passed" for pair in pairs)
