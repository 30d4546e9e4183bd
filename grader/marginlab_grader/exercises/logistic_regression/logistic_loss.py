from functools import partial

import numpy as np

from marginlab import Array
from marginlab_grader.authoring import Exercise
from marginlab_grader.exercises.logistic_regression.shared import TOLERANCE, elementwise_cases
from marginlab_reference.logistic_regression import logistic_loss

exercise = Exercise(
    logistic_loss, points=2, returns=("loss",), section="The logistic loss", tolerance=TOLERANCE
)
exercise.cases(partial(elementwise_cases, name="m"))

BODY = "np.logaddexp(0, -m)"

exercise.slip(
    "mirrored",
    {"-m": "m"},
    "Your loss grows with the margin. Which examples should cost the most?",
)
exercise.slip(
    "log_probability",
    {BODY: f"-{BODY}"},
    "This is the log of the probability, which is never positive. How is the loss related to it?",
)
exercise.slip(
    "base_two",
    {BODY: f"{BODY} / np.log(2)"},
    "Your loss is 1 at a margin of 0. In which base does this course take logarithms?",
)
exercise.slip(
    "one_for_its_logarithm",
    {"(0, ": "(1, "},
    "`np.logaddexp(a, b)` is log(exp(a) + exp(b)). For which `a` is the first term 1?",
)
exercise.slip(
    "adds_them_up",
    {BODY: f"np.sum({BODY})"},
    "This is the total loss. How many losses should come back?",
)
exercise.slip(
    "overflows",
    {BODY: "np.log(1 + np.exp(-m))"},
    "Your formula is right on paper, but exp(1000) is too large for a float. "
    "Can you find the logarithm without computing that number?",
    edge=True,
)
exercise.slip(
    "overflows_on_the_other_side",
    {BODY: "np.log(1 + np.exp(m)) - m"},
    "Your formula is safe for very negative margins. "
    "Which numbers does it compute when the margin is 1000?",
    edge=True,
)
exercise.slip(
    "clipped",
    {"-m": "-np.clip(m, -500, 500)"},
    "Limiting the margin stops the overflow, but changes the answer. "
    "About how large is the loss at m = -1000?",
    edge=True,
)
exercise.slip(
    "padded_logarithm",
    {BODY: "-np.log(sigmoid(m) + 1e-15)"},
    "The small number inside your logarithm gives the loss an upper limit. "
    "Should the loss have an upper limit?",
    edge=True,
)
exercise.slip(
    "stored_as_integers",
    {BODY: f"{BODY}.astype(m.dtype)"},
    "The decimals are lost when `m` contains integers. "
    "What is the `dtype` of the array that you fill?",
    edge=True,
)


@exercise.right_answer
def as_a_corner_and_a_correction(m: Array) -> Array:
    return np.maximum(0, -m) + np.log(1 + np.exp(-np.abs(m)))


@exercise.right_answer
def straight_in_the_tail(m: Array) -> list[float]:
    losses = [-margin if margin < -30 else np.log1p(np.exp(-margin)) for margin in np.ravel(m)]
    return np.reshape(losses, np.shape(m)).tolist()


@exercise.right_answer
def choosing_after_a_warning(m: Array) -> Array:
    return np.where(m > 0, np.log(1 + np.exp(-m)), np.log(1 + np.exp(m)) - m)
