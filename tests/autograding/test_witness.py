"""A point is lost only with a witness. `HABITS=500` in the environment tries 500 notebooks."""

import os

import pytest

from tests.support.habits import compose, credits_in

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(int(os.environ.get("HABITS", 8))))
def test_what_a_real_kernel_passes_is_given_or_held(seed, kernel, task, graded_with, tmp_path):
    work = compose(seed)
    real, result = (
        credits_in(kernel, work, task.hidden, tmp_path),
        graded_with(work.notebook, **work.files).result,
    )
    assert result.status == "graded" or work.lacks_something, work.habits
    for name, exercise in result.exercises.items():
        if f"test_{name}" in result.held:
            assert result.scores[f"test_{name}"] is None
        else:
            assert exercise.credit >= real[name], (name, work.habits)
            assert (exercise.credit < 1) == (name == work.wrong), (name, work.habits)
