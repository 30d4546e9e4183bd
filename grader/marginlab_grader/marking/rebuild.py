"""Rebuilding a submission: the student's code in the student's order, the rest from the source."""

from dataclasses import dataclass, field
from typing import Any

from marginlab_grader.marking.match_cells import match_cells
from marginlab_grader.notebook.cells import TEXT_STUB, Cell, grade_id, same_text, words
from marginlab_grader.notebook.definitions import names_answered, names_defined
from marginlab_grader.notebook.roles import Original, Role

WORDS_OF_AN_ANSWER = 5


@dataclass(eq=False)
class RebuiltCell:
    role: Role
    text: str
    original: Original | None = None  # None for a cell that the student added
    attachments: dict[str, Any] = field(default_factory=dict)
    put_back: bool = False  # the submission did not have it

    @property
    def is_students_code(self) -> bool:
        written_code = (
            self.role == "written" and self.original and self.original.cell["cell_type"] == "code"
        )
        return bool(self.role in ("answer", "own") or written_code) and not self.put_back


@dataclass
class Rebuilt:
    cells: list[RebuiltCell] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    blank: list[str] = field(default_factory=list)  # answer cells that are surely unanswered

    def of(self, original: Original) -> RebuiltCell | None:
        return next((cell for cell in self.cells if cell.original is original), None)


def rebuild(submitted_cells: list[Cell], originals: list[Original]) -> Rebuilt:
    rebuilt = Rebuilt()
    found = [None if i is None else originals[i] for i in match_cells(submitted_cells, originals)]
    for submitted, original in zip(submitted_cells, found, strict=True):
        copies = (
            [other for other, twin in zip(submitted_cells, found, strict=True) if twin is original]
            if original
            else []
        )
        _take(rebuilt, submitted, original, copies)
    _put_back_missing(rebuilt, originals)
    _place_tests(rebuilt, originals)
    _gather_written_answers(rebuilt, originals)
    rebuilt.blank += [
        cell.original.name
        for cell in rebuilt.cells
        if cell.original and cell.role == "answer" and same_text(cell.text, cell.original.released)
        if not _definitions(rebuilt, cell.original.name)
    ]
    if lost := [
        p.name for c, p in zip(submitted_cells, found, strict=True) if p and p.name != grade_id(c)
    ]:
        rebuilt.repairs.append(f"recognised without nbgrader's metadata: {_some(lost)}")
    rebuilt.repairs = list(dict.fromkeys(rebuilt.repairs))
    return rebuilt


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _take(rebuilt: Rebuilt, submitted: Cell, original: Original | None, copies: list[Cell]) -> None:
    """Add what one cell of the submission contributes."""
    text, is_code = submitted["source"], submitted["cell_type"] == "code"
    attachments = submitted["attachments"] if isinstance(submitted.get("attachments"), dict) else {}
    own = RebuiltCell("own" if is_code else "note", text, None, attachments)
    if original is None:
        rebuilt.cells += [own] if text.strip() else []
        return
    label = original.name or f"a {original.role} cell"
    if submitted["cell_type"] != original.cell["cell_type"] and original.role in (
        "answer",
        "written",
    ):
        live = [copy["source"] for copy in copies if copy["cell_type"] == "code"]
        if original.role == "answer" and any(map(names_answered, live)):
            rebuilt.cells.append(own)  # an old version, switched off on purpose
            rebuilt.repairs.append(f"did not run a copy of {label} that is no code cell")
            return
        rebuilt.repairs.append(f"changed {label} back to a {original.cell['cell_type']} cell")
        own.role = "own" if original.cell["cell_type"] == "code" else "note"
    edited = not same_text(text, original.released)
    if first := rebuilt.of(original):
        rebuilt.repairs += [f"{label} was copied or split"] if original.name else []
        if original.role in ("test", "plain test"):  # the last copy sees the last definition
            rebuilt.cells.remove(first)
        else:
            rebuilt.cells += [own] if edited or is_code else []
            return
    if original.role in ("answer", "written") or (original.role == "demo" and is_code):
        rebuilt.cells.append(RebuiltCell(original.role, text, original, attachments))
        return
    # The source's version stands, but what the student typed into this cell is not thrown away.
    added = own if edited and _holds_work(own, original) else None
    from_source = RebuiltCell(original.role, original.cell["source"], original)
    order = (
        [added, from_source] if original.role in ("test", "plain test") else [from_source, added]
    )
    rebuilt.cells += filter(None, order)


def _holds_work(typed: RebuiltCell, original: Original) -> bool:
    if typed.role == "note":
        return len(words(typed.text) - words(original.cell["source"])) >= WORDS_OF_AN_ANSWER
    return original.role == "setup" or bool(
        names_defined(typed.text) - names_defined(original.cell["source"])
    )


def _put_back_missing(rebuilt: Rebuilt, originals: list[Original]) -> None:
    """Each goes just before the source's next cell, so the student's own cells stay ahead of it."""
    position, lost = len(rebuilt.cells), []
    for original in reversed(originals):
        if cell := rebuilt.of(original):
            position = rebuilt.cells.index(cell)
            continue
        text = (
            original.released if original.role in ("answer", "written") else original.cell["source"]
        )
        rebuilt.cells.insert(position, RebuiltCell(original.role, text, original, put_back=True))
        lost += (
            [original.name or "the set-up cell"]
            if original.name or original.role == "setup"
            else []
        )
    if lost:
        rebuilt.repairs.append(f"put back from the source: {_some(lost[::-1])}")
    setup = next((rebuilt.of(original) for original in originals if original.role == "setup"), None)
    first_code = next((cell for cell in rebuilt.cells if cell.role == "answer"), None)
    if setup and first_code:
        early = [p for p in rebuilt.cells[: rebuilt.cells.index(setup)] if p.is_students_code]
        if early and (setup.put_back or first_code in early):
            rebuilt.cells.remove(setup)
            rebuilt.cells.insert(rebuilt.cells.index(early[0]), setup)
            rebuilt.repairs += [] if setup.put_back else ["moved the set-up cell above the answers"]


def _definitions(rebuilt: Rebuilt, name: str) -> list[RebuiltCell]:
    return [
        cell
        for cell in rebuilt.cells
        if name in cell.text and (cell.is_students_code or cell.role == "demo")
        if name in names_answered(cell.text)
    ]


def _place_tests(rebuilt: Rebuilt, originals: list[Original]) -> None:
    """A test stays where the student has it, unless that is above an answer that it needs."""
    position = rebuilt.cells.index
    needed: list[RebuiltCell] = []
    for original in originals:
        cell = rebuilt.of(original)
        assert cell
        if original.role == "answer":
            definitions = _definitions(rebuilt, original.name)
            if definitions and cell not in definitions:
                rebuilt.repairs.append(f"found {original.name} in another cell")
            if len({each.text for each in definitions}) > 1:
                rebuilt.repairs.append(
                    f"{original.name} is defined {len(definitions)} times; "
                    "the last above its test counts"
                )
            needed += definitions[:1]
            if not cell.put_back:
                needed.append(cell)
        elif original.role in ("test", "plain test") and needed:
            last = max(needed, key=position)
            if position(last) > position(cell):
                rebuilt.cells.remove(cell)
                rebuilt.cells.insert(position(last) + 1, cell)
                moved = f"moved {original.name} below the answers that it needs"
                rebuilt.repairs += [] if cell.put_back else [moved]


def _gather_written_answers(rebuilt: Rebuilt, originals: list[Original]) -> None:
    """A written answer is its own cell, and any text that the student added next to it."""
    unanswered = []
    for question, original in zip([None, *originals], originals, strict=False):
        answer = rebuilt.of(original)
        if original.role != "written" or answer is None:
            continue
        beside = _following(rebuilt, answer)
        if question and (asked := rebuilt.of(question)):
            beside = _following(rebuilt, asked) + beside
        notes = [p for p in beside if p.role == "note" and original.cell["cell_type"] != "code"]
        in_order = sorted([answer, *notes], key=rebuilt.cells.index)
        texts = [cell.text for cell in in_order if not _is_blank(cell.text, original)]
        answer.text = "\n\n".join(dict.fromkeys(texts)) or original.released
        for note in notes:
            answer.attachments = note.attachments | answer.attachments
            rebuilt.cells.remove(note)
        if any(not _is_blank(note.text, original) for note in notes):
            rebuilt.repairs.append(f"took {original.name} from the text cells after its question")
        if not texts:
            unanswered.append((original, len(beside) > len(notes)))
    stray_text = any(cell.role == "note" for cell in rebuilt.cells)
    for original, code_beside in unanswered:
        if stray_text or code_beside:
            rebuilt.flags.append(
                f"{original.name} is blank, but the student's own cells may answer it"
            )
        else:
            rebuilt.blank.append(original.name)


def _following(rebuilt: Rebuilt, cell: RebuiltCell) -> list[RebuiltCell]:
    """The student's own cells that come directly after `cell`."""
    own = []
    for later in rebuilt.cells[rebuilt.cells.index(cell) + 1 :]:
        if later.original:
            break
        own.append(later)
    return own


def _is_blank(text: str, original: Original) -> bool:
    return text.strip() in ("", TEXT_STUB) or same_text(text, original.released)
