"""Taking up an instructor's edits: the students' version, and its stored release."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from marginlab.checking.key import COURSES_KEYS
from marginlab_grader.authoring.fairness import faults, weaknesses
from marginlab_grader.authoring.fixed_values import refuse_a_fixed_value
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.autograding.kept_tasks import keep_tasks
from marginlab_grader.autograding.prepare import current_tasks
from marginlab_grader.course.files_beside import files_beside, needed_by
from marginlab_grader.course.folder import CONFIG_FILE, Course, nbgrader_config
from marginlab_grader.course.lessons import supporting_files
from marginlab_grader.course.nbgrader_settings import settings_without_effect
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.notebook.cells import Files, Notebook, dump_notebook, parse_notebook
from marginlab_grader.notebook.review import broken_cells, refuse_tests_of_nothing
from marginlab_grader.notebook.roles import assign_roles
from marginlab_grader.notebook.strip import student_notebook
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.publish.leaks import Secrets
from marginlab_grader.publish.model_answers import refuse_failing_answers
from marginlab_grader.publish.own_lesson import bring_in_step
from marginlab_grader.standings.rows import refuse_to_lose_marks
from marginlab_grader.steps.opening import opened

Tell = Callable[[str], object]


@dataclass
class ForStudents:
    declared: Declared
    notebooks: dict[str, str]  # each one's text, by its name
    files: Files  # those beside them

    @property
    def lesson(self) -> str:
        return self.declared.lesson

    def all_files(self) -> Files:
        return {
            f"{name}.ipynb": text.encode() for name, text in self.notebooks.items()
        } | self.files


def take_up_edits(course: Course, lessons: list[str], tell: Tell) -> list[ForStudents]:
    """If any lesson is faulty, nothing is changed."""
    with opened(course, tell) as current:
        for line in settings_without_effect(course):
            tell(line)
        ready = [_review(course, lesson, tell) for lesson in lessons]
        for given, written in ready:
            sources = course.completed(given.lesson, written)
            refuse_to_lose_marks(current.standings(given.lesson), sources)
            refuse_failing_answers(course, given.declared, sources)
        for given, written in ready:
            _publish(course, given, written, tell)
        current.sources_changed()
        for lesson in lessons:
            if stale := sum(row.status == "stale" for row in current.standings(lesson).students):
                tell(
                    f"{lesson}: {stale} submissions have no total until you run `marginlab grade`."
                )
    return [given for given, _ in ready]


def _review(course: Course, lesson: str, tell: Tell) -> tuple[ForStudents, dict[str, Notebook]]:
    """What students would get, and the source notebooks, in step with exercises.py."""
    declared, written = Declared.of(lesson, course.declaration(lesson)), course.as_written(lesson)
    exercises = list(declared.exercises)
    bring_in_step(written, declared)
    given = ForStudents(declared, {}, {})
    bodies = {name: exercise.parts()[1] for name, exercise in declared.exercises.items()}
    warnings, all_originals = _test_the_tests(declared, course.seed()), []
    for name, source in course.completed(lesson, written).items():
        text = student_notebook(lesson, source, declared.public.release, nbgrader_config(course))
        originals = assign_roles(source, parse_notebook(text.encode()), exercises)
        refuse_tests_of_nothing(lesson, originals)
        Secrets(lesson, originals, bodies, course.seed()).refuse_in_cells()
        all_originals += originals
        warnings += broken_cells(name, originals, exercises)
        given.notebooks[name] = text
    beside = files_beside(course, lesson)
    given.files = needed_by((parse_notebook(t.encode()) for t in given.notebooks.values()), beside)
    Secrets(lesson, all_originals, bodies, course.seed()).refuse_in_files(beside)
    if kept_back := sorted(supporting_files(course.folder(lesson)).keys() - given.files.keys()):
        why = f"they are named like answers, or {CONFIG_FILE} ignores them"
        tell(f"{lesson}: these files stay back, as {why}: {', '.join(kept_back)}.")
    for warning in warnings:
        tell(f"Warning: {warning}.")
    return given, written


def _test_the_tests(declared: Declared, seed: str) -> list[str]:
    """Raises if a key misjudges the reference, a right answer or a known mistake, or is too lax."""
    found: list[str] = []
    with declared.running():
        for name in declared.own:
            exercise, public = declared.exercises[name], declared.public.exercises[name]
            hidden = exercise_key(exercise, seed)
            if misjudged := [*faults(exercise, public), *faults(exercise, hidden)]:
                raise ValueError(misjudged[0])
            refuse_a_fixed_value(public, hidden)
            found += [f"{name}: {each}" for each in weaknesses(exercise, public, hidden)]
    return [f"{declared.lesson}, {each}" for each in found]


def _publish(course: Course, given: ForStudents, sources: dict[str, Notebook], tell: Tell) -> None:
    lesson = given.lesson
    for name, stored in course.as_written(lesson).items():
        if (source := sources[name]) != stored:
            write_atomically(course.source(lesson, name), dump_notebook(source))
    tasks = current_tasks(course, lesson).pickled()  # records the old version and the new
    folder, files = course.released(lesson).parent, given.all_files()
    private = {path.name for path in course.folder(lesson).glob("private/**/*")}
    kept_back = supporting_files(course.folder(lesson)).keys() - files.keys()
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        if path.name in private or path.relative_to(folder).as_posix() in kept_back:
            path.unlink()  # it was shipped before
    for name, content in files.items():
        write_atomically(folder / name, content)
    for each in (folder, course.folder(lesson)):
        write_public_key(each, given.declared)
    keep_tasks(course, lesson, tasks)  # again, since the students' notebook is one of its inputs
    if given.files:
        tell(f"{lesson} ships with {', '.join(given.files)}.")


def write_public_key(folder: Path, declared: Declared) -> None:
    """So that `check` works in that folder, though the installed library lacks this key."""
    if declared.own:
        key = folder / COURSES_KEYS / f"{declared.lesson}.json"
        write_atomically(key, json.dumps(declared.public.to_json()))
