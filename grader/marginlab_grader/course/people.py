"""Telling who is meant by an id or a name, and which people of two lists are the same."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from marginlab_grader.course.roster import Person, Roster, is_anonymous, name_words
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import some_of

Signs = Callable[[Person], Iterable[object]]


def loose(identifier: str) -> str:
    """Without case, or the leading zeros that a spreadsheet drops."""
    return re.sub(r"^0+(?=\d+$)", "", unicodedata.normalize("NFC", identifier.casefold()))


class Directory:
    """Finds a student by their id here, by any id that an LMS has for them, by email or by name."""

    def __init__(self, roster: Roster, folders: Iterable[str] = ()) -> None:
        self.listed = set(roster.listed)
        self._people = dict.fromkeys(folders, Person()) | roster.people
        self._by_id: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for student, person in self._people.items():
            for identifier in filter(None, [student, *person.identifiers]):
                self._by_id[loose(identifier)].add(student)
            if words := name_words(person.name):
                self._by_name[" ".join(words)].add(student)

    def find(self, written: str) -> str | None:
        if written in self._people:
            return written
        found = self._by_id.get(loose(written)) or self._by_name.get(" ".join(name_words(written)))
        students = sorted(found & self.listed or found) if found else []
        if len(students) > 1:
            raise UserError(f"{written!r} could be {' or '.join(students)}. Give one of those ids.")
        return students[0] if students else None


@dataclass
class Links:
    """Pairs newcomers with known people, one to one, by the strongest evidence first."""

    newcomers: Mapping[str, Person]
    known: Mapping[str, Person]
    found: dict[str, str] = field(default_factory=dict)  # the known id, by newcomer
    by_name: list[str] = field(default_factory=list)  # newcomers linked by nothing better

    def make(self) -> "Links":
        self._link(lambda person: person.ids.items())
        doubled = _held_twice(self.newcomers) | _held_twice(self.known)

        def keys_agree(new: Person, old: Person) -> bool:
            if loose(new.key) in doubled and (new.ids or old.ids):
                return names_agree(new, old)
            return "Brightspace" not in new.ids | old.ids or _is_no_chance_match(new, old)

        self._link(lambda person: [person.key], keys_agree)
        self._link(lambda person: [loose(person.key)], keys_agree)
        self._link(lambda person: [person.email])
        self._link(lambda person: map(loose, person.identifiers), _is_no_chance_match)
        before = set(self.found)
        # Where both lists use the same ids, another id is another person, whatever the name.
        same_ids = any(
            self.newcomers[new].key and loose(self.newcomers[new].key) == loose(self.known[old].key)
            for new, old in self.found.items()
        )

        def nothing_differs(new: Person, old: Person) -> bool:
            other_id = same_ids and new.key and old.key
            return not (other_id or (new.email and old.email) or old.has_namesake)

        self._link(_name_forms, nothing_differs)
        self.by_name = [new for new in self.found if new not in before]
        return self

    def describe_by_name(self) -> list[str]:
        pairs = [f"{self.newcomers[new].name} is {self.found[new]}" for new in self.by_name]
        return [f"Matched by name alone ({len(pairs)}): {some_of(pairs)}."] if pairs else []

    def _link(
        self, signs: Signs, agree: Callable[[Person, Person], bool] = lambda new, old: True
    ) -> None:
        taken, index = set(self.found.values()), defaultdict(set)
        for student, person in self.known.items():
            for sign in filter(None, signs(person)) if student not in taken else ():
                index[sign].add(student)
        claims = defaultdict(list)
        for key, new in self.newcomers.items():
            fits = {student for sign in signs(new) for student in index.get(sign, ())}
            if key not in self.found and len(fits) == 1:
                claims[fits.pop()].append(key)
        for student, (key, *rivals) in claims.items():
            new, old = self.newcomers[key], self.known[student]
            differ = any(
                loose(old.ids.get(kind, id_)) != loose(id_) for kind, id_ in new.ids.items()
            )
            same = new.ids.items() & old.ids.items()
            if not rivals and (same or not differ) and agree(new, old):
                self.found[key] = student


def _held_twice(people: Mapping[str, Person]) -> set[str]:
    """Ids that stand for two people, as one's number in Canvas and another's student number may."""
    held = Counter(id_ for each in people.values() for id_ in set(map(loose, each.identifiers)))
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
    return bool(_name_forms(one) & _name_forms(other))


def _name_forms(person: Person) -> set[str]:
    """With any word first and no spaces, since Canvas runs the last name and the first together."""
    letters = re.sub(r"[^\w\s,]", "", unicodedata.normalize("NFKD", person.name.casefold()))
    words = [] if is_anonymous(person.name) else re.findall(r"[^\W_]+", letters)
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}
