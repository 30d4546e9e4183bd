"""A copy of a student's answer that can be edited and run without touching their notebook."""

import ast
import copy
import linecache
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from marginlab.checking.leads.lead import Line
from marginlab.checking.leads.purity import is_self_contained
from marginlab.checking.reach import names_reached

FILENAME = "<a copy of the answer>"
LINES_A_FUNCTION = 10_000  # so that one number names a function and a line of it
MOST_LINES = 120


class Program:
    """`functions` are the answer and the student's helpers. Other exercises stay as they are."""

    def __init__(
        self, answer: FunctionType, exercise: str, exercises: Sequence[str], cells: Sequence[str]
    ) -> None:
        notebook = answer.__globals__
        self.name = answer.__name__
        self.functions: list[ast.FunctionDef] = []
        self.lines: dict[int, Line] = {}
        self.exercises = [
            name
            for name in takewhile(lambda name: name != exercise, exercises)
            if type(notebook.get(name)) is FunctionType
            if is_self_contained(notebook[name])
        ]
        self.may_run = is_self_contained(answer)
        reached = sorted(names_reached(answer, notebook) - {*exercises, self.name})
        self._originals = {name: notebook.get(name) for name in reached} | {self.name: answer}
        for name in (self.name, *reached):
            function = self._originals[name]
            if type(function) is FunctionType and function.__globals__ is notebook:
                self._read(function, name, cells)
        self.has_source = bool(self.functions) and self.functions[0].name == self.name
        self.may_run &= self.has_source and len(self.lines) <= MOST_LINES
        self.names: dict[str, Any] = {"__name__": "__main__", "__np__": np}
        if self.may_run:
            for each in [answer, *(notebook[name] for name in self.exercises)]:
                self._copy_names(names_reached(each, notebook), notebook)
        nodes = [node for function in self.functions for node in ast.walk(function)]
        self._loops = [node for node in nodes if isinstance(node, ast.For | ast.While)]

    def _read(self, function: FunctionType, name: str, cells: Sequence[str]) -> None:
        code = function.__code__
        lines = linecache.getlines(code.co_filename)
        with suppress(SyntaxError, StopIteration), warnings.catch_warnings(action="ignore"):
            tree = next(
                node
                for node in ast.walk(ast.parse("".join(lines)))
                if isinstance(node, ast.FunctionDef)
                if (node.name, node.lineno) == (name, code.co_firstlineno)
            )
            own = lines[tree.lineno - 1 : tree.end_lineno]
            # IPython drops a cell's leading blank lines before it numbers them.
            text = "".join(own).rstrip()
            cell = next((each for each in reversed(cells) if text in each), None)
            first = tree.lineno if cell is None else cell[: cell.rindex(text)].count("\n") + 1
            ast.increment_lineno(tree, LINES_A_FUNCTION * len(self.functions))
            for offset, line in enumerate(own):
                helper = "" if name == self.name else name
                self.lines[tree.lineno + offset] = Line(first + offset, line.strip(), helper)
            tree.returns = None  # annotations are never run, and would slow each edit's compiling
            for argument in tree.args.args:
                argument.annotation = None
            self.functions.append(tree)

    def _copy_names(self, names: set[str], notebook: dict[str, Any]) -> None:
        for name in names & notebook.keys() - self.names.keys():
            value = notebook[name]
            if type(value) is FunctionType and value.__globals__ is notebook:
                value = self._like(value, value.__code__)
            elif not callable(value) and not isinstance(value, ModuleType):
                value = copy.deepcopy(value)
            self.names[name] = value

    def _like(self, original: Any, code: CodeType) -> FunctionType:
        function = FunctionType(code, self.names)
        if original.__defaults__ or original.__kwdefaults__:
            function.__defaults__ = copy.deepcopy(original.__defaults__)
            function.__kwdefaults__ = copy.deepcopy(original.__kwdefaults__)
        return function

    def build(self, functions: list[ast.FunctionDef] | None = None) -> Callable[..., Any]:
        """The answer as its trees now stand. Each turn of a loop calls `__turn__`."""
        loops = self._loops
        if functions:
            nodes = (node for function in functions for node in ast.walk(function))
            loops = [node for node in nodes if isinstance(node, ast.For | ast.While)]
        with _counting_turns(loops):
            body: list[ast.stmt] = list(functions or self.functions)
            module = compile(ast.Module(body, []), FILENAME, "exec")
        for code in module.co_consts:
            if isinstance(code, CodeType) and code.co_name in self._originals:
                self.names[code.co_name] = self._like(self._originals[code.co_name], code)
        return self.names[self.name]


def names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def statements_setting(tree: ast.AST, names: set[str]) -> list[ast.stmt]:
    """Those that give these variables a value, fill them in, or call a method such as `append`."""
    found: list[ast.stmt] = []
    for node in ast.walk(tree):
        match node:
            case (
                ast.Assign(targets=[target, *_])
                | ast.AugAssign(target=target)
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=target)))
            ) if names_in(getattr(target, "value", target)) & names:
                found.append(node)
    return found


def call_of(name: str, like: ast.AST, *arguments: ast.expr) -> ast.Call:
    place = {each: getattr(like, each) for each in like._attributes}
    return ast.Call(ast.Name(name, ast.Load(), **place), list(arguments), [], **place)


@contextmanager
def _counting_turns(loops: list[ast.For | ast.While]) -> Iterator[None]:
    fields = ["iter" if isinstance(loop, ast.For) else "test" for loop in loops]
    before = [getattr(loop, name) for loop, name in zip(loops, fields, strict=True)]
    for loop, name, old in zip(loops, fields, before, strict=True):
        setattr(loop, name, call_of("__turns__" if name == "iter" else "__turn__", old, old))
    try:
        yield
    finally:
        for loop, name, old in zip(loops, fields, before, strict=True):
            setattr(loop, name, old)
