"""The same ticks earn the same mark, in whatever order edits, imports and attempts come."""

import pytest

from tests.support.tiny import LATE, at, work

pytestmark = pytest.mark.slow

FIRST, SECOND = [True, False], [False, True]


def edit(tiny, items=None, points=None):
    tiny.edit_essay(items, points)
    tiny.run("grade")


def marked(tiny, got, day=3):
    return list(tiny.marked_on_a_page(got=got, day=day).values())


def essays(tiny):
    return [row["essay"] for row in tiny.rows().values()]


@pytest.mark.parametrize(
    ("edits", "mark"),
    [
        ([{"points": 6}], "2"),
        ([{"points": 1.5}], "0.5"),
        ([{"points": 6}, {"items": (1, 5)}], "1"),
        ([{"items": (2, 4)}, {"points": 6}], "2"),
    ],
)
def test_a_file_imported_after_an_edit_agrees_with_one_imported_before(tiny, edits, mark):
    edit(tiny, (1, 2))
    tiny.graded({"a.ipynb": work(7, essay="One."), "b.ipynb": work(7, essay="Two.")})
    before, after = marked(tiny, FIRST)
    tiny.run("mark", "hw1", "--import", before)
    for each in edits:
        edit(tiny, **each)
        tiny.rows()
    tiny.run("mark", "hw1", "--import", after)
    assert essays(tiny) == [mark, mark]


def test_a_rewritten_answer_is_marked_again_and_a_slip_in_the_rubric_is_named(tiny):
    edit(tiny, (1, 2))
    tiny.graded({"a.ipynb": work(7, essay="One."), "b.ipynb": work(7, essay="Two.")})
    old = marked(tiny, FIRST)
    tiny.run("mark", "hw1", "--import", *old)
    tiny.graded({"a.ipynb": work(7, essay="Much better."), "b.ipynb": work(3, essay="Two.")})
    (new,) = marked(tiny, SECOND, day=4)
    tiny.run("mark", "hw1", "--import", *old, new)
    assert essays(tiny) == ["2", "1"]
    edit(tiny, (15, 2))
    assert "adds up to 17, but the question is worth 3" in tiny.export()[1]


def test_an_attempt_that_comes_back_is_rescored_by_its_own_ticks(tiny):
    edit(tiny, (1.5, 1.5))
    tiny.write("marginlab.toml", LATE(0) + "[due]\nhw1 = 2026-03-01 17:00:00\n")
    on_time = at("a", "03-01 12:00", work(6, essay="One."))
    tiny.graded(on_time | at("a", "03-04 12:00", work(5, essay="Two.")))
    tiny.run("mark", "hw1", "--import", *marked(tiny, FIRST))
    extensions = tiny.write("extensions.csv", "student,lesson,days\na,hw1,5\n")
    tiny.run("mark", "hw1", "--import", *marked(tiny, SECOND, day=4))
    extensions.unlink()
    assert essays(tiny) == ["1.5"]
    edit(tiny, (2, 1))
    assert essays(tiny) == ["2"]


def test_an_attempt_set_aside_during_an_edit_has_the_new_points_as_soon_as_it_is_back(tiny):
    edit(tiny, (1.5, 1.5))
    tiny.write("marginlab.toml", LATE(0) + "[due]\nhw1 = 2026-03-01 17:00:00\n")
    on_time = at("a", "03-01 12:00", work(6, essay="One."))
    tiny.graded(on_time | at("a", "03-04 12:00", work(5, essay="Two.")))
    tiny.run("mark", "hw1", "--import", *marked(tiny, FIRST))
    extensions = tiny.write("extensions.csv", "student,lesson,days\na,hw1,5\n")
    tiny.run("mark", "hw1", "--import", *marked(tiny, SECOND, day=4))
    edit(tiny, (2, 1))
    assert essays(tiny) == ["1"]
    extensions.unlink()
    assert essays(tiny) == ["2"]
