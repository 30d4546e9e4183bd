"""Who worked together on a lesson, by partners.csv and by the LMS's groups."""

from collections import defaultdict
from dataclasses import dataclass, field

from marginlab_grader.course.names import moodles_folder_names
from marginlab_grader.course.roster import Roster
from marginlab_grader.standings.sources import Lesson


@dataclass
class Group:
    name: str
    members: list[str] = field(default_factory=list)
    teams: list[str] = field(default_factory=list)  # ids in submitted/ that name the group itself
    other_ids: list[str] = field(default_factory=list)  # of the members

    @property
    def everyone(self) -> list[str]:
        return [*self.members, *self.teams, *self.other_ids]


def groups_of(roster: Roster, lesson: Lesson) -> list[Group]:
    """partners.csv overrules the LMS. A group that has the same name in both is one group."""
    receipts = roster.receipts.get(lesson.name, {})
    names = {roster.student_of(id_): each.group for id_, each in receipts.items() if each.group}
    # The LMS's names are compared whole. Case is overlooked only in what a person typed.
    in_the_lms = set(names.values())
    spelling = {name.casefold(): name for name in sorted(in_the_lms)}
    for id_ in (each for each in receipts if receipts[each].is_team):
        spelling.setdefault(roster.person(id_).name.casefold(), receipts[id_].group)  # its folder's
    for student, name in lesson.partners.items():
        names[student] = name if name in in_the_lms else spelling.setdefault(name.casefold(), name)
    groups: dict[str, Group] = {}
    for student, name in sorted(names.items()):
        group = groups.setdefault(name, Group(name))
        is_team = student in receipts and receipts[student].is_team
        (group.teams if is_team else group.members).append(student)
    named_for = defaultdict(set)  # a download may name the group, and not its members
    for student in receipts.keys() - names.keys() - set(roster.listed) - roster.same.keys():
        if roster.listed or receipts[student].system == "Moodle":
            for name in (student, roster.person(student).name, roster.person(student).key):
                named_for[name.casefold()].add(student)
    claims = defaultdict(list)
    for name in (each for each in groups if not each.isdigit()):
        for folder in {each.casefold() for each in (name, *moodles_folder_names(name))}:
            claims[folder].append(groups[name])
    for folder, (group, *others) in claims.items():
        group.teams += [] if others else sorted(named_for[folder] - set(group.teams))
    found = [each for each in groups.values() if each.members and len(each.everyone) > 1]
    for group in found:
        group.other_ids = [id_ for each in group.members for id_ in roster.ids_of(each)[1:]]
    return found
