"""What a student reads under a check."""

import os
import signal
import sys

import pytest

import marginlab
from marginlab.checking import time_limit, trial
from marginlab.checking.key import public_key
from marginlab.live import calls, display
from marginlab.live.lesson import OpenLesson, open_lesson
from tests.support.courses import run
from tests.support.notebooks import LESSON, RIGHT, add, as_bytes, mistake, predict, solved, text

LABELS = "np.where(X @ w + b >= 0, 1, -1)"


@pytest.fixture
def cells(capsys, monkeypatch):
    """Runs sources as cells, then an expression; gives its value and what was shown."""
    for name, value in vars(OpenLesson()).items():
        monkeypatch.setattr(open_lesson, name, value)
    monkeypatch.setattr(trial, "CHECK_SECONDS", 0.5)
    monkeypatch.setattr(display, "current_shell", lambda: None)
    monkeypatch.setattr(calls, "current_shell", lambda: None)

    def run_cells(*sources):
        namespace = {name: getattr(marginlab, name) for name in marginlab.__all__}
        for source in ["import numpy as np", *sources[:-1]]:
            exec(source, namespace)
        value = eval(sources[-1], namespace)
        shown = capsys.readouterr()
        assert shown.err == ""
        return value, shown.out

    return run_cells


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("", "Did its cell run?"),
        (predict("raise NotImplementedError()"), "○ predict: not answered yet"),
        (predict("a = 1", "return X @ W"), "line 3, in predict"),
        (predict("exit()"), "SystemExit"),
        (predict("while True: pass"), "ran out of time"),
        (predict("import time", "while True: time.sleep(60)"), "ran out of time"),
        (predict(LABELS), "It returned nothing"),
        (predict("return 'yes'"), "it is a str"),
        (predict(f"return {LABELS}[:, None]"), "shape"),
        (predict(f"labels = {LABELS}", "X[0] += 1", "return labels"), "changed its argument `X`"),
        (predict(f"return {LABELS} / 0"), "`nan` or `inf`"),
        (predict("print('here')", "return np.arange(len(X))"), "printed   here"),
    ],
)
def test_each_stage_says_what_is_wrong(cells, answer, said):
    points, shown = cells(answer, "check('predict')")
    assert (points, type(points)) == (0, float)
    assert said in shown


def test_the_wrong_number_of_values_is_named(cells):
    _, shown = cells("def perceptron_update(w, b, x, y): return w", "check(perceptron_update)")
    assert "It returned 1 value, but should return 2: w, b." in shown


def test_a_right_answer_may_print_and_warn(cells):
    noisy = predict("print(np.log(0))", f"return {LABELS}.tolist()")
    points, shown = cells(noisy, "check('predict')")
    assert (points, shown.count("\n"), shown[0]) == (1, 1, "✓")


def test_a_known_mistake_gets_its_question_and_an_unknown_one_no_guess(cells):
    key = public_key(LESSON).exercises["predict"]
    questions = {known.name: known.question for known in key.mistakes}
    _, shown = cells(mistake("predict", "bias_forgotten"), "check('predict')")
    assert [name for name in questions if questions[name] in shown] == ["bias_forgotten"]
    _, shown = cells(predict("return np.arange(len(X))"), "check('predict')")
    assert shown.splitlines()[-1].startswith("  expected")


def test_a_slip_at_a_tie_costs_half(cells):
    points, shown = cells(predict(f"return {LABELS.replace('>=', '>')}"), "check('predict')")
    assert (points, "half of the points" in shown) == (0.5, True)


def test_a_failing_prerequisite_comes_first_but_only_if_it_is_called(cells):
    wrong = mistake("perceptron_update", "label_left_out")
    _, shown = cells(wrong, RIGHT["train_perceptron"], "check('train_perceptron')")
    assert "waiting for perceptron_update" in shown
    _, shown = cells(wrong, "def train_perceptron(*_): return 0", "check('train_perceptron')")
    assert "perceptron_update" not in shown


def test_a_method_of_the_same_name_is_no_prerequisite(cells):
    answer = "class M:\n    def predict(s): return 0\ncount_mistakes = lambda *_: M().predict()"
    assert cells(answer, "check('count_mistakes')")[1].startswith("✗ count_mistakes")


def test_another_release_is_named(cells):
    for release, differs in [(public_key(LESSON).release, False), ("0ld", True)]:
        for call in ("check('predict')", "progress()"):
            _, shown = cells(f"start_lesson('{LESSON}', '{release}')", RIGHT["predict"], call)
            assert ("installed checks are from release" in shown) == differs
    assert "no such exercise" in cells("check('perdict')")[1]


def test_progress_lists_every_state_with_the_instructors_points(cells):
    points = {"predict": 5, "count_mistakes": 2, "add_bias_feature": 1}
    start = f"start_lesson('{LESSON}', points={points})"
    _, shown = cells(start, RIGHT["predict"], "count_mistakes = lambda *_: -1", "progress()")
    lines = shown.splitlines()
    assert "5 of 8 automatic points" in lines[0]
    assert [line.split()[4] for line in lines[1:4]] == ["✓", "✗", "○"]


@pytest.mark.parametrize("left", ["YOUR ANSWER HERE", "", " \n"])
def test_progress_counts_blank_written_answers(cells, tmp_path, monkeypatch, left):
    notebook = add(solved(written_averaging=left), "predict", text(""))
    (tmp_path / "mine.ipynb").write_bytes(as_bytes(notebook))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JPY_SESSION_NAME", "mine.ipynb")
    assert "1 still blank" in cells(f"start_lesson('{LESSON}')", "progress()")[1]


def test_a_report_reaches_a_pipe_that_lacks_its_signs(tmp_path):
    script = "from marginlab import check; check('solve_hard_dual', lambda X, y: 0 * y)"
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    shown = run(sys.executable, "-c", script, cwd=tmp_path, env=env).stdout
    assert shown.startswith("[x] solve_hard_dual") and "Every alpha is 0" in shown


@pytest.mark.parametrize("body", ["time.sleep(60)", "try: sum(range(10**4))\n        except: pass"])
def test_the_time_limit_holds_with_the_signals_that_windows_has(cells, monkeypatch, body):
    monkeypatch.setattr(time_limit, "ALARM", signal.SIGINT)
    if "except" in body:  # on Linux, only this call cuts a sleep short
        monkeypatch.delattr(signal, "pthread_kill")
    endless = (
        f"__name__ = '__main__'\nimport time\ndef predict(*_):\n    while True:\n        {body}"
    )
    assert "ran out of time" in cells(endless, "check('predict')")[1]
    with pytest.raises(KeyboardInterrupt), time_limit.time_limit(60):
        signal.raise_signal(signal.SIGINT)


def test_only_a_wrong_boundary_is_drawn_and_a_students_text_stays_text(cells, monkeypatch):
    reports = []
    monkeypatch.setattr(calls, "show", reports.append)
    cells(mistake("perceptron_update", "label_left_out"), "check('perceptron_update')")
    cells(predict("raise ValueError('<img src=x>')"), "check('predict')")
    drawn, raised = (report.html() for report in reports)
    assert "data:image/png;base64,iVBOR" in drawn
    assert ("<img" in raised, "&lt;img src=x&gt;" in raised) == (False, True)


def test_importing_marginlab_loads_nothing_slow(tmp_path):
    slow = {"nbformat", "nbgrader", "sklearn", "pandas", "clarabel", "scipy", "marginlab_reference"}
    script = f"import sys, marginlab, marginlab.data; print({slow} & set(sys.modules))"
    assert run(sys.executable, "-c", script, cwd=tmp_path).stdout == "set()\n"
