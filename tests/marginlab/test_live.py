"""A student's kernel: Run All reaches the end, and what it says is what grading gives."""

import os
import random
import re
from contextlib import closing
from functools import cache

import pytest

from marginlab.live.demonstrations import MARK
from marginlab_grader.autograding.grade import grade_notebook
from marginlab_grader.autograding.prepare import prepare_task
from marginlab_grader.course.lessons import LESSONS, notebook_in, shipped_files
from marginlab_grader.course.limits import Limits
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.sources import read_source
from tests.support.catalogue import each_lesson
from tests.support.courses import BIN, nbgrader, run
from tests.support.jupyter import Kernel
from tests.support.notebooks import (
    RIGHT,
    add,
    answering,
    as_bytes,
    blank,
    cell,
    code,
    position,
    predict,
    solved,
    starting_with,
    without_demonstrations,
)

pytestmark = pytest.mark.slow

EVERY_SLIP = [
    (lesson, name, how)
    for lesson in LESSONS
    for name in exercises_of(lesson)
    for how in ("blank", "wrong")
]
# `RUN_ALL=every` in the environment tries them all.
SAMPLE = EVERY_SLIP if os.environ.get("RUN_ALL") else random.Random(0).sample(EVERY_SLIP, 4)


def run_all(kernel, notebook, until=None):
    """What each code cell shows. Run All goes on only while the kernel says "ok"."""
    kernel.start_afresh()
    shown = []
    for each in notebook["cells"][: until and position(notebook, until) + 1]:
        if each["cell_type"] == "code":
            shown.append(kernel.run(each["source"], each["id"]))
            assert kernel.status == "ok", shown[-1]
    return shown


def demonstrations(shown):
    return [line for text in shown for line in text.splitlines() if "This demonstration" in line]


def without_reviews(notebook):
    """They take seconds, and show nothing that the other demonstrations do not."""
    return notebook | {"cells": [c for c in notebook["cells"] if "data.reviews" not in c["source"]]}


@cache
def task_of(lesson):
    source = read_source(notebook_in(shipped_files() / "solutions", lesson))
    return prepare_task(lesson, source, "a seed", Limits())


@pytest.mark.parametrize(("lesson", "name", "how"), SAMPLE)
def test_run_all_reaches_progress_and_it_agrees_with_grading(
    kernel, warm_sandbox, lesson, name, how
):
    answer = cell(blank(lesson), name)["source"]
    if how == "wrong":
        answer = random.Random(name).choice(exercises_of(lesson)[name].mistakes).source
    notebook = solved(lesson, **{name: answer})
    *shown, progress = run_all(kernel, notebook)
    assert "Traceback" not in "".join(shown)
    assert [line for line in demonstrations(shown) if f"waits for `{name}`" not in line] == []
    scores = grade_notebook(task_of(lesson), as_bytes(notebook), warm_sandbox).result.scores
    rows = re.findall(r"(?m)^  (\w+) +([\d.?]+) of (\d+)  (.*)", progress)
    assert len(rows) == len(exercises_of(lesson))
    for each, points, worth, state in rows:
        assert float(worth if points == "?" else points) == scores[f"test_{each}"]
        assert points != "?" or "waiting for" in state


def test_one_blank_answer_stops_only_its_own_demonstration(kernel):
    stub = cell(blank(), "add_bias_feature")["source"]
    notebook = add(solved(add_bias_feature=stub), "predict", code("def broken(:"), code("1 / 0"))
    shown = run_all(kernel, without_reviews(notebook))
    assert demonstrations(shown) == [
        "○ This demonstration waits for `add_bias_feature`, which is not answered yet."
    ]
    assert "10 of 11 automatic points" in shown[-1]


def test_an_answer_that_only_waits_is_counted_apart(kernel):
    same_b = RIGHT["perceptron_update"].replace("b + y\n", "b\n")
    *shown, progress = run_all(kernel, solved(perceptron_update=same_b))
    assert "3 of 11 automatic points so far, and 6 more undecided" in progress
    assert progress.count("? of 3  ○ waiting for perceptron_update") == 2
    assert "written answers" in progress
    assert set(demonstrations(shown)) == {
        "○ This demonstration waits for `perceptron_update`, which does not pass its check yet."
    }


@pytest.mark.parametrize(
    "loop",
    [
        "__import__('time').sleep(30)",
        "\n        try: sum(1 for _ in range(10**7))\n        except: pass",
    ],
)
def test_an_endless_answer_hangs_nothing(kernel, loop):
    endless = f"def train_perceptron(X, y, max_epochs):\n    while True: {loop}"
    shown = run_all(kernel, solved(train_perceptron=endless))
    assert "ran out of time" in "".join(shown)
    assert "waits for `train_perceptron`" in demonstrations(shown)[0]
    assert "8 of 11" in shown[-1]


@pytest.mark.parametrize("cell_id", ["predict", None])
def test_a_check_speaks_of_the_code_in_the_cell(kernel, cell_id):
    run_all(kernel, blank(), until="setup")
    broken = RIGHT["predict"].replace("-1)", "-1")
    for answer, said in [
        (broken, "has a syntax error on line 3"),
        (RIGHT["predict"], "✓ predict: all"),
        (broken, "has a syntax error on line 3"),
        (f"import not_here\n{RIGHT['predict']}", "stopped before it defined it (ModuleNot"),
        (f"{RIGHT['predict']}\n1 / 0", "✓ predict: all"),
    ]:
        kernel.run(answer, cell_id)
        report = kernel.run('check("predict")')
        assert said in report and "NotImplementedError" not in report
        assert report.endswith("1.0") == ("✓" in said) == (" 1 of 11" in kernel.run("progress()"))


def test_a_broken_helper_a_renamed_answer_and_a_broken_copy(kernel):
    run_all(kernel, blank(), until="setup")
    kernel.run("def side(f):\n    return np.where(f >= 0, 1, -1)", "helper")
    kernel.run(predict("return side(X @ w + b)"), "answer")
    kernel.run("def predict(:", "a copy")
    assert "✓" in kernel.run('check("predict")')
    kernel.run("predict = 3", "scratch")
    kernel.run("predict = 4", "scratch")
    assert "? of 1  ○ it did better in an earlier check" in kernel.run("progress()")
    kernel.run(predict("return side(X @ w + b)"), "answer")
    kernel.run("def side(f:", "helper")
    assert "The cell of `side` has a syntax error" in kernel.run('check("predict")')
    kernel.run("def predicts(): pass", "answer")
    assert "no longer does" in kernel.run('check("predict")')


@pytest.mark.parametrize(
    ("lesson", "helper", "exercise"),
    [("02_margins", "margins", "geometric_margin"), ("03_hard_svm", "scores", "dual_scores")],
)
def test_a_demonstration_leaves_a_students_names_alone(
    kernel, warm_sandbox, lesson, helper, exercise
):
    answer = starting_with(exercises_of(lesson)[exercise].source, f"{helper}(), toy.X")
    own = code(f"def {helper}(): pass\nb, data, sum = -11.0, [], 0")
    notebook = add(solved(lesson, **{exercise: answer}), "setup", own)
    shown = run_all(kernel, notebook, until=f"test_{exercise}")
    assert (shown[-1][0], demonstrations(shown)) == ("✓", [])
    assert kernel.run("b, data, sum, len(toy.y)") == "(-11.0, [], 0, 3)"
    assert (
        grade_notebook(task_of(lesson), as_bytes(notebook), warm_sandbox)
        .result.exercises[exercise]
        .credit
        == 1
    )


def test_timeit_and_input_are_named(kernel):
    run_all(kernel, answering("predict"), until="test_predict")
    kernel.run(f"%%timeit -n1 -r1\n{RIGHT['predict']}")
    assert "throws away" in kernel.run('check("predict")')
    kernel.run(predict("input()"))
    assert "StdinNotImplementedError" in kernel.run('check("predict")')


def test_a_demonstration_that_fails_or_never_ends_says_so_in_a_line(kernel):
    run_all(kernel, solved(), until="test_predict")
    said = kernel.run(f"{MARK}\nrows = predict(np.ones(3), 0, toy.X)")
    assert said.startswith("✗ This demonstration stopped in your `predict`, line 3. ValueError")
    assert kernel.run(f"{MARK}\nrows") == "○ This demonstration waits for one above, which stopped."
    kernel.run("import marginlab.live.hooks as hooks; hooks.DEMONSTRATION_SECONDS = 0.5")
    said = kernel.run(f"{MARK}\nwhile True: pass")
    status = kernel.status
    kernel.run("hooks.DEMONSTRATION_SECONDS = 120")
    assert (said[:41], status) == ("✗ This demonstration was stopped after 0.", "error")


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        ({"cellId": "a-cell"}, "ok"),  # or JupyterLab's Run All would end there
        ({}, "error"),
        ({"cellId": "vscode-notebook-cell:/a.ipynb#W1"}, "error"),
        ({"colab": {"cell_id": "a-cell"}}, "error"),
    ],
)
def test_an_error_is_an_error_to_every_tool_but_jupyterlabs_run_all(kernel, sent, status):
    run_all(kernel, blank(), until="predict")
    for failing in ("assert False", "def broken(:", "predict(1, 2, 3)", f"{MARK}\n1 / 0"):
        assert (bool(kernel.run(failing, **sent)), kernel.status) == (True, status)
    assert "waits for" in kernel.run(f"{MARK}\npredict", **sent)
    assert kernel.status == "ok"


def test_jupyter_execute_fails_on_an_error(tmp_path):
    notebook = add(without_demonstrations(blank()), "setup", code("assert False, 'ours'"))
    (tmp_path / "a.ipynb").write_bytes(as_bytes(notebook))
    done = run(BIN / "jupyter-execute", "a.ipynb", cwd=tmp_path, check=False)
    assert (done.returncode, "ours" in done.stderr) == (1, True)


def test_colabs_cell_ids_are_read(kernel):
    run_all(kernel, blank(), until="setup")
    kernel.run(RIGHT["predict"], colab={"cell_id": "answer"})
    kernel.run("def predicts(): pass", colab={"cell_id": "answer"})
    assert "predict: not checked" in kernel.run('check("predict")', colab={"cell_id": "check"})


def test_the_editors_own_advice_on_errors_is_kept(tmp_path):
    advising = "get_ipython().set_custom_exc((ImportError,), lambda *_, **__: print('Advice'))"
    with closing(Kernel(tmp_path)) as fresh:
        for source in (
            advising,
            cell(blank(), "setup")["source"],
            cell(blank(), "predict")["source"],
        ):
            fresh.run(source)
        assert fresh.run("import not_here") == "Advice\n"
        assert fresh.run("predict(1, 2, 3)").startswith("○ predict is not answered yet")
        assert "Traceback" in fresh.run("raise NotImplementedError('mine')")


def test_stop_during_a_check_is_one_line_and_ends_run_all(kernel):
    run_all(kernel, blank(), until="setup")
    kernel.run(predict("import os, signal", "os.kill(os.getpid(), signal.SIGINT)", "while 1: pass"))
    said = kernel.run('check("predict")')
    assert said == "○ You stopped the check of predict. Run its cell again when you are ready."
    assert kernel.status == "error"


@each_lesson
def test_an_answers_cell_runs_before_the_set_up(lesson):
    for name in exercises_of(lesson):
        namespace = {}
        exec(cell(blank(lesson), name)["source"], namespace)
        assert callable(namespace[name])


def test_nbgraders_validate_shows_the_checks_own_report(tmp_path):
    (tmp_path / "a.ipynb").write_bytes(
        as_bytes(without_demonstrations(answering(predict="def predict(:")))
    )
    printed = nbgrader("validate", "a.ipynb", cwd=tmp_path).stdout
    assert "has a syntax error" in printed and "not answered yet" in printed
    assert "Partial credit" not in printed
