"""Trying an answer on a key, in this process."""

import warnings
from contextlib import AbstractContextManager, suppress

from marginlab.checking.calls import call_each, driven
from marginlab.checking.judge import Verdict, judge
from marginlab.checking.key import Key
from marginlab.checking.outcome import Outcome
from marginlab.checking.time_limit import time_limit

# Of processor time. An honest answer needs milliseconds, but may import a library first.
CHECK_SECONDS = 5.0


def try_answer(key: Key, answer: object) -> tuple[list[Outcome], Verdict]:
    """Run an answer on a key's cases in this process, and judge it."""
    if key.driver:  # its imports are not the student's time. If one fails, each case says so
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            key.driver.load()
    outcomes = outcomes_of(key, answer, time_limit(key.seconds or CHECK_SECONDS))
    return outcomes, judge(key, outcomes)


def outcomes_of(key: Key, answer: object, limit: AbstractContextManager[object]) -> list[Outcome]:
    """What an answer does on each of a key's cases, through the key's driver if it has one."""
    inputs = [case.arguments for case in key.cases]
    return call_each(driven(answer, key.driver), inputs, key.returns, limit, key.most_parts)
