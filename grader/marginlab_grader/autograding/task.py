"""All that grading one notebook needs, besides a submission. It is what travels to a worker."""

from dataclasses import dataclass, field

from marginlab.checking.judge import size, stage_of
from marginlab.checking.key import Key, KeyCase
from marginlab_grader.course.limits import Limits
from marginlab_grader.notebook.cells import Files, Notebook
from marginlab_grader.notebook.roles import Original
from marginlab_grader.notebook.which_lesson import Signs

MOST_PROBES = 3
LARGEST_PROBE = 60  # numbers in its arguments


@dataclass(frozen=True)
class Task:
    lesson: str
    notebook: str
    originals: list[Original]
    released: Notebook  # today's version, as students get it
    hidden: dict[str, Key]
    public: dict[str, Key]
    reference: dict[str, str]  # source code, for follow-through
    signs: Signs  # of every notebook of the course
    limits: Limits
    grader: str  # the digest of the grader that made this
    releases: dict[int, list[Original]] = field(default_factory=dict)  # each version, by number

    probes: dict[str, tuple[KeyCase, ...]] = field(default_factory=dict)  # see `probes_of`
    files: Files = field(default_factory=dict)  # those beside the lesson
    replaceable: tuple[str, ...] = ()  # of those, the ones whose student's copy is used
    explains: bool = False  # on public cases, with a line. That is slow, and changes no mark


def probes_of(key: Key) -> tuple[KeyCase, ...]:
    """A few small public cases, one of which nearly any wrong answer fails."""
    if key.seconds:  # a small case of a slow exercise may be slow too
        return ()
    small = [at for at, case in enumerate(key.cases) if size(case) <= LARGEST_PROBE]
    catches = {
        at: {
            m.name for m in key.mistakes if stage_of(key, key.cases[at], m.outcomes[at]) != "passed"
        }
        for at in small
    }
    chosen: list[int] = []
    caught: set[str] = set()
    while small and len(chosen) < MOST_PROBES:
        best = max(small, key=lambda at: len(catches[at] - caught))
        if chosen and catches[best] <= caught:
            break
        chosen.append(best)
        caught |= catches[best]
    return tuple(key.cases[at] for at in chosen)
