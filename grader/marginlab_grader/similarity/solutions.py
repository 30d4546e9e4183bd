"""Comparing each student's work with the model answers and the solutions notebook."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import log

from marginlab_grader.similarity.evidence import Exhibit, Pair, rarity_in_words
from marginlab_grader.similarity.handout import Handout
from marginlab_grader.similarity.structure import shapes_of
from marginlab_grader.similarity.wording import COMMENT, comments_in
from marginlab_grader.similarity.work import Writing

FOR_MARKS, FOR_TEXT, FOR_CODE = 60.0, 25.0, 10.0  # strengths, on the scale of students' pairs
PHRASES, SHARE_OF_TEXT = 12, 0.3  # runs of three words, and their share of the shorter text
PHRASES_OF_A_COMMENT = 5
SAME_CODE = 0.85
LONG_ANSWER = 5  # lines, with the `def`


def pairs_with_solutions(works: list[Writing], handout: Handout) -> list[Pair]:
    ours, found = handout.solutions, []
    for work, code in zip(works, _code_matches(works, handout), strict=True):
        marks = sorted(each.strip("#*(. ") for each in work.solution_marks & ours.solution_marks)
        exhibits = list(_text_matches(work, handout))
        strength = FOR_MARKS * bool(marks) + FOR_TEXT * len(exhibits) + FOR_CODE * len(code)
        if marks:
            exhibits.insert(0, Exhibit(f"lines of the solutions notebook: {', '.join(marks)}"))
        if strength:
            names = work.student, ours.student, work.label, ours.label
            found.append(Pair(*names, strength, exhibits + code))
    return found


def without_our_code(work: Writing, handout: Handout) -> Writing:
    own = {name: code for name, code in work.code.items() if not _same_code(work, name, handout)}
    return replace(work, code=own)


def _text_matches(work: Writing, handout: Handout) -> Iterator[Exhibit]:
    for question, text in work.text.items():
        theirs = handout.words.own_runs(text, 3)
        for model, ours in handout.model_phrases.items():
            shared = len(theirs & ours)
            if shared >= max(PHRASES, SHARE_OF_TEXT * min(len(theirs), len(ours))):
                finding = f"{shared} runs of three words from the model answer"
                yield Exhibit(finding, question, text, model)


def _code_matches(works: list[Writing], handout: Handout) -> list[list[Exhibit]]:
    """Right answers are alike, so our code and comments count only where few students have them."""
    size, few = len(works), max(2, len(works) // 40)
    ours = handout.solutions.code
    long = [name for name in ours if _lines(ours[name]) >= LONG_ANSWER]
    same = [[name for name in long if _same_code(work, name, handout)] for work in works]
    quoted = [[name for name in ours if _same_comments(work, name, handout)] for work in works]
    with_code = Counter(name for names in same for name in names)
    with_comments = Counter(name for names in quoted for name in names)
    with_all = Counter(map(tuple, same))

    found = []
    for work, names, commented in zip(works, same, quoted, strict=True):
        findings = {
            name: f"the model answer's comments ({rarity_in_words(with_comments[name] - 1)})"
            for name in commented
            if with_comments[name] <= few and with_comments[name] < size / 10
        }
        surprise = sum(log(size / with_code[name]) for name in names)
        if surprise > log(size) + 1 and with_all[tuple(names)] <= few:
            findings |= {
                name: f"the model answer's code ({rarity_in_words(with_code[name] - 1)})"
                for name in names
            }
        shown = handout.without_stub
        found.append(
            [
                Exhibit(said, name, shown(work.code[name]), shown(ours[name]), is_code=True)
                for name, said in findings.items()
            ]
        )
    return found


def _lines(code: str) -> int:
    return sum(bool(line.strip()) for line in COMMENT.sub("", code).splitlines())


def _same_code(work: Writing, question: str, handout: Handout) -> bool:
    theirs, ours = (
        shapes_of(each.code.get(question, ""), question) - handout.shapes
        for each in (work, handout.solutions)
    )
    return len(theirs & ours) > SAME_CODE * len(theirs | ours)


def _same_comments(work: Writing, question: str, handout: Handout) -> bool:
    if not (ours := handout.model_comments[question]):
        return False
    theirs = handout.words.own_runs(comments_in(work.code.get(question, "")), 3)
    return len(theirs & ours) >= PHRASES_OF_A_COMMENT
