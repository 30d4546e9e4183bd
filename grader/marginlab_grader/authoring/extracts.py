"""Taking code out of a file of exercises, with the imports and helpers that it needs."""

import ast
import linecache
import re
import textwrap
from collections.abc import Collection, Iterator
from typing import Any

from marginlab.checking.calls import Answer
from marginlab.checking.shipped import Shipped
from marginlab.live.demonstrations import names_set_by
from marginlab_grader.authoring.declare import Exercise, end_of_head, first_line
from marginlab_grader.notebook.definitions import globals_read, names_altered_by

Piece = tuple[str, str]  # what students are given, and then what they write
IMPORTS = ast.Import | ast.ImportFrom
NOT_FOR_STUDENTS = re.compile(r"\bmarginlab_(?:reference|grader)\b")


def for_the_notebook(exercise: Exercise, others: Collection[str]) -> tuple[list[str], list[Piece]]:
    """What the set-up cell must run for an exercise, and its answer's cell in pieces.

    The helpers that only it needs go inside the model answer, where students do not see them.
    """
    statements = _statements_of(exercise.file)
    pieces, private = _pieces_of(exercise)
    stub = "".join(head + (body and f"{indent_of(body)}pass\n") for head, body in pieces)
    in_stub = _needed_by(stub, statements, others)
    shared = [
        each
        for each in _needed_by(exercise.source, statements, others)
        if each in in_stub or isinstance(each, IMPORTS)
    ]

    def with_helpers(head: str, body: str) -> Piece:
        if not body:
            return head, body
        needed = _needed_by(f"class _:\n{textwrap.indent(head + body, ' ')}", statements, others)
        helpers = _as_text([each for each in needed if each not in shared])
        return head, textwrap.indent(
            "".join(f"{each}\n" for each in helpers), indent_of(body)
        ) + body

    *first, (head, body) = (with_helpers(*piece) for piece in pieces)
    # The private methods lie inside the last model answer, so that students get no stub of them.
    body += "".join("".join(with_helpers(*piece)) for piece in private)
    return _as_text(shared), [*first, (head, body)]


def _as_text(statements: list[ast.stmt]) -> list[str]:
    """Imports of the grader are left out, since no notebook could run them."""
    return [text for text in map(ast.unparse, statements) if "marginlab_grader" not in text]


def _pieces_of(exercise: Exercise) -> tuple[list[Piece], list[Piece]]:
    """The pieces that students get a stub of, and a class's private methods."""
    definition: Any = ast.parse(exercise.source).body[0]
    if not isinstance(definition, ast.ClassDef):
        return [exercise.parts()], []
    lines = exercise.source.splitlines(keepends=True)
    given = "".join(lines[: end_of_head(definition, lines)])
    public, private = list[Piece](), list[Piece]()
    for each in definition.body[ast.get_docstring(definition) is not None :]:
        first, last = first_line(each) - 1, each.end_lineno
        if isinstance(each, ast.FunctionDef):
            end = end_of_head(each, lines)
            is_private = each.name.startswith("_") and not each.name.endswith("__")
            piece = "\n" + "".join(lines[first:end]), "".join(lines[end:last])
            (private if is_private else public).append(piece)
        else:
            given += "".join(lines[first:last])
    if not public or not all(body for _, body in public):
        raise ValueError(f"{exercise.name} needs a public method, and each needs a body")
    return [(given, ""), *public], private


def indent_of(body: str) -> str:
    line = next(line for line in body.splitlines() if line.strip()[:1] not in ("", "#"))
    return line.removesuffix(line.lstrip())


def shipped(exercise: Exercise, function: Answer | None, role: str) -> Shipped | None:
    """A driver or judge as students get it. Raises if that would give them a reference."""
    if function is None:
        return None
    *needed, own = _with_its_needs(exercise, function, role)
    references = {each.name for each in exercise.namespace.values() if isinstance(each, Exercise)}
    references.add(exercise.name)
    for statement in [own, *reversed(needed)]:
        text = ast.unparse(statement)
        reached = globals_read(text) & references
        if not (text.startswith("from marginlab_grader") and text.endswith("import *")):
            reached = reached or set(NOT_FOR_STUDENTS.findall(text))
        if reached:
            through = "" if statement is own else f", through line {statement.lineno}"
            remedy = {
                "driver": "Call the driver's first argument instead",
                "judge": "Use `expected` instead, or put what the judge needs in Case(secret=…)",
            }
            raise ValueError(
                f"{exercise.name}: its {role} `{function.__name__}` reaches the reference "
                f"(`{min(reached)}`{through}), and students get a {role}'s code. {remedy[role]}"
            )
    return Shipped(function.__name__, "\n".join(_as_text([*needed, own])) + "\n")


def helpers_given_away(exercise: Exercise) -> Iterator[tuple[str, str]]:
    """Each function that the reference calls and that ships too, with the role that ships it."""
    needed = _needed_by(exercise.source, _statements_of(exercise.file), [exercise.name])
    helpers = {each.name for each in needed if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    for role, function in [("driver", exercise.own_driver), ("judge", exercise.own_judge)]:
        for statement in _with_its_needs(exercise, function, role) if function else ():
            if (name := getattr(statement, "name", "")) in helpers:
                yield name, role


def _with_its_needs(exercise: Exercise, function: Answer, role: str) -> list[ast.stmt]:
    """The statements that a function needs, in their order, and then its own."""
    code = getattr(function, "__code__", None)
    statements = _statements_of(code.co_filename) if code else []
    found = [
        each
        for each in statements
        if code and isinstance(each, ast.FunctionDef) and first_line(each) == code.co_firstlineno
    ]
    if not found:
        raise ValueError(f"{exercise.name}: write its {role} with `def`, at the file's top level")
    for each in statements:
        _strip_for_students(each)
    others = [each for each in statements if each is not found[0]]
    return [*_needed_by(ast.unparse(found[0]), others, (), with_changes=True), found[0]]


def _strip_for_students(statement: ast.stmt) -> None:
    """Our decorators and a function's annotations may name what students do not have."""
    if isinstance(statement, ast.FunctionDef):
        statement.decorator_list = [
            each
            for each in statement.decorator_list
            if getattr(each, "attr", "") not in ("driver", "judge")
        ]
        statement.returns = None
        for node in ast.walk(statement.args):
            if isinstance(node, ast.arg):
                node.annotation = None


def _statements_of(file: str) -> list[ast.stmt]:
    return ast.parse("".join(linecache.getlines(file))).body


def _needed_by(
    code: str, statements: list[ast.stmt], others: Collection[str], with_changes: bool = False
) -> list[ast.stmt]:
    """The module's statements that set the names which `code` reads, in their order.

    `with_changes` adds those that change such a value, as `table.append(…)` does.
    """
    texts = {each: ast.unparse(each) for each in statements}
    sets = {each: names_set_by(text) for each, text in texts.items()}
    if with_changes:
        imported = set().union(*(sets[each] for each in statements if isinstance(each, IMPORTS)))
        sets = {each: sets[each] | set(names_altered_by(each)) - imported for each in statements}
    needed = {each for each, text in texts.items() if text.endswith("import *")}
    wanted = globals_read(code)
    while found := [
        each for each in statements if each not in needed and sets[each] & wanted - set(others)
    ]:
        needed.update(found)
        wanted = wanted.union(*(globals_read(texts[each]) for each in found))
    return [each for each in statements if each in needed]
