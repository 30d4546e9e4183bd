"""Why no student's code is run on this machine, and the shortest way out."""

import platform
import sys

from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.sandbox import protections
from marginlab_grader.sandbox.probe import Findings

AT_YOUR_OWN_RISK = (
    "To run students' code with your own rights all the same, put `unconfined = true` under "
    "[limits] in marginlab.toml."
)


class NotConfined(UserError):
    pass


def refusal(findings: Findings, may_be_unconfined: bool) -> NotConfined:
    failed = f"the sandbox lacks these protections: {'; '.join(findings.ways_out)}"
    if findings.cannot:
        failed = f"honest code in the sandbox cannot {findings.cannot}"
    said = f"No student's code was run on {platform.node() or 'this machine'}, because {failed}."
    if may_be_unconfined:
        return NotConfined(said)
    return NotConfined(f"{said} {_way_out(findings)} {AT_YOUR_OWN_RISK}")


def _way_out(findings: Findings) -> str:
    system = platform.system()
    if system == "Windows":
        return "Use WSL2: run `wsl --install`, and install marginlab in its Linux home folder."
    if system != "Linux":
        return "Grade on Linux, such as in a virtual machine."
    if findings.cannot and sys.prefix.startswith("/mnt/"):
        return (
            f"Python is in {sys.prefix}, and the sandbox cannot read from a Windows drive. "
            "Install marginlab in your Linux home folder."
        )
    if findings.cannot:
        return f"Check that Python, in {sys.base_prefix}, is on a local disk that anyone can read."
    if protections.READING in findings.missing:
        return (
            "It needs Landlock: Linux 5.13 or later, with `landlock` in its `lsm=` boot option. "
            "On WSL2, run `wsl --update`. In a container, Docker 23 or later lets Landlock through."
        )
    return "It needs seccomp, on a 64-bit x86 or Arm processor."
