"""A group has one set of marks: those of the notebook that counts, whoever's copy was marked."""

from dataclasses import replace

from marginlab_grader.course.policy.partners import Group
from marginlab_grader.course.standing import Grade, Work
from marginlab_grader.views.policy.rulings import Rulings, is_same_work


def shared_marks(
    rulings: Rulings, lesson: str, group: Group, work: Work, comments: dict[str, dict[str, str]]
) -> tuple[dict[str, Grade], dict[str, str], list[str]]:
    """The marks, the comments, and flags for any manual marks that do not count."""
    freshness = rulings.freshness(lesson)
    grades, said, flags = dict(freshness.grades[work.student]), dict(comments[work.student]), []
    for partner in group.everyone:
        theirs = freshness.grades[partner].items()
        by_hand = {cell: each for cell, each in theirs if each.manual is not None or each.extra}
        if partner == work.student or not (by_hand or comments[partner]):
            continue
        if not _was_marked_on(rulings, lesson, partner, work):
            flags.append(f"{partner}'s notebook was marked by hand, but {work.student}'s counts")
            continue
        said = comments[partner] | said
        for cell, given in by_hand.items():
            ours = grades[cell]
            if ours.manual is None:
                grades[cell] = replace(ours, manual=given.manual, extra=ours.extra or given.extra)
            elif given.score != ours.score:
                flags.append(
                    f"{cell} has another mark on {partner}'s copy; that on {work.student}'s counts"
                )
    return grades, said, flags


def _was_marked_on(rulings: Rulings, lesson: str, partner: str, work: Work) -> bool:
    stored, receipt = rulings.freshness(lesson).stored(partner), rulings.receipt(lesson, partner)
    marked = stored.result.submission if stored else ""
    attempts = [each for each in receipt.attempts if each.digest == marked] if receipt else []
    return marked == work.attempt.digest or any(is_same_work(a, work.attempt) for a in attempts)
