"""Whether a key passes an exercise's right answers and names its known mistakes."""

from collections.abc import Iterator

from marginlab.checking.calls import call_each
from marginlab.checking.judge import judge
from marginlab.checking.key import Key
from marginlab.checking.plain import encode
from marginlab.checking.time_limit import time_limit
from marginlab.checking.trial import try_answer
from marginlab.measure import timed
from marginlab_grader.authoring import Exercise
from marginlab_grader.authoring.mutants import Mutant, mutants

ENDLESS_SECONDS = 0.5
MUTANT_SECONDS = 0.2


def faults(exercise: Exercise, key: Key) -> Iterator[str]:
    """Each way in which `key` misjudges an answer that the exercise declares."""
    for name, source in ({"the reference": exercise.source} | exercise.right_answers).items():
        verdict = try_answer(key, exercise.compile(source))[1]
        if verdict.shown is not None:
            yield f"{key.name}: {name} fails '{key.cases[verdict.shown].kind}' ({verdict.stage})"
    inputs = [case.arguments for case in key.cases]
    for mistake in exercise.mistakes:
        limit = time_limit(ENDLESS_SECONDS if mistake.endless else 60)
        verdict = judge(
            key, call_each(exercise.compile(mistake.source), inputs, key.returns, limit)
        )
        if verdict.credit == 1 or bool(verdict.credit) != mistake.edge:
            yield f"{key.name}: {mistake.name} earns {verdict.credit:g} of the points"
        if verdict.mistake is None or verdict.mistake.name != mistake.name:
            yield f"{key.name}: {mistake.name} does not get its own diagnosis"


def surviving_mutants(exercise: Exercise, key: Key, seconds: float) -> Iterator[Mutant]:
    inputs = [case.arguments for case in key.cases]
    for mutant in mutants(exercise.source):
        outcomes = call_each(
            exercise.compile(mutant.source), inputs, key.returns, time_limit(seconds)
        )
        if judge(key, outcomes).credit == 1:
            yield mutant


def weaknesses(exercise: Exercise, public: Key, hidden: Key) -> Iterator[str]:
    """What an author may want to put right, though the exercise can be graded as it is."""
    seconds = timed(lambda: try_answer(hidden, exercise.reference))[1]
    for mutant in surviving_mutants(exercise, hidden, MUTANT_SECONDS + 10 * seconds):
        if mutant.lines not in exercise.equivalent_mutants:
            yield f"{exercise.name}: {mutant.said} passes every case"
    visible = [repr(encode(case.arguments)) for case in public.cases]
    if all(repr(encode(case.arguments)) in visible for case in hidden.cases if not case.edge):
        yield (
            f"{exercise.name}: the hidden cases equal the visible ones, so a table of their "
            "answers would pass. Draw some with `rng`"
        )
