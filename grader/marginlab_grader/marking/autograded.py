"""The notebook that Formgrader shows a marker."""

import json
from typing import Any

from marginlab_grader.course.result import Result
from marginlab_grader.marking.rebuild import Piece
from marginlab_grader.marking.run import CellRun, Run
from marginlab_grader.marking.task import Task
from marginlab_grader.notebook.cells import Cell
from marginlab_grader.notebook.sanitise import inert_markdown


def autograded_notebook(
    task: Task, pieces: list[Piece], result: Result, run: Run, reports: dict[str, str]
) -> str:
    """Students' outputs are plain text only, and their Markdown is made inert."""
    cells = [_cell(piece, run.cells.get(piece, CellRun()), result, reports) for piece in pieces]
    remarks = [f"Not graded ({result.status}): {result.cause}."] if result.cause else []
    remarks += [f"Flag: {flag}" for flag in result.flags]
    remarks += [f"Repair: {repair}" for repair in result.repairs]
    if remarks:
        listed = inert_markdown("\n".join(f"- {remark}" for remark in remarks), {})[0]
        cells.insert(0, {"cell_type": "markdown", "metadata": {}, "source": listed})
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    notebook = {"cells": cells, "metadata": task.metadata, "nbformat": 4, "nbformat_minor": 5}
    # Not indented, which would take several times as long.
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace").decode()


def _cell(piece: Piece, ran: CellRun, result: Result, reports: dict[str, str]) -> Cell:
    own_type = "code" if piece.role == "own" else "markdown"
    source_cell = piece.part.cell if piece.part else {"cell_type": own_type, "metadata": {}}
    cell: Cell = source_cell | {"source": piece.text}
    cell["metadata"] = cell["metadata"] | {"marginlab": {"role": piece.role}}
    if cell["cell_type"] != "code":
        if piece.role in ("written", "note"):
            cell["source"], cell["attachments"] = inert_markdown(piece.text, piece.attachments)
        return cell
    outputs = _outputs(ran)
    if piece.part and piece.role == "test" and piece.part.exercise in reports:
        outputs.insert(0, _stream("stdout", reports[piece.part.exercise] + "\n"))
        outputs.append(_result(repr(result.scores[piece.part.name])))
    return cell | {"execution_count": None, "outputs": outputs}


def _outputs(ran: CellRun) -> list[dict[str, Any]]:
    streams = {"stdout": ran.stdout, "stderr": ran.stderr}
    outputs = [_stream(name, text) for name, text in streams.items() if text]
    outputs += [_result(ran.result)] if ran.result else []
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
