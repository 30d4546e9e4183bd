"""`marginlab init`: a course folder, ready to grade."""

import json
import re
import tomllib
import warnings
from contextlib import suppress
from pathlib import Path
from zoneinfo import ZoneInfo

import tzlocal

from marginlab.checking.key import public_key
from marginlab_grader.course.folder import CONFIG_FILE, Course
from marginlab_grader.course.lessons import LESSONS, shipped_files
from marginlab_grader.course.releases import given_notebook
from marginlab_grader.course.settings import SETTINGS_FILE
from marginlab_grader.notebook.digests import content_digest
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_if_missing
from marginlab_grader.publish.safeguards import add_safeguards
from marginlab_grader.publish.update import shipped_file, shipped_lessons
from marginlab_grader.steps.opening import opened

OF_ONE_TERM = ("due", "not_given", "canvas")


def init_course(
    root: Path, last_year: Path | None = None, timezone: str = "UTC", empty: bool = False
) -> tuple[Course, int]:
    """The course, and how many files were added. What is there already is left as it is."""
    is_course = (root / SETTINGS_FILE).exists()
    if (root / CONFIG_FILE).exists() and not is_course:
        raise UserError(f"{root} is another nbgrader course. Choose a new folder.")
    if is_course and last_year:
        raise UserError(f"{root} is a course already. With --from, choose a new folder.")
    if is_course:
        with opened(Course.open(root)):
            pass  # stops if the course has lost something, before a file is added
    origin = Course.open(last_year).root if last_year else shipped_files()
    # The settings come first: they mark the folder as ours if this run is cut short.
    settings = (origin / SETTINGS_FILE).read_bytes()
    text = _for_a_new_term(settings)
    if not last_year:
        text = text.replace('timezone = "UTC"', f'timezone = "{timezone}"')
    added = int(write_if_missing(root / SETTINGS_FILE, text))
    files = [origin / CONFIG_FILE]
    if not empty:
        files += _instructors_files(origin) if last_year else shipped_lessons().values()
    added += sum(
        write_if_missing(root / path.relative_to(origin), path.read_bytes())
        for path in files
        if path.is_file()
    )
    course = Course.open(root)
    (root / "solutions").mkdir(exist_ok=True)
    if not (last_year or is_course and course.gradebook_file.exists()):
        given = {name: [content_digest(read_source(p))] for name, p in shipped_lessons().items()}
        write_if_missing(shipped_file(course), json.dumps(given, indent=1) + "\n")
    add_safeguards(course)
    with opened(course):
        course.seed()
        (course.root / "submitted").mkdir(exist_ok=True)
        for lesson in set(course.lessons()).intersection(LESSONS):  # `release` takes up the rest
            if course.declaration(lesson).exists():
                continue
            if not course.released(lesson).exists():
                source, release = read_source(course.source(lesson)), public_key(lesson).release
                text = given_notebook(course, lesson, lesson, source, release)
                added += write_if_missing(course.released(lesson), text)
    return course, added


def machines_timezone() -> str | None:
    """This machine's time zone, or None if it names none that has rules."""
    with suppress(LookupError, ValueError, OSError), warnings.catch_warnings(action="ignore"):
        return ZoneInfo(tzlocal.get_localzone_name() or "").key
    return None


def _for_a_new_term(settings: bytes) -> str:
    """With the old term's due times, decisions and Canvas course turned into comments."""
    text, lines, table = settings.decode("utf-8-sig"), [], ""
    for line in text.splitlines(keepends=True):
        start = re.match(r"""\s*(\[?)\s*["']?(\w+)""", line)
        table = start[2] if start and start[1] else table
        lines.append(
            f"# last term: {line}" if start and (table or start[2]) in OF_ONE_TERM else line
        )
    wanted = {name: each for name, each in tomllib.loads(text).items() if name not in OF_ONE_TERM}
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads("".join(lines)) == wanted:
            return "".join(lines)
    raise UserError(
        f"Cannot leave {', '.join(OF_ONE_TERM)} out of the old {SETTINGS_FILE}. Write each as a "
        "table, with one line for each setting."
    )


def _instructors_files(course: Path) -> list[Path]:
    """The lessons, and any module that nbgrader_config.py may import."""
    found = [*course.glob("*.py"), *(course / "solutions").rglob("*")]
    return [path for path in found if not {".ipynb_checkpoints", "__pycache__"} & set(path.parts)]
