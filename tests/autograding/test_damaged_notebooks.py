"""What students do to files and cells. Each gets the marks of the undamaged notebook."""

import json

import nbformat
import pytest

from marginlab_grader.notebook.cells import grade_id, parse_notebook
from tests.support.notebooks import (
    AUTOMATIC,
    RIGHT,
    WRITTEN,
    add,
    as_bytes,
    blank,
    cell,
    code,
    copy_of,
    mistake,
    position,
    remove,
    solved,
    text,
)

NO_BIAS = mistake("predict", "bias_forgotten")
DAMAGES = []


def damage(function):
    DAMAGES.append(function)
    return function


@damage
def answer_copied_and_mended(nb):
    add(nb, "predict", copy_of(nb, "predict"))
    cell(nb, "predict")["source"] = NO_BIAS


@damage
def answer_copied_below_its_test_and_spoilt(nb):
    add(nb, "test_predict", copy_of(nb, "predict", NO_BIAS))


@damage
def answer_split(nb):
    add(nb, "predict", copy_of(nb, "predict", "def predict(w, b, X):\n    return side(X @ w + b)"))
    cell(nb, "predict")["source"] = "def side(f):\n    return np.where(f < 0, -1, 1)"


@damage
def old_attempt_switched_off(nb):
    add(nb, "predict", copy_of(nb, "predict", NO_BIAS) | {"cell_type": "raw"})


@damage
def check_copied(nb):
    add(nb, "test_predict", copy_of(nb, "test_predict"))


@damage
def schema_missing_or_old(nb):
    del cell(nb, "predict")["metadata"]["nbgrader"]["schema_version"]
    cell(nb, "test_predict")["metadata"]["nbgrader"]["schema_version"] = 2


@damage
def metadata_stripped(nb):
    for each in nb["cells"]:
        each["metadata"] = {}


@damage
def metadata_and_ids_stripped(nb):
    for each in nb["cells"]:
        del each["metadata"], each["id"]


@damage
def stripped_and_from_an_earlier_wording(nb):
    metadata_and_ids_stripped(nb)
    for each in nb["cells"]:
        if each["cell_type"] == "markdown" and len(each["source"]) > 200:
            each["source"] = each["source"].replace(" the ", " a ", 1)


@damage
def check_deleted(nb):
    remove(nb, "test_train_perceptron")


@damage
def setup_deleted(nb):
    remove(nb, "setup")


@damage
def setup_moved_to_the_end(nb):
    nb["cells"].append(remove(nb, "setup"))


@damage
def check_moved_above_its_answer(nb):
    add(nb, "setup", remove(nb, "test_perceptron_update"))


@damage
def answer_moved_below_one_that_calls_it(nb):
    nb["cells"].append(remove(nb, "perceptron_update"))


@damage
def answers_retyped_in_new_cells(nb):
    for name, make in [("predict", code), ("written_first_step", text)]:
        nb["cells"][position(nb, name)] = make(cell(nb, name)["source"])


@damage
def answer_retyped_at_the_end(nb):
    nb["cells"].append(code(remove(nb, "predict")["source"]))


@damage
def answers_typed_below_the_untouched_stubs(nb):
    for name, after, make in [
        ("predict", "test_predict", code),
        ("written_averaging",) * 2 + (text,),
    ]:
        add(nb, after, make(cell(nb, name)["source"]))
        cell(nb, name)["source"] = cell(blank(), name)["source"]


@damage
def answer_typed_into_its_check(nb):
    cell(nb, "test_predict")["source"] = RIGHT["predict"] + '\ncheck("predict")'
    cell(nb, "predict")["source"] = cell(blank(), "predict")["source"]


@damage
def other_kernel(nb):
    nb["metadata"]["kernelspec"]["name"] = "conda-env-ml"


@damage
def cell_types_changed(nb):
    cell(nb, "predict")["cell_type"] = "markdown"
    cell(nb, "written_averaging")["cell_type"] = "code"
    cell(nb, "test_predict")["cell_type"] = "raw"


@damage
def colab_import_above_the_function(nb):
    lines = "from google.colab import drive\ndrive.mount('/content')\n"
    cell(nb, "predict")["source"] = lines + RIGHT["predict"]


@pytest.mark.parametrize("spoil", DAMAGES, ids=lambda function: function.__name__)
def test_damage_costs_nothing_and_is_noted(marked, spoil):
    notebook = solved()
    spoil(notebook)
    done = marked(json.dumps(notebook).encode())
    assert done.result.scores == marked(solved()).result.scores
    assert done.result.repairs
    autograded = nbformat.reads(done.notebook, 4)
    nbformat.validate(autograded)
    names = list(filter(None, map(grade_id, autograded.cells)))
    assert sorted(names) == sorted(filter(None, map(grade_id, blank()["cells"])))
    assert {name: cell(autograded, name)["source"] for name in WRITTEN} == WRITTEN


def test_a_clean_notebook_has_full_marks_and_no_remarks(marked):
    result = marked(solved()).result
    assert sum(filter(None, result.scores.values())) == AUTOMATIC
    assert [result.scores[name] for name in WRITTEN] == [None, None]
    assert result.repairs + result.flags + result.cell_errors + result.blank == []


def test_a_blank_notebook_earns_nothing_and_needs_no_marker(marked):
    result = marked(blank()).result
    assert set(result.scores.values()) == {0}
    assert result.repairs + result.flags == []


def test_the_last_definition_above_the_test_counts_and_the_other_is_flagged(marked):
    notebook = solved()
    result = marked(add(notebook, "predict", copy_of(notebook, "predict", NO_BIAS))).result
    assert result.scores["test_predict"] == 0
    assert "more than one definition" in result.flags[0]


def test_a_written_answer_in_the_wrong_place_is_never_scored_zero(marked):
    notebook = solved(written_averaging="YOUR ANSWER HERE")
    notebook["cells"].append(text("About averaging: the mean is steadier."))
    done = marked(notebook)
    assert done.result.scores["written_averaging"] is None
    assert "written_averaging is blank" in done.result.flags[0]
    assert "the mean is steadier" in done.notebook


def test_all_the_answers_in_one_cell_of_a_new_notebook(marked):
    result = marked({"cells": [code("\n".join(RIGHT.values()))]}).result
    assert sum(filter(None, result.scores.values())) == AUTOMATIC


@pytest.mark.parametrize(
    "saved", [lambda b: b"\xef\xbb\xbf" + b, lambda b: b.decode().encode("utf-16")]
)
def test_byte_order_marks(marked, saved):
    assert marked(saved(as_bytes(solved()))).result.scores == marked(solved()).result.scores


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_bytes(solved())[:9000], "cut short"),
        (b"", "empty"),
        (b"<!DOCTYPE html><html></html>", "web page"),
        (b"%PDF-1.7\n\xff\xfe", "PDF"),
        (RIGHT["predict"].encode(), "Python script"),
        (b'{"worksheets": []}', "no list of cells"),
        (b"[" * 100_000, "damaged"),
        (as_bytes({"cells": [code("1")] * 1001}), "limit of 1000 cells"),
        ('{"cells": [], "é": 1}'.encode("cp1252"), "UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_has_a_cause_and_no_score(marked, content, cause):
    done = marked(content)
    assert (done.result.status, set(done.result.scores.values())) == ("unreadable", {None})
    assert cause in done.result.cause
    assert cause in parse_notebook(done.notebook.encode())["cells"][0]["source"]


def test_another_lessons_notebook_is_named(marked):
    result = marked(solved("05_sgd")).result
    assert (result.status, result.cause) == ("wrong lesson", "it is the notebook of 05_sgd")
    assert set(result.scores.values()) == {None}
