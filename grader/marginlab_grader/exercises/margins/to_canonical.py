import numpy as np

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Exercise
from marginlab_grader.exercises.margins import shared
from marginlab_reference.margins import geometric_margin, to_canonical

exercise = Exercise(to_canonical, points=2, returns=("w", "b"), section="The canonical form")
exercise.cases(shared.separating_cases)

SMALLEST = "functional_margins(w, b, X, y).min()"
exercise.slip(
    "bias_not_rescaled",
    {"b / smallest": "b"},
    "Your w is right, but the line has moved. How must b change, so that the line stays the same?",
)
exercise.slip(
    "unit_length",
    {SMALLEST: "np.linalg.norm(w)"},
    "You make ‖w‖ equal to 1. Which quantity is 1 in the canonical form?",
)
exercise.slip(
    "divided_by_the_geometric_margin",
    {SMALLEST: "geometric_margin(w, b, X, y)"},
    "Compute the smallest m of your result. Which kind of margin did you divide by?",
)
exercise.slip(
    "multiplied",
    {"/ smallest": "* smallest"},
    "If the smallest margin was 4, yours is now 16. Which factor takes 4 to 1?",
    everywhere=True,
)
exercise.slip(
    "largest",
    {".min()": ".max()"},
    "All your margins are now at most 1. Which example should end at exactly 1?",
)
exercise.slip(
    "smallest_score",
    {SMALLEST: "(X @ w + b).min()"},
    "The two sides have swapped. Did you divide by the smallest margin, or the smallest score?",
)
exercise.slip(
    "only_scaled_up",
    {SMALLEST: f"min(1, {SMALLEST})"},
    "You do not change the weights when every margin is above 1. "
    "Is the smallest margin then equal to 1?",
)
exercise.slip(
    "positives_only",
    {".min()": "[y == 1].min()"},
    "Your nearest positive example has margin 1. What if a negative one is nearer?",
)
exercise.slip(
    "padded_margin",
    {SMALLEST: f"{SMALLEST} + 1e-9"},
    "You add a small number to the denominator, which matters when the margins are very small. "
    "Can the denominator be 0 here?",
    edge=True,
)


@exercise.right_answer
def with_lists(w: Vector, b: float, X: Matrix, y: Labels) -> tuple[list[float], float]:
    factor = 1 / min(abs(np.dot(w, x) + b) for x in X)
    return [factor * weight for weight in w], factor * b


@exercise.right_answer
def from_the_geometric_margin(w: Vector, b: float, X: Matrix, y: Labels) -> tuple[Vector, float]:
    length, room = np.linalg.norm(w), geometric_margin(w, b, X, y)
    return w / length / room, float(b / length / room)
