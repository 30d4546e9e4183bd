"""Times as they were written, and the doubts that hold a total."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from marginlab_grader.course.times import read_hand_in_time
from tests.support.tiny import DUE, LATE, PARTNERS, at, work

ZURICH = 'timezone = "Europe/Zurich"\n'
TIME = "submitted/a/hw1/timestamp.txt"


@pytest.mark.parametrize(
    ("written", "in_utc"),
    [
        ("2026-07-01 16:30:00", "07-01 14:30"),
        ("2026-07-01 16:30:00 CEST", "07-01 14:30"),
        ("2026-07-01 16:30 cet", "07-01 15:30"),
        ("2026-07-01 16:30:00.000000 UTC", "07-01 16:30"),
        ("2026-07-01T16:30:00Z", "07-01 16:30"),
        ("2026-07-01 16:30 -0500", "07-01 21:30"),
        ("2026-07-01 16:30 UTC+2", "07-01 14:30"),
        ("2026-07-01 16:30 America/Chicago", "07-01 21:30"),
        ("Jul 1, 2026 4:30 PM", "07-01 14:30"),
        ("2026-07-01 16:30 EDT", None),
        ("Wed Jul 1 16:30:00 EDT 2026", None),
        ("01/07/2026 16:30", None),
        ("2026-07-01", None),
        ("17:00", None),
        ("July 1 17:00", None),
        ("yesterday", None),
        ("9" * 5000, None),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_time_is_read_one_way_or_not_at_all(written, in_utc):
    expected = in_utc and datetime.fromisoformat(f"2026-{in_utc}Z")
    assert read_hand_in_time(written, ZoneInfo("Europe/Zurich")) == expected


def test_the_zone_may_be_set_after_collecting(tiny):
    policy = f"{LATE(0)}[due]\nhw1 = 2026-03-01 16:00:00Z\n"
    tiny.write("marginlab.toml", policy)
    tiny.graded(download := at("a", "03-01 16:30", work(7)))
    assert tiny.totals() == {"a": "6"}
    tiny.write("marginlab.toml", ZURICH + policy)
    assert tiny.totals() == {"a": "7"}
    tiny.graded(download)
    assert (tiny.totals(), tiny.run("attempts", "hw1", "a").count("\n")) == ({"a": "7"}, 1)


@pytest.mark.parametrize(
    ("written", "status", "total"),
    [("2026-07-01 16:30:00 CEST", "graded", "7"), ("17:00", "held", "")],
)
def test_a_time_in_submitted(tiny, written, status, total):
    tiny.write("marginlab.toml", f"{ZURICH}{LATE(0)}[due]\nhw1 = 2026-07-01 17:00:00\n")
    tiny.graded({"a.ipynb": work(7)})
    tiny.write(TIME, written)
    row = tiny.rows()["a"]
    assert (row["status"], row["total"]) == (status, total)


def test_late_work_with_no_time_is_held_from_the_lms_until_it_is_settled(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.graded({"a_LATE_1_10_x.ipynb": work(5), "b_2_11_x.ipynb": work(7)})
    row = tiny.rows()["1"]
    assert row["status"] == "held"
    assert "submitted/1/hw1/timestamp.txt" in row["flags"] and "settle hw1 1" in row["flags"]
    assert [row["hw1"] for row in tiny.export("--format", "canvas")[0]] == ["10", "", "7"]
    assert "No doubt holds" in tiny.run("settle", "hw1", "2")
    tiny.run("settle", "hw1", "1")
    assert tiny.totals() == {"1": "5", "2": "7"}
    tiny.graded({"a_LATE_1_20_x.ipynb": work(7)})
    assert tiny.rows()["1"]["status"] == "held"
    tiny.run("settle", "hw1", "--all")
    assert tiny.totals()["1"] == "7"


def test_the_time_that_a_doubt_asks_for_reaches_the_attempt_in_doubt(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.graded({"a_1_10_x.ipynb": work(5, essay="Unmarked."), "a_LATE_1_20_x.ipynb": work(7)})
    tiny.write("submitted/1/hw1/timestamp.txt", "2026-03-05 09:00")
    tiny.run("status")
    tiny.mark_essays({"1": 1})
    assert tiny.totals() == {"1": "6"}


def test_with_no_penalty_there_is_no_doubt(tiny):
    tiny.graded({"a_LATE_1_10_x.ipynb": work(5)})
    assert tiny.totals() == {"1": "5"}


def test_partners_with_different_marks_for_one_answer(tiny):
    tiny.graded(dict.fromkeys(["a.ipynb", "b.ipynb"], work(7, essay="Ours.")))
    tiny.mark_essays({"a": 1, "b": 2})
    tiny.run("status")
    tiny.write("partners.csv", f"{PARTNERS}hw1,g,a\nhw1,g,b")
    row = tiny.rows()["b"]
    assert row["status"] == "held"
    assert "1 on a's copy and 2 on b's copy" in row["flags"]
    tiny.mark_essays({"a": 1.5})
    assert tiny.totals() == {"a": "8.5", "b": "8.5"}
