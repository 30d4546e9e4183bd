"""A record's facts, arranged for looking up. Nothing here reads or writes."""

from collections import defaultdict
from collections.abc import Iterator

from marginlab_grader.course.roster import Roster
from marginlab_grader.record import facts

Place = tuple[str, str]  # a lesson, and a student or a cell


class Record:
    def __init__(self) -> None:
        self.size = 0
        self.course = ""
        self.last_hand_in = 0
        self.roster = Roster()
        self.enrolled: dict[str, list[str | None]] = {}
        # By lesson, student and number.
        self.attempts: dict[str, dict[str, dict[int, facts.Attempt]]] = defaultdict(dict)
        self.gradings: dict[tuple[str, str, int], list[facts.Grading]] = defaultdict(list)
        self.grading_by_id: dict[str, facts.Grading] = {}
        # These two have each fact's place in the record, so that partners' can be put in order.
        self.given: dict[Place, list[tuple[int, facts.OnAnswer]]] = defaultdict(list)
        self.chosen: dict[Place, tuple[int, facts.Chosen]] = {}
        self.rubrics: dict[Place, list[facts.Rubric]] = defaultdict(list)
        self.dealt: dict[str, facts.Dealt] = {}
        self.settled: set[Place] = set()
        self.due: dict[str, str] = {}
        self.due_in_lms: dict[str, str] = {}
        self.granted: dict[Place, float] = {}
        self.flagged: dict[Place, bool] = {}
        self.sent: dict[Place, facts.Sent] = {}
        self.columns: dict[str, str] = {}
        self.canvas: dict[str, facts.CanvasAssignment] = {}
        self.left_in_canvas: dict[tuple[str, int, str], list[float | str | None]] = {}
        self.earlier_slots: dict[str, dict[str, tuple[str, str]]] = {}
        # These two are by lesson, and then by the id on the sheet.
        self.quiz_sheets: dict[str, dict[str, facts.QuizSheet]] = defaultdict(dict)
        self.quiz_answers: dict[str, dict[str, str]] = defaultdict(dict)
        self.moves: list[facts.Move] = []

    def note(self, fact: facts.Fact) -> None:
        self.size += 1
        match fact:
            case facts.Move():
                self.moves.append(fact)
            case facts.OnAnswer():
                self.given[fact.lesson, fact.student].append((self.size, fact))
            case facts.Grading():
                self.gradings[fact.lesson, fact.student, fact.attempt].append(fact)
                self.grading_by_id[fact.id] = fact
            case facts.Attempt():
                self.attempts[fact.lesson].setdefault(fact.student, {})[fact.number] = fact
                self.last_hand_in = max(self.last_hand_in, fact.hand_in)
            case facts.Received():
                self.roster.receipts.setdefault(fact.lesson, {})[fact.student] = fact.receipt
            case facts.Named():
                self.roster.people[fact.student] = fact.person
            case facts.Linked():
                self.roster.link(fact.student, fact.other)
            case facts.DueInLms():
                self.due_in_lms[fact.lesson] = fact.time
            case facts.Sent():
                self.sent[fact.lesson, fact.student] = fact
            case facts.Started():
                self.course = fact.course
            case facts.ClassList():
                self.roster.listed = fact.students
            case facts.Enrolled(columns=None):
                self.enrolled.pop(fact.student, None)
            case facts.Enrolled(columns=list(columns)):
                self.enrolled[fact.student] = columns
            case facts.Rubric():
                self.rubrics[fact.lesson, fact.cell].append(fact)
            case facts.Dealt():
                self.dealt.pop(fact.lesson, None)  # so that the latest is last
                self.dealt[fact.lesson] = fact
            case facts.ColumnTitle():
                self.columns[fact.lesson] = fact.title
            case facts.Chosen():
                self.chosen[fact.lesson, fact.student] = self.size, fact
            case facts.Settled():
                self.settled.add((fact.lesson, fact.doubt))
            case facts.DueDate():
                self.due[fact.lesson] = fact.time
            case facts.Granted():
                self.granted[fact.lesson, fact.student] = fact.days
            case facts.Flagged():
                self.flagged[fact.lesson, fact.student] = fact.is_flagged
            case facts.CanvasAssignment():
                self.canvas[fact.lesson] = fact
            case facts.LeftInCanvas():
                self.left_in_canvas[fact.course, fact.assignment, fact.user] = fact.marks
            case facts.QuizSheet():
                self.quiz_sheets[fact.lesson][fact.student] = fact
            case facts.QuizAnswers():
                self.quiz_answers[fact.lesson][fact.student] = fact.letters
            case facts.EarlierSlots():
                self.earlier_slots[fact.lesson] = fact.slots

    def attempts_of(self, lesson: str, student: str) -> list[facts.Attempt]:
        """In order of their numbers. The empty one stands in only until there is another."""
        theirs = self.attempts[lesson].get(student, {})
        return [theirs[n] for n in sorted(theirs) if n != facts.NOTHING_READABLE or len(theirs) < 2]

    def next_number(self, lesson: str, student: str) -> int:
        return max(self.attempts[lesson].get(student, ()), default=0) + 1

    @property
    def with_work(self) -> set[str]:
        return {student for lesson in self.attempts.values() for student in lesson}

    @property
    def ids(self) -> set[str]:
        """Every id that is in use."""
        return self.with_work | self.enrolled.keys() | self.roster.people.keys()

    def news_in(self, roster: Roster) -> Iterator[facts.Fact]:
        """The facts that an edited copy of the roster holds, and the record does not."""
        for student, person in roster.people.items():
            if person != self.roster.people.get(student):
                yield facts.Named(student, person)
        for lesson, receipts in roster.receipts.items():
            for student, receipt in receipts.items():
                if receipt != self.roster.receipts.get(lesson, {}).get(student):
                    yield facts.Received(lesson, student, receipt)
        for other, student in roster.same.items():
            if student != self.roster.same.get(other):
                yield facts.Linked(student, other)
        if roster.listed != self.roster.listed:
            yield facts.ClassList(roster.listed)
