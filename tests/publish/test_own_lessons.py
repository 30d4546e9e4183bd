"""An instructor's own checked lesson, from `new` to a mark."""

import json
import re
import shlex
import sys
import zipfile

import pytest

from marginlab_grader.demo.students import filled_in
from marginlab_grader.gradescope.package import write_autograder
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.report import write_report
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.publish.new_lesson import new_lesson
from tests.support.courses import (
    collect_zip,
    editing,
    files_in,
    marginlab,
    read_csv,
    run,
    submit,
    zip_bytes,
)
from tests.support.notebooks import AUTOMATIC, LESSON, RIGHT, as_bytes, cell, position, total
from tests.support.own import (
    COMMONEST,
    COUNTING,
    OWN,
    PAGE,
    WORDS,
    answered,
    own_lesson,
    said_by_release,
    shown,
)

slow = pytest.mark.slow


@slow
def test_the_example_releases_with_no_warning_and_grades(course, grade):
    new_lesson(course, OWN, None)
    assert said_by_release(course) == ""
    right = "count_at_least = lambda scores, mark: sum(s >= mark for s in scores)"
    work = {"a": right, "b": right.replace(">=", ">"), "c": "def count_at_least(s, m): pass"}
    collect_zip(
        course, {f"{n}.ipynb": answered(course, count_at_least=a) for n, a in work.items()}, OWN
    )
    results = grade(course, OWN).results
    assert [total(results[name]) for name in "abc"] == [2, 1, 0]
    assert results["b"].exercises["count_at_least"].mistake == "strict"
    write_feedback(course, [OWN])
    assert "It returned nothing" in (course.root / f"feedback/c/{OWN}/{OWN}.html").read_text()


@slow
def test_the_commands_on_its_page_work(course):
    (course.root / "words.py").write_text(re.search(r"(?s)```python\n(.*?)```", PAGE)[1])
    for words in map(shlex.split, re.search(r"(?s)```sh\n(.*?)```", PAGE)[1].splitlines()):
        if "collect" in words:
            answer = "longest_word = lambda text: (sorted(text.split(), key=len) or [None])[-1]"
            files = {"sim_1_5_x.ipynb": answered(course, longest_word=answer)}
            (course.root / "submissions.zip").write_bytes(zip_bytes(files))
        assert "Warning" not in marginlab(*words[1:], cwd=course.root).stdout
    assert read_csv(course.root / "marks.csv")[0]["total"] == "1"


@slow
def test_edits_reach_the_notebook_and_the_prose_stays(course, grade):
    own_lesson(course)
    with editing(course, OWN) as source:
        source["cells"][position(source, "count_words") - 1]["source"] += " My own words."
    said_by_release(course)
    submit(course, "early", answered(course, count_words=COUNTING), OWN)
    assert total(grade(course, OWN).results["early"]) == 2

    changed = WORDS.replace("is ignored", "does not matter").replace("points=2", "points=4")
    course.declaration(OWN).write_text(changed + COMMONEST)
    assert "1 submissions have no total" in said_by_release(course)
    given = course.released(OWN).read_text("utf-8")
    assert all(part in given for part in ("My own words.", "does not matter", "import math"))
    assert not any(part in given for part in ("_often", "FEWEST", "gives it away"))
    assert "✓ 09_words: 7 of 7" in shown(read_source(course.source(OWN)), course.folder(OWN))
    repeated = "def repeated(t, p):\n    c = count_words(t)\n"
    repeated += "    return [w for w in sorted(c) if c[w] > 1], 1e999"
    submit(
        course, "late", answered(course, count_words="count_words = list", repeated=repeated), OWN
    )
    results = grade(course, OWN).results
    assert (total(results["early"]), results["early"].not_given) == (4, ["test_repeated"])
    assert (total(results["late"]), results["late"].exercises["repeated"].follow_through) == (
        3,
        ["count_words"],
    )
    assert "2 pages" in write_feedback(course, [OWN])[0] and write_report(course, OWN)

    course.declaration(OWN).write_text(changed)
    said_by_release(course)
    assert not re.search("repeated|import math", course.released(OWN).read_text("utf-8"))
    before = course.source(OWN).read_bytes()
    assert (said_by_release(course), course.source(OWN).read_bytes()) == (
        said_by_release(course),
        before,
    )


@slow
def test_files_reach_students_and_the_sandbox_and_secrets_do_not(course, grade, tmp_path):
    own_lesson(course)
    shipped = {"data/stop.csv": "the", "tools.py": "def split(text): return text.lower().split()"}
    secrets = ["private/key.csv", f"{OWN}.md", "exercises.py.bak", "old_exercises.py", ".notes"]
    for name, content in (shipped | dict.fromkeys(secrets, "SECRET")).items():
        write_atomically(course.folder(OWN) / name, content)
    (course.folder(OWN) / "link.csv").symlink_to("private/key.csv")
    assert said_by_release(course) == "09_words ships with data/stop.csv, tools.py."
    with zipfile.ZipFile(tmp_path / "students.zip") as bundle:
        assert not any(
            re.search(rb"SECRET|counts\.get", bundle.read(name)) for name in bundle.namelist()
        )
    answer = "import tools\nopen('data/stop.csv')\n" + COUNTING.replace(
        "text.lower().split()", "tools.split(text)"
    )
    collect_zip(
        course, {"a/x.ipynb": answered(course, count_words=answer), "a/tools.py": "1 / 0"}, OWN
    )
    assert total(grade(course, OWN).results["a"]) == 2

    submit(course, "b", answered(course, count_words="from exercises import count_words"), OWN)
    result = grade(course, OWN).results["b"]
    assert (result.status, total(result), "reaches for" in result.flags[0]) == ("graded", 0, True)

    said_by_release(course, name="alone.ipynb")
    (tmp_path / "empty").mkdir()
    alone = filled_in(read_source(tmp_path / "alone.ipynb"), {"count_words": answer})
    assert "✓ 09_words: 2 of 2" in shown(alone, tmp_path / "empty")

    (course.folder(OWN) / "tools.py").rename(course.folder(OWN) / "private" / "tools.py")
    course.released(OWN).with_name("mine.txt").write_text("The instructor's own.")
    said_by_release(course)
    assert {"tools.py", "mine.txt"} & set(files_in(course.released(OWN).parent)) == {"mine.txt"}

    (course.folder(OWN) / "answers.txt").write_text(WORDS)
    with pytest.raises(UserError, match="would see .* in answers.txt"):
        said_by_release(course)


@slow
@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + WORDS, WORDS.replace("\n", "\r\n"), WORDS.replace("    ", "\t")],
    ids=["BOM", "CRLF", "tabs"],
)
def test_a_file_as_other_editors_save_it(course, saved):
    own_lesson(course, saved)
    said_by_release(course)
    namespace = {}
    exec(cell(read_source(course.source(OWN)), "count_words")["source"], namespace)
    assert namespace["count_words"]("A a") == {"a": 2}
    assert "counts" not in course.released(OWN).read_text("utf-8")


@slow
def test_weak_cases_are_warned_of(course):
    weak = WORDS.partition("def ")[0] + (
        'def is_small(n):\n    "Whether n is at most 9."\n    return n <= 9\n'
        "e = Exercise(is_small, 1)\n"
        "e.cases(lambda rng: [Case('low', {'n': 1}), Case('high', {'n': 20})])"
    )
    own_lesson(course, weak)
    said = said_by_release(course)
    assert "is_small: `<` for `<=` in line 3 passes every case" in said
    assert "the hidden cases equal the visible ones" in said


@slow
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("counts = {}", "counts = {", "line 6: SyntaxError"),
        ("rng.choice", "rng.choose", "line 17: AttributeError"),
        ("get(word, 0)", "get(word)", "line 4: .*TypeError.*at line 8, in count_words"),
        ('{"text": ""}', '{"txet": ""}', "line 4: .*arguments of 'no words'"),
        ('{".lower()": ""}', '{".upper()": ""}', "line 21: .*does not contain"),
        ('{".lower()": ""}', '{"{}": "dict()"}', "case_matters .*no case catches it"),
        ('+ " B"})', '+ " B"}, edge=True)', "at least one case"),
        ("return counts", "return counts.items()", "not plain data"),
        ("@counting.cases", "", "has no cases"),
        ("counting.slip(", "counting.right_answer(cases)\n(", "cases fails 'no words'|cases fails"),
    ],
)
def test_an_error_gets_its_file_line_and_cause_and_changes_nothing(course, old, new, said):
    own_lesson(course)
    course.declaration(OWN).write_text(WORDS.replace(old, new))
    before = files_in(course.root)
    with pytest.raises(UserError, match=f"exercises.py.*({said})"):
        said_by_release(course)
    assert files_in(course.root) == before


def test_new_overwrites_nothing(course):
    own_lesson(course)
    for name, said in [
        (OWN, "a lesson already"),
        (LESSON, "a lesson already"),
        ("../a", "cannot name"),
    ]:
        with pytest.raises(UserError, match=said):
            new_lesson(course, name, None)


@slow
def test_an_exercise_can_be_added_to_a_built_in_lesson(course, grade):
    course.declaration(LESSON).write_text(WORDS)
    said_by_release(course, LESSON)
    given = read_source(course.released(LESSON))
    submit(course, "a", filled_in(given, RIGHT | {"count_words": COUNTING}))
    assert total(grade(course).results["a"]) == AUTOMATIC + 2


@slow
def test_gradescope_grades_it(course, tmp_path):
    own_lesson(course)
    said_by_release(course)
    write_autograder(course, OWN, tmp_path / "autograder.zip")
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(tmp_path / "g" / "source")
    write_atomically(
        tmp_path / "g/submission/x.ipynb", as_bytes(answered(course, count_words=COUNTING))
    )
    run(sys.executable, "-m", "marginlab_grader.gradescope.run", "g", cwd=tmp_path)
    assert json.loads((tmp_path / "g/results/results.json").read_bytes())["score"] == 2
