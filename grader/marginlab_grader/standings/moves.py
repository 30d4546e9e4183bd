"""Each standing that is not as the record last had it, and why.

Moves are found by comparing. So those that Formgrader, a due time or a killed command made are
kept too, when the next command sees them.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from marginlab_grader.course.roster import Person
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.plumbing.words import plain_number, some_of
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import ManualMark, Move, Snapshot
from marginlab_grader.standings.reasons import attempt_name, who_marked, why_it_counts
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.standings.term import Term

FIRST = "first recorded"
MOST_NAMED = 40
NOW = {"graded": "Now with a total", "stale": "Waiting for `marginlab grade`"}


@dataclass(frozen=True)
class Moved:
    move: Move
    before: Snapshot | None
    row: Standing


def find_moves(record: Record, term: Term, time: str) -> list[Moved]:
    last: dict[str, dict[str, Snapshot]] = defaultdict(dict)
    for move in record.moves:
        last[move.lesson][move.student] = move.state
    found = []
    for lesson, standings in term.items():
        rows = {
            row.student: row for row in standings.students if row.work or row.status == "excused"
        }
        for student in sorted(rows.keys() | last[lesson].keys() - record.roster.same.keys()):
            row = rows.get(student) or Standing(student, Person())
            before = last[lesson].get(student)
            now = _snapshot(row, standings, before)
            if before is None and (now.cells or now.status == "excused"):
                was, why = "", FIRST
            elif before and _outline(before) != _outline(now):
                was = summary(before)
                why = "; ".join(_changes(before, now, row)) or "the same marks hold again"
            else:
                continue
            found.append(
                Moved(Move(time, lesson, student, was, summary(now), why, now), before, row)
            )
    return found


def _snapshot(row: Standing, standings: LessonStandings, before: Snapshot | None) -> Snapshot:
    """A standing with the last marks that were worked out, even if they are stale."""
    card = row.work.choice.counts if row.work else None
    if card and not card.grading and before:
        return replace(before, status=row.status)
    if not (card and card.grading):
        return Snapshot(row.status, 0.0, standings.maximum, 0.0, {}, "")
    points, grading = standings.points, card.grading
    return Snapshot(
        status=row.status,
        points=round(card.earned - row.penalty, 9),
        maximum=card.maximum,
        penalty=round(row.penalty, 9),
        cells={c: [points[c], m.auto, m.manual, m.extra] for c, m in card.marks.items()},
        attempt=card.attempt.digest[:12],
        lesson=grading.lesson_version,
        fingerprint=grading.settings[:12],
        grader=grading.result.grader[:12],
        excused=card.excused,
    )


def summary(state: Snapshot) -> str:
    status = "" if state.status == "graded" else f" ({state.status})"
    return f"{plain_number(state.points)} of {state.maximum:g}{status}"


def _outline(state: Snapshot) -> object:
    return summary(state), state.cells, state.attempt


def _changes(before: Snapshot, now: Snapshot, row: Standing) -> Iterator[str]:
    work = row.work
    if (before.status == "excused") != (now.status == "excused"):
        by_canvas = row.receipt and row.receipt.is_excused
        excused = f"excused, by {'Canvas' if by_canvas else 'extensions.csv'}"
        yield excused if now.status == "excused" else "no longer excused"
    if bool(before.cells) != bool(now.cells):
        yield "work was graded" if now.cells else "no graded work is theirs any more"
    elif work and before.attempt != now.attempt and work.choice.counts.grading:
        yield f"{attempt_name(work, work.choice.counts)} counts now, as {why_it_counts(work)}"
    if before.cells and now.cells and (before.cells, before.excused) != (now.cells, now.excused):
        for cell in before.cells | now.cells:
            yield from _changes_of_cell(cell, before, now, row)
    if before.penalty != now.penalty:
        yield f"late penalty {before.penalty:g} → {now.penalty:g}"
        if row.lateness and (arithmetic := row.lateness.arithmetic(row.earned, row.maximum)):
            yield " ".join(arithmetic).removesuffix(".")
    if now.status == before.status:
        return
    if now.status == "stale" and work:
        ungraded = [attempt_name(work, card) for card in work.in_play if not card.grading]
        if ungraded:
            yield f"{' and '.join(ungraded)} could count, and `grade` has not run since"
        else:
            yield "the attempt's files, the lesson or a setting changed, and `grade` has not run"
    elif now.status in ("held", "not yet marked") and work:
        yield from (doubt.cause for doubt in row.doubts)
        for card in (each for each in work.in_play[1:] if each.unmarked):
            yield f"{attempt_name(work, card)} could still earn more, so it needs marking too"
    elif before.status in ("held", "not yet marked") and before.cells == now.cells:
        yield "nothing that is still open could change it"


def _changes_of_cell(cell: str, before: Snapshot, now: Snapshot, row: Standing) -> Iterator[str]:
    name = cell.removeprefix(TEST_PREFIX)
    if cell not in before.cells or cell not in now.cells:
        yield f"{name} was {'added' if cell in now.cells else 'removed'}"
        return
    (old_worth, *old), (worth, *new) = before.cells[cell], now.cells[cell]
    if (cell in before.excused) != (cell in now.excused):
        yield f"{name} is {'' if cell in now.excused else 'no longer '}excused, by [not_given]"
        return
    if old_worth != worth:
        yield f"{name} is now worth {worth:g}, not {old_worth:g}"
    by_hand = _why_the_manual_mark_moved(row, cell)
    automatic = _why_regraded(before, now)
    if row.result and cell in row.result.not_given:
        automatic = "by [not_given]"
    if old_worth != worth:
        automatic, by_hand = "scaled", "the manual mark, scaled"
    for how, was, score in zip((automatic, by_hand, "extra credit"), old, new, strict=True):
        if was != score:
            yield f"{name} {plain_number(was) or 'none'} → {plain_number(score) or 'none'} ({how})"


def _why_the_manual_mark_moved(row: Standing, cell: str) -> str:
    assert row.work
    card = row.work.choice.counts
    if given := card.marks[cell].given:
        return who_marked(given)
    was_cleared = any(isinstance(each, ManualMark) for each in card.given.get(cell, ()))
    return "the mark was cleared" if was_cleared else "the mark belongs to another answer"


def _why_regraded(before: Snapshot, now: Snapshot) -> str:
    if before.attempt != now.attempt:
        return "that attempt"
    changed = {
        "an edit of the lesson": before.lesson != now.lesson,
        "a newer grader": before.grader != now.grader,
        "a change of the lesson's files, the limits or the seed": before.fingerprint
        != now.fingerprint,
    }
    causes = " and ".join(cause for cause, is_so in changed.items() if is_so)
    return f"regraded after {causes}" if causes else "graded again"


def describe_move(move: Move) -> str:
    return f"{move.was} → {move.now}: {move.why}" if move.was else f"{move.now}: {move.why}"


def describe_moves(moves: list[Moved]) -> list[str]:
    """What a command says. A total that only came, or only waits for `grade`, is just named."""
    lines, named = defaultdict(list), defaultdict(list)
    for each in moves:
        move, before, now = each.move, each.before, each.move.state
        if before and _needs_a_line(before, now, each.row):
            sent = each.row.sent if each.row.has_moved_since_sent else None
            in_lms = f". The LMS was sent {plain_number(sent.total) or 'excused'}" if sent else ""
            lines[move.lesson].append(f"  {move.student}: {describe_move(move)}{in_lms}")
        elif now.status in NOW and (before is None or before.status != now.status):
            named[move.lesson, now.status].append(move.student)
    for (lesson, status), students in named.items():
        lines[lesson].append(f"  {NOW[status]}: {some_of(students, MOST_NAMED)}")
    return [
        line
        for lesson, said in lines.items()
        for line in [f"{lesson}: marks moved, as history/{lesson}.jsonl records:", *said]
    ]


def _needs_a_line(before: Snapshot, now: Snapshot, row: Standing) -> bool:
    """Every move is listed, except a marker's work on a row that had no total yet."""

    def beyond_marking(each: Snapshot) -> object:
        automatic = {name: cell[:2] for name, cell in each.cells.items()}
        return each.penalty, each.maximum, each.status == "excused", automatic

    if before.status in ("graded", "stale") and before.points != now.points:
        return True
    lost_its_total = before.status == "graded" and now.status not in ("graded", "stale")
    if lost_its_total or row.has_moved_since_sent:
        return True
    has_rivals = bool(row.work and row.work.in_play[1:])
    if now.status != before.status and (now.status == "held" or has_rivals):
        return True
    return beyond_marking(before) != beyond_marking(now)
