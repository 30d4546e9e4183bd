"""`make benchmark [ONLY=name]`. Run it on an idle machine; it fails if a target is missed."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks import (
    checks,
    class_size,
    copying,
    late_hand_in,
    lessons,
    plain,
    quiz,
    stock,
    upgrade,
    week,
)

BENCHMARKS = {
    "lessons": lessons,
    "checks": checks,
    "week": week,
    "late_hand_in": late_hand_in,
    "stock": stock,
    "plain": plain,
    "class_size": class_size,
    "upgrade": upgrade,
    "copying": copying,
    "quiz": quiz,
}

if __name__ == "__main__":
    missed = []
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            missed += [target for target, met in BENCHMARKS[name].measure(Path(folder)) if not met]
    sys.exit("\n".join(f"Missed: {target}" for target in missed) or None)
