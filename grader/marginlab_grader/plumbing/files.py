"""Writing files so that a failure half-way leaves the old one whole."""

import errno
import hashlib
import io
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from marginlab_grader.plumbing.errors import UserError

MOST_BYTES = 255  # of a file's name
NOT_ON_WINDOWS = re.compile(
    r'(?i)[<>:"|?*\\\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)'
)
BAD_NAME = (
    errno.EEXIST,
    errno.EILSEQ,
    errno.EINVAL,
    errno.EISDIR,
    errno.ENAMETOOLONG,
    errno.ENOTDIR,
)


def write_atomically(path: Path, content: bytes | str) -> None:
    if os.name == "nt" and not is_portable(path.name):  # it would write to a device, or a stream
        raise OSError(errno.EINVAL, "Windows does not allow this name", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    # Always the same, so that the next run takes over a draft that a killed one left.
    draft = path.with_name(f".{digest(os.fsencode(path.name))[:12]}.part")
    try:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        try:
            draft.replace(path)
        except PermissionError:
            why = "If another program, such as Excel, has it open, close the file and try again"
            raise PermissionError(f"{path} cannot be replaced. {why}.") from None
    finally:
        draft.unlink(missing_ok=True)


def is_portable(name: str) -> bool:
    """Whether every system can give a file this relative path."""
    parts = name.split("/")
    return not any(NOT_ON_WINDOWS.search(p) or len(os.fsencode(p)) > MOST_BYTES for p in parts)


def zipped(files: Mapping[str, bytes | str]) -> bytes:
    """A zip made in memory, so that it can be written atomically."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def check_output(path: Path, suffix: str) -> None:
    """Refuse an --out that would replace some other kind of file, such as the gradebook."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise UserError(f"--out must name a {suffix} file, not {path}.")


def write_if_missing(path: Path, content: bytes | str) -> bool:
    """Whether the file was written. One that is there already is somebody's work."""
    if path.exists():
        return False
    write_atomically(path, content)
    return True


def digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in contents)).hexdigest()


def readable_name(name: str) -> str:
    """A file's name, with any bytes that are not UTF-8 spelt out."""
    return os.fsencode(name).decode(errors="backslashreplace")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Those that the folder lacks. One whose name this system refuses is left out."""
    for name, content in files.items():
        with unless_misnamed():
            if name.endswith("/"):
                (folder / name).mkdir(parents=True, exist_ok=True)
            else:
                write_if_missing(folder / name, content)


@contextmanager
def unless_misnamed() -> Iterator[None]:
    """Pass over a name that this system refuses, but never over a full disk."""
    try:
        yield
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno not in BAD_NAME:
            raise
