"""Simulated students' notebooks, made from the exercises' right answers and known mistakes."""

import copy
import random
from collections.abc import Mapping

from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import WRITTEN_PREFIX, Notebook, grade_id

WRITTEN = (
    "A simulated answer: the margin is $m = y\\,(w \\cdot x + b)$, and $m \\le 0$ is a mistake."
)


def filled_in(released: Notebook, answers: Mapping[str, str]) -> Notebook:
    """The released notebook with these texts in the cells of these grade_ids."""
    notebook = copy.deepcopy(released)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(grade_id(cell), cell["source"])
    return notebook


def right_answers(lesson: str) -> dict[str, str]:
    return {name: exercise.source for name, exercise in exercises_of(lesson).items()}


def simulated_notebook(
    lesson: str, released: Notebook, rng: random.Random, skill: float
) -> Notebook:
    """Each answer is right with probability `skill`, and otherwise a known mistake or blank."""
    answers = {}
    for name, exercise in exercises_of(lesson).items():
        if rng.random() < skill:
            answers[name] = rng.choice([exercise.source, *exercise.right_answers.values()])
        elif rng.random() < 0.8:
            # As in a real class, a few mistakes are much more common than the rest.
            mistakes = [mistake.source for mistake in exercise.mistakes if not mistake.endless]
            weights = [1 / rank**2 for rank in range(1, len(mistakes) + 1)]
            answers[name] = rng.choices(mistakes, weights)[0]
    written = [name for name in map(grade_id, released["cells"]) if name.startswith(WRITTEN_PREFIX)]
    return filled_in(released, answers | dict.fromkeys(written, WRITTEN))
