"""`export`: no mark that was not earned, and sheets as people really save them."""

import shutil

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.exports.export import export
from marginlab_grader.plumbing.errors import UserError
from tests.support.courses import (
    BIN,
    collect_zip,
    mark_by_hand,
    open_gradebook,
    read_csv,
    run,
    students_in,
    submit,
)
from tests.support.notebooks import LESSON, answering, solved
from tests.support.sheets import canvas_rows, moodle_rows, save, save_as_german_excel

pytestmark = pytest.mark.slow

NAMES = {str(n): f"Sim {n}" for n in range(1, 10)} | {"1": "Adams, Jr.", "2": "=1+1"}
STATUSES = ["graded"] * 2 + ["not yet marked", "unreadable", "wrong lesson", "stale"]
STATUSES += ["not graded", "missing"]
UNWRITTEN = [""] * 7


def graded_class(new_course, folder, grade, entry):
    course = Course.open(shutil.copytree(new_course.root, folder / "course"))
    work = [solved(), answering(), solved(), b"{", solved("05_sgd"), solved()]
    collect_zip(course, {entry(str(n)): each for n, each in enumerate(work, 1)})
    grade(course)
    first = "1" if "1" in students_in(course, LESSON) else "adams-jr"
    mark_by_hand(course, first, "written_first_step", 2)
    mark_by_hand(course, first, "written_averaging", 0.25)
    submit(course, students_in(course, LESSON)[-1], answering("predict"))
    collect_zip(course, {entry("7"): solved()})
    with open_gradebook(course) as book:
        book.add_student("8", first_name="Sim", last_name="8")
    return course


@pytest.fixture(scope="module")
def canvas(new_course, tmp_path_factory, grade):
    folder = tmp_path_factory.mktemp("canvas")
    return graded_class(new_course, folder, grade, lambda n: f"sim_{n}_9{n}_x.ipynb")


@pytest.fixture(scope="module")
def moodle(new_course, tmp_path_factory, grade):
    def entry(n):
        return f"{NAMES[n]}_{n}_assignsubmission_file_/x.ipynb"

    return graded_class(new_course, tmp_path_factory.mktemp("moodle"), grade, entry)


@pytest.fixture
def exported(tmp_path):
    def export_rows(course, file_format, sheet=None, column=None, delimiter=","):
        if isinstance(sheet, list):
            sheet = save(tmp_path / "sheet.csv", sheet)
        notes = export(course, [LESSON], file_format, tmp_path / "out.csv", sheet, column)
        return read_csv(tmp_path / "out.csv", delimiter), "\n".join(notes)

    return export_rows


def test_only_finished_work_has_a_total(canvas, exported):
    rows, notes = exported(canvas, "csv")
    assert [row["status"] for row in rows] == STATUSES
    assert [row["total"] for row in rows] == ["13.25", "0", *UNWRITTEN[1:]]
    assert [row["predict"] for row in rows] == ["1", "0", "1", *UNWRITTEN[2:]]
    assert "Run `marginlab grade`" in notes


def test_names_stay_text(moodle, exported):
    assert {"Adams, Jr.", "'=1+1"} < {row["name"] for row in exported(moodle, "csv")[0]}


def test_canvas_is_scaled_and_its_other_cells_are_left_alone(canvas, exported):
    sheet = canvas_rows(NAMES)
    sheet[4][-1] = "12.00"
    rows, notes = exported(canvas, "canvas", sheet)
    sheet[2][-1], sheet[3][-1], sheet[3][0] = "26.5", "0", "'=1+1"
    assert [list(row.values()) for row in rows] == sheet[1:]
    assert "(3) is not yet marked; left as it was" in notes


@pytest.mark.parametrize("label", ["Points\u00a0Possible", "Mögliche Punkte", ""])
def test_the_maximum_is_found_under_any_label(canvas, exported, label):
    sheet = canvas_rows(NAMES)
    sheet[1][0] = label
    sheet.insert(1, [*[""] * 5, "Manual Posting", ""])
    assert exported(canvas, "canvas", sheet)[0][2]["Perceptron (901)"] == "26.5"


def test_the_columns_may_be_in_any_order(canvas, exported):
    sheet = [row[::-1] for row in canvas_rows(NAMES)]
    assert exported(canvas, "canvas", sheet)[0][1]["Perceptron (901)"] == "26.5"


def test_a_pipe_gets_names_whole_whatever_the_systems_encoding(moodle, tmp_path):
    sheet = save(tmp_path / "shéet.csv", [row[:5] for row in moodle_rows(NAMES)])
    command = ["export", "--format", "moodle", "--sheet", sheet, "--out", tmp_path / "out.csv"]
    done = run(BIN / "marginlab", *command, cwd=moodle.root, env={"PYTHONIOENCODING": "ascii"})
    assert "shéet.csv has no Maximum Grade" in done.stdout


def test_the_excused_and_the_unmatched_are_listed(canvas, exported):
    sheet = canvas_rows({"1": "Sim 1"})
    sheet[2][-1] = "EX"
    with pytest.raises(
        UserError, match=r"(?s)no mark to export.*\(1\) is excused.*\(2\) matches no row"
    ):
        exported(canvas, "canvas", sheet)
    rows, notes = exported(canvas, "canvas", sheet + canvas_rows({"2": "Sim 2"})[2:])
    assert [row["Perceptron (901)"] for row in rows[1:]] == ["EX", "0"]
    assert "(1) is excused" in notes and "(3) matches no row" in notes


def test_canvas_without_a_sheet(canvas, exported):
    rows = exported(canvas, "canvas")[0]
    assert list(rows[0]) == ["Student", "ID", "Section", LESSON]
    assert [(row["ID"], row[LESSON]) for row in rows[:3]] == [
        ("", "15"),
        ("1", "13.25"),
        ("2", "0"),
    ]


def test_an_unclear_column_is_asked_for_and_never_guessed(canvas, exported):
    sheet = canvas_rows(NAMES, "Homework 1 (901)")
    with pytest.raises(UserError, match=r"--column TITLE.*Quiz \(900\); Homework 1"):
        exported(canvas, "canvas", sheet)
    assert exported(canvas, "canvas", sheet, "Homework 1")[0][1]["Homework 1 (901)"] == "26.5"
    assert exported(canvas, "canvas", sheet, "New")[0][1]["New"] == "13.25"


def test_moodle_in_any_language(moodle, exported):
    sheet = moodle_rows(NAMES)
    assert [row["Grade"] for row in exported(moodle, "moodle", sheet)[0]] == [
        *("26.5", "0", *UNWRITTEN)
    ]
    sheet[0] = ["ID", "Name", "E-Mail", "Stand", "Bewertung", "Bestwertung", "a", "b", "c", "d"]
    for row in sheet[1:]:
        row[0] = row[0].replace("Participant ", "Teilnehmer/in")
    assert exported(moodle, "moodle", sheet)[0][0]["Bewertung"] == "26.5"


def test_another_assignments_worksheet_gets_no_marks(moodle, exported):
    shifted = {str(int(n) + 1): name for n, name in NAMES.items()}
    with pytest.raises(UserError, match="this assignment's worksheet"):
        exported(moodle, "moodle", moodle_rows(shifted))


def test_a_sheet_that_excel_saved_again_gives_the_same_marks(canvas, moodle, exported, tmp_path):
    sheet = save_as_german_excel(tmp_path / "excel.csv", canvas_rows(NAMES))
    rows = exported(canvas, "canvas", sheet, delimiter=";")[0]
    assert [row["Perceptron (901)"] for row in rows[1:]] == ["26,5", "0", *UNWRITTEN]
    sheet = save_as_german_excel(sheet, moodle_rows(NAMES))
    rows = exported(moodle, "moodle", sheet, delimiter=";")[0]
    assert [row["Grade"] for row in rows] == ["26,5", "0", *UNWRITTEN]


@pytest.mark.parametrize(
    ("rows", "encoding", "cause"),
    [
        (canvas_rows({"1": "Sím"}), "cp1252", "CSV UTF-8"),
        (canvas_rows({"1.23457E+14": "Sim"}), "utf-8", "has rounded the ID"),
        (canvas_rows(NAMES, maximum="1.000"), "utf-8", "read two ways"),
        (canvas_rows(NAMES, maximum="0"), "utf-8", "not a positive number"),
        (moodle_rows(NAMES), "utf-8", "not a Canvas gradebook export"),
    ],
)
def test_a_spoilt_sheet_names_the_cause(canvas, exported, tmp_path, rows, encoding, cause):
    with pytest.raises(UserError, match=cause):
        exported(canvas, "canvas", save(tmp_path / "bad.csv", rows, encoding=encoding))
    assert not (tmp_path / "out.csv").exists()


def test_the_downloaded_sheet_is_never_overwritten(canvas, exported, tmp_path):
    with pytest.raises(UserError, match="would replace the sheet"):
        exported(canvas, "canvas", save(tmp_path / "out.csv", canvas_rows(NAMES)))
