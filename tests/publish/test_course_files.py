"""`init`, `lab` and `release`: what they write, and that they lose nobody's work."""

import shutil
import sys
import zipfile

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS, shipped_files
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import WRITTEN_PREFIX, grade_id
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.publish import new_course as init
from marginlab_grader.publish.bundle import release
from marginlab_grader.publish.lab import copy_missing_notebooks
from tests.support.courses import BIN, class_standing, editing, files_in, mark_by_hand, run, submit
from tests.support.notebooks import LESSON, add, cell, copy_of, solved


@pytest.fixture(scope="module")
def bundle(new_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    course = Course.open(shutil.copytree(new_course.root, folder / "course"))
    top = release(course, list(LESSONS), folder / "students.zip")
    zipfile.ZipFile(folder / "students.zip").extractall(folder)
    return folder / top


def secrets_of(course):
    """Texts that must not reach a student, without their spacing."""
    found = [course.seed(), "hidden_points", "HIDDEN TESTS", "BEGIN SOLUTION", "**Rubric.**"]
    found += ["**Model answer.**", "marginlab_reference", "marginlab_grader"]
    for lesson in LESSONS:
        found += [exercise.parts()[1] for exercise in exercises_of(lesson).values()]
        cells = read_source(course.source(lesson))["cells"]
        found += [c["source"][20:120] for c in cells if grade_id(c).startswith(WRITTEN_PREFIX)]
    return ["".join(text.split()) for text in found]


@pytest.mark.slow
def test_nothing_that_students_get_holds_an_answer_a_hidden_test_or_the_seed(new_course, bundle):
    def readable(path):
        if path.suffix == ".ipynb":
            return "".join(each["source"] for each in read_source(path)["cells"])
        return path.read_text(encoding="utf-8")

    def leaks(folder):
        paths = [path for path in folder.rglob("*.*") if path.is_file() and path.suffix != ".pyc"]
        text = "".join("".join(map(readable, paths)).split())
        return [secret for secret in secrets if secret in text]

    secrets = secrets_of(new_course)
    assert len(leaks(new_course.root / "solutions")) > 37 + 12
    assert leaks(bundle) == leaks(shipped_files() / "notebooks") == []
    assert leaks(new_course.root / "notebooks") == []


@pytest.mark.slow
def test_the_bundles_package_checks_answers_with_no_other_part_of_marginlab(bundle):
    assert sorted(path.stem for path in bundle.glob("*.ipynb")) == list(LESSONS)
    script = (
        "import sys; sys.modules['marginlab_reference'] = sys.modules['marginlab_grader'] = None\n"
        "import marginlab; print(marginlab.__file__)\n"
        "marginlab.check('learning_rate', lambda r0, t: r0 / (1 + r0 * t))"
    )
    where, verdict = run(sys.executable, "-B", "-c", script, cwd=bundle).stdout.splitlines()
    assert (where, verdict[0]) == (str(bundle / "marginlab" / "__init__.py"), "✓")


@pytest.mark.slow
def test_the_bundle_has_the_glossary_and_no_other_part_of_its_page(bundle):
    glossary = (bundle / "GLOSSARY.md").read_text(encoding="utf-8")
    assert f"#{glossary}\n## " in (shipped_files() / "docs/course.md").read_text(encoding="utf-8")
    assert (glossary.count("#"), "| irreducible error |" in glossary) == (1, True)


@pytest.mark.slow
def test_a_correction_unzips_beside_the_first_release(course, tmp_path):
    tops = [release(course, [LESSON], tmp_path / "a.zip") for _ in range(2)]
    with editing(course) as source:
        source["cells"][0]["source"] += " Corrected."
    assert tops[0] == tops[1] != release(course, [LESSON], tmp_path / "a.zip")


@pytest.mark.slow
def test_a_release_that_fails_changes_nothing(course, tmp_path):
    release(course, [LESSON], course.root / "students.zip")
    with editing(course) as source:
        source["cells"][0]["source"] += " Corrected."
    with editing(course, LESSONS[4]) as source:
        add(source, "learning_rate", copy_of(source, "learning_rate"))
    before = files_in(course.root)
    with pytest.raises(UserError, match="05_sgd: .*learning_rate"):
        release(course, [LESSON, LESSONS[4]], course.root / "students.zip")
    with pytest.raises(UserError, match=r"must name a \.zip"):
        release(course, [LESSON], course.gradebook_file)
    assert files_in(course.root) == before


@pytest.mark.slow
def test_init_again_keeps_edits_marks_and_the_seed(course, grade):
    with editing(course) as source:
        cell(source, "test_predict")["metadata"]["nbgrader"]["points"] = 3
    submit(course, "a", solved())
    grade(course)
    mark_by_hand(course, "a", "written_averaging", 1)
    class_standing(course)
    before = files_in(course.root)
    course.source(LESSONS[1]).unlink()
    assert init.init_course(course.root)[1] == 1
    assert files_in(course.root) == before


@pytest.mark.slow
def test_an_init_that_was_cut_short_is_finished_by_the_next(tmp_path, new_course, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(init, "given_notebook", lambda *_: 1 / 0)
        init.init_course(tmp_path)
    seed = Course.open(tmp_path).seed()
    course, _ = init.init_course(tmp_path)
    assert files_in(tmp_path).keys() == files_in(new_course.root).keys()
    assert course.seed() == seed != new_course.seed()


@pytest.mark.slow
def test_init_takes_the_machines_time_zone_and_says_so(tmp_path):
    zone = "Asia/Tokyo"
    said = run(BIN / "marginlab", "init", "new", cwd=tmp_path, env={"TZ": zone}).stdout
    assert zone in said
    assert Course.open(tmp_path / "new").timezone.key == zone


def test_init_leaves_another_nbgrader_course_alone(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text("")
    with pytest.raises(UserError, match="another nbgrader course"):
        init.init_course(tmp_path)
    assert list(files_in(tmp_path)) == ["nbgrader_config.py"]


def test_lab_copies_only_what_is_missing(tmp_path):
    (tmp_path / f"{LESSON}.ipynb").write_text("my work")
    assert [copy_missing_notebooks(tmp_path) for _ in range(2)] == [6, 0]
    assert (tmp_path / f"{LESSON}.ipynb").read_text() == "my work"
