"""nbgrader's exchange, through its own commands and as a student could tamper with it."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.courses import ACTIVATED, BIN, files_in, nbgrader, run
from tests.support.tiny import LATE, work

NOW = datetime.now(UTC).replace(tzinfo=None)
PLUGIN = """\
import pathlib, shutil
from nbgrader.exchange.abc import ExchangeCollect

class FromAServer(ExchangeCollect):
    def start(self):
        folder = pathlib.Path("submitted/a/hw1")
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree("server", folder)
"""


def submit(tiny, student, content, time=NOW):
    folder = f"exchange/ml/inbound/{student}+hw1+{time} UTC+x_-{len(content)}"
    tiny.write(f"{folder}/submission_secret.txt", f"{student}{time}")
    return tiny.write(f"{folder}/hw1.ipynb", content).parent


def collect(tiny):
    return tiny.run("collect", "hw1", "exchange/ml/inbound") + tiny.run("grade")


def due(tiny, time):
    tiny.write("marginlab.toml", f"{LATE(0)}[due]\nhw1 = {time}")


def test_each_submission_is_a_timed_attempt_of_one_student(tiny):
    due(tiny, NOW + timedelta(days=1))
    submit(tiny, "a", work(7), NOW - timedelta(minutes=1))
    submit(tiny, "a", work(3))
    tiny.write(f"exchange/ml/inbound/a+hw2+{NOW} UTC+x/hw2.ipynb", work(7, "hw2"))
    tiny.write("exchange/ml/inbound/stray.txt", "")
    for _ in range(2):
        collect(tiny)
        assert (tiny.totals(), tiny.rows()["a"]["flags"]) == ({"a": "3"}, "")
        assert tiny.run("attempts", "hw1", "a").count(" UTC, ") == 2


def test_a_date_that_the_files_deny_is_a_doubt_only_if_it_matters(tiny):
    submit(tiny, "a", work(7), NOW - timedelta(days=3))
    due(tiny, NOW + timedelta(days=1))
    collect(tiny)
    assert tiny.totals() == {"a": "7"}
    due(tiny, NOW - timedelta(days=2))
    row = tiny.rows()["a"]
    assert row["status"] == "held" and "its files were last changed at" in row["flags"]
    tiny.write("submitted/a/hw1/timestamp.txt", f"{NOW - timedelta(hours=1)} UTC")
    assert tiny.totals() == {"a": "5"}


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_work_in_anothers_name_is_a_doubt(tiny):
    submit(tiny, "a", work(7), NOW - timedelta(minutes=1))
    os.chown(submit(tiny, "a", work(1)) / "hw1.ipynb", 54321, -1)
    collect(tiny)
    row = tiny.rows()["a"]
    assert row["status"] == "held" and "by the account numbered 54321" in row["flags"]
    tiny.run("attempts", "hw1", "a", "--use", "1")
    tiny.run("grade")
    assert tiny.totals() == {"a": "7"}


def test_links_are_refused(tiny):
    solutions = tiny.root / "solutions/hw1"
    folder = submit(tiny, "a", work(1))
    (folder / "soft.ipynb").symlink_to(solutions / "hw1.ipynb")
    (folder / "hard.ipynb").hardlink_to(solutions / "hw1.ipynb")
    (folder / "folder").symlink_to(solutions)
    os.mkfifo(folder / "pipe")
    folder.with_name(folder.name.replace("a+", "b+")).symlink_to(solutions)
    assert "5 refused" in collect(tiny)
    assert tiny.totals() == {"a": "1", "b": ""}
    assert b"SOLUTION" not in b"".join(files_in(tiny.root / "attempts").values())


@pytest.mark.slow
def test_nbgraders_commands_go_there_and_back(tiny, tmp_path):
    settings = [f"Exchange.root = '{tmp_path}/exchange'", "CourseDirectory.course_id = 'ml'"]
    tiny.configure(*settings)
    home = tiny.write(tmp_path / "home/nbgrader_config.py", "c." + "\nc.".join(settings)).parent

    def as_a_student(*arguments):
        env = ACTIVATED | {"JUPYTER_DATA_DIR": str(home / "data")}
        command = [BIN / "nbgrader", *arguments, "hw1", "--CourseDirectory.student_id=a"]
        run(*command, cwd=home, env=env)

    tiny.run("release", "hw1", "--out", "students.zip")
    nbgrader("release_assignment", "hw1", cwd=tiny.root)
    as_a_student("fetch_assignment")
    assert list(files_in(home / "hw1")) == ["hw1.ipynb"]
    (home / "hw1/hw1.ipynb").write_bytes(work(5))
    as_a_student("submit")
    tiny.collect({"by-email.ipynb": work(1)})
    nbgrader("collect", "hw1", cwd=tiny.root)
    tiny.run("grade")
    page = tiny.page("a")
    assert tiny.totals() == {"a": "5", "by-email": "1"}
    nbgrader("release_feedback", "hw1", cwd=tiny.root)
    as_a_student("fetch_feedback")
    assert list(files_in(home / "hw1/feedback").values()) == [page.encode()]


@pytest.mark.slow
def test_a_courses_own_plugin_collects_and_no_attempt_is_lost(tiny):
    tiny.write("own_exchange.py", PLUGIN)
    tiny.configure("ExchangeFactory.collect = 'own_exchange.FromAServer'")
    for day, points in [(1, 7), (2, 3)]:
        tiny.write("server/hw1.ipynb", work(points))
        tiny.write("server/timestamp.txt", f"2026-03-0{day} 09:00:00.000000 UTC")
        nbgrader("collect", "hw1", cwd=tiny.root)
    tiny.run("grade")
    said = tiny.run("attempts", "hw1", "a")
    assert "2026-03-01 09:00" in said and "2026-03-02 09:00" in said
    assert tiny.totals() == {"a": "3"}
