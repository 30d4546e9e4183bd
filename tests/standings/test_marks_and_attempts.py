"""Which attempt counts, and where a manual mark holds. Tiny lessons are out of 7 and 3."""

import pytest

from tests.support.tiny import DUE, EXTENSIONS, LATE, PARTNERS, at, work

pytestmark = pytest.mark.slow

FIRST_ITEM = [True, False]


def row_of(tiny, student="a", lesson="hw1"):
    row = tiny.rows(lesson)[student]
    return row["status"], row["total"]


@pytest.mark.parametrize("how", ["--use", "[late]"])
def test_an_attempt_that_counts_again_has_its_own_marks(tiny, how):
    tiny.graded(at("a", "03-01 09:00", work(7, essay="Wrong.")))
    tiny.mark_essays({"a": 0})
    tiny.graded(at("a", "03-09 09:00", work(7, essay="Right.")))
    tiny.mark_essays({"a": 3})
    assert tiny.totals() == {"a": "10"}
    if how == "--use":
        tiny.run("attempts", "hw1", "a", "--use", "1")
    else:
        tiny.write("marginlab.toml", LATE(0) + DUE)
    assert tiny.totals() == {"a": "7"}


def test_a_changed_answer_waits_and_the_old_mark_returns_with_the_old_answer(tiny):
    tiny.graded(at("a", "03-01 09:00", work(3, essay="Half of it.")))
    tiny.mark_essays({"a": 1})
    tiny.graded(at("a", "03-01 10:00", work(7, essay="All of it.")))
    assert row_of(tiny) == ("not yet marked", "")
    assert list(tiny.marked_on_a_page(score=3)) == ["All of it."]
    tiny.graded(at("a", "03-01 11:00", work(7, essay=" Half  of\nit. ")))
    assert row_of(tiny) == ("graded", "8")


@pytest.mark.parametrize("where", ["on a page", "in Formgrader"])
def test_written_answers_that_came_within_the_slip_days_are_marked_too(tiny, where):
    tiny.write("marginlab.toml", LATE(1) + DUE)
    early, late = work(7, essay="todo"), work(7, essay="A real answer.")
    tiny.graded(at("a", "03-01 16:00", early) | at("a", "03-01 18:00", late))
    for essay, score in [("todo", 0), ("A real answer.", 3)]:
        assert row_of(tiny) == ("not yet marked", "")
        if where == "on a page":
            tiny.run("mark", "hw1", "--import", tiny.marked_on_a_page(score=score)[essay])
        else:
            assert tiny.shown_essay("a") == essay
            tiny.mark_essays({"a": score})
    assert tiny.term() == {"a": ["10", "1", "10", "10"]}


def test_a_mark_outlasts_0_points_while_another_attempt_counts(tiny):
    tiny.graded(at("a", "03-01 09:00", work(5, essay="First.")))
    tiny.mark_essays({"a": 3})
    tiny.edit_essay(points=0)
    tiny.graded(at("a", "03-01 10:00", work(7, essay="Second.")))
    tiny.edit_essay(points=3)
    tiny.run("grade")
    assert row_of(tiny) == ("not yet marked", "")
    tiny.run("attempts", "hw1", "a", "--use", "1")
    assert row_of(tiny) == ("graded", "8")


@pytest.mark.parametrize(("points", "mark"), [(1.5, "0.5"), (6, "2")])
def test_the_same_tick_before_and_after_the_points_change(tiny, points, mark):
    tiny.edit_essay(items=(1, 2))
    tiny.graded({"a.ipynb": work(7, essay="One."), "b.ipynb": work(7, essay="Two.")})
    tiny.run("mark", "hw1", "--import", tiny.marked_on_a_page(got=FIRST_ITEM)["One."])
    tiny.edit_essay(points=points)
    tiny.run("grade")
    tiny.run("mark", "hw1", "--import", tiny.marked_on_a_page(got=FIRST_ITEM)["Two."])
    assert [row["essay"] for row in tiny.rows().values()] == [mark, mark]


def test_a_mark_on_a_blank_cell_belongs_to_the_whole_notebook(tiny):
    tiny.graded(at("a", "03-01 09:00", work(3)))
    tiny.mark_essays({"a": 2})
    tiny.graded(at("a", "03-01 10:00", work(3)))
    assert tiny.totals() == {"a": "5"}
    tiny.graded(at("a", "03-01 11:00", work(7)))
    assert tiny.totals() == {"a": "7"}


@pytest.mark.parametrize(("then", "total"), [(2, "2.5"), (1, "1")])
def test_an_overruled_test_follows_only_the_same_code(tiny, then, total):
    tiny.graded(at("a", "03-01 09:00", work(0)))
    tiny.type_in("grade", "manual_score", 0.5, "a", cell="test_hw1_a")
    tiny.graded(at("a", "03-01 10:00", work(then)))
    assert tiny.totals() == {"a": total}


def test_a_partners_hand_in_after_a_choice_is_flagged(tiny):
    tiny.write("partners.csv", f"{PARTNERS}hw1,g,a\nhw1,g,b")
    tiny.graded(at("a", "03-01 09:00", work(3)) | at("b", "03-01 10:00", work(5)))
    tiny.run("attempts", "hw1", "a", "--use", "1")
    tiny.graded(at("b", "03-01 11:00", work(7)))
    for row in tiny.rows().values():
        assert row["total"] == "3"
        assert "came after a's attempt 1 was chosen by hand" in row["flags"]
    said = tiny.run("attempts", "hw1", "b")
    assert "← counts" not in said.partition("a's work counts for the group")[0]


def test_a_later_total_waits_only_if_the_open_choice_would_change_it(tiny):
    tiny.write("marginlab.toml", LATE(1) + DUE)
    for student, time in [("a", "03-15 09:00"), ("b", "03-16 09:00")]:
        tiny.collect(at(student, "03-01 09:00", work(7, essay="One.")))
        tiny.collect(at(student, "03-02 09:00", work(7, essay="Two.")))
        tiny.graded(at(student, time, work(7, "hw2")), lesson="hw2")
    assert [row_of(tiny, each, "hw2") for each in "ab"] == [("graded", "7"), ("held", "")]
    tiny.run("mark", "hw1", "--import", tiny.marked_on_a_page(score=3)["One."])
    assert tiny.totals("hw2") == {"a": "7", "b": "7"}


def test_a_late_blank_spends_no_slip_day_after_one_that_was_on_time(tiny):
    tiny.write("marginlab.toml", LATE(2) + DUE)
    tiny.run("release", "hw1", "--out", "students.zip")
    blank = (tiny.root / "notebooks/hw1/hw1.ipynb").read_bytes()
    tiny.graded(at("a", "03-01 09:00", blank) | at("a", "03-02 09:00", blank + b" "))
    assert tiny.term() == {"a": ["0", "0", "0", "10"]}


def test_a_students_page_does_not_show_a_partners_penalty(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.write("partners.csv", f"{PARTNERS}hw1,g,a\nhw1,g,b")
    tiny.write("extensions.csv", f"{EXTENSIONS}b,hw1,2")
    tiny.graded(at("a", "03-01 09:00", work(4)) | at("b", "03-03 09:00", work(7)))
    assert tiny.totals() == {"a": "5", "b": "7"}
    assert "7 − 2" in tiny.run("attempts", "hw1", "b") and "7 − 2" not in tiny.page("b")


def test_slip_days_that_cost_more_later_than_they_gained_are_flagged(tiny):
    tiny.write("marginlab.toml", LATE(2) + DUE)
    tiny.collect(at("a", "03-01 09:00", work(6)) | at("a", "03-03 09:00", work(7)))
    tiny.graded(at("a", "03-17 09:00", work(7, "hw2")), lesson="hw2")
    assert "gained 1, and its slip days cost 2" in tiny.rows()["a"]["flags"]
    tiny.write("extensions.csv", f"{EXTENSIONS}a,hw2,1")
    assert "slip days cost" not in tiny.rows()["a"]["flags"]
