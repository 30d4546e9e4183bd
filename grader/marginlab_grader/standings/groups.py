"""Who worked together on a lesson, by partners.csv and by the LMS's groups."""

from collections import defaultdict
from dataclasses import dataclass, field

from marginlab_grader.course.roster import Roster
from marginlab_grader.standings.sources import Lesson


@dataclass
class Group:
    name: str
    members: list[str] = field(default_factory=list)
    teams: list[str] = field(default_factory=list)  # ids in submitted/ that name the group itself

    @property
    def everyone(self) -> list[str]:
        return [*self.members, *self.teams]


def groups_of(roster: Roster, lesson: Lesson) -> list[Group]:
    """partners.csv overrules the LMS. A group that has the same name in both is one group."""
    receipts = roster.receipts.get(lesson.name, {})
    names = {student: receipt.group for student, receipt in receipts.items() if receipt.group}
    names |= lesson.partners
    groups: dict[str, Group] = {}
    for student, name in sorted(names.items()):
        group = groups.setdefault(name.casefold(), Group(name))
        is_team = student in receipts and receipts[student].is_team
        (group.teams if is_team else group.members).append(student)
    named_for = defaultdict(set)  # a download may name the group, and not its members
    for student in receipts.keys() - names.keys() - set(roster.listed):
        if roster.listed or receipts[student].system == "Moodle":
            for name in (roster.person(student).name, roster.person(student).key):
                named_for[name.casefold()].add(student)
    for name, group in groups.items():
        group.teams += [] if name.isdigit() else sorted(named_for[name])
    return [group for group in groups.values() if group.members and len(group.everyone) > 1]
