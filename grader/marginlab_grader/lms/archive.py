"""The files of a zip or a folder, and of the zips inside it. Nothing is unpacked by name."""

import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import readable_name

MOST_ENTRIES, MOST_BYTES = 100_000, 8192 * MEGABYTE
MOST_INNER_ENTRIES, MOST_INNER_BYTES = 5_000, 1024 * MEGABYTE
MOST_NESTING = 2  # zips inside the one that is collected
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


class CannotRead(Exception):
    """An entry's bytes cannot be had. The text says why."""


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]  # its path, through any zips that hold it
    size: int
    load: Callable[[], bytes]
    refusal: str = ""

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def is_clutter(self) -> bool:
        """What an operating system, Jupyter or Python left behind."""
        system = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
        return any(part in system or (part.startswith(".") and part != "..") for part in self.parts)

    def read(self) -> bytes:
        try:
            return self.load()
        except (*DAMAGE, OSError) as error:
            raise CannotRead(f"it is damaged ({error})") from None


class Archive:
    def __init__(self, path: Path, scratch: Path) -> None:
        self._scratch, self._inner_zips = scratch, 0
        self._open = lru_cache(maxsize=8)(_open_zip)
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
        try:
            outer = _folder_entries(path) if path.is_dir() else self._zip_entries(path, ())
            outer = iter(list(_within(outer, MOST_ENTRIES, MOST_BYTES)))
            self.entries = list(_within(self._opened(outer, 0), MOST_ENTRIES, MOST_BYTES))
        except CannotRead as problem:
            raise UserError(f"Cannot collect {path}: {problem}. Nothing was filed.") from None

    def close(self) -> None:
        self._open.cache_clear()

    def _opened(self, entries: Iterator[Entry], depth: int) -> Iterator[Entry]:
        """With each zip replaced by its files. A student's bad zip costs only that student."""
        for entry in entries:
            if entry.refusal or entry.is_clutter or not entry.name.lower().endswith(".zip"):
                yield entry
                continue
            try:
                if depth == MOST_NESTING:
                    raise CannotRead(f"zips are nested more than {MOST_NESTING} deep")
                limits = MOST_INNER_ENTRIES, MOST_INNER_BYTES
                inner = list(_within(self._zip_entries(self._spooled(entry), entry.parts), *limits))
                inner = list(_within(self._opened(iter(inner), depth + 1), *limits))
                yield from inner or [replace(entry, refusal="the zip is empty")]
            except CannotRead as problem:
                yield replace(entry, refusal=str(problem))

    def _spooled(self, entry: Entry) -> Path:
        if entry.size > MOST_INNER_BYTES:
            raise CannotRead(f"it is over the limit of {MOST_INNER_BYTES // MEGABYTE} MB")
        self._inner_zips += 1
        path = self._scratch / f"{self._inner_zips}.zip"
        path.write_bytes(entry.read())
        return path

    def _zip_entries(self, path: Path, inside: tuple[str, ...]) -> Iterator[Entry]:
        try:
            members = self._open(path).infolist()
        except DAMAGE:
            raise CannotRead("it is not a zip, or it is damaged or cut short") from None
        for member in members:
            name = unicodedata.normalize("NFC", member.filename.replace("\\", "/"))
            parts = tuple(part for part in name.split("/") if part not in ("", "."))
            if parts and not name.endswith("/"):
                load = partial(self._read_member, path, member)
                yield Entry(inside + parts, member.file_size, load, _refusal(member, name))

    def _read_member(self, path: Path, member: zipfile.ZipInfo) -> bytes:
        with self._open(path).open(member) as file:
            return file.read(member.file_size + 1)  # a zip may understate its sizes


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        # macOS writes UTF-8 names without setting the flag that says so.
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def _refusal(member: zipfile.ZipInfo, name: str) -> str:
    if name.startswith("/") or ".." in name.split("/") or name[1:3] == ":/":
        return "its path leads outside the archive"
    if stat.S_ISLNK(member.external_attr >> 16):
        return "it is a link"
    if member.flag_bits & 1:
        return "it is protected by a password"
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "it is compressed by a method other than deflate"
    return ""


def _folder_entries(root: Path) -> Iterator[Entry]:
    for path in root.rglob("*"):
        names = map(readable_name, path.relative_to(root).parts)
        parts = tuple(unicodedata.normalize("NFC", name) for name in names)
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            yield Entry(parts, 0, bytes, "it is a link, or no ordinary file")
        elif path.is_file():
            yield Entry(parts, path.stat().st_size, path.read_bytes)


def _within(entries: Iterator[Entry], most_entries: int, most_bytes: int) -> Iterator[Entry]:
    size = 0
    for count, entry in enumerate(entries, 1):
        size += entry.size
        if count > most_entries:
            raise CannotRead(f"it holds more than the limit of {most_entries:,} files")
        if size > most_bytes:
            raise CannotRead(f"it unpacks to more than the limit of {most_bytes // MEGABYTE} MB")
        yield entry
