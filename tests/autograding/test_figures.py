"""What students' code draws reaches Formgrader, the markers and the student, and nothing hidden."""

import base64
import io
import json
import re

import pytest
from PIL import Image

from marginlab_grader.notebook.outputs import CUT, SafeOutputs
from tests.support.homework import IMPORTS, answered, cell, notebook
from tests.support.pages import Page

pytestmark = pytest.mark.slow

TEST = """\
assert halve(4) == 2, 'Half of 4 is 2.'
### BEGIN HIDDEN TESTS
assert halve(918273)
### END HIDDEN TESTS"""
PLOT = "plt.bar(['a', 'b'], [halve(2), 2])\npd.DataFrame({'<script>ran()</script>': [1]})"
SPY = "seen = []\ndef halve(n):\n    seen.append(n)\n    return 3"
SHOWING_ALL = "print(seen); plt.figure(figsize=(len(seen), 1)); plt.plot(seen); pd.DataFrame(seen)"


@pytest.fixture
def plots(tiny):
    source = notebook(
        cell(IMPORTS, "imports"),
        cell("## One\n\nWrite `halve`, please.", kind="markdown"),
        cell("def halve(n):\n    return n // 2", "halve", solution=True),
        cell(TEST, "test_halve", 1),
        cell("Now draw it.", kind="markdown"),
        cell(PLOT, "plot", 2, solution=True),
    )
    tiny.write("solutions/plots/plots.ipynb", source)
    tiny.run("release", "plots", "--out", "students.zip")

    def hand_in(**students):
        released = tiny.root / "notebooks/plots/plots.ipynb"
        files = {f"{s}.ipynb": answered(released, **answers) for s, answers in students.items()}
        tiny.graded(files, lesson="plots")
        tiny.run("mark", "plots", "--out", "pages")
        return (tiny.root / "pages/plots-marker.html").read_text("utf-8")

    return hand_in


def pictures(page):
    found = re.findall(r"data:image/png;base64,([\w+/=]+)", page)
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in found]


def test_a_figure_and_a_table_reach_all_three_and_other_data_is_another_answer(tiny, plots):
    right, other = "def halve(n):\n    return n // 2", "def halve(n):\n    return 2"
    markers = plots(a={"halve": right, "plot": PLOT}, b={"halve": other, "plot": PLOT})
    assert (len(pictures(markers)), markers.count("<template>")) == (2, 2)
    page = tiny.page("a", "plots")
    assert (len(pictures(page)), "<th>&lt;script&gt;" in page, Page(page).active) == (1, True, [])
    shown = json.loads((tiny.root / "autograded/a/plots/plots.ipynb").read_bytes())["cells"][-1]
    assert sorted(kind for each in shown["outputs"] for kind in each["data"]) == [
        "image/png",
        "text/html",
    ]


def test_feedback_has_the_question_and_the_visible_error_and_no_hidden_input(tiny, plots):
    spy = SPY.replace("return 3", "return n // 2")
    markers = plots(a={"halve": SPY, "plot": "0"}, b={"halve": spy, "plot": SHOWING_ALL})
    page = tiny.page("a", "plots")
    assert "Write <code>halve</code>" in page and "AssertionError: Half of 4 is 2." in page
    page = tiny.page("b", "plots")
    assert "918273" in markers and "918273" not in page
    assert pictures(page)[0].width < pictures(markers)[0].width


def test_svg_becomes_a_picture_or_a_note_and_html_loses_all_but_its_table(plots):
    drawing = """\
%config InlineBackend.figure_format = 'svg'
from IPython.display import HTML, SVG
display(SVG('<svg onload="ran()"/>'), HTML('<table onclick=ran()><tr><td><img src=x>cell</table>'))
plt.plot([1]);"""
    markers = plots(a={"plot": drawing})
    shown = re.search(r"(?s)<template>.*?</pre>(.*)</template>", markers)[1]
    assert "SVG picture, which is not shown" in shown and "<td>cell</td>" in shown
    assert len(pictures(shown)) == 1 and "ran()" not in shown and "<svg" not in shown


def test_a_picture_is_encoded_afresh_and_too_many_leave_a_note():
    Image.effect_noise((300, 300), 99).save(file := io.BytesIO(), "PNG")
    sent = {"image/png": base64.b64encode(file.getvalue() + b"<script>").decode()}
    damaged = {"image/png": base64.b64encode(b"<svg/>").decode()}
    first, second, *_, last = outputs = SafeOutputs().of((damaged, *[sent] * 40), False)
    assert first["data"] == {"text/plain": "[A picture that is damaged.]"}
    assert b"<script>" not in base64.b64decode(second["data"]["image/png"])
    assert last["data"] == {"text/plain": CUT} and len(json.dumps(outputs)) < 4.1 * 2**20
