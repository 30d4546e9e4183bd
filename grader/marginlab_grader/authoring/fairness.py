"""Whether a key passes an exercise's right answers and names its known mistakes."""

from collections.abc import Iterator

from marginlab.checking.calls import call_each
from marginlab.checking.judge import judge
from marginlab.checking.key import Key
from marginlab.checking.time_limit import time_limit
from marginlab.checking.trial import try_answer
from marginlab_grader.authoring import Exercise

ENDLESS_SECONDS = 0.5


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
