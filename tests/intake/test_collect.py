"""`collect`: whose a file is, which attempt counts, and what is refused."""

import zipfile

import pytest

from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.intake.collect import collect
from marginlab_grader.lms import archive
from marginlab_grader.plumbing.errors import UserError
from tests.support.courses import (
    collect_zip,
    files_in,
    student_names,
    students_in,
    submitted,
    zip_bytes,
)
from tests.support.notebooks import LESSON, answering, as_bytes, solved
from tests.support.sheets import moodle_rows, save

ONE, TWO = as_bytes(answering("predict")), as_bytes(answering("predict", "count_mistakes"))


def filed(course, lesson=LESSON):
    paths = (course.root / "submitted").glob(f"*/{lesson}/{lesson}.ipynb")
    return {path.parts[-3]: path.read_bytes() for path in paths}


def from_moodle(names, work=ONE):
    return {f"{name}_{n}_assignsubmission_file_/x.ipynb": work for n, name in names.items()}


def test_collecting_again_adds_late_work_and_loses_nothing(course):
    first = {"a_1_10_x.ipynb": ONE, "b_2_11_x.ipynb": ONE}
    collect_zip(course, first)
    before = files_in(course.root / "submitted")
    assert "as before" in collect_zip(course, first).table()
    assert files_in(course.root / "submitted") == before
    collect_zip(course, {"b_LATE_2_20_x.ipynb": TWO, "c_LATE_3_21_x.ipynb": ONE})
    collect_zip(course, first)
    assert filed(course) == {"1": ONE, "2": TWO, "3": ONE}
    kept = files_in(course.root / "attempts" / "2" / LESSON)
    assert kept == {f"1/{LESSON}.ipynb": ONE, f"2/{LESSON}.ipynb": TWO}


def test_a_repair_by_hand_survives_the_same_zip(course):
    collect_zip(course, {"a.ipynb": ONE[:99]})
    submitted(course, "a", LESSON).write_bytes(ONE)
    collect_zip(course, {"a.ipynb": ONE[:99]})
    assert filed(course) == {"a": ONE}


def test_the_latest_attempt_counts_and_a_fuller_earlier_one_is_reported(course):
    name = "HW_a_attempt_2026-03-0{}-09-00-00_x.ipynb".format
    table = collect_zip(course, {name(1): TWO, name(2): ONE, name(3): b"%PDF"}).table()
    assert filed(course) == {"a": ONE}
    assert "answers more questions than the later attempt" in table
    assert "is newer than the attempt that counts" in table


def test_the_lesson_is_known_by_content(course):
    files = {"a/01_perceptron.ipynb": solved("05_sgd"), "a/05_sgd.ipynb": ONE, "b/x.pdf": b"%PDF"}
    assert "it is the notebook of 05_sgd" in collect_zip(course, files).table()
    assert filed(course) == {"a": ONE, "b": b"%PDF"}


@pytest.mark.slow
def test_the_same_name_twice_in_a_zip(course, tmp_path):
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as twice, pytest.warns(UserWarning):
        for name, content in [("a.ipynb", TWO), ("a.ipynb", ONE), ("b.ipynb", ONE)]:
            twice.writestr(name, content)
    assert len(collect(course, LESSON, tmp_path / "x.zip").lines) == 3
    assert filed(course) == {"a": TWO, "b": ONE}


def test_a_folder_is_read_like_a_zip_and_left_as_it_was(course, tmp_path):
    (folder := tmp_path / "hand ins").mkdir()
    (folder / "a.ipynb").write_bytes(ONE)
    (folder / "b.zip").write_bytes(zip_bytes({"x.ipynb": TWO}))
    (folder / "c.ipynb").symlink_to(course.source(LESSON))
    before = files_in(folder)
    assert "it is a link" in collect(course, LESSON, folder).table()
    assert (filed(course), files_in(folder)) == ({"a": ONE, "b": TWO}, before)


def test_no_entry_lands_outside_the_course(course, tmp_path):
    outside = ["../out.ipynb", f"{tmp_path}/out.ipynb", "a/../../out.ipynb", "..\\out.ipynb"]
    lines = collect_zip(course, dict.fromkeys([*outside, "b.ipynb", "CON.ipynb"], ONE)).lines
    assert [line.fate for line in lines].count("refused") == len(outside)
    assert sorted(filed(course)) == ["b", "student-CON"]
    assert sorted(path.name for path in tmp_path.iterdir()) == [course.root.name, "download.zip"]


def test_a_students_zip_past_a_limit_costs_only_that_student(course):
    deep = zip_bytes({"1.zip": zip_bytes({"2.zip": zip_bytes({"x.ipynb": ONE})})})
    many = zip_bytes(dict.fromkeys(map(str, range(archive.MOST_INNER_ENTRIES + 1)), ""))
    files = {"a.zip": deep, "b.zip": many, "c.ipynb": bytes(51 * 2**20), "d.ipynb": ONE}
    table = collect_zip(course, files).table()
    assert all(why in table for why in ("nested more than 2", "5,000 files", "limit of 50 MB"))
    assert (filed(course), students_in(course, LESSON)) == ({"d": ONE}, ["a", "b", "c", "d"])


@pytest.mark.parametrize("limit", ["MOST_ENTRIES", "MOST_BYTES"])
def test_a_download_past_a_limit_is_refused_whole(course, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 1)
    with pytest.raises(UserError, match="more than the limit .* Nothing was filed"):
        collect_zip(course, {"a.ipynb": ONE, "b.ipynb": ONE})
    assert filed(course) == {}


def test_what_is_no_download_is_refused(course, tmp_path):
    (tmp_path / "cut.zip").write_bytes(zip_bytes({"a.ipynb": ONE})[:-30])
    for path, why in [("cut.zip", "cut short"), ("none", "no file"), (".", "course's own")]:
        with pytest.raises(UserError, match=why):
            collect(course, LESSON, tmp_path / path)
    with pytest.raises(UserError, match="names a student"):
        collect_zip(course, {"01_perceptron.ipynb": ONE})


def test_a_date_in_hand_made_names_is_no_canvas_id(course):
    collect_zip(course, {"a_2026_10_hw.ipynb": ONE, "b_2026_10_hw.ipynb": TWO})
    assert list(filed(course).values()) in ([ONE, TWO], [TWO, ONE])


def test_ids_that_differ_only_in_case_get_a_folder_each(course):
    collect_zip(course, {"sim.ipynb": ONE, "Sim.ipynb": TWO})
    assert filed(course) == {"sim": ONE, "Sim-2": TWO}


class TestMoodlesNumbersDifferBetweenLessons:
    def test_one_student_is_one_row(self, course):
        collect_zip(course, from_moodle({1: "Sim A", 2: "Sim B"}))
        collect_zip(course, from_moodle({2: "Sim A", 7: "Sim B"}), LESSONS[1])
        assert sorted(student_names(course)) == ["sim-a", "sim-b"]

    def test_namesakes_are_never_merged(self, course):
        collect_zip(course, from_moodle({1: "Sim A", 2: "Sim A"}))
        table = collect_zip(course, from_moodle({7: "Sim A"}), LESSONS[1]).table()
        assert (len(student_names(course)), "--sheet" in table) == (3, True)

    def test_the_worksheets_emails_follow_namesakes(self, course, tmp_path):
        for lesson, numbers in [(LESSON, (1, 2)), (LESSONS[1], (8, 7))]:
            emails = dict(zip(numbers, ["x@example.org", "y@example.org"], strict=True))
            sheet = save(tmp_path / "s.csv", moodle_rows(dict.fromkeys(numbers, "Sim A"), emails))
            files = from_moodle({numbers[0]: "Sim A"}) | from_moodle({numbers[1]: "Sim A"}, TWO)
            collect_zip(course, files, lesson, sheet)
        assert filed(course) == filed(course, LESSONS[1]) == {"sim-a-1": ONE, "sim-a-2": TWO}

    def test_another_assignments_zip_is_refused(self, course):
        collect_zip(course, from_moodle({1: "Sim A"}))
        with pytest.raises(UserError, match="another assignment's zip"):
            collect_zip(course, from_moodle({1: "Sim B"}, TWO))
        assert filed(course) == {"sim-a": ONE}
