"""`marginlab gradescope`: the zip to upload. It holds the seed and the answers."""

import io
import zipfile
from pathlib import Path

from marginlab_grader.autograding.prepare import course_tasks
from marginlab_grader.course.folder import CONFIG_FILE, Course, nbgrader_config, setting
from marginlab_grader.course.settings import SETTINGS_FILE
from marginlab_grader.notebook.cells import dump_notebook
from marginlab_grader.plumbing.files import check_output, write_atomically
from marginlab_grader.plumbing.installed import package_files, requirements

SCRIPTS = ("setup.sh", "run_autograder")
BEAR_ON_A_MARK = [
    ("CourseDirectory", "ignore"),
    ("CourseDirectory", "include"),
    ("Autograde", "exclude_overwriting"),
]
SPARE_SECONDS = 30  # to stop in, since a run that Gradescope itself stops leaves no message


def write_autograder(course: Course, lesson: str, out: Path) -> None:
    check_output(out, ".zip")
    with course.locked():
        course_tasks(course, lesson)  # records its hidden keys; a faulty lesson fails here
    releases = sorted((course.private / "releases" / lesson).rglob("*.json"))
    sources = [path for path in sorted(course.folder(lesson).rglob("*")) if path.is_file()]
    settings = [course.root / SETTINGS_FILE, course.seed_file]
    files = {name: Path(__file__).with_name(name).read_bytes() for name in SCRIPTS}
    packages = [*requirements().values(), *course.gradescope.packages]
    files["requirements.txt"] = "".join(f"{line}\n" for line in packages).encode()
    files["seconds"] = f"{60 * course.gradescope.timeout_minutes - SPARE_SECONDS}\n".encode()
    for path in (*settings, *sources, *releases):
        files[f"course/{path.relative_to(course.root).as_posix()}"] = path.read_bytes()
    for name, notebook in course.read_sources(lesson).items():  # with its header and its tests
        files[f"course/solutions/{lesson}/{name}.ipynb"] = dump_notebook(notebook).encode()
    files[f"course/{CONFIG_FILE}"] = _config(course).encode()
    files |= {f"packages/{name}": content for name, content in package_files().items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the modes count
            member.external_attr = (0o100755 if name in SCRIPTS else 0o100644) << 16
            # Git on Windows may have given the scripts line ends that bash cannot read.
            content = content.replace(b"\r\n", b"\n") if name in SCRIPTS else content
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    write_atomically(out, buffer.getvalue())


def _config(course: Course) -> str:
    """Only what bears on a mark, since the course's own file may import what is not there."""
    config = nbgrader_config(course)
    lines = [
        f"c.{section}.{name} = {value!r}"
        for section, name in BEAR_ON_A_MARK
        if (value := setting(config, section, name, None)) is not None
    ]
    return "\n".join(["c = get_config()", *lines, ""])
