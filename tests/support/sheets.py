"""Grade sheets as an LMS gives them, and as Excel saves them again."""

import csv
import io
import re

import openpyxl

MOODLE_HEADER = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)


def canvas_rows(names, title="Perceptron (901)", maximum="30.00"):
    """`names` is by Canvas's user id."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (900)", title]
    rows = [[name, id_, f"00{id_}", f"u{id_}", "A", "7.50", ""] for id_, name in names.items()]
    return [header, ["    Points Possible", "", "", "", "", "10.00", maximum], *rows]


def moodle_rows(names, emails=None, maximum="30.00"):
    """`names` and `emails` are by participant number."""
    emails = emails or {number: f"u{number}@example.org" for number in names}
    rest = ["Submitted", "", maximum, "Yes", "-", "-", ""]
    rows = [[f"Participant {number}", names[number], emails[number], *rest] for number in names]
    return [MOODLE_HEADER.split(","), *rows]


def save(path, rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def save_as_workbook(path, sheets):
    """`sheets` has the rows of each, by its name."""
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def save_as_german_excel(path, rows):
    rows = [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]
    empty = [""] * len(rows[0])
    return save(path, [*rows[:2], empty, *rows[2:], empty, empty], ";", "utf-8-sig")
