"""All the text that a student could get out of a file: archives are opened, and PDFs are read."""

import html
import io
import json
import logging
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.lms.packing import decompressor, is_tar, other_format

MOST_BYTES, MOST_NESTING = 256 * MEGABYTE, 4
TAG = re.compile(r"</?[A-Za-z][^<>]{0,500}>")


class CannotLookInside(Exception):
    """The text names the file, and says why."""


class Reader:
    """Reads the text in one file, with a limit on all that the file unpacks to."""

    def __init__(self) -> None:
        self._bytes_left = MOST_BYTES

    def texts(self, name: str, content: bytes, depth: int = 0) -> Iterator[tuple[str, str]]:
        """Each piece of text in the file, with the path that leads to it."""
        try:
            if content.startswith(b"%PDF") or name.lower().endswith(".pdf"):
                text, inner = _read_pdf(content)
            else:
                inner = list(self._unpack(name, content))
                text = "" if inner else _plain_text(content)
            if inner and depth == MOST_NESTING:
                raise ValueError(f"archives are nested more than {MOST_NESTING} deep")
        except Exception as why:  # each format's library has errors of its own
            raise CannotLookInside(f"{name} cannot be opened ({why})") from None
        yield name, text
        for inner_name, inner_content in inner:
            yield from self.texts(f"{name}/{inner_name}", inner_content, depth + 1)

    def _unpack(self, name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
        stream = io.BytesIO(content)
        if unpack := decompressor(content):
            yield "its content", self._read(unpack(stream))
        elif is_tar(content):
            with tarfile.open(fileobj=stream) as tar:
                for member in filter(tarfile.TarInfo.isfile, tar):
                    yield member.name, self._read(tar.extractfile(member))
        elif content.startswith(b"PK\3\4") or name.lower().endswith(".zip"):
            with zipfile.ZipFile(stream) as archive:
                for entry in (each for each in archive.infolist() if not each.is_dir()):
                    yield entry.filename, self._read(archive.open(entry))
        elif kind := other_format(content, name):
            raise ValueError(f"it is packed as {kind}")

    def _read(self, stream: IO[bytes] | None) -> bytes:
        content = stream.read(self._bytes_left + 1) if stream else b""
        self._bytes_left -= len(content)
        if self._bytes_left < 0:
            raise ValueError(f"it unpacks to more than {MOST_BYTES // MEGABYTE} MB")
        return content


def _read_pdf(content: bytes) -> tuple[str, list[tuple[str, bytes]]]:
    """Its text, and the files that are attached to it."""
    from pypdf import PdfReader  # slow

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    pdf = PdfReader(io.BytesIO(content))
    attached = [(name, each) for name, copies in pdf.attachments.items() for each in copies]
    return "\n".join(page.extract_text() for page in pdf.pages), attached


def _plain_text(content: bytes) -> str:
    """A notebook's JSON, or the markup of a web page or a Word file, would break up an answer."""
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        return "\n".join("".join(cell["source"]) for cell in json.loads(content)["cells"])
    text = content.decode(errors="ignore").replace("\0", "")  # so UTF-16 reads well enough too
    return html.unescape(TAG.sub("", text)) if text.lstrip("\ufeff \r\n").startswith("<") else text
