"""This lesson's checked exercises. Students never get this file."""

from collections.abc import Iterator

from numpy.random import Generator

from marginlab_grader.authoring import Case, Exercise


# The signature and the docstring become the student's stub, and the body the model answer.
def count_at_least(scores: list[int], mark: int) -> int:
    """How many of the scores are at least `mark`."""
    return len([score for score in scores if score >= mark])


counting = Exercise(count_at_least, points=2)


# Students see one draw of these, and are graded on another.
@counting.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, length in [("a few scores", 5), ("many scores", 40)]:
        scores = 2 * rng.integers(0, 50, length)
        yield Case(kind, {"scores": scores.tolist(), "mark": 51})
    mark = int(rng.integers(1, 100))
    yield Case("a score equal to the mark", {"scores": [mark], "mark": mark}, edge=True)
    yield Case("no scores", {"scores": [], "mark": mark}, edge=True)


# A known mistake, as an edit of the body, and the question that a student who makes it is asked.
counting.slip("strict", {">=": ">"}, "Is a score equal to the mark at least the mark?", edge=True)
