"""One rule for `progress()` and for grading. `TRIES=70` in the environment tries 70 notebooks."""

import os
import re

import pytest

from marginlab.live.demonstrations import MARK
from marginlab_grader.notebook.cells import PRACTICE_TAG, tags_of
from tests.support.habits import with_second_tries
from tests.support.notebooks import (
    RIGHT,
    add,
    blank,
    cell,
    code,
    mistake,
    position,
    solved,
    starting_with,
    without_demonstrations,
)

pytestmark = pytest.mark.slow

WRONG = mistake("predict", "bias_forgotten")
STRICT = RIGHT["perceptron_update"].replace("<= 0", "< 0").replace("> 0", ">= 0")
HELPED = starting_with(RIGHT["predict"], "assert is_ready()")


def progress_after(kernel, notebook, with_ids=True):
    """Each exercise's points and state, as `progress()` shows them once every cell has run."""
    kernel.start_afresh()
    cells = [each for each in notebook["cells"] if each["cell_type"] == "code"]
    shown = "\n".join(kernel.run(each["source"], with_ids and each["id"]) for each in cells)
    return rows_in(shown)


def rows_in(shown):
    rows = re.findall(r"(?m)^  (\w+) +([\d.?]+) of \d+  (.*)", shown)
    return {name: (points, state) for name, points, state in rows}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TRIES", 3))))
def test_every_number_is_gradings(seed, kernel, graded_with):
    notebook = with_second_tries(seed)
    rows, scores = progress_after(kernel, notebook), graded_with(notebook).result.scores
    assert list(rows) == list(RIGHT)
    for name, (points, state) in rows.items():
        if points == "?":
            assert "waiting for" in state
        else:
            assert float(points) == scores[f"test_{name}"], name


def lesson(**answers):
    return at_the_bottom(without_demonstrations(solved(**answers)), "progress()")


def at_the_bottom(notebook, source):
    return notebook | {"cells": [*notebook["cells"], code(source)]}


def in_practice(notebook, line):
    practice = [each for each in blank()["cells"] if PRACTICE_TAG in tags_of(each)][-1]
    practice["source"] += f"\n{line}"
    notebook["cells"].insert(-1, practice)
    return notebook


SECOND_TRIES = {
    "an own cell below the check": add(
        lesson(predict=WRONG), "test_predict", code(RIGHT["predict"])
    ),
    "a demonstration that waits": add(
        lesson(predict=WRONG), "test_predict", code(f"{MARK}\npredict\n{RIGHT['predict']}")
    ),
    "a helper corrected below progress()": at_the_bottom(
        add(lesson(predict=HELPED), "setup", code("def is_ready(): return False")),
        "def is_ready(): return True",
    ),
    "a helper typed into a practice cell": in_practice(
        lesson(predict=HELPED), "is_ready = lambda: 1"
    ),
    "a table corrected in place": at_the_bottom(
        add(lesson(predict=HELPED), "setup", code("ready = []\nis_ready = lambda: bool(ready)")),
        "ready.append(1)",
    ),
    "an experiment with its own check": add(
        lesson(), "test_predict", code(f'{WRONG}\ncheck("predict")')
    ),
}


@pytest.mark.parametrize("where", SECOND_TRIES)
def test_the_better_of_the_check_and_the_end_counts(where, kernel, graded_with):
    notebook = SECOND_TRIES[where]
    assert progress_after(kernel, notebook)["predict"][0] == "1"
    assert graded_with(notebook).result.scores["test_predict"] == 1


def test_a_version_between_the_check_and_the_end_does_not_count(kernel, graded_with):
    between = code(f'{RIGHT["predict"]}\ncheck("predict")')
    notebook = add(lesson(predict=WRONG), "test_predict", between, code(WRONG))
    assert progress_after(kernel, notebook)["predict"][0] == "0"
    assert progress_after(kernel, notebook, with_ids=False)["predict"][0] == "?"
    assert graded_with(notebook).result.scores["test_predict"] == 0


def test_an_experiment_on_an_earlier_answer_is_followed_through(kernel, graded_with):
    notebook = add(lesson(), "written_first_step", code(STRICT))
    rows, result = progress_after(kernel, notebook), graded_with(notebook).result
    assert rows["perceptron_update"][1].startswith("✓ passes at its check")
    assert rows["train_averaged_perceptron"] == ("?", "○ waiting for perceptron_update")
    assert result.exercises["train_averaged_perceptron"].follow_through == ["perceptron_update"]
    assert {each.credit for each in result.exercises.values()} == {1}


def test_a_check_does_not_vouch_for_a_cell_that_was_edited_since(kernel):
    notebook = lesson()
    progress_after(kernel, notebook)
    assert kernel.run(WRONG, cell(notebook, "predict")["id"]) == ""
    assert rows_in(kernel.run("progress()"))["predict"][0] == "?"


def test_a_name_set_below_a_failing_line_is_undecided(kernel, graded_with):
    notebook = add(lesson(predict=HELPED), "setup", code("1 / 0\nis_ready = lambda: True"))
    assert progress_after(kernel, notebook)["predict"][0] == "?"
    assert graded_with(notebook).result.scores["test_predict"] == 1


@pytest.mark.parametrize(
    "above",
    [
        "import getpass\nis_ready = getpass.getuser",
        "READY = 'toy' in globals()\nis_ready = lambda: READY",
        "try:\n    toy\n    def is_ready(): return True\nexcept NameError:\n    is_ready = bool",
    ],
)
def test_what_works_only_in_a_real_notebook_is_not_lost(above, graded_with):
    notebook = solved(predict=HELPED)
    notebook["cells"].insert(position(notebook, "predict"), code(above))
    assert graded_with(notebook).result.scores["test_predict"] == 1
