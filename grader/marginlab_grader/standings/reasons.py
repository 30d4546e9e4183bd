"""Which attempt counts and why, in words."""

from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.record.facts import IN_FORMGRADER, NOTHING_READABLE, ManualMark
from marginlab_grader.standings.rows import Work
from marginlab_grader.standings.scorecards import Scorecard

PLAIN_REASONS = {
    "chosen": "it was chosen by hand",
    "only": "it is the only one",
    "latest": "it is the latest",
    "latest with answers": "it is the latest with answers",
    "on time": "no attempt has answers, and this one was on time",
    "not all graded": "it stands in until `marginlab grade` has weighed the attempts",
}
WEIGHED = {
    "highest": "it has the highest total after its penalty",
    "tie": "no total is higher, and a tie goes to fewer slip days and then to the earlier attempt",
}


def attempt_name(work: Work, card: Scorecard) -> str:
    whose = f"{card.attempt.student}'s " if len(work.everyone) > 1 else ""
    return f"{whose}attempt {card.attempt.number}"


def why_it_counts(work: Work) -> str:
    choice = work.choice
    if choice.why in WEIGHED:
        sums = ", ".join(_sum_of(work, card, penalty) for card, penalty in choice.rivals.items())
        group = "by the group's largest penalty, " if work.is_a_groups else ""
        return f"{WEIGHED[choice.why]}; {group}{sums}"
    best = choice.counts.attempt
    together = [c.attempt for c in work.cards_of(best.student) if c.attempt.hand_in == best.hand_in]
    tried = sorted((each.points for each in together if each.points is not None), reverse=True)
    if choice.why == "chosen" or len({each.work for each in together if not each.problem}) < 2:
        return PLAIN_REASONS[choice.why]
    if len(tried) < 2:
        return "it answers most"
    why = f"it earns {tried[0]:g} automatic points, and the next best {tried[1]:g}"
    if tried[0] == tried[1]:
        why = "it earns as many points, and no other has more written answers"
    untried = {each.work for each in together if each.answered} - {
        each.work for each in together if each.points is not None
    }
    return why + (f" (only {len(tried)} were tried)" if untried else "")


def _sum_of(work: Work, card: Scorecard, penalty: float) -> str:
    said = f"{attempt_name(work, card)} has {plain_number(card.earned)}"
    if penalty:
        said += f" − {plain_number(penalty)} = {plain_number(card.earned - penalty)}"
    if len({rival.maximum for rival in work.choice.rivals}) > 1:
        said += f" of {card.maximum:g}"
    return f"{said} so far" if card.unmarked else said


def describe_attempts(work: Work, student: str) -> list[str]:
    lines = []
    for card in work.cards_of(student):
        attempt = card.attempt
        facts = [f"{card.time:%Y-%m-%d %H:%M:%S} UTC" if card.time else "no time"]
        if attempt.late:
            facts.append("late")
        if attempt.is_draft:
            facts.append("a draft")
        facts.append(attempt.problem or f"{attempt.answered} answered")
        if attempt.points is not None:
            facts.append(f"{attempt.points:g} automatic points")
        line = f"{attempt.number}. {attempt.entry} ({', '.join(facts)})"
        if attempt.number == NOTHING_READABLE:
            line = f"{student} handed in no notebook that could be read"
        elif card is work.choice.counts:
            line += f" ← {'leads' if work.in_play[1:] else 'counts'}: {why_it_counts(work)}"
        lines.append(line)
    return lines


def who_marked(mark: ManualMark) -> str:
    if mark.marker == IN_FORMGRADER:
        return "by hand"
    return f"by {mark.marker} at {mark.time[:16].replace('T', ' ')} UTC"
