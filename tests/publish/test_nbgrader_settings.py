"""An nbgrader course that moves in, with the settings that real ones have."""

import json
import zipfile

import pytest

from tests.support.homework import answered, cell, notebook
from tests.support.tiny import work

pytestmark = pytest.mark.slow

RELEASE = ("release", "week", "--out", "students.zip")


def assign(tiny, answer="r = 1", test="assert r == 1"):
    source = notebook(cell(answer, "r", solution=True), cell(test, "test_r", 2))
    return tiny.write("solutions/week/week.ipynb", source)


def handed_in(tiny, **answers):
    return answered(tiny.root / "notebooks/week/week.ipynb", **answers)


def test_the_header_and_footer_reach_students_and_grading_but_not_the_source(tiny):
    source = assign(tiny, "r = ONE")
    before = source.read_bytes()
    tiny.configure("IncludeHeaderFooter.header = 'solutions/header.ipynb'")
    assert "header.ipynb, which is no file" in tiny.refusal(*RELEASE)
    tiny.configure("IncludeHeaderFooter.footer = 'footer.ipynb'")
    tiny.write("solutions/header.ipynb", notebook(cell("ONE = 1")))
    tiny.write("footer.ipynb", notebook(cell("Now hand it in.", kind="markdown")))
    tiny.run(*RELEASE)
    cells = json.loads(handed_in(tiny))["cells"]
    assert (cells[0]["source"], cells[-1]["source"]) == (["ONE = 1"], ["Now hand it in."])
    tiny.graded({"a.ipynb": handed_in(tiny, r="r = ONE")}, lesson="week")
    assert (tiny.totals("week"), source.read_bytes()) == ({"a": "2"}, before)


def test_a_students_copy_of_a_given_module_runs_only_if_it_is_theirs_to_edit(tiny):
    assign(tiny, test="import given\nassert given.value == r")
    tiny.write("solutions/week/given.py", "value = 1")
    tiny.run(*RELEASE)
    files = {"a_1_1_x.ipynb": handed_in(tiny, r="r = 5"), "a_1_2_given.py": "value = 5"}
    tiny.graded(files, lesson="week")
    assert tiny.totals("week") == {"1": "0"}
    tiny.configure("Autograde.exclude_overwriting = {'week': ['given.py']}")
    tiny.run("grade")
    assert tiny.totals("week") == {"1": "2"}


def test_a_setting_that_has_no_effect_is_named(tiny):
    assign(tiny)
    tiny.configure("CourseDirectory.course_id = 'ml'", "Exchange.root = 'x'")
    assert "does not apply" not in tiny.run(*RELEASE)
    tiny.configure("Execute.timeout = 90", "IgnorePattern.enabled = True")
    tiny.collect({"a.ipynb": work(7)})
    for said in (tiny.run(*RELEASE), tiny.run("grade")):
        assert "not apply Execute.timeout, in nbgrader_config.py. Use cell_seconds" in said
        assert "not apply IgnorePattern.enabled" in said


def test_a_plain_assignments_zip_holds_the_assignment_alone(tiny):
    assign(tiny, "import numpy\nr = 1")
    for name in ("data.csv", "notes.txt"):
        tiny.write(f"solutions/week/{name}", "1")
    tiny.configure("CourseDirectory.include = ['*.ipynb', '*.csv']")
    tiny.run(*RELEASE)
    names = zipfile.ZipFile(tiny.root / "students.zip").namelist()
    assert [name.partition("/")[2] for name in names] == ["week.ipynb", "data.csv"]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("r = 2", "earn 0 of 2 in test_r, so right work would too: AssertionError"),
        ("import socket\nr = bool(socket.socket())", "what the sandbox refuses"),
        ("r = len(open('private/key.txt').read())", "0 of 2 in test_r"),
    ],
)
def test_model_answers_that_lose_a_point_stop_the_release(tiny, answer, said):
    assign(tiny, answer)
    tiny.write("solutions/week/private/key.txt", "1")
    assert said in tiny.refusal(*RELEASE)
    assert not (tiny.root / "notebooks").exists()


def test_old_metadata_gets_nbgraders_own_advice(tiny):
    source = assign(tiny)
    source.write_text(source.read_text().replace('"schema_version": 3', '"schema_version": 1'))
    assert "`nbgrader update .`" in tiny.refusal(*RELEASE)


def test_an_empty_course_stays_empty_until_an_assignment_moves_in(tiny):
    tiny.run("init", "new", "--empty")
    tiny.root /= "new"
    tiny.run("update")
    assign(tiny)
    assert "Wrote students.zip: week in" in tiny.run("release", "--out", "students.zip")
