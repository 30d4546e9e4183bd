"""Reading the files that the instructor edits, for the standings."""

import logging
from functools import cache
from typing import Any

from marginlab_grader.course.folder import CONFIG_FILE, Course, importing_from, nbgrader_config
from marginlab_grader.course.people import Directory
from marginlab_grader.course.policy.extensions import EXTENSIONS_FILE, read_extensions
from marginlab_grader.course.policy.partners import PARTNERS_FILE, read_partners
from marginlab_grader.course.policy.tables import describe_misnamed
from marginlab_grader.course.releases import settings_digest
from marginlab_grader.course.settings import SETTINGS_FILE
from marginlab_grader.notebook.cells import points_of
from marginlab_grader.notebook.digests import grading_digest
from marginlab_grader.notebook.joined import joined
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.record.contents import Record
from marginlab_grader.standings.sources import Lesson, PenaltyPlugin, Sources


def read_sources(course: Course, record: Record, misnamed: dict[str, list[str]]) -> Sources:
    lessons, due = {}, course.due_times()
    for name in course.lessons():
        try:
            lessons[name] = lesson = read_lesson(course, name)
        except UserError:
            if record.attempts[name]:
                raise
            continue  # it is still being written, and stops no other lesson
        lesson.due, lesson.not_given = due.get(name), course.not_given.get(name, {})
        lesson.misnamed = misnamed.get(name, [])
        if record.attempts[name]:
            lesson.settings = settings_digest(course, name)
    directory = Directory(record.roster, record.with_work)
    extensions, partners = read_extensions(course, directory), read_partners(course, directory)
    for (name, student), extension in extensions.items():
        if name in lessons:
            lessons[name].extensions[student] = extension.days
    for (name, student), line in partners.items():
        if name in lessons:
            lessons[name].partners[student] = line.value
    for line in [*(each.line for each in extensions.values()), *partners.values()]:
        if line.lesson in lessons and not line.is_known:
            lessons[line.lesson].notes.append(
                f"{line.where}: no student {line.student!r} has handed anything in. "
                "Check the id; with `marginlab roster`, it is checked for you."
            )
    for table in (EXTENSIONS_FILE, PARTNERS_FILE):
        for said in describe_misnamed(course, table):
            for lesson in lessons.values():
                lesson.notes.append(said)
    return Sources(lessons, course.timezone, course.late, _penalty_plugin(course))


def read_lesson(course: Course, name: str) -> Lesson:
    notebooks = course.read_sources(name)
    try:
        points_of(source := joined(notebooks))
        return Lesson(name, notebooks, grading_digest(source))
    except (KeyError, TypeError, ValueError):
        raise UserError(f"A marked cell in solutions/{name} has no number of points.") from None


def _penalty_plugin(course: Course) -> PenaltyPlugin | None:
    """The penalty that nbgrader_config.py names, if it does."""
    config = nbgrader_config(course)
    method = config.LateSubmissionPlugin.get("penalty_method", "none")
    if method == "none" and "plugin_class" not in config.AssignLatePenalties:
        return None
    if course.late:
        raise UserError(
            f"Late work has two penalties: [late] in {SETTINGS_FILE}, and penalty_method or "
            f"plugin_class in {CONFIG_FILE}. Remove one of them."
        )

    @cache
    def plugin() -> Any:
        from nbgrader.preprocessors import AssignLatePenalties  # slow

        rules = AssignLatePenalties(config=config, log=logging.Logger("lateness"))
        rules.init_plugin()
        return rules.plugin_inst

    def penalty(student: str, score: float, seconds: float) -> float:
        try:
            with importing_from(course):
                asked = float(plugin().late_submission_penalty(student, score, seconds) or 0)
        except Exception as error:
            why = f"{type(error).__name__}: {error}"
            raise UserError(f"The late penalty in {CONFIG_FILE} failed: {why}") from None
        return max(0.0, min(asked, score))

    return penalty
