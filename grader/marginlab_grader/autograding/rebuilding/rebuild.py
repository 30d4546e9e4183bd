"""Rebuilding a submission: the student's code in the student's order, the rest from the source."""

import re
from itertools import takewhile

from marginlab.live.cells import match_cells
from marginlab.live.demonstrations import MARK, names_set_by
from marginlab.live.fresh import SET_UP_CALL
from marginlab_grader.autograding.rebuilding.rebuilt import Rebuilt, RebuiltCell
from marginlab_grader.autograding.rebuilding.written import (
    NAMES_A_QUESTION,
    gather_written_answers,
    typed_into,
)
from marginlab_grader.notebook.cells import (
    PRACTICE_TAG,
    Cell,
    Files,
    grade_id,
    is_library_cell,
    same_text,
    tags_of,
)
from marginlab_grader.notebook.definitions import names_answered
from marginlab_grader.notebook.pictures import with_pictures
from marginlab_grader.notebook.roles import Original
from marginlab_grader.plumbing.words import some_of

CHECK_LINE = re.compile(r"(?m)^check\([^;#\n]*\)[ \t]*$")


def rebuild(submitted_cells: list[Cell], originals: list[Original], files: Files) -> Rebuilt:
    rebuilt = Rebuilt()
    submitted_cells = [each for each in submitted_cells if not is_library_cell(each)]
    as_given = [original.cell | {"source": original.released} for original in originals]
    found = [None if i is None else originals[i] for i in match_cells(submitted_cells, as_given)]
    for submitted, original in zip(submitted_cells, found, strict=True):
        copies = (
            [other for other, twin in zip(submitted_cells, found, strict=True) if twin is original]
            if original
            else []
        )
        _take(rebuilt, with_pictures(submitted, files), original, copies)
    originals = [
        each for each in originals if each.current or each.role == "test" or rebuilt.of(each)
    ]
    _overlook_practice(rebuilt, originals)
    _put_back_missing(rebuilt, originals)
    _place_tests(rebuilt, originals)
    gather_written_answers(rebuilt, originals, files)
    rebuilt.blank += [
        cell.original.name
        for cell in rebuilt.cells
        if cell.original and cell.role == "answer" and same_text(cell.text, cell.original.released)
        if not _definitions(rebuilt, cell.original.name)
    ]
    if lost := [
        p.name for c, p in zip(submitted_cells, found, strict=True) if p and p.name != grade_id(c)
    ]:
        rebuilt.repairs.append(f"recognised without nbgrader's metadata: {some_of(lost, 3)}")
    rebuilt.repairs = list(dict.fromkeys(rebuilt.repairs))
    return rebuilt


def _take(rebuilt: Rebuilt, submitted: Cell, original: Original | None, copies: list[Cell]) -> None:
    """Add what one cell of the submission contributes. `copies` all match the same original."""
    text, is_code = submitted["source"], submitted["cell_type"] == "code"
    own = RebuiltCell(
        "own" if is_code else "note", text, None, submitted["attachments"], typed=text
    )
    if original is None:
        rebuilt.cells += [own] if text.strip() else []
        return
    label, its_type = original.name or f"a {original.role} cell", original.cell["cell_type"]
    is_answer = original.role in ("answer", "written")
    is_test = original.role in ("test", "plain test")
    if is_answer and submitted["cell_type"] != its_type:
        live = [copy["source"] for copy in copies if copy["cell_type"] == "code"]
        if original.role == "answer" and any(map(names_answered, live)):
            rebuilt.cells.append(own)  # an old version, switched off on purpose
            rebuilt.repairs.append(f"did not run a copy of {label} that is no code cell")
            return
        rebuilt.repairs.append(f"changed {label} back to a {its_type} cell")
        own.role = "own" if its_type == "code" else "note"

    earlier_copy = rebuilt.of(original)
    if earlier_copy and original.name:
        rebuilt.repairs.append(f"{label} was copied or split")
    if is_test:
        if earlier_copy:  # the last copy sees the last definition
            rebuilt.cells.remove(earlier_copy)
        rebuilt.cells += _from_a_test(own, original)
    elif earlier_copy:
        if is_code or not same_text(text, original.released):
            rebuilt.cells.append(own)
    elif is_answer or (original.role == "demo" and is_code):
        typed = _new_lines(text, original)
        rebuilt.cells.append(
            RebuiltCell(original.role, text, original, own.attachments, typed=typed)
        )
    else:
        rebuilt.cells += _from_a_given_cell(own, original)


def _from_a_given_cell(own: RebuiltCell, original: Original) -> list[RebuiltCell]:
    """The source's version of the cell, then anything that the student typed into it."""
    wording = original.released if original.role == "text" else original.cell["source"]
    from_source = RebuiltCell(original.role, wording, original)
    if original.cell["cell_type"] != "code" and not same_text(own.text, original.released):
        from_source.typed, adds_to_it = typed_into(own.text, original.released)
        if adds_to_it:
            return [from_source, RebuiltCell("note", from_source.typed, None, own.attachments)]
    elif original.role == "setup" and set(_lines(own.text)) - set(_lines(wording)):
        own.typed = _new_lines(own.text, original)  # which may be only an earlier release's
        return [from_source, own]
    return [from_source]


def _from_a_test(own: RebuiltCell, original: Original) -> list[RebuiltCell]:
    """The source's test, between any lines that the student typed above and below the check."""
    cells = [RebuiltCell(original.role, original.cell["source"], original)]
    defines_something = names_set_by(own.text) - names_set_by(original.cell["source"])
    if original.role == "plain test" and not defines_something:
        return cells  # as in nbgrader, a changed test is replaced
    above, *below = CHECK_LINE.split(own.text, maxsplit=1)
    if typed := _new_lines(above, original):
        cells.insert(0, RebuiltCell(own.role, above, typed=typed))
    if typed := _new_lines("".join(below), original):
        cells.append(RebuiltCell(own.role, below[0], typed=typed, below_a_check=True))
    return cells


def _lines(setup: str) -> list[str]:
    return [line.strip() for line in SET_UP_CALL.sub("", setup).splitlines() if line.strip()]


def _new_lines(code: str, original: Original) -> str:
    given = {"", MARK, *map(str.strip, original.released.splitlines())}
    return "\n".join(line for line in code.splitlines() if line.strip() not in given)


def _overlook_practice(rebuilt: Rebuilt, originals: list[Original]) -> None:
    """What is typed into a practice cell is not work handed in, unless it names a question."""
    asked = {original.name for original in originals if original.role == "answer"}
    for cell in rebuilt.cells:
        is_practice = cell.original and PRACTICE_TAG in tags_of(cell.original.cell)
        if is_practice and not (
            asked & names_answered(cell.text) or NAMES_A_QUESTION.search(cell.typed)
        ):
            cell.typed = ""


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
        if original.given and original.current and (original.name or original.role == "setup"):
            lost.append(original.name or "the set-up cell")
    if lost:
        rebuilt.repairs.append(f"put back from the source: {some_of(lost[::-1], 3)}")
    opening = takewhile(lambda original: original.role not in ("answer", "written"), originals)
    setup = next((rebuilt.of(original) for original in opening if original.role == "setup"), None)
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
                    "the last above its test counts, or the last of all if it does better"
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
