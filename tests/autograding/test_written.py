"""A written answer reaches the marker, wherever it is and whatever it holds."""

import base64
import json
import unicodedata

import pytest

from marginlab_grader.notebook.cells import parse_notebook
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.report import write_report
from tests.support.courses import collect_zip
from tests.support.notebooks import (
    AUTOMATIC,
    LESSON,
    RIGHT,
    WRITTEN,
    add,
    cell,
    code,
    position,
    predict,
    solved,
    starting_with,
    text,
    total,
)
from tests.support.pages import page_of

NAME, STUB = "written_averaging", "YOUR ANSWER HERE"
CHINESE = "因为初始权重为零，所以间隔为零"
PNG = base64.b64encode(b"\x89PNG a picture").decode()


def shown(done):
    return cell(parse_notebook(done.notebook.encode()), NAME)


def question(notebook):
    return notebook["cells"][position(notebook, NAME) - 1]


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize("typed", [CHINESE, "\n\nThe last one.", " yes", "\n$1/T$", "\nالمتوسط"])
def test_text_at_the_end_of_the_question(marked, typed, stripped):
    notebook = solved(**{NAME: STUB})
    question(notebook)["source"] += typed
    for each in notebook["cells"] if stripped else ():
        each |= {"metadata": {}, "id": ""}
    done = marked(notebook)
    assert (done.result.scores[NAME], shown(done)["source"]) == (None, typed.strip())


def test_text_in_place_of_the_question_or_as_well_as_the_answer(marked):
    notebook = solved(**{NAME: STUB})
    question(notebook)["source"] = "平均"
    assert shown(marked(notebook))["source"] == "平均"
    notebook = solved()
    question(notebook)["source"] += CHINESE
    assert shown(marked(notebook))["source"] == f"{CHINESE}\n\n{WRITTEN[NAME]}"


@pytest.mark.parametrize(
    "typed",
    [CHINESE, "# the mean is much steadier", "print('It is one term in T.')", "It is, as I said."],
)
@pytest.mark.parametrize("where", ["below", "at the end", "in a check", "in a demonstration"])
def test_text_in_a_code_cell(marked, where, typed):
    notebook = solved(**{NAME: STUB})
    if where == "below":
        add(notebook, NAME, code(typed))
    elif where == "at the end":
        notebook["cells"].append(code(typed))
    else:
        target = cell(notebook, "test_predict") if where == "in a check" else notebook["cells"][-1]
        target["source"] += f"\n{typed}"
    done = marked(notebook)
    assert (done.result.scores[NAME], total(done.result)) == (None, AUTOMATIC)
    assert typed in done.notebook


def test_code_and_its_comments_do_not_hide_a_true_blank(marked):
    notebook = solved(**{NAME: STUB}, predict=starting_with(RIGHT["predict"], "# all the scores"))
    assert (
        marked(
            add(
                notebook,
                "setup",
                code("import os  # for paths\nos.chdir('C:/Users/me/hw')"),
                code("def broken(:"),
            )
        ).result.scores[NAME]
        == 0
    )


MACOS, ACCENT = "Screenshot 9.41\u202fPM.png", unicodedata.normalize("NFD", "preuve é.png")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (f"![{MACOS}](attachment:{MACOS})", MACOS),
        ("![a](attachment:Screenshot%209.41%E2%80%AFPM.png)", MACOS),
        ("![one, two](attachment:one,two.png)", "one,two.png"),
        (f"![{ACCENT}](attachment:preuve%20%C3%A9.png)", ACCENT),
        ("![](attachment:my%20proof.png)", "my proof.png"),
        ("![a [1]](<attachment:image (1).png> 'title')", "image (1).png"),
        ('<img src="attachment:p.png" width="300">', "p.png"),
        ("<IMG alt=x src='attachment:a&amp;b.png'/>", "a&b.png"),
        (f"![](data:image/png;base64,{PNG})", ""),
        (f'<img src="data:image/png;base64,{PNG}">', ""),
        (f"![][image1]\n\n[image1]: <data:image/png;base64,{PNG}>", ""),
    ],
)
def test_a_picture_in_each_form(marked, source, name):
    notebook = solved(**{NAME: source})
    cell(notebook, NAME)["attachments"] = {name: {"image/png": [PNG[:8], "\n", PNG[8:]]}}
    done = marked(notebook)
    ((kept, picture),) = shown(done)["attachments"].items()
    assert (picture, done.result.flags) == ({"image/png": PNG}, [])
    assert shown(done)["source"].strip() == f"![picture](attachment:{kept})"


def test_pictures_of_one_name_in_two_cells_and_one_in_a_file(graded_with):
    pasted = "![](attachment:image.png)"
    notebook = solved(**{NAME: pasted + " ![](proof.png)"})
    cell(notebook, NAME)["attachments"] = {"image.png": {"image/png": PNG}}
    add(notebook, NAME, text(pasted + ".") | {"attachments": {"image.png": {"image/png": "AAAA"}}})
    assert len(shown(graded_with(notebook, **{"proof.png": "png"}))["attachments"]) == 3
    assert "a picture that did not come with it" in graded_with(notebook).result.flags[0]


@pytest.mark.slow
def test_pictures_and_half_an_emoji_reach_the_page(course, grade):
    half = "\ud83d"
    notebook = solved(
        **{
            NAME: f"So {half} ${half}$ &#xd83d; $\\text{{&#xd83d;}}$ "
            f"![](data:image/png;base64,{PNG})"
        },
        predict=predict("print('\\ud83d')", "raise ValueError('\\ud83d')"),
    )
    cell(notebook, NAME)["attachments"] = {half: {"image/png": half}}
    collect_zip(course, {"a.ipynb": json.dumps(notebook).encode()})
    assert total(grade(course).results["a"]) == AUTOMATIC - 1
    assert "1 pages" in write_feedback(course, [LESSON])[0]
    assert f'src="data:image/png;base64,{PNG}"' in page_of(course, "a")
    assert write_report(course, LESSON).is_file()


def test_an_answer_in_a_file_of_its_own_or_in_a_cells_output(graded_with):
    blank_answer = solved(**{NAME: STUB})
    result = graded_with(blank_answer, **{"answers.PDF": "", "README.md": ""}).result
    assert (result.scores[NAME], "but answers.PDF in submitted/" in result.flags[0]) == (None, True)
    assert graded_with(blank_answer, **{"README.md": ""}).result.scores[NAME] == 0
    drawn = code("Image('C:/me/q2.png')") | {"outputs": [{"data": {"image/png": PNG}}]}
    assert list(shown(graded_with(add(blank_answer, NAME, drawn)))["attachments"].values()) == [
        {"image/png": PNG}
    ]
