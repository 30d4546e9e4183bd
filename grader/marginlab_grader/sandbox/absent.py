"""Putting off the failure of an import until something uses what it imported."""

import builtins
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, NoReturn

from marginlab_grader.sandbox.causes import MODULE, cause_of

OPERATORS = "add sub mul matmul truediv floordiv mod pow and or"
USES = (
    "call iter next getitem setitem len contains enter exit bool int float index neg abs format "
    "lt le gt ge eq ne instancecheck mro_entries array"
)


class Absent:
    """Stands for a module that is not here, and for all in it. Any use raises the first error."""

    used: ClassVar[list[BaseException]] = []  # an answer may catch the error, and fail later

    def __init__(self, error: ModuleNotFoundError) -> None:
        self._message, self._module = str(error), error.name

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def _use(self, *args: object, **kwargs: object) -> NoReturn:
        Absent.used[:] = [ModuleNotFoundError(self._message, name=self._module)]
        raise Absent.used[0]


for _name in [*USES.split(), *OPERATORS.split(), *(f"r{each}" for each in OPERATORS.split())]:
    setattr(Absent, f"__{_name}__", Absent._use)


def put_off_missing_imports(folder: Path, noticed: Callable[[], None]) -> None:
    """From now on, in the notebook and in the files of `folder`. Libraries import as ever."""
    real_import = builtins.__import__

    def lenient_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        try:
            return real_import(name, globals, locals, fromlist, level)
        except ModuleNotFoundError as error:
            importer = globals or {}
            in_folder = Path(importer.get("__file__") or "/").is_relative_to(folder)
            students = importer.get("__name__") == "__main__" or in_folder
            if not students or "*" in (fromlist or ()) or cause_of(error).kind != MODULE:
                raise
            noticed()
            return Absent(error)

    builtins.__import__ = lenient_import
