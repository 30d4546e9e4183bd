"""Who a Moodle download's folders stand for, and what its worksheet adds to them."""

from collections import Counter
from dataclasses import replace

from marginlab_grader.course.names import is_word_for_participant, words_of
from marginlab_grader.course.roster import Person, Receipt, Roster
from marginlab_grader.course.times import as_written
from marginlab_grader.intake.student_ids import StudentIds
from marginlab_grader.lms.moodle.download import FOLDER_END, name_in
from marginlab_grader.lms.moodle.worksheet import Worksheet
from marginlab_grader.lms.owners import Owner, Owners
from marginlab_grader.plumbing.errors import UserError

UNREAD_STATUS = (
    "The worksheet's Status is in a language that marginlab cannot read. Extensions are taken from "
    "it, but drafts are not seen, and Moodle's lateness is not checked against [due]. For those, "
    "set your own Moodle to English and download the worksheet again."
)


def with_the_worksheet(owners: Owners, worksheet: Worksheet, needs_times: bool) -> Owners:
    """A time that cannot be read is refused if the course needs it, and otherwise flagged."""
    for status in map(worksheet.status, worksheet.participants):
        if status.problem and needs_times:
            raise UserError(status.problem)
    found, matched = {}, False
    names = Counter(name for _, name in {(each.lms_id, each.name) for each in owners.values()})
    for entry, owner in owners.items():
        numbers, group = worksheet.whose(owner.lms_id, owner.name)
        matched = matched or bool(numbers)
        if numbers != [owner.lms_id] and names[owner.name] > 1:  # two groups have this name
            numbers, group = [], ""
        owner = replace(owner, group=group)
        if not owner.lms_id.isdigit():  # the folder of those who are in no group has a time too
            numbers = worksheet.members_of(owner.name)[0]
        try:
            found[entry] = _with_its_status(owner, numbers, worksheet)
        except UserError as error:
            if needs_times:
                raise
            found[entry] = replace(owner, warning=str(error))
    if not matched:
        raise UserError(f"No row of {worksheet.sheet.name} matches this zip's participants.")
    return found


def _with_its_status(owner: Owner, numbers: list[str], worksheet: Worksheet) -> Owner:
    times = {number: time for number in numbers if (time := worksheet.time(number))}
    if not times:
        return owner
    latest = max(times.values())
    statuses = [worksheet.status(number) for number in times if times[number] == latest]
    # A member who has no extension tells most about the lesson's own due time.
    status = min(statuses, key=lambda each: each.extension is not None)
    owner = replace(owner, time=latest, warning=owner.warning or status.problem)
    return replace(owner, is_draft=status.is_draft, lateness=status.lateness)


def moodle_students(
    roster: Roster, ids: StudentIds, lesson: str, owners: dict[str, Owner], sheet: Worksheet | None
) -> dict[str, str]:
    """The id to file each folder under, by its number.

    Classmates with no folder get a receipt too, for their extension or their partner's mark.
    """
    receipts = roster.receipts.setdefault(lesson, {})
    teams, group_of = _teams(roster, ids, lesson, owners, sheet)
    folders = {number: owner for number, owner in owners.items() if number not in teams}
    people = {number: sheet.person(number) for number in sheet.participants} if sheet else {}
    classmates = people.keys() - folders.keys()
    names = {owner.name for owner in folders.values()}
    all_have_one_word = len(folders) > len(names) == 1 and " " not in min(names)
    for number, owner in folders.items():
        is_blind = all_have_one_word or is_word_for_participant(owner.name)
        people[number] = _person_of(owner, is_blind, sheet)
    found = ids.of_participants(lesson, people, folders.keys() | group_of.keys())
    for number, id_ in found.items():
        name = people[number].name if number in classmates else folders[number].name
        folder = f"{name}_{number}{FOLDER_END}" if number in classmates else folders[number].folder
        receipt = receipts.setdefault(id_, Receipt("Moodle", number, folder=folder))
        if number in group_of or receipt.group in group_of.values():  # they may have left it
            receipt.group = group_of.get(number, "")
        if sheet and (number in classmates or sheet.whose(number, name)[0] == [number]):
            receipt.own_due = as_written(sheet.status(number).extension)
    if sheet and not all(sheet.status(number).is_understood for number in sheet.participants):
        ids.remarks.append(UNREAD_STATUS)
    return teams | {number: found[number] for number in folders}


def _person_of(owner: Owner, is_blind: bool, sheet: Worksheet | None) -> Person:
    numbers, group = sheet.whose(owner.lms_id, owner.name) if sheet else ([], "")
    if not (sheet and numbers == [owner.lms_id]):
        return Person(name=owner.name, is_blind=is_blind)
    person = sheet.person(owner.lms_id)
    is_blind = is_blind or sheet.is_blind(owner.name)
    if is_blind or (group and not person.is_blind):
        return person
    return Person(name=owner.name, email=person.email)


def _teams(
    roster: Roster, ids: StudentIds, lesson: str, owners: dict[str, Owner], sheet: Worksheet | None
) -> tuple[dict[str, str], dict[str, str]]:
    """The id for each folder that is a group's, and the group of each member, by their numbers.

    A group is followed by its number, since it may be given another name.
    """
    receipts, teams, group_of = roster.receipts[lesson], {}, dict[str, str]()
    filed = {each.lms_id: id_ for id_, each in receipts.items() if each.is_team}
    for number, owner in owners.items():
        members, group = sheet.members_of(owner.name) if sheet else ([], "")
        if group and owner.group == group:
            id_ = filed.get(number) or _taken_for_a_person(roster, lesson, owner)
            teams[number] = id_ or ids.of_team(owner.name, receipts)
            team = receipts.setdefault(teams[number], Receipt("Moodle", number))
            team.is_team, team.group, team.folder = True, group, owner.folder
            roster.people[teams[number]].name = owner.name
            group_of |= dict.fromkeys(members, group)
        elif number in filed:
            was = name_in(receipts[filed[number]].folder)
            if words_of(was) == words_of(owner.name):
                teams[number] = filed[number]
            elif not sheet:
                raise UserError(
                    f"Group {number} was {was} in {lesson}, but is {owner.name} here. If it was "
                    "renamed, give its worksheet with --sheet. Nothing was filed."
                )
    return teams, group_of


def _taken_for_a_person(roster: Roster, lesson: str, owner: Owner) -> str | None:
    """The id that this group's folder got when it came with no worksheet, if it did."""
    for id_, receipt in roster.receipts[lesson].items():
        is_its_folder = (receipt.lms_id, name_in(receipt.folder)) == (owner.lms_id, owner.name)
        if is_its_folder and id_ not in roster.listed and not roster.people[id_].identifiers:
            return id_
    return None
