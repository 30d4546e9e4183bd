"""Declaring an exercise."""

import pytest

from marginlab_grader.authoring import Exercise


def twice_over(a, b):
    """Both, doubled."""
    return 2 * a + 2 * b


def test_a_slip_replaces_several_matches_only_when_told_to():
    exercise = Exercise(twice_over, 1, ("total",), "Sums")
    with pytest.raises(ValueError, match=r"tripled: .*'2 \*' 2 times"):
        exercise.slip("tripled", {"2 *": "3 *"}, "How many times?")
    with pytest.raises(ValueError, match="does not contain"):
        exercise.slip("tripled", {"4 *": "3 *"}, "How many times?")
    exercise.slip("one_tripled", {"2 * a": "3 * a"}, "Is a special?")
    exercise.slip("tripled", {"2 *": "3 *"}, "How many times?", everywhere=True)
    assert [exercise.compile(each.source)(1, 1) for each in exercise.mistakes] == [5, 6]
