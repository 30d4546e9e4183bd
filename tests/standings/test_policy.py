"""[late], extensions.csv and partners.csv, on tiny lessons out of 10."""

import sys
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.policy.late import LatePolicy
from tests.support import courses
from tests.support.courses import gradebook_grades, gradebook_late_penalties, open_gradebook
from tests.support.tiny import DUE, EXTENSIONS, LATE, PARTNERS, at, work

PLUGIN = """\
from nbgrader.plugins import BasePlugin

class SubMarks(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""
FORMGRADER = """\
from nbgrader.apps import NbGrader, NbGraderAPI
(app := NbGrader()).load_config_file()
api = NbGraderAPI(config=app.config)
lists = api.get_submissions("hw1"), api.get_notebook_submissions("hw1", "hw1"), api.get_students()
print([row["score"] for rows in lists for row in rows])
"""
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("time", "days"),
    [
        ("07 17:15:00", 0),
        ("07 17:15:01", 1),
        ("08 17:00:00", 1),
        ("08 17:00:01", 2),  # only 23 hours on, as the clocks went forward
    ],
)
def test_days_begun_count_from_the_due_time_by_the_clock(time, days):
    zone = ZoneInfo("America/Chicago")
    handed_in = datetime.fromisoformat(f"2026-03-{time}").replace(tzinfo=zone)
    assert LatePolicy(15).days_late(handed_in, datetime(2026, 3, 7, 17, tzinfo=zone)) == days


@slow
def test_the_arithmetic_is_shown_and_formgrader_agrees(tiny):
    tiny.write("marginlab.toml", LATE(1) + DUE)
    tiny.graded(at("a", "03-04 09:00", work(7)))
    for text in (tiny.page("a"), tiny.run("explain", "hw1", "a")):
        assert "Handed in 2026-03-04 09:00 UTC: 3 days late." in text
        assert "Slip days spent on it: 1, which leaves 0 of 1." in text
        assert "Penalty: 2 days × 10% of 10 points = 2." in text
    assert tiny.totals() == {"a": "5"}
    listed = courses.run(sys.executable, "-c", FORMGRADER, cwd=tiny.root, env=courses.ACTIVATED)
    assert listed.stdout.strip() == "[5.0, 5.0, 5.0]"
    tiny.write("marginlab.toml", DUE)
    assert "5 of 10 → 7 of 10: late penalty 2 → 0" in tiny.export()[1]
    assert gradebook_late_penalties(Course.open(tiny.root), "hw1") == {}


@slow
def test_manual_marks_go_and_come_back_with_their_attempt(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.graded(at("a", "03-01 09:00", work(5, essay="First.")))
    tiny.mark_essays({"a": 3})
    tiny.graded(at("a", "03-03 09:00", work(7, essay="Second.")))
    assert tiny.totals() == {"a": "8"}  # at most 7 + 3 − 2, and a tie goes to the earlier
    assert "attempt 1 has 8, attempt 2 has 7 − 2 = 5 so far" in tiny.page("a")

    tiny.write("extensions.csv", f"{EXTENSIONS}a,hw1,1")
    row = tiny.rows()["a"]
    assert (row["status"], row["total"]) == ("not yet marked", "")
    assert "attempt 2 (HW_a_attempt_2026-03-03-09-00-00_x.ipynb) could still" in row["flags"]
    tiny.mark_essays({"a": 2.5})
    assert (tiny.totals(), "Second." in tiny.page("a")) == ({"a": "8.5"}, True)
    tiny.write("extensions.csv", EXTENSIONS)
    assert (tiny.totals(), "First." in tiny.page("a")) == ({"a": "8"}, True)
    tiny.write("marginlab.toml", "")
    assert tiny.totals() == {"a": "9.5"} and "Second." in tiny.page("a")
    tiny.run("attempts", "hw1", "a", "--use", "1")
    tiny.run("grade", "--force")
    assert tiny.totals() == {"a": "8"} and "First." in tiny.page("a")


@slow
def test_a_penalty_waits_while_an_earlier_lessons_slip_days_are_unsettled(tiny):
    tiny.write("marginlab.toml", LATE(1) + DUE)
    tiny.collect(at("a", "03-01 09:00", work(5)) | at("a", "03-02 09:00", work(7)))
    tiny.collect(at("a", "03-16 09:00", work(7, "hw2")), lesson="hw2")
    tiny.run("grade", "hw2")
    assert "Run `marginlab grade hw1`" in tiny.rows("hw2")["a"]["flags"]
    assert tiny.totals("hw2") == {"a": ""}
    tiny.run("grade", "hw1")
    assert tiny.term() == {"a": ["7", "6", "1", "13", "20"]}


@slow
def test_missing_work_is_0_only_after_its_last_day(tiny):
    tiny.write("extensions.csv", f"{EXTENSIONS}b,hw1,366\nc,hw1,Excused")
    tiny.run("roster", tiny.write("class.csv", "student,name\na,A\nb,B\nc,C\nd,D"))
    assert "Nothing yet from: b, c, d" in tiny.graded({"a.ipynb": work(7), "x.ipynb": work(1)})
    assert "set [due], and last_day" in tiny.export("--format", "term")[1]
    tiny.write("marginlab.toml", f"{LATE(0)}[due]\nhw1 = {datetime.now() - timedelta(days=8)}")
    assert tiny.term() == {
        "a": ["7", "0", "7", "10"],
        "b": ["", "0", "", "10"],
        "c": ["excused", "0", "0", "0"],
        "d": ["0", "0", "0", "10"],
        "x": ["1", "0", "1", "10"],
    }
    rows = tiny.rows()
    assert (rows["d"]["status"], rows["d"]["total"]) == ("missing", "")
    assert "not on the roster" in rows["x"]["flags"] and "time is unknown" in rows["a"]["flags"]


@slow
def test_late_work_with_no_time_is_held_only_if_its_time_could_matter(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.collect({"a_1_10_x.ipynb": work(5)})
    tiny.graded({"a_LATE_1_20_x.ipynb": work(1), "b_LATE_2_21_x.ipynb": work(7)})
    rows = tiny.rows()
    assert (rows["1"]["total"], rows["1"]["flags"], rows["2"]["status"]) == ("5", "", "held")
    for text, total in [("03/02/2026 09:00", ""), ("2026-03-02 09:00:00 UTC", "6")]:
        tiny.write("submitted/2/hw1/timestamp.txt", text)
        assert tiny.totals()["2"] == total


@slow
def test_a_courses_own_nbgrader_plugin_is_kept_and_two_penalties_are_refused(tiny):
    tiny.write("late_marks.py", PLUGIN)
    tiny.write("nbgrader_config.py", "c.AssignLatePenalties.plugin_class = 'late_marks.SubMarks'")
    tiny.write("submitted/1/hw1/timestamp.txt", "2026-03-01 19:00:00 UTC")
    tiny.graded({"a_LATE_1_20_x.ipynb": work(7)})
    with open_gradebook(Course.open(tiny.root)) as book:
        book.update_or_create_assignment("hw1", duedate="2026-03-01 17:00:00 UTC")
    row = tiny.rows()["1"]
    assert (row["total"], row["flags"]) == ("5", "late, by Canvas's mark; a penalty of 2 applied")
    tiny.write("extensions.csv", f"{EXTENSIONS}1,hw1,1")
    assert tiny.totals() == {"1": "7"}
    tiny.write("marginlab.toml", LATE(0))
    assert "two penalties" in tiny.refusal("grade")


@slow
def test_partners_share_one_mark_and_it_is_marked_once(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.write("partners.csv", PARTNERS + "".join(f"hw1,{g},{g}{n}\n" for g in "pqr" for n in "12"))
    same = work(7, essay="Ours.")
    tiny.graded(
        at("p1", "03-01 09:00", same)
        | at("q1", "03-03 09:00", same)
        | at("q2", "03-01 09:00", same)
        | at("r1", "03-01 09:00", work(6))
        | at("r2", "03-03 09:00", work(7))
    )
    course = Course.open(tiny.root)
    assert set(gradebook_grades(course, "hw1")) == {"p1", "q2", "r1"}
    tiny.mark_essays({"p1": 2, "q2": 1})
    assert list(tiny.totals().values()) == ["9", "9", "8", "8", "6", "6"]
    assert "Ours." in tiny.page("p2") and "filed under p1" in tiny.run("explain", "hw1", "p2")
    assert "no student 'p2' has handed anything in" in tiny.export()[1]
    tiny.run("attempts", "hw1", "r2", "--use", "1")
    tiny.run("grade", "--student", "r1")
    assert tiny.totals()["r1"] == "5"


@slow
def test_partners_named_after_marking_keep_the_marks_of_either_copy(tiny):
    same = work(7, essay="Ours.")
    tiny.graded({"a.ipynb": same, "b.ipynb": same, "c.ipynb": work(1, essay="Mine.")})
    tiny.mark_essays({"b": 2, "c": 3})
    tiny.write("partners.csv", f"{PARTNERS}hw1,g,a\nhw1,g,b\nhw1,G,c")
    rows = tiny.rows()
    assert [row["total"] for row in rows.values()] == ["9"] * 3
    assert "c's attempt 1 was marked by hand (3 points)" in rows["c"]["flags"]
    tiny.write("partners.csv", PARTNERS)
    assert tiny.totals() == {"a": "", "b": "9", "c": "4"}
