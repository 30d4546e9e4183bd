"""Work that is saved only to save time. It counts while all that it was made from is the same."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from marginlab_grader.plumbing.files import digest, write_atomically


@dataclass(frozen=True)
class Cached:
    path: Path
    made_from: str  # a digest

    def read(self) -> bytes | None:
        """The content, or None if it is missing, damaged or made from something else."""
        with suppress(OSError):
            seal, _, content = self.path.read_bytes().partition(b"\n")
            if seal == self._seal(content):
                return content
        return None

    def write(self, content: bytes) -> None:
        write_atomically(self.path, self._seal(content) + b"\n" + content)

    def _seal(self, content: bytes) -> bytes:
        return digest(self.made_from.encode(), content).encode()
