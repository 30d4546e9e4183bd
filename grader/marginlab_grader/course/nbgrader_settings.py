"""Naming the settings in nbgrader_config.py that have no effect here."""

import re

from marginlab_grader.course.folder import CONFIG_FILE, Course, nbgrader_config

# marginlab applies these, or nbgrader's own commands and pages do, as they always have.
IN_EFFECT = re.compile(
    r"(Clear(Solutions|HiddenTests|MarkScheme)|LockCells|IncludeHeaderFooter|InstantiateTests)\..*"
    r"|(AssignLatePenalties|LateSubmissionPlugin|Validator|NbGraderAPI|.*Auth.*|Formgrade.*)\..*"
    r"|Exchange(?!Collect\.before_duedate).*"
    r"|CourseDirectory\.(course_id|root|ignore|include|groupshared|max_dir_size)"
    r"|Autograde\.exclude_overwriting|.*\.(log_.*|logfile)"
)
AS_WE_HAVE_THEM = {
    "CourseDirectory.source_directory": "solutions",
    "CourseDirectory.release_directory": "notebooks",
    "Autograde.autograde_preprocessors": [],
}
INSTEAD = {
    "timeout": "cell_seconds in marginlab.toml",
    "max_lines": "output_kb in marginlab.toml",
    "before_duedate": "last_day = 0 under [late] in marginlab.toml",
    "source_directory": "the folder solutions/",
    "release_directory": "the folder notebooks/",
    "db_students": "`marginlab roster`",
}


def settings_without_effect(course: Course) -> list[str]:
    """A line for each."""
    lines = []
    for section, settings in nbgrader_config(course).items():
        for name, value in settings.items() if isinstance(settings, dict) else ():
            whole = f"{section}.{name}"
            is_ours = "marginlab_grader." in str(value) or AS_WE_HAVE_THEM.get(whole, ...) == value
            if not (is_ours or IN_EFFECT.fullmatch(whole)):
                instead = f" Use {INSTEAD[name]}." if name in INSTEAD else ""
                lines.append(f"marginlab does not apply {whole}, in {CONFIG_FILE}.{instead}")
    return lines
