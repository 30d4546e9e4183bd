"""The command that confines a whole interpreter on macOS. The probe is its only guard."""

import sys
import sysconfig
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

SANDBOX_EXEC = "/usr/bin/sandbox-exec"
# Apple's system.sb allows what any program needs: the system's libraries, and /dev/null.
PROFILE = """\
(version 1)
(deny default)
(import "system.sb")
(allow process-fork process-exec file-map-executable file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow file-write* (subpath (param "SCRATCH")))
"""
# Homebrew's and MacPorts' Pythons link to libraries outside their own folders.
SYSTEM = [
    *("/bin", "/usr/bin", "/Library/Fonts", "/private/var/select", "/opt/local/lib"),
    *(f"{top}/{name}" for top in ("/opt/homebrew", "/usr/local") for name in ("opt", "Cellar")),
]
STUDENTS_PROCESS_RUNS = ("__init__.py", "sandbox", "notebook")  # of marginlab_grader


def confining(scratch: Path, readable: Sequence[str], secrets: Sequence[str]) -> list[str]:
    """Paths go as parameters, so that none needs quoting."""
    rules = reading_rules([str(scratch), *readable], secrets)
    command, profile = [SANDBOX_EXEC, "-D", f"SCRATCH={scratch}"], PROFILE
    for number, (path, verdict, reach) in enumerate(rules):
        command += ["-D", f"PATH{number}={path}"]
        profile += f'({verdict} file-read* ({reach} (param "PATH{number}")))\n'
    return [*command, "-p", profile]


def reading_rules(readable: Sequence[str], secrets: Sequence[str]) -> list[tuple[Path, str, str]]:
    """The last rule that fits a file decides, so a folder comes before the folders in it."""
    reference, grader = map(_folder_of, ("marginlab_reference", "marginlab_grader"))
    python = [sys.prefix, sys.base_prefix, sysconfig.get_path("purelib")]
    allowed = [*SYSTEM, *python, *readable, *(f"{grader}/{name}" for name in STUDENTS_PROCESS_RUNS)]
    hidden = [*secrets, str(reference), str(grader)]
    rules = [(Path(path).resolve(), "allow", "subpath") for path in allowed]
    rules += [(Path(path).resolve(), "deny", "subpath") for path in hidden]
    rules.append((grader, "allow", "literal"))  # `import` lists it
    return sorted(rules, key=lambda rule: len(rule[0].parts))


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent
