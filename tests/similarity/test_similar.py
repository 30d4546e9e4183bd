"""`marginlab similar`. Large classes are compared without being graded."""

import copy
import random
from dataclasses import replace

import pytest

from marginlab_grader.notebook.sources import read_source
from marginlab_grader.pages.templating import template
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.similarity.evidence import Exhibit, Pair
from marginlab_grader.similarity.handout import Handout
from marginlab_grader.similarity.pairs import compare, similar_pairs, write_similar
from marginlab_grader.similarity.structure import shapes_of
from marginlab_grader.similarity.work import Writing
from marginlab_grader.steps.opening import opened
from tests.support import copying
from tests.support.copying import (
    as_notebook,
    disguised,
    independent_class,
    names_of,
    plant_copies,
    pooled_class,
)
from tests.support.courses import auto_scores, marginlab, read_csv, submit
from tests.support.notebooks import ACTIVE_TEXTS, LESSON, RIGHT, add, blank, code
from tests.support.pages import Page

REMARK = "my brother says that a flat seesaw tips whichever way the heavier twin happens to lean"
FIRST_TWO = frozenset(("s0", "s1"))


@pytest.fixture(scope="module")
def handout():
    return copying.handout()


@pytest.fixture
def works():
    return independent_class(40, random.Random(0))


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.slow
def test_nine_of_ten_disguised_copies_are_in_the_top_fifteen(handout, seed):
    rng = random.Random(seed)
    works = independent_class(300, rng)
    planted = plant_copies(works, rng)
    assert len(planted.keys() & names_of(compare(works, handout)[:15])) >= 9


@pytest.mark.parametrize(
    ("simulated", "size"),
    [
        *(
            (simulated, size)
            for simulated in (independent_class, pooled_class)
            for size in (1, 5, 12)
        ),
        (pooled_class, 300),
        pytest.param(independent_class, 300, marks=pytest.mark.slow),
    ],
)
def test_a_class_with_no_copying_gives_at_most_three_pairs(handout, simulated, size):
    assert len(compare(simulated(size, random.Random(0)), handout)) <= 3


@pytest.mark.parametrize(("size", "ring"), [(5, 2), (5, 3), (12, 3), (60, 6)])
def test_everyone_in_a_ring_is_named_and_nobody_else(handout, size, ring):
    rng = random.Random(0)
    works = independent_class(size, rng)
    works[1:ring] = [disguised(works[0], each, "renamed", rng) for each in works[1:ring]]
    named = frozenset().union(*names_of(compare(works, handout)))
    assert named == {work.student for work in works[:ring]}


@pytest.mark.slow
def test_a_large_ring_is_not_listed_pair_by_pair(handout):
    works = independent_class(120, random.Random(0))
    works[:12] = [replace(works[0], student=each.student, file="same") for each in works[:12]]
    ring = [pair for pair in compare(works, handout) if "identical" in pair.evidence]
    assert len(frozenset().union(*names_of(ring))) == 12
    assert len(ring) <= 3 * 12


@pytest.mark.parametrize("change", ["renamed", "padded", "split_up", "with_a_helper"])
def test_a_disguise_leaves_the_shape_of_code_alone(change):
    source, other = RIGHT["train_perceptron"], copying.LISTED["train_perceptron"][1]
    changed = getattr(copying, change)(source, random.Random(0))
    shapes = [shapes_of(each, "train_perceptron") for each in (source, changed, other)]
    assert len(shapes[0] ^ shapes[1]) < 0.1 * len(shapes[0]) < len(shapes[0] ^ shapes[2])


def test_one_unusual_comment_is_enough_unless_a_release_gave_it(handout, works):
    for work in works[:2]:
        work.code["predict"] += f"    # {REMARK}\n    # {REMARK[::-1]}\n"
    (pair,) = compare(works, handout)
    assert names_of([pair]) == [FIRST_TWO]
    assert pair.evidence.startswith("predict: comments alike")
    assert REMARK in pair.exhibits[0].left
    assert "The label of each row" not in pair.exhibits[0].left
    released = [*blank()["cells"], code(f"# {REMARK}\n# {REMARK[::-1]}")]
    assert compare(works, Handout(released, [], copying.LISTED)) == []


def test_rare_wrong_outputs_count_and_common_ones_do_not(handout, works):
    outputs = {name: f"wrong {name}" for name in copying.CODE}
    for work in works[:2]:
        work.wrong_outputs = outputs
    (pair,) = compare(works, handout)
    assert "the same unlisted wrong outputs" in pair.evidence
    for work in works[:20]:
        work.wrong_outputs = outputs
    assert compare(works, handout) == []


def test_an_id_counts_only_if_few_have_it(handout, works):
    for work in works[:20]:
        work.cell_ids = {"5f1c09ab"}
    for work in works[:2]:
        work.cell_ids.add("e07d44c2")
    (pair,) = compare(works, handout)
    assert pair.evidence.startswith("the same random id on an added cell")


def test_an_identical_file_counts_even_between_two_but_not_if_blank(handout, works):
    twins = [replace(works[0], student=name, file="same") for name in ("s0", "s1")]
    assert names_of(compare(twins, handout)) == [FIRST_TWO]
    stubs = {"written_averaging": "YOUR ANSWER HERE"}
    works[:2] = [Writing(name, name, text=stubs, file="same") for name in ("s0", "s1")]
    assert compare(works, handout) == []


def test_the_model_answers_are_recognised_but_not_one_line_of_them(handout, works):
    model = handout.solutions.text["written_averaging"].partition("**Rubric")[0]
    for work in works[:2]:
        work.text["written_averaging"] = copying.paraphrased(model, random.Random(0))
    works[2].code = {name: copying.renamed(each, random.Random(0)) for name, each in RIGHT.items()}
    works[3].code |= {name: RIGHT[name] for name in copying.CODE[:4]}
    expected = {frozenset((name, "solutions")) for name in ("s0", "s1", "s2")}
    assert set(names_of(compare(works, handout))) == expected


@pytest.mark.slow
def test_broken_code_is_compared_as_typed(handout, works):
    broken = ["def predict(:", "(" * 9000, "x = " + "1 + " * 2400 + "1", "\0", "def f(): f(f())"]
    for work, text in zip(works[2:], broken, strict=False):
        work.code["predict"] = text
    works[0].code = {name: f"{text}  )" for name, text in works[0].code.items()}
    works[1].code = copy.copy(works[0].code)
    assert names_of(compare(works, handout)) == [FIRST_TWO]


def test_students_text_stays_text_in_the_report():
    hostile = "\n".join(ACTIVE_TEXTS)
    exhibits = [Exhibit("wording alike", "written_x", hostile, hostile, each) for each in (0, 1)]
    page = template("similar.html").render(pairs=[Pair("a", "b", hostile, "B", 1, exhibits)] * 23)
    assert Page(page).active == []
    assert page.count("<details") == 20
    assert "And 3 more" in page
    assert "<mark>&lt;script&gt;" in page


@pytest.mark.slow
def test_it_refuses_ungraded_work_and_the_courses_own_tables(course, works):
    submit(course, "a", as_notebook(works[0]))
    with pytest.raises(UserError, match="No work in 01_perceptron is graded yet"):
        write_similar(course, LESSON, course.root / "similar.csv")
    with pytest.raises(UserError, match="would replace"):
        write_similar(course, LESSON, course.root / "partners.csv")
    with opened(course) as current:
        assert similar_pairs(current, current.standings(LESSON)) == []


@pytest.mark.slow
def test_the_command_on_a_graded_class(course, grade, works):
    notebooks = [as_notebook(work) for work in works]
    added = code("print(1)") | {"id": "9c41e7d0"}
    handed_in = {
        "-twin": notebooks[0],
        "twin": notebooks[0],
        "partner1": notebooks[1],
        "partner2": notebooks[1],
        "lender": add(notebooks[2], "predict", added),
        "borrower": add(notebooks[3], "predict", added),
        "finder": read_source(course.source(LESSON)),
        "unreadable": b"%PDF",
    }
    for student, notebook in handed_in.items():
        submit(course, student, notebook)
    (course.root / "partners.csv").write_text(
        f"lesson,group,student\n{LESSON},g,partner1\n{LESSON},g,partner2\n"
    )
    grade(course)
    submit(course, "latecomer", notebooks[0])
    marks = auto_scores(course)
    said = marginlab("similar", "1", "--out", "similar.csv", cwd=course.root).stdout
    rows = read_csv(course.root / "similar.csv")
    assert [(row["student_a"], row["student_b"]) for row in rows] == [
        ("finder", "solutions"),
        ("'-twin", "twin"),
        ("borrower", "lender"),
    ]
    assert "BEGIN HIDDEN TESTS" in rows[0]["evidence"]
    assert rows[1]["evidence"].startswith("the two files are identical")
    assert "Not graded yet, so not compared: latecomer." in said
    assert "of another lesson, so not compared: unreadable." in said
    assert auto_scores(course) == marks
