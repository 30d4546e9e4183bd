"""`release` ships only the files that it can vouch for."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import textwrap
import zipfile

import pytest
from matplotlib.figure import Figure

from marginlab_grader.publish import readable
from tests.support.courses import zip_bytes
from tests.support.tiny import work

pytestmark = pytest.mark.slow

ESSAY = (
    "Every margin is $0$ at the start, so the rule never fires and the *weights* stay where they "
    "began. A margin of zero can still be a wrong prediction, which is why it counts as a mistake."
)
PRINTED = ESSAY.replace("$", "").replace("*", "").replace("fires", "ﬁres")
CODE = "scores = [weight * example for weight, example in enumerate(range(9))]\nreturn any(scores)"
HIDDEN = "assert hw1_a() == sorted([False, True, True], reverse=False)[-1]"


@pytest.fixture
def tiny(tiny):
    path = tiny.root / "solutions/hw1/hw1.ipynb"
    notebook = json.loads(path.read_bytes())
    answer, test, *_, essay = notebook["cells"]
    body = CODE.replace("\n", "\n    ")
    answer["source"] = "".join(answer["source"]).replace("return True", body)
    test["source"] = f"assert hw1_a\n### BEGIN HIDDEN TESTS\n{HIDDEN}\n### END HIDDEN TESTS"
    essay["source"] = ESSAY
    path.write_text(json.dumps(notebook))
    return tiny


def shipped(tiny, files):
    for name, content in files.items():
        tiny.write(f"solutions/hw1/{name}", content)
    said = tiny.run("release", "hw1", "--out", "students.zip")
    with zipfile.ZipFile(tiny.root / "students.zip") as bundle:
        names = {name.partition("/")[2] for name in bundle.namelist()}
    return sorted(names & files.keys()), said


def pdf(text):
    figure, file = Figure(), io.BytesIO()
    figure.text(0, 0.5, textwrap.fill(text, 50))
    figure.savefig(file, format="pdf")
    return file.getvalue()


def tar(text):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("old/notes.txt")
        member.size = len(text.encode())
        archive.addfile(member, io.BytesIO(text.encode()))
    return file.getvalue()


def word(text):
    runs = "".join(f"<w:r><w:t>{each} </w:t></w:r>" for each in text.split())
    return zip_bytes({"word/document.xml": f"<?xml version='1.0'?><w:p>{runs}</w:p>"})


FORMATS = {
    "notes.txt": str.encode,
    "windows.txt": lambda text: text.encode("utf-16"),
    "handout.pdf": pdf,
    "solutions.pdf": pdf,
    "backup.zip": lambda text: zip_bytes({"old.zip": zip_bytes({".hidden/x.md": text})}),
    "backup.dat": lambda text: zip_bytes({"x.ipynb": work(7, essay=text)}),
    "backup.tgz": tar,
    "notes.gz": lambda text: gzip.compress(text.encode()),
    "notes.bz2": lambda text: bz2.compress(text.encode()),
    "notes.xz": lambda text: lzma.compress(pdf(text)),
    "notes.docx": word,
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_with_an_answer_or_a_hidden_test_stops_it_and_one_without_does_not(tiny, name):
    for secret, what in [(PRINTED, "answer of essay"), (CODE, "of hw1_a"), (HIDDEN, "hidden test")]:
        tiny.write(f"solutions/hw1/{name}", FORMATS[name](f"Week 1.\n{secret}\nThe end."))
        said = tiny.refusal("release", "hw1", "--out", "students.zip")
        assert what in said and f"in {name}" in said
    assert not (tiny.root / "students.zip").exists() and not (tiny.root / "notebooks").exists()
    harmless = FORMATS[name]("Every margin is measured from the line. See the weights.")
    assert shipped(tiny, {name: harmless})[0] == ([] if name == "solutions.pdf" else [name])


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("backup.7z", b"7z\xbc\xaf\x27\x1c", "packed as 7z"),
        ("backup.zip", zip_bytes({"a.txt": "a" * 99})[:60], "not a zip"),
        ("notes.pdf", b"%PDF-1.7 cut short", "cannot be opened"),
        ("zeros.gz", gzip.compress(bytes(2 * 2**20)), "more than 1 MB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_opened_stops_it(tiny, monkeypatch, name, content, why):
    monkeypatch.setattr(readable, "MOST_BYTES", 2**20)
    tiny.write(f"solutions/hw1/{name}", content)
    said = tiny.refusal("release", "hw1", "--out", "students.zip")
    assert name in said and why in said


def test_what_is_named_like_answers_stays_back_unless_the_lesson_uses_it(tiny):
    source = tiny.root / "solutions/hw1/hw1.ipynb"
    source.write_text(source.read_text().replace("def hw1_b():", "def hw1_b(f='answers.csv'):"))
    notes = ["answers.md", "HW1 Solutions.txt", "hw1_sol.py", "solutions/figure.png"]
    files = dict.fromkeys([*notes, "answers.csv", "console.py"], "It never moves.")
    files["answers.md"] = ESSAY
    names, said = shipped(tiny, files)
    assert names == ["answers.csv", "console.py"]
    assert all(name in said.partition("stay back")[2] for name in notes), said


@pytest.mark.parametrize("setting", ["ignore = {}", "ignore.extend({})"])
def test_what_nbgrader_ignores_stays_back_and_leaves_the_students_folder(tiny, setting):
    files = dict.fromkeys(["data.csv", "run.log", "old/data.csv"], "1")
    assert shipped(tiny, files)[0] == sorted(files)
    tiny.configure("CourseDirectory." + setting.format(["*.log", "old"]))
    assert shipped(tiny, files)[0] == ["data.csv"]
    assert not (tiny.root / "notebooks/hw1/run.log").exists()
