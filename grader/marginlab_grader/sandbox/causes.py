"""Telling an error that may be the grader's side from one that is the student's own."""

import errno
import re
import sys
from importlib.util import find_spec
from typing import NamedTuple

from marginlab.checking.calls import message_of

# The kinds of cause. The first is no fault of the grader's.
OWN, MODULE, FILE, REFUSED, INPUT, LIMIT = "", "module", "file", "refused", "input", "limit"
PYTHON = "python"  # the notebook may be written for a newer one
JUDGE = "judge"  # the exercise's own judge broke; the subject says how
LONGEST_CHAIN = 10
FILE_NAME = re.compile(r"[\w./\\-]+\.\w+")


class Cause(NamedTuple):
    kind: str = OWN
    subject: str = ""  # the name of the module, the file or the limit


def cause_of(error: BaseException) -> Cause:
    """Libraries wrap errors in their own, so those that led to this one count too."""
    link: BaseException | None = error
    for _ in range(LONGEST_CHAIN):
        if link is None:
            break
        if (cause := _direct_cause(link)).kind:
            return cause
        link = link.__cause__ or link.__context__
    return Cause()


def _direct_cause(error: BaseException) -> Cause:
    text = message_of(error)
    if isinstance(error, MemoryError) or "failed to map segment" in text:
        return Cause(LIMIT, "memory_mb")
    if isinstance(error, ModuleNotFoundError):
        package = str(error.name or "").partition(".")[0]
        return Cause() if is_installed(package) else Cause(MODULE, package)
    if isinstance(error, BlockingIOError) or "can't start new thread" in text:
        return Cause(LIMIT, "processes")
    if isinstance(error, EOFError):
        return Cause(INPUT)
    if not isinstance(error, OSError):
        return Cause()
    if error.errno == errno.EFBIG:
        return Cause(LIMIT, "file_mb")
    if isinstance(error, FileNotFoundError) or "not found" in text:
        return Cause(FILE, str(error.filename or next(iter(FILE_NAME.findall(text)), "")))
    return Cause(REFUSED, str(error.filename or ""))


def is_installed(package: str) -> bool:
    """If it is, a part of it that cannot be found was mistyped."""
    if package.startswith("marginlab_"):  # these are kept from students' code
        return False
    if package in sys.modules:
        return getattr(sys.modules[package].__spec__, "origin", None) is not None
    spec = find_spec(package) if package.isidentifier() else None
    return bool(spec and spec.origin)  # a mere namespace, such as `google`, has no origin
