"""Finding lessons and their files, in a course or among those that marginlab ships."""

import re
from pathlib import Path

from marginlab.checking.key import PUBLIC_KEYS

PACKAGE = Path(__file__).resolve().parent.parent
EXERCISES_FILE = "exercises.py"
STRAY = re.compile(r"Untitled\d*|.*-Copy\d+|.*\.new\d*")  # as JupyterLab and `update` name them
# exercises.py, any copy that an editor or a person makes of it, and what tools leave behind.
KEPT_BACK = re.compile(r"private|\..*|__pycache__|.*exercises.*\.py.*|.*\.(ipynb|pyc)", re.I)


def shipped_files() -> Path:
    """The folder that holds solutions/, notebooks/ and the settings: a wheel's, or the checkout."""
    in_wheel = PACKAGE / "course_files"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent.parent


def lessons_in(solutions: Path) -> list[str]:
    """Every folder that holds a notebook."""
    return sorted(folder.name for folder in solutions.glob("[!.]*/") if notebooks_in(folder))


def notebooks_in(folder: Path) -> list[str]:
    """Their names without `.ipynb`. One that is named as its folder is comes first.

    A checked lesson is that one alone, so that a copy kept beside it changes nobody's marks.
    """
    is_checked = folder.name in LESSONS or (folder / EXERCISES_FILE).is_file()
    if is_checked and (folder / f"{folder.name}.ipynb").is_file():
        return [folder.name]
    found = [path for path in folder.glob("[!.]*.ipynb") if not STRAY.fullmatch(path.stem)]
    return sorted((path.stem for path in found), key=lambda name: (name != folder.name, name))


def supporting_files(folder: Path) -> dict[str, bytes]:
    """The files beside a lesson that students and the sandbox get, by their paths from it."""
    notebooks, files = notebooks_in(folder), {}
    for path in sorted(folder.rglob("*")):
        real = path.resolve()
        parts = path.relative_to(folder).parts
        if real.is_relative_to(folder.resolve()):  # a link is judged by what it leads to as well
            parts += real.relative_to(folder.resolve()).parts
        is_source = path.name.partition(".")[0] in notebooks and {".md", ".py"} & set(path.suffixes)
        if path.is_file() and not is_source and not any(map(KEPT_BACK.fullmatch, parts)):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def topic_of(lesson: str) -> str:
    """Its name without its number."""
    return re.sub(r"^\d+[_ -]", "", lesson)


def notebook_in(folder: Path, lesson: str) -> Path:
    return folder / lesson / f"{lesson}.ipynb"


# Those that marginlab ships, each of which has a public key.
LESSONS = tuple(sorted(path.stem for path in PUBLIC_KEYS.glob("*.json")))
LESSONS_OF_1_1 = 7  # release 1.1 shipped this many of them
