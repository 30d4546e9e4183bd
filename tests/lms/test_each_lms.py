"""Each LMS's zip, through collect, grade and export."""

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.exports.export import export
from tests.support.courses import collect_zip, open_gradebook, read_csv, zip_bytes
from tests.support.notebooks import LESSON, RIGHT, answering, as_bytes
from tests.support.sheets import canvas_rows, moodle_rows, save

# The students are simulated. Each has another total, so that no mark can land on the wrong one.
ACCENTED, LATE, TWICE, CORRUPT = "Sím Ünø", "Sim Late", "Sim Twice", "Sim Corrupt"
WORK = {
    ACCENTED: answering(*RIGHT),
    LATE: answering("predict"),
    TWICE: answering("predict", "perceptron_update"),
    CORRUPT: as_bytes(answering(*RIGHT))[:4000],
}
FIRST_TRY = answering("predict", "count_mistakes")
TOTALS = ["11", "1", "3", ""]
NUMBERS = {"11": ACCENTED, "12": LATE, "13": TWICE, "14": CORRUPT}

CANVAS = {
    "ünøsím_11_501_01_perceptron.ipynb": WORK[ACCENTED],
    "late_sim_LATE_12_502_my_2_answers.ipynb": WORK[LATE],
    "twicesim_13_503_01_perceptron.ipynb": FIRST_TRY,
    "twicesim_13_504_01_perceptron-1.ipynb": WORK[TWICE],
    "corruptsim_14_505_x.ipynb": WORK[CORRUPT],
}
MOODLE = {
    f"{ACCENTED}_11_assignsubmission_file_/x.zip": zip_bytes({"w/x (1).ipynb": WORK[ACCENTED]}),
    f"{LATE}_12_assignsubmission_file/x.ipynb": WORK[LATE],
    f"{TWICE}_13_assignsubmission_file_01_perceptron.ipynb": answering(),
    f"{TWICE}_13_assignsubmission_file_01_perceptron (1).ipynb": WORK[TWICE],
    f"{CORRUPT}_14_assignsubmission_file_/x.ipynb": WORK[CORRUPT],
}
BLACKBOARD = {
    "HW_1_ü_11_attempt_2026-03-01-12-30-00_x.ipynb": WORK[ACCENTED],
    "HW_1_ü_11_attempt_2026-03-01-12-30-00.txt": f"Name: {ACCENTED} (ü_11)\nAssignment: HW_1\n",
    "HW_1_u12_attempt_2026-03-01-13-30-00_x.ipynb": WORK[LATE],
    "HW_1_u13_attempt_2026-02-27-09-00-00_x.ipynb": FIRST_TRY,
    "HW_1_u13_attempt_2026-02-28-09-00-00_x.ipynb": WORK[TWICE],
    "HW_1_u14_attempt_2026-02-28-09-00-00_x.ipynb": WORK[CORRUPT],
}
BRIGHTSPACE = {
    "index.html": "<html></html>",
    f"11-77 - {ACCENTED} - Mar 1, 2026 1230 PM/x.ipynb": WORK[ACCENTED],
    f"12-77 - {LATE} - Mar 1, 2026 130 PM/x.ipynb": WORK[LATE],
    f"13-77 - {TWICE} - Feb 28, 2026 1205 AM/x.ipynb": FIRST_TRY,
    f"13-77 - {TWICE} - Feb 28, 2026 900 AM/x.ipynb": WORK[TWICE],
    f"14-77 - {CORRUPT} - Feb 28, 2026 900 AM/x.ipynb": WORK[CORRUPT],
}
BY_HAND = {
    "class/sím/x.ipynb": WORK[ACCENTED],
    "class/sím/.ipynb_checkpoints/x-checkpoint.ipynb": FIRST_TRY,
    "__MACOSX/class/._late.ipynb": b"\0",
    "class/late.ipynb": WORK[LATE],
    "class/twice/01_perceptron.ipynb": answering(),
    "class/twice/mine.ipynb": WORK[TWICE],
    "class/corrupt.zip": b"PK\x03\x04",
}


def exported(course, *options):
    out = course.root / "out.csv"
    notes = export(course, [LESSON], options[0], out, *options[1:])
    return read_csv(out), "\n".join(notes)


@pytest.mark.parametrize(
    ("system", "files", "students"),
    [
        ("Canvas", CANVAS, ["11", "12", "13", "14"]),
        ("Moodle", MOODLE, ["sím-ünø", "sim-late", "sim-twice", "sim-corrupt"]),
        pytest.param(
            "Blackboard", BLACKBOARD, ["ü_11", "u12", "u13", "u14"], marks=pytest.mark.slow
        ),
        pytest.param("Brightspace", BRIGHTSPACE, ["11", "12", "13", "14"], marks=pytest.mark.slow),
        pytest.param(
            "hand-made", BY_HAND, ["sím", "late", "twice", "corrupt"], marks=pytest.mark.slow
        ),
    ],
)
@pytest.mark.slow
def test_every_mark_lands_on_the_right_student(course, grade, tmp_path, system, files, students):
    (course.root / "marginlab.toml").write_text('timezone = "Europe/Zurich"')
    (course.root / "nbgrader_config.py").write_text('c.LateSubmissionPlugin.penalty_method="zero"')
    course = Course.open(course.root)
    collected = collect_zip(course, files)
    assert (collected.system, len(collected.lines)) == (system, len(files))
    assert [line.student for line in collected.lines if line.fate == "superseded"] == [students[2]]
    grade(course)
    rows = {row["student"]: row for row in exported(course, "csv")[0]}
    assert {id_: row["total"] for id_, row in rows.items()} == dict(
        zip(students, TOTALS, strict=True)
    )
    assert rows[students[3]]["status"] == "unreadable"

    if system == "Canvas":
        assert [id_ for id_, row in rows.items() if "late, by Canvas" in row["flags"]] == ["12"]
        sheet = save(tmp_path / "sheet.csv", canvas_rows(NUMBERS))
        filled = exported(course, "canvas", sheet)[0][1:]
        assert [row["Perceptron (901)"] for row in filled] == ["22", "2", "6", ""]
    elif system == "Moodle":
        filled = exported(course, "moodle", save(tmp_path / "sheet.csv", moodle_rows(NUMBERS)))[0]
        assert [row["Grade"] for row in filled] == ["22", "2", "6", ""]
    elif system != "hand-made":
        assert rows[students[0]]["name"] == ACCENTED
        with open_gradebook(course) as book:
            book.update_or_create_assignment(LESSON, duedate="2026-03-01 12:00:00 UTC")
        rows = {row["student"]: row["total"] for row in exported(course, "csv")[0]}
        assert [rows[each] for each in students] == ["11", "0", "3", ""]
