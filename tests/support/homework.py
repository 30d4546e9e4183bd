"""Plain nbgrader assignments, and things that data-science homework does in them."""

import json
from typing import NamedTuple

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
IMPORTS = "import os\nimport matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd"
FRAME = "pd.DataFrame({'k': list('aabb'), 'v': [1, 2, 3, 4]})"
SAMPLE = "X = np.arange(20.0).reshape(10, 2); y = (X[:, 0] > 8).astype(int)"
SQUARE = "def square(v):\n    return v * v\n"
FILES = {"data.csv": "k,v\na,1\nb,2\n", "helper.py": "def double(v):\n    return 2 * v\n"}


class Thing(NamedTuple):
    answer: str
    test: str
    before: str = ""  # a cell of the instructor's


THINGS = {
    "groupby": Thing(f"r = {FRAME}.groupby('k').v.sum()", "assert list(r) == [3, 7]"),
    "merge": Thing(f"r = {FRAME}.merge({FRAME}, on='k')\nr", "assert len(r) == 8"),
    "frames_equal": Thing(f"r = {FRAME}", f"pd.testing.assert_frame_equal(r, {FRAME})"),
    "styled": Thing(f"r = {FRAME}.style.highlight_max()\nr", "assert '<table' in r.to_html()"),
    "dates": Thing("r = pd.Timestamp('2027-01-01', tz='Asia/Tokyo')", "assert r.hour == 0"),
    "read_csv": Thing("r = pd.read_csv('data.csv')", "assert r.v.sum() == 3"),
    "given_module": Thing("from helper import double\nr = double(2)", "assert r == 4"),
    "bars_after_a_histogram": Thing(
        "r = pd.Series([1, 2, 3]).plot.bar()",
        "assert len(r.patches) == 3",
        "plt.hist(range(50)); plt.show()",
    ),
    "line_after_an_unshown_plot": Thing(
        "plt.plot([1, 2]); r = plt.gca()", "assert len(r.lines) == 1", "plt.plot([3, 4])"
    ),
    "tick_labels": Thing(
        "fig, r = plt.subplots(); r.bar(['a', 'b'], [1, 2])",
        "assert [t.get_text() for t in r.get_xticklabels()] == ['a', 'b']",
    ),
    "figure_show": Thing("r, _ = plt.subplots(2); r.show()", "assert len(r.axes) == 2"),
    "no_figure_is_left": Thing("plt.plot([1]); r = 0", "assert len(plt.get_fignums()) == r"),
    "savefig": Thing("plt.plot([1]); plt.savefig(r := 'p.png')", "assert os.path.getsize(r)"),
    "svg": Thing(
        "r = plt.scatter([1], [2])",
        "assert len(r.get_offsets()) == 1",
        "%config InlineBackend.figure_format = 'svg'",
    ),
    "inline": Thing("%matplotlib inline\nr = plt.get_backend()", "assert 'inline' in r"),
    "mathtext": Thing("r = plt.title(r'$\\alpha^2$')", "assert r.get_window_extent().width"),
    "image": Thing(
        "from PIL import Image\nr = Image.new('L', (4, 4))\nr", "assert r.size == (4, 4)"
    ),
    "display": Thing("from IPython.display import HTML\nr = HTML('<b>1</b>')", "display(r)"),
    "widgets": Thing(
        "import ipywidgets\nr = ipywidgets.IntSlider(3)\ndisplay(r)", "assert r.value == 3"
    ),
    "write_and_read": Thing("open(r := 'a.txt', 'w').write('hi')", "assert open(r).read() == 'hi'"),
    "tmp": Thing(
        "np.save(r := '/tmp/homework-' + str(os.getpid()) + '.npy', [1])",
        "assert np.load(r) == 1; os.remove(r)",
    ),
    "tmp_as_text": Thing("r = '/tmp/a/b.txt'.split('/')", "assert r[1] == 'tmp'"),
    "tempfile": Thing(
        "import tempfile\nr = tempfile.NamedTemporaryFile()", "assert os.path.exists(r.name)"
    ),
    "folders": Thing("os.makedirs('o/x'); os.rename('o/x', r := 'x')", "os.rmdir(r)"),
    "copy": Thing("import shutil\nr = shutil.copy('data.csv', 'c.csv')", "assert open(r).read()"),
    "copy_with_times": Thing(
        "import pathlib, shutil\nr = shutil.copy2('data.csv', 'c2.csv'); pathlib.Path(r).touch()",
        "assert open(r).read()",
    ),
    "sqlite": Thing(
        f"import sqlite3\nr = sqlite3.connect('d.db'); {FRAME}.to_sql('t', r)",
        "assert len(pd.read_sql('select * from t', r)) == 4",
    ),
    "pickle": Thing(
        f"import pickle\n{SQUARE}r = pickle.dumps(square)", "assert pickle.loads(r)(3) == 9"
    ),
    "zip": Thing(f"{FRAME}.to_csv(r := 'f.csv.zip')", "assert len(pd.read_csv(r)) == 4"),
    "memmap": Thing("r = np.memmap('m.dat', mode='w+', shape=4)", "assert r.sum() == 0"),
    "mimetypes": Thing("import mimetypes\nr = mimetypes.guess_type('a.csv')", "assert r[0]"),
    "writefile": Thing(
        "import written; r = written.x", "assert r == 1", "%%writefile written.py\nx = 1"
    ),
    "run": Thing("%run helper.py\nr = double(1)", "assert r == 2"),
    "capture": Thing("%%capture r\nprint('hi')", "assert r.stdout == 'hi\\n'"),
    "time": Thing("%%time\nr = sum(range(9))", "assert r == 36"),
    "timeit": Thing("r = %timeit -o -q -n1 -r1 sum(range(9))", "assert r.best > 0"),
    "shell": Thing("r = !cat data.csv | wc -l", "assert r[0].strip() == '3'"),
    "bash": Thing("%%bash --out r\necho hi", "assert r.strip() == 'hi'"),
    "many_commands": Thing("r = [os.system('true') for _ in range(80)]", "assert not any(r)"),
    "env": Thing("%env COURSE=ml\nr = 'COURSE'", "assert os.environ[r] == 'ml'"),
    "autoreload": Thing("%load_ext autoreload\n%autoreload 2\nr = 1", "assert r"),
    "last_result": Thing("r = 6\nr * 7", "assert _ == 42 and r"),
    "history": Thing("r = [v for v in 'ab']", "assert ' for ' in In[-2]"),
    "source": Thing(f"{SQUARE}r = square", "import inspect\nassert '*' in inspect.getsource(r)"),
    "partial_credit": Thing("r = 1", "r * 1.0"),
    "semicolon": Thing("r = 0.5", "r;"),
    "is_autograded": Thing("r = os.environ.get('NBGRADER_EXECUTION')", "assert r == 'autograde'"),
    "user": Thing("import getpass, platform\nr = getpass.getuser(), platform.uname()", "assert r"),
    "mock": Thing(
        "def r():\n    return input()",
        "from unittest.mock import patch\nwith patch('__main__.input', str, create=True):\n    r()",
    ),
    "await": Thing("import asyncio\nr = await asyncio.sleep(0, 1)", "assert r == 1"),
    "pool": Thing(
        f"import multiprocessing as mp\n{SQUARE}with mp.Pool(2) as p:\n    r = p.map(square, [2])",
        "assert r == [4]",
    ),
    "shared_value": Thing(
        "import multiprocessing as mp\nr = mp.Value('i', 0)\n"
        "(p := mp.Process(target=setattr, args=(r, 'value', 1))).start(); p.join()",
        "assert r.value == 1",
    ),
    "executors": Thing(
        "import concurrent.futures as f\n"
        "r = [each(2).submit(abs, -1) for each in (f.ProcessPoolExecutor, f.ThreadPoolExecutor)]",
        "assert [each.result() for each in r] == [1, 1]",
    ),
    "logistic": Thing(
        f"from sklearn.linear_model import LogisticRegression\n{SAMPLE}\n"
        "r = LogisticRegression().fit(X, y)\nr",
        "assert r.score(X, y) == 1",
    ),
    "forest_in_parallel": Thing(
        f"from sklearn import ensemble, model_selection as m\n{SAMPLE}\n"
        "r = m.cross_val_score(ensemble.RandomForestClassifier(5, n_jobs=2), X, y, cv=2, n_jobs=2)",
        "assert len(r) == 2",
    ),
    "iris": Thing(
        "from sklearn import cluster, datasets\n"
        "r = cluster.KMeans(3, random_state=0).fit(datasets.load_iris().data)",
        "assert r.inertia_ < 80",
    ),
    "scipy": Thing(
        "from scipy import stats\nr = stats.ttest_ind([1, 2, 3], [4, 5, 7])",
        "assert r[1] < 0.1",
    ),
    "seeded": Thing("r = np.random.rand()", "assert abs(r - 0.417) < 0.001", "np.random.seed(1)"),
    "unseeded": Thing(
        "import random\nr = np.mean([random.random() for _ in range(9999)])",
        "assert abs(r - 0.5) < 0.05",
    ),
}


def cell(source, name="", points=None, solution=False, kind="code"):
    made = {"cell_type": kind, "source": source, "metadata": {}}
    if name:
        roles = {"grade": points is not None, "solution": solution, "locked": not solution}
        worth = {} if points is None else {"points": points}
        made["metadata"]["nbgrader"] = roles | worth | {"grade_id": name, "schema_version": 3}
    return made | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def notebook(*cells):
    whole = {"cells": cells, "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole)


def answered(released, **answers):
    """The notebook in this file, with these cells filled in."""
    whole = json.loads(released.read_bytes())
    for each in whole["cells"]:
        name = each["metadata"].get("nbgrader", {}).get("grade_id")
        each["source"] = answers.get(name, each["source"])
    return json.dumps(whole)
