"""What cannot be made again is never made again in silence."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from marginlab_grader.plumbing.files import is_portable
from tests.support.courses import files_in
from tests.support.tiny import work

RECORD = ".marginlab/record.db"
COMMANDS = ["grade", "status", "export --out a.csv", "init .", "release --out a.zip"]


@pytest.fixture
def marked(tiny):
    tiny.graded({"a.ipynb": work(7, essay="One.")})
    tiny.mark_essays({"a": 2})
    tiny.run("status")
    return tiny


def change(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(sql)


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:5000]),
    "overwritten": lambda path: path.write_text("not a database" * 99),
    "with a gap": lambda path: change(path, "DELETE FROM facts WHERE number = 3"),
    "from yesterday": lambda path: change(path, "DELETE FROM facts WHERE number > 3"),
    "garbled": lambda path: change(path, "UPDATE facts SET fact = '{' WHERE number = 3"),
}


@pytest.mark.parametrize(
    ("name", "damage"),
    [(RECORD, each) for each in DAMAGE] + [(".marginlab/seed", "deleted")],
)
def test_every_command_stops_changes_nothing_and_names_the_backup(marked, name, damage):
    DAMAGE[damage](path := marked.root / name)
    before, backup = files_in(marked.root), f".marginlab/backup/{path.name}"
    for command in COMMANDS:
        assert f"copy the backup {backup}" in marked.refusal(*command.split())
    assert files_in(marked.root) == before
    shutil.copy(marked.root / backup, path)
    assert marked.totals() == {"a": "9"}


def test_lost_attempts_come_back_from_the_backup(marked):
    shutil.rmtree(marked.root / "attempts")
    assert "copy the backup .marginlab/backup/attempts" in marked.refusal("grade")
    shutil.copytree(marked.root / ".marginlab/backup/attempts", marked.root / "attempts")
    marked.run("grade", "--force")
    assert marked.totals() == {"a": "9"}


def test_with_the_backups_gone_too_none_is_named(marked):
    shutil.rmtree(marked.root / ".marginlab")
    assert "your own backup" in marked.refusal("status")
    assert not (marked.root / RECORD).exists()


def test_a_damaged_backup_is_kept_beside_a_new_one(marked):
    marked.write(".marginlab/backup/record.db", "not a database" * 99)
    marked.run("status")
    assert b"not a database" * 99 in files_in(marked.root / ".marginlab/backup").values()
    shutil.copy(marked.root / ".marginlab/backup/record.db", marked.root / RECORD)
    assert marked.totals() == {"a": "9"}


def test_a_newer_record_is_refused(marked):
    change(marked.root / RECORD, "PRAGMA user_version = 2")
    assert "newer format (2); upgrade marginlab" in marked.refusal("status")


def test_files_are_kept_under_names_that_every_system_can_hold(tiny):
    helpers = {"aux.txt": b"a", "q?.txt": b"b", "notes.txt": b"c", "Notes.txt": b"d", "x.": b"e"}
    files = {f"a/{name}": content for name, content in helpers.items()}
    tiny.graded(files | {"a/hw1.ipynb": work(7), "b/hw1.ipynb": work(1)})
    assert all(map(is_portable, files_in(tiny.root / "attempts")))
    assert helpers.items() < files_in(tiny.root / "submitted/a/hw1").items()
    tiny.write("submitted/a/hw1/notes.txt", b"d")  # where the two names are one file
    assert "took a change" not in tiny.run("status")
