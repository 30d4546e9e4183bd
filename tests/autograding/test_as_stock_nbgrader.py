"""Drawn assignments, graded here and by stock nbgrader. `ASSIGNMENTS=10` draws that many."""

import os
import random
import shutil

import pytest

from marginlab_grader.course.folder import Course
from tests.support.courses import STOCK_CONFIG, auto_scores, nbgrader
from tests.support.homework import FILES, IMPORTS, THINGS, Thing, answered, cell, notebook

NOTEBOOKS = ("part1", "part2", "part3")
WRITES = Thing("os.mkdir('made'); pd.Series([5]).to_csv(r := 'made/clean.csv')", "assert r")
READS = Thing("r = pd.read_csv('made/clean.csv')", "assert r.size == 2")
WRONG = ["r = None", "r = 1 / 0", "raise NotImplementedError()", "r = ("]


def drawn(rng):
    things = rng.sample(list(THINGS.items()), len(THINGS))
    parts = {name: dict(things[at::3]) for at, name in enumerate(NOTEBOOKS)}
    parts["part1"]["writes"], parts["part3"]["reads"] = WRITES, READS
    return parts


def source_of(things):
    cells = [cell(IMPORTS, "imports")]
    for name, thing in things.items():
        cells.append(cell(thing.before or "r = None"))
        cells += [cell(thing.answer, name, solution=True), cell(thing.test, f"test_{name}", 1)]
    return notebook(*cells)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("ASSIGNMENTS", "1"))))
def test_every_cell_gets_stocks_mark(tiny, seed):
    rng = random.Random(seed)
    parts = drawn(rng)
    for name, content in (FILES | {f"{n}.ipynb": source_of(t) for n, t in parts.items()}).items():
        tiny.write(f"solutions/week/{name}", content)
    stock = shutil.copytree(tiny.root, tiny.root.with_name("stock"))
    (stock / "nbgrader_config.py").write_text(STOCK_CONFIG)
    nbgrader("generate_assignment", "week", cwd=stock)
    for part, things in parts.items():
        right = {name: thing.answer for name, thing in things.items()}
        wrong = {name: rng.choice(WRONG) for name in things if rng.random() < 0.5}
        for student, answers in {"right": right, "mixed": right | wrong}.items():
            work = answered(stock / "notebooks" / "week" / f"{part}.ipynb", **answers)
            for root in (tiny.root, stock):
                tiny.write(root / "submitted" / student / "week" / f"{part}.ipynb", work)
    nbgrader("autograde", "week", cwd=stock)
    tiny.run("grade", "week")
    ours, theirs = (auto_scores(Course.open(root), "week") for root in (tiny.root, stock))
    assert set(theirs["right"].values()) == {1} and set(theirs["mixed"].values()) == {0, 1}
    assert ours["right"] == theirs["right"]
    # Work that lacks a file which an earlier answer should have made is held, and is no 0.
    assert {name: score or 0 for name, score in ours["mixed"].items()} == theirs["mixed"]
