"""Today's lesson as one student had it: their wording and their cells, with today's tests."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from marginlab_grader.notebook.cells import TEST_PREFIX, Cell, grade_id
from marginlab_grader.notebook.roles import Original, Role

# What a cell becomes once the instructor has removed it. The student's code still runs.
WHEN_REMOVED: dict[Role, Role] = {"setup": "answer", "plain test": "demo", "task": "text"}


def release_of(submitted: list[Cell], releases: Mapping[int, list[Original]]) -> int:
    """The number of the release that fits best, the latest of equals; 0 if none is recorded."""
    names = set(map(grade_id, submitted))
    text = "\n".join(cell["source"] for cell in submitted)
    is_in_text = cache(text.__contains__)  # most cells are the same in every release

    def fit(number: int) -> tuple[int, int, int]:
        found = [
            is_in_text(each.released) or (each.name in names and each.role in ("answer", "written"))
            for each in releases[number]
        ]
        # A question that was only shortened is found in the text too, so the longer one wins.
        length = sum(len(each.released) for each in releases[number] if is_in_text(each.released))
        return found.count(True) - found.count(False), length, number

    return max(releases, key=fit, default=0)


def as_they_had_it(today: list[Original], theirs: list[Original]) -> list[Original]:
    if _wording(today) == _wording(theirs):
        return today
    old = {each.identity: each for each in theirs}
    merged = [
        replace(each, released=twin.released) if twin else replace(each, given=False)
        for each in today
        for twin in [old.get(each.identity)]
    ]
    # New text matters only as the question of a new answer.
    merged = [
        each
        for each, following in zip(merged, [*merged[1:], None], strict=True)
        if each.given
        or each.role != "text"
        or (following and following.role == "written" and not following.given)
    ]
    position, places = 0, [each.identity for each in merged]
    for each in theirs:
        if each.identity in places:
            position = places.index(each.identity) + 1
        else:
            merged.insert(position, _removed(each))
            places.insert(position, each.identity)
            position += 1
    return merged


def with_unscored_tests(originals: list[Original], exercises: Iterable[str]) -> list[Original]:
    """An answer whose test is gone is still judged, so that those which call it follow through."""
    untested = set(exercises) - {each.exercise for each in originals if each.role == "test"}
    completed = []
    for each in originals:
        completed.append(each)
        if each.role == "answer" and each.name in untested:
            metadata = {"nbgrader": {"grade_id": TEST_PREFIX + each.name}}
            test = {"cell_type": "code", "source": f'check("{each.name}")', "metadata": metadata}
            completed.append(Original("test", test, f'check("{each.name}")', current=False))
    return completed


def _wording(originals: list[Original]) -> list[tuple[str, str]]:
    return [(each.identity, each.released) for each in originals]


def _removed(original: Original) -> Original:
    role = WHEN_REMOVED.get(original.role, original.role)
    if role == "written":
        role = "answer" if original.cell["cell_type"] == "code" else "text"
    return replace(original, role=role, current=False)
