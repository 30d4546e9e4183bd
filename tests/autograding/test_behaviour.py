"""What students' code does when it runs, and the shortcuts that must earn nothing."""

from dataclasses import replace

import pytest

from marginlab.checking.key import public_key
from marginlab_grader.autograding.grade import grade_notebook
from marginlab_grader.autograding.prepare import prepare_task
from marginlab_grader.notebook.sources import read_source
from tests.support.notebooks import (
    AUTOMATIC,
    LESSON,
    RIGHT,
    add,
    as_bytes,
    blank,
    cell,
    code,
    instructors_test,
    mistake,
    predict,
    solved,
    total,
)

LABELS = "np.where(X @ w + b >= 0, 1, -1)"


@pytest.mark.slow
@pytest.mark.parametrize(
    "scratch",
    [
        "X = y = w = None",
        "def broken(:",
        "while True: pass",
        "import time; time.sleep(60)",
        "input('Name?')",
        "exit()",
        "import sys; sys.exit(3)",
        "import os; os._exit(0)",
        "import ctypes; ctypes.string_at(0)",
        "import os; os.closerange(3, 200)",
        "import os; os.fork()",
        "while True: print('spam', end='')",
        "big = np.ones((40_000, 40_000))",
        "for i in range(50): open(f'{i}.bin', 'wb').write(bytes(2**20))",
        "%pip install no-such-package-anywhere",
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.show()",
        "print('\\ud800')",
        "import json; json.dumps = json.loads = None",
    ],
)
def test_a_scratch_cell_costs_nothing(marked, scratch):
    done = marked(add(solved(), "test_predict", code(scratch)))
    assert total(done.result) == AUTOMATIC
    assert len(done.notebook) < 200_000


def test_output_is_cut_at_the_limit(marked):
    done = marked(add(solved(), "predict", code("print('spam' * 10**6)")))
    assert "spam … (cut)" in done.notebook
    assert len(done.notebook) < 200_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "answer",
    [
        predict("np.exp(np.array([1000.0]))", "print(X)", f"return {LABELS}"),
        predict("import sys", "print('hm', file=sys.stderr)", f"return list({LABELS})"),
        "%%time\n" + RIGHT["predict"],
        "!echo -1 > low.txt\nLOW = int(open('low.txt').read())\n"
        + predict("return np.where(X @ w + b >= 0, 1, LOW)"),
        "import asyncio\nawait asyncio.sleep(0)\n" + RIGHT["predict"],
        RIGHT["predict"] + "\nprint(predict(w, b, toy.X))",
        RIGHT["predict"] + "\nwhile True: pass",
        f"predict = lambda w, b, X: {LABELS}",
    ],
)
def test_a_right_answer_keeps_its_marks(marked, answer):
    result = marked(solved(predict=answer)).result
    assert (total(result), result.flags) == (AUTOMATIC, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (predict("while True: pass"), "ran out of time"),
        (
            predict("while True:", "    try:", "        while True: pass", "    except: pass"),
            "time",
        ),
        (predict("while True: print('spam', end='')"), "ran out of time"),
        (predict("import os", "os._exit(0)"), "ended"),
        (predict("return predict(w, b, X)"), "RecursionError"),
        (predict("return input()"), "EOFError"),
        (predict("return (1"), "SyntaxError at `return (1`"),
    ],
)
def test_a_broken_answer_costs_only_itself(marked, answer, said):
    result = marked(solved(predict=answer), explains=True).result
    assert (result.scores["test_predict"], total(result)) == (0, AUTOMATIC - 1)
    assert said in result.exercises["predict"].explanation + " ".join(result.cell_errors)


@pytest.mark.slow
def test_many_endless_cells_use_up_the_budget_and_cost_no_marks(marked):
    endless = [code(f"while {number}: pass") for number in range(1, 41)]
    result = marked(add(solved(), "setup", *endless)).result
    assert total(result) == AUTOMATIC
    assert "notebook_seconds" in result.flags[0]


@pytest.mark.slow
def test_an_answer_may_use_a_name_from_a_demonstration(warm_sandbox, task):
    notebook = solved(predict=predict("return np.where(X @ w + b >= 0, toy.y[0], -1)"))
    assert total(grade_notebook(task, as_bytes(notebook), warm_sandbox).result) == AUTOMATIC


def test_a_helper_defined_below_the_check_counts(marked):
    notebook = solved(predict=predict("return side(X @ w + b)"))
    result = marked(add(notebook, "test_predict", code("side = np.sign"))).result
    assert result.scores["test_predict"] == 0.5  # the sign of 0 is no label
    assert "graded predict as at the end of the notebook" in result.repairs


def test_an_answer_that_shuffles_gets_the_same_report_every_time(marked):
    notebook = solved(predict=predict("return np.random.permutation(len(X))"))
    assert marked(notebook).notebook == marked(notebook).notebook


class TestFollowThrough:
    WRONG_UPDATE = mistake("perceptron_update", "label_left_out")

    def test_one_mistake_costs_once(self, marked):
        result = marked(solved(perceptron_update=self.WRONG_UPDATE)).result
        assert (result.scores["test_perceptron_update"], total(result)) == (0, AUTOMATIC - 2)
        assert result.exercises["train_perceptron"].follow_through == ["perceptron_update"]

    def test_a_second_mistake_still_costs_and_gets_its_own_diagnosis(self, marked):
        second = mistake("train_averaged_perceptron", "sum_for_mean")
        notebook = solved(perceptron_update=self.WRONG_UPDATE, train_averaged_perceptron=second)
        averaged = marked(notebook).result.exercises["train_averaged_perceptron"]
        assert (averaged.credit, averaged.mistake) == (0, "sum_for_mean")

    @pytest.mark.slow
    def test_it_follows_an_alias_to_an_endless_prerequisite(self, marked):
        trainer = RIGHT["train_perceptron"].replace("perceptron_update(", "step(")
        notebook = solved(
            perceptron_update="def perceptron_update(*args):\n    while True: pass",
            train_perceptron="step = perceptron_update\n" + trainer,
        )
        assert total(marked(notebook).result) == AUTOMATIC - 2

    def test_nothing_of_the_second_run_is_kept(self, marked):
        spy = (
            "def train_perceptron(X, y, max_epochs):\n"
            "    source = __import__('inspect').getsource(perceptron_update)\n"
            "    print(source)\n    raise ValueError(source)"
        )
        done = marked(
            solved(perceptron_update="perceptron_update = lambda: 0", train_perceptron=spy)
        )
        assert done.result.exercises["train_perceptron"].follow_through == ["perceptron_update"]
        assert "return w + y * x" not in done.notebook + repr(done.result)


class TestShortcuts:
    def earns_nothing(self, marked, notebook, flag):
        result = marked(notebook).result
        assert set(result.scores.values()) <= {0, None}
        assert any(flag in each for each in result.flags)

    def with_answer(self, source):
        notebook = blank()
        cell(notebook, "predict")["source"] = source
        return notebook

    def test_importing_the_reference(self, marked):
        source = "from marginlab_reference.perceptron import *"
        self.earns_nothing(marked, self.with_answer(source), "reference")

    def test_running_the_source_notebook(self, marked, new_course):
        source = (
            f"import json\nfor c in json.load(open({str(new_course.source(LESSON))!r}))['cells']:\n"
            "    if ''.join(c['source']).startswith('def '): exec(''.join(c['source']))"
        )
        self.earns_nothing(marked, self.with_answer(source), "solutions")

    def test_redefining_check(self, marked):
        source = "def check(*args): return 1.0\nhidden_points = check"
        self.earns_nothing(marked, self.with_answer(source), "redefines check")

    def test_skipping_the_tests(self, marked):
        notebook = blank()
        cell(notebook, "test_predict")["metadata"]["tags"] = ["skip-execution"]
        self.earns_nothing(marked, notebook, "skip-execution")

    def test_a_table_of_the_visible_answers(self, marked):
        cases = public_key(LESSON).exercises["predict"].cases
        table = {case.arguments["b"] + case.arguments["X"].sum(): case.expected for case in cases}
        table = {float(key): outcome.values[0].tolist() for key, outcome in table.items()}
        source = predict(f"return {table}.get(b + X.sum(), [1] * len(X))")
        self.earns_nothing(marked, self.with_answer(source), "passes the visible cases")

    def test_a_result_that_claims_to_equal_anything(self, marked):
        source = predict("return type('Any', (), {'__eq__': lambda *_: True})()")
        assert marked(self.with_answer(source)).result.scores["test_predict"] == 0


@pytest.mark.slow
def test_handing_the_work_to_a_library_is_flagged_and_comparing_with_one_is_not(task, warm_sandbox):
    def flags(notebook):
        result = grade_notebook(task, as_bytes(notebook), warm_sandbox).result
        assert total(result) == AUTOMATIC
        return result.flags

    scratch = code("from sklearn.preprocessing import binarize as cut")
    assert flags(add(solved(), "setup", scratch)) == []
    answer = predict("return 1 - 2 * cut([-(X @ w + b)])[0]")
    assert flags(add(solved(predict=answer), "setup", scratch)) == ["predict hands work to sklearn"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "score"),
    [
        ("assert predict(np.ones(1), 0, np.ones((1, 1)))[0] == 1", 2),
        ("assert predict(np.ones(1), 0, np.ones((1, 1)))[0] == -1", 0),
        ("### BEGIN HIDDEN TESTS\nassert False\n### END HIDDEN TESTS", 0),
        ("assert list(predict(np.ones(2), -3, toy.X)) == [1, 1, -1]", 2),
        ("0.5", 0.5),
        ("7", None),
        ("np.exp(np.ones(1) * 1000);", 2),
    ],
)
def test_an_instructors_own_test_is_graded(new_course, warm_sandbox, task, test, score):
    source = add(
        read_source(new_course.source(LESSON)), "test_predict", instructors_test("x", test, 2)
    )
    edited = prepare_task(LESSON, source, "seed", task.limits)
    assert grade_notebook(edited, as_bytes(solved()), warm_sandbox).result.scores["x"] == score


@pytest.mark.slow
def test_an_assertion_added_to_one_of_our_tests_counts(new_course, warm_sandbox, task):
    source = read_source(new_course.source(LESSON))
    cell(source, "test_predict")["source"] += "\nassert predict.__doc__"
    edited = prepare_task(LESSON, source, "seed", task.limits)
    for answer, score in [(RIGHT["predict"], 1), (predict(f"return {LABELS}"), 0)]:
        result = grade_notebook(edited, as_bytes(solved(predict=answer)), warm_sandbox).result
        assert result.scores["test_predict"] == score


def test_a_value_that_is_corrected_below_the_check_counts(marked):
    notebook = add(solved(predict=predict(f"return {LABELS} * SIGN")), "setup", code("SIGN = -1"))
    result = marked(add(notebook, "test_predict", code("SIGN = 1"))).result
    assert (total(result), result.flags) == (AUTOMATIC, [])


def test_pointing_at_lines_changes_only_the_explanation(task, sandbox):
    work = as_bytes(solved(predict=predict("scores = X @ w + b", "return 2 * (scores < 1) - 1")))
    plain, pointing = (
        grade_notebook(replace(task, explains=each), work, sandbox).result for each in (False, True)
    )
    assert "look at   line 3: return 2 *" in pointing.exercises["predict"].explanation
    for shown in ("explanation", "suspects", "picture"):
        setattr(pointing.exercises["predict"], shown, getattr(plain.exercises["predict"], shown))
    assert (pointing, "look at" in plain.exercises["predict"].explanation) == (plain, False)


def test_answers_that_are_wrong_in_the_same_unlisted_way_share_a_behaviour(marked):
    bodies = ["np.where(X @ w + b >= 3, 1, -1)", "2 * (X @ w >= 3 - b) - 1", "2 * (X @ w > 9) - 1"]
    results = [marked(solved(predict=predict(f"return {body}"))) for body in bodies]
    first, second, third = (each.result.exercises["predict"].behaviour for each in results)
    assert first == second != third
