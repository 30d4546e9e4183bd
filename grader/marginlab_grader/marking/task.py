"""All that grading a lesson needs, besides a submission. It is what travels to a worker."""

from dataclasses import dataclass, field

from marginlab.checking.key import Key
from marginlab_grader.course.limits import Limits
from marginlab_grader.notebook.cells import Notebook
from marginlab_grader.notebook.roles import Original


@dataclass(frozen=True)
class Task:
    lesson: str
    originals: list[Original]
    released: Notebook  # today's version, as students get it
    hidden: dict[str, Key]
    public: dict[str, Key]
    reference: dict[str, str]  # source code, for follow-through
    exercise_names: dict[str, list[str]]  # of every lesson
    limits: Limits
    grader: str  # the digest of the grader that made this
    releases: dict[int, list[Original]] = field(default_factory=dict)  # each version, by number
