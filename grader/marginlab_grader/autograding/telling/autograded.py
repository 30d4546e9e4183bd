"""The notebook that Formgrader shows a marker."""

import json
from typing import Any

from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.autograding.replies import CellRun, Run
from marginlab_grader.autograding.task import Task
from marginlab_grader.course.result import Result
from marginlab_grader.notebook.cells import Cell
from marginlab_grader.notebook.outputs import SafeOutputs
from marginlab_grader.notebook.sanitise import inert_markdown


def autograded_notebook(
    task: Task, cells: list[RebuiltCell], result: Result, run: Run, reports: dict[str, str]
) -> str:
    """Students' outputs and Markdown are made inert."""
    cells = [
        cell
        for cell in cells
        if not (cell.put_back and cell.original and not cell.original.current)
    ]
    shown, safe = [], SafeOutputs()
    for each in cells:
        shown.append(_as_json(each, run.cells.get(each, CellRun()), result, reports, safe))
    notes = [f"Not graded ({result.status}): {result.cause}."] if result.cause else []
    notes += [f"Held: {cell}: {hold.cause}. {hold.advice}." for cell, hold in result.held.items()]
    notes += [f"Flag: {flag}" for flag in result.flags]
    notes += [f"Repair: {repair}" for repair in result.repairs]
    if notes:
        listed = inert_markdown("\n".join(f"- {note}" for note in notes), {})[0]
        shown.insert(0, {"cell_type": "markdown", "metadata": {}, "source": listed})
    for number, cell in enumerate(shown):
        cell["id"] = f"cell-{number}"
    notebook = {
        "cells": shown,
        "metadata": task.released["metadata"],
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    # Not indented, which would take several times as long.
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace").decode()


def _as_json(
    cell: RebuiltCell, ran: CellRun, result: Result, reports: dict[str, str], safe: SafeOutputs
) -> Cell:
    own_type = "code" if cell.role == "own" else "markdown"
    source_cell = cell.original.cell if cell.original else {"cell_type": own_type, "metadata": {}}
    stored: Cell = source_cell | {"source": cell.text}
    metadata = stored["metadata"] if cell.original and cell.original.current else {}
    stored["metadata"] = metadata | {"marginlab": {"role": cell.role}}
    if stored["cell_type"] != "code":
        if cell.role in ("written", "note"):
            stored["source"], stored["attachments"] = inert_markdown(cell.text, cell.attachments)
            if stored["source"] != cell.text:
                stored["metadata"]["marginlab"]["as_typed"] = cell.text
        return stored
    outputs = _outputs(ran, safe)
    if cell.original and cell.role == "test" and cell.original.exercise in reports:
        outputs.insert(0, _stream("stdout", reports[cell.original.exercise] + "\n"))
        if (score := result.scores.get(cell.original.name)) is not None:
            outputs.append(_result(repr(score)))
    return stored | {"execution_count": None, "outputs": outputs}


def _outputs(ran: CellRun, safe: SafeOutputs) -> list[dict[str, Any]]:
    streams = {"stdout": ran.stdout, "stderr": ran.stderr}
    outputs = [_stream(name, text) for name, text in streams.items() if text]
    outputs += safe.of(ran.displays, ran.was_cut)
    # A result that is a table is among the displays, and need not be shown twice.
    results = [each for each in ran.displays if not each.get("text/plain")]
    has_a_table = any("<table" in each.get("text/html", "") for each in results)
    outputs += [_result(ran.result)] if ran.result and not has_a_table else []
    if ran.error or ran.stopped:
        name, value = ran.error or "Stopped", ran.message or ran.stopped
        error = {"ename": name, "evalue": value, "traceback": [f"{name}: {value}"]}
        outputs.append({"output_type": "error"} | error)
    return outputs


def _stream(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}


def _result(text: str) -> dict[str, Any]:
    fields = {"data": {"text/plain": text}, "execution_count": None, "metadata": {}}
    return {"output_type": "execute_result"} | fields
