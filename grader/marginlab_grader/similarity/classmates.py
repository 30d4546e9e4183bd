"""Comparing every student's work with every other's."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from marginlab_grader.similarity.chance import Tally
from marginlab_grader.similarity.evidence import Exhibit, Pair, rarity_in_words
from marginlab_grader.similarity.handout import Handout
from marginlab_grader.similarity.rarity import Rarity, Scores, Traits, largest_ring
from marginlab_grader.similarity.structure import shapes_of
from marginlab_grader.similarity.wording import comments_in, typed_runs
from marginlab_grader.similarity.work import Writing

SAME_FILE, SAME_IDS = 60.0, 25.0  # nats: enough alone
A_SENTENCE = 8  # words
COMMONPLACE = 0.3  # of the most that a rank can give
WORTH_SHOWING = 0.35  # likewise
MOST_PAIRS_EACH = 3  # so that a ring of 30 is not 435 rows


@dataclass
class Respect:
    """One way in which answers to a question can be alike."""

    finding: str
    rarity: Rarity
    excess: csr_array


def pairs_of_students(works: list[Writing], handout: Handout) -> list[Pair]:
    if len(works) < 2:
        return []
    respects, strengths = _weigh(works, handout)
    traces = defaultdict(list)
    for pair in _same_files(works, handout, strengths):
        strengths[pair] = max(strengths[pair], 0) + SAME_FILE
        traces[pair].append(Exhibit("the two files are identical"))
    for pair, count in _shared_ids(works, handout).items():
        strengths[pair] = max(strengths[pair], 0) + SAME_IDS
        cells = "an added cell" if count == 1 else f"{count} added cells"
        traces[pair].append(Exhibit(f"the same random id on {cells}"))

    found = []
    for a, b in _strongest(strengths):
        exhibits = traces[a, b] + _exhibits(works, handout, respects, a, b)
        names = works[a].student, works[b].student, works[a].label, works[b].label
        found.append(Pair(*names, float(strengths[a, b]), exhibits))
    return found


def _weigh(works: list[Writing], handout: Handout) -> tuple[dict[str, list[Respect]], Scores]:
    """Each question's respects, and how far each pair is beyond chance."""
    size, respects = len(works), defaultdict(list)
    # A whole copy may be fairly alike everywhere, and a partial one very alike in a few places.
    tallies = [Tally(size, ignoring=0), Tally(size, ignoring=COMMONPLACE * math.log(size))]
    excess = csr_array((size, size))
    for question in dict.fromkeys(name for work in works for name in [*work.code, *work.text]):
        # The respects of one answer go together, so only the strongest counts.
        likeness, beyond = np.zeros((size, size), np.float32), csr_array((size, size))
        for finding, rarity in _rarities(works, question, handout):
            its_excess = rarity.compare(raising=likeness)
            respects[question].append(Respect(finding, rarity, its_excess))
            beyond = beyond.maximum(its_excess)
        excess += beyond
        for tally in tallies:
            tally.add_question(likeness)
    strengths, partial = (tally.beyond_chance() for tally in tallies)
    np.maximum(strengths, partial, out=strengths)  # in place: for 3,000 students, each is 36 MB
    strengths += excess.astype(np.float32).toarray()
    return respects, strengths


def _rarities(
    works: list[Writing], question: str, handout: Handout
) -> Iterator[tuple[str, Rarity]]:
    def shapes(code: str) -> Traits:
        return shapes_of(code, question) - handout.shapes

    def typing(code: str) -> Traits:
        return typed_runs(code) - handout.typed

    def phrases(text: str) -> Traits:
        return handout.words_and_solutions.own_runs(text, 1, 2)

    def comments(code: str) -> Traits:
        return phrases(comments_in(code))

    def outputs(digest: str) -> Traits:
        return {digest} - {""}

    code = [work.code.get(question, "") for work in works]
    text = [work.text.get(question, "") for work in works]
    digests = [work.wrong_outputs.get(question, "") for work in works]
    for finding, answers, traits_of, few_traits in [
        ("code alike in structure", code, shapes, 16),
        ("code alike as typed", code, typing, 20),
        ("comments alike", code, comments, 6),
        ("wording alike", text, phrases, 8),
        ("the same unlisted wrong outputs", digests, outputs, 0.6),
    ]:
        traits = {answer: traits_of(answer) for answer in set(answers)}
        if any(traits.values()):
            listed = {
                each for known in handout.known.get(question, []) for each in traits_of(known)
            }
            yield finding, Rarity([traits[answer] for answer in answers], listed, few_traits)


def _shared_ids(works: list[Writing], handout: Handout) -> Counter[tuple[int, int]]:
    """An id that much of the class has came with some copy of the lesson."""
    holders = defaultdict(list)
    for position, work in enumerate(works):
        for each in work.cell_ids - handout.cell_ids:
            holders[each].append(position)
    most = largest_ring(len(works))
    groups = (group for group in holders.values() if len(group) <= most)
    return Counter(pair for group in groups for pair in combinations(group, 2))


def _same_files(works: list[Writing], handout: Handout, strengths: Scores) -> list[tuple[int, int]]:
    """Blank or ordinary answers, never run, make the same file twice. Those are left out."""
    holders = defaultdict(list)
    for position, work in enumerate(works):
        holders[work.file or position].append(position)
    writers = Counter(text for work in works for text in set(work.text.values()))
    pairs: list[tuple[int, int]] = []
    for group in (group for group in holders.values() if len(group) > 1):
        theirs_alone = [
            text for text in works[group[0]].text.values() if writers[text] == len(group)
        ]
        words = handout.words.own_runs("\n".join(theirs_alone), 1)
        is_own = len(words) >= A_SENTENCE and len(group) <= max(3, len(works) // 10)
        if is_own or strengths[group[0], group[1]] > 0:
            pairs += combinations(group, 2)
    return pairs


def _strongest(strengths: Scores) -> Iterator[tuple[int, int]]:
    firsts, seconds = np.nonzero(np.triu(strengths > 0, 1))
    listed = Counter[int]()
    for at in np.argsort(-strengths[firsts, seconds], kind="stable"):
        pair = int(firsts[at]), int(seconds[at])
        if min(listed[each] for each in pair) < MOST_PAIRS_EACH:
            listed.update(pair)
            yield pair


def _exhibits(
    works: list[Writing], handout: Handout, respects: dict[str, list[Respect]], a: int, b: int
) -> list[Exhibit]:
    weighed = []
    for question, ways in respects.items():
        findings = []
        for each in ways:
            likeness, others = each.rarity.of_pair(a, b)
            findings.append((likeness + each.excess[a, b], each.finding, others))
        most, _, others = max(findings, default=(0, "", 0))
        if most >= WORTH_SHOWING * math.log(len(works)):
            said = ", ".join(finding for weight, finding, _ in findings if weight >= most / 2)
            left, right = (handout.without_stub(works[each].answer(question)) for each in (a, b))
            finding, is_code = f"{said} ({rarity_in_words(others)})", question in works[a].code
            weighed.append((most, Exhibit(finding, question, left, right, is_code)))
    weighed.sort(key=lambda each: -each[0])
    return [exhibit for _, exhibit in weighed]
