"""Giving each student a sheet of questions. A sheet that is in the record never changes."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from marginlab_grader.autograding.prepare import course_tasks
from marginlab_grader.batch import worker
from marginlab_grader.batch.grade import Advance
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest
from marginlab_grader.plumbing.stored import as_json
from marginlab_grader.plumbing.words import counted, some_of
from marginlab_grader.quiz.bank import WRONG_CHOICES, Topic, topics_of
from marginlab_grader.quiz.guessing import Balance
from marginlab_grader.quiz.marks import LETTERS, QUESTIONS, sheets_of
from marginlab_grader.quiz.own_code import Fault, OwnAnswer, faults_in, own_answers
from marginlab_grader.record.facts import QuizChoice, QuizQuestion, QuizSheet
from marginlab_grader.standings.rows import Standing
from marginlab_grader.steps.opening import OpenCourse

ON_OWN_CODE = 2  # of a sheet's questions, at most
MOST_ON_ONE = 2  # exercise, where the lesson has enough others
CANDIDATES = 16  # for each question, of which the balance takes one


def add_sheets(current: OpenCourse, lesson: str, advance: Advance) -> list[str]:
    """Records a sheet for each student who has none. Returns what the instructor should know."""
    standings = current.standings(lesson)
    rows = [row for row in standings.students if row.student not in standings.source.misnamed]
    if not rows:
        raise UserError("There are no students yet. Run `marginlab roster` or `marginlab collect`.")
    new = [row for row in rows if not sheets_of(current.record, lesson, row.student)]
    if waiting := [row.label for row in new if row.status in ("not graded", "stale")]:
        raise UserError(
            f"The quiz asks about graded work, and that of {some_of(waiting)} is not. Run "
            f"`marginlab grade {lesson}` first."
        )
    kept = len(rows) - len(new)
    notes = [f"{kept} had a sheet already, and it stays as it was."] if kept else []
    if not new:
        return notes
    dealer, sheets = Dealer(current, lesson), list[QuizSheet]()
    for row in new:
        sheets.append(dealer.sheet_for(row))
        advance(lesson, len(sheets), len(new))
    current.record.add(sheets)
    with_code = sum(any(each.code for each in sheet.questions) for sheet in sheets)
    return [
        f"{lesson}: {counted(len(sheets), 'new sheet')}, {with_code} with the student's own code.",
        *notes,
        *(f"No question on {name}: {why}." for name, why in dealer.passed_over.items()),
    ]


class Dealer:
    def __init__(self, current: OpenCourse, lesson: str) -> None:
        self._current, self._lesson, course = current, lesson, current.course
        self._seed = f"{course.seed()} quiz {lesson}"
        declared = Declared.of(lesson, course.declaration(lesson))
        hidden = course_tasks(course, lesson)[0].hidden if declared.exercises else {}
        self._topics, self.passed_over = topics_of(declared, hidden, self._seed)
        self._faults: dict[OwnAnswer, list[Fault]] = {}
        self._of_results, self._of_inputs = Balance(), Balance()
        if (count := sum(len(topic.worked) for topic in self._topics)) < QUESTIONS:
            why = [f"{name}: {reason}." for name, reason in self.passed_over.items()]
            why += [f"{t.key.name}: only {len(t.worked)} of its cases suit." for t in self._topics]
            raise UserError(
                f"{lesson} gives {counted(count, 'question')}, and a quiz needs {QUESTIONS}.\n"
                + ("\n".join(why) or "It has no exercises.py, and so no cases or known mistakes.")
            )

    def sheet_for(self, row: Standing) -> QuizSheet:
        rng = random.Random(f"{self._seed} {row.student}")
        topics = rng.sample(self._topics, len(self._topics))
        on_code = list(islice(self._on_own_code(row, topics, rng), ON_OWN_CODE))
        asked = Counter(each.exercise for each in on_code)
        by_hand = list(islice(self._by_hand(topics, asked, rng), QUESTIONS - len(on_code)))
        order = [topic.key.name for topic in self._topics]
        questions = sorted(by_hand, key=lambda each: order.index(each.exercise)) + on_code
        code = digest(row.student.encode(), *map(as_json, questions))[:6]
        return QuizSheet(self._lesson, row.student, f"{self._lesson}-{code}", questions)

    def _by_hand(
        self, topics: list[Topic], asked: Counter[str], rng: random.Random
    ) -> Iterator[QuizQuestion]:
        """The exercise that the sheet has asked about least comes next."""
        left = {topic.key.name: list(topic.worked) for topic in topics}
        while topics := [each for each in topics if left[each.key.name]]:
            among = [min(topics, key=lambda each: asked[each.key.name])]
            if self._of_results.is_lopsided:  # some exercises' mistakes point at the right result
                among += [each for each in topics if asked[each.key.name] < MOST_ON_ONE]
            about = rng.choices(among, k=CANDIDATES)
            cases = [rng.choice(left[each.key.name]) for each in about]
            sets = [[each.right, *rng.sample(each.wrong, WRONG_CHOICES)] for each in cases]
            best = self._of_results.choose(sets)
            left[about[best].key.name].remove(cases[best])
            asked[about[best].key.name] += 1
            yield replace(_question(about[best], sets[best], rng), given=cases[best].given)

    def _on_own_code(
        self, row: Standing, topics: list[Topic], rng: random.Random
    ) -> Iterator[QuizQuestion]:
        if not (row.grading and row.result):
            return
        course, results = self._current.course, row.result.exercises.items()
        right = [name for name, each in results if each.credit == 1 and not each.follow_through]
        answers = own_answers(self._current.record.autograded(row.grading)["cells"], right)
        for topic in topics:
            if not (topic.key.cases and (answer := answers.get(topic.key.name))):
                continue
            if answer not in self._faults:
                sandbox = worker.own_sandbox(course.limits, str(course.root))
                self._faults[answer] = faults_in(
                    answer, topic.key, sandbox, self._seed + answer.code
                )
            if self._faults[answer]:
                drawn = [
                    (fault, [rng.choice(fault.showing), *rng.sample(fault.hiding, WRONG_CHOICES)])
                    for fault in rng.choices(self._faults[answer], k=CANDIDATES)
                ]
                drawn = [each for each in drawn if not _stands_out(*each[1])] or drawn
                faults, sets = [each[0] for each in drawn], [each[1] for each in drawn]
                best = self._of_inputs.choose(sets)
                question, fault = _question(topic, sets[best], rng), faults[best]
                question.code, question.line, question.was = fault.code, fault.line, fault.was
                yield question


def _stands_out(right: QuizChoice, *wrong: QuizChoice) -> bool:
    """Whether the wrong inputs all share a value that the right one lacks, such as `t = 0`."""
    its_own, *others = (set(re.split(r", (?=\w+ = )", each.text)) for each in (right, *wrong))
    return bool(set.intersection(*others) - its_own)


def _question(topic: Topic, choices: list[QuizChoice], rng: random.Random) -> QuizQuestion:
    """The first of the choices is the right one."""
    shuffled = rng.sample(choices, len(choices))
    return QuizQuestion(
        exercise=topic.key.name,
        signature=topic.signature,
        description=topic.description,
        section=topic.section,
        choices=dict(zip(LETTERS, shuffled, strict=True)),
        right=LETTERS[shuffled.index(choices[0])],
    )
