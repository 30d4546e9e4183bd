"""Reading an instructor's exercises.py, and what a notebook needs from it."""

import ast
import linecache
import re
import sys
import textwrap
import traceback
from collections.abc import Collection, Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from marginlab.checking.time_limit import OutOfTime, time_limit
from marginlab.live.demonstrations import names_set_by
from marginlab_grader.authoring.declare import Exercise
from marginlab_grader.notebook.definitions import globals_read
from marginlab_grader.plumbing.errors import UserError

AUTHORS_SECONDS = 120.0


@contextmanager
def running(path: Path) -> Iterator[None]:
    """For the code of `path`: in its folder, and with any error as its file, line and cause."""
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(path.parent))
    sys.dont_write_bytecode = True
    try:
        with chdir(path.parent), redirect_stdout(None), time_limit(AUTHORS_SECONDS):
            yield
    except UserError:
        raise
    except (Exception, SystemExit, OutOfTime) as error:
        raise UserError(_where_and_why(path, error)) from None
    finally:
        sys.path.remove(str(path.parent))
        sys.path_importer_cache.pop(str(path.parent), None)
        sys.dont_write_bytecode = wrote_bytecode
        for name in set(sys.modules) - before:  # another lesson may have a helper of that name
            if Path(getattr(sys.modules[name], "__file__", None) or "/").is_relative_to(
                path.parent
            ):
                del sys.modules[name]


def _where_and_why(path: Path, error: BaseException) -> str:
    lines = [
        at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(path)
    ]
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, cause = [error.lineno], f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, OutOfTime):
        cause = f"it ran for more than {AUTHORS_SECONDS:g} seconds"
    elif not lines:  # we found the fault, and its text starts with the exercise's name
        name, cause = re.split(r"\W", str(error))[0], str(error) or cause
        found = enumerate(linecache.getlines(str(path)), 1)
        lines = [number for number, line in found if line.startswith(f"def {name}(")]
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
            exercise.parts()  # refuses a function that no stub can be made of
    if not exercises:
        raise UserError(
            f"{path} declares no exercise. Write `name = Exercise(function, points=1)`."
        )
    return exercises


def for_the_notebook(exercise: Exercise, others: Collection[str]) -> tuple[list[str], str]:
    """What the set-up cell must run for it, and its body with the helpers that only it needs.

    Those go inside the model answer, where students do not see them.
    """
    head, body = exercise.parts()
    statements = ast.parse(
        "".join(linecache.getlines(exercise.reference.__code__.co_filename))
    ).body
    in_head = _needed_by(f"{head}{indent_of(body)}pass", statements, others)
    needed = _needed_by(exercise.source, statements, others)
    shared = [
        each for each in needed if each in in_head or isinstance(each, ast.Import | ast.ImportFrom)
    ]
    helpers = "".join(f"{ast.unparse(each)}\n" for each in needed if each not in shared)
    return list(map(ast.unparse, shared)), textwrap.indent(helpers, indent_of(body)) + body


def indent_of(body: str) -> str:
    line = next(line for line in body.splitlines() if line.strip()[:1] not in ("", "#"))
    return line.removesuffix(line.lstrip())


def _needed_by(code: str, statements: list[ast.stmt], others: Collection[str]) -> list[ast.stmt]:
    """The module's statements that set the names which `code` reads, in their order."""
    texts = {each: ast.unparse(each) for each in statements}
    needed = {each for each, text in texts.items() if text.endswith("import *")}
    wanted = globals_read(code)
    while found := [
        each
        for each, text in texts.items()
        if each not in needed and names_set_by(text) & wanted - set(others)
    ]:
        needed.update(found)
        wanted = wanted.union(*(globals_read(texts[each]) for each in found))
    return [each for each in statements if each in needed and "marginlab_grader" not in texts[each]]
