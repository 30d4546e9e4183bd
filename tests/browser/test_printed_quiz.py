"""The quiz on paper."""

import io

from pypdf import PdfReader

from marginlab_grader.pages.quiz import write_quiz
from marginlab_grader.quiz import bank, notation, own_code
from marginlab_grader.record.facts import ClassList, QuizChoice, QuizQuestion, QuizSheet
from marginlab_grader.steps.opening import opened
from tests.support.notebooks import LESSON


def text(length):
    return ("the margin, " * 50)[:length]


def test_the_longest_possible_sheets_take_one_page_each(page, course):
    choices = dict.fromkeys("ABCD", QuizChoice(text(notation.LONGEST_LINE)))
    about = ("f", "f(x)", text(bank.MOST_DESCRIPTION), "", choices, "A")
    line = text(own_code.MOST_COLUMNS)
    by_hand = QuizQuestion(*about, given=text(notation.LONGEST_LINE))
    on_code = QuizQuestion(*about, code=f"{line}\n" * own_code.MOST_LINES, line=2, was=line)
    sheets = {"s1": [by_hand] * 4 + [on_code] * 2, "s2": [by_hand] * 6}
    with opened(course) as current:
        current.record.add([ClassList(list(sheets))])
        current.record.add(QuizSheet(LESSON, s, "code", each) for s, each in sheets.items())
        write_quiz(current, LESSON, course.root / "quiz", lambda *progress: None)
    page.goto((course.root / "quiz" / "quiz.html").as_uri())
    for paper in ("A4", "Letter"):
        pages = PdfReader(io.BytesIO(page.pdf(format=paper))).pages
        assert [each.extract_text().count("(D)") for each in pages] == [6, 6]
