"""Moodle's groups, blind marking and statuses. A day late costs 1 point of 10."""

import zipfile
from dataclasses import replace
from datetime import datetime

import pytest

from marginlab_grader.lms.moodle.status import read_status
from tests.support.moodle import SUBMITTED, Participant, folder, worksheet
from tests.support.tiny import DUE, EXTENSIONS, LATE, PARTNERS, at, work

pytestmark = pytest.mark.slow
CLASS = [
    Participant(7, "Sim Ana", "a@example.org"),
    Participant(8, "Sim O'Bo", "b@example.org"),
    Participant(9, "Sim Twin", "c@example.org"),
    Participant(10, "Sim Twin", "d@example.org"),
]
ANA = CLASS[0]
MONDAY = "Monday, 2 March 2026, {}".format
AN_HOUR_LATE = replace(ANA, status=f"{SUBMITTED} - 1 hour late", time="1 March 2026, 6:00 PM")


@pytest.fixture(autouse=True)
def policy(tiny):
    tiny.write("marginlab.toml", f'timezone = "Europe/Berlin"\n{LATE(0)}{DUE}')


def with_sheet(tiny, files, participants, **options):
    return tiny.graded(files, "--sheet", worksheet(tiny.root / "w.csv", participants, **options))


def anas(tiny, participant, points=7):
    with_sheet(tiny, {folder(ANA.name, 7): work(points)}, [participant])
    return tiny.rows()["sim-ana"]


def uploaded(tiny):
    return [row["Grade"] for row in tiny.export("hw1", "--format", "moodle", "--sheet", "w.csv")[0]]


def in_groups(one, other):
    return [replace(each, group=one if each.number < 9 else other) for each in CLASS]


def groups_work(one, other):
    return {folder(one, 9, True): work(7), folder(other, 8, True): work(3)}


def enrol(tiny):
    rows = [f"s{each.number},{each.name},{each.email}" for each in CLASS]
    tiny.run("roster", tiny.write("class.csv", "\n".join(["student,name,email", *rows])))


@pytest.mark.parametrize(
    "names",
    [
        ("Lab 1 Group 2", "Lab 2 Group 1"),
        ("Salt & Pepper", "Sim's team: 1/2"),
        ("Team A", "team a"),
        ("Team 1.2", "Team 12"),
        ("Sim Twin", "🙂"),
    ],
)
def test_each_group_has_its_own_mark_and_page(tiny, names):
    with_sheet(tiny, groups_work(*names), in_groups(*names))
    assert uploaded(tiny) == ["7", "7", "3", "3"]
    assert sorted(tiny.totals().values()) == ["3", "3", "7", "7"]
    tiny.run("feedback", "--zip", "back.zip")
    with zipfile.ZipFile(tiny.root / "back.zip") as back:
        pages = {name.partition("_assign")[0][-1]: back.read(name) for name in back.namelist()}
    assert b"7 of 10" in pages["9"] and b"3 of 10" in pages["8"]


@pytest.mark.parametrize("names", [("Team 1/2", "Team 12"), ("Team", "Team")])
def test_groups_whose_folders_have_one_name_get_no_mark(tiny, names):
    enrol(tiny)
    participants = [*in_groups(*names), Participant(11, "Sim E", "e@example.org", group="E")]
    with_sheet(tiny, groups_work(*names) | {folder("E", 5): work(1)}, participants)
    assert uploaded(tiny) == ["", "", "", "", "1"] and tiny.term()["s7"][-2] == ""
    assert sorted(filter(None, tiny.totals().values())) == ["1", "3", "7"]


def test_partners_csv_names_a_group_as_moodle_shows_it(tiny):
    enrol(tiny)
    tiny.write("partners.csv", f"{PARTNERS}hw1,Salt & Pepper,s7\nhw1,salt & pepper,s8")
    tiny.graded({folder("Salt & Pepper", 3, is_group=True): work(7)})
    assert tiny.totals() == {"s7": "7", "s8": "7", "s9": "", "s10": ""}


def test_a_group_is_followed_through_a_new_name_and_new_members(tiny):
    with_sheet(tiny, groups_work("A", "B"), in_groups("A", "B"))
    tiny.mark_essays({"a": 2})
    tiny.write("renamed/" + folder("B", 9), work(7))
    assert "--sheet" in tiny.refusal("collect", "hw1", "renamed")
    moved = in_groups("B", "A")
    moved[1].group = "A"
    with_sheet(tiny, groups_work("B", "A"), moved)
    assert uploaded(tiny) == ["9", "3", "3", "3"]
    assert sorted(tiny.totals().values()) == ["3", "3", "3", "9"]


@pytest.mark.parametrize("has_roster", [True, False])
@pytest.mark.parametrize("word", ["Participant", "Osallistuja"])
def test_blind_participants_become_their_students_with_their_marks(tiny, has_roster, word):
    points = {7: 1, 9: 2, 10: 4}
    if has_roster:
        enrol(tiny)
    tiny.graded({folder(word, n): work(each, essay="So.") for n, each in points.items()})
    tiny.mark_essays({f"{word.lower()}-{n}": 3 for n in points})
    worksheet(tiny.root / "w.csv", CLASS, is_blind=True)
    assert uploaded(tiny) == ["4", "", "5", "7"]
    assert {row[-2] for row in tiny.term().values()} == {""}

    names = {each.number: each.name for each in CLASS}
    revealed = {folder(names[n], n): work(each, essay="So.") for n, each in points.items()}
    for _ in range(2):
        with_sheet(tiny, revealed, CLASS)
        assert uploaded(tiny) == ["4", "", "5", "7"]
    totals = {"sim-ana": "4", "sim-twin-9": "5", "sim-twin-10": "7"}
    if has_roster:
        totals = {"s7": "4", "s8": "0", "s9": "5", "s10": "7"}
    assert {student: row[-2] for student, row in tiny.term().items()} == totals
    assert "has moved" not in tiny.run("status") and "4 of 10" in tiny.page(next(iter(totals)))


def test_namesakes_are_held_until_the_worksheet_tells_them_apart(tiny):
    enrol(tiny)
    files = {folder("Sim Twin", 9): work(2), folder("Sim Twin", 10): work(4)}
    tiny.graded(files)
    assert [tiny.term()[each][-2] for each in ("s8", "s9", "s10")] == ["0", "", ""]
    with_sheet(tiny, files, CLASS)
    assert tiny.totals() == {"s7": "", "s8": "", "s9": "2", "s10": "4"}


@pytest.mark.parametrize(
    "status",
    [
        f"{SUBMITTED} - Graded - Extension granted until: {MONDAY('11:00 PM')}",
        "Zur Bewertung abgegeben - Verlängertes Abgabeende bis: Montag, 2. März 2026, 23:00",
    ],
)
def test_an_extension_applies_unless_the_course_has_its_own(tiny, status):
    late = replace(ANA, status=f"{SUBMITTED} - 1 day 5 hours late", time=MONDAY("10:30 PM"))
    assert anas(tiny, late)["total"] == "5"
    assert anas(tiny, replace(late, status=status))["total"] == "7"
    assert "extension of 1.25 days" in tiny.page("sim-ana")
    tiny.write("extensions.csv", f"{EXTENSIONS}Sim Ana,hw1,1")
    assert tiny.totals() == {"sim-ana": "6"}


def test_an_extension_that_cannot_be_read_is_refused_only_where_it_could_matter(tiny):
    unclear = replace(ANA, status=f"{SUBMITTED} – Extension granted until: 03/04/2026 09:00")
    tiny.write("zip/" + folder(ANA.name, 7), work(7))
    command = "collect", "hw1", "zip", "--sheet", worksheet(tiny.root / "w.csv", [unclear])
    assert "row 2: cannot read the end of the extension" in tiny.refusal(*command)
    tiny.write("marginlab.toml", "")
    assert "either way round" in tiny.run(*command) and list(tiny.rows()) == ["sim-ana"]


def test_an_extension_keeps_missing_work_from_becoming_0(tiny):
    enrol(tiny)
    status = "No submission - Extension granted until: 1 March 2099, 9:00 AM"
    waiting = replace(CLASS[1], status=status, time="-")
    with_sheet(tiny, {folder(ANA.name, 7): work(7)}, [ANA, waiting])
    assert [tiny.term()[each][-2] for each in ("s7", "s8", "s9")] == ["7", "", "0"]


@pytest.mark.parametrize(
    ("true", "elsewhere", "total"),
    [(AN_HOUR_LATE, "1 March 2026, 12:00 PM", "6"), (ANA, "1 March 2026, 6:00 PM", "7")],
)
def test_a_worksheet_from_another_zone_is_a_doubt_that_the_right_one_mends(
    tiny, true, elsewhere, total
):
    row = anas(tiny, replace(true, time=elsewhere))
    assert row["status"] == "held" and "Europe/Berlin" in row["flags"] and "[due]" in row["flags"]
    assert anas(tiny, true)["total"] == total
    assert tiny.run("attempts", "hw1", "sim-ana").count(".ipynb") == 1


def test_a_resubmission_that_another_zone_dates_too_early_is_not_passed_over(tiny):
    anas(tiny, replace(ANA, time="1 March 2026, 4:00 PM"), 1)
    row = anas(tiny, replace(ANA, time="1 March 2026, 10:30 AM"), 2)
    assert "dated earlier" in row["flags"]
    assert anas(tiny, replace(AN_HOUR_LATE, time="1 March 2026, 12:00 PM"))["status"] == "held"
    assert anas(tiny, AN_HOUR_LATE)["total"] == "6"


def test_late_blind_work_waits_if_an_extension_or_slip_days_may_be_its_students(tiny):
    enrol(tiny)
    tiny.write("marginlab.toml", LATE(1) + DUE)
    tiny.write("extensions.csv", f"{EXTENSIONS}s8,hw1,3")
    with_sheet(tiny, {folder("Participant", 7): work(7)}, [AN_HOUR_LATE], is_blind=True)
    tiny.graded(at("s7", "03-16 09:00", work(7, "hw2")), lesson="hw2")
    assert (tiny.totals()["participant-7"], tiny.totals("hw2")["s7"]) == ("", "")
    with_sheet(tiny, {folder(ANA.name, 7): work(7)}, [AN_HOUR_LATE])
    assert tiny.term()["s7"][:2] == ["7", "6"]


def test_blind_groups_are_revealed_too(tiny):
    enrol(tiny)
    with_sheet(tiny, groups_work("A", "B"), in_groups("A", "B"), is_blind=True)
    assert uploaded(tiny) == ["7", "7", "3", "3"]
    with_sheet(tiny, groups_work("A", "B"), in_groups("A", "B"))
    assert tiny.totals() == {"s7": "7", "s8": "7", "s9": "3", "s10": "3"}


def test_a_draft_is_held_and_gives_way_to_what_is_submitted(tiny):
    draft = replace(ANA, status="Draft (not submitted) - Not marked")
    assert anas(tiny, draft)["status"] == "held"
    assert anas(tiny, AN_HOUR_LATE, 5)["total"] == "4"
    tiny.run("attempts", "hw1", "sim-ana", "--use", 1)
    assert tiny.totals() == {"sim-ana": "7"}


def test_a_draft_that_is_submitted_late_is_late(tiny):
    anas(tiny, replace(ANA, status="Draft (not submitted)"))
    tiny.run("settle", "hw1", "sim-ana")
    assert tiny.totals() == {"sim-ana": "7"} and anas(tiny, AN_HOUR_LATE)["total"] == "6"


def test_a_language_that_is_not_read_is_named_once(tiny):
    files = {folder(each.name, each.number): work(7) for each in CLASS}
    said = with_sheet(tiny, files, [replace(each, status="Entwurf") for each in CLASS])
    assert said.count("language") == 1 and "language" not in with_sheet(tiny, files, CLASS)


def test_both_files_end_with_the_order_of_uploading(tiny):
    anas(tiny, ANA)
    marks = tiny.export("--format", "moodle", "--sheet", "w.csv")[1].splitlines()[-1]
    pages = tiny.run("feedback", "--zip", "back.zip").splitlines()[-1]
    assert marks.startswith("Upload it first") and pages.startswith("Upload the worksheet")
    assert all('tick "Allow updating records' in each for each in (marks, pages))


@pytest.mark.parametrize(
    ("late", "seconds"),
    [("4 mins 1 sec", (241, 241)), ("1 day", (86400, 89999)), ("2 hours 3 mins", (7380, 7439))],
)
def test_moodles_lateness_is_a_range(late, seconds):
    status = read_status(f"{SUBMITTED} – {late} late - Extension granted until: 2026-03-02 09:00")
    assert (status.lateness.least, status.lateness.most) == seconds
    assert status.extension == datetime(2026, 3, 2, 9)
