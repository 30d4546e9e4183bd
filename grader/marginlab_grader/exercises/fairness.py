"""`make fairness`: show, seed by seed, that the checks pass right answers and name wrong ones."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Annotated

import typer
from rich.progress import track

from marginlab.checking.calls import call_each
from marginlab.checking.judge import judge
from marginlab.checking.key import Key
from marginlab.checking.notebook import try_answer
from marginlab.checking.time_limit import cpu_limit
from marginlab_grader.exercises import exercises_of
from marginlab_grader.exercises.declare import Exercise
from marginlab_grader.exercises.keys import exercise_key
from marginlab_grader.lessons import LESSONS

ENDLESS_SECONDS = 0.5


def faults(exercise: Exercise, key: Key) -> Iterator[str]:
    """Each way in which `key` misjudges an answer that the exercise declares."""
    for name, source in ({"the reference": exercise.source} | exercise.right_answers).items():
        verdict = try_answer(key, exercise.compile(source))[1]
        if verdict.shown is not None:
            yield f"{key.name}: {name} fails '{key.cases[verdict.shown].kind}' ({verdict.stage})"
    inputs = [case.arguments for case in key.cases]
    for mistake in exercise.mistakes:
        limit = cpu_limit(ENDLESS_SECONDS if mistake.endless else 60)
        verdict = judge(
            key, call_each(exercise.compile(mistake.source), inputs, key.returns, limit)
        )
        if verdict.credit == 1 or bool(verdict.credit) != mistake.edge:
            yield f"{key.name}: {mistake.name} earns {verdict.credit:g} of the points"
        if verdict.mistake is None or verdict.mistake.name != mistake.name:
            yield f"{key.name}: {mistake.name} does not get its own diagnosis"


def faults_of_seed(lessons: list[str], seed: int) -> list[str]:
    return [
        f"seed {seed}, {fault}"
        for lesson in lessons
        for exercise in exercises_of(lesson).values()
        for fault in faults(exercise, exercise_key(exercise, str(seed)))
    ]


def main(lessons: Annotated[list[str] | None, typer.Argument()] = None, seeds: int = 200) -> None:
    lessons = lessons or list(LESSONS)
    with ProcessPoolExecutor() as pool:
        by_seed = pool.map(partial(faults_of_seed, lessons), range(seeds))
        found = [fault for each in track(by_seed, "Seeds", total=seeds) for fault in each]
    exercises = [exercise for lesson in lessons for exercise in exercises_of(lesson).values()]
    print(*found, sep="\n")
    print(
        f"{len(found)} faults in {seeds} seeds of {len(exercises)} exercises, with "
        f"{sum(len(exercise.mistakes) for exercise in exercises)} known mistakes and "
        f"{sum(len(exercise.right_answers) for exercise in exercises)} other right answers"
    )
    raise typer.Exit(bool(found))


if __name__ == "__main__":
    typer.run(main)
