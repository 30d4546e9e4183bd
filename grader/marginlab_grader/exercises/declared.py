"""A lesson's exercises: the catalogue's, and those of the exercises.py in its folder."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from marginlab.checking.key import Key, LessonKey, public_key
from marginlab_grader.authoring.declare import Exercise
from marginlab_grader.authoring.extracts import Piece, for_the_notebook
from marginlab_grader.authoring.keys import PUBLIC_SEED, exercise_key, lesson_key
from marginlab_grader.authoring.own_file import read_exercises, running
from marginlab_grader.exercises import exercises_of


@dataclass
class Declared:
    lesson: str
    exercises: dict[str, Exercise]
    public: LessonKey
    own: list[str] = field(default_factory=list)  # the names of those from exercises.py
    path: Path | None = None

    @classmethod
    def of(cls, lesson: str, path: Path | None = None) -> "Declared":
        """`path` is the file of the instructor's own exercises, if there is one."""
        built_in = exercises_of(lesson)
        public = public_key(lesson) if built_in else LessonKey(lesson, "", {})
        if not (path and path.is_file()):
            return cls(lesson, built_in, public)
        own = read_exercises(path)
        with running(path, own.values()):
            drawn = lesson_key(lesson, own, PUBLIC_SEED)
        public = replace(drawn, exercises=public.exercises | drawn.exercises)
        return cls(lesson, built_in | own, public, list(own), path)

    def running(self) -> AbstractContextManager[None]:
        return running(self.path, self.exercises.values()) if self.path else nullcontext()

    def hidden_keys(self, seed: str, stored: Mapping[str, Key]) -> dict[str, Key]:
        with self.running():
            return {
                name: stored.get(name) or exercise_key(each, seed)
                for name, each in self.exercises.items()
            }

    def in_a_notebook(self, name: str) -> tuple[list[str], list[Piece]]:
        """The lines that an exercise needs in the set-up cell, and its answer's cell in pieces."""
        if name not in self.own:
            return [], [self.exercises[name].parts()]
        return for_the_notebook(self.exercises[name], self.exercises)
