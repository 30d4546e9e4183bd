"""A pair of students, and what a person is shown of their work."""

from dataclasses import dataclass

from marginlab_grader.similarity.wording import marked_pieces


@dataclass(frozen=True)
class Exhibit:
    """One thing that two pieces of work have in common."""

    finding: str
    question: str = ""
    left: str = ""
    right: str = ""
    is_code: bool = False

    @property
    def sides(self) -> list[list[tuple[str, bool]]]:
        return [marked_pieces(self.left, self.right), marked_pieces(self.right, self.left)]


@dataclass(frozen=True)
class Pair:
    student_a: str
    student_b: str  # "solutions", for a match with the instructor's answers
    label_a: str
    label_b: str
    strength: float  # how far it is beyond chance; good only for putting pairs in order
    exhibits: list[Exhibit]

    @property
    def evidence(self) -> str:
        return "; ".join(
            f"{each.question}: {each.finding}" if each.question else each.finding
            for each in self.exhibits
        )


def rarity_in_words(others: int) -> str:
    if others == 0:
        return "nobody else is as close"
    return "1 other is as close" if others == 1 else f"{others} others are as close"
