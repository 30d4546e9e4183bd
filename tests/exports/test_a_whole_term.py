"""A simulated term of 300, against a calculation that shares no code with marginlab's."""

import random
from datetime import datetime, timedelta
from fractions import Fraction

import pytest

from tests.support.syllabus import HandIn, Homework, Policy, Syllabus
from tests.support.tiny import EXTENSIONS, LATE, PARTNERS, TinyCourse, at, work

pytestmark = pytest.mark.slow

LESSONS = [f"hw{n}" for n in range(1, 7)]
# Not in the order of their names: slip days go by due time.
DUE = {
    f"hw{n}": datetime(2026, 4, 1, 17) + timedelta(weeks=w)
    for w, n in enumerate([1, 3, 2, 4, 5, 6])
}
MINUTES_LATE = [-900] * 12 + [0, 15, 16, 1440, 1441, 3000, 5 * 1440, 5 * 1440 + 1]
POINTS = [1, 5, 6, 7]
ESSAY = "An essay."
CLASS = [f"s{n:03}" for n in range(300)]
ADDED, DROPPED = CLASS[:10], CLASS[10:20]


def simulate(rng):
    lessons = {}
    for week, (name, due) in enumerate(DUE.items()):
        lesson = lessons[name] = Homework(due)
        present = [each for each in CLASS if each not in (ADDED if week < 2 else DROPPED)]
        rng.shuffle(present)
        if name in ("hw2", "hw4", "hw6"):
            lesson.groups = list(zip(present[::2], present[1::2], strict=True))
        for team in dict.fromkeys(map(lesson.team_of, present)):
            for minutes in set(rng.choices(MINUTES_LATE, k=rng.choice([0] + [1] * 8 + [2, 2, 3]))):
                time = due + timedelta(minutes=minutes)
                lesson.hand_ins.append(HandIn(team[-1], time, rng.choice(POINTS), ESSAY))
            if rng.random() < 0.08:
                lesson.extensions |= dict.fromkeys(team, rng.choice([1, 3]))
        lesson.extensions |= dict.fromkeys(rng.sample(present, 3), "excused")
    lessons["hw1"].extensions |= dict.fromkeys(ADDED[:5], "excused")
    return Syllabus(CLASS, lessons, "America/Chicago", Policy(10, slip_days=2, last_day=5))


def term_table(syllabus):
    outcomes, table = syllabus.outcomes(), {}
    for student in CLASS:
        marks, slip_days = {}, 0
        for name in LESSONS:
            if syllabus.lessons[name].extensions.get(student) != "excused":
                ((marks[name], spent, _),) = outcomes.get((name, student), [(0, 0, True)])
                slip_days += spent
        row = [marks.get(name, "excused") for name in LESSONS]
        table[student] = [*row, slip_days, sum(marks.values()), 10 * len(marks)]
    return table


def test_its_totals_are_those_of_the_syllabus(tmp_path, monkeypatch, warm_sandbox):
    rng = random.Random(17)
    syllabus = simulate(rng)
    course = TinyCourse(tmp_path, monkeypatch, warm_sandbox, LESSONS)
    due = "".join(f"{lesson} = {time}\n" for lesson, time in DUE.items())
    course.write("marginlab.toml", f'timezone = "America/Chicago"\n{LATE(2)}[due]\n{due}')
    notebooks = {(name, n): work(n, name, ESSAY) for name in LESSONS for n in POINTS}
    partners, extensions = PARTNERS, EXTENSIONS
    for week, (name, lesson) in enumerate(syllabus.lessons.items()):
        if week in (0, 2):
            listed = [each for each in CLASS if each not in (DROPPED if week else ADDED)]
            table = "".join(f"{each},Sim {each}\n" for each in listed)
            course.run("roster", course.write("class.csv", f"student,name\n{table}"))
        files = {}
        for each in lesson.hand_ins:
            files |= at(each.student, f"{each.time:%m-%d %H:%M}", notebooks[name, each.points])
        course.collect(files, lesson=name)
        partners += "".join(f"{name},{team[0]},{each}\n" for team in lesson.groups for each in team)
        extensions += "".join(f"{each},{name},{n}\n" for each, n in lesson.extensions.items())
    course.write("partners.csv", partners)
    course.run("grade")

    # The extensions come after grading, so whatever they change, they change with no regrade.
    course.write("extensions.csv", extensions)
    assert course.term()[CLASS[-1]][-2] == ""  # the essays are not marked yet
    for name, lesson in syllabus.lessons.items():
        for student in dict.fromkeys(each.student for each in lesson.hand_ins):
            lesson.give(student, ESSAY, share := Fraction(rng.randrange(7), 6))
            course.mark_essays({student: float(3 * share)}, name)

    found = course.term()
    found = {s: [c if c == "excused" else Fraction(c) for c in row] for s, row in found.items()}
    expected = term_table(syllabus)
    assert found == expected
    assert {row[6] for row in expected.values()} == {0, 1, 2}
