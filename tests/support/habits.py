"""Simulated students' habits, composed at random, and a real kernel to say what they earn."""

import pickle
import random
import re
from dataclasses import dataclass, field

from marginlab.live.demonstrations import MARK
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import grade_id
from tests.support.notebooks import LESSON, RIGHT, blank, cell, code, position, solved

ONLY_THEIRS = "on_their_machine"  # a package that the student's kernel has, and the grader lacks
HABITS = []
MOVE_TO = """\
import os, sys
os.chdir({folder!r})
sys.path_importer_cache.clear()
for _name in [name for name in sys.modules if name.endswith("_file")]:
    del sys.modules[_name]
"""
CREDIT = """\
_key = __import__("pickle").load(open("keys", "rb"))[{name!r}]
__import__("marginlab").checking.trial.try_answer(_key, globals().get({name!r}))[1].credit
"""


@dataclass
class Script:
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
    work = Script(solved(**answers), wrong=wrong)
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


def with_second_tries(seed):
    """Right and wrong versions of answers and of their helpers, anywhere below the set-up cell."""
    rng = random.Random(seed)

    def version(name):
        known = [each.source for each in exercises_of(LESSON)[name].mistakes if not each.endless]
        source = RIGHT[name] if rng.random() < 0.55 else rng.choice(known)
        if name not in helped:
            return source
        return re.sub(
            rf"(?ms)^def {name}\(.*?:\n", rf"\g<0>    assert {name}_ok()\n", source, count=1
        )

    def helper(name):
        return f"def {name}_ok():\n    return {rng.random() < 0.7}\n"

    helped = rng.sample(list(RIGHT), 2)
    notebook = solved(**{name: version(name) for name in RIGHT})
    notebook["cells"] = [c for c in notebook["cells"] if "data.reviews" not in c["source"]]
    cells, first = notebook["cells"], position(notebook, "setup") + 1
    extras = [helper(name) for name in helped for _ in range(rng.randint(1, 2))]
    for name in rng.choices(list(RIGHT), k=rng.randint(1, 4)):
        extras.append(version(name) + rng.choice(["", "", f'\ncheck("{name}")', "\n1 / 0"]))
    for number, source in enumerate(extras):
        at = rng.choice([rng.randint(first, len(cells))] * 3 + [first, len(cells)])
        if at < len(cells) and cells[at]["source"].startswith(MARK) and "1 / 0" not in source:
            cells[at]["source"] += f"\n{source}"
        else:
            cells.insert(at, code(source) | {"id": f"own-{number}"})
    return notebook


def credits_in(kernel, work, hidden_keys, folder):
    """What each exercise earns on the hidden cases, run top to bottom with errors allowed."""
    for name, text in (work.files | work.kept_back | {f"{ONLY_THEIRS}.py": one("one")}).items():
        (folder / name).write_text(text)
    (folder / "keys").write_bytes(pickle.dumps(hidden_keys))
    kernel.start_afresh()
    kernel.run(MOVE_TO.format(folder=str(folder)))
    credits = {}
    for each in work.notebook["cells"]:
        if each["cell_type"] == "code" and len(credits) < len(RIGHT):
            kernel.run(each["source"])
        if (name := grade_id(each).removeprefix("test_")) != grade_id(each):
            credits[name] = float(kernel.run(CREDIT.format(name=name)))
    return credits
