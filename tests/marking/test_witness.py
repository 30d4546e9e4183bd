"""A point is lost only with a witness. `HABITS=500` in the environment tries 500 notebooks."""

import os
from contextlib import closing

import pytest

from tests.support.habits import Kernel, compose

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def kernel(task, tmp_path_factory):
    with closing(Kernel(tmp_path_factory.mktemp("kernel"), task.hidden)) as started:
        yield started


@pytest.mark.parametrize("seed", range(int(os.environ.get("HABITS", 8))))
def test_what_a_real_kernel_passes_is_given_or_held(seed, kernel, marked_with, record_property):
    work = compose(seed)
    real, result = kernel.credits(work), marked_with(work.notebook, **work.files).result
    record_property("status", result.status)
    record_property("kernel passes", sum(credit == 1 for credit in real.values()))
    assert result.status == "graded" or work.lacks_something, work.habits
    for name, exercise in result.exercises.items():
        if f"test_{name}" in result.held:
            assert result.scores[f"test_{name}"] is None
        else:
            assert exercise.credit >= real[name], (name, work.habits)
            assert (exercise.credit < 1) == (name == work.wrong), (name, work.habits)
