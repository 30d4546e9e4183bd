"""A marker's page, read and saved without a browser."""

import json
import re

from marginlab_grader.pages.marking_pages import write_marking_pages
from tests.support.notebooks import LESSON


def tasks_of(course, markers="A"):
    """What each marker's page holds, by marker."""
    write_marking_pages(course, LESSON, markers, course.root / "marking")
    return tasks_in(course.root / "marking")


def tasks_in(folder):
    pages = (path.read_text("utf-8") for path in sorted(folder.glob("*.html")))
    tasks = (json.loads(re.search(r"const task = (.*);", page)[1]) for page in pages)
    return {task["marker"]: task for task in tasks}


def saved(course, task, time="2027-02-03T20:00:00.000Z", **mark):
    """The file of a marker who gives every answer the same."""
    mark = {"got": None, "score": None, "comment": "", "time": time} | mark
    path = course.root / f"{task['marker']}-{time[11:13]}.json"
    path.write_text(json.dumps(task | {"marks": [each | mark for each in task["answers"]]}))
    return path
