"""The trainers' ladders: the shortest runs, which show where an answer first goes its own way."""

from collections.abc import Iterator
from typing import Any

from numpy.random import Generator

from marginlab_grader.authoring import Case
from marginlab_grader.authoring.declare import LadderDrawer
from marginlab_grader.exercises import draws

AT_THE_START = (
    "Start from zero. What should this one visit do, and what should your function then return?"
)
BETWEEN_VISITS = "Which example, which weights and which n should each visit use?"
IN_AN_EPOCH = "Do this run by hand. At which visit does your code first do something different?"
BETWEEN_EPOCHS = (
    "Which values should you keep from one epoch to the next, and which should you reset?"
)


def by_epochs(limit: str, gram: bool = False, **fixed: Any) -> LadderDrawer:
    """`limit` names the argument that holds the number of epochs, or is "orders".

    With `gram`, the trainer is given the examples' inner products in place of the examples.
    """

    def draw(rng: Generator) -> Iterator[tuple[Case, str]]:
        X, y = draws.overlapping(rng, 5, 2)
        for kind, n, epochs, question in [
            ("one visit to a single example", 1, 1, AT_THE_START),
            ("one epoch of two examples", 2, 1, BETWEEN_VISITS),
            ("one epoch of five examples", 5, 1, IN_AN_EPOCH),
            ("two epochs", 5, 2, BETWEEN_EPOCHS),
        ]:
            length = draws.orders(rng, epochs, n) if limit == "orders" else epochs
            examples = {"K": (X[:n] @ X[:n].T).round(4)} if gram else {"X": X[:n]}
            yield Case(kind, examples | {"y": y[:n], limit: length} | fixed), question

    return draw


def by_steps(**fixed: Any) -> LadderDrawer:
    def draw(rng: Generator) -> Iterator[tuple[Case, str]]:
        X, y = draws.overlapping(rng, 5, 2)
        for steps, kind, question in [
            (
                1,
                "one step",
                "Start from zero. In which direction should the first step go, and how far?",
            ),
            (2, "two steps", "In the second step, w and t are not 0. What does this change?"),
            (3, "three steps", "Which values should each step keep from the step before?"),
        ]:
            yield Case(kind, {"X": X, "y": y, "steps": steps} | fixed), question

    return draw
