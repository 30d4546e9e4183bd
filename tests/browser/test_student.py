"""A student in JupyterLab."""

import json
import os
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.courses import BIN
from tests.support.jupyter import serving
from tests.support.notebooks import (
    LESSON,
    RIGHT,
    add,
    answering,
    as_bytes,
    blank,
    cell,
    code,
    mistake,
    predict,
    starting_with,
)

pytestmark = pytest.mark.slow

QUIET_LAB = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell is in the page
    "apputils-extension/notification": {"fetchNews": "false"},
}


def cell_with(page, text):
    return page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=text)).first


def run_cell(page, text, typing=None):
    cell = cell_with(page, text)
    cell.locator(".cm-content").click()
    if typing:
        page.keyboard.press("Control+A")
        page.keyboard.insert_text(typing)
    page.keyboard.press("Control+Enter")
    return cell.locator(".jp-OutputArea").first


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """`marginlab lab`: its folder, and a function that gives a notebook's address."""
    folder = tmp_path_factory.mktemp("lab")
    for name, settings in QUIET_LAB.items():
        path = folder / f"home/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    command = [BIN / "marginlab", "lab", "work", "--", "--no-browser"]
    env = os.environ | {"PATH": os.defpath}
    with serving(command, folder, folder / "home", env) as (url, token):
        yield (
            folder / "work",
            lambda name: f"{url}lab/workspaces/{name}/tree/{name}.ipynb?token={token}",
        )


def open_notebook(page, address):
    page.goto(address)
    expect(page.get_by_text("| Idle")).to_be_visible()


def save(page, name):
    with page.expect_response(
        lambda reply: f"/api/contents/{name}" in reply.url and reply.request.method == "PUT"
    ):
        page.keyboard.press("Control+S")


def slide(output, key, update):
    """The one picture on view after this key, which must be that of this update."""
    if key:
        output.locator(".noUi-handle").press(key)
    picture = output.locator("img:visible")
    expect(picture).to_have_count(1)
    expect(picture).to_have_attribute("alt", re.compile(f"^One perceptron.* Update {update}: "))
    box, room = picture.bounding_box(), output.bounding_box()
    assert box["x"] + box["width"] <= room["x"] + room["width"]
    return picture.get_attribute("src")


def line_in_place_of(widget):
    return widget.evaluate("each => getComputedStyle(each, '::before').content")


def test_reading_answering_and_sliding(page, lab):
    open_notebook(page, lab[1](LESSON))
    expect(page.locator(".jp-MarkdownCell mjx-container[display]").first).to_be_visible()
    hint = page.locator(".jp-MarkdownCell details", has_text="Hint 1").first
    expect(hint.locator("p")).to_be_hidden()
    hint.locator("summary").click()
    expect(hint.locator("p")).to_be_visible()
    reply = page.locator(".jp-MarkdownCell details", has_text="Right.").first
    expect(reply.get_by_text("Right.")).to_be_hidden()
    reply.locator("summary").click()
    expect(reply.get_by_text("Right.")).to_be_visible()
    expect(page.locator("mjx-merror")).to_have_count(0)

    run_cell(page, "start_lesson(")
    expect(run_cell(page, 'check("predict")')).to_contain_text("not answered yet")
    run_cell(page, "def predict(", mistake("predict", "bias_forgotten"))
    report = run_cell(page, 'check("predict")')
    expect(report).to_contain_text("✗ predict")
    expect(report).to_contain_text("?")
    run_cell(page, "def predict(", RIGHT["predict"])
    expect(run_cell(page, 'check("predict")')).to_contain_text("✓ predict: all")
    run_cell(page, "def predict(", RIGHT["predict"].replace("-1)", "-1"))
    expect(run_cell(page, 'check("predict")')).to_contain_text("has a syntax error on line 3")
    run_cell(page, "def predict(", predict("while True: pass"))
    report = run_cell(page, 'check("predict")')
    expect(page.get_by_text("| Busy")).to_be_visible()
    page.wait_for_timeout(500)
    page.get_by_title("Interrupt the kernel").first.click()
    expect(report).to_have_text(re.compile(r"^\s*○ You stopped the check of predict[^\n]*\s*$"))

    for name in ("count_mistakes", "perceptron_update"):
        run_cell(page, f"def {name}(", RIGHT[name])
    output = run_cell(page, "plots.slider(show_update")
    second, third = slide(output, None, 2), slide(output, "ArrowRight", 3)
    assert second != third

    save(page, LESSON)
    page.reload()
    assert slide(output, None, 3) == third
    assert slide(output, "ArrowLeft", 2) == second

    page.get_by_title(re.compile(r"^Restart the kernel(?! and)")).first.click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(output.locator(".noUi-handle")).to_be_hidden()
    assert "Run All Cells" in line_in_place_of(output.locator(".widget-vbox"))
    assert slide(output, None, 2) == second


def test_restart_and_run_all_then_reopen(page, lab):
    folder, address = lab
    notebook = answering(
        *RIGHT,
        add_bias_feature=cell(blank(), "add_bias_feature")["source"],
        train_perceptron="def train_perceptron(X, y, max_epochs):\n    while True: pass",
        # A demonstration above it has a variable of this helper's name.
        train_averaged_perceptron=starting_with(RIGHT["train_averaged_perceptron"], "mistakes()"),
    )
    add(notebook, "setup", code("def mistakes(): pass"), code("def broken(:"))
    (folder / "nearly.ipynb").write_bytes(as_bytes(notebook))
    open_notebook(page, address("nearly"))
    page.get_by_title("Restart the kernel and run all cells").first.click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    progress = cell_with(page, "progress()").locator(".jp-OutputArea")
    expect(progress).to_contain_text("○ 01_perceptron: 7 of 11")
    expect(progress).to_contain_text("2 still blank in the saved file")
    expect(page.get_by_text("This demonstration waits for add_bias_feature")).to_have_count(1)
    expect(page.get_by_text("It ran out of time on this input")).to_have_count(1)

    save(page, "nearly")
    shutil.copy(folder / "nearly.ipynb", folder / "reopened.ipynb")
    open_notebook(page, address("reopened"))
    output = cell_with(page, "plots.slider(show_update").locator(".jp-OutputArea").first
    expect(output.locator(".jp-RenderedHTML img")).to_be_visible()
    expect(page.get_by_alt_text("A scatter plot of 274 examples")).to_be_visible()
    expect(output.get_by_text("model not found")).to_be_attached()
    expect(output.get_by_text("model not found")).to_be_hidden()
    assert "Run All Cells" in line_in_place_of(output.get_by_text("model not found"))


def test_nothing_given_can_be_deleted_and_nothing_broken_is_offered(page, lab):
    open_notebook(page, lab[1]("02_margins"))
    expect(page.locator("em", has_text="Double-click the text below")).to_have_count(2)
    expect(page.locator(".lm-MenuBar")).not_to_contain_text("Nbgrader")
    expect(page.get_by_text("Validate", exact=True)).to_have_count(0)
    page.locator(".jp-Cell .jp-InputPrompt").first.click()
    for key in ("Control+A", "d", "d", "b"):  # select all, delete, and add one below
        page.keyboard.press(key)
    expect(page.locator(".jp-Cell")).to_have_count(len(blank("02_margins")["cells"]) + 1)
