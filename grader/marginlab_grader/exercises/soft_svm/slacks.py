import numpy as np

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Exercise
from marginlab_grader.exercises.soft_svm.shared import classifier_cases
from marginlab_reference.soft_svm import slacks

exercise = Exercise(slacks, points=2, returns=("slacks",), section="The hinge loss")
exercise.cases(classifier_cases)

MARGINS = "y * (X @ w + b)"
BODY = f"hinge_loss({MARGINS})"

exercise.slip(
    "distance_from_the_label",
    {BODY: "np.abs(y - (X @ w + b))"},
    "This is how far each score is from its label. Does an example with a margin above 1 need any "
    "slack?",
)
exercise.slip(
    "bias_forgotten",
    {" + b": ""},
    "These are the slacks for a boundary through the origin. What else is in the score?",
)
exercise.slip(
    "bias_outside_the_bracket",
    {MARGINS: "y * (X @ w) + b"},
    "Only the positive examples are right. Does the label multiply the whole score?",
)
exercise.slip(
    "labels_ignored",
    {MARGINS: "X @ w + b"},
    "You require every score to reach 1, but a negative example should have a low score. "
    "Where do you use `y`?",
)
exercise.slip(
    "negative_slack",
    {BODY: f"1 - {MARGINS}"},
    "Some of your slacks are negative. Each slack has two constraints. Do you satisfy both?",
)
exercise.slip(
    "only_for_mistakes",
    {BODY: f"{BODY} * ({MARGINS} <= 0)"},
    "You give no slack to an example on the correct side. "
    "Does it satisfy its constraint if it is inside the band?",
)
exercise.slip(
    "in_units_of_distance",
    {BODY: f"{BODY} / np.linalg.norm(w)"},
    "These are distances to the edge of the band. Does the constraint mention the length of `w`?",
)
exercise.slip(
    "geometric_margins",
    {MARGINS: f"{MARGINS} / np.linalg.norm(w)"},
    "You ask each example to be at a distance of 1 from the boundary. Which kind of margin is in "
    "the constraint?",
)
exercise.slip(
    "broadcast_to_a_square",
    {"y * (": "y[:, None] * ("},
    "Every label was paired with every score. What shape do `(n, 1)` and `(n,)` broadcast to?",
)
exercise.slip(
    "stored_as_integers",
    {BODY: f"{BODY}.astype(X.dtype)"},
    "The decimals are lost when `X` contains integers. "
    "What is the `dtype` of the array that you fill?",
    edge=True,
)


@exercise.right_answer
def with_a_loop(w: Vector, b: float, X: Matrix, y: Labels) -> list[float]:
    needed = []
    for x, label in zip(X, y, strict=True):
        margin = label * (sum(w_j * x_j for w_j, x_j in zip(w, x, strict=True)) + b)
        needed.append(0 if margin >= 1 else 1 - margin)
    return needed


@exercise.right_answer
def from_the_shortfall_of_the_score(w: Vector, b: float, X: Matrix, y: Labels) -> Vector:
    return np.clip(y * (y - X.dot(w) - b), 0, None)
