"""A simulated term of 300, against a calculation that shares no code with marginlab's."""

import random
from collections import defaultdict
from datetime import datetime, timedelta
from fractions import Fraction

import pytest

from tests.support.tiny import LATE, TinyCourse, at, work

pytestmark = pytest.mark.slow

LESSONS = [f"hw{n}" for n in range(1, 7)]
# Not in the order of their names: slip days go by due time.
DUE = {
    f"hw{n}": datetime(2026, 4, 1, 17) + timedelta(weeks=w)
    for w, n in enumerate([1, 3, 2, 4, 5, 6])
}
MINUTES_LATE = [-900] * 12 + [0, 15, 16, 1440, 1441, 3000, 5 * 1440, 5 * 1440 + 1]
POINTS = [1, 5, 6, 7]
CLASS = [f"s{n:03}" for n in range(300)]
ADDED, DROPPED = CLASS[:10], CLASS[10:20]


def simulate(rng):
    """Attempts as (minutes late, automatic points) by lesson and team, and the extensions."""
    attempts, extensions = defaultdict(dict), {}
    for week, lesson in enumerate(DUE):
        present = [each for each in CLASS if each not in (ADDED if week < 2 else DROPPED)]
        rng.shuffle(present)
        paired = len(present) if lesson in ("hw2", "hw4", "hw6") else 0
        teams = [tuple(present[i : i + 2]) for i in range(0, paired, 2)]
        for team in teams + [(each,) for each in present[paired:]]:
            times = sorted(set(rng.choices(MINUTES_LATE, k=rng.choice([0] + [1] * 8 + [2, 2, 3]))))
            attempts[lesson][team] = [(minutes, rng.choice(POINTS)) for minutes in times]
            if rng.random() < 0.08:
                extensions |= dict.fromkeys([(lesson, each) for each in team], rng.choice([1, 3]))
        extensions |= {(lesson, each): "excused" for each in rng.sample(present, 3)}
    return attempts, extensions | {("hw1", each): "excused" for each in ADDED[:5]}


def by_the_syllabus(attempts, extensions, essay):
    marks, slip_days = defaultdict(dict), dict.fromkeys(CLASS, 0)

    def cost(lesson, student, minutes):
        """Days late, slip days spent, and points lost of 10."""
        minutes -= 1440 * extensions.get((lesson, student), 0)
        days = 0 if minutes <= 15 else -(-minutes // 1440)
        spent = 0 if days > 5 else min(days, 2 - slip_days[student])
        return days, spent, 10 if days > 5 else days - spent

    for lesson in DUE:
        for team, tries in attempts[lesson].items():
            members = [each for each in team if extensions.get((lesson, each)) != "excused"]
            best, best_net = None, -1
            for minutes, points in tries if members else []:
                days, _, lost = map(
                    max, zip(*(cost(lesson, m, minutes) for m in members), strict=True)
                )
                if not days or max(points - lost, 0) > best_net:
                    best, best_net = (minutes, points), max(points - lost, 0)
            for student in members if best else []:
                _, spent, lost = cost(lesson, student, best[0])
                marks[student][lesson] = max(best[1] + essay[lesson, team] - lost, 0)
                slip_days[student] += spent
    table = {}
    for student in CLASS:
        counted = [each for each in LESSONS if extensions.get((each, student)) != "excused"]
        row = [marks[student].get(each, 0) if each in counted else "excused" for each in LESSONS]
        table[student] = [*row, slip_days[student], sum(marks[student].values()), 10 * len(counted)]
    return table


def test_its_totals_are_those_of_the_syllabus(tmp_path, monkeypatch, warm_sandbox):
    rng = random.Random(17)
    attempts, extensions = simulate(rng)
    course = TinyCourse(tmp_path, monkeypatch, warm_sandbox, LESSONS)
    due = "".join(f"{lesson} = {time}\n" for lesson, time in DUE.items())
    course.write("marginlab.toml", f'timezone = "America/Chicago"\n{LATE(2)}[due]\n{due}')
    notebooks = {(name, n): work(n, name, "An essay.") for name in LESSONS for n in POINTS}
    partners, essay = ["lesson,group,student"], {}
    for week, lesson in enumerate(DUE):
        if week in (0, 2):
            listed = [each for each in CLASS if each not in (DROPPED if week else ADDED)]
            table = "".join(f"{each},Sim {each}\n" for each in listed)
            course.run("roster", course.write("class.csv", f"student,name\n{table}"))
        files = {}
        for team, tries in attempts[lesson].items():
            partners += [f"{lesson},{team[0]},{each}" for each in team if len(team) > 1]
            essay[lesson, team] = Fraction(rng.randrange(7), 2)
            for minutes, points in tries:
                time = DUE[lesson] + timedelta(minutes=minutes)
                files |= at(team[-1], f"{time:%m-%d %H:%M}", notebooks[lesson, points])
        course.collect(files, lesson=lesson)
    course.write("partners.csv", "\n".join(partners))
    course.run("grade")

    # The extensions come after grading, so whatever they change, they change with no regrade.
    rows = "".join(f"{student},{lesson},{days}\n" for (lesson, student), days in extensions.items())
    course.write("extensions.csv", f"student,lesson,days\n{rows}")
    assert course.term()[CLASS[-1]][-2] == ""  # the essays are not marked yet
    for lesson in LESSONS:
        handed_in = [team for team, tries in attempts[lesson].items() if tries]
        course.mark_essays({team[-1]: float(essay[lesson, team]) for team in handed_in}, lesson)

    found = course.term()
    found = {s: [c if c == "excused" else Fraction(c) for c in row] for s, row in found.items()}
    expected = by_the_syllabus(attempts, extensions, essay)
    assert found == expected
    assert {row[6] for row in expected.values()} == {0, 1, 2}
