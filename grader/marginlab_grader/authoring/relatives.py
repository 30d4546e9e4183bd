"""Relatives of the known mistakes: two at once, and one inherited from an earlier exercise.

They are in the public key alone, each as one number, and only choose a question to ask.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from marginlab.checking.calls import Answer, call_each
from marginlab.checking.key import Key, Relative
from marginlab.checking.leads.behaviour import SAME, signature
from marginlab.checking.reach import names_reached
from marginlab.checking.time_limit import time_limit
from marginlab_grader.authoring.declare import Exercise

ENDLESS_SECONDS = 5
ROUNDING = 1e-12  # above what two processors differ by
TWO_AT_ONCE = "This looks like two slips at once. Of the first, taken alone: {}"
INHERITED = "This looks like a slip that is known from `{}`. There: {}"


def relatives(exercise: Exercise, key: Key, lesson: dict[str, Exercise]) -> tuple[Relative, ...]:
    if key.rule == "program" or key.has_code or _only_chooses(key):
        return ()
    ordinary = replace(key, cases=tuple(case for case in key.cases if not case.edge))
    inputs = [case.arguments for case in ordinary.cases]
    explained = [signature(key, [case.expected for case in key.cases])]
    explained += [signature(key, mistake.outcomes) for mistake in key.mistakes]
    found: dict[float, list[str]] = {}
    for questions, answer in [*_inherited(exercise, lesson), *_pairs(exercise)]:
        outcomes = call_each(answer, inputs, key.returns, time_limit(ENDLESS_SECONDS))
        number = signature(ordinary, outcomes)
        given = {each for outcome in outcomes for value in outcome.values for each in value.flat}
        # Any number of faults return nothing but zeros.
        if number is None or _is_among(number, explained) or len(given) == 1:
            continue
        if _hangs_on_rounding(answer, ordinary, number):
            continue
        number = next((each for each in found if _is_among(number, [each])), number)
        # Where several behave alike, only what they have in common is known.
        found[number] = [each for each in found.get(number, questions) if each in questions]
    by_question = defaultdict(list)
    for number, questions in found.items():
        if questions:
            by_question[questions[0]].append(round(number, 7))
    return tuple(Relative(question, tuple(each)) for question, each in by_question.items())


def _is_among(number: float, others: list[float | None]) -> bool:
    return any(each is not None and abs(number - each) < 2 * SAME for each in others)


def _hangs_on_rounding(answer: Answer, key: Key, number: float) -> bool:
    """Then a student's machine could give it another number."""
    for size in (ROUNDING, -ROUNDING):  # both ways, so that one of them crosses any tie
        inputs = [
            {name: _nudged(value, size) for name, value in case.arguments.items()}
            for case in key.cases
        ]
        outcomes = call_each(answer, inputs, key.returns, time_limit(ENDLESS_SECONDS))
        if not _is_among(number, [signature(key, outcomes)]):
            return True
    return False


def _nudged(value: Any, size: float) -> Any:
    """Halves and quarters stay: they add up exactly, and a tie among them is meant."""
    if not (isinstance(value, np.ndarray) and value.dtype.kind == "f") or not np.any(value % 2**-6):
        return value
    return value * (1 + size * np.cos(1000 * value))  # equal numbers stay equal


def _only_chooses(key: Key) -> bool:
    """An answer that picks one item of a list says too little to tell so many mistakes apart."""
    return all(
        any(
            isinstance(given, list) and case.expected.values[0].tolist() in given
            for given in case.arguments.values()
        )
        for case in key.cases
        if case.expected.values
    ) and bool(key.returns)


def _pairs(exercise: Exercise) -> Iterator[tuple[list[str], Answer]]:
    head, body = exercise.parts()
    slips = [each for each in exercise.mistakes if each.edits and not (each.edge or each.endless)]
    for pair in combinations(slips, 2):
        for first, second in (pair, pair[::-1]):
            edited = first.source.removeprefix(head)
            if all(edited.count(old) == body.count(old) for old in second.edits):
                for old, new in second.edits.items():
                    edited = edited.replace(old, new)
                questions = [TWO_AT_ONCE.format(each.question) for each in pair]
                with suppress(SyntaxError):  # the two do not fit together
                    yield questions, exercise.compile(head + edited)
                break


def _inherited(
    exercise: Exercise, lesson: dict[str, Exercise]
) -> Iterator[tuple[list[str], Answer]]:
    """The reference, on a known mistake in an exercise that it calls, directly or not."""
    reached = names_reached(exercise.reference, exercise.namespace)
    called = [lesson[name] for name in lesson if name in reached and name != exercise.name]
    for earlier in called:
        for mistake in earlier.mistakes:
            if not mistake.endless:
                sources = [mistake.source if each is earlier else each.source for each in called]
                answer = exercise.compile("\n".join([*sources, exercise.source]))
                yield [INHERITED.format(earlier.name, mistake.question)], answer
