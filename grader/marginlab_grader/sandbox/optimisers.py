"""Noticing that an answer hands its work to a library, under whatever name it imported it."""

import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import FrameType

from marginlab.checking.calls import call
from marginlab.checking.outcome import Argument
from marginlab.checking.shipped import MODULE
from marginlab.checking.time_limit import OutOfTime

OPTIMISERS = ("sklearn", "scipy.optimize", "cvxpy", "cvxopt")
WATCHED_SECONDS = 1.0  # of an answer that may use a library, since watching slows it many times


def optimiser_called(
    answer: object,
    arguments: Mapping[str, Argument],
    returns: tuple[str, ...],
    allowed: Sequence[str],
) -> str:
    """The first of OPTIMISERS that the answer calls on this input and may not call, or ""."""
    watched = tuple(name for name in OPTIMISERS if not is_among(name, allowed))
    if not (callable(answer) and any(name in sys.modules for name in watched)):
        return ""
    found: list[str] = []
    end = time.process_time() + WATCHED_SECONDS

    def watch(frame: FrameType, event: str, argument: object) -> None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(watched) and _is_the_students_call(frame, allowed):
            found.extend(name for name in watched if module.startswith(name))
            sys.setprofile(None)
        elif allowed and event == "call" and time.process_time() > end:
            raise OutOfTime

    sys.setprofile(watch)
    try:
        with suppress(OutOfTime):
            call(answer, arguments, returns)
    finally:
        sys.setprofile(None)
    return found[0] if found else ""


def is_among(module: str, libraries: Sequence[str]) -> bool:
    """Whether a module is one of these libraries, or a part of one."""
    return any(f"{module}.".startswith(f"{library}.") for library in libraries)


def _is_the_students_call(frame: FrameType | None, allowed: Sequence[str]) -> bool:
    """It is not if the driver made it, or if an allowed library did."""
    while frame and (module := str(frame.f_globals.get("__name__"))) != "__main__":
        if is_among(module, [MODULE, *allowed]):
            return False
        frame = frame.f_back
    return True
