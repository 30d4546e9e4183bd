"""An instructor's driver or judge, as the source code that travels in a key."""

from collections.abc import Callable
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

MODULE = "marginlab_shipped"  # the `__name__` that such code runs under


class Shipped(NamedTuple):
    name: str  # of the function
    source: str  # its imports and helpers, and then the function

    def load(self, **names: object) -> Callable[..., Any]:
        """The function, with fresh globals, so that one call leaves nothing for the next."""
        # `__file__` is relative, so that it leads to the files beside the notebook.
        namespace: dict[str, Any] = {"__name__": MODULE, "__file__": "exercises.py", **names}
        exec(_compiled(self.source), namespace)
        return namespace[self.name]

    @property
    def function_text(self) -> str:
        return self.source[self.source.rindex(f"def {self.name}(") :].strip()


@lru_cache(maxsize=64)
def _compiled(source: str) -> CodeType:
    # A judge fails a case by `assert`, which `python -O` would leave out.
    return compile(source, f"<{MODULE}>", "exec", optimize=0)
