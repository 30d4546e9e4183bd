"""Two ids that may be one student, and `roster --same`."""

import pytest

from tests.support.moodle import folder
from tests.support.tiny import DUE, EXTENSIONS, LATE, PARTNERS, at, work

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def policy(tiny):
    tiny.write("marginlab.toml", LATE(1) + DUE)


def term_totals(tiny):
    return {student: row[-2] for student, row in tiny.term().items()}


@pytest.mark.parametrize(
    ("first", "second", "ids"),
    [
        ("alice.ipynb", "Alice.ipynb", ("alice", "Alice-2")),
        ("007.ipynb", "7.ipynb", ("007", "7")),
        (folder("Sím Łu", 1), folder("Sim Lu", 2), ("sím-łu", "sim-lu")),
        (folder("Sim Lu", 1), "lusim_41_900_x.ipynb", ("sim-lu", "41")),
    ],
)
def test_the_term_is_held_until_they_are_joined(tiny, first, second, ids):
    tiny.graded({first: work(7)})
    assert "may be one student" in tiny.graded({second: work(3, "hw2")}, lesson="hw2")
    assert term_totals(tiny) == dict.fromkeys(ids, "") and tiny.totals()[ids[0]] == "7"
    tiny.mark_essays({ids[1]: 2}, "hw2")
    tiny.run("roster", "--same", *ids)
    assert term_totals(tiny) == {ids[0]: "12"}
    tiny.graded({second: work(4, "hw2")}, lesson="hw2")
    assert tiny.rows("hw2")[ids[0]]["hw2_c"] == "4" and len(tiny.term()) == 1
    tiny.run("roster", "--same", ids[1], ids[1])
    assert term_totals(tiny) == dict.fromkeys(ids, "")


def test_two_people_are_settled_once(tiny):
    tiny.graded({"sim.ipynb": work(7), "Sim.ipynb": work(3)})
    assert {row["status"] for row in tiny.rows().values()} == {"held"}
    tiny.run("settle", "hw1", "sim")
    tiny.graded({"sim.ipynb": work(1, "hw2"), "Sim.ipynb": work(2, "hw2")}, lesson="hw2")
    assert term_totals(tiny) == {"sim": "8", "Sim-2": "5"}


def test_attempts_slip_days_extensions_and_partners_follow_the_person(tiny):
    tiny.run("roster", tiny.write("class.csv", "student,name\na,Sim a\nb,Sim b"))
    tiny.graded(at("old", "03-02 09:00", work(7)) | at("a", "03-01 09:00", work(1)))
    tiny.graded(at("a", "03-16 09:00", work(7, "hw2")), lesson="hw2")
    assert "old is a" in tiny.run("roster", "--same", "old", "a")
    tiny.run("grade")
    assert tiny.term()["a"] == ["7", "6", "1", "13", "20"]
    tiny.write("extensions.csv", f"{EXTENSIONS}old,hw1,1")
    tiny.write("partners.csv", f"{PARTNERS}hw1,g,old\nhw1,g,b")
    assert term_totals(tiny) == {"a": "14", "b": "7"}
    tiny.run("attempts", "hw1", "a", "--use", 1)
    assert tiny.totals() == {"a": "1", "b": "1"}


def test_canvas_reveals_its_anonymous_students_by_their_files(tiny):
    tiny.graded({"anon_x1Y2z_900_x.ipynb": work(7, essay="So.")})
    tiny.mark_essays({"anon-x1Y2z": 2})
    assert term_totals(tiny) == {"anon-x1Y2z": ""}
    tiny.collect({"asim_41_900_x.ipynb": work(7, essay="So.")})
    assert term_totals(tiny) == {"41": "9"}
    assert [list(row.values())[1::2] for row in tiny.export("--format", "canvas")[0][1:]] == [
        ["41", "9"]
    ]


def test_two_accounts_on_the_roster_stay_one_student(tiny):
    roster = tiny.write("class.csv", "student,name\na1,Sim A\na2,Sim A")
    tiny.run("roster", roster)
    tiny.run("roster", "--same", "a1", "a2")
    tiny.run("roster", roster)
    tiny.graded(at("a1", "03-01 09:00", work(1)) | at("a2", "03-01 10:00", work(7)))
    assert term_totals(tiny) == {"a1": "7"}


def test_a_wrong_id_changes_nothing(tiny):
    tiny.graded({"a.ipynb": work(7)})
    assert "no student 'b'" in tiny.refusal("roster", "--same", "a", "b")
    assert "already" in tiny.run("roster", "--same", "a", "A")
    assert "FILE" in tiny.refusal("roster")
