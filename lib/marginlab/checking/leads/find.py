"""Choosing what to point at. The surest method speaks, and if none is sure, none does."""

from collections.abc import Sequence
from contextlib import suppress
from types import FunctionType

from marginlab.checking.judge import Verdict
from marginlab.checking.key import Key
from marginlab.checking.leads import symptoms
from marginlab.checking.leads.bench import (
    PASSED,
    SHAPED,
    Bench,
    Merits,
    leaving_no_trace,
    memory_limit,
)
from marginlab.checking.leads.lead import MOST_LINES, Clue, Lead
from marginlab.checking.leads.notes import from_outputs
from marginlab.checking.leads.program import Program
from marginlab.checking.leads.qp_blocks import wrong_block
from marginlab.checking.leads.repair.pointing import partly_repaired, repaired
from marginlab.checking.leads.repair.search import Search
from marginlab.checking.leads.trace import Trace
from marginlab.checking.outcome import Outcome
from marginlab.checking.time_limit import OutOfTime, time_limit

SEARCH_SECONDS = 1.1  # of processor time; the search looks at the clock between edits
KNOWN_MISTAKE_SECONDS = 0.55  # the student gets its question, with or without a line
OVERRUN_SECONDS = 0.2  # after this much more, an edit that hangs is broken off


def find_lead(
    key: Key,
    outcomes: Sequence[Outcome],
    verdict: Verdict,
    answer: object,
    exercises: Sequence[str] = (),
    cells: Sequence[str] = (),
) -> Lead:
    """`exercises` are the lesson's, in order. `cells` are the texts that the student ran."""
    lead = Lead()
    if verdict.shown is None or verdict.stage == "unanswered" or type(answer) is not FunctionType:
        return lead
    # A student's code may do anything, and a check must end well without a lead.
    with leaving_no_trace(), suppress(Exception):
        program = Program(answer, key.name, exercises, cells)
        if not program.may_run:
            return lead
        bench = Bench(key, program)
        seconds = KNOWN_MISTAKE_SECONDS if verdict.diagnosis else SEARCH_SECONDS
        search = Search(bench, key.cases[verdict.shown], seconds)
        clue = _best_clue(bench, search, verdict, bool(from_outputs(key, outcomes, verdict)))
        if verdict.stage in ("wrong value", "not finite"):  # or the report is about another fault
            lead.parting = _parting(bench, search.start.merits)
        if clue:
            lead.lines = [program.lines[line] for line in sorted(clue.lines[:MOST_LINES])]
            lead.sentence = clue.sentence
    return lead


def _parting(bench: Bench, merits: list[Merits]) -> tuple[int, Outcome] | None:
    at = next((at for at, earned in enumerate(merits) if PASSED not in earned), len(merits))
    if at >= min(len(merits), len(bench.key.ladder)) or SHAPED not in merits[at]:
        return None
    return at, bench.run(bench.program.build(), bench.key.ladder[at].case)


def _best_clue(bench: Bench, search: Search, verdict: Verdict, is_explained: bool) -> Clue | None:
    assert verdict.shown is not None
    key, program, stage = bench.key, bench.program, verdict.stage
    trace, block = None, None
    seconds = SEARCH_SECONDS + OVERRUN_SECONDS
    with memory_limit(), suppress(OutOfTime), time_limit(seconds, clock_share=4):
        trace = Trace(bench, key.cases[verdict.shown])
        if clue := symptoms.plain_fault(trace, stage) or symptoms.unmeant_table(bench, trace):
            return clue
        block = None if is_explained else wrong_block(bench, trace)
        search.run(may_combine=not is_explained)  # then only one edit can name a line
    if trace is None:
        return None
    repair = repaired(program, search, is_explained)
    if block:
        return Clue(repair.lines if repair and repair.lines else block.lines, block.sentence)
    return (
        symptoms.shared_array(trace, repair)
        or repair
        or symptoms.bad_ending(program, trace, stage)
        or (None if is_explained else partly_repaired(search))
        or symptoms.raising_line(trace)
        or (symptoms.overflow(trace) if stage == "not finite" else None)
    )
