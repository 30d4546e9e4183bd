"""A student's own right answer with one line changed, and what the sandbox says that it returns."""

import ast
import builtins
import copy
import random
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from marginlab.checking.judge import stage_of
from marginlab.checking.key import Key
from marginlab.checking.outcome import Outcome
from marginlab.live.demonstrations import names_set_by
from marginlab_grader.authoring.mutants import mutants
from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.autograding.run import Runner
from marginlab_grader.notebook.cells import Cell, words
from marginlab_grader.notebook.definitions import globals_read, without_magics
from marginlab_grader.quiz.bank import WRONG_CHOICES
from marginlab_grader.quiz.notation import NotByHand, written_input, written_result
from marginlab_grader.record.facts import QuizChoice
from marginlab_grader.sandbox.launch import Sandbox

MOST_LINES, MOST_COLUMNS = 9, 90
MOST_CHANGES = 5  # that are tried on one answer
# Once changed, code with these may never end, or may give another result each time.
UNSTEADY = {"while", "global", "random", "empty", "empty_like"}
# A change that divides by zero has no result that a person could work out.
STRICTLY = "__import__('numpy').errstate(divide='raise', invalid='raise')"


@dataclass(frozen=True)
class OwnAnswer:
    code: str  # without its comments, docstring and annotations
    needs: str  # the imports and the student's other right answers that it uses


@dataclass
class Fault:
    """This is one changed line, with the inputs that show it and at least three that do not."""

    code: str
    line: int
    was: str
    showing: list[QuizChoice]
    hiding: list[QuizChoice]


def own_answers(cells: list[Cell], right: Collection[str]) -> dict[str, OwnAnswer]:
    """Returns those of the `right` answers that are short, and can be read with no other code."""
    defined: dict[str, str] = {}
    for cell in cells:
        role = cell["metadata"].get("marginlab", {}).get("role")
        if cell["cell_type"] == "code" and role in ("setup", "answer", "own"):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                defined |= dict(_definitions(cell["source"], () if role == "setup" else right))
    answers = {}
    for name in (each for each in right if defined.get(each, "").startswith("def ")):
        code, needed = defined[name], globals_read(defined[name])
        while more := set().union(*(globals_read(defined.get(n, "")) for n in needed)) - needed:
            needed |= more
        is_whole = all(defined.get(each, hasattr(builtins, each)) for each in needed)
        lines = code.splitlines()
        is_short = len(lines) <= MOST_LINES and max(map(len, lines)) <= MOST_COLUMNS
        if is_whole and is_short and name not in needed and not words(code) & UNSTEADY:
            needs = "\n".join(defined[each] for each in sorted(needed & defined.keys()))
            answers[name] = OwnAnswer(code, needs)
    return answers


def _definitions(code: str, right: Collection[str]) -> Iterator[tuple[str, str]]:
    """Gives each name that the code sets, with its import, its right answer, or else with ""."""
    with warnings.catch_warnings(action="ignore"):
        statements = ast.parse(without_magics(code)).body
    for each in statements:
        if isinstance(each, ast.FunctionDef) and each.name in right:
            yield each.name, _bare(each)
        elif isinstance(each, ast.Import | ast.ImportFrom):
            for alias in each.names:
                alone = copy.copy(each)
                alone.names = [alias]
                yield alias.asname or alias.name.partition(".")[0], ast.unparse(alone)
        else:
            yield from ((name, "") for name in names_set_by(ast.unparse(each)))


def _bare(function: ast.FunctionDef) -> str:
    if ast.get_docstring(function) is not None:
        function.body = function.body[1:] or [ast.Pass()]
    function.returns = None
    for parameter in function.args.args:
        parameter.annotation = None
    return ast.unparse(function)


def faults_in(answer: OwnAnswer, key: Key, sandbox: Sandbox, seed: str) -> list[Fault]:
    """Runs the answer and some changes of it, on the key's cases."""
    parameters = re.findall(r"[(,] ?(\w+)", answer.code.partition("\n")[0])
    if parameters[: len(names := list(key.cases[0].arguments))] != names:
        return []  # the inputs would be printed under other names than the code has
    changed = sorted({mutant.source for mutant in mutants(answer.code)})
    changed = random.Random(seed).sample(changed, min(len(changed), MOST_CHANGES))
    before, *after = _outcomes(answer.needs, [answer.code, *changed], key, sandbox)
    if any(stage_of(key, *pair) != "passed" for pair in zip(key.cases, before, strict=True)):
        return []  # it needs something else of its notebook, or is wrong where no case looked
    faults, inputs = [], [written_input(case.arguments) for case in key.cases]
    for code, outcomes in zip(changed, after, strict=True):
        lines = enumerate(zip(answer.code.splitlines(), code.splitlines(), strict=True), 1)
        line, was = next((number, old) for number, (old, new) in lines if old != new)
        fault = Fault(code, line, was.strip(), [], [])
        for given, case, old, new in zip(inputs, key.cases, before, outcomes, strict=True):
            with suppress(NotByHand):
                results = [written_result(key, old), written_result(key, new)]
                if results[0] == results[1]:
                    fault.hiding.append(QuizChoice(given, results=results))
                elif stage_of(key, case, new) == "wrong value":
                    fault.showing.append(QuizChoice(given, results=results))
        if fault.showing and len(fault.hiding) >= WRONG_CHOICES:
            faults.append(fault)
    return faults


def _outcomes(needs: str, versions: list[str], key: Key, sandbox: Sandbox) -> list[list[Outcome]]:
    names = [f"version_{number}" for number in range(len(versions))]
    texts = [
        f"{code}\n{name} = {STRICTLY}({key.name})"
        for name, code in zip(names, versions, strict=True)
    ]
    cell = RebuiltCell("own", "\n".join([needs, *texts]))
    runner = Runner(sandbox, [cell], {}, {})
    runner.is_plain = False  # so that it draws nothing, and keeps no files
    run = runner.run("quick", {name: replace(key, name=name) for name in names}, after=cell)
    return [run.exercises[name].outcomes for name in names]
