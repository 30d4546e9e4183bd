"""Whatever an answer returns or raises, its check gives one report."""

import re
import warnings

import numpy as np
import pytest

import marginlab
from marginlab.live import calls, display
from tests.support.catalogue import each_exercise


class Hostile(Exception):
    def __str__(self):
        raise ValueError

    __array__ = toarray = __str__


def spoilings(value):
    """What a wrong answer might give in place of one right value."""
    value = np.asarray(value, dtype=float)
    yield from (value * scale for scale in (1e-320, 1e150, 1e308, np.nan, np.inf, 0))
    yield from (np.full(value.shape, each) for each in (True, 2**63 - 1, 10**400, 1j, "a", None))
    yield from (value.ravel()[:0], np.zeros((0, *value.shape[1:])), value[None], value.sum())
    yield from (value.T, [value, [1]], Hostile())


@pytest.mark.slow
@each_exercise
def test_a_check_never_raises_or_writes_to_stderr(lesson, exercise, capfd, monkeypatch):
    monkeypatch.setattr(display, "current_shell", lambda: None)
    several = len(exercise.returns) > 1

    def spoilt(place, number):
        def answer(*arguments):
            values = exercise.reference(*arguments)
            values = list(values) if several else [values]
            values[place] = list(spoilings(values[place]))[number]
            return values if several else values[0]

        return answer

    def raising(error):
        def answer(*arguments):
            raise error

        return answer

    places, numbers = range(len(exercise.returns)), range(len(list(spoilings(1))))
    answers = [spoilt(place, number) for place in places for number in numbers]
    answers += map(raising, [Hostile(), GeneratorExit(), ValueError("\ud83d")])
    # One exercise draws them all; the others would only draw the same.
    if exercise.name != "perceptron_update":
        monkeypatch.setattr(calls, "picture_of", lambda *_: b"")
    with warnings.catch_warnings(action="error"):
        points = [marginlab.check(exercise.name, answer) for answer in answers]
    shown = capfd.readouterr()
    assert (shown.err, min(points)) == ("", 0)
    assert len(re.findall(f"(?m)^. {exercise.name}: ", shown.out)) == len(answers)
