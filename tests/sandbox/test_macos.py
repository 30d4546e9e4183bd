"""The profile for macOS. Only the last test runs it, and only on a Mac."""

import platform
import sys
from contextlib import closing
from pathlib import Path

import pytest

import marginlab_reference
from marginlab_grader.course.lessons import PACKAGE, shipped_files
from marginlab_grader.course.limits import Limits
from marginlab_grader.sandbox import macos
from marginlab_grader.sandbox.launch import Sandbox
from marginlab_grader.sandbox.refusal import NotConfined
from tests.support.running import run_in

IMPORTED = """
import sys
for module in list(sys.modules.values()):
    print(vars(module).get("__file__") or "" if module else "")
"""


def may_read(rules, file):
    file = Path(file).resolve()
    verdicts = [
        verdict
        for path, verdict, reach in rules
        if file == path or (reach == "subpath" and path in file.parents)
    ]
    return verdicts[-1:] == ["allow"]


@pytest.mark.slow
def test_its_rules_allow_all_that_the_process_imports_and_no_secret(tmp_path):
    with closing(Sandbox(Limits(unconfined=True), [], fork=False)) as sandbox:
        imported = run_in(sandbox, IMPORTED)["stdout"].split("\n")
    ours = [shipped_files() / "lib", PACKAGE.parent]
    rules = macos.reading_rules(list(map(str, ours)), [str(tmp_path), str(shipped_files())])
    assert str(PACKAGE / "sandbox" / "child.py") in imported
    assert [file for file in imported if file and not may_read(rules, file)] == []
    secrets = [marginlab_reference.__file__, PACKAGE / "exercises" / "__init__.py", __file__]
    secrets += [tmp_path / "seed", shipped_files() / "solutions", Path.home() / "notes.txt"]
    assert [file for file in secrets if may_read(rules, file)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "said"),
    [
        ('while [ "$1" != -p ]; do shift; done; shift 2; exec "$@"', "lacks these protections"),
        ("exit 65", "cannot start"),
    ],
)
def test_a_sandbox_exec_that_confines_nothing_or_fails_is_found(
    monkeypatch, tmp_path, script, said
):
    (fake := tmp_path / "sandbox-exec").write_text(f"#!/bin/sh\n{script}\n")
    fake.chmod(0o755)
    monkeypatch.setattr(macos, "SANDBOX_EXEC", str(fake))
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    with closing(Sandbox(Limits(), [], fork=False)) as box, pytest.raises(NotConfined, match=said):
        box.check()


@pytest.mark.skipif(sys.platform != "darwin", reason="needs a Mac")
def test_a_mac_needs_no_setting():
    with closing(Sandbox(Limits(), [str(shipped_files())])) as sandbox:
        assert sandbox.check().ways_out == []
        assert "error" not in run_in(sandbox, "import matplotlib.pyplot, scipy.linalg")
