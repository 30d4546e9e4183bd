"""The commands of docs/instructors.md, in the page's order."""

import re
import shlex
import sys

import pytest

from marginlab_grader.course.lessons import LESSONS, shipped_files
from tests.support.courses import ACTIVATED, read_csv, run, zip_bytes
from tests.support.notebooks import RIGHT, answering, blank
from tests.support.sheets import canvas_rows, moodle_rows, save

pytestmark = pytest.mark.slow


def download_from_the_lms(folder):
    (folder / "submissions.zip").write_bytes(zip_bytes({"sim_1001_5_x.ipynb": answering(*RIGHT)}))
    save(folder / "canvas-gradebook.csv", canvas_rows({"1001": "Sim A"}))
    from_moodle = {"Sim B_7_assignsubmission_file_/x.ipynb": blank(LESSONS[1])}
    (folder / "moodle.zip").write_bytes(zip_bytes(from_moodle))
    save(folder / "worksheet.csv", moodle_rows({"7": "Sim B"}))


def test_every_command_on_the_page_works(tmp_path):
    page = (shipped_files() / "docs" / "instructors.md").read_text(encoding="utf-8")
    folder, uploads = tmp_path, []
    for language, block in re.findall(r"(?s)```(\w+)\n(.*?)```", page):
        commands = [[sys.executable, "-c", block]]
        for words in map(shlex.split, block.splitlines()) if language == "sh" else commands:
            if words[0] == "cd":
                download_from_the_lms(folder := folder / words[1])
            else:
                run(*words, cwd=folder, env=ACTIVATED)
            uploads += read_csv(folder / "upload.csv")[-1:] if "upload.csv" in words else []
    assert (uploads[0]["Perceptron (901)"], uploads[1]["Grade"]) == ("22", "0")
    assert read_csv(folder / "marks.csv")[0]["total"] == "11"
    written = ["students.zip", "feedback.zip", "autograder.zip", "reports/01_perceptron.html"]
    assert [name for name in written if not (folder / name).is_file()] == []
