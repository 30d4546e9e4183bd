"""Doubts about who is who. They hold the term's total, and a lesson's only if it could change."""

from collections import defaultdict
from collections.abc import Collection

from marginlab_grader.course.people import lookalikes
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.record.contents import Record
from marginlab_grader.standings.doubts import Doubt
from marginlab_grader.standings.rows import LessonStandings, Standing

KNOWN_BY_NAME_ALONE = ("Moodle", "Brightspace")


class Identities:
    def __init__(self, record: Record) -> None:
        self._listed = set(map(record.roster.student_of, record.roster.listed))
        self._settled = {name for _, name in record.settled}  # in one lesson, it is so in all
        self._lookalikes = lookalikes(record.roster, record.ids)
        self._with_work = set(map(record.roster.student_of, record.with_work))
        # Slip days, through unclaimed work of an earlier lesson.
        self._may_have_spent: dict[str, list[Doubt]] = defaultdict(list)

    def _may_also_be(self, student: str) -> dict[str, Doubt]:
        """The other ids that may be this student's."""
        found = {}
        for other in self._lookalikes.get(student, ()):
            one, two = sorted([student, other])
            doubt = Doubt(
                f"the ids {one} and {two}",
                f"{one} and {two} may be one student",
                f"If so, run `marginlab roster --same {one} {two}`",
                ("roster", "--same", one, two),
            )
            if {one, two} & self._with_work and doubt.name not in self._settled:
                found[other] = doubt
        return found

    def add_doubts(self, standings: LessonStandings, has_spent_slip_days: set[str]) -> None:
        rows, deadlines = standings.students, standings.deadlines
        unclaimed = {row.student: row for row in rows if self._is_unclaimed(row)}
        with_work = {row.student for row in rows if row.work}
        missing = [row for row in rows if row.status == "missing"]

        def has_other_terms(student: str) -> bool:
            return student in has_spent_slip_days or deadlines.extension(student) > 0

        for row in rows:
            is_late = bool(deadlines.can_cost_points and row.lateness and row.lateness.days)
            for other, doubt in self._may_also_be(row.student).items():
                row.term_doubts.append(doubt)
                if other in with_work or (is_late and has_other_terms(other)):
                    _hold(row, [doubt])
            if is_late and row.lateness and row.lateness.slip_days:
                _hold(row, self._may_have_spent[row.student])
            if row.student in unclaimed:
                doubts = self._about_unclaimed(standings.lesson, row.student, list(unclaimed))
                row.term_doubts += doubts
                if is_late and any(has_other_terms(each.student) for each in missing):
                    _hold(row, doubts)
        spends = any(row.lateness and row.lateness.slip_days for row in unclaimed.values())
        for row in missing if unclaimed else ():
            doubts = self._about_unclaimed(standings.lesson, row.student, list(unclaimed))
            row.term_doubts += doubts
            self._may_have_spent[row.student] += doubts if spends else []
        standings.notes += _describe(standings, unclaimed)

    def _is_unclaimed(self, row: Standing) -> bool:
        """Whether its work may be that of anyone who seems to have handed in nothing."""
        if not (row.work and row.receipt):
            return False
        is_of_no_group = row.receipt.system == "Moodle" and not row.receipt.lms_id.isdigit()
        if row.person.is_anonymous or is_of_no_group:
            return True
        is_a_stranger = self._listed and not (row.student in self._listed or row.person.dropped)
        is_a_name = row.receipt.system in KNOWN_BY_NAME_ALONE and not row.person.email
        return bool(is_a_stranger and is_a_name and row.student not in self._lookalikes)

    def _about_unclaimed(self, lesson: str, student: str, unclaimed: list[str]) -> list[Doubt]:
        doubt = Doubt(
            f"the share of {student} in {len(unclaimed)} unclaimed hand-ins of {lesson}",
            f"in {lesson}, no known student has the work of {some_of(unclaimed, 3)}",
            "Collect it again with names, and with --sheet from Moodle. Or say whose it is with "
            "`marginlab roster --same ID OTHER`, or in partners.csv",
        )
        return [] if doubt.name in self._settled else [doubt]


def _hold(row: Standing, doubts: list[Doubt]) -> None:
    if doubts and row.so_far is not None:
        row.status, row.doubts = "held", [*row.doubts, *doubts]


def _describe(standings: LessonStandings, unclaimed: Collection[str]) -> list[str]:
    said = {}
    for row in (each for each in standings.students if each.work):
        for doubt in row.term_doubts:
            who = "--all" if row.student in unclaimed else row.student
            said[doubt.cause] = (
                f"Term totals are held: {doubt.cause}. {doubt.remedy}. To accept them as they "
                f"are, run `marginlab settle {standings.lesson} {who}`."
            )
    return list(said.values())
