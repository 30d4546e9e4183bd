"""The commands of the README and docs/instructors.md, in the page's order."""

import json
import re
import shlex

import pytest

from marginlab_grader.course.lessons import shipped_files
from tests.support.courses import ACTIVATED, read_csv, run, zip_bytes
from tests.support.marking import tasks_in
from tests.support.notebooks import LESSON, RIGHT, answering
from tests.support.sheets import canvas_rows, save

pytestmark = pytest.mark.slow


def download_from_the_lms(folder):
    work = answering(*RIGHT, written_averaging="It is steadier.")
    (folder / "submissions.zip").write_bytes(zip_bytes({"sim_1001_5_x.ipynb": work}))
    save(folder / "gradebook.csv", canvas_rows({"1001": "Sim A"}))


def mark_the_page(folder, name):
    (task,) = tasks_in(folder / "outbox" / LESSON / "marking").values()
    marks = [each | {"score": 1, "time": "2027-02-03T20:00Z"} for each in task["answers"]]
    assert task["file"] == name
    (folder / name).write_text(json.dumps(task | {"marks": marks}))


@pytest.mark.parametrize("page", ["docs/instructors.md", "README.md"])
def test_every_command_on_the_page_works(tmp_path, page):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (shipped_files() / page).read_text("utf-8"))
    lines, folder = re.split(r"\n| && ", "".join(blocks).strip()), tmp_path
    for words in (shlex.split(line, comments=True) for line in lines):
        if words[-1].endswith(".json"):
            mark_the_page(folder, words[-1])
        if words[0] == "cd":
            download_from_the_lms(folder := folder / words[1])
        elif words[0] != "make":
            run(*words, cwd=folder, env=ACTIVATED)
    assert read_csv(folder / "outbox" / LESSON / "upload.csv")[-1]["Perceptron (901)"] == "24"
    written = ["students.zip", f"outbox/{LESSON}/feedback.zip", f"reports/{LESSON}.html"]
    assert [name for name in written if not (folder / name).is_file()] == []
