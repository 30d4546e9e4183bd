import numpy as np

from marginlab import Array
from marginlab_grader.authoring import Exercise
from marginlab_grader.exercises.soft_svm.shared import margin_cases
from marginlab_reference.soft_svm import hinge_loss

exercise = Exercise(hinge_loss, points=1, returns=("loss",), section="The hinge loss")
exercise.cases(margin_cases)

BODY = "np.maximum(0, 1 - m)"

exercise.slip(
    "corner_at_zero",
    {"1 - m": "-m"},
    "Your loss reaches 0 at a margin of 0. What margin does the SVM require?",
)
exercise.slip(
    "right_side_is_free",
    {BODY: "np.where(m <= 0, 1 - m, 0)"},
    "In your code, only mistakes have a loss. "
    "What about an example on the correct side, but inside the band?",
)
exercise.slip(
    "no_floor",
    {BODY: "1 - m"},
    "Some of your losses are negative. What is the loss of a large margin?",
)
exercise.slip(
    "absolute_value",
    {BODY: "np.abs(1 - m)"},
    "Margins above 1 have a loss in your code. "
    "Is anything wrong with an example far on the correct side?",
)
exercise.slip(
    "mirrored",
    {"1 - m": "m - 1"},
    "Your loss grows with the margin. Which examples should cost the most?",
)
exercise.slip(
    "capped_at_one",
    {BODY: "np.clip(1 - m, 0, 1)"},
    "Your loss is never above 1. How far below 1 is a negative margin?",
)
exercise.slip(
    "largest_of_all",
    {BODY: "np.max(1 - m, 0)"},
    "`np.max` finds the largest entry along an axis. Which function compares entry by entry?",
)
exercise.slip(
    "adds_them_up",
    {BODY: f"np.sum({BODY})"},
    "This is the total loss. How many losses should come back?",
)
exercise.slip(
    "one_dimension_only",
    {BODY: "np.array([max(0, 1 - margin) for margin in m])"},
    "This works for a 1-D array of margins. "
    "What does a loop over `m` give you when `m` is a matrix?",
    edge=True,
)
exercise.slip(
    "typed_by_the_first_entry",
    {BODY: "np.vectorize(lambda margin: max(0, 1 - margin))(m)"},
    "The decimals are lost when the first loss is the integer 0. "
    "What decides the `dtype` of your array?",
    edge=True,
)


@exercise.right_answer
def with_a_mask(m: Array) -> Array:
    losses = 1 - m
    losses[m >= 1] = 0
    return losses


@exercise.right_answer
def with_a_loop(m: Array) -> list[float]:
    return np.reshape([max(0.0, 1 - margin) for margin in m.flat], m.shape).tolist()


@exercise.right_answer
def from_an_absolute_value(m: Array) -> Array:
    return (abs(1 - m) + 1 - m) / 2
