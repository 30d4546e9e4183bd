"""Noticing that an answer hands its work to a library, under whatever name it imported it."""

import sys
from collections.abc import Mapping
from types import FrameType

from marginlab.checking.calls import Answer, call
from marginlab.checking.outcome import Argument

OPTIMISERS = ("sklearn", "scipy.optimize", "cvxpy", "cvxopt")


def optimiser_called(
    answer: Answer, arguments: Mapping[str, Argument], returns: tuple[str, ...]
) -> str:
    """The first of OPTIMISERS that the answer calls on this input, or ""."""
    if not any(name in sys.modules for name in OPTIMISERS):
        return ""
    found: list[str] = []

    def watch(frame: FrameType, event: str, argument: object) -> None:
        module = str(frame.f_globals.get("__name__"))
        found.extend(name for name in OPTIMISERS if module.startswith(name))
        if found:
            sys.setprofile(None)

    sys.setprofile(watch)
    try:
        call(answer, arguments, returns)
    finally:
        sys.setprofile(None)
    return found[0] if found else ""
