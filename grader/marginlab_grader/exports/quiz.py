"""`export --quiz`: the quiz's marks, in the shape that the tables and the LMSs' sheets take."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from marginlab_grader.lms.columns import named_for
from marginlab_grader.lms.moodle.download import name_in
from marginlab_grader.lms.moodle.worksheet import Worksheet
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import as_text, csv_bytes
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.quiz.marks import QUESTIONS, describe_held, mark_of
from marginlab_grader.record.contents import Record
from marginlab_grader.standings.rows import LessonStandings, Standing

AFTER_THE_TITLE = re.compile(r"( Points Grade)? *[(\[<].*")  # in an LMS's header


@dataclass
class QuizStanding(Standing):
    points: int | None = None

    @property
    def total(self) -> float | None:
        return self.points


class QuizStandings(LessonStandings):
    @property
    def points(self) -> dict[str, float]:
        return {"quiz": QUESTIONS}


def quiz_title(lesson: str) -> str:
    return f"{lesson} quiz"


def quiz_standings(record: Record, homework: LessonStandings) -> LessonStandings:
    """The quiz stands as an assignment of its own, with no lateness, partners or receipts."""
    lesson, rows = homework.lesson, list[Standing]()
    if not record.quiz_answers[lesson]:
        raise UserError(
            f"No quiz on {lesson} has answers yet. Run `marginlab quiz {lesson} --import FILE`."
        )
    for row in homework.students:
        mark = mark_of(record, lesson, row.student)
        rows.append(QuizStanding(row.student, row.person, points=mark.total, status=mark.status))
        rows[-1].maximum, rows[-1].work_of = QUESTIONS, row.student
    source = replace(homework.source, name=quiz_title(lesson))
    return QuizStandings(source, homework.deadlines, rows, notes=describe_held(record, lesson))


def refuse_the_homeworks_place(
    record: Record, lesson: str, worksheet: Path | None, column: str | None
) -> None:
    """Raises if the quiz's marks would replace a homework's in the LMS."""
    if column:
        titles = dict(enumerate([column, AFTER_THE_TITLE.sub("", column)]))
        for each in sorted({lesson, *record.attempts}):
            if named_for(each, titles) or named_for(record.columns.get(each, each), titles):
                raise UserError(f"{column} is the column of the homework {each}. Name the quiz's.")
    if worksheet:
        sheet = Worksheet.read(worksheet)
        for each, receipts in record.roster.receipts.items():
            listed = [its for its in receipts.values() if its.lms_id in sheet.participants]
            if any(
                its.folder and sheet.whose(its.lms_id, name_in(its.folder))[0] for its in listed
            ):
                raise UserError(
                    f"{worksheet} is the worksheet of the homework {each}. Make an assignment for "
                    "the quiz in Moodle, and give its worksheet."
                )


def quiz_table(quizzes: list[LessonStandings]) -> bytes:
    rows = [["student", "name", "lesson", "status", "total", "max"]]
    for quiz in quizzes:
        for row in quiz.students:
            texts = map(as_text, [row.student, row.person.name, quiz.lesson, row.status])
            rows.append([*texts, *map(plain_number, [row.total, row.maximum])])
    return csv_bytes(rows)
