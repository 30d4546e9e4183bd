"""Which block of an answer's quadratic program is wrong: the one whose replacement mends it."""

import ast
from contextlib import suppress
from dataclasses import replace
from typing import Any

from marginlab.checking.compare import all_close
from marginlab.checking.judge import stage_of
from marginlab.checking.key import KeyCase
from marginlab.checking.leads.bench import Bench
from marginlab.checking.leads.lead import MOST_LINES, Clue
from marginlab.checking.leads.program import names_in, statements_setting
from marginlab.checking.leads.trace import Trace
from marginlab.qp import solve_qp
from marginlab.qp.arguments import by_name
from marginlab.qp.differences import Blocks, difference, differing

# The fewest first. Rows may come in any order, so a matrix may need its right-hand side with it.
SUSPECTS = ("P", "q", "G", "h", "A", "c", "Gh", "Ac", "Pq", "GhAc", "PGh", "qGh", "PAc", "qAc")
AFTER_THE_SOLVER = "`solve_qp` gives you the right solution. What does your code do with it?"


def wrong_block(bench: Bench, trace: Trace) -> Clue | None:
    """None for a program that is posed in another way than the reference's."""
    case, wanted = trace.case, _wanted(bench, trace.case)
    if not wanted or not (posed := _run_with(bench, case, "")[0]):
        return None
    cases = [case, *(each for each in bench.key.cases if not each.edge and _wanted(bench, each))]
    with suppress(Exception):  # theirs may have no solution
        pairs = ((_run_with(bench, each, "")[0], each.posed) for each in cases)
        if all(all_close((solve_qp(**a),), (solve_qp(**b),), 1e-7) for a, b in pairs):
            return Clue((), AFTER_THE_SOLVER)
    for names in SUSPECTS:
        if all(_run_with(bench, each, names)[1] for each in cases):
            names = (differing(posed, wanted, names) or names)[:MOST_LINES]
            said = [difference(name, posed, wanted, case.arguments) for name in names]
            lines = [line for name in names for line in _own_line(bench, trace, name)]
            return Clue(tuple(dict.fromkeys(lines)), " ".join(dict.fromkeys(said)))
    return None


def _wanted(bench: Bench, case: KeyCase) -> Blocks:
    return by_name(*case.expected.values) if bench.key.rule == "program" else case.posed


def _run_with(bench: Bench, case: KeyCase, replaced: str) -> tuple[Blocks, bool]:
    """What the answer poses, and whether it passes with the reference's blocks of these names."""
    names, wanted, posed = bench.program.names, _wanted(bench, case), []

    def mended(*parts: Any, **named: Any) -> Blocks:
        posed.append(by_name(*parts, **named))
        kept = {name: block for name, block in posed[-1].items() if name not in replaced}
        return kept | {name: block for name, block in wanted.items() if name in replaced}

    solver = names.get("solve_qp", solve_qp)
    names["solve_qp"] = lambda *parts, **named: solver(**mended(*parts, **named))
    outcome = bench.run(bench.program.build(), case)
    names["solve_qp"] = solver
    if bench.key.rule == "program" and outcome.status == "returned":
        blocks = mended(*outcome.values)
        outcome = replace(outcome, values=tuple(blocks[name] for name in "PqGh"))
    if len(posed) != 1:
        return {}, False
    return posed[0], stage_of(bench.key, case, outcome) == "passed"


def _own_line(bench: Bench, trace: Trace, block: str) -> list[int]:
    """The line that builds a block, if no other line that makes an array has a part in it."""
    function = bench.program.functions[0]
    given = [node for node in ast.walk(function) if ast.unparse(node).startswith("solve_qp(")]
    parts = [each for call in given for each in getattr(call, "args", [])]
    part = dict(zip("PqGhAc", map(ast.unparse, parts), strict=False)).get(block, block)
    lines = statements_setting(function, {part})
    if len(lines) != 1:
        return []
    arrays = {name for name, kind in trace.scopes.get(lines[0], {}).items() if kind.shape}
    return [] if names_in(lines[0]) & arrays - {*trace.case.arguments} else [lines[0].lineno]
