"""Trying an answer on a key, in this process."""

from marginlab.checking.calls import call_each
from marginlab.checking.judge import Verdict, judge
from marginlab.checking.key import Key
from marginlab.checking.outcome import Outcome
from marginlab.checking.time_limit import time_limit

# Of processor time. An honest answer needs milliseconds, but may import a library first.
CHECK_SECONDS = 5.0


def try_answer(key: Key, answer: object) -> tuple[list[Outcome], Verdict]:
    """Run an answer on a key's cases in this process, and judge it."""
    inputs = [case.arguments for case in key.cases]
    outcomes = call_each(answer, inputs, key.returns, time_limit(CHECK_SECONDS))
    return outcomes, judge(key, outcomes)
