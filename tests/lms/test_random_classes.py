"""Simulated classes with confusable names, through each LMS. No mark may land on a wrong row.

Student `n` earns `n` points in each lesson that they hand in, so a mark says whose it is.
"""

import random
import re
import unicodedata
from dataclasses import dataclass

import pytest

from tests.support.moodle import Participant, folder, worksheet
from tests.support.sheets import save, save_as_workbook
from tests.support.tiny import DUE, LATE, work

SEEDS = range(6)
# Within a family, the names are the same or nearly so.
FAMILIES = [
    [("Wei", "Sim"), ("Wei", "Sim"), ("Sim", "Wei"), ("WEI", "SIM")],
    [("José", "Símez"), ("Jose", "Simez"), ("José", "Símez")],
    [("Łuk", "van_der Søm Jr."), ("Luk", "van der Som Jr")],
    [("Ann", "O'Sim"), ("Ann", "OSim"), ("Anno", "Sim")],
    [("Mary-Jo", "Sim & Co"), ("Mary Jo", "Sim Co")],
    [("小龙", "李"), ("小", "龙李"), ("李", "小龙")],
    [("राम", "सिम"), ("रमा", "सिम")],
    [("Иван", "Симов"), ("Симов", "Иван")],
    [("نور", "سيم"), ("نور", "سيم")],
]


@dataclass
class Student:
    points: int
    first: str
    last: str
    is_unlike_anyone: bool
    lessons: list[str]

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def login(self):
        return f"u{self.points}x"

    @property
    def email(self):
        return f"{self.login}@example.org"


def draw_class(draw):
    names = []
    for place, family in enumerate(draw.sample(FAMILIES, 4)):
        names += [(*name, place < 2) for name in draw.sample(family, 1 if place < 2 else 2)]
    draw.shuffle(names)
    students = [Student(n, *name, ["hw1", "hw2"]) for n, name in enumerate(names, 1)]
    next(each for each in students if not each.is_unlike_anyone).lessons.remove("hw2")
    return students


def canvas(students, lesson, path, draw):
    def entry(each):
        name = re.sub(r"[\s,.'&-]", "", each.last + each.first).lower()
        return f"{name}_{40 + each.points}_{lesson[-1]}900{each.points}_hw.ipynb"

    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{lesson} (9)"]
    rows = [
        [f"{s.last}, {s.first}", 40 + s.points, 47 - s.points, s.login, "A", ""] for s in students
    ]
    return entry, save(path, [header, ["Points Possible", *[""] * 4, "10.00"], *rows]), header[-1]


def moodle(students, lesson, path, draw):
    numbers = dict(zip((s.points for s in students), draw.sample(range(1, 9), 6), strict=True))
    worksheet(path, [Participant(numbers[s.points], s.name, s.email) for s in students])
    return lambda each: folder(each.name, numbers[each.points]), path, "Grade"


def blackboard(students, lesson, path, draw):
    header = ["Last Name", "First Name", "Username", "Student ID"]
    header.append(f"{lesson} [Total Pts: 10 Score] |47")
    rows = [[s.last, s.first, s.login, s.points, ""] for s in students]
    entry = (
        f"{lesson}_{{0.login}}_{draw.choice(['attempt', 'Versuch'])}_2026-03-01-09-00-00_x.ipynb"
    )
    return entry.format, save(path, [header, *rows], "\t", "utf-16"), header[-1]


def brightspace(students, lesson, path, draw):
    def entry(each):
        name = unicodedata.normalize("NFD", each.name)
        return f"{500 + each.points}-77 - {name} - Mar 1, 2026 900 AM/x.ipynb"

    header = ["OrgDefinedId", "Username", "Last Name", "First Name"]
    header.append(f"{lesson} Points Grade <Numeric MaxPoints:10>")
    rows = [[f"#9{s.points}", f"#{s.login}", s.last, s.first, None] for s in students]
    return entry, save_as_workbook(path, {"Grades": [header, *rows]}), header[-1]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("system", [canvas, moodle, blackboard, brightspace])
def test_every_mark_is_on_the_right_row_or_held(tiny, system, seed):
    draw = random.Random(f"{system.__name__} {seed}")
    students, roster = draw_class(draw), ["none", "the LMS's", "plain"][seed % 3]
    tiny.write("marginlab.toml", LATE(0) + DUE)
    if roster == "plain":
        rows = [[each.login, f"{each.last}, {each.first}", each.email] for each in students]
        tiny.run("roster", save(tiny.root / "class.csv", [["student", "name", "email"], *rows]))
    for lesson in ("hw1", "hw2"):
        entry, sheet, title = system(students, lesson, tiny.root / "sheet", draw)
        if roster == "the LMS's":
            tiny.run("roster", sheet)
        files = {entry(s): work(s.points, lesson) for s in students if lesson in s.lessons}
        options = ["--sheet", sheet] if system is moodle and draw.random() < 0.5 else []
        tiny.graded(files, *options, lesson=lesson)
        filled, _ = tiny.export(lesson, "--format", system.__name__, "--sheet", sheet)
        for student, row in zip(students, filled[-len(students) :], strict=True):
            right = str(student.points) if lesson in student.lessons else ""
            may_wait = system is brightspace or system is canvas and roster == "plain"
            assert row[title] == right or (
                may_wait and not student.is_unlike_anyone and row[title] == ""
            )

    true = {
        s.login: [str(s.points * (each in s.lessons)) for each in ("hw1", "hw2")] for s in students
    }
    finished = {id_: row[:2] for id_, row in tiny.term().items() if row[-2]}
    for id_, marks in finished.items():
        assert marks == true[id_] if id_ in true else marks in true.values()
    for student in (each for each in students if each.is_unlike_anyone):
        assert true[student.login] in finished.values()
