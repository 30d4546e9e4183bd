"""Making an exercise's key from a seed."""

import hashlib
import inspect
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from types import FrameType
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator

from marginlab.checking.calls import call, driven
from marginlab.checking.judge import Verdict, judge, result_of, stage_of
from marginlab.checking.key import Key, KeyCase, KeyMistake, LessonKey, Rung
from marginlab.checking.outcome import Outcome
from marginlab.checking.plain import (
    MOST_IN_A_CASE,
    Malformed,
    NotPlain,
    a_kind_of,
    as_plain,
)
from marginlab.checking.time_limit import OutOfTime
from marginlab.checking.trial import outcomes_of
from marginlab_grader.authoring import Case, Exercise, Redraw
from marginlab_grader.authoring.declare import Mistake
from marginlab_grader.authoring.extracts import shipped
from marginlab_grader.authoring.programs import with_programs
from marginlab_grader.authoring.relatives import relatives

PUBLIC_SEED = "public"
MOST_DRAWS = 300
DRAWING_SECONDS = 60  # of processor time, after which no more draws are tried
REPEATS = 2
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
    draws, end = 0, time.process_time() + DRAWING_SECONDS
    while draws < MOST_DRAWS and time.process_time() < end:
        draws += 1
        try:
            return draw(exercise, rng)
        except Redraw as refusal:
            reason = refusal
    raise ValueError(f"{exercise.name}: {reason} (in each of {draws} draws of its cases)")


def draw_key(exercise: Exercise, rng: Generator) -> Key:
    """One draw, or Redraw with the reason why it will not do."""
    cases = _drawn(exercise, rng)
    key = Key(
        exercise.name,
        exercise.points,
        exercise.returns,
        exercise.rule,
        exercise.tolerance,
        cases=(),
        mistakes=(),
        allow_mutation=exercise.allow_mutation,
        absolute=exercise.absolute,
        driver=shipped(exercise, exercise.own_driver, "driver"),
        judge=shipped(exercise, exercise.own_judge, "judge"),
        allow=tuple(exercise.allow),
        seconds=exercise.seconds or 0,
    )
    key = replace(key, cases=tuple(_solved(exercise, key, case) for case in cases))
    if all(case.expected.data and case.expected.data[0] is None for case in key.cases):
        who = f"{key.name}: its driver" if key.driver else key.name
        raise ValueError(f"{who} returns nothing, so an empty answer would pass. Return a result")
    for case, solved in zip(cases, key.cases, strict=True):
        _refuse_if_failing(key, solved)
        if key.judge:  # it decides what a tie or a random start may change
            continue
        if key.rule == "data":
            _refuse_if_random(exercise, key, solved)
        if not case.exact and not (key.rule == "data" and _never_varies(exercise, case)):
            _refuse_if_unsteady(exercise, key, solved, rng)
    key = replace(key, mistakes=tuple(_tried(exercise, key, known) for known in exercise.mistakes))
    for mistake in key.mistakes:
        if judge(key, mistake.outcomes).mistake is not mistake:
            raise Redraw(f"{mistake.name} looks like another mistake")
    return key


def _ladder(exercise: Exercise, rng: Generator, key: Key) -> tuple[Rung, ...]:
    drawn = exercise.ladder(rng) if exercise.ladder else ()
    rungs = tuple(Rung(_solved(exercise, key, case), question) for case, question in drawn)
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


def _refuse_if_failing(key: Key, case: KeyCase) -> None:
    result, expected = result_of(key, case, case.expected), case.expected
    where = f"on '{case.kind}' the {'reference, with its driver,' if key.driver else 'reference'}"
    if result.stage == "passed":
        return
    if result.stage == "not judged":
        raise ValueError(f"{key.name}: on the reference's result for '{case.kind}', {result.said}")
    if key.judge and result.stage == "wrong value":  # other numbers may be kinder
        raise Redraw(f"{where} gets {result.share:g} from its own judge. {result.said}".strip())
    if expected.changed:
        fault = f"changes {expected.changed[0]}; if answers may, give allow_mutation=True"
    elif expected.status == "malformed" and key.rule == "data":
        fault = f"fails: {expected.message} Let a driver return numbers, lists, dicts or arrays"
    else:
        fault = f"fails: {expected.message or 'its result is not finite'}"
    raise ValueError(f"{key.name}: {where} {fault}")


def _reference_on(exercise: Exercise, key: Key, arguments: dict[str, Any]) -> Outcome:
    reference = driven(exercise.reference, key.driver)
    return call(reference, arguments, key.returns, most_parts=MOST_IN_A_CASE)


def _solved(exercise: Exercise, key: Key, case: Case) -> KeyCase:
    if inspect.isclass(exercise.reference) and not key.driver:
        raise ValueError(f"{key.name} is a class, so it needs a driver that makes and uses one")
    if case.secret is not None and not key.judge:
        raise ValueError(f"{key.name}: '{case.kind}' has a secret, but no judge to read it")
    parameters = list(inspect.signature(exercise.own_driver or exercise.reference).parameters)
    parameters = parameters[1:] if key.driver else parameters
    names = parameters[: len(case.arguments)]
    if set(case.arguments) != set(names):
        whose = ", which its driver takes after the answer" if key.driver else ""
        raise ValueError(f"{key.name}: the arguments of '{case.kind}' are not {parameters}{whose}")
    arguments = {
        name: _plain(case.arguments[name], f"{key.name}: the argument `{name}` of '{case.kind}'")
        for name in names
    }
    secret = _plain(case.secret, f"{key.name}: the secret of '{case.kind}'")
    expected = _reference_on(exercise, key, arguments)
    if expected.error != (case.raises.__name__ if case.raises else ""):
        error = expected.error and f"{expected.error}: {expected.message}"
        place = f", at {expected.line}" if expected.line else ""
        who = "the driver" if key.driver and error and not place else "the reference"
        raise Redraw(f"on '{case.kind}' {who} gave {error or 'no error'}{place}")
    expected = replace(expected, line="")
    return KeyCase(case.kind, case.edge, arguments, expected, case.leeway, secret=secret)


def _plain(value: object, what: str) -> Any:
    try:
        return as_plain(value, MOST_IN_A_CASE)
    except NotPlain as problem:
        part = problem.part
        given = "the numbers that define it" if callable(part) else "its numbers or text"
        given = "its columns, as a dict of lists," if hasattr(part, "columns") else f"{given},"
        raise ValueError(
            f"{what} {'is' if part is value else 'holds'} {a_kind_of(part)}, which is not plain "
            f"data. Give {given} and build it in a driver or a judge"
        ) from None
    except Malformed:
        raise ValueError(
            f"{what} is {a_kind_of(value)} with more than {MOST_IN_A_CASE:,} parts. Make it "
            "smaller, or give a seed and build it in a driver"
        ) from None


def _refuse_if_random(exercise: Exercise, key: Key, case: KeyCase) -> None:
    for _ in range(REPEATS):
        if stage_of(key, case, _reference_on(exercise, key, case.arguments)) != "passed":
            raise ValueError(
                f"{key.name}: on '{case.kind}' the reference gives another result each time, as "
                "with an unseeded random start. Add a judge that accepts every right result, or "
                "make the start an argument"
            )


def _refuse_if_unsteady(exercise: Exercise, key: Key, case: KeyCase, rng: Generator) -> None:
    """Right answers round differently, so a tiny change of input must change little."""
    nudges = {
        name: value * rng.uniform(-1, 1, np.shape(value)) * NUDGE * key.tolerance
        for name, value in case.arguments.items()
        if _is_floats(value, key) and not name.startswith("y")
    }
    for sign in (1, -1):  # both ways, so that one of them crosses any tie
        moved = {name: case.arguments[name] + sign * nudge for name, nudge in nudges.items()}
        outcome = _reference_on(exercise, key, case.arguments | moved)
        if stage_of(key, case, outcome) != "passed":
            raise Redraw(
                f"'{case.kind}' is too near a tie. If that is meant, give exact=True. If several "
                "answers are right there, add a judge"
            )


def misjudged(key: Key, mistake: Mistake, verdict: Verdict) -> str:
    """What is wrong with this verdict on a known mistake, or "" if nothing is."""
    if verdict.stage == "not judged":
        return f"on the known mistake {mistake.name}, {verdict.said}"
    results = zip(key.cases, verdict.passes, strict=True)
    passes_ordinary = all(passed or case.edge for case, passed in results)
    if verdict.credit < 1 and passes_ordinary == mistake.edge:
        return ""
    advice = "no case catches it" if verdict.credit == 1 else f"it needs edge={not mistake.edge}"
    return f"the known mistake {mistake.name} earns {verdict.credit:g} of the points: {advice}"


def _tried(exercise: Exercise, key: Key, mistake: Mistake) -> KeyMistake:
    limit = _line_limit(exercise.filename_of(mistake.source)) if mistake.endless else nullcontext()
    outcomes = outcomes_of(key, exercise.compile(mistake.source), limit)
    if fault := misjudged(key, mistake, judge(key, outcomes)):
        raise Redraw(fault)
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
