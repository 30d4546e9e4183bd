"""The quiz's marks, worked out from the sheets and the answers in the record."""

from dataclasses import dataclass
from typing import Literal

from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import QuizQuestion, QuizSheet

QUESTIONS = 6
LETTERS = "ABCD"
NO_ANSWER = "-"


@dataclass(frozen=True)
class QuizMark:
    status: Literal["graded", "absent", "held", "no sheet"]  # held, if two sheets have answers
    answered: tuple[tuple[QuizQuestion, str], ...] = ()  # each question with the student's letter

    @property
    def total(self) -> int | None:
        if self.status != "graded":
            return None
        return sum(question.right == letter for question, letter in self.answered)


def key_of(sheet: QuizSheet) -> str:
    return "".join(question.right for question in sheet.questions)


def sheets_of(record: Record, lesson: str, student: str) -> list[QuizSheet]:
    """A student has several if their ids were linked after each had got one."""
    ids = record.roster.ids_of(record.roster.student_of(student))
    return [record.quiz_sheets[lesson][each] for each in ids if each in record.quiz_sheets[lesson]]


def mark_of(record: Record, lesson: str, student: str) -> QuizMark:
    sheets, answers = sheets_of(record, lesson, student), record.quiz_answers[lesson]
    sat = [sheet for sheet in sheets if answers.get(sheet.student)]
    if not sat:
        return QuizMark("absent" if sheets else "no sheet")
    if len(sat) > 1:
        return QuizMark("held")
    return QuizMark("graded", tuple(zip(sat[0].questions, answers[sat[0].student], strict=True)))


def describe_held(record: Record, lesson: str) -> list[str]:
    students = dict.fromkeys(map(record.roster.student_of, record.quiz_answers[lesson]))
    return [
        f"{' and '.join(sheet.student for sheet in sheets_of(record, lesson, student))} are one "
        f"student with two answered sheets, so the quiz's mark is held. Import {NO_ANSWER} for the "
        "sheet that should not count."
        for student in students
        if mark_of(record, lesson, student).status == "held"
    ]
