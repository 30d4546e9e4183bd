"""`canvas pull` and `push`, against the stand-in. Lessons are out of 10 here and 20 there."""

import logging
import zipfile
from contextlib import closing

import pytest

from marginlab_grader.canvas import connection
from tests.support.canvas import TOKEN, StandIn
from tests.support.courses import files_in
from tests.support.tiny import EXTENSIONS, LATE, work

slow = pytest.mark.slow
PULL, PUSH = ("canvas", "pull", "hw1"), ("canvas", "push", "hw1", "--yes")
POLICY = f"{LATE(0)}[due]\nhw1 = 2026-03-01 17:00:00\n"


@pytest.fixture
def canvas(tiny, monkeypatch):
    """1 is on time; 2 is a day late, and better for it; 3 and 4 are a group; 5 has nothing."""
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(connection, "WAITS", [0.001] * 4)
    with closing(StandIn()) as stand_in:
        for user in range(1, 6):
            stand_in.enrol(user)
        stand_in.hand_in(1, "03-01T09:00", work(5))
        stand_in.hand_in(2, "03-01T09:00", work(1))
        stand_in.hand_in(2, "03-02T09:00", work(7))
        stand_in.groups[8] = [3, 4]
        stand_in.hand_in(3, "03-01T09:00", work(7))
        stand_in.settings = f'[canvas]\nurl = "{stand_in.site}/courses/1"\n'
        tiny.write("marginlab.toml", POLICY + stand_in.settings)
        yield stand_in


@pytest.fixture
def graded(tiny, canvas):
    tiny.run(*PULL)
    tiny.run("grade")


@slow
def test_a_week_through_throttling_and_failures(tiny, canvas, caplog):
    caplog.set_level(logging.DEBUG)
    canvas.faults = [("GET", "submissions$", fault) for fault in (429, 403, 500)]
    canvas.faults += [("PUT", "/1$", 429), ("PUT", "/2$", 403)]
    said = tiny.run(*PULL) + tiny.run("grade")
    assert tiny.totals() == {"1": "5", "2": "6", "3": "7", "4": "7", "5": ""}
    said += tiny.run(*PUSH[:-1])
    assert "Sim 2 (2): no mark → 12, no deduction by Canvas, feedback page" in said
    assert {method for method, _ in canvas.requests} == {"GET"}
    said += tiny.run(*PUSH)
    assert (canvas.scores(), canvas.comments()) == ([10, 12, 14, 14, None], [1, 1, 1, 1, 0])
    attached = canvas.submissions[2]["submission_comments"][0]["attachments"][0]["id"]
    assert canvas.files[attached].decode() == tiny.page("2")
    assert canvas.faults == [] and set(canvas.tokens_at_the_store) == {None}
    assert TOKEN not in said + caplog.text + str(files_in(tiny.root))

    canvas.requests.clear()
    assert "nothing new" in tiny.run(*PULL) and "0 students were changed" in tiny.run(*PUSH)
    assert [each for each in canvas.requests if each[0] != "GET" or "/files/" in each[1]] == []


@slow
def test_a_push_that_was_cut_off_is_finished_with_no_second_comment(
    tiny, canvas, graded, monkeypatch
):
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 1.0)
    canvas.faults = [
        ("GET", "/1$", "hangs"),
        ("PUT", "/2$", "lands, then hangs"),
        ("PUT", "/4$", 500),
    ]
    said = tiny.run(*PUSH, exits=1)
    assert "Failed for Sim 2 (2)" in said and "Failed for Sim 4 (4)" in said
    tiny.mark_essays({"3": 1})
    tiny.run(*PUSH)
    assert (canvas.scores(), canvas.comments()) == ([10, 12, 16, 16, None], [1, 1, 2, 1, 0])


@slow
def test_what_someone_did_in_canvas_stays(tiny, canvas, graded):
    canvas.mark_by_hand(4, 3.0)
    assert "whole group's mark" in tiny.run(*PUSH)
    canvas.mark_by_hand(1, 19.0)
    canvas.hand_in(2, "03-03T09:00", work(6))
    tiny.mark_essays({"1": 1, "2": 1})
    tiny.write("extensions.csv", "student,lesson,days\nu5,hw1,excused")
    said = tiny.run(*PUSH)
    assert "has 19 in Canvas, which someone else set" in said and "has handed in again" in said
    assert (canvas.scores(), canvas.submissions[5]["excused"]) == ([19, 12, None, 3, None], True)
    tiny.run(*PUSH, "--overwrite", "1")
    assert canvas.scores()[0] == 12


@slow
def test_a_group_gets_nothing_of_one_members_extension(tiny, canvas, graded):
    tiny.write("extensions.csv", "student,lesson,days\n4,hw1,3")
    assert "extension of 3 days" in tiny.page("4")
    tiny.run(*PUSH)
    for user in (3, 4):
        attached = canvas.submissions[user]["submission_comments"][0]["attachments"][0]["id"]
        assert b"7 of 10" in canvas.files[attached] and b"extension" not in canvas.files[attached]

    tiny.graded({"sim_4_99_x.ipynb": work(7)})
    tiny.run("feedback", "--zip", "pages.zip")
    with zipfile.ZipFile(tiny.root / "pages.zip") as pages:
        assert b"extension" not in pages.read("sim_4_99_x.ipynb")


@slow
def test_with_no_policy_here_canvas_deducts_its_own(tiny, canvas, graded):
    tiny.write("marginlab.toml", canvas.settings)
    assert "Canvas's own policy applies" in tiny.run(*PUSH)
    assert canvas.scores()[1] == 14 - 3


@slow
def test_a_pull_dates_what_came_in_the_zip_and_flags_what_has_no_file(tiny, canvas):
    tiny.graded({"sim2_LATE_2_9003_x.ipynb": work(7)})
    canvas.hand_in(5, "03-01T09:00", None)
    del canvas.files[9001]
    tiny.run(*PULL)
    tiny.run("grade")
    rows = tiny.rows()
    assert [rows[each]["status"] for each in "15"] == ["unreadable"] * 2
    assert "Canvas would not give x.ipynb" in rows["1"]["flags"]
    assert (rows["2"]["total"], tiny.run("attempts", "hw1", "2").count(".ipynb")) == ("6", 2)


@slow
def test_the_mark_of_someone_who_joined_a_group_later_stays(tiny, canvas, graded):
    canvas.mark_by_hand(5, 11.0)
    canvas.groups[8].append(5)
    assert "whole group's mark" in tiny.run(*PUSH)
    assert canvas.scores() == [10, 12, None, None, 11]


@slow
def test_the_page_is_filed_under_the_attempt_that_counts(tiny, canvas):
    canvas.hand_in(1, "03-03T09:00", work(6))  # 4 after its penalty, so the first counts
    for command in (PULL, ["grade"], PUSH):
        tiny.run(*command)
    comments = [canvas.submissions[user]["submission_comments"] for user in (1, 2)]
    assert [each[0]["attempt"] for each in comments] == [1, 2]


@slow
def test_the_missing_policys_zero_is_replaced_and_a_teachers_is_not(tiny, canvas):
    canvas.apply_the_missing_policy()
    canvas.mark_by_hand(1, 0.0)
    canvas.hand_in(5, "03-02T09:00", work(7))
    for command in (PULL, ["grade"], PUSH):
        tiny.run(*command)
    assert canvas.scores() == [0, 12, 14, 14, 12]


@slow
@pytest.mark.parametrize("where", ["Canvas", "extensions.csv"])
def test_one_member_is_excused_and_the_rest_are_marked(tiny, canvas, graded, where):
    if where == "Canvas":
        canvas.submissions[4]["excused"] = True
        assert "Excused in Canvas: 4" in tiny.run(*PULL)
    else:
        tiny.write("extensions.csv", f"{EXTENSIONS}4,hw1,excused")
        canvas.faults = [("PUT", "/4$", 500)]
        tiny.run(*PUSH, exits=1)
        assert canvas.scores()[2:4] == [None, None]
    tiny.run(*PUSH)
    assert (canvas.scores()[2:4], canvas.submissions[4]["excused"]) == ([14, None], True)
    tiny.run(*PULL)
    tiny.write("extensions.csv", EXTENSIONS)
    assert tiny.rows()["4"]["status"] == ("excused" if where == "Canvas" else "graded")


@slow
def test_a_token_that_sees_one_section_drops_nobody(tiny, canvas, graded):
    canvas.section = [1, 2]
    assert "nobody was dropped" in tiny.run(*PULL)
    assert [row["flags"] for student, row in tiny.rows().items() if student > "2"] == [""] * 3
    canvas.section = None
    canvas.users.pop()
    assert "Dropped, with their work and marks kept: 5" in tiny.run(*PULL)


@slow
@pytest.mark.parametrize("lacking", [0, 1], ids=["the notebook", "a helper"])
def test_a_file_that_is_given_at_the_next_pull_leaves_no_note(tiny, canvas, lacking):
    canvas.hand_in(5, "03-01T09:00", work(7), data=b"1")
    number = canvas.submissions[5]["attachments"][lacking]["id"]
    content = canvas.files.pop(number)
    assert "would not give" in tiny.run(*PULL)
    canvas.files[number] = content
    assert "would not give" not in tiny.run(*PULL) + tiny.run("grade")
    assert (tiny.rows()["5"]["total"], tiny.rows()["5"]["flags"]) == ("7", "")
    assert (tiny.root / "submitted/5/hw1/data").exists() and "nothing new" in tiny.run(*PULL)


@slow
def test_canvas_gives_due_times_where_the_course_gives_none(tiny, canvas, graded):
    tiny.write("marginlab.toml", LATE(0) + canvas.settings)
    assert tiny.totals()["2"] == "6"
    tiny.write("marginlab.toml", POLICY + canvas.settings)
    canvas.submissions[2]["cached_due_date"] = "2026-03-04T17:00:00Z"
    assert "of their own in Canvas: 2" in tiny.run(*PULL)
    assert tiny.totals()["2"] == "7" and "extension of 3 days" in tiny.page("2")
    tiny.write("extensions.csv", f"{EXTENSIONS}2,hw1,0")
    assert tiny.totals()["2"] == "6"


@slow
def test_a_due_time_that_canvas_contradicts_holds_the_totals_that_it_changes(tiny, canvas, graded):
    tiny.write("marginlab.toml", POLICY.replace("03-01", "03-02") + canvas.settings)
    tiny.run("grade")
    assert tiny.totals() == {"1": "5", "2": "", "3": "7", "4": "7", "5": ""}
    assert "Canvas has it due 2026-03-01 17:00" in tiny.rows()["2"]["flags"]
    tiny.run("settle", "hw1", "2")
    assert tiny.totals()["2"] == "7"


def test_trouble_gets_one_line_and_files_nothing(tiny, canvas, monkeypatch):
    canvas.faults = [("GET", "/files/9002", 503)] * 3
    assert "Canvas had an error" in tiny.refusal(*PULL)
    canvas.faults = [("GET", "", 429)] * 5
    assert "still throttling" in tiny.refusal(*PULL)
    canvas.assignment["name"] = "Homework"
    assert "--assignment" in tiny.refusal(*PULL)
    canvas.next_page_at, canvas.tokens_at_the_store = canvas.store, []
    assert "goes nowhere else" in tiny.refusal(*PULL, "--assignment", "5")
    for token, said in [("wrong", "refused the token"), ("", "Set CANVAS_TOKEN")]:
        monkeypatch.setenv("CANVAS_TOKEN", token)
        assert said in tiny.refusal(*PULL)
    assert canvas.tokens_at_the_store == [] and not (tiny.root / "submitted").exists()


def test_a_week_fetches_and_never_posts(tiny, canvas):
    said = tiny.run("week")
    assert tiny.totals() == {"1": "5", "2": "6", "3": "7", "4": "7", "5": ""}
    assert {method for method, _ in canvas.requests} == {"GET"}
    assert "marginlab canvas push hw1" in said
