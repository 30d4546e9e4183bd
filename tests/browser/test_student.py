"""A student in JupyterLab."""

import json
import os

import pytest
from playwright.sync_api import expect

from tests.support.courses import BIN
from tests.support.jupyter import serving
from tests.support.notebooks import LESSON, RIGHT, as_bytes, mistake, solved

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


def test_reading_answering_sliding_and_validating(page, tmp_path):
    for name, settings in QUIET_LAB.items():
        path = tmp_path / f"home/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    command = [BIN / "marginlab", "lab", "work", "--", "--no-browser"]
    env = os.environ | {"PATH": os.defpath}
    with serving(command, tmp_path, tmp_path / "home", env) as (url, token):
        page.goto(f"{url}lab/tree/{LESSON}.ipynb?token={token}")
        expect(page.locator(".jp-MarkdownCell mjx-container[display]").first).to_be_visible()
        hint = page.locator(".jp-MarkdownCell details").first
        expect(hint.locator("p")).to_be_hidden()
        hint.locator("summary").click()
        expect(hint.locator("p")).to_be_visible()
        expect(page.locator("mjx-merror")).to_have_count(0)

        expect(page.get_by_text("| Idle")).to_be_visible()
        run_cell(page, "start_lesson(")
        expect(run_cell(page, 'check("predict")')).to_contain_text("not answered yet")
        run_cell(page, "def predict(", mistake("predict", "bias_forgotten"))
        report = run_cell(page, 'check("predict")')
        expect(report).to_contain_text("✗ predict")
        expect(report).to_contain_text("?")
        run_cell(page, "def predict(", RIGHT["predict"])
        expect(run_cell(page, 'check("predict")')).to_contain_text("✓ predict: all")

        for name in ("count_mistakes", "perceptron_update"):
            run_cell(page, f"def {name}(", RIGHT[name])
        output = run_cell(page, "plots.slider(show_update")
        picture = output.locator("img.widget-image")
        before = picture.screenshot(), picture.get_attribute("src")
        output.locator(".noUi-handle").press("ArrowRight")
        expect(picture).not_to_have_attribute("src", before[1])
        assert picture.screenshot() != before[0]

        page.get_by_text("Validate", exact=True).click()
        expect(page.locator(".jp-Dialog")).to_contain_text("The following cell failed")
        page.locator(".jp-Dialog button").last.click()

        (tmp_path / "work" / "done.ipynb").write_bytes(as_bytes(solved()))
        page.goto(f"{url}doc/tree/done.ipynb")
        page.get_by_text("Validate", exact=True).locator("visible=true").click()
        expect(page.locator(".jp-Dialog")).to_contain_text("Success!")
