"""Working out every student's standing from the gradebook and the stored results."""

from collections.abc import Iterator
from dataclasses import replace

from marginlab_grader.course.folder import Course
from marginlab_grader.course.history import State, record_moves
from marginlab_grader.course.questions import questions_of
from marginlab_grader.course.result import Result
from marginlab_grader.course.roster import Person, Roster
from marginlab_grader.course.standing import Grade, LessonStandings, Standing, StandingStatus, Work
from marginlab_grader.course.submission import MISNAMED
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.notebook.joined import joined
from marginlab_grader.views import flags, read
from marginlab_grader.views.freshness import Stored
from marginlab_grader.views.given_marks import rescored_slots
from marginlab_grader.views.lost_state import back_up_state
from marginlab_grader.views.policy.penalties import Penalties
from marginlab_grader.views.policy.rulings import Choice
from marginlab_grader.views.policy.shared_marks import shared_marks
from marginlab_grader.views.policy.switching import settled_rulings


def class_standing(course: Course, lesson: str) -> LessonStandings:
    """As it is now. Whatever has moved since the last look is added to the history."""
    with course.locked():
        reckoning = Reckoning(course, lesson)
        standings = reckoning.standings
        standings.students = [reckoning.row(student) for student in reckoning.students()]
        for name in course.misnamed(lesson):
            standings.students.append(
                Standing(name, Person(), None, "unreadable", flags=[MISNAMED])
            )
        standings.notes = list(reckoning.notes())
        rows = standings.one_row_for_each_work
        reckoning.penalties.store({row.work_of: row.penalty for row in rows if row.result})
        standings.moves = record_moves(course, lesson, reckoning.states)
        back_up_state(course)
    return standings


class Reckoning:
    """All that one lesson's standings are made from, read once."""

    def __init__(self, course: Course, lesson: str) -> None:
        self._course, self._lesson = course, lesson
        questions = questions_of(joined(course.read_sources(lesson)))
        self.penalties = Penalties(course, lesson)
        self._rulings = settled_rulings(course, lesson)
        self._roster, self._freshness = self._rulings.roster, self._rulings.freshness(lesson)
        # After the rulings, since an attempt that comes back brings marks of an older rubric.
        self._slots = rescored_slots(course, lesson, questions)
        if self._slots:
            self._freshness.grades = read.grades(course, lesson)
        self._listed, self._groups = set(self._roster.listed), self._rulings.groups(lesson)
        self._comments, self._enrolled = read.comments(course, lesson), read.student_names(course)
        self._worth = read.cell_points(course, lesson)
        self._kept = read.marks_kept_aside(course, lesson)
        self.standings = LessonStandings(lesson, self._freshness.source, self._freshness.points, [])
        self.states: dict[str, State] = {}

    def students(self) -> list[str]:
        """The class, and anyone else with work in this lesson. A team's own id is no student."""
        filed = self._roster.receipts.values()
        teams = {name for receipts in filed for name, each in receipts.items() if each.is_team}
        expected = self._listed or set(self._enrolled) - teams
        marked = {student for student, grades in self._freshness.grades.items() if grades}
        students = expected | marked | self._rulings.handed_in(self._lesson)
        for student, group in self._groups.items():
            if student in group.teams:
                students.discard(student)
            elif self._rulings.choice(self._lesson, student):
                students.add(student)
        return sorted(students)

    def row(self, student: str) -> Standing:
        lesson, rulings = self._lesson, self._rulings
        person = _person(student, self._roster, self._enrolled)
        row = Standing(student, person, rulings.receipt(lesson, student))
        row.group, row.maximum = self._groups.get(student), self.standings.maximum
        grades, stored = self._freshness.grades[student], None
        if choice := rulings.choice(lesson, student):
            grades, stored = self._add_marks(row, choice)
        elif grades:
            row.status = "stale"
        if rulings.deadlines.is_excused(lesson, student):
            row.status, row.penalty, row.lateness, row.how_late = "excused", 0.0, None, []
        elif choice:
            self._add_policy(row, choice)
        if choice and self._listed and student not in self._listed:
            row.flags.append(f"{'no longer' if person.dropped else 'not'} on the roster")
        penalty = row.penalty if row.result else self.penalties.stored.get(row.work_of, 0.0)
        self.states[student] = _state(row, grades, self._worth, penalty, stored)
        return row

    def _add_marks(self, row: Standing, choice: Choice) -> tuple[dict[str, Grade], Stored | None]:
        """Returns the marks and the result as they are stored, even if they no longer hold."""
        holder = row.work_of = choice.work.student
        row.work_receipt = self._rulings.receipt(self._lesson, holder)
        grades, comments = self._freshness.grades[holder], self._comments[holder]
        if row.group and grades:
            grades, comments, row.flags = shared_marks(
                self._rulings, self._lesson, row.group, choice.work, self._comments
            )
        if stored := self._freshness.stored(holder):
            decided = self._course.not_given.get(self._lesson, {})
            grades, row.excused = _decide(grades, stored.result.not_given, decided, self._worth)
        elif grades:
            self.standings.lost.append(holder)
        if stored and stored.holds:
            row.result, row.grades, row.comments = stored.result, grades, comments
            for cell, slot in self._slots.get(holder, {}).items():
                if given := slot.current(self._worth[cell], stored.result.submission):
                    row.given[cell] = given
            row.maximum -= sum(self._worth[cell] for cell in row.excused)
        row.status = _standing(row, bool(grades))
        row.flags += flags.marking_flags(row, self.standings)
        if self._course.late:
            self.standings.rivals += self._unmarked_rivals(choice, bool(row.group))
        return grades, stored

    def _unmarked_rivals(self, choice: Choice, in_group: bool) -> list[Work]:
        """Even those that are on time today, so that a change of policy needs no `grade`.

        An undecided group's are all rivals, so that Formgrader gets only the one that counts.
        """
        placed = None if in_group and choice.waits_for == self._lesson else choice.work
        others = [work for work in choice.among if work != placed and all(work.attempt.worth)]
        return [work for work in others if self._freshness.automatic_points(work) is None]

    def _add_policy(self, row: Standing, choice: Choice) -> None:
        lesson, rulings = self._lesson, self._rulings
        row.lateness = rulings.lateness(lesson, row.student, choice.work)
        if row.result:
            self.penalties.apply(row)
        if choice.why:
            row.how_late.insert(0, f"{choice.why[0].upper()}{choice.why[1:]}.")
        if waits_for := rulings.waits_for(lesson, row.student, choice):
            row.status = "stale" if row.result else row.status
            row.flags.append(f"its late penalty waits for `marginlab grade {waits_for}`")
        elif row.lateness and row.lateness.too_late and row.so_far is not None:
            row.status = "graded"  # no mark that is still to come could move it from 0
        row.flags += [
            *flags.lateness_flags(self._course, row, choice, lesson in rulings.deadlines.lessons),
            *flags.group_flags(rulings, lesson, row, choice),
            *flags.kept_marks_flags(row, self._kept.get(row.work_of, {})),
        ]

    def notes(self) -> Iterator[str]:
        lesson, deadlines = self._lesson, self._rulings.deadlines
        extensions = [each for (of, _), each in deadlines.extensions.items() if of == lesson]
        needs_due = self._course.late or any(each.days for each in extensions)
        if needs_due and lesson not in deadlines.lessons:
            yield f"{lesson} has no time under [due] in marginlab.toml, so none of it is late."
        partners = self._rulings.partners.values()
        for line in (each for each in partners if each.lesson == lesson):
            if line.student not in self._groups:
                yield f"{line.where}: nobody else is in the group {line.value!r}."
        for line in [*(each.line for each in extensions), *partners]:
            if line.lesson == lesson and not line.is_known:
                yield (
                    f"{line.where}: no student {line.student!r} has handed anything in. "
                    "Check the id; with `marginlab roster`, it is checked for you."
                )


def _person(student: str, roster: Roster, enrolled: dict[str, tuple[str, str]]) -> Person:
    known = roster.person(student)
    name, email = enrolled.get(student, ("", ""))
    name = "" if name == student else name  # it only stands in for one in Formgrader
    return replace(known, name=known.name or name, email=known.email or email.casefold())


def _decide(
    grades: dict[str, Grade], not_given: list[str], decided: dict[str, str], worth: dict[str, float]
) -> tuple[dict[str, Grade], list[str]]:
    """The marks with marginlab.toml's decisions on what was not given, and the cells excused."""
    grades, excused = dict(grades), []
    for cell in not_given:
        decision = decided.get(cell.removeprefix(TEST_PREFIX)) or decided.get(cell)
        if decision and cell in grades and grades[cell].score is None:
            grades[cell] = replace(grades[cell], auto=worth[cell] if decision == "give" else 0.0)
            if decision == "excuse":
                excused.append(cell)
    return grades, excused


def _state(
    row: Standing,
    grades: dict[str, Grade],
    worth: dict[str, float],
    penalty: float,
    stored: Stored | None,
) -> State:
    result = stored.result if stored else Result("graded")
    shared = [f"The group's work is {row.work_of}'s."] if row.group and row.work_of else []
    return State(
        row.status,
        sum(grade.score or 0 for grade in grades.values()) - penalty,
        sum(points for cell, points in worth.items() if cell not in row.excused),
        penalty,
        {cell: [worth[cell], each.auto, each.manual, each.extra] for cell, each in grades.items()},
        result.submission[:12],
        stored.lesson if stored else "",
        result.fingerprint[:12],
        result.grader[:12],
        " ".join([*shared, *row.how_late]),
        {cell: given.how for cell, given in row.given.items()},
    )


def _standing(row: Standing, recorded: bool) -> StandingStatus:
    if row.result is None:
        return "stale" if recorded else "not graded"
    if all(grade.score is not None for grade in row.grades.values()):
        return "graded"  # an unreadable file too, once a person has marked all of it
    if row.result.status in ("graded", "held"):
        return "held" if row.held else "not yet marked"
    return row.result.status
