"""The report, the feedback, Formgrader and the export give one set of numbers."""

import random
import re
import statistics

import pytest
from nbgrader.apps import api
from nbgrader.coursedir import CourseDirectory

import marginlab_grader.nbgrader_hooks  # noqa: F401 (as the course's nbgrader_config.py does)
from marginlab_grader.plumbing.words import plain_number
from tests.support.pages import words_of
from tests.support.tiny import DUE, EXTENSIONS, LATE, PARTNERS, at, work

pytestmark = pytest.mark.slow

COLUMNS = ["status", "total", "max", "so_far", "late_penalty"]


@pytest.fixture
def formgrader(tiny):
    """The totals in its list of submissions, by student."""

    def totals():
        folders = CourseDirectory(root=str(tiny.root), source_directory="solutions")
        rows = api.NbGraderAPI(folders).get_submissions("hw1")
        return {
            row["student"]: (row["score"], row["max_score"]) for row in rows if row["autograded"]
        }

    return totals


def report_of(tiny):
    return (tiny.root / "reports/hw1.html").read_text("utf-8")


def table_in(report):
    rows = re.findall(r'(?s)<tr><th scope="row">.*?\((\w+)\).*?</th>(.*?)</tr>', report)
    return {student: re.findall(r"<td[^>]*>([^<]*)</td>", cells) for student, cells in rows}


@pytest.mark.parametrize("seed", range(5))
def test_on_drawn_classes(tiny, formgrader, seed):
    rng, students, files = random.Random(seed), list("abcdefgh"), {}
    tiny.write("marginlab.toml", LATE(rng.randrange(2)).replace("= 10", "= 12.5") + DUE)
    tiny.write("extensions.csv", f"{EXTENSIONS}a,hw1,1\nb,hw1,{rng.choice(['excused', 0])}\n")
    tiny.write("partners.csv", f"{PARTNERS}hw1,g,c\nhw1,g,d\n")
    tiny.edit_essay(items=(1.875, 1.125))
    for student in students:
        for day in rng.sample(range(1, 5), rng.choice([1, 1, 2])):
            essay = rng.choice(["", f"By {student}.", f"By {student} on {day}."])
            files |= at(student, f"03-0{day} 09:00", work(rng.randrange(8), essay=essay))
    tiny.run("week", tiny.zipped(files))
    for day, mark in enumerate([{"got": [True, False]}, {"score": 1.005}], 3):
        saved = list(tiny.marked_on_a_page(day=day, **mark).values())
        tiny.run("week", *rng.sample(saved, len(saved) * 2 // 3))
    tiny.edit_essay(points=rng.choice([3, 2, 5]))
    tiny.run("week")

    rows, report, listed = tiny.rows(), report_of(tiny), formgrader()
    assert table_in(report) == {s: [row[each] for each in COLUMNS] for s, row in rows.items()}
    totals = [float(row["total"]) for row in rows.values() if row["total"]]
    assert f"The mean is {plain_number(statistics.mean(totals))} and" in words_of(report)
    for student, row in (each for each in rows.items() if each[1]["so_far"]):
        page = words_of((tiny.root / f"feedback/{student}/hw1/hw1.html").read_text("utf-8"))
        assert f"{'Total' if row['total'] else 'So far'} {row['so_far']} of {row['max']}" in page
        if row["total"] and student in listed:
            assert listed[student] == (float(row["total"]), float(row["max"]))
        if got := re.search(r"✓ Got the margin. ([\d.]+) of", page):
            assert got[1] == row["essay"]


def test_a_half_goes_up_everywhere(tiny, formgrader):
    tiny.graded(at("a", "03-01 09:00", work(7, essay="Text.")))
    tiny.mark_essays({"a": 1.625})
    assert (tiny.totals(), formgrader()["a"][0]) == ({"a": "8.63"}, 8.63)
    assert "Total 8.63 of 10" in words_of(tiny.page("a"))
    assert [plain_number(each) for each in (1.005, 2.675, -0.001, 1e20)] == [
        "1.01",
        "2.68",
        "0",
        "100000000000000000000",
    ]


def test_formgrader_does_not_mix_old_points_with_new(tiny, formgrader):
    tiny.graded(at("a", "03-01 09:00", work(7, essay="Text.")))
    tiny.mark_essays({"a": 3})
    tiny.edit_essay(points=6)
    assert formgrader()["a"] == (10, 10)
    tiny.run("status")
    assert formgrader()["a"] == (13, 13)


def test_the_report_leaves_out_a_held_row_and_a_cell_that_is_worth_nothing(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.edit_essay(points=0)
    tiny.run("week", tiny.zipped({"s_1_1_x.ipynb": work(3), "s_LATE_2_2_x.ipynb": work(7)}))
    said = words_of(report_of(tiny))
    assert "The mean is 3 and the median 3 , of 7. They count the 1 with a total" in said
    assert "essay" not in said.partition("Pass rates")[2].partition("What to reteach")[0]
