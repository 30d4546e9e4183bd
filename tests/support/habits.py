"""Simulated students' habits, composed at random, and a real kernel to say what they earn."""

import pickle
import random
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from jupyter_client.manager import start_new_kernel

from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import grade_id
from tests.support.notebooks import LESSON, RIGHT, blank, cell, code, position, solved

ONLY_THEIRS = "on_their_machine"  # a package that the student's kernel has, and the grader lacks
HABITS = []


@dataclass
class Work:
    notebook: dict
    files: dict = field(default_factory=dict)  # handed in
    kept_back: dict = field(default_factory=dict)  # on the student's machine alone
    habits: list = field(default_factory=list)
    wrong: str = ""
    lacks_something: bool = False


def habit(function):
    """It gives `exercise` a function `name` that returns 1, or only adds noise."""
    HABITS.append(function)
    return function


def above(work, exercise, *sources):
    at = position(work.notebook, exercise)
    work.notebook["cells"][at:at] = map(code, sources)


def in_its_cell(work, exercise, lines):
    answer = cell(work.notebook, exercise)
    magic, rest = re.match(r"(?s)(%%time\n)?(.*)", answer["source"]).groups("")
    answer["source"] = f"{magic}{lines}\n{rest}"


def one(name):
    return f"def {name}():\n    return 1\n"


@habit
def after_a_demonstrations_name(work, exercise, name, rng):
    above(work, exercise, f"print({rng.choice(['toy', 'penguins'])}.X[0])\n{one(name)}")
    return True


@habit
def a_value_from_a_demonstration(work, exercise, name, rng):
    above(work, exercise, f"{name}_ = 0\n{name} = lambda: {name}_", f"{name}_ = toy.y[0]")
    return True


@habit
def typed_into_an_earlier_cell(work, exercise, name, rng):
    cells = work.notebook["cells"][: position(work.notebook, exercise)]
    given = [
        c
        for c in cells
        if c["cell_type"] == "code" and c["id"] in {b["id"] for b in blank()["cells"]}
    ]
    target = rng.choice([each for each in given if grade_id(each) not in RIGHT])
    line = f"from math import cosh as {name}_; {name} = lambda: {name}_(0)"
    target["source"] = rng.choice([f"{line}\n{target['source']}", f"{target['source']}\n{line}"])
    return True


@habit
def below_a_failing_line(work, exercise, name, rng):
    line = rng.choice(['import os; os.chdir("C:/Users/me/hw")', 'open("my_data.csv")', "input()"])
    rng.choice([above, in_its_cell])(work, exercise, f"{line}\n{one(name)}")
    return True


@habit
def writefile(work, exercise, name, rng):
    above(work, exercise, f"%%writefile {name}_file.py\n{one(name)}", f"from {name}_file import *")
    return True


@habit
def a_helper(work, exercise, name, rng):
    handed_in = rng.random() < 0.7
    (work.files if handed_in else work.kept_back)[f"{name}_file.py"] = one(name)
    work.lacks_something |= not handed_in
    line = rng.choice(["from {0}_file import {0}", "from {0}_file import *", "%run {0}_file.py"])
    rng.choice([above, in_its_cell])(work, exercise, line.format(name))
    return True


@habit
def a_package_that_the_grader_lacks(work, exercise, name, rng):
    work.lacks_something = True
    rng.choice([above, in_its_cell])(work, exercise, f"from {ONLY_THEIRS} import one as {name}")
    return True


@habit
def an_unused_import(work, exercise, name, rng):
    rng.choice([above, in_its_cell])(work, exercise, f"import {ONLY_THEIRS} as {name}")


@habit
def timed(work, exercise, name, rng):
    answer = cell(work.notebook, exercise)
    answer["source"] = "%%time\n" + answer["source"].removeprefix("%%time\n")


@habit
def decorated(work, exercise, name, rng):
    above(work, exercise, f"def {name}(f):\n    return lambda *a: f(*a)")
    answer = cell(work.notebook, exercise)
    answer["source"] = answer["source"].replace(f"def {exercise}(", f"@{name}\ndef {exercise}(")


@habit
def trying_it_on_toy(work, exercise, name, rng):
    cell(work.notebook, exercise)["source"] += f"\nprint({exercise}, toy.X)"


@habit
def a_broken_scratch_cell(work, exercise, name, rng):
    above(work, exercise, rng.choice(["def f(:", "1 / 0", "model.predict(X)", "X = y = None"]))


def compose(seed):
    """Odd seeds have one known mistake."""
    rng, answers, wrong = random.Random(seed), dict(RIGHT), ""
    if seed % 2:
        wrong = rng.choice(list(RIGHT))
        known = [each for each in exercises_of(LESSON)[wrong].mistakes if not each.endless]
        answers[wrong] = rng.choice(known).source
    work = Work(solved(**answers), wrong=wrong)
    for number in range(rng.randint(1, 5)):
        chosen, exercise, name = rng.choice(HABITS), rng.choice(list(RIGHT)), f"one{number}"
        work.habits.append(f"{chosen.__name__} at {exercise}")
        if chosen(work, exercise, name, rng):
            answer = cell(work.notebook, exercise)
            needs = rf"\g<0>    if {name}() != 1: return None\n"
            answer["source"] = re.sub(
                rf"(?ms)^def {exercise}\(.*?:\n", needs, answer["source"], count=1
            )
    return work


class Kernel:
    """One real kernel, emptied between notebooks. It draws nothing, to save time."""

    START = """
import os, pickle, sys
os.chdir({folder!r})
sys.path_importer_cache.clear()
for _name in [name for name in sys.modules if name.endswith("_file")]:
    del sys.modules[_name]
get_ipython().display_formatter.active_types = ["text/plain"]
"""
    CREDIT = (
        "__import__('marginlab').checking.notebook.try_answer("
        "__import__('pickle').load(open({keys!r}, 'rb'))[{name!r}], "
        "globals().get({name!r}))[1].credit"
    )

    def __init__(self, folder, hidden_keys):
        self._folder = folder
        (folder / "keys").write_bytes(pickle.dumps(hidden_keys))
        self._manager, self._client = start_new_kernel(cwd=str(folder))

    def close(self):
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def credits(self, work):
        """What each exercise earns on the hidden cases, top to bottom, errors allowed."""
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        for name, text in (work.files | work.kept_back | {f"{ONLY_THEIRS}.py": one("one")}).items():
            (folder / name).write_text(text)
        self._run("%reset -f")
        self._run(self.START.format(folder=str(folder)))
        credits = {}
        for each in work.notebook["cells"]:
            if each["cell_type"] == "code" and len(credits) < len(RIGHT):
                self._run(each["source"])
            if (name := grade_id(each).removeprefix("test_")) != grade_id(each):
                asked = {"credit": self.CREDIT.format(keys=str(self._folder / "keys"), name=name)}
                reply = self._run("", user_expressions=asked)["user_expressions"]["credit"]
                credits[name] = float(reply["data"]["text/plain"])
        return credits

    def _run(self, source, **options):
        quiet = {"allow_stdin": False, "stop_on_error": False, "output_hook": lambda message: None}
        return self._client.execute_interactive(source, timeout=300, **quiet, **options)["content"]
