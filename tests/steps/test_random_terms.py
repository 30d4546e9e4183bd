"""Whole terms of random steps, each checked against the syllabus. `TERMS=300` plays that many."""

import json
import os
import random
import re
import shutil
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import pytest

from marginlab_grader.course.folder import Course
from tests.support.courses import files_in, gradebook_comments, gradebook_grades, zip_bytes
from tests.support.interrupting import copy_course, interrupted
from tests.support.syllabus import HandIn, Homework, Policy, Syllabus
from tests.support.tiny import EXTENSIONS, PARTNERS, at, work

STEPS = 40
STUDENTS = ["a", "b", "c"]
DUE = {"hw1": datetime(2026, 5, 4, 17), "hw2": datetime(2026, 5, 18, 17)}
ZONES = ["UTC", "Europe/Zurich", "America/Chicago"]
HALF_DAYS = range(-5, 13)  # further apart than the zones are, so hand-ins keep their order
SHARED = "We both say this."
VIEWS = ["gradebook.db", "submitted", "autograded", "history", ".marginlab/written.json"]
VIEWS += ["submitted/a", "autograded/b"]


class Term:
    """Each step is done to the course, and noted in the syllabus."""

    def __init__(self, tiny, rng):
        self.tiny, self.rng, self.said = tiny, rng, ""
        self.syllabus = Syllabus(STUDENTS, {name: Homework(due) for name, due in DUE.items()})
        self.free_times = {name: rng.sample(HALF_DAYS, len(HALF_DAYS)) for name in DUE}
        self.files, self.comments, self.saved, self.totals = set(), [], [], {}
        self.is_graded = True
        for name in DUE:
            tiny.edit_essay(items=(1, 2), lesson=name)
        self.run("roster", tiny.write("class.csv", "student,name\na,Sim a\nb,Sim b\nc,Sim c"))
        self.change_policy()

    def run(self, *arguments):
        """Now and then, the first try is killed."""
        root = self.tiny.root
        if self.rng.random() < 0.2:
            # A run on a copy spares the fork the sandbox, which it shares with this process.
            self.tiny.root = copy_course(root, root.with_name("copy"))
            self.tiny.run(*arguments)
            self.tiny.root = root
            self.said += interrupted(root, arguments, at=self.rng.randrange(30))[0]
        self.said += self.tiny.run(*arguments)

    def lesson(self):
        return self.rng.choice(list(self.syllabus.lessons.items()))

    def new_hand_in(self, name, student, half_days):
        self.free_times[name].remove(half_days)
        time = DUE[name] + timedelta(hours=12 * half_days, minutes=self.rng.choice([0, 15, 16]))
        essay = self.rng.choice([f"{student} says this.", f"{student} says that.", SHARED, ""])
        return HandIn(student, time, self.rng.choice([3, 5, 7]), essay)

    def notebook_of(self, name, hand_in):
        self.syllabus.lessons[name].hand_ins.append(hand_in)
        self.files.add(content := work(hand_in.points, name, hand_in.essay))
        self.is_graded = False
        return content

    def in_formgrader(self):
        """Each lesson and student that it lists."""
        course = Course.open(self.tiny.root)
        lessons = DUE if course.gradebook_file.exists() else []
        return sorted((name, each) for name in lessons for each in gradebook_grades(course, name))

    def collect(self):
        name, files = self.lesson()[0], {}
        for student in self.rng.sample(STUDENTS, self.rng.choice([1, 1, 2])):
            if self.free_times[name]:
                each = self.new_hand_in(name, student, self.free_times[name][0])
                files |= at(student, f"{each.time:%m-%d %H:%M}", self.notebook_of(name, each))
        if files:
            self.run("collect", name, self.tiny.write("download.zip", zip_bytes(files)))

    def grade(self):
        self.run("grade", *self.rng.choice([[], [], ["--force"]]))
        self.is_graded = True

    def use(self):
        name, lesson = self.lesson()
        if lesson.hand_ins and self.rng.random() < 0.5:
            self.choose(name, self.rng.choice(lesson.hand_ins))

    def choose(self, name, hand_in):
        lesson = self.syllabus.lessons[name]
        theirs = [each for each in lesson.hand_ins if each.student == hand_in.student]
        self.run("attempts", name, hand_in.student, "--use", theirs.index(hand_in) + 1)
        lesson.chosen.append(hand_in)
        self.is_graded = False

    def change_policy(self):
        percent, slip_days = self.rng.choice([10, 25]), self.rng.choice([0, 1, 3])
        policy = Policy(percent, slip_days, self.rng.choice([4, None]))
        self.is_graded &= self.syllabus.policy is not None
        self.syllabus.policy = self.rng.choice([policy, policy, policy, None])
        self.write_settings()

    def change_zone(self):
        self.syllabus.zone = self.rng.choice(ZONES)
        self.write_settings()

    def write_settings(self):
        lines = [f'timezone = "{self.syllabus.zone}"', "[due]"]
        lines += [f"{name} = {due}" for name, due in DUE.items()]
        if policy := self.syllabus.policy:
            lines += ["[late]", "grace_minutes = 15"]
            lines += [f"{key} = {value}" for key, value in policy._asdict().items() if value]
        self.tiny.write("marginlab.toml", "\n".join(lines))

    def extend(self):
        _, lesson = self.lesson()
        lesson.extensions[self.rng.choice(STUDENTS)] = self.rng.choice([0, 1, 2, 4, "excused"])
        rows = [
            f"{student},{name},{days}\n"
            for name, each in self.syllabus.lessons.items()
            for student, days in each.extensions.items()
        ]
        self.tiny.write("extensions.csv", EXTENSIONS + "".join(rows))

    def change_partners(self):
        self.lesson()[1].groups = self.rng.choice([[], [("a", "b")], [("a", "b")], [("b", "c")]])
        rows = [
            f"{name},pair,{student}\n"
            for name, each in self.syllabus.lessons.items()
            for group in each.groups
            for student in group
        ]
        self.tiny.write("partners.csv", PARTNERS + "".join(rows))
        self.is_graded = False

    def edit_points(self):
        name, lesson = self.lesson()
        lesson.worth = self.rng.choice([Fraction(n, 2) for n in (0, 3, 6, 6, 12)])
        self.tiny.edit_essay(points=float(lesson.worth), lesson=name)
        self.is_graded = False

    def edit_rubric(self):
        name, lesson = self.lesson()
        if lesson.worth:
            lesson.first_item = Fraction(self.rng.choice([1, 2, 3, 4]), 6)
            shares = lesson.first_item, 1 - lesson.first_item
            self.tiny.edit_essay(items=[float(each * lesson.worth) for each in shares], lesson=name)
            self.run("status")  # or a change of the points would seem part of the same edit

    def mark_in_formgrader(self):
        name, student = self.rng.choice(self.in_formgrader() or [(None, None)])
        if not (name and self.syllabus.lessons[name].worth):
            return
        lesson, essay = self.syllabus.lessons[name], self.tiny.shown_essay(student, name)
        share = self.rng.choice([None, *(Fraction(n, 6) for n in range(7))])
        now = lesson.marks_of(lesson.team_of(student), essay)
        if essay and (bool(now) if share is None else lesson.points_for(share) not in now):
            score = None if share is None else float(share * lesson.worth)
            self.tiny.mark_essays({student: score}, name)
            lesson.give(student, essay, share)
        if essay and self.rng.random() < 0.5:
            before = self.formgraders_comment(name, student)
            text = f"{before} {self.new_comment(name, student, essay)}".strip()
            self.tiny.type_in("comment", "manual_comment", text, student, name)

    def formgraders_comment(self, name, student):
        return gradebook_comments(Course.open(self.tiny.root), name)[student].get("essay", "")

    def new_comment(self, name, student, essay):
        text = f"Comment {len(self.comments)}."
        self.comments.append((name, student, essay, text))
        return text

    def mark_on_a_page(self):
        name, got = self.lesson()[0], (self.rng.random() < 0.6, self.rng.random() < 0.6)
        self.run("status")
        marker = f"M{len(self.saved)}"
        files = self.tiny.marked_on_a_page(name, marker, got=got, comment=f"From {marker}.")
        files.pop(SHARED, None)  # the page does not say whose copy it shows
        saved = [(name, essay, got, f"From {marker}.", path) for essay, path in files.items()]
        self.saved += saved
        if self.rng.random() < 0.7:
            for each in saved:
                self.take_in(*each)

    def import_any_file(self):
        if self.saved:
            self.take_in(*self.rng.choice(self.saved))

    def take_in(self, name, essay, got, comment, path):
        lesson, student = self.syllabus.lessons[name], essay[0]
        self.run("mark", name, "--import", path)
        now = lesson.marks_of(lesson.team_of(student), essay)
        if (name, student, essay, comment) not in self.comments and now <= {lesson.points_for(got)}:
            self.comments.append((name, student, essay, comment))
            if not now:
                lesson.give(student, essay, got)

    def place_a_notebook(self):
        (name, lesson), student = self.lesson(), self.rng.choice(STUDENTS)
        theirs = [each for each in lesson.hand_ins if each.student == student]
        last = max((each.time.replace(tzinfo=None) for each in theirs), default=datetime.min)
        later = [n for n in self.free_times[name] if DUE[name] + timedelta(hours=12 * n) > last]
        if not later:
            return
        new = self.new_hand_in(name, student, later[0])
        if all((each.points, each.essay) != (new.points, new.essay) for each in theirs):
            new.by_hand, new.time = True, new.time.replace(tzinfo=self.rng.choice([UTC, None]))
            folder = f"submitted/{student}/{name}"
            self.tiny.write(f"{folder}/{name}.ipynb", self.notebook_of(name, new))
            self.tiny.write(f"{folder}/timestamp.txt", f"{new.time:%Y-%m-%d %H:%M:%S %Z}")

    def place_a_helper(self):
        if folders := sorted(self.tiny.root.glob("submitted/*/*")):
            self.files.add(content := f"version = {len(self.files)}".encode())
            self.tiny.write(self.rng.choice(folders) / "helper.py", content)
            self.is_graded = False

    def delete_a_view(self):
        for view in self.rng.sample(VIEWS, self.rng.choice([1, 2, 4])):
            path = self.tiny.root / view
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    def check(self):
        rows, said = self.tiny.export(*DUE)
        totals = {(row["lesson"], row["student"]): row["total"] for row in rows}
        outcomes = self.syllabus.outcomes()
        for row, (place, total) in zip(rows, totals.items(), strict=True):
            possible = {each.total for each in outcomes[place]}
            why = f"{row}\n{self.syllabus}"
            if total:
                assert [float(total)] == pytest.approx(list(map(float, possible)), abs=0.006), why
            elif self.is_graded and len(possible) == 1 and "partners have" not in row["flags"]:
                assert not all(each.is_marked for each in outcomes[place]), why
            if total != self.totals.get(place, ""):
                self.check_that_it_was_told(*place, total, self.said + said)
        self.totals, self.said = totals, ""
        self.check_that_nothing_is_gone()

    def check_that_it_was_told(self, name, student, total, said):
        told = "".join(re.findall(rf"(?m)^{name}: marks moved.*\n((?:  .*\n)+)", said))
        assert re.search(rf"\b{student}(:|,|$)", told, re.MULTILINE), said
        lines = (self.tiny.root / "history" / f"{name}.jsonl").read_bytes().splitlines()
        last = [move for move in map(json.loads, lines) if move["student"] == student][-1]
        assert last["now"].startswith(f"{total} of") if total else last["now"].endswith(")")

    def check_that_nothing_is_gone(self):
        assert self.files <= set(files_in(self.tiny.root / "attempts").values())
        shown = self.in_formgrader()
        for name, student, essay, text in self.comments:
            if (name, student) in shown and self.tiny.shown_essay(student, name) == essay:
                assert text in self.formgraders_comment(name, student)

    def count_each_attempt(self):
        """Whatever was given to an attempt comes back with it."""
        for name, lesson in self.syllabus.lessons.items():
            for hand_in in lesson.hand_ins:
                self.choose(name, hand_in)
                self.grade()
                self.check()


# A step of the first kind may come straight after any other, with no look in between.
COMMANDS = [Term.collect] * 4 + [Term.grade] * 6 + [Term.use, Term.import_any_file]
COMMANDS += [Term.change_policy, Term.change_zone, Term.extend, Term.change_partners]
COMMANDS += [Term.edit_points, Term.mark_on_a_page, Term.mark_on_a_page]
BY_HAND = [Term.mark_in_formgrader] * 6 + [Term.place_a_notebook, Term.place_a_helper]
BY_HAND += [Term.edit_rubric, Term.delete_a_view]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("TERMS", "6"))))
def test_a_term(tiny, seed):
    rng = random.Random(seed)
    term = Term(tiny, rng)
    while not term.files:
        term.collect()
    for _ in range(STEPS):
        for step in [rng.choice(COMMANDS + BY_HAND), *rng.sample(COMMANDS, rng.choice([0, 0, 1]))]:
            print(step.__name__)
            step(term)
        term.check()
    term.count_each_attempt()
