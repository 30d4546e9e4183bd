"""What a run says as it goes, and what it could not do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.steps.opening import say
from marginlab_grader.week.telling_apart import NotForAWeek


@dataclass
class Journal:
    not_done: list[str] = field(default_factory=list)
    has_failed: bool = False  # a file that has nothing to do with the course is no failure
    to_send: list[str] = field(default_factory=list)
    status: list[str] = field(default_factory=list)

    def tell(self, lines: Iterable[str]) -> None:
        for line in lines:
            say(line)

    @contextmanager
    def trying(self, what: object) -> Iterator[None]:
        """A step that fails is named at the end, and stops nothing else."""
        try:
            yield
        except (UserError, PermissionError) as error:
            self.not_done.append(f"{what}: {error}")
            self.has_failed |= not isinstance(error, NotForAWeek)

    def ending(self) -> list[str]:
        lines = []
        for title, said in {"To send:": self.to_send, "Not done:": self.not_done}.items():
            lines += ["", title, *(f"- {line}" for line in said)] if said else []
        return [*lines, "", *self.status]
