"""The manual's recipes pass right answers and fail wrong ones. SEEDS=50 tries more draws."""

import os

import pytest

from marginlab.checking.trial import try_answer
from marginlab_grader.authoring.fixed_values import refuse_a_fixed_value
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.authoring.own_file import read_exercises
from tests.support.own import COOKBOOK
from tests.support.recipes import RIGHT, WRONG

SEEDS = range(int(os.environ.get("SEEDS", 2)))


@pytest.fixture(scope="module")
def recipes(tmp_path_factory):
    path = tmp_path_factory.mktemp("cookbook") / "exercises.py"
    path.write_text(COOKBOOK)
    exercises = read_exercises(path)
    assert list(exercises) == list(RIGHT) == list(WRONG)
    return exercises


@pytest.mark.parametrize("name", RIGHT)
@pytest.mark.slow
def test_three_right_answers_pass_and_three_wrong_ones_fail(recipes, name):
    exercise = recipes[name]
    public = exercise_key(exercise, "public")
    for seed in SEEDS:
        key = exercise_key(exercise, str(seed))
        refuse_a_fixed_value(public, key)
        verdicts = [try_answer(key, exercise.compile(a))[1] for a in RIGHT[name] + WRONG[name]]
        assert [each.credit for each in verdicts] == [1, 1, 1, 0, 0, 0], seed
        assert "not judged" not in [each.stage for each in verdicts], seed
