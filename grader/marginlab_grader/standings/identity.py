"""Doubts about who is who. They hold the term's total, and a lesson's only if it could change."""

from collections.abc import Iterator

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

    def _may_also_be(self, student: str) -> dict[str, Doubt]:
        """The other ids that may be this student's."""
        found = {}
        for other in self._lookalikes.get(student, ()):
            one, two = sorted([student, other])
            doubt = Doubt(
                f"the ids {one} and {two}",
                f"{one} and {two} may be one student",
                f"If they are, run `marginlab roster --same {one} {two}`",
            )
            if {one, two} & self._with_work and doubt.name not in self._settled:
                found[other] = doubt
        return found

    def add_doubts(self, standings: LessonStandings, has_spent_slip_days: set[str]) -> None:
        unclaimed = [row.student for row in standings.students if self._is_unclaimed(row)]
        with_work = {row.student for row in standings.students if row.work}
        for row in standings.students:
            for other, doubt in self._may_also_be(row.student).items():
                row.term_doubts.append(doubt)
                is_late = bool(row.lateness and row.lateness.days)
                has_terms = other in has_spent_slip_days or standings.deadlines.extension(other)
                if row.so_far is not None and (other in with_work or is_late and has_terms):
                    row.status, row.doubts = "held", [*row.doubts, doubt]
            if unclaimed and (row.status == "missing" or row.student in unclaimed):
                row.term_doubts += self._about_unclaimed(standings.lesson, row.student, unclaimed)
        said = {}
        for row in (each for each in standings.students if each.work):
            for doubt in row.term_doubts:
                who = "--all" if row.student in unclaimed else row.student
                said[doubt.cause] = (
                    f"Term totals are held: {doubt.cause}. {doubt.remedy}. Or `marginlab settle "
                    f"{standings.lesson} {who}` accepts them as they are."
                )
        standings.notes += said.values()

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

    def _about_unclaimed(self, lesson: str, student: str, unclaimed: list[str]) -> Iterator[Doubt]:
        name = f"the share of {student} in {len(unclaimed)} unclaimed hand-ins of {lesson}"
        if name not in self._settled:
            yield Doubt(
                name,
                f"it is not known whose work {some_of(unclaimed, 3)} is in {lesson}",
                "Collect it again with the names revealed, and with --sheet from Moodle, or say "
                "whose it is with `marginlab roster --same` or in partners.csv",
            )
