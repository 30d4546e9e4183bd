"""A lesson's prose, its stored outputs and its code, so that a test can compare them."""

import importlib
import io
import os
import re
from collections import Counter
from contextlib import redirect_stdout
from functools import cache, cached_property
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from marginlab import data
from marginlab.live.demonstrations import MARK, names_set_by
from marginlab_grader.course.lessons import notebook_in, shipped_files, topic_of
from marginlab_grader.notebook.cells import SETUP_TAG, tags_of
from marginlab_grader.notebook.definitions import globals_read
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.publish.source import build_source
from tests.support.jupyter import text_of

NUMBER = r"(-?\d+(?:,\d{3})*(?:\.\d+)?)"
SEEDS = int(os.environ.get("SEEDS", 1))  # `make claims` tries 100
loaded_reviews = cache(data.reviews)


def _numbers(template, text):
    """The numbers, as written, at each place where `template` occurs. `{}` stands for one."""
    pattern = re.escape(" ".join(template.split())).replace(r"\{\}", NUMBER)
    plain = text.replace("−", "-")
    found = [match.groups() for match in re.finditer(pattern, " ".join(plain.split()))]
    assert found, f"not found: {template}"
    return [[number.replace(",", "") for number in each] for each in found]


class Lesson:
    def __init__(self, name):
        self.name = name
        self._path = notebook_in(shipped_files() / "solutions", name)

    @cached_property
    def cells(self):
        return build_source(self.name, self._path.with_suffix(".md"), "").cells

    @cached_property
    def prose(self):
        return "\n\n".join(cell.source for cell in self.cells if cell.cell_type == "markdown")

    def printed(self, template):
        """The numbers that the solved lesson prints there. nbval reruns it to confirm them."""
        cells = read_source(self._path)["cells"]
        (found,) = _numbers(template, text_of(o for c in cells for o in c.get("outputs", [])))
        return list(map(float, found))

    def states(self, template):
        return list(map(float, _numbers(template, self.prose)[0]))

    def says(self, template, *values):
        """Wherever the prose has `template`, its numbers are `values`, to the digits written."""
        for written in _numbers(template, self.prose):
            for number, value in zip(written, values, strict=True):
                half_a_digit = 0.5001 * 10.0 ** -len(number.partition(".")[2])
                assert float(number) == pytest.approx(value, abs=half_a_digit), template

    def table(self, heading):
        """The numbers in each row of the table that has this text in its first line."""
        lines = self.prose[self.prose.index(heading) :].partition("\n\n")[0].splitlines()[2:]
        rows = [re.findall(NUMBER + r"(?:/(\d+))?", line) for line in lines]
        return [[float(a.replace(",", "")) / float(b or 1) for a, b in row] for row in rows]

    def solves(self, *problems):
        """Each paper problem's boxed numbers, in order, are these values to the digits written."""
        section = self.prose.partition("## Problems to work on paper")[2].partition("\n## ")[0]
        solutions = re.findall(r"<summary>Solution</summary>(.+?)</details>", section, re.DOTALL)
        for solution, values in zip(solutions, problems, strict=True):
            boxes = " ".join(re.findall(r"\\boxed\{(.+?)\}", solution))
            written = re.findall(r"(-?\d+(?:\.(\d+))?)(?:/(\d+))?", boxes)
            for (number, decimals, divisor), value in zip(written, np.hstack(values), strict=True):
                error = 0.5001 * 10.0 ** -len(decimals) if len(decimals) > 2 else 1e-6
                assert float(number) / int(divisor or 1) == pytest.approx(value, abs=error), boxes

    def run(self, *markers, seed=0, edit=("", "")):
        """The variables after the demonstrations that hold these texts, and those that they need.

        A seed other than 0 changes every shuffle, split and simulated set. Nothing is drawn.
        """
        (setup,) = (cell.source for cell in self.cells if SETUP_TAG in tags_of(cell))
        names = dict(vars(importlib.import_module(f"marginlab_reference.{topic_of(self.name)}")))
        exec(setup.partition("\nstart_lesson(")[0], names)
        names["plots"] = mock.Mock()

        class Reseeded(np.random.RandomState):
            def __init__(self, given):
                super().__init__(given + 1000 * seed)

        def reviews(**sizes):
            train, held_out = loaded_reviews(**sizes)
            return train.shuffled() if seed else train, held_out

        with (
            mock.patch("numpy.random.RandomState", Reseeded),
            mock.patch("marginlab.data.reviews", reviews),
            redirect_stdout(io.StringIO()) as output,
        ):
            for code in self._demonstrations(markers):
                exec(code.replace(*edit), names)

        def printed(template, text=None):
            found = _numbers(template, text or output.getvalue())
            return [float(number) for each in found for number in each]

        return SimpleNamespace(**names, output=output.getvalue(), printed=printed)

    def _demonstrations(self, markers):
        demos = [cell.source for cell in self.cells if cell.source.startswith(MARK)]
        assert [sum(marker in code for code in demos) for marker in markers] == [1] * len(markers)
        chosen, needed = [], set()
        for code in reversed(demos):
            if any(marker in code for marker in markers) or needed & names_set_by(code):
                chosen.insert(0, code)
                needed = (needed | globals_read(code)) - names_set_by(code)
        return chosen

    def holds_on_most_seeds(self, claims, *markers):
        """`claims(run)` maps a phrase of the prose to whether it is true of that run."""
        held = Counter()
        for seed in range(SEEDS):
            for phrase, is_true in claims(self.run(*markers, seed=seed)).items():
                self.states(phrase)
                held[phrase] += bool(is_true)
        for phrase, count in held.items():
            print(f"{count} of {SEEDS}: {self.name}: {phrase}")
        assert [phrase for phrase, count in held.items() if count < 0.95 * SEEDS] == []
