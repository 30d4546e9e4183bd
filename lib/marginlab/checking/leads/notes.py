"""What the outputs alone say of a failure: the one most telling remark."""

from collections.abc import Sequence

import numpy as np

from marginlab.checking.judge import Verdict
from marginlab.checking.key import Key
from marginlab.checking.leads.behaviour import relative_of
from marginlab.checking.leads.error_words import in_plain_words
from marginlab.checking.leads.lead import Lead
from marginlab.checking.leads.parts import right_parts
from marginlab.checking.leads.patterns import already_right, fitted, ordinary_results, wrong_order
from marginlab.checking.outcome import Outcome


@np.errstate(all="ignore")  # an answer's numbers may be of any size
def from_outputs(key: Key, outcomes: Sequence[Outcome], verdict: Verdict) -> str:
    """A known mistake's question, or how every result differs from the expected one."""
    if verdict.diagnosis:
        return verdict.diagnosis.question
    if verdict.credit or not (tried := ordinary_results(key, outcomes)):
        return ""
    return wrong_order(key, tried) or relative_of(key, outcomes) or fitted(key, tried)


@np.errstate(all="ignore")
def remarks(key: Key, outcomes: Sequence[Outcome], verdict: Verdict, lead: Lead) -> list[str]:
    """What the outputs say is surer than a lead's sentence, and takes its place."""
    assert verdict.shown is not None
    if said := from_outputs(key, outcomes, verdict) or in_plain_words(outcomes[verdict.shown]):
        return [said]
    tried = [] if verdict.credit else ordinary_results(key, outcomes)
    found = [lead.sentence] if lead.sentence else []
    is_vague = not (found or lead.lines)
    right, wrong = already_right(key, tried)
    if lead.parting and not right:
        found.append(_parting(key, *lead.parting, asks=is_vague))
    elif right:
        said = f"{_listed(right)} {'are' if right[1:] else 'is'} right on every ordinary case."
        found.append(f"{said} Which lines affect only {_listed(wrong)}?" if is_vague else said)
    return found


def _parting(key: Key, at: int, outcome: Outcome, asks: bool) -> str:
    rung = key.ladder[at]
    wrong = [name for name in key.returns if name not in right_parts(key, rung.case, outcome)]
    if not wrong:
        return ""
    off = f"with {rung.case.kind}, {_listed(wrong)} {'are' if wrong[1:] else 'is'} wrong."
    said = f"It is right with {key.ladder[at - 1].case.kind}; {off}" if at else f"Even {off}"
    return f"{said} {rung.question}" if asks else said


def _listed(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last
