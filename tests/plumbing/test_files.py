"""Writing files without losing the old ones."""

from pathlib import Path

import pytest

from marginlab_grader.plumbing.files import digest, write_atomically
from tests.support.courses import files_in


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    write_atomically(tmp_path / "marks.csv", "old")
    monkeypatch.setattr(Path, "replace", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_atomically(tmp_path / "marks.csv", "new")
    assert files_in(tmp_path) == {"marks.csv": b"old"}


def test_a_digest_knows_where_one_content_ends():
    assert digest(b"ab", b"c") != digest(b"a", b"bc")


def test_a_file_that_another_program_holds_is_named(tmp_path, monkeypatch):
    def as_windows_does(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", as_windows_does)
    with pytest.raises(PermissionError, match="marks.csv cannot be replaced.*close the file"):
        write_atomically(tmp_path / "marks.csv", "new")
