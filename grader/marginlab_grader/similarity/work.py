"""Reading what one student wrote, from the graded notebook and from the file as it came."""

import re
from dataclasses import dataclass, field

from marginlab_grader.notebook.cells import Cell, grade_id, parse_notebook
from marginlab_grader.plumbing.files import digest
from marginlab_grader.record.kept_files import read_file
from marginlab_grader.standings.rows import Standing
from marginlab_grader.steps.opening import OpenCourse

ADDED_CODE, ADDED_TEXT = "added code", "added text"
LONGEST = 10_000  # characters of an answer that are compared
MOST_CELLS = 500
DEFINED = re.compile(r"(?m)^def (\w+)")
COUNTED_ID = re.compile(r".{,7}|.{65,}|\D*\d{1,4}|0000.*")  # two editors could both make it up
SOLUTION_MARK = re.compile(
    r"(?m)^[ \t]*(### BEGIN SOLUTION|### BEGIN HIDDEN TESTS|hidden_points\(|\*\*Rubric\.\*\*)"
)


@dataclass
class Writing:
    student: str
    label: str
    code: dict[str, str] = field(default_factory=dict)  # by question
    text: dict[str, str] = field(default_factory=dict)  # by question
    wrong_outputs: dict[str, str] = field(default_factory=dict)  # digests, if no known mistake
    cell_ids: set[str] = field(default_factory=set)
    solution_marks: set[str] = field(default_factory=set)
    file: str = ""  # its digest

    def answer(self, question: str) -> str:
        return self.code.get(question) or self.text.get(question, "")


def read_work(current: OpenCourse, row: Standing) -> Writing:
    """Raises Unreadable."""
    assert row.card and row.grading
    graded, attempt = current.record.autograded(row.grading), row.card.attempt
    work = Writing(row.student, row.label)
    _add_answers(work, graded["cells"][:MOST_CELLS])
    exercises = row.result.exercises if row.result else {}
    work.wrong_outputs = {n: each.behaviour for n, each in exercises.items() if each.behaviour}
    # Grading renumbers the cells and puts the tests back, so the rest comes from the file itself.
    names = {attempt.notebook, *(f"{name}.ipynb" for name in row.grading.notebooks)}
    files = [read_file(current.course, attempt, n) for n in sorted(names & attempt.files.keys())]
    cells = [cell for file in files for cell in parse_notebook(file)["cells"][:MOST_CELLS]]
    work.cell_ids, work.solution_marks = random_ids(cells), solution_marks(cells)
    work.file = digest(*files)
    return work


def random_ids(cells: list[Cell]) -> set[str]:
    """Colab keeps a cell's id in its metadata."""
    ids = (each.get("id") for cell in cells for each in (cell, cell["metadata"]))
    return {each for each in ids if isinstance(each, str) and not COUNTED_ID.fullmatch(each)}


def solution_marks(cells: list[Cell]) -> set[str]:
    return {mark for cell in cells for mark in SOLUTION_MARK.findall(cell["source"][:LONGEST])}


def _add_answers(work: Writing, cells: list[Cell]) -> None:
    """Demonstrations and practice cells are left out, edited or not."""
    added_code, added_text = [], []
    for cell in cells:
        role, source = cell["metadata"].get("marginlab", {}).get("role"), cell["source"][:LONGEST]
        if role in ("answer", "written"):
            (work.code if cell["cell_type"] == "code" else work.text)[grade_id(cell)] = source
        elif role == "own":
            added_code.append(source)
        elif role == "note":
            added_text.append(source)
    unused = [source for source in added_code if not _join_its_answer(work, source)]
    work.code[ADDED_CODE] = "\n\n".join(unused)[:LONGEST]
    work.text[ADDED_TEXT] = "\n\n".join(added_text)[:LONGEST]


def _join_its_answer(work: Writing, source: str) -> bool:
    """An added cell belongs to each answer that it defines, or that calls what it defines."""
    names = set(DEFINED.findall(source)[:20])
    answers = [question for question in work.code if question in names] or [
        question for question, code in work.code.items() if any(f"{n}(" in code for n in names)
    ]
    for question in answers:
        work.code[question] = f"{work.code[question]}\n\n{source}"[:LONGEST]
    return bool(answers)
