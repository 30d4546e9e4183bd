"""Folders that show the record. Only a file that the record holds is ever replaced or deleted.

.marginlab/written.json says what was left in each. A file's digest goes there before the file is
written, so a folder that a killed command left half written is not taken for a person's edit.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest, readable_name, write_atomically
from marginlab_grader.plumbing.stored import as_json, read_if_sound
from marginlab_grader.record.contents import Record

MOST_BYTES = 2**30
Known = dict[str, dict[str, int]]  # by a file's name and digest, the attempt that it came from


class Left(Struct, omit_defaults=True):
    files: Known
    attempt: int = 0
    shows: str = ""  # what it was written from; "" if it may not be just that
    stamp: str = ""  # its files' sizes and times, which spare reading them


class Written(Struct):
    course: str
    facts: int = 0  # how many the record had
    has_gradebook: bool = False
    folders: dict[str, Left] = {}  # by their paths from the course


class File(NamedTuple):
    digest: str
    read: Callable[[], bytes]

    @classmethod
    def of(cls, content: bytes) -> "File":
        return cls(digest(content), lambda: content)


class View(NamedTuple):
    shows: str
    files: Callable[[], Mapping[str, File]] = dict
    attempt: int = 0


class Folders:
    def __init__(self, course: Course, record: Record, tell: Callable[[str], object]) -> None:
        self._course, self._record, self.tell = course, record, tell
        self._path, self._is_saved = course.private / "written.json", True
        found = read_if_sound(self._path, Written)
        # One that is ahead of a restored record speaks of files that the record does not hold.
        fits = found and found.course == record.course and found.facts <= record.size
        self.written = found if found and fits else Written(record.course)
        self.left = self.written.folders

    def save(self) -> None:
        if not self._is_saved:
            self.written.facts = self._record.size
            write_atomically(self._path, as_json(self.written))
        self._is_saved = True

    def set(self, folder: str, left: Left) -> None:
        self._is_saved = self._is_saved and self.left.get(folder) == left
        self.left[folder] = left

    def note_gradebook(self) -> None:
        self._is_saved = self._is_saved and self.written.has_gradebook
        self.written.has_gradebook = True

    def lacking_files(self) -> list[str]:
        """The folders that have lost a file. Any that was touched at all will be written again."""
        lacking = []
        for folder, left in list(self.left.items()):
            if left.shows and left.stamp != self._stamp(folder):
                self.set(folder, Left(left.files, left.attempt))
                if left.files.keys() - {name for name, _ in self._entries(folder)}:
                    lacking.append(folder)
        return lacking

    def read(self, folder: str) -> dict[str, bytes]:
        """The files that the record could hold. Any other is named, and left alone."""
        files = {}
        for name, entry in self._entries(folder):
            with suppress(OSError):
                is_plain = entry.is_file(follow_symlinks=False) and name == readable_name(name)
                if is_plain and entry.stat().st_size <= MOST_BYTES:
                    files[name] = Path(entry).read_bytes()
            if name not in files:
                self.tell(
                    f"{readable_name(f'{folder}/{name}')} is not graded, and is left alone: it is "
                    "a link, is over 1 GB, cannot be read, or has a name that is not UTF-8."
                )
        return files

    def write(self, views: Mapping[str, View | None]) -> None:
        """Make the folders show these views. A view of None removes its folder."""
        due = {}
        for folder, view in views.items():
            left = self.left.get(folder)
            if (view.shows if view else None) != (left.shows if left else None):
                due[folder] = files = view.files() if view else {}
                known = {name: dict(each) for name, each in left.files.items()} if left else {}
                for name, file in files.items():
                    known.setdefault(name, {})[file.digest] = view.attempt if view else 0
                self.set(folder, Left(known, left.attempt if left else 0))
        self.save()
        for folder, files in due.items():
            try:
                self._write(folder, files, views[folder])
            except UserError as error:  # one damaged file in attempts/ stops nobody else's
                self.tell(str(error))
        self.save()

    def _write(self, folder: str, files: Mapping[str, File], view: View | None) -> None:
        top, known = self._course.root / folder, self.left[folder].files
        found = {}
        for name, entry in list(self._entries(folder)):
            if name in known and entry.is_file(follow_symlinks=False):
                found[name] = digest(Path(entry).read_bytes())
        contents = {n: file.read() for n, file in files.items() if found.get(n) != file.digest}
        for name, its_digest in found.items():
            if name not in files and its_digest in known[name]:
                (top / name).unlink()
                with suppress(OSError):
                    os.removedirs((top / name).parent)
        for name, content in contents.items():
            if os.path.lexists(top / name) and found.get(name) not in known[name]:
                self.set_aside(top / name, "was not as marginlab left it")
            write_atomically(top / name, content)
        self._is_saved = False
        if view is None:
            del self.left[folder]
            with suppress(OSError):  # it is gone, or it holds something of a person's
                os.removedirs(top)
            return
        top.mkdir(parents=True, exist_ok=True)
        known = {name: {file.digest: view.attempt} for name, file in files.items()}
        # A file that came while the command ran must still be looked at by the next.
        has_others = any(name not in files for name, _ in self._entries(folder))
        stamp = "has other files" if has_others else self._stamp(folder)
        self.left[folder] = Left(known, view.attempt, view.shows, stamp)

    def place_aside(self, path: Path) -> Path:
        time = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
        place = self._course.private / "set-aside" / time / path.relative_to(self._course.root)
        place.parent.mkdir(parents=True, exist_ok=True)
        return place

    def set_aside(self, path: Path, why: str) -> None:
        place = path.replace(self.place_aside(path))
        old, new = (each.relative_to(self._course.root).as_posix() for each in (path, place))
        self.tell(f"{old} {why}. It was moved to {new}.")

    def _stamp(self, folder: str) -> str:
        stats = ((name, each.stat(follow_symlinks=False)) for name, each in self._entries(folder))
        facts = sorted((name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats)
        is_there = facts or os.access(f"{self._course.root}/{folder}", os.F_OK)
        return digest(ascii(facts).encode())[:16] if is_there else "gone"

    def _entries(self, folder: str, below: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
        """A folder's entries, without what editors, Python and the system leave there."""
        with suppress(FileNotFoundError, NotADirectoryError):
            for entry in list(os.scandir(f"{self._course.root}/{folder}/{below}")):
                if entry.name.startswith(".") or entry.name == "__pycache__":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield from self._entries(folder, f"{below}{entry.name}/")
                else:
                    yield below + entry.name, entry
