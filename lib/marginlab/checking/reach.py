"""Which of a notebook's names a function relies on."""

import inspect
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType


def names_reached(function: object, namespace: Mapping[str, object]) -> set[str]:
    """The names that `function` mentions, directly or through the notebook's other functions."""
    reached: set[str] = set()
    seen: set[int] = set()
    waiting = [function]
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if inspect.isclass(item) and item.__module__ == namespace.get("__name__"):
            waiting += vars(item).values()
        elif isinstance(item, FunctionType) and item.__globals__ is namespace:
            names = set(_names_in(item.__code__))
            reached |= names | {item.__name__}  # its own name, in case it came by an alias
            waiting += [namespace.get(name) for name in names] + list(item.__defaults__ or ())
        elif callable(item):  # a decorated, vectorised or partly applied function
            waiting += [getattr(item, name, None) for name in ("__wrapped__", "pyfunc", "func")]
    return reached


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
