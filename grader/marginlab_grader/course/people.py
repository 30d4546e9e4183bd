"""Who is who. Ids come first, then email, then a name apart from case and accents.

`Links` matches two lists, such as a download and the roster. `Directory` finds whom an instructor
means. `lookalikes` finds the ids that neither could join, and that may still be one student.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from marginlab_grader.course.names import forms_of, in_any_order, loose, without_accents, words_of
from marginlab_grader.course.roster import Person, Roster
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import some_of

Signs = Callable[[Person], Iterable[object]]
Agree = Callable[[Person, Person], bool]


class Directory:
    """Finds a student by their id here, by any id that an LMS has for them, by email or by name."""

    def __init__(self, roster: Roster, folders: Iterable[str] = ()) -> None:
        self.listed, self._roster = set(map(roster.student_of, roster.listed)), roster
        self._people = dict.fromkeys(folders, Person()) | roster.people
        self._by_id: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for id_, person in self._people.items():
            for identifier in filter(None, [id_, *person.identifiers]):
                self._by_id[loose(identifier)].add(roster.student_of(id_))
            if words := in_any_order(without_accents(person.name)):
                self._by_name[words].add(roster.student_of(id_))

    def find(self, written: str) -> str | None:
        if written in self._people:
            return self._roster.student_of(written)
        name = in_any_order(without_accents(written))
        found = self._by_id.get(loose(written)) or self._by_name.get(name)
        students = sorted(found & self.listed or found) if found else []
        if len(students) > 1:
            raise UserError(f"{written!r} could be {' or '.join(students)}. Give one of those ids.")
        return students[0] if students else None


@dataclass
class Links:
    """Pairs newcomers with known people, one to one, by the strongest evidence first."""

    newcomers: Mapping[str, Person]
    known: Mapping[str, Person]
    same: Mapping[str, str] = field(default_factory=dict)  # the student, by their other known ids
    # Those known only from this LMS. It spells a name one way, so another may be another person's.
    spelt_alike: Collection[str] = ()
    found: dict[str, str] = field(default_factory=dict)  # the student, by newcomer
    by_name: list[str] = field(default_factory=list)  # newcomers linked by nothing better

    def make(self) -> "Links":
        self._link_by_ids()
        before = set(self.found)
        self._link_by_names()
        self.by_name = [new for new in self.found if new not in before]
        return self

    def describe_by_name(self) -> list[str]:
        pairs = [f"{_name(self.newcomers[new])} is {self.found[new]}" for new in self.by_name]
        return [f"Matched by name alone ({len(pairs)}): {some_of(pairs)}."] if pairs else []

    def _link_by_ids(self) -> None:
        self._link(lambda person: person.ids.items())
        students = (person for id_, person in self.known.items() if id_ not in self.same)
        doubled = _held_twice(self.newcomers.values()) | _held_twice(students)

        def keys_agree(new: Person, old: Person) -> bool:
            if loose(new.key) in doubled and (new.ids or old.ids):
                return names_agree(new, old)
            return "Brightspace" not in new.ids | old.ids or _is_no_chance_match(new, old)

        self._link(lambda person: [person.key], keys_agree)
        self._link(lambda person: [loose(person.key)], keys_agree)
        self._link(lambda person: [person.email])
        self._link(_ids_with_letters)
        self._link(lambda person: map(loose, person.identifiers), _is_no_chance_match)

    def _link_by_names(self) -> None:
        # Where both lists use the same ids, another id is another person, whatever the name.
        same_ids = any(
            self.newcomers[new].key and loose(self.newcomers[new].key) == loose(self.known[old].key)
            for new, old in self.found.items()
        )

        def nothing_differs(new: Person, old: Person) -> bool:
            other_id = same_ids and new.key and old.key
            return not (other_id or (new.email and old.email) or old.has_namesake)

        others = self.known.keys() - set(self.spelt_alike)
        self._link(lambda person: [words_of(_name(person))], nothing_differs, self.spelt_alike)
        self._link(lambda person: forms_of(_name(person)), nothing_differs, others)
        self._link(_plain_forms, nothing_differs, others)

    def _link(
        self,
        signs: Signs,
        agree: Agree = lambda new, old: True,
        among: Collection[str] | None = None,
    ) -> None:
        """Only a known id `among` those given is linked, but any other makes a sign ambiguous."""
        taken, index = set(self.found.values()), defaultdict[object, dict[str, str]](dict)
        for id_, person in self.known.items():
            if (student := self.same.get(id_, id_)) not in taken:
                for sign in filter(None, signs(person)):
                    index[sign].setdefault(student, id_)
        claims, fits_several = defaultdict(list), set[str]()
        for key in (each for each in self.newcomers if each not in self.found):
            fits = dict(pair for sign in signs(self.newcomers[key]) for pair in index[sign].items())
            for id_ in fits.values():  # so a student's two accounts are both found
                claims[id_].append(key)
            fits_several |= {key} if len(fits) > 1 else set()
        for id_, (key, *rivals) in claims.items():
            new, old = self.newcomers[key], self.known[id_]
            if rivals or key in fits_several or (among is not None and id_ not in among):
                continue
            if (new.ids.items() & old.ids.items() or not _ids_differ(new, old)) and agree(new, old):
                self.found[key] = self.same.get(id_, id_)


def lookalikes(roster: Roster, ids: Iterable[str]) -> dict[str, list[str]]:
    """For each student who has any, the others who may be the same person."""
    listed, teams = set(map(roster.student_of, roster.listed)), roster.teams
    people = {id_: roster.person(id_) for id_ in ids if id_ not in teams and id_ not in roster.same}
    sharing = defaultdict(list)
    for student, person in sorted(people.items()):
        if not person.is_anonymous:
            key = forms_of(without_accents(loose(person.key)))
            for sign in _plain_forms(person) | key | _ids_with_letters(person):
                sharing[sign].append(student)
    found = defaultdict(list)
    pairs = {
        pair for each in sharing.values() if each[1:] for pair in _with_no_other_id(each, people)
    }
    for one, other in sorted(pairs):
        are_two = {one, other} <= listed or _moodle_lists_both(roster, one, other)
        if not (are_two or _are_told_apart(people[one], people[other])):
            found[one].append(other)
            found[other].append(one)
    return dict(found)


def _with_no_other_id(students: list[str], people: dict[str, Person]) -> Iterator[tuple[str, str]]:
    """The pairs that may agree on a kind of id that all of them have. So namesakes cost little."""
    kinds = sorted(set.intersection(*(set(people[each].ids) for each in students)))
    by_ids = defaultdict(list)
    for student in students:
        by_ids[tuple(loose(people[student].ids[kind]) for kind in kinds)].append(student)
    for alike in by_ids.values():
        yield from combinations(alike, 2)


def _moodle_lists_both(roster: Roster, one: str, other: str) -> bool:
    for lesson in roster.receipts:
        receipts = roster.receipt(lesson, one), roster.receipt(lesson, other)
        if len({each.lms_id for each in receipts if each and each.system == "Moodle"}) == 2:
            return True
    return False


def _are_told_apart(one: Person, other: Person) -> bool:
    """One person may have two email addresses, so those tell only known namesakes apart."""
    emails_differ = bool(one.email and other.email and one.email != other.email)
    return _ids_differ(one, other) or (emails_differ and one.has_namesake and other.has_namesake)


def _ids_differ(one: Person, other: Person) -> bool:
    return any(loose(other.ids.get(kind, id_)) != loose(id_) for kind, id_ in one.ids.items())


def _ids_with_letters(person: Person) -> set[str]:
    return {loose(each) for each in person.identifiers if not each.isdigit()}


def _held_twice(people: Iterable[Person]) -> set[str]:
    """Ids that stand for two people, as one's number in Canvas and another's student number may."""
    held = Counter(id_ for each in people for id_ in set(map(loose, each.identifiers)))
    return {identifier for identifier, count in held.items() if count > 1}


def _is_no_chance_match(new: Person, old: Person) -> bool:
    """Numbers of two kinds may be equal, so a number needs the names to agree as well."""
    shared = set(map(loose, new.identifiers)) & set(map(loose, old.identifiers))
    if not all(map(str.isdigit, shared)):
        return True
    if new.name and old.name:
        return names_agree(new, old)
    # The number in Brightspace's download is in no sheet, except by chance.
    downloads = {each.ids.get("Brightspace") for each in (new, old)}
    return not (new.ids and old.ids and shared <= downloads)


def names_agree(one: Person, other: Person) -> bool:
    return bool(_plain_forms(one) & _plain_forms(other))


def _name(person: Person) -> str:
    """A folder that was named by hand, such as Ada_Lovelace, may be a name."""
    if person.is_anonymous:
        return ""
    is_a_name = not person.ids and "@" not in person.key and len(words_of(person.key)) > 1
    return person.name or (person.key if is_a_name else "")


def _plain_forms(person: Person) -> frozenset[str]:
    return forms_of(without_accents(_name(person)))
