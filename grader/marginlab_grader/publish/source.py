"""Making nbgrader's source notebook from a lesson's text and the reference."""

import re
import textwrap
from html import escape
from pathlib import Path

import jupytext
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import marginlab.arrays
from marginlab.checking.report import FAILED, WAITING
from marginlab.live.cells import id_of
from marginlab.live.demonstrations import MARK
from marginlab.live.display import NOT_TO_BE_STORED
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import (
    HOW_TO_WRITE,
    SETUP_TAG,
    WRITTEN_PREFIX,
    grade_id,
    tags_of,
)
from marginlab_grader.notebook.stamp import stamp
from marginlab_grader.publish.exercise_cells import exercise_cells, nbgrader_metadata

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
LONGEST_LINE = 100
WIDGET = "application/vnd.jupyter.widget-view+json"
# The checks test both, and may test only what a stub states.
FOR_TEXTS = "Leave the arguments unchanged."
EVERY_CONTRACT = f"Your code must also work on arrays of integers. {FOR_TEXTS}"
# A quick question is plain text, so it needs no kernel or widget, and grading has nothing to run.
CHOICE = re.compile(r"^- \[([ x])\] (.+)\n((?:  .+\n?)+)", re.MULTILINE)
LEAD = "**Quick question.**"
FOLD = "<details><summary>({letter}) {choice}</summary>\n\n**{verdict}** {reply}\n\n</details>"


def build_source(lesson: str, text: Path, release: str) -> NotebookNode:
    """The lesson with its answers and tests filled in, not yet run."""
    cells: list[NotebookNode] = []
    for cell in jupytext.read(text, fmt="md:myst").cells:
        if name := cell.metadata.get("exercise"):
            head, body = exercises_of(lesson)[name].parts()
            head = _with_quoted_types(head)
            contract = FOR_TEXTS if "list[str]" in head else EVERY_CONTRACT
            cells += exercise_cells(lesson, exercises_of(lesson)[name], [(head, body)], contract)
        elif topic := cell.metadata.get("written"):
            nbgrader = nbgrader_metadata(
                WRITTEN_PREFIX + topic, solution=True, points=cell.metadata.points
            )
            cells[-1].source += f"\n\n{HOW_TO_WRITE}"
            cells.append(new_markdown_cell(cell.source, metadata=nbgrader))
        elif cell.metadata.get("quick"):
            cells.append(new_markdown_cell(quick_question(cell.source)))
        elif cell.cell_type == "markdown":
            cells.append(new_markdown_cell(cell.source))
        else:
            tags = {"tags": tags_of(cell)} if tags_of(cell) else {}
            is_demo = SETUP_TAG not in tags_of(cell) and cell.source != "progress()"
            code = f"{MARK}\n{cell.source}" if is_demo else cell.source
            cells.append(new_code_cell(code, metadata=tags))
    taken: set[str] = set()
    for cell in cells:
        # jupytext draws new ids on every read; these change only with the cell.
        words = cell.source.removeprefix(f"{MARK}\n").removesuffix(f"\n\n{HOW_TO_WRITE}")
        cell.id = lesson + (grade_id(cell) or words)
        while (digest := id_of(cell.id)) in taken:
            cell.id += "again"
        cell.id = digest
        taken.add(digest)
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook = new_notebook(cells=cells, metadata=metadata)
    stamp(notebook, lesson, release)
    return notebook


def quick_question(text: str) -> str:
    """`text` is the question, then `- [ ] choice` lines, each above its indented reply."""
    question, choices = text.partition("\n- [")[0].strip(), CHOICE.findall(text)
    if CHOICE.sub("", text).strip() != question or len(choices) < 2:
        raise ValueError(f"A quick question needs choices, each with an indented reply:\n{text}")
    if [tick for tick, _, _ in choices].count("x") != 1:
        raise ValueError(f"A quick question needs exactly one choice marked [x]:\n{text}")
    folds = [
        FOLD.format(
            letter=chr(ord("a") + position),
            choice=escape(choice, quote=False),
            verdict="Right." if tick == "x" else "Not right.",
            reply=textwrap.dedent(reply).strip(),
        )
        for position, (tick, choice, reply) in enumerate(choices)
    ]
    return f"{LEAD} {question} *Decide, then click your choice.*\n\n" + "\n".join(folds)


def _with_quoted_types(head: str) -> str:
    """So that an answer's cell runs even before the set-up cell has imported `Vector`."""
    signature, _, docstring = head.partition('"""')
    ours = "|".join(name for name in dir(marginlab.arrays) if name.istitle())
    signature = re.sub(rf"\b({ours})\b", r'"\1"', signature)
    if len(signature.partition("\n")[0]) > LONGEST_LINE:
        signature = re.sub(r"\((.*)\) ->", r"(\n    \1\n) ->", signature)
    return signature + '"""' + docstring


def run_source(notebook: NotebookNode, folder: Path) -> None:
    """Store the outputs, with each slider as the still picture that it starts on."""
    metadata = dict(notebook.metadata)
    NotebookClient(notebook, record_timing=False, coalesce_streams=True).execute(cwd=str(folder))
    notebook.metadata = metadata
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            said = output.get("data", {}).get("text/plain", "")
            failed = output.output_type == "error" or said.startswith((FAILED, WAITING))
            if failed or output.get("name") == "stderr":
                raise RuntimeError(f"A cell failed, or wrote to stderr:\n{cell.source}\n{output}")
            output.get("data", {}).pop(WIDGET, None)
            if NOT_TO_BE_STORED in output.get("data", {}).get("text/html", ""):
                output.data["text/html"] = "<i>Run this cell to read the reviews.</i>"
