"""The ungraded parts of each lesson: they can be done, and grading takes no notice of them."""

import re

import pytest

from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import PRACTICE_TAG, grade_id, tags_of
from marginlab_grader.notebook.definitions import names_defined
from marginlab_grader.publish.source import LEAD, quick_question
from tests.support.catalogue import each_lesson
from tests.support.lessons import Lesson
from tests.support.notebooks import AUTOMATIC, RIGHT, answering, mistake, solved, total

SUGGESTION = re.compile(r"Change\s+`([^`]+)`\s+to\s+`([^`]+)`")


def practice_cells(cells):
    return [cell for cell in cells if PRACTICE_TAG in tags_of(cell)]


@pytest.mark.slow
@each_lesson
def test_each_practice_cell_fails_as_given_and_passes_with_the_folded_change(lesson):
    lesson = Lesson(lesson)
    cells = practice_cells(lesson.cells)
    for cell, verdict in zip(cells, ["Fixed:", "Target met:"], strict=True):
        folds = lesson.cells[lesson.cells.index(cell) + 1].source
        old, new = SUGGESTION.search(folds).groups()
        assert cell.source.count(old) == 1
        assert lesson.run(cell.source).output.endswith(f"{verdict} False\n")
        assert lesson.run(cell.source, edit=(old, new)).output.endswith(f"{verdict} True\n")


@each_lesson
def test_a_lesson_sets_each_task_asks_for_predictions_and_ends_with_reading(lesson):
    cells, exercises = Lesson(lesson).cells, exercises_of(lesson)
    text = "\n\n".join(cell.source for cell in cells)
    assert re.findall(r"### Exercise \d: `(\w+)`\n\n[A-Z]", text) == list(exercises)
    assert text.count(LEAD) >= 3
    assert "chapter" in cells[-2].source.partition("## Further reading")[2]
    # Grading stops at the last check, so it never runs what lies below.
    last_graded = max(at for at, cell in enumerate(cells) if grade_id(cell))
    for cell in practice_cells(cells):
        assert cells.index(cell) > last_graded
        assert not names_defined(cell.source) & set(exercises)


@pytest.mark.parametrize(
    "text",
    [
        "Why?\n\n- [x] One.\n  Reply.",
        "Why?\n\n- [ ] One.\n  Reply.\n- [ ] Two.\n  Reply.",
        "Why?\n\n- [x] One.\n  Reply.\n- [ ] Two.\n  Reply.\n- [ ] No reply.",
    ],
)
def test_a_malformed_quick_question_is_refused(text):
    with pytest.raises(ValueError, match="A quick question needs"):
        quick_question(text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "typed",
    [
        "while True: pass",
        "def broken(:",
        "import os; os._exit(1)",
        "np = check = None\ncheck = 3",
        "# the fault was that the sign of the bias was wrong",
        "from sklearn.preprocessing import scale\nimport no_such_package",
    ],
)
def test_nothing_typed_into_practice_moves_a_mark_or_raises_a_flag(marked, typed):
    notebook = answering(*RIGHT)  # the written answers are blank, so stray text would be flagged
    for cell in practice_cells(notebook["cells"]):
        cell["source"] += f"\n{typed}"
    result = marked(notebook).result
    assert (total(result), result.flags, result.repairs) == (AUTOMATIC, [], [])
    assert result.cell_errors == []


@pytest.mark.slow
def test_a_practice_cell_never_replaces_an_answer_but_may_supply_a_missing_one(marked):
    for notebook, typed in [
        (solved(), mistake("predict", "bias_forgotten")),
        (answering(*list(RIGHT)[1:]), RIGHT["predict"]),
    ]:
        practice_cells(notebook["cells"])[0]["source"] += f"\n{typed}"
        result = marked(notebook).result
        assert (result.exercises["predict"].credit, result.flags) == (1, [])
