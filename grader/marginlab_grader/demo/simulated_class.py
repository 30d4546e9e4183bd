"""The twelve simulated students of `marginlab demo`. Each shows something else."""

import random
from datetime import datetime, timedelta

from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.demo.students import filled_in, simulated_notebook
from marginlab_grader.notebook.cells import Notebook, dump_notebook
from marginlab_grader.plumbing.files import zipped

LESSON = LESSONS[0]
DUE = datetime(2025, 2, 3, 17)  # long past, so that missing work counts 0 in the term's totals
NAMES = {str(1000 + number): f"Simulated {number:02}" for number in range(1, 13)}
PAIR, ORIGINAL, STRIPPED, LATE, EXTENDED = ("1002", "1011"), "1003", "1004", "1005", "1006"
UNLISTED, COPY, BLANK, CUT_SHORT, MISSING = "1007", "1008", "1009", "1010", "1012"
SKILLS = {"1001": 1, PAIR[0]: 0.85, ORIGINAL: 0.7, STRIPPED: 0.7, LATE: 0.7, EXTENDED: 0.5}

POLICY = f"""
[late]
percent_per_day = 10
slip_days = 1
last_day = 5

[due]
{LESSON} = {DUE}
"""
FILES = {
    "class-list.csv": "student,name\n" + "".join(f"{s},{name}\n" for s, name in NAMES.items()),
    "extensions.csv": f"student,lesson,days\n{EXTENDED},{LESSON},3\n",
    "partners.csv": "lesson,group,student\n" + "".join(f"{LESSON},Pair A,{s}\n" for s in PAIR),
}

# Each answer to the two written questions, with the rubric's items that it deserves.
QUESTIONS = ("written_first_step", "written_averaging")
WRITTEN = {
    "1001": [
        ("Every margin starts at 0, so no update is made. Only $m > 0$ proves a label right.", 2),
        ("Old weights outvote the latest. A last step moves $w$ by $yx$, the mean by $yx/T$.", 2),
    ],
    PAIR[0]: [
        ("It hands back zeros, because $0 < 0$ is false for the very first point onwards.", 1),
        ("Wobbles cancel out over time. Being one term among many, that review hardly counts.", 2),
    ],
    ORIGINAL: [
        ("The learner sleeps like a dormouse: all scores are nil, so nothing ever wakes it up.", 1),
        ("Think of a drunken sailor, whose footprints centre on the lamp post as he sways.", 1),
    ],
    STRIPPED: [
        ("Both tests behave alike, since ties almost never happen with real numbers.", 0),
        ("Recent examples decide where training ends, whereas averaging remembers them all.", 1),
    ],
    LATE: [
        ("Stuck at the origin for good. A quiet epoch then allows ties, which may be errors.", 2),
        ("Smoothing removes noise. I expect each classifier to shift equally.", 1),
    ],
    EXTENDED: [
        ("That version would loop until `max_epochs`.", 0),
        ("Taking a mean makes it converge faster.", 0),
    ],
    UNLISTED: [
        ("Nothing gets learnt: initially $y(w \\cdot x + b) = 0$, which passes as correct.", 1),
        ("Long survivors dominate an average, while final weights absorb any jolt in full.", 2),
    ],
}
WRITTEN[COPY] = WRITTEN[ORIGINAL]

UNLISTED_MISTAKE = """\
def train_perceptron(X, y, max_epochs):
    w, b, n_updates = np.zeros(X.shape[1]), 0.0, 0
    for epoch in range(max_epochs):
        before = n_updates
        for i in range(len(X)):
            if y[i] * (w @ X[i] + b) <= 0:
                w = w + y[i] * X[i]
                b = b + 2 * y[i]
                n_updates += 1
        if n_updates == before:
            break
    return w, b, n_updates"""
UNUSUAL = """\
def train_averaged_perceptron(X, y, epochs):
    # keep a diary of every visit, then squash the diary into one row
    diary, theta = [], np.zeros(X.shape[1] + 1)
    for tick in range(epochs * len(X)):
        row = np.append(X[tick % len(X)], 1) * y[tick % len(X)]
        theta = theta + row * (row @ theta <= 0)
        diary.append(theta)
    squashed = np.vstack(diary).mean(axis=0)
    return squashed[:-1], squashed[-1]"""


def grade_centre() -> str:
    rows = [f"{','.join(reversed(name.split()))},{id_},\n" for id_, name in NAMES.items()]
    return "".join(["Last Name,First Name,Username,Perceptron [Total Pts: 15 Score] |901\n", *rows])


def blackboard_zip(released: Notebook) -> bytes:
    """Blackboard's, because its download says when each attempt came."""
    rng = random.Random(13)  # one that gives no two of them much the same code by chance
    work = {s: simulated_notebook(LESSON, released, rng, skill) for s, skill in SKILLS.items()}
    work[UNLISTED] = simulated_notebook(LESSON, released, rng, 1)
    work[UNLISTED] = filled_in(work[UNLISTED], {"train_perceptron": UNLISTED_MISTAKE})
    work[ORIGINAL] = filled_in(work[ORIGINAL], {"train_averaged_perceptron": UNUSUAL})
    renamed = UNUSUAL.replace("theta", "v").replace("tick", "t").replace("squashed", "mean")
    work[COPY] = filled_in(work[ORIGINAL], {"train_averaged_perceptron": renamed})
    for student, answers in WRITTEN.items():
        texts = [text for text, _ in answers]
        work[student] = filled_in(work[student], dict(zip(QUESTIONS, texts, strict=True)))
    for cell in work[STRIPPED]["cells"]:  # as some editors save it
        cell["metadata"] = {}
    saved = {student: dump_notebook(each) for student, each in (work | {BLANK: released}).items()}
    saved[CUT_SHORT] = saved[BLANK][:5000]
    files = {}
    for student, text in saved.items():
        time = DUE + timedelta(hours=60 if student in (LATE, EXTENDED) else -2)
        stem = f"Perceptron_{student}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
        files[f"{stem}_{LESSON}.ipynb"] = text
        files[f"{stem}.txt"] = f"Name: {NAMES[student]} ({student})\n"
    return zipped(files)
