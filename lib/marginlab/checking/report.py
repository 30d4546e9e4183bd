"""A verdict in words, as plain text and as HTML that suits light and dark themes."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape

import numpy as np

from marginlab.checking.compare import shape_problem
from marginlab.checking.judge import Verdict
from marginlab.checking.key import Key, KeyCase
from marginlab.checking.leads.lead import Lead
from marginlab.checking.leads.notes import remarks
from marginlab.checking.outcome import Argument, Outcome
from marginlab.checking.plain import a_kind_of
from marginlab.checking.time_limit import OUT_OF_TIME

PASSED, FAILED, WAITING = "✓", "✗", "○"
# Only the bar is coloured, so the text keeps the theme's own contrast.
BAR_COLOURS = {PASSED: "#2e9e5b", FAILED: "#e0533d", WAITING: "#8a8f98"}
MOST_SHOWN = 48
MOST_LETTERS = 600


@dataclass
class Report:
    sign: str
    headline: str
    rows: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    picture: bytes = b""

    def text(self) -> str:
        width = max((len(label) for label, _ in self.rows), default=0)
        lines = [f"{self.sign} {self.headline}"]
        for label, value in self.rows:
            lines.append(f"  {label:{width}}  " + value.replace("\n", "\n" + " " * (width + 4)))
        return "\n".join(lines + [f"  {note}" for note in self.notes])

    def html(self) -> str:
        rows = "".join(
            f'<span style="opacity:.75">{escape(label)}</span>'
            f'<span style="font-family:monospace;white-space:pre-wrap">{escape(value)}</span>'
            for label, value in self.rows
        )
        grid = "display:grid;grid-template-columns:max-content 1fr;gap:.1em 1em;margin:.4em 0"
        parts = [f"<b>{self.sign} {_with_code(self.headline)}</b>"]
        parts += [f'<div style="{grid}">{rows}</div>'] if rows else []
        parts += [f'<div style="margin:.4em 0">{_with_code(note)}</div>' for note in self.notes]
        if self.picture:
            source = "data:image/png;base64," + base64.b64encode(self.picture).decode()
            parts.append(f'<img alt="Your boundary beside the expected one" src="{source}">')
        bar = f"border-left:4px solid {BAR_COLOURS[self.sign]};padding:.3em .8em"
        # The classes stop MathJax from reading a student's $ as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{bar}">{"".join(parts)}</div>'


def _with_code(note: str) -> str:
    pieces = escape(note).split("`")
    return "".join(f"<code>{piece}</code>" if i % 2 else piece for i, piece in enumerate(pieces))


def explain(
    key: Key,
    outcomes: Sequence[Outcome],
    verdict: Verdict,
    mend_first: Sequence[str] = (),
    lead: Lead | None = None,
) -> Report:
    """What happened on the smallest failing input. `mend_first` are failing answers it calls."""
    total = len(key.cases)
    if verdict.shown is None:
        cases = f"{total} cases" if total > 1 else "cases"
        return Report(PASSED, f"{key.name}: all {cases} pass", notes=verdict.said.splitlines())
    if mend_first:
        names = " and ".join(f"`{name}`" for name in mend_first)
        note = f"It calls {names}, which does not pass yet. Mend that first, then check again."
        return Report(WAITING, f"{key.name}: waiting for {', '.join(mend_first)}", notes=[note])
    case, outcome = key.cases[verdict.shown], outcomes[verdict.shown]
    if verdict.stage == "unanswered":
        advice = "Replace the line `raise NotImplementedError()` with your code, and run its cell."
        return Report(WAITING, f"{key.name}: not answered yet", notes=[outcome.message or advice])

    if verdict.stage == "not judged":
        rows = [("case", case.kind), ("returned", _as_python(outcome.data[0]))]
        notes = [verdict.said, "If this happens in grading, a person decides the mark."]
        return Report(WAITING, f"{key.name}: the check cannot judge this result", rows, notes)

    lead = lead or Lead()
    said = list(filter(None, remarks(key, outcomes, verdict, lead)))
    if lead.parting and any(
        f"with {key.ladder[lead.parting[0]].case.kind}," in each for each in said
    ):
        case, outcome = key.ladder[lead.parting[0]].case, lead.parting[1]
        case = replace(case, kind=f"a short run, which is not scored: {case.kind}")
    report = Report(FAILED, f"{key.name}: {how_it_did(key, verdict)}")
    report.rows.append(("case", case.kind))
    if key.rule == "data":
        given = (f"{name} = {_as_python(value)}" for name, value in case.arguments.items())
        report.rows.append(("input", ", ".join(given)))
    else:
        report.rows.append(("input", _assignments(case.arguments, digits=10)))
    if key.driver:
        report.rows.append(("called by", key.driver.function_text))
    report.rows += _comparison(key, case, outcome, bool(lead.lines))
    if outcome.printed.strip():
        report.rows.append(("printed", outcome.printed.rstrip()))
    for at, (number, text, helper) in enumerate(lead.lines):
        place = f"  (in {helper})" if helper else ""
        report.rows.append(("" if at else "look at", f"line {number}: {text}{place}"))
    if note := _stage_note(key, case, outcome, verdict):
        report.notes.append(note)
    report.notes += [*verdict.said.splitlines(), *said]
    if verdict.credit and not key.judge:
        report.notes.append("The ordinary cases pass, so this earns half of the points.")
    return report


def how_it_did(key: Key, verdict: Verdict) -> str:
    """A few words for an answer that does not pass. A judge's share says more than a count."""
    if key.judge and verdict.credit:
        return f"on these cases it earns {as_percent(verdict.credit)} of the points"
    return f"{sum(verdict.passes)} of {len(verdict.passes)} cases pass"


def as_percent(share: float) -> str:
    """A share below 1 is never shown as 100%."""
    return f"{min(100 * share, 99.9) if share < 1 else 100:.3g}%"


def _comparison(key: Key, case: KeyCase, outcome: Outcome, has_lead: bool) -> list[tuple[str, str]]:
    def written(shown: Outcome, digits: int) -> str:
        if key.rule == "data":
            return ", ".join(map(_as_python, shown.data))
        if len(shown.values) == 1:
            return _written(shown.values[0], digits)
        return _assignments(dict(zip(key.returns, shown.values, strict=False)), digits)

    # Enough digits to show the difference.
    digits = 6 if written(outcome, 6) != written(case.expected, 6) else 12
    rows = []
    if outcome.status == "raised":
        rows.append(("raised", f"{outcome.error}: {outcome.message}"))
        rows += [("at", outcome.line)] if outcome.line and not has_lead else []
    if outcome.status == "returned":
        rows.append(("returned", written(outcome, digits)))
    if case.expected.error:
        return [*rows, ("expected", f"it raises {case.expected.error}")]
    has_others = case.leeway or key.judge or key.rule == "program"
    others = " (one of several right answers)" if has_others else ""
    return [*rows, ("expected", written(case.expected, digits) + others)]


def _stage_note(key: Key, case: KeyCase, outcome: Outcome, verdict: Verdict) -> str:
    match verdict.stage:
        case "stopped":
            if outcome.message == OUT_OF_TIME:
                return f"It {OUT_OF_TIME} on this input. Does every loop have a way to end?"
            return f"It {outcome.message} on this input."
        case "malformed":
            return outcome.message
        case "wrong shape":
            return shape_problem(key, outcome.values, case.expected.values)
        case "changed arguments":
            names = " and ".join(f"`{name}`" for name in outcome.changed)
            return f"It changed its argument {names}, so the caller's data are no longer the same."
        case "wrong value" if outcome.data and case.expected.data and not key.judge:
            ours, theirs = (a_kind_of(each.data[0]) for each in (outcome, case.expected))
            if ours == "None":
                return "It returned nothing. Does every path end in a `return`?"
            if ours != theirs and not {ours, theirs} <= {"an int", "a float"}:
                return f"It returned {ours}, but should return {theirs}."
        case "not finite":
            return "The result holds `nan` or `inf`: a step overflowed, or had no defined value."
    return ""


def _as_python(value: object) -> str:
    try:
        text = re.sub(r"\n\s*", " ", repr(value))
    except ValueError:  # Python limits decimal digits
        return "a result with a number of thousands of digits"
    return text if len(text) <= MOST_LETTERS else f"{text[:MOST_LETTERS]} … (cut)"


def _assignments(values: dict[str, Argument], digits: int) -> str:
    return ", ".join(f"{name} = {_written(value, digits)}" for name, value in values.items())


def _written(value: Argument, digits: int) -> str:
    array = np.asarray(value)
    text = np.array2string(
        array,
        separator=", ",
        threshold=MOST_SHOWN,
        edgeitems=2,
        formatter={
            "float_kind": lambda number: f"{number + 0:.{digits}g}",
            "int_kind": str,
            "bool": str,
        },
    )
    return " ".join(text.split()) + (f" of shape {array.shape}" if array.size > MOST_SHOWN else "")
