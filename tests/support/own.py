"""Lessons as an instructor writes them."""

import re

import nbformat
from nbclient import NotebookClient

from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.demo.students import filled_in
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.publish.bundle import release
from marginlab_grader.publish.new_lesson import new_lesson
from tests.support.jupyter import text_of
from tests.support.notebooks import as_bytes

OWN = "09_words"
PAGE = (shipped_files() / "docs" / "own-lessons.md").read_text(encoding="utf-8")
COOKBOOK = "\n\n".join(re.findall(r"(?s)```python\n(.*?)```", PAGE.partition("## Cookbook")[2]))
WORDS = """\
from marginlab_grader.authoring import Case, Exercise


def count_words(text: str) -> dict[str, int]:
    \"""How often each word occurs. Case is ignored.\"""
    counts = {}
    for word in text.lower().split():
        counts[word] = counts.get(word, 0) + 1
    return counts


counting = Exercise(count_words, points=2)


@counting.cases
def cases(rng):
    yield Case("a few words", {"text": " ".join(rng.choice(["a", "A", "b", "c"], 9)) + " B"})
    yield Case("no words", {"text": ""}, edge=True)


counting.slip("case_matters", {".lower()": ""}, "Are `B` and `b` the same word?")
"""
COMMONEST = """
import math

FEWEST = 1


def _often(counts):
    return sorted(word for word in counts if counts[word] > FEWEST)


def repeated(text, pool):
    # a comment that gives it away
    pool.clear()
    return _often(count_words(text)), math.inf


repeating = Exercise(repeated, points=3, allow_mutation=True)


@repeating.cases
def more_cases(rng):
    yield Case("some", {"pool": {1}, "text": f"a a b c c {rng.integers(1000)}"})
"""
COUNTING = (
    "from collections import Counter\ncount_words = lambda text: Counter(text.lower().split())"
)


def own_lesson(course, text=WORDS):
    (course.root.parent / "words.py").write_text(text)
    new_lesson(course, OWN, course.root.parent / "words.py")


def said_by_release(course, lesson=OWN, name="students.zip"):
    said = []
    release(course, [lesson], course.root.parent / name, said.append)
    return "\n".join(said)


def shown(notebook, folder):
    done = NotebookClient(nbformat.reads(as_bytes(notebook), 4)).execute(cwd=str(folder))
    return "\n".join(text_of(each.get("outputs", [])) for each in done.cells)


def answered(course, **answers):
    return filled_in(read_source(course.released(OWN)), answers)
