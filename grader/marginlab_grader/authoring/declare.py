"""The words in which an exercise is declared: its cases, known mistakes and other right answers."""

import ast
import inspect
import linecache
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.random import Generator

from marginlab.checking.calls import Answer
from marginlab.checking.key import Leeway, Rule


@dataclass(frozen=True)
class Case:
    """One input. `kind` is shown to students, for hidden cases too, so it holds no drawn number."""

    kind: str
    arguments: dict[str, Any]  # in the order of the signature
    edge: bool = False  # failing only such cases costs half of the points
    exact: bool = False  # sits on a tie on purpose, in numbers that floats hold exactly
    leeway: Leeway | None = None  # where more than one output is right
    raises: type[Exception] | None = None
    secret: Any = None  # plain data for the exercise's judge alone


class Redraw(Exception):
    """Raised by an exercise's cases when the numbers that came up do not suit it."""


@dataclass(frozen=True)
class Mistake:
    name: str
    question: str
    source: str  # a whole answer, as a student would hand it in
    edge: bool  # it passes every ordinary case
    endless: bool  # on some case it never returns
    edits: dict[str, str] = field(default_factory=dict)  # that make it from the reference


CaseDrawer = Callable[[Generator], Iterable[Case]]
LadderDrawer = Callable[[Generator], Iterable[tuple[Case, str]]]  # each rung, with its question


@dataclass
class Exercise:
    reference: Answer
    points: float
    returns: tuple[str, ...] = ()  # a name for each array; with none, it returns plain data
    section: str = ""  # the lesson's heading to reteach
    rule: Rule = "values"
    tolerance: float = 1e-6
    allow_mutation: bool = False
    ladder: LadderDrawer | None = None  # its shortest runs, from the shortest; never scored
    absolute: float | None = None  # the absolute tolerance, if it is not `tolerance`
    allow: Sequence[str] = ()  # libraries that raise no flag
    seconds: float | None = None  # for all its cases, in place of the usual limit
    own_driver: Answer | None = field(default=None, init=False)
    own_judge: Answer | None = field(default=None, init=False)
    draw_cases: CaseDrawer | None = field(default=None, init=False)
    mistakes: list[Mistake] = field(default_factory=list, init=False)
    right_answers: dict[str, str] = field(default_factory=dict, init=False)
    equivalent_mutants: dict[str, str] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        is_class = inspect.isclass(self.reference)
        if not (is_class or inspect.isfunction(self.reference)) or not self.name.isidentifier():
            raise TypeError("an Exercise needs a function that is written with `def`, or a class")
        if type(self.points) not in (int, float) or not 0 <= self.points < 1e9:
            raise ValueError(f"{self.name}: points must be a number, not {self.points!r}")
        for name, value in [("absolute", self.absolute), ("seconds", self.seconds)]:
            if value is not None and not (isinstance(value, int | float) and 0 <= value < 1e9):
                raise ValueError(f"{self.name}: {name} must be a number, 0 or more, not {value!r}")
        self.allow = [self.allow] if isinstance(self.allow, str) else list(self.allow)
        if not all(isinstance(each, str) and re.fullmatch(r"[\w.]+", each) for each in self.allow):
            raise ValueError(f'{self.name}: allow takes names as they are imported: ["sklearn"]')
        if not self.returns:
            self.rule = "data"
        # A class is found through its module, which the next lesson's exercises.py replaces.
        self.source = textwrap.dedent(inspect.getsource(self.reference))
        self.file = inspect.getfile(self.reference)
        module = sys.modules[self.reference.__module__] if is_class else None
        self.namespace = vars(module) if module else self.reference.__globals__

    @property
    def name(self) -> str:
        return self.reference.__name__

    def parts(self) -> tuple[str, str]:
        """The reference's signature with its docstring, and its body."""
        lines = self.source.splitlines(keepends=True)
        end = end_of_head(ast.parse(self.source).body[0], lines)
        return "".join(lines[:end]), "".join(lines[end:])

    def cases(self, draw: CaseDrawer) -> CaseDrawer:
        """Decorates the function that draws the cases, always of the same kinds."""
        self.draw_cases = draw
        return draw

    def driver(self, function: Answer) -> Answer:
        """Decorates a function of the answer and a case's arguments, which returns plain data.

        It runs beside the student's code, so it must not score.
        """
        self.own_driver = function
        return function

    def judge(self, function: Answer) -> Answer:
        """Decorates a function of `got`, `expected` and `case`, which decides on each result.

        It returns None to pass or a share from 0 to 1, and fails a case by `assert`.
        """
        self.own_judge, self.returns, self.rule = function, (), "data"
        return function

    def slip(
        self,
        name: str,
        edits: dict[str, str],
        question: str,
        *,
        edge: bool = False,
        endless: bool = False,
        everywhere: bool = False,
    ) -> None:
        """A known mistake, written as replacements in the reference's body.

        Each text to replace must occur once, unless `everywhere` says that every match is meant.
        """
        head, body = self.parts()
        for old, new in edits.items():
            if old not in body:
                raise ValueError(f"{self.name}, {name}: the reference does not contain {old!r}")
            if body.count(old) > 1 and not everywhere:
                raise ValueError(
                    f"{self.name}, {name}: the reference contains {old!r} {body.count(old)} times. "
                    "Give more of the line, or everywhere=True"
                )
            body = body.replace(old, new)
        self.mistakes.append(Mistake(name, question, head + body, edge, endless, edits))

    def mistake(self, question: str, *, edge: bool = False) -> Callable[[Answer], Answer]:
        """Decorates a known mistake that is written out in full."""

        def register(function: Answer) -> Answer:
            source = self._as_handed_in(function)
            self.mistakes.append(Mistake(function.__name__, question, source, edge, False))
            return function

        return register

    def right_answer(self, function: Answer) -> Answer:
        """Decorates an answer that is written differently and must earn every point."""
        self.right_answers[function.__name__] = self._as_handed_in(function)
        return function

    def equivalent(self, mutant: str, why: str) -> None:
        """Record why a mechanical change of the reference is still a right answer."""
        self.equivalent_mutants[mutant] = why

    def compile(self, source: str) -> Answer:
        """The answer that `source` defines, with right answers to the lesson's others."""
        namespace = dict(self.namespace)
        filename = self.filename_of(source)
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        exec(compile(source, filename, "exec"), namespace)
        return namespace[self.name]

    def filename_of(self, source: str) -> str:
        return f"<{self.name} {hash(source)}>"

    def _as_handed_in(self, function: Answer) -> str:
        word = "class" if inspect.isclass(function) else "def"
        rest = inspect.getsource(function).partition(f"{word} {function.__name__}")[2]
        return f"{word} {self.name}{rest}"


def end_of_head(definition: Any, lines: list[str]) -> int:
    """The number of the last line of a definition's signature and docstring."""
    first = definition.body[0]
    if lines[first.lineno - 1].encode()[: first.col_offset].strip():
        raise ValueError(f"{definition.name}: write its body below the `def` line, not on it")
    if ast.get_docstring(definition) is not None:
        return first.end_lineno
    end = first_line(first) - 1
    while lines[end - 1].strip()[:1] in ("", "#"):  # a comment there may give it away
        end -= 1
    return end


def first_line(statement: ast.stmt) -> int:
    """The number of a statement's first line, which may hold a decorator."""
    return min(each.lineno for each in [statement, *getattr(statement, "decorator_list", ())])
