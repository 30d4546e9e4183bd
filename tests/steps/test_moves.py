"""Every total that moves is told by the next command, and a look changes nothing."""

import json

import pytest

from tests.support.courses import files_in
from tests.support.tiny import DUE, EXTENSIONS, LATE, PARTNERS, at, work

LOOKS = [
    "status",
    "explain hw1 a",
    "attempts hw1 a",
    "report",
    "feedback",
    "similar hw1 --out output.csv",
    "mark hw1 --out output",
    "export --out output.csv",
    "export --format term --out output.csv",
    "export hw1 --format canvas --out output.csv",
]
CLASS = "Student,ID,SIS Login ID,Section\n" + "".join(
    f"Sim {each},{number},{each},A\n" for number, each in enumerate("abcd", 1)
)
OUTPUTS = ("output", "reports/", "feedback/")


def test_slip_days_that_an_earlier_lesson_takes_are_told_and_the_lms_is_behind(tiny):
    tiny.write("marginlab.toml", LATE(2) + DUE)
    tiny.graded({"a_1_10_x.ipynb": work(7, "hw2")}, lesson="hw2")
    tiny.write("submitted/1/hw2/timestamp.txt", "2026-03-17 09:00")
    tiny.export("hw2", "--format", "canvas")
    assert "old mark" not in tiny.run("status")
    tiny.write("submitted/1/hw1/hw1.ipynb", work(7))
    tiny.write("submitted/1/hw1/timestamp.txt", "2026-03-03 09:00")
    said = tiny.run("grade", "hw1")
    assert "hw2: marks moved" in said and "1: 7 of 10 → 5 of 10" in said
    assert "hw2, 1: The mark has moved since it was sent to the LMS" in tiny.run("status")
    tiny.export("hw2", "--format", "canvas")
    assert "old mark" not in tiny.run("status")


@pytest.mark.parametrize("command", LOOKS)
@pytest.mark.slow
def test_any_look_tells_each_move_once_and_then_changes_only_its_output(tiny, command):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.write("partners.csv", f"{PARTNERS}hw1,g,b\nhw1,g,c")
    late = at("a", "03-03 09:00", work(7)) | at("b", "03-02 09:00", work(5, essay="Ours."))
    tiny.graded(late | at("a", "03-01 09:00", work(3)) | at("d", "03-01 09:00", work(1, essay="?")))
    tiny.run("roster", tiny.write("class.csv", CLASS))
    tiny.mark_essays({"b": 2})
    tiny.run("status")
    tiny.write("extensions.csv", f"{EXTENSIONS}a,hw1,1\nc,hw1,1")
    said = tiny.run(*command.split())
    assert "a: 5 of 10 → 6 of 10: late penalty 2 → 1" in said and "3: 6 of 10 → 7 of 10" in said

    def state():
        names = (name for name in files_in(tiny.root) if not name.startswith(OUTPUTS))
        paths = (tiny.root / name for name in names if name != ".marginlab/lock")
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}

    before = state()
    assert "marks moved" not in tiny.run(*command.split())
    assert state() == before


def test_a_move_names_the_manual_mark_of_a_stale_row(tiny):
    tiny.graded({"a.ipynb": work(7, essay="One.")})
    tiny.mark_essays({"a": 2})
    tiny.write("solutions/hw1/data.csv", "1,2")
    tiny.run("status")
    last = (tiny.root / "history/hw1.jsonl").read_bytes().splitlines()[-1]
    assert "essay none → 2 (by hand)" in json.loads(last)["why"]
