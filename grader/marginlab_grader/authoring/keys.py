"""Making an exercise's key from a seed."""

import hashlib
import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from types import FrameType
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator

from marginlab.checking.calls import call, call_each
from marginlab.checking.judge import EDGE_CREDIT, judge, stage_of
from marginlab.checking.key import Key, KeyCase, KeyMistake, LessonKey, Rung
from marginlab.checking.outcome import Outcome
from marginlab.checking.plain import Malformed, as_plain, encode
from marginlab.checking.time_limit import OutOfTime
from marginlab_grader.authoring import Case, Exercise, Redraw
from marginlab_grader.authoring.declare import Mistake
from marginlab_grader.authoring.programs import with_programs
from marginlab_grader.authoring.relatives import relatives

PUBLIC_SEED = "public"
MOST_DRAWS = 300
ENDLESS_LINES = 10_000
NUDGE = 1e-3  # of the tolerance; far above rounding error

T = TypeVar("T")


def lesson_key(lesson: str, exercises: dict[str, Exercise], seed: str) -> LessonKey:
    """With what explains a failure, which a hidden key does without."""
    keys = {}
    for name, exercise in exercises.items():
        key = exercise_key(exercise, seed)
        ladder = _first_sound_draw(exercise, f"{seed} ladder", partial(_ladder, key=key))
        key = replace(key, ladder=ladder, relatives=relatives(exercise, key, exercises))
        keys[name] = with_programs(exercise, key)
    contract = [
        [exercises[name].parts()[0], key.rule, key.tolerance, [case.kind for case in key.cases]]
        for name, key in keys.items()
    ]
    return LessonKey(lesson, hashlib.sha256(json.dumps(contract).encode()).hexdigest()[:8], keys)


def exercise_key(exercise: Exercise, seed: str) -> Key:
    """The first draw that has no accidental tie and tells every known mistake apart."""
    return _first_sound_draw(exercise, seed, draw_key)


def _first_sound_draw(exercise: Exercise, seed: str, draw: Callable[[Exercise, Generator], T]) -> T:
    digest = hashlib.sha256(f"{seed} {exercise.name}".encode()).digest()
    rng = np.random.default_rng(int.from_bytes(digest))
    for _ in range(MOST_DRAWS):
        try:
            return draw(exercise, rng)
        except Redraw as refusal:
            reason = refusal
    raise ValueError(f"{exercise.name}: {reason} (in each of {MOST_DRAWS} draws of its cases)")


def draw_key(exercise: Exercise, rng: Generator) -> Key:
    """One draw, or Redraw with the reason why it will not do."""
    cases = _drawn(exercise, rng)
    key = Key(
        exercise.name,
        exercise.points,
        exercise.returns,
        exercise.rule,
        exercise.tolerance,
        tuple(_solved(exercise, case) for case in cases),
        (),
        exercise.allow_mutation,
    )
    if all(encode(case.expected.data) == encode((None,)) for case in key.cases):
        raise ValueError(
            f"{key.name} returns nothing, so an empty answer would pass. Return a result"
        )
    for case, solved in zip(cases, key.cases, strict=True):
        if stage_of(key, solved, solved.expected) != "passed":
            raise ValueError(
                f"{key.name}: on '{case.kind}' the reference {_fault(solved.expected)}"
            )
        if not case.exact and not (key.rule == "data" and _never_varies(exercise, case)):
            _refuse_if_unsteady(exercise, key, solved, rng)
    key = replace(key, mistakes=tuple(_tried(exercise, key, known) for known in exercise.mistakes))
    for mistake in key.mistakes:
        if judge(key, mistake.outcomes).mistake is not mistake:
            raise Redraw(f"{mistake.name} looks like another mistake")
    return key


def _ladder(exercise: Exercise, rng: Generator, key: Key) -> tuple[Rung, ...]:
    drawn = exercise.ladder(rng) if exercise.ladder else ()
    rungs = tuple(Rung(_solved(exercise, case), question) for case, question in drawn)
    for rung in rungs:
        _refuse_if_unsteady(exercise, key, rung.case, rng)
    return rungs


def _drawn(exercise: Exercise, rng: Generator) -> list[Case]:
    if exercise.draw_cases is None:
        raise ValueError(f"{exercise.name} has no cases: decorate a function with its `cases`")
    cases = list(exercise.draw_cases(rng) or ())
    if not all(isinstance(case, Case) and isinstance(case.arguments, dict) for case in cases):
        raise ValueError(f'{exercise.name}: yield each case as Case("its kind", {{"name": value}})')
    if all(case.edge for case in cases):
        raise ValueError(f"{exercise.name} needs at least one case that is no edge case")
    return sorted(cases, key=lambda case: case.edge)


def _never_varies(exercise: Exercise, case: Case) -> bool:
    """Then a tie in it is its author's choice, and drawing again would not help."""
    with suppress(Redraw):
        return repr(case) in map(repr, _drawn(exercise, np.random.default_rng(0)))
    return False


def _is_floats(value: object, key: Key) -> bool:
    if key.rule == "data" and not isinstance(value, float | np.ndarray):
        return False
    return np.asarray(value).dtype.kind == "f"


def _fault(expected: Outcome) -> str:
    if expected.changed:
        return f"changes {expected.changed[0]}; if answers may, give allow_mutation=True"
    return f"fails: {expected.message or 'its result is not finite'}"


def _solved(exercise: Exercise, case: Case) -> KeyCase:
    parameters = list(inspect.signature(exercise.reference).parameters)
    if set(case.arguments) != set(parameters[: len(case.arguments)]):
        raise ValueError(f"{exercise.name}: the arguments of '{case.kind}' are not {parameters}")
    try:
        arguments = {
            name: as_plain(case.arguments[name]) for name in parameters[: len(case.arguments)]
        }
    except Malformed:
        raise ValueError(
            f"{exercise.name}: an argument of '{case.kind}' is not plain data"
        ) from None
    expected = call(exercise.reference, arguments, exercise.returns)
    if expected.error != (case.raises.__name__ if case.raises else ""):
        error = expected.error and f"{expected.error}: {expected.message}, at {expected.line}"
        raise Redraw(f"on '{case.kind}' the reference gave {error or 'no error'}")
    return KeyCase(case.kind, case.edge, arguments, replace(expected, line=""), case.leeway)


def _refuse_if_unsteady(exercise: Exercise, key: Key, case: KeyCase, rng: Generator) -> None:
    """Right answers round differently, so a tiny change of input must change little."""
    nudges = {
        name: value * rng.uniform(-1, 1, np.shape(value)) * NUDGE * key.tolerance
        for name, value in case.arguments.items()
        if _is_floats(value, key) and not name.startswith("y")
    }
    for sign in (1, -1):  # both ways, so that one of them crosses any tie
        moved = {name: case.arguments[name] + sign * nudge for name, nudge in nudges.items()}
        outcome = call(exercise.reference, case.arguments | moved, key.returns)
        if stage_of(key, case, outcome) != "passed":
            raise Redraw(f"'{case.kind}' is too near a tie; if that is meant, give exact=True")


def _tried(exercise: Exercise, key: Key, mistake: Mistake) -> KeyMistake:
    answer = exercise.compile(mistake.source)
    limit = _line_limit(answer.__code__.co_filename) if mistake.endless else nullcontext()
    outcomes: list[Outcome] = call_each(
        answer, [case.arguments for case in key.cases], key.returns, limit
    )
    credit = judge(key, outcomes).credit
    if credit != (EDGE_CREDIT if mistake.edge else 0):
        advice = "no case catches it" if credit == 1 else f"it needs edge={not mistake.edge}"
        raise Redraw(f"the known mistake {mistake.name} earns {credit:g} of the points: {advice}")
    # A line of a known mistake is nearly a line of the reference, and the public key is public.
    return KeyMistake(mistake.name, mistake.question, tuple(replace(o, line="") for o in outcomes))


@contextmanager
def _line_limit(filename: str) -> Iterator[None]:
    """Stop a loop by counting lines, not seconds, so that a key never depends on the machine."""
    remaining = ENDLESS_LINES

    def count(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal remaining
        if frame.f_code.co_filename != filename:
            return None
        remaining -= 1
        if remaining < 0:
            raise OutOfTime
        return count

    previous = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(previous)
