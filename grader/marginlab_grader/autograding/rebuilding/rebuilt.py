"""A submission as it is run and shown."""

from dataclasses import dataclass, field
from typing import Any

from marginlab_grader.notebook.roles import Original, Role


@dataclass(eq=False)
class RebuiltCell:
    role: Role
    text: str
    original: Original | None = None  # None for a cell that the student added
    attachments: dict[str, Any] = field(default_factory=dict)
    put_back: bool = False  # the submission did not have it
    below_a_check: bool = False  # typed into the cell of the test before it
    typed: str = ""  # of its text, or of the cell that it stands for, what the student wrote

    @property
    def is_edited_demo(self) -> bool:
        return self.role == "demo" and bool(self.typed)

    @property
    def may_define_answers(self) -> bool:
        """A practice cell is no work handed in, but an answer may need a helper typed into it."""
        is_changed = self.role == "demo" and self.original and self.text != self.original.released
        return self.is_students_code or bool(is_changed and not self.put_back)

    @property
    def is_students_code(self) -> bool:
        written_code = (
            self.role == "written" and self.original and self.original.cell["cell_type"] == "code"
        )
        return bool(self.role in ("answer", "own") or written_code) and not self.put_back


@dataclass
class Rebuilt:
    cells: list[RebuiltCell] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    blank: list[str] = field(default_factory=list)  # answer cells that are surely unanswered
    elsewhere: list[str] = field(default_factory=list)  # blank, but perhaps answered elsewhere
    not_given: list[str] = field(default_factory=list)  # questions that the student never had

    def of(self, original: Original) -> RebuiltCell | None:
        return next((cell for cell in self.cells if cell.original is original), None)
