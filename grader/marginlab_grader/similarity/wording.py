"""Runs of words and of code as it was typed, less those that a notebook gave to everyone."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

WORD = re.compile(r"[\u3040-\u9fff]|\w+")  # Chinese and Japanese put no spaces between words
TOKEN = re.compile(r"\w+|[^\w\s]")
COMMENT = re.compile(r'"""(.*?)"""|' r"'''(.*?)'''|#([^\n]*)", re.DOTALL)
QUOTED_RUN = 4  # this many words in a row from a notebook are taken to be quoted from it

Run = tuple[str, ...]


def runs(items: Sequence[str], length: int) -> list[Run]:
    return list(zip(*(items[start:] for start in range(length)), strict=False))


def words_of(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def comments_in(code: str) -> str:
    """Docstrings too. A pattern finds them, since broken code has comments as well."""
    return "\n".join("".join(found) for found in COMMENT.findall(code))


def typed_runs(code: str) -> set[Run]:
    """Runs of the code's tokens, with its names but without layout, quotes or comments."""
    lines = COMMENT.sub("", code).replace("'", '"').splitlines()
    return {run for line in lines for run in runs(TOKEN.findall(line), 3)}


class Quotable:
    """Texts that anyone could have taken words from."""

    def __init__(self, texts: Iterable[str]) -> None:
        texts = set(texts)
        self._runs = {run for text in texts for run in runs(words_of(text), QUOTED_RUN)}
        self._lines = {tuple(words_of(line)) for text in texts for line in text.splitlines()}

    def own_runs(self, text: str, *lengths: int) -> set[Run]:
        """The runs of words in a text that are not quoted."""
        lines = (words_of(line) for line in text.splitlines())
        words = [word for line in lines if tuple(line) not in self._lines for word in line]
        for start, run in enumerate(runs(words, QUOTED_RUN)):
            if run in self._runs:
                words[start : start + QUOTED_RUN] = [""] * QUOTED_RUN
        return {run for length in lengths for run in runs(words, length) if all(run)}


def marked_pieces(text: str, other: str) -> list[tuple[str, bool]]:
    """A text in pieces, each with whether it lies in a run that the other text has too."""
    tokens = list(TOKEN.finditer(text))
    theirs = set(runs(TOKEN.findall(other), QUOTED_RUN))
    shared = [False] * len(text)
    for first, run in enumerate(runs([each[0] for each in tokens], QUOTED_RUN)):
        if run in theirs:
            start, end = tokens[first].start(), tokens[first + QUOTED_RUN - 1].end()
            shared[start:end] = [True] * (end - start)
    pieces = groupby(zip(text, shared, strict=True), key=lambda each: each[1])
    return [("".join(letter for letter, _ in piece), is_shared) for is_shared, piece in pieces]
