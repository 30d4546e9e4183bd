"""What a person should know about a standing, in words. A flag changes no mark, and holds none."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from marginlab_grader.course.rubrics import wording_of
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import ExtraCredit, ManualMark
from marginlab_grader.standings.choice import has_answers, is_later, is_same_work
from marginlab_grader.standings.reasons import WEIGHED, attempt_name, why_it_counts
from marginlab_grader.standings.rows import LessonStandings, Standing, Work
from marginlab_grader.standings.rubrics import scaled
from marginlab_grader.standings.scorecards import Scorecard
from marginlab_grader.standings.sources import Sources

GIVE_A_TIME = "Put its time in timestamp.txt beside the notebook in submitted/"


def add_flags(record: Record, sources: Sources, standings: LessonStandings) -> None:
    lesson, listed = standings.source, set(map(record.roster.student_of, record.roster.listed))
    receipts = record.roster.receipts.get(lesson.name, {})
    for row in standings.students:
        if (work := row.work) is None:
            continue
        row.flags += _about_marks(row, standings)
        if row.status != "excused":
            row.how_late = list(_how_late(row, work, sources))
            settle = f"`marginlab settle {lesson.name} {row.student}` accepts the total as it is"
            row.flags += [f"{each.cause}. {each.remedy}. Or {settle}" for each in row.doubts]
            row.flags += _about_lateness(row, work, sources, standings)
            row.flags += receipts[row.work_of].all_notes if row.work_of in receipts else []
            row.flags += about_attempts(work, lesson.name)
            row.flags += _about_marks_left_behind(record, work, standings)
        if listed and row.student not in listed:
            row.flags.append(f"{'no longer' if row.person.dropped else 'not'} on the roster")
    if (sources.late or any(lesson.extensions.values())) and not standings.deadlines.due:
        standings.notes.append(
            f"{lesson.name} has no time under [due] in marginlab.toml, so none of it is late."
        )
    in_groups = {row.group.name.casefold() for row in standings.students if row.group}
    for group, size in Counter(map(str.casefold, lesson.partners.values())).items():
        if size == 1 and group not in in_groups:
            standings.notes.append(f"partners.csv: nobody else is in the group {group!r}.")


def _about_marks(row: Standing, standings: LessonStandings) -> Iterator[str]:
    if row.result is None:
        return
    yield from filter(None, [row.result.cause, *row.result.flags])
    for cell, mark in row.marks.items():
        name, points = cell.removeprefix(TEST_PREFIX), standings.points[cell]
        if mark.score is None and cell in row.result.not_given:
            yield (
                f"{name} was not in the lesson that this student had. Mark it by hand, or put "
                f'{name} = "excuse" (or "give") under [not_given.{standings.lesson}] '
                "in marginlab.toml"
            )
        if (mark.manual or 0) > points:
            yield f"{cell} has a manual mark above its {points:g} points"
        if mark.items and wording_of(mark.items) != wording_of(standings.source.rubric(cell)):
            yield f"{cell} was marked by a rubric whose items have since changed; the mark stands"


def _how_late(row: Standing, work: Work, sources: Sources) -> Iterator[str]:
    if work.choice.why in WEIGHED:
        # A group's sums would show a partner's penalty, and so their extension.
        why = WEIGHED[work.choice.why] if row.group else why_it_counts(work)
        yield f"Of several attempts, this one {'leads' if work.in_play[1:] else 'counts'}: {why}."
    if row.lateness and row.card and (sources.late or sources.plugin and row.lateness.days):
        yield from row.lateness.arithmetic(row.earned, row.maximum)
        if sources.plugin:
            yield f"Penalty, by the rule in nbgrader_config.py: {plain_number(row.penalty)}."


def _about_lateness(
    row: Standing, work: Work, sources: Sources, standings: LessonStandings
) -> Iterator[str]:
    card, lateness = work.choice.counts, row.lateness
    if card.time or not row.doubts:  # a doubt has said it already
        yield from filter(None, [_why_no_penalty(row, card, sources, standings)])
    if (lateness.days if lateness else card.attempt.late) and not work.chosen:
        replaced = [each.attempt for each in work.cards_of(row.work_of) if is_later(card, each)]
        if any(each.answered or each.problem for each in replaced):
            yield "a late attempt counts in place of an earlier one; see `marginlab attempts`"
    if lateness and lateness.days and row.group:
        longest = max(map(standings.deadlines.extension, row.group.members))
        if longest > lateness.extension:
            yield "a partner has a longer extension, which does not cover this student"


def _why_no_penalty(
    row: Standing, card: Scorecard, sources: Sources, standings: LessonStandings
) -> str:
    """Say why [late] could not be applied to work that may be late."""
    attempt = card.attempt
    if attempt.written_time and not card.time:
        return "timestamp.txt holds no time that can be read one way, so no late penalty is applied"
    if sources.late and standings.deadlines.due:
        if card.time:
            return ""
        if attempt.late:
            said = "late, by Canvas's mark, but its time is unknown; no penalty applied"
            return f"{said}. {GIVE_A_TIME}"
        if row.so_far is None or attempt.serial:  # Canvas would have marked it late
            return ""
        return f"its time is unknown, so no late penalty is applied. {GIVE_A_TIME}"
    if attempt.late:
        applied = f"a penalty of {plain_number(row.penalty)}" if row.penalty else "no penalty"
        return f"late, by Canvas's mark; {applied} applied"
    if attempt.lms_lateness and attempt.lms_lateness.least and not standings.deadlines.due:
        return "late, by Moodle's worksheet, but the lesson has no time under [due]; no penalty"
    if row.card and row.lateness and row.lateness.days and not standings.deadlines.has_policy:
        return "late, but the course has no [late] policy; no penalty applied"
    return ""


def about_attempts(work: Work, lesson: str) -> Iterator[str]:
    """Each choice between attempts that a person may want to overrule."""
    counts, rivals, partners = work.choice.counts, work.choice.rivals, set()
    counted = counts.attempt
    for card in (each for each in work.cards if each is not counts):
        other = card.attempt
        entry = "placed by hand" if other.by_hand else other.entry.rpartition("/")[2]
        name = f"{attempt_name(work, card)} ({entry})"
        if other.student != counted.student and is_same_work(other, counted):
            continue
        if work.chosen:
            if other.hand_in > work.chosen.after:
                chosen = attempt_name(work, counts)
                yield f"{name} came after {chosen} was chosen by hand, and does not count"
        elif card in work.in_play:
            if card.is_current and counts.is_current and card.unmarked:
                yield f"{name} could still earn more, so it needs marking too"
        elif card.owner != counts.owner:
            partners |= {other.student} if not rivals else set()
        elif other.hand_in == counted.hand_in:
            if other.problem or other.work != counted.work:
                said = other.problem or f"attempt {counted.number} counts: {why_it_counts(work)}"
                yield f"{name} came with the notebook that counts, and differs from it; {said}"
        elif is_later(card, counts):
            if not has_answers(other):
                problem = other.problem or "it answers nothing"
                yield f"{name} is newer than the attempt that counts, but {problem}"
        elif other.lms_lateness and other.hand_in > counted.hand_in and not other.is_draft:
            yield (
                f"{name} was collected after the attempt that counts, but is dated earlier. Check "
                "that both worksheets were downloaded in the course's time zone"
            )
        elif other.answered > counted.answered and card not in rivals:
            yield f"{name} answers more questions than the later attempt, which counts"
    if partners:
        yield (
            f"{' and '.join(sorted(partners))} handed in another notebook for the group, and "
            f"{counted.student}'s counts. To choose: `marginlab attempts {lesson} STUDENT --use N`"
        )
    if not counts.time and any(card.time for card in work.cards_of(counted.student)):
        yield "the time of the attempt that counts is unknown, so it has no late penalty"


def _about_marks_left_behind(
    record: Record, work: Work, standings: LessonStandings
) -> Iterator[str]:
    """A rival's written answers are expected to have marks of their own, and are left out."""
    counts, lesson = work.choice.counts, standings.source
    if len(work.cards) < 2 or not counts.is_current:
        return
    for card in work.cards:
        given = (fact for _, fact in record.given.get((lesson.name, card.attempt.student), ()))
        last = {(f.cell, type(f)): f for f in given if f.attempt == card.attempt.number}
        points = []
        for fact in (f for f in last.values() if f not in counts.given.get(f.cell, ())):
            is_expected = card in work.choice.rivals and fact.cell in lesson.questions
            if isinstance(fact, ExtraCredit) and fact.points:
                points.append(fact.points)
            elif isinstance(fact, ManualMark) and fact.score is not None and not is_expected:
                points.append(scaled(fact.score, fact.out_of, lesson.points.get(fact.cell, 0)))
        if points:
            yield (
                f"{attempt_name(work, card)} was marked by hand ({plain_number(sum(points))} "
                "points), and those marks stay with it"
            )


def flag_costly_resubmissions(in_order: list[LessonStandings]) -> None:
    """Lessons are decided one at a time, so slip days may go where they earn less."""
    late_rows = defaultdict(list)
    for standings in in_order:
        for row in standings.students:
            if row.lateness and row.lateness.days and row.card:
                late_rows[row.student].append((standings, row))
    for rows in late_rows.values():
        for at, (standings, row) in enumerate(rows):
            row.flags += _about_its_cost(standings, row, [later for _, later in rows[at + 1 :]])


def _about_its_cost(
    standings: LessonStandings, row: Standing, later: list[Standing]
) -> Iterator[str]:
    assert row.work and row.lateness
    deadlines, left = standings.deadlines, row.lateness.slip_days_left
    for card in row.work.choice.rivals:
        spare = row.lateness.slip_days - deadlines.slip_days_spent(row.student, card, left)
        instead = card.earned - deadlines.penalty(row.student, card, left)
        gain, cost = row.earned - row.penalty - instead, 0.0
        for each in later if spare > 0 else ():
            assert each.lateness
            richer = replace(each.lateness, slip_days_left=each.lateness.slip_days_left + spare)
            cost += each.penalty - richer.penalty(each.earned, each.maximum)
            spare -= richer.slip_days - each.lateness.slip_days
        if cost > max(gain, 0) + 1e-9:
            whose, number = card.attempt.student, card.attempt.number
            yield (
                f"this resubmission gained {plain_number(gain)}, and its slip days cost "
                f"{plain_number(cost)} in later lessons. To count the other attempt: "
                f"`marginlab attempts {standings.lesson} {whose} --use {number}`"
            )
