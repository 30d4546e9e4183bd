"""An answer key: inputs, the outputs to expect, and the outputs of known mistakes. Data only."""

import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from marginlab.arrays import Array, Matrix, Vector
from marginlab.checking.outcome import Argument, Outcome
from marginlab.checking.plain import decode, encode

PUBLIC_KEYS = Path(__file__).parent.parent / "keys"
COURSES_KEYS = Path(".checks")  # beside a notebook of an instructor's own lesson, outside a bundle

# values: element by element. indices: the same integers in any order.
# program: (P, q, G, h) that state the same quadratic program. data: equal plain data.
Rule = Literal["values", "indices", "program", "data"]


@dataclass(frozen=True)
class Leeway:
    """A set of right answers: `origin + t @ directions` for every `t` between 0 and 1.

    An answer's values are flattened and joined into one vector. The directions are independent.
    """

    origin: Vector
    directions: Matrix


@dataclass(frozen=True)
class KeyCase:
    kind: str  # what the case is there for, in words that give no numbers away
    edge: bool
    arguments: dict[str, Argument]
    expected: Outcome
    leeway: Leeway | None = None
    posed: dict[str, Array] = field(default_factory=dict)  # by the reference to `solve_qp`

    @cached_property
    def arguments_as_json(self) -> str:
        return json.dumps({name: encode(value) for name, value in self.arguments.items()})


@dataclass(frozen=True)
class KeyMistake:
    name: str
    question: str
    outcomes: tuple[Outcome, ...]  # one for each case


@dataclass(frozen=True)
class Rung:
    """One of the shortest runs of a trainer. It is never scored."""

    case: KeyCase
    question: str  # for an answer that is right on the rungs below, and not on this one


@dataclass(frozen=True)
class Relative:
    """Wrong answers that are made of known mistakes, and that get the same question."""

    question: str
    signatures: tuple[float, ...]  # see `leads.behaviour`


@dataclass(frozen=True)
class Key:
    name: str
    points: float
    returns: tuple[str, ...]
    rule: Rule
    tolerance: float  # absolute below 1, relative above
    cases: tuple[KeyCase, ...]  # the ordinary ones first
    mistakes: tuple[KeyMistake, ...]
    allow_mutation: bool = False
    ladder: tuple[Rung, ...] = ()  # this and the next are in public keys only
    relatives: tuple[Relative, ...] = ()


@dataclass(frozen=True)
class LessonKey:
    lesson: str
    release: str
    exercises: dict[str, Key]  # in the lesson's order

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"exercises": [_store_key(key) for key in self.exercises.values()]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "LessonKey":
        exercises = {item["name"]: _read_key(item) for item in stored["exercises"]}
        return cls(stored["lesson"], stored["release"], exercises)


def _store_case(case: KeyCase) -> dict[str, Any]:
    posed = {name: encode(value) for name, value in case.posed.items()}
    return {
        "kind": case.kind,
        "edge": case.edge,
        "arguments": {name: encode(value) for name, value in case.arguments.items()},
        "expected": case.expected.to_json(),
        "leeway": case.leeway and [encode(case.leeway.origin), encode(case.leeway.directions)],
    } | ({"posed": posed} if posed else {})


def _store_key(key: Key) -> dict[str, Any]:
    mistakes = [
        vars(mistake) | {"outcomes": [outcome.to_json() for outcome in mistake.outcomes]}
        for mistake in key.mistakes
    ]
    stored = vars(key) | {"cases": list(map(_store_case, key.cases)), "mistakes": mistakes}
    stored["ladder"] = [[_store_case(rung.case), rung.question] for rung in key.ladder]
    stored["relatives"] = [[each.question, each.signatures] for each in key.relatives]
    # A course knows its hidden keys by their digest, so what they lack is left out.
    optional = ("allow_mutation", "ladder", "relatives")
    return {name: value for name, value in stored.items() if value or name not in optional}


def _read_case(stored: dict[str, Any]) -> KeyCase:
    return KeyCase(
        stored["kind"],
        stored["edge"],
        {name: decode(value) for name, value in stored["arguments"].items()},
        Outcome.from_json(stored["expected"]),
        stored["leeway"] and Leeway(*map(decode, stored["leeway"])),
        {name: decode(value) for name, value in stored.get("posed", {}).items()},
    )


def _read_key(stored: dict[str, Any]) -> Key:
    mistakes = tuple(
        KeyMistake(item["name"], item["question"], tuple(map(Outcome.from_json, item["outcomes"])))
        for item in stored["mistakes"]
    )
    parts: dict[str, Any] = {
        "returns": tuple(stored["returns"]),
        "cases": tuple(map(_read_case, stored["cases"])),
        "mistakes": mistakes,
        "ladder": tuple(Rung(_read_case(case), asked) for case, asked in stored.get("ladder", ())),
        "relatives": tuple(
            Relative(asked, tuple(each)) for asked, each in stored.get("relatives", ())
        ),
    }
    return Key(**(stored | parts))


def public_lessons() -> list[str]:
    return sorted(
        {path.stem for folder in (PUBLIC_KEYS, COURSES_KEYS) for path in folder.glob("*.json")}
    )


@cache
def public_key(lesson: str) -> LessonKey:
    own = COURSES_KEYS / f"{lesson}.json"
    path = own if own.is_file() else PUBLIC_KEYS / own.name
    return LessonKey.from_json(json.loads(path.read_bytes()))
