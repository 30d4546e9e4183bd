"""Drivers, judges and secrets: what a result earns, and what an author is told."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from marginlab.checking import rulings
from marginlab.checking.key import LessonKey
from marginlab.checking.report import explain
from marginlab.checking.trial import try_answer
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.publish.edits import _test_the_tests
from marginlab_grader.publish.exercise_cells import exercise_cells

DOUBLING = """\
import numpy as np
from marginlab_grader.authoring import Case, Exercise

def double(x):
    "Twice x."
    return 2 * x

e = Exercise(double, 2)

@e.cases
def cases(rng):
    yield Case("some", {"x": rng.normal(size=3)})
    yield Case("one", {"x": rng.normal(size=1)}, edge=True)
"""
CLOSE = "assert np.allclose(got, expected), 'Not twice.'"


def judged(*lines, above=""):
    body = "".join(f"    {line}\n" for line in lines)
    return f"{DOUBLING}{above}\n@e.judge\ndef ruling(got, expected, case: Case):\n{body}"


@pytest.fixture
def declare(tmp_path):
    """Gives the public key, as students get it, and the warnings of `release`."""

    def run(text):
        (tmp_path / "exercises.py").write_text(text)
        declared = Declared.of("own", tmp_path / "exercises.py")
        warnings = _test_the_tests(declared, "seed")
        shipped = LessonKey.from_json(json.loads(json.dumps(declared.public.to_json())))
        return next(iter(shipped.exercises.values())), warnings

    return run


def report_on(key, answer):
    outcomes, verdict = try_answer(key, answer)
    return verdict.credit, verdict.stage, explain(key, outcomes, verdict).text()


def test_the_lowest_share_counts_and_an_edge_case_costs_at_most_half(declare):
    key = declare(judged("print('Counted.')", "return np.isclose(got, expected).mean()"))[0]
    credit, _, text = report_on(key, lambda x: 2 * x * (np.arange(len(x)) < 2))
    assert credit == pytest.approx(2 / 3)
    assert "Counted." in text and "it earns 66.7% of the points" in text
    assert report_on(key, lambda x: 2 * x * (len(x) > 1))[0] == 0.5
    assert report_on(key, lambda x: np.multiply(x, 2, out=x))[:2] == (0, "changed arguments")


@pytest.mark.parametrize(
    "breaking", ["1 / 0", "return 2", "return 'good'", "return np.nan", "exit()", "while 1: pass"]
)
@pytest.mark.slow
def test_a_judge_that_breaks_decides_nothing_unless_the_shape_is_wrong(
    declare, monkeypatch, breaking
):
    key = declare(
        judged("if np.size(got) and np.all(np.asarray(got) == 7):", f" {breaking}", CLOSE)
    )[0]
    monkeypatch.setattr(rulings, "JUDGE_SECONDS", 0.1)
    with ThreadPoolExecutor(1) as pool:  # as in a worker of Dask, where no signal arrives
        _, stage, text = pool.submit(report_on, key, lambda x: [7] * len(x)).result()
    assert stage == "not judged" and "a person decides" in text
    _, stage, text = report_on(key, lambda x: [7] * 5)
    assert stage == "wrong value" and "a list of length 5, but the check expects" in text
    # Another case has lost all the points, so there is nothing for a person to decide.
    assert report_on(key, lambda x: x if len(x) > 1 else [7])[:2] == (0, "wrong value")


def test_a_judge_cannot_change_the_key_or_remember_a_call(declare):
    lines = CLOSE, "assert SEEN == [1]", "SEEN.append(2)", "expected *= 0", "case.arguments.clear()"
    key = declare(judged(*lines, above="SEEN = []\nSEEN.append(1)"))[0]
    assert [report_on(key, lambda x: x + x)[0] for _ in range(2)] == [1, 1]


def changed(old, new, text=DOUBLING):
    assert old in text
    return text.replace(old, new)


SOME = '{"x": rng.normal(size=3)}'
TINY = changed("2 * x", "float(np.exp(-30 - x @ x))")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            judged("assert (got == double(case.arguments['x'])).all()"),
            "reaches the ref.*`expected`",
        ),
        (judged("helper(got)", above="def helper(x): return double(x)"), "through line 14"),
        (judged("TABLE[0]", above="TABLE = {}\nTABLE[0] = double(1)"), "through line 15"),
        (judged("e.reference(got)"), "reaches the reference"),
        (judged("from marginlab_reference import sgd"), "reaches the reference"),
        (DOUBLING + "@e.driver\ndef run(f, x):\n    return double(x)", "driver's first argument"),
        (DOUBLING + "@e.driver\ndef run(f, x):\n    f(x)", "its driver returns nothing"),
        (DOUBLING + "@e.driver\ndef run(x):\n    return x", "takes after the answer"),
        (DOUBLING + "e.judge(lambda got, expected, case: None)", "with `def`"),
        (judged("got == expected"), "always gives `None` passes.*judge stricter"),
        (judged("return got.lenght"), "reference's result for 'some', `ruling` raised Attr"),
        (TINY, "always gives `0.0` passes.*absolute=0"),
        (changed(SOME, SOME + ", secret=1"), "no judge to read it"),
        (changed(SOME, '{"x": np.sin}'), "`x` of 'some' is an ufunc.*driver"),
        (changed(SOME, '{"x": __import__("pandas").DataFrame()}'), "a DataFrame.*its columns"),
        (changed(SOME, '{"x": np.zeros(6 * 10**6)}'), "`x` of 'some' is an array.*5,000,000"),
        (changed("2 * x", "x + np.random.rand()"), "unseeded random start. Add a judge"),
        (changed("2 * x", "iter(x)"), "not plain data. Let a driver"),
        (changed("double, 2", "double, 2, allow=['scikit-learn']"), "as they are imported"),
        (changed("double, 2", "double, 2, seconds='30'"), "seconds must be a number"),
        (changed("def double(x):", "class double:\n  def f(self, x):"), "needs a driver"),
    ],
    ids=lambda value: value[:25] if "\n" not in value else "",
)
def test_a_fault_is_refused_with_its_remedy(declare, text, said):
    with pytest.raises(UserError, match=said):
        declare(text)


def test_tiny_results_are_told_from_zero_with_no_absolute_tolerance(declare):
    key = declare(changed("double, 2", "double, 2, absolute=0", TINY))[0]
    assert report_on(key, lambda x: 0.0)[0] == 0
    assert report_on(key, lambda x: np.exp(-30) * np.prod(np.exp(-(x**2))))[0] == 1


def test_what_students_could_read_is_warned_of_and_each_mutant_once(declare):
    text = judged("assert np.allclose(got, twice(case.arguments['x']))")
    text = (
        changed("return 2 * x", "return twice(x) + max(0, 0)", text) + "def twice(x): return 2 * x"
    )
    warnings = declare(changed(SOME, SOME + ", secret=list(range(20))", text))[1]
    assert len(set(warnings)) == len(warnings)
    for part in ["`-1` for `0`", "can read `twice`", "can read the secret of 'some'"]:
        assert sum(part in each for each in warnings) == 1


def test_a_class_gives_students_its_public_methods_and_no_helper(tmp_path):
    (tmp_path / "exercises.py").write_text(
        changed(
            'def double(x):\n    "Twice x."\n    return 2 * x',
            "def _sum(a):\n    return a + a\n\n"
            "class double:\n"
            "    def _hidden(self, x):\n        return _sum(x)\n\n"
            "    @staticmethod\n    def make():\n        return double()\n\n"
            "    def run(self, x):\n        # a hint\n        return self._hidden(x)",
        )
        + "@e.driver\ndef run(double, x):\n    return double.make().run(x)"
    )
    declared = Declared.of("own", tmp_path / "exercises.py")
    pieces = declared.in_a_notebook("double")[1]
    given = "".join(head for head, _ in pieces)
    assert given.split() == [
        "class",
        "double:",
        "@staticmethod",
        "def",
        "make():",
        "def",
        "run(self,",
        "x):",
    ]
    namespace = {}
    exec(exercise_cells("own", declared.exercises["double"], pieces, "")[0].source, namespace)
    assert report_on(declared.public.exercises["double"], namespace["double"])[0] == 1
