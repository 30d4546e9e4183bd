"""This installation's own files and requirements, for the zips that carry it elsewhere."""

import os
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from marginlab_grader.plumbing.files import digest

PACKAGES = ("marginlab", "marginlab_reference", "marginlab_grader")


def package_files(packages: tuple[str, ...] = PACKAGES) -> dict[str, bytes]:
    """The code and the public keys, by their paths below site-packages."""
    files = {}
    for spec in map(find_spec, packages):
        assert spec and spec.origin
        top = Path(spec.origin).parent
        for folder, inner, names in os.walk(top):
            inner[:] = [name for name in inner if name not in ("course_files", "__pycache__")]
            place = Path(folder).relative_to(top.parent).as_posix()
            for name in names:
                if name.endswith(".py") or name.endswith(".json") and place == "marginlab/keys":
                    files[f"{place}/{name}"] = Path(folder, name).read_bytes()
    return dict(sorted(files.items()))


def requirements() -> dict[str, str]:
    """What pyproject.toml declares, without the extras, by package name."""
    from importlib import metadata  # slow, and few commands need it

    declared = [line for line in metadata.requires("marginlab") or [] if "extra ==" not in line]
    return {re.split(r"[^\w-]", line)[0]: line for line in declared}


@cache
def grader_digest() -> str:
    """Changes with any of marginlab's code or public keys."""
    return digest(*package_files().values())
