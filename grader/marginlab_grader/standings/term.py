"""The term: each lesson in order of its due time, since slip days pass from one to the next."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from marginlab_grader.course.roster import Person
from marginlab_grader.record.contents import Record
from marginlab_grader.standings import flags
from marginlab_grader.standings.choice import (
    NO_TIME,
    Choice,
    choose,
    distinct_hand_ins,
    has_answers,
)
from marginlab_grader.standings.doubts import (
    Doubt,
    doubt_about_slip_days,
    doubts_about_drafts,
    doubts_about_lateness,
    doubts_about_marks,
    doubts_about_the_exchange,
    doubts_about_time,
)
from marginlab_grader.standings.groups import Group, groups_of
from marginlab_grader.standings.identity import Identities
from marginlab_grader.standings.lateness import Deadlines
from marginlab_grader.standings.rows import LessonStandings, Standing, StandingStatus, Work
from marginlab_grader.standings.scorecards import Scorecard, scorecards
from marginlab_grader.standings.slip_days import Account, each_case, possible_totals
from marginlab_grader.standings.sources import Sources

MISNAMED = "the name of its folder in submitted/ is not UTF-8; rename the folder"

Term = dict[str, LessonStandings]


def standings(record: Record, sources: Sources) -> Term:
    term = {
        name: LessonStandings(lesson, Deadlines(record, sources, lesson), notes=list(lesson.notes))
        for name, lesson in sources.lessons.items()
    }
    slip_days = sources.late.slip_days if sources.late else 0
    accounts: dict[str, Account] = defaultdict(lambda: Account(slip_days, {slip_days}))
    people = {student: _person(record, student) for student in record.ids}
    in_order = sorted(term.values(), key=lambda each: (each.deadlines.due or NO_TIME, each.lesson))
    identities = Identities(record)
    for each in in_order:
        has_spent = {student for student, its in accounts.items() if its.left < slip_days}
        _add_rows(record, sources, each, accounts, people)
        identities.add_doubts(each, has_spent)
        flags.add_flags(record, sources, each)
    flags.flag_costly_resubmissions(in_order)
    return term


def _person(record: Record, student: str) -> Person:
    """A name or an email that was given through nbgrader stands in for one that is unknown."""
    person = record.roster.person(student)
    if student not in record.enrolled:
        return person
    first, last, email, _ = record.enrolled[student]
    name = " ".join(filter(None, [first, last]))
    name = person.name or ("" if name == student else name)
    return replace(person, name=name, email=person.email or (email or "").casefold())


def _add_rows(
    record: Record,
    sources: Sources,
    standings: LessonStandings,
    accounts: dict[str, Account],
    people: dict[str, Person],
) -> None:
    """A row for everyone in the class, and for anyone else with work in the lesson."""
    lesson, maximum = standings.lesson, standings.maximum
    groups = {
        s: group for group in groups_of(record.roster, standings.source) for s in group.everyone
    }
    roster, rows = record.roster, dict[str, Standing]()

    def new_row(student: str) -> Standing:
        row = Standing(student, people.get(student) or Person(student))
        row.receipt = roster.receipt(lesson, student)
        row.maximum, row.group = maximum, groups.get(student)
        sent = (record.sent.get((lesson, id_)) for id_ in roster.ids_of(student))
        row.sent = next(filter(None, sent), None)
        if standings.deadlines.is_excused(student):
            row.status = "excused"
        return rows.setdefault(student, row)

    for student in map(roster.student_of, sorted(record.attempts[lesson])):
        group = groups.get(student) or Group("", [student], other_ids=roster.ids_of(student)[1:])
        if group.members[0] not in rows:
            theirs = list(map(new_row, group.members))
            liable = {
                row.student: accounts[row.student] for row in theirs if row.status != "excused"
            }
            _add_work(record, sources, standings, group.everyone, theirs, liable)
    in_the_class = roster.listed or (
        id_ for id_ in people.keys() - roster.teams if id_ in groups or not people[id_].is_anonymous
    )
    for student in set(map(roster.student_of, in_the_class)) - rows.keys():
        if student not in groups or student in groups[student].members:
            new_row(student)
    standings.students = [rows[student] for student in sorted(rows)]
    for name in standings.source.misnamed:
        standings.students.append(Standing(name, Person(), status="unreadable", flags=[MISNAMED]))


def _add_work(
    record: Record,
    sources: Sources,
    standings: LessonStandings,
    everyone: list[str],
    rows: list[Standing],
    accounts: dict[str, Account],
) -> None:
    """Decide one student's or one group's work. `accounts` leaves out whoever is excused."""
    lesson, deadlines = standings.lesson, standings.deadlines
    cards = scorecards(record, sources, standings.source, everyone)
    uses = [use for each in everyone if (use := record.chosen.get((lesson, each)))]
    chosen = max(uses)[1] if uses else None  # the last, whichever partner it names
    cases = each_case(accounts, partial(choose, cards, chosen, deadlines if sources.late else None))
    choice = cases[0].choice

    def unsettled(doubts: Iterable[Doubt]) -> list[Doubt]:
        return [each for each in dict.fromkeys(doubts) if (lesson, each.name) not in record.settled]

    about_time = unsettled(doubts_about_time(choice, deadlines))
    about_time += unsettled(doubts_about_the_exchange(choice, deadlines, everyone))
    about_time += unsettled(doubts_about_lateness(choice, cards, deadlines, accounts))
    doubts = about_time + unsettled([*doubts_about_drafts(choice), *doubts_about_marks(choice)])
    work = Work(
        everyone=everyone,
        cards=cards,
        choice=choice,
        chosen=chosen,
        in_play=_once([card for case in cases for card in case.choice.in_play]),
        to_grade=_could_ever_count(cards, choice) if sources.late else [choice.counts],
        is_time_in_doubt=bool(about_time),
        is_a_groups=rows[0].group is not None,
    )
    standings.works.append(work)
    for row in rows:
        row.work, row.work_of = work, choice.counts.attempt.student
        if choice.counts.is_current:
            row.card, row.maximum = choice.counts, choice.counts.maximum
    open_lesson = next((each.open_lesson for each in accounts.values() if each.open_lesson), "")
    for row in (each for each in rows if each.student in accounts):
        account, row.doubts = accounts[row.student], list(doubts)
        row.lateness = deadlines.lateness(row.student, choice.counts.time, account.left)
        row.penalty = deadlines.penalty(row.student, choice.counts, account.left)
        if open_lesson and len(possible_totals(row.student, cases, deadlines)) > 1:
            row.doubts += unsettled([doubt_about_slip_days(row.student, open_lesson)])
        row.status = _status(row, work)
        account.spend(row.student, cases, deadlines, work.is_time_in_doubt)
        account.open_lesson = (open_lesson or lesson) if len(account.possible) > 1 else ""


def _could_ever_count(cards: list[Scorecard], choice: Choice) -> list[Scorecard]:
    if choice.why in ("chosen", "only"):
        return [choice.counts]
    return _once([choice.counts, *(c for c in distinct_hand_ins(cards) if has_answers(c.attempt))])


def _once(cards: list[Scorecard]) -> list[Scorecard]:
    return list(dict.fromkeys(cards))


def _status(row: Standing, work: Work) -> StandingStatus:
    leader, result = work.choice.counts, row.result
    if result is None or not all(card.is_current for card in work.in_play):
        return "stale" if any(card.grading for card in work.cards) else "not graded"
    if result.cause and leader.unmarked:
        return result.status  # until a person has marked all of it
    waiting = [card for card in work.in_play if card.unmarked]
    if row.lateness and row.lateness.too_late and leader in waiting:
        waiting.remove(leader)  # no mark that is still to come could move it from 0
    if row.doubts or any(card.held for card in waiting):
        return "held"
    return "not yet marked" if waiting else "graded"
