"""Faults that show in one watched run, with no edit."""

import ast

from marginlab.checking.compare import all_close
from marginlab.checking.judge import Stage
from marginlab.checking.leads.bench import KNOWN, Bench
from marginlab.checking.leads.lead import Clue
from marginlab.checking.leads.program import Program
from marginlab.checking.leads.repair.edit import Edit, children
from marginlab.checking.leads.trace import Trace

SOLVERS_VERDICTS = ("Infeasible", "Unbounded")  # about the whole program, not the line that solves
NEARLY = 1e-2
RANDOM_CALLS = {
    *("shuffle", "permutation", "choice", "sample", "rand", "randn", "random", "randint"),
    *("integers", "uniform", "normal", "standard_normal", "gauss"),
}


def plain_fault(trace: Trace, stage: Stage) -> Clue | None:
    """What is wrong whatever else is, so that no search is needed."""
    calls = [
        node.lineno
        for node in trace.kinds
        if isinstance(node, ast.Call)
        if getattr(node.func, "attr", getattr(node.func, "id", "")) in RANDOM_CALLS
    ]
    if calls and stage == "wrong value":
        said = "This line draws random numbers, but the expected result is the same every time."
        return Clue(tuple(dict.fromkeys(calls)), said)
    error = trace.case.expected.error
    for attempt in (each for each in trace.scopes if isinstance(each, ast.Try) and error):
        for handler in attempt.handlers:
            if handler.body[0] in trace.scopes:
                return Clue((handler.lineno,), f"This catches {error}, which the caller expects.")
    if trace.truncated:
        said = "This line stores a fraction in an array of integers, which drops the decimals."
        return Clue((trace.truncated.lineno,), said)
    is_near = all_close(trace.outcome.values, trace.case.expected.values, NEARLY)
    if trace.low_precision and is_near and stage == "wrong value":
        said = "This line makes floats of 32 bits or fewer, which keep at most 7 digits."
        return Clue((trace.low_precision.lineno,), said)
    if stage == "changed arguments" and trace.changed:
        return Clue((trace.changed.lineno,), "This line changes the argument.")
    return overflow(trace) if stage == "not finite" and trace.case.edge else None


def unmeant_table(bench: Bench, trace: Trace) -> Clue | None:
    """Where (n,) met (n, 1), if the answer is better without that, as an outer product is not."""
    if not (node := trace.spread):
        return None
    sides = [(slot, side) for slot, side in children(node) if isinstance(side, ast.expr)]
    flat = tuple((slot, f"__np__.ravel({ast.unparse(side)})") for slot, side in sides)
    with Edit(0, (), flat).made():
        outcome = bench.run(bench.program.build(), trace.case)
    before, after = (bench.merits(trace.case, each) - {KNOWN} for each in (trace.outcome, outcome))
    n = len(trace.last_values[node])
    said = f"Shape ({n},) meets shape ({n}, 1), and NumPy makes a {n} by {n} table of them."
    return Clue((node.lineno,), said) if after > before else None


def shared_array(trace: Trace, repair: Clue | None) -> Clue | None:
    """Two names for one array can be harmless, so a repair elsewhere is believed first."""
    if not trace.shared:
        return None
    named, changed, names = trace.shared
    if repair and {named.lineno, changed.lineno}.isdisjoint(repair.lines):
        return None
    return Clue((named.lineno,), f"After this line, {names} are one array: a change affects both.")


def raising_line(trace: Trace) -> Clue | None:
    if trace.outcome.status != "raised" or trace.outcome.error in SOLVERS_VERDICTS:
        return None
    return Clue((trace.last_statement.lineno,), "") if trace.last_statement else None


def overflow(trace: Trace) -> Clue | None:
    said = "On this line, ordinary numbers turn into `inf` or `nan`."
    return Clue((trace.not_finite.lineno,), said) if trace.not_finite else None


def bad_ending(program: Program, trace: Trace, stage: Stage) -> Clue | None:
    """Where a run that gave no usable result went astray."""
    last = trace.last_statement
    if last is None:
        return None
    if stage == "stopped":
        loops = [each.lineno for each in trace.scopes if isinstance(each, ast.While)]
        return Clue((loops[0],), "This loop was still running.") if len(loops) == 1 else None
    if stage == "malformed" and isinstance(last, ast.Return):
        return Clue((last.lineno,), "This `return` ran on this input.")
    if stage == "malformed":
        function = program.functions[0]
        returns = [each.lineno for each in ast.walk(function) if isinstance(each, ast.Return)]
        line = max(returns, default=function.body[-1].lineno)
        return Clue((line,), "On this input, the function ends before any `return` runs.")
    return None
