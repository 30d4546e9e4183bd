"""What an exercise will earn, as far as the student's kernel can tell.

Grading gives the best of three: the answer at its check, the answer at the end of the notebook,
and the answer with the reference's version of each earlier one that it calls and that fails.
"""

from marginlab.checking.reach import names_reached
from marginlab.live.cells import TEST_PREFIX, id_of
from marginlab.live.lesson import Assessment, Check, open_lesson

CHECK_AGAIN = "it did better in an earlier check: restart the kernel and run all cells"


def earnings_of(now: Assessment) -> tuple[Assessment, str]:
    """The best version that is sure to count and, if grading may give more, the reason."""
    checks = _maybe_its_own(open_lesson.checks.get(now.key.name, []))
    best = now
    if checks and all(each.edits == open_lesson.cells.edits for each in checks):
        least = min((each.found for each in checks), key=lambda found: found.credit)
        best = least if least.credit > now.credit else now
    if best.credit == 1:
        return best, ""
    if doubt := _doubt(now):
        return best, doubt
    for check in checks:
        if check.found.credit > best.credit:
            return best, CHECK_AGAIN
        is_another = list(map(id, check.found.parts)) != list(map(id, now.parts))
        is_current = check.edits == open_lesson.cells.edits
        if is_current and (check.found.skipped or is_another and check.found.waiting_for):
            return best, _doubt(check.found)
    if not checks and _was_replaced(now):
        return best, "it has had several versions, and its check has not run"
    return best, ""


def _maybe_its_own(checks: list[Check]) -> list[Check]:
    """Grading takes the lesson's check or its last pasted copy, and no other call of `check`."""
    for at, check in enumerate(checks):
        if check.cell == id_of(open_lesson.name + TEST_PREFIX + check.found.key.name):
            return [check, *(each for each in checks[at + 1 :] if each.is_alone)]
    return checks


def _doubt(found: Assessment) -> str:
    if found.stale and not found.stale.is_syntax_error:
        return "its cell did not define it: see its check"
    if found.stale:
        # With no cell ids, the broken cell may be a copy, which replaces nothing.
        is_unsure = found.verdict.credit and not open_lesson.cells.has_ids
        return "a cell that defines it has a syntax error" if is_unsure else ""
    if found.waiting_for:
        return f"waiting for {', '.join(found.waiting_for)}"
    if found.skipped:
        return f"a cell stopped at an error before it set {', '.join(found.skipped)}"
    return "its cell has not run" if found.parts[0] is None else ""


def _was_replaced(found: Assessment) -> bool:
    """Whether a second cell has set the answer or a name that it reads."""
    answer = found.parts[0]
    reached = names_reached(answer, getattr(answer, "__globals__", {}))
    return not open_lesson.cells.reruns and bool(reached & open_lesson.cells.set_twice)
