"""What the sheets ask. tests/benchmarks/quiz.py does the same for 300 students of each lesson."""

import math
import random
import re
import shutil
from dataclasses import replace

import pytest

from marginlab.checking.key import public_key
from marginlab_grader.demo.students import filled_in, right_answers, simulated_notebook
from marginlab_grader.exercises import exercises_of
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.quiz.bank import topics_of
from marginlab_grader.quiz.notation import NotByHand, written_input
from marginlab_grader.quiz.own_code import OwnAnswer, faults_in, own_answers
from marginlab_grader.quiz.tiny import TINY
from tests.support.catalogue import each_lesson
from tests.support.courses import files_in, marginlab, submit
from tests.support.notebooks import LESSON
from tests.support.own import OWN, WORDS, answered, own_lesson
from tests.support.pages import Page, words_of
from tests.support.quizzes import (
    body_of,
    guessing_rates,
    printed_sheets,
    right_letters,
    without_long_exercises,
)

MORE_SLIPS = """
counting.slip("never_adds", {"counts.get(word, 0) + 1": "1"}, "What if a word comes again?")
counting.slip("starts_at_one", {"word, 0": "word, 1"}, "How often has a new word been seen?")
"""


@pytest.fixture(scope="module")
def predict():
    declared = Declared.of(LESSON)
    declared.exercises = {"predict": declared.exercises["predict"]}
    return declared, topics_of(declared, public_key(LESSON).exercises, "seed")[0][0]


@pytest.mark.slow
@each_lesson
def test_exactly_one_choice_is_right_and_guessing_does_not_find_it(fresh, lesson):
    released, rng = read_source(fresh.course.released(lesson)), random.Random(lesson)
    fresh.run(
        "roster", fresh.write("c.csv", "student,name\n" + "".join(f"s{n},\n" for n in range(40)))
    )
    for number in range(2):
        work = without_long_exercises(lesson, simulated_notebook(lesson, released, rng, 0.9))
        submit(fresh.course, f"s{number}", work, lesson)
    fresh.run("grade")
    passed_over = re.findall(r"No question on (\w+)", fresh.run("quiz", lesson, "--out", "quiz"))
    assert set(passed_over) == exercises_of(lesson).keys() - TINY.keys()
    assert "1e-9" not in (fresh.root / "quiz" / "quiz.html").read_text("utf-8")
    sheets = printed_sheets(fresh.root / "quiz")
    for questions, key in sheets.values():
        assert [right_letters(lesson, each) for each in questions] == list(key)
        assert len({repr(each) for each in questions}) == 6
    rates = guessing_rates(sheets)
    assert max(rate for rule, rate in rates.items() if "middle" not in rule) < 0.37


def test_a_sheet_shows_only_its_students_own_code(quizzed):
    sheets = printed_sheets(quizzed.root / "quiz")
    for student, which in [("007", 0), ("s2", 1), ("s3", 1)]:
        on_code = [each for each in sheets[student][0] if each.changed]
        assert len(on_code) == 2
        for each in on_code:
            theirs = [*exercises_of(LESSON)[each.exercise].right_answers.values()][which]
            assert body_of(each.original) == body_of(theirs) != body_of(each.changed)
    assert [bool(each.given) for each in sheets["s4"][0]] == [True] * 6
    assert sheets["s2"] != sheets["s3"]
    for questions, key in sheets.values():
        assert [right_letters(LESSON, each) for each in questions] == list(key)
    page = (quizzed.root / "quiz" / "quiz.html").read_text("utf-8")
    assert Page(page).active == [] and "Simulated <b>One</b> (007)" in words_of(page)


@pytest.mark.slow
def test_the_same_course_and_work_give_the_same_quiz(fresh, tmp_path):
    released = read_source(fresh.course.released(LESSON))
    submit(fresh.course, "s1", filled_in(released, right_answers(LESSON)))
    assert "Run `marginlab grade 01_perceptron` first" in fresh.refusal("quiz", 1, "--out", "quiz")
    fresh.run("grade")
    twin = shutil.copytree(fresh.root, tmp_path / "twin")
    fresh.run("quiz", 1, "--out", "quiz")
    marginlab("quiz", 1, "--out", "quiz", cwd=twin)
    assert files_in(twin / "quiz") == files_in(fresh.root / "quiz")


@pytest.mark.slow
def test_later_work_changes_no_sheet_and_a_new_student_gets_one(quizzed):
    before = printed_sheets(quizzed.root / "quiz")
    work = filled_in(read_source(quizzed.course.released(LESSON)), right_answers(LESSON))
    for student in ("007", "s4", "s5"):
        submit(quizzed.course, student, work)
    quizzed.run("grade")
    assert "4 had a sheet already" in quizzed.run("quiz", 1, "--out", "again")
    after = printed_sheets(quizzed.root / "again")
    assert any(each.changed for each in after.pop("s5")[0])
    assert after == before


def test_a_hidden_case_is_never_asked(predict):
    declared, topic = predict
    hidden = {"predict": replace(topic.key, cases=topic.key.cases[:5])}
    inputs = topics_of(declared, hidden, "seed")[0][0].key.cases
    shown = {written_input(case.arguments) for case in inputs}
    were_shown = [written_input(case.arguments) in shown for case in topic.key.cases[:6]]
    assert were_shown == [False] * 5 + [True]


@pytest.mark.parametrize(
    ("code", "suits"),
    [
        ("def f(x):\n    return np.sum(x)", True),
        ("%time 1\ndef f(x):\n    return g(x)\ndef g(x):\n    return x", True),
        ("def f(x):\n    return helper(x)\ndef helper(x):\n    return x", False),
        ("LIMIT = 0\ndef f(x):\n    return x > LIMIT", False),
        ("sum = np.mean\ndef f(x):\n    return sum(x)", False),
        ("def f(x):\n    return x\nf = abs", False),
        ("def f(x):\n    while x:\n        x -= 1\n    return x", False),
        ("def f(x):\n" + "    x += 1\n" * 9 + "    return x", False),
        ("def f(x:", False),
    ],
)
def test_only_code_that_can_be_read_alone_suits(code, suits):
    cells = [
        {"cell_type": "code", "source": source, "metadata": {"marginlab": {"role": role}}}
        for role, source in [("setup", "import numpy as np"), ("answer", code)]
    ]
    assert ("f" in own_answers(cells, ["f", "g"])) == suits


@pytest.mark.parametrize(
    ("parameters", "body", "has_faults"),
    [
        ("w, b, X", "return np.where(X @ w + b >= 0, 1, -1)", True),
        ("v, c, X", "return np.where(X @ v + c >= 0, 1, -1)", False),
        ("w, b, X", "return np.where(X @ w + b > 0, 1, -1)", False),
        ("w, b, X", "return __import__('os')._exit(0)", False),
        ("w, b, X", "return np.where(X @ w + b >= 0, 1, -1) if open(PATH, 'w') else 0", False),
    ],
)
def test_code_is_run_in_the_sandbox_and_must_be_right_there(
    predict, warm_sandbox, tmp_path, parameters, body, has_faults
):
    needs = f"import numpy as np\nPATH = {str(tmp_path / 'written')!r}"
    answer = OwnAnswer(f"def predict({parameters}):\n    {body}", needs)
    assert bool(faults_in(answer, predict[1].key, warm_sandbox, "seed")) == has_faults
    assert not (tmp_path / "written").exists()


def test_a_number_is_written_exactly_or_not_at_all():
    values = [-0.0, 2 / 3, 0.1 + 0.2, math.log(4 / 3), 2 - 4 * math.log(2), math.exp(-27)]
    written = "x = [0, 2/3, 0.3, log(4/3), 2 - 4 log(2), exp(-27)]"
    assert written_input({"x": values}) == written
    for value in (1e-20, 1 + 1e-9, math.pi, math.nan, math.inf):
        with pytest.raises(NotByHand):
            written_input({"x": value})


@pytest.mark.slow
def test_an_own_lesson_needs_three_known_mistakes(fresh):
    own_lesson(fresh.course, WORDS)
    fresh.run("roster", fresh.write("c.csv", "student,name\ns1,\ns2,\n"))
    said = fresh.refusal("quiz", OWN, "--out", "quiz")
    assert "gives 0 questions" in said and "count_words: it needs 3 known mistakes" in said
    fresh.write(f"solutions/{OWN}/exercises.py", WORDS + MORE_SLIPS)
    fresh.run("release", OWN, "--out", "students.zip")
    code = "def count_words(text):\n    ws = text.lower().split()\n    return dict(Counter(ws))"
    work = answered(fresh.course, count_words=f"from collections import Counter\n{code}")
    submit(fresh.course, "s1", work, OWN)
    fresh.run("grade")
    fresh.run("quiz", OWN, "--out", "quiz")
    for questions, key in printed_sheets(fresh.root / "quiz").values():
        assert len({each.given for each in questions}) == 6
        for question, letter in zip(questions, key, strict=True):
            words = eval(question.given.removeprefix("text = ")).lower().split()
            right = {word: words.count(word) for word in words}
            assert [eval(each) == right for each in question.choices] == [
                each == letter for each in "ABCD"
            ]


def test_a_plain_assignment_says_why_it_has_no_quiz(tiny):
    assert "no students yet" in tiny.refusal("quiz", "hw1", "--out", "quiz")
    tiny.run("roster", tiny.write("c.csv", "student,name\ns1,\n"))
    assert "It has no exercises.py" in tiny.refusal("quiz", "hw1", "--out", "quiz")
    assert not (tiny.root / "quiz").exists()
