"""The lesson that this kernel is running, and how each of its answers stands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from marginlab.checking.judge import Verdict
from marginlab.checking.key import Key, LessonKey, public_key, public_lessons
from marginlab.checking.outcome import Outcome
from marginlab.checking.reach import names_reached
from marginlab.checking.trial import try_answer
from marginlab.live.cell_log import CellLog, Stale


@dataclass
class Assessment:
    key: Key
    parts: list[object]  # the answer, and what it reads besides other exercises
    outcomes: list[Outcome]
    verdict: Verdict
    stale: Stale | None  # the kernel's version of it, or of a helper, is not what the cell holds
    waiting_for: list[str]  # the earlier answers that it calls and that fail
    skipped: list[str]  # the names that it reads, and that a cell with an error did not set

    @property
    def credit(self) -> float:
        return 0.0 if self.stale else self.verdict.credit


@dataclass
class Check:
    """One call of `check`."""

    found: Assessment
    cell: str  # its id; "" if the editor sends none
    is_alone: bool  # the cell holds nothing else, like the lesson's own check and its copies
    edits: int  # as the cell log had counted them


@dataclass
class OpenLesson:
    name: str = ""
    release: str = ""
    points: dict[str, float] = field(default_factory=dict)
    cells: CellLog = field(default_factory=CellLog)
    checks: dict[str, list[Check]] = field(default_factory=dict)  # by exercise
    refresh_progress: Callable[[], None] | None = None  # for the cells that run below `progress()`
    _tried: dict[str, tuple[list[object], list[Outcome], Verdict]] = field(default_factory=dict)

    def key_holding(self, exercise: str) -> LessonKey | None:
        lessons = sorted(public_lessons(), key=lambda lesson: lesson != self.name)
        return next((key for key in map(public_key, lessons) if exercise in key.exercises), None)

    def is_exercise(self, name: str) -> bool:
        return self.name in public_lessons() and name in public_key(self.name).exercises

    def note_check(self, found: Assessment, cell: str, code: str) -> None:
        name = found.key.name
        others = [each for each in self.checks.get(name, []) if not cell or each.cell != cell]
        is_alone = code.strip() == f'check("{name}")'
        self.checks[name] = [*others, Check(found, cell, is_alone, self.cells.edits)]

    def forget_trials(self) -> None:
        """A table that an answer reads may have changed in place. Endless answers stay known."""
        self._tried = {
            name: tried for name, tried in self._tried.items() if tried[2].stage == "stopped"
        }

    def worth(self, key: Key) -> float:
        return self.points.get(key.name, key.points)

    def assess(
        self, name: str, answer: object, namespace: Mapping[str, object], again: bool = False
    ) -> Assessment:
        """An answer is tried only once while it and all that it reads stay the same objects.

        That spares an endless one its time limit in every cell below. `again` tries it anyway.
        """
        lesson = self.key_holding(name)
        assert lesson
        key, reached = lesson.exercises[name], names_reached(answer, namespace)
        objects = [answer, *map(namespace.get, sorted(reached))]
        if again or list(map(id, objects)) != list(map(id, self._tried.get(name, ([],))[0])):
            self._tried[name] = objects, *try_answer(key, answer)
        _, outcomes, verdict = self._tried[name]
        helpers = sorted(reached - set(lesson.exercises))
        own = [name] if answer is namespace.get(name) else []
        stale = next(filter(None, map(self.cells.stale.get, [*own, *helpers])), None)
        names = list(lesson.exercises)
        waiting_for = [
            earlier
            for earlier in names[: names.index(name)]
            if verdict.credit < 1 and earlier in reached
            if self.assess(earlier, namespace.get(earlier), namespace).credit < 1
        ]
        skipped = sorted(self.cells.skipped & {name, *reached})
        parts = [answer, *map(namespace.get, helpers)]
        return Assessment(key, parts, outcomes, verdict, stale, waiting_for, skipped)

    def release_notes(self, lesson: LessonKey) -> list[str]:
        if self.name != lesson.lesson or self.release in ("", lesson.release):
            return []
        return [
            f"This notebook is from release {self.release}, but the installed checks are from "
            f"release {lesson.release}, so they may differ from its text. Use the `marginlab` "
            "folder that came with the notebook, or move your answers with `fresh_copy`."
        ]


open_lesson = OpenLesson()
