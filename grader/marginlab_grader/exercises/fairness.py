"""`make fairness`: show, seed by seed, that the checks pass right answers and name wrong ones."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Annotated

import typer
from rich.progress import track

from marginlab_grader.authoring.fairness import faults
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.exercises import exercises_of


def faults_of_seed(lessons: list[str], seed: int) -> list[str]:
    return [
        f"seed {seed}, {fault}"
        for lesson in lessons
        for exercise in exercises_of(lesson).values()
        if not exercise.seconds  # too slow for so many seeds; `make claims` tries it
        for fault in faults(exercise, exercise_key(exercise, str(seed)))
    ]


def main(lessons: Annotated[list[str] | None, typer.Argument()] = None, seeds: int = 200) -> None:
    lessons = lessons or list(LESSONS)
    with ProcessPoolExecutor() as pool:
        by_seed = pool.map(partial(faults_of_seed, lessons), range(seeds))
        found = [fault for each in track(by_seed, "Seeds", total=seeds) for fault in each]
    exercises = [exercise for lesson in lessons for exercise in exercises_of(lesson).values()]
    exercises = [exercise for exercise in exercises if not exercise.seconds]
    print(*found, sep="\n")
    print(
        f"{len(found)} faults in {seeds} seeds of {len(exercises)} exercises, with "
        f"{sum(len(exercise.mistakes) for exercise in exercises)} known mistakes and "
        f"{sum(len(exercise.right_answers) for exercise in exercises)} other right answers"
    )
    raise typer.Exit(bool(found))


if __name__ == "__main__":
    typer.run(main)
