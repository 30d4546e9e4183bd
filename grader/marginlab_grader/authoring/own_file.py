"""Reading an instructor's exercises.py."""

import linecache
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from marginlab.checking.time_limit import OutOfTime, time_limit
from marginlab_grader.authoring.declare import Exercise
from marginlab_grader.authoring.extracts import for_the_notebook
from marginlab_grader.plumbing.errors import UserError

AUTHORS_SECONDS = 120.0
RUNS_OF_AN_ANSWER = 20  # about how often making and testing the keys runs some answer


@contextmanager
def running(path: Path, exercises: Iterable[Exercise] = ()) -> Iterator[None]:
    """For the code of `path`: in its folder, and with any error as its file, line and cause."""
    seconds = AUTHORS_SECONDS + RUNS_OF_AN_ANSWER * sum(each.seconds or 0 for each in exercises)
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(path.parent))
    sys.dont_write_bytecode = True
    try:
        with chdir(path.parent), redirect_stdout(None), time_limit(seconds):
            yield
    except UserError:
        raise
    except (Exception, SystemExit, OutOfTime) as error:
        raise UserError(_where_and_why(path, error, seconds)) from None
    finally:
        sys.path.remove(str(path.parent))
        sys.path_importer_cache.pop(str(path.parent), None)
        sys.dont_write_bytecode = wrote_bytecode
        for name in set(sys.modules) - before:  # another lesson may have a helper of that name
            if Path(getattr(sys.modules[name], "__file__", None) or "/").is_relative_to(
                path.parent
            ):
                del sys.modules[name]


def _where_and_why(path: Path, error: BaseException, seconds: float) -> str:
    lines = [
        at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(path)
    ]
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, cause = [error.lineno], f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, OutOfTime):
        cause = f"it ran for more than {seconds:g} seconds. For a slow exercise, give seconds="
    elif not lines:  # we found the fault, and its text starts with the exercise's name
        name, cause = re.split(r"\W", str(error))[0], str(error) or cause
        found = enumerate(linecache.getlines(str(path)), 1)
        lines = [number for number, line in found if re.match(rf"(def|class) {name}\b", line)]
    return f"{path}{f', line {lines[-1]}' if lines else ''}: {cause}"


def read_exercises(path: Path) -> dict[str, Exercise]:
    """Each module-level Exercise, in the order written."""
    with running(path):
        text = decode_source(path.read_bytes())
        linecache.cache[str(path)] = (len(text), None, text.splitlines(True), str(path))
        module = sys.modules["marginlab_own_exercises"] = ModuleType("marginlab_own_exercises")
        module.__file__ = str(path)
        exec(compile(text, path, "exec"), vars(module))
        exercises: dict[str, Exercise] = {}
        for each in vars(module).values():
            if isinstance(each, Exercise) and exercises.setdefault(each.name, each) is not each:
                raise ValueError(f"{each.name} is declared as an Exercise twice")
        for exercise in exercises.values():
            for_the_notebook(exercise, exercises)  # refuses what no stub can be made of
    if not exercises:
        raise UserError(
            f"{path} declares no exercise. Write `name = Exercise(function, points=1)`."
        )
    return exercises
