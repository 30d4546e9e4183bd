"""Whether a key passes an exercise's right answers and names its known mistakes."""

import time
from collections.abc import Iterator

from marginlab.checking.judge import judge
from marginlab.checking.key import Key
from marginlab.checking.plain import encode, parts_in
from marginlab.checking.time_limit import time_limit
from marginlab.checking.trial import outcomes_of, try_answer
from marginlab.measure import timed
from marginlab_grader.authoring import Exercise
from marginlab_grader.authoring.extracts import helpers_given_away
from marginlab_grader.authoring.fixed_values import fixed_value_warnings
from marginlab_grader.authoring.keys import misjudged
from marginlab_grader.authoring.mutants import Mutant, mutants

ENDLESS_SECONDS = 0.5
MUTANT_SECONDS = 0.2
ADD_A_CASE = "Add a case that shows the change, or use `equivalent` if it is right too"
ALL_MUTANTS_SECONDS = 15.0  # of processor time, for one exercise at a release
SMALLEST_SECRET = 10  # parts. Two smaller secrets may be equal by chance, or be a setting


def faults(exercise: Exercise, key: Key) -> Iterator[str]:
    """Each way in which `key` misjudges an answer that the exercise declares."""
    for name, source in ({"the reference": exercise.source} | exercise.right_answers).items():
        outcomes, verdict = try_answer(key, exercise.compile(source))
        if verdict.shown is not None:
            why = verdict.said or outcomes[verdict.shown].message
            if verdict.stage == "stopped":
                why = "If it needs more time, give the Exercise seconds="
            elif verdict.stage == "wrong value" and not key.judge:
                why = "If its result is right too, the exercise needs a judge"
            kind = key.cases[verdict.shown].kind
            yield f"{key.name}: {name} fails '{kind}' ({verdict.stage}). {why}".strip()
    for mistake in exercise.mistakes:
        limit = time_limit(ENDLESS_SECONDS if mistake.endless else max(60, key.seconds))
        verdict = judge(key, outcomes_of(key, exercise.compile(mistake.source), limit))
        if fault := misjudged(key, mistake, verdict):
            yield f"{key.name}: {fault}"
        # With a judge, an answer may be random, and so may not repeat its outcomes in the key.
        if not key.judge and (verdict.mistake is None or verdict.mistake.name != mistake.name):
            yield f"{key.name}: {mistake.name} does not get its own diagnosis"


def survives(exercise: Exercise, key: Key, mutant: Mutant, seconds: float) -> bool:
    outcomes = outcomes_of(key, exercise.compile(mutant.source), time_limit(seconds))
    return judge(key, outcomes).credit == 1


def weaknesses(exercise: Exercise, public: Key, hidden: Key) -> Iterator[str]:
    """What an author may want to put right, though the exercise can be graded as it is."""
    yield from _surviving_mutants(exercise, hidden)
    yield from fixed_value_warnings(public, hidden)
    visible = [repr(encode(case.arguments)) for case in public.cases]
    if all(repr(encode(case.arguments)) in visible for case in hidden.cases if not case.edge):
        yield (
            "the hidden cases equal the visible ones, so a table of their answers would pass. "
            "Draw some with `rng`"
        )
    secrets = [encode(case.secret) for case in public.cases]
    for case in hidden.cases:
        if parts_in(case.secret) > SMALLEST_SECRET and encode(case.secret) in secrets:
            yield f"students can read the secret of '{case.kind}'. Draw it with `rng`"
    for helper, role in helpers_given_away(exercise):
        yield f"students can read `{helper}`, which both the reference and the {role} use"


def _surviving_mutants(exercise: Exercise, key: Key) -> Iterator[str]:
    seconds = MUTANT_SECONDS + 10 * timed(lambda: try_answer(key, exercise.reference))[1]
    left = list(mutants(exercise.source))
    told, end = set[str](), time.process_time() + ALL_MUTANTS_SECONDS
    for tried, mutant in enumerate(left):
        if time.process_time() > end:
            yield f"it is slow, so only {tried} of its {len(left)} mechanical changes were tried"
            return
        is_new = mutant.said not in told and mutant.lines not in exercise.equivalent_mutants
        if is_new and survives(exercise, key, mutant, min(seconds, ALL_MUTANTS_SECONDS)):
            told.add(mutant.said)
            yield f"{mutant.said} passes every case ({mutant.lines}). {ADD_A_CASE}"
