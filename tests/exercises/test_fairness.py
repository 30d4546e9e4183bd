"""The checks pass right answers, catch wrong ones and name the mistakes that they know."""

import pytest

from marginlab.checking.key import public_key
from marginlab.checking.trial import try_answer
from marginlab_grader.authoring.fairness import faults, survives
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.authoring.mutants import mutants
from tests.support.catalogue import each_exercise

SEEDS = ["a", "b", "c"]


@each_exercise
def test_the_visible_check_is_fair(lesson, exercise):
    assert list(faults(exercise, public_key(lesson).exercises[exercise.name])) == []


@pytest.mark.slow
@each_exercise
@pytest.mark.parametrize("seed", SEEDS)
def test_the_hidden_check_is_fair(lesson, exercise, seed):
    assert list(faults(exercise, exercise_key(exercise, seed))) == []


@each_exercise
def test_there_are_other_right_answers_and_known_mistakes(lesson, exercise):
    assert len(exercise.right_answers) >= 2
    assert len(exercise.mistakes) >= 3
    questions = [mistake.question for mistake in exercise.mistakes]
    assert len(set(questions)) == len(questions)
    assert all("?" in question for question in questions)


@pytest.mark.slow
@each_exercise
def test_hidden_cases_are_the_visible_kinds_with_other_numbers(lesson, exercise):
    public, hidden = public_key(lesson).exercises[exercise.name], exercise_key(exercise, "a")
    assert [(c.kind, c.edge) for c in hidden.cases] == [(c.kind, c.edge) for c in public.cases]
    table = {repr(case.arguments.values()): case.expected for case in public.cases}

    def from_the_table(*arguments):
        expected = table[repr(dict(enumerate(arguments)).values())]
        values = expected.values or expected.data
        return values if len(values) > 1 else values[0]

    assert try_answer(public, from_the_table)[1].credit > 0
    assert try_answer(hidden, from_the_table)[1].credit == 0


@pytest.mark.slow
@each_exercise
def test_every_mutant_is_caught_or_shown_to_be_equivalent(lesson, exercise):
    for key in (public_key(lesson).exercises[exercise.name], exercise_key(exercise, "a")):
        survivors = {m.lines for m in mutants(exercise.source) if survives(exercise, key, m, 3)}
        assert survivors == set(exercise.equivalent_mutants)
