"""Grading the one submission in Gradescope's folder layout."""

import json
import os
import sys
import tempfile
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from marginlab_grader.autograding.assignment import grade_attempt
from marginlab_grader.autograding.prepare import course_tasks
from marginlab_grader.autograding.task import Task
from marginlab_grader.course.folder import Course
from marginlab_grader.course.handed_in import Expected, HandedIn, weigh
from marginlab_grader.course.result import Result
from marginlab_grader.intake.hand_in import rank_notebooks, read_entry
from marginlab_grader.lms.archive import Archive, CannotRead
from marginlab_grader.notebook.cells import TEST_PREFIX, Notebook, grade_id, points_of
from marginlab_grader.notebook.joined import joined
from marginlab_grader.notebook.roles import role_of
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.sandbox.launch import Sandbox

# What fits beside the grader in Gradescope's default 768 MB, and in 10 minutes of half a processor.
MOST_MEMORY_MB = 350
MOST_NOTEBOOK_SECONDS = 60
KEPT_FROM_STUDENTS = ("source", "submission", "results")  # as run_autograder has them
SECOND_USER = "nobody"


def main(root: Path) -> None:
    course = Course.open(root / "source" / "course")
    usual, asked = course.limits, course.gradescope
    limits = replace(
        usual,
        memory_mb=asked.memory_mb or min(usual.memory_mb, MOST_MEMORY_MB),
        notebook_seconds=asked.notebook_seconds
        or min(usual.notebook_seconds, MOST_NOTEBOOK_SECONDS),
    )
    (lesson,) = course.lessons()
    course = replace(course, limits=limits)
    tasks, expected = course_tasks(course, lesson), Expected.of(course, lesson)
    secrets = [str(root / name) for name in KEPT_FROM_STUDENTS]
    user = SECOND_USER if os.getuid() == 0 else ""
    with closing(Sandbox(limits, secrets, user=user)) as sandbox:
        best = _best_notebook(root / "submission", expected, tasks, sandbox)
        content, files = (best.content, best.files) if best else (None, {})
        tasks = [replace(task, explains=True) for task in tasks]
        result = grade_attempt(tasks, content, sandbox, files).result
    # Gradescope shows what is printed to instructors only.
    for note in [*result.flags, *result.repairs]:
        print(note)
    for protection in result.missing_protections:
        print(f"The student's code ran without this protection: {protection}")
    results = _results(lesson, result, joined(course.read_sources(lesson)))
    results["output_format"] = "text"  # by default it would be read as HTML
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=1))


def _best_notebook(
    folder: Path, expected: Expected, tasks: list[Task], sandbox: Sandbox
) -> HandedIn | None:
    files = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Archive(folder, Path(scratch))) as archive,
    ):
        for entry in archive.entries:
            with suppress(CannotRead):
                if not entry.is_clutter:
                    content = read_entry(entry, expected.limits)
                    files.append(weigh(entry.name, entry.parts[-1], content, expected))
    ranked = rank_notebooks(files, expected, lambda: (tasks, sandbox))
    if ranked[1:]:
        print(f"Of several notebooks, {ranked[0].entry} is graded: it earns or answers most.")
    return ranked[0] if ranked else None


def _results(lesson: str, result: Result, source: Notebook) -> dict[str, Any]:
    points = points_of(source)
    automatic = [grade_id(cell) for cell in source["cells"] if role_of(cell, []) == "plain test"]
    if result.status in ("unreadable", "wrong lesson"):
        return {"score": 0, "output": f"NOT GRADED: {result.cause}. Please hand in again."}
    # Gradescope has no blank score, so each of these has 0 until a person changes it.
    waiting = {c: _why_it_waits(c, result) for c in automatic if result.scores.get(c) is None}
    for cell, hold in result.held.items():
        print(f"{cell} waits for you: {hold.cause}. {hold.advice}")
    tests = []
    for number, cell in enumerate(automatic, 1):
        name, score = cell.removeprefix(TEST_PREFIX), result.scores.get(cell) or 0.0
        said = []
        if cell in waiting:
            said = [f"NOT GRADED: {waiting[cell]}."]
        elif exercise := result.exercises.get(name):
            said = [exercise.explanation, exercise.further_question]
            said += [
                f"Graded with a right {each} in place of yours." for each in exercise.follow_through
            ]
        tests.append(
            {
                "name": name,
                "number": str(number),
                "score": score,
                "max_score": points[cell],
                "status": "passed" if score == points[cell] and cell not in waiting else "failed",
                "output": "\n".join(filter(None, said)),
                "output_format": "text",
                # Shown at once, the hidden cases could be probed by handing in again and again.
                "visibility": "after_published",
            }
        )
    received = f"Your notebook of {lesson} was read. A person marks the written answers."
    notices = [
        f"NOT GRADED: {why}. Tell your instructor. Until a person looks, "
        f"{cell.removeprefix(TEST_PREFIX)} has 0 of {points[cell]:g}."
        for cell, why in waiting.items()
    ]
    output = "\n".join([*notices, received, *result.cell_errors])
    return {"score": sum(test["score"] for test in tests), "output": output, "tests": tests}


def _why_it_waits(cell: str, result: Result) -> str:
    if cell in result.not_given:
        return "your notebook is from before this question was added"
    if cell in result.held:
        return result.held[cell].cause
    return result.cause or "the grader gave it no mark"


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]).resolve())
    except UserError as error:  # for the instructor. Students are told that it was not graded
        sys.exit(f"marginlab: {error}")
