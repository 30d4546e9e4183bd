"""The roster, extensions.csv, partners.csv and the policy's settings, as people write them."""

from datetime import datetime

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.people import Directory, Links
from marginlab_grader.course.policy.extensions import read_extensions
from marginlab_grader.course.policy.partners import read_partners
from marginlab_grader.course.roster import Person, Roster
from marginlab_grader.lms.rosters import read_roster
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from tests.support.sheets import save_as_workbook

HEADER = "student,lesson,days\n"
PEOPLE = {"007": Person("007", "Sím A", "a@example.org"), "1234": Person("1234", "Sim B")}


@pytest.fixture
def opened(tmp_path):
    def course_with(name, content):
        for path, text in {
            "marginlab.toml": "",
            "solutions/01_a/x.ipynb": "",
            name: content,
        }.items():
            write_atomically(tmp_path / path, text)
        return Course.open(tmp_path)

    return course_with


def extensions(course):
    found = read_extensions(course, Directory(Roster(PEOPLE, listed=list(PEOPLE)), set()))
    return {student: each.days for (_, student), each in found.items()}


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}007,01_a,1.5\n1234,01_a,excused",
        "\ufeffsep=;\r\nDays ;STUDENT;Lesson;why\r\n1,5;7;1;ill\r\n;;\r\nExcused;1.234;1,0;\r\n",
        "student\tlesson\tdays\nA@example.org\ta\t1.5\nSim B\t01_A\texcused".encode("utf-16"),
        f"{HEADER}'007,1,1.5 days\n1234.0,01,excused\n 007\u00a0,1,1.50",
    ],
)
def test_extensions_as_they_are_saved(opened, content):
    assert extensions(opened("extensions.csv", content)) == {"007": 1.5, "1234": None}


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("\n007,02_b,1", "row 3: There is no lesson '02_b'"),
        ("008,1,1", "row 2: there is no student '008' on the roster"),
        ("007,1,", "row 2: its days is empty"),
        ("007,1,-1", "row 2: days must be a number"),
        ("007,1,2027-02-01", "row 2: days must be a number"),
        ("007,1,1.500", "row 2: '1.500' days can be read two ways"),
        ("007,1,1,5", "row 2: it has more cells"),
        ('007,1,1\n"1234,1,1', "row 3: its quotation marks"),
        ("1.2E+11,1,1", "row 2: a spreadsheet has rounded"),
        ("007,1,1\na@example.org,1,2", "row 3: 007 already has '1'"),
    ],
)
def test_a_wrong_row_is_named(opened, rows, said):
    with pytest.raises(UserError, match=f"extensions.csv, {said}"):
        extensions(opened("extensions.csv", HEADER + rows))


@pytest.mark.parametrize(
    "name", ["extensions.ods", "extensions.csv.txt", "Extensions 2026.csv", "my extentions.xlsx"]
)
def test_a_table_under_a_near_name_is_not_passed_over(opened, name):
    with pytest.raises(UserError, match=f"{name} is not read"):
        extensions(opened(name, HEADER))


def test_a_near_name_beside_the_table_is_named_and_a_lock_file_is_not(tiny):
    for name in ("partners.csv", "partners (1).csv", "~$partners.xlsx", "participants.csv"):
        tiny.write(name, "lesson,group,student\n")
    said = tiny.collect({"a.ipynb": b"{}"})
    assert "partners (1).csv is not read" in said and said.count("is not read") == 1


def test_a_workbook_is_read_in_place_of_the_csv_and_never_beside_it(opened):
    course = opened("notes.txt", "")
    rows = [["Extensions"], [], ["student", "lesson", "days"], [7, 1, 1.5], [1234, "a", "excused"]]
    save_as_workbook(course.root / "extensions.xlsx", {"notes": [["none"]], "table": rows})
    assert extensions(course) == {"007": 1.5, "1234": None}
    with pytest.raises(UserError, match="both extensions.csv and extensions.xlsx"):
        extensions(opened("extensions.csv", HEADER))


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ([7, 1, datetime(2027, 2, 1)], "row 2: days must be a number"),
        ([7, 1, "=1+1"], "row 2: its days is empty"),  # a formula that was never worked out
        ([12345678901234567890, 1, 1], "row 2: a spreadsheet has rounded"),
    ],
)
def test_a_workbooks_wrong_cell_is_named(opened, row, said):
    course = opened("notes.txt", "")
    save_as_workbook(course.root / "extensions.xlsx", {"a": [HEADER.strip().split(","), row]})
    with pytest.raises(UserError, match=f"extensions.xlsx, {said}"):
        extensions(course)


def test_a_workbook_that_cannot_be_read_one_way_is_refused(tmp_path):
    rows = [["student", "name"], ["a", "Sim A"]]
    path = save_as_workbook(tmp_path / "class.xlsx", {"2026": rows, "2027": rows})
    with pytest.raises(UserError, match="several sheets: 2026, 2027"):
        read_roster(path)
    for content, said in [(path.read_bytes()[:-99], "damaged"), (b"\xd0\xcf\x11\xe0", "old or")]:
        path.write_bytes(content)
        with pytest.raises(UserError, match=said):
            read_roster(path)


def test_an_id_in_other_digits_is_the_same_id(opened):
    path = opened("class.csv", "student,name\n１２３,Sim A\n٤٥,Sim B").root / "class.csv"
    assert [person.key for person in read_roster(path)[1]] == ["123", "45"]


def test_nobody_is_in_two_groups(opened):
    course = opened("partners.csv", "lesson,group,student\n1,x,a\n1,y,a")
    with pytest.raises(UserError, match="row 3: a is already in group 'x'"):
        read_partners(course, Directory(Roster(), set()))


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("[late]\npercent = 1", "percent is no setting"),
        ("[late]\npercent_per_day = '10%'", "must be a number from 0 to 100"),
        ("[late]\nslip_days = 1.5", "must be a whole number"),
        ("[due]\n1 = 2027-02-01", "needs a date and a time of day"),
        ("[due]\n1 = '01/02/2027 17:00'", "year first"),
        ("[due]\n02_b = 2027-02-01 17:00:00", "no lesson '02_b'"),
        ("[due]\n1 = 2027-02-01 17:00:00\na = 2027-02-02 17:00:00", "one lesson twice"),
        ("[gradescope]\npackages = 'pandas'", "packages must be a list"),
        ("[gradescope]\npackages = ['--index-url x']", "packages must be a list"),
        ("[canvas]\nurl = 'http://canvas.example.edu/courses/1'", "https://SITE"),
        ("[canvas]\nurl = 'https://canvas.example.edu/courses/1'\ntoken = 'x'", "the environment"),
    ],
)
def test_a_wrong_setting_is_named(opened, settings, said):
    with pytest.raises(UserError, match=said):
        opened("marginlab.toml", settings).due_times()


def test_due_times_are_in_the_courses_zone(opened):
    course = opened("marginlab.toml", "timezone = 'Asia/Tokyo'\n[due]\n1 = '2027-02-01 17:00'")
    assert course.due_times() == {"01_a": datetime.fromisoformat("2027-02-01 08:00Z")}


@pytest.mark.parametrize(
    ("new", "known", "is_linked"),
    [
        (Person("41", "asim", ids={"Canvas": "41"}), Person("u1", "Sim A"), True),
        (
            Person("41", "Sim A", ids={"Canvas": "41"}),
            Person("", "Sim A", ids={"Canvas": "9"}),
            False,
        ),
        (Person("41", "Sim A", ids={"Brightspace": "41"}), Person("41", "Sim B"), False),
        (Person("41", "Sim A"), Person("9", "Sim B", ids={"SIS User ID": "41"}), False),
        (Person("41"), Person("9", "Sim B", ids={"SIS User ID": "0041"}), True),
        (Person("", "Sim A", "x@example.org"), Person("", "Sim A", "y@example.org"), False),
        (Person("", "LUKASZ SOREN"), Person("1", "Søren, Łukasz"), True),
        (Person("ada_sim"), Person("1", "Ada Sim"), True),
        (Person("", "राम"), Person("1", "रमा"), False),
        (Person("", "Lab 1 Group 2"), Person("1", "Lab 2 Group 1"), False),
    ],
)
def test_who_is_the_same_person(new, known, is_linked):
    assert bool(Links({"new": new}, {"known": known}).make().found) == is_linked


def test_namesakes_are_never_linked_by_name():
    known = {"a": Person("a", "Sim A"), "b": Person("b", "Sim A")}
    assert Links({"new": Person("7", "Sim A")}, known).make().found == {}


def test_a_number_that_two_people_have_links_nobody():
    sheet = {"1": Person("1", ids={"Canvas": "1"}), "2": Person("2", ids={"SIS User ID": "1"})}
    assert Links(sheet, {"folder": Person("1")}).make().found == {}


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("student,name\na,Sim A\nTotal,", "row 3: it has no name"),
        ("student,name\na,Sim A\nA,Sim B", "row 3: A is both Sim A and Sim B"),
        ("id,who,email\ns1,Sim A,a@example.org", "needs the columns student and name"),
        ("student,name", "lists no student"),
    ],
)
def test_what_is_no_class_list_is_refused(opened, table, said):
    with pytest.raises(UserError, match=said):
        read_roster(opened("class.csv", table).root / "class.csv")
