"""Late penalties, by [late] or by the plugin that nbgrader_config.py names, but never by both."""

import logging
from functools import cached_property
from typing import Any

from marginlab_grader.course.folder import CONFIG_FILE, Course, importing_from, nbgrader_config
from marginlab_grader.course.policy.late import seconds_between
from marginlab_grader.course.settings import SETTINGS_FILE
from marginlab_grader.course.standing import Standing
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.views import read
from marginlab_grader.views.write import transaction


def has_nbgrader_penalty(course: Course) -> bool:
    config = nbgrader_config(course)
    method = config.LateSubmissionPlugin.get("penalty_method", "none")
    return method != "none" or "plugin_class" in config.AssignLatePenalties


class Penalties:
    """Each is worked out afresh: due times, extensions and manual marks all change it."""

    def __init__(self, course: Course, lesson: str) -> None:
        if course.late and has_nbgrader_penalty(course):
            raise UserError(
                f"Late work has two penalties: [late] in {SETTINGS_FILE}, and penalty_method or "
                f"plugin_class in {CONFIG_FILE}. Remove one of them."
            )
        self._course, self._lesson = course, lesson
        self.stored = read.late_penalties(course, lesson)

    def apply(self, row: Standing) -> None:
        if (late := row.lateness) is None:
            return
        if self._course.late:
            row.penalty = late.penalty(row.earned, row.maximum)
            row.how_late = late.arithmetic(row.earned, row.maximum)
        elif late.days and self._plugin:
            seconds = seconds_between(late.due, late.time)
            scores = self._scores[row.work_of].values()
            row.penalty = sum(self._ask_plugin(row.student, score, seconds) for score in scores)
            said = f"Penalty, by the rule in {CONFIG_FILE}: {plain_number(row.penalty)}."
            row.how_late = [*late.arithmetic(row.earned, row.maximum), said]

    def store(self, penalties: dict[str, float]) -> None:
        """Write those that have changed, each spread over the student's notebooks."""
        rows = []
        for student, penalty in penalties.items():
            if abs(penalty - self.stored.get(student, 0.0)) > 1e-9:
                for notebook, score in self._scores[student].items():
                    share = min(penalty, max(score, 0.0))
                    rows.append((share or None, notebook))
                    penalty -= share
        if rows:
            update = "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?"
            with transaction(self._course) as book:
                book.executemany(update, rows)

    @cached_property
    def _scores(self) -> dict[str, dict[str, float]]:
        return read.notebook_scores(self._course, self._lesson)

    @cached_property
    def _plugin(self) -> Any:
        if not has_nbgrader_penalty(self._course):
            return None
        from nbgrader.preprocessors import AssignLatePenalties  # slow

        config, log = nbgrader_config(self._course), logging.Logger("lateness")
        try:
            with importing_from(self._course):
                rules = AssignLatePenalties(config=config, log=log)
                rules.init_plugin()
        except Exception as error:
            raise _failed(error) from None
        return rules.plugin_inst

    def _ask_plugin(self, student: str, score: float, seconds: float) -> float:
        try:
            with importing_from(self._course):
                penalty = self._plugin.late_submission_penalty(student, score, seconds)
            return min(max(float(penalty or 0), 0.0), score)
        except Exception as error:
            raise _failed(error) from None


def _failed(error: Exception) -> UserError:
    return UserError(f"The late penalty in {CONFIG_FILE} failed: {type(error).__name__}: {error}")
