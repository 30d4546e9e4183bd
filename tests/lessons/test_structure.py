"""Each lesson has a short main path, and all that is optional comes after it."""

import re
from collections import Counter

from marginlab.checking.key import public_lessons
from marginlab_grader.notebook.cells import grade_id
from tests.support.catalogue import each_lesson
from tests.support.lessons import Lesson

PROBLEMS, HALFWAY = "## Problems to work on paper", "## Halfway: a good place to stop"
MOST_WORDS = 3300


def main_path(lesson):
    cells = Lesson(lesson).cells
    return cells[: [cell.source.startswith(PROBLEMS) for cell in cells].index(True)]


def words_in(cells):
    """What a student reads, with the hints and the replies. A formula counts as one word."""
    text = " ".join(c.source for c in cells if c.cell_type == "markdown" and not grade_id(c))
    text = re.sub(r"\$\$.+?\$\$|\$.+?\$", "x", text, flags=re.DOTALL)
    return sum(any(map(str.isalnum, word)) for word in re.sub(r"<.+?>", " ", text).split())


@each_lesson
def test_the_main_path_is_short_and_has_a_stop_near_its_middle(lesson):
    cells = main_path(lesson)
    stop = [cell.source.startswith(HALFWAY) for cell in cells].index(True)
    assert words_in(cells) <= MOST_WORDS
    assert 0.4 < words_in(cells[:stop]) / words_in(cells) < 0.65


@each_lesson
def test_nothing_optional_comes_before_anything_graded(lesson):
    main = main_path(lesson)
    rest = Lesson(lesson).cells[len(main) :]
    assert [cell.source for cell in main if "## Optional" in cell.source] == []
    assert [grade_id(cell) for cell in rest if grade_id(cell)] == []
    _, *headings, last = re.findall(r"(?m)^## (.+)", "\n".join(cell.source for cell in rest))
    assert ({each.partition(":")[0] for each in headings}, last) == (
        {"Optional"},
        "Further reading",
    )


@each_lesson
def test_a_lesson_has_five_or_six_paper_problems_with_folded_solutions(lesson):
    problems = re.split(r"\*\*Problem \d\.\*\*", Lesson(lesson).prose)[1:]
    assert len(problems) in (5, 6)
    for problem in problems:
        asked, _, solution = problem.partition("<details><summary>Solution</summary>")
        assert (r"\boxed" in asked, r"\boxed" in solution) == (False, True)


def test_the_right_choice_of_a_quick_question_falls_anywhere():
    prose = "".join(Lesson(name).prose for name in public_lessons())
    places = Counter(re.findall(r"<summary>\((\w)\)[^\n]+\n\n\*\*Right\.", prose))
    assert min(places[letter] for letter in "abc") >= places.total() / 4
