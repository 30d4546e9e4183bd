"""An instructor edits a lesson in the middle of term."""

import re
import shutil

import nbformat
import numpy as np
import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.demo.students import filled_in
from marginlab_grader.exports.export import export
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.pages.explain import explain_marks
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.report import write_report
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.publish.bundle import release
from tests.support.courses import (
    autograded,
    class_standing,
    collect_zip,
    editing,
    exported,
    files_in,
    marginlab,
    mark_by_hand,
    read_csv,
    submit,
)
from tests.support.notebooks import (
    LESSON,
    RIGHT,
    WRITTEN,
    add,
    answering,
    cell,
    code,
    instructors_test,
    mistake,
    position,
    remove,
    set_points,
    solved,
    text,
    written_question,
)
from tests.support.pages import page_of, words_of
from tests.support.sheets import canvas_rows, save

pytestmark = pytest.mark.slow

AVERAGING = "written_averaging"
WRONG_UPDATE = mistake("perceptron_update", "label_left_out")


@pytest.fixture(scope="module")
def marked_class(new_course, tmp_path_factory, grade):
    course = Course.open(shutil.copytree(new_course.root, tmp_path_factory.mktemp("e") / "course"))
    work = {"a": solved(), "b": answering(*RIGHT, perceptron_update=WRONG_UPDATE)}
    collect_zip(course, {f"{name}.ipynb": each for name, each in work.items()})
    grade(course)
    mark_by_hand(course, "a", "written_first_step", 2)
    mark_by_hand(course, "a", AVERAGING, 1.5, "Nearly.")
    assert totals_of(course) == {"a": "14.5 of 15", "b": "9 of 15"}
    return course


@pytest.fixture
def course(marked_class, tmp_path):
    return Course.open(shutil.copytree(marked_class.root, tmp_path / "course"))


def totals_of(course):
    rows = exported(Course.open(course.root))
    return {name: f"{row['total'] or row['status']} of {row['max']}" for name, row in rows.items()}


def released(course):
    said = []
    release(course, [LESSON], course.root.parent / "students.zip", said.append)
    return "\n".join(said)


def test_saving_or_rewording_moves_nothing(course, grade):
    notebook = nbformat.read(course.source(LESSON), 4)
    notebook.metadata.language_info.version = "3.13.1"
    notebook.cells[0].source += " Reworded."
    cell(notebook, "setup").source += "\n# a comment"
    for each in notebook.cells:
        each.metadata.collapsed = False
    nbformat.write(notebook, course.source(LESSON))
    assert (released(course), grade(course).graded_now) == ("", 0)
    assert totals_of(course) == {"a": "14.5 of 15", "b": "9 of 15"}


def test_hidden_cases_are_kept_though_numpys_stream_changes(course, grade, monkeypatch):
    before = autograded(course, "b", LESSON).read_bytes()
    monkeypatch.setattr(
        np.random, "default_rng", lambda seed: np.random.Generator(np.random.MT19937(1))
    )
    with editing(course) as source:
        source["cells"][-2]["source"] += " Reworded."
    grade(course, force=True)
    assert autograded(course, "b", LESSON).read_bytes() == before
    course.seed_file.write_text("another seed")
    grade(course)
    assert autograded(course, "b", LESSON).read_bytes() != before


@pytest.mark.parametrize(
    ("decision", "totals"),
    [("excuse", ["14.5 of 15", "9 of 15"]), ("give", ["16.5 of 17", "11 of 17"])],
)
def test_a_question_added_after_the_hand_in_waits_for_a_person(course, grade, decision, totals):
    with editing(course) as source:
        add(source, AVERAGING, *written_question("written_new"))
    assert "2 submissions have no total until" in released(course)
    submit(course, "c", filled_in(read_source(course.released(LESSON)), RIGHT))
    grade(course)
    assert list(totals_of(course).values()) == [*["not yet marked of 17"] * 2, "11 of 17"]
    assert 'written_new = "excuse"' in exported(course)["b"]["flags"]
    with (course.root / "marginlab.toml").open("a") as settings:
        settings.write(f'[not_given.{LESSON}]\nwritten_new = "{decision}"\n')
    assert list(totals_of(course).values()) == [*totals, "11 of 17"]
    last_move = (course.root / f"history/{LESSON}.jsonl").read_text("utf-8").splitlines()[-1]
    said = {"excuse": "written_new is excused", "give": "written_new none → 2 (by [not_given])"}
    assert said[decision] in last_move
    course, out = Course.open(course.root), course.root / "out.csv"
    report = words_of(write_report(course, LESSON).read_text("utf-8"))
    rate = {"excuse": "Written: new (2 excused) 0% 1 ", "give": "Written: new 67% 2 1 "}
    assert rate[decision] in report and re.search(
        rf"graded {totals[0].replace(' of', '')} ", report
    )
    export(
        course,
        [LESSON],
        "canvas",
        out,
        save(course.root / "s.csv", canvas_rows({"b": "B"}, maximum="51")),
    )
    assert float(read_csv(out)[1]["Perceptron (901)"]) == {"excuse": 30.6, "give": 33}[decision]


def test_an_exercise_that_a_student_never_had_is_no_zero(course, grade):
    whole = course.source(LESSON).read_bytes()
    with editing(course) as source:
        remove(source, "add_bias_feature"), remove(source, "test_add_bias_feature")
    released(course)
    submit(course, "c", filled_in(read_source(course.released(LESSON)), RIGHT))
    course.source(LESSON).write_bytes(whole)
    assert grade(course).results["c"].not_given == ["test_add_bias_feature"]
    assert totals_of(course)["c"] == "not yet marked of 15"


def test_manual_marks_scale_with_their_points_and_survive_zero(course, grade):
    for points, total in [(4, "16 of 17"), (0, "13 of 13"), (1, "13.75 of 14")]:
        with editing(course) as source:
            set_points(source, AVERAGING, points)
        said = released(course)
        grade(course)
        assert totals_of(course)["a"] == total
    assert "→ 13.75 of 14 (stale): written_averaging is now worth 1, not 0" in said
    assert "written_averaging 0 → 0.75 (the manual mark, scaled)" in said


def test_a_reworded_question_stays_out_of_the_answers(course, grade):
    with editing(course) as source:
        asked = source["cells"][position(source, AVERAGING) - 1]
        asked["source"], asked["id"] = "### Written question 2\n\nWhy average?", "another-id"
        source["cells"][position(source, "written_first_step") - 1]["source"] = "What of m < 0?"
    released(course)
    results = grade(course, force=True).results
    assert (results["a"].flags + results["a"].repairs, results["b"].scores[AVERAGING]) == ([], 0)
    shown = read_source(autograded(course, "a", LESSON))
    assert {name: cell(shown, name)["source"] for name in WRITTEN} == WRITTEN
    write_feedback(course, [LESSON])
    assert "with a wrong label" in page_of(course, "a") and "Why average" not in page_of(
        course, "a"
    )


def test_removing_an_exercise_warns_and_keeps_follow_through(course, grade):
    with editing(course) as source:
        remove(source, "perceptron_update"), remove(source, "test_perceptron_update")
    said = released(course)
    assert "(train_perceptron) needs perceptron_update, which no cell defines" in said
    assert said.count("needs perceptron_update") == 4 and "mentions perceptron_update" in said
    assert "a: 14.5 of 15 → 12.5 of 13 (stale): perceptron_update was removed" in said
    grade(course)
    assert totals_of(course) == {"a": "12.5 of 13", "b": "9 of 13"}
    nbformat.validate(nbformat.read(autograded(course, "b", LESSON), 4))
    assert "2 pages" in write_feedback(course, [LESSON])[0] and write_report(course, LESSON)


def test_a_regrade_lists_who_moved_and_explain_shows_it_all(course, grade, capsys):
    collect_zip(
        course, {"b.ipynb": answering(*RIGHT, predict=mistake("predict", "bias_forgotten"))}
    )
    grade(course)
    moved = capsys.readouterr().out.splitlines()[-1]
    assert moved.startswith("  b: 9 of 15 (stale) → 10 of 15: attempt 2 counts now")
    assert "predict 1 → 0 (that attempt)" in moved
    said = marginlab("explain", "1", "b", cwd=course.root).stdout
    for part in (
        "2. b.ipynb",
        "← counts: it is the latest",
        "input ",
        "expected",
        "It is blank.",
        "→ 10 of 15",
    ):
        assert part in said
    said = "\n".join(explain_marks(course, LESSON, "a"))
    for part in (
        "14.5 of 15 (graded)",
        "1.5 of 2  by hand",
        "Comment: Nearly.",
        "none → 1.5 (by hand)",
    ):
        assert part in said


def test_an_lms_export_with_no_mark_fails_and_csv_does_not(course):
    with editing(course) as source:
        set_points(source, "test_predict", 2)
    done = marginlab("export", "--format", "canvas", "--out", "a.csv", cwd=course.root, check=False)
    assert (done.returncode, (course.root / "a.csv").exists()) == (1, False)
    assert "no mark to export" in done.stderr and "Run `marginlab grade`" in done.stderr
    assert totals_of(course) == {"a": "stale of 16", "b": "stale of 16"}


def test_text_is_locked_for_students_alone_and_a_model_answers_picture_stays_behind(course):
    with editing(course) as source:
        assert [c for c in source["cells"] if {"editable", "deletable"} & set(c["metadata"])] == []
        for each, name in [(cell(source, AVERAGING), "U0VDUkVU"), (source["cells"][0], "UFVCTElD")]:
            each["source"] += "\n![a](attachment:my%20a.png)"
            each["attachments"] = {"my a.png": {"image/png": name}}
    released(course)
    given = course.released(LESSON).read_text("utf-8")
    assert ("U0VDUkVU" in given, "UFVCTElD" in given) == (False, True)
    assert read_source(course.released(LESSON))["cells"][0]["metadata"]["editable"] is False


@pytest.mark.parametrize(
    ("added", "said"),
    [
        (
            instructors_test("test_accuracy", 'check("accuracy")', 1),
            "test_accuracy checks accuracy",
        ),
        (instructors_test("again", 'hidden_points("01_perceptron", "predict")', 1), "id test_NAME"),
        (code(RIGHT["predict"]), "would see the answer to predict, in cell"),
        (text("**Model answer.** It is 0."), "would see ..Model answer"),
    ],
)
def test_a_leak_or_a_test_of_nothing_is_refused(course, added, said):
    with editing(course) as source:
        add(source, "test_predict", added)
    class_standing(course)
    before = files_in(course.root)
    with pytest.raises(UserError, match=said):
        released(course)
    assert files_in(course.root) == before
