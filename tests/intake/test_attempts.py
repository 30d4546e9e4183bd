"""Every attempt is kept, the right one counts, and a person can overrule the choice."""

import os
import shutil

import pytest

from marginlab_grader.exports.export import export
from marginlab_grader.intake.attempts import list_attempts
from marginlab_grader.intake.collect import collect
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.report import write_report
from marginlab_grader.plumbing.files import write_atomically
from tests.support.courses import (
    class_standing,
    collect_zip,
    files_in,
    marginlab,
    open_gradebook,
    read_csv,
    students_in,
    submit,
    submitted,
    zip_bytes,
)
from tests.support.notebooks import (
    LESSON,
    RIGHT,
    add,
    answering,
    as_bytes,
    blank,
    code,
    mistake,
    solved,
)

pytestmark = pytest.mark.slow

GOOD, WORSE = as_bytes(solved()), as_bytes(solved(predict=mistake("predict", "bias_forgotten")))
HELPED = as_bytes(solved(predict="from helper import predict"))
HELPER = "import numpy as np\nVector = Matrix = Labels = None\n" + RIGHT["predict"]
BLACKBOARD = "HW_a_attempt_2026-03-0{}-09-00-00_{}".format


def counted(course, student="a"):
    return submitted(course, student, LESSON).read_bytes()


def helpers(course, student):
    files = files_in(submitted(course, student).parent)
    return {n: each for n, each in files.items() if n not in (f"{LESSON}.ipynb", "timestamp.txt")}


def flags(course):
    return "; ".join(class_standing(course, LESSON).students[0].flags)


@pytest.mark.parametrize("old", ["backup/01_perceptron_old.ipynb", "a_old.ipynb", "z_old.ipynb"])
def test_of_several_notebooks_the_one_that_earns_most_counts(course, old):
    collect_zip(course, {f"a/{old}": WORSE, f"a/{LESSON}.ipynb": GOOD})
    assert counted(course) == GOOD
    assert "earns 11 automatic points, and the next best 10" in flags(course)
    assert "2. a/" in write_report(course, LESSON).read_text("utf-8")


def test_then_the_one_with_most_written_answers_and_only_five_are_tried(course):
    files = {f"a/{n}.ipynb": add(answering(*RIGHT), "setup", code(str(n))) for n in range(6)}
    files["a/0.ipynb"] = answering(*RIGHT, written_averaging="It is steady.")
    collect_zip(course, files | {"b.ipynb": GOOD})
    listed = list_attempts(course, LESSON, "a", None)
    assert "a/0.ipynb" in listed[0] and "has more written answers (only 5 were tried)" in listed[0]
    assert [line.count("automatic points") for line in listed[:6]] == [1, 1, 1, 1, 1, 0]


def test_copies_of_one_notebook_are_no_choice(course):
    collect_zip(course, {"a/x.ipynb": GOOD, "a/x (1).ipynb": GOOD, "b.ipynb": GOOD})
    assert flags(course) == ""


def test_a_later_hand_in_counts_with_no_time_and_no_metadata(course):
    stripped = solved()
    for each in stripped["cells"]:
        each["metadata"] = {}
    for work in (WORSE, stripped, WORSE):  # the last is the first zip again
        collect_zip(course, {"a.ipynb": work})
    assert counted(course) == as_bytes(stripped)


def test_canvas_numbers_order_zips_that_are_collected_out_of_turn(course):
    for serial, work in [(20, GOOD), (10, WORSE)]:
        collect_zip(course, {f"a_1_{serial}_x.ipynb": work})
    assert counted(course, "1") == GOOD
    collect_zip(course, {"a_LATE_1_30_x.ipynb": WORSE})
    assert counted(course, "1") == WORSE
    assert "a late attempt counts in place of an earlier one" in flags(course)
    assert "3. a_LATE_1_30_x.ipynb (no time, late, 8 answered) ← counts" in (
        write_report(course, LESSON).read_text("utf-8")
    )


@pytest.mark.parametrize(
    ("later", "said"),
    [(blank(), "it answers nothing"), (GOOD[:900], "cut short"), (blank("05_sgd"), "05_sgd")],
    ids=["blank", "cut", "other"],
)
def test_a_blank_or_damaged_resubmission_wipes_nothing(course, later, said):
    for work in (GOOD, later):
        collect_zip(course, {"a.ipynb": work})
    assert counted(course) == GOOD
    assert "attempt 2 (a.ipynb) is newer" in flags(course) and said in flags(course)


def test_a_penalty_goes_with_the_attempt_that_earned_it(course, grade):
    (course.root / "nbgrader_config.py").write_text('c.LateSubmissionPlugin.penalty_method="zero"')
    with open_gradebook(course) as book:
        book.update_or_create_assignment(LESSON, duedate="2026-03-01 12:00:00 UTC")

    def so_far():
        grade(course)
        return class_standing(course, LESSON).students[0].so_far

    collect_zip(course, {BLACKBOARD(1, "x.ipynb"): WORSE, BLACKBOARD(2, "x.ipynb"): GOOD})
    assert (so_far(), "a late attempt counts" in flags(course)) == (0, True)
    collect_zip(course, {"a.ipynb": add(solved(), "setup", code("1"))})
    assert (so_far(), "time of the attempt that counts is unknown" in flags(course)) == (11, True)
    list_attempts(course, LESSON, "a", 2)
    assert so_far() == 0
    list_attempts(course, LESSON, "a", 1)
    assert (so_far(), flags(course)) == (10, "")


def test_a_choice_by_hand_is_for_good(course):
    for work in (GOOD, WORSE):
        collect_zip(course, {"a.ipynb": work})
    printed = marginlab("attempts", "1", "a", "--use", "1", cwd=course.root).stdout
    assert "1. a.ipynb (no time, 8 answered) ← counts: it was chosen by hand" in printed
    for work in (WORSE, HELPED):
        collect_zip(course, {"a.ipynb": work})
    assert counted(course) == GOOD
    assert flags(course).startswith("attempt 3 (a.ipynb) came after attempt 1 was chosen")
    for arguments, said in [(["a", "--use", "0"], "no attempt 0"), (["A"], "Did you mean a?")]:
        assert said in marginlab("attempts", "1", *arguments, cwd=course.root, check=False).stderr


def test_what_was_put_there_by_hand_is_kept_too(course):
    collect_zip(course, {"a.ipynb": WORSE})
    submit(course, "a", HELPED)
    submitted(course, "a", LESSON).with_name("helper.py").write_text(HELPER)
    collect_zip(course, {"a.ipynb": GOOD})
    assert list(files_in(submitted(course, "a", LESSON).parent)) == [f"{LESSON}.ipynb"]
    list_attempts(course, LESSON, "a", 2)
    assert (counted(course), list(helpers(course, "a"))) == (HELPED, ["helper.py"])


@pytest.mark.parametrize(
    "files",
    [
        {"a/hw.ipynb": HELPED, "a/helper.py": HELPER},
        {"a.zip": zip_bytes({"w/hw.ipynb": HELPED, "w/helper.py": HELPER, "w/marginlab/a.py": ""})},
        {"a_1_5_hw.ipynb": HELPED, "a_1_6_helper.py": HELPER},
        {"a_1_5_hw-1.ipynb": HELPED, "a_1_6_helper-1.py": HELPER},
        {
            "A_1_assignsubmission_file_hw.ipynb": HELPED,
            "A_1_assignsubmission_file_helper.py": HELPER,
        },
        {BLACKBOARD(1, "hw.ipynb"): HELPED, BLACKBOARD(1, "helper.py"): HELPER},
        {
            f"1-7 - A - Mar 1, 2026 130 PM - {n}": c
            for n, c in [("x.ipynb", HELPED), ("helper.py", HELPER)]
        },
    ],
    ids=["folder", "zip", "Canvas", "Canvas again", "Moodle", "Blackboard", "Brightspace"],
)
def test_a_helper_is_filed_under_its_own_name(course, files):
    collect_zip(course, files)
    (student,) = students_in(course, LESSON)
    found = helpers(course, student)
    assert (found["helper.py"], set(found) <= {"helper.py", "helper-1.py"}) == (
        HELPER.encode(),
        True,
    )


def test_a_student_cannot_hand_in_their_own_time(course):
    collect_zip(course, {"a/hw.ipynb": GOOD, "a/timestamp.txt": "2000-01-01 UTC"})
    assert list(files_in(submitted(course, "a").parent)) == [f"{LESSON}.ipynb"]


def test_names_in_latin_1_stop_nobody(course, grade, tmp_path):
    for name in (b"Jos\xe9", b"Jos\xe8", b"b"):
        write_atomically(tmp_path / "in" / os.fsdecode(name) / "x.ipynb", GOOD)
    collect(course, LESSON, tmp_path / "in")
    assert students_in(course, LESSON) == ["Jos-xe8", "Jos-xe9", "b"]
    shutil.copytree(course.root / "submitted/b", course.root / "submitted" / os.fsdecode(b"\xe9"))
    assert "rename the folder" in grade(course).standings.students[-1].flags[0]
    assert "3 pages" in "".join(write_feedback(course, [LESSON]))
    export(course, [LESSON], "csv", tmp_path / "marks.csv")
    assert [row["status"] for row in read_csv(tmp_path / "marks.csv")][2:] == [
        "not yet marked",
        "unreadable",
    ]
