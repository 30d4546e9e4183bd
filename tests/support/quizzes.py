"""Reading a printed quiz as a student sees it, and checking it with none of the quiz's own code."""

import ast
import html
import math
import re
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from marginlab_grader.demo.students import filled_in
from marginlab_grader.exercises import exercises_of
from marginlab_grader.plumbing.sheets import csv_bytes
from marginlab_grader.quiz.tiny import TINY
from tests.support.courses import read_csv
from tests.support.pages import code_in, words_of

CLASS_LIST = """\
student,name,email
007,Simulated <b>One</b>,one@example.org
s2,Simulated Two,two@example.org
s3,Simulated Three,three@example.org
s4,=Simulated Four,four@example.org
"""


@dataclass
class Printed:
    exercise: str
    choices: list[str]
    given: str = ""
    changed: str = ""
    original: str = ""


def printed_sheets(folder):
    """By student: the questions, and the key's letters."""
    sheets = (folder / "quiz.html").read_text("utf-8").split('<section class="sheet">')[1:]
    found = {}
    for sheet, row in zip(sheets, read_csv(folder / "key.csv"), strict=True):
        assert row["key to sheet"] in words_of(sheet)
        found[row["student"]] = list(map(_question, sheet.split("<li>")[1:])), row["answers"]
    return found


def without_long_exercises(lesson, notebook):
    """They give no question, and would only take time to grade."""
    long = exercises_of(lesson).keys() - TINY.keys()
    stubs = {name: f"def {name}(*given):\n    raise NotImplementedError" for name in long}
    return filled_in(notebook, stubs)


def keys_in(folder):
    return {row["student"]: row["answers"] for row in read_csv(folder / "key.csv")}


def earning(key, points):
    """Letters of which the first `points` are right."""
    return key[:points] + key[points:].translate(str.maketrans("ABCD", "BCDA"))


def filled(folder, answers):
    """A copy of answers.csv with these typed in."""
    rows = read_csv(folder / "answers.csv")
    rows = [row | {"answers": answers.get(row["student"], "")} for row in rows]
    (folder / "filled.csv").write_bytes(csv_bytes([list(rows[0]), *(r.values() for r in rows)]))
    return folder / "filled.csv"


def _question(item):
    texts = [html.unescape(each) for each in re.findall(r"<code>(?:<b>)?(.*?)</", item)]
    question = Printed(texts[0].partition("(")[0], texts[-4:])
    if code := code_in(item):
        lines, at = code[0].split("\n"), int(re.search(r"Line (\d+) was", item)[1]) - 1
        lines[at] = re.match(" *", lines[at])[0] + texts[1]
        question.changed, question.original = code[0], "\n".join(lines)
    else:
        question.given = texts[1]
    return question


def _value(text):
    text = re.sub(r"(\d) log", r"\1 * log", text)
    text = f"dict({text})" if re.match(r"\w+ = ", text) else text
    return eval(text, {"log": math.log, "exp": math.exp})


def _flat(value):
    parts = list(value.values()) if isinstance(value, dict) else value
    if isinstance(parts, list | tuple):
        return np.concatenate([[], *map(_flat, parts)])
    return np.ravel(value).astype(float)


def _result(function, given):
    arguments = {
        name: np.array(value, int if name in ("y", "y_pred", "orders") else float)
        if isinstance(value, list)
        else value
        for name, value in _value(given).items()
    }
    with redirect_stdout(None):
        return _flat(function(**arguments))


def _same(one, other):
    return one.shape == other.shape and np.allclose(one, other, rtol=0, atol=1e-7)


def right_letters(lesson, question):
    """Every choice that is right. The code is a simulated student's, so it may run here."""
    exercise = exercises_of(lesson)[question.exercise]
    if question.exercise in ("svm_subgradient", "svm_sgd_step"):  # any slope is right at 1
        for its in map(_value, [question.given] if question.given else question.choices):
            assert 1 not in np.ravel(
                its["y"] * (np.dot(its.get("X", its.get("x")), its["w"]) + its["b"])
            )
    if question.given:
        right = _result(exercise.reference, question.given)
        verdicts = [_same(_flat(_value(each)), right) for each in question.choices]
    else:
        old, new = map(exercise.compile, [question.original, question.changed])
        for each in question.choices:
            assert _same(_result(old, each), _result(exercise.reference, each))
        verdicts = [not _same(_result(old, each), _result(new, each)) for each in question.choices]
    return "".join(letter for letter, is_right in zip("ABCD", verdicts, strict=True) if is_right)


def body_of(code):
    (function,) = [each for each in ast.parse(code).body if isinstance(each, ast.FunctionDef)]
    return [ast.dump(each) for each in function.body[ast.get_docstring(function) is not None :]]


def guessing_rates(sheets):
    """The share of the points that each way to answer without working earns."""
    keys, earned = [key for _, key in sheets.values()], Counter()
    for key, neighbours in zip(keys, keys[1:] + keys[:1], strict=True):
        earned["a neighbour's"] += sum(a == b for a, b in zip(key, neighbours, strict=True))
        earned.update(f"always {letter}" for letter in key)
    for questions, key in sheets.values():
        for question, letter in zip(questions, key, strict=True):
            for rule, picked in _rules_of_thumb(question.choices):
                earned[rule] += ("ABCD".index(letter) in picked) / len(picked)
    return {rule: points / len("".join(keys)) for rule, points in earned.items()}


def _rules_of_thumb(texts):
    """Each rule, with the choices that tie under it."""
    values = [_flat(_value(each)) for each in texts]
    tokens = [set(enumerate(re.findall(r"[^][, ]+", each))) for each in texts]
    orders = {
        "length": list(map(len, texts)),
        "value by its first numbers": [tuple(each) for each in values],
        "value by its sum": [each.sum() for each in values],
        "value by its norm": [each @ each for each in values],
        "likeness of text": [
            sum(SequenceMatcher(None, a, b).ratio() for b in texts) for a in texts
        ],
        "likeness of characters": [
            sum((Counter(a) & Counter(b)).total() / len(a + b) for b in texts) for a in texts
        ],
        "likeness of parts": [sum(len(a & b) for b in tokens if b is not a) for a in tokens],
    }
    for name, measures in orders.items():
        ranked = sorted(measures)
        places = {"least": [0], "second": [1], "third": [2], "middle": [1, 2], "most": [3]}
        for place, ranks in places.items():
            wanted = [ranked[rank] for rank in ranks]
            yield f"{place} {name}", [at for at, each in enumerate(measures) if each in wanted]
