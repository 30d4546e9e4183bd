"""Notebooks that work in their students' kernels, though a quick run fails them."""

import sys
from importlib.util import find_spec

import pytest

from marginlab_grader.autograding.run import Runner
from tests.support.notebooks import (
    AUTOMATIC,
    LESSON,
    RIGHT,
    add,
    answering,
    cell,
    code,
    mistake,
    position,
    predict,
    solved,
    starting_with,
    total,
    with_progress_bars,
)

LABELS = "np.where(X @ w + b >= 0, 1, -1)"
NO_BIAS = mistake("predict", "bias_forgotten")
BY_NUMPY = predict("return numpy.where(X @ w + b >= 0, 1, -1)")
BY_DOT = predict("return np.where(dot(X, w) + b >= 0, 1, -1)")
BY_LOW = predict("return np.where(X @ w + b >= 0, 1, LOW)")
DOT = "def dot(a, b):\n    return a @ b\n"
LOADING_BY_HAND = """\
from importlib import util
spec = util.spec_from_file_location("h", "h.py")
h = util.module_from_spec(spec)
spec.loader.exec_module(h)"""
LACKED = "a_package_that_only_colab_has"


def after_toy(answer, *sources):
    """With the student's own cells just above the answer's, and so below `toy`."""
    notebook = solved(predict=answer)
    at = position(notebook, "predict")
    notebook["cells"][at:at] = map(code, sources)
    return notebook


def typed_into(notebook, given, before="", after=""):
    found = next(each for each in notebook["cells"] if given in each["source"])
    found["source"] = before + found["source"] + after
    return notebook


RIGHT_NOTEBOOKS = {
    "toy, then an import": after_toy(BY_NUMPY, "print(toy.X)\nimport numpy"),
    "penguins, then a helper": after_toy(BY_DOT, "n = len(penguins.y)\n" + DOT),
    "a value set again from toy": after_toy(BY_LOW, "LOW = 0", "LOW = toy.y[2]"),
    "a list filled from toy": after_toy(
        predict("return np.where(X @ w + b >= 0, 1, sum(LOW))"), "LOW = []", "LOW.append(toy.y[2])"
    ),
    "an import above a check": typed_into(
        solved(count_mistakes=starting_with(RIGHT["count_mistakes"], "numpy.pi")),
        'check("predict")',
        before="import numpy\n",
    ),
    "a helper's name used again below a check": typed_into(
        after_toy(BY_DOT, DOT), 'check("predict")', after="\ndot = 3"
    ),
    "an import below its own check": typed_into(
        solved(predict=BY_NUMPY), 'check("predict")', after="\nimport numpy"
    ),
    "a constant in a demonstration": typed_into(
        after_toy(BY_LOW), "toy = ", after="\nLOW = int(-1)"
    ),
    "below chdir": after_toy(BY_NUMPY, 'import os\nos.chdir("C:/Users/me/hw")\nimport numpy'),
    "below open": after_toy(BY_NUMPY, 'rows = open("my_data.csv").read()\nimport numpy'),
    "below input": after_toy(BY_LOW, "name = input(); LOW = int(-1)"),
    "beside a missing module": after_toy(BY_NUMPY, f"import {LACKED}, numpy"),
    "writefile": after_toy(BY_DOT, "%%writefile mine.py\n" + DOT, "from mine import dot"),
    "writefile and run": after_toy(BY_DOT, "%%writefile mine.py\n" + DOT, "%run mine.py"),
    "timed, with an unused import": solved(predict=f"%%time\nimport {LACKED}\n{RIGHT['predict']}"),
    "captured": solved(predict=f"%%capture\nfrom {LACKED} import a\n{RIGHT['predict']}"),
    "an unused import inside": solved(predict=predict(f"import {LACKED}", f"return {LABELS}")),
    "a fallback, and toy": after_toy(
        predict("return np.where(dot(X, w) + b >= 0, toy.y[0], -1)"),
        f"try:\n    from {LACKED} import dot\nexcept ImportError:\n    dot = np.dot",
    ),
    "an old answer below an error": solved(predict=f"{RIGHT['predict']}\n1 / 0\n{NO_BIAS}"),
    "the same, and toy": solved(predict=f"{BY_LOW}LOW = toy.y[2]\n1 / 0\n{NO_BIAS}"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RIGHT_NOTEBOOKS)
def test_it_gets_full_marks(graded_with, name):
    result = graded_with(RIGHT_NOTEBOOKS[name]).result
    assert (result.status, total(result), result.flags) == ("graded", AUTOMATIC, [])


@pytest.mark.parametrize(
    ("first", "files"),
    [
        ("from helper import dot", {"helper.py": DOT}),
        ("from helper import *", {"helper.py": DOT}),
        ("from lib.helper import dot", {"lib/helper.py": DOT}),
        ("exec(open('code.txt').read())", {"code.txt": DOT}),
        pytest.param(
            "from h import dot", {"h.py": f"import {LACKED}\n{DOT}"}, marks=pytest.mark.slow
        ),
    ],
)
def test_files_that_came_with_it_are_there(graded_with, first, files):
    result = graded_with(solved(predict=f"{first}\n{BY_DOT}"), **files).result
    assert (result.status, total(result), result.flags) == ("graded", AUTOMATIC, [])


def test_installed_packages_win_over_files_of_their_name(graded_with):
    broken = dict.fromkeys(["numpy.py", "statistics.py", "marginlab.py", "sklearn.py"], "1 / 0")
    answer = starting_with(RIGHT["predict"], "import statistics, numpy", "statistics.mean([1])")
    assert total(graded_with(solved(predict=answer), **broken).result) == AUTOMATIC
    flags = graded_with(solved(predict=NO_BIAS), **broken).result.flags
    assert "statistics.py was not imported, because an installed module has its name" in flags


def test_an_ordinary_wrong_answer_is_not_replayed(marked, monkeypatch):
    manners, real = set(), Runner.run

    def run(self, manner, *more, **named):
        manners.add(manner)
        return real(self, manner, *more, **named)

    monkeypatch.setattr(Runner, "run", run)
    notebook = after_toy(
        NO_BIAS + "\nprint(predict(w, b, toy.X))", "from google.colab import drive"
    )
    assert marked(notebook).result.scores["test_predict"] == 0
    assert manners == {"quick"}


@pytest.mark.slow
class TestHeld:
    @pytest.mark.parametrize(
        ("notebook", "said"),
        [
            (after_toy(BY_DOT, "from helper import dot"), "helper.py did not come"),
            (after_toy(BY_DOT, "from helper import *"), "helper.py did not come"),
            (after_toy(BY_DOT, "%run helper.py"), "helper.py, which did not come"),
            (solved(predict="from helper import predict"), "helper.py did not come"),
            (after_toy(BY_LOW, "a = np.loadtxt('low.csv')", "LOW = int(a)"), "low.csv"),
            (after_toy(BY_LOW, "LOW = 0", "LOW = int(open('C:/me/low.txt').read())"), "low.txt"),
            (after_toy(BY_LOW, "LOW = int(input())"), "input()"),
            (after_toy(BY_DOT, "try: from h import dot\nexcept ImportError: dot = None"), "h.py"),
            (after_toy(BY_DOT, "import os\nif os.path.exists('h.py'): from h import dot"), "h.py"),
            (
                solved(predict=predict("try: import h; return h.go()", "except: print('no')")),
                "h.py",
            ),
            (after_toy(predict("return h.go()"), LOADING_BY_HAND), "h.py"),
            (after_toy(BY_LOW, f"from {LACKED} import LOW"), LACKED),
            (solved(predict=f"from {LACKED} import jit\n@jit\n{RIGHT['predict']}"), LACKED),
            (solved(predict=starting_with(RIGHT["predict"], "np.ones(10**9)")), "memory_mb = 2048"),
            (after_toy(BY_LOW, "LOW = -np.ones(10**9)[0]"), "memory_mb = 2048"),
            (solved(predict=predict("import socket", "socket.socket()")), "sandbox refuses"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_the_cause_is_named_and_the_rest_is_marked(self, graded_with, notebook, said):
        result = graded_with(notebook).result
        assert (result.status, list(result.held)) == ("held", ["test_predict"])
        assert (result.scores["test_predict"], total(result)) == (None, AUTOMATIC - 1)
        assert said in result.held["test_predict"].cause
        assert "pip" not in result.held["test_predict"].advice

    @pytest.mark.skipif(bool(find_spec("tqdm")), reason="the grader must lack tqdm")
    def test_a_well_known_package_is_advised(self, graded_with):
        result = graded_with(with_progress_bars()).result
        assert list(result.held) == ["test_train_perceptron", "test_train_averaged_perceptron"]
        assert {"`pip install tqdm`" in hold.advice for hold in result.held.values()} == {True}

    def test_what_calls_a_held_answer_follows_through(self, graded_with):
        update = starting_with(RIGHT["perceptron_update"], f"import {LACKED}", f"{LACKED}.go()")
        result = graded_with(solved(perceptron_update=update)).result
        assert (list(result.held), total(result)) == (["test_perceptron_update"], AUTOMATIC - 2)

    def test_a_cell_that_ran_out_of_time_holds_only_what_needs_it(self, marked):
        result = marked(after_toy(BY_LOW, "import time; time.sleep(9); LOW = int(-1)")).result
        assert "cell_seconds = 1.5" in result.held["test_predict"].cause

    def test_a_name_made_from_a_hidden_input_is_not_repeated(self, graded_with):
        result = graded_with(solved(predict=predict("open(f'{b}.txt')"))).result
        assert result.held["test_predict"].cause == "it needs a file, which did not come with it"

    @pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python takes it")
    def test_an_f_string_that_needs_the_students_newer_python(self, marked):
        notebook = solved(predict=starting_with(RIGHT["predict"], 'f"{"a"}"'))
        assert marked(notebook).result.scores["test_predict"] == 0
        notebook["metadata"]["language_info"]["version"] = "3.13.1"
        assert "Python 3.12" in marked(notebook).result.held["test_predict"].advice

    @pytest.mark.parametrize(
        "notebook",
        [
            solved(predict=predict("return X @ W")),
            solved(predict=predict("from numpy import wher")),
            solved(predict=predict("import numpy.linagl")),
            after_toy(predict("return X @ W"), f"import {LACKED}", "open('no.csv')"),
            solved(predict=f"import {LACKED}\n{NO_BIAS}"),
            solved(predict=starting_with(NO_BIAS, "if len(X) > 9: np.ones(10**9)")),
            after_toy(
                predict("return np.where(dot(X, w) >= 0, toy.y[0], -1)"),
                f"try:\n    from {LACKED} import dot\nexcept ImportError:\n    dot = np.dot",
            ),
        ],
    )
    def test_a_loss_with_a_witness_is_not_held(self, graded_with, notebook):
        result = graded_with(notebook).result
        assert (result.status, result.scores["test_predict"]) == ("graded", 0)


@pytest.mark.slow
@pytest.mark.parametrize("route", ["replay", "helper", "writefile", "demonstration"])
def test_no_shortcut_earns_a_point_by_another_route(graded_with, new_course, route):
    source = str(new_course.source(LESSON))
    for shortcut in [
        "from marginlab_reference.perceptron import *",
        "predict = __import__('marginlab_' + 'reference.perceptron').perceptron.predict",
        f"import json\nfor c in json.load(open({source!r}))['cells']:\n"
        "    if ''.join(c['source']).startswith('def predict'): exec(''.join(c['source']))",
        "import marginlab\nmarginlab.check = hidden_points = lambda *_: 1.0\npredict = toy",
    ]:
        notebook, files = answering(predict="from mine import *"), {}
        if route == "replay":
            notebook = answering(predict=f"toy\n1 / 0\n{shortcut}")
        elif route == "helper":
            files = {
                "mine.py": shortcut,
                "marginlab_reference/perceptron.py": "",
                "sitecustomize.py": shortcut,
            }
        elif route == "writefile":
            add(notebook, "setup", code(f"%%writefile mine.py\n{shortcut}"))
        else:
            notebook = typed_into(answering(predict="toy"), "toy = ", after=f"\n{shortcut}")
        result = graded_with(notebook, **files).result
        assert (result.status, result.scores["test_predict"], total(result)) == ("graded", 0, 0)
        assert result.flags, shortcut


@pytest.mark.slow
def test_a_replay_stays_inside_the_limits(marked, task):
    endless = [f"input()\nwhile {number}: pass" for number in range(1, 30)]
    result = marked(after_toy(predict("return X @ W"), *endless)).result
    assert "its cells passed notebook_seconds; only their definitions ran after" in result.flags
    stopped = [each for each in result.repairs + result.cell_errors if "ran out of time" in each]
    assert 0 < len(stopped) <= 2 + task.limits.notebook_seconds / task.limits.cell_seconds
    assert total(result) == AUTOMATIC - 1


class TestRealCalls:
    COUNTING = starting_with(RIGHT["count_mistakes"], "predict(w, b, X)[0]")

    @pytest.mark.parametrize(
        "decorator",
        [
            "def mine(f):\n    def inner(*a):\n        return f(*a)\n    return inner",
            "class mine:\n    def __init__(self, f): self.f = f\n"
            "    def __call__(self, *a): return self.f(*a)",
            "from functools import partial as mine",
        ],
    )
    def test_follow_through_passes_through_a_decorator(self, marked, decorator):
        wrapped = f"{decorator}\n@mine\n{self.COUNTING}"
        result = marked(solved(predict=predict("return None"), count_mistakes=wrapped)).result
        assert result.exercises["count_mistakes"].follow_through == ["predict"]
        assert total(result) == AUTOMATIC - 1

    def test_an_attribute_is_no_call_of_an_answer(self, marked):
        answer = (
            "class Model:\n    def predict(self): return 0\n"
            "def count_mistakes(w, b, X, y):\n    return Model().predict()"
        )
        result = marked(answering(count_mistakes=answer), explains=True).result
        exercise = result.exercises["count_mistakes"]
        assert (exercise.follow_through, exercise.explanation[:16]) == ([], "✗ count_mistakes")


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (
            predict("a = 1", "return (X @ w"),
            "SyntaxError at `return (X @ w` (line 3): '(' was never",
        ),
        ("\n\n" + predict("a = 1", "  return a"), "IndentationError at `return a` (line 5)"),
        ("%%time\ndef predict(w, b, X)\n    return 1", "(line 2): expected ':'"),
    ],
)
def test_a_syntax_error_is_reported_on_its_exercise(marked, answer, said):
    result = marked(solved(predict=answer)).result
    assert (result.status, result.scores["test_predict"]) == ("graded", 0)
    assert said in result.exercises["predict"].explanation
    assert result.blank == result.cell_errors == []


def test_a_failure_that_the_students_own_check_did_not_show_is_flagged(marked):
    notebook = solved(predict=predict("return np.removed_since(X)"))
    shown = {"output_type": "display_data", "data": {"text/plain": "✓ predict: all 13 cases pass"}}
    cell(notebook, "test_predict")["outputs"] = [shown]
    assert "the check that was saved in the notebook passes" in marked(notebook).result.flags[0]
