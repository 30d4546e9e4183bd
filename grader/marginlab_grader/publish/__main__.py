"""`make notebooks`: regenerate the public keys, solutions/*.ipynb and notebooks/ in a checkout."""

import json
import sys

from marginlab.checking.key import PUBLIC_KEYS
from marginlab_grader.authoring.keys import PUBLIC_SEED, lesson_key
from marginlab_grader.course.lessons import LESSONS, notebook_in, shipped_files
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import dump_notebook
from marginlab_grader.notebook.strip import student_notebook
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.publish.source import build_source, run_source


def regenerate(lesson: str) -> None:
    key = lesson_key(lesson, exercises_of(lesson), PUBLIC_SEED)
    stored = json.dumps(key.to_json(), separators=(",", ":"), ensure_ascii=False)
    write_atomically(PUBLIC_KEYS / f"{lesson}.json", stored.replace('{"name"', '\n{"name"') + "\n")
    path = notebook_in(shipped_files() / "solutions", lesson)
    source = build_source(lesson, path.with_suffix(".md"), key.release)
    released = student_notebook(lesson, source, key.release)
    run_source(source, path.parent)
    write_atomically(path, dump_notebook(source))
    write_atomically(notebook_in(shipped_files() / "notebooks", lesson), released)


if __name__ == "__main__":
    for name in sys.argv[1:] or LESSONS:
        regenerate(name)
        print(f"Regenerated {name}")
