"""Which of a notebook's names may be missing or wrong because a statement did not run, and why."""

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from marginlab.checking.reach import names_reached
from marginlab_grader.sandbox.causes import MODULE, Cause, is_installed

ANY_NAME = "*"
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Spoiled:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._causes: dict[str, Cause] = {}
        self._definitions: dict[str, ast.stmt] = {}

    def ran(self, statement: ast.stmt) -> None:
        if isinstance(statement, SCOPES):
            self._definitions[statement.name] = statement
        if self._causes:
            self._mend(statement)
        if isinstance(statement, ast.If):  # as in `if os.path.exists("helper.py"): import helper`
            for node in ast.walk(statement):
                self._note_if_never_imported(node)

    def _note_if_never_imported(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
            for name in _bound_by(node):
                if name not in self._namespace and not is_installed(package):
                    self._causes[name] = Cause(MODULE, package)

    def _mend(self, statement: ast.stmt) -> None:
        inherited = None
        if isinstance(statement, ast.Assign | ast.AugAssign):
            inherited = self._worst(self.reached_by(statement))
        for name in set(_bound_by(statement)) - {ANY_NAME}:
            if inherited is None:
                self._causes.pop(name, None)
            else:
                self._causes[name] = inherited

    def did_not_run(self, statement: ast.stmt, cause: Cause) -> None:
        """Spoil the names that it would have set. It may inherit a cause from a name it reads."""
        read = self.reached_by(statement)
        cause = cause if cause.kind else self._worst(read) or cause
        names = set(_bound_by(statement)) | set(filter(self._is_data, _altered_by(statement)))
        if not isinstance(statement, SCOPES):
            # A module that is being loaded by hand is left empty.
            modules = {
                n: self._namespace[n] for n in read if type(self._namespace.get(n)) is ModuleType
            }
            names |= {name for name, each in modules.items() if each.__name__ not in sys.modules}
            for name in read & self._definitions.keys():
                inside = ast.walk(self._definitions[name])
                names.update(*(node.names for node in inside if isinstance(node, ast.Global)))
        if ANY_NAME in names:  # it may have been meant to replace the stubs above it
            names |= {name for name, value in self._namespace.items() if _is_stub(value)}
        for name in names:
            if cause.kind or name not in self._causes:
                self._causes[name] = cause

    def reached_by(self, tree: ast.AST) -> set[str]:
        nodes = list(ast.walk(tree))
        read = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Load)]
        read += [node.target for node in nodes if isinstance(node, ast.AugAssign)]
        names = {node.id for node in read if isinstance(node, ast.Name)}
        return names.union(*(names_reached(self._namespace.get(n), self._namespace) for n in names))

    def doubts(self, names: set[str]) -> dict[str, Any]:
        """For code that reads `names`: why one is spoiled, and those that a cell could set."""
        return {"spoiled": self._worst(names), "data": sorted(filter(self._is_data, names))}

    def _worst(self, names: Iterable[str]) -> Cause | None:
        causes = [
            self._causes.get(name, self._causes.get(ANY_NAME) if self._lacks(name) else None)
            for name in sorted(names)
        ]
        return max(filter(None, causes), key=lambda cause: bool(cause.kind), default=None)

    def _lacks(self, name: str) -> bool:
        return name.isidentifier() and name not in self._namespace and not hasattr(builtins, name)

    def _is_data(self, name: str) -> bool:
        value = self._namespace.get(name, getattr(builtins, name, None))
        return name.isidentifier() and not (callable(value) or isinstance(value, ModuleType))


def _bound_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
        case ast.Call(func=ast.Name(id="exec" | "globals")):
            yield ANY_NAME
        case ast.Call(func=ast.Attribute(attr="run_line_magic"), args=[ast.Constant(magic), *_]):
            yield from [ANY_NAME] if magic in ("run", "time", "store") else []
        case ast.comprehension() | ast.Lambda():
            return
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _bound_by(child)


def _altered_by(statement: ast.stmt) -> Iterator[str]:
    """The names that a statement changes in place, as `table.append(…)` does."""
    for node in () if isinstance(statement, SCOPES) else ast.walk(statement):
        match node:
            case (
                ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            ):
                yield name


def _is_stub(value: object) -> bool:
    return type(value) is FunctionType and "NotImplementedError" in value.__code__.co_names
