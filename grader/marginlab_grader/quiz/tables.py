"""key.csv and answers.csv: writing them, and taking in the answers as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import (
    Row,
    Sheet,
    as_text,
    csv_bytes,
    header_with,
    plain_id,
    read_sheet,
)
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.quiz.marks import (
    LETTERS,
    NO_ANSWER,
    QUESTIONS,
    describe_held,
    key_of,
    mark_of,
    sheets_of,
)
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import QuizAnswers, QuizSheet
from marginlab_grader.record.store import StoredRecord

# The last column has each sheet's code. Its title tells the two tables apart.
SHEET, KEY_TO = "sheet", "key to sheet"
MOST_ERRORS = 20
ENOUGH_FOR_A_MEAN, NEAR_CHANCE = 4, 2.2  # students, and points


def table_of(sheets: Sequence[tuple[QuizSheet, str]], is_the_key: bool) -> bytes:
    """Each sheet comes with its student's name."""
    rows = [["student", "answers", "name", KEY_TO if is_the_key else SHEET]]
    for sheet, name in sheets:
        letters = key_of(sheet) if is_the_key else ""
        rows.append([as_text(sheet.student), letters, as_text(name), as_text(sheet.code)])
    return csv_bytes(rows)


def read_table(path: Path) -> Sheet:
    kind = "a quiz's answers.csv: no row has the headers student and answers"
    return read_sheet(path, kind, header_with({"student", "answers"}))


def is_quiz_table(path: Path) -> bool:
    with suppress(UserError):
        return bool(read_table(path))
    return False


def has_answers(path: Path) -> bool:
    """A file that cannot be read may have some too."""
    with suppress(UserError):
        table = read_table(path)
        return any(table.cell(row, "answers") for row in table.rows)
    return True


def lesson_of(record: Record, path: Path, asked: str | None) -> str:
    """Returns the lesson that the table's codes name, or else the only one that it can be for."""
    table = read_table(path)
    with_a_quiz = [lesson for lesson, sheets in record.quiz_sheets.items() if sheets]
    named = {_code(table, row).rpartition("-")[0] for row in table.rows}
    found = [each for each in with_a_quiz if each.casefold() in named]
    if len(found := found or ([asked] if asked else with_a_quiz)) != 1:
        raise UserError(
            "It does not say which lesson's quiz it is for. Run `marginlab quiz LESSON --import`."
        )
    return found[0]


def import_answers(record: StoredRecord, lesson: str, path: Path) -> list[str]:
    """Takes every row or none. An empty cell leaves any earlier answers as they are."""
    sheets, now = record.quiz_sheets[lesson], record.quiz_answers[lesson]
    before = dict(now)
    if not sheets:
        raise UserError(f"{lesson} has no quiz. Write it with `marginlab quiz {lesson} --out DIR`.")
    typed = _typed_in(record, lesson, read_table(path))
    if not typed:
        raise UserError(f"{path} has no answers. Type them into its column `answers`, and save it.")
    record.add(QuizAnswers(lesson, s, each) for s, each in typed.items() if each != before.get(s))
    students = dict.fromkeys(map(record.roster.student_of, sheets))
    marks = {student: mark_of(record, lesson, student) for student in students}
    counts = Counter(mark.status for mark in marks.values())
    notes = [f"The quiz on {lesson}: {', '.join(f'{n} {each}' for each, n in counts.items())}."]
    had_answers = [student for student in before if before[student]]
    lists = {
        "Absent, with no mark": [each for each in students if marks[each].status == "absent"],
        "These replace earlier answers": [s for s in had_answers if now[s] != before[s]],
        "Earlier answers still count for": [each for each in had_answers if each not in typed],
    }
    notes += [f"{what}: {some_of(whose)}" for what, whose in lists.items() if whose]
    totals = [mark.total for mark in marks.values() if mark.total is not None]
    if len(totals) > 1 and min(totals) == QUESTIONS:
        notes.append("Every answer is right. If these are key.csv's, import the students' own.")
    if len(totals) >= ENOUGH_FOR_A_MEAN and sum(totals) / len(totals) < NEAR_CHANCE:
        notes.append("The marks are near what guessing earns. Check the file and its rows.")
    return notes + describe_held(record, lesson)


def _typed_in(record: Record, lesson: str, table: Sheet) -> dict[str, str]:
    """Returns the letters, by the id on each sheet. They are "" for a student who was absent."""
    if table.column(KEY_TO) is not None:
        raise UserError(f"{table.name} is the quiz's key. Give the filled answers.csv instead.")
    typed, errors = dict[str, str](), []
    for number, row in table.numbered():
        if row == table.header or not table.cell(row, "answers"):
            continue
        try:
            sheet = _sheet_of(record, lesson, table.cell(row, "student"), _code(table, row))
            letters = _letters(table.cell(row, "answers"))
            if typed.setdefault(sheet.student, letters) != letters:
                raise ValueError(f"an earlier row gives {sheet.student} other answers.")
        except ValueError as problem:
            errors.append(str(table.error(number, str(problem))))
    if errors:
        rest = [f"And {len(errors) - MOST_ERRORS} more."] if errors[MOST_ERRORS:] else []
        raise UserError("\n".join([*errors[:MOST_ERRORS], *rest, "Nothing was imported."]))
    return typed


def _code(table: Sheet, row: Row) -> str:
    return table.cell(row, SHEET, KEY_TO).removeprefix("'").casefold()


def _sheet_of(record: Record, lesson: str, id_: str, code: str) -> QuizSheet:
    sheets = record.quiz_sheets[lesson]
    theirs = [sheets[id_]] if id_ in sheets else sheets_of(record, lesson, id_)
    theirs = theirs or [sheet for each, sheet in sheets.items() if _loose(each) == _loose(id_)]
    if not theirs:
        raise ValueError(f"no student {id_!r} has a sheet for {lesson}.")
    found = [sheet for sheet in theirs if code in ("", sheet.code.casefold())]
    if not found:
        raise ValueError(
            f"it is for the sheet {code}, but that of {id_} is {theirs[0].code}. Is it another "
            "lesson's quiz, or another course's?"
        )
    if len(found) > 1:
        raise ValueError(f"{id_} may be {' or '.join(each.student for each in found)}.")
    return found[0]


def _loose(id_: str) -> str:
    """A spreadsheet drops the zeros in front of a number."""
    return plain_id(id_).casefold().lstrip("0")


def _letters(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).upper()
    text = re.sub(r"^['=]|[\s,;]", "", re.sub("[‐-―−]", NO_ANSWER, text))
    if not text.strip(NO_ANSWER) or text == "ABSENT":
        return ""
    if text.startswith("#"):
        raise ValueError(f"a spreadsheet made {cell} of it. Type ' before a first {NO_ANSWER}.")
    if strange := [each for each in text if each not in LETTERS + NO_ANSWER]:
        raise ValueError(f"{cell!r} has {strange[0]!r}. Type A, B, C, D, or - for no answer.")
    if len(text) != QUESTIONS:
        raise ValueError(f"{cell!r} needs {QUESTIONS} letters, not {len(text)}; - is no answer.")
    return text
