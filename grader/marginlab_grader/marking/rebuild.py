"""Rebuilding a submission: the student's code in the student's order, the rest from the source."""

from dataclasses import dataclass, field
from typing import Any

from marginlab_grader.marking.match_cells import recognise
from marginlab_grader.notebook.cells import TEXT_STUB, Cell, grade_id, same_text, words
from marginlab_grader.notebook.definitions import names_answered, names_defined
from marginlab_grader.notebook.roles import Part, Role

WORDS_OF_AN_ANSWER = 5


@dataclass(eq=False)
class Piece:
    """A cell of the rebuilt notebook."""

    role: Role
    text: str
    part: Part | None = None
    attachments: dict[str, Any] = field(default_factory=dict)
    put_back: bool = False  # the submission did not have it

    @property
    def is_students_code(self) -> bool:
        written_code = (
            self.role == "written" and self.part and self.part.cell["cell_type"] == "code"
        )
        return bool(self.role in ("answer", "own") or written_code) and not self.put_back


@dataclass
class Rebuilt:
    pieces: list[Piece] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    blank: list[str] = field(default_factory=list)  # answer cells that are surely unanswered

    def of(self, part: Part) -> Piece | None:
        return next((piece for piece in self.pieces if piece.part is part), None)


def rebuild(cells: list[Cell], parts: list[Part]) -> Rebuilt:
    rebuilt = Rebuilt()
    found = [None if i is None else parts[i] for i in recognise(cells, parts)]
    for cell, part in zip(cells, found, strict=True):
        copies = (
            [other for other, twin in zip(cells, found, strict=True) if twin is part]
            if part
            else []
        )
        _take(rebuilt, cell, part, copies)
    _put_back_missing(rebuilt, parts)
    _place_tests(rebuilt, parts)
    _gather_written_answers(rebuilt, parts)
    rebuilt.blank += [
        piece.part.name
        for piece in rebuilt.pieces
        if piece.part and piece.role == "answer" and same_text(piece.text, piece.part.released)
        if not _definitions(rebuilt, piece.part.name)
    ]
    if lost := [p.name for c, p in zip(cells, found, strict=True) if p and p.name != grade_id(c)]:
        rebuilt.repairs.append(f"recognised without nbgrader's metadata: {_some(lost)}")
    rebuilt.repairs = list(dict.fromkeys(rebuilt.repairs))
    return rebuilt


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _take(rebuilt: Rebuilt, cell: Cell, part: Part | None, copies: list[Cell]) -> None:
    """Add what one cell of the submission contributes."""
    text, is_code = cell["source"], cell["cell_type"] == "code"
    attachments = cell["attachments"] if isinstance(cell.get("attachments"), dict) else {}
    own = Piece("own" if is_code else "note", text, None, attachments)
    if part is None:
        rebuilt.pieces += [own] if text.strip() else []
        return
    label = part.name or f"a {part.role} cell"
    if cell["cell_type"] != part.cell["cell_type"] and part.role in ("answer", "written"):
        live = [copy["source"] for copy in copies if copy["cell_type"] == "code"]
        if part.role == "answer" and any(map(names_answered, live)):
            rebuilt.pieces.append(own)  # an old attempt, switched off on purpose
            rebuilt.repairs.append(f"did not run a copy of {label} that is no code cell")
            return
        rebuilt.repairs.append(f"changed {label} back to a {part.cell['cell_type']} cell")
        own.role = "own" if part.cell["cell_type"] == "code" else "note"
    edited = not same_text(text, part.released)
    if first := rebuilt.of(part):
        rebuilt.repairs += [f"{label} was copied or split"] if part.name else []
        if part.role in ("test", "plain test"):  # the last copy sees the last attempt
            rebuilt.pieces.remove(first)
        else:
            rebuilt.pieces += [own] if edited or is_code else []
            return
    if part.role in ("answer", "written") or (part.role == "demo" and is_code):
        rebuilt.pieces.append(Piece(part.role, text, part, attachments))
        return
    # The source's version stands, but what the student typed into this cell is not thrown away.
    added = own if edited and _holds_work(own, part) else None
    from_source = Piece(part.role, part.cell["source"], part)
    order = [added, from_source] if part.role in ("test", "plain test") else [from_source, added]
    rebuilt.pieces += filter(None, order)


def _holds_work(typed: Piece, part: Part) -> bool:
    if typed.role == "note":
        return len(words(typed.text) - words(part.cell["source"])) >= WORDS_OF_AN_ANSWER
    return part.role == "setup" or bool(
        names_defined(typed.text) - names_defined(part.cell["source"])
    )


def _put_back_missing(rebuilt: Rebuilt, parts: list[Part]) -> None:
    """Each goes just before the source's next cell, so the student's own cells stay ahead of it."""
    position, lost = len(rebuilt.pieces), []
    for part in reversed(parts):
        if piece := rebuilt.of(part):
            position = rebuilt.pieces.index(piece)
            continue
        text = part.released if part.role in ("answer", "written") else part.cell["source"]
        rebuilt.pieces.insert(position, Piece(part.role, text, part, put_back=True))
        lost += [part.name or "the set-up cell"] if part.name or part.role == "setup" else []
    if lost:
        rebuilt.repairs.append(f"put back from the source: {_some(lost[::-1])}")
    setup = next((rebuilt.of(part) for part in parts if part.role == "setup"), None)
    first_code = next((piece for piece in rebuilt.pieces if piece.role == "answer"), None)
    if setup and first_code:
        early = [p for p in rebuilt.pieces[: rebuilt.pieces.index(setup)] if p.is_students_code]
        if early and (setup.put_back or first_code in early):
            rebuilt.pieces.remove(setup)
            rebuilt.pieces.insert(rebuilt.pieces.index(early[0]), setup)
            rebuilt.repairs += [] if setup.put_back else ["moved the set-up cell above the answers"]


def _definitions(rebuilt: Rebuilt, name: str) -> list[Piece]:
    return [
        piece
        for piece in rebuilt.pieces
        if name in piece.text and (piece.is_students_code or piece.role == "demo")
        if name in names_answered(piece.text)
    ]


def _place_tests(rebuilt: Rebuilt, parts: list[Part]) -> None:
    """A test stays where the student has it, unless that is above an answer that it needs."""
    position = rebuilt.pieces.index
    needed: list[Piece] = []
    for part in parts:
        piece = rebuilt.of(part)
        assert piece
        if part.role == "answer":
            attempts = _definitions(rebuilt, part.name)
            if attempts and piece not in attempts:
                rebuilt.repairs.append(f"found {part.name} in another cell")
            if len({attempt.text for attempt in attempts}) > 1:
                rebuilt.repairs.append(
                    f"{part.name} is defined {len(attempts)} times; the last above its test counts"
                )
            needed += attempts[:1] + [piece] * (not piece.put_back)
        elif part.role in ("test", "plain test") and needed:
            last = max(needed, key=position)
            if position(last) > position(piece):
                rebuilt.pieces.remove(piece)
                rebuilt.pieces.insert(position(last) + 1, piece)
                moved = f"moved {part.name} below the answers that it needs"
                rebuilt.repairs += [] if piece.put_back else [moved]


def _gather_written_answers(rebuilt: Rebuilt, parts: list[Part]) -> None:
    """A written answer is its own cell, and any text that the student added next to it."""
    unanswered = []
    for question, part in zip([None, *parts], parts, strict=False):
        answer = rebuilt.of(part)
        if part.role != "written" or answer is None:
            continue
        beside = _following(rebuilt, answer)
        if question and (asked := rebuilt.of(question)):
            beside = _following(rebuilt, asked) + beside
        notes = [p for p in beside if p.role == "note" and part.cell["cell_type"] != "code"]
        in_order = sorted([answer, *notes], key=rebuilt.pieces.index)
        texts = [piece.text for piece in in_order if not _is_blank(piece.text, part)]
        answer.text = "\n\n".join(dict.fromkeys(texts)) or part.released
        for note in notes:
            answer.attachments = note.attachments | answer.attachments
            rebuilt.pieces.remove(note)
        if any(not _is_blank(note.text, part) for note in notes):
            rebuilt.repairs.append(f"took {part.name} from the text cells after its question")
        if not texts:
            unanswered.append((part, len(beside) > len(notes)))
    stray_text = any(piece.role == "note" for piece in rebuilt.pieces)
    for part, code_beside in unanswered:
        if stray_text or code_beside:
            rebuilt.flags.append(f"{part.name} is blank, but the student's own cells may answer it")
        else:
            rebuilt.blank.append(part.name)


def _following(rebuilt: Rebuilt, piece: Piece) -> list[Piece]:
    """The student's own cells that come directly after `piece`."""
    own = []
    for later in rebuilt.pieces[rebuilt.pieces.index(piece) + 1 :]:
        if later.part:
            break
        own.append(later)
    return own


def _is_blank(text: str, part: Part) -> bool:
    return text.strip() in ("", TEXT_STUB) or same_text(text, part.released)
