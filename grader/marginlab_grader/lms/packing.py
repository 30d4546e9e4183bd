"""How a file is packed, by its name and its first bytes."""

import bz2
import gzip
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Canvas and browsers number a second copy before its last suffix: hw.tar-1.gz, hw.tar (1).gz.
ARCHIVE_SUFFIX = re.compile(
    r"\.(zipx?|tar([-\s(]+\d+\)?)?(\.(gz|bz2?|xz|lzma|zst|zstd|lz4?|lzo|z|br))?"
    r"|t(gz|bz2?|xz|zst|lz)|7z|rar|sitx?|cab|arj|lzh|iso|dmg)$",
    re.IGNORECASE,
)
OPENERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x5d\x00\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
NOT_READ = {
    b"7z\xbc\xaf": "7z",
    b"Rar!": "RAR",
    b"\x04\x22\x4d\x18": "LZ4",
    b"LZIP": "lzip",
    b"\x89LZO": "lzop",
    b"\x1f\x9d": "compress (.Z)",
}
TAR_DAMAGE = (tarfile.TarError, OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)


def is_packed(path: Path) -> bool:
    """Whether it is an archive of any kind. An office's document is a zip too, but is none."""
    with path.open("rb") as file:
        start = file.read(tarfile.BLOCKSIZE)
    if zipfile.is_zipfile(path):
        with suppress(zipfile.BadZipFile, ValueError), zipfile.ZipFile(path) as archive:
            return not {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}
    return bool(opener_of_tar(start)) or start.startswith((b"PK\x03\x04", *NOT_READ))


def opener_of_tar(start: bytes) -> Callable[[Path], Any] | None:
    """What gives a tar's bytes, for a file that starts so. None if it can be no tar."""
    return (lambda path: path.open("rb")) if is_tar(start) else decompressor(start)


def is_tar(start: bytes) -> bool:
    return start[257:262] == b"ustar"


def decompressor(start: bytes) -> Callable[[Any], Any] | None:
    """The function that opens a path or a stream which starts so, if it is compressed."""
    return next((opener for magic, opener in OPENERS.items() if start.startswith(magic)), None)


def other_format(start: bytes, name: str) -> str:
    """The name of a format that is not read; "" if the file may be a zip."""
    if known := [kind for magic, kind in NOT_READ.items() if start.startswith(magic)]:
        return known[0]
    suffix = name.lower().rpartition(".")[2]
    may_be_read = re.fullmatch(r"zipx?|t?(ar|gz|bz2?|xz|zstd?)|lzma", suffix)
    return "" if start[:2] == b"PK" or may_be_read or not ARCHIVE_SUFFIX.search(name) else suffix
