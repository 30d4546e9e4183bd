"""`marginlab week`, used as an instructor in a hurry would. Lessons are out of 10."""

import json
import os
import shlex
import zipfile
from datetime import UTC, datetime

import pytest

from tests.support.courses import read_csv, zip_bytes
from tests.support.marking import tasks_in
from tests.support.moodle import SUBMITTED, Participant, folder, worksheet
from tests.support.sheets import canvas_rows, save
from tests.support.tiny import DUE, EXTENSIONS, LATE, work

ON_TIME, A_DAY_LATE = "Sunday, 1 March 2026, 9:00 AM", "Monday, 2 March 2026, 9:00 AM"
NAMES = {"1": "Sim A", "2": "Sim B", "3": "Sim C"}


def from_canvas(tiny, works, name="download.zip"):
    files = {f"sim_{user}_{len(each)}{user}_x.ipynb": each for user, each in works.items()}
    return tiny.write(name, zip_bytes(files))


def gradebook(tiny, title="hw1 (901)"):
    header, *rows = canvas_rows(NAMES, title, "10.00")
    rows = [[*row, "" if row[1] else "10.00"] for row in rows]
    return save(tiny.root / "grades.csv", [[*header, "hw2 (902)"], *rows])


def from_moodle(tiny, content, time, name="a"):
    """One student's zip, and its worksheet."""
    download = tiny.write(f"{name}.zip", zip_bytes({folder("Sim A", 11): content}))
    status = SUBMITTED + (" - 16 hours late" if time == A_DAY_LATE else "")
    who = Participant(11, "Sim A", "a@example.org", status, time)
    return download, worksheet(tiny.root / f"{name}.csv", [who])


def uploaded(tiny, column="hw1 (901)", lesson="hw1"):
    rows = read_csv(tiny.root / "outbox" / lesson / "upload.csv")
    return [row[column] for row in rows if row.get("ID", "a Moodle row")]


def pages(tiny, lesson="hw1"):
    return tasks_in(tiny.root / "outbox" / lesson / "marking")


def marked(tiny, task, score):
    marks = [each | {"score": score, "time": "2027-02-03T20:00:00Z"} for each in task["answers"]]
    return tiny.write(f"{task['marker']} (1).txt", json.dumps(task | {"marks": marks}))


def test_three_files_give_the_upload_and_late_work_needs_only_its_zip(tiny):
    download = from_canvas(tiny, {1: work(7, essay="One."), 2: work(3)})
    said = tiny.run("week", gradebook(tiny), download)
    assert uploaded(tiny) == ["", "3", ""]
    assert "hw1: grading, 2 of 2" in said and said.endswith("      marginlab week\n")

    said = tiny.run("week", marked(tiny, pages(tiny)["marker"], 2.5))
    assert (uploaded(tiny), pages(tiny)) == (["9.5", "3", ""], {})
    assert "It has new marks for 1." in said and "Nothing needs a person." in said
    with zipfile.ZipFile(tiny.root / "outbox/hw1/feedback.zip") as feedback:
        assert "9.5 of 10" in feedback.read(feedback.namelist()[0]).decode()
    assert "9.5" in (tiny.root / "reports/hw1.html").read_text("utf-8")

    (tiny.root / "grades.csv").unlink()
    tiny.run("week", from_canvas(tiny, {3: work(5)}))
    assert uploaded(tiny) == ["9.5", "3", "5"]
    assert "Its marks are the same as last time" in tiny.run("week")


def test_a_remembered_sheet_cannot_undo_marks_that_the_lms_has_got_since(tiny):
    tiny.run("week", gradebook(tiny), from_canvas(tiny, {1: work(7)}))
    said = tiny.run("week", from_canvas(tiny, {1: work(1, "hw2"), 2: work(2, "hw2"), 3: work(7)}))
    header = list(read_csv(tiny.root / "outbox/hw2/upload.csv")[0])
    assert header == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "hw2 (902)"]
    assert uploaded(tiny, "hw2 (902)", "hw2") == ["1", "2", ""]
    assert "outbox/hw1" not in said


def test_a_column_with_another_title_is_asked_for_once(tiny):
    download = from_canvas(tiny, {1: work(7, essay="Unmarked.")})
    said = tiny.run("week", gradebook(tiny, "Week 1 (9)"), download, exits=1)
    assert "--column TITLE" in said and (tiny.root / "reports/hw1.html").exists()
    tiny.run("week", "--column", "Week 1")
    tiny.run("week", from_canvas(tiny, {2: work(4)}))
    assert uploaded(tiny, "Week 1 (9)") == ["", "4", ""]


@pytest.mark.parametrize("in_one_run", [True, False])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.slow
def test_moodles_worksheet_gives_the_times_in_any_order(tiny, order, in_one_run):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    files = from_moodle(tiny, work(7), A_DAY_LATE)
    for run in [order] if in_one_run else zip(order):
        tiny.run("week", *(files[each] for each in run))
    assert uploaded(tiny, "Grade") == ["6"]


def test_an_old_worksheet_never_dates_newer_work(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.run("week", *from_moodle(tiny, work(1), ON_TIME))
    _, unused = from_moodle(tiny, work(1), ON_TIME, "again")
    os.utime(unused, (0, 0))
    tiny.run("week", unused)
    download, its_worksheet = from_moodle(tiny, work(7), A_DAY_LATE, "late")
    assert "Moodle's zip has no times" in tiny.run("week", download)
    assert "its time is unknown" in tiny.rows()["sim-a"]["flags"]
    said = tiny.run("week", its_worksheet)
    assert uploaded(tiny, "Grade") == ["6"] and "To change a mark that Moodle has" in said


def test_what_it_cannot_place_is_named_and_stops_nothing(tiny):
    strays = [
        tiny.write("notes.txt", "Ask about the room."),
        tiny.write("photo.png", b"\x89PNG\r\n\x1a\n\xff"),
        tiny.write("empty.csv", ""),
        tiny.write("mine.ipynb", work(7)),
        tiny.write("slides.zip", zip_bytes({"a.pdf": "x"})),
        tiny.write("extensions.csv", EXTENSIONS),
    ]
    said = tiny.run("week", *strays, from_canvas(tiny, {1: work(7)}), gradebook(tiny))
    assert [each.name for each in strays if f"{each.name}: " not in said] == []
    whole = from_canvas(tiny, {2: work(7)}).read_bytes()
    broken = [
        tiny.write("cut.zip", whole[:200]),
        tiny.write("cut.json", '{"format": 1, "lesson": "hw1", "marks": ['),
        from_canvas(tiny, {2: work(1), 3: work(1, "hw2")}, "mixed.zip"),
        tiny.root / "gone.zip",
    ]
    said = tiny.run(
        "week", *broken, from_canvas(tiny, {2: work(2)}), "outbox/hw1/upload.csv", exits=1
    )
    assert [each.name for each in broken if f"{each.name}: " not in said] == []
    assert uploaded(tiny) == ["7", "2", ""]


@pytest.mark.slow
def test_markers_are_remembered_and_keep_their_shares(tiny):
    essays = {user: work(7, essay=f"Essay {user}.") for user in range(1, 7)}
    tiny.run("week", from_canvas(tiny, essays), "--markers", "A,B")
    before = pages(tiny)
    tiny.run("week", marked(tiny, before["A"], 1))
    assert pages(tiny) == {"B": before["B"]}
    tiny.run("week", from_canvas(tiny, {7: work(7, essay="Late.")}))
    assert pages(tiny)["B"] == before["B"] and len(pages(tiny)["A"]["answers"]) == 1
    tiny.run("week", from_canvas(tiny, {n: work(7, "hw2", f"Essay {n}.") for n in (1, 2)}))
    assert pages(tiny, "hw2").keys() == {"A", "B"}


def test_it_fetches_from_the_exchange(tiny):
    tiny.configure('CourseDirectory.course_id = "ml"', f'Exchange.root = "{tiny.root}/exchange"')
    now = datetime.now(UTC).replace(tzinfo=None)
    for lesson, points in {"hw1": 5, "hw2": 3}.items():
        tiny.write(
            f"exchange/ml/inbound/a+{lesson}+{now} UTC+x/{lesson}.ipynb", work(points, lesson)
        )
    tiny.run("week")
    assert (tiny.totals(), tiny.totals("hw2")) == ({"a": "5"}, {"a": "3"})
    assert not list(tiny.root.glob("outbox/*/feedback.zip"))


@pytest.mark.slow
def test_status_lists_the_most_urgent_first_with_commands_that_work(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    files = {"sim_1_1_x.ipynb": work(7), "sim_2_2_x.ipynb": b"{", "sim_LATE_3_3_x.ipynb": work(7)}
    tiny.run("week", tiny.write("a.zip", zip_bytes(files)), gradebook(tiny))
    tiny.run("week", from_canvas(tiny, {1: work(7, "hw2", "Mark me.")}))
    tiny.mark_essays({"1": 2})
    tiny.write("submitted/4/hw2/hw2.ipynb", work(1, "hw2"))
    status = json.loads(tiny.printed("status", "--json"))
    assert status["lessons"][0]["students"] == {
        "graded": 1,
        "unreadable": 1,
        "held": 1,
        "missing": 1,
    }
    assert [(need["kind"], need["lesson"], need["students"]) for need in status["needs"]] == [
        ("moved", "hw1", ["1"]),
        ("to grade", "hw2", ["4"]),
        ("unreadable", "hw1", ["2"]),
        ("doubt", "hw1", ["3"]),
        ("to mark", "hw2", ["1"]),
    ]
    for need in status["needs"]:
        assert need["command"] in tiny.run("status") or need["kind"] == "to grade"
        tiny.run(*shlex.split(need["command"])[1:])
    assert uploaded(tiny) == ["9", "", "7"]
    assert "has moved" not in tiny.run("status")
