"""Each solved lesson in a fresh kernel, and then each of its sliders along its range."""

import json

import nbformat
from nbclient import NotebookClient

from marginlab_grader.course.lessons import LESSONS
from tests.benchmarks.measuring import header, row, seconds_for
from tests.support.jupyter import text_of
from tests.support.notebooks import as_bytes, solved

MOVE_SLIDERS = """
import gc, ipywidgets, json, resource, time
def move_sliders():
    peak, redraws = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, []
    start = time.perf_counter()
    widgets = [each for each in gc.get_objects() if issubclass(type(each), ipywidgets.Widget)]
    for slider in (each for each in widgets if isinstance(each, ipywidgets.SelectionSlider)):
        last = len(slider.options) - 1
        for index in sorted({round(last * step / 5) for step in range(6)} - {slider.index}):
            before = time.perf_counter()
            slider.index = index
            redraws.append(time.perf_counter() - before)
            shown = [each.value for each in widgets if isinstance(each, ipywidgets.HTML)]
            assert all(text.startswith("<style>") for text in shown if text)  # not a complaint
    print(json.dumps([peak, redraws, time.perf_counter() - start]))
move_sliders()
"""


def measure(folder):
    header("lesson", "top to bottom", "peak memory", "median redraw", "slowest redraw")
    for lesson in LESSONS:
        notebook = nbformat.reads(as_bytes(solved(lesson)), 4)
        notebook.cells.append(nbformat.v4.new_code_cell(MOVE_SLIDERS))
        seconds = seconds_for(NotebookClient(notebook).execute)
        shown = text_of(output for cell in notebook.cells for output in cell.get("outputs", []))
        assert "This demonstration" not in shown
        peak, redraws, sliding = json.loads(notebook.cells[-1].outputs[-1].text)
        seconds, median = seconds - sliding, sorted(redraws)[len(redraws) // 2]
        row(
            lesson, f"{seconds:.1f} s", f"{peak:.0f} MB", f"{median:.2f} s", f"{max(redraws):.2f} s"
        )
        yield f"{lesson} in 45 s and 1 GB", seconds < 45 and peak < 1000
        yield f"{lesson}'s sliders in 0.3 s", max(redraws) < 0.3
