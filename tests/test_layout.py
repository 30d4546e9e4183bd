"""The layout that docs/architecture.md describes."""

import os
import pkgutil
import re
import shutil

import pytest

from marginlab_grader.course.lessons import LESSONS, PACKAGE, shipped_files
from tests.support.courses import BIN, run

ROOT = shipped_files()


def test_every_folder_has_its_tests():
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert folders - {path.parent.name for path in ROOT.glob("tests/*/test_*.py")} == set()


@pytest.mark.parametrize(
    ("folder", "imported"),
    [
        ("course", "marginlab_grader.autograding.grade"),
        ("standings", "sqlite3"),
        ("standings", "marginlab_grader.course.folder"),
    ],
)
def test_an_import_from_a_higher_layer_or_of_files_fails_the_lint(tmp_path, folder, imported):
    for top in ("lib", "grader"):
        shutil.copytree(ROOT / top, tmp_path, dirs_exist_ok=True)
    (tmp_path / "marginlab_grader" / folder / "planted.py").write_text(f"import {imported}\n")
    command = [BIN / "lint-imports", "--no-cache", "--config", ROOT / "pyproject.toml"]
    done = run(*command, cwd=tmp_path, env=os.environ | {"COLUMNS": "200"}, check=False)
    assert done.returncode == 1
    assert f"marginlab_grader.{folder}.planted -> {imported}" in done.stdout


def test_every_name_on_the_architecture_page_exists():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    names = re.findall(r"`(\w+(?:\.\w+)+)`", page)
    files = (".py", ".json", ".db", ".toml", ".txt", ".csv")
    names = [name for name in names if not name.endswith(files)]
    assert len(names) > 25
    for name in names:
        assert pkgutil.resolve_name(name if "marginlab" in name else f"marginlab_grader.{name}")


def test_only_the_catalogue_names_a_built_in_lesson():
    modules = [path for top in ("lib", "grader") for path in ROOT.glob(f"{top}/**/*.py")]
    naming = [path for path in modules if re.search("|".join(LESSONS), path.read_text("utf-8"))]
    assert {path.is_relative_to(PACKAGE / "exercises") for path in naming} == {True}
