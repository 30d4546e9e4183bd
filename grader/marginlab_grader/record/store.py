"""The record on disk: .marginlab/record.db and its backup, which only ever grow."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from marginlab_grader.course.folder import Course
from marginlab_grader.notebook.cells import Notebook, parse_notebook
from marginlab_grader.notebook.joined import joined
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.stored import as_json, refuse_newer
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import AnyFact, Fact, Grading

RECORD_FORMAT = 1
TABLES = {
    "facts": "number INTEGER PRIMARY KEY, time TEXT, fact TEXT",
    "notebooks": "number INTEGER PRIMARY KEY, digest TEXT UNIQUE, content BLOB",
}
_decode = msgspec.json.Decoder(AnyFact).decode


class Damaged(Exception):
    """A database is not what was written. A full or busy disk is another matter."""


@contextmanager
def noticing_damage() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        damage = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in damage:
            raise
        raise Damaged(error) from None
    except (msgspec.MsgspecError, zlib.error, UnicodeError) as error:
        raise Damaged(error) from None


def check_pages(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise Damaged("some of its pages are spoilt")


def create_empty(path: Path) -> None:
    """Make a record with no facts, replacing any draft that a killed command left."""
    for each in (path.with_name(f"{path.name}-journal"), path):
        each.unlink(missing_ok=True)
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("BEGIN")
        for table, columns in TABLES.items():
            database.execute(f"CREATE TABLE {table} ({columns})")
        database.execute(f"PRAGMA user_version = {RECORD_FORMAT}")


class StoredRecord(Record):
    def __init__(self, course: Course, draft: Path | None = None) -> None:
        """A `draft` is a record that is not yet the course's, and has no backup."""
        super().__init__()
        self._course, self._has_backup = course, False
        self._database = sqlite3.connect(draft or course.record_file)
        try:
            with self._stopping_at_damage():
                self._read()
                if not draft:
                    self._attach_backup()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def add(self, facts: Iterable[Fact], notebooks: Mapping[str, bytes] | None = None) -> None:
        """Add all of them or none. `notebooks` are autograded ones, by their digests."""
        texts = [as_json(fact).decode() for fact in facts]
        as_read = list(map(_decode, texts))  # so nothing is stored that could not be read again
        if not texts:
            return
        time = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
        with self._database as database:
            database.executemany(
                "INSERT OR IGNORE INTO notebooks (digest, content) VALUES (?, ?)",
                ((name, zlib.compress(each, 1)) for name, each in (notebooks or {}).items()),
            )
            database.executemany(
                "INSERT INTO facts (time, fact) VALUES (?, ?)", ((time, text) for text in texts)
            )
        for fact in as_read:
            self.note(fact)
        if self._has_backup:
            self._extend_backup()

    def notebook(self, its_digest: str) -> bytes:
        query = "SELECT content FROM notebooks WHERE digest = ?"
        with self._stopping_at_damage():
            if (found := self._database.execute(query, [its_digest]).fetchone()) is None:
                raise Damaged("one of its notebooks is gone")
            return zlib.decompress(found[0])

    def autograded(self, grading: Grading) -> Notebook:
        """A grading's notebooks, as one."""
        notebooks = grading.notebooks.items()
        return joined({name: parse_notebook(self.notebook(each)) for name, each in notebooks})

    def _read(self) -> None:
        (version,) = self._database.execute("PRAGMA user_version").fetchone()
        refuse_newer(".marginlab/record.db", version, RECORD_FORMAT)
        check_pages(self._database)
        for number, text in self._database.execute("SELECT number, fact FROM facts ORDER BY 1"):
            self.note(_decode(text))
            if number != self.size:
                raise Damaged(f"its fact {self.size} is gone")

    def _attach_backup(self) -> None:
        backup = self._course.backup_of(self._course.record_file)
        if backup.exists():
            try:
                with noticing_damage(), closing(sqlite3.connect(backup)) as database:
                    check_pages(database)
                    last = database.execute(
                        "SELECT * FROM facts ORDER BY 1 DESC LIMIT 1"
                    ).fetchall()
            except Damaged:  # it may still hold something, so it is not replaced
                backup.rename(backup.with_stem(f"damaged-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"))
        if not backup.exists():
            create_empty(draft := backup.with_suffix(".new"))
            draft.replace(backup)
            last = []
        for fact in last:
            query = "SELECT * FROM facts WHERE number = ?"
            if self._database.execute(query, fact[:1]).fetchone() != fact:
                raise Damaged("it lacks facts that its backup has")
        self._database.execute("ATTACH ? AS backup", [str(backup)])
        self._has_backup = True
        self._extend_backup()

    def _extend_backup(self) -> None:
        with self._database as database:
            for table in TABLES:
                last = f"(SELECT coalesce(max(number), 0) FROM backup.{table})"
                database.execute(
                    f"INSERT INTO backup.{table} SELECT * FROM main.{table} WHERE number > {last}"
                )

    @contextmanager
    def _stopping_at_damage(self) -> Iterator[None]:
        try:
            with noticing_damage():
                yield
        except Damaged as why:
            restore = self._course.how_to_restore(self._course.record_file)
            raise UserError(
                f".marginlab/record.db is damaged: {why}. Nothing was changed. {restore}"
            ) from None
