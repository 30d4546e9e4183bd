"""Finding each written answer, wherever the student put it. Only a true blank scores 0."""

import re
from os.path import commonprefix

from marginlab.live.cells import TEXT_STUB
from marginlab_grader.autograding.rebuilding.rebuilt import Rebuilt, RebuiltCell
from marginlab_grader.notebook.cells import HOW_TO_WRITE, Files, same_text, words
from marginlab_grader.notebook.pictures import lacks_a_picture, shown
from marginlab_grader.notebook.roles import Original
from marginlab_grader.plumbing.words import some_of

LETTERS_OF_A_REWRITE = 20
TOKEN = re.compile(r"\w+|\s+|.")
# Five words in a row, or a run of letters in a script that needs no spaces. Code has neither.
PROSE = re.compile(r"(?:[^\W\d_]+[,.:;']? ){4}[^\W\d_]|[^\W\x00-\x7f]{4}")
NAMES_A_QUESTION = re.compile(r"#.*\b(written|question \d|q\d)", re.I)
DOCUMENT = re.compile(
    r"(?!(.*/)?(readme\.md|requirements\.txt)$).*\.(pdf|docx?|odt|pages|rtf|txt|md|tex|png|jpe?g|heic)",
    re.I,
)
PYTHON = re.compile(r"\s|[)%!]|(def|class|for|from|import|if|while|with|try|assert)\b")


def typed_into(text: str, given: str) -> tuple[str, bool]:
    """What stands in a text cell in place of what was given, and whether it adds to it.

    An edit that adds nothing may be no more than the wording of another release.
    """
    ours, theirs = (
        TOKEN.findall(each.replace(f"\n\n{HOW_TO_WRITE}", "")) for each in (given, text)
    )
    start = len(commonprefix([ours, theirs]))
    end = len(commonprefix([ours[start:][::-1], theirs[start:][::-1]]))
    typed, removed = ("".join(each[start : len(each) - end]).strip() for each in (theirs, ours))
    new_letters = len("".join(words(typed) - words(given)))
    adds = len(typed) > len(removed) or new_letters >= LETTERS_OF_A_REWRITE
    return typed, adds and bool(words(typed))


def gather_written_answers(rebuilt: Rebuilt, originals: list[Original], files: Files) -> None:
    """A written answer is its own cell, and any text that the student added next to it."""
    unanswered = []
    for question, original in zip([None, *originals], originals, strict=False):
        answer, asked = rebuilt.of(original), rebuilt.of(question) if question else None
        if original.role == "written" and answer and not _gather(rebuilt, original, answer, asked):
            unanswered.append((original, answer, asked))
    documents = [name for name in files if DOCUMENT.fullmatch(name)]
    stray_text = bool(unanswered) and any(map(_may_be_prose, rebuilt.cells))
    for original, answer, asked in unanswered:
        is_text = original.cell["cell_type"] != "code"
        # If its release was not recorded, the question's absence is the only sign.
        lacks_both = answer.put_back and asked and asked.put_back and _is_mostly_whole(rebuilt)
        if not original.given:
            rebuilt.not_given.append(original.name)
        elif any(each.text.strip() != TEXT_STUB for each in _beside(rebuilt, answer, asked)) or (
            is_text and stray_text
        ):
            rebuilt.elsewhere.append(original.name)
            rebuilt.flags.append(
                f"{original.name} is blank, but the student's own cells may answer it"
            )
        elif is_text and documents:
            rebuilt.elsewhere.append(original.name)
            rebuilt.flags.append(
                f"{original.name} is blank, but {some_of(documents, 3)} in submitted/ may answer it"
            )
        elif lacks_both:
            rebuilt.not_given.append(original.name)
        else:
            rebuilt.blank.append(original.name)


def _gather(
    rebuilt: Rebuilt, original: Original, answer: RebuiltCell, asked: RebuiltCell | None
) -> bool:
    """Move the text and pictures beside an answer into it. Returns whether it then holds any."""
    if original.cell["cell_type"] == "code":
        return not _is_blank(answer.text, original)
    beside = _beside(rebuilt, answer, asked)
    notes = [each for each in beside if each.role == "note"]
    in_order = sorted([answer, *notes], key=rebuilt.cells.index)
    texts = [cell.text for cell in in_order if not _is_blank(cell.text, original)]
    if not texts and asked and asked.role == "text" and asked.typed:
        texts = [asked.typed]
    texts += [shown(name) for each in beside if each.role == "own" for name in each.attachments]
    if set(texts) - {answer.text}:
        rebuilt.repairs.append(f"took {original.name} from its question's cell or those after")
    answer.text = "\n\n".join(dict.fromkeys(texts)) or original.released
    for each in beside:
        answer.attachments = each.attachments | answer.attachments
    rebuilt.cells = [each for each in rebuilt.cells if each not in notes]
    if lacks_a_picture(answer.text, answer.attachments):
        rebuilt.flags.append(f"{original.name} shows a picture that did not come with it")
    return bool(texts)


def _beside(rebuilt: Rebuilt, answer: RebuiltCell, asked: RebuiltCell | None) -> list[RebuiltCell]:
    return (_following(rebuilt, asked) if asked else []) + _following(rebuilt, answer)


def _is_mostly_whole(rebuilt: Rebuilt) -> bool:
    texts = [cell.put_back for cell in rebuilt.cells if cell.role == "text"]
    return texts.count(True) < texts.count(False)


def _may_be_prose(cell: RebuiltCell) -> bool:
    """In code, what is indented belongs to a function, and its comments are about that."""
    if cell.role == "note":
        return cell.text.strip() != TEXT_STUB
    lines = cell.typed.splitlines() if cell.role in ("answer", "own", "demo") else []
    outside = [line for line in lines if not PYTHON.match(line)]
    return any(map(PROSE.search, outside)) or any(map(NAMES_A_QUESTION.search, lines))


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
