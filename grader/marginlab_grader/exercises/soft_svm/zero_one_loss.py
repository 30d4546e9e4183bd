import numpy as np

from marginlab import Array
from marginlab_grader.authoring import Exercise
from marginlab_grader.exercises.soft_svm.shared import margin_cases
from marginlab_reference.soft_svm import zero_one_loss

exercise = Exercise(zero_one_loss, points=1, returns=("loss",), section="Counting mistakes")
exercise.cases(margin_cases)

BODY = "np.where(m <= 0, 1, 0)"

exercise.slip(
    "tie_is_free",
    {"<= 0": "< 0"},
    "In your code, a margin of exactly 0 has no loss. Does training count that as a mistake?",
    edge=True,
)
exercise.slip(
    "tie_costs_a_half",
    {BODY: "(1 - np.sign(m)) / 2"},
    "Your loss is ½ for a margin of exactly 0. What does `np.sign` give there?",
    edge=True,
)
exercise.slip(
    "rewards_the_right_ones",
    {"<= 0": "> 0"},
    "Your ones and zeros are swapped. Is a loss high for a right answer, or for a wrong one?",
)
exercise.slip(
    "threshold_at_one",
    {"<= 0": "< 1"},
    "Your loss is 1 for margins between 0 and 1. "
    "Is such an example on the wrong side of the boundary?",
)
exercise.slip(
    "adds_them_up",
    {BODY: "np.sum(m <= 0)"},
    "This is the number of mistakes. How many losses should come back?",
)
exercise.slip(
    "minus_one_for_zero",
    {"1, 0)": "1, -1)"},
    "These look like labels. What does a right answer cost?",
)
exercise.slip(
    "flattens",
    {"m <=": "m.ravel() <="},
    "The values are right, but they come back in one long row. What shape did `m` have?",
    edge=True,
)


@exercise.right_answer
def as_booleans(m: Array) -> Array:
    return ~(m > 0)


@exercise.right_answer
def with_a_loop(m: Array) -> list[float]:
    losses = [0.0 if margin > 0 else 1.0 for margin in m.flat]
    return np.reshape(losses, m.shape).tolist()


@exercise.right_answer
def as_a_step(m: Array) -> Array:
    return np.heaviside(-m, 1)
