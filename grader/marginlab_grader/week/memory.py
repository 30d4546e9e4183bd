"""Copies of the files that a later run needs, so that the instructor gives each only once."""

import shutil
from pathlib import Path

from marginlab_grader.course.folder import Course


class Memory:
    """Each place holds one file or folder, with its own name and the time when it was saved."""

    def __init__(self, course: Course) -> None:
        self._top = course.private / "week"

    def recall(self, *place: str) -> Path | None:
        folder = self._top.joinpath(*place)
        return next(folder.iterdir(), None) if folder.is_dir() else None

    def recall_all(self, kind: str) -> dict[str, Path]:
        names = sorted(each.name for each in (self._top / kind).glob("[!.]*"))
        return {name: path for name in names if (path := self.recall(kind, name))}

    def keep(self, path: Path, *place: str) -> None:
        draft = self._top / ".part"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        if path.is_dir():
            shutil.copytree(path, draft / path.name, symlinks=True)
        else:
            shutil.copy2(path, draft / path.name)
        self.forget(*place)
        self._top.joinpath(*place).parent.mkdir(exist_ok=True)
        draft.rename(self._top.joinpath(*place))

    def forget(self, *place: str) -> None:
        shutil.rmtree(self._top.joinpath(*place), ignore_errors=True)
