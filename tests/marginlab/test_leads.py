"""A failed check points at a line, says what is off, and does no harm in finding out."""

import json
import os
import random
import re
import textwrap
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from marginlab.checking import trial
from marginlab.checking.key import PUBLIC_KEYS, public_key, public_lessons
from marginlab.checking.leads import find
from marginlab.checking.leads.find import find_lead
from marginlab.checking.report import explain
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.authoring.keys import exercise_key, lesson_key
from marginlab_grader.authoring.relatives import relatives
from marginlab_grader.exercises import exercises_of
from tests.support.catalogue import in_a_notebook, wrong_answers
from tests.support.notebooks import LESSON, blank, cell, predict

HERE = "  # here"
EXERCISES = {
    name: (lesson, exercise)
    for lesson in public_lessons()
    for name, exercise in exercises_of(lesson).items()
}


def checked(source, exercise=None, key=None, **names):
    """The report on an answer whose lesson's other answers are right."""
    source = textwrap.dedent(source).strip().replace(HERE, "")
    lesson = ""
    if exercise is None:
        lesson, exercise = EXERCISES[re.findall(r"(?m)^def (\w+)", source)[-1]]
        key = public_key(lesson).exercises[exercise.name]
    answer, others = in_a_notebook(lesson, exercise, source), list(exercises_of(lesson))
    answer.__globals__.update(names)
    outcomes, verdict = trial.try_answer(key, answer)
    return explain(key, outcomes, verdict, lead=find_lead(key, outcomes, verdict, answer, others))


def pointed(report):
    return [
        int(number) for number in re.findall(r"(?m)^ +(?:look at)? +line (\d+):", report.text())
    ]


def marked(source):
    return [at for at, line in enumerate(source.strip().splitlines(), 1) if line.endswith(HERE)]


FAULTS = {
    "a comparison": (
        """
        def support_vectors(w, b, X, y, tol=1e-5):
            scores = X @ w + b
            near = y * scores >= 1 + tol  # here
            return np.flatnonzero(near)
        """,
        "Check the comparison",
    ),
    "a missing factor": (
        """
        def dual_scores(alpha, b, X, y, X_new):
            w = X.T @ (alpha * y)
            offset = b * len(X_new)  # here
            return X_new @ w + offset
        """,
        "line 3: offset = b * len(X_new)",
    ),
    "a fault in the student's helper": (
        """
        def length(v):
            return np.sqrt(np.sum(v ** 3))  # here

        def distance_to_hyperplane(w, b, X):
            return np.abs(X @ w + b) / length(w)
        """,
        "(in length)",
    ),
    "indentation, in a trainer": (
        """
        def train_svm_sgd(X, y, C, orders, r0):
            w, b, t = np.zeros(X.shape[1]), 0.0, 0
            for order in orders:
                for i in order:
                    step = svm_sgd_step(w, b, X[i], y[i], learning_rate(r0, t), C, len(y))
                    t += 1
                w, b = step  # here
            return w, b
        """,
        "It is right with one visit to a single example; with one epoch of two examples",
    ),
    "an error that another answer raises": (
        """
        def train_svm_gd(X, y, C, steps, r0):
            w = np.zeros(len(X))  # here
            b = 0
            for t in range(steps):
                slope_w, slope_b = svm_subgradient(w, b, X, y, C)
                w, b = w - learning_rate(r0, t) * slope_w, b - learning_rate(r0, t) * slope_b
            return w, b
        """,
        "What does each of those two numbers count?",
    ),
    "an array as a condition": (
        """
        def zero_one_loss(m):
            loss = 0
            if m <= 0:  # here
                loss = 1
            return loss
        """,
        "Should the choice be made once, or for each entry?",
    ),
    "two values swapped": (
        """
        def to_canonical(w, b, X, y):
            least = functional_margins(w, b, X, y).min()
            return b / least, w / least  # here
        """,
        "come as (b, w)",
    ),
    "a column meets a row": (
        """
        def geometric_margin(w, b, X, y):
            scores = X @ w[:, None] + b
            margins = y * scores  # here
            return margins.min() / np.linalg.norm(w)
        """,
        "known from `functional_margins`",
    ),
    "a fraction among integers": (
        """
        def dual_scores(alpha, b, X, y, X_new):
            scores = np.arange(len(X_new))
            for row, x in enumerate(X_new):
                scores[row] = (alpha * y) @ X @ x + b  # here
            return scores
        """,
        "without its decimals",
    ),
    "no return": (
        """
        def hinge_loss(m):
            shortfall = 1 - m
            loss = np.maximum(0, shortfall)  # here
        """,
        "ends before any `return` runs",
    ),
    "sums kept in 32 bits": (
        """
        def train_averaged_perceptron(X, y, epochs):
            w, b, total_b = np.zeros(X.shape[1]), 0.0, 0.0
            total = np.zeros(X.shape[1], dtype=np.float32)  # here
            for i in np.tile(np.arange(len(y)), epochs):
                w, b = perceptron_update(w, b, X[i], y[i])
                total += w
                total_b += b
            return total / (epochs * len(y)), total_b / (epochs * len(y))
        """,
        "floats of 32 bits or fewer",
    ),
    "two names for one array": (
        """
        def train_averaged_perceptron(X, y, epochs):
            w = total = np.zeros(X.shape[1] + 1)  # here
            for z in np.tile(y[:, None] * add_bias_feature(X), (epochs, 1)):
                w += z * (w @ z <= 0)
                total += w
            return total[1:] / (epochs * len(y)), total[0] / (epochs * len(y))
        """,
        "`w` and `total` are one array",
    ),
    "a value that is made on one line and used on another": (
        """
        def log_prior(w, sigma):
            each = -np.log(sigma * np.sqrt(2 * np.pi)) - w ** 2 / (2 * sigma ** 2)  # here
            return each  # here
        """,
        "the fault may be in either",
    ),
    "a result that is so many times too large": (
        """
        def log_prior(w, sigma):
            each = -np.log(sigma * np.sqrt(2 * np.pi)) - w ** 2 / (2 * sigma ** 2)
            return sigma * each.sum()  # here
        """,
        "is `sigma` times the expected value",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_it_points_at_the_fault_and_says_what_is_off(fault):
    source, said = FAULTS[fault]
    report = checked(source)
    assert pointed(report) == marked(source)
    assert said in report.text()
    assert "__" not in report.text()


def report_on(answer):
    key = public_key(answer["lesson"]).exercises[answer["exercise"]]
    function = in_a_notebook(answer["lesson"], EXERCISES[key.name][1], answer["code"])
    tried = key, *trial.try_answer(key, function)
    return explain(*tried, lead=find_lead(*tried, function, list(exercises_of(answer["lesson"]))))


@pytest.mark.slow
def test_the_pointed_lines_are_the_labelled_ones():
    """`WRONG_ANSWERS=300` in the environment tries them all, and `-s` shows the count."""
    answers = random.Random(0).sample(wrong_answers(), int(os.environ.get("WRONG_ANSWERS", 30)))
    lines = [(each, line) for each in answers for line in pointed(report_on(each))]
    wrong = [(each["id"], line) for each, line in lines if line not in each["lines"]]
    print(f"{len(lines) - len(wrong)} of {len(lines)} pointed lines are right; not {wrong}")
    assert len(lines) >= 0.4 * len(answers)
    assert len(wrong) <= 0.05 * len(lines)


@pytest.mark.slow
@pytest.mark.parametrize("answer", wrong_answers("once_misled"), ids=lambda each: each["id"])
def test_an_edit_that_only_makes_up_for_a_fault_is_not_taken_for_it(answer):
    report = report_on(answer)
    assert set(pointed(report)) <= set(answer["lines"])
    assert not re.search("fractions|sign|one number for each row", " ".join(report.notes))


def test_a_value_that_is_always_zero_is_not_called_rounded():
    (answer,) = (each for each in wrong_answers() if each["id"] == "r3-086")
    assert "decimals" not in report_on(answer).text()


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("train_soft_svm", "margin_rows, slack_rows", "margin_rows", "G has 5 rows, but h has 10"),
        ("train_soft_svm", "margin_rows, slack_rows", "margin_rows", "`G` has shape (5, 7), but"),
        ("train_soft_svm", "-y, -np.eye(n)", "-y, -np.tri(n)", "its columns for the slacks"),
        ("train_soft_svm", "np.zeros(d + 1), np.f", "np.zeros(d), [1], np.f", "its entries for b"),
        ("train_soft_svm", "z[d])", "z[d - 1])", "`solve_qp` gives you the right solution"),
        ("solve_hard_dual", "signed @ signed.T", "np.triu(signed @ signed.T)", "not symmetric"),
        ("solve_hard_dual", "c=[0]", "c=[1]", "Your `c` has the right shape, but"),
        ("hard_svm_qp", "-np.ones(n)", "-np.ones(n + 1)", "G has 2 rows, but h has 3"),
    ],
)
@pytest.mark.slow
def test_the_block_of_a_program_that_disagrees_is_named(name, old, new, said):
    source = EXERCISES[name][1].source
    assert source.count(old) == 1
    report = checked(source.replace(old, new))
    assert said in report.text() and old not in " ".join(report.notes)


def test_a_program_whose_unknowns_come_in_another_order_is_not_blamed_for_that():
    report = checked(
        """
        def train_hard_svm(X, y):
            n, d = X.shape
            G = -y[:, None] * np.column_stack([np.ones(n), X])
            z = solve_qp(np.diag([0] + [1] * d), np.zeros(d + 1), G, -3 * np.ones(n))
            return z[1:], z[0]
        """
    )
    assert not re.search("`[PG]`", report.text())


def test_an_endless_answer_is_reported_on_the_case_where_it_did_not_end(monkeypatch):
    monkeypatch.setattr(trial, "CHECK_SECONDS", 0.3)
    (answer,) = (each for each in wrong_answers() if each["id"] == "r3-011")
    assert "It ran out of time on this input" in report_on(answer).text()


def test_a_wrong_idea_with_no_small_repair_gets_no_line():
    report = checked(
        """
        def geometric_margin(w, b, X, y):
            centre = np.median(X, axis=0)
            spread = np.std(X @ w)
            return np.tanh(centre @ w / (1 + spread))
        """
    )
    assert (pointed(report), report.notes) == ([], [])


def test_a_mistake_is_known_in_an_exercise_that_is_built_on_it():
    slip = next(m for m in EXERCISES["svm_subgradient"][1].mistakes if m.name == "mistakes_only")
    inlined = slip.source + EXERCISES["train_svm_gd"][1].source
    assert slip.question in checked(inlined.replace("svm_subgradient", "slope")).text()


def test_two_slips_at_once_give_the_first():
    exercise = EXERCISES["svm_objective"][1]
    slips = [m for m in exercise.mistakes if m.name in ("mean_for_sum", "half_forgotten")]
    for first, second in combinations(slips, 2):
        source = first.source
        for old, new in second.edits.items():
            source = new.join(source.rsplit(old, 1))
        text = checked(source).text()
        assert (first.question in text, second.question in text) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["train_perceptron", "train_svm_dcd"])
def test_relatives_are_the_same_on_a_processor_that_rounds_otherwise(name):
    def an_ulp_off(case):
        X = case.arguments["X"]
        return replace(
            case, arguments=case.arguments | {"X": np.where(X % 0.25, X * (1 + 2**-52), X)}
        )

    lesson, exercise = EXERCISES[name]
    key = public_key(lesson).exercises[name]
    moved = replace(key, cases=tuple(map(an_ulp_off, key.cases)))
    found, stored = (
        [number for each in listed for number in each.signatures]
        for listed in (relatives(exercise, moved, exercises_of(lesson)), key.relatives)
    )
    assert stored
    assert found == pytest.approx(stored, abs=1e-5)


def test_an_errors_text_alone_is_no_diagnosis():
    report = checked(predict("if X.any(axis=1):", "    return -1"))
    key = public_key(LESSON).exercises["predict"]
    assert [each.name for each in key.mistakes if each.question in report.text()] == []


def test_a_missing_constraint_is_not_blamed_on_the_datas_scale():
    slip = next(
        m for m in EXERCISES["solve_hard_dual"][1].mistakes if m.name == "balance_forgotten"
    )
    text = checked(slip.source).text()
    assert ("Is a constraint missing" in text, "rescale" in text) == (True, False)


def test_a_small_wrong_case_is_shown_before_a_large_one_that_overflows():
    report = checked("def log_prior(w, sigma):\n    return 7.0 if len(w) < 4 else np.inf")
    assert ("returned", "7") in report.rows


def longest_word(text):
    """The first of the longest words."""
    return max(text.split(), key=len)


def test_an_instructors_exercise_needs_no_known_mistakes():
    exercise = Exercise(longest_word, points=1)
    texts = ["a bb cc", "ccc a", "a bb dddd eeee"]
    exercise.cases(lambda rng: [Case(f"text {len(each)}", {"text": each}) for each in texts])
    source = """
        def longest_word(text):
            best = ""
            for word in text.split():
                if len(word) >= len(best):  # here
                    best = word
            return best
        """
    key = lesson_key("own", {exercise.name: exercise}, "public").exercises[exercise.name]
    assert pointed(checked(source, exercise, key)) == marked(source)


def test_the_search_leaves_variables_output_and_random_numbers_alone(capsys):
    seen, state = [], np.random.get_state()[1].copy()
    source = predict("seen.append(1)", "print(np.pi)", "return np.where(X @ w > -2 * b, 1, -1)")
    assert pointed(checked(source, seen=seen)) == [4]
    assert len(seen) == len(public_key(LESSON).exercises["predict"].cases)
    assert (capsys.readouterr().out, (np.random.get_state()[1] == state).all()) == ("", True)


@pytest.mark.parametrize(
    "touch",
    [
        "open(log, 'a').write('.')",
        "import pathlib; pathlib.Path(log).open('a').write('.')",
        "import os; os.system('printf . >> ' + log)",
        "with stream() as out: out.write('.')",
    ],
)
def test_an_answer_that_touches_files_is_not_run_again(touch, tmp_path):
    log = tmp_path / "log"
    source = predict(touch, "return np.where(X @ w + b < 0, 1, -1)")
    assert pointed(checked(source, log=str(log), stream=lambda: log.open("a"))) == []
    assert len(log.read_text()) == len(public_key(LESSON).exercises["predict"].cases)


@pytest.mark.slow
def test_edits_that_loop_or_allocate_are_survived():
    source = """
        def count_mistakes(w, b, X, y):
            done, room, size = 0, [0], 1000
            while done < 3:
                room += room
                done += 1
            spare = np.ones((size, size // 500))
            return int(np.sum(np.cos(y * (X @ w + b) * len(room)) > spare[0, 0] / 7))
        """
    assert checked(source).text().startswith("✗ count_mistakes")


def test_an_interrupt_stops_the_search(monkeypatch):
    def interrupted(search, may_combine):
        raise KeyboardInterrupt

    monkeypatch.setattr(find.Search, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        checked(predict("return np.where(X @ w + b < 0, 1, -1)"))


def test_a_right_answer_is_not_searched(monkeypatch):
    built = []
    monkeypatch.setattr(find, "Program", lambda *given: built.append(given))
    assert (checked(EXERCISES["predict"][1].source).sign, built) == ("✓", [])


def test_only_public_keys_have_a_ladder_and_relatives():
    hidden = exercise_key(EXERCISES["train_perceptron"][1], "a")
    public = public_key(LESSON).exercises["train_perceptron"]
    assert (hidden.ladder, hidden.relatives, len(public.ladder)) == ((), (), 4)
    assert "def " not in json.dumps(json.loads((PUBLIC_KEYS / f"{LESSON}.json").read_bytes()))


@pytest.mark.slow
def test_lines_are_numbered_as_the_cell_numbers_them(kernel):
    answer = "\n\n# my answer\n" + predict("scores = X @ w + b", "return 2 * (scores < 0) - 1")
    kernel.start_afresh()
    shown = list(map(kernel.run, [cell(blank(), "setup")["source"], answer, "check('predict')"]))
    assert "look at   line 6: return 2 * (scores < 0) - 1" in shown[-1]
