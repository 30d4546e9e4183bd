"""Landlock rules: read Python and the system's libraries, write only the scratch folder."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import py_landlock
from py_landlock import AccessFs, PathBeneathAttr, RulesetAttr
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope

SYSTEM = [
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime"),
    *("/usr/share/dict", "/etc/mime.types", "/etc/os-release", "/etc/fonts"),
    *("/dev/urandom", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"),
    *("/sys/devices/system/cpu", "/sys/fs/cgroup"),
]
SECRET_PACKAGES = ("marginlab_reference", "marginlab_grader")
READ = AccessFs.READ_FILE | AccessFs.EXECUTE


@dataclass(frozen=True)
class Rules:
    """Made once, since site-packages needs hundreds of rules, and applied by each child."""

    descriptor: py_landlock.RulesetFd
    stops_signals: bool

    def apply(self) -> None:
        # scikit-learn reads this. It stays open, since the rule holds only while it is in use.
        own_process = os.open("/proc/self", os.O_PATH)
        reading = PathBeneathAttr(READ | AccessFs.READ_DIR, own_process)
        py_landlock.add_rule(self.descriptor, reading)
        py_landlock.restrict_self(self.descriptor, None)
        os.close(self.descriptor)  # whoever holds it can add rules for the next student


def make_rules(scratch: Path, readable: Path, secrets: Sequence[Path]) -> Rules | None:
    """The rules for a run, or None where the kernel has no Landlock."""
    try:
        version = py_landlock.get_abi_version()
    except py_landlock.LandlockError:
        return None
    handled, scoped = get_supported_fs(version), get_supported_scope(version)
    rules = py_landlock.create_ruleset(RulesetAttr(handled, get_supported_net(version), scoped))
    devices = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK
    grants = [(scratch, handled & ~devices), (Path(os.devnull), READ | AccessFs.WRITE_FILE)]
    for path, access in [*grants, (readable, READ), *_readable(secrets)]:
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:  # not on this system
            continue
        py_landlock.add_rule(rules, PathBeneathAttr(access, descriptor))
        os.close(descriptor)
    return Rules(rules, bool(scoped))


def _readable(secrets: Sequence[Path]) -> Iterator[tuple[Path, AccessFs]]:
    imports = [Path(entry).resolve() for entry in sys.path]
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    python = [prefix / part for prefix in prefixes for part in ("lib", "bin", "pyvenv.cfg")]
    roots = {path.resolve() for path in [*map(Path, SYSTEM), *python, *imports]}
    # Another Python on this machine may have marginlab installed too.
    sites = [*imports, *(site for root in roots for site in root.glob("python*/*-packages"))]
    packages = [site / name for site in sites for name in SECRET_PACKAGES]
    hidden = {path.resolve() for path in [*secrets, *packages] if path.exists()}
    holders = {parent for path in hidden for parent in path.parents}

    def allowed(path: Path) -> Iterator[tuple[Path, AccessFs]]:
        # Landlock only allows, so a folder that holds a secret is allowed entry by entry.
        if path in holders and path not in hidden:
            for entry in path.iterdir():
                # A link needs no rule: what counts is the file that it leads to.
                yield from () if entry.is_symlink() else allowed(entry)
        elif path not in hidden:
            yield path, READ | AccessFs.READ_DIR if path.is_dir() else READ

    for root in roots:
        yield from allowed(root)
    # `import` lists these. That shows the names of the reference's files, and not their text.
    yield from ((path, AccessFs.READ_DIR) for path in imports if path in holders)
