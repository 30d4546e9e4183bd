"""Each LMS's sheet as roster and as upload, Moodle's groups and times, and feedback zips."""

import json
import zipfile

import pytest

from marginlab_grader.lms.columns import column_for
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import Sheet
from tests.support.sheets import MOODLE_HEADER, canvas_rows, moodle_rows, save, save_as_workbook
from tests.support.tiny import LATE, at, work

slow = pytest.mark.slow
M = "{}_assignsubmission_file/hw.ipynb".format
DUE = "[due]\nhw1 = 2026-10-09 17:00:00\n"
NAMES = {"11": "Sim A", "12": "Sim B", "13": "Sim C"}
GERMAN = "ID,Name,E-Mail,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet"


def sheet_of(tiny, *lines):
    return tiny.write("sheet.csv", "\n".join(lines))


def column(tiny, title, *options):
    return [row[title] for row in tiny.export("--sheet", "sheet.csv", "--format", *options)[0]]


def zipped_feedback(tiny):
    tiny.run("feedback", "hw1", "--zip", "back.zip")
    with zipfile.ZipFile(tiny.root / "back.zip") as back:
        return {name: back.read(name).decode() for name in back.namelist()}


@pytest.mark.parametrize(
    ("titles", "cells", "chosen"),
    [
        (["Slopes reading quiz", "Homework 1"], ["7", ""], None),
        (["Slopes reading quiz", "Homework 1"], ["complete", ""], None),
        (["Slopes quiz", "Lab: slopes"], ["", ""], None),
        (["Quiz"], [""], None),
        (["Slopes and kernels"], [""], None),
        (["Quiz", "Lab: slopes"], ["7", "Needs Grading"], 1),
        (["Slopes quiz", "Slopes", "2. Slopes"], ["", "", "7"], 2),
    ],
)
def test_a_column_is_filled_unasked_only_if_that_is_safe(titles, cells, chosen):
    sheet = Sheet("s", ",", titles, [cells])
    arguments = sheet, dict(enumerate(titles)), [cells], "02_slopes", ["02_slopes", "kernels"]
    if chosen is None:
        with pytest.raises(UserError, match="--column"):
            column_for(*arguments, None)
    else:
        assert column_for(*arguments, None) == chosen


@slow
def test_canvas_through_adds_and_drops(tiny):
    def sheet(*ids):
        rows = canvas_rows({each: f"Sim {each}" for each in ids}, "hw1 (9)", "20")
        rows = [[row[0], "", *row[1:]] for row in rows]
        rows[0][:2] = ["LastName", "FirstName"]
        return save(tiny.root / "sheet.csv", rows)

    tiny.graded({"team_1_4101_9001_x.ipynb": work(7), "sim_4102_9002_x.ipynb": work(5)})
    assert "not on it: 4102" in tiny.run("roster", sheet("4101", "4103"))
    assert "marks kept: 4101" in tiny.run("roster", sheet("4102", "4103", "4104"))
    tiny.write("partners.csv", "lesson,group,student\nhw1,g,u4103\nhw1,g,004102")
    tiny.write("extensions.csv", "student,lesson,days\n4104,hw1,excused")
    assert tiny.totals() == {"4101": "7", "4102": "5", "4103": "5", "4104": ""}
    assert tiny.rows()["4101"]["flags"] == "no longer on the roster"
    assert column(tiny, "hw1 (9)", "canvas")[1:] == ["10", "10", "EX"]
    page = json.loads(zipped_feedback(tiny)["sim_4102_9002_x.ipynb"])["cells"][0]["outputs"][0]
    assert "5 of 10" in page["data"]["text/html"]


@slow
def test_blackboard(tiny):
    title = "hw1 [Total Pts: 20 Score] |4711"
    rows = [["Last Name", "First Name", "Username", "Student ID", title]]
    rows += [["Sim", each, each, f"0{n}", "Needs Grading"] for n, each in enumerate("abc")]
    tiny.run("roster", save(tiny.root / "sheet.csv", rows, "\t", "utf-16"))
    tiny.graded(at("a", "03-01 09:00", work(7)) | {"HW_b_attempt_2026-03-01-09-00-00.txt": ""})
    found = tiny.rows()
    assert [row["status"] for row in found.values()] == ["graded", "unreadable", "missing"]
    assert "the download has no file for it" in found["b"]["flags"]
    assert column(tiny, title, "blackboard") == ["14", "Needs Grading", "Needs Grading"]
    assert "Blackboard takes no feedback files" in tiny.refusal("feedback", "--zip", "x.zip")


@slow
def test_blackboard_in_french_and_its_columns_that_take_no_points(tiny):
    def sheet(*titles):
        header = ["Nom", "Prénom", "Nom d'utilisateur", "Code", *titles]
        save(tiny.root / "sheet.csv", [header, ["Sim", "A", "s1", "1", *[""] * len(titles)]])

    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.graded({"TP1_s1_Tentative_2026-10-10-10-22-00_tp.ipynb": work(7)})
    calculated, lab = "hw1 [Total Pts: up to 45 Score] |1", "hw1 lab [Total Pts: 20 Score] |2"
    sheet(calculated, lab)
    assert (column(tiny, calculated, "blackboard"), column(tiny, lab, "blackboard")) == (
        [""],
        ["12"],
    )
    export = "export", "--format", "blackboard", "--sheet", "sheet.csv", "--out", "out.csv"
    assert "calculates it" in tiny.refusal(*export, "--column", "hw1")
    for shown in ("Percentage", "Pourcentage"):
        sheet(f"hw1 [Total Pts: 20 {shown}] |3", lab)
        assert f"shown as {shown}, not as points" in tiny.refusal(*export)


@slow
def test_brightspaces_user_names_tell_namesakes_apart_in_a_workbook(tiny):
    title = "hw1 Points Grade <Numeric MaxPoints:20>"
    rows = [["OrgDefinedId", "Username", "Last Name", "First Name", title]]
    rows += [[502, "#N0041", "A", "Sim", None], [501, "#N0042", "A", "Sim", None]]
    name = "{}-77 - {} - Sim A- 10 October 2026 1022 - hw.ipynb".format
    tiny.graded({name(501, "N0041"): work(7), name(502, "N0042"): work(5)})
    sheet = save_as_workbook(tiny.root / "sheet.xlsx", {"Grades": rows})
    filled, said = tiny.export("--format", "brightspace", "--sheet", sheet)
    assert [row[title] for row in filled] == ["14", "10"]
    assert said.endswith("Brightspace's Grades, with Import.\n")


@pytest.mark.parametrize(
    ("renamed", "name"),
    [
        ("cut-1.v2.json", "cut.v2.json"),
        ("fold-2-1.py", "fold-2.py"),
        ("cut-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.json", "cut.json"),
    ],
)
def test_a_file_that_canvas_renamed_has_its_own_name_too(tiny, renamed, name):
    tiny.collect({"sim_41_900_x.ipynb": work(7), f"sim_41_901_{renamed}": b"1"})
    assert (tiny.root / "submitted/41/hw1" / name).read_bytes() == b"1"


@slow
@pytest.mark.parametrize("roster_first", [True, False])
def test_brightspace_whose_download_has_ids_of_its_own(tiny, roster_first):
    title = "hw1 Points Grade <Numeric MaxPoints:20>"
    header = f"OrgDefinedId,Username,Last Name,First Name,{title},End-of-Line Indicator"
    sheet = sheet_of(tiny, header, "#502,#sa,A,Sim,,#", "#501,#sb,B,Sim,,#", "#9,#sc,C,Sim,,#")
    tiny.write("marginlab.toml", LATE(0) + DUE)
    first, second, other = (
        "501-77 - Sim A - 9 October, 2026 900 AM",
        "501-77 - Sim A - 10 October, 2026 1022 AM",
        "502-77 - Sim B - 9 October, 2026 900 AM",
    )
    if roster_first:
        tiny.run("roster", sheet)
    tiny.graded(
        {f"{first}/a.ipynb": work(1), f"{second}/a.ipynb": work(7), f"{other} - a.ipynb": work(5)}
    )
    assert column(tiny, title, "brightspace") == ["12", "10", ""]
    tiny.run("roster", sheet)
    assert sorted(tiny.totals().values()) == ["", "5", "6"]
    assert set(zipped_feedback(tiny)) == {f"{each}/feedback-hw1.html" for each in (second, other)}


@slow
@pytest.mark.parametrize("sheet_at_first", [True, False])
def test_moodles_groups_and_times_in_another_language(tiny, sheet_at_first):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    late, rest = '"Samstag, 10. Oktober 2026, 10:22"', ',"20,00",Ja'
    sheet = sheet_of(
        tiny,
        GERMAN,
        f"Teilnehmer/in11,Sim A,a@example.org,Abgegeben,Gruppe 1,{rest},{late},-",
        f"Teilnehmer/in12,Sim B,b@example.org,Abgegeben,Gruppe 1,{rest},{late},-",
        f"Teilnehmer/in7,Sim C,c@example.org,Keine,Gruppe 2,{rest},-,-",
    )
    files = {M("Gruppe 1_7"): work(7)}
    if not sheet_at_first:
        tiny.graded(files)
        assert column(tiny, "Bewertung", "moodle") == ["14", "14", ""]
    tiny.graded(files, "--sheet", sheet)
    tiny.graded(files)
    assert tiny.totals() == {"sim-a": "6", "sim-b": "6"}
    assert column(tiny, "Bewertung", "moodle") == ["12", "12", ""]
    folder = "Gruppe 1_7_assignsubmission_file_"
    pages = zipped_feedback(tiny)
    assert list(pages) == [f"{folder}/feedback-hw1.html"]
    for extension in ("sim-a,hw1,3", "sim-b,hw1,3", "sim-b,hw1,excused"):
        tiny.write("extensions.csv", f"student,lesson,days\n{extension}")
        assert zipped_feedback(tiny) == pages
    assert "Late penalty" in tiny.page("sim-a") and "Late penalty" not in str(pages)
    sheet.write_text(sheet.read_text("utf-8").replace(late, "09.10.2026 10:22"), "utf-8")
    said = tiny.refusal("collect", "hw1", "download.zip", "--sheet", sheet)
    assert "row 2" in said and "either way round" in said


@slow
@pytest.mark.parametrize("options", [[], ["--sheet", "sheet.csv"]])
@pytest.mark.parametrize(
    ("folder", "header", "row"),
    [
        ("Team A-Sim A_11", MOODLE_HEADER, "Participant 11,Sim A,a@example.org,Done,,20,Yes,-,-,"),
        (
            "Participante_11",
            "Identificador,Estado,Calificación,Máxima",
            "Participante 11,Hecho,,20",
        ),
        ("Osallistuja_11", "Tunniste,Tila,Arvosana,Enintään", "Osallistuja 11,Valmis,,20"),
    ],
)
def test_moodle_by_the_participants_number(tiny, options, folder, header, row):
    sheet_of(tiny, header, row)
    said = tiny.graded({M(folder): work(7), M("Default group"): work(1)}, *options)
    assert "default-group: Moodle gave it no number" in said
    assert column(tiny, header.split(",")[row.split(",").index("")], "moodle") == ["14"]


@slow
def test_a_moodle_scale_is_refused(tiny):
    tiny.graded({M("Sim A_11"): work(7)})
    for header in ("Identifier,Full name,Grade,Scale", "ID,Name,Bewertung,Skala"):
        sheet_of(tiny, header, 'Participant 11,Sim A,,"Fail\nPass"')
        options = "--format", "moodle", "--sheet", "sheet.csv", "--out", "out.csv"
        assert "a scale of words" in tiny.refusal("export", *options)


@slow
def test_a_moodle_partner_who_handed_nothing_in_gets_the_mark_and_the_page(tiny):
    header = "First name,Last name,ID number,Email address"
    people = [f"Sim,{each},00{n},{each}@example.org" for n, each in enumerate("ABC")]
    tiny.run("roster", tiny.write("class.csv", "\n".join([header, *people])))
    save(
        tiny.root / "sheet.csv",
        moodle_rows(NAMES, {n: f"{NAMES[n][-1]}@example.org" for n in NAMES}),
    )
    tiny.write("partners.csv", "lesson,group,student\nhw1,g,000\nhw1,g,b@example.org")
    tiny.graded({M("A Sim_11"): work(7)})
    assert column(tiny, "Grade", "moodle") == ["21", "21", ""]
    tiny.graded({M("A Sim_11"): work(7)}, "--sheet", "sheet.csv")
    assert tiny.totals() == {"sim-a": "7", "sim-b": "7", "sim-c": ""}
    assert [name.partition("_assign")[0] for name in zipped_feedback(tiny)] == [
        "A Sim_11",
        "Sim B_12",
    ]
