"""What can be asked about a lesson: each exercise's tiny cases, and what its mistakes give."""

import hashlib
import inspect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from marginlab.checking.calls import call
from marginlab.checking.judge import stage_of
from marginlab.checking.key import Key, KeyCase
from marginlab.checking.plain import as_plain
from marginlab_grader.authoring import Exercise
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.plumbing.words import counted
from marginlab_grader.quiz.notation import NotByHand, written_input, written_result
from marginlab_grader.quiz.tiny import TINY, Size
from marginlab_grader.record.facts import QuizChoice

WRONG_CHOICES = 3
DRAWS, OWN_DRAWS = 150, 60
MOST_INPUTS = 28  # on which each change to a student's code is tried
MOST_VALUES = 12  # numbers and words, in a case of an instructor's own
MOST_DESCRIPTION = 500  # characters, so that six questions fit on a page
ONLY_FOR_A_COMPUTER = re.compile(
    r"[^.]*error must be below[^.]*\.| Warnings are allowed\.| is the threshold θ, and"
    r"| (But alpha comes from a solver|If no hyperplane separates the data, solve_qp).*"
)


class PassedOver(Exception):
    """The exercise gives no question. The text says why."""


@dataclass
class Worked:
    """This is a case with its right result, and at least three wrong ones."""

    given: str
    right: QuizChoice
    wrong: list[QuizChoice]


@dataclass
class Topic:
    """This is all that can be asked about one exercise."""

    key: Key  # its cases are the inputs for a changed answer
    signature: str
    description: str
    section: str
    worked: list[Worked]


def topics_of(
    declared: Declared, hidden: dict[str, Key], seed: str
) -> tuple[list[Topic], dict[str, str]]:
    """Returns the exercises that give questions, and for each other one the reason why not."""
    topics, passed_over = [], {}
    with declared.running():
        for name, exercise in declared.exercises.items():
            try:
                topics.append(_topic(exercise, hidden[name], seed, name in declared.own))
            except PassedOver as why:
                passed_over[name] = str(why)
    return topics, passed_over


def _topic(exercise: Exercise, hidden: Key, seed: str, is_own: bool) -> Topic:
    if hidden.has_code:
        raise PassedOver("it has a judge or a driver, so a case may have no single right result")
    description = " ".join((inspect.getdoc(exercise.reference) or "").split())
    description = ONLY_FOR_A_COMPUTER.sub("", description)
    if not 0 < len(description) <= MOST_DESCRIPTION:
        raise PassedOver(f"it needs a docstring of at most {MOST_DESCRIPTION} characters")
    if is_own:
        cases = inputs = _usable(exercise, hidden, _own_cases(exercise, seed))
    elif tiny := TINY.get(exercise.name):
        cases = _usable(exercise, hidden, _tiny_cases(exercise, seed, tiny.sizes))
        smallest = _tiny_cases(exercise, seed, [tiny.smallest]) if tiny.smallest else ()
        inputs = _usable(exercise, hidden, smallest)
        description = f"{description} {tiny.note}".strip()
    else:
        raise PassedOver("it takes too long by hand")
    if not cases:
        raise PassedOver(
            f"it needs a case that is drawn at random, with at most {MOST_VALUES} short numbers "
            "or words, and a result that can be written exactly"
        )
    if not (worked := list(_worked(exercise, hidden, cases))):
        raise PassedOver(
            f"it needs {WRONG_CHOICES} known mistakes that give different wrong results on one "
            f"small case, and has {counted(len(exercise.mistakes), 'known mistake')}"
        )
    parameters = inspect.signature(exercise.reference).parameters.values()
    plain = ", ".join(str(each.replace(annotation=each.empty)) for each in parameters)
    key = replace(hidden, cases=tuple(inputs[:MOST_INPUTS]), mistakes=())
    return Topic(key, f"{exercise.name}({plain})", description, exercise.section, worked)


def _tiny_cases(exercise: Exercise, seed: str, sizes: list[Size]) -> Iterator[KeyCase]:
    digest = hashlib.sha256(f"{seed} {exercise.name} {sizes}".encode()).digest()
    rng = np.random.default_rng(int.from_bytes(digest))
    parameters = inspect.signature(exercise.reference).parameters
    for number in range(DRAWS):
        drawn = TINY[exercise.name].draw(rng, *sizes[number % len(sizes)])
        arguments = {name: as_plain(drawn[name]) for name in parameters if name in drawn}
        expected = call(exercise.reference, arguments, exercise.returns)
        yield KeyCase("", False, arguments, expected)


def _own_cases(exercise: Exercise, seed: str) -> Iterator[KeyCase]:
    """These come from the author's own generator, which alone knows what a valid input is."""
    has_any = False
    for number in range(OWN_DRAWS):
        for case in exercise_key(exercise, f"{seed} {number}").cases:
            with suppress(NotByHand):
                values = re.findall(r"[\w./]+(?![\w./]| =)", written_input(case.arguments))
                is_long = any(re.search(r"\d{3}|\.\d\d", each) for each in values)
                if len(values) <= MOST_VALUES and not is_long and case.leeway is None:
                    has_any = True
                    yield case
        if number >= OWN_DRAWS // 10 and not has_any:
            return


def _usable(exercise: Exercise, hidden: Key, cases: Iterable[KeyCase]) -> list[KeyCase]:
    """A case is kept once, if it is no hidden one and every right answer gives the same result."""
    others = [exercise.compile(source) for source in exercise.right_answers.values()]
    seen, usable = set(), []
    for case in hidden.cases:
        with suppress(NotByHand):
            seen.add(written_input(case.arguments))
    for case in cases:
        with suppress(NotByHand):
            written_result(hidden, case.expected)
            if (given := written_input(case.arguments)) not in seen:
                seen.add(given)
                outcomes = (call(other, case.arguments, hidden.returns) for other in others)
                if all(stage_of(hidden, case, each) == "passed" for each in outcomes):
                    usable.append(case)
    return usable


def _worked(exercise: Exercise, key: Key, cases: list[KeyCase]) -> Iterator[Worked]:
    answers = [(m, exercise.compile(m.source)) for m in exercise.mistakes if not m.endless]
    for case in cases:
        right, behind = written_result(key, case.expected), defaultdict(list)
        for mistake, answer in answers:
            outcome = call(answer, case.arguments, key.returns)
            if stage_of(key, case, outcome) in ("wrong value", "wrong shape"):
                with suppress(NotByHand):
                    behind[written_result(key, outcome)].append(mistake)
        wrong, seen = [], {_without_brackets(right)}
        for text, mistakes in behind.items():
            if _without_brackets(text) not in seen:
                seen.add(_without_brackets(text))
                names = [each.name.replace("_", " ") for each in mistakes]
                hint = mistakes[0].question if len(mistakes) == 1 else ""
                wrong.append(QuizChoice(text, mistakes=names, hint=hint))
        if len(wrong) >= WRONG_CHOICES:
            yield Worked(written_input(case.arguments), QuizChoice(right), wrong)


def _without_brackets(text: str) -> str:
    """On paper, two results must differ in more than their shape."""
    return re.sub(r"[][(){},]", "", text)
