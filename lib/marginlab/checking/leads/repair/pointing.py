"""From the edits that mend an answer to the lines that are worth a student's time."""

import ast
import re

from marginlab.checking.leads.bench import PASSED
from marginlab.checking.leads.lead import MOST_LINES, Clue
from marginlab.checking.leads.program import Program, statements_setting
from marginlab.checking.leads.repair.edit import Edit, parsed
from marginlab.checking.leads.repair.rewrites import text
from marginlab.checking.leads.repair.search import Attempt, Search
from marginlab.checking.leads.repair.statements import PLACE

LINE_COST = 0.2  # of two repairs, the one that touches fewer lines is likelier
EITHER = "Read these two lines together: the fault may be in either."
# If the two texts differ only in these characters, that is what the edit changes.
WHAT_TO_CHECK = {
    r"[()]": "Check the brackets: which operation happens first?",
    r"[<>=!]": "Check the comparison: for which values should it be true?",
    r"[()+-]": "Check the signs.",
}


def repaired(program: Program, search: Search, is_explained: bool) -> Clue | None:
    """If the outputs already explain the failure, a line is named only if one edit mends it."""
    repairs = sorted(search.repairs, key=_unlikelihood)
    if not repairs or not search.is_trusted(repairs[0]):
        return None
    # Only a repair's first edit has gained on its own. A later one may just make up for it.
    first, *rivals = (each.edits[0] for each in repairs)
    lines = _suspects(program, first)
    for rival in rivals:
        is_elsewhere = len(rival.lines) == 1 and rival.lines[0] not in lines
        if is_elsewhere and (is_explained or _only_wraps(first)):
            lines = (*lines, *rival.lines)
    if is_explained and (len(lines) > 1 or len(repairs[0].edits) > 1):
        return Clue((), "")
    if lines != first.lines:
        return Clue(lines, EITHER)
    return Clue(lines, _sentence(first) if len(repairs[0].edits) == 1 else "")


def partly_repaired(search: Search) -> Clue | None:
    """An edit can turn many answers into a known mistake, so here that is not enough."""
    sure = [each for each in search.partial if search.is_sure(each, aim=PASSED)]
    sure = [each for each in sure if not _only_wraps(each.edits[0])]
    best = max(sure, key=lambda each: each.score, default=None)
    return Clue(best.edits[0].lines, "") if best and search.is_trusted(best) else None


def _unlikelihood(repair: Attempt) -> tuple[bool, float]:
    """Moving a line can undo almost any fault, so an edit in place comes first."""
    lines = {line for edit in repair.edits for line in edit.lines}
    cost = sum(edit.cost for edit in repair.edits) + LINE_COST * len(lines)
    return repair.edits[0].sentence == PLACE, cost


def _only_wraps(edit: Edit) -> bool:
    """Such an edit adds a step, which could as well go where the value is made or used."""
    slot, new = edit.changes[0]
    return isinstance(new, str) and text(slot.read()) in new


def _suspects(program: Program, edit: Edit) -> tuple[int, ...]:
    """An edit that stops using a variable may only avoid a fault in its definition."""
    tree = ast.Module([*program.functions], [])
    with edit.made():
        still_read = _names_read(tree)
    definitions = statements_setting(tree, _names_read(tree) - still_read)
    lines = tuple(dict.fromkeys([*edit.lines, *(each.lineno for each in definitions)]))
    return lines if len(lines) <= MOST_LINES else edit.lines


def _names_read(tree: ast.AST) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Load)}


def _sentence(edit: Edit) -> str:
    slot, new = edit.changes[0]
    if not isinstance(new, str):
        return edit.sentence
    texts = [ast.unparse(each) for each in (slot.read(), parsed(new))]
    for characters, sentence in WHAT_TO_CHECK.items():
        before, after = (re.sub(rf"\s|{characters}", "", text) for text in texts)
        if before == after:
            return sentence
    return ""
