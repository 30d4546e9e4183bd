"""The one judge: it compares an answer's outcomes with a key, public or hidden."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from marginlab.checking.compare import all_close, same_values, shape_problem
from marginlab.checking.key import Key, KeyCase, KeyMistake
from marginlab.checking.outcome import Outcome
from marginlab.checking.plain import same_data
from marginlab.checking.rulings import ask_the_judge

# In the order in which a student should hear of them.
Stage = Literal[
    "unanswered",
    "raised",
    "stopped",
    "malformed",
    "wrong shape",
    "changed arguments",
    "not finite",
    "wrong value",
    "not judged",  # the exercise's own judge broke
    "passed",
]
STAGES = get_args(Stage)
EDGE_CREDIT = 0.5
LEAST_TELLING = 2


@dataclass(frozen=True)
class Verdict:
    stage: Stage
    credit: float  # the share of the points. Only an own judge gives other than 0, a half or 1
    passes: tuple[bool, ...]  # one for each case
    shown: int | None  # the case to show: the smallest that fails at this stage
    mistake: KeyMistake | None  # the one known mistake that has these outcomes
    is_convincing: bool = False  # whether there are enough of them to go by
    said: str = ""  # by the exercise's own judge, of the case to show or else of the first

    @property
    def diagnosis(self) -> KeyMistake | None:
        return self.mistake if self.is_convincing else None


class CaseResult(NamedTuple):
    stage: Stage
    share: float
    said: str = ""


@np.errstate(all="ignore")  # an answer's numbers may be of any size
def judge(key: Key, outcomes: Sequence[Outcome]) -> Verdict:
    """The worst case sets the credit, but an edge case can cost only half of the points.

    The stage is "not judged" only if the cases that broke the judge could raise the credit.
    """
    results = [result_of(key, *pair) for pair in zip(key.cases, outcomes, strict=True)]
    stages = [each.stage for each in results]
    passes = tuple(stage == "passed" for stage in stages)
    if all(passes):
        return Verdict("passed", 1.0, passes, None, None, said=results[0].said)
    failing = [index for index, passed in enumerate(passes) if not passed]
    ordinary = [index for index in failing if not key.cases[index].edge]
    caps = {index: _most_credit(key.cases[index], results[index].share) for index in failing}
    credit = min(caps.values())
    judged = [index for index in failing if stages[index] != "not judged"]
    if all(caps[index] > credit for index in judged):
        shown = min(failing, key=caps.__getitem__)
        return Verdict("not judged", credit, passes, shown, None, said=results[shown].said)
    # An edge case that raises must not hide that the ordinary ones are wrong.
    ranks = {index: _rank(stages[index]) for index in judged if caps[index] == credit}
    candidates = [index for index, rank in ranks.items() if rank == min(ranks.values())]
    # After the first case that was stopped, none was run.
    stopped = stages[candidates[0]] == "stopped"
    shown = candidates[0] if stopped else min(candidates, key=lambda i: size(key.cases[i]))
    mistake = _diagnose(key, outcomes, passes, bool(ordinary))
    # Many faults raise the same error, and many give the same value on one ordinary case.
    telling = sum(outcomes[index].status != "raised" for index in failing)
    is_convincing = telling >= min(LEAST_TELLING, len(failing))
    return Verdict(
        stages[shown], credit, passes, shown, mistake, is_convincing, results[shown].said
    )


def _most_credit(case: KeyCase, share: float) -> float:
    return EDGE_CREDIT + (1 - EDGE_CREDIT) * share if case.edge else share


def _rank(stage: Stage) -> int:
    """A small case with a wrong value teaches more than a large one that overflows."""
    return STAGES.index("wrong value" if stage == "not finite" else stage)


def size(case: KeyCase) -> int:
    return sum(map(_parts, case.arguments.values()))


def _parts(value: object) -> int:
    if isinstance(value, list | tuple | set | frozenset | dict):
        return sum(map(_parts, value))
    return len(value) if isinstance(value, str) else np.size(value)  # type: ignore[arg-type]


def stage_of(key: Key, case: KeyCase, outcome: Outcome) -> Stage:
    return result_of(key, case, outcome).stage if key.judge else _by_the_rule(key, case, outcome)


def result_of(key: Key, case: KeyCase, outcome: Outcome) -> CaseResult:
    """How one outcome does, by the exercise's own judge if it has one and there is a result."""
    if not (key.judge and outcome.status == "returned" and outcome.data and case.expected.data):
        stage = _by_the_rule(key, case, outcome)
        return CaseResult(stage, float(stage == "passed"))
    ruling = ask_the_judge(key, case, outcome.data[0])
    if ruling.share != 0 and outcome.changed and not key.allow_mutation:
        return CaseResult("changed arguments", 0.0)
    if ruling.share is None:
        return CaseResult("not judged", 0.0, ruling.said)
    return CaseResult("passed" if ruling.share == 1 else "wrong value", ruling.share, ruling.said)


def _by_the_rule(key: Key, case: KeyCase, outcome: Outcome) -> Stage:
    expected, changed = case.expected, outcome.changed and not key.allow_mutation
    if outcome.status == "raised" and outcome.error == expected.error != "":
        return "changed arguments" if changed else "passed"
    if outcome.status != "returned":
        return "wrong value" if expected.error and outcome.status == "malformed" else outcome.status
    if expected.error:
        return "wrong value"
    if key.rule == "data":
        if not _same_result(key, outcome, expected):
            return "wrong value"
        return "changed arguments" if changed else "passed"
    if shape_problem(key, outcome.values, expected.values):
        return "wrong shape"
    if changed:
        return "changed arguments"
    if not _finite(outcome):
        return "not finite"
    right = same_values(key, outcome.values, expected.values, case.leeway)
    return "passed" if right else "wrong value"


def _same_result(key: Key, ours: Outcome, theirs: Outcome) -> bool:
    return same_data(ours.data, theirs.data, key.tolerance, key.absolute)


def _finite(outcome: Outcome) -> bool:
    return all(value.dtype.kind != "f" or np.isfinite(value).all() for value in outcome.values)


def _diagnose(
    key: Key, outcomes: Sequence[Outcome], passes: Sequence[bool], fails_ordinary: bool
) -> KeyMistake | None:
    """The one known mistake that gives these outcomes. With none or several, no guess."""
    on_every_case, on_ordinary_cases = [], []
    for mistake in key.mistakes:
        for at, (case, theirs) in enumerate(zip(key.cases, mistake.outcomes, strict=True)):
            if key.judge and passes[at] and stage_of(key, case, theirs) == "passed":
                continue  # two right results need not be equal
            if not _same_outcome(key, case, outcomes[at], theirs):
                if case.edge and fails_ordinary:
                    on_ordinary_cases.append(mistake)
                break
        else:
            on_every_case.append(mistake)
    # The same mistake may come with another choice at a tie, so the ordinary cases can decide.
    matches = on_every_case or on_ordinary_cases
    return matches[0] if len(matches) == 1 else None


def _same_outcome(key: Key, case: KeyCase, ours: Outcome, theirs: Outcome) -> bool:
    if (ours.status, ours.error, ours.changed) != (theirs.status, theirs.error, theirs.changed):
        return False
    if ours.status != "returned":
        return ours.message == theirs.message
    if key.rule == "data":
        return _same_result(key, ours, theirs)
    if all_close(ours.values, theirs.values, key.tolerance, key.absolute):
        return True
    stages = {stage_of(key, case, outcome) for outcome in (ours, theirs)}
    if stages == {"wrong value"} and not case.expected.error:
        return same_values(key, ours.values, theirs.values)
    return stages == {"passed"}
