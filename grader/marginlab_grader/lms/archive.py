"""The files of a zip, tar or folder, and of the archives in it. Nothing is unpacked by name."""

import shutil
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, cast

from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.lms.packing import ARCHIVE_SUFFIX, TAR_DAMAGE, opener_of_tar, other_format
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import readable_name

MOST_ENTRIES, MOST_BYTES = 100_000, 8192 * MEGABYTE
MOST_INNER_ENTRIES, MOST_INNER_BYTES = 5_000, 1024 * MEGABYTE
MOST_NESTING = 2  # archives inside the one that is collected
NO_FILE = "it is a link, or no ordinary file"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


class CannotRead(Exception):
    """An entry's bytes cannot be had. The text says why."""


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]  # its path, through any archives that hold it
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
        self._scratch, self._spools = scratch, 0
        self._open = lru_cache(maxsize=8)(_open_zip)
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
        try:
            is_folder = path.is_dir()
            outer = _folder_entries(path) if is_folder else self._inside(path, (), MOST_BYTES)
            outer = iter(list(_within(outer, MOST_ENTRIES, MOST_BYTES)))
            self.entries = list(_within(self._opened(outer, 0), MOST_ENTRIES, MOST_BYTES))
        except CannotRead as problem:
            raise UserError(f"Cannot collect {path}: {problem}. Nothing was filed.") from None

    def close(self) -> None:
        self._open.cache_clear()

    def _opened(self, entries: Iterator[Entry], depth: int) -> Iterator[Entry]:
        """With each archive replaced by its files. A student's bad one costs only that student."""
        for entry in entries:
            if entry.refusal or entry.is_clutter or not ARCHIVE_SUFFIX.search(entry.name):
                yield entry
                continue
            try:
                if depth == MOST_NESTING:
                    raise CannotRead(f"archives are nested more than {MOST_NESTING} deep")
                limits = MOST_INNER_ENTRIES, MOST_INNER_BYTES
                files = self._inside(self._spooled(entry), entry.parts, MOST_INNER_BYTES)
                inner = list(_within(files, *limits))
                inner = list(_within(self._opened(iter(inner), depth + 1), *limits))
                yield from inner or [replace(entry, refusal="the archive is empty")]
            except CannotRead as problem:
                yield replace(entry, refusal=str(problem))

    def _spooled(self, entry: Entry) -> Path:
        if entry.size > MOST_INNER_BYTES:
            raise CannotRead(f"it is over the limit of {MOST_INNER_BYTES // MEGABYTE} MB")
        path = self._new_spool()
        path.write_bytes(entry.read())
        return path

    def _new_spool(self) -> Path:
        self._spools += 1
        return self._scratch / str(self._spools)

    def _inside(self, path: Path, inside: tuple[str, ...], most_bytes: int) -> Iterator[Entry]:
        with path.open("rb") as file:
            start = file.read(tarfile.BLOCKSIZE)
        if opener := opener_of_tar(start):
            return self._tar_entries(opener, path, inside, most_bytes)
        if kind := other_format(start, inside[-1] if inside else path.name):
            raise CannotRead(f"it is packed as {kind}, and only zip and tar archives are read")
        return self._zip_entries(path, inside)

    def _tar_entries(
        self, opener: Callable[[Path], Any], path: Path, inside: tuple[str, ...], most_bytes: int
    ) -> Iterator[Entry]:
        """A tar can be read only in order, so each file is kept aside once the limits allow it."""
        try:
            with (
                opener(path) as stream,
                tarfile.open(None, "r|", cast(Any, _Capped(stream, most_bytes))) as tar,
            ):
                for member in tar:
                    name = readable_name(member.name)
                    if member.isdir() or not (parts := _parts(name)):
                        continue
                    refusal = _leads_outside(name) or ("" if member.isreg() else NO_FILE)
                    spool = self._new_spool()
                    yield Entry(inside + parts, member.size, spool.read_bytes, refusal)
                    if not refusal and (content := tar.extractfile(member)):
                        with spool.open("wb") as file:
                            shutil.copyfileobj(content, file)
        except (*TAR_DAMAGE, ValueError) as error:
            if getattr(error, "errno", None):  # the disk's trouble, and not the archive's
                raise
            raise CannotRead("it is not a tar archive, or it is damaged or cut short") from None

    def _zip_entries(self, path: Path, inside: tuple[str, ...]) -> Iterator[Entry]:
        try:
            members = self._open(path).infolist()
        except DAMAGE:
            raise CannotRead("it is not a zip, or it is damaged or cut short") from None
        for member in members:
            name = member.filename.replace("\\", "/")
            if (parts := _parts(name)) and not name.endswith("/"):
                load = partial(self._read_member, path, member)
                yield Entry(inside + parts, member.file_size, load, _refusal(member, name))

    def _read_member(self, path: Path, member: zipfile.ZipInfo) -> bytes:
        with self._open(path).open(member) as file:
            return file.read(member.file_size + 1)  # a zip may understate its sizes


@dataclass
class _Capped:
    """Stops a tar whose headers, which no entry's size counts, unpack without end."""

    stream: Any
    most_bytes: int

    def read(self, size: int) -> bytes:
        if self.stream.tell() > self.most_bytes:
            raise _too_large(self.most_bytes)
        return self.stream.read(size)


def _too_large(most_bytes: int) -> CannotRead:
    return CannotRead(f"it unpacks to more than the limit of {most_bytes // MEGABYTE} MB")


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        # macOS writes UTF-8 names without setting the flag that says so.
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def _parts(name: str) -> tuple[str, ...]:
    parts = unicodedata.normalize("NFC", name).split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _leads_outside(name: str) -> str:
    outside = name.startswith("/") or ".." in name.split("/") or name[1:3] == ":/"
    return "its path leads outside the archive" if outside else ""


def _refusal(member: zipfile.ZipInfo, name: str) -> str:
    if outside := _leads_outside(name):
        return outside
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
            yield Entry(parts, 0, bytes, NO_FILE)
        elif path.is_file():
            yield Entry(parts, path.stat().st_size, path.read_bytes)


def _within(entries: Iterator[Entry], most_entries: int, most_bytes: int) -> Iterator[Entry]:
    size = 0
    for count, entry in enumerate(entries, 1):
        size += entry.size
        if count > most_entries:
            raise CannotRead(f"it holds more than the limit of {most_entries:,} files")
        if size > most_bytes:
            raise _too_large(most_bytes)
        yield entry
