"""What the whole class was given, and what only the instructor should have."""

import re
from textwrap import dedent

from marginlab_grader.course.folder import Course
from marginlab_grader.course.releases import Releases
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.notebook.cells import Cell, grade_id, is_library_cell, nbgrader_of
from marginlab_grader.similarity.structure import shapes_of
from marginlab_grader.similarity.wording import Quotable, comments_in, typed_runs
from marginlab_grader.similarity.work import Writing, random_ids, solution_marks

SOLUTIONS = "solutions"
DELIMITER = re.compile(r"### (BEGIN|END) SOLUTION")
CODE_IN_TEXT = re.compile(r"```\w*\n(.*?)```|`([^`\n]+)`", re.DOTALL)


class Handout:
    def __init__(
        self, released: list[Cell], source: list[Cell], known: dict[str, list[str]]
    ) -> None:
        """`known` holds each exercise's listed answers, right and wrong, which many will reach."""
        texts = {cell["source"] for cell in released if not is_library_cell(cell)}
        hints = {dedent("".join(found)) for text in texts for found in CODE_IN_TEXT.findall(text)}
        self.shapes = {shape for code in texts | hints for shape in shapes_of(code)}
        self.typed = {run for code in texts | hints for run in typed_runs(code)}
        self.words = Quotable(texts)
        self.words_and_solutions = Quotable([*texts, *(cell["source"] for cell in source)])
        self.cell_ids = random_ids(released + source)
        self.known = known
        stubs = (cell["source"] for cell in released if nbgrader_of(cell).get("solution"))
        self._stub_lines = {line.strip() for stub in stubs for line in stub.splitlines()}
        self.solutions = Writing(SOLUTIONS, "the solutions")
        self.solutions.solution_marks = solution_marks(source) - solution_marks(released)
        for cell in source:
            if nbgrader_of(cell).get("solution"):
                answers = (
                    self.solutions.code if cell["cell_type"] == "code" else self.solutions.text
                )
                answers[grade_id(cell)] = cell["source"]
        self.model_phrases = {
            text: self.words.own_runs(text, 3) for text in self.solutions.text.values()
        }
        self.model_comments = {
            name: self.words.own_runs(comments_in(DELIMITER.sub("", code)), 3)
            for name, code in self.solutions.code.items()
        }

    def without_stub(self, answer: str) -> str:
        """Side by side, the given signature and docstring would look like a match."""
        lines = (line for line in answer.splitlines() if line.strip() not in self._stub_lines)
        return dedent("\n".join(lines))

    @classmethod
    def of(cls, course: Course, lesson: str, source: list[Cell]) -> "Handout":
        released = [
            cell
            for name in course.notebooks(lesson)
            for release in Releases(course, lesson, name).by_number.values()
            for cell in release.notebook["cells"]
        ]
        known = {
            name: [each.source, *each.right_answers.values(), *(m.source for m in each.mistakes)]
            for name, each in Declared.of(lesson, course.declaration(lesson)).exercises.items()
        }
        return cls(released, source, known)
