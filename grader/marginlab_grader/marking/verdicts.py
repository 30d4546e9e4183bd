"""Reaching each exercise's verdict: the hidden cases, follow-through, and words for the student."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from marginlab.checking.judge import Verdict, judge
from marginlab.checking.report import explain
from marginlab_grader.course.result import ExerciseResult
from marginlab_grader.marking.rebuild import RebuiltCell
from marginlab_grader.marking.run import CellRun, Run, Runner
from marginlab_grader.marking.task import Task
from marginlab_grader.notebook.cells import words
from marginlab_grader.notebook.definitions import names_defined
from marginlab_grader.sandbox.watch import ENDED, STOPS, Stopped

MISSING_NAME = re.compile(r"name '(\w+)' is not defined")


@dataclass
class Verdicts:
    run: Run
    results: dict[str, ExerciseResult] = field(default_factory=dict)
    reports: dict[str, str] = field(default_factory=dict)  # on the hidden cases; for markers
    pass_in_public: list[str] = field(default_factory=list)  # though they fail in hidden


def reach_verdicts(task: Task, runner: Runner, cells: list[RebuiltCell]) -> Verdicts:
    tests = [
        cell
        for cell in cells
        if cell.original and cell.role in ("test", "plain test") and cell.original.instructors_code
    ]
    run = runner.run(task.hidden, tests)
    first = _judge_all(task, run)
    failing = {name: task.hidden[name] for name in first if first[name].credit < 1}
    if _needs_demonstrations(run, list(failing), tests, cells):
        runner.with_demos = True
        again = runner.run(failing, tests)
        run = Run(run.cells | again.cells, run.exercises | again.exercises)
        first = _judge_all(task, run)

    verdicts = Verdicts(run)
    blocked = {name: _failing_prerequisites(task, run, first, name) for name in first}
    for name, key in task.hidden.items():
        verdict, replaced = first[name], blocked[name]
        report = explain(key, run.exercises[name].outcomes, verdict)
        if replaced:
            verdict, replaced = _follow_through(task, runner, name, verdict, replaced)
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
        if verdict.mistake and replaced == blocked[name]:
            result.mistake, result.question = verdict.mistake.name, verdict.mistake.question
    _explain_on_public_cases(task, runner, verdicts, blocked)
    return verdicts


def _judge_all(task: Task, run: Run) -> dict[str, Verdict]:
    return {name: judge(key, run.exercises[name].outcomes) for name, key in task.hidden.items()}


def missing_names(run: Run, exercise: str) -> set[str]:
    errors = [each for each in run.exercises[exercise].outcomes if each.error == "NameError"]
    return {name for each in errors for name in MISSING_NAME.findall(each.message)}


def _needs_demonstrations(
    run: Run, failing: list[str], tests: list[RebuiltCell], cells: list[RebuiltCell]
) -> bool:
    """Whether something failed that a name from a skipped demonstration could put right."""
    demos = "\n".join(cell.text for cell in cells if cell.role == "demo")
    lacking = set()
    for name in failing:
        lacking |= missing_names(run, name)
        lacking |= {name} if run.exercises[name].outcomes[0].status == "unanswered" else set()
    for test in tests:
        tried = run.cells.get(test, CellRun())
        if tried.error == "NameError":
            lacking |= set(MISSING_NAME.findall(tried.message))
        elif tried.error and words(test.text) & names_defined(demos) - names_defined(test.text):
            return True
    if lacking - set(run.exercises) & words(demos):
        return True
    # The name may be one that a student's cell would have set, had it not needed a demonstration.
    return any(
        lacking & names_defined(cell.text) and words(demos) & set(MISSING_NAME.findall(ran.message))
        for cell, ran in run.cells.items()
        if ran.error == "NameError" and not ran.went_on
    )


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
    task: Task, runner: Runner, name: str, first: Verdict, failing: list[str]
) -> tuple[Verdict, list[str]]:
    """The better verdict, and the answers replaced for it. The rest of this run is dropped."""
    key = task.hidden[name]
    with suppress(Stopped):
        run = runner.run({name: key}, stand_ins={each: task.reference[each] for each in failing})
        second = judge(key, run.exercises[name].outcomes)
        if second.credit >= first.credit:
            return second, failing
    return first, []


def _explain_on_public_cases(
    task: Task, runner: Runner, verdicts: Verdicts, blocked: dict[str, list[str]]
) -> None:
    """Feedback quotes a process that never saw a hidden input, and so cannot leak one."""
    to_run = {}
    for name, result in verdicts.results.items():
        last = verdicts.run.exercises[name].outcomes[-1]
        if result.stage == "unanswered":
            result.explanation = "Not answered."
        elif result.stage == "stopped":
            result.explanation = f"It {last.message if last.message in STOPS else ENDED}."
        elif result.credit < 1 and blocked[name]:
            result.explanation = (
                f"It calls {', '.join(blocked[name])}, which fails; with that put right, "
                "it still has a fault of its own."
            )
        elif result.credit < 1:
            to_run[name] = task.public[name]
    for name, tried in runner.run(to_run).exercises.items():
        verdict = judge(to_run[name], tried.outcomes)
        explanation = explain(to_run[name], tried.outcomes, verdict).text()
        if verdict.credit == 1:
            verdicts.pass_in_public.append(name)
            explanation = "It passes the visible cases, but not the same kinds with other numbers."
        verdicts.results[name].explanation = explanation
