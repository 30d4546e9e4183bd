"""Which of a notebook's names a function relies on."""

import dis
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType

LOADS = ("LOAD_GLOBAL", "LOAD_NAME")
MOST_ITEMS = 100  # a longer list holds data, not functions


def names_reached(function: object, namespace: Mapping[str, object]) -> set[str]:
    """The globals that `function` reads, directly or through whatever it wraps or calls.

    An attribute is no global: `model.predict` does not reach `predict`.
    """
    reached: set[str] = set()
    seen: dict[int, object] = {}  # holding each object keeps its id from being used again
    waiting = [function]
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen[id(item)] = item
        if type(item) is FunctionType and _notebook_of(item) is namespace:
            names = set(_globals_in(item.__code__))
            reached |= names | {item.__qualname__}  # its own name, in case it came by an alias
            waiting += map(namespace.get, names)
        with suppress(Exception):  # a student's object may raise at any look
            if isinstance(item, type) and namespace.get(item.__name__) is item:
                reached.add(item.__name__)  # a base class is in no function's code
            waiting += _held_by(item, namespace.get("__name__"))
    return reached


def globals_of(answer: object) -> Mapping[str, object]:
    """The globals of a function, or of a class's methods. Anything else has none."""
    parts = vars(answer).values() if isinstance(answer, type) else [answer]
    return next((each.__globals__ for each in parts if hasattr(each, "__globals__")), {})


def _notebook_of(function: FunctionType) -> object:
    """One that was typed into a demonstration has globals that lead to the notebook's."""
    return getattr(function.__globals__, "notebook", function.__globals__)


@lru_cache(maxsize=256)
def _globals_in(code: CodeType) -> frozenset[str]:
    loads = (each for each in dis.get_instructions(code) if each.opname in LOADS)
    inner = (_globals_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return frozenset(each.argval for each in loads).union(*inner)


def _held_by(item: object, notebook: object) -> Iterator[object]:
    """What a decorator, a class, an object or a small table keeps, and so may call."""
    if isinstance(item, FunctionType):
        yield from [item.__defaults__, item.__kwdefaults__, vars(item)]
        for cell in item.__closure__ or ():
            with suppress(ValueError):  # it is empty
                yield cell.cell_contents
    elif isinstance(item, MethodType):
        yield from [item.__func__, item.__self__]
    elif isinstance(item, classmethod):
        yield item.__func__
    elif isinstance(item, property):
        yield from [item.fget, item.fset]
    elif isinstance(item, partial):
        yield from [item.func, item.args, item.keywords]
    elif isinstance(item, list | tuple | dict):
        if len(item) <= MOST_ITEMS:
            yield from item.values() if isinstance(item, dict) else item
    elif isinstance(item, type):
        if item.__module__ == notebook:
            yield from [*vars(item).values(), *item.__bases__]
    elif not isinstance(item, ModuleType) and (callable(item) or type(item).__module__ == notebook):
        yield from [type(item), getattr(item, "__wrapped__", None), *vars(item).values()]
