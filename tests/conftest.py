import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest
from hypothesis import settings

from marginlab_grader.autograding.grade import grade_notebook
from marginlab_grader.autograding.prepare import prepare_task
from marginlab_grader.batch import executors, leads, worker
from marginlab_grader.batch.grade import grade_class
from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.course.limits import Limits
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.publish.new_course import init_course
from marginlab_grader.sandbox.launch import Sandbox
from tests.support.jupyter import Kernel
from tests.support.notebooks import LESSON, as_bytes
from tests.support.tiny import TinyCourse

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

collect_ignore = ["fixtures"]  # nbval would run every notebook there

SHORT_LIMITS = Limits(exercise_seconds=1.5, cell_seconds=1.5, notebook_seconds=6, file_mb=2)


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """As `init` leaves it, but with a known seed. Tests change only copies of it."""
    root = tmp_path_factory.mktemp("new") / "course"
    write_atomically(root / ".marginlab" / "seed", "the-secret-seed-of-the-tests\n")
    return init_course(root)[0]


@pytest.fixture
def course(new_course, tmp_path):
    return Course.open(shutil.copytree(new_course.root, tmp_path / "cours d'été"))


@pytest.fixture(scope="session")
def task(new_course):
    source = read_source(new_course.source(LESSON))
    return prepare_task(LESSON, source, new_course.seed(), SHORT_LIMITS)


@pytest.fixture(scope="session")
def sandbox(new_course):
    with closing(Sandbox(SHORT_LIMITS, [str(new_course.root), str(shipped_files())])) as box:
        yield box


@pytest.fixture(scope="session")
def marked(task, sandbox):
    """Marks one submission, with short time limits."""

    def run(work, explains=False):
        content = work if isinstance(work, bytes) else as_bytes(work)
        return grade_notebook(replace(task, explains=explains), content, sandbox)

    return run


@pytest.fixture(scope="session")
def warm_sandbox():
    with closing(Sandbox(Limits(), [str(shipped_files())])) as box:
        yield box


@pytest.fixture(scope="session")
def graded_with(task, warm_sandbox):
    """Marks one submission and its files, with the default limits, which a replay needs."""

    def run(notebook, **files):
        encoded = {name: text.encode() for name, text in files.items()}
        return grade_notebook(
            replace(task, limits=Limits()), as_bytes(notebook), warm_sandbox, encoded
        )

    return run


@pytest.fixture(scope="session")
def grade(warm_sandbox):
    """`marginlab grade` in one warm sandbox, since starting workers takes seconds."""

    def run(course, lesson=LESSON, **options):
        with in_one_thread(warm_sandbox):
            (done,) = grade_class(course, [lesson], **options)
        assert done.failures == {}
        done.graded_now = len(done.graded)
        done.results = {row.work_of: row.result for row in done.standings.students if row.result}
        return done

    return run


@contextmanager
def in_one_thread(sandbox):
    @contextmanager
    def one_thread(course, jobs):
        with ThreadPoolExecutor(1) as pool:
            yield pool, 1

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(executors, "local_pool", one_thread)
        patch.setattr(worker, "own_sandbox", lambda limits, root: sandbox)
        yield


@pytest.fixture(scope="session", autouse=True)
def leads_in_one_thread(warm_sandbox):
    """The same for `feedback`, unless it is run as a command."""
    in_workers = leads.find_leads

    def find_leads(*given):
        with in_one_thread(warm_sandbox):
            in_workers(*given)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(leads, "find_leads", find_leads)
        yield


@pytest.fixture(scope="session")
def kernel(tmp_path_factory):
    with closing(Kernel(tmp_path_factory.mktemp("kernel"))) as started:
        yield started


@pytest.fixture
def tiny(tmp_path, monkeypatch, warm_sandbox):
    return TinyCourse(tmp_path / "course", monkeypatch, warm_sandbox)
