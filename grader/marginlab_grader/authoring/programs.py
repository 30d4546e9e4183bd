"""What a reference passes to `solve_qp`, as numbers, so that a check can compare an answer's."""

from dataclasses import replace
from typing import Any

from marginlab import Vector, solve_qp
from marginlab.checking.calls import call
from marginlab.checking.key import Key, KeyCase
from marginlab.qp.arguments import by_name
from marginlab_grader.authoring import Exercise

MOST_NUMBERS = 1000  # a larger program would only swell the key


def with_programs(exercise: Exercise, key: Key) -> Key:
    if "solve_qp" not in getattr(getattr(exercise.reference, "__code__", None), "co_names", ()):
        return key
    return replace(key, cases=tuple(_with_program(exercise, key, case) for case in key.cases))


def _with_program(exercise: Exercise, key: Key, case: KeyCase) -> KeyCase:
    posed = []

    def recording(*parts: Any, **named: Any) -> Vector:
        posed.append(by_name(*parts, **named))
        return solve_qp(*parts, **named)

    reference = exercise.compile(exercise.source)
    reference.__globals__["solve_qp"] = recording
    call(reference, case.arguments, key.returns)
    if len(posed) != 1 or sum(part.size for part in posed[0].values()) > MOST_NUMBERS:
        return case
    return replace(case, posed=posed[0])
